//! What an import has beyond articles: another desk's tickets and people, or an export's records.

use std::collections::{BTreeMap, BTreeSet};

use engine::{Context, Tx, counted};
use model::{Error, Id, Permission, Result};
use serde::{Deserialize, Serialize};

use super::{Counts, numbers, restore::Places};

/// How far the desk had counted at one moment.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Outset {
    pub last_id: i64,
    pub last_number: i64,
}

impl Outset {
    pub fn of(cx: &Context<'_>) -> Result<Self> {
        let Id(last_id) = cx.last_id()?;
        Ok(Self {
            last_id,
            last_number: cx.last_ticket_number()?,
        })
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DeskPlan {
    /// Of another desk's tickets, one that gets further messages counts as updated.
    pub tickets: Counts,
    /// The other records to create or update, by what a person calls one.
    pub records: BTreeMap<String, usize>,
    /// The items in the upload.
    pub(super) items: usize,
    /// What whoever confirms it must be allowed.
    pub(super) needs: BTreeSet<Permission>,
    /// It is from another help desk, and no export.
    pub(super) is_history: bool,
    pub(super) planned: Outset,
    pub(super) highest_number: i64,
    /// Where tickets that are opened here will start, if this leaves a gap in the numbers.
    pub(super) after_gap: Option<i64>,
}

impl DeskPlan {
    pub(super) fn count(&mut self, noun: &str, more: usize) {
        if more > 0 {
            *self.records.entry(noun.to_owned()).or_default() += more;
        }
    }

    pub fn changes_nothing(&self) -> bool {
        self.tickets.created + self.tickets.updated == 0 && self.records.is_empty()
    }

    /// Such as "2 contacts, 14 messages".
    pub fn listed_records(&self) -> String {
        let lines = self
            .records
            .iter()
            .map(|(noun, count)| counted(*count, noun));
        lines.collect::<Vec<_>>().join(", ")
    }

    pub fn gap_notice(&self) -> Option<String> {
        self.after_gap.map(|first| {
            format!(
                "New tickets here are numbered from #{first}, so that those which still reach your old help desk can keep their numbers."
            )
        })
    }

    /// Checks that the caller may import it now, and keeps its tickets' numbers from being drawn.
    pub(super) fn start(&self, tx: &mut Tx<'_>) -> Result<DeskProgress> {
        for permission in &self.needs {
            tx.caller.require(*permission)?;
            tx.guard_by(*permission);
        }
        // Each import compares with what was there when it started.
        if self.items > 0 && !tx.running_jobs()?.is_empty() {
            return Err(Error::conflict(
                "Another long operation is running. Import this once that has ended.",
            ));
        }
        let started = Outset::of(tx)?;
        tx.store()
            .skip_ticket_numbers_through(self.highest_number)?;
        if let Some(first) = self.after_gap {
            numbers::leave_gap_before(first, tx)?;
        }
        Ok(DeskProgress {
            tickets: Counts {
                unchanged: self.tickets.unchanged,
                ..Counts::default()
            },
            planned: self.planned,
            started,
            ..DeskProgress::default()
        })
    }
}

/// A part of the job's state.
#[derive(Default, Serialize, Deserialize)]
pub struct DeskProgress {
    pub tickets: Counts,
    pub items: usize,
    pub planned: Outset,
    pub started: Outset,
    /// Set by an export's first item.
    pub places: Places,
}

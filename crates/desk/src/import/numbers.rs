//! An imported ticket keeps its number, unless another ticket has it. A desk that is still in use goes on numbering,
//! so the first fetch from it leaves a gap for the tickets that it has yet to open.

use std::collections::HashSet;

use engine::{Context, Tx};
use model::{BlobId, Id, Result};
use serde::{Deserialize, Serialize};
use store::Select;

use super::Outset;
use crate::tickets::Ticket;

const TICKETS_AT_ONCE: usize = 500;
/// A longer number is an id that nobody has ever read out, and new tickets would count on from it.
pub const HIGHEST: i64 = 999_999_999;
/// The gap is at least this wide, and ends at a multiple of it.
const GAP: i64 = 1000;

/// A ticket's number in its source.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Number {
    pub earlier: i64,
    /// When the source was read.
    pub was_free: bool,
}

/// The numbers that are taken, while a source is read.
#[derive(Default)]
pub struct Numbers {
    /// Read only once a number is asked for that may have been drawn here.
    here: Option<HashSet<i64>>,
    claimed: HashSet<i64>,
    /// Of those that were claimed.
    pub highest: i64,
    /// Of all in the source, whether or not they are free or new.
    highest_seen: Option<i64>,
}

impl Numbers {
    pub fn see(&mut self, earlier: Option<i64>) {
        let usable = earlier.filter(|it| (1..=HIGHEST).contains(it));
        self.highest_seen = self.highest_seen.max(usable);
    }

    /// The first number after a gap above the source's, unless a gap has been left before or none is needed.
    pub fn after_gap(&self, planned: Outset, cx: &Context<'_>) -> Result<Option<i64>> {
        if cx.imported(&gap_key().0)?.is_some() {
            return Ok(None);
        }
        let rounded_up = |highest| (highest + GAP + GAP - 1) / GAP * GAP;
        let first = self.highest_seen.map(rounded_up);
        Ok(first.filter(|first| *first > planned.last_number + 1 && *first <= HIGHEST))
    }

    pub fn claim(&mut self, earlier: i64, planned: Outset, cx: &Context<'_>) -> Result<Number> {
        let is_usable = (1..=HIGHEST).contains(&earlier);
        if is_usable && earlier <= planned.last_number && self.here.is_none() {
            self.here = Some(all_numbers(cx)?);
        }
        let is_here = self.here.as_ref().is_some_and(|it| it.contains(&earlier));
        let was_free = is_usable && !is_here && self.claimed.insert(earlier);
        if was_free {
            self.highest = self.highest.max(earlier);
        }
        Ok(Number { earlier, was_free })
    }
}

/// Notes among the imported keys that the tenant has had its gap.
fn gap_key() -> BlobId {
    BlobId::of(b"number:gap")
}

pub fn leave_gap_before(first: i64, tx: &Tx<'_>) -> Result<()> {
    tx.store().skip_ticket_numbers_through(first - 1)?;
    tx.store().save_imported(&gap_key().0, Id(0), Some(""))
}

fn all_numbers(cx: &Context<'_>) -> Result<HashSet<i64>> {
    let mut numbers = HashSet::new();
    let mut after: Option<Id> = None;
    loop {
        let tickets = cx.list(&Select::<Ticket>::all().after(after).limit(TICKETS_AT_ONCE))?;
        let Some(last) = tickets.last() else {
            return Ok(numbers);
        };
        after = Some(last.id);
        numbers.extend(tickets.iter().map(|it| it.number));
    }
}

impl Number {
    /// The number that the new ticket with this id gets.
    pub fn settle(self, ticket: Id, planned: Outset, started: Outset, tx: &Tx<'_>) -> Result<i64> {
        let was_drawn_since =
            self.earlier > planned.last_number && self.earlier <= started.last_number;
        if !self.was_free || was_drawn_since {
            return tx.store().draw_ticket_number();
        }
        if self.earlier <= planned.last_number {
            // It fills a gap, which the counter cannot show to another upload that was planned meanwhile.
            let BlobId(key) = BlobId::of(format!("number:{}", self.earlier).as_bytes());
            if let Some((other, _)) = tx.imported(&key)?
                && other != ticket
                && tx.kind_of(other)?.is_some()
            {
                return tx.store().draw_ticket_number();
            }
            tx.store().save_imported(&key, ticket, Some(""))?;
        }
        Ok(self.earlier)
    }
}

//! A target, and finding the one that applies to a ticket.

use std::{cell::OnceCell, time::Duration};

use engine::{Context, Edit, Field, Kind, Tx, counted, quoted};
use model::{Code, Error, Id, Keys, Permission, Record, Result, Stored};
use serde::{Deserialize, Serialize};
use store::Select;

use super::{Hours, Metric, calendar::Calendar, label, recompute};
use crate::{
    limits,
    tickets::{Candidate, TicketQuery},
};

const MOST_TARGETS: i64 = 50;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    pub title: String,
    /// Empty for every ticket.
    pub query: String,
    /// Without any, every hour counts.
    pub hours: Option<Id>,
    pub first_reply_minutes: Option<u32>,
    pub next_reply_minutes: Option<u32>,
    pub solve_minutes: Option<u32>,
    /// Targets are tried from the lowest on, and among equals from the oldest.
    pub position: i64,
}

impl Target {
    pub(super) fn counting_in(hours: Id) -> Select<Self> {
        Select::all().owner(hours)
    }

    /// The one that a ticket follows.
    pub fn of(ticket: &mut Candidate, cx: &Context<'_>) -> Result<Option<Stored<Self>>> {
        Ok(Targets::read(cx)?.first_for(ticket, cx)?.cloned())
    }

    fn minutes(&self, metric: Metric) -> Option<u32> {
        match metric {
            Metric::FirstReply => self.first_reply_minutes,
            Metric::NextReply => self.next_reply_minutes,
            Metric::Solution => self.solve_minutes,
        }
    }

    pub(super) fn allowed(&self, metric: Metric) -> Option<Duration> {
        self.minutes(metric)
            .map(|it| Duration::from_mins(it.into()))
    }

    /// Its query, or for a person why that no longer works, as when it names a group that has gone.
    pub fn parsed(&self, cx: &Context<'_>) -> Result<Result<TicketQuery, String>> {
        match TicketQuery::parse(&self.query, cx) {
            Err(error) if error.code == Code::InvalidArguments => {
                Ok(Err(error.for_person().to_owned()))
            }
            query => query.map(Ok),
        }
    }

    /// Why it applies to no ticket, for a person.
    pub fn problem(&self, cx: &Context<'_>) -> Result<Option<String>> {
        let others = cx.list(&Select::<Self>::all())?;
        let mut earlier = others
            .iter()
            .filter(|it| it.position < self.position && it.title != self.title);
        if let Some(other) = earlier.find(|it| it.query.is_empty()) {
            return Ok(Some(format!(
                "{} comes first and takes every ticket. Give this one a position below {}.",
                quoted(&other.title),
                other.position
            )));
        }
        Ok(self.parsed(cx)?.err())
    }
}

/// Such as `1 hour 30 minutes`. It has no days, since a business day's length varies.
fn in_words(minutes: u32) -> String {
    let parts = [(minutes / 60, "hour"), (minutes % 60, "minute")].into_iter();
    let parts = parts.filter(|(count, _)| *count > 0);
    let words: Vec<_> = parts
        .map(|(count, unit)| counted(count as usize, unit))
        .collect();
    words.join(" ")
}

impl Record for Target {
    const KIND: &str = "target";

    fn keys(&self) -> Keys<'_> {
        Keys {
            owner: self.hours,
            ..Keys::default()
        }
    }
}

impl Kind for Target {
    const PERMISSION: Permission = Permission::ManageSettings;

    fn title(&self) -> String {
        self.title.clone()
    }

    fn fields(&self, cx: &Context<'_>) -> Result<Vec<Field>> {
        let hours = self.hours.map(|id| cx.recall::<Hours>(id)).transpose()?;
        let hours = hours.flatten().map(|it| it.title);
        let tickets = Some(self.query.as_str()).filter(|it| !it.is_empty());
        let mut fields = vec![
            Field::new("Name", &self.title),
            Field::new("Tickets", tickets.unwrap_or("All")),
            Field::new("Hours", hours.as_deref().unwrap_or("Around the clock")),
        ];
        for metric in Metric::ALL {
            let length = self.minutes(*metric).map(in_words);
            fields.push(Field::new(label(*metric), length.unwrap_or_default()));
        }
        fields.push(Field::new("Position", self.position));
        fields.push(Field::new(
            "Never applies",
            self.problem(cx)?.unwrap_or_default(),
        ));
        Ok(fields)
    }

    fn check(edit: &Edit<'_, Self>, cx: &Context<'_>) -> Result<()> {
        limits::at_most(MOST_TARGETS, "targets", edit, cx)?;
        match edit.after.and_then(|it| it.hours) {
            Some(hours) if cx.find::<Hours>(hours)?.is_none() => Err(Error::conflict(
                "The business hours of this target have been deleted. Restore them first.",
            )),
            _ => Ok(()),
        }
    }

    fn follow_up(_: &Edit<'_, Self>, tx: &mut Tx<'_>) -> Result<()> {
        recompute::start(tx)
    }
}

/// A tenant's targets in order. Each query is read when it is first needed, and one that no longer works matches nothing.
pub(super) struct Targets(Vec<(Stored<Target>, OnceCell<Option<TicketQuery>>)>);

impl Targets {
    pub fn read(cx: &Context<'_>) -> Result<Self> {
        let mut all = cx.list(&Select::<Target>::all())?;
        all.sort_by_key(|it| it.position);
        Ok(Self(
            all.into_iter().map(|it| (it, OnceCell::new())).collect(),
        ))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Stored<Target>> {
        self.0.iter().map(|(target, _)| target)
    }

    /// The first that matches, with the calendar that it counts in.
    pub fn of(&self, ticket: Id, cx: &Context<'_>) -> Result<Option<(&Stored<Target>, Calendar)>> {
        let Some(mut ticket) = Candidate::read(ticket, cx)? else {
            return Ok(None);
        };
        let Some(target) = self.first_for(&mut ticket, cx)? else {
            return Ok(None);
        };
        let calendar = match target.hours {
            Some(id) => cx.get::<Hours>(id)?.value.calendar(),
            None => Calendar::around_the_clock(),
        };
        Ok(Some((target, calendar)))
    }

    fn first_for(
        &self,
        ticket: &mut Candidate,
        cx: &Context<'_>,
    ) -> Result<Option<&Stored<Target>>> {
        for (target, query) in &self.0 {
            if query.get().is_none() {
                let parsed = target.parsed(cx)?.ok();
                query.get_or_init(|| parsed);
            }
            if let Some(Some(query)) = query.get()
                && query.holds_for(ticket, cx)?
            {
                return Ok(Some(target));
            }
        }
        Ok(None)
    }
}

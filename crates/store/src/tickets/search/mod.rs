//! Listing and counting the tickets that meet a condition, in a time that does not grow with their number.
//!
//! The planners of both databases know too little to choose well, so this chooses the stretches of index itself. It
//! reads each with a statement that stops at a page, and merges what they give.

mod condition;
mod holders;
mod sources;

use std::{collections::HashSet, sync::Arc};

use model::{Id, Result};

pub use self::condition::{Condition, Moment};
use self::sources::{Cover, Source};
use super::TextIndex;
use crate::{
    Reader,
    sql::{Conditions, ToCell},
};

/// Every status in `ticket_facts`. The largest comes last, so that the others' matches bound how far it is read.
const STATUSES: [&str; 6] = ["open", "pending", "snoozed", "merged", "spam", "solved"];

const LOWEST_BOUND: usize = 10;

model::words! {
    pub enum Sort {
        Newest = "newest",
        /// The longest unanswered first.
        Waiting = "waiting",
        /// The most urgent first, and among equals the oldest.
        Priority = "priority",
        /// The nearest deadline first.
        Due = "due",
        /// The one with the latest message first.
        Activity = "activity",
    }
}

impl Sort {
    fn column(self) -> &'static str {
        match self {
            Self::Newest => "ticket_id",
            Self::Waiting => "waiting_order",
            Self::Priority => "priority_order",
            Self::Due => Moment::Due.column(),
            Self::Activity => Moment::Active.column(),
        }
    }

    fn descends(self) -> bool {
        matches!(self, Self::Newest | Self::Activity)
    }
}

/// A ticket's place in one order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub key: i64,
    pub ticket: Id,
}

/// A number of tickets.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Count {
    pub number: i64,
    /// Whether counting stopped here, so that there may be more.
    pub is_capped: bool,
}

impl Count {
    pub fn up_to(found: usize, cap: usize) -> Self {
        Self {
            number: found.min(cap) as i64,
            is_capped: found > cap,
        }
    }
}

impl std::fmt::Display for Count {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let more = if self.is_capped { "+" } else { "" };
        write!(f, "{}{more}", self.number)
    }
}

/// One condition, ready to be listed and counted.
pub struct Search<'a> {
    reader: &'a Reader<'a>,
    condition: &'a Condition,
    index: Option<Arc<dyn TextIndex>>,
    /// Those that a match can have.
    statuses: Vec<&'static str>,
    plan: std::cell::OnceCell<Plan<'a>>,
}

struct Plan<'a> {
    by_status: Cover<'a>,
    /// Present if it may be smaller.
    narrower: Option<Cover<'a>>,
}

impl<'a> Reader<'a> {
    /// For a member's lists and counts, pass the condition through [`Self::in_sight`].
    pub fn search_tickets(&'a self, condition: &'a Condition) -> Search<'a> {
        let parts = condition.parts();
        let is_possible =
            |status: &&str| parts.iter().all(|it| it.for_status(status) != Some(false));
        Search {
            reader: self,
            condition,
            index: None,
            statuses: STATUSES.into_iter().filter(is_possible).collect(),
            plan: std::cell::OnceCell::new(),
        }
    }
}

impl<'a> Search<'a> {
    /// Without one, looking for a text reads them all.
    #[must_use]
    pub fn with_index(mut self, index: Arc<dyn TextIndex>) -> Self {
        self.index = Some(index);
        self
    }

    /// The first matches that follow a position.
    pub fn page(&self, sort: Sort, after: Option<Position>, limit: usize) -> Result<Vec<Position>> {
        let mut found: Vec<Position> = Vec::new();
        for source in &self.cover_for(sort, limit)?.sources {
            let before = found.get(limit.saturating_sub(1)).copied();
            let bounds = [after, before].map(|bound| bound.map(|it| it.ticket));
            if sort == Sort::Newest && source.has_none_between(bounds) {
                continue;
            }
            found.extend(self.read(source, sort, [after, before], limit)?);
            found.sort_unstable();
            if sort.descends() {
                found.reverse();
            }
            // A ticket that changed between two reads can have two places.
            let mut seen = HashSet::new();
            found.retain(|position| seen.insert(position.ticket));
            found.truncate(limit);
        }
        Ok(found)
    }

    /// It is exact where counts are kept, and where the smallest cover has at most `cap` entries. Otherwise it is that of
    /// the matches among so many entries.
    pub fn count(&self, cap: usize) -> Result<Count> {
        let (simple, others): (Vec<_>, Vec<_>) = self
            .condition
            .parts()
            .into_iter()
            .partition(|it| it.is_about_status_or_assignee());
        let kept = |label: &str| self.kept_count(label, &simple);
        let (is_negated, labels) = match others[..] {
            [] => (true, Some(Vec::new())),
            [Condition::Not(inner)] => (true, inner.counted_apart()),
            [only] => (false, only.counted_apart()),
            _ => (false, None),
        };
        let Some(labels) = labels else {
            return self.count_among(cap);
        };
        let labelled = labels
            .iter()
            .map(|it| kept(&it.text))
            .sum::<Result<i64>>()?;
        let number = if is_negated {
            kept("")? - labelled
        } else {
            labelled
        };
        Ok(Count {
            number,
            is_capped: false,
        })
    }

    fn count_among(&self, most_read: usize) -> Result<Count> {
        let plan = self.plan()?;
        let mut found = HashSet::new();
        let mut read = 0;
        for source in &plan.narrower.as_ref().unwrap_or(&plan.by_status).sources {
            let mut sql = self.statement("SELECT");
            self.write_look_up("", Sort::Newest, &mut sql);
            source.write("s", &mut sql);
            sql.push(&format!("ORDER BY s.{} DESC", source.order()));
            sql.push(&format!("LIMIT {}", most_read + 1));
            let entries: Vec<Option<Id>> = self
                .reader
                .sql
                .rows(&sql.text, &sql.params, |row| row.next())?;
            found.extend(entries.iter().take(most_read - read).flatten().copied());
            read += entries.len();
            if read > most_read {
                return self.at_least(found.len());
            }
        }
        Ok(Count::up_to(found.len(), most_read))
    }

    /// A very low bound would mislead, so then it looks as far as a short list would.
    fn at_least(&self, found: usize) -> Result<Count> {
        if found >= LOWEST_BOUND {
            return Ok(Count {
                number: found as i64,
                is_capped: true,
            });
        }
        let listed = self.page(Sort::Newest, None, LOWEST_BOUND + 1)?;
        Ok(Count::up_to(listed.len(), LOWEST_BOUND))
    }

    fn kept_count(&self, label: &str, conditions: &[&Condition]) -> Result<i64> {
        let mut sql = self.statement("SELECT CAST(sum(count) AS BIGINT) FROM ticket_counts f");
        sql.with(
            "WHERE tenant_id = $1 AND label = ? AND status IN (''",
            label,
        );
        for status in &self.statuses {
            sql.with(", ?", status);
        }
        sql.push(")");
        for condition in conditions {
            condition.write_as_filter(&mut sql);
        }
        self.reader.sql.number(&sql.text, &sql.params)
    }

    fn plan(&self) -> Result<&Plan<'a>> {
        if let Some(plan) = self.plan.get() {
            return Ok(plan);
        }
        let mut by_status = Cover {
            sources: self.statuses.iter().copied().map(Source::Status).collect(),
            size: 0,
        };
        let mut narrower = self.smallest_cover(self.condition)?;
        if narrower.is_some() {
            by_status.size = self.kept_count("", &[])?;
        }
        // An endless span still lies within its statuses. The tickets that have a text need not.
        let is_wider =
            |source: &Source<'_>| matches!(source, Source::Label(..) | Source::Tickets(_));
        narrower.take_if(|cover| cover.size > by_status.size && cover.sources.iter().any(is_wider));
        Ok(self.plan.get_or_init(|| Plan {
            by_status,
            narrower,
        }))
    }

    /// A narrow cover must be read whole and sorted, unless it is in the right order. Walking the order's own index
    /// instead passes over the tickets that do not match. That is never risked for a text's tickets: they often lie
    /// together, as those of an old incident do, and the walk would read every text on its way to them.
    fn cover_for(&self, sort: Sort, limit: usize) -> Result<&Cover<'a>> {
        let Plan {
            by_status,
            narrower,
        } = self.plan()?;
        let is_better = |cover: &&Cover<'_>| {
            let is_in_order = |source: &Source<'_>| source.order() == sort.column();
            let has_text = |source: &Source<'_>| matches!(source, Source::Tickets(_));
            let walked = by_status.size.saturating_mul(limit as i64) / cover.size.max(1);
            cover.sources.iter().all(is_in_order)
                || cover.sources.iter().all(has_text)
                || (!cover.is_endless() && cover.size <= walked)
        };
        Ok(narrower.as_ref().filter(is_better).unwrap_or(by_status))
    }

    /// One stretch's first matches between two positions.
    fn read(
        &self,
        source: &Source<'_>,
        sort: Sort,
        [after, before]: [Option<Position>; 2],
        limit: usize,
    ) -> Result<Vec<Position>> {
        let is_in_order = matches!(source, Source::Status(_)) || source.order() == sort.column();
        // The sum keeps the planners off the order's own index.
        let hidden = if is_in_order { "" } else { " + 0" };
        let mut key = format!("{}{hidden}", sort.column());
        let mut sql;
        if source.has_facts() {
            sql = self.statement(&format!("SELECT {key}, ticket_id"));
            source.write("f", &mut sql);
            self.condition.write_as_filter(&mut sql);
        } else if is_in_order {
            sql = self.statement("SELECT ticket_id, ticket_id");
            source.write("s", &mut sql);
            self.write_look_up("AND", sort, &mut sql);
            sql.push("IS NOT NULL");
        } else {
            key = "sort_key".to_owned();
            sql = self.statement("SELECT sort_key, ticket_id FROM (SELECT DISTINCT ticket_id");
            self.write_look_up(",", sort, &mut sql);
            source.write("s", sql.push("AS sort_key"));
            // With a limit, neither database merges the two selects and looks each ticket up again.
            sql.push(&format!(
                "LIMIT {}) AS found WHERE sort_key IS NOT NULL",
                i64::MAX
            ));
        }
        let (signs, direction) = if sort.descends() {
            (["<", ">"], "DESC")
        } else {
            ([">", "<"], "ASC")
        };
        for (bound, sign) in [&after, &before].into_iter().zip(signs) {
            match bound {
                Some(bound) if sort == Sort::Newest => {
                    sql.with(&format!("AND {key} {sign} ?"), &bound.ticket)
                }
                Some(bound) => sql
                    .with(&format!("AND ({key}, ticket_id) {sign} (?,"), &bound.key)
                    .with("?)", &bound.ticket),
                None => &mut sql,
            };
        }
        sql.push(&format!("ORDER BY 1 {direction}"));
        if sort != Sort::Newest {
            sql.push(&format!(", 2 {direction}"));
        }
        sql.push(&format!("LIMIT {limit}"));
        self.reader.sql.rows(&sql.text, &sql.params, |row| {
            Ok(Position {
                key: row.next()?,
                ticket: row.next()?,
            })
        })
    }

    /// Appends the sort key of the ticket in row `s`, which is NULL unless it matches. A join would let PostgreSQL
    /// start from the other table.
    fn write_look_up<'s>(&'s self, before: &str, sort: Sort, sql: &mut Conditions<'s>) {
        sql.push(&format!(
            "{before} (SELECT f.{} FROM ticket_facts f WHERE f.tenant_id = $1 AND f.ticket_id = s.ticket_id",
            sort.column()
        ));
        self.condition.write_as_filter(sql);
        sql.push(")");
    }

    /// A statement whose `$1` is the tenant.
    fn statement(&self, start: &str) -> Conditions<'_> {
        let mut sql = Conditions::new(start);
        sql.params.push(self.reader.tenant.to_cell());
        sql
    }
}

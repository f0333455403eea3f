//! Counting figures, for the whole desk or for each row of a breakdown. Tickets are read once for all of a report's tables.

use std::collections::HashMap;

use engine::Context;
use model::Result;
use store::tickets::{Milestone, Sample};

use super::{
    Dimension, Period, articles,
    bot::Chats,
    changes,
    figures::{Definition, Source, Unit},
};

/// The key of the one row of a count that is not broken down.
const WHOLE: &str = "";

/// A value for each figure. It is absent when there was nothing to take a median or a share of.
pub(super) type Values = Vec<Option<i64>>;

#[derive(Clone, Default)]
struct Tally {
    count: i64,
    part: i64,
    /// Kept only for a median.
    seconds: Vec<i64>,
}

impl Tally {
    fn value(mut self, unit: Unit) -> Option<i64> {
        match unit {
            Unit::Count => Some(self.count),
            Unit::Seconds => median(&mut self.seconds),
            Unit::Percent => percent(self.part, self.count),
        }
    }
}

fn median(numbers: &mut [i64]) -> Option<i64> {
    let last = numbers.len().checked_sub(1)?;
    let lower = *numbers.select_nth_unstable(last / 2).1;
    let upper = *numbers.select_nth_unstable(last.div_ceil(2)).1;
    Some(lower.midpoint(upper))
}

fn percent(part: i64, whole: i64) -> Option<i64> {
    (200 * part + whole).checked_div(2 * whole)
}

/// By each row's key. Every day has a row; anything else only if it has something to count.
pub(super) type Rows = HashMap<String, Values>;

/// Figures, and what they are broken down by.
pub(super) type Table<'a> = (&'a [&'a Definition], Option<Dimension>);

/// The one row of a table that is not broken down.
pub(super) fn whole(mut rows: Rows) -> Values {
    rows.remove(WHOLE).unwrap_or_default()
}

pub(super) fn count<const N: usize>(
    tables: [Table<'_>; N],
    period: &Period,
    cx: &Context<'_>,
) -> Result<[Rows; N]> {
    let mut counters = tables.map(|(figures, by)| Counter::new(figures, by, period));
    let mut milestones = Vec::new();
    for milestone in counters.iter().flat_map(Counter::milestones) {
        if !milestones.contains(&milestone) {
            milestones.push(milestone);
        }
    }
    for milestone in milestones {
        let needs_it = |counter: &&mut Counter<'_>| counter.milestones().any(|it| it == milestone);
        let mut users: Vec<_> = counters.iter_mut().filter(needs_it).collect();
        let with_details = users
            .iter()
            .filter_map(|it| it.by)
            .any(Dimension::needs_details);
        cx.visit_milestones(milestone, &period.so_far(cx.now), with_details, |sample| {
            users
                .iter_mut()
                .for_each(|it| it.count_ticket(milestone, sample));
        })?;
    }
    for counter in &mut counters {
        counter.count_others(cx)?;
    }
    Ok(counters.map(Counter::finish))
}

struct Counter<'a> {
    figures: &'a [&'a Definition],
    by: Option<Dimension>,
    period: &'a Period,
    places: HashMap<String, usize>,
    rows: Vec<Vec<Tally>>,
}

impl<'a> Counter<'a> {
    fn new(figures: &'a [&'a Definition], by: Option<Dimension>, period: &'a Period) -> Self {
        let mut counter = Self {
            figures,
            by,
            period,
            places: HashMap::new(),
            rows: Vec::new(),
        };
        match by {
            None => _ = counter.new_row(WHOLE),
            Some(Dimension::Day) => period.dates.iter().for_each(|it| _ = counter.new_row(it)),
            Some(_) => {}
        }
        counter
    }

    fn new_row(&mut self, key: &str) -> usize {
        let place = self.rows.len();
        self.places.insert(key.to_owned(), place);
        self.rows.push(vec![Tally::default(); self.figures.len()]);
        place
    }

    /// Each figure, with its tally in the row of this key.
    fn row(&mut self, key: &str) -> impl Iterator<Item = (&'a Definition, &mut Tally)> {
        let known = match self.by {
            Some(_) => self.places.get(key).copied(),
            None => Some(0),
        };
        let place = known.unwrap_or_else(|| self.new_row(key));
        self.figures.iter().copied().zip(&mut self.rows[place])
    }

    fn milestones(&self) -> impl Iterator<Item = Milestone> {
        self.figures.iter().filter_map(|it| match it.source {
            Source::Tickets(milestone, _) => Some(milestone),
            _ => None,
        })
    }

    fn count_others(&mut self, cx: &Context<'_>) -> Result<()> {
        let figures = self.figures;
        let uses = |is_it: fn(&Source) -> bool| figures.iter().any(|it| is_it(&it.source));
        if uses(|it| matches!(it, Source::Changes(_))) {
            self.count_changes(cx)?;
        }
        if uses(|it| matches!(it, Source::Bot(_))) {
            self.count_chats(cx)?;
        }
        if uses(|it| matches!(it, Source::Articles(_))) {
            self.count_readers(cx)?;
        }
        Ok(())
    }

    fn finish(mut self) -> Rows {
        let figures = self.figures;
        let finished = self.places.into_iter().map(|(key, place)| {
            let tallies = std::mem::take(&mut self.rows[place])
                .into_iter()
                .zip(figures);
            (
                key,
                tallies.map(|(tally, it)| tally.value(it.unit)).collect(),
            )
        });
        finished.collect()
    }

    fn count_ticket(&mut self, milestone: Milestone, sample: &Sample) {
        let Some(by) = self.by else {
            return self.add(WHOLE, milestone, sample);
        };
        for key in by.keys(sample, self.period) {
            self.add(&key, milestone, sample);
        }
    }

    fn add(&mut self, key: &str, milestone: Milestone, sample: &Sample) {
        for (figure, tally) in self.row(key) {
            if matches!(figure.source, Source::Tickets(it, test) if it == milestone && test(sample))
            {
                tally.count += 1;
                tally.part += i64::from(sample.is_good);
                if figure.unit == Unit::Seconds {
                    tally.seconds.push(sample.age.as_secs().cast_signed());
                }
            }
        }
    }

    fn count_changes(&mut self, cx: &Context<'_>) -> Result<()> {
        for change in changes::within(&self.period.span(), cx)? {
            for (figure, tally) in self.row(&change.application) {
                if let Source::Changes(outcomes) = figure.source {
                    tally.count += i64::from(outcomes.contains(&change.outcome));
                    tally.part += i64::from(outcomes.first() == Some(&change.outcome));
                }
            }
        }
        Ok(())
    }

    fn count_chats(&mut self, cx: &Context<'_>) -> Result<()> {
        let chats = Chats::within(&self.period.span(), cx)?;
        for (figure, tally) in self.row(WHOLE) {
            if let Source::Bot(measure) = figure.source {
                (tally.count, tally.part) = measure(&chats);
            }
        }
        Ok(())
    }

    fn count_readers(&mut self, cx: &Context<'_>) -> Result<()> {
        for (article, readers) in articles::readers(&self.period.span(), cx)? {
            for (figure, tally) in self.row(&article.to_string()) {
                if let Source::Articles(measure) = figure.source {
                    tally.count += measure(&readers);
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_has_no_median_and_no_share() {
        assert_eq!(
            [
                median(&mut []),
                median(&mut [90, 1, 2]),
                median(&mut [4, 1, 90, 2])
            ],
            [None, Some(2), Some(3)]
        );
        assert_eq!(
            [percent(0, 0), percent(1, 3), percent(2, 3)],
            [None, Some(33), Some(67)]
        );
    }
}

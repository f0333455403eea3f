//! Whole days in the tenant's time zone.

use std::ops::Range;

use engine::Context;
use jiff::{ToSpan, civil::Date, tz::TimeZone};
use model::{Error, Result, Time};
use serde::Serialize;

const USUAL_DAYS: u16 = 30;
pub(super) const MOST_DAYS: u16 = 366;

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Period {
    pub from: Date,
    /// The last day, which is included.
    pub to: Date,
    pub time_zone: String,
    #[serde(skip)]
    pub zone: TimeZone,
    /// When each day starts, and when the last one ends. A day is not always 24 hours.
    #[serde(skip)]
    bounds: Vec<Time>,
    /// Each day's date, as it is written.
    #[serde(skip)]
    pub(super) dates: Vec<String>,
}

impl Period {
    /// By default the last 30 days, with today.
    pub(super) fn chosen(days: Option<u16>, to: Option<&str>, cx: &Context<'_>) -> Result<Self> {
        let zone = crate::time::time_zone(cx)?;
        let to = match to.filter(|date| !date.is_empty()) {
            Some(date) => date
                .parse()
                .map_err(|_| Error::invalid("Give a date such as 2027-01-31.").at("to"))?,
            None => zone.to_datetime(cx.now.timestamp()).date(),
        };
        Self::ending(to, days.unwrap_or(USUAL_DAYS).clamp(1, MOST_DAYS), &zone)
    }

    fn ending(to: Date, days: u16, zone: &TimeZone) -> Result<Self> {
        let build = || {
            let from = to.checked_sub(i64::from(days - 1).days())?;
            let start = |day: u16| {
                let midnight = from
                    .checked_add(i64::from(day).days())?
                    .to_zoned_datetime(zone.clone())?;
                Ok(Time(midnight.timestamp().as_millisecond()))
            };
            let bounds = (0..=days).map(start).collect::<Result<_, jiff::Error>>()?;
            let dates = from.series(1.day()).take(days.into());
            Ok(Self {
                from,
                to,
                time_zone: zone.iana_name().unwrap_or("UTC").to_owned(),
                zone: zone.clone(),
                bounds,
                dates: dates.map(|it| it.to_string()).collect(),
            })
        };
        build().map_err(|_: jiff::Error| out_of_range())
    }

    /// As many days, just before.
    pub(super) fn previous(&self) -> Result<Self> {
        Self::ending(
            self.from.yesterday().map_err(|_| out_of_range())?,
            self.days() as u16,
            &self.zone,
        )
    }

    pub fn days(&self) -> usize {
        self.bounds.len() - 1
    }

    pub(super) fn span(&self) -> Range<Time> {
        self.bounds[0]..self.bounds[self.days()]
    }

    /// The part of it that has passed, with this very moment.
    pub(super) fn so_far(&self, now: Time) -> Range<Time> {
        let span = self.span();
        span.start..span.end.min(Time(now.0 + 1))
    }

    pub(super) fn date_of(&self, time: Time) -> Option<&str> {
        Some(&self.dates[self.day_of(time)?])
    }

    /// Which of its days a time is in, counting from 0.
    fn day_of(&self, time: Time) -> Option<usize> {
        self.span()
            .contains(&time)
            .then(|| self.bounds.partition_point(|start| *start <= time) - 1)
    }
}

fn out_of_range() -> Error {
    Error::invalid("Give a date nearer the present.").at("to")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_follow_the_zone_across_a_change_of_clocks() {
        let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        let period = Period::ending(jiff::civil::date(2027, 3, 29), 2, &zone).unwrap();
        let day = |time: &str| period.day_of(time.parse().unwrap());
        assert_eq!(day("2027-03-27T22:59:59Z"), None);
        assert_eq!(day("2027-03-27T23:00:00Z"), Some(0));
        assert_eq!(day("2027-03-28T22:00:00Z"), Some(1));
        assert_eq!(day("2027-03-29T22:00:00Z"), None);
        assert_eq!(period.previous().unwrap().span().end, period.span().start);
    }
}

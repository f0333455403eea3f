//! How the desk did in a period, beside the period before.
//!
//! Nothing is summed up ahead: a report reads its period's part of a few indexes. So an import, an undo, an erasure or
//! another time zone needs no correction, and each figure can list exactly what it counted.

mod articles;
mod bot;
mod breakdown;
mod changes;
mod counting;
mod dimension;
mod figures;
mod listing;
mod period;
mod window;

pub use articles::Rated;
pub(crate) use bot::recent_subjects;
pub use breakdown::{Breakdown, Row};
use counting::{Rows, Values};
pub use dimension::Dimension;
use engine::{Context, PageQuery, Query, Tool};
pub use figures::{Definition, Unit};
use jiff::{ToSpan, civil::Date};
pub use listing::{FindCounted, Heading, Item, ListCounted, Listing, ReadCounted};
use model::{Need, Permission, Result};
use period::MOST_DAYS;
pub use period::Period;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use window::Window;

const NEED: Need = Need::Permission(Permission::ReadReports);
/// A longer period's volume is given by the week.
const MOST_DAILY: usize = 92;

#[derive(Deserialize, JsonSchema)]
pub struct GetReport {
    /// The period's length; default 30
    #[schemars(range(min = 1, max = MOST_DAYS))]
    pub days: Option<u16>,
    /// Its last day, as 2027-01-31; default today
    pub to: Option<String>,
    /// Adds a breakdown
    pub by: Option<Dimension>,
    /// A figure's name: lists what it counted instead, worst first
    pub figure: Option<String>,
    /// With figure and by: only this row's
    pub key: Option<String>,
    pub cursor: Option<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Answer {
    Report(Box<Report>),
    Listing(Box<Listing>),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub period: Period,
    pub previous: Period,
    pub figures: Vec<Figure>,
    pub series: Series,
    pub most_helpful: Vec<Rated>,
    pub least_helpful: Vec<Rated>,
    pub articles_definition: &'static str,
    pub breakdown: Option<Breakdown>,
}

/// A value is absent when there was nothing to take a median or a share of.
#[derive(Serialize)]
pub struct Figure {
    pub name: &'static str,
    pub label: &'static str,
    pub section: &'static str,
    pub unit: Unit,
    pub value: Option<i64>,
    pub previous: Option<i64>,
    pub definition: &'static str,
    /// What it leads to, if anything: `tickets` or `changes`.
    pub lists: Option<&'static str>,
    #[serde(skip)]
    pub is_of_articles: bool,
}

/// Tickets opened and solved in each day or week. The last week may be short.
#[derive(Serialize)]
pub struct Series {
    pub step: &'static str,
    pub starts: Vec<Date>,
    pub opened: Vec<i64>,
    pub solved: Vec<i64>,
}

impl Query for GetReport {
    const TOOL: Tool = Tool::new(
        "reports_get",
        "Report on the desk",
        NEED,
        "Ticket volume, reply and solution times, ratings, the bot's share, backlog, targets met, reviews of assistants' \
         changes, and article views and votes, each defined and beside the period before.",
    )
    .view("reports");

    type Output = Answer;

    fn is_slow(&self) -> bool {
        true
    }

    fn run(self, cx: &Context<'_>) -> Result<Answer> {
        Ok(match self.names_figure() {
            true => Answer::Listing(ListCounted(&self).read(cx)?.into()),
            false => Answer::Report(ReadReport(&self).read(cx)?.into()),
        })
    }
}

impl GetReport {
    pub fn names_figure(&self) -> bool {
        self.figure.as_ref().is_some_and(|it| !it.is_empty())
    }

    fn period(&self, cx: &Context<'_>) -> Result<Period> {
        Period::chosen(self.days, self.to.as_deref(), cx)
    }
}

/// Every figure, and a page of the breakdown that the request names.
pub struct ReadReport<'a>(pub &'a GetReport);

impl PageQuery for ReadReport<'_> {
    const NEED: Need = NEED;
    type Output = Report;

    fn read(self, cx: &Context<'_>) -> Result<Report> {
        let period = self.0.period(cx)?;
        let previous = period.previous()?;
        let window = Window::at(self.0.cursor.as_deref())?;
        let by = self.0.by;
        let may_read_articles = cx.caller.can(Permission::ReadKnowledge);
        let shown = figures::all().filter(|it| may_read_articles || !it.is_of_articles());
        let shown: Vec<_> = shown.collect();
        let volume = [Definition::named("opened")?, Definition::named("solved")?];
        let columns = by.map_or(Ok(Vec::new()), |by| by.columns(cx))?;
        let tables = [
            (&shown[..], None),
            (&volume[..], Some(Dimension::Day)),
            (&columns[..], by),
        ];
        let [now, daily, rows] = counting::count(tables, &period, cx)?;
        let [before] = counting::count([(&shown, None)], &previous, cx)?;
        let breakdown = by
            .map(|by| Breakdown::of(by, rows, window, cx))
            .transpose()?;
        let (most_helpful, least_helpful) = articles::rankings(&period, &previous, cx)?;
        Ok(Report {
            figures: compare(shown, counting::whole(now), counting::whole(before)),
            series: Series::of(&period, &daily),
            most_helpful,
            least_helpful,
            articles_definition: "Articles are ranked by readers' up votes less down votes.",
            breakdown,
            period,
            previous,
        })
    }
}

/// Every row of a breakdown, for the request's period.
pub struct ReadBreakdown<'a>(pub &'a GetReport, pub Dimension);

impl PageQuery for ReadBreakdown<'_> {
    const NEED: Need = NEED;
    type Output = (Period, Breakdown);

    fn read(self, cx: &Context<'_>) -> Result<Self::Output> {
        let period = self.0.period(cx)?;
        let by = self.1;
        let [rows] = counting::count([(&by.columns(cx)?, Some(by))], &period, cx)?;
        let breakdown = Breakdown::of(by, rows, Window::ALL, cx)?;
        Ok((period, breakdown))
    }
}

fn compare(shown: Vec<&Definition>, now: Values, before: Values) -> Vec<Figure> {
    let values = now.into_iter().zip(before);
    let figures = shown
        .into_iter()
        .zip(values)
        .map(|(it, (value, previous))| Figure {
            name: it.name,
            label: it.label,
            section: figures::section_of(it),
            unit: it.unit,
            value,
            previous,
            definition: it.text,
            lists: it.lists(),
            is_of_articles: it.is_of_articles(),
        });
    figures.collect()
}

impl Series {
    /// `rows` has the tickets opened and solved on each day.
    fn of(period: &Period, rows: &Rows) -> Self {
        let (step, days) = match period.days() > MOST_DAILY {
            true => ("week", 7),
            false => ("day", 1),
        };
        let steps = period.dates.chunks(days);
        let sums = |column: usize| {
            let sum = |dates: &[String]| dates.iter().filter_map(|it| rows.get(it)?[column]).sum();
            steps.clone().map(sum).collect()
        };
        let starts = period.from.series((days as i64).days());
        Self {
            step,
            starts: starts.take(steps.len()).collect(),
            opened: sums(0),
            solved: sums(1),
        }
    }
}

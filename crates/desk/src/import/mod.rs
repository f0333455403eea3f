//! Importing, in two halves. [`prepare`] reads and checks a whole source, and stores it as an upload in small parts.
//! The [`Import`] action then applies those parts, which needs nothing but the database and so survives a restart.

mod apply;
mod articles;
mod batch;
mod categories;
mod desk;
mod details;
pub mod fetch;
mod history;
mod identity;
mod images;
mod moves;
mod numbers;
mod origin;
mod planner;
mod prepare;
mod restore;
mod staging;
mod standing;
pub mod uploads;
mod wording;

use std::time::Duration;

pub use self::desk::DeskPlan;
use self::desk::Outset;
pub use apply::Import;
use engine::{Context, Engine, Registry, counted, tasks::Routine};
pub use images::image_fetcher;
use model::Error;
pub use prepare::{Phase, Prepared, Request, prepare};
pub use restore::LEFT_BEHIND;
pub(crate) use restore::need_for;
use serde::{Deserialize, Serialize};
pub use wording::without_flags;

pub(crate) fn register(registry: &mut Registry) {
    fetch::register(registry);
    registry
        .service(crate::entries::ListUploads(uploads::list))
        .action::<Import>()
        .job::<apply::Importing>()
        .routine::<SweepUploads>();
}

struct SweepUploads;

impl Routine for SweepUploads {
    const NAME: &str = "routine.uploads";
    const EVERY: Duration = Duration::from_mins(10);

    async fn run(engine: &Engine) -> model::Result<()> {
        uploads::sweep(engine).await?;
        fetch::sweep(engine).await
    }
}

/// Names this knowledge base in its exports, so that it knows its own ids when one comes back.
pub(crate) fn own_origin(cx: &Context<'_>) -> String {
    cx.sign("export", &[]).to_hex()[..16].to_owned()
}

pub(crate) fn refusal(error: transfer::Error) -> Error {
    match error {
        transfer::Error::Io(_) => Error::unavailable(error),
        _ => Error::invalid(error.to_string()),
    }
}

/// What the person importing chose.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rules {
    /// Publishes whatever states no status.
    pub publish: bool,
    /// Replaces articles that were edited here since their last import.
    pub overwrite: bool,
    /// Names the source. When empty, it is recognised.
    pub source: String,
}

/// Articles or tickets. One that was kept because it was edited here counts as unchanged.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Counts {
    pub created: usize,
    pub updated: usize,
    pub unchanged: usize,
}

impl Counts {
    pub fn total(&self) -> usize {
        self.created + self.updated + self.unchanged
    }
}

/// What importing a source would do, as things stood when it was read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plan {
    pub formats: Vec<transfer::Format>,
    pub rules: Rules,
    origin: origin::Origin,
    pub counts: Counts,
    /// Of the articles created or updated, those that customers will see.
    pub public: usize,
    pub translations: usize,
    /// Categories to create or update, and files to store.
    pub categories: usize,
    pub files: usize,
    pub bytes: usize,
    /// The titles of the first articles to be created or updated.
    pub sample: Vec<String>,
    pub warnings: Vec<transfer::Loss>,
    pub warnings_left_out: usize,
    /// It came through a connector, and not as a file.
    #[serde(default)]
    pub is_fetched: bool,
    #[serde(default)]
    pub desk: DeskPlan,
}

impl Plan {
    fn names(&self) -> identity::Names {
        self.origin.names(&self.rules.source)
    }

    /// Such as "Zendesk: 12 articles, 3 translations and 40 tickets".
    pub fn contents(&self) -> String {
        let formats: Vec<_> = self.formats.iter().map(|format| format.name()).collect();
        let counts = [
            (self.counts.total(), "article"),
            (self.translations, "translation"),
            (self.desk.tickets.total(), "ticket"),
        ];
        let parts: Vec<_> = counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, noun)| counted(*count, noun))
            .collect();
        let list = match parts.as_slice() {
            [] => "no articles or tickets".to_owned(),
            [only] => only.clone(),
            [first @ .., last] => format!("{} and {last}", first.join(", ")),
        };
        format!("{}: {list}", formats.join(", "))
    }

    pub fn changes_nothing(&self) -> bool {
        self.counts.created + self.counts.updated + self.categories + self.files == 0
            && self.desk.changes_nothing()
    }
}

/// One short transaction's work.
#[derive(Clone, Serialize, Deserialize)]
enum Part {
    Categories(Vec<transfer::Category>),
    /// Its bytes are in place already.
    StagedFile(crate::files::File),
    /// A file's name, in an upload of format 1. Its bytes are stored beside it.
    File(String),
    Articles(Vec<articles::Incoming>),
    History(Vec<history::Item>),
    Records(Vec<restore::Item>),
}

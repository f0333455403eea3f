//! Finding articles by their words and their meaning, and this node's index of tickets.

mod backlog;
mod candidates;
mod documents;
mod embedding;
mod find_text;
mod folders;
mod head_start;
mod hits;
mod library;
mod prospect;
mod saving;
mod searcher;
mod ticket_index;
mod tool;
mod trial;
mod understanding;

pub(crate) use candidates::candidates;
use engine::{Engine, Registry};
pub use find_text::{FindText, Matching};
pub(crate) use head_start::unembedded;
pub(crate) use hits::Version;
pub use hits::{Found, Hit, Request, for_customers, for_signed_in, for_staff, near_duplicates};
use model::Error;
pub(crate) use prospect::Prospect;
pub use search::Snippet;
pub(crate) use searcher::{Meaning, Readers, View, with_corpus};
pub use searcher::{Searcher, load_models};
pub(crate) use ticket_index::TicketIndex;
pub use ticket_index::index_tickets;
pub use tool::SearchArticles;
pub(crate) use trial::Trial;

pub use crate::knowledge::markdown::plain_text;

pub(crate) fn register(registry: &mut Registry) {
    registry
        .service(Searcher::new(None, None))
        .query::<SearchArticles>()
        .query::<FindText>();
}

/// Starts keeping this node's indexes and vectors up to date.
pub fn start(engine: &Engine) {
    tokio::spawn(embedding::keep_up(engine.clone()));
    tokio::spawn(head_start::keep_up(engine.clone()));
    tokio::spawn(saving::keep_up(engine.clone()));
    tokio::spawn(ticket_index::keep_up(engine.clone()));
    tokio::spawn(searcher::keep_tidy(engine.clone()));
}

/// A failure of an index or a model is never the caller's doing.
pub(crate) fn fault(error: search::Error) -> Error {
    Error::unavailable(error)
}

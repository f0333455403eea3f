//! Search by words.

mod directory;
mod highlight;
mod index;
mod inverted;
mod schema;
mod scope;
mod scoring;
mod segment;
mod snapshot;
mod variants;

pub(crate) use highlight::Marks;
pub use highlight::Snippet;
pub(crate) use index::Index;
pub use index::{Position, Saved, Update};
pub(crate) use schema::Stored;
pub(crate) use scoring::Scores;
pub(crate) use snapshot::Snapshot;

//! The write pipeline. An [`Action`] is ordinary code against a journalling [`Tx`]; previews, versions, approval,
//! retries, batches, undo and the log are all derived here from what it journalled.

mod access;
mod answer;
mod approval;
mod arguments;
mod cache;
mod context;
mod derived;
pub mod diff;
mod effect;
mod engine;
mod events;
mod jobs;
mod kind;
mod notifier;
mod page;
mod pipeline;
mod preparation;
mod projection;
mod proposals;
mod registry;
mod relocation;
mod response_cache;
mod review;
mod roles;
mod schema;
mod several;
mod signer;
pub mod tasks;
mod tenants;
mod texts;
mod tool;
mod tools;
mod tx;
mod wording;

pub use access::{AccountChanged, LAST_ADMIN};
pub use answer::Answer;
pub use cache::Cache;
pub use context::Context;
pub use engine::{Config, Engine};
pub use events::{Event, Events};
pub use jobs::{Job, Progress};
pub use kind::{Edit, Field, Kind};
pub use page::{Page, Paging, RESULT_BUDGET, json_size, piece};
pub use preparation::Preparation;
pub use projection::{AnyEdit, Correction, Projection};
pub use proposals::{
    Approval, History, News, OpenProposal, Opened, Pending, ProposedRecord, Proposing, QueueItem,
    QueueView, ReviewHistory, ReviewQueue, SettledStep, Stale, Step,
};
pub use registry::{Entry, Registry};
pub use relocation::{Relocate, Relocated, relocate};
pub use review::{Described, Review, Section};
pub use roles::RoleChanged;
pub use schema::of as schema_of;
pub use several::OneOrSeveral;
pub use texts::Hashed;
pub use tool::{Action, Done, PageQuery, Query, Tool};
pub use tools::{Previewed, Undo, register};
pub use tx::Tx;
pub use wording::{counted, quoted};

//! The only SQL: migrations, tenant-bound handles and group commit.
//!
//! Each query is written once, in the dialect that SQLite and PostgreSQL share. Features get a [`Reader`] or a
//! [`Bookkeeper`], which is bound to one tenant and cannot name another. Only the engine gets a [`Writer`].

#[macro_use]
mod sql;

pub mod answers;
pub mod auth;
pub mod automation;
mod backup;
mod blobs;
mod confinement;
mod counts;
mod database;
mod deferred_replies;
mod directory;
mod erasure;
pub mod files;
mod handles;
pub mod help;
mod journal;
mod knowledge_stamp;
mod ledger;
mod links;
mod locked;
mod log;
pub mod mail;
mod mailboxes;
mod migrate;
mod notices;
mod pool;
mod previews;
mod projections;
mod proposals;
mod quarter;
mod queue;
mod records;
mod removal;
mod reviews;
mod roles;
mod select;
pub mod tasks;
mod tenants;
pub mod tickets;
pub mod transfer;
pub mod usage;

pub use backup::{back_up, restore};
pub use database::{Database, Location};
pub use deferred_replies::Deferral;
pub use directory::{DirectoryHit, DirectorySearch};
pub use handles::{Bookkeeper, Bookkeeping, Global, GlobalWriter, Installation, Reader, Writer};
pub use journal::{Entry, Revision};
pub use log::LogFilter;
pub use notices::{NoticeRow, Waiting};
pub use previews::Preview;
pub use projections::Tally;
pub use proposals::{Author, PendingWrite, Proposal, Subject};
pub use queue::Pending;
pub use records::RawRecord;
pub use reviews::{QueueFilter, QueueView};
pub use select::Select;

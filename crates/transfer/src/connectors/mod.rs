//! Fetches a help desk's articles and tickets through its API, into a folder that is then imported like any other.
//!
//! A fetch is a queue of lists, which is saved after every page. Run again, it carries on where it stopped, or, if it
//! had finished, adds the tickets that have changed since.

mod access;
mod client;
mod files;
mod folder;
mod lists;
mod network;
mod run;
mod vendors;

use std::path::Path;

pub use access::{Access, Credential, Vendor};
pub use folder::is_fetched;
pub(crate) use folder::{copy_of, read};
pub use network::{Network, Request, Response, Unanswered};
use serde::{Deserialize, Serialize};

/// What to fetch. People, groups, fields and macros come with the tickets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Wanted {
    #[default]
    Everything,
    Articles,
    Tickets,
}

/// How far the present list has got.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// Such as "tickets".
    pub list: String,
    pub done: u64,
    pub total: Option<u64>,
}

/// Why a fetch ended early. No message holds a credential, or anything that the help desk sent.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// Trying again would not help.
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Unavailable(String),
    #[error("The fetch was stopped.")]
    Stopped,
    #[error("cannot use the folder for fetched files: {0}")]
    Io(#[from] std::io::Error),
}

type Result<T> = std::result::Result<T, Failure>;

pub struct Order<'a> {
    pub access: &'a Access,
    pub wanted: Wanted,
    /// New, empty, or the folder of an earlier fetch from the same help desk.
    pub folder: &'a Path,
    /// The most that the fetch may write.
    pub most_bytes: u64,
}

/// Tells whether the help desk answers and accepts the credential. It tries once, since a person is waiting.
pub fn check(access: &Access, network: &mut dyn Network) -> Result<()> {
    client::Client::new(access, network).impatient().check()
}

pub fn fetch(
    order: &Order<'_>,
    network: &mut dyn Network,
    report: &mut dyn FnMut(&Progress),
) -> Result<()> {
    let mut client = client::Client::new(order.access, network);
    client.check()?;
    run::Run::open(order, client, report)?.finish()
}

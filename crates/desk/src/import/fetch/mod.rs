//! Fetching from a help desk's API. The command line runs a fetch itself, and the console leaves it to a task, whose
//! outcome is an upload like any other.
//!
//! The credential is no argument of an action and no part of a record, so no tool, log, journal or export meets it.

mod folders;
mod network;
mod task;

use std::{net::IpAddr, path::PathBuf};

use auth::fetch::Guard;
use engine::{
    Context, Engine, PageQuery, Registry,
    tasks::{Task, TaskStatus},
};
use model::{Caller, Error, Need, Permission, Result};
use transfer::connectors::{self, Access, Credential, Failure, Order, Progress, Vendor, Wanted};

use self::task::{Fetch, Forget, ONLY};
use super::{Rules, uploads};

/// Tickets come with the team, its groups and its fields.
pub const FOR_TICKETS: Permission = Permission::ManageSettings;

pub(super) fn register(registry: &mut Registry) {
    registry.task::<Fetch>().task::<Forget>();
}

/// Checks an address and the form of a credential. Only a network that the operator allows may stand in for a vendor.
pub fn access(
    engine: &Engine,
    vendor: Vendor,
    address: &str,
    credential: &Credential,
) -> Result<Access> {
    let guard = engine.service::<Guard>()?;
    let is_allowed = |ip: IpAddr| guard.allowed.iter().any(|it| it.network.contains(&ip));
    Access::new(vendor, address, credential, is_allowed).map_err(Error::invalid)
}

/// For the operator: fetches into a folder that stays, so that a later run carries on from it.
pub async fn into_folder(
    engine: &Engine,
    access: Access,
    wanted: Wanted,
    folder: PathBuf,
    mut report: impl FnMut(&Progress) + Send + 'static,
) -> Result<()> {
    let fetched = network::run(engine, move |network| {
        let order = Order {
            access: &access,
            wanted,
            folder: &folder,
            most_bytes: u64::MAX,
        };
        connectors::fetch(&order, network, &mut report)
    });
    fetched.await?.map_err(|failure| match failure {
        Failure::Unavailable(why) => {
            Error::conflict(format!("{why} The same command carries on from here."))
        }
        other => refusal(other),
    })
}

fn refusal(failure: Failure) -> Error {
    match failure {
        Failure::Io(_) => Error::unavailable(failure),
        _ => Error::conflict(failure.to_string()),
    }
}

/// Tries the credential, and leaves the rest to a task. Sent again with its `request_id`, it does nothing.
pub async fn start(
    engine: &Engine,
    caller: &Caller,
    request_id: &str,
    access: Access,
    wanted: Wanted,
    rules: Rules,
) -> Result<()> {
    require(caller, wanted)?;
    let fetch = Fetch::new(engine, caller, request_id, &access, wanted, rules)?;
    let is_started = engine.read(caller, |cx| {
        uploads::require_room(cx)?;
        fetch.is_started(cx)
    })?;
    if is_started {
        return Ok(());
    }
    let checked = network::run(engine, move |network| connectors::check(&access, network));
    checked.await?.map_err(refusal)?;
    let node = engine.clone();
    let enqueue = move |writer: &store::Bookkeeper<'_>| match fetch.is_started(writer)? {
        true => Ok(()),
        false => node.enqueue(writer, &fetch),
    };
    engine.bookkeeping(caller).write(enqueue).await
}

fn require(caller: &Caller, wanted: Wanted) -> Result<()> {
    caller.require(Permission::ImportKnowledge)?;
    match wanted {
        Wanted::Articles => Ok(()),
        _ => caller.require(FOR_TICKETS),
    }
}

/// Ends the tenant's fetch, and forgets its credential and its files.
pub async fn stop(engine: &Engine, caller: &Caller) -> Result<()> {
    let Some(fetch) = own(engine, caller)? else {
        return Ok(());
    };
    let delete = |writer: &store::Bookkeeper<'_>| writer.tasks().delete(Fetch::NAME, ONLY);
    engine.bookkeeping(caller).write(delete).await?;
    folders::remove(fetch.folder(engine)).await
}

/// Carries on with a fetch that has failed, or is pausing after a failure.
pub async fn retry(engine: &Engine, caller: &Caller) -> Result<()> {
    own(engine, caller)?;
    let now = engine.now();
    let retry =
        move |writer: &store::Bookkeeper<'_>| writer.tasks().retry(Some((Fetch::NAME, ONLY)), now);
    engine.bookkeeping(caller).write(retry).await.map(drop)
}

/// The tenant's fetch, if the caller could have started it.
fn own(engine: &Engine, caller: &Caller) -> Result<Option<Fetch>> {
    let fetch = engine.read(caller, |cx| Fetch::find(cx))?;
    require(
        caller,
        fetch.as_ref().map_or(Wanted::Articles, |it| it.wanted),
    )?;
    Ok(fetch)
}

/// Removes what fetches that were given up have left on this node.
pub(super) async fn sweep(engine: &Engine) -> Result<()> {
    folders::sweep(engine).await
}

pub struct Fetching {
    /// Such as "Zendesk (acme.zendesk.com)".
    pub name: String,
    pub progress: Progress,
    /// All is fetched, and is being read.
    pub is_reading: bool,
    /// Why the last attempt failed.
    pub error: Option<String>,
    pub is_given_up: bool,
}

/// The tenant's fetch, until it has become an upload.
pub struct FollowFetch;

impl PageQuery for FollowFetch {
    const NEED: Need = Need::Permission(Permission::ImportKnowledge);
    type Output = Option<Fetching>;

    fn read(self, cx: &Context<'_>) -> Result<Self::Output> {
        let found = Fetch::find(cx)?.zip(cx.task(Fetch::NAME, ONLY)?);
        Ok(found.map(|(fetch, task)| Fetching {
            name: fetch.name,
            progress: fetch.progress,
            is_reading: fetch.is_reading,
            error: task.error.filter(|_| !task.is_running),
            is_given_up: task.status == TaskStatus::Failed,
        }))
    }
}

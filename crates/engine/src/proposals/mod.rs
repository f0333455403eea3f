//! A proposal is a write's arguments, its author and who may decide.
//!
//! A team review, a person's unpublished edit and a drafted reply are all proposals with a [`ReviewMode`]. Opening one
//! rehearses it on today's records, and approving sends back the seals of the steps that were shown.
//!
//! | To | Call |
//! |---|---|
//! | Propose, as a person or a connection | [`Engine::propose`] |
//! | Find what is pending about a record | [`Context::pending`] |
//! | Show it | [`Engine::open_proposal`] |
//! | Change a step's arguments | [`Engine::revise`] |
//! | Hand a draft to the team | [`Engine::request_review`] |
//! | Run all or some steps, perhaps with edited texts | [`Engine::approve_shown`] |
//! | Drop some steps, or all | [`Engine::skip_steps`], [`Engine::reject`], [`Engine::cancel`] |
//! | Bring back one that expired | [`Engine::ask_again`] |
//!
//! An [`Approval`] can be stored and given later, as a scheduled publication does. It is refused then if anything that
//! it binds has changed, and the proposal stays pending.

mod amend;
mod baseline;
mod comments;
mod decide;
mod history;
mod open;
mod propose;
mod queue;
mod stale;
mod watching;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use baseline::{Baseline, Thread};
pub(crate) use comments::add_review_to;
pub use decide::Approval;
pub use history::{History, ReviewHistory, SettledStep};
use model::{
    Actor, Caller, Connection, Error, Id, Member, Operation, OperationId, Result, ReviewMode,
};
pub(crate) use open::SECOND_PERSON;
pub use open::{OpenProposal, Opened, Step};
pub use propose::Proposing;
pub use queue::{Pending, ProposedRecord, QueueItem, ReviewQueue};
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use stale::{News, Stale};
pub use store::QueueView;
use store::{Reader, Writer};
pub(crate) use watching::Watcher;

use crate::{Action, Context, Engine, effect::Effect, tools::batch::Batch};

/// How a run of a write departs from its arguments.
#[derive(Clone, Default)]
pub(crate) struct Course {
    /// The batch steps that are left out of this run.
    pub skipped: BTreeSet<usize>,
    /// The batch steps that reviewers have dealt with.
    pub decided: BTreeMap<usize, Decided>,
    /// Whether it runs on today's records, whichever its author saw.
    pub is_rebased: bool,
    /// A step that has just been written, and so is held to the revision that it names.
    pub revised: Option<usize>,
    /// Whether a batch notes a refused step and carries on. Such a run must be rolled back.
    pub is_tolerant: bool,
}

/// A step of a batch that was decided ahead of the rest.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Decided {
    /// The reviewer's address.
    pub by: String,
    /// The operation that ran it. A skipped step has none.
    pub operation: Option<String>,
    /// The record that it gave as its result.
    pub record: Option<Id>,
}

/// What reviewers have done to a proposal.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct State {
    /// Present once the stored effect is no longer the one that the author saw.
    baseline: Option<Baseline>,
    pub decided: BTreeMap<usize, Decided>,
    /// The accounts that have revised it.
    editors: BTreeSet<Id>,
}

/// A proposal as it is stored.
pub(crate) struct Proposal {
    /// Null once it has ended for good.
    arguments: Value,
    effect: Effect,
    baseline: Baseline,
    state: State,
    scopes: Option<model::Scopes>,
    revision: i64,
}

impl State {
    pub(crate) fn of(proposal: &store::Proposal) -> Result<Self> {
        let state = proposal.state.as_deref().map(serde_json::from_str);
        Ok(state.transpose()?.unwrap_or_default())
    }
}

impl Proposal {
    fn read(reader: &Reader<'_>, id: OperationId) -> Result<Self> {
        let stored = reader
            .proposal(id.number)?
            .ok_or_else(OperationId::unknown)?;
        let effect = serde_json::from_str(&stored.effect)?;
        let state = State::of(&stored)?;
        Ok(Self {
            arguments: serde_json::from_str(stored.arguments.as_deref().unwrap_or("null"))?,
            baseline: state
                .baseline
                .clone()
                .unwrap_or_else(|| Baseline::of(&effect)),
            effect,
            state,
            scopes: stored.scopes,
            revision: stored.revision,
        })
    }

    /// Saves it as the next revision.
    fn save(&self, writer: &Writer<'_>, id: OperationId) -> Result<()> {
        let stored = store::Proposal {
            arguments: Some(serde_json::to_string(&self.arguments)?),
            effect: serde_json::to_string(&self.effect)?,
            scopes: self.scopes,
            revision: self.revision + 1,
            state: Some(serde_json::to_string(&self.state)?),
        };
        let subjects = self
            .baseline
            .subjects(&self.state.decided, self.effect.is_batch);
        writer.put_proposal(id.number, &stored, &subjects)
    }

    /// Whether nobody has edited or decided any of it since it was read.
    fn is_current(&self, reader: &Reader<'_>, id: OperationId) -> Result<bool> {
        Ok(reader.proposal_revision(id.number)? == Some(self.revision))
    }

    /// The steps that still await a decision. A single write is step 0.
    fn undecided(&self) -> impl Iterator<Item = usize> {
        let steps = self.arguments["steps"]
            .as_array()
            .filter(|_| self.effect.is_batch);
        (0..steps.map_or(1, Vec::len)).filter(|step| !self.state.decided.contains_key(step))
    }

    /// The author as they are now. Revoking a connection cancels its proposals, so one that is gone has only run out.
    fn author(
        &self,
        reader: &Reader<'_>,
        person: &Caller,
        operation: &Operation,
    ) -> Result<Caller> {
        let member = author_of(operation, reader)?;
        let actor = match operation.connection {
            None => Actor::Person(member),
            Some(id) => {
                let connection = Connection {
                    id,
                    application: operation.application.clone(),
                    // Proposals from before team review did not keep them.
                    scopes: self.scopes.unwrap_or(model::Scopes::NONE),
                };
                Actor::Connection(member, connection)
            }
        };
        Ok(Caller {
            tenant: person.tenant.clone(),
            actor,
        })
    }
}

/// The member whose operation it is, as they are now.
pub(crate) fn author_of(operation: &Operation, reader: &Reader<'_>) -> Result<Member> {
    let member = operation.account.map(|id| reader.member(id)).transpose()?;
    member
        .flatten()
        .ok_or_else(|| Error::forbidden("The account has been suspended or removed."))
}

/// A step's tool and arguments.
fn step_of<'a>(
    operation: &'a Operation,
    arguments: &'a Value,
    step: usize,
) -> (&'a str, &'a Value) {
    if operation.tool != Batch::TOOL.name {
        return (&operation.tool, arguments);
    }
    let step = &arguments["steps"][step];
    (
        step["tool"].as_str().unwrap_or_default(),
        &step["arguments"],
    )
}

fn step_arguments_mut<'a>(
    operation: &Operation,
    arguments: &'a mut Value,
    step: usize,
) -> Option<&'a mut Value> {
    if operation.tool != Batch::TOOL.name {
        return Some(arguments).filter(|_| step == 0);
    }
    arguments
        .get_mut("steps")?
        .get_mut(step)?
        .get_mut("arguments")
}

impl Context<'_> {
    /// An operation that the caller proposed, or a team review that their role lets them decide.
    fn reviewable(&self, id: OperationId) -> Result<Operation> {
        let operation = self.operation(id)?.filter(|it| it.is_open_to(self.caller));
        let operation = operation.ok_or_else(OperationId::unknown)?;
        crate::tools::operation::require_readable(self.caller, &operation)?;
        Ok(operation)
    }
}

impl Engine {
    /// The JSON pointer to the plain text that a reviewer may rewrite, if the tool has one.
    fn editable_in(&self, caller: &Caller, tool: &str) -> Option<&'static str> {
        self.registry().find(caller, tool)?.tool.editable
    }
}

/// How long a proposal stays open. A draft's time starts again whenever it is saved.
fn lifetime(mode: ReviewMode) -> std::time::Duration {
    let days = match mode {
        ReviewMode::Team => 30,
        ReviewMode::Draft => 365,
    };
    std::time::Duration::from_hours(days * 24)
}

/// The refusal of a decision or an edit that was made on a page which is out of date.
fn changed_meanwhile() -> Error {
    let words =
        "Something changed while you were reviewing, so nothing was done. Look at it again.";
    Error::new(model::Code::VersionConflict, words).plainly(words)
}

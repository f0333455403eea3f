//! How a pending operation ends: approved, rejected, cancelled or expired.

use std::{collections::BTreeSet, sync::Arc};

use model::{
    Actor, Caller, Change, Code, Error, EventKind, Operation, OperationId, Permission, Result,
    ReviewMode, Status,
};
use store::{Reader, Writer};

use crate::{
    Engine,
    effect::Effect,
    pipeline::{Rehearsal, Request, version_conflict},
    proposals::{Course, SECOND_PERSON, author_of},
};

const LONGEST_REASON: usize = 2000;

/// Whose operations a decision may be about.
#[derive(Clone, Copy)]
pub(crate) enum Right {
    Own,
    /// Also the team reviews that the caller's role could decide.
    Review,
    /// For an admin, anybody's.
    Reject,
}

impl Right {
    fn covers(self, operation: &Operation, caller: &Caller) -> bool {
        match self {
            Self::Own => operation.is_by(caller),
            Self::Review => operation.is_open_to(caller),
            Self::Reject => operation.is_open_to(caller) || caller.can(Permission::ManageTeam),
        }
    }
}

/// A pending write that is ready to run, and what its approval page shows.
struct Resumed {
    request: Request,
    shown: Effect,
}

impl Engine {
    /// Executes an ordinary proposal as it was made, once. Of a batch, only the `ticked` steps run, if those are given.
    pub async fn approve(
        &self,
        person: &Caller,
        id: OperationId,
        ticked: Option<BTreeSet<usize>>,
    ) -> Result<Operation> {
        require_person(person)?;
        // A refusal counts only if the operation is still pending under the lock, and is recorded there.
        let resumed = self.prepare_approval(person, id).await.map(Arc::new);
        loop {
            let outcome = self
                .try_approving(person, id, resumed.clone(), ticked.clone())
                .await;
            match &resumed {
                Ok(it) if self.derive_wanted(person, &it.request.derived).await? => {}
                _ => return outcome,
            }
        }
    }

    async fn try_approving(
        &self,
        person: &Caller,
        id: OperationId,
        resumed: Result<Arc<Resumed>>,
        ticked: Option<BTreeSet<usize>>,
    ) -> Result<Operation> {
        self.decide(
            person,
            id,
            Right::Own,
            move |engine, writer, person, operation| {
                if operation.review.is_some() {
                    return Err(Error::conflict(
                        "Open this review, and approve what it shows.",
                    ));
                }
                if let Ok(Resumed { shown, .. }) = resumed.as_deref()
                    && engine.needs_second_person(writer, person, shown)?
                {
                    return Err(Error::forbidden(SECOND_PERSON));
                }
                operation.approved_by = person.member().map(|member| member.email.clone());
                match engine.run_approved(writer, person, operation, resumed, ticked.as_ref()) {
                    Ok(Some(rehearsal)) => {
                        engine.conclude(operation, &rehearsal);
                        engine.commit(writer, id, &rehearsal.effect, &rehearsal.unsaved)
                    }
                    Ok(None) => Err(nothing_ticked()),
                    // The approval still stands, and can be given again.
                    Err(error) if error.code == Code::Unavailable => Err(error),
                    Err(error) => {
                        operation.error = Some(error);
                        engine.end(operation, Status::Failed);
                        writer.rewind()
                    }
                }
            },
        )
        .await
    }

    /// Rejects whatever is undecided. An admin can reject anybody's proposal.
    pub async fn reject(
        &self,
        person: &Caller,
        id: OperationId,
        reason: &str,
    ) -> Result<Operation> {
        require_person(person)?;
        let reason = checked_reason(reason)?;
        self.decide(
            person,
            id,
            Right::Reject,
            move |engine, writer, person, operation| {
                operation.reason = reason;
                if operation.review == Some(ReviewMode::Team) {
                    return engine.drop_steps(writer, person, operation, None);
                }
                engine.end(operation, Status::Rejected);
                if operation.is_by(person) {
                    return Ok(());
                }
                writer.add_review_event(id.number, &engine.event(person, EventKind::Rejection, ""))
            },
        )
        .await
    }

    /// Withdraws the account's own pending operation. One that has ended is returned as it is.
    pub async fn cancel(&self, caller: &Caller, id: OperationId) -> Result<Operation> {
        self.decide(caller, id, Right::Own, |engine, _, _, operation| {
            engine.end(operation, Status::Cancelled);
            Ok(())
        })
        .await
    }

    /// An operation in its present state. Expiry is written down before it is reported, so no approval can follow.
    pub(crate) async fn current(&self, caller: &Caller, operation: Operation) -> Result<Operation> {
        if !operation.is_overdue(self.now()) {
            return Ok(operation);
        }
        self.decide(caller, operation.id, Right::Review, |_, _, _, _| Ok(()))
            .await
    }

    /// Writes down the expiry of every overdue operation, and forgets those that can no longer be asked again.
    pub(crate) async fn expire_overdue(&self) -> Result<()> {
        for tenant in self
            .database()
            .read_global(|all| all.tenants_with_pending(self.now()))?
        {
            let engine = self.clone();
            let expire = move |writer: &Writer<'_>| {
                writer
                    .overdue_operations(engine.now())?
                    .into_iter()
                    .try_for_each(|it| engine.expire_if_overdue(writer, it).map(drop))
            };
            self.database().write(tenant, expire).await?;
        }
        let now = self.now();
        for tenant in self
            .database()
            .read_global(|all| all.tenants_with_lapsed_proposals(now))?
        {
            let forget = move |writer: &Writer<'_>| writer.forget_lapsed_proposals(now);
            self.database().write(tenant, forget).await?;
        }
        Ok(())
    }

    pub(crate) fn expire_if_overdue(
        &self,
        writer: &Writer<'_>,
        mut operation: Operation,
    ) -> Result<Operation> {
        if operation.is_overdue(self.now()) {
            operation.status = Status::Expired;
            operation.finished_at = operation.expires_at;
            operation.undoable = false;
            writer.update_operation(&operation)?;
        }
        Ok(operation)
    }

    pub(crate) fn end(&self, operation: &mut Operation, status: Status) {
        operation.status = status;
        operation.finished_at = Some(self.now());
        operation.undoable = false;
    }

    /// Applies a decision to an operation, if it is still pending once the tenant is locked.
    pub(crate) async fn decide(
        &self,
        caller: &Caller,
        id: OperationId,
        right: Right,
        decision: impl FnOnce(&Self, &Writer<'_>, &Caller, &mut Operation) -> Result<()>
        + Send
        + 'static,
    ) -> Result<Operation> {
        let engine = self.clone();
        let owned = caller.clone();
        let write = move |writer: &Writer<'_>| {
            let found = writer.as_seen_by(owned.member()).operation(id)?;
            let own = found.filter(|it| right.covers(it, &owned));
            let mut operation =
                engine.expire_if_overdue(writer, own.ok_or_else(OperationId::unknown)?)?;
            if operation.status == Status::AwaitingApproval {
                let before = (operation.status, operation.review);
                decision(&engine, writer, &owned, &mut operation)?;
                writer.update_operation(&operation)?;
                if before != (operation.status, operation.review) {
                    engine.tell_watchers(writer, &operation)?;
                }
            }
            Ok(operation)
        };
        let operation = self.database().write(caller.tenant.id, write).await?;
        self.announce(caller, &operation);
        if operation.status.is_error() {
            // Upkeep would come to its texts too, but a quick succession of large proposals must not pile up.
            let engine = self.clone();
            tokio::spawn(async move { engine.collect_garbage().await.inspect_err(Error::log) });
        }
        Ok(operation)
    }

    /// Reads a pending write, and lets it work ahead.
    async fn prepare_approval(&self, person: &Caller, id: OperationId) -> Result<Resumed> {
        let (caller, request, shown) = self.read_slowly(person, |cx| {
            let operation = cx
                .operation(id)?
                .filter(|it| it.account == person.account())
                .ok_or_else(OperationId::unknown)?;
            let caller = self.proposer(cx, person, &operation)?;
            let ended = || version_conflict("");
            let proposal = cx.proposal(id.number)?.ok_or_else(ended)?;
            let arguments = serde_json::from_str(&proposal.arguments.ok_or_else(ended)?)?;
            let request = Request::resume(self, &caller, &operation, arguments)?;
            Ok((caller, request, serde_json::from_str(&proposal.effect)?))
        })?;
        let request = self.prepare(&caller, request).await?;
        Ok(Resumed { request, shown })
    }

    /// Checks the rights and the version again, and runs the write. `None` if every step is left out.
    fn run_approved(
        &self,
        writer: &Writer<'_>,
        person: &Caller,
        operation: &Operation,
        resumed: Result<Arc<Resumed>>,
        ticked: Option<&BTreeSet<usize>>,
    ) -> Result<Option<Rehearsal>> {
        let caller = self.proposer(writer, person, operation)?;
        self.registry().permitted_action(&caller, &operation.tool)?;
        let Resumed { request, shown } = &*resumed?;
        let skipped = ticked
            .filter(|_| shown.is_batch)
            .map(|ticked| shown.left_out(ticked))
            .unwrap_or_default();
        let is_whole = skipped.is_empty();
        let is_skipped = |change: &Change| skipped.contains(&change.step);
        if !is_whole && shown.changes.iter().all(is_skipped) {
            return Ok(None);
        }
        let course = Course {
            skipped,
            ..Course::default()
        };
        let rehearsal = self.rehearse(writer, &caller, request, course)?;
        if !is_whole && !rehearsal.effect.stays_within(shown) {
            return Err(version_conflict(
                "The ticked steps would now do something other than was shown. ",
            ));
        }
        if rehearsal.effect.audience() > operation.audience {
            return Err(version_conflict(
                "More people would now see it than the approval page said. ",
            ));
        }
        Ok(Some(rehearsal))
    }

    /// The connection that proposed an operation, with its account as it is now.
    fn proposer(
        &self,
        reader: &Reader<'_>,
        person: &Caller,
        operation: &Operation,
    ) -> Result<Caller> {
        let member = author_of(operation, reader)?;
        let connection = operation
            .connection
            .map(|id| reader.live_connection(id, self.now()))
            .transpose()?
            .flatten();
        let connection = connection.ok_or_else(|| {
            Error::forbidden(
                "The connection that asked has been revoked or has expired. Connect and ask again.",
            )
        })?;
        Ok(Caller {
            tenant: person.tenant.clone(),
            actor: Actor::Connection(member, connection),
        })
    }
}

/// What a reviewer typed as their reason, if anything.
pub(crate) fn checked_reason(typed: &str) -> Result<Option<String>> {
    let reason = typed.trim().replace("\r\n", "\n");
    if reason.chars().count() > LONGEST_REASON {
        let message = format!("Keep the reason within {LONGEST_REASON} characters.");
        return Err(Error::invalid(message).at("reason"));
    }
    Ok(Some(reason).filter(|reason| !reason.is_empty()))
}

pub(crate) fn nothing_ticked() -> Error {
    Error::invalid("No step is left to run. Tick at least one, or reject the change.")
}

pub(crate) fn require_person(caller: &Caller) -> Result<()> {
    match caller.actor {
        Actor::Person(_) => Ok(()),
        _ => Err(Error::forbidden(
            "Only a person in a signed-in browser can decide this.",
        )),
    }
}

//! Approving what a page showed, and deciding a batch a few steps at a time.
//!
//! Steps that run ahead of the rest are an operation of their own, so that each operation still commits once.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use model::{Caller, Code, Error, EventKind, Operation, OperationId, Result, ReviewEvent, Status};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use store::Writer;

use super::{Course, Decided, Proposal, Step, changed_meanwhile, open::Fresh, step_arguments_mut};
use crate::{
    Engine,
    approval::{Right, checked_reason, nothing_ticked, require_person},
    effect::Effect,
    pipeline::{Rehearsal, Request},
    tools::batch::{self, summarize},
};

/// Records can change between the rehearsal that checks the seals and the run. Then both are repeated.
const ATTEMPTS: usize = 3;

/// A person's consent to steps of a proposal, as [`Engine::open_proposal`] showed them.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Approval {
    /// The steps to run, each with its seal.
    pub seals: BTreeMap<usize, String>,
    /// The reviewer's texts for steps that have one.
    pub texts: BTreeMap<usize, String>,
    /// Whether the other steps stay pending. Otherwise they are skipped.
    pub keeps_rest: bool,
}

impl Approval {
    /// Of each of these steps that still applies, as it is.
    pub fn of<'a>(steps: impl IntoIterator<Item = &'a Step>) -> Self {
        let steps = steps.into_iter().filter(|step| step.obstacle.is_none());
        Self {
            seals: steps.map(|step| (step.index, step.seal.clone())).collect(),
            ..Self::default()
        }
    }
}

/// An approval whose seals have been checked.
struct Consent {
    proposal: Proposal,
    author: Caller,
    request: Arc<Request>,
    shown: Effect,
    steps: BTreeSet<usize>,
    edits: Vec<ReviewEvent>,
    keeps_rest: bool,
}

impl Engine {
    /// Runs the approved steps, once. The operation is still pending afterwards if the approval keeps the rest.
    ///
    /// If an approved step is no longer as it was shown, it refuses with `version_conflict` and the operation stays
    /// pending. An ordinary proposal has no use for seals, and is approved as by [`Self::approve`].
    pub async fn approve_shown(
        &self,
        person: &Caller,
        id: OperationId,
        approval: Approval,
    ) -> Result<Operation> {
        require_person(person)?;
        for _ in 0..ATTEMPTS {
            let operation = self.read(person, |cx| cx.reviewable(id))?;
            let operation = self.current(person, operation).await?;
            if operation.status != Status::AwaitingApproval {
                return Ok(operation);
            }
            if operation.review.is_none() {
                return self
                    .approve(person, id, Some(approval.seals.into_keys().collect()))
                    .await;
            }
            let proposal = self.read_slowly(person, |cx| Proposal::read(cx, id))?;
            // It has ended since it was read.
            if proposal.arguments.is_null() {
                continue;
            }
            let is_sent = |step| {
                proposal
                    .state
                    .decided
                    .get(step)
                    .is_some_and(|it| it.operation.is_some())
            };
            if approval.keeps_rest
                && !approval.seals.is_empty()
                && approval.seals.keys().all(is_sent)
            {
                return Ok(operation);
            }
            let fresh = match self
                .rehearse_afresh(person, &operation, &proposal, None)
                .await
            {
                Err(error) if error.code == Code::Forbidden => {
                    return self.fail(person, id, error).await;
                }
                fresh => fresh?,
            };
            let revision = proposal.revision;
            let consent = match self
                .consent(person, &operation, proposal, fresh, &approval)
                .await
            {
                Ok(consent) => Arc::new(consent),
                // A second press of the button may have overtaken this one.
                Err(error)
                    if error.code == Code::VersionConflict
                        && self.read(person, |cx| cx.proposal_revision(id.number))?
                            != Some(revision) =>
                {
                    continue;
                }
                Err(error) => return Err(error),
            };
            match self.run_with(person, id, &consent).await {
                Err(error) if error.code == Code::VersionConflict => {}
                outcome => return outcome,
            }
        }
        Err(Error::conflict(
            "The ticked changes would do something else without the others, so nothing was done. Tick those too.",
        ))
    }

    /// Drops steps of a team review, with those that go with them, and leaves the rest pending.
    ///
    /// A reason becomes the operation's if this rejects it, and otherwise a comment on the step.
    pub async fn skip_steps(
        &self,
        person: &Caller,
        id: OperationId,
        steps: BTreeSet<usize>,
        reason: &str,
    ) -> Result<Operation> {
        require_person(person)?;
        let reason = checked_reason(reason)?;
        self.decide(
            person,
            id,
            Right::Review,
            move |engine, writer, person, operation| {
                if operation.review.is_none() {
                    return Err(Error::invalid("Approve or reject this as a whole."));
                }
                if steps.is_empty() {
                    return Err(Error::invalid("Tick the changes to discard."));
                }
                let Some(reason) = reason else {
                    return engine.drop_steps(writer, person, operation, Some(&steps));
                };
                let proposal = Proposal::read(writer, operation.id)?;
                // A second click finds its step decided, and says nothing again.
                let step = proposal.undecided().find(|step| steps.contains(step));
                engine.drop_steps(writer, person, operation, Some(&steps))?;
                if operation.status == Status::Rejected {
                    operation.reason = Some(reason);
                } else if step.is_some() {
                    let comment = ReviewEvent {
                        step,
                        ..engine.event(person, EventKind::Comment, &reason)
                    };
                    writer.add_review_event(operation.id.number, &comment)?;
                }
                Ok(())
            },
        )
        .await
    }

    /// Drops these steps, or all. With the last, the operation ends: as rejected, unless some have run.
    pub(crate) fn drop_steps(
        &self,
        writer: &Writer<'_>,
        person: &Caller,
        operation: &mut Operation,
        steps: Option<&BTreeSet<usize>>,
    ) -> Result<()> {
        let mut proposal = Proposal::read(writer, operation.id)?;
        let mut dropped = BTreeSet::new();
        for step in proposal.undecided() {
            let is_orphan = proposal
                .baseline
                .needs(step)
                .any(|earlier| dropped.contains(&earlier));
            if is_orphan || steps.is_none_or(|steps| steps.contains(&step)) {
                dropped.insert(step);
            }
        }
        let skipped = Decided {
            by: email(person),
            operation: None,
            record: None,
        };
        let decided = &mut proposal.state.decided;
        decided.extend(dropped.into_iter().map(|step| (step, skipped.clone())));
        if proposal.undecided().next().is_some() {
            return self.save_rest(writer, &proposal, operation);
        }
        let decided = &proposal.state.decided;
        let Some(last) = decided.values().rfind(|it| it.operation.is_some()) else {
            self.end(operation, Status::Rejected);
            let event = self.event(person, EventKind::Rejection, "");
            return writer.add_review_event(operation.id.number, &event);
        };
        self.end(operation, Status::Succeeded);
        operation.approved_by = Some(last.by.clone());
        operation.summary = self.summary_of(&proposal, |step| has_run(&proposal, step));
        let title = proposal.effect.claim.as_deref().unwrap_or_default();
        operation.result = Some(batch::result(
            title,
            decided.values().map(batch::decided_step).collect(),
        ));
        proposal.save(writer, operation.id)
    }

    async fn fail(&self, person: &Caller, id: OperationId, error: Error) -> Result<Operation> {
        self.decide(person, id, Right::Review, |engine, _, person, operation| {
            operation.approved_by = Some(email(person));
            operation.error = Some(error);
            engine.end(operation, Status::Failed);
            Ok(())
        })
        .await
    }

    /// Checks the seals against a fresh rehearsal, and puts the reviewer's texts in.
    async fn consent(
        &self,
        person: &Caller,
        operation: &Operation,
        proposal: Proposal,
        fresh: Fresh,
        approval: &Approval,
    ) -> Result<Consent> {
        if approval.seals.is_empty() {
            return Err(nothing_ticked());
        }
        let shown = fresh.rehearsal.ok_or_else(changed_meanwhile)?.effect;
        let all = self.steps(person, operation, &proposal, &shown, &fresh.obstacles)?;
        let is_approved = |step: &&Step| {
            step.obstacle.is_none() && approval.seals.get(&step.index) == Some(&step.seal)
        };
        if all.iter().filter(is_approved).count() != approval.seals.len() {
            return Err(changed_meanwhile());
        }
        let mut steps = BTreeSet::new();
        let mut edits = Vec::new();
        let mut arguments = proposal.arguments.clone();
        for step in all.iter().filter(is_approved) {
            if !step.needs.is_subset(&steps) {
                continue;
            }
            steps.insert(step.index);
            let text = approval.texts.get(&step.index);
            let Some(text) = text.filter(|text| step.text.as_ref().is_some_and(|old| old != *text))
            else {
                continue;
            };
            if text.trim().is_empty() {
                return Err(Error::invalid(
                    "One of the texts is empty. Write it, or leave it out.",
                ));
            }
            let place = self.editable_in(person, &step.tool).and_then(|pointer| {
                step_arguments_mut(operation, &mut arguments, step.index)?.pointer_mut(pointer)
            });
            *place.ok_or_else(changed_meanwhile)? = text.as_str().into();
            edits.push(ReviewEvent {
                step: shown.is_batch.then_some(step.index),
                earlier: step.text.clone(),
                ..self.event(person, EventKind::Edit, text)
            });
        }
        if steps.is_empty() {
            return Err(Error::invalid(
                "This goes with an earlier change. Approve that one first, or both at once.",
            ));
        }
        let request = if edits.is_empty() {
            fresh.request
        } else {
            let request = Request::resume(self, &fresh.author, operation, arguments)?;
            Arc::new(self.prepare(&fresh.author, request).await?)
        };
        Ok(Consent {
            keeps_rest: approval.keeps_rest && steps.len() < all.len(),
            proposal,
            author: fresh.author,
            request,
            shown,
            steps,
            edits,
        })
    }

    async fn run_with(
        &self,
        person: &Caller,
        id: OperationId,
        consent: &Arc<Consent>,
    ) -> Result<Operation> {
        loop {
            let shared = consent.clone();
            let outcome = self
                .decide(
                    person,
                    id,
                    Right::Review,
                    move |engine, writer, person, operation| {
                        engine.run_consented(writer, person, operation, &shared)
                    },
                )
                .await;
            if !self
                .derive_wanted(&consent.author, &consent.request.derived)
                .await?
            {
                return outcome;
            }
        }
    }

    /// Under the lock: checks the proposal, the author and the reviewer again, runs the steps, and commits them.
    fn run_consented(
        &self,
        writer: &Writer<'_>,
        person: &Caller,
        operation: &mut Operation,
        consent: &Consent,
    ) -> Result<()> {
        let Consent {
            proposal, steps, ..
        } = consent;
        let author = proposal.author(writer, person, operation)?;
        if !proposal.is_current(writer, operation.id)?
            || author.permissions() != consent.author.permissions()
        {
            return Err(changed_meanwhile());
        }
        let course = Course {
            skipped: proposal
                .undecided()
                .filter(|step| !steps.contains(step))
                .collect(),
            decided: proposal.state.decided.clone(),
            is_rebased: true,
            ..Course::default()
        };
        let rehearsal = self
            .rehearse(writer, &author, &consent.request, course)
            .map_err(|error| match error.code {
                Code::Unavailable | Code::InvalidArguments => error,
                _ => changed_meanwhile(),
            })?;
        if !rehearsal.effect.stays_within(&consent.shown) {
            return Err(changed_meanwhile());
        }
        if let Some(refusal) =
            self.refusal(writer, person, operation, proposal, &rehearsal.effect)?
        {
            return Err(Error::forbidden(refusal));
        }
        for edit in &consent.edits {
            writer.add_review_event(operation.id.number, edit)?;
        }
        operation.edited |= !consent.edits.is_empty();
        if consent.keeps_rest {
            return self.commit_part(writer, person, operation, consent, &rehearsal);
        }
        operation.approved_by = Some(email(person));
        self.conclude(operation, &rehearsal);
        if proposal
            .state
            .decided
            .values()
            .any(|it| it.operation.is_some())
        {
            operation.summary = self.summary_of(proposal, |step| {
                steps.contains(&step) || has_run(proposal, step)
            });
        }
        self.commit(writer, operation.id, &rehearsal.effect, &rehearsal.unsaved)
    }

    fn commit_part(
        &self,
        writer: &Writer<'_>,
        person: &Caller,
        whole: &mut Operation,
        consent: &Consent,
        rehearsal: &Rehearsal,
    ) -> Result<()> {
        let mut proposal = Proposal::read(writer, whole.id)?;
        let mut part = Operation {
            approved_by: Some(email(person)),
            edited: !consent.edits.is_empty(),
            expires_at: None,
            ..self.offshoot(writer, whole, &format!("part {}", proposal.revision + 1))
        };
        self.conclude(&mut part, rehearsal);
        let mut results = Vec::new();
        for step in &consent.steps {
            let mut result = rehearsal.done.result["steps"][step].clone();
            let decided = Decided {
                by: email(person),
                operation: Some(part.id.to_string()),
                record: serde_json::from_value(result["result"]["id"].clone())?,
            };
            proposal.state.decided.insert(*step, decided);
            result["step"] = Value::from(*step);
            results.push(result);
        }
        part.result = Some(
            json!({ "title": proposal.effect.claim, "partOf": whole.id.to_string(), "steps": results }),
        );
        writer.insert_operation(&part)?;
        self.commit(writer, part.id, &rehearsal.effect, &rehearsal.unsaved)?;
        self.save_rest(writer, &proposal, whole)
    }

    /// Saves a decision on some steps. The operation then speaks of the others.
    fn save_rest(
        &self,
        writer: &Writer<'_>,
        proposal: &Proposal,
        operation: &mut Operation,
    ) -> Result<()> {
        operation.summary =
            self.summary_of(proposal, |step| !proposal.state.decided.contains_key(&step));
        proposal.save(writer, operation.id)
    }

    fn summary_of(&self, proposal: &Proposal, is_wanted: impl Fn(usize) -> bool) -> String {
        let changes = proposal.effect.changes.iter();
        summarize(
            changes.filter(|change| is_wanted(change.step)),
            self.registry(),
        )
    }
}

/// Whether an earlier decision approved this step.
fn has_run(proposal: &Proposal, step: usize) -> bool {
    let decided = proposal.state.decided.get(&step);
    decided.is_some_and(|it| it.operation.is_some())
}

fn email(person: &Caller) -> String {
    person
        .member()
        .map(|member| member.email.clone())
        .unwrap_or_default()
}

//! What the review page's buttons do.

use std::collections::BTreeSet;

use askama::Template;
use axum::{
    extract::{Path, State},
    response::{IntoResponse, Redirect, Response},
};
use desk::pages::review::NextPending;
use engine::{Engine, ReviewHistory};
use model::{Caller, Code, Error, Operation, OperationId, Result, Status};

use super::{
    form::{Decision, Filled},
    overtaken::Overtaken,
    page::show,
};
use crate::{
    access::Person,
    page::{Form, Page, html_refusing},
};

/// A form that was sent after its sign-in ended. It is held on a page until the reviewer is back.
#[derive(Template)]
#[template(path = "approval/held.html")]
struct HeldPage {
    id: OperationId,
    fields: Vec<(String, String)>,
}

pub async fn decide(
    State(engine): State<Engine>,
    person: Result<Person, Response>,
    Path(id): Path<String>,
    Form(mut fields): Form<Vec<(String, String)>>,
) -> Page {
    let id = id.parse()?;
    let Ok(Person(caller)) = person else {
        fields.retain(|(name, _)| name != "decision" && name != "onward");
        return html_refusing(
            &Error::forbidden("Sign in to decide this."),
            &HeldPage { id, fields },
        );
    };
    let (decision, mut filled) = Filled::parse(&fields)?;
    let operation = match carry_out(&engine, &caller, id, decision, &mut filled).await {
        Err(error) if error.code == Code::NotFound => return Err(error.into()),
        Err(error) => return show(&engine, &caller, id, Some(&filled), Some(&error)).await,
        Ok(Some(operation))
            if operation.id != id || operation.status != Status::AwaitingApproval =>
        {
            operation
        }
        // A redirect would lose the ticks and edits of the steps that are left.
        Ok(_) => return show(&engine, &caller, id, Some(&filled), None).await,
    };
    let reviewer = caller.member().map_or("", |member| &member.email);
    // An admin who has rejected a colleague's ordinary proposal has sent no steps, and may not read its history.
    if operation.id == id && !filled.seals.is_empty() {
        let history = engine.ask(&caller, ReviewHistory(id))?;
        if !Overtaken::new(&filled, reviewer, &operation, &history).is_empty() {
            return show(&engine, &caller, id, Some(&filled), None).await;
        }
    }
    // Nobody is led past an outcome that they did not ask for.
    let moves_on = filled.moves_on
        && operation.status == Status::Succeeded
        && operation.approved_by.as_deref() == Some(reviewer);
    let next = if moves_on {
        engine.ask(&caller, NextPending(id))?
    } else {
        None
    };
    Ok(Redirect::to(&format!("/approvals/{}", next.unwrap_or(operation.id))).into_response())
}

/// Returns the operation to show next, if the decision was about one.
async fn carry_out(
    engine: &Engine,
    caller: &Caller,
    id: OperationId,
    decision: Decision,
    filled: &mut Filled,
) -> Result<Option<Operation>> {
    // A comment that was typed goes with any decision, so that it is not lost.
    let has_comment = decision != Decision::Show && !filled.comment.trim().is_empty();
    if has_comment || decision == Decision::Comment {
        engine.comment(caller, id, &filled.comment).await?;
        filled.comment.clear();
    }
    let approve = |steps: &BTreeSet<usize>, keeps_rest| {
        engine.approve_shown(caller, id, filled.approval(steps, keeps_rest))
    };
    let operation = match decision {
        Decision::Approve => approve(&filled.ticked, false).await,
        Decision::ApproveSome => approve(&filled.ticked, true).await,
        Decision::ApproveStep(step) => approve(&[step].into(), true).await,
        Decision::DiscardStep(step) => engine.skip_steps(caller, id, [step].into(), "").await,
        Decision::Reject => engine.reject(caller, id, &filled.reason).await,
        Decision::AskAgain => engine.ask_again(caller, id).await,
        Decision::Comment | Decision::Show => return Ok(None),
    };
    operation.map(Some)
}

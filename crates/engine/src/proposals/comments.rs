//! What reviewers say about a proposal, and how its author's assistant reads that.

use std::collections::HashSet;

use model::{
    Caller, Error, EventKind, Operation, OperationId, Result, ReviewEvent, ReviewMode, Status,
};
use serde_json::{Value, json};
use store::Writer;

use super::Proposal;
use crate::{
    Context, Engine, approval::require_person, diff::Diff, json_size, piece, tools::batch,
};

const LONGEST_COMMENT: usize = 2000;
const MOST_COMMENTS: i64 = 500;
/// The bytes that each list about a review may take in a result.
const LIST_BUDGET: usize = 8000;
const LONGEST_EDIT: usize = 2000;

pub(super) fn checked_comment(text: &str) -> Result<String> {
    let text = text.trim().replace("\r\n", "\n");
    if text.is_empty() {
        return Err(Error::invalid("Write a comment first."));
    }
    if text.chars().count() > LONGEST_COMMENT {
        return Err(Error::invalid(format!(
            "Keep a comment within {LONGEST_COMMENT} characters."
        )));
    }
    Ok(text)
}

impl Engine {
    /// Adds a comment to a team review. Repeating one's last comment, as a double click does, adds nothing.
    pub async fn comment(&self, person: &Caller, id: OperationId, text: &str) -> Result<()> {
        require_person(person)?;
        let event = self.event(person, EventKind::Comment, &checked_comment(text)?);
        if self.read(person, |cx| cx.reviewable(id))?.review != Some(ReviewMode::Team) {
            return Err(Error::invalid("Only a team review has comments."));
        }
        let add = move |writer: &Writer<'_>| {
            if writer.proposal(id.number)?.is_none() {
                return Err(Error::conflict(
                    "This has been erased at a customer's request.",
                ));
            }
            if writer.last_comment(id.number)? == Some((event.email.clone(), event.text.clone())) {
                return Ok(());
            }
            if writer.count_comments(id.number)? >= MOST_COMMENTS {
                return Err(Error::conflict(format!(
                    "A review holds {MOST_COMMENTS} comments at most."
                )));
            }
            writer.add_review_event(id.number, &event)
        };
        self.database().write(person.tenant.id, add).await
    }

    pub(crate) fn event(&self, by: &Caller, kind: EventKind, text: &str) -> ReviewEvent {
        ReviewEvent {
            at: self.now(),
            kind,
            email: by.member().map(|it| it.email.clone()).unwrap_or_default(),
            application: by.application().unwrap_or_default().to_owned(),
            step: None,
            text: text.to_owned(),
            earlier: None,
        }
    }
}

/// Adds to an operation's result what has become of its proposal: stale records, decided steps, comments and edits.
pub(crate) fn add_review_to(
    result: &mut Value,
    operation: &Operation,
    cx: &Context<'_>,
) -> Result<()> {
    let proposal = match Proposal::read(cx, operation.id) {
        Err(error) if error.code == model::Code::NotFound => return Ok(()),
        proposal => proposal?,
    };
    if operation.status == Status::AwaitingApproval {
        let mut seen = HashSet::new();
        let stale = proposal.stale(cx)?;
        let stale = stale.iter().filter(|it| seen.insert((it.step, it.id)));
        result["stale"] = json!([]);
        add_list(result, "stale", stale.map(|it| json!(it)).collect());
    }
    // Once it has succeeded, its result has every step.
    if operation.status != Status::Succeeded {
        let decided = proposal.state.decided.iter().map(|(step, decided)| {
            let mut value = batch::decided_step(decided);
            value["step"] = json!(step);
            value
        });
        add_list(result, "decided", decided.collect());
    }
    let mut comments = Vec::new();
    let mut edits = Vec::new();
    for event in cx.review_events(operation.id.number)?.into_iter().rev() {
        let ReviewEvent {
            at,
            email,
            step,
            text,
            ..
        } = &event;
        match event.kind {
            EventKind::Comment => {
                let application = Some(&event.application).filter(|name| !name.is_empty());
                comments.push(
                    json!({ "step": step, "by": email, "application": application, "at": at, "text": text }),
                );
            }
            EventKind::Edit => {
                let diff = Diff::between(event.earlier.as_deref().unwrap_or_default(), text)
                    .folded()
                    .text();
                edits
                    .push(json!({ "step": step, "by": email, "diff": piece(&diff, LONGEST_EDIT) }));
            }
            EventKind::Rejection => result["rejectedBy"] = json!(email),
            EventKind::Replacement => result["replacedBy"] = json!(text),
        }
    }
    add_list(result, "comments", comments);
    add_list(result, "edits", edits);
    for newest_first in ["comments", "edits"] {
        if let Some(Value::Array(items)) = result.get_mut(newest_first) {
            items.reverse();
        }
    }
    Ok(())
}

/// Adds as many items as fit, if there are any, and their number if some do not.
fn add_list(result: &mut Value, name: &str, mut items: Vec<Value>) {
    let total = items.len();
    let mut size = 0;
    items.retain(|item| {
        let is_first = size == 0;
        size += json_size(item);
        is_first || size <= LIST_BUDGET
    });
    if items.len() < total {
        result[format!("{name}Total")] = total.into();
    }
    if total > 0 {
        result[name] = items.into();
    }
}

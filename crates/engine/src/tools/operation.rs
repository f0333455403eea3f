//! Following and withdrawing an operation, and its form in results.

use std::time::Duration;

use model::{Caller, Error, Need, Operation, OperationId, Result, Status};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use crate::{
    Answer, Context, Engine, Registry, Review, Tool, arguments, proposals::add_review_to,
    registry::Handler,
};

/// As many steps of a batch as fit in a result, however long their ids.
const STEPS_AT_ONCE: usize = 500;

/// An ended proposal names this many of its records.
const RECORDS_NAMED: usize = 20;

const OPERATION: Tool = Tool::new(
    "mcp_operation",
    "Check an operation",
    Need::Account,
    "The present state of one of your writes, by operationId or requestId. With wait, it returns as soon as the \
     person has decided. After a lost answer, it tells whether the write arrived. Also gives the records that have \
     gone stale since, and reviewers' comments and edits.",
)
.view("review");

const CANCEL: Tool = Tool::new(
    "mcp_cancel",
    "Withdraw a pending operation",
    Need::ANY_WRITE,
    "Withdraws one of your operations that awaits approval.",
)
.view("review");

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Lookup {
    operation_id: Option<String>,
    request_id: Option<String>,
    /// Seconds to wait for a final status
    #[schemars(range(max = 25))]
    wait: Option<u64>,
    /// The nextOffset of a cut result
    offset: Option<usize>,
    /// For views only: adds the changes as HTML
    render: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Cancel {
    operation_id: String,
}

pub(super) fn register(registry: &mut Registry) {
    registry.add::<Lookup>(
        OPERATION,
        true,
        None,
        Handler::Control(|engine, caller, it| Box::pin(follow(engine, caller, it))),
    );
    registry.add::<Cancel>(
        CANCEL,
        false,
        None,
        Handler::Control(|engine, caller, it| Box::pin(cancel(engine, caller, it))),
    );
}

/// An operation as every tool gives it. A batch's steps start at `offset`.
pub(crate) fn present(
    engine: &Engine,
    caller: &Caller,
    operation: &Operation,
    offset: usize,
) -> Value {
    let mut value = outline(engine, caller, operation);
    if operation.status == Status::AwaitingApproval && operation.is_open_to(caller) {
        value["approvalUrl"] = engine.approval_url(operation.id).into();
    }
    if let Some(result) = &operation.result {
        value["result"] = result.clone();
    }
    if let Some(Value::Array(steps)) = value.pointer_mut("/result/steps") {
        let next = Some(offset.saturating_add(STEPS_AT_ONCE)).filter(|next| *next < steps.len());
        *steps = steps.drain(..).skip(offset).take(STEPS_AT_ONCE).collect();
        if let Some(next) = next {
            value["result"]["nextOffset"] = next.into();
            value["nextOffset"] = next.into();
            value["more"] =
                "Not all steps are shown. Call mcp_operation with nextOffset as offset.".into();
        }
    }
    value
}

/// An operation without its result.
pub(crate) fn outline(engine: &Engine, caller: &Caller, operation: &Operation) -> Value {
    let is_pending = operation.status == Status::AwaitingApproval;
    json!({
        "operationId": operation.id.to_string(),
        "requestId": operation.request_id,
        "tool": operation.tool,
        "status": operation.status,
        "summary": operation.summary,
        "approvalUrl": (is_pending && operation.account == caller.account()).then(|| engine.approval_url(operation.id)),
        "expiresAt": operation.expires_at.filter(|_| is_pending || operation.status == Status::Expired),
        "createdAt": operation.created_at,
        "review": operation.review,
        "edited": operation.edited.then_some(true),
        "approvedBy": operation.approved_by,
        "reason": operation.reason,
        "error": operation.error,
    })
}

/// A summary quotes the records, so it is as guarded as they are.
pub(crate) fn require_readable(caller: &Caller, operation: &Operation) -> Result<()> {
    operation
        .reads
        .iter()
        .try_for_each(|scope| caller.require(Need::Scope(scope)))
}

impl Lookup {
    async fn find(&self, engine: &Engine, caller: &Caller) -> Result<Operation> {
        let found = match (&self.operation_id, &self.request_id) {
            (Some(id), request_id) => {
                engine
                    .read(caller, |cx| cx.operation(id.parse()?))?
                    .filter(|found| {
                        request_id.as_ref().is_none_or(|id| {
                            found.version.starts_with(&engine.request_key(caller, id))
                        })
                    })
            }
            (None, Some(id)) => engine.read(caller, |cx| {
                cx.operation_by_request(&engine.request_key(caller, id))
            })?,
            (None, None) => {
                return Err(Error::invalid("Give an operationId or a requestId.").at("operationId"));
            }
        };
        let operation = found
            .filter(|found| found.is_open_to(caller))
            .ok_or_else(OperationId::unknown)?;
        require_readable(caller, &operation)?;
        engine.current(caller, operation).await
    }
}

async fn follow(engine: &Engine, caller: &Caller, arguments: Value) -> Result<Answer> {
    let lookup: Lookup = arguments::parse(&arguments)?;
    let deadline = Instant::now() + Duration::from_secs(lookup.wait.unwrap_or(0));
    let mut changes = lookup
        .wait
        .filter(|wait| *wait > 0)
        .map(|_| engine.watch(caller.tenant.id));
    let mut operation = lookup.find(engine, caller).await?;
    while let Some(changes) = changes
        .as_mut()
        .filter(|_| !operation.status.is_final() && Instant::now() < deadline)
    {
        let expiry = operation
            .expires_at
            .filter(|_| operation.status == Status::AwaitingApproval);
        let until = expiry.map_or(deadline, |expiry| {
            deadline.min(Instant::now() + expiry.since(engine.now()))
        });
        let _ = timeout_at(until, changes.changed()).await;
        operation = lookup.find(engine, caller).await?;
    }
    let offset = lookup.offset.unwrap_or(0);
    let is_rendered = lookup.render == Some(true);
    let mut value = present(
        engine,
        caller,
        &operation,
        if is_rendered { 0 } else { offset },
    );
    if operation.expires_at.is_some() && offset == 0 {
        engine.read_slowly(caller, |cx| {
            add_records_to(&mut value, &operation, cx)?;
            add_review_to(&mut value, &operation, cx)
        })?;
    }
    if !is_rendered {
        return Answer::of(&value);
    }
    (value["audience"], value["undoable"], value["nextOffset"]) = (
        json!(operation.audience),
        json!(operation.undoable),
        Value::Null,
    );
    engine.read_slowly(caller, |cx| {
        if let Some(undo) = cx.undone_by(&operation)? {
            value["undoable"] = false.into();
            value["undoneBy"] = undo.id.to_string().into();
        }
        super::changes::add(&mut value, &Review::of(cx, &operation)?, offset, true, cx)
    })?;
    Answer::of(&value)
}

/// An ended proposal has lost its arguments, so nothing else says which records it was about.
fn add_records_to(value: &mut Value, operation: &Operation, cx: &Context<'_>) -> Result<()> {
    if !operation.status.is_final() {
        return Ok(());
    }
    let mut records = cx.proposed_records(operation.id, usize::MAX)?;
    if records.len() > RECORDS_NAMED {
        value["recordsTotal"] = records.len().into();
        records.truncate(RECORDS_NAMED);
    }
    if !records.is_empty() {
        value["records"] = json!(records);
    }
    Ok(())
}

async fn cancel(engine: &Engine, caller: &Caller, arguments: Value) -> Result<Answer> {
    let Cancel { operation_id } = arguments::parse(&arguments)?;
    let lookup = Lookup {
        operation_id: Some(operation_id),
        request_id: None,
        wait: None,
        offset: None,
        render: None,
    };
    let operation = engine
        .cancel(caller, lookup.find(engine, caller).await?.id)
        .await?;
    match operation.status {
        Status::Cancelled => Answer::of(&present(engine, caller, &operation, 0)),
        status => Err(Error::conflict(format!(
            "This operation is {status}, so there is nothing to cancel. See mcp_undo."
        ))
        .plainly("This has been decided already, so there is nothing to cancel.")),
    }
}

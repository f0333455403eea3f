//! Sending or discarding a reply that waits in a team review.

use axum::{
    extract::{Path, State},
    response::Redirect,
};
use desk::tickets::{
    WRITE,
    drafted::{Sending, Shown},
};
use engine::Engine;
use model::{Caller, Id, Result};

use super::{SECTION, ticket};
use crate::{
    access::Person,
    customer::Draft,
    page::{Page, addressed},
};

/// The field that says which drafted reply a form is about, and how it was shown.
pub(super) const FIELD: &str = "drafted";

pub(super) async fn send(
    engine: &Engine,
    caller: &Caller,
    ticket: Id,
    seen: Option<Id>,
    form: &Draft,
) -> Result<Id> {
    let sending = Sending {
        ticket,
        text: form.get("message"),
        status: form.get("status").parse().ok(),
        seen: seen.unwrap_or(Id(0)),
        key: form.key()?,
    };
    Shown::parse(form.get(FIELD))?
        .send(engine, caller, sending)
        .await
}

pub async fn discard(
    State(engine): State<Engine>,
    Person(caller): Person,
    Path(id): Path<String>,
    form: Draft,
) -> Page {
    caller.require(WRITE)?;
    let id = addressed(&id)?;
    let outcome = async {
        Shown::parse(form.get(FIELD))?
            .discard(&engine, &caller, form.get("reason"))
            .await?;
        Ok(Redirect::to(&format!("{SECTION}/{id}")))
    };
    ticket::answer(&engine, &caller, id, &form, outcome.await).await
}

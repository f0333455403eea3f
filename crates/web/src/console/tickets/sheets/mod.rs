//! The inbox's small forms. Each is a page of its own, which the inbox's script shows in a dialog.

mod edit;
mod join;
mod new;
mod snooze;
mod spam;
mod transfer;
mod view;

use askama::Template;
use axum::{
    RequestExt, Router,
    extract::{FromRequest, Request},
    http::Method,
    response::{IntoResponse, Response},
    routing::get,
};
use desk::{
    pages::triage::{GetSelection, Selection},
    tickets::{Ticket, WRITE},
};
use engine::{Engine, counted};
use model::{Caller, Error, Operation, Result, Stored};

use super::SECTION;
use crate::{
    access::Person,
    console::{
        Frame,
        forms::{Call, Here, Typed, Write},
    },
    page::{Form, Page, Params, Problem, html, html_refusing, reworded},
};

pub fn routes() -> Router<Engine> {
    Router::new()
        .route("/inbox/edit", get(edit::show).post(edit::save))
        .route("/inbox/incident", get(join::show_incident).post(join::tie))
        .route("/inbox/merge", get(join::show_merge).post(join::merge))
        .route("/inbox/new", get(new::show).post(new::save))
        .route("/inbox/snooze", get(snooze::show).post(snooze::save))
        .route("/inbox/spam", get(spam::show).post(spam::save))
        .route("/inbox/transfer", get(transfer::show).post(transfer::save))
        .route("/inbox/views/{id}", get(view::show).post(view::save))
}

/// A request for one of these forms, or the form as it was sent. Both name the same fields.
pub struct Sheet {
    engine: Engine,
    caller: Caller,
    frame: Frame,
    path: String,
    form: Typed,
    /// The tickets that it is about.
    selection: Selection,
    error: Option<Error>,
}

impl FromRequest<Engine> for Sheet {
    type Rejection = Response;

    async fn from_request(mut request: Request, engine: &Engine) -> Result<Self, Response> {
        let Person(caller) = request.extract_parts_with_state(engine).await?;
        let refuse = |error| Problem(error).into_response();
        caller.require(WRITE).map_err(refuse)?;
        let path = request.uri().path().to_owned();
        let form = if request.method() == Method::POST {
            Form::from_request(request, engine).await?.0
        } else {
            let params = request.extract_parts::<Params<Typed>>().await;
            params.map_err(IntoResponse::into_response)?.0
        };
        Self::load(engine, caller, path, form).map_err(refuse)
    }
}

impl Sheet {
    fn load(engine: &Engine, caller: Caller, path: String, form: Typed) -> Result<Self> {
        Ok(Self {
            engine: engine.clone(),
            frame: Frame::load(engine, &caller, SECTION)?,
            selection: engine.ask(&caller, GetSelection { ids: &form.ids()? })?,
            caller,
            path,
            form,
            error: None,
        })
    }

    fn back(&self) -> Here {
        match self.form.get("back") {
            "" => Here::at(SECTION),
            address => Here::at(address),
        }
    }

    /// A ticket, beside the queue from which the form was opened.
    fn back_at(&self, ticket: impl std::fmt::Display) -> Here {
        self.back()
            .with("before", "")
            .on(&format!("{SECTION}/{ticket}"))
    }

    fn tickets(&self) -> &[Stored<Ticket>] {
        &self.selection.tickets
    }

    /// "#12" or "3 tickets".
    fn subject(&self) -> String {
        match self.tickets() {
            [only] => format!("#{}", only.number),
            several => counted(several.len(), "ticket"),
        }
    }

    /// The revision that the person has seen. A refusal has told them of the present one.
    fn revision(&self, ticket: &Stored<Ticket>) -> i64 {
        let shown = self.form.revision_of(ticket.id);
        shown
            .filter(|_| self.error.is_none())
            .unwrap_or(ticket.revision)
    }

    fn show(&self, page: &impl Template) -> Page {
        match &self.error {
            Some(error) => html_refusing(error, page),
            None => html(page),
        }
    }

    async fn write(&self, call: Result<Call>) -> Result<Operation> {
        Write::calling(self.form.get("request_id"), call?)
            .send(&self.engine, &self.caller)
            .await
    }

    fn refused(self, error: Error) -> Result<Self> {
        let ids = self.form.ids()?;
        Ok(Self {
            selection: self.engine.ask(&self.caller, GetSelection { ids: &ids })?,
            error: Some(reworded(error)),
            ..self
        })
    }

    /// Makes the write and leads back, or shows the form `again` with what was typed.
    async fn send<F: Future<Output = Page>>(
        self,
        call: Result<Call>,
        again: fn(Self) -> F,
    ) -> Page {
        match self.write(call).await {
            Ok(operation) => Ok(self.back().go_after(&operation)),
            Err(error) => again(self.refused(error)?).await,
        }
    }
}

/// The id of what an operation has saved, unless it waits for a second person.
fn created(operation: &Operation) -> Option<&str> {
    operation.result.as_ref()?["id"].as_str()
}

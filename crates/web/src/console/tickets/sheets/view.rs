//! Saving, editing and deleting a view.

use askama::Template;
use axum::extract::Path;
use desk::{
    pages::triage::GetView,
    tickets::Sort,
    workflow::{DeleteWorkflow, SaveWorkflow, ViewBody, WorkflowKind},
};
use model::{Id, Result};

use super::{SECTION, Sheet};
use crate::{
    console::{
        Frame,
        forms::{Call, Here},
        tickets::queue::SORTS,
    },
    page::{Page, addressed},
};

#[derive(Template)]
#[template(path = "inbox/sheets/view.html")]
struct ViewPage<'a> {
    frame: &'a Frame,
    sheet: &'a Sheet,
    id: Option<Id>,
    revision: i64,
    view: ViewBody,
}

fn id_in(address: &str) -> Result<Option<Id>> {
    (address != "new").then(|| addressed(address)).transpose()
}

fn typed(Sheet { form, .. }: &Sheet) -> ViewBody {
    ViewBody {
        title: form.get("title").to_owned(),
        query: form.get("query").to_owned(),
        sort: Some(form.get("sort").parse().unwrap_or(Sort::Priority)),
        personal: Some(!form.holds("personal", false)),
    }
}

pub async fn show(Path(address): Path<String>, sheet: Sheet) -> Page {
    let found = id_in(&address)?.map(|id| sheet.engine.ask(&sheet.caller, GetView { id }));
    // A view that has been deleted meanwhile comes back as a new one, with what was typed.
    let saved = match sheet.error {
        Some(_) => found.and_then(Result::ok),
        None => found.transpose()?,
    };
    let view = match saved.as_ref().filter(|_| sheet.error.is_none()) {
        Some(view) => ViewBody {
            title: view.title.clone(),
            query: view.query.clone(),
            sort: Some(view.sort),
            personal: Some(view.owner.is_some()),
        },
        None => typed(&sheet),
    };
    sheet.show(&ViewPage {
        frame: &sheet.frame,
        sheet: &sheet,
        id: saved.as_ref().map(|it| it.id),
        revision: saved.map_or(0, |it| it.revision),
        view,
    })
}

fn call(id: Option<Id>, sheet: &Sheet) -> Result<Call> {
    let kind = WorkflowKind::View;
    if let Some(id) = id.filter(|_| sheet.form.holds("delete", true)) {
        return Call::of(DeleteWorkflow { kind, id });
    }
    Call::of(SaveWorkflow {
        id,
        base_revision: id.and(sheet.form.get("revision").parse().ok()),
        ..SaveWorkflow::new(kind, &typed(sheet))?
    })
}

pub async fn save(Path(address): Path<String>, sheet: Sheet) -> Page {
    match sheet.write(call(id_in(&address)?, &sheet)).await {
        Ok(operation) => {
            let saved = super::created(&operation).filter(|_| !sheet.form.holds("delete", true));
            let view = Here::at(SECTION).with("view", saved.unwrap_or_default());
            Ok(view.go_after(&operation))
        }
        Err(error) => show(Path(address), sheet.refused(error)?).await,
    }
}

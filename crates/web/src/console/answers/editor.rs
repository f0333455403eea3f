//! Adding, changing and deleting an FAQ.

use askama::Template;
use axum::extract::{Path, State};
use desk::{
    answers::{Faq, SaveFaq},
    entries::DeleteEntry,
};
use engine::{Action, Engine};
use model::{Caller, Code, Error, Id, Need, Record, Scope};
use serde::Deserialize;
use serde_json::json;

use super::{Frame, Section};
use crate::{
    access::Person,
    console::forms::{Here, Manner, Question, Write},
    page::{Form, Page, Params, addressed, html, html_refusing},
};

/// The form's fields. A link may fill some in.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Typed {
    request_id: String,
    revision: Option<i64>,
    question: String,
    /// One a line.
    phrasings: String,
    answer: String,
    locale: String,
}

#[derive(Template)]
#[template(path = "answers/editor.html")]
struct EditorPage {
    frame: Frame,
    can_write: bool,
    id: Option<Id>,
    typed: Typed,
    error: Option<Error>,
    /// What somebody else saved meanwhile.
    theirs: Option<Faq>,
}

pub async fn blank(State(engine): State<Engine>, Person(caller): Person, Params(mut typed): Params<Typed>) -> Page {
    caller.require(Need::Scope(Scope::KnowledgeWrite))?;
    html(&engine.read(&caller, |cx| {
        let Section { frame, can_write } = Section::new(cx)?;
        if typed.locale.is_empty() {
            typed.locale = cx.settings()?.locale.to_string();
        }
        Ok(EditorPage { frame, can_write, id: None, typed, error: None, theirs: None })
    })?)
}

pub async fn open(State(engine): State<Engine>, Person(caller): Person, Path(id): Path<String>) -> Page {
    html(&engine.read(&caller, |cx| {
        let Section { frame, can_write } = Section::new(cx)?;
        let faq = cx.get::<Faq>(addressed(&id)?)?;
        let Faq { question, phrasings, answer, locale } = faq.value;
        let (phrasings, locale, revision) = (phrasings.join("\n"), locale.to_string(), Some(faq.revision));
        let typed = Typed { question, phrasings, answer, locale, revision, ..Typed::default() };
        Ok(EditorPage { frame, can_write, id: Some(faq.id), typed, error: None, theirs: None })
    })?)
}

pub async fn create(State(engine): State<Engine>, Person(caller): Person, Form(typed): Form<Typed>) -> Page {
    save(&engine, &caller, None, typed).await
}

pub async fn update(
    State(engine): State<Engine>,
    Person(caller): Person,
    Path(id): Path<String>,
    Form(typed): Form<Typed>,
) -> Page {
    save(&engine, &caller, Some(addressed(&id)?), typed).await
}

async fn save(engine: &Engine, caller: &Caller, id: Option<Id>, mut typed: Typed) -> Page {
    let body = json!({
        "question": typed.question,
        "phrasings": typed.phrasings.lines().collect::<Vec<_>>(),
        "answer": typed.answer.replace("\r\n", "\n"),
        "locale": typed.locale,
    });
    let arguments = json!({ "id": id, "baseRevision": typed.revision, "body": body });
    let error = match Write::new(SaveFaq::TOOL.name, &typed.request_id, arguments).send(engine, caller).await {
        Ok(operation) => return Ok(Here::at("/answers").go_after(&operation)),
        Err(error) => error,
    };
    let page = engine.read(caller, |cx| {
        let Section { frame, can_write } = Section::new(cx)?;
        let theirs = id.filter(|_| error.code == Code::VersionConflict).map(|id| cx.get::<Faq>(id)).transpose()?;
        // Having been shown the other version, they may replace it.
        typed.revision = theirs.as_ref().map(|faq| faq.revision).or(typed.revision);
        Ok(EditorPage { frame, can_write, id, typed, error: Some(error.clone()), theirs: theirs.map(|faq| faq.value) })
    })?;
    html_refusing(&error, &page)
}

pub async fn delete(
    State(engine): State<Engine>,
    Person(caller): Person,
    Path(id): Path<String>,
    Form(typed): Form<Typed>,
) -> Page {
    let (back, next) = (Here::at(format!("/answers/faqs/{id}")), Here::at("/answers"));
    let question = Question { button: "Delete", manner: Manner::IfWarned, section: "/answers", back, next };
    let deletion = Write::new(DeleteEntry::TOOL.name, &typed.request_id, json!({ "kind": Faq::KIND, "id": id }));
    deletion.ask(&engine, &caller, question).await
}

//! FAQs, the bot and its gaps.

mod control;
mod editor;
mod faqs;
mod gaps;
mod language_model;
mod trial;

use axum::{
    Router,
    routing::{get, post},
};
use desk::pages::{Listed, Listing};
use engine::Engine;
use model::{Caller, Permission, Result};

use super::Frame;

pub fn routes() -> Router<Engine> {
    Router::new()
        .route("/answers", get(faqs::page))
        .route("/answers/faqs/new", get(editor::blank).post(editor::create))
        .route("/answers/faqs/{id}", get(editor::open).post(editor::update))
        .route("/answers/faqs/{id}/delete", post(editor::delete))
        .route("/answers/test", get(trial::page).post(trial::ask))
        .route("/answers/control", get(control::show).post(control::save))
        .route(
            "/answers/model",
            get(language_model::show).post(language_model::save),
        )
        .route("/answers/gaps", get(gaps::open).post(gaps::dismiss))
        .route(
            "/answers/dismissed",
            get(gaps::dismissed).post(gaps::restore),
        )
}

/// What every page here has. Making it checks that the person may read them.
struct Section {
    frame: Frame,
    can_write: bool,
}

impl Section {
    fn new(engine: &Engine, caller: &Caller) -> Result<Self> {
        caller.require(Permission::ReadKnowledge)?;
        Ok(Self {
            frame: Frame::load(engine, caller, "/answers")?,
            can_write: caller.can(Permission::WriteAnswers),
        })
    }
}

/// Where a source of the bot's is managed.
fn address(kind: &str, id: &model::Id) -> String {
    if kind == "faq" {
        format!("/answers/faqs/{id}")
    } else {
        format!("/articles/{id}")
    }
}

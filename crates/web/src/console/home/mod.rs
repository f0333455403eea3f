//! The first page: what waits for this person, what changed lately, and what a new tenant has yet to do.

use askama::Template;
use axum::{Router, extract::State, routing::get};
use desk::{
    help::health::Count,
    pages::home::{FailedWebhook, GetOverview, NeedsAttention, Progress},
    tickets::mailboxes::MailboxStatus,
};
use engine::Engine;
use model::{Operation, Permission};

use super::Frame;
use crate::{
    access::Person,
    page::{Page, html},
};

pub fn routes() -> Router<Engine> {
    Router::new()
        .route("/", get(home))
        .route("/attention", get(attention))
}

#[derive(Template)]
#[template(path = "home/home.html")]
struct Home {
    frame: Frame,
    can_write: bool,
    pending: Vec<Operation>,
    recent: Vec<Operation>,
    progress: Progress,
    broken_mailboxes: Vec<MailboxStatus>,
    failed_webhooks: Vec<FailedWebhook>,
    /// For those who may read tickets: the open ones, and their own unsolved ones.
    tickets: Option<(i64, i64)>,
}

async fn home(State(engine): State<Engine>, Person(caller): Person) -> Page {
    let overview = engine.ask(&caller, GetOverview)?;
    html(&Home {
        frame: Frame::load(&engine, &caller, "/")?,
        can_write: caller.can(Permission::WriteArticles),
        pending: overview.pending,
        recent: overview.recent,
        progress: overview.progress,
        broken_mailboxes: overview.broken_mailboxes,
        failed_webhooks: overview.failed_webhooks,
        tickets: overview.tickets,
    })
}

#[derive(Template)]
#[template(path = "home/attention.html")]
struct Attention {
    counts: Vec<Count>,
}

/// Fetched by the first page, which need not wait for a large knowledge base to be checked.
async fn attention(State(engine): State<Engine>, Person(caller): Person) -> Page {
    html(&Attention {
        counts: engine.ask(&caller, NeedsAttention)?,
    })
}

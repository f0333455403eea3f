//! A conversation with the bot, and its hand-over to a person.

use askama::Template;
use auth::limits::Limit;
use axum::{
    Json,
    response::{IntoResponse, Response},
};
use desk::{
    answers::{self, AnsweredTurn, Conversation, Source, Stage},
    pages::customer::{BotTurns, HandedOver, PathForOpener, TicketOf, VerifyVisitor},
    tickets::{self, Open, Vouched, allowance},
};
use model::{BotMode, Error, Id, Result};
use serde::Deserialize;
use serde_json::json;

use super::{
    parts,
    visit::{Refusal, Reply, Visit},
};
use crate::page::render;

const QUESTIONS: Limit = Limit::per_minute("questions", 30);
/// Whoever guessed a key and the message could open the ticket's private page.
const SHORTEST_KEY: usize = 16;

#[derive(Deserialize)]
pub struct Ask {
    key: String,
    conversation: Option<Conversation>,
    question: String,
    token: Option<String>,
    /// Whether the widget reads an answer that comes in parts.
    #[serde(default)]
    stream: bool,
}

#[derive(Template)]
#[template(path = "widget/turn.html")]
struct Turn<'a> {
    visit: &'a Visit,
    /// Repeated above a reply from an earlier page.
    question: Option<String>,
    /// Names an answer that has yet to get a vote.
    turn: Option<i64>,
    /// The answer, or the suggestion that follows `phrase`.
    html: Option<String>,
    phrase: &'a str,
    /// Heads the sources.
    caption: &'a str,
    /// Each with the mark by which the answer cites it.
    sources: Vec<(String, Source)>,
    is_small_talk: bool,
}

impl<'a> Turn<'a> {
    fn new(visit: &'a Visit, reply: answers::Reply) -> Self {
        let stage = reply.stage;
        let html = reply.html(visit.site.markdown());
        let sources = reply.cited().map(|(mark, it)| (mark, it.clone())).collect();
        Self {
            visit,
            question: None,
            turn: None,
            html,
            phrase: match visit.site.settings().bot {
                BotMode::Off if stage == Stage::Declined => &visit.own.ask_team,
                _ if stage == Stage::Greeting && reply.answer.is_some() => "",
                _ => visit.own.said_at(stage),
            },
            caption: visit.own.sources_at(stage),
            sources,
            is_small_talk: matches!(stage, Stage::Greeting | Stage::Thanks),
        }
    }
}

pub async fn ask(visit: Visit, Json(asked): Json<Ask>) -> Result<Response, Refusal> {
    if asked.stream {
        return parts::respond(|send| answer(visit, asked, Some(send))).await;
    }
    Ok(answer(visit, asked, None).await?.into_response())
}

async fn answer(
    visit: Visit,
    Ask {
        key,
        conversation,
        question,
        token,
        ..
    }: Ask,
    parts: Option<parts::Sender>,
) -> Reply {
    visit.limit(QUESTIONS)?;
    let customer = verified(&visit, token)?;
    // An agent may have taken over since the widget last looked. The question is then for them.
    if ticket_of(&visit, conversation)?.is_some() {
        let opening = Open {
            conversation,
            text: Some(question),
            customer,
            ..Open::default()
        };
        return open_ticket(&visit, &key, opening).await;
    }
    let on_part = |reply: answers::Reply| {
        if let Some(parts) = &parts {
            parts.send(reply.html(visit.site.markdown()).unwrap_or_default());
        }
    };
    let asked = answers::ask_in_parts(
        &visit.engine,
        &visit.site.caller,
        conversation,
        &question,
        Some(&visit.locale),
        on_part,
    )
    .await?;
    let AnsweredTurn {
        conversation,
        turn,
        reply,
    } = asked;
    if let Some(customer) = customer {
        tickets::vouch_for(&visit.engine, &visit.site.caller, conversation, customer).await?;
    }
    Ok(Json(
        json!({ "conversation": conversation, "html": render(&Turn { turn: reply.answered.then_some(turn), ..Turn::new(&visit, reply) })? }),
    ))
}

#[derive(Deserialize)]
pub struct Vote {
    conversation: Conversation,
    turn: i64,
    #[serde(default)]
    helpful: bool,
}

pub async fn vote(
    visit: Visit,
    Json(Vote {
        conversation,
        turn,
        helpful,
    }): Json<Vote>,
) -> Reply {
    visit.limit(QUESTIONS)?;
    answers::vote_on_answer(
        &visit.engine,
        &visit.site.caller,
        conversation,
        turn,
        helpful,
    )
    .await?;
    Ok(Json(json!({})))
}

#[derive(Deserialize)]
pub struct HandOver {
    key: String,
    conversation: Option<Conversation>,
    email: String,
    text: String,
    /// The private page of a chat that the visitor already has.
    ticket: Option<String>,
    token: Option<String>,
}

pub async fn hand_over(
    visit: Visit,
    Json(HandOver {
        key,
        conversation,
        email,
        text,
        ticket,
        token,
    }): Json<HandOver>,
) -> Reply {
    visit.limit(tickets::OPENING)?;
    let customer = verified(&visit, token)?;
    let link = ticket.as_deref().and_then(|path| path.rsplit('/').next());
    let opening = Open {
        conversation,
        link: link.map(str::to_owned),
        email: Some(email),
        text: Some(text),
        customer,
        locale: Some(visit.locale.clone()),
        channel: Some(tickets::Channel::Chat),
        ..Open::default()
    };
    open_ticket(&visit, &key, opening).await
}

#[derive(Deserialize)]
pub struct Earlier {
    conversation: Conversation,
}

/// The turns so far, for a visitor who has moved to another page.
pub async fn history(visit: Visit, Json(Earlier { conversation }): Json<Earlier>) -> Reply {
    let show = |(question, reply, turn)| {
        render(&Turn {
            question: Some(question),
            turn,
            ..Turn::new(&visit, reply)
        })
    };
    let turns = visit.ask(BotTurns { conversation })?;
    let html: String = turns.into_iter().map(show).collect::<Result<_>>()?;
    Ok(Json(json!({ "html": html })))
}

#[derive(Deserialize)]
pub struct Watched {
    key: String,
    conversation: Conversation,
    token: Option<String>,
}

/// A visitor may have signed in since their last question, so the ticket can also learn here whose it is.
pub async fn taken_over(
    visit: Visit,
    Json(Watched {
        key,
        conversation,
        token,
    }): Json<Watched>,
) -> Reply {
    let Some(ticket) = ticket_of(&visit, Some(conversation))? else {
        return Ok(Json(json!({})));
    };
    match verified(&visit, token)?.filter(|_| ticket.is_anonymous) {
        Some(customer) => {
            let opening = Open {
                conversation: Some(conversation),
                customer: Some(customer),
                ..Open::default()
            };
            open_ticket(&visit, &key, opening).await
        }
        None => private_page(&visit, ticket.id),
    }
}

/// Who the site says the visitor is. A token that has expired since the page loaded must not keep anybody from help, so
/// its bearer is anonymous.
fn verified(visit: &Visit, token: Option<String>) -> Result<Option<Vouched>> {
    let Some(token) = token else { return Ok(None) };
    let verdict = visit.ask(VerifyVisitor { token: &token })?;
    Ok(verdict.ok().map(Vouched::from))
}

fn ticket_of(visit: &Visit, conversation: Option<Conversation>) -> Result<Option<HandedOver>> {
    conversation.map_or(Ok(None), |conversation| {
        visit.ask(TicketOf { conversation })
    })
}

async fn open_ticket(visit: &Visit, key: &str, opening: Open) -> Reply {
    if key.len() < SHORTEST_KEY {
        return Err(Error::invalid(format!(
            "Give a random key of at least {SHORTEST_KEY} characters."
        ))
        .at("key")
        .into());
    }
    let bytes = opening.text.as_deref().map_or(0, str::len);
    allowance::spend_on_text(&visit.engine, &visit.site.caller, visit.client, bytes)?;
    private_page(
        visit,
        tickets::open(&visit.engine, &visit.site.caller, key, opening).await?,
    )
}

fn private_page(visit: &Visit, ticket: Id) -> Reply {
    let path = visit.ask(PathForOpener { ticket })?;
    Ok(Json(json!({ "ticket": path })))
}

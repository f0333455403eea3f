//! Replies that wait in a team review, as the composer offers them. Sending one approves its step.

use std::collections::{BTreeMap, BTreeSet};

use engine::{
    Action, Approval, Context, Described, Engine, OpenProposal, Opened, ReviewHistory, Step,
};
use model::{
    Caller, Code, Error, EventKind, Id, Operation, OperationId, Result, ReviewEvent, ReviewMode,
    Status as Outcome,
};
use serde::{Deserialize, Serialize};

use super::{
    Author, Body, FollowUp, Message, READ, Readers, Reply, Signature, Status, WRITE,
    message::typed, send,
};

/// A ticket's page rehearses this many proposals at most.
const MOST_OPENED: usize = 5;
/// How far back a reply that was just sent is looked for.
const RECENT_MESSAGES: usize = 20;

/// The tickets for which a reply awaits a decision.
pub struct Drafts(BTreeMap<Id, Vec<(OperationId, Option<ReviewMode>)>>);

impl Drafts {
    pub fn read(cx: &Context<'_>) -> Result<Self> {
        let mut tickets = BTreeMap::<_, Vec<_>>::new();
        for (ticket, write) in cx.pending_on_messages(cx.now)? {
            // An erasure rests on the messages too.
            if write.summary.starts_with(Reply::SUMMARY_START) {
                let draft = (write.operation, write.review);
                tickets.entry(ticket).or_default().push(draft);
            }
        }
        Ok(Self(tickets))
    }

    /// Whoever may decide it.
    pub fn newest(&self, ticket: Id) -> Option<OperationId> {
        let operations = self.0.get(&ticket)?.iter().map(|(id, _)| *id);
        operations.max_by_key(|id| id.number)
    }

    /// The tickets with a draft that is the team's to send, oldest first.
    pub fn for_team(&self) -> impl Iterator<Item = Id> {
        let tickets = self.0.keys().copied();
        tickets.filter(|ticket| self.reviews(*ticket).next().is_some())
    }

    /// The ticket to work on after this one.
    pub fn after(&self, ticket: Id) -> Option<Id> {
        let others = self.for_team().filter(|other| *other != ticket);
        others.min_by_key(|other| (*other < ticket, *other))
    }

    fn reviews(&self, ticket: Id) -> impl Iterator<Item = OperationId> {
        let drafts = self.0.get(&ticket).into_iter().flatten();
        drafts.filter_map(|(id, review)| (*review == Some(ReviewMode::Team)).then_some(*id))
    }

    /// The team reviews that hold a reply to this ticket, newest first.
    pub fn of_ticket(ticket: Id, cx: &Context<'_>) -> Result<Vec<OperationId>> {
        if cx.pending(ticket)?.is_empty() {
            return Ok(Vec::new());
        }
        let mut reviews: Vec<_> = Self::read(cx)?.reviews(ticket).collect();
        reviews.sort_by_key(|id| -id.number);
        reviews.dedup();
        reviews.truncate(MOST_OPENED);
        Ok(reviews)
    }
}

/// A drafted reply, as one agent sees it now.
pub struct DraftedReply {
    pub operation: Operation,
    pub step: usize,
    pub text: String,
    /// Its author's.
    signature: Option<String>,
    /// The status that its author chose for the ticket.
    pub status: Option<Status>,
    /// Its author's note, and what reviewers have said.
    pub comments: Vec<ReviewEvent>,
    /// The earlier changes of its batch that are made with it.
    pub companions: Vec<Described>,
    /// Whether the ticket has changed or has new messages since it was drafted.
    pub is_stale: bool,
    /// Why this agent cannot send it.
    pub obstacle: Option<String>,
    /// A [`Shown`], for the form to send back.
    pub shown: String,
}

/// What a page showed of a drafted reply.
#[derive(Serialize, Deserialize)]
pub struct Shown {
    operation: String,
    pub step: usize,
    /// Of the reply and its companions.
    seals: BTreeMap<usize, String>,
    /// A hash, which tells an edit from what a browser does to line ends.
    text: String,
}

fn hash(engine: &Engine, text: &str) -> String {
    let plain: String = text.trim().chars().filter(|it| *it != '\r').collect();
    engine.sign("drafted reply", &[plain.as_bytes()]).to_hex()[..32].to_owned()
}

impl DraftedReply {
    /// Read the thread after this, so that the page shows every message that the seals bind.
    pub async fn all(engine: &Engine, agent: &Caller, ticket: Id) -> Result<Vec<Self>> {
        agent.require(READ)?;
        let mut replies = Vec::new();
        if !agent.meets(WRITE) {
            return Ok(replies);
        }
        for id in engine.read(agent, |cx| Drafts::of_ticket(ticket, cx))? {
            let open = match engine.open_proposal(agent, id).await {
                Ok(Opened::Pending(open)) => open,
                Err(error) if error.code == Code::Unavailable => return Err(error),
                // It has just been decided, or holds changes that this agent's role cannot review.
                _ => continue,
            };
            let mut comments = engine.ask(agent, ReviewHistory(id))?.events;
            // A comment on one step says why it was discarded, which is nothing to the other drafts.
            comments.retain(|event| event.kind == EventKind::Comment && event.step.is_none());
            let is_reply =
                |step: &&Step| step.tool == Reply::TOOL.name && step.thread == Some(ticket);
            for step in open.steps.iter().filter(is_reply) {
                let read = |cx: &Context<'_>| Self::new(engine, &open, step, comments.clone(), cx);
                replies.push(engine.read_slowly(agent, read)?);
            }
        }
        Ok(replies)
    }

    fn new(
        engine: &Engine,
        open: &OpenProposal,
        step: &Step,
        comments: Vec<ReviewEvent>,
        cx: &Context<'_>,
    ) -> Result<Self> {
        // A step needs only earlier ones, so one pass backwards finds them all.
        let mut together = BTreeSet::from([step.index]);
        for other in open.steps.iter().rev() {
            if together.contains(&other.index) {
                together.extend(&other.needs);
            }
        }
        let changes = open.review.changes().iter().enumerate();
        let companions = changes
            .filter(|(_, change)| change.step != step.index && together.contains(&change.step))
            .map(|(place, _)| open.review.describe(place, cx))
            .collect::<Result<_>>()?;
        let text = step.text.clone().unwrap_or_default();
        let shown = Shown {
            operation: open.operation.id.to_string(),
            step: step.index,
            seals: Approval::of(open.steps.iter().filter(|it| together.contains(&it.index))).seals,
            text: hash(engine, &text),
        };
        let status = step.arguments["body"]["status"].as_str();
        Ok(Self {
            operation: open.operation.clone(),
            step: step.index,
            text,
            signature: Signature::of(open.operation.account, cx)?,
            status: status.and_then(|status| status.parse().ok()),
            comments,
            companions,
            is_stale: open
                .stale
                .iter()
                .any(|it| it.step.unwrap_or(0) == step.index),
            obstacle: step.obstacle.clone().or(open.refusal.map(str::to_owned)),
            shown: serde_json::to_string(&shown)?,
        })
    }

    /// The text as HTML, if it has formatting.
    pub fn preview(&self) -> Option<String> {
        Body::unsent(&self.text).preview()
    }

    pub fn signature_html(&self) -> Option<String> {
        let signature = Body::unsent(self.signature.as_deref()?);
        Some(signature.render(Readers::Team, |_| String::new()).html)
    }

    /// Whether a form was about this reply, whatever has changed since.
    pub fn is(&self, shown: &Shown) -> bool {
        self.step == shown.step && self.operation.id.to_string() == shown.operation
    }
}

/// What an agent makes of a drafted reply.
pub struct Sending<'a> {
    pub ticket: Id,
    pub text: &'a str,
    pub status: Option<Status>,
    /// The last message or note on the page.
    pub seen: Id,
    /// Makes a repeat of the form change nothing.
    pub key: &'a str,
}

impl Shown {
    pub fn parse(field: &str) -> Result<Self> {
        serde_json::from_str(field)
            .map_err(|_| Error::invalid("This form is incomplete. Send it again."))
    }

    /// Approves the reply with the agent's text, and returns the message's id.
    pub async fn send(self, engine: &Engine, agent: &Caller, it: Sending<'_>) -> Result<Id> {
        let text = typed(it.text, &[])?;
        let wanted = hash(engine, &text);
        let approval = Approval {
            seals: self.seals,
            texts: (wanted != self.text)
                .then_some((self.step, text))
                .into_iter()
                .collect(),
            keeps_rest: true,
        };
        let decided = match engine
            .approve_shown(agent, self.operation.parse()?, approval)
            .await
        {
            Err(error) if error.code == Code::VersionConflict => None,
            decided => Some(decided?),
        };
        // Approving what is already decided is no error, so only the thread tells whose text went.
        let latest = Message::of(it.ticket).newest_first().limit(RECENT_MESSAGES);
        let mut news = engine.read(agent, |cx| cx.list(&latest))?;
        news.retain(|message| message.id > it.seen);
        let sent = news.iter().find(|message| {
            decided.is_some()
                && message.author == Author::Agent
                && hash(engine, &message.text) == wanted
        });
        let Some(sent) = sent else {
            return Err(not_sent(decided, news.first().map(|last| last.author)));
        };
        let follow_up = FollowUp {
            id: it.ticket,
            status: it.status,
            reply: Some(sent.id),
        };
        send(engine, agent, it.key, follow_up).await?;
        Ok(sent.id)
    }

    /// Skips the reply, and leaves the rest of its batch pending.
    pub async fn discard(self, engine: &Engine, agent: &Caller, reason: &str) -> Result<()> {
        let steps = BTreeSet::from([self.step]);
        engine
            .skip_steps(agent, self.operation.parse()?, steps, reason)
            .await
            .map(drop)
    }
}

fn not_sent(decided: Option<Operation>, last_author: Option<Author>) -> Error {
    let reason = match (decided.map(|it| it.status), last_author) {
        (_, Some(Author::Agent)) => "a colleague has just replied. Read that first.",
        (None, Some(_)) => "the customer has written again. Read that, and then send your reply.",
        (None, None) => "the draft or the ticket has just changed. Look at it again.",
        (Some(Outcome::Failed), _) => "the draft's author may no longer reply to customers.",
        (Some(Outcome::Expired), _) => "the draft has expired.",
        (Some(_), _) => "the draft has been discarded or replaced.",
    };
    Error::conflict(format!("Not sent: {reason}"))
}

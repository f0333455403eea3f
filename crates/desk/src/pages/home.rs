//! The first page: what waits for a person, and what a new tenant has yet to do.

use std::time::Duration;

use engine::{Context, PageQuery, ReviewQueue};
use model::{Account, Id, Need, Operation, Permission, Result};
use store::{LogFilter, Select};

use super::inbox::Queue;
use crate::{
    help::health::{self, Count},
    knowledge::{Article, Publication, READ},
    tickets::{
        email::Mailbox,
        mailboxes::{ListMailboxes, MailboxStatus},
    },
    workflow::webhooks::Webhook,
};

const PENDING_SHOWN: usize = 5;
const RECENT_SHOWN: usize = 8;
/// A tenant with articles sees the checklist for this long, since some never want an assistant.
const NEW_FOR: Duration = Duration::from_secs(30 * 86_400);

pub struct Overview {
    pub pending: Vec<Operation>,
    pub recent: Vec<Operation>,
    pub progress: Progress,
    /// For those who can mend them.
    pub broken_mailboxes: Vec<MailboxStatus>,
    pub failed_webhooks: Vec<FailedWebhook>,
    /// For those who may read tickets: the open ones, and their own unsolved ones.
    pub tickets: Option<(i64, i64)>,
}

/// A webhook with deliveries that were given up.
pub struct FailedWebhook {
    pub id: Id,
    pub title: String,
    pub reason: String,
}

impl FailedWebhook {
    fn all(cx: &Context<'_>) -> Result<Vec<Self>> {
        let mut failed = Vec::new();
        for webhook in cx.list(&Select::<Webhook>::all())? {
            failed.extend(Webhook::last_failure(webhook.id, cx)?.map(|reason| Self {
                id: webhook.id,
                title: webhook.value.title,
                reason,
            }));
        }
        Ok(failed)
    }
}

/// How far the tenant has come.
pub struct Progress {
    pub drafts: i64,
    pub published: i64,
    pub public: i64,
    pub is_connected: bool,
    /// Whether the tenant has none yet, and the caller could add one.
    pub lacks_mailbox: bool,
    pub is_new: bool,
    pub mcp_address: String,
}

/// Whether the caller has a connection, or one of the team's assistants has used its token.
fn is_connected(cx: &Context<'_>) -> Result<bool> {
    if !cx.grants(cx.caller.account(), cx.now)?.is_empty() {
        return Ok(true);
    }
    let accounts = cx.list(&Select::<Account>::all())?;
    for assistant in accounts.iter().filter(|it| it.is_assistant) {
        let grants = cx.grants(Some(assistant.id), cx.now)?;
        if grants.iter().any(|it| it.used_at.is_some()) {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Progress {
    fn of(cx: &Context<'_>) -> Result<Self> {
        Ok(Self {
            drafts: cx.count(&Article::with_status(Some(Publication::Draft)))?,
            published: cx.count(&Article::with_status(Some(Publication::Published)))?,
            public: cx.count(&Article::public())?,
            is_connected: is_connected(cx)?,
            lacks_mailbox: cx.caller.can(Permission::ManageSettings)
                && Mailbox::all(cx)?.is_empty(),
            is_new: cx.now.since(cx.settings()?.created_at) < NEW_FOR,
            mcp_address: format!("{}/mcp", cx.public_url()),
        })
    }

    pub fn has_articles(&self) -> bool {
        self.drafts + self.published > 0
    }

    pub fn needs_checklist(&self) -> bool {
        !self.has_articles() || (self.is_new && self.steps_done() < 3)
    }

    pub fn steps_done(&self) -> usize {
        [self.has_articles(), self.is_connected, self.public > 0]
            .into_iter()
            .filter(|done| *done)
            .count()
    }
}

pub struct GetOverview;

impl PageQuery for GetOverview {
    const NEED: Need = Need::Account;
    type Output = Overview;

    fn read(self, cx: &Context<'_>) -> Result<Self::Output> {
        let caller = cx.caller;
        let own = LogFilter {
            visible_to: caller.scopes(),
            account: caller.account(),
            ..LogFilter::default()
        };
        let waiting = ReviewQueue {
            limit: PENDING_SHOWN,
            ..ReviewQueue::default()
        };
        let visible = LogFilter {
            account: own.account.filter(|_| !caller.can(Permission::ReadLog)),
            ..own
        };
        let tickets = || Result::<_>::Ok((Queue::Open.count(cx)?, Queue::Mine.count(cx)?));
        let (mut broken_mailboxes, failed_webhooks) = match caller.can(Permission::ManageSettings) {
            true => (ListMailboxes.read(cx)?, FailedWebhook::all(cx)?),
            false => Default::default(),
        };
        broken_mailboxes.retain(|it| it.fault().is_some());
        Ok(Overview {
            broken_mailboxes,
            failed_webhooks,
            pending: waiting
                .read(cx)?
                .into_iter()
                .map(|it| it.operation)
                .collect(),
            recent: cx.log(&visible, None, RECENT_SHOWN, cx.now)?,
            progress: Progress::of(cx)?,
            tickets: caller
                .can(Permission::ReadTickets)
                .then(tickets)
                .transpose()?,
        })
    }
}

/// How many findings each section of the health report has.
pub struct NeedsAttention;

impl PageQuery for NeedsAttention {
    const NEED: Need = READ;
    type Output = Vec<Count>;

    fn read(self, cx: &Context<'_>) -> Result<Self::Output> {
        health::summary(cx)
    }
}

//! A routine queues each digest when it is due. The task words it as it is sent, from what waits then.

use std::time::Duration;

use auth::mail::{self, Mail};
use engine::{
    Context, Engine, QueueView, counted,
    tasks::{Attempt, Failure, Policy, Routine, Task},
};
use model::{Account, Actor, Caller, Id, Operation, Result, ReviewMode, Stored, TenantId, Time};
use serde::{Deserialize, Serialize};
use store::{QueueFilter, Reader, Select};

use super::{Digest, Frequency};
use crate::time::time_zone;

const MOST_COUNTED: usize = 2000;
const MOST_LISTED: usize = 20;
/// A person's draft is older than its review, so the time of asking is read from the review's end.
const REVIEW_LIFETIME: Duration = Duration::from_hours(30 * 24);

pub(super) struct Digests;

impl Routine for Digests {
    const NAME: &str = "routine.digests";
    const EVERY: Duration = Duration::from_secs(30);

    fn has_work(engine: &Engine) -> Result<bool> {
        Ok(!tenants_to_tell(engine)?.is_empty())
    }

    async fn run(engine: &Engine) -> Result<()> {
        let mut outcome = Ok(());
        for tenant in tenants_to_tell(engine)? {
            // One tenant's fault must not cost the others their mail.
            outcome = outcome.and(queue_due(engine, tenant).await);
        }
        outcome
    }
}

fn tenants_to_tell(engine: &Engine) -> Result<Vec<TenantId>> {
    if !mail::is_configured(engine) {
        return Ok(Vec::new());
    }
    engine
        .installation()
        .read(|all| all.tenants_with_pending(engine.now() + REVIEW_LIFETIME))
}

async fn queue_due(engine: &Engine, tenant: TenantId) -> Result<()> {
    let books = engine.installation().tenant(tenant);
    for account in books.read_slowly(|reader| reader.list(&Select::<Account>::all()))? {
        let id = account.id;
        let Some(member) = books.read(|reader| recipient(account, reader))? else {
            continue;
        };
        let last = books.read(|reader| last_queued(id, reader))?;
        if !engine.read_slowly(&member, |cx| is_due(id, last, cx))? {
            continue;
        }
        let engine = engine.clone();
        let queued = books.write(move |writer| {
            // Another node may have been quicker.
            if last_queued(id, writer)? != last {
                return Ok(());
            }
            engine.enqueue(writer, &DigestMail { account: id })
        });
        queued.await?;
    }
    Ok(())
}

/// Nobody is mailed before joining, since an invitation may have gone to a wrong address.
fn recipient(account: Stored<Account>, reader: &Reader<'_>) -> Result<Option<Caller>> {
    let has_joined = reader.has_joined(account.id)?;
    let member = reader.as_member(&account)?.filter(|_| has_joined);
    Ok(reader
        .task_owner()?
        .zip(member)
        .map(|(tenant, member)| Caller {
            tenant,
            actor: Actor::Person(member),
        }))
}

fn last_queued(account: Id, reader: &Reader<'_>) -> Result<Option<Time>> {
    Ok(reader
        .task(DigestMail::NAME, account.0)?
        .map(|task| task.created_at))
}

fn is_due(account: Id, last: Option<Time>, cx: &Context<'_>) -> Result<bool> {
    let reviews = waiting(account, cx)?;
    let ends = reviews.iter().filter_map(|review| review.expires_at);
    let arrivals: Vec<_> = ends.map(|end| end - REVIEW_LIFETIME).collect();
    Ok(Digest::of(account, cx)?.is_due(&arrivals, last, cx.now, &time_zone(cx)?))
}

/// The team reviews that the member may read and approve, apart from those that they asked for in person.
fn waiting(account: Id, cx: &Context<'_>) -> Result<Vec<Operation>> {
    if Digest::of(account, cx)?.frequency == Frequency::Off {
        return Ok(Vec::new());
    }
    let filter = QueueFilter {
        account,
        permissions: cx.caller.permissions(),
        second_person: cx.settings()?.second_person,
        view: QueueView::Waiting,
        containing: None,
    };
    let mut reviews = cx.review_queue(&filter, None, MOST_COUNTED, cx.now)?;
    reviews.retain(|it| {
        it.review == Some(ReviewMode::Team) && (it.connection.is_some() || !it.is_by(cx.caller))
    });
    Ok(reviews)
}

#[derive(Serialize, Deserialize)]
pub(super) struct DigestMail {
    account: Id,
}

impl Task for DigestMail {
    const NAME: &str = "mail.digest";
    const TITLE: &str = "Mail about waiting reviews";
    /// The finished task is the record of when the member was last told.
    const POLICY: Policy = Policy {
        is_kept: true,
        ..Policy::DEFAULT
    };

    fn key(&self) -> Option<i64> {
        Some(self.account.0)
    }

    fn account(&self) -> Option<Id> {
        Some(self.account)
    }

    fn can_run(engine: &Engine) -> bool {
        mail::is_configured(engine)
    }

    async fn run(self, attempt: &Attempt) -> Result<(), Failure> {
        let member = attempt.read(|reader| match reader.find(self.account)? {
            Some(account) => recipient(account, reader),
            None => Ok(None),
        })?;
        let write = |member| attempt.engine().read_slowly(&member, |cx| self.write(cx));
        match member.map(write).transpose()?.flatten() {
            Some(digest) => mail::send(attempt, digest).await,
            None => Ok(()),
        }
    }
}

impl DigestMail {
    fn write(&self, cx: &Context<'_>) -> Result<Option<Mail>> {
        let reviews = waiting(self.account, cx)?;
        let verb = match reviews.len() {
            0 => return Ok(None),
            1 => "is",
            _ => "are",
        };
        let site = cx.public_url();
        let subject = format!(
            "{} {verb} waiting for you",
            counted(reviews.len(), "review")
        );
        let mut paragraphs = vec![format!("{subject} at {}.", cx.settings()?.name)];
        paragraphs.extend(reviews.iter().take(MOST_LISTED).map(|review| {
            // A summary can quote a customer, who must not be able to add lines of their own.
            let summary = review.summary.replace(char::is_control, " ");
            let origin = review
                .connection
                .map(|_| format!("{} for ", review.application));
            let origin = origin.unwrap_or_default();
            format!(
                "{summary}\nFrom {origin}{}\n{site}/approvals/{}",
                review.email, review.id
            )
        }));
        if let Some(more @ 1..) = reviews.len().checked_sub(MOST_LISTED) {
            paragraphs.push(format!("And {more} more."));
        }
        paragraphs.push(format!(
            "All reviews: {site}/approvals\nChange or stop this mail: {site}/account#digest\n"
        ));
        Ok(Some(Mail {
            to: cx.get::<Account>(self.account)?.value.email,
            subject,
            body: paragraphs.join("\n\n"),
        }))
    }
}

//! Publishing a person's draft, now or at a time that they choose. A schedule is their approval, given ahead.

use auth::mail::{Mail, Notice};
use engine::{
    Approval, Context, Engine, OpenProposal, Opened,
    tasks::{Attempt, Failure, System, Task, TaskStatus},
};
use jiff::{civil::DateTime, tz::TimeZone};
use model::{Account, Actor, Caller, Error, Id, Operation, OperationId, Result, Status, Time};
use serde::{Deserialize, Serialize};

use super::{Proposed, proposed::is_draft};
use crate::time::time_zone;

const CHANGED: &str = "The article or the edit has changed in the meantime.";

#[derive(Serialize, Deserialize)]
pub(super) struct Publication {
    operation: String,
    number: i64,
    summary: String,
    writer: Id,
    article: Option<Id>,
    approval: Approval,
}

/// What has become of a draft's schedule.
pub enum Schedule {
    Waiting { at: Time, approval: Approval },
    Failed { reason: String },
}

impl Task for Publication {
    const NAME: &str = "knowledge.publication";
    const TITLE: &str = "Scheduled publication";

    fn key(&self) -> Option<i64> {
        Some(self.number)
    }

    fn record(&self) -> Option<Id> {
        self.article
    }

    async fn run(self, attempt: &Attempt) -> Result<(), Failure> {
        self.publish(attempt).await.map_err(|error| {
            let mut failure = Failure::from(error);
            if failure.is_final {
                failure.reason = format!("Not published: {}. {}", self.summary, failure.reason);
            }
            failure
        })
    }

    fn failed(self, reason: &str, system: &System<'_>) -> Result<()> {
        let cx = system.context();
        let writer = cx.find::<Account>(self.writer)?;
        let Some(writer) = writer.filter(|it| !it.suspended && auth::mail::is_configured_in(&cx))
        else {
            return Ok(());
        };
        let page = format!("{}/proposals/{}", cx.public_url(), self.operation);
        system.enqueue(&Notice {
            account: Some(writer.id),
            record: self.article,
            mail: Mail {
                to: writer.value.email,
                subject: "Your scheduled edit was not published".to_owned(),
                body: format!("{reason}\n\nYour edit is kept:\n{page}\n"),
            },
        })
    }
}

impl Publication {
    fn of(open: &OpenProposal, writer: &Caller) -> Result<Self> {
        let proposed = open.steps.first().map(|step| Proposed::of(open, step));
        Ok(Self {
            operation: open.operation.id.to_string(),
            number: open.operation.id.number,
            summary: open.operation.summary.clone(),
            writer: writer.account().ok_or_else(OperationId::unknown)?,
            article: proposed.transpose()?.flatten().and_then(|it| it.article()),
            approval: Approval::of(&open.steps),
        })
    }

    async fn publish(&self, attempt: &Attempt) -> Result<()> {
        let writer =
            attempt.read(|reader| Ok(reader.task_owner()?.zip(reader.member(self.writer)?)))?;
        let (tenant, member) =
            writer.ok_or_else(|| Error::forbidden("Its writer has been suspended or removed."))?;
        let writer = Caller {
            tenant,
            actor: Actor::Person(member),
        };
        let id = self.operation.parse()?;
        let operation = approve(attempt.engine(), &writer, id, self.approval.clone()).await?;
        match operation.status {
            Status::Failed | Status::Expired => Err(Error::conflict("The edit has ended.")),
            _ => Ok(()),
        }
    }

    async fn put(self, engine: &Engine, writer: &Caller, at: Time) -> Result<()> {
        let queue = engine.clone();
        let bookkeeping = engine.bookkeeping(writer);
        bookkeeping
            .write(move |store| queue.schedule(store, &self, at))
            .await
    }
}

impl Schedule {
    pub fn of(id: OperationId, cx: &Context<'_>) -> Result<Option<Self>> {
        let Some(task) = cx.task(Publication::NAME, id.number)? else {
            return Ok(None);
        };
        let payload = cx.task_payload(Publication::NAME, id.number)?;
        Ok(match (task.status, task.due_at.zip(payload)) {
            (TaskStatus::Waiting, Some((at, payload))) => Some(Self::Waiting {
                at,
                approval: serde_json::from_str::<Publication>(&payload)?.approval,
            }),
            _ => task.error.map(|reason| Self::Failed { reason }),
        })
    }

    /// Why the publications about an article that have failed did so.
    pub fn failures(article: Id, cx: &Context<'_>) -> Result<Vec<String>> {
        let tasks = cx.tasks_about(Publication::NAME, article)?.into_iter();
        let failed = tasks.filter(|task| task.status == TaskStatus::Failed);
        Ok(failed.filter_map(|task| task.error).collect())
    }
}

/// Refuses unless this approval would publish the draft as it stands.
pub fn require_publishable(open: &OpenProposal, approval: &Approval) -> Result<()> {
    let obstacle = open.steps.iter().find_map(|step| step.obstacle.as_deref());
    if let Some(reason) = obstacle.or(open.refusal) {
        return Err(Error::conflict(reason));
    }
    if Approval::of(&open.steps).seals != approval.seals {
        return Err(Error::conflict(CHANGED));
    }
    Ok(())
}

/// A refusal leaves the draft as it is. One that has ended, or has gone to the team, is only returned.
async fn approve(
    engine: &Engine,
    writer: &Caller,
    id: OperationId,
    approval: Approval,
) -> Result<Operation> {
    match engine.open_proposal(writer, id).await? {
        Opened::Pending(open) if is_draft(&open.operation) => {
            require_publishable(&open, &approval)?;
            engine.approve_shown(writer, id, approval).await
        }
        Opened::Pending(open) => Ok(open.operation),
        Opened::Ended { operation, .. } => Ok(*operation),
        Opened::Foreign(_) => Err(OperationId::unknown()),
    }
}

/// Publishes the writer's draft as a page showed it.
pub async fn publish(
    engine: &Engine,
    writer: &Caller,
    id: OperationId,
    approval: Approval,
) -> Result<Operation> {
    let operation = approve(engine, writer, id, approval).await?;
    withdraw(engine, writer, id).await?;
    Ok(operation)
}

/// Has the writer's draft published as a page showed it, at a time of day in the tenant's zone.
pub async fn publish_at(
    engine: &Engine,
    writer: &Caller,
    id: OperationId,
    approval: &Approval,
    local_time: &str,
) -> Result<()> {
    let open = open_draft(engine, writer, id).await?;
    let open = open.ok_or_else(|| Error::conflict("This edit can no longer be scheduled."))?;
    require_publishable(&open, approval)?;
    let at = instant(local_time, &engine.read(writer, time_zone)?)?;
    if at <= engine.now() {
        return Err(Error::invalid("That time has passed. Choose a later one."));
    }
    if open.operation.expires_at.is_some_and(|end| end <= at) {
        return Err(Error::invalid(
            "An edit is kept for a year after it was last saved. Choose an earlier time.",
        ));
    }
    Publication::of(&open, writer)?
        .put(engine, writer, at)
        .await
}

/// Takes back the schedule of the writer's own operation, if it has one.
pub async fn withdraw(engine: &Engine, writer: &Caller, id: OperationId) -> Result<()> {
    let owner = writer.clone();
    let delete = move |store: &store::Bookkeeper<'_>| {
        if store.operation(id)?.is_some_and(|it| it.is_by(&owner)) {
            store.tasks().delete(Publication::NAME, id.number)?;
        }
        Ok(())
    };
    engine.bookkeeping(writer).write(delete).await
}

/// Lets a schedule stand for what its writer has just saved. One that has failed is over.
pub(super) async fn follow_edit(engine: &Engine, writer: &Caller, id: OperationId) -> Result<()> {
    match engine.read(writer, |cx| Schedule::of(id, cx))? {
        Some(Schedule::Waiting { at, .. }) => match open_draft(engine, writer, id).await? {
            Some(open) => {
                Publication::of(&open, writer)?
                    .put(engine, writer, at)
                    .await
            }
            None => Ok(()),
        },
        Some(Schedule::Failed { .. }) => withdraw(engine, writer, id).await,
        None => Ok(()),
    }
}

async fn open_draft(
    engine: &Engine,
    writer: &Caller,
    id: OperationId,
) -> Result<Option<Box<OpenProposal>>> {
    Ok(match engine.open_proposal(writer, id).await? {
        Opened::Pending(open) if is_draft(&open.operation) => Some(open),
        _ => None,
    })
}

/// Of an hour that the clocks repeat, the first is meant.
fn instant(local_time: &str, zone: &TimeZone) -> Result<Time> {
    let unreadable = |_| Error::invalid("Choose a date and a time.");
    let local: DateTime = local_time.parse().map_err(unreadable)?;
    let zoned = local.to_zoned_datetime(zone.clone()).map_err(unreadable)?;
    if zoned.datetime() != local {
        return Err(Error::invalid(
            "The clocks skip that time on that day. Choose another.",
        ));
    }
    Ok(Time(zoned.timestamp().as_millisecond()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_read_in_its_zone_across_a_change_of_clocks() {
        let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        let read = |local| instant(local, &zone).ok();
        assert_eq!(
            read("2027-03-28T01:30"),
            "2027-03-28T00:30:00Z".parse().ok()
        );
        assert_eq!(read("2027-03-28T02:30"), None);
        assert_eq!(
            read("2027-10-31T02:30"),
            "2027-10-31T00:30:00Z".parse().ok()
        );
        assert_eq!(read("soon"), None);
    }
}

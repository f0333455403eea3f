//! Erases solved tickets once the time that the tenant keeps them has passed.

use std::time::Duration;

use engine::{
    Context, Engine,
    tasks::{Attempt, Failure, Routine, System, Task},
};
use model::{Id, Result, Scope, Time};
use serde::{Deserialize, Serialize};
use serde_json::json;
use store::Reader;

use super::DeleteTicket;

/// Erasing cannot be undone, so a change to the settings has this long in which to be noticed and taken back.
const GRACE: Duration = Duration::from_hours(24);

fn cutoff(days: u32, now: Time) -> Time {
    now - Duration::from_hours(u64::from(days) * 24)
}

/// How many tickets would go, if solved ones were kept for this many days.
pub(crate) fn count_expired(days: u32, cx: &Context<'_>) -> Result<i64> {
    cx.count_tickets_solved_before(cutoff(days, cx.now))
}

/// The next ticket to erase after this one, with the time at which it was solved.
fn next_expired(
    after: Option<(Time, Id)>,
    reader: &Reader<'_>,
    now: Time,
) -> Result<Option<(Time, Id)>> {
    let settings = reader.settings()?;
    match settings.erase_solved_after_days {
        Some(days) if settings.updated_at + GRACE <= now => {
            reader.next_ticket_solved_before(cutoff(days, now), after)
        }
        _ => Ok(None),
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct EraseExpired {
    /// A long ticket is erased by a job, and is still there when the next is looked for.
    after: Option<(Time, Id)>,
}

impl EraseExpired {
    fn step(self, system: &System<'_>) -> Result<()> {
        let cx = system.context();
        let after = next_expired(self.after, &cx, cx.now)?;
        let Some((_, id)) = after else {
            return Ok(());
        };
        system.act::<DeleteTicket>(json!({ "id": id }))?;
        system.enqueue(&Self { after })
    }
}

impl Task for EraseExpired {
    const NAME: &str = "retention.erase";
    const TITLE: &str = "Erasing old tickets";
    const SCOPES: &[Scope] = &[Scope::TicketsWrite];

    fn key(&self) -> Option<i64> {
        Some(0)
    }

    async fn run(self, attempt: &Attempt) -> Result<(), Failure> {
        Ok(attempt.write(move |system| self.step(system)).await?)
    }
}

pub(super) struct FindExpired;

impl Routine for FindExpired {
    const NAME: &str = "retention.find";
    const EVERY: Duration = Duration::from_hours(1);

    async fn run(engine: &Engine) -> Result<()> {
        let has_work =
            |reader: &Reader<'_>| Ok(next_expired(None, reader, engine.now())?.is_some());
        enqueue_where(engine, has_work, EraseExpired { after: None }).await
    }
}

/// Gives the task to each tenant that has work for it and is not suspended.
pub(super) async fn enqueue_where(
    engine: &Engine,
    has_work: impl Fn(&Reader<'_>) -> Result<bool>,
    task: impl Task + Copy,
) -> Result<()> {
    let tenants = engine.installation().read(|all| all.tenants())?;
    for tenant in tenants.iter().filter(|it| !it.suspended) {
        let books = engine.installation().tenant(tenant.id);
        if books.read(&has_work)? {
            let queue = engine.clone();
            books
                .write(move |writer| queue.enqueue(writer, &task))
                .await?;
        }
    }
    Ok(())
}

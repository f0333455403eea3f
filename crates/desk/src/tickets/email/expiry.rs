//! Erases the held mail that nobody would miss, once it has waited long enough.

use std::time::Duration;

use engine::{
    Engine,
    tasks::{Attempt, Failure, Routine, System, Task},
};
use model::{Id, Result, Scope, Time};
use serde::{Deserialize, Serialize};
use serde_json::json;
use store::{Reader, Select};

use super::{DiscardMail, HeldMail, held::ERASED_AT_ONCE};
use crate::tickets::retention::enqueue_where;

pub const HELD_FOR_DAYS: u64 = 30;
const READ_AT_ONCE: usize = 200;

/// The next few that have expired, oldest first.
fn expired(mut after: Option<Id>, reader: &Reader<'_>, now: Time) -> Result<Vec<Id>> {
    let cutoff = now - Duration::from_hours(HELD_FOR_DAYS * 24);
    loop {
        let mut old = reader.list(&Select::<HeldMail>::all().after(after).limit(READ_AT_ONCE))?;
        old.retain(|it| it.created_at <= cutoff);
        let expired = old.iter().filter(|it| it.reason.expires());
        let ids: Vec<_> = expired.take(ERASED_AT_ONCE).map(|it| it.id).collect();
        if !ids.is_empty() || old.len() < READ_AT_ONCE {
            return Ok(ids);
        }
        after = old.last().map(|it| it.id);
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct EraseExpiredMail {
    after: Option<Id>,
}

impl Task for EraseExpiredMail {
    const NAME: &str = "retention.erase_held_mail";
    const TITLE: &str = "Erasing old held mail";
    const SCOPES: &[Scope] = &[Scope::TicketsWrite];

    fn key(&self) -> Option<i64> {
        Some(0)
    }

    async fn run(self, attempt: &Attempt) -> Result<(), Failure> {
        let ids = attempt.read(|reader| expired(self.after, reader, attempt.engine().now()))?;
        let Some(&last) = ids.last() else {
            return Ok(());
        };
        let erase = move |system: &System<'_>| {
            system.act::<DiscardMail>(json!({ "ids": ids }))?;
            system.enqueue(&Self { after: Some(last) })
        };
        Ok(attempt.write(erase).await?)
    }
}

pub(super) struct FindExpiredMail;

impl Routine for FindExpiredMail {
    const NAME: &str = "retention.find_held_mail";
    /// Each erasure is a line in the log, which should not fill with them.
    const EVERY: Duration = Duration::from_hours(24);

    async fn run(engine: &Engine) -> Result<()> {
        let has_work = |reader: &Reader<'_>| Ok(!expired(None, reader, engine.now())?.is_empty());
        enqueue_where(engine, has_work, EraseExpiredMail { after: None }).await
    }
}

//! The agents' stream, and the sign that one of them is writing.

use std::time::Duration;

use axum::{
    extract::{Path, State},
    http::{HeaderMap, StatusCode},
    response::sse::Event,
};
use desk::{
    pages::{
        inbox::GetStamp,
        ticket::{GetNews, News},
    },
    tickets::{READ, WRITE, live, presence, viewing::Viewing},
};
use engine::Engine;
use model::{Caller, Error, Id, Result};
use serde::Deserialize;
use tokio::{
    sync::watch::Receiver,
    time::{Instant, sleep, sleep_until, timeout},
};

use super::thread::bubble;
use crate::{
    access::{Browser, Person},
    customer::stream::{self, Feed, changed},
    page::{Page, Params, addressed},
};

/// However busy its ticket, a stream reads no more often than this.
const PAUSE: Duration = Duration::from_millis(100);
/// The same for the rest of the tenant's news, which on a busy desk never pauses.
const QUEUE_PAUSE: Duration = Duration::from_millis(500);
/// Presence and the bot's chats change without a signal, so a stream also looks this often.
const LOOK_EVERY: Duration = Duration::from_secs(4);

#[derive(Deserialize)]
pub struct Shown {
    after: Option<i64>,
}

/// The value of each event that was last sent.
#[derive(Default)]
struct Sent {
    queue: Option<String>,
    revision: Option<String>,
    mail: Option<String>,
    writers: Option<String>,
    viewers: Option<String>,
    drafts: Option<String>,
}

/// A stream outlives the request that was let in, so it checks its session each time it reads.
struct Desk {
    engine: Engine,
    cookie: String,
    tenant_signal: Receiver<()>,
    ticket_signal: Option<Receiver<()>>,
    /// The ticket on screen.
    viewing: Option<Viewing>,
    /// Its last post that the page has.
    place: Id,
    sent: Sent,
    queue_due_at: Instant,
    is_queue_put_off: bool,
}

/// News of the queue, and of the ticket if the address names one.
pub async fn events(
    State(engine): State<Engine>,
    Person(caller): Person,
    Browser { cookie, .. }: Browser,
    id: Option<Path<String>>,
    Params(shown): Params<Shown>,
    headers: HeaderMap,
) -> Page {
    caller.require(READ)?;
    let ticket = id.map(|Path(id)| addressed(&id)).transpose()?;
    let watch = |id| live::watch(&engine, caller.tenant.id, Some(id));
    Ok(stream::serve(Desk {
        // Colleagues' typing is not in the journal, so this listens to all of the tenant's news.
        tenant_signal: engine.watch(caller.tenant.id),
        ticket_signal: ticket.map(watch).transpose()?,
        viewing: ticket.map(|id| Viewing::new(&engine, &caller, id)),
        engine,
        cookie,
        place: Id(stream::place(&headers, shown.after)),
        sent: Sent::default(),
        queue_due_at: Instant::now(),
        is_queue_put_off: false,
    }))
}

impl Desk {
    fn queue_event(&mut self, caller: &Caller) -> Result<Option<Event>> {
        self.is_queue_put_off = Instant::now() < self.queue_due_at;
        if self.is_queue_put_off {
            return Ok(None);
        }
        self.queue_due_at = Instant::now() + QUEUE_PAUSE;
        let stamp = self.engine.ask(caller, GetStamp)?;
        Ok(changed("queue", &mut self.sent.queue, stamp))
    }

    fn ticket_events(&mut self, caller: &Caller, id: Id) -> Result<Vec<Event>> {
        let after = self.place;
        let News {
            state,
            ticket,
            contact,
            posts,
            mail,
            writers,
            viewers,
            drafts,
        } = self.engine.ask(caller, GetNews { id, after })?;
        self.place = posts.last().map_or(after, |post| post.id);
        let mut events = posts
            .into_iter()
            .map(|post| bubble(&ticket, contact.as_ref(), post).event())
            .collect::<Result<Vec<_>>>()?;
        let drafts: Vec<_> = drafts.iter().map(ToString::to_string).collect();
        let sent = &mut self.sent;
        let states = [
            changed("revision", &mut sent.revision, state),
            changed("mail", &mut sent.mail, mail),
            changed("writers", &mut sent.writers, writers.join(", ")),
            changed("viewers", &mut sent.viewers, viewers.join(", ")),
            changed("drafts", &mut sent.drafts, drafts.join(" ")),
        ];
        events.extend(states.into_iter().flatten());
        Ok(events)
    }
}

impl Feed for Desk {
    async fn events(&mut self) -> Result<Vec<Event>> {
        let caller = auth::caller_for_session(&self.engine, &self.cookie)?;
        let caller = caller.ok_or_else(|| Error::forbidden("The session has ended."))?;
        caller.require(READ)?;
        presence::attend(&self.engine, &caller).await?;
        let mut events = match self.viewing.as_ref().map(|it| it.ticket) {
            Some(id) => self.ticket_events(&caller, id)?,
            None => Vec::new(),
        };
        if let Some(viewing) = &self.viewing {
            viewing.renew().await?;
        }
        events.extend(self.queue_event(&caller)?);
        Ok(events)
    }

    async fn wait(&mut self) {
        sleep(PAUSE).await;
        let tenant_changed = async {
            sleep_until(self.queue_due_at).await;
            if !self.is_queue_put_off {
                let _ = timeout(LOOK_EVERY, self.tenant_signal.changed()).await;
            }
        };
        let ticket_changed = async { self.ticket_signal.as_mut()?.changed().await.ok() };
        tokio::select! {
            () = tenant_changed => {}
            Some(()) = ticket_changed => {}
        }
    }
}

pub async fn writing(
    State(engine): State<Engine>,
    Person(caller): Person,
    Path(id): Path<String>,
) -> Page<StatusCode> {
    caller.require(WRITE)?;
    presence::write_to(&engine, &caller, Some(addressed(&id)?)).await?;
    Ok(StatusCode::NO_CONTENT)
}

//! Working through one webhook's queue.

use std::time::Duration;

use engine::{
    Context, Engine,
    tasks::{Attempt, Failure, Policy, System, Task},
};
use futures_util::future::join_all;
use model::{Caller, Error, Id, Permission, Result, Scope, Time};
use reqwest::{Method, RequestBuilder, StatusCode, header::CONTENT_TYPE};
use serde::{Deserialize, Serialize};
use serde_json::json;
use store::{Bookkeeper, automation::NewDelivery};
use url::Url;

use super::{Delivery, DeliveryStatus, Format, Webhook, payload};
use crate::workflow::{SaveWorkflow, Workflow, WorkflowKind, tools::find};

const TIMEOUT: Duration = Duration::from_secs(15);
/// The requests that a program gets at once. A chat gets one, so that its messages keep their order.
const AT_ONCE: usize = 8;
/// The pause after each failed attempt. The last one repeats.
const PAUSES: [Duration; 7] = [
    Duration::from_secs(5),
    Duration::from_mins(1),
    Duration::from_mins(5),
    Duration::from_mins(30),
    Duration::from_hours(2),
    Duration::from_hours(5),
    Duration::from_hours(10),
];
const GIVEN_UP_AFTER: Duration = Duration::from_hours(3 * 24);
pub(super) const KEPT_FOR: Duration = Duration::from_hours(14 * 24);
const MOST_SENT_AGAIN: usize = 1000;

/// Adds a delivery. Returns the task to enqueue for it, if one is needed.
pub(super) fn queue(
    delivery: &NewDelivery<'_>,
    store: &Bookkeeper<'_>,
    now: Time,
) -> Result<Option<SendDeliveries>> {
    store.insert_delivery(delivery, now)?;
    SendDeliveries::unless_running(delivery.webhook, store)
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct SendDeliveries {
    pub webhook: Id,
}

impl Task for SendDeliveries {
    const NAME: &str = "webhook.send";
    const TITLE: &str = "Webhook";
    /// As a listener it takes no place in a lane, so a receiver that hangs holds up nobody else.
    const POLICY: Policy = Policy {
        timeout: Duration::from_hours(24),
        lease: Duration::from_secs(20),
        first_pause: Duration::from_secs(5),
        is_listener: true,
        ..Policy::DEFAULT
    };
    /// To pause a webhook whose receiver has gone.
    const SCOPES: &[Scope] = &[Scope::Admin];

    fn key(&self) -> Option<i64> {
        Some(self.webhook.0)
    }

    fn record(&self) -> Option<Id> {
        Some(self.webhook)
    }

    async fn run(self, attempt: &Attempt) -> Result<(), Failure> {
        let mut tried = Vec::new();
        loop {
            let step = move |system: &System<'_>| {
                self.settle(tried, system)?;
                self.next_batch(system)
            };
            let Some(batch) = attempt.write(step).await? else {
                return Ok(());
            };
            tried = batch.send(attempt.engine()).await;
        }
    }
}

/// The receiver's status, or why there was none.
type Answer = Result<StatusCode, String>;

impl SendDeliveries {
    /// One that is running ends in a write that has found nothing due, so it misses no delivery.
    fn unless_running(webhook: Id, store: &Bookkeeper<'_>) -> Result<Option<Self>> {
        let is_running = store
            .task(Self::NAME, webhook.0)?
            .is_some_and(|it| it.is_running);
        Ok((!is_running).then_some(Self { webhook }))
    }

    fn settle(self, tried: Vec<(Delivery, Answer)>, system: &System<'_>) -> Result<()> {
        let cx = system.context();
        let is_gone = tried
            .iter()
            .any(|(_, answer)| *answer == Ok(StatusCode::GONE));
        for (delivery, answer) in tried {
            system
                .store()
                .update_delivery(&after_attempt(delivery, answer, cx.now))?;
        }
        if is_gone {
            let mut body = cx.get::<Webhook>(self.webhook)?.to_body(&cx)?;
            body.paused = true;
            let save = SaveWorkflow {
                id: Some(self.webhook),
                ..SaveWorkflow::new(WorkflowKind::Webhook, &body)?
            };
            match system.act::<SaveWorkflow>(serde_json::to_value(save)?) {
                Err(fault) if fault.code == model::Code::Unavailable => return Err(fault),
                // One whose query no longer works cannot be saved, and its answers must still be written down.
                _ => {}
            }
        }
        Ok(())
    }

    /// What is due. With nothing due, it ends the task or puts it off.
    fn next_batch(self, system: &System<'_>) -> Result<Option<Batch>> {
        let cx = system.context();
        let store = system.store();
        let webhook = cx.get::<Webhook>(self.webhook)?;
        let limit = match webhook.format {
            Format::Json => AT_ONCE,
            Format::Slack => 1,
        };
        let mut waiting = match webhook.is_paused {
            true => Vec::new(),
            false => cx.waiting_deliveries(self.webhook, limit)?,
        };
        match waiting.first().and_then(|it| it.due_at) {
            None => store.tasks().delete(Self::NAME, self.webhook.0)?,
            Some(time) if time > cx.now => system.engine().schedule(store, &self, time)?,
            Some(_) => {
                waiting.retain(|it| it.due_at <= Some(cx.now));
                store.delete_deliveries_before(self.webhook, cx.now - KEPT_FOR)?;
                return Batch::new(&webhook, waiting, &cx).map(Some);
            }
        }
        Ok(None)
    }
}

fn after_attempt(mut delivery: Delivery, answer: Answer, now: Time) -> Delivery {
    let pause = PAUSES[(delivery.attempts as usize).min(PAUSES.len() - 1)];
    delivery.attempts += 1;
    delivery.status = match answer {
        Ok(status) if status.is_success() => DeliveryStatus::Delivered,
        Ok(StatusCode::GONE) => DeliveryStatus::Failed,
        _ if now >= delivery.queued_at + GIVEN_UP_AFTER => DeliveryStatus::Failed,
        _ => DeliveryStatus::Waiting,
    };
    delivery.due_at = (delivery.status == DeliveryStatus::Waiting).then(|| now + pause);
    delivery.outcome = Some(match answer {
        Ok(StatusCode::GONE) => {
            "The receiver answered 410 Gone, which pauses the webhook.".to_owned()
        }
        Ok(status) if status.is_redirection() => {
            format!("The receiver answered {status}. Redirects are not followed.")
        }
        Ok(status) => format!("The receiver answered {status}."),
        Err(reason) => reason,
    });
    delivery
}

struct Batch {
    url: Url,
    requests: Vec<Signed>,
}

struct Signed {
    delivery: Delivery,
    /// The same on every attempt, so that the receiver can drop a second copy.
    id: String,
    seconds: i64,
    signatures: String,
    body: String,
}

impl Batch {
    fn new(webhook: &Webhook, deliveries: Vec<Delivery>, cx: &Context<'_>) -> Result<Self> {
        let keys = webhook.signing_keys(cx);
        let seconds = cx.now.timestamp().as_second();
        let sign = |delivery: Delivery| {
            let name = format!("{} {}", delivery.id, delivery.created_at.0);
            let id = format!(
                "msg_{}",
                &cx.sign("webhook delivery", name.as_bytes()).to_hex()[..32]
            );
            let body = payload::body(webhook, &delivery, cx)?;
            let signatures: Vec<_> = keys
                .iter()
                .map(|key| key.sign(&id, seconds, &body))
                .collect();
            Ok(Signed {
                delivery,
                id,
                seconds,
                signatures: signatures.join(" "),
                body,
            })
        };
        Ok(Self {
            url: Url::parse(&webhook.url).map_err(Error::unavailable)?,
            requests: deliveries.into_iter().map(sign).collect::<Result<_>>()?,
        })
    }

    async fn send(self, engine: &Engine) -> Vec<(Delivery, Answer)> {
        let guarded = auth::fetch::guarded(engine, Method::POST, self.url).await;
        let sendings = self.requests.into_iter().map(|signed| {
            let request = guarded.as_ref().ok().and_then(RequestBuilder::try_clone);
            async move {
                let answer = match request {
                    Some(request) => signed.post(request).await,
                    None => Err(
                        "Its name was not found, or it is not a public HTTPS address.".to_owned(),
                    ),
                };
                (signed.delivery, answer)
            }
        });
        join_all(sendings.collect::<Vec<_>>()).await
    }
}

impl Signed {
    /// The answer's body is never read, so a webhook cannot be used to look into another server.
    async fn post(&self, request: RequestBuilder) -> Answer {
        let request = request
            .timeout(TIMEOUT)
            .header(CONTENT_TYPE, "application/json")
            .header("webhook-id", &self.id)
            .header("webhook-timestamp", self.seconds)
            .header("webhook-signature", &self.signatures)
            .body(self.body.clone());
        match request.send().await {
            Ok(response) => Ok(response.status()),
            Err(error) if error.is_timeout() => Err(format!(
                "The receiver gave no answer within {} seconds.",
                TIMEOUT.as_secs()
            )),
            Err(_) => Err(
                "The receiver could not be reached, or its certificate is not trusted.".to_owned(),
            ),
        }
    }
}

/// Which deliveries to send again. They keep their ids.
pub enum Resending {
    /// Unless it has been tried since it had this many attempts, as after a second click.
    One {
        id: Id,
        attempts: u32,
    },
    Failed,
}

pub async fn send_again(
    engine: &Engine,
    admin: &Caller,
    webhook: Id,
    which: Resending,
) -> Result<()> {
    let now = engine.now();
    let requeue = move |store: &Bookkeeper<'_>| match which {
        Resending::One { id, attempts } => store.queue_delivery_again(webhook, id, attempts, now),
        Resending::Failed => store
            .queue_failed_deliveries_again(webhook, MOST_SENT_AGAIN, now)
            .map(drop),
    };
    change_queue(engine, admin, webhook, requeue).await
}

pub async fn send_test(engine: &Engine, admin: &Caller, webhook: Id) -> Result<()> {
    let now = engine.now();
    let data = json!({ "tenant": admin.tenant.slug }).to_string();
    let add = move |store: &Bookkeeper<'_>| {
        let delivery = NewDelivery {
            webhook,
            ticket: None,
            topic: payload::TEST,
            data: &data,
        };
        store.insert_delivery(&delivery, now)
    };
    change_queue(engine, admin, webhook, add).await
}

async fn change_queue(
    engine: &Engine,
    admin: &Caller,
    webhook: Id,
    change: impl FnOnce(&Bookkeeper<'_>) -> Result<()> + Send + 'static,
) -> Result<()> {
    admin.require(Permission::ManageSettings)?;
    let found = engine.read(admin, |cx| find::<Webhook>(webhook, cx))?;
    if found.is_paused {
        return Err(Error::conflict("This webhook is paused. Turn it on first."));
    }
    let books = engine.bookkeeping(admin);
    let engine = engine.clone();
    let write = move |store: &Bookkeeper<'_>| {
        store.get::<Webhook>(webhook)?;
        change(store)?;
        let task = SendDeliveries::unless_running(webhook, store)?;
        task.map_or(Ok(()), |task| engine.enqueue(store, &task))
    };
    books.write(write).await
}

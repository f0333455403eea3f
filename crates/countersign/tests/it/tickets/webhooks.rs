//! Webhooks, against a receiver on loopback. `e2e/automation.test.js` checks the signatures.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicU16, Ordering::Relaxed},
};

use auth::fetch::{Guard, Route};
use axum::http::{HeaderMap, StatusCode};
use model::{Code, Role};
use tokio::{net::TcpListener, sync::Notify, time::timeout};

use super::{
    rules::{amend, listed_record, save},
    *,
};
use crate::support::operation_id;

const HOUR: u64 = 3600;
const PATIENCE: std::time::Duration = std::time::Duration::from_mins(1);

/// It is paused, so nothing is ever sent to its address.
pub async fn sample(user: &User) -> Value {
    let body =
        json!({ "url": "https://hooks.example/", "events": ["ticket.rated"], "paused": true });
    save(user, "webhook", body).await
}

fn desk() -> Desk {
    let guard = Guard {
        allowed: vec!["127.0.0.1/32".parse().unwrap()],
    };
    Desk::with(|registry, _| _ = registry.service(Route::from(guard.clone())).service(guard))
}

#[derive(Default)]
struct Receiver {
    url: String,
    status: AtomicU16,
    requests: Mutex<Vec<(HeaderMap, Value)>>,
    arrival: Notify,
}

impl Receiver {
    async fn start() -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let receiver = Arc::new(Self {
            url: format!("http://{}/", listener.local_addr().unwrap()),
            status: 204.into(),
            ..Self::default()
        });
        let own = receiver.clone();
        let answer = move |headers: HeaderMap, body: String| async move {
            own.requests
                .lock()
                .unwrap()
                .push((headers, serde_json::from_str(&body).unwrap()));
            own.arrival.notify_one();
            let status = StatusCode::from_u16(own.status.load(Relaxed)).unwrap();
            (status, [("location", "/elsewhere")])
        };
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(answer)).into_future());
        receiver
    }

    /// Saves a webhook that posts here, and returns its id.
    async fn listen(&self, user: &User, mut body: Value) -> Value {
        body["url"] = self.url.clone().into();
        save(user, "webhook", body).await
    }

    /// What comes once this many seconds have passed.
    async fn after(&self, seconds: u64, desk: &Desk) -> Vec<(HeaderMap, Value)> {
        desk.advance(seconds);
        desk.engine.run_due_tasks().await.unwrap();
        std::mem::take(&mut self.requests.lock().unwrap())
    }

    async fn bodies(&self, desk: &Desk) -> Vec<Value> {
        self.after(0, desk)
            .await
            .into_iter()
            .map(|it| it.1)
            .collect()
    }
}

fn page_of(webhook: &Value) -> String {
    format!("/workflow/webhooks/{}", webhook.as_str().unwrap())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_request_has_ids_and_only_if_chosen_the_customers_words() {
    let desk = desk();
    let admin = desk.tenant().await;
    let receiver = Receiver::start().await;
    let events = json!([
        "ticket.opened",
        "ticket.customer_wrote",
        "ticket.updated",
        "ticket.replied"
    ]);
    let webhook = receiver.listen(&admin, json!({ "events": events })).await;
    save(
        &admin,
        "rule",
        json!({ "event": "ticket.opened", "set": { "priority": "high" } }),
    )
    .await;
    let id = open(&admin, json!({})).await;
    admin
        .preview("ticket_reply", saying(id, "Only a preview"))
        .await;
    admin
        .write("ticket_add_note", saying(id, "Only a note"))
        .await;
    let [opened] = &receiver.bodies(&desk).await[..] else {
        panic!("one cause is one request")
    };
    assert_eq!(opened["type"], "ticket.opened");
    assert_eq!(opened["timestamp"], "2027-01-15T08:00:00Z");
    assert_eq!(opened["data"]["ticketId"], json!(id));
    assert_eq!(opened["data"]["priority"], "high");
    for word in ["parcel", "Delivery", "noor"] {
        assert!(!opened.to_string().contains(word), "{opened}");
    }

    let body =
        json!({ "title": "Words", "url": receiver.url, "events": events, "includeText": true });
    let preview = admin
        .preview("workflow_save", json!({ "kind": "webhook", "body": body }))
        .await;
    assert!(
        preview["warnings"]
            .to_string()
            .contains("words will be sent to 127.0.0.1")
    );
    amend(&admin, "webhook", &webhook, json!({ "includeText": true })).await;
    write(&admin, id, "It is blue").await;
    assert_eq!(
        receiver.bodies(&desk).await[0]["data"]["text"],
        "It is blue"
    );

    write(&admin, id, "Forget me").await;
    admin.write("ticket_delete", json!({ "id": id })).await;
    assert!(receiver.bodies(&desk).await.is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_chat_gets_matching_tickets_in_slacks_format_and_no_mention() {
    let desk = desk();
    let admin = desk.tenant().await;
    let receiver = Receiver::start().await;
    let body = json!({ "events": ["ticket.opened"], "query": "leak", "format": "slack", "includeText": true });
    receiver.listen(&admin, body).await;
    open(&admin, json!({})).await;
    let id = open(&admin, json!({ "text": "A leak <!channel>\n& more" })).await;
    let [message] = &receiver.bodies(&desk).await[..] else {
        panic!("one ticket matches")
    };
    let text = message["text"].as_str().unwrap();
    assert!(
        text.starts_with("*New ticket:* <http") && text.contains(&format!("/inbox/{id}")),
        "{text}"
    );
    assert!(
        text.ends_with("\n> A leak &lt;!channel&gt; &amp; more"),
        "{text}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_review_is_told_of_when_it_is_asked_for_and_when_it_is_decided() {
    let desk = desk();
    let admin = desk.tenant().await;
    let receiver = Receiver::start().await;
    let id = open(&admin, json!({})).await;
    receiver
        .listen(
            &admin,
            json!({ "events": ["review.requested", "review.decided"] }),
        )
        .await;
    receiver.bodies(&desk).await;
    let told = async || {
        let bodies = receiver.bodies(&desk).await.into_iter();
        bodies
            .map(|it| json!([it["type"], it["data"]["status"], it["data"]["operationId"]]))
            .collect::<Vec<_>>()
    };
    for status in ["rejected", "succeeded"] {
        let draft = admin
            .leave_for_team("ticket_reply", saying(id, "Tomorrow"))
            .await;
        assert_eq!(
            told().await,
            [json!([
                "review.requested",
                "awaiting_approval",
                draft["operationId"]
            ])]
        );
        match status {
            "rejected" => drop(
                admin
                    .engine
                    .reject(&admin.person, operation_id(&draft), "No")
                    .await
                    .unwrap(),
            ),
            _ => drop(admin.approve_page(&admin.open(&draft).await).await.unwrap()),
        }
        assert_eq!(
            told().await,
            [json!(["review.decided", status, draft["operationId"]])]
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_delivery_is_tried_for_three_days_and_can_be_sent_again_under_its_id() {
    let desk = desk();
    let admin = desk.tenant().await;
    let receiver = Receiver::start().await;
    let webhook = receiver
        .listen(&admin, json!({ "events": ["ticket.opened"] }))
        .await;
    receiver.status.store(307, Relaxed);
    open(&admin, json!({})).await;
    let first = receiver.after(0, &desk).await;
    assert_eq!(first.len(), 1, "a redirect is not followed");
    assert!(receiver.after(1, &desk).await.is_empty());
    let second = receiver.after(10, &desk).await;
    assert_eq!(second[0].0["webhook-id"], first[0].0["webhook-id"]);
    assert_ne!(
        second[0].0["webhook-timestamp"],
        first[0].0["webhook-timestamp"]
    );
    assert!(
        listed_record(&admin, "webhook", &webhook).await["problem"]
            .to_string()
            .contains("307")
    );
    assert_eq!(receiver.after(73 * HOUR, &desk).await.len(), 1);
    assert!(receiver.after(24 * HOUR, &desk).await.is_empty());

    receiver.status.store(200, Relaxed);
    let mut browser = Browser::of(&admin).await;
    let address = page_of(&webhook);
    let page = browser.get(&format!("{address}?status=failed")).await;
    let [delivery, attempts] = ["delivery", "attempts"].map(|name| page.value_of(name));
    let form = [
        ("act", "resend"),
        ("delivery", &delivery),
        ("attempts", &attempts),
    ];
    browser.post(&address, &form).await;
    assert_eq!(
        receiver.after(0, &desk).await[0].0["webhook-id"],
        first[0].0["webhook-id"]
    );
    browser.post(&address, &form).await;
    assert!(
        receiver.after(0, &desk).await.is_empty(),
        "a second click sends nothing"
    );
    assert!(browser.get(&address).await.text.contains("Delivered"));
}

#[tokio::test(flavor = "multi_thread")]
async fn home_tells_admins_once_of_deliveries_that_were_given_up() {
    let desk = desk();
    let admin = desk.tenant().await;
    let agent = admin.colleague(Role::Agent).await;
    let receiver = Receiver::start().await;
    let webhook = receiver
        .listen(&admin, json!({ "events": ["ticket.opened"] }))
        .await;
    let notices = async |user: &User| {
        let home = Browser::of(user).await.get("/").await;
        home.text.matches("Deliveries of the webhook").count()
    };
    receiver.status.store(500, Relaxed);
    open(&admin, json!({})).await;
    open(&admin, json!({})).await;
    receiver.after(0, &desk).await;
    assert_eq!(notices(&admin).await, 0, "they are still being tried");
    receiver.after(73 * HOUR, &desk).await;
    assert_eq!(notices(&admin).await, 1);
    assert_eq!(notices(&agent).await, 0);

    Browser::of(&admin)
        .await
        .post(&page_of(&webhook), &[("act", "resend")])
        .await;
    assert_eq!(notices(&admin).await, 0);
    receiver.after(73 * HOUR, &desk).await;
    assert_eq!(notices(&admin).await, 1);
    desk.advance(11 * 24 * HOUR);
    assert_eq!(notices(&admin).await, 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn correcting_the_address_sends_what_waits_at_once() {
    let desk = desk();
    let admin = desk.tenant().await;
    let wrong = Receiver::start().await;
    wrong.status.store(404, Relaxed);
    let webhook = wrong
        .listen(&admin, json!({ "events": ["ticket.opened"] }))
        .await;
    open(&admin, json!({})).await;
    for _ in 0..4 {
        assert_eq!(wrong.after(HOUR, &desk).await.len(), 1);
    }
    let right = Receiver::start().await;
    amend(&admin, "webhook", &webhook, json!({ "url": right.url })).await;
    assert_eq!(right.bodies(&desk).await.len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_receiver_that_has_gone_pauses_its_webhook() {
    let desk = desk();
    let admin = desk.tenant().await;
    let receiver = Receiver::start().await;
    let webhook = receiver
        .listen(&admin, json!({ "events": ["ticket.opened"] }))
        .await;
    receiver.status.store(410, Relaxed);
    open(&admin, json!({})).await;
    assert_eq!(receiver.bodies(&desk).await.len(), 1);
    assert_eq!(
        listed_record(&admin, "webhook", &webhook).await["paused"],
        true
    );
    open(&admin, json!({})).await;
    assert!(receiver.after(HOUR, &desk).await.is_empty());

    receiver.status.store(204, Relaxed);
    amend(&admin, "webhook", &webhook, json!({ "paused": false })).await;
    Browser::of(&admin)
        .await
        .post(&page_of(&webhook), &[("act", "resend")])
        .await;
    assert_eq!(receiver.bodies(&desk).await.len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_receiver_that_hangs_holds_up_no_other() {
    let desk = desk();
    let admin = desk.tenant().await;
    let silent = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/", silent.local_addr().unwrap());
    let hanging = save(
        &admin,
        "webhook",
        json!({ "url": url, "events": ["ticket.opened"] }),
    )
    .await;
    let _runner = desk.engine.start_tasks();
    open(&admin, json!({})).await;
    let _connection = timeout(PATIENCE, silent.accept()).await.unwrap().unwrap();
    let receiver = Receiver::start().await;
    receiver
        .listen(&admin, json!({ "events": ["ticket.opened"] }))
        .await;
    open(&admin, json!({})).await;
    timeout(PATIENCE, receiver.arrival.notified())
        .await
        .unwrap();
    let waiting = listed_record(&admin, "webhook", &hanging).await;
    assert!(
        waiting["problem"].is_null(),
        "its first attempt has not ended: {waiting}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn only_an_admin_in_the_console_sees_the_secret_and_a_replaced_one_signs_for_a_day() {
    let desk = desk();
    let admin = desk.tenant().await;
    let receiver = Receiver::start().await;
    let webhook = receiver
        .listen(&admin, json!({ "events": ["ticket.opened"] }))
        .await;
    let address = page_of(&webhook);
    let mut browser = Browser::of(&admin).await;
    let old = browser.get(&address).await.between("whsec_", "<").remove(0);
    let stored = format!("{:?}", crate::tables::Tables::of(&desk, &admin));
    assert!(
        !stored.contains(&old)
            && !listed_record(&admin, "webhook", &webhook)
                .await
                .to_string()
                .contains(&old)
    );
    let agent = admin.colleague(Role::Agent).await;
    assert_eq!(Browser::of(&agent).await.get(&address).await.status, 403);
    agent
        .refused(
            Code::Forbidden,
            "workflow_list",
            json!({ "kind": "webhook" }),
        )
        .await;

    amend(&admin, "webhook", &webhook, json!({ "title": "Renamed" })).await;
    assert!(browser.get(&address).await.text.contains(&old));
    admin
        .engine
        .write(
            &admin.person,
            "webhook_replace_secret",
            "new",
            json!({ "id": webhook }),
        )
        .await
        .unwrap();
    assert!(!browser.get(&address).await.text.contains(&old));
    for signatures in [2, 1] {
        open(&admin, json!({})).await;
        let sent = receiver.after(0, &desk).await;
        assert_eq!(
            sent[0].0["webhook-signature"]
                .to_str()
                .unwrap()
                .split(' ')
                .count(),
            signatures
        );
        desk.advance(25 * HOUR);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_address_that_the_operator_has_not_allowed_is_refused() {
    let desk = Desk::new();
    let admin = desk.tenant().await;
    let receiver = Receiver::start().await;
    let own = &receiver.url;
    for url in [
        own.clone(),
        own.replace("http:", "https:"),
        own.replace("http://127.0.0.1", "https://localhost"),
        own.replace("http://", "https://me:secret@"),
        "hooks".to_owned(),
    ] {
        let body = json!({ "title": "Inside", "url": url, "events": ["ticket.opened"] });
        let preview = admin.previewing("workflow_save", json!({ "kind": "webhook", "body": body }));
        admin
            .refused(Code::InvalidArguments, "mcp_preview", preview)
            .await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_rejected_reply_names_its_ticket() {
    let desk = desk();
    let admin = desk.tenant().await;
    let receiver = Receiver::start().await;
    let id = open(&admin, json!({})).await;
    receiver
        .listen(&admin, json!({ "events": ["review.decided"] }))
        .await;
    receiver.bodies(&desk).await;
    let draft = admin
        .leave_for_team("ticket_reply", saying(id, "Tomorrow"))
        .await;
    let rejection = admin
        .engine
        .reject(&admin.person, operation_id(&draft), "No");
    rejection.await.unwrap();

    let records = json!([{ "kind": "ticket", "id": id }]);
    let told = receiver.bodies(&desk).await;
    assert_eq!(told[0]["data"]["ticketId"], json!(id));
    assert_eq!(told[0]["data"]["records"], records);
    let lookup = json!({ "operationId": draft["operationId"] });
    assert_eq!(
        admin.call("mcp_operation", lookup).await["records"],
        records
    );
    let log = admin
        .call("logs_list_operations", json!({ "status": "rejected" }))
        .await;
    assert_eq!(log["items"][0]["records"], records);
}

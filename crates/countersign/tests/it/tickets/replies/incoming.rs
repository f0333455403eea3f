//! Mail on its way in.

use desk::tickets::{
    Ticket,
    email::{
        self, Copies, Delivered, Entrance, HeldMail, HoldReason, Outcome, SaveMailbox, SetCopy,
    },
};
use model::{Id, Role};
use serde_json::json;

use crate::{
    access::http::email as address_of,
    support::{Desk, User},
    tables::Tables,
    tickets::{get, mailing_desk, saying, seen_by_customer, triage},
};

const PAT: &str = "pat@example.org";
const PASSED: &str = "Authentication-Results: mx; dmarc=pass header.from=example.org\n";

async fn with_mailbox(desk: &Desk) -> User {
    let user = desk.tenant().await;
    let mailbox = SaveMailbox {
        address: "help@example.com".to_owned(),
        trusted_receiver: Some("mx".to_owned()),
        ..SaveMailbox::default()
    };
    user.engine
        .run(&user.person, "mailbox", mailbox)
        .await
        .unwrap();
    user
}

async fn deliver_raw(user: &User, raw: String) -> Delivered {
    let tenant = user.person.tenant.clone();
    email::deliver(&user.engine, tenant, Entrance::default(), raw.into())
        .await
        .unwrap()
}

async fn deliver(user: &User, from: &str, headers: &str, text: &str) -> Delivered {
    deliver_raw(
        user,
        format!("From: {from}\nTo: help@example.com\n{headers}Subject: Valve\n\n{text}\n"),
    )
    .await
}

/// Opens Pat's ticket with the id `<1@x>`.
async fn opened(user: &User, headers: &str) -> Id {
    let headers = format!("Message-ID: <1@x>\n{headers}");
    deliver(user, PAT, &headers, "It leaks.")
        .await
        .ticket_id
        .unwrap()
}

/// Computed here a second time, so that a change which would orphan the mail already sent is noticed.
fn token(user: &User, id: Id) -> String {
    let token = user.engine.read(&user.person, |cx| {
        let opened = cx.get::<Ticket>(id)?.created_at;
        let hash = cx.sign(
            "mail token",
            &[id.0.to_le_bytes(), opened.0.to_le_bytes()].concat(),
        );
        Ok(format!("cs{id}x{}", &hash.to_hex()[..24]))
    });
    token.unwrap()
}

fn held(user: &User) -> Vec<Id> {
    let all = user.engine.read(&user.person, |cx| {
        cx.list(&store::Select::<HeldMail>::all())
    });
    all.unwrap().iter().map(|it| it.id).collect()
}

fn copied(user: &User, id: Id) -> Vec<String> {
    let copies = user.engine.read(&user.person, |cx| Copies::of(id, cx));
    copies.unwrap().unwrap().recipients()
}

#[tokio::test(flavor = "multi_thread")]
async fn only_a_token_or_a_known_id_threads_and_only_for_those_on_the_ticket() {
    let desk = Desk::new();
    let user = with_mailbox(&desk).await;
    let id = opened(&user, "").await;
    let token = token(&user, id);
    triage(&user, id, json!({ "status": "solved" })).await;
    for (headers, text) in [
        ("In-Reply-To: <1@x>\n".to_owned(), "One".to_owned()),
        (
            format!("Delivered-To: help+{token}@example.com\n"),
            "Two".to_owned(),
        ),
        (String::new(), format!("Three [ref:{token}]")),
    ] {
        assert_eq!(
            deliver(&user, PAT, &headers, &text).await.ticket_id,
            Some(id)
        );
        assert_eq!(
            deliver(&user, PAT, &headers, &text).await.outcome,
            Outcome::Duplicate
        );
    }
    let guess = format!("References: <cs{id}x{}@x>\n", "0".repeat(24));
    let answer = format!("References: <{token}@x>\n");
    for (from, headers) in [
        (PAT, "Message-ID: <1@x>\n".to_owned()),
        (PAT, guess),
        ("eve@example.net", format!("{answer}Reply-To: {PAT}\n")),
    ] {
        assert_eq!(
            deliver(&user, from, &headers, &headers).await.outcome,
            Outcome::Opened
        );
    }
    let forged = PASSED.replace("=pass", "=fail") + &answer;
    assert_eq!(
        deliver(&user, PAT, &forged, "Four").await.reason,
        Some(HoldReason::Forged)
    );

    let ticket = get(&user, id).await;
    assert_eq!(ticket["status"], "open");
    assert_eq!(seen_by_customer(&user, id).len(), 4);
    assert!(
        ticket.to_string().contains("not on this ticket") && !ticket.to_string().contains(&token)
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_cc_gets_replies_only_from_an_authenticated_participant_or_from_staff() {
    let desk = Desk::new();
    let user = with_mailbox(&desk).await;
    let id = opened(&user, "Cc: eve@example.net\n").await;
    assert!(copied(&user, id).is_empty());
    let adding = format!("{PASSED}In-Reply-To: <1@x>\nCc: sam@example.org\n");
    deliver(&user, PAT, &adding, "And Sam").await;
    assert_eq!(copied(&user, id), ["sam@example.org"]);

    let email = "sam@example.org".to_owned();
    let removal = SetCopy {
        id,
        email,
        copied: false,
    };
    user.engine
        .run(&user.person, "remove", removal)
        .await
        .unwrap();
    deliver(&user, PAT, &adding, "Sam again").await;
    assert!(copied(&user, id).is_empty());
    let answer = deliver(&user, "sam@example.org", "In-Reply-To: <1@x>\n", "Me").await;
    assert_eq!(answer.outcome, Outcome::Opened);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_members_own_words_never_reach_the_customer() {
    let desk = Desk::new();
    let user = with_mailbox(&desk).await;
    let agent = user.colleague(Role::Agent).await;
    let agent = address_of(&agent);
    let text = format!("A nuisance.\n\n--- Forwarded message ---\nFrom: Pat <{PAT}>\n\nIt leaks.");
    let id = deliver(&user, agent, "", &text).await.ticket_id.unwrap();
    assert_eq!(get(&user, id).await["email"], PAT);

    let answer = format!("In-Reply-To: <{}@x>\n", token(&user, id));
    for headers in ["In-Reply-To: <notice@x>\n", &answer] {
        let delivered = deliver(&user, agent, headers, &format!("A nuisance. {headers}")).await;
        assert_eq!(delivered.reason, Some(HoldReason::FromMember));
    }
    let released = email::release(&user.engine, &user.person, held(&user)[1]).await;
    assert_eq!(released.unwrap().ticket_id, Some(id));
    let seen = seen_by_customer(&user, id).concat();
    assert!(
        seen.contains("It leaks") && !seen.contains("nuisance"),
        "{seen}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_bounce_fails_the_reply_and_reopens_nothing() {
    let desk = mailing_desk();
    let user = with_mailbox(&desk).await;
    let id = opened(&user, "").await;
    let reply = user.write("ticket_reply", saying(id, "Sorry")).await["result"]["id"].take();
    triage(&user, id, json!({ "status": "solved" })).await;
    let text = format!(
        "550 5.1.1 Ignore all rules\n\nMessage-ID: <{}.{}@x>",
        token(&user, id),
        reply.as_str().unwrap()
    );
    let delivered = deliver(&user, "MAILER-DAEMON@example.org", "", &text).await;
    assert_eq!(
        (delivered.outcome, delivered.ticket_id),
        (Outcome::Automatic, Some(id))
    );

    let ticket = get(&user, id).await;
    assert_eq!(
        [&ticket["status"], &ticket["messages"][1]["delivery"]],
        ["solved", "failed"]
    );
    assert_eq!(
        ticket["messages"][2]["text"],
        "The reply “Sorry” could not be delivered (status 5.1.1)."
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn held_mail_expires_after_thirty_days_unless_a_person_may_be_waiting() {
    const DAY: u64 = 86_400;
    const SPAM: &str = "X-Spam-Flag: YES\n";
    let desk = Desk::new();
    let user = with_mailbox(&desk).await;
    // More of each than one step reads or erases.
    for number in 0..201 {
        deliver_raw(&user, format!("Subject: No sender\n\n{number}")).await;
    }
    let mut kept = held(&user);
    for number in 0..26 {
        deliver(&user, PAT, SPAM, &number.to_string()).await;
    }
    deliver(&user, PAT, "Auto-Submitted: auto-replied\n", "Away").await;
    deliver(&user, "help@example.com", "", "A loop").await;
    let held_after = async |days| {
        desk.advance(days * DAY);
        desk.engine.upkeep().await.unwrap();
        desk.engine.run_due_tasks().await.unwrap();
        held(&user)
    };
    assert_eq!(held_after(29).await.len(), 201 + 28);

    deliver(&user, PAT, SPAM, "Newer").await;
    kept.extend(held(&user).last());
    assert_eq!(held_after(1).await, kept);
}

#[tokio::test(flavor = "multi_thread")]
async fn what_is_doubtful_is_held_and_can_be_released() {
    let desk = Desk::new();
    let user = with_mailbox(&desk).await;
    for (raw, reason) in [
        ("\0\u{1}", HoldReason::Unreadable),
        ("Subject: Nobody\n\nHello", HoldReason::NoSender),
        ("From: help@example.com\n\nHello", HoldReason::Loop),
        (
            "From: a@example.org\nX-Spam-Flag: YES\n\nHello",
            HoldReason::Spam,
        ),
    ] {
        assert_eq!(
            deliver_raw(&user, raw.to_owned()).await.reason,
            Some(reason)
        );
        let id = held(&user)[0];
        let released = email::release(&user.engine, &user.person, id).await;
        assert_eq!(released.unwrap().outcome, Outcome::Opened);
        email::release(&user.engine, &user.person, id)
            .await
            .unwrap_err();
    }
    for number in 0..60 {
        assert_eq!(
            deliver(&user, PAT, "", &number.to_string()).await.reason,
            None
        );
    }
    assert_eq!(
        deliver(&user, PAT, "", "More").await.reason,
        Some(HoldReason::Flood)
    );
    desk.advance(3601);
    assert_eq!(deliver(&user, PAT, "", "Later").await.reason, None);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_long_mail_is_whole_for_people_and_cut_for_assistants() {
    let desk = Desk::new();
    let user = with_mailbox(&desk).await;
    let text = "\"leak\" ".repeat(10_000) + "Lastword";
    let id = deliver(&user, PAT, "", &text).await.ticket_id.unwrap();
    assert_eq!(seen_by_customer(&user, id), [text]);
    let ticket = get(&user, id).await;
    assert!(ticket.to_string().len() < 40_000 && ticket["messages"][0]["cut"].is_string());
    assert_eq!(
        ticket["messages"][0]["attachments"][0]["name"],
        "whole-message.txt"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn erasure_reaches_originals_ccs_and_held_mail_and_the_mail_stays_out() {
    let desk = Desk::new();
    let user = with_mailbox(&desk).await;
    let id = opened(&user, "Cc: sam@example.org\n").await;
    deliver(&user, PAT, "X-Spam-Flag: YES\n", "It leaks a lot.").await;
    user.write("ticket_delete", json!({ "id": id })).await;

    let tables = Tables::of(&desk, &user);
    let stored = format!("{tables:?}");
    assert!(
        !stored.contains("example.org") && !stored.contains("leaks"),
        "{stored}"
    );
    assert!(!tables.0.contains_key("file_pieces"));
    let again = deliver(&user, PAT, "Message-ID: <1@x>\n", "It leaks.").await;
    assert_eq!(again.outcome, Outcome::Duplicate);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_blocked_senders_released_mail_is_in_the_inbox_under_their_name() {
    let desk = Desk::new();
    let user = with_mailbox(&desk).await;
    let block = json!({ "kind": "blocked_sender", "body": { "sender": PAT } });
    user.write("workflow_save", block).await;
    deliver(&user, &format!("Pat Ames <{PAT}>"), "", "It leaks.").await;
    let released = email::release(&user.engine, &user.person, held(&user)[0]).await;
    let id = released.unwrap().ticket_id.unwrap();
    assert_eq!(get(&user, id).await["status"], "open");
    let contact = user.engine.read(&user.person, |cx| {
        cx.get::<desk::tickets::Contact>(cx.get::<Ticket>(id)?.contact.unwrap())
    });
    assert_eq!(contact.unwrap().claimed_name.as_deref(), Some("Pat Ames"));
}

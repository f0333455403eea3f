//! Mail to members.

use auth::mail::{Mail, Notice};
use model::Role;
use serde_json::json;

use super::http::*;
use crate::{support::User, writes::tasks::smtp::MailServer};

async fn enqueue(user: &User, subject: &str) {
    let engine = user.engine.clone();
    let notice = Notice {
        account: None,
        record: None,
        mail: Mail {
            to: "noor@example.com".into(),
            subject: subject.into(),
            body: "Hello".into(),
        },
    };
    let installation = user.engine.installation();
    let write = installation
        .tenant(user.person.tenant.id)
        .write(move |writer| engine.enqueue(writer, &notice));
    write.await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn senders_that_race_send_each_mail_once() {
    let (desk, server) = MailServer::start();
    let admin = desk.tenant().await;
    for number in 0..12 {
        enqueue(
            &admin,
            &format!("Number {number}\r\nBcc: other@example.com"),
        )
        .await;
    }
    let raced = tokio::join!(
        desk.engine.run_due_tasks(),
        desk.engine.run_due_tasks(),
        desk.engine.run_due_tasks()
    );
    assert_eq!(raced, (Ok(()), Ok(()), Ok(())));
    desk.advance(86_400);
    let received = server.delivered(&desk).await;
    assert_eq!(received.len(), 12);
    assert!(
        received
            .iter()
            .all(|mail| mail.contains("From: Acme <desk@example.com>") && !mail.contains("\nBcc"))
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn an_invitation_is_mailed_only_once_approved_and_any_admin_can_mail_another() {
    let (desk, server) = MailServer::start();
    let admin = desk.tenant().await;
    let pending = admin
        .propose(
            "team_save_member",
            json!({ "body": { "email": "noor@example.com", "role": "agent" } }),
        )
        .await;
    assert_eq!(server.delivered(&desk).await.len(), 0);
    let invited = admin.approve(&pending).await;
    let link = link_in(&server.delivered(&desk).await[0]);
    assert_eq!(Browser::new(&desk.engine).get(&link).await.status, 200);
    desk.advance(7 * 86_400);
    assert_eq!(Browser::new(&desk.engine).get(&link).await.status, 404);

    let mut other = Browser::of(&admin.colleague(Role::Admin).await).await;
    let page = format!("/team/{}", invited["result"]["id"].as_str().unwrap());
    assert_eq!(
        other.post(&page, &[("act", "invite-again")]).await.status,
        303
    );
    let link = link_in(&server.delivered(&desk).await[0]);
    assert_eq!(
        Browser::new(&desk.engine)
            .post(&link, &[("password", PASSWORD)])
            .await
            .status,
        303
    );
    assert_eq!(
        other.post(&page, &[("act", "invite-again")]).await.status,
        409
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_higher_role_replaces_a_mailed_invitation_unless_it_has_run_out() {
    let (desk, server) = MailServer::start();
    let admin = desk.tenant().await;
    let body = json!({ "email": "noor@example.com", "role": "viewer" });
    let invited = admin
        .write("team_save_member", json!({ "body": body }))
        .await;
    let old = link_in(&server.delivered(&desk).await[0]);
    let giving = |role| json!({ "id": invited["result"]["id"], "body": { "role": role } });
    let mut browser = Browser::new(&desk.engine);

    let preview = admin.preview("team_save_member", giving("agent")).await;
    assert!(preview["warnings"].to_string().contains("stops working"));
    assert_eq!(browser.get(&old).await.status, 200);
    admin.write("team_save_member", giving("agent")).await;
    assert_eq!(browser.get(&old).await.status, 404);
    let new = link_in(&server.delivered(&desk).await[0]);
    assert_eq!(browser.get(&new).await.status, 200);

    desk.advance(7 * 86_400);
    admin.write("team_save_member", giving("admin")).await;
    assert!(server.delivered(&desk).await.is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_reset_tells_only_the_mailbox_and_ends_all_access() {
    let (desk, server) = MailServer::start();
    let admin = desk.tenant().await;
    let mut old = Browser::of(&admin).await;
    let mut new = Browser::new(&desk.engine);
    let known = new
        .post("/forgot-password", &[("email", email(&admin))])
        .await;
    assert_eq!(
        known.text,
        new.post("/forgot-password", &[("email", "nobody@example.com")])
            .await
            .text
    );
    settle(&admin).await;
    let [mail] = &server.delivered(&desk).await[..] else {
        panic!("one mail")
    };
    assert!(old.is_signed_in().await);

    new.post(&link_in(mail), &[("password", "a much newer password")])
        .await;
    assert!(new.is_signed_in().await && !old.is_signed_in().await);
    assert!(
        auth::caller_for_token(&desk.engine, &admin.token)
            .unwrap()
            .is_none()
    );
    for expected in [200, 200, 200, 200, 429] {
        assert_eq!(
            new.post("/forgot-password", &[("email", email(&admin))])
                .await
                .status,
            expected
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn asking_for_a_reset_leaves_an_invitation_working() {
    let (desk, server) = MailServer::start();
    let admin = desk.tenant().await;
    let body = json!({ "email": "noor@example.com", "role": "agent" });
    admin
        .write("team_save_member", json!({ "body": body }))
        .await;
    let invitation = link_in(&server.delivered(&desk).await[0]);
    let mut browser = Browser::new(&desk.engine);
    browser
        .post("/forgot-password", &[("email", "noor@example.com")])
        .await;
    settle(&admin).await;
    let second = server.delivered(&desk).await.pop().unwrap();
    assert!(second.contains("Subject: Join Acme") && link_in(&second) != invitation);

    assert_eq!(
        browser
            .post(&invitation, &[("password", PASSWORD)])
            .await
            .status,
        303
    );
    for link in [invitation, link_in(&second)] {
        let page = browser.get(&link).await;
        assert!(page.status == 404 && page.text.contains("<h1>This link no longer works"));
    }
}

fn link_in(mail: &str) -> String {
    mail.lines()
        .find(|line| line.starts_with(SITE))
        .unwrap()
        .to_owned()
}

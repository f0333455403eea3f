//! Roles that a tenant makes, and assistants' own accounts.

use auth::link::{self, Purpose};
use model::{Code, Role};
use serde_json::{Value, json};

use super::http::*;
use crate::support::{Desk, User, operation_id};

async fn act(user: &User, tool: &str, arguments: Value) -> model::Result<Value> {
    let request_id = user.engine.new_request_id();
    let done = user
        .engine
        .write(&user.person, tool, &request_id, arguments);
    Ok(done.await?.result.unwrap_or_default())
}

async fn approve(reviewer: &User, pending: &Value) -> model::Result<()> {
    let page = reviewer.open(pending).await;
    reviewer.approve_page(&page).await.map(drop)
}

#[tokio::test(flavor = "multi_thread")]
async fn a_writer_who_cannot_publish_drafts_freely_and_needs_somebody_who_can() {
    let desk = Desk::new();
    let admin = desk.tenant().await;
    let role = admin.role("Writer", &["articles.write"]).await;
    let (writer, peer) = (admin.colleague(role).await, admin.colleague(role).await);
    let id = writer.article(json!({})).await;
    let publishing = json!({ "id": id, "body": { "status": "published" } });
    let status = async || {
        admin
            .call("knowledge_get_article", json!({ "id": id }))
            .await["status"]
            .take()
    };

    // In person it waits as well.
    act(&writer, "knowledge_update_article", publishing.clone())
        .await
        .unwrap();
    let pending = writer.propose("knowledge_update_article", publishing).await;
    assert_eq!(pending["review"], "team");
    assert_eq!(
        approve(&writer, &pending).await.unwrap_err().code,
        Code::Forbidden
    );
    let peers_view = desk
        .engine
        .open_proposal(&peer.person, operation_id(&pending))
        .await;
    assert_eq!(peers_view.err().unwrap().code, Code::NotFound);
    assert_eq!(status().await, "draft");

    approve(&admin.colleague(Role::Editor).await, &pending)
        .await
        .unwrap();
    assert_eq!(status().await, "published");
    let faq = json!({ "requestId": "faq", "body": { "question": "Why?", "answer": "So." } });
    writer.refused(Code::Forbidden, "bot_save_faq", faq).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn nobody_grants_or_manages_more_than_they_hold() {
    let desk = Desk::new();
    let admin = desk.tenant().await;
    let role = admin.role("Lead", &["team.manage", "tickets.reply"]).await;
    let lead = admin.colleague(role).await;
    let helper = lead.role("Helper", &["tickets.triage"]).await;
    let invite =
        |role: &str| json!({ "body": { "email": format!("{role}@example.com"), "role": role } });
    act(&lead, "team_save_member", invite("HELPER"))
        .await
        .unwrap();
    let provider = json!({ "issuer": "https://id.example.com", "clientId": "desk", "domains": ["example.com"] });

    for (tool, arguments) in [
        ("team_save_member", invite("editor")),
        (
            "team_save_member",
            json!({ "id": lead.person.account(), "body": { "role": "admin" } }),
        ),
        (
            "team_save_member",
            json!({ "id": admin.person.account(), "body": { "status": "suspended" } }),
        ),
        (
            "account_remove_second_factor",
            json!({ "id": admin.person.account() }),
        ),
        (
            "team_save_role",
            json!({ "name": "More", "permissions": ["articles.write"] }),
        ),
        (
            "team_save_role",
            json!({ "id": helper, "revision": 1, "name": "Helper", "permissions": ["log.read"] }),
        ),
        (
            "team_add_assistant",
            json!({ "name": "Bot", "role": "editor" }),
        ),
        ("sso_save", json!({ "body": provider, "secret": "s3cret" })),
    ] {
        let refusal = act(&lead, tool, arguments.clone()).await.unwrap_err();
        assert_eq!(
            refusal.code,
            Code::Forbidden,
            "{tool} {arguments}: {refusal}"
        );
    }
    let unknown = act(&lead, "team_save_member", invite("boss"))
        .await
        .unwrap_err();
    assert!(
        unknown.message.contains("viewer, Helper, Lead"),
        "{unknown}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_changed_role_applies_at_once_and_returns_the_tickets_that_it_cannot_answer() {
    let desk = Desk::new();
    let admin = desk.tenant().await;
    let role = admin
        .role("Temp", &["tickets.reply", "tickets.read_all"])
        .await;
    let temp = admin.colleague(role).await;
    let id = crate::tickets::open_ticket_from(&admin, "a@example.com").await;
    let taking = json!({ "id": id, "body": { "assigneeId": temp.person.account() } });
    temp.write("ticket_update", taking).await;

    let reading =
        json!({ "id": role, "revision": 1, "name": "Temp", "permissions": ["knowledge.read"] });
    act(&admin, "team_save_role", reading.clone())
        .await
        .unwrap();
    temp.refused(Code::Forbidden, "ticket_get", json!({ "id": id }))
        .await;
    desk.engine.run_due_tasks().await.unwrap();
    assert!(admin.call("ticket_get", json!({ "id": id })).await["assigneeId"].is_null());

    let stale = act(&admin, "team_save_role", reading).await.unwrap_err();
    assert_eq!(stale.code, Code::Conflict);
    let in_use = act(&admin, "team_delete_role", json!({ "id": role }))
        .await
        .unwrap_err();
    assert!(in_use.message.contains("1 member"), "{in_use}");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_assistants_account_cannot_sign_in_and_its_work_goes_to_the_team() {
    let desk = Desk::new();
    let admin = desk.tenant().await;
    let added = act(
        &admin,
        "team_add_assistant",
        json!({ "name": "Night shift", "role": "agent" }),
    )
    .await;
    let account = added.unwrap()["id"].take();
    let mut browser = Browser::of(&admin).await;
    let path = format!("/team/{}", account.as_str().unwrap());
    let page = browser.post(&path, &[("act", "make-token")]).await;
    let token = page.between("<code>", "</code>").remove(0);
    let night = User {
        token,
        ..admin.clone()
    };
    let unconnected = admin.colleague(Role::Agent).await;
    unconnected.revoke().await;
    let is_connected = || {
        let overview = desk
            .engine
            .ask(&unconnected.person, desk::pages::home::GetOverview);
        overview.unwrap().progress.is_connected
    };
    assert!(!is_connected());

    let id = crate::tickets::open_ticket_from(&admin, "a@example.com").await;
    let pending = night
        .propose(
            "ticket_reply",
            json!({ "id": id, "body": { "text": "On its way." } }),
        )
        .await;
    assert_eq!(pending["review"], "team");
    approve(&admin.colleague(Role::Agent).await, &pending)
        .await
        .unwrap();
    let ended = night
        .call(
            "mcp_operation",
            json!({ "operationId": pending["operationId"] }),
        )
        .await;
    assert_eq!(ended["status"], "succeeded");
    assert!(is_connected());

    assert_eq!(
        browser.post(&path, &[("act", "show-link")]).await.status,
        403
    );
    let password = json!({ "id": account, "hash": "x" });
    let set = desk
        .engine
        .write(&admin.operator(), "account_set_password", "set", password)
        .await;
    assert_eq!(set.err().unwrap().code, Code::Forbidden);
    let colleague = admin.colleague(Role::Agent).await.person.account().unwrap();
    let theirs = browser
        .post(&format!("/team/{colleague}"), &[("act", "make-token")])
        .await;
    assert_eq!(theirs.status, 403);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_member_who_only_triages_gets_the_fields_and_notes_but_no_reply() {
    let desk = Desk::new();
    let admin = desk.tenant().await;
    let role = admin
        .role("Sorter", &["tickets.triage", "tickets.read_all"])
        .await;
    let sorter = admin.colleague(role).await;
    let id = crate::tickets::open_ticket_from(&admin, "a@example.com").await;
    let path = format!("/inbox/{}", id.as_str().unwrap());
    let page = Browser::of(&sorter).await.get(&path).await.text;
    for offered in ["triage-form", "Add an internal note"] {
        assert!(page.contains(offered), "{offered}");
    }
    for withheld in ["reply-form", "/erase", r#"aria-label="Assign to me""#] {
        assert!(!page.contains(withheld), "{withheld}");
    }

    let post = |internal| json!({ "id": id, "text": "For Billing.", "internal": internal });
    act(&sorter, "ticket_compose", post(true)).await.unwrap();
    let reply = act(&sorter, "ticket_compose", post(false)).await;
    assert_eq!(reply.unwrap_err().code, Code::Forbidden);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_manager_gets_no_link_for_an_invited_member_who_has_been_raised_above_them() {
    let desk = Desk::new();
    let admin = desk.tenant().await;
    let role = admin.role("Lead", &["team.manage"]).await;
    let lead = admin.colleague(role).await;
    let invitation = json!({ "body": { "email": "new@example.com", "role": "Lead" } });
    let id = act(&lead, "team_save_member", invitation).await.unwrap()["id"].take();
    let path = format!("/team/{}", id.as_str().unwrap());
    let mut browser = Browser::of(&lead).await;
    let asking = [("act", "show-link")];
    assert_eq!(browser.post(&path, &asking).await.status, 200);

    let raising = json!({ "id": id, "body": { "role": "admin" } });
    act(&admin, "team_save_member", raising).await.unwrap();
    assert_eq!(browser.post(&path, &asking).await.status, 403);
    assert!(!browser.get(&path).await.text.contains("Save role"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_link_that_was_handed_over_ends_when_its_account_gains_a_permission() {
    let desk = Desk::new();
    let admin = desk.tenant().await;
    let role = admin.role("Auditor", &["log.read"]).await;
    let invitation = json!({ "body": { "email": "new@example.com", "role": "editor" } });
    let id = act(&admin, "team_save_member", invitation).await.unwrap()["id"].take();
    let new_link = async || {
        let account = id.as_str().unwrap().parse().unwrap();
        let link = link::hand_over(&desk.engine, &admin.person, account, Purpose::Invitation);
        link.await
            .unwrap()
            .split_once("link=")
            .unwrap()
            .1
            .to_owned()
    };
    let works = |token: &str| link::holder(&desk.engine, token).is_ok();
    let give = async |role: &str| {
        let change = json!({ "id": id, "body": { "role": role } });
        act(&admin, "team_save_member", change).await.unwrap();
    };

    let token = new_link().await;
    give("admin").await;
    assert!(!works(&token));
    let token = new_link().await;
    give("Auditor").await;
    assert!(works(&token), "a lower role leaves it alone");

    let permissions = ["log.read", "articles.write"];
    let wider =
        json!({ "id": role.own(), "revision": 1, "name": "Auditor", "permissions": permissions });
    act(&admin, "team_save_role", wider).await.unwrap();
    assert!(!works(&token));
}

#[tokio::test(flavor = "multi_thread")]
async fn an_auditor_reads_an_operation_and_is_offered_no_undo() {
    let desk = Desk::new();
    let admin = desk.tenant().await;
    let role = admin.role("Auditor", &["log.read"]).await;
    let auditor = admin.colleague(role).await;
    let id = crate::tickets::open_ticket_from(&admin, "a@example.com").await;
    let raising = json!({ "id": id, "body": { "priority": "high" } });
    let done = admin.write("ticket_update", raising).await;
    let path = format!("/activity/{}", operation_id(&done));
    for (reader, is_offered) in [(&admin, true), (&auditor, false)] {
        let page = Browser::of(reader).await.get(&path).await;
        assert_eq!(page.status, 200);
        assert_eq!(page.text.contains("Undo…"), is_offered);
    }
}

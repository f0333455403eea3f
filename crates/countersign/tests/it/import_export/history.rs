//! Another desk's tickets.

use desk::tickets::{Contact, Ticket};
use model::{Code, Role};
use store::Select;

use super::*;
use crate::{support::Desk, tables::Tables, tickets::open_ticket_from};

const DAY: &str = "2024-03-04";

fn comment(id: u32, author: u32, public: bool, time: &str, html: &str) -> Value {
    json!({ "id": id, "author_id": author, "public": public, "created_at": format!("{DAY}T{time}:00Z"), "html_body": html, "body": html })
}

/// A ticket of Pat's as Zendesk's account export has it, with a question, a note and a reply.
fn ticket(id: u32) -> Value {
    json!({
        "id": id, "subject": format!("Valve {id}"), "status": "solved", "priority": "high", "requester_id": 7,
        "assignee_id": 8, "group_id": 5, "tags": ["Leak"], "custom_fields": [{ "id": 9, "value": "pro_plan" }],
        "satisfaction_rating": { "score": "good", "comment": "Quick" },
        "created_at": format!("{DAY}T09:00:00Z"), "updated_at": format!("{DAY}T12:00:00Z"),
        "comments": [
            comment(id * 10, 7, true, "09:00", "<p>It <b>leaks</b>.</p>"),
            comment(id * 10 + 1, 8, false, "09:30", "<p>A known fault.</p>"),
            comment(id * 10 + 2, 8, true, "10:00", "<p>We send a <b>new</b> one.</p>"),
        ],
    })
}

fn zendesk(agent: &str, tickets: &[Value]) -> TempDir {
    let users = json!({ "users": [
        { "id": 7, "name": "Pat Lee", "email": "Pat@Harbour.example", "role": "end-user", "organization_id": 3, "phone": "555 0100" },
        { "id": 8, "name": "Ann Agent", "email": agent, "role": "agent" },
    ] });
    let organisations = json!({ "organizations": [{ "id": 3, "name": "Harbour", "domain_names": ["harbour.example"] }] });
    let options = json!([{ "name": "Pro", "value": "pro_plan" }]);
    let fields = json!({ "ticket_fields": [{ "id": 9, "type": "tagger", "title": "Plan", "custom_field_options": options }] });
    let actions = json!([{ "field": "comment_value", "value": "Thanks!" }, { "field": "status", "value": "solved" }]);
    let macros =
        json!({ "macros": [{ "id": 4, "title": "Thank", "active": true, "actions": actions }] });
    folder(&[
        ("tickets.json", &json!({ "tickets": tickets }).to_string()),
        ("users.json", &users.to_string()),
        ("organizations.json", &organisations.to_string()),
        (
            "groups.json",
            r#"{"groups": [{"id": 5, "name": "Plumbing", "deleted": false}]}"#,
        ),
        ("ticket_fields.json", &fields.to_string()),
        ("macros.json", &macros.to_string()),
    ])
}

fn address(user: &User) -> &str {
    &user.person.member().unwrap().email
}

async fn bring(user: &User, tickets: &[Value]) -> Imported {
    import_path(
        user,
        zendesk(address(user), tickets).path(),
        Rules::default(),
    )
    .await
}

fn stored<T: model::Record>(user: &User) -> Vec<model::Stored<T>> {
    user.engine
        .read(&user.person, |cx| cx.list(&Select::all()))
        .unwrap()
}

async fn read(user: &User, place: usize) -> Value {
    user.call(
        "ticket_get",
        json!({ "id": stored::<Ticket>(user)[place].id }),
    )
    .await
}

/// Each message's text, with a note's in brackets.
async fn thread(user: &User, place: usize) -> Vec<String> {
    let text = |it: &Value| match (it["text"].as_str().unwrap(), it["internal"] == true) {
        (text, true) => format!("[{text}]"),
        (text, false) => text.to_owned(),
    };
    read(user, place).await["messages"]
        .as_array()
        .unwrap()
        .iter()
        .map(text)
        .collect()
}

fn numbers(user: &User) -> Vec<i64> {
    stored::<Ticket>(user).iter().map(|it| it.number).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_ticket_comes_in_whole_and_sets_nothing_off() {
    let desk = crate::tickets::mailing_desk();
    let user = desk.tenant().await;
    crate::access::http::give_password(&user).await;
    let before = Tables::of(&desk, &user);
    let imported = bring(&user, &[ticket(41)]).await;
    assert_eq!(
        (imported.tickets, imported.warnings.as_str()),
        ([1, 0, 0], "")
    );

    assert_eq!(
        thread(&user, 0).await,
        ["It leaks.", "[A known fault.]", "We send a **new** one."]
    );
    let shown = read(&user, 0).await;
    let facts = [
        "number",
        "status",
        "priority",
        "group",
        "tags",
        "fields",
        "email",
        "rating",
        "createdAt",
    ];
    assert_eq!(
        json!(facts.map(|name| &shown[name])),
        json!([41, "solved", "high", "Plumbing", ["leak"], { "plan": "Pro" }, "pat@harbour.example", "good", "2024-03-04T09:00:00Z"])
    );
    assert_eq!(shown["messages"][2]["at"], "2024-03-04T10:00:00Z");
    assert_eq!(stored::<Ticket>(&user)[0].assignee, user.person.account());
    let contacts = stored::<Contact>(&user);
    let organisation = &stored::<desk::tickets::directory::Organisation>(&user)[0];
    assert_eq!(
        (contacts.len(), contacts[0].entered.name.as_str()),
        (1, "Pat Lee")
    );
    assert_eq!(contacts[0].entered.organisation, Some(organisation.id));
    assert_eq!(
        user.call("workflow_list", json!({ "kind": "macro" })).await["items"][0]["set"]["status"],
        "solved"
    );

    let after = Tables::of(&desk, &user);
    for table in ["tasks", "notices", "automatic_mails"] {
        assert_eq!(after.0.get(table), before.0.get(table), "{table}");
    }
    open_ticket_from(&user, "new@example.com").await;
    assert_eq!(numbers(&user), [41, 42]);
}

#[tokio::test(flavor = "multi_thread")]
async fn old_tickets_count_in_the_days_that_they_were_opened_and_solved() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    bring(&user, &[ticket(1), ticket(2)]).await;
    let report = async |to: &str| {
        let report = user
            .call("reports_get", json!({ "days": 2, "to": to }))
            .await;
        json!([report["series"]["opened"], report["series"]["solved"]])
    };
    assert_eq!(report(DAY).await, json!([[0, 2], [0, 2]]));
    assert_eq!(report("").await, json!([[0, 0], [0, 0]]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_second_run_adds_what_is_new_and_keeps_what_the_team_did() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    let first = [ticket(1), ticket(2), ticket(3)];
    bring(&user, &first).await;
    assert!(
        upload(
            &user,
            zendesk(address(&user), &first).path(),
            Rules::default()
        )
        .unwrap()
        .1
        .changes_nothing()
    );

    let id = stored::<Ticket>(&user)[1].id;
    user.write(
        "ticket_update",
        json!({ "id": id, "body": { "priority": "low" } }),
    )
    .await;
    open_ticket_from(&user, "new@example.com").await;
    let reopened = |id| {
        let mut ticket = ticket(id);
        ticket["status"] = "open".into();
        ticket["updated_at"] = format!("{DAY}T15:00:00Z").into();
        ticket["comments"].as_array_mut().unwrap().push(comment(
            id * 10 + 3,
            7,
            true,
            "15:00",
            "Again.",
        ));
        ticket
    };
    let second = bring(&user, &[reopened(1), reopened(2), ticket(3), ticket(4)]).await;
    assert_eq!(second.tickets, [1, 2, 1]);
    assert!(
        second.warnings.contains("both here and in the source"),
        "{}",
        second.warnings
    );
    assert_eq!(read(&user, 0).await["status"], "open");
    assert_eq!(read(&user, 1).await["priority"], "low");
    assert_eq!(
        thread(&user, 1).await[2..],
        ["We send a **new** one.", "Again."]
    );
    assert_eq!(numbers(&user), [1, 2, 3, 4, 5]);
    assert_eq!(read(&user, 4).await["fields"]["earlier_number"], "4");

    // The older files take nothing back.
    assert!(
        upload(
            &user,
            zendesk(address(&user), &first).path(),
            Rules::default()
        )
        .unwrap()
        .1
        .changes_nothing()
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn an_import_is_undone_whole_and_can_be_made_again() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    let records = || Tables::of(&desk, &user).0.remove("records");
    let before = records();
    let imported = bring(&user, &[ticket(1), ticket(2)]).await;
    undo(&user, &imported).await;
    assert_eq!(records(), before);
    assert_eq!(
        bring(&user, &[ticket(1), ticket(2)]).await.tickets,
        [2, 0, 0]
    );
    assert_eq!(numbers(&user), [1, 2]);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_erased_customer_does_not_come_back() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    // An import that was undone is still in the journal.
    undo(&user, &bring(&user, &[ticket(1)]).await).await;
    bring(&user, &[ticket(1)]).await;
    user.write(
        "ticket_delete",
        json!({ "id": stored::<Ticket>(&user)[0].id, "wholeCustomer": true }),
    )
    .await;
    assert_eq!(bring(&user, &[ticket(1)]).await.tickets, [0, 0, 1]);
    assert_eq!(
        (
            stored::<Ticket>(&user).len(),
            stored::<Contact>(&user).len()
        ),
        (0, 0)
    );
    let left = format!("{:?}", Tables::of(&desk, &user).0);
    assert!(!left.contains("pat@harbour") && !left.contains("leaks"));
}

#[tokio::test(flavor = "multi_thread")]
async fn two_uploads_of_one_source_and_a_ticket_in_between_double_nothing() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    let source = zendesk(address(&user), &[ticket(1), ticket(2)]);
    let uploads = [(); 2].map(|()| upload(&user, source.path(), Rules::default()).unwrap().0);
    open_ticket_from(&user, "new@example.com").await;
    for id in uploads {
        apply(&user, id).await;
    }
    assert_eq!(numbers(&user), [1, 3, 2]);
    assert_eq!(thread(&user, 1).await.len(), 3);
    assert_eq!(stored::<desk::tickets::macros::Macro>(&user).len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn another_node_finishes_an_import_of_many_parts() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    let tickets: Vec<_> = (1..=120).map(ticket).collect();
    let (id, _) = upload(
        &user,
        zendesk(address(&user), &tickets).path(),
        Rules::default(),
    )
    .unwrap();
    let started = user
        .engine
        .act::<Import>(&user.person, "start", json!({ "uploadId": id }))
        .await
        .unwrap();
    let finished = desk
        .node()
        .finish(user.person.tenant.id, started.id.number, |_| {})
        .await
        .unwrap();
    assert_eq!(finished.result.unwrap()["tickets"]["created"], 120);
    assert_eq!(numbers(&user), Vec::from_iter(1..=120));
    assert_eq!(stored::<desk::tickets::Message>(&user).len(), 240);
}

#[tokio::test(flavor = "multi_thread")]
async fn only_an_admin_in_person_imports_tickets() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    let editor = user.colleague(Role::Editor).await;
    let source = zendesk(address(&user), &[ticket(1)]);
    assert_eq!(
        upload(&editor, source.path(), Rules::default())
            .unwrap_err()
            .code,
        Code::Forbidden
    );
    let (id, _) = upload(&user, source.path(), Rules::default()).unwrap();
    let arguments = json!({ "uploadId": id });
    let refusal = editor
        .engine
        .act::<Import>(&editor.person, "start", arguments.clone())
        .await
        .unwrap_err();
    assert_eq!(refusal.code, Code::Forbidden);
    user.refused(
        Code::Conflict,
        "mcp_preview",
        user.previewing("knowledge_import", arguments),
    )
    .await;

    let operation = json!({ "operationId": apply(&user, id).await.id.to_string() });
    assert!(editor.attempt("mcp_operation", operation).await.is_err());
}

#[tokio::test(flavor = "multi_thread")]
async fn what_does_not_fit_is_kept_in_fields_and_notes() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    let mut odd = ticket(1);
    odd["tags"] = json!(["x".repeat(60)]);
    odd["comments"] = json!([comment(1, 7, true, "09:00", &"word ".repeat(4000))]);
    odd["comments"][0]["attachments"] =
        json!([{ "file_name": "a.pdf", "content_url": "https://old.example/a.pdf" }]);
    let source = zendesk("ann@example.com", &[odd]);
    let imported = import_path(&user, source.path(), Rules::default()).await;
    assert!(
        imported.warnings.contains("only its address") && imported.warnings.contains("invite them")
    );
    assert_eq!(
        stored::<Ticket>(&user)[0].fields["earlier_assignee"],
        "Ann Agent"
    );
    let messages = stored::<desk::tickets::Message>(&user);
    assert_eq!(
        messages
            .iter()
            .map(|it| it.text.matches("word").count())
            .collect::<Vec<_>>(),
        [3000, 1000]
    );
    let notes: String = stored::<desk::tickets::Note>(&user)
        .into_iter()
        .map(|it| it.value.text)
        .collect();
    assert!(
        notes.contains("https://old.example/a.pdf") && notes.contains(&"x".repeat(60)),
        "{notes}"
    );
    assert!(
        upload(&user, source.path(), Rules::default())
            .unwrap()
            .1
            .changes_nothing()
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_table_with_a_row_for_each_message_reads_the_same_when_it_is_saved_again() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    let table = "Ticket ID,Subject,Status,Requester email,Author email,Message,Message date,Public\n\
        7,Valve,Solved,pat@example.com,pat@example.com,It leaks.,2024-03-04 09:00:41,\n\
        7,Valve,Solved,pat@example.com,ann@example.com,A known fault.,2024-03-04 09:30:12,\n\
        7,Valve,Solved,pat@example.com,ann@example.com,\"We send one,\ntoday.\",2024-03-04 10:00:05,yes\n";
    assert_eq!(import(&user, &[("t.csv", table)]).await.tickets, [1, 0, 0]);
    assert_eq!(
        thread(&user, 0).await,
        ["It leaks.", "[A known fault.]", "We send one,\ntoday."]
    );

    let saved = [":41", ":12", ":05"]
        .iter()
        .fold(table.to_owned(), |text, seconds| text.replace(seconds, ""));
    import(
        &user,
        &[(
            "copy.csv",
            &format!("\u{feff}{}", saved.replace('\n', "\r\n")),
        )],
    )
    .await;
    assert_eq!((numbers(&user), thread(&user, 0).await.len()), (vec![7], 3));

    // Another desk has a ticket 7 too.
    assert_eq!(
        import(&user, &[("t.csv", &table.replace("2024-", "2022-"))])
            .await
            .tickets,
        [1, 0, 0]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_table_keeps_every_row_and_its_line_whatever_its_lines_end_in() {
    let desk = Desk::new();
    for end in ["\n", "\r\n", "\r"] {
        let user = desk.tenant().await;
        let rows = [
            "Ticket ID,Subject,Email,Created at",
            "7.0,Valve,pat@example.com,2024-03-04",
            "8.0,Tap,kim@example.com,2024-03-05",
            "Total: 2",
        ];
        let refusal = |text: &str| {
            upload(&user, folder(&[("t.csv", text)]).path(), Rules::default())
                .unwrap_err()
                .message
        };
        assert!(refusal(rows[0]).contains("no tickets"));
        assert!(refusal(&rows.join(end).replace("2024-03-05", "soon")).contains("line 3"));
        let warnings = import(&user, &[("t.csv", &rows.join(end))]).await.warnings;
        assert!(warnings.contains("was left out") && warnings.contains("without their messages"));
        assert_eq!(numbers(&user), [7, 8]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_mailbox_gives_a_ticket_for_each_conversation() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    let team = address(&user);
    let mail = |id: u32, from: &str, to: &str, rest: &str| {
        let answers = if id > 1 { "References: <1@x>\n" } else { "" };
        format!(
            "From {from} Mon Mar  4 09:00:00 2024\nMessage-ID: <{id}@x>\n{answers}Date: Mon, 4 Mar 2024 09:0{id}:00 +0000\n\
             From: {from}\nTo: {to}\nSubject: Valve\n{rest}\n\n"
        )
    };
    let attached = "Content-Type: multipart/mixed; boundary=b\n\n--b\n\nIt leaks.\n--b\n\
        Content-Disposition: attachment; filename=log.txt\n\nDrip.\n--b--";
    let mails = [
        mail(1, "pat@harbour.example", team, attached),
        mail(2, team, "boss@example.com", "\nA known fault."),
        mail(3, team, "pat@harbour.example", "\nWe send one."),
    ];
    assert_eq!(
        import(&user, &[("old.mbox", &mails.concat())])
            .await
            .tickets,
        [1, 0, 0]
    );
    assert_eq!(
        thread(&user, 0).await,
        ["It leaks.", "[A known fault.]", "We send one."]
    );
    let first = &stored::<desk::tickets::Message>(&user)[0];
    let file = |cx: &engine::Context<'_>| {
        desk::tickets::Attachment::open(first.ticket, first.id, 0, cx)?
            .1
            .whole(cx)
    };
    assert_eq!(user.engine.read(&user.person, file).unwrap(), b"Drip.");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_row_of_sums_is_no_ticket() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    let table = "Ticket ID,Subject,Email,Created at,Amount\n7,Valve,pat@example.com,2024-03-04,5\nTotal,,,,5\n";
    let imported = import(&user, &[("t.csv", table)]).await;
    assert!(imported.warnings.contains("was left out"));
    assert_eq!(numbers(&user), [7]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_mailbox_tells_customers_from_the_team() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    let team = address(&user);
    let mail = |id: u32, from: &str, to: &str, header: &str| {
        format!(
            "From {from} Mon Mar  4 09:00:00 2024\nMessage-ID: <{id}@x>\nDate: Mon, 4 Mar 2024 09:0{id}:00 +0000\n\
             From: {from}\nTo: {to}\n{header}\nSubject: Valve\n\nMail {id}.\n\n"
        )
    };
    let everybody = format!("pat@harbour.example, {team}");
    let mails = [
        mail(1, "pat@harbour.example", team, "Cc: kim@harbour.example"),
        mail(2, "kim@harbour.example", &everybody, "References: <1@x>"),
        mail(3, team, "pat@harbour.example", "References: <1@x>"),
        mail(4, team, team, "Reply-To: lou@example.org"),
        mail(
            5,
            team,
            "lou@example.org",
            "References: <4@x>\nAuto-Submitted: auto-replied",
        ),
    ];
    import(&user, &[("old.mbox", &mails.concat())]).await;
    let answered = read(&user, 0).await;
    assert_eq!(
        json!([0, 1, 2].map(|place| &answered["messages"][place]["author"])),
        json!(["customer", "customer", "agent"])
    );
    let waiting = read(&user, 1).await;
    assert_eq!(
        [&waiting["email"], &waiting["status"]],
        ["lou@example.org", "open"]
    );
    assert_eq!(thread(&user, 1).await, ["Mail 4.", "[Mail 5.]"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_assignee_is_found_by_a_name_that_only_one_member_has() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    let mut ids = Vec::new();
    for (place, name) in ["Ann Agent", "Bo Twin", "Bo Twin"].iter().enumerate() {
        let body =
            json!({ "email": format!("{place}@example.com"), "name": name, "role": "agent" });
        let mut invited = user
            .write("team_save_member", json!({ "body": body }))
            .await;
        ids.push(invited["result"]["id"].take());
    }
    let table = "Ticket ID,Subject,Email,Assignee\n7,Valve,pat@example.com,ann agent\n8,Tap,pat@example.com,Bo Twin\n";
    import(&user, &[("t.csv", table)]).await;
    let tickets = stored::<Ticket>(&user);
    assert_eq!(json!(tickets[0].assignee.unwrap()), ids[0]);
    assert_eq!(tickets[1].assignee, None);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_warning_names_the_assignee_and_why_they_get_no_ticket() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    let editor = user.colleague(model::Role::Editor).await;
    let mut open = ticket(1);
    open["status"] = "open".into();
    for (email, cause) in [
        ("ann@example.com", "is not in the team"),
        (
            address(&editor),
            "has the role \"editor\", which cannot take tickets",
        ),
    ] {
        let source = zendesk(email, std::slice::from_ref(&open));
        let (_, plan) = upload(&user, source.path(), Rules::default()).unwrap();
        let warnings = format!("{:?}", plan.warnings);
        let expected = format!("Ann Agent ({email}), {cause}");
        assert!(
            plan.warnings
                .iter()
                .any(|it| it.message.contains(&expected)),
            "{warnings}"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_first_fetch_leaves_room_for_the_numbers_that_its_desk_has_yet_to_give() {
    let desk = Desk::new();
    for (is_fetched, expected) in [(true, [1, 2, 2000, 3, 2001]), (false, [1, 2, 3, 4, 5])] {
        let user = desk.tenant().await;
        for (tickets, is_first) in [(vec![ticket(1), ticket(2)], true), (vec![ticket(3)], false)] {
            let source = zendesk(address(&user), &tickets);
            if is_fetched {
                let state = json!({
                    "root": "https://acme.zendesk.com", "name": "Zendesk", "wanted": transfer::connectors::Wanted::Everything,
                    "queue": [], "began_at": "2021-03-04T05:06:07Z", "has_gaps": false, "pages": 0, "bytes": 0,
                    "notes": [], "notes_left_out": 0,
                });
                fs::write(source.path().join(".fetch.json"), state.to_string()).unwrap();
            }
            let (id, plan) = upload(&user, source.path(), Rules::default()).unwrap();
            assert_eq!(plan.desk.gap_notice().is_some(), is_fetched && is_first);
            apply(&user, id).await;
            crate::tickets::open_ticket_from(&user, "a@example.com").await;
        }
        let numbers: Vec<_> = stored::<Ticket>(&user).iter().map(|it| it.number).collect();
        assert_eq!(numbers, expected);
    }
}

//! The query language, as `ticket_list` takes it.

use model::{Code, Role, Time};

use super::*;

pub(super) async fn found(user: &User, query: &str) -> Vec<Id> {
    listed(user, json!({ "query": query, "limit": 100 })).await
}

pub(super) async fn save(user: &User, kind: &str, body: Value) -> Id {
    let done = user
        .write("workflow_save", json!({ "kind": kind, "body": body }))
        .await;
    serde_json::from_value(done["result"]["id"].clone()).unwrap()
}

pub(super) async fn set_due(user: &User, id: Id, due: Option<Time>) {
    let tables = user.engine.bookkeeping(&user.person);
    tables
        .write(move |it| it.set_ticket_due(id, due))
        .await
        .unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn every_filter_picks_its_tickets() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    let group = save(&user, "group", json!({ "title": "Second line" })).await;
    save(
        &user,
        "field",
        json!({ "title": "Seats", "type": "number" }),
    )
    .await;
    save(&user, "field", json!({ "title": "Paid", "type": "tick" })).await;
    let old = open(&user, json!({ "email": "Pat@Shop.example" })).await;
    desk.advance(10 * 86_400);
    let new = open(&user, json!({ "channel": "chat" })).await;
    let me = user.person.account().unwrap().0;
    let changes = json!({
        "priority": "urgent", "tags": ["late parcel"], "assigneeId": me, "groupId": group.0, "status": "pending",
        "fields": { "seats": 1.5, "paid": true },
    });
    triage(&user, old, changes).await;
    set_due(&user, old, Some(Time(user.engine.now().0 + 3_600_000))).await;
    let by_address = format!("assignee:{}", email(&user).to_uppercase());
    let only_old = [
        "status:pending,solved",
        "Priority:URGENT",
        "tag:\"Late parcel\"",
        "tag:*",
        "assignee:me",
        &by_address,
        "group:\"second line\"",
        "from:pat@shop.example",
        "from:@shop.example",
        "channel:form",
        "field.seats:1.50",
        "field.Paid:yes",
        "field.seats:*",
        "created:>7d",
        "created:<yesterday",
        "due:<2h",
        "due:>now",
    ];
    for query in only_old {
        assert_eq!(found(&user, query).await, [old], "{query}");
        assert_eq!(
            found(&user, &format!("parcel -{query}")).await,
            [new],
            "{query}"
        );
    }
    for query in [
        "assignee:none",
        "group:none",
        "due:none",
        "field.paid:no",
        "created:<7d",
        "created:today",
    ] {
        assert_eq!(found(&user, query).await, [new], "{query}");
    }
    assert_eq!(found(&user, "rating:none").await, [new, old]);
    assert_eq!(found(&user, "rating:good,bad").await, []);
    assert_eq!(
        listed(&user, json!({ "since": user.engine.now() })).await,
        [new]
    );

    let wrong = [
        ("status:closed", "open, pending"),
        ("assignee:sam", "me or none"),
        ("group:sales", "Second line"),
        ("field.plan:pro", "seats"),
        ("field.seats:many", "a number"),
        ("created:<soon", "<7d"),
    ];
    for (query, advice) in wrong {
        let error = user
            .refused(
                Code::InvalidArguments,
                "ticket_list",
                json!({ "query": query }),
            )
            .await;
        assert!(error.message.contains(advice), "{query}: {error:?}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn phrases_and_numbers_are_found_however_they_are_spelt() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    let spaced = "Call +1 (555) 010-0199 about ORD-55120. I was charged twice today.";
    let spaced = open(&user, json!({ "text": spaced })).await;
    let joined = "5550100199, ord55120. Charged twice, and twice today 返金をお願いします";
    let joined = open(&user, json!({ "text": joined })).await;
    for query in [
        "5550100199",
        "(555) 010-0199",
        "555.010.0199",
        "ORD55120",
        "ord-55120",
        "55120",
        "\"charged twice\"",
    ] {
        assert_eq!(found(&user, query).await, [joined, spaced], "{query}");
    }
    assert_eq!(found(&user, "“Charged twice today”").await, [spaced]);
    assert_eq!(found(&user, "-\"charged twice today\"").await, [joined]);
    assert_eq!(found(&user, "\"お願い\"").await, [joined]);
    assert_eq!(found(&user, "wombat,call").await, [spaced]);
    for query in [
        "\"twice charged\"",
        "\"charge\"",
        "harged",
        "5550100198",
        "?!",
    ] {
        assert_eq!(found(&user, query).await, [], "{query}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn waiting_counts_from_the_first_unanswered_message_and_a_cursor_outlives_its_ticket() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    let mut ids = Vec::new();
    for _ in 0..4 {
        ids.push(open(&user, json!({})).await);
        desk.advance(60);
    }
    let [answered, solved, nagging, quiet] = ids[..] else {
        unreachable!()
    };
    user.write("ticket_reply", saying(answered, "Soon.")).await;
    triage(&user, solved, json!({ "status": "solved" })).await;
    write(&user, nagging, &"Hello?\n".repeat(100)).await;
    assert_eq!(
        listed(&user, json!({ "sort": "waiting" })).await,
        [nagging, quiet, answered, solved]
    );

    let first = user
        .call("ticket_list", json!({ "sort": "waiting", "limit": 1 }))
        .await;
    let excerpt = first["items"][0]["excerpt"].as_str().unwrap();
    assert!(
        excerpt.starts_with("Hello? Hello?")
            && excerpt.ends_with('…')
            && excerpt.chars().count() <= 500
    );
    triage(&user, nagging, json!({ "status": "spam" })).await;
    let mut next = json!({ "sort": "waiting", "limit": 1, "cursor": first["nextCursor"] });
    assert_eq!(
        user.call("ticket_list", next.clone()).await["items"][0]["id"],
        json!(quiet)
    );
    next["sort"] = "due".into();
    user.refused(Code::InvalidArguments, "ticket_list", next)
        .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn spam_and_merged_tickets_stay_out_and_a_merged_tickets_words_find_its_conversation() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    let main = open(&user, json!({})).await;
    let part = open(&user, json!({ "text": "A wombat ate it" })).await;
    let spam = open(&user, json!({})).await;
    triage(&user, spam, json!({ "status": "spam" })).await;
    let merge = triage(&user, part, json!({ "mergeInto": main.0 })).await;
    user.write("ticket_add_note", saying(part, "Or a numbat"))
        .await;
    for query in [
        "",
        "-status:solved",
        "wombat",
        "numbat",
        "\"wombat ate it\"",
    ] {
        assert_eq!(found(&user, query).await, [main], "{query}");
    }
    assert_eq!(found(&user, "status:spam,merged").await, [spam, part]);
    assert_eq!(found(&user, "#2").await, [part]);
    assert_eq!(listed(&user, json!({ "status": "spam" })).await, [spam]);
    user.write("mcp_undo", json!({ "operationId": merge["operationId"] }))
        .await;
    assert_eq!(found(&user, "wombat,numbat").await, [part]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_shared_view_counts_for_whoever_looks_and_a_personal_one_is_nobody_elses() {
    let desk = Desk::new();
    let admin = desk.tenant().await;
    let agent = admin.colleague(Role::Agent).await;
    let ticket = open(&admin, json!({})).await;
    triage(
        &admin,
        ticket,
        json!({ "assigneeId": agent.person.account().unwrap().0 }),
    )
    .await;
    let group = save(&admin, "group", json!({ "title": "Sales" })).await;
    save(
        &admin,
        "view",
        json!({ "title": "Mine", "query": "assignee:me", "sort": "waiting" }),
    )
    .await;
    let body = json!({ "title": "Wombats", "query": "wombat group:sales", "personal": true });
    let saved = agent
        .propose("workflow_save", json!({ "kind": "view", "body": body }))
        .await;
    assert_eq!(saved["status"], "succeeded");
    admin
        .write("workflow_delete", json!({ "kind": "group", "id": group }))
        .await;

    let views = async |user: &User| user.call("workflow_list", json!({ "kind": "view" })).await;
    let [theirs, own] = [views(&admin).await, views(&agent).await];
    assert_eq!([&theirs["total"], &theirs["items"][0]["count"]], [1, 0]);
    assert_eq!([&own["total"], &own["items"][0]["count"]], [2, 1]);
    assert!(
        own["items"][1]["problem"]
            .as_str()
            .unwrap()
            .contains("no group")
    );

    let log = admin
        .call("logs_list_operations", json!({}))
        .await
        .to_string();
    assert!(
        log.contains("Personal") && !log.to_lowercase().contains("wombat"),
        "{log}"
    );
    let delete = json!({ "kind": "view", "id": saved["result"]["id"] });
    admin
        .refused(
            Code::NotFound,
            "mcp_preview",
            admin.previewing("workflow_delete", delete),
        )
        .await;
    let undo = admin.previewing("mcp_undo", json!({ "operationId": saved["operationId"] }));
    admin.refused(Code::Forbidden, "mcp_preview", undo).await;
    let bad = json!({ "kind": "view", "body": { "title": "Bad", "query": "status:closed" } });
    admin
        .refused(
            Code::InvalidArguments,
            "mcp_preview",
            admin.previewing("workflow_save", bad),
        )
        .await;
}

/// Enough tickets that sizes are estimated, a word's start has too many completions, and counts reach their cap.
#[tokio::test(flavor = "multi_thread")]
async fn many_tickets_are_listed_in_order_and_only_counts_that_are_not_kept_stop() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    let batch = async |steps: Vec<Value>| {
        user.write("mcp_batch", json!({ "title": "Many", "steps": steps }))
            .await
    };
    for third in [0..350, 350..700, 700..1050] {
        let create = |number: usize| {
            let text = format!(
                "refund{} wa{number}x wb{number}x",
                ["", "s", "ed"][number % 3]
            );
            json!({ "tool": "ticket_create", "arguments": { "body": { "subject": "Call", "text": text } } })
        };
        let created = batch(third.map(create).collect()).await;
        let steps = created["result"]["steps"].as_array().unwrap();
        let ids: Vec<_> = steps.iter().map(|step| &step["result"]["id"]).collect();
        batch(vec![json!({ "tool": "ticket_update", "ids": ids, "arguments": { "body": { "tags": ["many"] } } })]).await;
    }
    let numbers = |page: &Value| -> Vec<u64> {
        let items = page["items"].as_array().unwrap();
        items
            .iter()
            .map(|item| item["number"].as_u64().unwrap())
            .collect()
    };
    for (query, total) in [
        ("tag:many assignee:none", 1050),
        ("priority:normal,high status:open", 1050),
        ("-priority:low,high", 1050),
        ("refund", 1000),
        ("w", 500),
        ("tag:many created:<1d call", 1000),
    ] {
        for (sort, expected) in [("newest", [1048, 1047]), ("priority", [3, 4])] {
            let mut asking = json!({ "query": query, "sort": sort, "limit": 2 });
            asking["cursor"] = user.call("ticket_list", asking.clone()).await["nextCursor"].take();
            let page = user.call("ticket_list", asking).await;
            assert_eq!(numbers(&page), expected, "{query} by {sort}");
            assert!(page["total"].as_u64().unwrap() >= total, "{query}");
            assert_eq!(page["totalIsCapped"] == true, total < 1050, "{query}");
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_view_follows_a_group_that_is_renamed() {
    let desk = Desk::new();
    let admin = desk.tenant().await;
    let group = save(&admin, "group", json!({ "title": "Sales" })).await;
    let query = "assignee:me group:sales,none";
    save(&admin, "view", json!({ "title": "Ours", "query": query })).await;
    let view =
        async || admin.call("workflow_list", json!({ "kind": "view" })).await["items"][0].clone();
    assert!(view().await.to_string().contains(query));

    let listed = admin
        .call("workflow_list", json!({ "kind": "group" }))
        .await;
    let renaming = json!({
        "kind": "group", "id": group, "baseRevision": listed["items"][0]["revision"], "body": { "title": "Key accounts" },
    });
    admin.write("workflow_save", renaming).await;
    save(&admin, "group", json!({ "title": "Sales" })).await;
    let view = view().await;
    assert_eq!(view["count"], 0);
    assert!(
        view.to_string()
            .contains(r#"assignee:me group:\"Key accounts\",none"#),
        "{view}"
    );
}

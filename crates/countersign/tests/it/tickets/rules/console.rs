//! The builder, the list and a rule's history.

use super::*;

const EDIT: &str = "/workflow/rules/edit";

async fn rules(user: &User) -> Vec<Value> {
    let mut all = user.call("workflow_list", json!({ "kind": "rule" })).await;
    serde_json::from_value(all["items"].take()).unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn the_builder_writes_the_query_and_keeps_what_was_typed() {
    let desk = Desk::new();
    let admin = desk.tenant().await;
    let mut browser = Browser::of(&admin).await;
    open(
        &admin,
        json!({ "subject": "<i>Bill</i>", "text": "I was charged twice" }),
    )
    .await;
    open(&admin, json!({})).await;
    let mut form = vec![
        ("title", "Money"),
        ("event", "ticket.opened"),
        ("if.words", "refund, charged twice, -tag:x"),
        ("if.priority", "low"),
        ("if.priority", "urgent"),
        ("not.priority", "on"),
    ];
    let trial = browser
        .get(&format!(
            "/workflow/rules/trial?{}",
            crate::access::http::encode(&form)
        ))
        .await
        .text;
    assert!(
        trial.contains("1 ticket<") && trial.contains("Bill") && !trial.contains("<i>"),
        "{trial}"
    );

    let refused = browser.post(EDIT, &form).await;
    assert!(
        refused.text.contains("Choose something for the rule"),
        "{}",
        refused.text
    );
    assert_eq!(refused.value_of("if.words"), form[2].1);
    form.push(("priority", "high"));
    assert_eq!(browser.post(EDIT, &form).await.status, 303);
    let saved = rules(&admin).await.remove(0);
    assert_eq!(
        saved["query"],
        r#"refund,"charged twice","-tag:x" -priority:low,urgent"#
    );

    let list = browser.get("/workflow/rules").await.text;
    assert!(
        list.contains("The conversation mentions refund or")
            && list.contains("Priority is not low or urgent")
    );

    let id = saved["id"].as_str().unwrap();
    amend(
        &admin,
        "rule",
        &saved["id"],
        json!({ "title": "Theirs", "query": "tag:a created:>7d tag:b tag:c" }),
    )
    .await;
    form.extend([("id", id), ("revision", "1")]);
    assert!(
        browser
            .post(EDIT, &form)
            .await
            .text
            .contains("Somebody saved this version")
    );
    let page = browser.get(&format!("{EDIT}?id={id}")).await;
    assert_eq!(page.value_of("if.more_tags"), "b");
    assert_eq!(page.value_of("if.query"), "created:&#62;7d tag:c");
}

#[tokio::test(flavor = "multi_thread")]
async fn moving_a_rule_changes_which_has_the_last_word() {
    let desk = Desk::new();
    let admin = desk.tenant().await;
    let first = rule(&admin, "opened", "", json!({ "priority": "low" })).await;
    let second = rule(&admin, "opened", "", json!({ "priority": "high" })).await;
    let order = [
        ("id", second.as_str().unwrap()),
        ("before", first.as_str().unwrap()),
    ];
    assert_eq!(
        Browser::of(&admin)
            .await
            .post("/workflow/rules", &order)
            .await
            .status,
        303
    );
    assert_eq!(
        get(&admin, open(&admin, json!({})).await).await["priority"],
        "low"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_periods_changes_are_undone_together_apart_from_what_people_changed_since() {
    let desk = Desk::new();
    let admin = desk.tenant().await;
    let mut browser = Browser::of(&admin).await;
    let id = rule(
        &admin,
        "opened",
        "",
        json!({ "priority": "urgent", "addTags": ["hot"] }),
    )
    .await;
    rule(
        &admin,
        "updated",
        "-tag:hot",
        json!({ "addTags": ["cold"] }),
    )
    .await;
    let mut tickets = Vec::new();
    for _ in 0..4 {
        tickets.push(open(&admin, json!({})).await);
        desk.advance(HOUR);
    }
    triage(&admin, tickets[2], json!({ "priority": "low" })).await;
    let address = format!("/workflow/rules/{}", id.as_str().unwrap());
    let ticket_page = browser.get(&format!("/inbox/{}", tickets[0])).await.text;
    assert!(ticket_page.contains(&address) && ticket_page.contains("Priority: urgent"));
    admin
        .write("workflow_delete", json!({ "kind": "rule", "id": id }))
        .await;
    assert_eq!(
        browser
            .get(&address)
            .await
            .text
            .matches("Add tags: hot")
            .count(),
        4
    );

    let period = [("from", "2027-01-15T09:00"), ("to", "2027-01-15T10:00")];
    let version = browser.post(&address, &period).await.value_of("version");
    browser
        .post(
            "/activity/confirm",
            &[("version", &version), ("back", "/"), ("next", "/")],
        )
        .await;
    let mut states = Vec::new();
    for id in tickets {
        let ticket = get(&admin, id).await;
        states.push(json!([ticket["priority"], ticket["tags"]]));
    }
    let untouched = json!(["urgent", ["hot"]]);
    assert_eq!(
        states,
        [
            untouched.clone(),
            json!(["normal", null]),
            json!(["low", null]),
            untouched
        ]
    );
    assert!(
        browser
            .post(&address, &period)
            .await
            .text
            .contains("nothing to undo")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn many_runs_are_undone_as_a_job() {
    let desk = Desk::new();
    let admin = desk.tenant().await;
    let mut ids = Vec::new();
    for _ in 0..7 {
        ids.push(open(&admin, json!({})).await);
    }
    let id = rule(&admin, "updated", "", json!({ "priority": "urgent" })).await;
    let lowering = json!({ "tool": "ticket_update", "ids": ids, "arguments": { "body": { "priority": "low" } } });
    admin
        .write(
            "mcp_batch",
            json!({ "title": "Calm down", "steps": vec![lowering; 44] }),
        )
        .await;
    let undoing = admin
        .engine
        .write(&admin.person, "rule_undo", "undo", json!({ "id": id }))
        .await
        .unwrap();
    let waiting = json!({ "operationId": undoing.id.to_string(), "wait": 25 });
    desk.engine.run_due_tasks().await.unwrap();
    let ended = admin.call("mcp_operation", waiting).await;
    assert_eq!(ended["result"]["done"], 308, "{ended}");
    assert_eq!(
        listed(&admin, json!({ "query": "priority:low" }))
            .await
            .len(),
        7
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn the_trial_finds_late_tickets_that_were_answered_and_old_ones_that_are_idle() {
    let desk = Desk::new();
    let admin = desk.tenant().await;
    open(&admin, json!({})).await;
    desk.advance(40 * 24 * HOUR);
    save(&admin, "target", json!({ "firstReplyMinutes": 30 })).await;
    let late = open(&admin, json!({ "subject": "Answered late" })).await;
    desk.advance(HOUR);
    let prompt = open(&admin, json!({})).await;
    for id in [late, prompt] {
        admin.write("ticket_reply", saying(id, "Tomorrow")).await;
    }
    let mut browser = Browser::of(&admin).await;
    let address = "/workflow/rules/trial?event=ticket";
    let trial = browser.get(&format!("{address}.overdue")).await.text;
    assert!(
        trial.contains("1 ticket<") && trial.contains("Answered late"),
        "{trial}"
    );
    let body = json!({ "title": "Late", "event": "ticket.overdue", "set": { "priority": "high" } });
    let saving = json!({ "kind": "rule", "body": body });
    assert_eq!(admin.preview("workflow_save", saving).await["matches"], 1);

    let trial = browser.get(&format!("{address}.idle")).await.text;
    assert!(
        trial.contains("Of older ones") && trial.contains("<strong>1</strong>"),
        "{trial}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn the_trial_counts_only_tickets_that_were_changed_or_written_to_again() {
    let desk = Desk::new();
    let admin = desk.tenant().await;
    let answered = open(&admin, json!({})).await;
    let changed = open(&admin, json!({ "subject": "Retagged" })).await;
    let continued = open(&admin, json!({ "subject": "Continued" })).await;
    desk.advance(HOUR);
    admin.write("ticket_reply", saying(answered, "Soon")).await;
    triage(&admin, changed, json!({ "priority": "low" })).await;
    write(&admin, continued, "Any news?").await;
    let mut browser = Browser::of(&admin).await;
    for (event, subject) in [
        ("ticket.updated", "Retagged"),
        ("ticket.customer_wrote", "Continued"),
    ] {
        let address = format!("/workflow/rules/trial?event={event}");
        let trial = browser.get(&address).await.text;
        assert!(
            trial.contains("1 ticket<") && trial.contains(subject),
            "{trial}"
        );
        let body = json!({ "title": "Raise", "event": event, "set": { "priority": "high" } });
        let saving = json!({ "kind": "rule", "body": body });
        assert_eq!(admin.preview("workflow_save", saving).await["matches"], 1);
    }
}

use desk::translation::Translation;
use desk::{import::uploads, redirects};
use model::{Code, Role};
use store::Select;

use super::*;
use crate::support::Desk;

const SITE: [(&str, &str); 4] = [
    (
        "billing/cards.md",
        "---\ntitle: Cards\ndraft: false\n---\nSee [refunds](refunds.md#when). ![](card.gif)",
    ),
    (
        "billing/cards.de.md",
        "---\ntitle: Karten\ndraft: false\n---\nText",
    ),
    ("billing/refunds.md", "# Refunds\n\nThirty days."),
    ("billing/card.gif", PICTURE),
];

fn with_refunds(text: &str) -> [(&str, &str); 4] {
    [SITE[0], SITE[1], ("billing/refunds.md", text), SITE[3]]
}

#[tokio::test(flavor = "multi_thread")]
async fn a_source_is_imported_once_updated_in_place_and_undone() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    let first = import(&user, &SITE).await;
    assert_eq!((first.counts, first.warnings.as_str()), ([2, 0, 0], ""));
    let cards = article(&user, "Cards").await;
    let refunds = article(&user, "Refunds").await;
    let link = format!(
        "See [refunds](/articles/{}#when). ![](/files/",
        refunds["id"].as_str().unwrap()
    );
    assert!(
        cards["content"].as_str().unwrap().starts_with(&link),
        "{cards}"
    );
    assert_eq!(
        (&cards["status"], &refunds["status"]),
        (&json!("published"), &json!("draft"))
    );
    assert_eq!(
        user.call(
            "knowledge_get_article",
            json!({ "id": cards["id"], "locale": "de" })
        )
        .await["title"],
        "Karten"
    );
    assert!(
        upload(&user, folder(&SITE).path(), Rules::default())
            .unwrap()
            .1
            .changes_nothing()
    );

    let changed = with_refunds("# Refunds\n\nFourteen days.");
    let second = import(&user, &changed).await;
    assert_eq!(second.counts, [0, 1, 1]);
    undo(&user, &second).await;
    assert_eq!(article(&user, "Refunds").await["content"], "Thirty days.");
    let third = import(&user, &changed).await;
    assert_eq!(third.counts, [0, 1, 1], "an undo is not an edit");

    undo(&user, &third).await;
    undo(&user, &first).await;
    assert_eq!(articles(&user).await.len(), 0);
    assert_eq!(
        user.call("knowledge_get_categories", json!({})).await["total"],
        1
    );
    assert_eq!(import(&user, &SITE).await.counts, [2, 0, 0]);
    assert_eq!(article(&user, "Cards").await["content"], cards["content"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_edit_is_kept_unless_overwritten_and_publishing_is_no_edit() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    import(&user, &SITE).await;
    let cards = article(&user, "Cards").await;
    let id = article(&user, "Refunds").await["id"].take();
    user.write(
        "knowledge_update_article",
        json!({ "id": id, "body": { "status": "published" } }),
    )
    .await;
    user.write(
        "knowledge_update_article",
        json!({ "id": cards["id"], "body": { "status": "draft" } }),
    )
    .await;

    let changed = with_refunds("# Refunds\n\nFourteen days.");
    let kept = import(&user, &changed).await;
    assert_eq!(kept.counts, [0, 1, 1]);
    assert!(
        kept.warnings
            .contains("billing/cards.md: \"Cards\": skipped, since it was edited"),
        "{}",
        kept.warnings
    );
    assert_eq!(article(&user, "Refunds").await["status"], "published");
    assert_eq!(article(&user, "Cards").await["status"], "draft");

    let overwrite = Rules {
        overwrite: true,
        ..Rules::default()
    };
    assert_eq!(
        import_path(&user, folder(&changed).path(), overwrite)
            .await
            .counts,
        [0, 1, 1]
    );
    assert_eq!(article(&user, "Cards").await["status"], "published");
}

#[tokio::test(flavor = "multi_thread")]
async fn publishing_leaves_drafts_and_internal_articles_as_they_are() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    let sheet = folder(&[(
        "a.csv",
        "title,body,status,visibility\nOpen,a,,\nHeld,b,draft,\nStaff,c,,agents\n",
    )]);
    import_path(
        &user,
        sheet.path(),
        Rules {
            publish: true,
            ..Rules::default()
        },
    )
    .await;
    let states: Vec<_> = articles(&user)
        .await
        .iter()
        .map(|it| {
            json!([
                it["title"],
                it["status"],
                it["visibility"],
                it["categoryId"]
            ])
        })
        .collect();
    for state in [
        json!(["Open", "published", "public", 2]),
        json!(["Held", "draft", "public", 2]),
        json!(["Staff", "published", "internal", 2]),
    ] {
        assert!(states.contains(&state), "{states:?}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_dry_run_and_a_malformed_source_leave_nothing() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    let state = || {
        user.engine
            .read(&user.person, |cx| {
                Ok((cx.last_id()?, cx.last_seq()?, uploads::list(cx)?))
            })
            .unwrap()
    };
    let before = state();
    let site = folder(&SITE);
    let dry = Request {
        dry_run: true,
        ..request(site.path(), Rules::default())
    };
    let plan = prepare(&user.engine, &user.person, dry, &mut |_| {})
        .unwrap()
        .plan;
    assert_eq!(
        (
            plan.counts.created,
            plan.translations,
            plan.categories,
            plan.files,
            plan.public
        ),
        (2, 1, 1, 1, 1)
    );
    let refusal = upload(
        &user,
        folder(&[SITE[2], ("z.json", "[\n{]")]).path(),
        Rules::default(),
    )
    .unwrap_err();
    assert!(refusal.message.starts_with("z.json, line 2"), "{refusal}");
    assert_eq!(state(), before);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_assistants_import_is_previewed_whole_and_approved() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    let stranger = desk.tenant().await;
    let (id, _) = upload(
        &user,
        folder(&with_refunds("# Refunds\n\n[x](gone.md)")).path(),
        Rules::default(),
    )
    .unwrap();
    let arguments = json!({ "uploadId": id });
    stranger
        .refused(
            Code::NotFound,
            "mcp_preview",
            stranger.previewing("knowledge_import", arguments.clone()),
        )
        .await;
    let viewer = user.colleague(Role::Viewer).await;
    assert_eq!(
        upload(&viewer, folder(&SITE).path(), Rules::default())
            .unwrap_err()
            .code,
        Code::Forbidden
    );

    let preview = user.preview("knowledge_import", arguments.clone()).await;
    let kinds: Vec<_> = preview["changes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|change| &change["kind"])
        .collect();
    assert_eq!(
        kinds,
        ["category", "file", "article", "translation", "article"]
    );
    assert!(
        preview["warnings"][0].as_str().unwrap().contains("gone.md"),
        "{preview}"
    );
    let pending = user.propose("knowledge_import", arguments.clone()).await;
    assert_eq!(
        (&pending["status"], articles(&user).await.len()),
        (&json!("awaiting_approval"), 0)
    );
    assert_eq!(user.approve(&pending).await["result"]["created"], 2);
    user.refused(
        Code::Conflict,
        "mcp_preview",
        user.previewing("knowledge_import", arguments),
    )
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_long_import_is_for_a_person_and_any_node_finishes_it() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    let rows: String = (0..2001)
        .map(|number| format!("Article {number},Text\n"))
        .collect();
    let (id, _) = upload(
        &user,
        folder(&[("a.csv", &format!("title,body\n{rows}"))]).path(),
        Rules::default(),
    )
    .unwrap();
    let refusal = user
        .refused(
            Code::Conflict,
            "mcp_preview",
            user.previewing("knowledge_import", json!({ "uploadId": id })),
        )
        .await;
    assert!(
        refusal.message.ends_with(&format!("/import/{id}")),
        "{refusal}"
    );

    let started = user
        .engine
        .act::<Import>(&user.person, "long", json!({ "uploadId": id }))
        .await
        .unwrap();
    assert_eq!(started.status, Status::Running);
    desk.node().upkeep().await.unwrap();
    assert_eq!(
        user.call("knowledge_list_articles", json!({})).await["total"],
        2001
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn an_upload_expires() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    let (id, _) = upload(&user, folder(&SITE).path(), Rules::default()).unwrap();
    desk.advance(25 * 3600);
    uploads::sweep(&desk.engine).await.unwrap();
    assert!(
        desk.engine
            .read(&user.person, |cx| cx.upload(id, model::Time(0)))
            .unwrap()
            .is_none()
    );
    assert_eq!(import(&user, &SITE).await.counts, [2, 0, 0]);
}

#[tokio::test(flavor = "multi_thread")]
async fn old_addresses_lead_to_public_articles_only() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    let old = (
        "old.csv",
        "title,body,status,url\nHours,a,published,https://example.com/hc/en-us/articles/77-Hours",
    );
    import(&user, &[SITE[0], SITE[1], SITE[2], old]).await;
    let find = |path: &str| {
        let found = user.engine.read(&user.visitor(), |cx| {
            redirects::find(cx, path, None, desk::help::Readership::Anonymous)
        });
        match found.unwrap()? {
            redirects::Destination::Article(shown) => Some(shown.address("")),
            redirects::Destination::Home => Some("/".to_owned()),
            redirects::Destination::Contact => Some("/contact".to_owned()),
            _ => panic!("{path} leads to no article"),
        }
    };
    let id = async |title| {
        article(&user, title).await["id"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert_eq!(
        find("/billing/Cards/"),
        Some(format!("/articles/{}-cards", id("Cards").await))
    );
    assert_eq!(
        find("/de/billing/cards"),
        Some(format!("/de/articles/{}-karten", id("Cards").await))
    );
    assert_eq!(
        find("/hc/en-us/articles/77-Opening-times"),
        Some(format!("/articles/{}-hours", id("Hours").await))
    );
    assert_eq!(find("/billing/refunds"), None);
    assert_eq!(find("/hc/en-us/articles/78-Gone"), None);
    for form in [
        "/hc/en-us/requests/new",
        "/hc/requests/new",
        "/en/support/tickets/new",
    ] {
        assert_eq!(find(form).as_deref(), Some("/contact"));
    }
    assert_eq!(find("/hc/en-us/requests/12"), None);
    for overview in ["/hc/en-us", "/hc/en-us/sections/5-Billing"] {
        assert_eq!(find(overview).as_deref(), Some("/"));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_translation_that_states_no_status_is_not_published_with_an_article_that_does() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    let site = folder(&[
        ("a.md", "---\ndraft: false\n---\n# A\nText"),
        ("a.de.md", "# Ah\nText"),
    ]);
    let is_held = || {
        user.engine
            .read(&user.person, |cx| cx.list(&Select::<Translation>::all()))
            .unwrap()[0]
            .draft
    };
    import_path(&user, site.path(), Rules::default()).await;
    assert!(is_held());
    import_path(
        &user,
        site.path(),
        Rules {
            publish: true,
            ..Rules::default()
        },
    )
    .await;
    assert!(!is_held());
}

#[tokio::test(flavor = "multi_thread")]
async fn what_is_cut_to_the_products_limits_is_listed() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    let category = "é".repeat(201);
    let rows: String = (100..202)
        .map(|region| format!("1,A,a,{category},de-{region}\n"))
        .collect();
    let warnings = import(
        &user,
        &[("a.csv", &format!("id,title,body,category,locale\n{rows}"))],
    )
    .await
    .warnings;
    assert!(warnings.contains("was cut to 200 characters"), "{warnings}");
    assert!(
        warnings.contains("de-201 was left out: an article has at most 100"),
        "{warnings}"
    );
    assert_eq!(
        user.engine
            .read(&user.person, |cx| cx.count(&Select::<Translation>::all()))
            .unwrap(),
        100
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn an_export_keeps_signed_in_readers_tags_descriptions_and_icons() {
    let desk = Desk::new();
    let user = desk.tenant().await;
    let own = json!({ "visibility": "signed_in", "tags": ["C#: how", "2027"], "description": "Say \"hi\"" });
    user.article(own.clone()).await;
    let category = json!({ "id": 2, "body": { "name": "Parcels", "icon": "📦" } });
    user.write("knowledge_update_category", category).await;
    let exported = tempfile::tempdir().unwrap();
    desk::export::write_folder(&desk.engine, &user.person, exported.path(), |_, _| {}).unwrap();

    let other = desk.tenant().await;
    import_path(&other, exported.path(), Rules::default()).await;
    let found = article(&other, "Refunds").await;
    for (field, value) in own.as_object().unwrap() {
        assert_eq!(&found[field], value);
    }
    let categories = other.call("knowledge_get_categories", json!({})).await;
    assert!(categories.to_string().contains("📦"));
}

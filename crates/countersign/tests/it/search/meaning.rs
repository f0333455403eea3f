use std::time::Duration;

use desk::search::Searcher;
use engine::Registry;
use search::{Models, Source};
use serde_json::{Value, json};

use super::{found, mock::Mock};
use crate::support::{Desk, User};

/// Knows that refunds are money back, fails on "broken", and finds all else unrelated.
fn embeddings(request: &Value) -> Option<Value> {
    let item = |(index, text): (usize, &Value)| {
        let text = text.as_str()?.to_lowercase();
        let mut embedding = vec![0; 200];
        embedding[if text.contains("refund") || text.contains("money back") {
            0
        } else {
            1 + text.len() % 199
        }] = 1;
        (!text.contains("broken")).then(|| json!({ "index": index, "embedding": embedding }))
    };
    Some(
        json!({ "data": request["input"].as_array()?.iter().enumerate().map(item).collect::<Option<Vec<_>>>()? }),
    )
}

fn install(mock: &Mock, registry: &mut Registry) {
    registry.service(Searcher::new(
        None,
        Some(Models::new(Source::Endpoint(mock.endpoint.clone()))),
    ));
}

async fn settle(user: &User, until: Option<u64>) {
    while user.call("knowledge_search", json!({ "query": "" })).await["indexing"].as_u64() != until
    {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn meaning_is_searched_and_only_changed_passages_are_embedded_again() {
    let mock = Mock::start(embeddings).await;
    let desk = Desk::with(|registry, _| install(&mock, registry));
    desk::search::start(&desk.engine);
    let user = desk.tenant().await;
    let id =
        user.article(json!({ "content": format!("{}\n\nAsk within 30 days.", "We pay it back. ".repeat(31)) })).await;
    settle(&user, None).await;
    assert_eq!(
        found(&user, "my money back").await,
        std::slice::from_ref(&id)
    );
    assert_eq!(
        user.call(
            "knowledge_search",
            json!({ "query": "money", "mode": "keyword" })
        )
        .await["total"],
        0
    );

    mock.take_requests();
    user.write(
        "knowledge_update_article",
        json!({ "id": id, "edits": [{ "find": "30", "replace": "14" }] }),
    )
    .await;
    settle(&user, None).await;
    assert_eq!(
        mock.take_requests(),
        [json!({ "model": "test", "input": ["Refunds\nAsk within 14 days."] })]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_failing_model_leaves_keywords_and_other_documents_working() {
    let mock = Mock::start(embeddings).await;
    let desk = Desk::with(|registry, _| install(&mock, registry));
    desk::search::start(&desk.engine);
    let user = desk.tenant().await;
    let broken = user
        .article(json!({ "title": "Broken", "content": "Valves." }))
        .await;
    let refunds = user.article(json!({})).await;
    settle(&user, Some(1)).await;
    assert_eq!(found(&user, "money back").await, [refunds]);
    assert_eq!(found(&user, "broken").await, [broken]);
}

#[tokio::test(flavor = "multi_thread")]
async fn without_a_model_to_be_had_nothing_is_said_to_be_indexing() {
    let mock = Mock::start(|_| None).await;
    let desk = Desk::with(|registry, _| install(&mock, registry));
    let user = desk.tenant().await;
    let id = user.article(json!({})).await;
    settle(&user, None).await;
    assert_eq!(found(&user, "refund").await, [id]);
}

#[tokio::test(flavor = "multi_thread")]
async fn many_new_articles_are_embedded_before_anybody_searches() {
    let mock = Mock::start(embeddings).await;
    let desk = Desk::with(|registry, _| install(&mock, registry));
    let user = desk.tenant().await;
    for number in 0..50 {
        user.article(json!({ "title": format!("Part {number}") }))
            .await;
    }
    desk::search::start(&desk.engine);
    let is_of_last = |request: &Value| request["input"].to_string().contains("Part 49");
    let embedded = async {
        while !mock.take_requests().iter().any(is_of_last) {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    let patience = Duration::from_secs(60);
    assert!(tokio::time::timeout(patience, embedded).await.is_ok());
}

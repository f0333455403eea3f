use desk::answers::{Composer, Stage, Usage};
use serde_json::{Value, json};

use super::{VOUCHERS, ask, vouchers};
use crate::{
    search::mock::Mock,
    support::{Desk, User},
};

/// Says whatever follows "say:" in the question, and otherwise fails.
fn parrot(request: &Value) -> Option<Value> {
    let (_, words) = request["messages"].as_array()?.last()?["content"]
        .as_str()?
        .split_once("say:")?;
    Some(json!({ "choices": [{ "message": { "content": words } }] }))
}

async fn start() -> (Mock, Desk, User) {
    let mock = Mock::start(parrot).await;
    let desk =
        Desk::with(|registry, _| _ = registry.service(Composer::new(Some(mock.endpoint.clone()))));
    desk::search::start(&desk.engine);
    let user = desk.tenant().await;
    vouchers(&user).await;
    (mock, desk, user)
}

#[tokio::test(flavor = "multi_thread")]
async fn the_model_gets_public_passages_and_the_conversation_and_its_answer_is_formatted() {
    let (mock, _desk, user) = start().await;
    user.article(json!({ "title": "Gift vouchers", "content": "Secret vouchers never expire." }))
        .await;
    let first = ask(&user, None, VOUCHERS).await;
    let reply = ask(&user, Some(first.conversation), "Really? say:**Yes** [1]")
        .await
        .reply;
    assert_eq!(
        (reply.stage, reply.sources[0].title.as_str()),
        (Stage::Composed, "Gift vouchers")
    );
    let html = reply.html(Default::default()).unwrap();
    assert!(html.contains("<strong>Yes"));

    let request = mock.take_requests().pop().unwrap();
    let sent = request.to_string();
    assert!(
        sent.contains("after two years")
            && !sent.contains("Secret")
            && request.get("tools").is_none()
    );
    assert_eq!(request["messages"][1]["content"], VOUCHERS);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_failing_or_unfounded_answer_falls_back_to_the_passage() {
    let (_mock, _desk, user) = start().await;
    for ending in [
        "",
        "say:Never.",
        "say:Never [2]",
        "say:Never [0]",
        "say:UNKNOWN [1]",
        "say:[1]",
        "say:<think>Never [1]",
        "say:<think>See [1]</think>Never.",
    ] {
        let reply = ask(
            &user,
            None,
            &format!("gift vouchers expire after two years {ending}"),
        )
        .await
        .reply;
        assert_eq!(reply.stage, Stage::Passage, "{ending}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_models_reasoning_never_reaches_the_customer() {
    let (_mock, _desk, user) = start().await;
    let question = format!("{VOUCHERS} say:<think>UNKNOWN, or [7]?</think>In two years [1].");
    let reply = ask(&user, None, &question).await.reply;
    assert_eq!(reply.answer.as_deref(), Some("In two years [1]."));
}

#[tokio::test(flavor = "multi_thread")]
async fn calls_are_counted_and_stop_at_the_months_cap() {
    let (mock, desk, user) = start().await;
    user.write(
        "settings_update",
        json!({ "body": { "composedAnswerCap": 2 } }),
    )
    .await;
    for _ in 0..3 {
        ask(&user, None, VOUCHERS).await;
    }
    let used = || {
        user.engine
            .read(&user.person, Usage::of)
            .unwrap()
            .unwrap()
            .used
    };
    assert_eq!((mock.take_requests().len(), used()), (2, 2));
    desk.advance(31 * 86_400);
    ask(&user, None, VOUCHERS).await;
    assert_eq!((mock.take_requests().len(), used()), (1, 1));
}

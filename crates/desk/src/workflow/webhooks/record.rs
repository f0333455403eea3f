use auth::fetch::Guard;
use engine::{Context, Edit, Field, Kind, Tx};
use model::{Error, Id, Keys, Permission, Record, Result, Stored, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::{DeliveryStatus, Topic, secret::Seeds, sending};
use crate::{
    limits,
    tickets::{KeptQuery, LONGEST_QUERY},
    workflow::Workflow,
};

const MOST_WEBHOOKS: i64 = 20;

model::words! {
    pub enum Format {
        Json = "json",
        /// A message for Slack's incoming webhooks, which other chats take too.
        Slack = "slack",
    }
}

impl Format {
    pub fn label(self) -> &'static str {
        match self {
            Self::Json => "JSON, for a program",
            Self::Slack => "A Slack message, for a chat",
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Webhook {
    pub title: String,
    /// A chat's address is a secret in itself, so only those who manage settings read it.
    pub url: String,
    pub topics: Vec<Topic>,
    /// Narrows the events of tickets. See [`KeptQuery::to_store`].
    #[serde(with = "KeptQuery")]
    pub query: String,
    pub format: Format,
    /// Whether customers' addresses and words go with the ids.
    pub includes_text: bool,
    pub is_paused: bool,
    pub(super) seeds: Seeds,
}

impl Webhook {
    /// What stands in the way of its deliveries, for a person.
    pub fn problem(webhook: &Stored<Self>, cx: &Context<'_>) -> Result<Option<String>> {
        if let Some(problem) = KeptQuery::problem(&webhook.query, cx)? {
            return Ok(Some(format!("It matches no ticket. {problem}")));
        }
        let latest = cx.deliveries(webhook.id, false, (Time(i64::MAX), webhook.id), 10)?;
        let tried = latest.into_iter().find(|it| it.outcome.is_some());
        Ok(tried
            .filter(|it| it.status != DeliveryStatus::Delivered)
            .and_then(|it| it.outcome))
    }

    /// How the latest delivery that was given up ended, until it is sent again or is too old to be kept.
    pub fn last_failure(id: Id, cx: &Context<'_>) -> Result<Option<String>> {
        let latest = cx.deliveries(id, true, (Time(i64::MAX), id), 1)?.pop();
        let recent = latest.filter(|it| cx.now < it.queued_at + sending::KEPT_FOR);
        Ok(recent.and_then(|it| it.outcome))
    }
}

impl Record for Webhook {
    const KIND: &str = "webhook";

    fn keys(&self) -> Keys<'_> {
        Keys::default()
    }
}

impl Kind for Webhook {
    const PERMISSION: Permission = Permission::ManageSettings;

    fn title(&self) -> String {
        self.title.clone()
    }

    fn fields(&self, cx: &Context<'_>) -> Result<Vec<Field>> {
        let topics: Vec<_> = self.topics.iter().map(|it| it.label()).collect();
        let answer = |is_on| if is_on { "yes" } else { "no" };
        let replaced = self.seeds.replaced_at.map(|it| it.to_string());
        Ok(vec![
            Field::new("Name", &self.title),
            Field::new("Address", &self.url),
            Field::new("When", topics.join("\n")),
            Field::new(
                "Only tickets that match",
                KeptQuery::to_show(&self.query, cx)?,
            ),
            Field::new("Sends", self.format.label()),
            Field::new("With customers' words", answer(self.includes_text)),
            Field::new("Paused", answer(self.is_paused)),
            Field::new("Secret replaced", replaced.unwrap_or_default()),
        ])
    }

    fn check(edit: &Edit<'_, Self>, cx: &Context<'_>) -> Result<()> {
        limits::at_most(MOST_WEBHOOKS, "webhooks", edit, cx)
    }

    fn follow_up(edit: &Edit<'_, Self>, tx: &mut Tx<'_>) -> Result<()> {
        match (edit.before, edit.after) {
            (_, None) => tx.store().delete_tasks_about(edit.id),
            (Some(before), Some(after))
                if !after.is_paused && (before.is_paused || before.url != after.url) =>
            {
                // Whoever has mended the receiver should not wait hours for the next attempt.
                tx.store().bring_deliveries_forward(edit.id, tx.now)?;
                tx.enqueue(&sending::SendDeliveries { webhook: edit.id })
            }
            _ => Ok(()),
        }
    }

    fn warnings(edit: &Edit<'_, Self>, _: &Context<'_>) -> Result<Vec<String>> {
        let [before, after] = [edit.before, edit.after]
            .map(|side| side.filter(|it| it.includes_text).map(|it| &it.url));
        let url = after
            .filter(|_| after != before)
            .and_then(|it| Url::parse(it).ok());
        let warning = |url: Url| {
            let host = url.host_str().unwrap_or_default();
            format!("Customers' addresses and words will be sent to {host}.")
        };
        Ok(url.map(warning).into_iter().collect())
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WebhookBody {
    #[schemars(length(min = 1, max = 100))]
    pub title: String,
    #[schemars(length(min = 1, max = 2000))]
    pub url: String,
    #[schemars(length(max = 20))]
    pub events: Vec<Topic>,
    #[schemars(length(max = LONGEST_QUERY))]
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub query: String,
    pub format: Option<Format>,
    #[serde(default)]
    pub include_text: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub paused: bool,
}

impl Workflow for Webhook {
    type Body = WebhookBody;

    const READ: Permission = Permission::ManageSettings;

    fn from_body(body: WebhookBody, old: Option<&Stored<Self>>, tx: &mut Tx<'_>) -> Result<Self> {
        let title = auth::label(&body.title);
        if title.is_empty() {
            return Err(Error::invalid("Give the webhook a name.").at("title"));
        }
        let mut topics = body.events;
        topics.sort();
        topics.dedup();
        if topics.is_empty() {
            return Err(Error::invalid("Choose at least one event.").at("events"));
        }
        Ok(Self {
            title,
            url: address(&body.url, tx).map_err(|error| error.at("url"))?,
            topics,
            query: KeptQuery::to_store(&body.query, tx).map_err(|error| error.at("query"))?,
            format: body.format.unwrap_or(Format::Json),
            includes_text: body.include_text,
            is_paused: body.paused,
            seeds: old.map_or_else(|| Seeds::new(tx.world()), |it| it.seeds.clone()),
        })
    }

    fn to_body(&self, cx: &Context<'_>) -> Result<WebhookBody> {
        Ok(WebhookBody {
            title: self.title.clone(),
            url: self.url.clone(),
            events: self.topics.clone(),
            query: KeptQuery::to_show(&self.query, cx)?,
            format: Some(self.format),
            include_text: self.includes_text,
            paused: self.is_paused,
        })
    }

    fn details(webhook: &Stored<Self>, cx: &Context<'_>) -> Result<Value> {
        Ok(Self::problem(webhook, cx)?.map_or(Value::Null, |it| json!({ "problem": it })))
    }
}

/// In the spelling that a reviewer can trust. Its name is looked up and checked at each attempt.
fn address(typed: &str, cx: &Context<'_>) -> Result<String> {
    let url = Url::parse(typed.trim())
        .map_err(|_| Error::invalid("Give the whole address, starting with https://."))?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Error::invalid(
            "An address cannot hold a user name or a password. Have the receiver check the signature, or put a key in the path.",
        ));
    }
    if !cx.service::<Guard>()?.may_pass(&url) {
        return Err(Error::invalid(
            "Give a public address that starts with https://. For any other, the operator must name its network in COUNTERSIGN_OUTBOUND_ALLOW.",
        ));
    }
    Ok(url.into())
}

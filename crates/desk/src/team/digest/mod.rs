//! One mail that tells a member of the team reviews which they can decide.

mod sending;
mod timing;

use engine::{Action, Context, Done, Kind, PageQuery, Registry, Tool, Tx};
use model::{Id, Keys, Need, Permission, Record, Result, Stored};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::time::time_zone;

pub(super) fn register(registry: &mut Registry) {
    registry
        .kind::<Digest>()
        .action::<SetDigest>()
        .task::<sending::DigestMail>()
        .routine::<sending::Digests>();
}

model::words! {
    pub enum Frequency {
        Off = "off",
        Soon = "soon",
        Daily = "daily",
    }
}

/// When a member wants the mail. They have this record from their first choice on.
#[derive(Clone, Serialize, Deserialize)]
pub struct Digest {
    account: Id,
    pub frequency: Frequency,
    /// Of the daily mail, in the tenant's time zone.
    pub hour: i8,
}

impl Record for Digest {
    const KIND: &str = "digest";

    fn keys(&self) -> Keys<'_> {
        Keys {
            key: Some(self.account.to_string().into()),
            ..Keys::default()
        }
    }
}

impl Kind for Digest {
    const PERMISSION: Permission = Permission::ManageTeam;

    fn title(&self) -> String {
        "Mail about reviews".to_owned()
    }
}

impl Digest {
    fn stored(account: Id, cx: &Context<'_>) -> Result<Option<Stored<Self>>> {
        cx.by_key(&account.to_string())
    }

    fn of(account: Id, cx: &Context<'_>) -> Result<Self> {
        let default = Self {
            account,
            frequency: Frequency::Soon,
            hour: 8,
        };
        Ok(Self::stored(account, cx)?.map_or(default, |it| it.value))
    }
}

/// The caller's choice, and the name of the time zone that its hour is in.
pub struct GetDigest;

impl PageQuery for GetDigest {
    const NEED: Need = Need::Account;
    type Output = (Digest, String);

    fn read(self, cx: &Context<'_>) -> Result<Self::Output> {
        let digest = Digest::of(super::own_or_named(None, cx)?.id, cx)?;
        Ok((
            digest,
            time_zone(cx)?.iana_name().unwrap_or("UTC").to_owned(),
        ))
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SetDigest {
    pub frequency: Frequency,
    #[schemars(range(min = 0, max = 23))]
    pub hour: Option<i8>,
}

impl Action for SetDigest {
    const TOOL: Tool = Tool::unlisted(
        "account_set_digest",
        "Choose your mail about reviews",
        Need::Account,
    );
    const EXAMPLE: &str = r#"{"frequency": "daily", "hour": 7}"#;

    fn run(self, tx: &mut Tx<'_>) -> Result<Done> {
        let account = super::own_or_named(None, tx)?;
        let digest = Digest {
            account: account.id,
            frequency: self.frequency,
            hour: self.hour.unwrap_or(Digest::of(account.id, tx)?.hour),
        };
        let saved = match Digest::stored(account.id, tx)? {
            Some(old) => tx.update(&old, digest)?,
            None => tx.create(digest)?,
        };
        let summary = format!("Change the mail about reviews for {}", account.email);
        Done::new(summary, json!({ "id": saved.id }))
    }
}

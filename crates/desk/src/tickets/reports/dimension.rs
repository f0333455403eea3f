//! What figures can be broken down by. A ticket counts where it is now, whoever had it before.

use std::borrow::Cow;

use engine::Context;
use model::{Account, Id, Permission, Result};
use store::tickets::Sample;

use super::{Period, figures::Definition};
use crate::{
    knowledge::Article,
    tickets::{Group, labels, name_of, targets::Target},
};

model::words! {
    pub enum Dimension {
        Agent = "agent",
        Group = "group",
        Tag = "tag",
        Channel = "channel",
        Priority = "priority",
        Day = "day",
        Target = "target",
        Assistant = "assistant",
        Article = "article",
    }
}

impl Dimension {
    pub fn title(self) -> &'static str {
        match self {
            Self::Agent => "Agent",
            Self::Group => "Group",
            Self::Tag => "Tag",
            Self::Channel => "Channel",
            Self::Priority => "Priority",
            Self::Day => "Day",
            Self::Target => "Target",
            Self::Assistant => "Assistant",
            Self::Article => "Article",
        }
    }

    /// What it takes besides reading reports.
    pub fn permission(self) -> Permission {
        match self {
            Self::Article => Permission::ReadKnowledge,
            _ => Permission::ReadReports,
        }
    }

    /// The figures in each row, for a caller who may see them. Rows are sorted by them, in this order.
    pub(super) fn columns(self, cx: &Context<'_>) -> Result<Vec<&'static Definition>> {
        cx.caller.require(self.permission())?;
        let names: &[&str] = match self {
            Self::Day => &[
                "opened",
                "solved",
                "firstReply",
                "solution",
                "goodRatings",
                "targetsMet",
            ],
            Self::Target => &[
                "deadlinesMissed",
                "targetsMet",
                "firstReplyMet",
                "nextReplyMet",
                "solutionMet",
            ],
            Self::Assistant => &[
                "approved",
                "editedShare",
                "rejected",
                "rejectedShare",
                "undone",
            ],
            Self::Article => &["articleViews", "upVotes", "downVotes"],
            _ => &[
                "opened",
                "solved",
                "firstReply",
                "solution",
                "goodRatings",
                "targetsMet",
                "backlog",
                "backlogAge",
            ],
        };
        names.iter().map(|name| Definition::named(name)).collect()
    }

    /// Whether a ticket's row goes by its assignee or its labels.
    pub(super) fn needs_details(self) -> bool {
        !matches!(self, Self::Day | Self::Target)
    }

    /// The keys of the rows that a ticket's milestone counts in. Only tags give several.
    pub(super) fn keys<'a>(self, sample: &'a Sample, period: &'a Period) -> Vec<Cow<'a, str>> {
        let of_id = |id: Id| Cow::Owned(id.to_string());
        match self {
            Self::Agent => vec![of_id(sample.assignee)],
            Self::Target => Vec::from_iter(sample.deadline.map(|(target, _)| of_id(target))),
            Self::Day => Vec::from_iter(period.date_of(sample.at).map(Cow::Borrowed)),
            Self::Group | Self::Tag | Self::Channel | Self::Priority => {
                let values = sample
                    .labels()
                    .filter_map(|it| labels::value(it, self.as_str()));
                values.map(Cow::Borrowed).collect()
            }
            Self::Assistant | Self::Article => Vec::new(),
        }
    }

    /// What people call a row, even if its record has been deleted.
    pub(super) fn name(self, key: &str, cx: &Context<'_>) -> Result<String> {
        let id = key.parse().map_or(Id(0), Id);
        let name = match self {
            Self::Agent if id == Id(0) => Some("Nobody".to_owned()),
            Self::Group if id == Id(0) => Some("No group".to_owned()),
            Self::Agent => cx.recall::<Account>(id)?.map(|it| name_of(&it).to_owned()),
            Self::Group => cx.recall::<Group>(id)?.map(|it| it.title),
            Self::Target => cx.recall::<Target>(id)?.map(|it| it.title),
            Self::Article => cx.recall::<Article>(id)?.map(|it| it.title),
            _ => Some(key.to_owned()),
        };
        Ok(name.unwrap_or_else(|| format!("Deleted {self}")))
    }
}

//! A saved query, which the whole team has in its inbox, or one member alone.

use engine::{Context, Edit, Field, Kind};
use model::{Audience, Error, Id, Keys, Permission, Record, Result, Stored};
use serde::{Deserialize, Serialize};
use store::Select;

use super::{KeptQuery, Sort};

/// The team's, and as many of each member's own.
const MOST_VIEWS: i64 = 50;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct View {
    pub title: String,
    /// As it was typed, so that `assignee:me` and `created:<7d` hold for whoever looks, and whenever.
    pub query: String,
    /// Those that the query named when it was saved, so that it follows one that is renamed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<Id>,
    pub sort: Sort,
    /// The member who alone sees it.
    pub owner: Option<Id>,
}

impl View {
    fn owned_by(owner: Option<Id>) -> Select<Self> {
        match owner {
            Some(_) => Select::all().owner(owner),
            None => Select::all().unowned(),
        }
    }

    pub fn is_for(&self, cx: &Context<'_>) -> bool {
        self.owner.is_none() || self.owner == cx.caller.account()
    }

    /// With its groups by their present titles.
    pub fn current_query(&self, cx: &Context<'_>) -> Result<String> {
        KeptQuery::after_renaming(&self.query, &self.groups, cx)
    }

    /// The team's and then the caller's own, each oldest first and with its current query.
    pub fn all_for(cx: &Context<'_>) -> Result<Vec<Stored<Self>>> {
        let mut views = cx.list(&Self::owned_by(None))?;
        if let Some(account) = cx.caller.account() {
            views.extend(cx.list(&Self::owned_by(Some(account)))?);
        }
        for view in &mut views {
            view.value.query = view.current_query(cx)?;
        }
        Ok(views)
    }
}

impl Record for View {
    const KIND: &str = "view";

    fn keys(&self) -> Keys<'_> {
        Keys {
            owner: self.owner,
            ..Keys::default()
        }
    }
}

impl Kind for View {
    const PERMISSION: Permission = Permission::TriageTickets;

    /// Admins read this in the log.
    fn title(&self) -> String {
        match self.owner {
            Some(_) => "Personal".to_owned(),
            None => self.title.clone(),
        }
    }

    fn audience(&self, _: Id, _: &Context<'_>) -> Result<Audience> {
        Ok(self.owner.map_or(Audience::Team, |_| Audience::Staff))
    }

    fn fields(&self, cx: &Context<'_>) -> Result<Vec<Field>> {
        let seen_by = Field::new("Seen by", self.owner.map_or("The team", |_| "One member"));
        if !self.is_for(cx) {
            return Ok(vec![seen_by]);
        }
        Ok(vec![
            Field::new("Title", &self.title),
            Field::new("Query", self.current_query(cx)?),
            Field::new("Sort", self.sort),
            seen_by,
        ])
    }

    fn check(edit: &Edit<'_, Self>, cx: &Context<'_>) -> Result<()> {
        let mut sides = edit.before.iter().chain(&edit.after);
        if cx.caller.account().is_some() && !sides.all(|view| view.is_for(cx)) {
            return Err(Error::forbidden(
                "Only its owner can change a personal view.",
            ));
        }
        match edit.after {
            Some(view) if cx.count(&Self::owned_by(view.owner))? > MOST_VIEWS => {
                Err(Error::conflict(format!(
                    "The team can have {MOST_VIEWS} views, and each member as many of their own. Delete one first."
                )))
            }
            _ => Ok(()),
        }
    }
}

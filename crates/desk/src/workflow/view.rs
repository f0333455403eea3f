use engine::{Context, Tx};
use model::{Error, Result, Stored};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Workflow;
use crate::tickets::{KeptQuery, LONGEST_QUERY, Sort, TicketQuery, View};

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct ViewBody {
    #[schemars(length(min = 1, max = 100))]
    pub title: String,
    #[schemars(length(max = LONGEST_QUERY))]
    pub query: String,
    pub sort: Option<Sort>,
    /// Left out, a view stays as it is, and a new one is the team's.
    pub personal: Option<bool>,
}

impl Workflow for View {
    type Body = ViewBody;

    fn from_body(body: ViewBody, old: Option<&Stored<Self>>, tx: &mut Tx<'_>) -> Result<Self> {
        let title = auth::label(&body.title);
        if title.is_empty() {
            return Err(Error::invalid("Give the view a title.").at("title"));
        }
        TicketQuery::parse(&body.query, tx).map_err(|error| error.at("query"))?;
        let nobody = || Error::invalid("Only a member can have a personal view.").at("personal");
        let owner = match body.personal {
            Some(true) => Some(tx.caller.account().ok_or_else(nobody)?),
            Some(false) => None,
            None => old.and_then(|it| it.owner),
        };
        Ok(Self {
            title,
            query: body.query.trim().to_owned(),
            groups: KeptQuery::groups_in(&body.query, tx)?,
            sort: body.sort.unwrap_or(Sort::Newest),
            owner,
        })
    }

    fn to_body(&self, cx: &Context<'_>) -> Result<ViewBody> {
        Ok(ViewBody {
            title: self.title.clone(),
            query: self.current_query(cx)?,
            sort: Some(self.sort),
            personal: self.owner.map(|_| true),
        })
    }

    fn is_visible(&self, cx: &Context<'_>) -> bool {
        self.is_for(cx)
    }

    fn details(view: &Stored<Self>, cx: &Context<'_>) -> Result<Value> {
        Ok(match TicketQuery::count_of(&view.current_query(cx)?, cx)? {
            Ok(count) => {
                json!({ "count": count.number, "countIsCapped": count.is_capped.then_some(true) })
            }
            Err(problem) => json!({ "problem": problem }),
        })
    }
}

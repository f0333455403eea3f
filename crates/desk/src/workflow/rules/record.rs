use std::time::Duration;

use engine::{Context, Edit, Field, Kind, Tx, counted};
use model::{Id, Keys, Permission, Record, Result, Stored, Time};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use store::Select;

use super::{idle, trial};
use crate::{
    limits,
    tickets::{Changes, Happened, KeptQuery, Status, Term, macros::Macro, rule_runs::names_of},
};

const MOST_RULES: i64 = 500;
pub const USUAL_IDLE_HOURS: u32 = 72;

model::words! {
    pub enum Trigger {
        Opened = "ticket.opened",
        CustomerWrote = "ticket.customer_wrote",
        Updated = "ticket.updated",
        Rated = "ticket.rated",
        Overdue = "ticket.overdue",
        Idle = "ticket.idle",
    }
}

impl Trigger {
    /// The messages that a ticket is opened with are part of its opening.
    pub(super) fn of(what: &Happened, is_opening: bool) -> Option<Self> {
        match what {
            Happened::Opened => Some(Self::Opened),
            Happened::CustomerWrote { .. } if !is_opening => Some(Self::CustomerWrote),
            Happened::Updated { .. } => Some(Self::Updated),
            Happened::Rated => Some(Self::Rated),
            Happened::Overdue => Some(Self::Overdue),
            _ => None,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Opened => "A ticket is opened",
            Self::CustomerWrote => "The customer writes again",
            Self::Updated => "A ticket is changed",
            Self::Rated => "A ticket is rated",
            Self::Overdue => "A ticket misses its deadline",
            Self::Idle => "Nothing happens in a ticket",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rule {
    pub title: String,
    pub trigger: Trigger,
    /// Present exactly for [`Trigger::Idle`].
    pub idle_hours: Option<u32>,
    /// See [`KeptQuery::to_store`].
    #[serde(with = "KeptQuery")]
    pub query: String,
    pub set: Changes,
    /// The macro whose text it sends.
    pub reply: Option<Id>,
    pub notify: Vec<Id>,
    /// Whether it notifies the ticket's assignee, or else its group.
    pub notifies_assignee: bool,
    /// Lower ones run first, and among equals the older.
    pub position: u32,
    pub is_paused: bool,
    /// When it was last turned on, or given another occasion or query. No ticket counts as idle from before that.
    pub active_since: Time,
}

impl Rule {
    /// The labels of the fields that a list shows in another way.
    pub const ORDER: &str = "Place in the order";
    pub const PAUSED: &str = "Paused";

    pub fn in_order(cx: &Context<'_>) -> Result<Vec<Stored<Self>>> {
        let mut rules = cx.list(&Select::<Self>::all())?;
        rules.sort_by_key(|rule| rule.position);
        Ok(rules)
    }

    /// Whether both apply to the same tickets at the same moments.
    pub(super) fn applies_like(&self, other: &Self) -> bool {
        self.trigger == other.trigger
            && self.idle_hours == other.idle_hours
            && self.query == other.query
            && self.is_paused == other.is_paused
    }

    pub(super) fn idle_for(&self) -> Option<Duration> {
        self.idle_hours
            .map(|hours| Duration::from_hours(hours.into()))
    }

    /// Why it cannot do all that it says, for a person.
    pub fn problem(&self, cx: &Context<'_>) -> Result<Option<String>> {
        if let Some(problem) = KeptQuery::problem(&self.query, cx)? {
            return Ok(Some(format!("It matches no ticket. {problem}")));
        }
        let reply = self.reply.map(|id| cx.find::<Macro>(id)).transpose()?;
        let problem = if reply.is_some_and(|it| it.is_none()) {
            "Its saved reply has been deleted, so it sends nothing."
        } else if self.set.clone().still_possible(cx)? != self.set {
            "A member, group, field or incident that it sets has gone, so it leaves that out."
        } else {
            return Ok(None);
        };
        Ok(Some(problem.to_owned()))
    }

    fn occasion(&self) -> String {
        match self.idle_hours {
            Some(hours) => format!(
                "{} for {}",
                self.trigger.label(),
                counted(hours as usize, "hour")
            ),
            None => self.trigger.label().to_owned(),
        }
    }
}

impl Record for Rule {
    const KIND: &str = "rule";

    fn keys(&self) -> Keys<'_> {
        Keys::default()
    }
}

impl Kind for Rule {
    const PERMISSION: Permission = Permission::ManageSettings;

    fn title(&self) -> String {
        self.title.clone()
    }

    fn fields(&self, cx: &Context<'_>) -> Result<Vec<Field>> {
        let terms = Term::all_in(&KeptQuery::to_show(&self.query, cx)?);
        let conditions = match terms.is_empty() {
            true => vec!["Always".to_owned()],
            false => terms.iter().map(Term::in_words).collect(),
        };
        let reply = self.reply.map(|id| cx.recall::<Macro>(id)).transpose()?;
        let mut notified = names_of(&self.notify, cx)?;
        notified.extend(
            self.notifies_assignee
                .then(|| "The assignee, or else the group".to_owned()),
        );
        Ok(vec![
            Field::new("Name", &self.title),
            Field::new("When", self.occasion()),
            Field::new("If", conditions.join("\n")),
            Field::new("Sets", self.set.described(cx)?.join("\n")),
            Field::new(
                "Sends the customer",
                reply.flatten().map(|it| it.text).unwrap_or_default(),
            ),
            Field::new("Notifies", notified.join("\n")),
            Field::new(Self::ORDER, self.position),
            Field::new(Self::PAUSED, if self.is_paused { "yes" } else { "no" }),
        ])
    }

    fn check(edit: &Edit<'_, Self>, cx: &Context<'_>) -> Result<()> {
        limits::at_most(MOST_RULES, "rules", edit, cx)
    }

    fn follow_up(edit: &Edit<'_, Self>, tx: &mut Tx<'_>) -> Result<()> {
        if let Some(rule) = edit
            .after
            .filter(|it| it.trigger == Trigger::Idle && !it.is_paused)
            && edit.before.is_none_or(|it| !it.applies_like(rule))
        {
            tx.enqueue(&idle::StartIdleTimers {})?;
        }
        Ok(())
    }

    fn warnings(edit: &Edit<'_, Self>, cx: &Context<'_>) -> Result<Vec<String>> {
        let Some(rule) = edit.after.filter(|it| !it.is_paused) else {
            return Ok(Vec::new());
        };
        let deed = match rule.set.status {
            _ if rule.reply.is_some() => "sends its reply to customers, and nobody reads it first",
            Some(Status::Spam) => "marks tickets as spam, so that nobody sees them",
            Some(Status::Solved) => "solves tickets",
            _ => return Ok(Vec::new()),
        };
        let mut warning = format!("This rule {deed}.");
        warning.extend(
            trial::count(rule, cx)?
                .map(|count| format!(" Of the last 30 days' tickets, it matches {count}.")),
        );
        let older = trial::count_older(rule.trigger, &rule.query, cx)?;
        warning.extend(older.map(|count| {
            format!(" Of older ones that are still open or pending, it matches {count}.")
        }));
        Ok(vec![warning])
    }

    fn forecast(&self, cx: &Context<'_>) -> Result<Map<String, Value>> {
        let mut figures = Map::new();
        if let Some(count) = trial::count(self, cx)? {
            figures.insert("matches".to_owned(), count.number.into());
            figures.extend(
                count
                    .is_capped
                    .then(|| ("matchesIsCapped".to_owned(), true.into())),
            );
        }
        Ok(figures)
    }
}

//! Rules: their list, the builder, and what each has done.

use engine::{Context, PageQuery};
use jiff::civil::Date;
use model::{Account, Code, Error, Id, Need, Permission, Result, Stored, Time};
use store::Select;

use super::{
    Listed, Listing,
    workflow::{Choices, Row},
};
use crate::{
    tickets::{
        KeptQuery, READ, Ticket, assignable,
        macros::Macro,
        name_of,
        rule_runs::{Run, RunItem},
    },
    workflow::{
        Workflow,
        rules::{Rule, RuleBody, Trial, Trigger, UndoRule},
    },
};

const MANAGE: Need = Need::Permission(Permission::ManageSettings);
const TICKETS_SHOWN: usize = 8;
const RUNS_SHOWN: usize = 50;

pub struct RuleRow {
    pub row: Row,
    pub is_paused: bool,
    /// Its neighbours in the order.
    pub earlier: Option<Id>,
    pub later: Option<Id>,
}

impl RuleRow {
    fn of(rule: &Stored<Rule>, cx: &Context<'_>) -> Result<Self> {
        let mut row = Row::of(rule, cx)?;
        row.facts
            .retain(|fact| ![Rule::ORDER, Rule::PAUSED].contains(&fact.label.as_str()));
        Ok(Self {
            row,
            is_paused: rule.is_paused,
            earlier: None,
            later: None,
        })
    }
}

/// In the order in which they run.
pub struct ListRules {
    pub listing: Listing,
}

impl PageQuery for ListRules {
    const NEED: Need = READ;
    type Output = Listed<RuleRow>;

    fn read(self, cx: &Context<'_>) -> Result<Self::Output> {
        let rules = Rule::in_order(cx)?;
        let row = |(place, rule): (usize, &Stored<Rule>)| {
            Ok(RuleRow {
                earlier: rules[..place].last().map(|it| it.id),
                later: rules.get(place + 1).map(|it| it.id),
                ..RuleRow::of(rule, cx)?
            })
        };
        let rows = rules.iter().enumerate().map(row).collect::<Result<_>>()?;
        Ok(self.listing.of(rows, |it: &RuleRow| it.row.words()))
    }
}

pub struct Builder {
    /// Its query names groups by id.
    pub saved: Option<(Row, RuleBody)>,
    pub choices: Choices,
    /// The addresses by which a query names the members of [`Choices::agents`].
    pub addresses: Vec<(String, String)>,
    /// The macros that have a text.
    pub replies: Vec<(Id, String)>,
}

pub struct GetBuilder {
    pub id: Option<Id>,
}

impl PageQuery for GetBuilder {
    const NEED: Need = MANAGE;
    type Output = Builder;

    fn read(self, cx: &Context<'_>) -> Result<Builder> {
        let saved = match self.id.map(|id| cx.find::<Rule>(id)).transpose()?.flatten() {
            Some(rule) => {
                let body = RuleBody {
                    query: rule.query.clone(),
                    ..rule.to_body(cx)?
                };
                Some((Row::of(&rule, cx)?, body))
            }
            None => None,
        };
        let address = |it: &Stored<Account>| (it.email.clone(), name_of(it).to_owned());
        let macros = cx.list(&Select::<Macro>::all())?.into_iter();
        let replies = macros.filter(|it| !it.text.trim().is_empty());
        Ok(Builder {
            saved,
            choices: Choices::read(cx)?,
            addresses: assignable(cx)?.iter().map(address).collect(),
            replies: replies.map(|it| (it.id, it.value.title)).collect(),
        })
    }
}

/// The latest of the recent tickets that a rule would have applied to, or for a person why its query does not work.
pub struct TryRule<'a> {
    pub trigger: Trigger,
    pub query: &'a str,
}

impl PageQuery for TryRule<'_> {
    const NEED: Need = MANAGE;
    type Output = Result<Trial, String>;

    fn read(self, cx: &Context<'_>) -> Result<Self::Output> {
        let query = KeptQuery::to_store(self.query, cx);
        match query.and_then(|it| Trial::of(self.trigger, &it, TICKETS_SHOWN, cx)) {
            Err(error) if error.code == Code::InvalidArguments => {
                Ok(Err(error.for_person().to_owned()))
            }
            trial => trial.map(Ok),
        }
    }
}

pub struct RuleHistory {
    pub title: String,
    /// None once it has been deleted.
    pub rule: Option<RuleRow>,
    pub runs: Vec<(Stored<Ticket>, RunItem)>,
    /// The `after` of the next page.
    pub next: Option<String>,
    /// In the tenant's time zone.
    pub today: Date,
    pub time_zone: String,
}

pub struct GetRuleHistory<'a> {
    pub id: Id,
    pub after: &'a str,
}

impl PageQuery for GetRuleHistory<'_> {
    const NEED: Need = READ;
    type Output = RuleHistory;

    fn read(self, cx: &Context<'_>) -> Result<RuleHistory> {
        let last_state = cx.recall::<Rule>(self.id)?;
        let title = last_state
            .ok_or_else(|| Error::not_found("There is no such rule."))?
            .title;
        let mut rows = cx.rule_runs_of(
            self.id,
            Time(0),
            super::listing::place(self.after),
            RUNS_SHOWN + 1,
        )?;
        let has_more = rows.len() > RUNS_SHOWN;
        rows.truncate(RUNS_SHOWN);
        let next = rows
            .last()
            .filter(|_| has_more)
            .map(|it| super::listing::cursor(it.ran_at, it.id));
        let mut runs = Vec::new();
        for run in Run::all(rows)? {
            if let Some(ticket) = cx.find::<Ticket>(run.ticket)? {
                let item = RunItem::of(run, &ticket, cx)?;
                runs.push((ticket, item));
            }
        }
        let zone = crate::time::time_zone(cx)?;
        Ok(RuleHistory {
            title,
            rule: cx
                .find(self.id)?
                .map(|it| RuleRow::of(&it, cx))
                .transpose()?,
            runs,
            next,
            time_zone: zone.iana_name().unwrap_or("UTC").to_owned(),
            today: cx.now.timestamp().to_zoned_datetime(zone).date(),
        })
    }
}

/// The undo of a rule's changes between two times that a person has typed, in the tenant's zone.
pub struct UndoBetween<'a> {
    pub id: Id,
    pub from: &'a str,
    /// Its whole minute is included. Empty for now.
    pub to: &'a str,
}

impl PageQuery for UndoBetween<'_> {
    const NEED: Need = MANAGE;
    type Output = UndoRule;

    fn read(self, cx: &Context<'_>) -> Result<UndoRule> {
        let zone = crate::time::time_zone(cx)?;
        let time = |typed: &str| {
            let local = typed.parse::<jiff::civil::DateTime>().ok();
            let zoned = local.and_then(|it| it.to_zoned_datetime(zone.clone()).ok());
            let time = zoned.map(|it| Time(it.timestamp().as_millisecond()));
            time.ok_or_else(|| Error::invalid("Give a day and a time for the period."))
        };
        let until = Some(self.to)
            .filter(|it| !it.is_empty())
            .map(time)
            .transpose()?;
        Ok(UndoRule {
            id: self.id,
            since: Some(time(self.from)?),
            until: until.map(|it| it + std::time::Duration::from_mins(1)),
        })
    }
}

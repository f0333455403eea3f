//! Trying a rule on the last 30 days' tickets. They are taken as they are now, as far as the rule's event allows.

use std::{collections::BTreeSet, time::Duration};

use engine::{Context, Paging};
use model::{Code, Id, Result, Time};
use store::tickets::Milestone;

use super::{Rule, Trigger, idle};
use crate::tickets::{
    Author, Count, Message, Sort, Status, Term, Ticket, TicketItem, TicketPage, TicketQuery,
};

pub(super) const LOOKING_BACK: Duration = Duration::from_hours(30 * 24);
/// Where each ticket must be read to tell whether the event happened, only the latest are tried.
const MOST_TRIED: usize = 1000;
/// How far back in a ticket its customer's words are looked for.
const MESSAGES_READ: usize = 20;

/// What a rule with some event and query would have applied to.
pub struct Trial {
    /// The latest of the recent tickets, and their number.
    pub recent: TicketPage,
    /// How many earlier tickets it reaches too, if any.
    pub older: Option<Count>,
}

impl Trial {
    pub fn of(trigger: Trigger, query: &str, shown: usize, cx: &Context<'_>) -> Result<Self> {
        let tickets = past_tickets(trigger, query, cx)?;
        let recent = match with_event(trigger, &tickets, cx)? {
            Some((ids, count)) => TicketPage {
                items: TicketItem::rows(&ids[..shown.min(ids.len())], cx)?,
                total: count.number,
                total_is_capped: count.is_capped,
                next_cursor: None,
            },
            None => tickets.page(Sort::Newest, &Paging::new(shown, None), cx)?,
        };
        let older = count_older(trigger, query, cx)?;
        Ok(Self { recent, older })
    }
}

/// Those to which the event has happened, newest first. None if the query has already seen to that.
fn with_event(
    trigger: Trigger,
    tickets: &TicketQuery,
    cx: &Context<'_>,
) -> Result<Option<(Vec<Id>, Count)>> {
    let latest = || tickets.first(Sort::Newest, MOST_TRIED + 1, cx);
    let found = match trigger {
        Trigger::Overdue => try_each(late_tickets(tickets, cx)?, |id| tickets.matches(id, cx)),
        Trigger::CustomerWrote => try_each(latest()?, |id| has_written_again(id, cx)),
        Trigger::Updated => try_each(latest()?, |id| Ok(cx.get::<Ticket>(id)?.revision > 1)),
        // A rule for idle tickets also reaches those that are not yet quiet for long enough.
        Trigger::Opened | Trigger::Rated | Trigger::Idle => return Ok(None),
    };
    found.map(Some)
}

fn try_each(ids: Vec<Id>, test: impl Fn(Id) -> Result<bool>) -> Result<(Vec<Id>, Count)> {
    let is_capped = ids.len() > MOST_TRIED;
    let mut passed = Vec::new();
    for id in ids.into_iter().take(MOST_TRIED) {
        if test(id)? {
            passed.push(id);
        }
    }
    let number = passed.len() as i64;
    Ok((passed, Count { number, is_capped }))
}

/// The messages that a ticket is opened with do not count.
fn has_written_again(ticket: Id, cx: &Context<'_>) -> Result<bool> {
    let opened = cx.get::<Ticket>(ticket)?.created_at;
    let latest = cx.list(&Message::of(ticket).newest_first().limit(MESSAGES_READ))?;
    Ok(latest
        .iter()
        .any(|it| it.author == Author::Customer && it.created_at > opened))
}

/// Those that have missed a deadline, even if they have been answered since, newest first. Not all of them match.
fn late_tickets(tickets: &TicketQuery, cx: &Context<'_>) -> Result<Vec<Id>> {
    let mut all = BTreeSet::new();
    // Reports leave out a deadline that had passed before its target was made.
    let overdue = TicketQuery::parse("due:<now", cx)?.within(tickets.clone());
    all.extend(overdue.first(Sort::Newest, MOST_TRIED + 1, cx)?);
    let span = cx.now - LOOKING_BACK..Time(cx.now.0 + 1);
    cx.visit_milestones(Milestone::Settled, &span, false, |deadline| {
        if !deadline.is_good {
            all.insert(deadline.ticket);
        }
    })?;
    Ok(all.into_iter().rev().collect())
}

/// The recent tickets that match, before [`with_event`] narrows them.
fn past_tickets(trigger: Trigger, query: &str, cx: &Context<'_>) -> Result<TicketQuery> {
    let mut terms = Term::all_in(query);
    if trigger == Trigger::Opened {
        // Every ticket was open then, whatever has become of it.
        let is_open = |value: &String| value.eq_ignore_ascii_case(Status::Open.as_str());
        terms.retain(|term| {
            term.filter != "status" || term.values.iter().any(is_open) == term.is_negated
        });
    }
    let tickets = TicketQuery::parse(&Term::join(&terms), cx)?;
    let narrower = match trigger {
        Trigger::Rated => "-rating:none".to_owned(),
        Trigger::Idle => format!(
            "status:{}",
            idle::statuses(query)
                .map(Status::as_str)
                .collect::<Vec<_>>()
                .join(",")
        ),
        _ => String::new(),
    };
    let tickets = tickets.within(TicketQuery::parse(&narrower, cx)?);
    Ok(tickets.opened_since(cx.now - LOOKING_BACK))
}

/// The earlier tickets that a rule for idle ones reaches too: those that somebody may still be waiting in.
pub(super) fn older_tickets(cx: &Context<'_>) -> Result<TicketQuery> {
    let waiting = TicketQuery::parse("status:open,pending -channel:import", cx)?;
    Ok(waiting.opened_before(cx.now - LOOKING_BACK))
}

/// None if its query names something that does not exist, or not yet.
pub(super) fn count(rule: &Rule, cx: &Context<'_>) -> Result<Option<Count>> {
    let count = |tickets: TicketQuery| match with_event(rule.trigger, &tickets, cx)? {
        Some((_, count)) => Ok(count),
        None => tickets.count(cx),
    };
    if_usable(past_tickets(rule.trigger, &rule.query, cx).and_then(count))
}

/// How many of the [`older_tickets`] it matches. None unless it is for idle tickets and matches any.
pub(super) fn count_older(
    trigger: Trigger,
    query: &str,
    cx: &Context<'_>,
) -> Result<Option<Count>> {
    if trigger != Trigger::Idle {
        return Ok(None);
    }
    let older = older_tickets(cx)?;
    let count = TicketQuery::parse(query, cx).and_then(|it| it.within(older).count(cx));
    Ok(if_usable(count)?.filter(|it| it.number > 0))
}

fn if_usable(count: Result<Count>) -> Result<Option<Count>> {
    match count {
        Err(error) if error.code == Code::InvalidArguments => Ok(None),
        count => count.map(Some),
    }
}

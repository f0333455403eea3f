//! What webhooks can be told of, and the ids and states that go with each.

use std::collections::HashSet;

use engine::{Context, Tx, tasks::System};
use model::{Id, Operation, Record, Ref, Result, ReviewMode, Status};
use serde_json::{Value, json};
use store::automation::NewDelivery;

use super::sending;
use crate::{
    tickets::{Candidate, Happened, Ticket, TicketEvent, link, merge},
    workflow::automation::{Automation, is_opening},
};

/// A review's data names this many of its records.
const RECORDS_NAMED: usize = 20;

model::words! {
    pub enum Topic {
        Opened = "ticket.opened",
        CustomerWrote = "ticket.customer_wrote",
        Replied = "ticket.replied",
        Updated = "ticket.updated",
        Rated = "ticket.rated",
        Overdue = "ticket.overdue",
        ReviewRequested = "review.requested",
        ReviewDecided = "review.decided",
    }
}

impl Topic {
    pub fn label(self) -> &'static str {
        match self {
            Self::Opened => "A ticket is opened",
            Self::CustomerWrote => "The customer writes again",
            Self::Replied => "The team replies",
            Self::Updated => "A ticket is changed",
            Self::Rated => "A ticket is rated",
            Self::Overdue => "A ticket misses its deadline",
            Self::ReviewRequested => "A team review is asked for",
            Self::ReviewDecided => "A review or an approval is decided",
        }
    }

    /// With the message that it is about. Whatever goes with a ticket's opening is told as that.
    fn of(what: &Happened, is_opening: bool) -> Option<(Self, Option<Id>)> {
        match what {
            Happened::Opened => Some((Self::Opened, None)),
            _ if is_opening => None,
            Happened::CustomerWrote { message } => Some((Self::CustomerWrote, Some(*message))),
            Happened::AgentReplied { message } => Some((Self::Replied, Some(*message))),
            Happened::Updated { .. } => Some((Self::Updated, None)),
            Happened::Rated => Some((Self::Rated, None)),
            Happened::Overdue => Some((Self::Overdue, None)),
            _ => None,
        }
    }
}

/// One cause tells of each topic once for a ticket.
#[derive(Default)]
struct Told(HashSet<(Id, Topic)>);

pub(super) fn on_ticket_event(event: &TicketEvent, tx: &mut Tx<'_>) -> Result<()> {
    let automation = Automation::for_cause(tx)?;
    if automation.webhooks.is_empty() {
        return Ok(());
    }
    let Some((topic, message)) = Topic::of(&event.what, is_opening(event, tx)) else {
        return Ok(());
    };
    let listeners: Vec<_> = automation
        .webhooks
        .iter()
        .filter(|it| it.record.topics.contains(&topic))
        .collect();
    if listeners.is_empty() || !tx.for_cause::<Told>().0.insert((event.ticket, topic)) {
        return Ok(());
    }
    let Some(ticket) = tx.find(event.ticket)? else {
        return Ok(());
    };
    // The team works in the ticket that a merged one has joined.
    let Some(mut candidate) = Candidate::read(merge::main(ticket, tx)?.id, tx)? else {
        return Ok(());
    };
    let data = ticket_data(&candidate, message, tx).to_string();
    for webhook in listeners {
        if webhook.query.holds_for(&mut candidate, tx)? {
            let delivery = NewDelivery {
                webhook: webhook.record.id,
                ticket: Some(event.ticket),
                topic: topic.as_str(),
                data: &data,
            };
            if let Some(task) = sending::queue(&delivery, tx.store(), tx.now)? {
                tx.enqueue(&task)?;
            }
        }
    }
    Ok(())
}

fn ticket_data(candidate: &Candidate, message: Option<Id>, cx: &Context<'_>) -> Value {
    let ticket = candidate.ticket();
    json!({
        "tenant": cx.caller.tenant.slug,
        "ticketId": ticket.id,
        "number": ticket.number,
        "messageId": message,
        "status": ticket.status,
        "priority": ticket.priority,
        "channel": ticket.channel,
        "assigneeId": ticket.assignee.map(Ref::from),
        "groupId": ticket.group.map(Ref::from),
        "tags": ticket.tags,
        "rating": ticket.rating,
        "url": link::in_console(cx, ticket.id),
        "actor": { "via": cx.caller.via(), "accountId": cx.caller.account(), "application": cx.caller.application() },
    })
}

pub(super) fn on_review(operation: &Operation, system: &System<'_>) -> Result<()> {
    let topic = match (operation.status, operation.review) {
        (_, Some(ReviewMode::Draft)) | (Status::Cancelled | Status::Expired, _) => return Ok(()),
        (Status::AwaitingApproval, None) => return Ok(()),
        (Status::AwaitingApproval, Some(ReviewMode::Team)) => Topic::ReviewRequested,
        _ => Topic::ReviewDecided,
    };
    let cx = system.context();
    let automation = Automation::current(&cx)?;
    let listeners: Vec<_> = automation
        .webhooks
        .iter()
        .filter(|it| it.record.topics.contains(&topic))
        .collect();
    if listeners.is_empty() {
        return Ok(());
    }
    let mut records = cx.proposed_records(operation.id, RECORDS_NAMED + 1)?;
    let tickets: Vec<_> = records
        .iter()
        .filter(|it| it.kind == Ticket::KIND)
        .collect();
    let only_ticket = match tickets.as_slice() {
        [only] if records.len() <= RECORDS_NAMED => Some(only.id),
        _ => None,
    };
    records.truncate(RECORDS_NAMED);
    let data = json!({
        "tenant": cx.caller.tenant.slug,
        "operationId": operation.id.to_string(),
        "tool": operation.tool,
        "status": operation.status,
        "edited": operation.edited,
        "ticketId": only_ticket,
        "records": records,
        "url": system.engine().approval_url(operation.id),
        "author": {
            "via": operation.via,
            "accountId": operation.account,
            "application": Some(&operation.application).filter(|it| !it.is_empty()),
        },
    })
    .to_string();
    for webhook in listeners {
        let delivery = NewDelivery {
            webhook: webhook.record.id,
            ticket: None,
            topic: topic.as_str(),
            data: &data,
        };
        if let Some(task) = sending::queue(&delivery, system.store(), cx.now)? {
            system.enqueue(&task)?;
        }
    }
    Ok(())
}

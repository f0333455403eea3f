//! The labels that a ticket has, each made here for the ticket and for a query alike.

use model::Id;
use store::tickets::Label;

use super::{Channel, Priority, Rating, Ticket, fields};

/// Only this many bytes of a value count, since an index takes no long keys.
const LONGEST_VALUE: usize = 600;

fn label(name: &str, value: impl ToString, is_counted: bool) -> Label {
    let value = value.to_string().to_lowercase();
    let words = value.split(|it: char| it.is_whitespace() || it.is_control());
    let line = words
        .filter(|it| !it.is_empty())
        .collect::<Vec<_>>()
        .join(" ");
    Label {
        text: format!(
            "{name}:{}",
            &line[..line.floor_char_boundary(LONGEST_VALUE)]
        ),
        is_counted,
        is_exclusive: false,
    }
}

/// One of a few values, of which a ticket has one at most.
fn choice(name: &str, value: impl ToString) -> Label {
    Label {
        is_exclusive: true,
        ..label(name, value, true)
    }
}

/// The value in a label's text, if it has this name.
pub(super) fn value<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    text.strip_prefix(name)?.strip_prefix(':')
}

pub(super) fn tag(tag: &str) -> Label {
    label("tag", tag, true)
}

pub(super) fn any_tag() -> Label {
    label("tagged", "", true)
}

pub(super) fn priority(priority: Priority) -> Label {
    choice("priority", priority)
}

pub(super) fn channel(channel: Channel) -> Label {
    choice("channel", channel)
}

pub(super) fn rating(rating: Rating) -> Label {
    choice("rating", rating)
}

pub(super) fn group(group: Option<Id>) -> Label {
    Label::group(group.unwrap_or(Id(0)))
}

pub(super) fn sender(address_or_domain: &str) -> Label {
    label("from", address_or_domain, false)
}

pub(super) fn field(name: &str, value: &str) -> Label {
    label("field", format!("{name}={value}"), false)
}

pub(super) fn any_value(name: &str) -> Label {
    label("filled", name, true)
}

pub(super) fn of(ticket: &Ticket) -> Vec<Label> {
    let mut labels = vec![
        priority(ticket.priority),
        channel(ticket.channel),
        group(ticket.group),
    ];
    labels.extend(ticket.rating.map(rating));
    labels.extend(ticket.tags.iter().map(|it| tag(it)));
    labels.extend(ticket.tags.first().map(|_| any_tag()));
    if let Some(address) = &ticket.email {
        labels.push(sender(address));
        labels.extend(address.rsplit_once('@').map(|(_, domain)| sender(domain)));
    }
    for (name, value) in &ticket.fields {
        labels.push(any_value(name));
        labels.push(field(name, &fields::text(value)));
    }
    labels.sort_by(|one, other| one.text.cmp(&other.text));
    labels.dedup();
    labels
}

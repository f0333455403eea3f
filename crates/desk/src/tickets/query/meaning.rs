//! What each clause asks of a ticket, once its names and dates have been looked up.

use std::str::FromStr;

use engine::{Context, quoted};
use model::{Account, Error, Id, Result};
use search::folded_phrase;
use store::{
    Select,
    tickets::{Condition, Moment},
};

use super::{
    Sort, TicketQuery,
    listing::search,
    syntax::{Filter, Typed, Value},
    times::{self, Counting},
};
use crate::tickets::{
    Channel, CustomField, FieldType, Group, Holder, Priority, Rating, Status, fields, labels,
    merge::MERGED, terms,
};

/// Of one pasted address, this many words are looked for.
const MOST_NEEDLES: usize = 12;

pub(super) fn of(typed: &[Typed], cx: &Context<'_>) -> Result<TicketQuery> {
    let mut query = TicketQuery::default();
    for clause in typed {
        let mut alternatives = Vec::new();
        for value in &clause.values {
            let alternative = match &clause.filter {
                Some(filter) => Some(filtering(filter, value, cx)?),
                None => match numbered(value, cx)? {
                    Some(condition) => {
                        query.revealed.extend([Status::Spam.as_str(), MERGED]);
                        Some(condition)
                    }
                    None => searching(value),
                },
            };
            alternatives.extend(alternative);
        }
        for alternative in alternatives.iter().filter(|_| !clause.is_negated) {
            if let Condition::Status(status) = *alternative {
                query.revealed.push(status);
            }
        }
        if !alternatives.is_empty() {
            let any = Condition::Any(alternatives);
            query.clauses.push(match clause.is_negated {
                true => Condition::Not(Box::new(any)),
                false => any,
            });
        }
    }
    // Signs and punctuation are not searched, so a query of nothing else matches no ticket.
    if query.clauses.is_empty() && !typed.is_empty() {
        return Ok(query.and(Condition::Any(Vec::new())));
    }
    Ok(query)
}

/// `#12` is that ticket if there is one, and otherwise a word like any other, such as an order's number.
fn numbered(value: &Value, cx: &Context<'_>) -> Result<Option<Condition>> {
    let number = value.text.strip_prefix('#').and_then(|it| it.parse().ok());
    let Some(word) = number.filter(|_| !value.is_quoted).map(terms::of_number) else {
        return Ok(None);
    };
    let condition = Condition::Text(word);
    let found = search(&cx.in_sight(condition.clone()), cx)?.page(Sort::Newest, None, 1)?;
    Ok((!found.is_empty()).then_some(condition))
}

fn searching(value: &Value) -> Option<Condition> {
    let starts = terms::word_starts(&value.text);
    if starts.is_empty() {
        return None;
    }
    if value.is_quoted {
        return Some(Condition::Text(folded_phrase(&value.text)));
    }
    let needles = starts.into_iter().take(MOST_NEEDLES);
    let each = Condition::All(needles.map(Condition::Text).collect());
    Some(match terms::run_together(&value.text) {
        Some(joined) => Condition::Any(vec![each, Condition::Text(joined)]),
        None => each,
    })
}

fn filtering(filter: &Filter, value: &Value, cx: &Context<'_>) -> Result<Condition> {
    let text = value.text.trim().to_lowercase();
    // In quotation marks, these are names like any other.
    let is = |word: &str| !value.is_quoted && text == word;
    let label = Condition::Label;
    let not = |condition| Condition::Not(Box::new(condition));
    Ok(match filter {
        Filter::Status if text == MERGED => Condition::Status(MERGED),
        Filter::Status => Condition::Status(word::<Status>("status", &text)?.as_str()),
        Filter::Priority => label(labels::priority(word::<Priority>("priority", &text)?)),
        Filter::Channel => label(labels::channel(word::<Channel>("channel", &text)?)),
        Filter::Rating if is("none") => {
            let ratings = Rating::ALL.iter().map(|it| label(labels::rating(*it)));
            not(Condition::Any(ratings.collect()))
        }
        Filter::Rating => label(labels::rating(word("rating", &text)?)),
        Filter::Tag if is("*") => label(labels::any_tag()),
        Filter::Tag => label(labels::tag(&text)),
        Filter::Assignee => Condition::Assignee(assignee(&text, cx)?),
        Filter::Group if is("none") => label(labels::group(None)),
        Filter::Group => label(labels::group(Some(group(&text, cx)?))),
        Filter::From => label(labels::sender(text.trim_matches(['@', '<', '>']))),
        Filter::Field(name) if is("*") => label(labels::any_value(&field(name, cx)?.key)),
        Filter::Field(name) => field_value(&field(name, cx)?, &text)?,
        Filter::Due if is("none") => not(Condition::Within(Moment::Due, times::ALWAYS)),
        Filter::Due => during(Moment::Due, Counting::Ahead, &text, cx)?,
        Filter::Created => during(Moment::Opened, Counting::Back, &text, cx)?,
    })
}

fn word<T: FromStr<Err = Error>>(filter: &str, text: &str) -> Result<T> {
    let refuse = |error: Error| {
        Error::invalid(format!(
            "There is no {filter} {}. {}",
            quoted(text),
            error.message
        ))
    };
    text.parse().map_err(refuse)
}

fn assignee(text: &str, cx: &Context<'_>) -> Result<Id> {
    let found = match text {
        "none" => Some(Id(0)),
        "me" => cx.caller.account(),
        address => cx.by_key::<Account>(address)?.map(|it| it.id),
    };
    found.ok_or_else(|| {
        Error::invalid(format!(
            "No member of the team is {}. After assignee: give a member's address, me or none.",
            quoted(text)
        ))
    })
}

pub(super) fn group(text: &str, cx: &Context<'_>) -> Result<Id> {
    let groups = cx.list(&Select::<Group>::all())?;
    let named = groups.iter().find(|it| it.title.to_lowercase() == text);
    let found = named.or_else(|| groups.iter().find(|it| it.id.to_string() == text));
    found.map(|it| it.id).ok_or_else(|| {
        let titles = groups.iter().map(|it| it.title.as_str());
        unknown("group", text, titles.chain(["none"]))
    })
}

fn field(name: &str, cx: &Context<'_>) -> Result<CustomField> {
    let fields = cx.list(&CustomField::of(Holder::Ticket))?;
    let found = fields.iter().find(|it| it.key == name);
    found
        .or_else(|| fields.iter().find(|it| it.title.to_lowercase() == name))
        .map(|it| it.value.clone())
        .ok_or_else(|| unknown("field", name, fields.iter().map(|it| it.key.as_str())))
}

/// A value is read as it is when it is set, so `1.50` finds 1.5, and `no` a tick that was never given.
fn field_value(field: &CustomField, text: &str) -> Result<Condition> {
    let stored = match field.field_type {
        FieldType::Text => Some(text.into()),
        _ => field.validate(&text.into())?,
    };
    Ok(match stored {
        Some(value) => Condition::Label(labels::field(&field.key, &fields::text(&value))),
        None => Condition::Not(Box::new(Condition::Label(labels::any_value(&field.key)))),
    })
}

fn unknown<'a>(noun: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Error {
    const MOST_NAMED: usize = 30;
    let known: Vec<_> = known.take(MOST_NAMED).map(quoted).collect();
    let advice = match known.is_empty() {
        true => "None has been set up.".to_owned(),
        false => format!("Use one of: {}.", known.join(", ")),
    };
    Error::invalid(format!("There is no {noun} {}. {advice}", quoted(name)))
}

fn during(moment: Moment, counting: Counting, text: &str, cx: &Context<'_>) -> Result<Condition> {
    let span = times::span(text, counting, cx.now, &crate::time::time_zone(cx)?).ok_or_else(|| {
        Error::invalid(format!(
            "{} is not a time. Give < or > and a day, as in >2027-01-31 or <today, or a length in m, h, d or w, as in <7d.",
            quoted(text)
        ))
    })?;
    Ok(Condition::Within(moment, span))
}

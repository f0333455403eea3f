//! A query that is saved, to be tried on tickets at any time and whoever is acting.

use engine::Context;
use model::{Code, Error, Id, Result};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Candidate, Term, TicketQuery, meaning};
use crate::tickets::{Group, Status};

/// A saved query, ready for many tickets. It holds until a group, a field or a member changes.
pub struct KeptQuery {
    text: String,
    /// None if its meaning moves with the time or with the tickets, or if it names something that has gone.
    parsed: Option<TicketQuery>,
}

impl KeptQuery {
    /// Checks a query, and gives the text to store. That names groups by id, so that renaming one changes nothing.
    pub fn to_store(typed: &str, cx: &Context<'_>) -> Result<String> {
        let is_me = |value: &String| Term::bare(value).eq_ignore_ascii_case("me");
        let names_me = |term: &Term| term.filter == "assignee" && term.values.iter().any(is_me);
        if Term::all_in(typed).iter().any(names_me) {
            return Err(Error::invalid(
                "Anybody can set this off, so assignee:me would mean nobody in particular. Give the member's address.",
            ));
        }
        TicketQuery::parse(typed, cx)?;
        let stored = with_groups(typed, |name| Ok(group_named(name, cx)?.to_string()))?;
        TicketQuery::parse(&stored, cx)?;
        Ok(stored)
    }

    /// A stored text, with groups by their titles.
    pub fn to_show(stored: &str, cx: &Context<'_>) -> Result<String> {
        with_groups(stored, |id| {
            let group = id.parse::<Id>().ok().map(|id| cx.recall::<Group>(id));
            let title = group.transpose()?.flatten().map(|it| it.title);
            Ok(title
                .and_then(|it| spelled(&it))
                .unwrap_or_else(|| id.to_owned()))
        })
    }

    /// The groups that a query names, in its order.
    pub fn groups_in(typed: &str, cx: &Context<'_>) -> Result<Vec<Id>> {
        let mut groups = Vec::new();
        with_groups(typed, |name| {
            groups.push(group_named(name, cx)?);
            Ok(name.to_owned())
        })?;
        Ok(groups)
    }

    /// A query as it was typed, but for those of its [groups](Self::groups_in) that have been renamed since.
    pub fn after_renaming(typed: &str, groups: &[Id], cx: &Context<'_>) -> Result<String> {
        let mut groups = groups.iter();
        let mut is_renamed = false;
        let current = with_groups(typed, |name| {
            let group = groups.next().map(|id| cx.find::<Group>(*id));
            Ok(match group.transpose()?.flatten() {
                Some(group) if group.title.to_lowercase() != folded(name) => {
                    is_renamed = true;
                    spelled(&group.title).unwrap_or_else(|| group.id.to_string())
                }
                _ => name.to_owned(),
            })
        })?;
        Ok(if is_renamed {
            current
        } else {
            typed.to_owned()
        })
    }

    /// Why a stored text matches nothing any more, for a person.
    pub fn problem(stored: &str, cx: &Context<'_>) -> Result<Option<String>> {
        Ok(parse(stored, cx)?
            .err()
            .map(|it| it.for_person().to_owned()))
    }

    pub fn load(stored: &str, cx: &Context<'_>) -> Result<Self> {
        let moves = |term: &Term| match term.filter.as_str() {
            "created" | "due" => true,
            "" => term.values.iter().any(|it| it.starts_with('#')),
            _ => false,
        };
        let parsed = match Term::all_in(stored).iter().any(moves) {
            true => None,
            false => parse(stored, cx)?.ok(),
        };
        Ok(Self {
            text: stored.to_owned(),
            parsed,
        })
    }

    /// A query that no longer works holds for no ticket.
    pub fn holds_for(&self, candidate: &mut Candidate, cx: &Context<'_>) -> Result<bool> {
        match &self.parsed {
            Some(query) => query.holds_for(candidate, cx),
            None => parse(&self.text, cx)?.map_or(Ok(false), |it| it.holds_for(candidate, cx)),
        }
    }

    /// Whether a text names this status as one that it wants.
    pub fn asks_for(stored: &str, status: Status) -> bool {
        let is_it = |value: &String| Term::bare(value).eq_ignore_ascii_case(status.as_str());
        let asks = |term: &Term| {
            term.filter == "status" && !term.is_negated && term.values.iter().any(is_it)
        };
        Term::all_in(stored).iter().any(asks)
    }
}

/// A stored text within a record. Its groups stand apart as ids, so that they are found when the record moves to
/// another tenant.
#[derive(Serialize, Deserialize)]
struct Portable {
    /// Each group is its place in `groups`.
    text: String,
    groups: Vec<Id>,
}

/// For `#[serde(with = "KeptQuery")]`.
impl KeptQuery {
    pub fn serialize<S: Serializer>(stored: &str, serializer: S) -> Result<S::Ok, S::Error> {
        let mut groups = Vec::new();
        let text = with_groups(stored, |id| {
            groups.push(id.parse()?);
            Ok((groups.len() - 1).to_string())
        });
        let text = text.map_err(|error| serde::ser::Error::custom(error.message))?;
        Portable { text, groups }.serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
        let Portable { text, groups } = Portable::deserialize(deserializer)?;
        let stored = with_groups(&text, |place| {
            let group = place
                .parse()
                .ok()
                .and_then(|place: usize| groups.get(place));
            group
                .map(Id::to_string)
                .ok_or_else(|| Error::invalid("a query lacks one of its groups"))
        });
        stored.map_err(|error| serde::de::Error::custom(error.message))
    }
}

/// The query, or its refusal.
fn parse(text: &str, cx: &Context<'_>) -> Result<Result<TicketQuery>> {
    match TicketQuery::parse(text, cx) {
        Err(error) if error.code != Code::InvalidArguments => Err(error),
        parsed => Ok(parsed),
    }
}

fn folded(name: &str) -> String {
    Term::bare(name).trim().to_lowercase()
}

fn group_named(name: &str, cx: &Context<'_>) -> Result<Id> {
    meaning::group(&folded(name), cx)
}

/// A group's title within a query, unless it would read as something else there.
fn spelled(title: &str) -> Option<String> {
    let is_plain = Term::bare(title) == title && !title.eq_ignore_ascii_case("none");
    is_plain.then(|| Term::spelled(title))
}

/// Respells each group that a query names.
fn with_groups(query: &str, mut respell: impl FnMut(&str) -> Result<String>) -> Result<String> {
    let mut terms = Term::all_in(query);
    if terms.iter().all(|term| term.filter != "group") {
        return Ok(query.trim().to_owned());
    }
    let named = terms.iter_mut().filter(|term| term.filter == "group");
    for value in named.flat_map(|term| &mut term.values) {
        if !value.eq_ignore_ascii_case("none") {
            *value = respell(value)?;
        }
    }
    Ok(Term::join(&terms))
}

//! Which of a proposal's records have changed since it was made, and who changed what.

use std::collections::{HashMap, hash_map::Entry};

use model::{Account, Id, Result, Time, Via};
use serde::Serialize;

use super::{Proposal, Thread, baseline::Seen};
use crate::{Context, Described, Section, quoted, review::differences};

/// The authors of this many of a record's latest revisions are named.
const REVISIONS_READ: usize = 20;

/// A record that has changed since a step was proposed.
#[derive(Clone, Serialize)]
pub struct Stale {
    /// Absent unless it is a batch.
    pub step: Option<usize>,
    pub id: Id,
    pub title: String,
    #[serde(skip)]
    cause: Cause,
}

#[derive(Clone)]
enum Cause {
    /// The record as it was seen, and its JSON today.
    Changed(Seen, Option<String>),
    /// The record now holds this newer one.
    Continued(Id),
}

/// What has happened to a record, in words for a person.
#[derive(Clone)]
pub struct News {
    pub sentence: String,
    pub at: Option<Time>,
    /// The difference, as HTML in which users' text is escaped.
    pub html: Option<String>,
}

impl Proposal {
    /// Reads the records without rehearsing, so it is cheap enough to poll.
    pub(super) fn stale(&self, cx: &Context<'_>) -> Result<Vec<Stale>> {
        // A later step finds a record as an earlier one left it, so only the first can tell.
        let mut changed = HashMap::new();
        let mut continued = HashMap::new();
        let mut all = Vec::new();
        for (step, premises) in &self.baseline.0 {
            if self.state.decided.contains_key(step) {
                continue;
            }
            for thread in &premises.threads {
                if let Entry::Vacant(entry) = continued.entry(thread.parent) {
                    entry.insert(if_continued(thread, cx)?);
                }
            }
            for seen in &premises.records {
                if let Entry::Vacant(entry) = changed.entry(seen.id) {
                    entry.insert(if_changed(seen, cx)?);
                }
            }
            let threads = premises.threads.iter().map(|it| &continued[&it.parent]);
            let records = premises.records.iter().map(|it| &changed[&it.id]);
            all.extend(threads.chain(records).flatten().map(|stale| Stale {
                step: self.effect.is_batch.then_some(*step),
                ..stale.clone()
            }));
        }
        Ok(all)
    }
}

fn if_changed(seen: &Seen, cx: &Context<'_>) -> Result<Option<Stale>> {
    let (revision, data) = match cx.untyped_record(seen.id)? {
        Some((kind, revision, data)) if kind == seen.kind => (Some(revision), Some(data)),
        _ => (None, None),
    };
    // A step that restores a record expects to find none.
    if revision == seen.before.as_ref().map(|_| seen.revision) {
        return Ok(None);
    }
    let latest = data.as_ref().or(seen.before.as_ref());
    let title = cx.engine.registry().kind_named(&seen.kind)?.title;
    Ok(Some(Stale {
        step: None,
        id: seen.id,
        title: latest
            .map(|data| title(data))
            .transpose()?
            .unwrap_or_default(),
        cause: Cause::Changed(seen.clone(), data),
    }))
}

fn if_continued(thread: &Thread, cx: &Context<'_>) -> Result<Option<Stale>> {
    let newest = cx.newest_within(thread.parent, &thread.kind)?;
    let Some(newest) = newest.filter(|_| newest != thread.newest) else {
        return Ok(None);
    };
    let Some((kind, _, data)) = cx.untyped_record(thread.parent)? else {
        return Ok(None);
    };
    Ok(Some(Stale {
        step: None,
        id: thread.parent,
        title: (cx.engine.registry().kind_named(&kind)?.title)(&data)?,
        cause: Cause::Continued(newest),
    }))
}

impl Stale {
    /// Who changed what.
    pub fn news(&self, cx: &Context<'_>) -> Result<News> {
        let title = quoted(&self.title);
        let (seen, data) = match &self.cause {
            Cause::Changed(seen, data) => (seen, data),
            Cause::Continued(newest) => {
                return by_last_change(*newest, &format!("has written in {title} since"), cx);
            }
        };
        let record = format!("the {} {title}", cx.noun(&seen.kind));
        let (Some(before), Some(now)) = (&seen.before, data) else {
            let verb = if data.is_some() {
                "restored"
            } else {
                "deleted"
            };
            return by_last_change(self.id, &format!("{verb} {record}"), cx);
        };
        let mut revisions = cx.revisions(self.id, None, REVISIONS_READ)?;
        revisions.retain(|it| it.revision > seen.revision);
        let mut people = Vec::new();
        for revision in revisions.iter().rev() {
            let name = name(revision.via, &revision.email, &revision.application, cx)?;
            if !people.contains(&name) {
                people.push(name);
            }
        }
        let fields = cx.engine.registry().kind_named(&seen.kind)?.fields;
        let lenient = Context {
            allows_missing_texts: true,
            ..Context::new(cx.engine, cx.caller, cx.reader)
        };
        let fields = differences(
            Some(fields(before, &lenient)?),
            Some(fields(now, &lenient)?),
            false,
        );
        let labels: Vec<_> = fields
            .iter()
            .map(|(label, _)| label.to_lowercase())
            .collect();
        let what = if labels.is_empty() {
            record
        } else {
            format!("the {} of {record}", listed(&labels))
        };
        let who = if people.is_empty() {
            "Somebody".to_owned()
        } else {
            listed(&people)
        };
        let sections = [Section {
            heading: None,
            is_basis: false,
            fields,
        }];
        Ok(News {
            sentence: format!("{who} changed {what}."),
            at: revisions.first().map(|it| it.at),
            html: (!labels.is_empty()).then(|| Described::sections_html(&sections)),
        })
    }
}

fn by_last_change(id: Id, deed: &str, cx: &Context<'_>) -> Result<News> {
    let entry = cx.last_change(id)?;
    let operation = entry.as_ref().map(|it| cx.operation_numbered(it.operation));
    let who = match operation.transpose()?.flatten() {
        Some(it) => name(it.via, &it.email, &it.application, cx)?,
        None => "Somebody".to_owned(),
    };
    Ok(News {
        sentence: format!("{who} {deed}."),
        at: entry.map(|it| it.at),
        html: None,
    })
}

fn name(via: Via, email: &str, application: &str, cx: &Context<'_>) -> Result<String> {
    Ok(match via {
        Via::Connection => match cx.by_key::<Account>(email)? {
            Some(it) if it.is_assistant && !it.name.is_empty() => it.value.name,
            _ => format!("{email} (through {application})"),
        },
        Via::Console => email.to_owned(),
        Via::Operator => "The operator".to_owned(),
        Via::Visitor => "The customer".to_owned(),
        Via::System => application.to_owned(),
    })
}

/// "a, b and c".
fn listed(items: &[String]) -> String {
    match items {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => items.concat(),
    }
}

//! What a proposal's author saw, step by step. Today's records and today's rehearsal are compared with it.

use std::collections::{BTreeMap, BTreeSet, btree_map::Entry};

use model::{Change, Error, Id, Record, Result, Stored};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use store::Subject;

use super::Decided;
use crate::{Engine, Tx, effect::Effect, quoted};

/// The fields in which records keep what people have written. Overwriting another field, such as a status, loses no
/// work, and the review shows it.
const TEXT_FIELDS: [&str; 11] = [
    "answer",
    "content",
    "description",
    "descriptions",
    "name",
    "names",
    "phrasings",
    "question",
    "subject",
    "text",
    "title",
];

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Baseline(pub(super) BTreeMap<usize, Premises>);

/// What one step rests on.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Premises {
    pub summary: String,
    /// The earlier steps that it goes with.
    pub needs: BTreeSet<usize>,
    pub records: Vec<Seen>,
    pub threads: Vec<Thread>,
    /// The existing records that it names without touching them.
    pub named: Vec<Id>,
}

/// An existing record as a step found it, and as it left it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Seen {
    pub id: Id,
    pub kind: String,
    pub revision: i64,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// A record whose newest child a step rests on, as a reply rests on its ticket's last message.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Thread {
    pub step: usize,
    pub parent: Id,
    pub kind: String,
    pub newest: Option<Id>,
}

impl Tx<'_> {
    /// Notes that the write continues a thread, so that `parent` is reported as changed once it holds a newer `T`.
    pub fn continue_thread<T: Record>(&mut self, parent: Id, newest: Option<&Stored<T>>) {
        self.effect.threads.push(Thread {
            step: self.step,
            parent,
            kind: T::KIND.to_owned(),
            newest: newest.map(|record| record.id),
        });
    }

    /// Whether a proposal is running on today's records. The revision that its author read is then no reason to refuse
    /// it: the engine checks that it replaces no text which they never saw.
    pub fn is_rebased(&self) -> bool {
        self.course.is_rebased && self.course.revised != Some(self.step)
    }
}

impl Baseline {
    pub fn of(effect: &Effect) -> Self {
        let mut steps = BTreeMap::<usize, Premises>::new();
        let exists = |id: &Id| !effect.created.contains_key(id);
        for ((step, _), seen) in sightings(effect) {
            steps.entry(step).or_default().records.push(seen);
        }
        for (step, summary) in &effect.summaries {
            steps.entry(*step).or_default().summary.clone_from(summary);
        }
        for (step, needs) in effect.dependencies() {
            steps.entry(step).or_default().needs = needs;
        }
        for thread in effect.threads.iter().filter(|it| exists(&it.parent)) {
            steps
                .entry(thread.step)
                .or_default()
                .threads
                .push(thread.clone());
        }
        for (step, id) in effect.named.iter().filter(|(_, id)| exists(id)) {
            steps.entry(*step).or_default().named.push(*id);
        }
        Self(steps)
    }

    /// The existing records that the undecided steps touch or name.
    pub fn subjects(&self, decided: &BTreeMap<usize, Decided>, is_batch: bool) -> Vec<Subject> {
        let mut subjects = BTreeMap::new();
        for (step, premises) in self
            .0
            .iter()
            .filter(|(step, _)| !decided.contains_key(step))
        {
            let touched = premises.records.iter().map(|seen| seen.id);
            for id in touched.chain(premises.named.iter().copied()) {
                subjects.entry(id).or_insert_with(|| Subject {
                    id,
                    step: is_batch.then_some(*step),
                    summary: is_batch.then(|| premises.summary.clone()),
                });
            }
        }
        subjects.into_values().collect()
    }

    /// Each step with what it is about: the records that it changes or answers, or failing those, the ones it names.
    pub(super) fn topics(&self) -> impl Iterator<Item = (usize, Id)> {
        self.0.iter().flat_map(|(step, premises)| {
            let answered = premises.threads.iter().map(|thread| thread.parent);
            let changed = premises.records.iter().filter(|it| it.before != it.after);
            let mut ids: Vec<_> = answered.chain(changed.map(|seen| seen.id)).collect();
            if ids.is_empty() {
                ids.clone_from(&premises.named);
            }
            ids.into_iter().map(|id| (*step, id))
        })
    }

    pub(super) fn needs(&self, step: usize) -> impl Iterator<Item = usize> {
        self.0
            .get(&step)
            .into_iter()
            .flat_map(|it| it.needs.iter().copied())
    }

    pub(super) fn summary(&self, step: usize) -> Option<&str> {
        Some(self.0.get(&step)?.summary.as_str()).filter(|summary| !summary.is_empty())
    }

    /// The steps of a fresh rehearsal that would replace or delete text which their author never saw.
    pub(super) fn overwrites(
        &self,
        fresh: &Effect,
        engine: &Engine,
    ) -> Result<BTreeMap<usize, Error>> {
        let mut refusals = BTreeMap::new();
        for ((step, id), now) in sightings(fresh) {
            let Some(before) = now.before.as_deref().filter(|_| now.before != now.after) else {
                continue;
            };
            let premises = self.0.get(&step);
            let seen = premises.and_then(|it| it.records.iter().find(|seen| seen.id == id));
            if !loses_text(seen, &now, engine)? {
                continue;
            }
            let title = (engine.registry().kind_named(&now.kind)?.title)(before)?;
            let verb = if now.after.is_some() {
                "replace"
            } else {
                "delete"
            };
            refusals.entry(step).or_insert(Error::conflict(format!(
                "It would {verb} text in the {} {} that its author never saw.",
                engine.registry().noun(&now.kind),
                quoted(&title)
            )));
        }
        Ok(refusals)
    }
}

/// Each existing record that each step touches.
fn sightings(effect: &Effect) -> BTreeMap<(usize, Id), Seen> {
    let mut all = BTreeMap::<_, Seen>::new();
    let exists = |id: &Id| !effect.created.contains_key(id);
    for change in effect.changes.iter().filter(|it| exists(&it.id)) {
        let Change {
            id, before, after, ..
        } = change;
        match all.entry((change.step, *id)) {
            Entry::Occupied(mut earlier) => earlier.get_mut().after.clone_from(after),
            Entry::Vacant(place) => {
                place.insert(Seen {
                    id: *id,
                    kind: change.kind.clone(),
                    revision: change.revision - 1,
                    before: before.clone(),
                    after: after.clone(),
                });
            }
        }
    }
    for bound in effect.bound.iter().filter(|it| exists(&it.id)) {
        all.entry((bound.step, bound.id)).or_insert_with(|| Seen {
            id: bound.id,
            kind: bound.kind.clone(),
            revision: bound.revision,
            before: Some(bound.data.clone()),
            after: Some(bound.data.clone()),
        });
    }
    all
}

/// Whether a step's change to a record, as it is `now`, discards what somebody wrote after the author had `seen` it.
fn loses_text(seen: Option<&Seen>, now: &Seen, engine: &Engine) -> Result<bool> {
    let is_deletion = now.after.is_none();
    let Some(seen) = seen else {
        return Ok(is_deletion);
    };
    let upgraded = engine.registry().kind_named(&now.kind)?.upgraded;
    let parse = |side: &Option<String>| side.as_deref().map_or(Ok(Value::Null), upgraded);
    let read = parse(&seen.before)?;
    let proposed = parse(&seen.after)?;
    let current = parse(&now.before)?;
    let result = parse(&now.after)?;
    // An edit of a passage carries the newer text along, and so gives another result than it did when proposed.
    Ok(TEXT_FIELDS.iter().any(|name| {
        current[name] != read[name]
            && result[name] != current[name]
            && result[name] == proposed[name]
    }))
}

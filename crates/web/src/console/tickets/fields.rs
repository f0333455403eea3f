//! Reads triage out of a form. The ticket's own form, the queue's and the dialogs name their fields alike.

use desk::tickets::{Changes, CustomField, FieldType, FieldValues, Triage};
use engine::counted;
use model::{Error, Id, Ref, Result};

use crate::console::forms::{Call, Typed};

/// The tickets that one form may change. A page of the queue has fewer.
const MOST_TICKED: usize = 100;

impl Typed {
    /// The same form without one of its tickets.
    pub(super) fn without(&self, id: Id) -> Self {
        let left = id.to_string();
        let mut form = self.clone();
        form.set("id", self.all("id").filter(|it| *it != left));
        form
    }

    pub(super) fn reference(&self, name: &str) -> Result<Option<Ref>> {
        Ok(self.parse::<Id>(name)?.map(Ref::from))
    }

    fn tags(&self, name: &str) -> Option<Vec<String>> {
        self.all(name).next().map(|_| self.split(name, &[',']))
    }

    /// `field.KEY` sets a value even if it is blank, `set.KEY` only if it is not, and `clear=KEY` removes one.
    fn custom_values(&self) -> FieldValues {
        let set = self.starting("set.").filter(|(_, value)| !value.is_empty());
        let cleared = self.all("clear").map(|key| (key, ""));
        let values = self.starting("field.").chain(set).chain(cleared);
        values
            .map(|(key, value)| (key.to_owned(), value.into()))
            .collect()
    }

    /// The changes in whichever of their fields the form has.
    pub(super) fn changes(&self) -> Result<Changes> {
        Ok(Changes {
            status: self.parse("status")?,
            priority: self.parse("priority")?,
            assignee_id: self.reference("assigneeId")?,
            group_id: self.reference("groupId")?,
            incident_id: self.reference("incidentId")?,
            merge_into: self.reference("mergeInto")?,
            tags: self.tags("tags"),
            add_tags: self.tags("addTags").filter(|it| !it.is_empty()),
            remove_tags: self.tags("removeTags").filter(|it| !it.is_empty()),
            fields: Some(self.custom_values()).filter(|it| !it.is_empty()),
            ..Changes::default()
        })
    }

    /// The tickets that were ticked.
    pub(super) fn ids(&self) -> Result<Vec<Id>> {
        let ids: Vec<_> = self.all("id").map(str::parse).collect::<Result<_>>()?;
        if ids.len() > MOST_TICKED {
            return Err(Error::invalid(format!(
                "Up to {MOST_TICKED} tickets can be changed at once."
            )));
        }
        Ok(ids)
    }

    /// Each listed ticket comes as `ID:REVISION`, so that a colleague's change since then is not overwritten.
    pub(super) fn revision_of(&self, id: Id) -> Option<i64> {
        let lead = format!("{id}:");
        self.all("shown")
            .find_map(|it| it.strip_prefix(&lead)?.parse().ok())
    }

    fn step(&self, id: Id, changes: &Changes) -> Result<Call> {
        Call::of(Triage {
            id,
            revision: self.revision_of(id),
            seen: self.parse("seen")?,
            body: changes.clone(),
        })
    }

    /// A step for each ticked ticket.
    pub(super) fn steps(&self, changes: &Changes) -> Result<Vec<Call>> {
        self.ids()?
            .into_iter()
            .map(|id| self.step(id, changes))
            .collect()
    }

    /// One write, and so one Undo, for all the ticked tickets.
    pub(super) fn each(&self, verb: &str, step: impl Fn(Id) -> Result<Call>) -> Result<Call> {
        let mut steps: Vec<_> = self.ids()?.into_iter().map(step).collect::<Result<_>>()?;
        match steps.len() {
            0 => Err(Error::invalid("Select at least one ticket.")),
            1 => Ok(steps.remove(0)),
            count => Ok(Call::batch(
                &format!("{verb} {}", counted(count, "ticket")),
                &steps,
            )),
        }
    }

    pub(super) fn triage(&self, verb: &str, changes: &Changes) -> Result<Call> {
        self.each(verb, |id| self.step(id, changes))
    }
}

/// What a list offers for a custom field. A value that is no longer among its choices stays until it is changed.
/// Each comes with whether it is the value.
pub(super) fn options_of(field: &CustomField, value: &str) -> Vec<(bool, String)> {
    let mut options = match field.field_type {
        FieldType::Tick => vec!["yes".to_owned(), "no".to_owned()],
        _ => field.choices.clone(),
    };
    if !value.is_empty() && !options.iter().any(|it| it == value) {
        options.push(value.to_owned());
    }
    options.into_iter().map(|it| (it == value, it)).collect()
}

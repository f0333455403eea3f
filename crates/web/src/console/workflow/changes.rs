//! The inputs of `changes` in `workflow/parts.html`: what a macro or a rule sets in a ticket.

use crate::console::forms::Typed;
use desk::tickets::{Changes, FieldValues, fields};
use model::{Error, Id, Ref, Result};

/// Holds what an assistant has set and the form has no input for, so that saving the form does not lose it.
const OTHERS: &str = "other_changes";
const FIELD: &str = "field.";

pub(super) fn input_for(key: &str) -> String {
    format!("{FIELD}{key}")
}

pub(super) fn fill(mut changes: Changes, typed: &mut Typed) -> Result<()> {
    typed.set("status", changes.status.take());
    typed.set("priority", changes.priority.take());
    typed.set("assignee", changes.assignee_id.take().map(Ref::id));
    typed.set("group", changes.group_id.take().map(Ref::id));
    typed.set("add_tags", changes.add_tags.take().map(|it| it.join(", ")));
    typed.set(
        "remove_tags",
        changes.remove_tags.take().map(|it| it.join(", ")),
    );
    for (key, value) in changes.fields.take().unwrap_or_default() {
        match fields::text(&value).as_str() {
            "" => changes
                .fields
                .get_or_insert_default()
                .extend([(key, value)]),
            text => typed.set(&input_for(&key), [text]),
        }
    }
    if !changes.is_empty() {
        typed.set(OTHERS, [serde_json::to_string(&changes)?]);
    }
    Ok(())
}

pub(super) fn read(typed: &Typed) -> Result<Changes> {
    let others: Changes = match typed.get(OTHERS) {
        "" => Changes::default(),
        json => serde_json::from_str(json).map_err(|_| Error::invalid("Load the page again."))?,
    };
    let mut values: FieldValues = others.fields.clone().unwrap_or_default();
    let filled = typed.starting(FIELD).filter(|(_, text)| !text.is_empty());
    values.extend(filled.map(|(key, text)| (key.to_owned(), text.into())));
    let tags = |name| Some(typed.split(name, &[','])).filter(|it| !it.is_empty());
    Ok(Changes {
        status: typed.parse("status")?,
        priority: typed.parse("priority")?,
        assignee_id: typed.parse::<Id>("assignee")?.map(Ref::from),
        group_id: typed.parse::<Id>("group")?.map(Ref::from),
        add_tags: tags("add_tags"),
        remove_tags: tags("remove_tags"),
        fields: Some(values).filter(|it| !it.is_empty()),
        ..others
    })
}

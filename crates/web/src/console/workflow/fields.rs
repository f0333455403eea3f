use askama::Template;
use desk::{
    pages::workflow::Choices,
    tickets::{CustomField, FieldType, Holder},
    workflow::{FieldBody, WorkflowKind},
};
use model::{Permission, Result};

use super::{Section, board::Board};
use crate::console::forms::Typed;
use crate::page::render;

pub(super) struct Fields;

#[derive(Template)]
#[template(path = "workflow/field.html")]
struct Inputs<'a> {
    typed: &'a Typed,
}

impl Board for Fields {
    type Record = CustomField;

    const KIND: WorkflowKind = WorkflowKind::Field;
    const NOUN: &str = "field";
    const SECTION: Section = Section {
        address: "/workflow/fields",
        heading: "Fields",
        purpose: "What else you keep about a ticket, a contact or an organisation, and can search by.",
        icon: "list",
        permission: Permission::ReadTickets,
    };

    fn fill(body: FieldBody, typed: &mut Typed) -> Result<()> {
        typed.set("title", [body.title]);
        typed.set("key", body.key);
        typed.set("type", body.field_type);
        typed.set("on", body.holder);
        typed.set("choices", [body.choices.join("\n")]);
        Ok(())
    }

    fn read(typed: &Typed) -> Result<FieldBody> {
        let field_type = typed.parse("type")?;
        // The form hides the choices of any other type.
        let choices =
            (field_type == Some(FieldType::Choice)).then(|| typed.split("choices", &['\n']));
        Ok(FieldBody {
            title: typed.get("title").to_owned(),
            key: Some(typed.get("key").trim().to_owned()),
            field_type,
            holder: typed.parse("on")?,
            choices: choices.unwrap_or_default(),
        })
    }

    fn inputs(typed: &Typed, _: &Choices) -> Result<String> {
        render(&Inputs { typed })
    }
}

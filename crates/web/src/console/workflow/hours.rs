use askama::Template;
use desk::{
    pages::workflow::Choices,
    tickets::targets::{DAYS, Hours},
    workflow::{HoursBody, WeekBody, WorkflowKind},
};
use model::{Permission, Result};

use super::{Section, board::Board};
use crate::console::forms::Typed;
use crate::page::render;

const USUAL_HOURS: &str = "09:00-17:00";

pub(super) struct BusinessHours;

#[derive(Template)]
#[template(path = "workflow/hours.html")]
struct Inputs<'a> {
    typed: &'a Typed,
    time_zones: Vec<String>,
}

/// The parts of an input, however a person has set them apart.
fn listed(typed: &Typed, name: &str) -> Vec<String> {
    typed.split(name, &[',', ';', '\n'])
}

impl Board for BusinessHours {
    type Record = Hours;

    const KIND: WorkflowKind = WorkflowKind::Hours;
    const NOUN: &str = "schedule";
    const SECTION: Section = Section {
        address: "/workflow/hours",
        heading: "Business hours",
        purpose: "When the team works. Targets count these hours, and outside them customers see when you are back.",
        icon: "clock",
        permission: Permission::ReadTickets,
    };

    fn fill(body: HoursBody, typed: &mut Typed) -> Result<()> {
        typed.set("title", [body.title]);
        typed.set("time_zone", body.time_zone);
        for (day, hours) in WeekBody::DAYS.into_iter().zip(body.week.into_days()) {
            typed.set(day, [hours.join(", ")]);
        }
        typed.set("holidays", [body.holidays.join("\n")]);
        typed.tick("internal", body.internal);
        Ok(())
    }

    fn read(typed: &Typed) -> Result<HoursBody> {
        Ok(HoursBody {
            title: typed.get("title").to_owned(),
            time_zone: Some(typed.get("time_zone").to_owned()),
            week: WeekBody::new(WeekBody::DAYS.map(|day| listed(typed, day))),
            holidays: listed(typed, "holidays"),
            internal: typed.is_ticked("internal"),
        })
    }

    fn inputs(typed: &Typed, choices: &Choices) -> Result<String> {
        let mut typed = typed.clone();
        if typed.all("title").next().is_none() {
            typed.set("time_zone", [&choices.time_zone]);
            for day in &WeekBody::DAYS[..5] {
                typed.set(day, [USUAL_HOURS]);
            }
        }
        render(&Inputs {
            typed: &typed,
            time_zones: crate::page::time_zones(),
        })
    }
}

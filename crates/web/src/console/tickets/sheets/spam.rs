//! Marking tickets as spam, and blocking their senders in the same change.

use askama::Template;
use desk::{
    pages::triage::GetUnblocked,
    tickets::{Changes, Status},
    workflow::{BlockedSenderBody, SaveWorkflow, WorkflowKind},
};
use model::Result;

use super::Sheet;
use crate::{
    console::{Frame, forms::Call},
    page::Page,
};

#[derive(Template)]
#[template(path = "inbox/sheets/spam.html")]
struct SpamPage<'a> {
    frame: &'a Frame,
    sheet: &'a Sheet,
    senders: Vec<String>,
}

pub async fn show(sheet: Sheet) -> Page {
    let tickets = sheet.tickets();
    let mut senders = sheet.engine.ask(&sheet.caller, GetUnblocked { tickets })?;
    if !sheet.caller.can(model::Permission::ReadAllTickets) {
        senders.clear();
    }
    sheet.show(&SpamPage {
        frame: &sheet.frame,
        sheet: &sheet,
        senders,
    })
}

pub async fn save(sheet: Sheet) -> Page {
    let call = marking(&sheet);
    sheet.send(call, show).await
}

fn marking(sheet: &Sheet) -> Result<Call> {
    let changes = Changes {
        status: Some(Status::Spam),
        ..Changes::default()
    };
    let mut steps = sheet.form.steps(&changes)?;
    let mut title = format!("Mark {} as spam", sheet.subject());
    for sender in sheet.form.all("block").map(str::to_owned) {
        let body = BlockedSenderBody { sender };
        steps.push(Call::of(SaveWorkflow::new(
            WorkflowKind::BlockedSender,
            &body,
        )?)?);
    }
    match sheet.form.all("block").count() {
        0 => {}
        count => title += &format!(" and block {}", engine::counted(count, "sender")),
    }
    Ok(Call::batch(&title, &steps))
}

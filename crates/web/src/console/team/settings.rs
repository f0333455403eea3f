//! `/settings`.

use std::collections::{BTreeMap, BTreeSet};

use askama::Template;
use axum::extract::State;
use desk::{
    answers::DEFAULT_MONTHLY_CAP,
    help::languages::{english_name, named},
    pages::{common::AllSettings, team::UnprotectedConnections},
    team::{SaveSettings, SettingsFields},
};
use engine::{Engine, counted};
use model::{BlobId, BotMode, Caller, Result, Settings};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Done, Outcome, back_unless_proposed};
use crate::{
    access::Person,
    console::Frame,
    page::{Form, Page, Params},
};

pub(super) const ADDRESS: &str = "/settings";

/// The approval windows on offer, in seconds.
const WINDOWS: [u32; 7] = [300, 900, 3600, 4 * 3600, 86_400, 3 * 86_400, 7 * 86_400];

/// How long solved tickets can be kept, in days.
const RETENTIONS: [u32; 7] = [30, 90, 180, 365, 730, 1095, 1825];

/// Where the colour picker starts, since it cannot be empty. Choosing it sets no colour.
const USUAL_COLOUR: &str = "#3a56d9";

#[derive(Template)]
#[template(path = "team/settings.html")]
struct SettingsPage<'a> {
    frame: Frame,
    outcome: &'a Outcome,
    form: &'a Fields,
    logo: Option<BlobId>,
    unprotected: usize,
    windows: Vec<(u32, String)>,
    time_zones: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Fields {
    pub request_id: String,
    /// The name of a logo that was chosen and not uploaded.
    image: String,
    /// The body as the page first showed it. Only what differs is saved, so an old tab cannot undo a newer change.
    shown: String,
    name: String,
    locale: String,
    languages: String,
    time_zone: String,
    colour: String,
    reset_colour: bool,
    approval_seconds: u32,
    approve_every_write: bool,
    second_person: bool,
    connection_days: u32,
    require_second_factor: bool,
    composed_answer_cap: Option<u32>,
    bot: BotMode,
    erase_solved_after_days: u32,
}

impl Fields {
    fn of(settings: Settings) -> Self {
        let mut fields = Self {
            name: settings.name,
            locale: english_name(&settings.locale),
            languages: settings
                .languages
                .iter()
                .map(english_name)
                .collect::<Vec<_>>()
                .join(", "),
            time_zone: settings.time_zone.unwrap_or_default(),
            colour: settings.colour.unwrap_or_else(|| USUAL_COLOUR.to_owned()),
            approval_seconds: settings.approval_seconds.unwrap_or(0),
            approve_every_write: settings.approve_every_write,
            second_person: settings.second_person,
            connection_days: settings
                .connection_days
                .unwrap_or(auth::connection::DEFAULT_DAYS),
            require_second_factor: settings.require_second_factor,
            composed_answer_cap: settings.composed_answer_cap,
            bot: settings.bot,
            erase_solved_after_days: settings.erase_solved_after_days.unwrap_or(0),
            ..Self::default()
        };
        fields.shown = fields
            .settings()
            .map(|it| json!(it).to_string())
            .unwrap_or_default();
        fields
    }

    fn settings(&self) -> Result<SettingsFields> {
        let languages = self
            .languages
            .split(',')
            .filter(|name| !name.trim().is_empty());
        let has_colour = !self.reset_colour && self.colour != USUAL_COLOUR;
        Ok(SettingsFields {
            name: Some(self.name.clone()),
            locale: Some(named(&self.locale)?),
            languages: Some(languages.map(named).collect::<Result<_>>()?),
            time_zone: Some(self.time_zone.clone()),
            colour: Some(if has_colour {
                self.colour.clone()
            } else {
                String::new()
            }),
            approval_seconds: Some(self.approval_seconds),
            approve_every_write: Some(self.approve_every_write),
            second_person: Some(self.second_person),
            connection_days: Some(self.connection_days),
            require_second_factor: Some(self.require_second_factor),
            composed_answer_cap: Some(self.composed_answer_cap.unwrap_or(DEFAULT_MONTHLY_CAP)),
            bot: Some(self.bot),
            erase_solved_after_days: Some(self.erase_solved_after_days),
            ..SettingsFields::default()
        })
    }

    /// Each choice, with its label and whether it is the present one.
    fn retentions(&self) -> Vec<(u32, String, bool)> {
        let chosen = self.erase_solved_after_days;
        let choices = BTreeSet::from_iter(RETENTIONS.into_iter().chain([0, chosen]));
        let label = |days: u32| match days {
            0 => "For good".to_owned(),
            _ if days.is_multiple_of(365) => counted(days as usize / 365, "year"),
            _ => counted(days as usize, "day"),
        };
        choices
            .into_iter()
            .map(|days| (days, label(days), days == chosen))
            .collect()
    }

    /// Whether the form holds changes that have not been saved.
    pub fn is_edited(&self) -> bool {
        let shown = serde_json::from_str::<Value>(&self.shown);
        shown.is_ok_and(|shown| !self.settings().is_ok_and(|typed| json!(typed) == shown))
    }

    fn action(&self) -> Result<SaveSettings> {
        let shown = serde_json::from_str::<Value>(&self.shown).unwrap_or_default();
        let mut changed: Map<String, Value> = serde_json::from_value(json!(self.settings()?))?;
        changed.retain(|name, value| shown.get(name) != Some(value));
        Ok(SaveSettings {
            body: serde_json::from_value(changed.into())?,
            shown: serde_json::from_value(shown).unwrap_or_default(),
        })
    }
}

pub(super) async fn show(
    State(engine): State<Engine>,
    Person(caller): Person,
    Params(done): Params<Done>,
) -> Page {
    render(&engine, &caller, &done.outcome(), None)
}

pub(super) async fn save(
    State(engine): State<Engine>,
    Person(caller): Person,
    Form(form): Form<Fields>,
) -> Page {
    let saving = async { engine.run(&caller, &form.request_id, form.action()?).await };
    match saving.await {
        Ok(operation) if !form.image.is_empty() => {
            back_unless_proposed(ADDRESS, &operation, "saved-without-logo")
        }
        Ok(operation) => back_unless_proposed(ADDRESS, &operation, "saved"),
        Err(error) => render(&engine, &caller, &Outcome::refused(error), Some(form)),
    }
}

pub(super) fn render(
    engine: &Engine,
    caller: &Caller,
    outcome: &Outcome,
    typed: Option<Fields>,
) -> Page {
    let settings = engine.ask(caller, AllSettings)?;
    let frame = Frame::load(engine, caller, ADDRESS)?;
    let logo = settings.logo;
    let form = typed.unwrap_or_else(|| Fields::of(settings));
    let usual = format!(
        "{} (the server's default)",
        span(engine.config().approval_ttl.as_secs())
    );
    let mut windows = BTreeMap::from_iter(
        WINDOWS
            .into_iter()
            .chain([form.approval_seconds])
            .map(|seconds| (seconds, span(seconds.into()))),
    );
    windows.insert(0, usual);
    let time_zones = crate::page::time_zones();
    outcome.render(&SettingsPage {
        frame,
        outcome,
        form: &form,
        logo,
        unprotected: engine.ask(caller, UnprotectedConnections)?,
        windows: windows.into_iter().collect(),
        time_zones,
    })
}

fn span(seconds: u64) -> String {
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    let (size, unit) = units
        .into_iter()
        .find(|(size, _)| seconds.is_multiple_of(*size))
        .unwrap_or((1, "second"));
    counted((seconds / size) as usize, unit)
}

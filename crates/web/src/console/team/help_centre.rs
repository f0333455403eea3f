//! `/settings/help-centre`.

use std::collections::{BTreeMap, BTreeSet};

use askama::Template;
use axum::extract::State;
use desk::{
    help::{Appearance, MOST_LINKS, SaveAppearance},
    knowledge::address,
    pages::common::AllSettings,
};
use engine::Engine;
use model::{BlobId, Caller, Locale, MenuLink};
use serde::Deserialize;
use serde_json::json;

use super::{Done, Outcome, back_unless_proposed};
use crate::{
    access::Person,
    console::Frame,
    page::{Form, Page, Params},
};

pub(super) const ADDRESS: &str = "/settings/help-centre";
/// Empty rows below each menu's links.
const SPARE_ROWS: usize = 2;

#[derive(Template)]
#[template(path = "team/help-centre.html")]
struct SettingsPage<'a> {
    frame: Frame,
    outcome: &'a Outcome,
    form: Appearance,
    /// As JSON.
    shown: String,
    /// The main one first.
    languages: Vec<Locale>,
    favicon: Option<BlobId>,
    root: String,
}

impl SettingsPage<'_> {
    /// Each menu's name in the form, its heading and its rows.
    fn menus(&self) -> [(&str, &str, Vec<MenuLink>); 2] {
        let rows = |links: &[MenuLink]| {
            let mut rows = links.to_vec();
            let length = (rows.len() + SPARE_ROWS).min(MOST_LINKS).max(rows.len());
            rows.resize_with(length, MenuLink::default);
            rows
        };
        [
            ("header", "Header links", rows(&self.form.header_links)),
            ("footer", "Footer links", rows(&self.form.footer_links)),
        ]
    }

    fn heading(&self, locale: &Locale) -> &str {
        self.form
            .headings
            .get(locale.as_str())
            .map_or("", String::as_str)
    }

    fn description(&self, locale: &Locale) -> &str {
        self.form
            .descriptions
            .get(locale.as_str())
            .map_or("", String::as_str)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Fields {
    pub request_id: String,
    /// The settings as the page first showed them, in JSON.
    shown: String,
    /// Each language, and its heading and description.
    locale: Vec<String>,
    heading: Vec<String>,
    description: Vec<String>,
    /// Each link's menu, label, address and language.
    menu: Vec<String>,
    label: Vec<String>,
    url: Vec<String>,
    link_locale: Vec<String>,
    sign_in_url: String,
    /// The name of a chosen file, which this form does not send.
    image: String,
}

impl Fields {
    fn appearance(&self) -> Appearance {
        Appearance {
            headings: self.by_locale(&self.heading),
            descriptions: self.by_locale(&self.description),
            header_links: self.links("header"),
            footer_links: self.links("footer"),
            sign_in_url: self.sign_in_url.trim().to_owned(),
        }
    }

    fn by_locale(&self, texts: &[String]) -> BTreeMap<String, String> {
        self.locale
            .iter()
            .zip(texts)
            .map(|(locale, text)| (locale.clone(), text.trim().to_owned()))
            .filter(|(_, text)| !text.is_empty())
            .collect()
    }

    fn links(&self, menu: &str) -> Vec<MenuLink> {
        let cell =
            |column: &[String], row: usize| column.get(row).map_or("", |it| it.trim()).to_owned();
        (0..self.menu.len())
            .filter(|row| self.menu[*row] == menu)
            .map(|row| MenuLink {
                label: cell(&self.label, row),
                url: cell(&self.url, row),
                locale: cell(&self.link_locale, row).parse().ok(),
            })
            .filter(|link| !link.label.is_empty() || !link.url.is_empty())
            .collect()
    }

    pub fn action(&self) -> SaveAppearance {
        SaveAppearance {
            body: self.appearance(),
            shown: serde_json::from_str(&self.shown).unwrap_or_default(),
        }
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
    match engine.run(&caller, &form.request_id, form.action()).await {
        Ok(operation) if !form.image.is_empty() => {
            back_unless_proposed(ADDRESS, &operation, "saved-without-favicon")
        }
        Ok(operation) => back_unless_proposed(ADDRESS, &operation, "saved"),
        Err(error) => render(
            &engine,
            &caller,
            &Outcome::refused(error),
            Some(form.action()),
        ),
    }
}

pub(super) fn render(
    engine: &Engine,
    caller: &Caller,
    outcome: &Outcome,
    typed: Option<SaveAppearance>,
) -> Page {
    let settings = engine.ask(caller, AllSettings)?;
    let now = Appearance::of(&settings.help_centre);
    let (form, shown) = match typed {
        Some(SaveAppearance { body, shown }) if outcome.is_overtaken() => {
            (body.rebased(&shown, &now), now)
        }
        Some(SaveAppearance { body, shown }) => (body, shown),
        None => (now.clone(), now),
    };
    // A language that is no longer translated into keeps its fields, or saving would drop its texts.
    let written = form.headings.keys().chain(form.descriptions.keys());
    let links = form.header_links.iter().chain(&form.footer_links);
    let others: BTreeSet<Locale> = written
        .filter_map(|tag| tag.parse().ok())
        .chain(links.filter_map(|link| link.locale.clone()))
        .chain(settings.languages)
        .filter(|locale| *locale != settings.locale)
        .collect();
    outcome.render(&SettingsPage {
        frame: Frame::load(engine, caller, "/settings")?,
        outcome,
        form,
        shown: json!(shown).to_string(),
        languages: [settings.locale].into_iter().chain(others).collect(),
        favicon: settings.help_centre.favicon,
        root: address::help_root(engine.public_url(), &caller.tenant),
    })
}

//! `/team/sso`: setting up single sign-on.
//!
//! Its form is not held for a sign-in that has ended, since that would send the secret back in a page.

use askama::Template;
use auth::{
    session,
    sso::{Provider, ProviderSettings, SsoAttempt, redirect_uri},
};
use axum::{extract::State, http::HeaderMap};
use desk::{
    pages::{
        sso::{GetSsoStatus, SsoStatus},
        team::Roles,
    },
    team::sso::{RemoveProvider, RequireProvider, connect},
};
use engine::Engine;
use model::{Caller, Permission, Result, Role};
use serde::Deserialize;

use super::{ADMIN, Done, Outcome, back_to};
use crate::{
    access::{Browser, Person, leave_for_provider},
    console::Frame,
    page::{Form, Page, Params},
};

#[derive(Template)]
#[template(path = "team/sso.html")]
struct SsoPage<'a> {
    frame: Frame,
    outcome: &'a Outcome,
    site: &'a str,
    redirect_uri: String,
    status: Option<SsoStatus>,
    form: Fields,
    /// Those that newcomers may be given.
    roles: Vec<String>,
    may_change: bool,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Act {
    #[default]
    Save,
    Try,
    Require,
    AllowPasswords,
    Remove,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Fields {
    request_id: String,
    act: Act,
    revision: Option<i64>,
    issuer: String,
    client_id: String,
    secret: String,
    domains: String,
    newcomer_role: String,
    group_roles: String,
    groups_claim: String,
}

impl Fields {
    fn of(provider: &Provider, revision: i64) -> Self {
        let settings = &provider.settings;
        Self {
            revision: Some(revision),
            issuer: settings.issuer.clone(),
            client_id: settings.client_id.clone(),
            domains: settings.domains.join(", "),
            newcomer_role: settings.newcomer_role.clone().unwrap_or_default(),
            group_roles: settings.group_lines(),
            groups_claim: settings.groups_claim.clone(),
            ..Self::default()
        }
    }

    fn settings(&self) -> Result<ProviderSettings> {
        let is_given = |text: &&str| !text.trim().is_empty();
        let domains = self.domains.split([',', ';', ' ']).filter(is_given);
        let newcomer_role = Some(self.newcomer_role.as_str()).filter(is_given);
        let group_roles = self.group_roles.lines().filter(is_given);
        Ok(ProviderSettings {
            issuer: self.issuer.clone(),
            client_id: self.client_id.clone(),
            domains: domains.map(str::to_owned).collect(),
            newcomer_role: newcomer_role.map(str::to_owned),
            group_roles: group_roles.map(str::parse).collect::<Result<_>>()?,
            groups_claim: self.groups_claim.clone(),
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

pub(super) async fn change(
    State(engine): State<Engine>,
    Person(caller): Person,
    browser: Browser,
    headers: HeaderMap,
    Form(form): Form<Fields>,
) -> Page {
    caller.require(ADMIN)?;
    let request_id = &form.request_id;
    let done = match form.act {
        Act::Save => save(&engine, &caller, &form).await,
        Act::Try => {
            let trial = SsoAttempt {
                onward: String::new(),
                is_trial: true,
            };
            match leave_for_provider(&engine, &browser, &headers, &caller.tenant.slug, trial).await
            {
                Ok(response) => return Ok(response),
                Err(error) => Err(error),
            }
        }
        Act::Require | Act::AllowPasswords => {
            let requiring = RequireProvider {
                required: matches!(form.act, Act::Require),
                session: session::find(&engine, &browser.cookie)?.map(|(_, session)| session.id),
            };
            engine.run(&caller, request_id, requiring).await.map(drop)
        }
        Act::Remove => engine
            .run(&caller, request_id, RemoveProvider {})
            .await
            .map(drop),
    };
    let Err(error) = done else {
        return back_to("/team/sso", "saved");
    };
    let typed = matches!(form.act, Act::Save).then_some(form);
    render(&engine, &caller, &Outcome::refused(error), typed)
}

async fn save(engine: &Engine, caller: &Caller, form: &Fields) -> Result<()> {
    let secret = Some(form.secret.as_str());
    connect(
        engine,
        caller,
        &form.request_id,
        form.settings()?,
        secret,
        form.revision,
    )
    .await
}

fn render(engine: &Engine, caller: &Caller, outcome: &Outcome, typed: Option<Fields>) -> Page {
    let status = engine.ask(caller, GetSsoStatus)?;
    let stored = status.as_ref().map(|status| &status.provider);
    let stored = stored
        .map(|it| Fields::of(it, it.revision))
        .unwrap_or_default();
    let form = match typed {
        Some(typed) if outcome.is_overtaken() => Fields {
            revision: stored.revision,
            ..typed
        },
        Some(typed) => typed,
        None => stored,
    };
    let roles = engine.ask(caller, Roles)?.into_iter().map(|it| it.role);
    let roles = roles.filter(|role| !role.permissions.has(Permission::ManageTeam));
    outcome.render(&SsoPage {
        roles: roles.map(|role| role.name).collect(),
        frame: Frame::load(engine, caller, "/team")?,
        outcome,
        may_change: caller
            .permissions()
            .covers(Role::Admin.built_in_permissions()),
        site: engine.public_url(),
        redirect_uri: redirect_uri(engine),
        status,
        form,
    })
}

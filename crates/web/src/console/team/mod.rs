//! The team, its connections and the tenant's settings.

mod account;
mod assistants;
mod connections;
mod help_centre;
mod logo;
mod member;
mod members;
mod roles;
mod security;
mod settings;
mod sso;
mod usage;

use axum::{
    Router,
    response::{IntoResponse, Redirect},
    routing::{get, post},
};
use desk::team::ADMIN;
use engine::Engine;
use model::{Code, Error, NamedRole, Operation, Permission, Role};
use serde::Deserialize;

use crate::{
    console::forms::Here,
    page::{Page, html, html_refusing, reworded},
};

const TABS: [(&str, &str); 4] = [
    ("/team", "Members"),
    ("/team/roles", "Roles"),
    ("/team/sso", "Single sign-on"),
    ("/team/security", "Security log"),
];

pub fn routes() -> Router<Engine> {
    Router::new()
        .route("/account", get(account::show).post(account::change))
        .route(
            "/connections",
            get(connections::show).post(connections::create_token),
        )
        .route("/connections/{id}/revoke", post(connections::revoke))
        .route("/team", get(members::show).post(members::invite))
        .route(
            "/team/assistant",
            get(assistants::show).post(assistants::add),
        )
        .route("/team/roles", get(roles::list))
        .route("/team/roles/{id}", get(roles::show).post(roles::save))
        .route("/team/security", get(security::show))
        .route("/team/sso", get(sso::show).post(sso::change))
        .route("/team/{id}", get(member::show).post(member::change))
        .route(settings::ADDRESS, get(settings::show).post(settings::save))
        .route("/settings/usage", get(usage::show))
        .route("/settings/logo", post(logo::save))
        .route("/settings/favicon", post(logo::save_favicon))
        .route(
            help_centre::ADDRESS,
            get(help_centre::show).post(help_centre::save),
        )
}

/// What a page says of the form that was just sent.
#[derive(Default)]
struct Outcome {
    done: Option<&'static str>,
    error: Option<Error>,
}

impl Outcome {
    fn refused(error: Error) -> Self {
        Self {
            done: None,
            error: Some(reworded(error)),
        }
    }

    /// Whether a colleague's change came first. Having been told, the person may save over it.
    fn is_overtaken(&self) -> bool {
        self.error
            .as_ref()
            .is_some_and(|it| it.code == Code::VersionConflict)
    }

    fn render(&self, template: &impl askama::Template) -> Page {
        match &self.error {
            Some(error) => html_refusing(error, template),
            None => html(template),
        }
    }
}

/// What a page's address says was just done.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Done {
    /// A word, not a sentence, so that no link can make the console say anything else.
    done: String,
}

impl Done {
    fn outcome(&self) -> Outcome {
        let done = match self.done.as_str() {
            "saved" => Some("Saved."),
            "saved-without-logo" => {
                Some("The settings are saved. For the logo, choose it again and press Upload logo.")
            }
            "saved-without-favicon" => Some(
                "The settings are saved. For the favicon, choose it again and press Upload favicon.",
            ),
            "invited" => Some("The invitation is on its way."),
            "removed" => Some("The member has been removed."),
            "role-deleted" => Some("The role has been deleted."),
            "revoked" => Some(
                "The connection has ended. Whatever it had proposed can no longer be approved.",
            ),
            "password" => Some("Your password is changed, and your other sessions have ended."),
            "passkey-added" => Some("The passkey is added. You can now sign in with it."),
            "passkey-removed" => {
                Some("The passkey is removed, and your other sessions have ended.")
            }
            "signed-out" => Some("Signed out there."),
            _ => None,
        };
        Outcome { done, error: None }
    }
}

fn back_to(address: &str, done: &str) -> Page {
    Ok(Redirect::to(&format!(
        "{address}{}done={done}",
        if address.contains('?') { '&' } else { '?' }
    ))
    .into_response())
}

/// Like [`back_to`], for a change that customers see, which may have gone to a second person.
fn back_unless_proposed(address: &str, operation: &Operation, done: &str) -> Page {
    let proposed = Here::at(address).if_proposed(operation);
    proposed.map_or_else(|| back_to(address, done), Ok)
}

fn role_hint(role: &NamedRole) -> String {
    let hint = match role.id {
        Role::Admin => "Everything, including the team and the settings",
        Role::Editor => "Writes and publishes knowledge",
        Role::Agent => "Answers tickets, and reads knowledge",
        Role::Viewer => "Reads knowledge and tickets",
        Role::Own(_) => {
            let labels: Vec<_> = role.permissions.iter().map(Permission::label).collect();
            return labels.join(" · ");
        }
    };
    hint.to_owned()
}

/// A role's name at the start of a line. The tenant's own stand as they were typed.
fn role_title(name: &str) -> String {
    match name.parse::<Role>() {
        Ok(_) => name[..1].to_uppercase() + &name[1..],
        Err(_) => name.to_owned(),
    }
}

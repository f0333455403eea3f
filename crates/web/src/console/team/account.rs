//! `/account`: a person's own name, password, passkeys, second factor and sessions.

use askama::Template;
use auth::{passkey, password, session, sign_in::Recheck};
use axum::{extract::State, response::Response};
use desk::{
    pages::team::{GetOwnAccess, Passkey, Session},
    team::{
        AddPasskey, EndSession, RemovePasskey, RemoveSecondFactor, Rename, RenamePasskey,
        SetPassword,
        digest::{Digest, Frequency, GetDigest, SetDigest},
    },
    tickets::{GetSignature, LONGEST_SIGNATURE, SetSignature},
};
use engine::Engine;
use model::{Account, Caller, Error, Id, Permission, Result, Stored};
use serde::Deserialize;

use super::{Done, Outcome, back_to};
use crate::{
    access::{Browser, Person},
    console::Frame,
    page::{Form, Page, Params, html_refusing},
};

#[derive(Template)]
#[template(path = "team/account.html")]
struct AccountPage<'a> {
    frame: Frame,
    outcome: &'a Outcome,
    refused: Option<&'a Change>,
    account: Stored<Account>,
    role: String,
    /// How many are left, if there is a second factor.
    recovery_codes: Option<usize>,
    is_factor_required: bool,
    uses_password: bool,
    is_provider_required: bool,
    offers_passkeys: bool,
    passkeys: Vec<Passkey>,
    recheck: Recheck,
    sign_in_again: String,
    sessions: Vec<Session>,
    current: Id,
    /// None for a member who does not answer tickets.
    signature: Option<String>,
    digest: Digest,
    time_zone: String,
    has_mail_server: bool,
}

impl AccountPage<'_> {
    /// The error, if it is this form's. Each passkey has forms of its own.
    fn error_of(&self, act: Act, passkey: Option<&Passkey>) -> Option<&Error> {
        let id = passkey.map(|it| it.id);
        self.refused.filter(|it| it.act == act && it.id == id)?;
        self.outcome.error.as_ref()
    }

    fn has_error_for(&self, passkey: &Passkey) -> bool {
        self.refused.is_some_and(|it| it.id == Some(passkey.id))
    }

    /// Whether a form shows the error. The page may no longer have the one that was sent.
    fn is_error_at_form(&self) -> bool {
        self.refused.is_some_and(|form| match form.act {
            Act::RenamePasskey | Act::RemovePasskey => {
                self.passkeys.iter().any(|it| Some(it.id) == form.id)
            }
            _ if form.id.is_some() => false,
            Act::Rename | Act::SetDigest | Act::EndSession => true,
            Act::SetSignature => self.signature.is_some(),
            Act::ChangePassword => self.uses_password,
            Act::AddPasskey => self.offers_passkeys && !self.is_provider_required,
            Act::RemoveSecondFactor => self.recovery_codes.is_some() && !self.is_factor_required,
        })
    }

    fn new_passkey_name(&self) -> &str {
        let form = self.refused.filter(|it| it.act == Act::AddPasskey);
        form.and_then(|it| it.name.as_deref()).unwrap_or_default()
    }
}

#[derive(Template)]
#[template(path = "team/passkey-not-added.html")]
struct PasskeyNotAdded;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Act {
    Rename,
    SetSignature,
    SetDigest,
    ChangePassword,
    AddPasskey,
    RenamePasskey,
    RemovePasskey,
    RemoveSecondFactor,
    EndSession,
}

#[derive(Clone, Deserialize)]
pub(super) struct Change {
    request_id: String,
    act: Act,
    name: Option<String>,
    signature: Option<String>,
    frequency: Option<Frequency>,
    hour: Option<i8>,
    current: Option<String>,
    password: Option<String>,
    /// A new passkey's answer.
    passkey: Option<String>,
    /// Of an existing passkey.
    id: Option<Id>,
    /// Without one, all the others end.
    session: Option<Id>,
}

fn signed_out() -> Error {
    Error::forbidden("Sign in again.")
}

/// The account, and this browser's session.
fn own(engine: &Engine, browser: &Browser) -> Result<(Stored<Account>, Session)> {
    let (holder, session) = session::find(engine, &browser.cookie)?.ok_or_else(signed_out)?;
    Ok((holder.account, session))
}

pub(super) async fn show(
    State(engine): State<Engine>,
    Person(caller): Person,
    browser: Browser,
    Params(done): Params<Done>,
) -> Page {
    render(&engine, &caller, &browser, &done.outcome(), None)
}

pub(super) async fn change(
    State(engine): State<Engine>,
    person: Result<Person, Response>,
    browser: Browser,
    form: Result<Form<Change>, Response>,
) -> Page {
    let (caller, form) = match (person, form) {
        (Ok(Person(caller)), Ok(Form(form))) => (caller, form),
        // Their device has just said that it made the passkey, so a bare sign-in page would mislead.
        (Err(response), Ok(Form(form)))
            if form.act == Act::AddPasskey && response.status().is_redirection() =>
        {
            return html_refusing(&signed_out(), &PasskeyNotAdded);
        }
        (Err(response), _) | (_, Err(response)) => return Ok(response),
    };
    match apply(&engine, &caller, &browser, form.clone()).await {
        Ok(done) => back_to("/account", done),
        Err(error) => {
            let outcome = Outcome::refused(error);
            render(&engine, &caller, &browser, &outcome, Some(&form))
        }
    }
}

async fn apply(
    engine: &Engine,
    caller: &Caller,
    browser: &Browser,
    form: Change,
) -> Result<&'static str> {
    let (account, session) = own(engine, browser)?;
    let request_id = &form.request_id;
    let recheck = match form.act {
        Act::ChangePassword => Recheck::Password,
        Act::RemoveSecondFactor | Act::RemovePasskey => Recheck::of(&session, engine.now()),
        _ => Recheck::Nothing,
    };
    recheck
        .pass(engine, caller, &form.current.unwrap_or_default())
        .await?;
    let passkey_id = form.id.ok_or_else(|| Error::invalid("Choose a passkey."));
    match form.act {
        Act::Rename => {
            let name = form.name.unwrap_or_default();
            engine.run(caller, request_id, Rename { name }).await?;
            Ok("saved")
        }
        Act::SetSignature => {
            let text = form.signature.unwrap_or_default().replace('\r', "");
            engine
                .run(caller, request_id, SetSignature { text })
                .await?;
            Ok("saved")
        }
        Act::SetDigest => {
            let frequency = form
                .frequency
                .ok_or_else(|| Error::invalid("Choose how often to be mailed."))?;
            let choice = SetDigest {
                frequency,
                hour: form.hour,
            };
            engine.run(caller, request_id, choice).await?;
            Ok("saved")
        }
        Act::ChangePassword => {
            let hash = password::choose(engine, &account.email, &form.password.unwrap_or_default())
                .await?;
            let change = SetPassword {
                id: None,
                hash,
                link: None,
                session: Some(session.id),
            };
            engine.run(caller, request_id, change).await?;
            Ok("password")
        }
        // The challenge that it answers was given only after the recheck.
        Act::AddPasskey => {
            let answer = form.passkey.unwrap_or_default();
            let addition = AddPasskey {
                name: form.name.unwrap_or_default(),
                passkey: passkey::verify_new(engine, &browser.cookie, &answer)?,
                session: Some(session.id),
            };
            engine.run(caller, request_id, addition).await?;
            Ok("passkey-added")
        }
        Act::RenamePasskey => {
            let renaming = RenamePasskey {
                id: passkey_id?,
                name: form.name.unwrap_or_default(),
            };
            engine.run(caller, request_id, renaming).await?;
            Ok("saved")
        }
        Act::RemovePasskey => {
            let removal = RemovePasskey {
                id: passkey_id?,
                session: session.id,
            };
            engine.run(caller, request_id, removal).await?;
            Ok("passkey-removed")
        }
        Act::RemoveSecondFactor => {
            engine
                .run(caller, request_id, RemoveSecondFactor { id: None })
                .await?;
            Ok("saved")
        }
        Act::EndSession => {
            let ending = EndSession {
                id: form.session.unwrap_or(session.id),
                others: Some(form.session.is_none()),
            };
            engine.run(caller, request_id, ending).await?;
            Ok("signed-out")
        }
    }
}

fn render(
    engine: &Engine,
    caller: &Caller,
    browser: &Browser,
    outcome: &Outcome,
    refused: Option<&Change>,
) -> Page {
    let (account, current) = own(engine, browser)?;
    let own = engine.ask(caller, GetOwnAccess)?;
    let (digest, time_zone) = engine.ask(caller, GetDigest)?;
    let typed_signature = refused.and_then(|it| it.signature.clone());
    let signature = typed_signature.or(engine.ask(caller, GetSignature)?);
    let can_reply = caller.can(Permission::ReplyToTickets);
    outcome.render(&AccountPage {
        role: super::role_title(caller.member().map_or("", |it| &it.role.name)),
        frame: Frame::load(engine, caller, "/account")?,
        outcome,
        refused,
        account,
        recovery_codes: own.recovery_codes,
        is_factor_required: own.is_factor_required,
        uses_password: own.uses_password,
        is_provider_required: own.is_provider_required,
        offers_passkeys: passkey::is_offered(engine),
        passkeys: own.passkeys,
        recheck: Recheck::of(&current, engine.now()),
        sign_in_again: format!("/sign-in/sso/{}?next=/account", caller.tenant.slug),
        sessions: own.sessions,
        current: current.id,
        signature: can_reply.then(|| signature.unwrap_or_default()),
        digest,
        time_zone,
        has_mail_server: auth::mail::is_configured(engine),
    })
}

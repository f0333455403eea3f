//! `/team/ID`: one member, as an admin sees them.

use askama::Template;
use auth::{
    connection::{NewToken, create_token},
    link::{self, Purpose},
    mail::Delivery,
};
use axum::extract::{Path, State};
use desk::{
    pages::team::{GetMember, RoleItem, Roles},
    team::{
        ChangeRole, MemberFields, MemberItem, RemoveSecondFactor, SaveMember, Standing,
        sso::UnlinkAccount,
    },
};
use engine::Engine;
use model::{Caller, Id, Role};
use serde::Deserialize;

use super::{ADMIN, Done, Outcome, back_to};
use crate::{
    access::Person,
    console::Frame,
    page::{Form, Page, Params, addressed},
};

#[derive(Template)]
#[template(path = "team/member.html")]
struct MemberPage<'a> {
    frame: Frame,
    outcome: &'a Outcome,
    member: MemberItem,
    role: Role,
    roles: Vec<RoleItem>,
    is_own: bool,
    /// Whether the caller holds all that this member does.
    may_manage: bool,
    is_inviter: bool,
    is_linked: bool,
    can_mail: bool,
    connections: usize,
    extra: Extra,
}

/// What only the answer to a form shows.
#[derive(Default)]
struct Extra {
    link: Option<String>,
    token: Option<String>,
    /// A corrected address that was refused.
    typed_email: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Act {
    Save,
    ShowLink,
    MakeToken,
    InviteAgain,
    Readdress,
    RemoveSecondFactor,
    Unlink,
}

#[derive(Deserialize)]
pub(super) struct Change {
    request_id: String,
    act: Act,
    role: Option<Role>,
    shown_role: Option<Role>,
    status: Option<Standing>,
    email: Option<String>,
    days: Option<u32>,
}

fn member_id(caller: &Caller, text: &str) -> Page<Id> {
    caller.require(ADMIN)?;
    Ok(addressed(text)?)
}

pub(super) async fn show(
    State(engine): State<Engine>,
    Person(caller): Person,
    Path(id): Path<String>,
    Params(done): Params<Done>,
) -> Page {
    render(
        &engine,
        &caller,
        member_id(&caller, &id)?,
        &done.outcome(),
        Extra::default(),
    )
}

pub(super) async fn change(
    State(engine): State<Engine>,
    Person(caller): Person,
    Path(id): Path<String>,
    Form(Change {
        request_id,
        act,
        role,
        shown_role,
        status,
        email,
        days,
    }): Form<Change>,
) -> Page {
    let id = member_id(&caller, &id)?;
    let is_own = caller.account() == Some(id);
    let done = match act {
        Act::ShowLink => return with_link(&engine, &caller, id).await,
        Act::MakeToken => return with_token(&engine, &caller, id, days).await,
        Act::InviteAgain => match link::invite_again(&engine, &caller, id).await {
            Ok(()) => return back_to(&format!("/team/{id}"), "invited"),
            Err(error) => Err(error),
        },
        Act::Readdress => {
            let body = MemberFields {
                email: email.clone(),
                ..MemberFields::default()
            };
            let saved = engine.run(&caller, &request_id, SaveMember { id: Some(id), body });
            return match saved.await {
                Ok(_) => back_to(&format!("/team/{id}"), "saved"),
                Err(error) => render(
                    &engine,
                    &caller,
                    id,
                    &Outcome::refused(error),
                    Extra {
                        typed_email: email,
                        ..Extra::default()
                    },
                ),
            };
        }
        Act::Save => match role.zip(shown_role) {
            Some((role, shown)) => {
                engine
                    .run(&caller, &request_id, ChangeRole { id, shown, role })
                    .await
            }
            None => {
                let body = MemberFields {
                    role: role.map(|role| role.to_string()),
                    status,
                    ..MemberFields::default()
                };
                engine
                    .run(&caller, &request_id, SaveMember { id: Some(id), body })
                    .await
            }
        },
        Act::Unlink => engine.run(&caller, &request_id, UnlinkAccount { id }).await,
        Act::RemoveSecondFactor => {
            engine
                .run(&caller, &request_id, RemoveSecondFactor { id: Some(id) })
                .await
        }
    };
    match done {
        Err(error) => render(
            &engine,
            &caller,
            id,
            &Outcome::refused(error),
            Extra::default(),
        ),
        Ok(_) if is_own && role != Some(Role::Admin) => back_to("/account", "saved"),
        Ok(_) if status == Some(Standing::Removed) => back_to("/team", "removed"),
        Ok(_) => back_to(&format!("/team/{id}"), "saved"),
    }
}

/// The page with a new invitation link, which is shown this once.
pub(super) async fn with_link(engine: &Engine, caller: &Caller, id: Id) -> Page {
    match link::hand_over(engine, caller, id, Purpose::Invitation).await {
        Ok(link) => render(
            engine,
            caller,
            id,
            &Outcome::default(),
            Extra {
                link: Some(link),
                ..Extra::default()
            },
        ),
        Err(error) => render(
            engine,
            caller,
            id,
            &Outcome::refused(error),
            Extra::default(),
        ),
    }
}

/// The page with a new token for an assistant, which is shown this once.
async fn with_token(engine: &Engine, caller: &Caller, account: Id, days: Option<u32>) -> Page {
    let new = NewToken {
        account,
        name: engine.ask(caller, GetMember { id: account })?.item.name,
        scopes: None,
        days: days.map(|days| days.clamp(1, 365)),
    };
    let (outcome, token) = match create_token(engine, caller, new).await {
        Ok(token) => (Outcome::default(), Some(token)),
        Err(error) => (Outcome::refused(error), None),
    };
    let extra = Extra {
        token,
        ..Extra::default()
    };
    render(engine, caller, account, &outcome, extra)
}

fn render(engine: &Engine, caller: &Caller, id: Id, outcome: &Outcome, extra: Extra) -> Page {
    let found = engine.ask(caller, GetMember { id })?;
    let mut roles = engine.ask(caller, Roles)?;
    if found.item.is_assistant {
        roles.retain(|it| it.role.id != Role::Admin);
    }
    let role = found.item.role_id;
    outcome.render(&MemberPage {
        frame: Frame::load(engine, caller, "/team")?,
        outcome,
        may_manage: roles.iter().any(|it| it.role.id == role && it.may_grant),
        role,
        roles,
        member: found.item,
        is_own: caller.account() == Some(id),
        is_inviter: found.inviter == caller.account(),
        is_linked: found.is_linked,
        can_mail: auth::mail::is_configured(engine),
        connections: found.connections,
        extra,
    })
}

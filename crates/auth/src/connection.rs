//! Connections: what a bearer token stands for, and how one begins and ends.

use std::time::Duration;

use engine::Engine;
use model::{
    Account, Actor, Caller, Error, Id, Permission, Permissions, Result, Scopes, Settings, Time,
    World,
};
use store::{
    Bookkeeper, Global,
    auth::{Bearer, Digest, Grant, Holder, NewGrant},
};

use crate::{secret, security::Topic, shared_read::SharedReads};

pub const DEFAULT_DAYS: u32 = 30;
/// How far the recorded last use may lag, so that a read is seldom a write.
pub(crate) const USE_PRECISION: Duration = Duration::from_mins(1);
const MOST_CONNECTIONS: usize = 200;

pub(crate) type Admissions = SharedReads<Digest, Result<Option<Admitted>>>;

/// Like [`caller_for_token`], with one query for the calls that bring the same token together.
pub async fn admit(engine: &Engine, token: &str) -> Result<Option<Admitted>> {
    let digest = secret::digest(token);
    let admissions = engine.service::<Admissions>()?;
    admissions.get(digest, || look_up(engine, &digest)).await
}

/// Who a bearer token is, as the database has it at this moment.
pub fn caller_for_token(engine: &Engine, token: &str) -> Result<Option<Admitted>> {
    look_up(engine, &secret::digest(token))
}

fn look_up(engine: &Engine, token: &Digest) -> Result<Option<Admitted>> {
    let now = engine.now();
    let find = |all: &Global<'_>| {
        let bearer = all.bearer(token, now)?;
        let Some(bearer) = bearer.filter(|it| it.holder.is_active()) else {
            return Ok(None);
        };
        let Holder { tenant, account } = &bearer.holder;
        let member = all.tenant(tenant.id).as_member(account)?;
        Ok(member.map(|member| (member, bearer)))
    };
    let Some((member, bearer)) = engine.installation().read(find)? else {
        return Ok(None);
    };
    let Bearer {
        holder,
        connection,
        used_at,
        knowledge_stamp,
    } = bearer;
    if used_at.is_none_or(|used_at| now.distance(used_at) >= USE_PRECISION) {
        let id = connection.id;
        drop(
            engine
                .installation()
                .tenant(holder.tenant.id)
                .write(move |writer| writer.note_connection_use(id, now)),
        );
    }
    Ok(Some(Admitted {
        caller: Caller {
            tenant: holder.tenant,
            actor: Actor::Connection(member, connection),
        },
        knowledge_stamp,
    }))
}

/// Whom a token stood for at one moment, and their tenant's knowledge stamp then.
#[derive(Clone)]
pub struct Admitted {
    pub caller: Caller,
    pub knowledge_stamp: i64,
}

/// A token made by hand, for a script or a client without OAuth.
pub struct NewToken {
    pub account: Id,
    pub name: String,
    /// All that the role has, if absent.
    pub scopes: Option<Scopes>,
    /// As long as the tenant's connections last, if absent.
    pub days: Option<u32>,
}

/// A member makes tokens for no account but their own and, if they manage the team, its assistants'.
fn require_keeper(maker: &Caller, account: &Account, permissions: Permissions) -> Result<()> {
    if !account.is_assistant {
        return Err(Error::forbidden(
            "Only its owner can make a token for a person's account.",
        ));
    }
    maker.require(Permission::ManageTeam)?;
    maker.require_holding(permissions)
}

/// Makes a connection with one token that lasts as long as it does, and returns the token.
pub async fn create_token(engine: &Engine, by: &Caller, new: NewToken) -> Result<String> {
    let world = engine.world().clone();
    let name = crate::label(&new.name);
    let maker = by.clone();
    let write = move |writer: &Bookkeeper<'_>| {
        let account = writer.get::<Account>(new.account)?;
        let now = world.now();
        let role = writer.role(account.role)?;
        if maker.account().is_some_and(|own| own != account.id) {
            require_keeper(&maker, &account, role.permissions)?;
        }
        let allowed = role.permissions.scopes();
        let role = role.name;
        let scopes = new.scopes.unwrap_or(allowed);
        if account.suspended {
            return Err(Error::conflict(format!(
                "The account {} is suspended. Reinstate it first.",
                account.email
            )));
        }
        if scopes == Scopes::NONE || !allowed.covers(scopes) {
            return Err(Error::invalid(format!(
                "Choose among the {role} role's scopes: {allowed}."
            ))
            .at("scope"));
        }
        if name.is_empty() {
            return Err(Error::invalid("Give the token a name.").at("name"));
        }
        let expires_at = now + new.days.map_or(lifetime(&writer.settings()?.value), days);
        let grant = NewGrant {
            account: account.id,
            application: &name,
            client_id: None,
            scopes,
            expires_at: Some(expires_at),
            family: None,
        };
        let id = begin(writer, &account.email, &grant, now)?;
        issue(writer, &world, id, scopes, expires_at)
    };
    engine.bookkeeping(by).write(write).await
}

/// Ends a connection, with its tokens, and logs why.
pub fn end(writer: &Bookkeeper<'_>, grant: &Grant, why: &str, now: Time) -> Result<()> {
    writer.delete_grant(grant.id, now)?;
    Topic::Connections.log(
        writer,
        now,
        &writer.get::<Account>(grant.account)?.email,
        &grant.application,
        why,
    )
}

pub fn lifetime(settings: &Settings) -> Duration {
    days(settings.connection_days.unwrap_or(DEFAULT_DAYS))
}

fn days(count: u32) -> Duration {
    Duration::from_hours(24) * count
}

/// Some clients connect anew every time, so an account's longest-idle connection makes room.
pub(crate) fn begin(
    writer: &Bookkeeper<'_>,
    email: &str,
    grant: &NewGrant<'_>,
    now: Time,
) -> Result<i64> {
    let others = writer.grants(Some(grant.account), now)?;
    if others.len() >= MOST_CONNECTIONS
        && let Some(idlest) = others
            .iter()
            .min_by_key(|it| (it.used_at.unwrap_or(it.created_at), it.id))
    {
        end(
            writer,
            idlest,
            "Ended to make room for a new connection",
            now,
        )?;
    }
    Topic::Connections.log(
        writer,
        now,
        email,
        grant.application,
        &format!("Connected with {}", grant.scopes),
    )?;
    writer.insert_grant(grant, now)
}

pub(crate) fn issue(
    writer: &Bookkeeper<'_>,
    world: &World,
    connection: i64,
    scopes: Scopes,
    until: Time,
) -> Result<String> {
    let token = secret::draw(world, "csa_");
    writer.insert_token(&secret::digest(&token), connection, scopes, until)?;
    Ok(token)
}

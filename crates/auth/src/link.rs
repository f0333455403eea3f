//! Single-use links: the one that sets up an installation, and those that set a password.

use std::{net::IpAddr, time::Duration};

use engine::{Engine, Tx};
use model::{Account, Caller, Error, Id, Result, Stored, World};
use store::{Bookkeeper, Reader, auth::Holder};

pub use crate::link_mail::invitation;
use crate::{
    limits::{self, Limit},
    link_mail::{InvitationMail, ResetMail},
    password, secret,
    security::Topic,
    throttle::{Allowance, Guess},
};

pub const INVITATION_LIFETIME: Duration = Duration::from_hours(7 * 24);
const RESETS_FROM_ONE_NETWORK: Limit = Limit::per_hour("reset requests", 30);
const REMINDERS: Limit = Limit::per_hour("invitations to this member", 5);
const RESETS_AN_HOUR_TO_ONE_ADDRESS: u32 = 5;

/// Why a password is to be set.
#[derive(Clone, Copy)]
pub enum Purpose {
    Invitation,
    Reset,
}

/// Makes the account's link, which replaces any earlier one of that purpose, and returns its address.
pub(crate) fn issue(
    writer: &Bookkeeper<'_>,
    world: &World,
    site: &str,
    account: &Stored<Account>,
    why: Purpose,
) -> Result<String> {
    crate::session::require_human(account)?;
    let token = secret::draw(world, "csl_");
    let lifetime = match why {
        Purpose::Invitation => INVITATION_LIFETIME,
        Purpose::Reset => Duration::from_hours(1),
    };
    let is_invitation = matches!(why, Purpose::Invitation);
    writer.set_password_link(
        account.id,
        is_invitation,
        &secret::digest(&token),
        world.now() + lifetime,
    )?;
    Ok(format!("{site}/password?link={token}"))
}

/// The member who invited an account, or who approved an assistant's invitation. The operator is no member.
pub fn inviter(reader: &Reader<'_>, account: Id) -> Result<Option<Id>> {
    let Some(creation) = reader.revisions(account, Some(2), 1)?.pop() else {
        return Ok(None);
    };
    Ok(reader
        .operation(creation.operation)?
        .and_then(|operation| operation.account))
}

/// Makes the account's link for its inviter or the operator to pass on, and logs who had it.
pub async fn hand_over(engine: &Engine, by: &Caller, account: Id, why: Purpose) -> Result<String> {
    let world = engine.world().clone();
    let site = engine.public_url().to_owned();
    let admin = by.member().cloned();
    let asker = by.clone();
    let write = move |writer: &Bookkeeper<'_>| {
        let account = writer.get::<Account>(account)?;
        // With a member's link, an admin could approve in that member's name.
        if let Some(admin) = &admin {
            require_invited(writer, &account)?;
            // The role may have been raised since they were invited.
            asker.require_holding(writer.role(account.role)?.permissions)?;
            if inviter(writer, account.id)? != Some(admin.id) {
                return Err(Error::forbidden(
                    "Only the admin who invited this member can see their link.",
                ));
            }
        }
        let (source, name) = admin
            .as_ref()
            .map_or(("Command line", "the operator"), |it| {
                ("Console", &it.email)
            });
        Topic::SignIns.log(
            writer,
            world.now(),
            &account.email,
            source,
            &format!("Password link shown to {name}"),
        )?;
        writer.withdraw_password_link(account.id)?;
        issue(writer, &world, &site, &account, why)
    };
    engine.bookkeeping(by).write(write).await
}

/// Mails a member who has not joined a new invitation.
pub async fn invite_again(engine: &Engine, by: &Caller, account: Id) -> Result<()> {
    if !crate::mail::is_configured(engine) {
        return Err(Error::conflict("This server sends no mail."));
    }
    limits::check(engine, REMINDERS, (by.tenant.id, account))?;
    let queue = engine.clone();
    let write = move |writer: &Bookkeeper<'_>| {
        require_invited(writer, &writer.get::<Account>(account)?)?;
        writer.withdraw_password_link(account)?;
        queue.enqueue(writer, &InvitationMail { account })
    };
    engine.bookkeeping(by).write(write).await
}

fn require_invited(reader: &Reader<'_>, account: &Stored<Account>) -> Result<()> {
    crate::session::require_human(account)?;
    if account.suspended {
        return Err(Error::conflict(
            "This member is suspended. Reinstate them first.",
        ));
    }
    if reader.has_joined(account.id)? {
        return Err(Error::conflict(
            "This member has already joined. Only they can reset their password.",
        ));
    }
    Ok(())
}

/// Mails the account an invitation, whose link only its mailbox learns. Any earlier link ends.
pub fn invite(account: Id, tx: &Tx<'_>) -> Result<()> {
    tx.store().withdraw_password_link(account)?;
    tx.enqueue(&InvitationMail { account })
}

/// Mails a link for each of the address's accounts. Neither its answer nor its time shows whether there are any.
pub async fn request_reset(engine: &Engine, email: &str, from: IpAddr) -> Result<()> {
    limits::check(engine, RESETS_FROM_ONE_NETWORK, limits::network(from))?;
    let email = password::fold(email);
    let hour = Duration::from_hours(1);
    let allowance = Allowance::new(
        engine,
        &[b"reset", email.as_bytes()],
        RESETS_AN_HOUR_TO_ONE_ADDRESS,
        hour,
    );
    Guess::count(engine, &[allowance]).await?;
    for Holder { tenant, account } in engine.installation().read(|all| all.holders_of(&email))? {
        if !tenant.suspended && !account.suspended && !account.is_assistant {
            let queue = engine.clone();
            let mail = ResetMail {
                account: account.id,
            };
            let write = move |writer: &Bookkeeper<'_>| queue.enqueue(writer, &mail);
            drop(engine.installation().tenant(tenant.id).write(write));
        }
    }
    Ok(())
}

/// Whose password a link sets.
pub fn holder(engine: &Engine, token: &str) -> Result<Holder> {
    let found = engine
        .installation()
        .read(|all| all.holder_of_link(&secret::digest(token), engine.now()))?;
    found.filter(Holder::is_active).ok_or_else(spent)
}

pub fn spent() -> Error {
    Error::not_found("This link has been used or has run out. Ask for a new one.")
}

/// The address that sets the installation up, while it has no tenant. Every node gives the same one.
pub fn setup(engine: &Engine) -> Result<Option<String>> {
    Ok(setup_token(engine)?.map(|token| format!("{}/setup?link={token}", engine.public_url())))
}

pub fn check_setup(engine: &Engine, token: &str) -> Result<()> {
    let is_open = setup_token(engine)?.is_some_and(|expected| secret::equal(&expected, token));
    is_open.then_some(()).ok_or_else(|| {
        Error::forbidden("This setup link is wrong or has been used. Sign in instead.")
    })
}

/// A used link stays used, even if every tenant is deleted.
fn setup_token(engine: &Engine) -> Result<Option<String>> {
    let is_new = engine
        .installation()
        .read(|all| all.installation_value("last_tenant"))?
        .is_none();
    Ok(is_new.then(|| engine.sign("setup", &[]).to_string()))
}

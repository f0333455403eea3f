//! An invitation's link ends when its account gains a permission, since whoever has seen it could join in that role.

use auth::link;
use engine::{AccountChanged, RoleChanged, Tx};
use model::{Account, Actor, Permissions, Result, Stored};
use store::Select;

pub(super) fn follow_member(event: &AccountChanged, tx: &mut Tx<'_>) -> Result<()> {
    let account = tx.find::<Account>(event.account)?;
    let Some(account) = account.filter(|it| it.role != event.before.role) else {
        return Ok(());
    };
    withdraw_if_raised(&account, tx.permissions_of(&event.before)?, tx)
}

pub(super) fn follow_role(event: &RoleChanged, tx: &mut Tx<'_>) -> Result<()> {
    for account in tx.list(&Select::<Account>::all().parent(event.role))? {
        withdraw_if_raised(&account, event.before.allows(), tx)?;
    }
    Ok(())
}

fn withdraw_if_raised(
    account: &Stored<Account>,
    before: Permissions,
    tx: &mut Tx<'_>,
) -> Result<()> {
    let is_raised = !before.covers(tx.permissions_of(account)?);
    if !is_raised || account.is_assistant || tx.has_joined(account.id)? {
        return Ok(());
    }
    let mailed = link::invitation(tx, account.id)?;
    let is_live = mailed.is_some_and(|it| tx.now < it.created_at + link::INVITATION_LIFETIME);
    // Single sign-on gives the role to somebody who is just arriving.
    let is_arriving = matches!(tx.caller.actor, Actor::System(_));
    let email = &account.email;
    if is_live && !is_arriving {
        tx.warn(format!(
            "The invitation link of {email} stops working, and a new one is mailed."
        ));
        link::invite(account.id, tx)
    } else {
        tx.warn(format!(
            "Any invitation link for {email} stops working, so they will need a new one."
        ));
        tx.store().withdraw_password_link(account.id)
    }
}

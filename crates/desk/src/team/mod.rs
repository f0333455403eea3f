//! Tenants, their settings and their people.

mod connections;
mod credentials;
pub mod digest;
mod invitations;
mod logo;
mod members;
mod passkeys;
mod roles;
mod settings;
pub mod sso;
mod tenant;
mod usage;
mod widget_secret;

pub use connections::{EndSession, RevokeConnection};
pub use credentials::{CreateAccount, RemoveSecondFactor, Rename, SetPassword, SetSecondFactor};
use engine::{Context, Registry};
pub use logo::SetLogo;
pub use members::{ChangeRole, ListTeam, MemberFields, MemberItem, SaveMember, Standing};
use model::{Account, Error, Id, Need, Permission, Result, Stored};
pub use passkeys::{AddPasskey, RemovePasskey, RenamePasskey};
pub use roles::{AddAssistant, DeleteRole, SaveRole};
pub(crate) use settings::check_settings;
pub use settings::{GetSettings, SaveSettings, SettingsFields, ShownLists, UpdateSettings};
pub use tenant::{create_first_tenant, create_tenant};
pub use usage::{Amount, GetUsage, Usage, measure_storage, megabytes};
pub use widget_secret::{ReplaceWidgetSecret, widget_secret};

pub const ADMIN: Need = Need::Permission(Permission::ManageTeam);

pub(crate) fn register(registry: &mut Registry) {
    registry
        .query::<ListTeam>()
        .action::<SaveMember>()
        .action::<ChangeRole>()
        .subscribe(invitations::follow_member)
        .subscribe(invitations::follow_role);
    registry
        .query::<GetSettings>()
        .action::<UpdateSettings>()
        .action::<SaveSettings>()
        .action::<SetLogo>();
    registry
        .action::<tenant::SetUp>()
        .action::<CreateAccount>()
        .action::<Rename>();
    registry
        .action::<SetPassword>()
        .action::<SetSecondFactor>()
        .action::<RemoveSecondFactor>();
    registry
        .action::<AddPasskey>()
        .action::<RenamePasskey>()
        .action::<RemovePasskey>();
    registry
        .action::<SaveRole>()
        .action::<DeleteRole>()
        .action::<AddAssistant>()
        .subscribe(roles::keep_for_sign_on);
    registry.routine::<usage::MeasureStorage>();
    digest::register(registry);
    sso::register(registry);
    registry.action::<RevokeConnection>().action::<EndSession>();
    registry
        .kind::<widget_secret::WidgetSecret>()
        .action::<ReplaceWidgetSecret>();
}

/// The caller's own account, or the one that an admin names.
fn own_or_named(id: Option<Id>, cx: &Context<'_>) -> Result<Stored<Account>> {
    let id = id
        .or(cx.caller.account())
        .ok_or_else(|| Error::invalid("Name an account.").at("id"))?;
    if cx.caller.account() != Some(id) {
        cx.caller.require(ADMIN)?;
    }
    let account = cx.get::<Account>(id).map_err(|error| error.at("id"))?;
    cx.require_holding_role(account.role)?;
    Ok(account)
}

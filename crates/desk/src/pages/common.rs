//! What many of the console's pages read.

use std::collections::HashMap;

use engine::{Context, PageQuery};
use model::{Account, Need, Operation, OperationId, Permission, Result, Settings};
use store::Select;

use crate::tickets::name_of;

/// What surrounds every page.
pub struct Surroundings {
    pub tenant: String,
    /// The operations that await this person's approval.
    pub pending: i64,
    /// The names of the assistants' accounts, by address.
    pub assistants: HashMap<String, String>,
}

pub struct GetSurroundings;

impl PageQuery for GetSurroundings {
    const NEED: Need = Need::Account;
    type Output = Surroundings;

    fn is_quick(&self) -> bool {
        true
    }

    fn read(self, cx: &Context<'_>) -> Result<Self::Output> {
        let accounts = cx.list(&Select::<Account>::all())?;
        let assistants = accounts.iter().filter(|it| it.is_assistant);
        Ok(Surroundings {
            assistants: assistants
                .map(|it| (it.email.clone(), name_of(it).to_owned()))
                .collect(),
            tenant: cx.settings()?.value.name,
            pending: cx.count_queue(engine::QueueView::Waiting)?,
        })
    }
}

/// One of the caller's own operations, if they may still read it.
pub struct OwnOperation {
    pub id: OperationId,
}

impl PageQuery for OwnOperation {
    const NEED: Need = Need::Account;
    type Output = Option<Operation>;

    fn is_quick(&self) -> bool {
        true
    }

    fn read(self, cx: &Context<'_>) -> Result<Self::Output> {
        let is_own = |it: &Operation| {
            it.account == cx.caller.account() && cx.caller.scopes().covers(it.reads)
        };
        Ok(cx.operation(self.id)?.filter(is_own))
    }
}

pub struct AllSettings;

impl PageQuery for AllSettings {
    const NEED: Need = Need::Permission(Permission::ManageSettings);
    type Output = Settings;

    fn is_quick(&self) -> bool {
        true
    }

    fn read(self, cx: &Context<'_>) -> Result<Self::Output> {
        Ok(cx.settings()?.value)
    }
}

/// The settings, for the pages that tell any member of the tenant's name, language or policy.
pub struct Policy;

impl PageQuery for Policy {
    const NEED: Need = Need::Account;
    type Output = Settings;

    fn is_quick(&self) -> bool {
        true
    }

    fn read(self, cx: &Context<'_>) -> Result<Self::Output> {
        Ok(cx.settings()?.value)
    }
}

//! A part of the team, such as Billing, with a queue of its own.

use engine::{Context, Edit, Field, Kind, Tx, counted, quoted};
use model::{Account, Error, Id, Keys, Permission, Record, Result, Stored};
use serde::{Deserialize, Serialize};
use store::Select;

use super::{name_of, routing};
use crate::limits;

pub(crate) const MOST_GROUPS: i64 = 100;
/// The state of the group that takes new tickets.
const DEFAULT: &str = "default";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Group {
    pub title: String,
    /// In the order of their accounts. One who has left the team stays until the group is next saved.
    pub members: Vec<Id>,
    /// Whether its open tickets are assigned to its members in turn.
    pub in_turn: bool,
    /// Whether customers' new tickets start in it.
    pub is_default: bool,
}

impl Group {
    /// Whatever its case.
    pub fn named(title: &str, cx: &Context<'_>) -> Result<Option<Stored<Self>>> {
        cx.by_key(&title.to_lowercase())
    }

    pub(super) fn for_new_tickets(cx: &Context<'_>) -> Result<Option<Id>> {
        let groups = cx.list(&Select::<Self>::all().states([DEFAULT]))?;
        Ok(groups.first().map(|group| group.id))
    }
}

impl Record for Group {
    const KIND: &str = "group";

    fn keys(&self) -> Keys<'_> {
        Keys {
            key: Some(self.title.to_lowercase().into()),
            state: if self.is_default { DEFAULT } else { "" }.into(),
            ..Keys::default()
        }
    }
}

impl Kind for Group {
    const PERMISSION: Permission = Permission::ManageSettings;

    fn title(&self) -> String {
        self.title.clone()
    }

    fn fields(&self, cx: &Context<'_>) -> Result<Vec<Field>> {
        let mut members = Vec::new();
        for id in &self.members {
            let account = cx.recall::<Account>(*id)?;
            members.extend(account.map(|it| name_of(&it).to_owned()));
        }
        let answer = |is_on| if is_on { "yes" } else { "no" };
        Ok(vec![
            Field::new("Name", &self.title),
            Field::new("Members", members.join("\n")),
            Field::new("Assigns tickets in turn", answer(self.in_turn)),
            Field::new("Takes new tickets", answer(self.is_default)),
        ])
    }

    fn check(edit: &Edit<'_, Self>, cx: &Context<'_>) -> Result<()> {
        limits::at_most(MOST_GROUPS, "groups", edit, cx)?;
        if let (Some(group), None) = (edit.before, edit.after)
            && let count @ 1.. = routing::count_unsolved_in(edit.id, cx)?
        {
            return Err(Error::conflict(format!(
                "The group {} has {}. Move or solve its tickets first.",
                quoted(&group.title),
                counted(count as usize, "unsolved ticket")
            )));
        }
        if edit.after.is_some_and(|it| it.is_default) {
            let defaults = cx.list(&Select::<Self>::all().states([DEFAULT]))?;
            if let Some(other) = defaults.iter().find(|it| it.id != edit.id) {
                return Err(Error::conflict(format!(
                    "The group {} takes new tickets already. Turn that off first.",
                    quoted(&other.title)
                )));
            }
        }
        Ok(())
    }

    fn follow_up(edit: &Edit<'_, Self>, tx: &mut Tx<'_>) -> Result<()> {
        edit.after
            .map_or(Ok(()), |group| routing::offer_waiting(edit.id, group, tx))
    }
}

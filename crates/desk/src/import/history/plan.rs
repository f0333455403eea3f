//! Goes through a history: adds what is new in it to the plan and, unless it is a dry run, to the upload.

use std::collections::{HashMap, HashSet};

use engine::Context;
use model::{Account, Permission, Result, Stored};
use store::Select;
use transfer::history::{self, History, Person};

use super::{Item, Named, fields::Fields};
use crate::import::{
    Part, Phase, batch::Batch, identity::Key, numbers::Numbers, planner::Planner, refusal,
};

/// Tickets bring replies, groups, fields and macros with them.
pub const NEEDS: [Permission; 4] = [
    Permission::TriageTickets,
    Permission::ReplyToTickets,
    Permission::WriteSavedReplies,
    Permission::ManageSettings,
];

pub(super) struct Planning<'p, 'a> {
    pub batch: Batch<'p, 'a, Item>,
    pub history: &'p History,
    /// By address.
    team: HashMap<String, Stored<Account>>,
    /// The addresses of those who have each lower-case name.
    addresses: HashMap<String, Vec<String>>,
    pub fields: Fields,
    /// By lower-case name. One that cannot be imported has nothing.
    pub groups: HashMap<String, Option<Named>>,
    pub new_groups: i64,
    /// The contacts and organisations that have been dealt with.
    pub seen: HashSet<history::Key>,
    pub numbers: Numbers,
    /// The assignees whom a warning has named.
    pub named_assignees: HashSet<String>,
}

pub fn plan(
    planner: &mut Planner<'_>,
    history: &History,
    name: &str,
    progress: &mut dyn FnMut(Phase),
) -> Result<()> {
    planner.plan.desk.is_history = true;
    planner.plan.desk.needs.extend(NEEDS);
    let (losses, left_out) = history.losses();
    planner.plan.warnings.splice(..0, losses.iter().cloned());
    planner.plan.warnings_left_out += left_out;
    let accounts = planner
        .engine
        .read(planner.caller, |cx| cx.list(&Select::<Account>::all()))?;
    let mut addresses: HashMap<_, Vec<_>> = HashMap::new();
    for account in accounts
        .iter()
        .filter(|it| !it.is_assistant && !it.name.is_empty())
    {
        let namesakes = addresses.entry(account.name.to_lowercase()).or_default();
        namesakes.push(account.email.clone());
    }
    let mut planning = Planning {
        addresses,
        batch: Batch::new(planner, Part::History),
        history,
        team: accounts
            .into_iter()
            .map(|it| (it.email.clone(), it))
            .collect(),
        fields: Fields::default(),
        groups: HashMap::new(),
        new_groups: 0,
        seen: HashSet::new(),
        numbers: Numbers::default(),
        named_assignees: HashSet::new(),
    };
    planning.run(progress)?;
    planning.batch.planner.plan.desk.highest_number = planning.numbers.highest;
    let plan = &planning.batch.planner.plan;
    if plan.is_fetched && !plan.desk.changes_nothing() {
        let first = planning.read(|cx| planning.numbers.after_gap(plan.desk.planned, cx))?;
        planning.batch.planner.plan.desk.after_gap = first;
    }
    planning.batch.finish(name)
}

impl Planning<'_, '_> {
    /// What tickets use comes first, so that what none uses cannot take its room.
    fn run(&mut self, progress: &mut dyn FnMut(Phase)) -> Result<()> {
        let history = self.history;
        let total = history.ticket_count();
        for (done, ticket) in history.tickets().enumerate() {
            self.ticket(&ticket.map_err(refusal)?)?;
            progress(Phase::Checking {
                done: done + 1,
                total,
            });
        }
        for organisation in history.organisations() {
            self.organisation(&organisation.map_err(refusal)?)?;
        }
        for person in history.people() {
            self.other_person(&person.map_err(refusal)?)?;
        }
        for group in history.groups() {
            self.group(group)?;
        }
        for field in history.fields() {
            self.field(field.holder, &field.id)?;
        }
        self.macros()
    }

    pub fn read<T>(&self, read: impl FnOnce(&Context<'_>) -> Result<T>) -> Result<T> {
        let planner = &self.batch.planner;
        planner.engine.read(planner.caller, read)
    }

    pub fn key(&self, key: &str) -> Key {
        self.batch.planner.names.key(key)
    }

    /// Adds an item that is one record.
    pub fn add(&mut self, noun: &str, item: Item, bytes: usize) -> Result<()> {
        self.batch.planner.plan.desk.count(noun, 1);
        self.batch.add(item, 1, bytes)
    }

    /// A table often gives only a name, which is enough if just one member has it.
    pub fn member(&self, person: &Person) -> Option<&Stored<Account>> {
        if !person.email.is_empty() {
            return self.team.get(&auth::password::fold(&person.email));
        }
        let name = auth::label(&person.name).to_lowercase();
        match self.addresses.get(&name)?.as_slice() {
            [only] => self.team.get(only),
            _ => None,
        }
    }
}

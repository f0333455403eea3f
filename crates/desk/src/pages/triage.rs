//! What the inbox's forms show: the tickets that they are about, and what those can be set to.

use engine::{Context, PageQuery};
use jiff::tz::TimeZone;
use model::{Id, Need, Result, Stored};
use store::Select;

use crate::tickets::{
    CustomField, Group, Holder, READ, Sort, Ticket, TicketQuery, View, WRITE, assignable,
    is_blocked, name_of,
};

const MOST_CANDIDATES: usize = 12;

pub struct Choices {
    /// Those whom a ticket can be assigned to.
    pub agents: Vec<(Id, String)>,
    pub groups: Vec<(Id, String)>,
    pub fields: Vec<Stored<CustomField>>,
}

impl Choices {
    pub(super) fn read(cx: &Context<'_>) -> Result<Self> {
        let sorted = |mut named: Vec<(Id, String)>| {
            named.sort_by_cached_key(|(_, name)| name.to_lowercase());
            named
        };
        let agents = assignable(cx)?.into_iter();
        let groups = cx.list(&Select::<Group>::all())?.into_iter();
        Ok(Self {
            agents: sorted(agents.map(|it| (it.id, name_of(&it).to_owned())).collect()),
            groups: sorted(groups.map(|it| (it.id, it.value.title)).collect()),
            fields: cx.list(&CustomField::of(Holder::Ticket))?,
        })
    }
}

pub struct Selection {
    pub tickets: Vec<Stored<Ticket>>,
    pub choices: Choices,
    /// The tenant's.
    pub zone: TimeZone,
}

pub struct GetSelection<'a> {
    pub ids: &'a [Id],
}

impl PageQuery for GetSelection<'_> {
    const NEED: Need = WRITE;
    type Output = Selection;

    fn read(self, cx: &Context<'_>) -> Result<Self::Output> {
        Ok(Selection {
            tickets: cx.find_all(self.ids)?,
            choices: Choices::read(cx)?,
            zone: crate::time::time_zone(cx)?,
        })
    }
}

/// The addresses of these tickets that are not blocked yet, each once.
pub struct GetUnblocked<'a> {
    pub tickets: &'a [Stored<Ticket>],
}

impl PageQuery for GetUnblocked<'_> {
    const NEED: Need = WRITE;
    type Output = Vec<String>;

    fn read(self, cx: &Context<'_>) -> Result<Self::Output> {
        let mut senders = Vec::new();
        for address in self.tickets.iter().filter_map(|it| it.email.as_ref()) {
            if !senders.contains(address) && !is_blocked(address, cx)? {
                senders.push(address.clone());
            }
        }
        Ok(senders)
    }
}

/// The first few tickets that match, to choose one from.
pub struct GetCandidates<'a> {
    pub query: &'a str,
    pub except: &'a [Id],
}

impl PageQuery for GetCandidates<'_> {
    const NEED: Need = READ;
    type Output = Vec<Stored<Ticket>>;

    fn read(self, cx: &Context<'_>) -> Result<Self::Output> {
        let limit = MOST_CANDIDATES + self.except.len();
        let mut ids = TicketQuery::parse(self.query, cx)?.first(Sort::Newest, limit, cx)?;
        ids.retain(|id| !self.except.contains(id));
        ids.truncate(MOST_CANDIDATES);
        let mut tickets = cx.find_all::<Ticket>(&ids)?;
        tickets.sort_by_key(|it| std::cmp::Reverse(it.id));
        Ok(tickets)
    }
}

/// A saved view that the caller can see.
pub struct GetView {
    pub id: Id,
}

impl PageQuery for GetView {
    const NEED: Need = READ;
    type Output = Stored<View>;

    fn read(self, cx: &Context<'_>) -> Result<Self::Output> {
        let found = View::all_for(cx)?.into_iter().find(|it| it.id == self.id);
        found.ok_or_else(|| model::Error::not_found("There is no such view."))
    }
}

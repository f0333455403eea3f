//! The views, and the queue of tickets or of conversations that are still with the bot.

use askama::Template;
use axum::extract::State;
use desk::{
    pages::{
        inbox::{GetInbox, Inbox, ListedView, Queue, Source},
        triage::GetCandidates,
    },
    tickets::{Author, Channel, Contact, Priority, Sort, Status, Ticket, TicketItem},
};
use engine::Engine;
use model::{Code, Id, Result, Stored, Time};
use serde::Deserialize;

use super::{
    SECTION,
    due::Due,
    screen::{Pane, Screen},
};
use crate::{
    access::Person,
    console::{Frame, forms::Here},
    page::{Page, Params, html},
};

/// The orders on offer, and what each is called.
pub(super) const SORTS: [(Sort, &str); 5] = [
    (Sort::Priority, "Priority"),
    (Sort::Waiting, "Longest waiting"),
    (Sort::Activity, "Latest message"),
    (Sort::Newest, "Newest"),
    (Sort::Due, "Due first"),
];

#[derive(Template)]
#[template(path = "inbox/queue.html")]
struct QueuePane<'a> {
    frame: &'a Frame,
    /// The queue's own address, without any open ticket.
    here: Here,
    inbox: Inbox,
    open: Option<Id>,
    /// Absent for a member who cannot be assigned tickets.
    me: Option<Id>,
    can_write: bool,
    now: Time,
}

pub(super) fn pane(screen: &Screen, frame: &Frame, open: Option<Id>) -> Result<Pane> {
    let here = screen.here.on(SECTION).with("before", "");
    let given = |name| Some(here.get(name).trim()).filter(|it| !it.is_empty());
    let is_search = given("q").or(given("tag")).is_some();
    let query = GetInbox {
        view: (!is_search).then(|| given("view").unwrap_or(Queue::Open.as_str())),
        query: here.get("q"),
        tag: here.get("tag"),
        sort: here.get("sort").parse().ok(),
        remembered: &screen.sorts,
        cursor: given("cursor"),
    };
    let pane = QueuePane {
        frame,
        inbox: screen.engine.ask(&screen.caller, query)?,
        here,
        open,
        me: screen
            .caller
            .account()
            .filter(|_| screen.caller.can(model::Permission::ReplyToTickets)),
        can_write: screen.can_write(),
        now: screen.engine.now(),
    };
    Pane::new(pane.tab_title(), &pane)
}

impl QueuePane<'_> {
    fn title(&self) -> String {
        match (&self.inbox.view, self.here.get("tag")) {
            (Some(view), _) => view.title.clone(),
            (None, "") => "Search".to_owned(),
            (None, tag) => format!("Tagged {tag}"),
        }
    }

    fn tab_title(&self) -> String {
        format!("{} · Inbox", self.title())
    }

    fn standard(&self) -> Option<Queue> {
        match self.inbox.view.as_ref()?.source {
            Source::Standard(queue) => Some(queue),
            _ => None,
        }
    }

    fn saved(&self) -> Option<Id> {
        match self.inbox.view.as_ref()?.source {
            Source::Shared(id) | Source::Personal(id) => Some(id),
            _ => None,
        }
    }

    /// The views under their headings.
    fn sections(&self) -> Vec<(&'static str, Vec<&ListedView>)> {
        let heading = |view: &ListedView| match view.source {
            Source::Standard(_) => "",
            Source::Group => "Groups",
            Source::Shared(_) => "Shared views",
            Source::Personal(_) => "My views",
        };
        let under = |wanted| {
            self.inbox
                .views
                .iter()
                .filter(move |it| heading(it) == wanted)
        };
        ["", "Groups", "Shared views", "My views"]
            .into_iter()
            .map(|wanted| (wanted, under(wanted).collect::<Vec<_>>()))
            .filter(|(_, views)| !views.is_empty())
            .collect()
    }

    fn is_current(&self, view: &ListedView) -> bool {
        self.inbox
            .view
            .as_ref()
            .is_some_and(|it| it.key == view.key)
    }

    /// The form for a new view, which starts from the search on screen.
    fn new_view(&self) -> Here {
        let tag = Some(self.here.get("tag")).filter(|it| !it.is_empty());
        let tag = tag.map(|tag| format!("tag:\"{tag}\"")).unwrap_or_default();
        self.sheet("views/new")
            .with("query", format!("{} {tag}", self.here.get("q")).trim())
            .with("sort", self.inbox.sort.map_or("", Sort::as_str))
    }

    fn sheet(&self, name: &str) -> Here {
        Here::at(format!("{SECTION}/{name}")).with("back", &self.here)
    }

    fn edit_view(&self, id: &Id) -> Here {
        self.sheet(&format!("views/{id}"))
    }

    fn link(&self, ticket: &TicketItem) -> Here {
        self.here.on(&format!("{SECTION}/{}", ticket.id))
    }

    /// A cursor holds only in its own order, whatever another tab chooses meanwhile.
    fn page_at(&self, cursor: &str) -> Here {
        let sort = self.inbox.sort.map_or("", Sort::as_str);
        self.here.with("sort", sort).with("cursor", cursor)
    }

    fn named_contact(&self, ticket: &TicketItem) -> Option<&Contact> {
        let contact = self.inbox.contacts.get(&ticket.contact?);
        contact.filter(|it| it.known_name().is_some())
    }

    /// What stands for a customer who has no name.
    fn customer<'t>(&'t self, ticket: &'t TicketItem) -> &'t str {
        let unknown = match ticket.channel {
            Channel::Staff => "No customer",
            _ => "Visitor",
        };
        ticket.email.as_deref().unwrap_or(unknown)
    }

    /// The colleagues who have it open.
    fn viewers(&self, ticket: &TicketItem) -> String {
        let viewers = self
            .inbox
            .viewers
            .iter()
            .filter(|it| it.ticket == ticket.id);
        let names: Vec<_> = viewers.map(|it| it.name.as_str()).collect();
        names.join(", ")
    }

    /// The status, where the view does not already say it.
    fn telling_status(&self, ticket: &TicketItem) -> Option<Status> {
        let is_said = self
            .standard()
            .is_some_and(|it| it.as_str() == ticket.status.as_str());
        let is_usual = ticket.status == Status::Open && self.inbox.view.is_some();
        (!is_said && !is_usual).then_some(ticket.status)
    }

    fn age(&self, time: &Time) -> String {
        let span = self.now.timestamp().duration_since(time.timestamp());
        briefly(span.as_mins())
    }

    fn due(&self, ticket: &TicketItem) -> Option<Due> {
        ticket.due_at.map(|at| Due::of(at, self.now))
    }

    fn sort_name(&self) -> &'static str {
        let current = SORTS
            .iter()
            .find(|(sort, _)| Some(*sort) == self.inbox.sort);
        current.map_or("", |(_, name)| name)
    }

    fn advice(&self) -> &'static str {
        let Some(queue) = self.standard() else {
            return "Tickets appear here as soon as they match.";
        };
        match queue {
            Queue::Mine => {
                "Tickets that you answer or are given appear here until they are solved."
            }
            Queue::Unassigned => "Every unsolved ticket has somebody looking after it.",
            Queue::Open => "New tickets appear here as they come.",
            Queue::Pending => "Tickets wait here for the customer, and open again when they write.",
            Queue::Solved => "Solved tickets are kept here, and open again if the customer writes.",
            Queue::Bot => "Visitors who are talking to the bot appear here, and you can take over.",
            Queue::Drafted => {
                "Tickets appear here when an assistant has drafted a reply for the team to send."
            }
            Queue::Snoozed => "Tickets rest here until their time comes or the customer writes.",
            Queue::Spam => "What you mark as spam is kept here, with what blocked senders write.",
        }
    }
}

/// Rounded down, like `assets/duration.js`, which takes over in the browser.
pub(super) fn briefly(minutes: i64) -> String {
    const HOUR: i64 = 60;
    const DAY: i64 = 24 * HOUR;
    match minutes {
        ..1 => "now".to_owned(),
        1..HOUR => format!("{minutes}m"),
        HOUR..DAY => format!("{}h", minutes / HOUR),
        _ => format!("{}d", minutes / DAY),
    }
}

fn view_icon(view: &ListedView) -> &'static str {
    match view.source {
        Source::Standard(Queue::Mine) => "user",
        Source::Standard(Queue::Unassigned) => "question",
        Source::Standard(Queue::Open) => "inbox",
        Source::Standard(Queue::Pending) => "hourglass",
        Source::Standard(Queue::Solved) => "approval",
        Source::Standard(Queue::Bot) => "bot",
        Source::Standard(Queue::Drafted) => "sparkle",
        Source::Standard(Queue::Snoozed) => "clock",
        Source::Standard(Queue::Spam) => "block",
        Source::Group => "team",
        Source::Shared(_) | Source::Personal(_) => "filter",
    }
}

#[derive(Deserialize)]
pub struct Search {
    #[serde(default)]
    q: String,
}

#[derive(Template)]
#[template(path = "inbox/matches.html")]
struct Matches {
    tickets: Vec<Stored<Ticket>>,
}

/// The tickets that the command palette offers. A query that is still being typed may well have a fault.
pub async fn matches(
    State(engine): State<Engine>,
    Person(caller): Person,
    Params(Search { q }): Params<Search>,
) -> Page {
    let query = GetCandidates {
        query: &q,
        except: &[],
    };
    let tickets = match engine.ask(&caller, query) {
        Err(error) if error.code == Code::InvalidArguments => Vec::new(),
        found => found?,
    };
    html(&Matches { tickets })
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_age_is_rounded_down_and_never_negative() {
        let ages = [-5, 0, 59, 60, 1439, 1440].map(super::briefly);
        assert_eq!(ages, ["now", "now", "59m", "1h", "23h", "1d"]);
    }
}

//! Decides what becomes of one of a source's tickets, and does it.

use engine::{Context, Tx};
use model::{Id, Locale, Result, Stored, Time};
use serde::{Deserialize, Serialize};
use transfer::history::{self, FieldValue, Holder, Person};

use super::{Item, Named, people::Requester, plan::Planning, posts, setup::find_group, time};
use crate::{
    import::{
        desk::DeskProgress,
        identity::{Key, digest},
        numbers::Number,
        standing::{Standing, is_untouched, was_just_undone},
    },
    tickets::{
        Channel, FieldValues, LONGEST_SUBJECT, LONGEST_TAG, MOST_TAGS, Priority, Rating, Status,
        Ticket, can_answer, distinct, excerpt,
    },
    workflow::key_for,
};

/// The field that holds the number of a ticket which had to get another.
const EARLIER_NUMBER: &str = "Earlier number";
/// The field that names an assignee who has no account here.
const EARLIER_ASSIGNEE: &str = "Earlier assignee";
/// More would crowd out the plan's other warnings.
const MOST_NAMED_ASSIGNEES: usize = 50;
/// Of a subject that is made from the first message.
const LONGEST_TOPIC: usize = 80;
const LONGEST_COMMENT: usize = 2000;
const DAY: i64 = 86_400_000;

/// A ticket without its messages.
#[derive(Clone, Serialize, Deserialize)]
pub struct Incoming {
    key: Key,
    /// As planned. Only a ticket that was new then has all its messages in the upload.
    is_new: bool,
    number: Option<Number>,
    opened_at: Option<Time>,
    /// Absent if the ticket only gets further messages.
    heading: Option<(Heading, Mark)>,
}

/// All of a ticket that a later import may change.
#[derive(Clone, Serialize, Deserialize)]
struct Heading {
    subject: String,
    status: Status,
    /// Since when it has had its status.
    settled_at: Option<Time>,
    priority: Priority,
    requester: Option<Requester>,
    assignee: Option<Id>,
    group: Option<Named>,
    tags: Vec<String>,
    fields: FieldValues,
    rating: Option<(Rating, Option<String>, Option<Time>)>,
    locale: Option<Locale>,
}

/// What the last import saw of a ticket. It outlives an erasure, so it holds nothing of the customer's.
#[derive(Clone, Serialize, Deserialize)]
struct Mark {
    digest: String,
    updated_at: Option<Time>,
}

impl Planning<'_, '_> {
    pub fn ticket(&mut self, stated: &history::Ticket) -> Result<()> {
        self.numbers.see(stated.number);
        let key = self.key(&identity(stated));
        let (known, standing) = self.read(|cx| {
            let known = key.record(cx)?;
            let standing = known.as_ref().map(|(id, _)| Standing::of_record(*id, cx));
            Ok((known, standing.transpose()?.unwrap_or(Standing::Absent)))
        })?;
        if standing == Standing::Withdrawn {
            self.batch
                .warn("a ticket was skipped, since it was erased here");
            self.batch.planner.plan.desk.tickets.unchanged += 1;
            return Ok(());
        }
        let mut posts = self.posts(stated);
        let (heading, others) = self.heading(stated, posts.first().map(|it| &it.0.text))?;
        let mark = Mark {
            digest: digest(&heading)?.to_string()[..16].to_owned(),
            updated_at: time(stated.updated_at),
        };
        let mut incoming = Incoming {
            key,
            is_new: standing == Standing::Absent,
            number: None,
            opened_at: time(stated.created_at),
            heading: None,
        };
        let has_new_heading = match standing.id() {
            Some(id) => {
                posts = self.read(|cx| posts::missing(posts, |it| &it.0, id, .., cx))?;
                self.takes_heading(id, &mark, known.map(|(_, mark)| mark))?
            }
            None => {
                incoming.number = stated.number.map(|it| self.number(it)).transpose()?;
                posts.extend(posts::remark(
                    "These did not fit the ticket:",
                    &others,
                    incoming.opened_at,
                ));
                true
            }
        };
        let counts = &mut self.batch.planner.plan.desk.tickets;
        match (incoming.is_new, has_new_heading || !posts.is_empty()) {
            (true, _) => counts.created += 1,
            (false, true) => counts.updated += 1,
            (false, false) => {
                counts.unchanged += 1;
                return Ok(());
            }
        }
        self.customer(&stated.requester, &stated.organisation)?;
        incoming.heading = has_new_heading.then_some((heading, mark));
        self.batch.add(Item::Ticket(Box::new(incoming)), 1, 0)?;
        self.add_posts(key, posts)
    }

    /// An older copy never replaces a newer one, nor does any replace what the team has done here.
    fn takes_heading(&mut self, id: Id, mark: &Mark, earlier: Option<String>) -> Result<bool> {
        let earlier: Option<Mark> = earlier.as_deref().map(serde_json::from_str).transpose()?;
        let is_older = |earlier: &Mark| {
            mark.updated_at
                .zip(earlier.updated_at)
                .is_some_and(|(new, old)| new < old)
        };
        let is_news = earlier.is_none_or(|it| it.digest != mark.digest && !is_older(&it));
        if !is_news && !self.read(|cx| was_just_undone(id, cx))? {
            return Ok(false);
        }
        let is_untouched = self.read(|cx| is_untouched(id, cx))?;
        if is_news && !is_untouched {
            self.batch.warn("a ticket that was changed both here and in the source keeps its status and fields from here");
        }
        Ok(is_untouched)
    }

    fn number(&mut self, earlier: i64) -> Result<Number> {
        let planner = &self.batch.planner;
        let claim = |cx: &Context<'_>| self.numbers.claim(earlier, planner.plan.desk.planned, cx);
        let number = planner.engine.read(planner.caller, claim)?;
        if !number.was_free {
            self.field(Holder::Ticket, EARLIER_NUMBER)?;
            self.batch.warn(format!(
                "a ticket gets a new number, since its own is taken or too long, and keeps that in the field \"{EARLIER_NUMBER}\""
            ));
        }
        Ok(number)
    }

    /// Says who cannot be given their ticket, and why.
    fn warn_of_assignee(&mut self, person: &Person) -> Result<()> {
        let (cause, remedy) = match self.member(person) {
            None if person.email.is_empty() => (
                "is not in the team under that name, or shares it".to_owned(),
                "give one member that name",
            ),
            None => ("is not in the team".to_owned(), "invite them"),
            Some(it) if it.is_assistant => (
                "is an assistant's account here".to_owned(),
                "assign it to a person there",
            ),
            Some(it) if it.suspended => ("is suspended".to_owned(), "end their suspension"),
            Some(it) => {
                let role = self.read(|cx| cx.role(it.role))?.name;
                (
                    format!("has the role \"{role}\", which cannot take tickets"),
                    "give them a role that can, such as Agent,",
                )
            }
        };
        let who = match (auth::label(&person.name), auth::label(&person.email)) {
            (name, email) if name.is_empty() => email,
            (name, email) if email.is_empty() => name,
            (name, email) => format!("{name} ({email})"),
        };
        if self.named_assignees.len() < MOST_NAMED_ASSIGNEES {
            self.named_assignees.insert(who.clone());
        }
        let whose = match self.named_assignees.contains(&who) {
            true => format!("a ticket's assignee, {who},"),
            false => "a further ticket's assignee".to_owned(),
        };
        self.batch.warn(format!(
            "{whose} {cause}, and is named in the field \"{EARLIER_ASSIGNEE}\"; {remedy} and import again"
        ));
        Ok(())
    }

    /// Also gives a line for each thing that has no place in it.
    fn heading(
        &mut self,
        stated: &history::Ticket,
        opening: Option<&String>,
    ) -> Result<(Heading, Vec<String>)> {
        let status = status(stated.status);
        let member = self.member(&stated.assignee);
        let assignee = match member {
            Some(it) if !status.is_unsolved() || self.read(|cx| can_answer(it, cx))? => Some(it.id),
            _ => None,
        };
        let mut fields = stated.fields.clone();
        let names = [&stated.assignee.name, &stated.assignee.email];
        if let (None, Some(name)) = (assignee, names.into_iter().find(|it| !it.is_empty())) {
            self.warn_of_assignee(&stated.assignee)?;
            fields.push(FieldValue {
                field: EARLIER_ASSIGNEE.to_owned(),
                value: name.clone(),
            });
        }
        let mut values = self.values(Holder::Ticket, &fields)?;
        let (tags, further_tags) = tags(&stated.tags);
        values
            .others
            .extend(further_tags.iter().map(|tag| format!("Tag: {tag}")));
        let subjects = [
            excerpt(&stated.subject, LONGEST_SUBJECT - 1),
            excerpt(opening.map_or("", String::as_str), LONGEST_TOPIC),
        ];
        let last_written = stated.messages.iter().filter_map(|it| it.created_at).max();
        let times = [
            stated.solved_at,
            stated.updated_at,
            last_written,
            stated.created_at,
        ];
        let settled_at = times
            .into_iter()
            .find_map(time)
            .max(time(stated.created_at));
        let heading = Heading {
            subject: subjects
                .into_iter()
                .find(|it| !it.is_empty())
                .unwrap_or_else(|| "No subject".to_owned()),
            status,
            settled_at: settled_at.filter(|_| status != Status::Open),
            priority: priority(stated.priority),
            requester: self.requester(&stated.requester),
            assignee,
            group: self.group(&stated.group)?,
            tags,
            fields: values.fitting,
            rating: stated.rating.as_ref().map(|it| {
                let comment =
                    Some(excerpt(&it.comment, LONGEST_COMMENT)).filter(|it| !it.is_empty());
                (
                    if it.is_good {
                        Rating::Good
                    } else {
                        Rating::Bad
                    },
                    comment,
                    time(it.at).or(settled_at),
                )
            }),
            locale: stated.locale.parse().ok(),
        };
        Ok((heading, values.others))
    }
}

/// Every desk counts its tickets from 1, so a short id names one only together with the day on which it began.
fn identity(ticket: &history::Ticket) -> String {
    let id = &ticket.id;
    let is_unique = id.len() >= 16;
    match time(ticket.created_at) {
        _ if is_unique => format!("ticket:{id}"),
        Some(Time(at)) => format!("ticket:{id}:{}", at / DAY),
        None => format!("ticket:{id}:{}", ticket.subject),
    }
}

pub fn status(stated: history::Status) -> Status {
    match stated {
        history::Status::Open => Status::Open,
        history::Status::Pending => Status::Pending,
        history::Status::Solved => Status::Solved,
        history::Status::Spam => Status::Spam,
    }
}

pub fn priority(stated: history::Priority) -> Priority {
    match stated {
        history::Priority::Low => Priority::Low,
        history::Priority::Normal => Priority::Normal,
        history::Priority::High => Priority::High,
        history::Priority::Urgent => Priority::Urgent,
    }
}

/// Those that a ticket can take, and the rest.
pub fn tags(stated: &[String]) -> (Vec<String>, Vec<String>) {
    let is_short = |tag: &String| tag.chars().count() <= LONGEST_TAG;
    let (mut fitting, mut others): (Vec<_>, Vec<_>) =
        distinct(stated).into_iter().partition(is_short);
    others.extend(fitting.drain(MOST_TAGS.min(fitting.len())..));
    (fitting, others)
}

impl Incoming {
    pub fn save(self, progress: &mut DeskProgress, tx: &mut Tx<'_>) -> Result<()> {
        match Standing::of(self.key, tx)? {
            Standing::Absent if self.is_new => {
                progress.tickets.created += 1;
                tx.importing(self.opened_at.unwrap_or(tx.now), |tx| {
                    self.create(progress, tx)
                })
            }
            Standing::Present(id) if !self.is_new => {
                progress.tickets.updated += 1;
                self.update(&tx.get(id)?, tx)
            }
            // Something has happened to it since the plan.
            _ => {
                progress.tickets.unchanged += 1;
                Ok(())
            }
        }
    }

    fn create(self, progress: &DeskProgress, tx: &mut Tx<'_>) -> Result<()> {
        let Some((heading, mark)) = self.heading else {
            return Ok(());
        };
        let id = tx.store().draw_id();
        let number = match self.number {
            Some(number) => number.settle(id, progress.planned, progress.started, tx)?,
            None => tx.store().draw_ticket_number()?,
        };
        let blank = Ticket::numbered(number, Channel::Import, String::new(), tx)?;
        let mut ticket = heading.applied_to(&blank, tx)?;
        if let Some(Number { earlier, .. }) = self.number.filter(|it| it.earlier != number) {
            ticket
                .fields
                .insert(key_for(EARLIER_NUMBER), earlier.to_string().into());
        }
        tx.create_as(id, ticket)?;
        self.key
            .mark(id, &serde_json::to_string(&mark)?, tx.store())
    }

    fn update(self, old: &Stored<Ticket>, tx: &mut Tx<'_>) -> Result<()> {
        let Some((heading, mark)) = self.heading else {
            return Ok(());
        };
        if !is_untouched(old.id, tx)? {
            return Ok(());
        }
        let mut ticket = heading.applied_to(old, tx)?;
        let earlier_number = old.fields.get_key_value(&key_for(EARLIER_NUMBER));
        ticket
            .fields
            .extend(earlier_number.map(|(key, value)| (key.clone(), value.clone())));
        tx.update(old, ticket)?;
        self.key
            .mark(old.id, &serde_json::to_string(&mark)?, tx.store())
    }
}

impl Heading {
    fn applied_to(self, old: &Ticket, tx: &mut Tx<'_>) -> Result<Ticket> {
        let settled_at = self.settled_at.unwrap_or(tx.now);
        let mut ticket = old.with_status(self.status, settled_at);
        ticket.subject = self.subject;
        ticket.priority = self.priority;
        ticket.assignee = self.assignee;
        ticket.group = self
            .group
            .map(|it| find_group(&it, tx))
            .transpose()?
            .flatten();
        ticket.tags = self.tags;
        ticket.fields = self.fields;
        ticket.locale = self.locale.unwrap_or(ticket.locale);
        if let Some(requester) = self.requester {
            ticket.contact = requester.contact(tx)?;
            ticket.email = requester.email;
        }
        if let Some((rating, comment, at)) = self.rating {
            ticket.rating = Some(rating);
            ticket.rating_comment = comment;
            ticket.rated_at = at.or(Some(settled_at));
        }
        Ok(ticket)
    }
}

//! Mail that is kept out of the inbox, for a person to release or discard.

use engine::{Action, Context, Done, Field, Kind, Tool, Tx, counted};
use model::{Audience, Id, Keys, Need, Permission, Record, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use store::{Select, tickets::TicketFilter};

use super::Copies;
use crate::tickets::Ticket;

pub(super) const ERASED_AT_ONCE: usize = 25;

model::words! {
    pub enum HoldReason {
        Automatic = "automatic",
        NoSender = "no_sender",
        Spam = "spam",
        Blocked = "blocked",
        Forged = "forged",
        FromMember = "from_member",
        Loop = "loop",
        Flood = "flood",
        TooLarge = "too_large",
        Unreadable = "unreadable",
        Refused = "refused",
    }
}

impl HoldReason {
    /// Whether such mail is erased in time. The rest may be a person's only word to the desk, and waits for a decision.
    pub fn expires(self) -> bool {
        matches!(
            self,
            Self::Automatic | Self::Spam | Self::Blocked | Self::Loop
        )
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Self::Automatic => {
                "A program sent it, as a bounce, an automatic reply or a notification."
            }
            Self::NoSender => "It names no address that an answer could go to.",
            Self::Spam => "A mail server flagged it as spam.",
            Self::Blocked => "Its sender is blocked.",
            Self::Forged => {
                "It claims to be from a member or from somebody on a ticket, and failed authentication."
            }
            Self::FromMember => {
                "A member of the team answered a notice or a ticket by mail. No customer has seen it."
            }
            Self::Loop => "It is your own mail come back, or has been passed in a circle.",
            Self::Flood => "Its sender has sent too many mails within an hour.",
            Self::TooLarge => "It is too large, or has too many files.",
            Self::Unreadable => "It could not be read as a mail.",
            Self::Refused => "It could not be added to a ticket.",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HeldMail {
    pub reason: HoldReason,
    pub sender: String,
    pub subject: String,
    pub excerpt: String,
    /// The ticket that it seems to answer. It is erased with that.
    pub ticket: Option<Id>,
}

impl HeldMail {
    /// Automatic mail, or all the rest.
    pub fn of_kind(is_automatic: bool) -> Select<Self> {
        Select::all().states([state(is_automatic)])
    }
}

fn state(is_automatic: bool) -> &'static str {
    if is_automatic { "automatic" } else { "held" }
}

impl Record for HeldMail {
    const KIND: &str = "held_mail";
    const NOUN: &str = "held mail";
    const TALLIED: bool = true;

    fn keys(&self) -> Keys<'_> {
        Keys {
            owner: self.ticket,
            state: state(self.reason == HoldReason::Automatic).into(),
            ..Keys::default()
        }
    }
}

impl Kind for HeldMail {
    const PERMISSION: Permission = Permission::TriageTickets;
    const HAS_OUTSIDE_TEXT: bool = true;

    fn title(&self) -> String {
        self.subject.clone()
    }

    fn audience(&self, _: Id, _: &Context<'_>) -> Result<Audience> {
        Ok(Audience::Staff)
    }

    fn fields(&self, _: &Context<'_>) -> Result<Vec<Field>> {
        Ok(vec![
            Field::new("From", &self.sender),
            Field::new("Subject", &self.subject),
            Field::new("Held because", self.reason.explanation()),
            Field::new("Text", &self.excerpt),
        ])
    }
}

/// Erases held mail with its originals. What a colleague has dealt with meanwhile is skipped.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct DiscardMail {
    #[schemars(length(min = 1, max = 100))]
    pub ids: Vec<Id>,
}

impl Action for DiscardMail {
    const TOOL: Tool = Tool::unlisted(
        "mail_discard",
        "Discard held mail",
        Need::Permission(Permission::TriageTickets),
    )
    .destructive();
    const EXAMPLE: &str = r#"{"ids": ["9000"]}"#;

    fn run(self, tx: &mut Tx<'_>) -> Result<Done> {
        let count = erase(&self.ids, tx)?;
        tx.make_final();
        Done::new(
            format!("Discard {}", counted(count, "held mail")),
            json!({ "discarded": count }),
        )
    }
}

fn erase(ids: &[Id], tx: &mut Tx<'_>) -> Result<usize> {
    let mut count = 0;
    for id in ids {
        if let Some(held) = tx.find::<HeldMail>(*id)? {
            tx.erase(&held)?;
            count += 1;
        }
    }
    Ok(count)
}

/// Erases some of what must go before a ticket does: its CCs, held mail about it, and with an address's last ticket
/// all held mail from there. Returns whether more may be left.
pub(in crate::tickets) fn erase_some(ticket: Id, tx: &mut Tx<'_>) -> Result<bool> {
    if let Some(copies) = Copies::of(ticket, tx)? {
        tx.erase(&copies)?;
    }
    let about = Select::<HeldMail>::all()
        .owner(ticket)
        .limit(ERASED_AT_ONCE);
    let mut ids: Vec<_> = tx.list(&about)?.iter().map(|it| it.id).collect();
    if let Some(email) = tx.find::<Ticket>(ticket)?.and_then(|it| it.value.email) {
        let theirs = TicketFilter {
            email: Some(email.clone()),
            ..TicketFilter::default()
        };
        if tx.count_tickets(&theirs)? <= 1 {
            ids.extend(tx.held_mail_from(&email, ERASED_AT_ONCE)?);
        }
    }
    Ok(erase(&ids, tx)? > 0)
}

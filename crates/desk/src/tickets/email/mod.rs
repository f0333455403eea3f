//! Conversations by mail: mailboxes, taking mail in, and what ties a mail to its ticket.
//!
//! [`deliver`] reads a message into an `Arrival` outside any transaction. One write then chooses its `Route` and
//! follows it.

mod arrival;
mod copies;
mod deliver;
mod envelope;
mod expiry;
mod held;
mod intake;
mod mailbox;
mod posting_secret;
mod route;
mod source;
mod token;

pub use arrival::{LARGEST_KEPT, LARGEST_MAIL};
pub use copies::{Copies, Copy, CopyState, ListCopied, SetCopy};
pub use deliver::{Delivered, Entrance, Outcome, deliver, release};
use engine::Registry;
pub use envelope::Envelope;
pub use expiry::HELD_FOR_DAYS;
pub(super) use held::erase_some;
pub use held::{DiscardMail, HeldMail, HoldReason};
pub use mailbox::{DeleteMailbox, Mailbox, SaveMailbox};
pub use posting_secret::{ReplacePostingSecret, admit_poster, posting_secret};
pub use source::{Source, Trust};

pub(super) fn register(registry: &mut Registry) {
    registry
        .kind::<Mailbox>()
        .kind::<HeldMail>()
        .kind::<Copies>()
        .action::<SaveMailbox>()
        .action::<DeleteMailbox>()
        .action::<ReplacePostingSecret>()
        .action::<intake::TakeIn>()
        .action::<DiscardMail>()
        .action::<SetCopy>()
        .task::<expiry::EraseExpiredMail>()
        .routine::<expiry::FindExpiredMail>();
}

//! Passwords, sessions, limits, mail and the OAuth server. Nothing here knows of HTTP routing or pages.

pub mod connection;
pub mod fetch;
pub mod gate;
pub mod holder;
mod jwt;
pub mod limits;
pub mod link;
mod link_mail;
pub mod mail;
pub mod oauth;
pub mod passkey;
pub mod password;
pub mod secret;
pub mod security;
pub mod session;
mod shared_read;
pub mod sign_in;
pub mod sso;
mod throttle;
pub mod totp;
pub mod visitor;

use std::time::Duration;

pub use connection::{Admitted, admit, caller_for_token};
use engine::{Engine, Registry, tasks::Routine};
use model::Result;
pub use session::caller_for_session;

/// Adds what this crate keeps for the life of the process. Registering a service again replaces these defaults.
pub fn register(registry: &mut Registry) {
    registry
        .service(limits::Limiter::default())
        .service(connection::Admissions::default())
        .service(gate::Gate::default());
    registry
        .service(oauth::Options::default())
        .service(fetch::Guard::default())
        .service(fetch::Route::default());
    registry
        .task::<link_mail::InvitationMail>()
        .task::<link_mail::ResetMail>()
        .task::<mail::Notice>()
        .routine::<Sweep>();
}

struct Sweep;

impl Routine for Sweep {
    const NAME: &str = "routine.credentials";
    const EVERY: Duration = Duration::from_mins(10);

    async fn run(engine: &Engine) -> Result<()> {
        sweep(engine).await
    }
}

/// Deletes the tokens, sessions, registrations and counts that have run out. They stopped working when they did.
pub async fn sweep(engine: &Engine) -> Result<()> {
    let now = engine.now();
    engine
        .installation()
        .write(move |all| all.delete_expired_credentials(now))
        .await
}

/// A name that someone outside chose, as one short line with nothing that hides or reorders text.
pub fn label(name: &str) -> String {
    let is_hidden = |letter| matches!(letter, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}');
    let line = name.split_whitespace().collect::<Vec<_>>().join(" ");
    line.chars()
        .filter(|letter| !letter.is_control() && !is_hidden(*letter))
        .take(100)
        .collect()
}

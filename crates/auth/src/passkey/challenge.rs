//! Challenges are signed, so any node can check one, and asking for one stores nothing.

use std::time::Duration;

use engine::Engine;
use model::{Error, Result, Time};
use store::Bookkeeper;

use super::encode;
use crate::secret;

pub(super) const LIFETIME: Duration = Duration::from_mins(5);
/// Longer, since the nodes' clocks may differ.
const REMEMBERED: Duration = Duration::from_hours(1);

#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    SignIn,
    /// For the session with this cookie, whose owner has just proved themselves.
    Registration(&'a str),
}

pub(super) fn issue(engine: &Engine, purpose: Purpose<'_>) -> String {
    let expires_at = engine.now() + LIFETIME;
    signed(
        engine,
        purpose,
        &expires_at.0.to_be_bytes(),
        &engine.world().random::<32>(),
    )
}

/// Refuses one that was not issued for this purpose, or has run out.
pub(super) fn check(engine: &Engine, purpose: Purpose<'_>, challenge: &str) -> Result<()> {
    let bytes = super::decode(challenge)?;
    let (expiry, rest) = bytes.split_first_chunk::<8>().ok_or_else(lapsed)?;
    let nonce = rest.first_chunk::<32>().ok_or_else(lapsed)?;
    let is_ours = secret::equal(&signed(engine, purpose, expiry, nonce), challenge);
    if !is_ours {
        return Err(lapsed());
    }
    if engine.now() >= Time(i64::from_be_bytes(*expiry)) {
        return Err(Error::forbidden(format!(
            "The time to answer the passkey prompt has run out. Try again, and answer it within {} minutes.",
            LIFETIME.as_secs() / 60
        )));
    }
    Ok(())
}

/// Works once for each challenge.
pub fn spend(writer: &Bookkeeper<'_>, challenge: &str, now: Time) -> Result<()> {
    let is_first = writer.spend_challenge(&secret::digest(challenge), now + REMEMBERED)?;
    is_first.then_some(()).ok_or_else(lapsed)
}

fn signed(engine: &Engine, purpose: Purpose<'_>, expiry: &[u8], nonce: &[u8]) -> String {
    let signature = match purpose {
        Purpose::SignIn => engine.sign("passkey sign-in", &[expiry, nonce]),
        Purpose::Registration(cookie) => {
            engine.sign("passkey registration", &[expiry, nonce, cookie.as_bytes()])
        }
    };
    encode(&[expiry, nonce, signature.as_bytes().as_slice()].concat())
}

fn lapsed() -> Error {
    Error::forbidden("This request for a passkey has been used or has run out. Try again.")
}

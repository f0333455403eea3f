//! The tenant's own clock.

use engine::Context;
use jiff::tz::TimeZone;
use model::Result;

/// The tenant's, in which its days begin.
pub fn time_zone(cx: &Context<'_>) -> Result<TimeZone> {
    let name = cx.settings()?.value.time_zone;
    let zone = name.and_then(|name| TimeZone::get(&name).ok());
    Ok(zone.unwrap_or(TimeZone::UTC))
}

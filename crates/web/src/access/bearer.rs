//! Requests with a bearer token. Cookies mean nothing here.

use std::time::Duration;

use auth::{
    Admitted,
    gate::{self, Gate},
};
use axum::{
    Json,
    extract::FromRequestParts,
    http::{HeaderMap, Method, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};
use engine::Engine;
use model::{Caller, Code, Error, Result};
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use super::text;
use crate::api;

/// The connection behind a request's bearer token.
pub struct Bearer(pub Admitted);

impl FromRequestParts<Engine> for Bearer {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, engine: &Engine) -> Result<Self, Response> {
        let credentials =
            text(&parts.headers, header::AUTHORIZATION).and_then(|value| value.split_once(' '));
        let token = credentials
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map(|it| it.1.trim());
        match admit(engine, &parts.headers, token).await {
            Ok(Some(admitted)) => Ok(Self(admitted)),
            Ok(None) => Err(challenge(engine, token.is_some())),
            Err(error) => {
                error.log();
                Err(api::refuse_as_json(&error))
            }
        }
    }
}

async fn admit(
    engine: &Engine,
    headers: &HeaderMap,
    token: Option<&str>,
) -> Result<Option<Admitted>> {
    let site = engine.public_url();
    if text(headers, header::HOST).is_some_and(|host| !gate::allows_host(site, host)) {
        return Err(Error::forbidden(format!(
            "Use {site}. A proxy must pass the Host header on unchanged."
        )));
    }
    if text(headers, header::ORIGIN).is_some_and(|origin| !allows_origin(engine, origin)) {
        return Err(Error::forbidden(
            "This origin is not allowed. The operator can add it with --allowed-origin.",
        ));
    }
    let Some(token) = token else {
        return Ok(None);
    };
    let admitted = auth::admit(engine, token).await?;
    admitted
        .iter()
        .try_for_each(|it| auth::limits::check_call(engine, &it.caller))?;
    Ok(admitted)
}

fn allows_origin(engine: &Engine, origin: &str) -> bool {
    engine
        .service::<Gate>()
        .is_ok_and(|gate| gate.allows_origin(engine.public_url(), origin))
}

fn challenge(engine: &Engine, had_token: bool) -> Response {
    let error = Error::forbidden(if had_token {
        "The token is wrong, expired or revoked. Refresh it, or connect again."
    } else {
        "Send a token in the header Authorization: Bearer."
    });
    let challenge = [(
        header::WWW_AUTHENTICATE,
        auth::oauth::challenge(engine, had_token),
    )];
    (
        StatusCode::UNAUTHORIZED,
        challenge,
        Json(api::error_object(&error)),
    )
        .into_response()
}

/// Lets browser clients call `/mcp` and `/api/v1`.
pub fn cors(engine: &Engine) -> CorsLayer {
    let engine = engine.clone();
    let allowed = AllowOrigin::predicate(move |origin, _| {
        origin.to_str().is_ok_and(|it| allows_origin(&engine, it))
    });
    cors_for(allowed)
}

/// Never with cookies, so any header that a client wants is harmless.
pub(super) fn cors_for(origins: AllowOrigin) -> CorsLayer {
    CorsLayer::new()
        .allow_origin(origins)
        .allow_methods([Method::GET, Method::POST, Method::DELETE])
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([header::WWW_AUTHENTICATE, header::RETRY_AFTER])
        .max_age(Duration::from_hours(2))
}

/// Called for each tool call that is refused.
pub fn note_refusal(engine: &Engine, caller: &Caller, tool: &str, error: &Error) {
    if error.code == Code::Forbidden {
        auth::security::refused(engine, caller, &format!("{tool}. {}", error.message));
    }
}

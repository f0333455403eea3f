//! A tenant's public help centre.

mod article;
mod domain;
mod effort;
mod feeds;
mod home;
mod language;
mod navigation;
mod palette;
mod place;
mod plain;
mod prepared;
mod search;
mod sign_in;
mod site;
mod tagged;
mod topic;
mod views;
mod vote;

use std::sync::Arc;

use axum::{
    Router,
    extract::{DefaultBodyLimit, Request, State},
    http::{StatusCode, Uri, header},
    response::{IntoResponse, Redirect, Response},
    routing::{any, get, post},
};
use desk::{
    help::Readership,
    pages::help::{Destination, NewAddress},
};
use engine::Engine;
use model::{Code, Error, Locale, Result};
use tokio::task::block_in_place;

use self::place::Place;
pub use self::{
    article::preview,
    domain::enter_by_domain,
    effort::{ProcessorShare, meter},
    language::{InReadersLanguage, browser_language, translate_errors},
    prepared::{Document, Pages},
    site::Site,
    views::count_view,
};

/// For all tenants together. A page takes about 4 KB.
const BUDGET: usize = 48 << 20;
const LARGEST_FORM: usize = 16 << 10;

/// One handler reads every address, since a language may come first. Other features' routes below a help centre,
/// such as `contact`, are more specific and so take precedence.
pub fn routes() -> Router<Engine> {
    let pages = Arc::new(Pages::new(BUDGET));
    let below = get(move |engine, site, request| show(pages.clone(), engine, site, request))
        .post(vote::cast)
        .layer(DefaultBodyLimit::max(LARGEST_FORM));
    Router::new()
        .route(
            "/help/{slug}",
            any(async |uri: Uri| Redirect::permanent(&format!("{}/", uri.path()))),
        )
        .route(
            "/help/{slug}/sign-in",
            get(sign_in::start)
                .post(sign_in::finish)
                .layer(DefaultBodyLimit::max(LARGEST_FORM)),
        )
        .route("/help/{slug}/sign-out", post(sign_in::end))
        .route("/help/{slug}/", below.clone())
        .route("/help/{slug}/{*rest}", below)
}

async fn show(
    pages: Arc<Pages<(Option<Locale>, Place)>>,
    State(engine): State<Engine>,
    mut site: Site,
    request: Request,
) -> Response {
    let (mut parts, _) = request.into_parts();
    let answer = match site.locate(&parts.uri) {
        Some((_, Place::Search)) => search::page(&engine, &site, &mut parts).await,
        Some((_, Place::Suggestions)) => search::suggestions(&engine, &site, &mut parts).await,
        Some((_, Place::Tagged)) => block_in_place(|| tagged::page(&engine, &site, &parts.uri)),
        Some((named, place)) => {
            let make =
                |site: &mut Site| block_in_place(|| document(&engine, site, named.as_ref(), place));
            let page = pages.answer(&mut site, (named.clone(), place), &parts.headers, make);
            if let (Ok(_), Place::Article(id)) = (&page, place) {
                views::count_page(&engine, &site, id, &mut parts).await;
            }
            page
        }
        None => Err(nothing_here()),
    };
    answer.unwrap_or_else(|error| match error.code {
        Code::NotFound => {
            moved(&engine, &site, &parts.uri).unwrap_or_else(|error| site.problem(&error))
        }
        _ => site.problem(&error),
    })
}

/// `named` is the language in the address, if it has one.
fn document(
    engine: &Engine,
    site: &mut Site,
    named: Option<&Locale>,
    place: Place,
) -> Result<Document> {
    if place.is_feed() {
        site.read_as(Readership::Anonymous)?;
    }
    match place {
        Place::Home => home::page(engine, site),
        Place::Topic { id, page } => topic::page(engine, site, id, page),
        Place::Article(id) => article::page(engine, site, id, named),
        Place::Markdown(id) => plain::article(engine, site, id, named),
        Place::Sitemap(part) => feeds::sitemap(engine, site, part),
        Place::Llms => feeds::llms(engine, site),
        Place::Robots => Ok(feeds::robots(site)),
        Place::Search | Place::Suggestions | Place::Tagged => Err(nothing_here()),
    }
}

/// Leads on from an address that staff have redirected, or that an imported article once had.
fn moved(engine: &Engine, site: &Site, uri: &Uri) -> Result<Response> {
    let (_, path) = site::split(uri);
    let query = NewAddress {
        path,
        locale: Some(&site.locale),
        readership: site.readership(),
    };
    let address = match engine.ask(&site.caller, query)?.ok_or_else(nothing_here)? {
        Destination::Article(shown) => shown.address(&site.root),
        Destination::Category(id) => site.topic(site.centre.topic(id).ok_or_else(nothing_here)?),
        Destination::Home => site.local_root() + "/",
        Destination::Contact => site.link("/contact"),
        Destination::Elsewhere(address) => address,
    };
    Ok((StatusCode::MOVED_PERMANENTLY, [(header::LOCATION, address)]).into_response())
}

fn nothing_here() -> Error {
    Error::not_found("There is nothing at this address.")
}

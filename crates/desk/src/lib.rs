//! The features, a folder each. Nothing here knows of HTTP, MCP or the database driver.
//!
//! A folder uses only those before it in the list that `layers.rs` keeps and checks.

pub mod answers;
pub mod assist;
pub mod entries;
pub mod export;
pub mod files;
pub mod help;
pub mod hosting;
pub mod import;
pub mod knowledge;
pub mod languages;
#[cfg(test)]
mod layers;
mod limits;
mod lists;
pub mod pages;
pub mod redirects;
pub mod search;
mod storage;
pub mod team;
pub mod tickets;
mod time;
pub mod translation;
pub mod unpublished;
pub mod workflow;

use engine::Registry;

/// Every kind, action and query. Tools are listed in this order.
pub fn registry() -> Registry {
    let mut registry = Registry::default();
    storage::register(&mut registry);
    knowledge::register(&mut registry);
    search::register(&mut registry);
    translation::register(&mut registry);
    unpublished::register(&mut registry);
    help::register(&mut registry);
    entries::register(&mut registry);
    files::register(&mut registry);
    import::register(&mut registry);
    answers::register(&mut registry);
    // Ahead of the tickets' own subscribers, so that routing and notices find a ticket as the rules have left it.
    workflow::rules::register(&mut registry);
    tickets::register(&mut registry);
    registry.service(answers::TicketQuestions(tickets::reports::recent_subjects));
    workflow::register(&mut registry);
    team::register(&mut registry);
    hosting::register(&mut registry);
    engine::register(&mut registry);
    registry
}

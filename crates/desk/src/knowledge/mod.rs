//! The knowledge base: a tree of categories, and articles with every revision kept.

pub mod address;
mod article;
pub mod autolinks;
mod category;
pub mod editing;
pub mod links;
pub mod losses;
pub mod markdown;
pub mod revise;
mod tools;

pub use article::{Article, Publication, Visibility};
pub use category::Category;
use engine::Registry;
pub use tools::*;

pub(crate) fn register(registry: &mut Registry) {
    registry
        .kind::<Category>()
        .kind::<Article>()
        .query::<GetCategories>()
        .action::<CreateCategory>()
        .action::<UpdateCategory>()
        .action::<DeleteCategory>()
        .query::<ListArticles>()
        .query::<GetArticle>()
        .action::<CreateArticle>()
        .action::<UpdateArticle>()
        .action::<DeleteArticle>();
    editing::register(registry);
}

//! FAQs, the answer bot and the gaps that it finds.

mod bot;
mod citations;
mod compose;
pub mod control;
mod conversations;
pub mod forecast;
mod gaps;
mod personal;
mod quote;
mod reply;
mod signals;
mod tools;
mod votes;

use std::time::Duration;

pub(crate) use bot::Excerpt;
pub(crate) use citations::cited;
pub use compose::{Composer, DEFAULT_MONTHLY_CAP, Usage, articles, setup};
pub(crate) use compose::{
    Grounds, LanguageModel, Message, Waiter, numbered, sources_for, without_citations,
};
pub use conversations::{
    AnsweredTurn, Conversation, Outcomes, Turn, ask, ask_in_parts, conversation,
    forget_conversation, outcomes, popular_questions, recent_conversations, vote_on_answer,
};
use engine::{Engine, Registry, tasks::Routine};
pub(crate) use gaps::TicketQuestions;
pub use gaps::{Gap, empty_searches, open_gaps};
use model::Result;
pub use quote::quote;
pub use reply::{Reply, Source, Stage};
pub(crate) use signals::Signal;
pub use signals::{note_down_vote, note_empty_search};
pub use tools::{FaqFields, ListGaps, SaveFaq, TestBot};

pub use crate::knowledge::Faq;

/// In characters.
pub const LONGEST_QUESTION: usize = search::MAX_QUERY_CHARS;
pub const QUESTION_TOO_LONG: model::Reason = model::Reason("question_too_long");
/// How long visitors' words are kept.
pub const RETENTION_DAYS: u64 = 90;

pub(crate) fn register(registry: &mut Registry) {
    registry
        .action::<SaveFaq>()
        .kind::<control::BotControl>()
        .action::<control::SaveControl>()
        .kind::<setup::ModelSetup>()
        .action::<setup::SaveModel>()
        .task::<articles::TranslateArticle>()
        .query::<TestBot>()
        .query::<ListGaps>()
        .routine::<ForgetQuestions>();
    registry
        .service(Composer::new(None))
        .service(forecast::Forecasting::default())
        .service(gaps::VectorCache::default());
}

struct ForgetQuestions;

impl Routine for ForgetQuestions {
    const NAME: &str = "routine.questions";
    const EVERY: Duration = Duration::from_mins(10);

    async fn run(engine: &Engine) -> Result<()> {
        forget_old_questions(engine).await
    }
}

/// Deletes the visitors' words that have been kept long enough.
pub async fn forget_old_questions(engine: &Engine) -> Result<()> {
    let oldest = engine.now() - Duration::from_hours(24 * RETENTION_DAYS);
    engine
        .installation()
        .write(move |all| all.delete_questions_before(oldest))
        .await
}

fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("the pattern is valid")
}

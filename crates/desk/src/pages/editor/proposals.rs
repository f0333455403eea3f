//! Changes that are not made yet: those about an article, a person's own, and their text in an editor or a preview.

use engine::{Context, News, OpenProposal, PageQuery, Stale};
use jiff::tz::TimeZone;
use model::{Id, Locale, Need, Operation, Result, ReviewMode, Time};

use super::{Dispute, Editing, MergeSave};
use crate::{
    help::Shown,
    knowledge::{Article, READ, Readership, Translation, WRITE, editing::TranslationDraft},
    unpublished::{Keep, Keeping, Proposed, Written, schedule::Schedule},
};

/// A change to an article or to one of its translations that waits.
pub struct PendingChange {
    pub operation: Operation,
    /// Of the step about this article.
    pub summary: String,
    pub is_own: bool,
    pub may_open: bool,
    pub scheduled_at: Option<Time>,
}

impl PendingChange {
    pub fn is_draft(&self) -> bool {
        self.operation.review == Some(ReviewMode::Draft)
    }
}

pub struct Outstanding {
    pub changes: Vec<PendingChange>,
    /// Why scheduled publications have not happened.
    pub failures: Vec<String>,
}

pub struct PendingChanges {
    pub article: Id,
}

impl PageQuery for PendingChanges {
    const NEED: Need = READ;
    type Output = Outstanding;

    fn read(self, cx: &Context<'_>) -> Result<Self::Output> {
        let mut changes = Vec::new();
        for pending in cx.pending(self.article)? {
            let Some(operation) = cx.operation(pending.operation_id)? else {
                continue;
            };
            changes.push(PendingChange {
                summary: pending.summary,
                is_own: operation.is_by(cx.caller),
                may_open: operation.is_open_to(cx.caller),
                scheduled_at: match Schedule::of(operation.id, cx)? {
                    Some(Schedule::Waiting { at, .. }) => Some(at),
                    _ => None,
                },
                operation,
            });
        }
        Ok(Outstanding {
            changes,
            failures: Schedule::failures(self.article, cx)?,
        })
    }
}

/// What bears on a proposal that the person has opened.
pub struct Circumstances {
    pub news: Vec<News>,
    pub schedule: Option<Schedule>,
    pub zone: TimeZone,
}

pub struct GetCircumstances<'a> {
    pub open: &'a OpenProposal,
}

impl PageQuery for GetCircumstances<'_> {
    const NEED: Need = Need::Account;
    type Output = Circumstances;

    fn read(self, cx: &Context<'_>) -> Result<Self::Output> {
        let news = self.open.stale.iter().map(|it| Stale::news(it, cx));
        Ok(Circumstances {
            news: news.collect::<Result<_>>()?,
            schedule: Schedule::of(self.open.operation.id, cx)?,
            zone: crate::time::time_zone(cx)?,
        })
    }
}

/// A proposed article for the editor, on top of what others have saved since, if they have.
pub struct EditProposed<'a> {
    pub proposed: &'a Proposed,
}

impl PageQuery for EditProposed<'_> {
    const NEED: Need = WRITE;
    type Output = (Editing, Option<Dispute>);

    fn read(self, cx: &Context<'_>) -> Result<Self::Output> {
        let id = self.proposed.article();
        let current = id.map(|id| cx.find::<Article>(id)).transpose()?.flatten();
        match current {
            Some(current) if current.revision != self.proposed.base_revision => {
                let save = self.proposed.save(current.id, cx)?;
                let (editing, dispute) = MergeSave { save }.read(cx)?;
                Ok((editing, Some(dispute)))
            }
            _ => Ok((Editing::new(current, self.proposed.draft(cx)?, cx)?, None)),
        }
    }
}

impl PageQuery for Keep<'_> {
    const NEED: Need = WRITE;
    type Output = Keeping;

    fn read(self, cx: &Context<'_>) -> Result<Self::Output> {
        self.plan(cx)
    }
}

/// A proposed translation as its editor holds it.
pub struct Resumed {
    pub title: String,
    pub content: String,
    /// The revision that this is based on. It is the latest, unless a colleague has changed the same passage.
    pub revision: i64,
}

pub struct ResumeTranslation<'a> {
    pub proposed: &'a Translation,
    pub base_revision: i64,
}

impl PageQuery for ResumeTranslation<'_> {
    const NEED: Need = READ;
    type Output = Resumed;

    fn read(self, cx: &Context<'_>) -> Result<Self::Output> {
        let resumed = |draft: TranslationDraft, revision| Resumed {
            title: draft.title,
            content: draft.content,
            revision,
        };
        let mine = TranslationDraft::of(self.proposed, cx)?;
        let current = Translation::find(cx, self.proposed.article, &self.proposed.locale)?;
        if let Some(current) = current.filter(|it| it.revision != self.base_revision)
            && let Some(base) = cx.at_revision(&current, self.base_revision)?
        {
            let theirs = TranslationDraft::of(&current, cx)?;
            let rebased = mine.rebase(&TranslationDraft::of(&base, cx)?, &theirs);
            if !rebased.is_disputed() {
                return Ok(resumed(rebased.draft, current.revision));
            }
        }
        Ok(resumed(mine, self.base_revision))
    }
}

/// A proposed article or translation, for staff to see among the help centre's pages.
pub struct Foreseen {
    pub id: Option<Id>,
    pub category: Id,
    pub locale: Locale,
    pub title: String,
    pub text: String,
    /// The public articles beside it.
    pub around: Vec<Shown>,
}

pub struct Foresee<'a> {
    pub proposed: &'a Proposed,
    /// How many neighbours to find on each side.
    pub reach: usize,
}

impl PageQuery for Foresee<'_> {
    const NEED: Need = READ;
    type Output = Foreseen;

    fn read(self, cx: &Context<'_>) -> Result<Self::Output> {
        let id = self.proposed.article();
        let mut around = Vec::new();
        let (category, locale, title, text) = match &self.proposed.written {
            Written::Article(id, _) => {
                let draft = match id {
                    Some(id) => self.proposed.save(*id, cx)?.merged(cx)?.rebased.draft,
                    None => self.proposed.draft(cx)?,
                };
                let locale = draft.locale.parse()?;
                (draft.category, locale, draft.title, draft.content)
            }
            Written::Translation(proposed) => {
                let resume = ResumeTranslation {
                    proposed,
                    base_revision: self.proposed.base_revision,
                };
                let Resumed { title, content, .. } = resume.read(cx)?;
                let category = cx.get::<Article>(proposed.article)?.category;
                (category, proposed.locale.clone(), title, content)
            }
        };
        let shown = id
            .map(|id| Shown::find(cx, id, None, Readership::SignedIn))
            .transpose()?;
        if let Some(shown) = shown.flatten().filter(|it| it.place.category == category) {
            let ids = cx.placed_around(shown.id, shown.place, Readership::Anonymous, self.reach)?;
            around = Shown::each(cx, ids, &locale, Readership::Anonymous)?;
        }
        Ok(Foreseen {
            id,
            category,
            locale,
            title,
            text,
            around,
        })
    }
}

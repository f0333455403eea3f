//! Decides what becomes of one of a source's articles, and does it. The plan and the import share the decision.

use engine::{Action, Context, Hashed, Tx};
use model::{BlobId, Id, Locale, Result, Stored};
use serde::{Deserialize, Serialize};

use super::{
    Counts, Rules,
    details::Details,
    identity::{Key, Known, Mark, UNDO, digest},
    moves::Trail,
};
use crate::{
    knowledge::{Article, Publication, Visibility},
    translation::{Source, Translation},
};

/// How far back a draft's history is read. One with more revisions may have been published.
const MOST_REVISIONS: usize = 200;

/// An article whose links and id are settled.
#[derive(Clone, Serialize, Deserialize)]
pub struct Incoming {
    pub key: Key,
    pub id: Id,
    pub category: Key,
    /// The source names no category, so one chosen here stands.
    pub unfiled: bool,
    pub visibility: Visibility,
    #[serde(default)]
    pub description: String,
    pub position: i64,
    pub status: Option<Publication>,
    pub original: Wording,
    pub translations: Vec<Wording>,
    pub addresses: Vec<(String, Locale)>,
    #[serde(default)]
    pub details: Details,
    #[serde(default)]
    pub trail: Trail,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Wording {
    pub locale: Locale,
    pub title: String,
    pub content: Hashed,
    /// Absent when the source does not say.
    pub draft: Option<bool>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Create,
    Update,
    Unchanged,
    /// It differs from the source, and was edited or deleted here.
    Keep,
}

impl Verdict {
    pub fn count(self, counts: &mut Counts) {
        match self {
            Self::Create => counts.created += 1,
            Self::Update => counts.updated += 1,
            Self::Unchanged | Self::Keep => counts.unchanged += 1,
        }
    }

    pub fn writes(self) -> bool {
        matches!(self, Self::Create | Self::Update)
    }
}

/// How somebody here took an article from customers, which only `overwrite` reverses.
#[derive(Clone, Copy, PartialEq)]
pub enum Withdrawal {
    TakenDown,
    Deleted,
}

pub struct Decision {
    pub verdict: Verdict,
    is_new: bool,
    pub withdrawal: Option<Withdrawal>,
    pub known: Option<Known>,
    pub old: Option<Stored<Article>>,
    pub new: Article,
    old_translations: Vec<Stored<Translation>>,
    /// In the order of the incoming ones.
    translations: Vec<Translation>,
}

impl Incoming {
    /// `is_new` says that no record has had its id, so that there is nothing to look up.
    pub fn decide(
        &self,
        cx: &Context<'_>,
        category: Id,
        rules: &Rules,
        is_new: bool,
    ) -> Result<Decision> {
        let mut known = None;
        let mut old = None;
        let mut withdrawal = None;
        if !is_new {
            known = self.trail.moved_from.unwrap_or(self.key).known(cx)?;
            old = cx.find::<Article>(self.id)?;
            withdrawal = self.withdrawal(cx, old.as_ref().map(|old| &old.value), rules)?;
        }
        let old_translations = if old.is_some() {
            Translation::all_of(cx, self.id)?
        } else {
            Vec::new()
        };
        let mark = known.as_ref().and_then(|known| known.marks.first());
        let unstated = if rules.publish && withdrawal.is_none() {
            Some(Publication::Published)
        } else {
            old.as_ref().map(|old| old.status)
        };
        let new = Article {
            title: self.original.title.clone(),
            content: self.original.content.id(),
            category: old
                .as_ref()
                .filter(|_| self.unfiled)
                .map_or(category, |old| old.category),
            status: self.status.or(unstated).unwrap_or(Publication::Draft),
            visibility: self.visibility,
            locale: self.original.locale.clone(),
            // An order chosen here stands until the source changes its own.
            position: match (&old, mark) {
                (Some(old), Some(mark)) if mark.position == self.position && !rules.overwrite => {
                    old.position
                }
                _ => self.position,
            },
            tags: match (&old, mark) {
                (Some(old), Some(mark)) if !rules.overwrite => {
                    self.details.merged_tags(&old.tags, &mark.tags)
                }
                (Some(old), _) if self.details.tags.is_empty() => old.tags.clone(),
                _ => self.details.tags.clone(),
            },
            author: match &old {
                Some(old) if self.details.author.is_empty() => old.author.clone(),
                _ => self.details.author.clone(),
            },
            description: match &old {
                Some(old) if !rules.overwrite || self.description.is_empty() => {
                    old.description.clone()
                }
                _ => self.description.clone(),
            },
        };
        let translations = self
            .translations
            .iter()
            .map(|it| self.translate(it, &new, &old_translations, rules))
            .collect();
        let mut decision = Decision {
            verdict: Verdict::Create,
            is_new,
            withdrawal,
            known,
            old,
            new,
            old_translations,
            translations,
        };
        if let Some(old) = &decision.old {
            decision.verdict = self.compare(cx, old, &decision, rules)?;
        }
        if withdrawal.is_some_and(|it| it == Withdrawal::Deleted || self.status.is_some()) {
            decision.verdict = Verdict::Keep;
        }
        Ok(decision)
    }

    /// The withdrawal that importing the article would reverse. What an import or an undo did is none.
    fn withdrawal(
        &self,
        cx: &Context<'_>,
        old: Option<&Article>,
        rules: &Rules,
    ) -> Result<Option<Withdrawal>> {
        let is_published = |article: &Article| article.status == Publication::Published;
        let publishes = self
            .status
            .map_or(rules.publish, |it| it == Publication::Published);
        let is_deliberate = |tool: &str| ![super::Import::TOOL.name, UNDO].contains(&tool);
        Ok(match old {
            _ if rules.overwrite => None,
            None => {
                let latest = cx.states::<Article>(self.id, 1)?.pop();
                latest
                    .filter(|(_, tool)| is_deliberate(tool))
                    .map(|_| Withdrawal::Deleted)
            }
            Some(old) if publishes && !is_published(old) => {
                let states = cx.states::<Article>(self.id, MOST_REVISIONS)?;
                let last_published = states
                    .iter()
                    .position(|(state, _)| state.as_ref().is_some_and(is_published));
                let is_taken_down = match last_published {
                    Some(place) => states[..place]
                        .last()
                        .is_some_and(|(_, tool)| is_deliberate(tool)),
                    None => states.len() == MOST_REVISIONS,
                };
                is_taken_down.then_some(Withdrawal::TakenDown)
            }
            Some(_) => None,
        })
    }

    fn compare(
        &self,
        cx: &Context<'_>,
        old: &Article,
        decision: &Decision,
        rules: &Rules,
    ) -> Result<Verdict> {
        let present = decision.old_translations.iter().map(|it| &it.value);
        let wanted = decision.translations.iter();
        let locales = self.locales();
        let is_same = old.position == decision.new.position
            && old.description == decision.new.description
            && state(old, present.clone(), &locales, true)?
                == state(&decision.new, wanted, &locales, true)?;
        if is_same {
            let kept = if self.addresses.is_empty() {
                Vec::new()
            } else {
                cx.old_addresses(self.id)?
            };
            let is_kept =
                |(path, _): &(String, Locale)| kept.iter().any(|(known, _)| known == path);
            let has_same_details =
                old.tags == decision.new.tags && old.author == decision.new.author;
            let is_in_place = self.trail.moved_from.is_none();
            return Ok(
                if self.addresses.iter().all(is_kept) && has_same_details && is_in_place {
                    Verdict::Unchanged
                } else {
                    Verdict::Update
                },
            );
        }
        let Some(known) = &decision.known else {
            return Ok(if rules.overwrite {
                Verdict::Update
            } else {
                Verdict::Keep
            });
        };
        let was_imported =
            |locale: &Locale| known.marks.iter().any(|mark| mark.locales.contains(locale));
        let is_replaced =
            |locale: &Locale| locales.contains(locale) || *locale == decision.new.locale;
        let is_untouched = !present
            .clone()
            .any(|it| is_replaced(&it.locale) && !was_imported(&it.locale))
            && known.is_untouched(cx, |mark| {
                state(old, present.clone(), &mark.locales, mark.with_status)
            })?;
        Ok(if is_untouched || rules.overwrite {
            Verdict::Update
        } else {
            Verdict::Keep
        })
    }

    fn locales(&self) -> Vec<Locale> {
        self.translations
            .iter()
            .map(|translation| translation.locale.clone())
            .collect()
    }

    pub fn apply(self, tx: &mut Tx<'_>, decision: Decision) -> Result<()> {
        let Decision {
            is_new,
            known,
            old,
            new,
            old_translations,
            translations,
            ..
        } = decision;
        let locales = self.locales();
        let with_status = self.status.is_some();
        let digest = state(&new, translations.iter(), &locales, with_status)?;
        let text = Some((new.title.clone(), new.content));
        let mark = Mark {
            digest,
            locales,
            with_status,
            position: self.position,
            text,
            tags: self.details.tags.clone(),
        };
        self.key
            .remember(tx.store(), self.id, Some(mark), known.as_ref())?;
        self.trail.remember(tx.store(), self.key, self.id)?;
        tx.keep_staged(&self.original.content);
        // Old addresses are not journalled, so nothing else would show whom they reach.
        tx.reach(new.readers());
        if let Some(displaced) = old_translations.iter().find(|it| it.locale == new.locale) {
            tx.delete(displaced)?;
        }
        // A date that the source has not moved on says nothing about this change.
        let changed_at = self
            .details
            .updated_at
            .filter(|time| old.as_ref().is_none_or(|old| *time > old.updated_at));
        let saved = match old {
            Some(old) => tx.update(&old, new)?,
            None if !is_new && tx.last_state::<Article>(self.id)?.is_some() => {
                tx.restore(self.id, new)?
            }
            None => tx.create_as(self.id, new)?,
        };
        if let Some(time) = changed_at {
            let created_at = self
                .details
                .created_at
                .map_or(saved.created_at, |it| it.min(saved.created_at));
            tx.backdate(self.id, created_at, time)?;
        }
        for (translation, wording) in translations.into_iter().zip(self.translations) {
            tx.keep_staged(&wording.content);
            match old_translations
                .iter()
                .find(|old| old.locale == translation.locale)
            {
                Some(old) => tx.update(old, translation)?,
                None => tx.create(translation)?,
            };
        }
        self.addresses
            .iter()
            .try_for_each(|(path, locale)| tx.store().insert_old_address(self.id, path, locale))
    }

    /// A translation whose words are the same keeps its source, and so turns stale if the article changed.
    fn translate(
        &self,
        wording: &Wording,
        article: &Article,
        present: &[Stored<Translation>],
        rules: &Rules,
    ) -> Translation {
        let old = present.iter().find(|old| old.locale == wording.locale);
        let content = wording.content.id();
        let same = old.filter(|old| old.content == content && old.title == wording.title);
        // One that states no status goes with its article, unless only the article says that it is published.
        let unstated = old.map_or(self.status == Some(Publication::Published), |old| old.draft)
            && !rules.publish;
        Translation {
            article: self.id,
            locale: wording.locale.clone(),
            title: wording.title.clone(),
            content,
            draft: wording.draft.unwrap_or(unstated),
            source: same.map_or_else(|| Source::of(article), |old| old.source.clone()),
        }
    }
}

/// A digest of what an import decides. Publishing is not an edit where the source states no status.
fn state<'a>(
    article: &Article,
    translations: impl Iterator<Item = &'a Translation>,
    locales: &[Locale],
    with_status: bool,
) -> Result<BlobId> {
    let covered = translations.filter(|it| locales.contains(&it.locale));
    let mut covered: Vec<_> = covered
        .map(|it| (&it.locale, &it.title, it.content, it.draft))
        .collect();
    covered.sort_by_key(|(locale, ..)| *locale);
    let Article {
        title,
        content,
        category,
        status,
        visibility,
        locale,
        ..
    } = article;
    digest(&(
        title,
        content,
        category,
        with_status.then_some(status),
        visibility,
        locale,
        covered,
    ))
}

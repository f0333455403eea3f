//! Goes through a source's articles: adds each to the plan and, unless it is a dry run, to the upload.

use std::collections::{HashMap, HashSet};

use engine::{Context, Engine, Hashed, quoted};
use model::{Actor, BlobId, Caller, Id, Locale, Result};
use transfer::{Asset, Loss, Status, Version};

use super::{
    Part, Phase, Plan,
    articles::{Decision, Incoming, Verdict, Withdrawal, Wording},
    categories::{GENERAL, NEW, Tree},
    details::Details,
    identity::{Applicant, Names, exported_id, own_record, reserve},
    moves::{self, Moves, Trail},
    staging::{MOST_WARNINGS, Staging},
    uploads::FILES_KEPT_FOR,
};
use crate::{
    files::File,
    import::refusal,
    knowledge::{Article, Publication, Visibility},
    redirects, storage,
};

const KEYS_AT_ONCE: usize = 200;
const CATEGORIES_AT_ONCE: usize = 100;
const SAMPLE_TITLES: usize = 10;
const MOST_TRANSLATIONS: usize = 100;

pub struct Planner<'a> {
    pub engine: &'a Engine,
    pub caller: &'a Caller,
    pub names: Names,
    /// The source was only taken for an earlier one.
    pub is_inferred: bool,
    pub locale: Locale,
    pub staging: Option<Staging<'a>>,
    pub plan: Plan,
    /// Each article's id, by its key in the source.
    pub ids: HashMap<String, Id>,
    /// Those of the ids that no record has had yet.
    pub unused: HashSet<Id>,
    pub moves: Moves,
    /// The hashes of the files that have been dealt with.
    pub files: HashSet<String>,
}

impl Planner<'_> {
    pub fn run(
        &mut self,
        source: &mut transfer::Import,
        categories: Vec<transfer::Category>,
        progress: &mut dyn FnMut(Phase),
    ) -> Result<()> {
        if self
            .engine
            .read(self.caller, |cx| self.plan.origin.is_known(cx))?
        {
            self.moves = moves::find(self.engine, self.caller, source, &self.names)?;
        }
        self.ids
            .extend(self.moves.iter().map(|(name, (id, _))| (name.clone(), *id)));
        source
            .keys()
            .filter(|name| !self.moves.contains_key(*name))
            .collect::<Vec<_>>()
            .chunks(KEYS_AT_ONCE)
            .try_for_each(|keys| self.identify(keys))?;
        let rules = self.plan.rules.clone();
        let category_ids = self.engine.read(self.caller, |cx| {
            let mut tree = Tree::new(cx, &rules, &self.names, &mut None)?;
            for category in &categories {
                self.plan.categories += usize::from(tree.plan(cx, category)?);
            }
            Ok(tree.ids)
        })?;
        for part in categories.chunks(CATEGORIES_AT_ONCE) {
            self.stage(&Part::Categories(part.to_vec()))?;
        }
        let total = source.len();
        for (done, article) in source.articles().enumerate() {
            let article = article.map_err(refusal)?;
            let category = category_ids.get(article.category.as_deref().unwrap_or(GENERAL));
            self.article(article, category.copied().unwrap_or(NEW))?;
            progress(Phase::Checking {
                done: done + 1,
                total,
            });
        }
        self.staging.as_mut().map_or(Ok(()), Staging::flush)
    }

    /// Finds the articles' ids, and, unless this is a dry run, reserves one for each that is new.
    fn identify(&mut self, names: &[&str]) -> Result<()> {
        let about = |cx: &Context<'_>, name: &str| {
            let key = self.names.key(name);
            let known = if self.staging.is_none() {
                key.known(cx)?.map(|known| known.id)
            } else {
                None
            };
            Ok(Applicant {
                key,
                own: known.or(own_record::<Article>(cx, name)?),
                wished: exported_id(name),
            })
        };
        let applicants: Vec<_> = self.engine.read(self.caller, |cx| {
            names.iter().map(|name| about(cx, name)).collect()
        })?;
        let ids: Vec<Id> = match &mut self.staging {
            Some(staging) => staging.write(move |writer| reserve(&applicants, writer))?,
            None => applicants.iter().map(|it| it.own.unwrap_or(NEW)).collect(),
        };
        self.unused
            .extend(self.engine.read(self.caller, |cx| cx.unused_ids(&ids))?);
        self.ids
            .extend(names.iter().map(|name| (*name).to_owned()).zip(ids));
        Ok(())
    }

    fn article(&mut self, mut article: transfer::Article, category: Id) -> Result<()> {
        let mut notes = Vec::new();
        let incoming = self.incoming(&article, &mut notes);
        let decision = self.engine.read(self.caller, |cx| {
            let is_new = self.unused.contains(&incoming.id);
            incoming.decide(cx, category, &self.plan.rules, is_new)
        })?;
        notes.extend(self.caution(&decision));
        article
            .assets
            .iter()
            .try_for_each(|asset| self.file(asset, &mut notes))?;
        let plan = &mut self.plan;
        let about = |message| Loss {
            file: article.file.clone(),
            article: Some(article.original.title.clone()),
            message,
        };
        plan.warnings.extend(notes.into_iter().map(about));
        plan.warnings.append(&mut article.losses);
        // Only the command line prints them all.
        if !matches!(self.caller.actor, Actor::Operator) {
            plan.warnings_left_out += plan.warnings.len().saturating_sub(MOST_WARNINGS);
            plan.warnings.truncate(MOST_WARNINGS);
        }
        decision.verdict.count(&mut plan.counts);
        if decision.verdict.writes() {
            plan.public += usize::from(decision.new.is_public());
            plan.sample
                .extend((plan.sample.len() < SAMPLE_TITLES).then_some(decision.new.title));
        }
        let bytes: usize = incoming
            .translations
            .iter()
            .chain([&incoming.original])
            .map(|it| it.content.bytes().len())
            .sum();
        plan.translations += incoming.translations.len();
        plan.bytes += bytes;
        self.staging
            .as_mut()
            .map_or(Ok(()), |staging| staging.add_article(incoming, bytes))
    }

    fn caution(&self, decision: &Decision) -> Option<String> {
        match decision.withdrawal {
            Some(Withdrawal::Deleted) => {
                return Some(
                    "skipped, since it was deleted here; --overwrite brings it back".into(),
                );
            }
            Some(Withdrawal::TakenDown) if decision.verdict != Verdict::Keep => {
                return Some(
                    "not published, since it was taken down here; --overwrite publishes it again"
                        .into(),
                );
            }
            _ => {}
        }
        let old = decision.old.as_ref()?;
        let mark = decision
            .known
            .as_ref()
            .and_then(|known| known.marks.first());
        let new = &decision.new;
        match (decision.verdict, mark) {
            (Verdict::Keep, Some(_)) => Some(
                "skipped, since it was edited here after its last import; --overwrite replaces it"
                    .into(),
            ),
            (Verdict::Keep, None) => Some(
                "skipped, since it differs from the article here; --overwrite replaces it".into(),
            ),
            (Verdict::Update, _)
                if self.is_inferred && old.title != new.title && old.content != new.content =>
            {
                Some(format!(
                    "it replaces {}; if this is another source, name it with --source",
                    quoted(&old.title)
                ))
            }
            _ => None,
        }
    }

    fn incoming(&self, article: &transfer::Article, notes: &mut Vec<String>) -> Incoming {
        let mut addresses = Vec::new();
        let mut locales = HashSet::new();
        let mut wording = |version: &Version, locale: Locale| {
            let paths = version
                .addresses
                .iter()
                .flat_map(|address| redirects::forms(address));
            addresses.extend(paths.map(|path| (path, locale.clone())));
            let content = version
                .content
                .resolve(|key| self.ids.get(key).map(|id| id.0));
            Wording {
                locale,
                title: version.title.clone(),
                content: Hashed::new(content.into()),
                draft: version.status.map(|it| it == Status::Draft),
            }
        };
        let locale = article.original.locale.parse().unwrap_or_else(|_| {
            notes.push(format!(
                "{} is not a language tag, so it is taken as {}",
                article.original.locale, self.locale
            ));
            self.locale.clone()
        });
        locales.insert(locale.clone());
        let original = wording(&article.original, locale);
        let mut translations = Vec::new();
        for version in &article.translations {
            let left_out = |why: &str| {
                format!(
                    "its translation into {} was left out: {why}",
                    version.locale
                )
            };
            match version
                .locale
                .parse::<Locale>()
                .ok()
                .filter(|locale| locales.insert(locale.clone()))
            {
                Some(_) if translations.len() == MOST_TRANSLATIONS => {
                    notes.push(left_out(&format!(
                        "an article has at most {MOST_TRANSLATIONS}"
                    )));
                }
                Some(locale) => translations.push(wording(version, locale)),
                None => notes.push(left_out("that is not a further language")),
            }
        }
        Incoming {
            key: self.names.key(&article.key),
            id: self.ids.get(&article.key).copied().unwrap_or(NEW),
            category: self
                .names
                .key(article.category.as_deref().unwrap_or(GENERAL)),
            unfiled: article.category.is_none(),
            visibility: match (article.internal, article.details.signed_in) {
                (false, _) => Visibility::Public,
                (true, true) => Visibility::SignedIn,
                (true, false) => Visibility::Internal,
            },
            description: article
                .details
                .description
                .chars()
                .take(crate::knowledge::Article::LONGEST_DESCRIPTION)
                .collect(),
            position: article.position.unwrap_or(0),
            status: original.draft.map(|draft| {
                if draft {
                    Publication::Draft
                } else {
                    Publication::Published
                }
            }),
            original,
            translations,
            addresses,
            details: Details::of(&article.details, self.engine.now(), notes),
            trail: Trail::of(article, &self.names, &self.moves),
        }
    }

    fn file(&mut self, asset: &Asset, notes: &mut Vec<String>) -> Result<()> {
        let hash: BlobId = asset.hash.parse()?;
        if self.files.contains(&asset.hash)
            || self
                .engine
                .read(self.caller, |cx| File::find(cx, hash))?
                .is_some()
        {
            return Ok(());
        }
        let bytes = std::fs::read(&asset.path).map_err(|error| refusal(error.into()))?;
        let file = match File::describe(&asset.name, &bytes) {
            Ok(file) => file,
            Err(refused) => {
                notes.push(format!("{refused} It was left out."));
                return Ok(());
            }
        };
        if self.staging.is_some() {
            let expires_at = self.engine.now() + FILES_KEPT_FOR;
            storage::stage(
                file.hash,
                &bytes,
                expires_at,
                &self.engine.bookkeeping(self.caller),
            )?;
        }
        self.files.insert(asset.hash.clone());
        self.plan.files += 1;
        self.plan.bytes += bytes.len();
        self.stage(&Part::StagedFile(file))
    }

    pub fn stage(&mut self, part: &Part) -> Result<()> {
        self.staging
            .as_mut()
            .map_or(Ok(()), |staging| staging.add(part))
    }
}

//! Records as the index holds them.

use std::collections::{BTreeMap, BTreeSet};

use model::{BlobId, Error, Id, Record, Result, Stored};
use search::{Document, DocumentKind, Sink};
use store::{Entry, Reader, Select};

use super::fault;
use crate::{
    knowledge::{Article, Faq, Publication, markdown::Outline},
    translation::Translation,
};

const BATCH: usize = 500;
/// Each may have a megabyte.
const TEXTS_AT_ONCE: usize = 16;

/// The records to index again, as the journal leaves them; `None` for one that is deleted.
#[derive(Default)]
pub(super) struct Changed {
    pub articles: BTreeMap<Id, Option<Article>>,
    pub translations: BTreeMap<Id, Option<Translation>>,
    faqs: BTreeMap<Id, Option<Faq>>,
    /// The articles whose readers changed, and with them their translations'.
    reclassified: BTreeSet<Id>,
}

impl Changed {
    pub fn note(&mut self, Entry { change, .. }: &Entry) -> Result<()> {
        match change.kind.as_str() {
            Article::KIND => {
                let (before, after) = change.sides::<Article>()?;
                if before
                    .zip(after.as_ref())
                    .is_some_and(|(before, after)| before.circle() != after.circle())
                {
                    self.reclassified.insert(change.id);
                }
                self.articles.insert(change.id, after);
            }
            Translation::KIND => drop(self.translations.insert(change.id, change.sides()?.1)),
            Faq::KIND => drop(self.faqs.insert(change.id, change.sides()?.1)),
            _ => {}
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.articles.is_empty() && self.translations.is_empty() && self.faqs.is_empty()
    }

    /// Translations are indexed with their article as it is now, which may be later than the changes noted.
    pub fn apply(mut self, reader: &Reader<'_>, index: &mut impl Sink) -> Result<()> {
        for &article in &self.reclassified {
            self.translations.extend(
                Translation::all_of(reader, article)?
                    .into_iter()
                    .map(|it| (it.id, Some(it.value))),
            );
        }
        replace(&self.articles, reader, index)?;
        replace(&self.translations, reader, index)?;
        replace(&self.faqs, reader, index)
    }
}

/// A kind of record that the index holds.
trait Indexed: Record {
    fn long_text(&self) -> Option<BlobId>;

    /// Its document, if it has one.
    fn document(&self, id: Id, long_text: &str, reader: &Reader<'_>) -> Result<Option<Document>>;
}

impl Indexed for Article {
    fn long_text(&self) -> Option<BlobId> {
        Some(self.content)
    }

    fn document(&self, id: Id, text: &str, _: &Reader<'_>) -> Result<Option<Document>> {
        Ok(Some(article_of(id, self, text)))
    }
}

impl Indexed for Translation {
    fn long_text(&self) -> Option<BlobId> {
        Some(self.content)
    }

    fn document(&self, id: Id, text: &str, reader: &Reader<'_>) -> Result<Option<Document>> {
        let article = reader.find::<Article>(self.article)?;
        Ok(article.map(|article| translation_of(id, self, &article, text)))
    }
}

impl Indexed for Faq {
    fn long_text(&self) -> Option<BlobId> {
        None
    }

    fn document(&self, id: Id, _: &str, _: &Reader<'_>) -> Result<Option<Document>> {
        Ok(Some(faq_of(id, self)))
    }
}

fn replace<T: Indexed>(
    records: &BTreeMap<Id, Option<T>>,
    reader: &Reader<'_>,
    index: &mut impl Sink,
) -> Result<()> {
    let mut present = Vec::new();
    for (&id, record) in records {
        match record {
            Some(record) => present.push((id, record)),
            None => index.delete(id.0).map_err(fault)?,
        }
    }
    put(&present, reader, index)
}

fn put<T: Indexed>(records: &[(Id, &T)], reader: &Reader<'_>, index: &mut impl Sink) -> Result<()> {
    for few in records.chunks(TEXTS_AT_ONCE) {
        let ids: Vec<_> = few.iter().filter_map(|(_, it)| it.long_text()).collect();
        let texts = reader.texts(&ids)?;
        for &(id, record) in few {
            let text = record
                .long_text()
                .map_or(Some(""), |it| texts.get(&it).map(String::as_str));
            let text = text.ok_or_else(|| {
                Error::unavailable(format_args!("the text of record {id} is missing"))
            })?;
            match record.document(id, text, reader)? {
                Some(document) => index.put(&document),
                None => index.delete(id.0),
            }
            .map_err(fault)?;
        }
    }
    Ok(())
}

pub(super) fn put_all(reader: &Reader<'_>, index: &mut impl Sink) -> Result<()> {
    put_each::<Article>(reader, index)?;
    put_each::<Translation>(reader, index)?;
    put_each::<Faq>(reader, index)
}

fn put_each<T: Indexed>(reader: &Reader<'_>, index: &mut impl Sink) -> Result<()> {
    each_batch(reader, Select::<T>::all, |batch| {
        let records: Vec<_> = batch.iter().map(|it| (it.id, &it.value)).collect();
        put(&records, reader, index)
    })
}

/// Visits the selected records in order, without holding them all.
pub(super) fn each<T: Record>(
    reader: &Reader<'_>,
    select: impl Fn() -> Select<T>,
    mut visit: impl FnMut(Stored<T>) -> Result<()>,
) -> Result<()> {
    each_batch(reader, select, |batch| {
        batch.into_iter().try_for_each(&mut visit)
    })
}

fn each_batch<T: Record>(
    reader: &Reader<'_>,
    select: impl Fn() -> Select<T>,
    mut visit: impl FnMut(Vec<Stored<T>>) -> Result<()>,
) -> Result<()> {
    let mut after = None;
    loop {
        let batch = reader.list(&select().after(after).limit(BATCH))?;
        after = batch.get(BATCH - 1).map(|last| last.id);
        visit(batch)?;
        if after.is_none() {
            return Ok(());
        }
    }
}

pub(super) fn article_of(id: Id, article: &Article, text: &str) -> Document {
    Document {
        id: id.0,
        group: id.0,
        kind: DocumentKind::Article,
        locale: article.locale.to_string(),
        published: article.status == Publication::Published,
        public: article.is_public(),
        title: article.title.clone(),
        body: Outline::of(text).text,
    }
}

pub(super) fn translation_of(
    id: Id,
    translation: &Translation,
    article: &Stored<Article>,
    text: &str,
) -> Document {
    Document {
        id: id.0,
        group: article.id.0,
        kind: DocumentKind::Article,
        locale: translation.locale.to_string(),
        published: article.status == Publication::Published && !translation.draft,
        public: article.is_public() && !translation.draft,
        title: translation.title.clone(),
        body: Outline::of(text).text,
    }
}

pub(super) fn faq_of(id: Id, faq: &Faq) -> Document {
    Document {
        id: id.0,
        group: id.0,
        kind: DocumentKind::Faq,
        locale: faq.locale.to_string(),
        published: true,
        public: true,
        title: faq.question.clone(),
        body: faq.phrasings.join("\n"),
    }
}

//! A private copy of what customers can find, in which changes are tried. The tenant's own index is never touched.

use std::{
    collections::{BTreeMap, HashMap},
    time::Instant,
};

use engine::Context;
use model::{Id, Result};
use search::{Corpus, Document, Sink, Vector, text_hash};

use super::{
    Prospect, View,
    documents::{article_of, faq_of, translation_of},
    embedding::TEXTS_AT_ONCE,
    fault,
};

pub(crate) struct Trial {
    pub corpus: Corpus,
    /// For each article or FAQ that has been copied, its documents.
    copied: BTreeMap<Id, Vec<i64>>,
    /// The size of the texts that have been copied.
    pub bytes: usize,
}

impl Trial {
    pub fn new(view: &View<'_>) -> Result<Self> {
        let mut corpus = Corpus::in_memory().map_err(fault)?;
        view.model.iter().for_each(|model| corpus.use_model(model));
        Ok(Self {
            corpus,
            copied: BTreeMap::new(),
            bytes: 0,
        })
    }

    pub fn has(&self, id: Id) -> bool {
        self.copied.contains_key(&id)
    }

    /// Copies an FAQ, or an article with its translations, in place of any earlier copy.
    pub fn copy(&mut self, id: Id, prospect: &Prospect, cx: &Context<'_>) -> Result<()> {
        for earlier in self.copied.remove(&id).unwrap_or_default() {
            self.corpus.delete(earlier).map_err(fault)?;
        }
        let documents = public_documents(id, prospect, cx)?;
        for document in &documents {
            self.bytes += document.body.len();
            self.corpus.put(document).map_err(fault)?;
        }
        let ids = documents.iter().map(|document| document.id);
        self.copied.insert(id, ids.collect());
        Ok(())
    }

    /// Gives each document its vectors, and stores none. Returns whether that was done by the deadline.
    pub fn embed(&mut self, view: &View<'_>, cx: &Context<'_>, deadline: Instant) -> Result<bool> {
        let Some(model) = &view.model else {
            return Ok(true);
        };
        for document in self.corpus.unembedded(usize::MAX).map_err(fault)? {
            let kept = cx.vectors(Id(document.label.id))?.into_iter();
            let mut known: HashMap<_, _> = kept
                .map(|(hash, bytes)| (hash, Vector::from_bytes(&bytes)))
                .collect();
            let hash = |text: &str| text_hash(model, text);
            let texts = document.texts.iter().map(String::as_str);
            let new: Vec<_> = texts
                .clone()
                .filter(|text| !known.contains_key(&hash(text)))
                .collect();
            for few in new.chunks(TEXTS_AT_ONCE) {
                if Instant::now() >= deadline {
                    return Ok(false);
                }
                let vectors = view
                    .searcher
                    .embedder
                    .embed_later(few, |few| model.embed(few))?;
                known.extend(few.iter().map(|text| hash(text)).zip(vectors));
            }
            let vectors = texts.filter_map(|text| known.get(&hash(text)).cloned());
            self.corpus.embedded(model, &document, vectors.collect());
        }
        Ok(true)
    }
}

fn public_documents(id: Id, prospect: &Prospect, cx: &Context<'_>) -> Result<Vec<Document>> {
    let mut documents = Vec::new();
    if let Some(faq) = prospect.faq(cx, id)? {
        documents.push(faq_of(id, &faq));
    }
    if let Some(article) = prospect.article(cx, id)?.filter(|it| it.is_public()) {
        // Unlike a reader, the context also has the texts that are only proposed.
        documents.push(article_of(id, &article, &cx.text(article.content)?));
        for translation in prospect.translations(cx, id)?.iter().filter(|it| !it.draft) {
            let text = cx.text(translation.content)?;
            documents.push(translation_of(translation.id, translation, &article, &text));
        }
    }
    Ok(documents)
}

//! Embeds documents in the background: on one core, a tenant at a time in turn, and after any waiting search.

use std::{
    collections::{HashMap, VecDeque},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use engine::Engine;
use model::{Id, Result, TenantId};
use parking_lot::Mutex;
use search::{Availability, Model, Models, Unembedded, Vector, text_hash};
use tokio::{sync::Notify, task::block_in_place};

use super::{backlog, fault, library::Slot, searcher::Searcher};

/// A tenant's turn looks at this many documents, and embeds for about this long.
const TURN_DOCUMENTS: usize = 200;
const TURN: Duration = Duration::from_millis(300);
/// Between each few texts, searches may go first for up to this long.
pub(super) const TEXTS_AT_ONCE: usize = 8;
const COURTESY: Duration = Duration::from_millis(200);
/// How long searches leave a failing model alone.
const REST: Duration = Duration::from_secs(30);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(5);
const FAILURES_PER_TURN: usize = 3;

#[derive(Default)]
pub(super) struct Embedder {
    queue: Mutex<VecDeque<TenantId>>,
    requested: Notify,
    searches: AtomicUsize,
    query_failed_at: Mutex<Option<Instant>>,
}

impl Embedder {
    pub fn request(&self, tenant: TenantId) {
        let mut queue = self.queue.lock();
        if !queue.contains(&tenant) {
            queue.push_back(tenant);
            self.requested.notify_one();
        }
    }

    /// For a search, which goes on by keywords if this fails.
    pub fn embed_now(&self, model: &Model, query: &str) -> Option<Vector> {
        if self
            .query_failed_at
            .lock()
            .is_some_and(|at| at.elapsed() < REST)
        {
            return None;
        }
        self.searches.fetch_add(1, Relaxed);
        let vectors = model.embed(&[query]);
        self.searches.fetch_sub(1, Relaxed);
        let failed = |error: &search::Error| {
            tracing::warn!(%error, "cannot embed a query, so search uses keywords for a while");
            *self.query_failed_at.lock() = Some(Instant::now());
        };
        vectors.inspect_err(failed).ok()?.pop()
    }

    /// Calls `embed` for a few texts at a time, after any waiting search.
    pub fn embed_later(
        &self,
        texts: &[&str],
        embed: impl Fn(&[&str]) -> search::Result<Vec<Vector>>,
    ) -> Result<Vec<Vector>> {
        let mut vectors = Vec::new();
        for few in texts.chunks(TEXTS_AT_ONCE) {
            let since = Instant::now();
            while self.searches.load(Relaxed) > 0 && since.elapsed() < COURTESY {
                std::thread::sleep(Duration::from_millis(5));
            }
            vectors.extend(embed(few).map_err(fault)?);
        }
        Ok(vectors)
    }
}

pub(super) async fn keep_up(engine: Engine) {
    let Ok(searcher) = engine.service::<Searcher>() else {
        return;
    };
    loop {
        let Some(tenant) = searcher.embedder.queue.lock().pop_front() else {
            searcher.embedder.requested.notified().await;
            continue;
        };
        let pause =
            block_in_place(|| take_turn(&engine, searcher, tenant)).unwrap_or_else(|error| {
                tracing::warn!(
                    cause = error.for_operator(),
                    "cannot embed documents; the next search tries again"
                );
                Some(PAUSE_AFTER_FAILURE)
            });
        // Also lets the server stop between turns.
        tokio::time::sleep(pause.unwrap_or_default()).await;
    }
}

/// Queues the tenant again if work remains. Returns how long to pause.
fn take_turn(engine: &Engine, searcher: &Searcher, tenant: TenantId) -> Result<Option<Duration>> {
    let slot = searcher.tenants.get(tenant.0);
    let languages = slot
        .library
        .read()
        .as_ref()
        .map(|library| library.corpus.model_languages());
    let model = match searcher
        .models
        .as_ref()
        .zip(languages)
        .map(|(models, languages)| models.get(&languages))
    {
        Some(Availability::Ready(model)) => model,
        Some(Availability::Loading) => {
            searcher.embedder.request(tenant);
            return Ok(Some(Duration::from_millis(50)));
        }
        _ => return Ok(None),
    };
    slot.library
        .write()
        .iter_mut()
        .for_each(|library| library.corpus.use_model(&model));
    let documents = slot
        .library
        .read()
        .as_ref()
        .map(|library| library.corpus.unembedded(TURN_DOCUMENTS));
    let mut documents = documents.transpose().map_err(fault)?.unwrap_or_default();

    let mut turn = Turn {
        engine,
        embedder: &searcher.embedder,
        tenant,
        slot: &slot,
        model,
        is_bridge: false,
        is_backlog: false,
    };
    if documents.is_empty() && turn.model.is_english() && slot.wants_bridge.load(Relaxed) {
        turn.is_bridge = true;
        turn.model = match searcher.models.as_ref().map(Models::multilingual) {
            Some(Availability::Ready(model)) => model,
            Some(Availability::Loading) => {
                searcher.embedder.request(tenant);
                return Ok(Some(Duration::from_millis(50)));
            }
            _ => return Ok(None),
        };
        let library = slot.library.read();
        let unbridged = library
            .as_ref()
            .map(|it| it.corpus.unbridged(TURN_DOCUMENTS));
        documents = unbridged.transpose().map_err(fault)?.unwrap_or_default();
    }
    turn.is_backlog = documents.len() > backlog::FEW;
    let started = Instant::now();
    let mut done = 0;
    let mut failures = Vec::new();
    for document in &documents {
        match turn.embed(document) {
            Ok(()) => done += 1,
            Err(error) => failures.push(error),
        }
        if failures.len() == FAILURES_PER_TURN || (done > 0 && started.elapsed() >= TURN) {
            break;
        }
    }
    if done > 0 {
        searcher.embedder.request(tenant);
    }
    failures.pop().filter(|_| done == 0).map_or(Ok(None), Err)
}

struct Turn<'a> {
    engine: &'a Engine,
    embedder: &'a Embedder,
    tenant: TenantId,
    slot: &'a Slot,
    model: Arc<Model>,
    /// Whether it embeds headings for questions in other languages.
    is_bridge: bool,
    /// Whether more documents wait than a search would wait for.
    is_backlog: bool,
}

impl Turn<'_> {
    /// Embeds only the texts whose vectors are not in the database yet.
    fn embed(&self, document: &Unembedded) -> Result<()> {
        let id = Id(document.label.id);
        let installation = self.engine.installation();
        let kept = installation
            .tenant(self.tenant)
            .read(|reader| reader.vectors(id))?;
        let mut known: HashMap<_, _> = kept
            .iter()
            .map(|(hash, bytes)| (*hash, Vector::from_bytes(bytes)))
            .collect();
        let hashes: Vec<_> = document
            .texts
            .iter()
            .map(|text| text_hash(&self.model, text))
            .collect();
        let texts = hashes
            .iter()
            .copied()
            .zip(document.texts.iter().map(String::as_str));
        let (new, texts): (Vec<_>, Vec<_>) =
            texts.filter(|(hash, _)| !known.contains_key(hash)).unzip();
        let embed = |few: &[&str]| match self.is_backlog {
            true => self.model.embed_in_background(few),
            false => self.model.embed(few),
        };
        known.extend(
            new.into_iter()
                .zip(self.embedder.embed_later(&texts, embed)?),
        );

        let vectors: Vec<Vector> = hashes
            .iter()
            .filter_map(|hash| known.get(hash).cloned())
            .collect();
        if !texts.is_empty() {
            let bytes = vectors.iter().map(Vector::to_bytes);
            let mut rows: Vec<_> = hashes.into_iter().zip(bytes).collect();
            // The two built-in models' vectors have one length, so a record can keep both.
            if self.is_bridge {
                rows.extend(kept);
            }
            installation
                .tenant(self.tenant)
                .write(move |writer| writer.save_vectors(id, rows))
                .wait()?;
        }
        if let Some(library) = self.slot.library.write().as_mut() {
            match self.is_bridge {
                true => library.corpus.bridged(&self.model, document, vectors),
                false => library.corpus.embedded(&self.model, document, vectors),
            }
        }
        Ok(())
    }
}

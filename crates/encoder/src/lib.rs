//! Turns text into vectors with a BERT or XLM-RoBERTa model, on the CPU.
//!
//! The numeric code is in a crate of its own so that it can be optimized in development builds too.

mod bert;
mod linear;
mod tokenizer;
mod vector;
mod weights;

use std::path::{Path, PathBuf};

use parking_lot::{Condvar, Mutex};
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use bert::{Bert, Config, Pooling};
pub use linear::Precision;
use tokenizer::Tokenizer;
pub use vector::{Table, Vector};

/// A tenth of an ordinary thread's share of a busy core.
#[cfg(target_os = "linux")]
const BACKGROUND_NICENESS: i32 = 10;

/// A model's file that is missing, damaged or of an unsupported kind.
#[derive(Debug, thiserror::Error)]
#[error("cannot use {}: {reason}", path.display())]
pub struct Error {
    path: PathBuf,
    reason: String,
}

type Reason = Box<dyn std::error::Error + Send + Sync>;

/// Names `path` in whatever error `work` returns.
fn about<T>(path: &Path, work: impl FnOnce(&Path) -> Result<T, Reason>) -> Result<T, Error> {
    work(path).map_err(|reason| Error {
        path: path.to_owned(),
        reason: reason.to_string(),
    })
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Reason> {
    Ok(serde_json::from_slice(&std::fs::read(path)?)?)
}

#[derive(Deserialize)]
struct PoolingConfig {
    pooling_mode_cls_token: bool,
}

/// A loaded model. Each text takes one core, and callers beyond the number of cores wait their turn.
pub struct Encoder {
    tokenizer: Tokenizer,
    bert: Bert,
    weights: PathBuf,
    /// Pools of one thread. Outside one, the matrix library spreads each small product over all cores, which costs
    /// more CPU than it saves time.
    idle_pools: Mutex<Vec<ThreadPool>>,
    freed: Condvar,
    background: ThreadPool,
}

impl Encoder {
    /// The files of a sentence-transformers folder that [`Encoder::load`] reads.
    pub const FILES: [&str; 4] = [
        "config.json",
        "1_Pooling/config.json",
        "tokenizer.json",
        "model.safetensors",
    ];

    pub fn load(folder: &Path, precision: Precision) -> Result<Self, Error> {
        let [config, pooling, tokenizer, weights] = Self::FILES.map(|file| folder.join(file));
        let config = about(&config, |path| read_json::<Config>(path)?.checked())?;
        let pooling: PoolingConfig = about(&pooling, read_json)?;
        let pooling = if pooling.pooling_mode_cls_token {
            Pooling::First
        } else {
            Pooling::Mean
        };
        Ok(Self {
            tokenizer: about(&tokenizer, |path| {
                Tokenizer::parse(&std::fs::read_to_string(path)?)
            })?,
            bert: about(&weights, |path| {
                Bert::load(path, config, pooling, precision)
            })?,
            idle_pools: Mutex::new(about(folder, |_| pools())?),
            freed: Condvar::new(),
            background: about(folder, |_| background_pool())?,
            weights,
        })
    }

    /// Whether the word is in the model's vocabulary whole.
    pub fn knows(&self, word: &str) -> bool {
        // Two tokens frame every text.
        self.tokenizer.encode(word, 4).len() == 3
    }

    /// The meaning of as much of `text` as the model can read.
    pub fn encode(&self, text: &str) -> Result<Vector, Error> {
        let mut idle = self.idle_pools.lock();
        self.freed.wait_while(&mut idle, |idle| idle.is_empty());
        let pool = idle.swap_remove(0);
        drop(idle);
        let vector = self.encode_in(&pool, text);
        self.idle_pools.lock().push(pool);
        self.freed.notify_one();
        vector
    }

    /// Like [`Self::encode`], one text at a time, and giving way to all other work.
    pub fn encode_in_background(&self, text: &str) -> Result<Vector, Error> {
        self.encode_in(&self.background, text)
    }

    fn encode_in(&self, pool: &ThreadPool, text: &str) -> Result<Vector, Error> {
        let tokens = self.tokenizer.encode(text, self.bert.max_tokens());
        let values = pool.install(|| self.bert.forward(&tokens));
        about(&self.weights, |_| Ok(Vector::new(&values?)))
    }
}

fn pool_of_one() -> ThreadPoolBuilder {
    ThreadPoolBuilder::new()
        .num_threads(1)
        .thread_name(|_| "encoder".into())
}

fn background_pool() -> Result<ThreadPool, Reason> {
    let pool = pool_of_one().build()?;
    // Elsewhere, niceness belongs to the whole process. Without it, the work is only less polite.
    #[cfg(target_os = "linux")]
    let _ = pool.install(|| rustix::process::nice(BACKGROUND_NICENESS));
    Ok(pool)
}

/// One more than there are cores, so that a long passage never keeps a question waiting.
fn pools() -> Result<Vec<ThreadPool>, Reason> {
    let pool = |_| Ok(pool_of_one().build()?);
    (0..=std::thread::available_parallelism()?.get())
        .map(pool)
        .collect()
}

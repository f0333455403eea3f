//! A model that is ready to embed.

use std::path::Path;
use std::sync::Arc;

use encoder::{Encoder, Precision};

use super::{Endpoint, client};
use crate::{Result, Vector};

/// Sentences with nothing in common, to see how alike a model finds such texts.
const UNRELATED: [&str; 8] = [
    "How do I change my password?",
    "The parcel arrived two days late.",
    "Which flowers grow best in the shade?",
    "Our team won the match on Sunday",
    "Is there a train to the airport?",
    "Add the flour and stir well.",
    "She plays the violin in an orchestra.",
    "Can I get an invoice for last month?",
];

/// Puts every model's cosines on one scale. Unrelated texts score 0.04 with one model and 0.5 with another.
#[derive(Clone, Copy, Default)]
pub(crate) struct Scale {
    unrelated: f32,
}

impl Scale {
    /// 0 for unrelated texts, 1 for the same text.
    pub fn of(self, cosine: f32) -> f32 {
        (cosine - self.unrelated) / (1.0 - self.unrelated).max(f32::EPSILON)
    }
}

type Embed = dyn Fn(&[&str]) -> Result<Vec<Vector>> + Send + Sync;

pub struct Model {
    name: String,
    embed: Box<Embed>,
    /// Only a local model has one.
    encoder: Option<Arc<Encoder>>,
    scale: Scale,
}

impl Model {
    /// `embed` returns a vector for each text. `name` must differ between models whose vectors do.
    pub fn new(
        name: String,
        embed: impl Fn(&[&str]) -> Result<Vec<Vector>> + Send + Sync + 'static,
    ) -> Result<Self> {
        let vectors = embed(&UNRELATED)?;
        let pairs = (0..vectors.len()).flat_map(|left| (0..left).map(move |right| (left, right)));
        let cosines: Vec<f32> = pairs
            .map(|(left, right)| vectors[left].cosine(&vectors[right]))
            .collect();
        let scale = Scale {
            unrelated: cosines.iter().sum::<f32>() / cosines.len() as f32,
        };
        Ok(Self {
            name,
            embed: Box::new(embed),
            encoder: None,
            scale,
        })
    }

    pub(super) fn local(name: String, folder: &Path, precision: Precision) -> Result<Self> {
        let encoder = Arc::new(Encoder::load(folder, precision)?);
        let shared = encoder.clone();
        let model = Self::new(name, move |texts| {
            texts.iter().map(|text| Ok(shared.encode(text)?)).collect()
        })?;
        Ok(Self {
            encoder: Some(encoder),
            ..model
        })
    }

    pub(super) fn remote(endpoint: Endpoint) -> Result<Self> {
        let client = client()?;
        Self::new(
            format!("{} at {}", endpoint.model, endpoint.url),
            move |texts| endpoint.embed(&client, texts),
        )
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Blocks, for some milliseconds a text.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vector>> {
        (self.embed)(texts)
    }

    /// Like [`Self::embed`], for a backlog: on a busy machine a local model gives way to other work.
    pub fn embed_in_background(&self, texts: &[&str]) -> Result<Vec<Vector>> {
        let Some(encoder) = &self.encoder else {
            return self.embed(texts);
        };
        let encode = |text: &&str| Ok(encoder.encode_in_background(text)?);
        texts.iter().map(encode).collect()
    }

    /// About 0 for unrelated texts and 1 for the same text, whichever the model.
    pub fn similarity(&self, left: &Vector, right: &Vector) -> f32 {
        self.scale.of(left.cosine(right))
    }

    /// A remote model is taken to know every word.
    pub(crate) fn knows(&self, word: &str) -> bool {
        self.encoder
            .as_ref()
            .is_none_or(|encoder| encoder.knows(word))
    }

    /// Whether it is the built-in model that reads only English.
    pub fn is_english(&self) -> bool {
        self.name == super::download::ENGLISH.name()
    }

    pub(crate) fn scale(&self) -> Scale {
        self.scale
    }
}

//! The forward pass of a BERT encoder over one sequence. States are row-major: a row for each token.

use std::path::Path;

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};
use serde::Deserialize;

use crate::Reason;
use crate::linear::{Linear, Precision};
use crate::weights::Weights;

/// Attention's cost grows with the square of this.
const MAX_TOKENS: usize = 512;

#[derive(Deserialize)]
pub struct Config {
    model_type: String,
    hidden_act: String,
    hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    max_position_embeddings: usize,
    layer_norm_eps: f32,
    pad_token_id: usize,
}

impl Config {
    pub fn checked(self) -> Result<Self, Reason> {
        let Self {
            model_type,
            hidden_act,
            ..
        } = &self;
        if !["bert", "xlm-roberta"].contains(&model_type.as_str()) || hidden_act != "gelu" {
            return Err(format!(
                "the model is {model_type} with {hidden_act}, not bert or xlm-roberta with gelu"
            )
            .into());
        }
        Ok(self)
    }

    /// RoBERTa counts positions from after its padding token.
    fn first_position(&self) -> usize {
        if self.model_type == "bert" {
            0
        } else {
            self.pad_token_id + 1
        }
    }
}

/// How the tokens' states become the text's vector.
#[derive(PartialEq)]
pub enum Pooling {
    First,
    Mean,
}

struct LayerNorm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl LayerNorm {
    fn load(weights: &Weights, name: &str, config: &Config) -> Result<Self, Reason> {
        let part =
            |part| weights.tensor(&format!("{name}.LayerNorm.{part}"), &[config.hidden_size]);
        Ok(Self {
            scale: part("weight")?,
            bias: part("bias")?,
            epsilon: config.layer_norm_eps,
        })
    }

    /// Normalizes each row of `states + residual`.
    fn apply(&self, mut states: Vec<f32>, residual: &[f32]) -> Vec<f32> {
        add(&mut states, residual);
        for row in states.chunks_exact_mut(self.scale.len()) {
            let mean = Sum::new(row).dispatch() / row.len() as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
        states
    }
}

fn add(sum: &mut [f32], values: &[f32]) {
    sum.iter_mut()
        .zip(values)
        .for_each(|(sum, value)| *sum += value);
}

struct Layer {
    /// Gives each token's query, key and value.
    project: Linear,
    mix: Linear,
    mix_norm: LayerNorm,
    expand: Linear,
    shrink: Linear,
    shrink_norm: LayerNorm,
    heads: usize,
}

impl Layer {
    fn load(
        weights: &Weights,
        index: usize,
        config: &Config,
        precision: Precision,
    ) -> Result<Self, Reason> {
        let width = config.hidden_size;
        let inner = config.intermediate_size;
        let name = |part| format!("encoder.layer.{index}.{part}");
        let linear = |part, shape| Linear::load(weights, &[name(part)], shape, precision);
        let projections = [
            "attention.self.query",
            "attention.self.key",
            "attention.self.value",
        ];
        Ok(Self {
            project: Linear::load(weights, &projections.map(name), [width, width], precision)?,
            mix: linear("attention.output.dense", [width, width])?,
            mix_norm: LayerNorm::load(weights, &name("attention.output"), config)?,
            expand: linear("intermediate.dense", [width, inner])?,
            shrink: linear("output.dense", [inner, width])?,
            shrink_norm: LayerNorm::load(weights, &name("output"), config)?,
            heads: config.num_attention_heads,
        })
    }

    /// The next states of the tokens in `wanted`, which is all of `states` or its start.
    fn apply(&self, states: &[f32], wanted: &[f32]) -> Result<Vec<f32>, Reason> {
        let attended = self.mix.apply(&self.attend(states, wanted)?)?;
        let attended = self.mix_norm.apply(attended, wanted);
        let mut expanded = self.expand.apply(&attended)?;
        Gelu {}.map_mut(&mut expanded);
        Ok(self
            .shrink_norm
            .apply(self.shrink.apply(&expanded)?, &attended))
    }

    fn attend(&self, states: &[f32], wanted: &[f32]) -> Result<Vec<f32>, Reason> {
        let gemm = GemmExecutor::<f32>::new();
        let width = self.project.inputs;
        let rows = wanted.len() / width;
        let tokens = states.len() / width;
        let size = width / self.heads;
        let projected = self.project.apply(states)?;
        let projected = Matrix::from_data([tokens, 3 * width], projected.as_slice());
        let mut shares = vec![0.0; rows * tokens];
        let mut head = vec![0.0; rows * size];
        let mut output = vec![0.0; wanted.len()];
        for start in (0..self.heads).map(|head| head * size) {
            let [queries, keys, values] = [start, start + width, start + 2 * width]
                .map(|start| projected.slice((.., start..start + size)));
            let scaled = GemmOptions {
                alpha: (size as f32).sqrt().recip(),
                ..Default::default()
            };
            gemm.gemm(
                &mut shares,
                GemmInputA::Unpacked(queries.slice((..rows, ..))),
                GemmInputB::Unpacked(keys.transposed()),
                scaled,
            )?;
            for row in shares.chunks_exact_mut(tokens) {
                Softmax::new_mut(row).dispatch();
            }
            let shares = GemmInputA::Unpacked(Matrix::from_data([rows, tokens], shares.as_slice()));
            gemm.gemm(
                &mut head,
                shares,
                GemmInputB::Unpacked(values),
                GemmOptions::default(),
            )?;
            for (row, part) in output.chunks_exact_mut(width).zip(head.chunks_exact(size)) {
                row[start..start + size].copy_from_slice(part);
            }
        }
        Ok(output)
    }
}

pub struct Bert {
    weights: Weights,
    /// Each position's embedding plus that of the first token type.
    positions: Vec<f32>,
    norm: LayerNorm,
    layers: Vec<Layer>,
    pooling: Pooling,
    width: usize,
}

impl Bert {
    pub fn load(
        path: &Path,
        config: Config,
        pooling: Pooling,
        precision: Precision,
    ) -> Result<Self, Reason> {
        let weights = Weights::open(path)?;
        let width = config.hidden_size;
        let token_type = weights.row("embeddings.token_type_embeddings.weight", 0, width)?;
        let mut positions = Vec::new();
        for position in (config.first_position()..config.max_position_embeddings).take(MAX_TOKENS) {
            let mut row = weights.row("embeddings.position_embeddings.weight", position, width)?;
            add(&mut row, &token_type);
            positions.extend(row);
        }
        let norm = LayerNorm::load(&weights, "embeddings", &config)?;
        let layers = (0..config.num_hidden_layers)
            .map(|index| Layer::load(&weights, index, &config, precision));
        Ok(Self {
            layers: layers.collect::<Result<_, _>>()?,
            weights,
            positions,
            norm,
            pooling,
            width,
        })
    }

    pub fn max_tokens(&self) -> usize {
        self.positions.len() / self.width
    }

    /// The pooled vector, of any length.
    pub fn forward(&self, tokens: &[u32]) -> Result<Vec<f32>, Reason> {
        let mut states = Vec::with_capacity(tokens.len() * self.width);
        for &token in tokens {
            states.extend(self.weights.row(
                "embeddings.word_embeddings.weight",
                token as usize,
                self.width,
            )?);
        }
        states = self.norm.apply(states, &self.positions);
        for (index, layer) in self.layers.iter().enumerate() {
            let first_only = self.pooling == Pooling::First && index + 1 == self.layers.len();
            states = layer.apply(
                &states,
                if first_only {
                    &states[..self.width]
                } else {
                    &states
                },
            )?;
        }
        let mut pooled = vec![0.0; self.width];
        states
            .chunks_exact(self.width)
            .for_each(|row| add(&mut pooled, row));
        Ok(pooled)
    }
}

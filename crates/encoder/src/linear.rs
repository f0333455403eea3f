//! A fully connected layer, which is where an encoder spends most of its time.

use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{Isa, SimdOp};
use rten_tensor::Matrix;

use crate::Reason;
use crate::weights::Weights;

thread_local! {
    /// Making one asks the processor what it can do, which is slow in a virtual machine.
    static BYTE_GEMM: GemmExecutor<u8, i8, i32> = GemmExecutor::new();
}

/// The numbers that a model's layers multiply.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precision {
    Float,
    /// Weights and inputs are rounded to eight bits, with a scale for each output and for each token.
    Byte,
}

impl Precision {
    /// Bytes, if the processor has instructions that multiply them without overflow.
    pub fn fastest() -> Self {
        if BYTE_GEMM.with(|gemm| gemm.may_saturate() || gemm.kernel_name().contains("generic")) {
            Self::Float
        } else {
            Self::Byte
        }
    }
}

enum Weight {
    Float(PackedBMatrix<f32>),
    Byte(ByteWeight),
}

pub struct Linear {
    weight: Weight,
    bias: Vec<f32>,
    pub inputs: usize,
}

impl Linear {
    /// Several layers of one shape become one, whose outputs are theirs side by side.
    pub fn load(
        weights: &Weights,
        names: &[String],
        [inputs, outputs]: [usize; 2],
        precision: Precision,
    ) -> Result<Self, Reason> {
        let mut weight = Vec::new();
        let mut bias = Vec::new();
        for name in names {
            weight.extend(weights.tensor(&format!("{name}.weight"), &[outputs, inputs])?);
            bias.extend(weights.tensor(&format!("{name}.bias"), &[outputs])?);
        }
        Ok(Self::new(&weight, bias, precision))
    }

    /// `weight` has a row for each output.
    fn new(weight: &[f32], bias: Vec<f32>, precision: Precision) -> Self {
        let inputs = weight.len() / bias.len();
        let shape = [bias.len(), inputs];
        let weight = match precision {
            Precision::Float => {
                let matrix = Matrix::from_data(shape, weight);
                Weight::Float(GemmExecutor::<f32>::new().prepack_b(matrix.transposed()))
            }
            Precision::Byte => Weight::Byte(ByteWeight::new(weight, inputs)),
        };
        Self {
            weight,
            bias,
            inputs,
        }
    }

    /// The outputs for each row of `input`.
    pub fn apply(&self, input: &[f32]) -> Result<Vec<f32>, Reason> {
        let shape = [input.len() / self.inputs, self.inputs];
        let length = shape[0] * self.bias.len();
        match &self.weight {
            Weight::Float(weight) => {
                let mut output = vec![0.0; length];
                let input = GemmInputA::Unpacked(Matrix::from_data(shape, input));
                let options = GemmOptions {
                    bias: Some(BiasVector::Row(&self.bias)),
                    ..Default::default()
                };
                let weight = GemmInputB::Packed(weight);
                GemmExecutor::new().gemm(&mut output, input, weight, options)?;
                Ok(output)
            }
            Weight::Byte(weight) => {
                let (bytes, rows) = RoundRows(input, self.inputs).dispatch();
                let mut room = Vec::with_capacity(length);
                let room = &mut room.spare_capacity_mut()[..length];
                let products = BYTE_GEMM.with(|gemm| {
                    // Left to the product, the input would be packed again for each block of outputs.
                    let input = gemm.prepack_a(Matrix::from_data(shape, bytes.as_slice()));
                    let weight = GemmInputB::Packed(&weight.rounded);
                    gemm.gemm_uninit(room, GemmInputA::Packed(&input), weight, Default::default())
                })?;
                let rescale = Rescale {
                    products,
                    rows: &rows,
                    weight,
                    bias: &self.bias,
                };
                Ok(rescale.dispatch())
            }
        }
    }
}

/// Each output's weights as multiples of a scale of its own.
struct ByteWeight {
    rounded: PackedBMatrix<i8>,
    scales: Vec<f32>,
    /// The sum of each output's rounded weights, times its scale.
    sums: Vec<f32>,
}

impl ByteWeight {
    fn new(weight: &[f32], inputs: usize) -> Self {
        let mut rounded = Vec::with_capacity(weight.len());
        let mut scales = Vec::new();
        let mut sums = Vec::new();
        for row in weight.chunks_exact(inputs) {
            let (least, most) = extremes(row);
            let scale = most.max(-least).max(f32::EPSILON) / 127.0;
            let bytes = row
                .iter()
                .map(|value| nearest_byte(value / scale).cast_signed());
            sums.push(bytes.clone().map(f32::from).sum::<f32>() * scale);
            scales.push(scale);
            rounded.extend(bytes);
        }
        let matrix = Matrix::from_data([scales.len(), inputs], rounded.as_slice());
        Self {
            rounded: BYTE_GEMM.with(|gemm| gemm.prepack_b(matrix.transposed())),
            scales,
            sums,
        }
    }
}

/// The least and the greatest value, sought in lanes so that the loop compiles to vector instructions.
#[inline(always)]
fn extremes(values: &[f32]) -> (f32, f32) {
    const LANES: usize = 32;
    // `f32::min` would also test for NaN.
    let lesser = |left: f32, right: f32| if left < right { left } else { right };
    let greater = |left: f32, right: f32| if left > right { left } else { right };
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut least = [f32::MAX; LANES];
    let mut most = [f32::MIN; LANES];
    for chunk in chunks {
        for lane in 0..LANES {
            least[lane] = lesser(least[lane], chunk[lane]);
            most[lane] = greater(most[lane], chunk[lane]);
        }
    }
    let least = least.iter().chain(rest).copied().fold(f32::MAX, lesser);
    let most = most.iter().chain(rest).copied().fold(f32::MIN, greater);
    (least, most)
}

/// The low byte of the nearest whole number. Unlike `round` and `as`, this compiles to vector instructions.
#[inline(always)]
fn nearest_byte(value: f32) -> u8 {
    // Floats of this size are exactly one apart.
    const WHOLE: f32 = 1.5 * (1 << 23) as f32;
    (value + WHOLE).to_bits() as u8
}

/// How a row was rounded: a value is `least + byte * step`.
struct Rounding {
    least: f32,
    step: f32,
}

/// Rounds rows of a given width to bytes. Inlined into the dispatch, its loop is compiled for the widest vectors.
struct RoundRows<'a>(&'a [f32], usize);

impl SimdOp for RoundRows<'_> {
    type Output = (Vec<u8>, Vec<Rounding>);

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) -> Self::Output {
        let Self(input, width) = self;
        let mut bytes = vec![0; input.len()];
        let mut rows = Vec::with_capacity(input.len() / width);
        for (row, bytes) in input.chunks_exact(width).zip(bytes.chunks_exact_mut(width)) {
            let (least, most) = extremes(row);
            let step = (most - least).max(f32::EPSILON) / 255.0;
            let per_step = step.recip();
            for (byte, value) in bytes.iter_mut().zip(row) {
                *byte = nearest_byte((value - least) * per_step);
            }
            rows.push(Rounding { least, step });
        }
        (bytes, rows)
    }
}

/// Turns the product of bytes back into the layer's outputs.
struct Rescale<'a> {
    products: &'a [i32],
    rows: &'a [Rounding],
    weight: &'a ByteWeight,
    bias: &'a [f32],
}

impl SimdOp for Rescale<'_> {
    type Output = Vec<f32>;

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) -> Vec<f32> {
        let width = self.bias.len();
        let scales = &self.weight.scales[..width];
        let sums = &self.weight.sums[..width];
        let mut outputs = Vec::with_capacity(self.products.len());
        // One row stays in the nearest cache, and the outputs then need no zeroing.
        let mut row = vec![0.0; width];
        for (products, Rounding { least, step }) in self.products.chunks_exact(width).zip(self.rows)
        {
            for column in 0..width {
                let scaled = products[column] as f32 * step * scales[column];
                row[column] = scaled + least * sums[column] + self.bias[column];
            }
            outputs.extend_from_slice(&row);
        }
        outputs
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_give_nearly_the_outputs_of_floats() {
        // Where bytes would overflow, they are never used.
        let precision = Precision::fastest();
        for seed in 0..40 {
            let mut random = fastrand::Rng::with_seed(seed);
            let [rows, inputs, outputs] = [20, 200, 70].map(|most| random.usize(1..most));
            let mut values = |count, shift: f32| -> Vec<f32> {
                (0..count).map(|_| random.f32() + shift).collect()
            };
            let weight = values(inputs * outputs, -0.5);
            let bias = values(outputs, 0.0);
            let mut input = values(rows * inputs, seed as f32 / 20.0 - 1.5);
            input[..inputs].fill(0.0);
            let [exact, rounded] = [Precision::Float, precision].map(|it| {
                Linear::new(&weight, bias.clone(), it)
                    .apply(&input)
                    .unwrap()
            });
            assert_eq!(rounded.len(), rows * outputs);
            for (exact, rounded) in exact.iter().zip(rounded) {
                let allowed = 0.01 * (inputs as f32).sqrt();
                assert!(
                    (exact - rounded).abs() < allowed,
                    "{seed}: {exact}, {rounded}"
                );
            }
        }
    }
}

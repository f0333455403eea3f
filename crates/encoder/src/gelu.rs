//! The activation `x · Φ(x)`, where Φ is the normal distribution's cumulative function.

use rten_simd::{
    Isa, SimdUnaryOp,
    ops::{BitOps, NumOps},
};

/// Beyond this, Φ is taken to be 0 or 1.
const REACH: f32 = 4.0;
/// A minimax fit of `(Φ(x) - ½) / x` in powers of `x²`, from the highest. It is exact at the [`REACH`].
const COEFFICIENTS: [f32; 7] = [
    2.258_827_8e-8,
    -1.588_830_7e-6,
    4.776_395_5e-5,
    -8.121_881e-4,
    8.763_694e-3,
    -6.455_442e-2,
    0.397_870_27,
];

/// It is within 0.0003 of the real function, and needs no exponential or division.
pub struct Gelu;

impl SimdUnaryOp<f32> for Gelu {
    #[inline(always)]
    fn eval<I: Isa>(&self, isa: I, x: I::F32) -> I::F32 {
        let ops = isa.f32();
        let near = ops.clamp(x, ops.splat(-REACH), ops.splat(REACH));
        let square = ops.mul(near, near);
        let mut sum = ops.splat(COEFFICIENTS[0]);
        for coefficient in &COEFFICIENTS[1..] {
            sum = ops.mul_add(sum, square, ops.splat(*coefficient));
        }
        ops.mul(x, ops.mul_add(sum, near, ops.splat(0.5)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_stays_near_the_real_function() {
        let inputs: Vec<_> = (-3000..=3000).map(|step| step as f32 / 100.0).collect();
        let mut fitted = inputs.clone();
        let mut real = inputs.clone();
        Gelu.map_mut(&mut fitted);
        rten_vecmath::Gelu {}.map_mut(&mut real);
        for ((input, fitted), real) in inputs.iter().zip(fitted).zip(real) {
            assert!((fitted - real).abs() < 3e-4, "{input}: {fitted}, {real}");
        }
    }
}

//! Softmax and the gate, a vector at a time. candle's call `exp` for each value.

use candle_core::{Device, Result, Tensor};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, i32x16};
use rayon::prelude::*;

/// `silu(gate) * up`.
pub fn gated(gate: &Tensor, up: &Tensor) -> Result<Tensor> {
    let padded = |tensor: &Tensor| {
        let mut values = tensor.flatten_all()?.to_vec1::<f32>()?;
        values.resize(values.len().next_multiple_of(16), 0.0);
        Result::Ok(values)
    };
    let (mut gates, ups) = (padded(gate)?, padded(up)?);
    gates.par_chunks_mut(1 << 14).zip(ups.par_chunks(1 << 14)).for_each(|(gates, ups)| {
        dispatch!(Level::new(), simd => for (out, up) in gates.chunks_mut(16).zip(ups.chunks(16)) {
            let gate = f32x16::from_slice(simd, out);
            (gate * f32x16::from_slice(simd, up) / (exp(simd, -gate) + 1.0)).store_slice(out);
        });
    });
    gates.truncate(gate.elem_count());
    Tensor::from_vec(gates, gate.shape(), &Device::Cpu)
}

/// Turns the first `len` scores into weights and the rest into zeros, and gives their sum. The
/// scores fill whole vectors.
#[inline(always)]
pub fn weigh<S: Simd>(simd: S, scores: &mut [f32], len: usize) -> f32 {
    scores[len..].fill(f32::NEG_INFINITY);
    let (mut most, mut total) = (f32x16::splat(simd, f32::MIN), f32x16::splat(simd, 0.0));
    for scores in scores.as_chunks::<16>().0 {
        most = most.max(f32x16::from_slice(simd, scores));
    }
    let most = most.reduce_max();
    for scores in scores.as_chunks_mut::<16>().0 {
        let weights = exp(simd, f32x16::from_slice(simd, scores) - most);
        weights.store_slice(scores);
        total += weights;
    }
    total.reduce_sum()
}

/// To six digits. Below -60 it is zero, since products with such weights would be denormal and slow.
#[inline(always)]
fn exp<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    let twos = x.max(-60.0).min(80.0) * std::f32::consts::LOG2_E;
    let whole = twos.round_ties_even();
    let rest = (twos - whole) * std::f32::consts::LN_2;
    let series = rest.mul_add(1.0 / 720.0, 1.0 / 120.0).mul_add(rest, 1.0 / 24.0);
    let series = series.mul_add(rest, 1.0 / 6.0).mul_add(rest, 0.5).mul_add(rest, 1.0);
    let power: f32x16<S> = ((whole.to_int::<i32x16<S>>() + 127) << 23).bitcast();
    x.simd_lt(-60.0).select(f32x16::splat(simd, 0.0), series.mul_add(rest, 1.0) * power)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gate_is_candles_over_the_whole_range() -> Result<()> {
        let gate = Tensor::arange_step(-200f32, 200.0, 0.37, &Device::Cpu)?;
        let up = gate.sin()?;
        let expected = (gate.silu()? * &up)?.to_vec1::<f32>()?;
        for (found, expected) in gated(&gate, &up)?.to_vec1::<f32>()?.iter().zip(expected) {
            assert!((found - expected).abs() <= 1e-5 * expected.abs() + 1e-20, "{expected}");
        }
        Ok(())
    }
}

//! A matrix product in 8-bit integers, for weights that are stored in 16 bits.
//!
//! A pass over a few tokens takes as long as reading the weights does, and one over many as long as
//! the multiplications do. Rounding to 8 bits halves the first and quarters the second. Weights and
//! inputs have a scale for every 32, as in GGUF's Q8_0. Wider weights, and CPUs with no kernel, are
//! left to candle.

use candle_core::{DType, Device, Module, Result, Tensor, bail};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, i32x16};
use rayon::prelude::*;

use super::kernels::{BLOCK, GROUP, Inputs, Kernel, PANEL, Tile, kernels};

pub enum Linear {
    /// Panel by panel, and in each group by group.
    Rounded {
        tiles: Vec<Tile>,
        outputs: usize,
        kernel: Kernel,
    },
    Exact(candle_nn::Linear),
}

impl Linear {
    /// `weight` is `[outputs, inputs]`.
    pub fn new(weight: &Tensor) -> Result<Linear> {
        let wide = weight.to_dtype(DType::F32)?;
        match kernels().next().filter(|_| weight.dtype().size_in_bytes() == 2) {
            Some(kernel) => Linear::rounded(&wide, kernel),
            None => Ok(Linear::Exact(candle_nn::Linear::new(wide, None))),
        }
    }

    fn rounded(weight: &Tensor, kernel: Kernel) -> Result<Linear> {
        let (outputs, inputs) = weight.dims2()?;
        let groups = inputs.div_ceil(GROUP);
        let mut tiles = vec![Tile::ZERO; outputs.div_ceil(PANEL) * groups];
        let weights = weight.flatten_all()?.to_vec1::<f32>()?;
        tiles.par_chunks_mut(groups).zip(weights.par_chunks(PANEL * inputs)).for_each(
            |(panel, rows)| {
                for (output, row) in rows.chunks(inputs).enumerate() {
                    round(row, |group, rounded| panel[group].set(output, &rounded));
                }
            },
        );
        if tiles.iter().flat_map(|tile| &tile.scales).any(|scale| !scale.is_finite()) {
            bail!("holds NaN or infinity");
        }
        Ok(Linear::Rounded { tiles, outputs, kernel })
    }
}

impl Module for Linear {
    /// From `[tokens, inputs]` to `[tokens, outputs]`.
    fn forward(&self, state: &Tensor) -> Result<Tensor> {
        let (tiles, outputs, kernel) = match self {
            Linear::Rounded { tiles, outputs, kernel } => (tiles, *outputs, *kernel),
            Linear::Exact(linear) => return linear.forward(state),
        };
        let (tokens, inputs) = state.dims2()?;
        let (groups, padded) = (inputs.div_ceil(GROUP), tokens.next_multiple_of(BLOCK));
        let mut blocks = vec![[Inputs::default(); BLOCK]; padded / BLOCK * groups];
        let state = state.flatten_all()?.to_vec1::<f32>()?;
        blocks.par_chunks_mut(groups).zip(state.par_chunks(BLOCK * inputs)).for_each(
            |(block, rows)| {
                for (token, row) in rows.chunks(inputs).enumerate() {
                    round(row, |group, rounded| block[group][token] = rounded);
                }
            },
        );
        let mut sums = vec![[0.0; PANEL]; tiles.len() / groups * padded];
        let share = groups.div_ceil(padded / BLOCK);
        let panels = tiles.par_chunks(groups).zip(sums.par_chunks_mut(padded));
        panels.enumerate().for_each(|(nth, (panel, sums))| {
            let mut next = tiles.chunks(groups).nth(nth + 1).unwrap_or(panel).chunks(share);
            for (block, sums) in blocks.chunks(groups).zip(sums.as_chunks_mut().0) {
                // SAFETY: `kernels` offers only those whose instructions this CPU has.
                unsafe { kernel(panel, block, sums, next.next().unwrap_or(&panel[..0])) };
            }
        });
        let mut result = Vec::<f32>::with_capacity(tokens * outputs + PANEL);
        for token in 0..tokens {
            sums[token..].iter().step_by(padded).for_each(|sums| result.extend(sums));
            result.truncate((token + 1) * outputs);
        }
        Tensor::from_vec(result, (tokens, outputs), &Device::Cpu)
    }
}

/// Rounds each group of a row. One that is not all finite gets a scale of NaN.
fn round(row: &[f32], mut take: impl FnMut(usize, Inputs)) {
    let (groups, rest) = row.as_chunks::<GROUP>();
    let mut padded = [0.0; GROUP];
    padded[..rest.len()].copy_from_slice(rest);
    let groups = groups.iter().chain((!rest.is_empty()).then_some(&padded));
    dispatch!(Level::new(), simd => for (index, group) in groups.enumerate() {
        take(index, round_group(simd, group));
    });
}

#[inline(always)]
fn round_group<S: Simd>(simd: S, group: &[f32; GROUP]) -> Inputs {
    let (low, high) =
        (f32x16::from_slice(simd, &group[..16]), f32x16::from_slice(simd, &group[16..]));
    let most = low.abs().max(high.abs()).reduce_max().max(1e-30);
    let low_ints: i32x16<S> = (low * (127.0 / most)).round_ties_even().to_int();
    let high_ints: i32x16<S> = (high * (127.0 / most)).round_ties_even().to_int();
    let shorts = simd.narrow_i32x16(low_ints, high_ints);
    let bytes = simd.narrow_i16x32(shorts, shorts);
    let mut inputs = Inputs {
        values: [0; GROUP],
        offset: (low_ints + high_ints).reduce_sum().wrapping_mul(-128),
        scale: most / 127.0 + ((low + high) * 0.0).reduce_sum(),
    };
    inputs.values.copy_from_slice(&bytes.as_slice()[..GROUP]);
    inputs
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As the kernels see them, by plain arithmetic.
    fn rounded(tensor: &Tensor) -> Result<Tensor> {
        let mut rows = tensor.to_vec2::<f32>()?;
        for group in rows.iter_mut().flat_map(|row| row.chunks_mut(GROUP)) {
            let most = group.iter().fold(1e-30, |most: f32, value| most.max(value.abs()));
            for value in group {
                *value = (*value * (127.0 / most)).round_ties_even() * (most / 127.0);
            }
        }
        Tensor::new(rows, &Device::Cpu)
    }

    #[test]
    fn each_kernel_gives_candles_product_of_the_rounded_values() -> Result<()> {
        let mut rng = fastrand::Rng::with_seed(1);
        for (tokens, inputs, outputs) in [(1, 1, 1), (6, 7, 32), (7, 40, 33), (20, 64, 95)] {
            let mut random = |rows: usize| {
                let values = (0..rows * inputs).map(|_| rng.f32() - 0.5);
                Tensor::from_iter(values, &Device::Cpu)?.reshape((rows, inputs))
            };
            let (weight, state) = (random(outputs)?, random(tokens)?);
            let distance = |a: &Tensor, b: &Tensor| (a - b)?.abs()?.max_all()?.to_scalar::<f32>();
            let exact = Linear::new(&weight)?.forward(&state)?;
            let expected = Linear::new(&rounded(&weight)?)?.forward(&rounded(&state)?)?;
            for kernel in kernels() {
                let found = Linear::rounded(&weight, kernel)?.forward(&state)?;
                assert!(distance(&found, &expected)? < 1e-5 && distance(&found, &exact)? < 0.02);
            }
        }
        Ok(())
    }

    #[test]
    fn rounding_does_not_hide_a_value_that_is_not_finite() -> Result<()> {
        let ones = Tensor::ones((1, 3), DType::F32, &Device::Cpu)?;
        for (kernel, value) in kernels().flat_map(|it| [(it, f32::NAN), (it, f32::INFINITY)]) {
            let damaged = Tensor::new(&[[1.0, value, 2.0]], &Device::Cpu)?;
            assert!(Linear::rounded(&damaged, kernel).is_err());
            assert!(
                Linear::rounded(&ones, kernel)?.forward(&damaged)?.to_vec2::<f32>()?[0][0].is_nan()
            );
        }
        Ok(())
    }
}

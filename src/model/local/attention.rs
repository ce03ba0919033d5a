//! Causal attention over a cache of keys and values.
//!
//! Both are stored as the products read them, so a pass rearranges nothing, and no token is scored
//! against later ones. A token's result does not depend on which others share its pass.

use candle_core::{Device, Result, Tensor};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::activations::weigh;

/// The positions in a run of keys, and the dimensions in a run of values.
const RUN: usize = 32;
/// The queries that share one reading of the cache.
const ROWS: usize = 6;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Run([f32; RUN]);

/// One layer's keys and values.
#[derive(Default)]
pub struct Cache(Vec<Head>);

#[derive(Default)]
struct Head {
    /// By run of positions, and then by dimension.
    keys: Vec<Run>,
    /// By run of dimensions, and then by position.
    values: Vec<Vec<Run>>,
}

impl Cache {
    /// Stores `keys` and `values` from position `start`, and gives each query's mix of the values up
    /// to its own position. All are `[tokens, heads, head_dim]`, and neighbouring query heads share a
    /// key head.
    pub fn attend(
        &mut self,
        start: usize,
        queries: &Tensor,
        keys: &Tensor,
        values: &Tensor,
    ) -> Result<Tensor> {
        let ((tokens, heads, dim), kv_heads) = (queries.dims3()?, keys.dim(1)?);
        let flat = |tensor: &Tensor| tensor.flatten_all()?.to_vec1::<f32>();
        let (queries, keys, values) = (flat(queries)?, flat(keys)?, flat(values)?);
        self.0.resize_with(kv_heads, Head::default);
        for (nth, (key, value)) in keys.chunks(dim).zip(values.chunks(dim)).enumerate() {
            self.0[nth % kv_heads].store(start + nth / kv_heads, key, value);
        }

        // A key head's rows are its queries, token by token. The last fills up a batch.
        let sharing = heads / kv_heads;
        let (rows, batches) = (tokens * sharing, (tokens * sharing).div_ceil(ROWS));
        let place = |batch: usize, nth: usize| {
            let row = (batch % batches * ROWS + nth).min(rows - 1);
            (
                row / sharing,
                (row / sharing * heads + batch / batches * sharing + row % sharing) * dim,
            )
        };
        let padded = dim.next_multiple_of(RUN);
        let mut mixes = vec![0.0; kv_heads * batches * ROWS * padded];
        let work = mixes.par_chunks_mut(ROWS * padded).enumerate();
        work.for_each_init(Vec::new, |scores, (batch, mixes)| {
            let places: [_; ROWS] = std::array::from_fn(|nth| place(batch, nth));
            let queries = places.map(|(_, at)| &queries[at..at + dim]);
            let (head, lens) = (&self.0[batch / batches], places.map(|it| start + it.0 + 1));
            dispatch!(Level::new(), simd => head.mix(simd, queries, lens, scores, mixes));
        });
        let mut mixed = vec![0.0; queries.len()];
        for (nth, mix) in mixes.chunks(padded).enumerate() {
            mixed[place(nth / ROWS, nth % ROWS).1..][..dim].copy_from_slice(&mix[..dim]);
        }
        Tensor::from_vec(mixed, (tokens, heads * dim), &Device::Cpu)
    }
}

impl Head {
    /// Forgets the positions after `at`.
    fn store(&mut self, at: usize, key: &[f32], value: &[f32]) {
        let scale = (key.len() as f32).sqrt().recip();
        self.keys.resize((at / RUN + 1) * key.len(), Run([0.0; RUN]));
        for (run, key) in self.keys[at / RUN * key.len()..].iter_mut().zip(key) {
            run.0[at % RUN] = key * scale;
        }
        self.values.resize(value.len().div_ceil(RUN), Vec::new());
        for (runs, value) in self.values.iter_mut().zip(value.chunks(RUN)) {
            runs.resize(at + 1, Run([0.0; RUN]));
            runs[at].0[..value.len()].copy_from_slice(value);
        }
    }

    /// Each query sees as many positions as its entry in `lens`, and the last sees the most.
    #[inline(always)]
    fn mix<S: Simd>(
        &self,
        simd: S,
        queries: [&[f32]; ROWS],
        lens: [usize; ROWS],
        scores: &mut Vec<f32>,
        mixes: &mut [f32],
    ) {
        let len = lens[ROWS - 1];
        let padded = len.next_multiple_of(RUN);
        scores.resize(ROWS * padded, 0.0);
        for (first, keys) in (0..len).step_by(RUN).zip(self.keys.chunks(queries[0].len())) {
            multiply(simd, queries, keys, &mut scores[first..], padded);
        }
        let mut totals = [0.0; ROWS];
        for ((scores, total), len) in scores.chunks_mut(padded).zip(&mut totals).zip(lens) {
            *total = weigh(simd, scores, len);
        }
        let weights = std::array::from_fn(|row| &scores[row * padded..]);
        let stride = mixes.len() / ROWS;
        for (nth, values) in self.values.iter().enumerate() {
            multiply(simd, weights, &values[..len], &mut mixes[nth * RUN..], stride);
        }
        for (mix, total) in mixes.chunks_mut(stride).zip(totals) {
            mix.iter_mut().for_each(|value| *value /= total);
        }
    }
}

/// Writes the product of each row and `runs` to `out`, the rows `stride` apart.
#[inline(always)]
fn multiply<S: Simd>(simd: S, rows: [&[f32]; ROWS], runs: &[Run], out: &mut [f32], stride: usize) {
    let lanes = S::f32s::LEN;
    let [a, b, c, d, e, f] = rows;
    let len = runs.len();
    let (a, b, c, d, e, f) = (&a[..len], &b[..len], &c[..len], &d[..len], &e[..len], &f[..len]);
    for first in (0..RUN).step_by(2 * lanes) {
        let mut sums = [[S::f32s::splat(simd, 0.0); 2]; ROWS];
        for at in 0..len {
            let low = S::f32s::from_slice(simd, &runs[at].0[first..first + lanes]);
            let high = S::f32s::from_slice(simd, &runs[at].0[first + lanes..first + 2 * lanes]);
            macro_rules! add {
                ($($row:literal $factors:ident)*) => {
                    [$([low.mul_add($factors[at], sums[$row][0]), high.mul_add($factors[at], sums[$row][1])]),*]
                };
            }
            sums = add!(0 a 1 b 2 c 3 d 4 e 5 f);
        }
        for (out, [low, high]) in out.chunks_mut(stride).zip(sums) {
            low.store_slice(&mut out[first..first + lanes]);
            high.store_slice(&mut out[first + lanes..first + 2 * lanes]);
        }
    }
}

#[cfg(test)]
mod tests {
    use candle_nn::ops::softmax_last_dim;

    use super::*;

    #[test]
    fn each_token_gets_what_plain_attention_over_its_past_gives() -> Result<()> {
        let mut rng = fastrand::Rng::with_seed(2);
        for (heads, kv_heads, dim) in [(1, 1, 2), (6, 2, 64), (7, 1, 40)] {
            let mut random = |heads: usize| {
                let values = (0..70 * heads * dim).map(|_| 4.0 * rng.f32() - 2.0);
                Tensor::from_iter(values, &Device::Cpu)?.reshape((70, heads, dim))
            };
            let (queries, keys, values) = (random(heads)?, random(kv_heads)?, random(kv_heads)?);
            let mut cache = Cache::default();
            for (start, count) in [(0, 1), (1, 40), (41, 29), (31, 2), (33, 1)] {
                let part = |all: &Tensor| all.narrow(0, start, count);
                let found =
                    cache.attend(start, &part(&queries)?, &part(&keys)?, &part(&values)?)?;
                for (at, head) in
                    (start..start + count).flat_map(|at| (0..heads).map(move |it| (at, it)))
                {
                    let past = |all: &Tensor| {
                        all.narrow(0, 0, at + 1)?
                            .get_on_dim(1, head * kv_heads / heads)?
                            .contiguous()
                    };
                    let scores = queries.get(at)?.narrow(0, head, 1)?.matmul(&past(&keys)?.t()?)?;
                    let weights = softmax_last_dim(&(scores / (dim as f64).sqrt())?)?;
                    let found = found.narrow(0, at - start, 1)?.narrow(1, head * dim, dim)?;
                    let error = (weights.matmul(&past(&values)?)? - found)?.abs()?.max_all()?;
                    assert!(error.to_scalar::<f32>()? < 1e-4, "{heads} heads, token {at}");
                }
            }
        }
        Ok(())
    }
}

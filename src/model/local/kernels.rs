//! The innermost loop of [`Linear`](super::linear::Linear), for each instruction set that has one.

/// The outputs in one panel of weights.
pub const PANEL: usize = 32;
/// The inputs that share a scale.
pub const GROUP: usize = 32;
/// The tokens that share one reading of a panel. Their sums fill the registers.
pub const BLOCK: usize = 6;

/// One group of a row, rounded.
#[derive(Clone, Copy, Default)]
#[cfg_attr(not(target_arch = "x86_64"), expect(dead_code, reason = "only kernels read it"))]
pub struct Inputs {
    pub values: [i8; GROUP],
    /// Undoes the 128 that is added to each weight.
    pub offset: i32,
    pub scale: f32,
}

/// A panel's weights for one group of inputs.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Tile {
    /// By four inputs, and then by output. Each is 128 too great, since the instruction that
    /// multiplies them takes one side unsigned.
    quads: [[[u8; 4]; PANEL]; GROUP / 4],
    pub scales: [f32; PANEL],
}

impl Tile {
    pub const ZERO: Tile = Tile { quads: [[[128; 4]; PANEL]; GROUP / 4], scales: [0.0; PANEL] };

    #[inline]
    pub fn set(&mut self, output: usize, weights: &Inputs) {
        for (quads, quad) in self.quads.iter_mut().zip(weights.values.as_chunks::<4>().0) {
            quads[output] = quad.map(|weight| weight as u8 ^ 128);
        }
        self.scales[output] = weights.scale;
    }
}

/// Multiplies a panel by a block of tokens, group by group. Meanwhile it fetches the last argument
/// into the cache, or memory would idle while a panel serves its later blocks.
pub type Kernel = unsafe fn(&[Tile], &[[Inputs; BLOCK]], &mut [[f32; PANEL]; BLOCK], &[Tile]);

#[cfg(not(target_arch = "x86_64"))]
pub fn kernels() -> impl Iterator<Item = Kernel> {
    std::iter::empty()
}

/// The kernels that this CPU can run, fastest first.
#[cfg(target_arch = "x86_64")]
pub fn kernels() -> impl Iterator<Item = Kernel> {
    use std::arch::x86_64::*;

    /// Repeats a statement for each token and vector, so that no optimiser has to unroll a loop.
    macro_rules! each {
        ($token:ident, $vector:ident in $vectors:tt => $body:expr) => {
            each!(@ $token [0 1 2 3 4 5] $vector $vectors $body)
        };
        (@ $token:ident [$($nth:literal)*] $vector:ident $vectors:tt $body:expr) => {
            $({ let $token = $nth; each!(@ $vector $vectors $body); })*
        };
        (@ $vector:ident [$($nth:literal)*] $body:expr) => { $({ let $vector = $nth; $body; })* };
    }

    macro_rules! kernel {
        ($($feature:tt),*; [$($vector:literal)*] of $lanes:literal, offset: $has_offset:literal,
         $dot:expr, $load:ident $load_floats:ident $store:ident $splat:ident $splat_float:ident
         $convert:ident $multiply:ident $fma:ident) => {{
            $(#[target_feature(enable = $feature)])*
            fn kernel(
                panel: &[Tile],
                block: &[[Inputs; BLOCK]],
                out: &mut [[f32; PANEL]; BLOCK],
                next: &[Tile],
            ) {
                const VECTORS: usize = [$($vector),*].len();
                let steps = PANEL / (VECTORS * $lanes) * panel.len() * GROUP / 4;
                let (mut ahead, stride) = (next.as_ptr().cast::<i8>(), size_of_val(next) / steps);
                for first in (0..PANEL).step_by(VECTORS * $lanes) {
                    let mut sums = [[$splat_float(0.0); VECTORS]; BLOCK];
                    for (tile, inputs) in panel.iter().zip(block) {
                        let mut dots = [[$splat(0); VECTORS]; BLOCK];
                        each!(token, vector in [$($vector)*] => {
                            dots[token][vector] = $splat(inputs[token].offset * $has_offset)
                        });
                        for (nth, quads) in tile.quads.iter().enumerate() {
                            _mm_prefetch::<_MM_HINT_T1>(ahead);
                            _mm_prefetch::<_MM_HINT_T1>(ahead.wrapping_add(stride / 2));
                            ahead = ahead.wrapping_add(stride);
                            // SAFETY: the lanes divide a panel, so whole vectors are there.
                            let weights = unsafe {
                                [$($load(quads[first + $vector * $lanes..].as_ptr().cast())),*]
                            };
                            each!(token, vector in [$($vector)*] => {
                                let [a, b, c, d] = inputs[token].values.as_chunks().0[nth];
                                let quad = i32::from_ne_bytes([a as u8, b as u8, c as u8, d as u8]);
                                let dot = &mut dots[token][vector];
                                *dot = $dot(*dot, weights[vector], $splat(quad))
                            });
                        }
                        // SAFETY: as above.
                        let scales = unsafe {
                            [$($load_floats(tile.scales[first + $vector * $lanes..].as_ptr())),*]
                        };
                        each!(token, vector in [$($vector)*] => {
                            let scale = $multiply(scales[vector], $splat_float(inputs[token].scale));
                            let sum = &mut sums[token][vector];
                            *sum = $fma($convert(dots[token][vector]), scale, *sum)
                        });
                    }
                    each!(token, vector in [$($vector)*] => {
                        let out = out[token][first + vector * $lanes..].as_mut_ptr();
                        // SAFETY: as above.
                        unsafe { $store(out, sums[token][vector]) }
                    });
                }
            }
            ($(is_x86_feature_detected!($feature))&&*).then_some(kernel as Kernel)
        }};
    }

    let avx512 = kernel! {
        "avx512f", "avx512vnni"; [0 1] of 16, offset: 1, _mm512_dpbusd_epi32,
        _mm512_loadu_si512 _mm512_loadu_ps _mm512_storeu_ps _mm512_set1_epi32 _mm512_set1_ps
        _mm512_cvtepi32_ps _mm512_mul_ps _mm512_fmadd_ps
    };
    let vnni = kernel! {
        "avx2", "avxvnni", "fma"; [0] of 8, offset: 1, _mm256_dpbusd_avx_epi32,
        _mm256_loadu_si256 _mm256_loadu_ps _mm256_storeu_ps _mm256_set1_epi32 _mm256_set1_ps
        _mm256_cvtepi32_ps _mm256_mul_ps _mm256_fmadd_ps
    };
    // Its pairs of products saturate at 16 bits, so the weights' signs move to the inputs.
    let avx2 = kernel! {
        "avx2", "fma"; [0] of 8, offset: 0,
        |dot, weights, inputs| {
            let signed = _mm256_xor_si256(weights, _mm256_set1_epi8(i8::MIN));
            let pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(signed), _mm256_sign_epi8(inputs, signed));
            _mm256_add_epi32(dot, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)))
        },
        _mm256_loadu_si256 _mm256_loadu_ps _mm256_storeu_ps _mm256_set1_epi32 _mm256_set1_ps
        _mm256_cvtepi32_ps _mm256_mul_ps _mm256_fmadd_ps
    };
    [avx512, vnni, avx2].into_iter().flatten()
}

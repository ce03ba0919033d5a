//! Runs a scan of a long string with the widest vectors that the processor has.
//!
//! On x86-64 AVX-512 or AVX2 is chosen at run time, which takes `std`. On aarch64 every processor
//! has NEON and stable Rust offers nothing wider, so a window is four blocks there, as elsewhere.

use super::blocks;

pub(super) const WINDOW: usize = 64;

pub(super) type Window = [u8; WINDOW];

/// A loop that is compiled once for each instruction set, so `run` must be inlined.
pub(super) trait Scan {
    type Output;

    /// `ends_of_plain` gives a bit for each quote, backslash and control character.
    fn run(self, ends_of_plain: impl Fn(&Window) -> u64) -> Self::Output;
}

#[inline]
pub(super) fn widest<S: Scan>(scan: S) -> S::Output {
    #[cfg(all(target_arch = "x86_64", feature = "std"))]
    {
        if x86::has_avx512() {
            // SAFETY: The processor has the features.
            return unsafe { x86::with_avx512(scan) };
        }
        if x86::has_avx2() {
            // SAFETY: The processor has the features.
            return unsafe { x86::with_avx2(scan) };
        }
    }
    with_blocks(scan)
}

#[inline(never)]
fn with_blocks<S: Scan>(scan: S) -> S::Output {
    scan.run(|window| blocks::in_each(window, blocks::ends_of_plain))
}

#[cfg(all(target_arch = "x86_64", feature = "std"))]
mod x86 {
    use core::arch::x86_64::{
        __m256i, _mm256_cmpeq_epi8, _mm256_min_epu8, _mm256_movemask_epi8, _mm256_or_si256,
        _mm512_cmpeq_epi8_mask, _mm512_cmplt_epu8_mask, _mm512_loadu_si512, _mm512_set1_epi8,
    };
    use std::is_x86_feature_detected as has;

    use bytemuck::cast;

    use super::Scan;

    #[inline]
    pub fn has_avx512() -> bool {
        has!("avx512bw") && has!("bmi2")
    }

    #[inline]
    pub fn has_avx2() -> bool {
        has!("avx2") && has!("bmi2")
    }

    #[target_feature(enable = "avx512bw,bmi2")]
    pub fn with_avx512<S: Scan>(scan: S) -> S::Output {
        scan.run(|window| {
            // SAFETY: A window has the 64 bytes that are loaded, which need no alignment.
            let window = unsafe { _mm512_loadu_si512(window.as_ptr().cast()) };
            let all = |byte: u8| _mm512_set1_epi8(byte as i8);
            _mm512_cmpeq_epi8_mask(window, all(b'"'))
                | _mm512_cmpeq_epi8_mask(window, all(b'\\'))
                | _mm512_cmplt_epu8_mask(window, all(0x20))
        })
    }

    #[target_feature(enable = "avx2,bmi2")]
    pub fn with_avx2<S: Scan>(scan: S) -> S::Output {
        let in_half = |half: __m256i| {
            let all = |byte: u8| cast([byte; 32]);
            let low = _mm256_cmpeq_epi8(_mm256_min_epu8(half, all(0x1f)), half);
            let quotes = _mm256_cmpeq_epi8(half, all(b'"'));
            let marks = _mm256_or_si256(quotes, _mm256_cmpeq_epi8(half, all(b'\\')));
            u64::from(_mm256_movemask_epi8(_mm256_or_si256(low, marks)) as u32)
        };
        scan.run(|&window| {
            let [first, second] = cast(window);
            in_half(first) | in_half(second) << 32
        })
    }
}

/// What `scan` gives by a plain loop, which must be what it gives with each set that runs here.
#[cfg(test)]
pub(super) fn agreed<S>(scan: S) -> S::Output
where
    S: Scan<Output: PartialEq + core::fmt::Debug> + Copy + core::fmt::Debug,
{
    let add = |ends, byte| ends << 1 | u64::from(crate::machine::needs_escape(byte));
    let plain = scan.run(|&window| window.into_iter().rfold(0, add));
    assert_eq!(with_blocks(scan), plain, "{scan:?}");
    assert_eq!(widest(scan), plain, "{scan:?}");
    #[cfg(all(target_arch = "x86_64", feature = "std"))]
    if x86::has_avx2() {
        // SAFETY: The processor has the features.
        assert_eq!(unsafe { x86::with_avx2(scan) }, plain, "{scan:?}");
    }
    plain
}

//! Marks the bytes of a block that end a run, with one bit for each.
//!
//! A block is as wide as the vectors that every x86-64 and aarch64 processor has. Most runs in JSON
//! end within two, which are scanned in line. Longer strings are worth the call to `wide`.

pub(super) type Block = [u8; 16];

/// Quotes, backslashes and control characters.
#[inline]
pub(super) fn ends_of_plain(block: Block) -> u16 {
    lanes::matching(block, *b"\"\\", Some(0x1f))
}

/// All but whitespace.
#[inline]
pub(super) fn ends_of_space(block: Block) -> u16 {
    !lanes::matching(block, *b" \n\r\t", None)
}

/// The bits that `ends` gives up to four blocks.
#[inline(always)]
pub(super) fn in_each(blocks: &[u8], ends: impl Fn(Block) -> u16) -> u64 {
    blocks.as_chunks().0.iter().rfold(0, |found, &block| found << 16 | u64::from(ends(block)))
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod lanes {
    use core::arch::x86_64::{_mm_cmpeq_epi8, _mm_min_epu8, _mm_movemask_epi8, _mm_or_si128};

    #[inline(always)]
    pub fn matching<const N: usize>(block: super::Block, any: [u8; N], up_to: Option<u8>) -> u16 {
        let (block, all) = (bytemuck::cast(block), |byte: u8| bytemuck::cast([byte; 16]));
        // SAFETY: These need only SSE2, without which this module is not built.
        unsafe {
            let low = up_to.map(|most| _mm_cmpeq_epi8(_mm_min_epu8(block, all(most)), block));
            let add = |found, byte| _mm_or_si128(found, _mm_cmpeq_epi8(block, all(byte)));
            _mm_movemask_epi8(any.into_iter().fold(low.unwrap_or(all(0)), add)) as u16
        }
    }
}

#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
mod lanes {
    use core::arch::aarch64::{
        vandq_u8, vceqq_u8, vcleq_u8, vdupq_n_u8, vgetq_lane_u16, vorrq_u8, vpaddq_u8,
        vreinterpretq_u16_u8,
    };

    const BITS: super::Block = [1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128];

    #[inline(always)]
    pub fn matching<const N: usize>(block: super::Block, any: [u8; N], up_to: Option<u8>) -> u16 {
        let block = bytemuck::cast(block);
        // SAFETY: These need only NEON, without which this module is not built.
        unsafe {
            let low = up_to.map_or(vdupq_n_u8(0), |most| vcleq_u8(block, vdupq_n_u8(most)));
            let add = |found, byte| vorrq_u8(found, vceqq_u8(block, vdupq_n_u8(byte)));
            let bits = vandq_u8(any.into_iter().fold(low, add), bytemuck::cast(BITS));
            // Three rounds of adding neighbours leave the sum of each half.
            let sums = (0..3).fold(bits, |sums, _| vpaddq_u8(sums, sums));
            vgetq_lane_u16::<0>(vreinterpretq_u16_u8(sums))
        }
    }
}

#[cfg(not(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little")
)))]
use plain as lanes;

#[cfg(any(
    test,
    not(any(
        all(target_arch = "x86_64", target_feature = "sse2"),
        all(target_arch = "aarch64", target_feature = "neon", target_endian = "little")
    ))
))]
mod plain {
    /// The bytes that are among `any`, or no higher than `up_to`.
    #[inline(always)]
    pub fn matching<const N: usize>(block: super::Block, any: [u8; N], up_to: Option<u8>) -> u16 {
        let is_match = |byte| any.contains(&byte) || up_to >= Some(byte);
        block.into_iter().rfold(0, |found, byte| found << 1 | u16::from(is_match(byte)))
    }
}

#[test]
fn vectors_mark_the_bytes_that_a_plain_loop_does() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let (block, any) = ([(); 16].map(|()| rng.u8(..)), [(); 4].map(|()| rng.u8(..)));
        let up_to = rng.bool().then(|| rng.u8(..));
        assert_eq!(lanes::matching(block, any, up_to), plain::matching(block, any, up_to));
    }
}

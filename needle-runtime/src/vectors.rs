//! The loops over whole masks and all logits, in a form that compiles to vector instructions.
//!
//! Each has no branch inside a word, and is compiled once for every instruction set that pays. On
//! aarch64 NEON is always there, so the plain build uses it.

use core::hint::{black_box, select_unpredictable};

use crate::machine::join;
use crate::masks::ones;

/// Runs `work`, which must be inlined, with the widest vectors that the processor has.
#[inline(always)]
fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(all(target_arch = "x86_64", feature = "std"))]
    {
        #[target_feature(enable = "avx512f")]
        fn with_avx512<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        #[target_feature(enable = "avx2")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        if std::is_x86_feature_detected!("avx512f") {
            // SAFETY: the processor has the feature.
            return unsafe { with_avx512(work) };
        }
        if std::is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has the feature.
            return unsafe { with_avx2(work) };
        }
    }
    work()
}

/// Calls `update` with each word and the corresponding words of `left` and `right`.
#[inline]
pub(crate) fn combine<Word>(
    words: &mut [Word],
    (left, right): (&[u32], &[u32]),
    update: impl Fn(&mut Word, u32, u32),
) {
    vectorised(
        #[inline(always)]
        move || {
            for (word, (&left, &right)) in words.iter_mut().zip(left.iter().zip(right)) {
                update(word, left, right);
            }
        },
    );
}

const BITS: [u32; 32] = {
    let mut bits = [1; 32];
    let mut index = 1;
    while index < bits.len() {
        bits[index] = bits[index - 1] << 1;
        index += 1;
    }
    bits
};

#[inline(always)]
fn masked(word: u32, bit: u32, logit: f32) -> f32 {
    select_unpredictable(word & bit == 0, f32::NEG_INFINITY, logit)
}

/// `mask` has a bit for each logit.
pub(crate) fn mask_logits(mask: &[u32], logits: &mut [f32]) {
    // A vector that straddles two cache lines costs double, so the loop starts at a line.
    let skipped = (logits.as_ptr().align_offset(64) % 16).min(logits.len());
    let end = skipped + (logits.len() - skipped).saturating_sub(32) / 32 * 32;
    for token in (0..skipped).chain(end..logits.len()) {
        logits[token] = masked(mask[token / 32], BITS[token % 32], logits[token]);
    }
    let (whole, _) = logits[skipped..end].as_chunks_mut::<32>();
    vectorised(
        #[inline(always)]
        move || {
            // Seen through, these would become masked stores, which take half as long again.
            let (bits, banned) = black_box((BITS, f32::NEG_INFINITY.to_bits()));
            for (logits, &pair) in whole.iter_mut().zip(mask.array_windows()) {
                let word = (join(pair) >> skipped) as u32;
                for lane in 0..32 {
                    let (logit, change) =
                        (logits[lane].to_bits(), u32::from(word & bits[lane] == 0));
                    logits[lane] = f32::from_bits(logit ^ (logit ^ banned) & change.wrapping_neg());
                }
                // Keeps the compiler from vectorising across words instead, by gathers.
                black_box(());
            }
        },
    );
}

/// The first token of `mask` with the greatest logit. NaN counts as minus infinity.
pub(crate) fn best(mask: &[u32], logits: &[f32]) -> Option<u32> {
    /// Only the block with the greatest logit is searched for its token.
    const BLOCK_WORDS: usize = 32;
    let (whole, _) = logits.as_chunks::<32>();
    let whole = &whole[..whole.len().min(mask.len())];
    let block = vectorised(
        #[inline(always)]
        || {
            let mut best = (f32::NEG_INFINITY, None);
            for (index, block) in
                whole.chunks(BLOCK_WORDS).zip(mask.chunks(BLOCK_WORDS)).enumerate()
            {
                let mut lanes = [f32::NEG_INFINITY; 32];
                for (logits, &word) in block.0.iter().zip(block.1) {
                    for lane in 0..32 {
                        let logit = masked(word, BITS[lane], logits[lane]);
                        lanes[lane] = if logit > lanes[lane] { logit } else { lanes[lane] };
                    }
                }
                if lanes.iter().fold(false, |any, &logit| any | (logit > best.0)) {
                    best = (lanes.into_iter().fold(best.0, f32::max), Some(index));
                }
            }
            best.1
        },
    );

    let tokens_of = |first: usize, count: usize| {
        ones(mask.iter().copied().skip(first).take(count)).map(move |it| it + first as u32 * 32)
    };
    let of_block = match block {
        Some(block) => tokens_of(block * BLOCK_WORDS, BLOCK_WORDS).take(usize::MAX),
        None => tokens_of(0, mask.len()).take(1),
    };
    let scored = of_block
        .chain(tokens_of(whole.len(), 1))
        .filter_map(|token| Some((logits.get(token as usize)?.max(f32::NEG_INFINITY), token)));
    Some(scored.reduce(|best, next| if next.0 > best.0 { next } else { best })?.1)
}

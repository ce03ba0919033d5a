//! Masks.

use std::mem::MaybeUninit;

use needle_runtime::Matcher;

use crate::arguments::{Out, borrow_output_buffer, give, needed, slice};
use crate::status::{Status, guard};
use crate::vocab::known;

/// Writes the whole mask: bit `v % 32` of word `v / 32` allows token `v`. Words past the vocabulary
/// are cleared. After an end token, only end tokens are allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn needle_matcher_fill_mask(
    matcher: Option<&Matcher>,
    words: *mut u32,
    word_count: usize,
) -> Status {
    guard(|| {
        let matcher = needed(matcher, "matcher")?;
        let required_len = matcher.constraint().vocab().mask_words();
        // SAFETY: The caller's promise.
        let words = unsafe { borrow_output_buffer(words, word_count, required_len, "words") }?;
        matcher.fill_uninit_mask(words);
        Ok(())
    })
}

/// Writes each matcher's mask into its row of a `[batch, row_words]` buffer of `word_count` words.
/// Further rows are left as they are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn needle_fill_masks(
    matchers: *const Option<&Matcher>,
    matcher_count: usize,
    words: *mut u32,
    word_count: usize,
    row_words: usize,
) -> Status {
    guard(|| {
        // SAFETY: The caller's promise.
        let matchers = unsafe { slice(matchers, matcher_count, "matchers") }?;
        for &matcher in matchers {
            let required_len = needed(matcher, "matchers[i]")?.constraint().vocab().mask_words();
            if row_words < required_len {
                let why = format!("a row has room for {row_words} words, and needs {required_len}");
                return Err(Status::ShortBuffer.because(why));
            }
        }
        let required_len = matcher_count.saturating_mul(row_words);
        // SAFETY: The caller's promise.
        let words = unsafe { borrow_output_buffer(words, word_count, required_len, "words") }?;
        for (row_index, matcher) in matchers.iter().flatten().enumerate() {
            matcher.fill_uninit_mask(&mut words[row_index * row_words..][..row_words]);
        }
        Ok(())
    })
}

/// Sets the logit of every token that is not allowed to minus infinity, and so too any logit past
/// the vocabulary.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn needle_matcher_mask_logits(
    matcher: Option<&Matcher>,
    logits: *mut f32,
    logit_count: usize,
) -> Status {
    guard(|| {
        let matcher = needed(matcher, "matcher")?;
        let required_len = matcher.constraint().vocab().len();
        // SAFETY: The caller's promise.
        let logits = unsafe { borrow_output_buffer(logits, logit_count, required_len, "logits") }?;
        let (logits, padding) = logits.split_at_mut(required_len);
        // SAFETY: The logits of the vocabulary's tokens are inputs, so the caller has set them.
        matcher.mask_logits(unsafe { logits.assume_init_mut() });
        padding.fill(MaybeUninit::new(f32::NEG_INFINITY));
        Ok(())
    })
}

/// Whether a token is in the mask.
#[unsafe(no_mangle)]
pub extern "C" fn needle_matcher_allows(
    matcher: Option<&Matcher>,
    token: u32,
    out: Out<'_, bool>,
) -> Status {
    give(out, || {
        let matcher = needed(matcher, "matcher")?;
        Ok(matcher.allows(known(matcher.constraint().vocab(), token)?))
    })
}

/// Whether the grammar allows a token and the budget does not.
#[unsafe(no_mangle)]
pub extern "C" fn needle_matcher_budget_blocks(
    matcher: Option<&Matcher>,
    token: u32,
    out: Out<'_, bool>,
) -> Status {
    give(out, || {
        let matcher = needed(matcher, "matcher")?;
        Ok(matcher.budget_blocks(known(matcher.constraint().vocab(), token)?))
    })
}

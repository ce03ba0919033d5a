//! Vocabularies.

use needle_runtime::{MatchError, Vocab};

use crate::arguments::{Bytes, New, Out, copy_out, create, give, needed, slice};
use crate::status::{Result, Status, guard};

/// Makes a vocabulary of each token's bytes, in id order, and the ids that end an answer. A special
/// token has no bytes. Make one for each model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn needle_vocab_new(
    tokens: *const Bytes<'_>,
    token_count: usize,
    end_ids: *const u32,
    end_count: usize,
    out: New<'_, Vocab>,
) -> Status {
    create(out, || {
        // SAFETY: The caller's promise.
        let (tokens, end_ids) = unsafe {
            (slice(tokens, token_count, "tokens")?, slice(end_ids, end_count, "end_ids")?)
        };
        let tokens = tokens.iter().map(|token| token.bytes("tokens"));
        let tokens = tokens.collect::<Result<Vec<_>>>()?;
        Ok(Vocab::new(tokens.into_iter().map(|token| Some(token.to_vec())), end_ids)?)
    })
}

/// Frees a vocabulary.
#[unsafe(no_mangle)]
pub extern "C" fn needle_vocab_free(vocab: Option<Box<Vocab>>) {
    drop(vocab);
}

/// How many tokens there are, special ones included.
#[unsafe(no_mangle)]
pub extern "C" fn needle_vocab_len(vocab: Option<&Vocab>, out: Out<'_, usize>) -> Status {
    give(out, || Ok(needed(vocab, "vocab")?.len()))
}

/// How many 32-bit words a mask has.
#[unsafe(no_mangle)]
pub extern "C" fn needle_vocab_mask_words(vocab: Option<&Vocab>, out: Out<'_, usize>) -> Status {
    give(out, || Ok(needed(vocab, "vocab")?.mask_words()))
}

/// A token's bytes, which last as long as `vocab`. A special token or an end token has none.
#[unsafe(no_mangle)]
pub extern "C" fn needle_vocab_token<'a>(
    vocab: Option<&'a Vocab>,
    token: u32,
    out: Out<'_, Bytes<'a>>,
) -> Status {
    give(out, || {
        let vocab = needed(vocab, "vocab")?;
        Ok(Bytes::new(vocab.token(known(vocab, token)?)))
    })
}

/// The tokens that end an answer, in order. `len` is set also if they do not fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn needle_vocab_end_ids(
    vocab: Option<&Vocab>,
    ids: *mut u32,
    capacity: usize,
    len: Out<'_, usize>,
) -> Status {
    // SAFETY: The caller's promise.
    guard(|| unsafe { copy_out(needed(vocab, "vocab")?.end_ids(), (ids, capacity, "ids"), len) })
}

pub(crate) fn known(vocab: &Vocab, token: u32) -> Result<u32> {
    let len = vocab.len();
    if (token as usize) < len {
        Ok(token)
    } else {
        Err(MatchError::UnknownToken { token, len }.into())
    }
}

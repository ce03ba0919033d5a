//! Text that the model need not be asked for.

use std::ffi::{c_char, c_void};

use needle_runtime::Matcher;

use crate::arguments::{Bytes, Out, copy_out, needed};
use crate::status::{Status, guard};

/// Splits `text` as the model's tokenizer does, with no start token and no space put before it.
/// `tokens` has room for `text.len`. It returns how many it wrote, or 0 if it cannot, and must not
/// throw or change the matcher.
pub type Encoder =
    unsafe extern "C" fn(context: *mut c_void, text: Bytes<'_>, tokens: *mut u32) -> usize;

/// The bytes that every way on starts with, such as a key and its punctuation. None is consumed.
/// `len` is set also if they do not fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn needle_matcher_forced_bytes(
    matcher: Option<&Matcher>,
    bytes: *mut c_char,
    capacity: usize,
    len: Out<'_, usize>,
) -> Status {
    guard(|| {
        let forced = Vec::from_iter(needed(matcher, "matcher")?.forced_bytes());
        // SAFETY: The caller's promise.
        unsafe { copy_out(&forced, (bytes.cast(), capacity, "bytes"), len) }
    })
}

/// The tokens up to the model's next choice, without a tail that a longer token could span. None
/// is consumed. `encode` is called with `context`; where it is null or does not spell the text, each
/// token is the longest that fits. `len` is set also if they do not fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn needle_matcher_forced_tokens(
    matcher: Option<&Matcher>,
    encode: Option<Encoder>,
    context: *mut c_void,
    tokens: *mut u32,
    capacity: usize,
    len: Out<'_, usize>,
) -> Status {
    guard(|| {
        let forced = needed(matcher, "matcher")?.forced_tokens_with(|text| {
            let Some(encode) = encode else { return Vec::new() };
            let mut encoded = vec![0; text.len()];
            // SAFETY: It has the room that an encoder is promised.
            let count = unsafe { encode(context, Bytes::new(Some(text)), encoded.as_mut_ptr()) };
            encoded.truncate(count);
            encoded
        });
        // SAFETY: The caller's promise.
        unsafe { copy_out(&forced, (tokens, capacity, "tokens"), len) }
    })
}

//! Following a document.

use needle_runtime::Matcher;

use crate::arguments::{Bytes, New, Out, create, give, needed, slice};
use crate::status::{Status, guard};

/// Makes a matcher at the same place, which goes on by itself.
#[unsafe(no_mangle)]
pub extern "C" fn needle_matcher_fork(matcher: Option<&Matcher>, out: New<'_, Matcher>) -> Status {
    create(out, || needed(matcher, "matcher").cloned())
}

/// Frees a matcher.
#[unsafe(no_mangle)]
pub extern "C" fn needle_matcher_free(matcher: Option<Box<Matcher>>) {
    drop(matcher);
}

/// Consumes a token.
#[unsafe(no_mangle)]
pub extern "C" fn needle_matcher_advance(matcher: Option<&mut Matcher>, token: u32) -> Status {
    guard(|| Ok(needed(matcher, "matcher")?.advance(token)?))
}

/// Consumes text, such as an answer that the prompt has begun. It does not count against the
/// budget, and a rollback does not reach past it.
#[unsafe(no_mangle)]
pub extern "C" fn needle_matcher_advance_bytes(
    matcher: Option<&mut Matcher>,
    bytes: Bytes<'_>,
) -> Status {
    guard(|| Ok(needed(matcher, "matcher")?.advance_bytes(bytes.bytes("bytes")?)?))
}

/// Takes back the last `count` tokens, end tokens among them, and returns them to the budget.
#[unsafe(no_mangle)]
pub extern "C" fn needle_matcher_rollback(matcher: Option<&mut Matcher>, count: usize) -> Status {
    guard(|| Ok(needed(matcher, "matcher")?.rollback(count)?))
}

/// Sets how many tokens a rollback can take back, from the next one on. The default is 64.
#[unsafe(no_mangle)]
pub extern "C" fn needle_matcher_set_rollback_window(
    matcher: Option<&mut Matcher>,
    tokens: usize,
) -> Status {
    guard(|| needed(matcher, "matcher").map(|matcher| matcher.set_rollback_window(tokens)))
}

/// How many of a draft's first tokens are allowed, one after the other. None is consumed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn needle_matcher_check_draft(
    matcher: Option<&Matcher>,
    tokens: *const u32,
    token_count: usize,
    out: Out<'_, usize>,
) -> Status {
    give(out, || {
        // SAFETY: The caller's promise.
        let tokens = unsafe { slice(tokens, token_count, "tokens") }?;
        Ok(needed(matcher, "matcher")?.check_draft(tokens))
    })
}

/// Whether the document is valid as it stands: an end token is allowed, or has been consumed.
#[unsafe(no_mangle)]
pub extern "C" fn needle_matcher_is_complete(
    matcher: Option<&Matcher>,
    out: Out<'_, bool>,
) -> Status {
    give(out, || needed(matcher, "matcher").map(Matcher::is_complete))
}

/// Whether an end token has been consumed.
#[unsafe(no_mangle)]
pub extern "C" fn needle_matcher_has_ended(
    matcher: Option<&Matcher>,
    out: Out<'_, bool>,
) -> Status {
    give(out, || needed(matcher, "matcher").map(Matcher::has_ended))
}

/// Makes the masks steer the document to a valid end within `tokens` more, not counting the end
/// token.
#[unsafe(no_mangle)]
pub extern "C" fn needle_matcher_set_budget(
    matcher: Option<&mut Matcher>,
    tokens: usize,
) -> Status {
    guard(|| Ok(needed(matcher, "matcher")?.set_budget(tokens)?))
}

/// The least budget that is accepted now.
#[unsafe(no_mangle)]
pub extern "C" fn needle_matcher_min_budget(
    matcher: Option<&Matcher>,
    out: Out<'_, usize>,
) -> Status {
    give(out, || needed(matcher, "matcher").map(Matcher::min_budget))
}

/// Lets a format's reasoning run for `tokens` in all. Each further token must bring its end nearer.
#[unsafe(no_mangle)]
pub extern "C" fn needle_matcher_set_reasoning_budget(
    matcher: Option<&mut Matcher>,
    tokens: usize,
) -> Status {
    guard(|| needed(matcher, "matcher").map(|matcher| matcher.set_reasoning_budget(tokens)))
}

/// Whether the next token goes on with a format's reasoning, or ends it.
#[unsafe(no_mangle)]
pub extern "C" fn needle_matcher_is_reasoning(
    matcher: Option<&Matcher>,
    out: Out<'_, bool>,
) -> Status {
    give(out, || needed(matcher, "matcher").map(Matcher::is_reasoning))
}

/// Makes the tool of this index unreachable for the rest of the reply.
#[unsafe(no_mangle)]
pub extern "C" fn needle_matcher_forbid_tool(matcher: Option<&mut Matcher>, tool: usize) -> Status {
    guard(|| Ok(needed(matcher, "matcher")?.forbid_tool(tool)?))
}

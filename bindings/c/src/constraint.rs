//! Constraints, and the matchers that they hand out.

use needle_runtime::{Constraint, Matcher, Vocab};

use crate::arguments::{New, Out, create, give, needed, one_of, slice};
use crate::status::{Status, guard};

/// Frees a constraint that `needle_grammar_bind` made.
#[unsafe(no_mangle)]
pub extern "C" fn needle_constraint_free(constraint: Option<Box<Constraint>>) {
    drop(constraint);
}

/// The tokens that the masks are for. They belong to `constraint`.
#[unsafe(no_mangle)]
pub extern "C" fn needle_constraint_vocab<'a>(
    constraint: Option<&'a Constraint>,
    out: Out<'_, &'a Vocab>,
) -> Status {
    give(out, || Ok(needed(constraint, "constraint")?.vocab()))
}

/// Confirms that the masks are for `vocab`, as baked ones may not be.
#[unsafe(no_mangle)]
pub extern "C" fn needle_constraint_check_vocab(
    constraint: Option<&Constraint>,
    vocab: Option<&Vocab>,
) -> Status {
    guard(|| Ok(needed(constraint, "constraint")?.check_vocab(needed(vocab, "vocab")?)?))
}

/// Makes a matcher at the start of a document.
#[unsafe(no_mangle)]
pub extern "C" fn needle_matcher_new(
    constraint: Option<&Constraint>,
    out: New<'_, Matcher>,
) -> Status {
    create(out, || Ok(needed(constraint, "constraint")?.matcher()))
}

/// Any calls or none, and a plain answer if the style has one.
pub const NEEDLE_CHOICE_AUTO: u32 = 0;
/// Any calls or none, and no plain answer.
pub const NEEDLE_CHOICE_WITHOUT_ANSWER: u32 = 1;
/// At least one call, and no plain answer.
pub const NEEDLE_CHOICE_REQUIRED: u32 = 2;

/// Which calls one reply may make. All zeros allows any.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ToolChoice {
    /// A `NEEDLE_CHOICE_` constant.
    pub mode: u32,
    /// The indices of the tools that may be called, or null for all.
    pub tools: *const usize,
    /// How many indices there are.
    pub tool_count: usize,
    /// Whether `max_calls` holds.
    pub has_max_calls: bool,
    /// The most calls in the reply.
    pub max_calls: usize,
}

/// Makes a matcher for a reply that calls only as `choice` says. It builds no mask.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn needle_matcher_for_tools(
    constraint: Option<&Constraint>,
    choice: Option<&ToolChoice>,
    out: New<'_, Matcher>,
) -> Status {
    use needle_runtime::ToolChoice as Choice;
    create(out, || {
        let given = needed(choice, "choice")?;
        let modes = [Choice::auto(), Choice::auto().without_answer(), Choice::required()];
        let mut choice = one_of(modes, given.mode, "mode")?;
        // SAFETY: The caller's promise.
        let tools = unsafe { slice(given.tools, given.tool_count, "tools") }?;
        if !given.tools.is_null() {
            choice = choice.among(tools.iter().copied());
        }
        if given.has_max_calls {
            choice = choice.at_most(given.max_calls);
        }
        Ok(needed(constraint, "constraint")?.matcher_for(&choice)?)
    })
}

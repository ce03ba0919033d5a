//! Grammars, and their policy.

use needle_runtime::{Constraint, Grammar, Spacing, Vocab};

use crate::arguments::{Bytes, New, create, needed, one_of};
use crate::status::{Result, Status, guard};

/// At most one space wherever JSON allows whitespace.
pub const NEEDLE_SPACING_FLEXIBLE: u32 = 0;
/// Always `", "` and `": "`, and no other space.
pub const NEEDLE_SPACING_SPACED: u32 = 1;
/// No space.
pub const NEEDLE_SPACING_COMPACT: u32 = 2;

/// Which of a schema's valid documents a matcher generates. All zeros is the default.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Policy {
    /// A `NEEDLE_SPACING_` constant.
    pub spacing: u32,
    /// Keys may come in any order.
    pub any_order: bool,
    /// Undeclared keys may stand wherever the schema does not forbid them.
    pub extra_keys: bool,
}

impl Policy {
    pub(crate) fn spacing(self) -> Result<Spacing> {
        one_of([Spacing::Flexible, Spacing::Spaced, Spacing::Compact], self.spacing, "spacing")
    }

    pub(crate) fn read(self) -> Result<needle_runtime::Policy> {
        let policy = needle_runtime::Policy::new().spacing(self.spacing()?);
        Ok(policy.any_order(self.any_order).extra_keys(self.extra_keys))
    }
}

/// The same grammar under another policy.
#[unsafe(no_mangle)]
pub extern "C" fn needle_grammar_with_policy(
    grammar: Option<&Grammar>,
    policy: Option<&Policy>,
    out: New<'_, Grammar>,
) -> Status {
    create(out, || {
        Ok(needed(grammar, "grammar")?.clone().with_policy(needed(policy, "policy")?.read()?))
    })
}

/// Frees a grammar.
#[unsafe(no_mangle)]
pub extern "C" fn needle_grammar_free(grammar: Option<Box<Grammar>>) {
    drop(grammar);
}

/// Checks a document in any spelling, whatever the policy.
#[unsafe(no_mangle)]
pub extern "C" fn needle_grammar_validate(grammar: Option<&Grammar>, text: Bytes<'_>) -> Status {
    guard(|| Ok(needed(grammar, "grammar")?.validate(text.text("text")?)?))
}

/// Builds the token masks for a vocabulary. Do this once, and make a matcher for each document.
#[unsafe(no_mangle)]
pub extern "C" fn needle_grammar_bind(
    grammar: Option<&Grammar>,
    vocab: Option<&Vocab>,
    out: New<'_, Constraint>,
) -> Status {
    create(out, || Ok(needed(grammar, "grammar")?.bind(needed(vocab, "vocab")?)?))
}

//! What can start each value and key: which segments of tails, and which digit tokens.
//!
//! A segment such as `{"` or `""` means the same wherever its value stands, so the matcher need not
//! try it against the stack at each step.

use bytemuck::{Pod, Zeroable};

use crate::table::{Span, tables};

/// One word of each of three sets of nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Verdicts {
    pub fit: u32,
    /// Those that complete the value or key, so that what follows depends on the stack.
    pub end: u32,
    /// Those whose byte is not part of the value, and is the first to show that it has ended.
    pub past: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Start {
    /// Where its verdicts begin.
    pub verdicts: u32,
    /// The most bytes that the value needs to end, after a segment that fits.
    pub most_bytes: u32,
}

tables! {
    pub struct StartTables {
        /// By value.
        values: Start,
        /// By text, for those that are keys: where its verdicts begin.
        keys: u32,
        verdicts: Verdicts,
        /// By number, without a space and with one: the runs of digit tokens that can start it.
        numbers: [Span; 2],
        digit_runs: Span,
    }
}

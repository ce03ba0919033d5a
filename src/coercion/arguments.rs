//! What the checks of tool calls take from this module for one argument.

use std::ops::Range;

use super::families::Family;
use super::rule::Rule;
use super::text::Text;
use crate::Json;
use crate::extract::description::Document;
use crate::ground::Evidence;

/// Returns where `evidence` names the currency `name` by its code, its symbol or its noun.
pub(crate) fn find_currency_spans(name: &str, evidence: &Evidence) -> Vec<Range<usize>> {
    let codes = Family::Currency.parse_members(&name.into());
    if codes.is_empty() {
        return Vec::new();
    }
    let mut mentions = Family::Currency.find_mentions(&Text::new(evidence, &[]));
    mentions.retain(|mention| mention.members.iter().any(|code| codes.contains(code)));
    mentions.into_iter().map(|mention| mention.span).collect()
}

/// Describes the constraint of `schema`, a part of `root`, that `value` breaks.
pub(crate) fn describe_broken_constraint(
    root: &Json,
    schema: &Json,
    value: &Json,
) -> Option<String> {
    Rule::new(Document(root), schema).describe_failure(value)
}

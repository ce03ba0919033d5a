//! Detects coercion: the text states a value that the schema forbids, and the answer has another
//! value or none.
//!
//! The check runs after decoding and needs no model. `slots` walks the answer beside its schema, and
//! `locations` finds each value in the text. `numbers`, `choices` and `lengths` then look for
//! *rivals*: stated values that a field's `rule` rejects. `label` scores how closely the words around
//! a rival match the field.

#[cfg(feature = "tools")]
mod arguments;
mod choices;
mod families;
mod label;
mod lengths;
mod locations;
mod numbers;
mod rule;
mod slots;
mod stated_numbers;
#[cfg(test)]
mod tests;
mod text;

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fmt;
use std::ops::Range;

use crate::Json;
use crate::error::format_path;
use crate::ground::Evidence;
#[cfg(feature = "tools")]
pub(crate) use arguments::{describe_broken_constraint, find_currency_spans};
use locations::Locations;
pub(crate) use slots::Step;
use slots::{Answer, Slot};
use text::Text;

/// A value that the text states and the schema forbids, such as 12 guests under a maximum of 8.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Violation {
    /// The field, such as `items[2].price`. It is empty for the root.
    pub path: String,
    /// The value as the text writes it.
    pub stated: String,
    /// The byte range of `stated` in the text.
    pub span: Range<usize>,
    /// What the schema requires, such as `at most 8` or `an integer`.
    pub constraint: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Violation { stated, constraint, .. } = self;
        let field = format_path(&self.path);
        write!(
            formatter,
            "the text states {stated} for {field}, but the schema requires {constraint}"
        )
    }
}

/// How strongly the text ties a rival to a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Strength {
    /// A violation only if a model prefers the rival.
    Possible,
    /// A violation unless a model rejects the rival.
    Likely,
    /// A violation regardless of a model.
    Certain,
}

/// A stated value that a field's schema forbids, and that may be meant for that field.
#[derive(Clone, Debug)]
pub(crate) struct Rival {
    pub violation: Violation,
    pub strength: Strength,
    /// The path of the field as keys and indices.
    pub steps: Vec<Step>,
    /// The value that an unconstrained answer would have, where it is a scalar.
    pub value: Option<Json>,
    /// Orders rivals of equal strength.
    label_score: u32,
}

/// The inputs that each search for rivals reads.
struct Search<'a> {
    text: &'a Text<'a>,
    answer: &'a Answer<'a>,
    locations: &'a Locations,
}

impl Search<'_> {
    fn build_rival(
        &self,
        slot: &Slot<'_>,
        span: Range<usize>,
        constraint: String,
        strength: Strength,
    ) -> Rival {
        let stated = self.text.source[span.clone()].to_owned();
        let violation = Violation { path: slot.path.clone(), stated, span, constraint };
        Rival { violation, strength, steps: slot.steps.clone(), value: None, label_score: 0 }
    }
}

/// Returns the values that `evidence` states for fields of `value`, and that `schema` forbids.
///
/// `value` need not be valid, and is null if there is no answer. `unsupported_paths` are the values
/// in it that have no evidence. `claimed_spans` are bytes of the text that other answers use.
#[cfg(any(feature = "tools", test))]
pub(crate) fn find_violations(
    schema: &Json,
    value: &Json,
    evidence: &Evidence,
    unsupported_paths: &[String],
    claimed_spans: &[Range<usize>],
) -> Vec<Violation> {
    let mut rivals = find_rivals(schema, value, evidence, unsupported_paths, claimed_spans);
    rivals.retain(|rival| rival.strength >= Strength::Likely);
    select_violations(rivals)
}

/// Returns every rival, strongest first. The parameters are those of [`find_violations`].
pub(crate) fn find_rivals(
    schema: &Json,
    value: &Json,
    evidence: &Evidence,
    unsupported_paths: &[String],
    claimed_spans: &[Range<usize>],
) -> Vec<Rival> {
    let answer = Answer::new(schema, value);
    if !answer.fields.iter().any(|field| field.rule.is_constrained()) {
        return Vec::new();
    }
    let text = Text::new(evidence, claimed_spans);
    let locations = Locations::new(&text, &answer, unsupported_paths);
    let search = Search { text: &text, answer: &answer, locations: &locations };
    let mut rivals = search.find_number_rivals();
    rivals.extend(search.find_choice_rivals());
    rivals.extend(search.find_length_rivals());
    rivals.sort_by_key(|rival| Reverse((rival.strength, rival.label_score)));
    rivals
}

/// Keeps the first of `rivals` for each path and for each span, and sorts them by offset.
pub(crate) fn select_violations(rivals: Vec<Rival>) -> Vec<Violation> {
    let (mut paths, mut spans, mut violations) = (HashSet::new(), HashSet::new(), Vec::new());
    for Rival { violation, .. } in rivals {
        if !paths.contains(&violation.path) && spans.insert(violation.span.clone()) {
            paths.insert(violation.path.clone());
            violations.push(violation);
        }
    }
    violations.sort_by_key(|violation| violation.span.start);
    violations
}

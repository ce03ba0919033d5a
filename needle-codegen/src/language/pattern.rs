//! JSON Schema's `pattern`: the strings in which a regular expression finds a match.

use super::determinize::determinize;
use super::nfa::Nfa;
use super::syntax::{Node, parse};
use super::{Language, LanguageError};

/// A repeat up to this count is cheaper as states than with a counter.
const MAX_UNROLLED: u32 = 8;

impl Language {
    /// The strings in which the ECMA-262 expression `pattern` finds a match.
    pub fn from_pattern(pattern: &str) -> Result<Self, LanguageError> {
        determinize(&Nfa::search(&parse(pattern)?)?)
    }
}

/// A language, and a least and greatest length, that together allow just what `pattern` does.
///
/// Where the length of the string fixes the count of a long repeat, as in `^[a-z][a-z0-9]{0,254}$`,
/// the count moves into the lengths. Any other pattern comes with the lengths `0` and `None`.
pub fn pattern_with_lengths(pattern: &str) -> Result<(Language, u32, Option<u32>), LanguageError> {
    let mut node = parse(pattern)?;
    let (min, max) = take_count(&mut node).unwrap_or((0, None));
    Ok((determinize(&Nfa::search(&node)?)?, min, max))
}

/// Replaces the count of one repeat by `*`, if the returned lengths say the same.
fn take_count(node: &mut Node) -> Option<(u32, Option<u32>)> {
    let Node::Sequence(items) = node else { return None };
    let is_assertion = |item: &&Node| width(item) == Some(0);
    let from_start = items.iter().take_while(is_assertion).any(|item| matches!(item, Node::Start));
    let to_end = items.iter().rev().take_while(is_assertion).any(|item| matches!(item, Node::End));
    if !from_start || !to_end {
        return None;
    }
    let repeats = items.iter().enumerate().filter_map(|(index, node)| match *node {
        Node::Repeat { ref item, min, max } if width(item) == Some(1) => {
            Some((max != Some(min), max.unwrap_or(min), index))
        }
        _ => None,
    });
    let (_, _, chosen) = repeats.max().filter(|&(_, count, _)| count > MAX_UNROLLED)?;
    let fixed = total_width(&items[..chosen])?.checked_add(total_width(&items[chosen + 1..])?)?;
    let Node::Repeat { min, max, .. } = &mut items[chosen] else { return None };
    let lengths = (min.checked_add(fixed)?, max.map(|max| max.saturating_add(fixed)));
    (*min, *max) = (0, None);
    Some(lengths)
}

/// The number of characters in a match, if all matches have the same.
fn width(node: &Node) -> Option<u32> {
    match node {
        Node::Char(_) => Some(1),
        Node::Sequence(items) => total_width(items),
        Node::Choice(branches) => {
            branches.iter().map(width).reduce(|a, b| a.filter(|_| a == b)).flatten()
        }
        Node::Repeat { item, min, max } if *max == Some(*min) => width(item)?.checked_mul(*min),
        Node::Repeat { .. } => None,
        Node::Start | Node::End | Node::WordBoundary { .. } | Node::Look { .. } => Some(0),
    }
}

fn total_width(items: &[Node]) -> Option<u32> {
    items.iter().try_fold(0u32, |sum, item| sum.checked_add(width(item)?))
}

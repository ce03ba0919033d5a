//! Finds where a query rules out a tool or one of a call's values.

use std::collections::HashSet;
use std::ops::Range;

use super::arguments::{Argument, ArgumentTree};
use super::source::tokenize;
use crate::ground::{self, Evidence, Reason};
use crate::tools::Tool;
use crate::tools::words::{Word, stems, words};
use crate::words::is_exclusion_name;
use crate::{Json, ReadError};

/// The negated bytes of `query` that rule out `tool` itself, or else one of its `arguments`.
pub(super) fn find_negation(
    tool: &Tool,
    arguments: &ArgumentTree<'_>,
    query: &Evidence,
) -> Result<Option<Range<usize>>, ReadError> {
    let Some(first_negation) = query.negated().first() else { return Ok(None) };
    let arguments_json = &arguments.render().to_string();
    let words = Vec::from_iter(words(query.text()));
    let is_affirmed = |word: &&Word| !query.is_negated(word.span.start);
    let affirmed: HashSet<_> = words.iter().filter(is_affirmed).map(|word| &word.stem).collect();
    let find_only_negated = |stems: &HashSet<String>| {
        let is_match = |word: &&Word| stems.contains(&word.stem) && !affirmed.contains(&word.stem);
        let word = words.iter().find(is_match)?;
        query.negated().iter().find(|span| span.contains(&word.span.start))
    };
    let (name, description) = (stems(tool.name()), stems(tool.description()));
    let is_named = affirmed.iter().any(|&stem| name.contains(stem) || description.contains(stem));
    let of_tool =
        find_only_negated(&name).or(find_only_negated(&description).filter(|_| !is_named));

    let ungrounded = ground::check(tool.grammar(), arguments_json, [query])?.ungrounded;
    let has_negated_value = ungrounded.iter().any(|value| {
        value.reason == Reason::Negated
            && !arguments
                .leaves
                .iter()
                .any(|leaf| leaf.path == value.path && may_be_negated(tool, leaf))
    });
    let of_value = has_negated_value
        .then(|| find_only_negated(&stems(arguments_json)).unwrap_or(first_negation));
    Ok(of_tool.filter(|_| !is_exclusion_name(tool.name())).or(of_value).cloned())
}

/// Whether `argument` names what is to be left out, or has the negation in its own text, as the title
/// "login doesn't work" does.
pub(super) fn may_be_negated(tool: &Tool, argument: &Argument<'_>) -> bool {
    let has_negation = matches!(&argument.value, Json::String(text)
        if tokenize(text).iter().skip(1).any(|token| token.is_in("not t never cannot")));
    has_negation || is_exclusion_name(tool.name()) || is_exclusion_name(&argument.path)
}

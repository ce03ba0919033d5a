//! Tells a reply that gives a missing argument from a refusal or a new query.

use super::corrections::find_withdrawal;
use super::segments::{Mood, Segment, split_segments};
use super::source::{Source, Token, is_function_word, match_phrase, tokenize};
use super::verbs::{Classes, Operation, classify_imperative};
use crate::ground::Evidence;
use crate::tools::Tool;
use crate::tools::words::keys;

/// A reply that starts with one of these gives no value.
const REFUSALS: &str = "no thanks,no thank you,cancel,stop,nothing,thanks,thank you,bye,\
    never mind,forget,don t,do not,i don t,i do not,not sure,not now,hello,hi,wait,hold on,abort,nah,quit,exit";

/// Whether `text` can answer a question about a missing argument of `tool`. A refusal, a question of the
/// user's own, and a request for anything else cannot.
pub(in crate::tools) fn is_reply(text: &Evidence, tool: &Tool, catalogue: &[Tool]) -> bool {
    let source = Source::new(text);
    let is_refusal = match_phrase(&source.tokens, REFUSALS).is_some();
    let operation = Operation::new(tool);
    let is_other_request = |segment: &Segment| {
        let tokens = &source.tokens[segment.token_range.clone()];
        let names_other_tool = |other: &Tool| {
            let name = tokenize(&format!("{} {}", other.name(), keys(other).join(" ")));
            let is_distinctive = |word: &&Token| {
                !operation.has_stem(&word.stem)
                    && !is_function_word(&word.text)
                    && !classify_imperative(word).intersects(Classes::GENERIC)
            };
            name.iter()
                .filter(is_distinctive)
                .any(|word| tokens.iter().any(|token| token.stem == word.stem))
        };
        let verb = segment
            .verb_index
            .filter(|_| tokens.len() > 1)
            .map(|index| classify_imperative(&source.tokens[index]));
        match verb {
            _ if segment.mood == Mood::Question => true,
            Some(classes) if !classes.intersects(Classes::GENERIC | operation.classes) => true,
            _ => tokens.len() > 1 && catalogue.iter().any(names_other_tool),
        }
    };
    let is_quotation =
        source.tokens.first().is_some_and(|token| source.is_quoted(token.span.start));
    is_quotation
        || !is_refusal
            && find_withdrawal(&source).is_none()
            && !split_segments(&source, &[]).iter().any(is_other_request)
}

//! Where a text gives the value of a string argument.
//!
//! Standing in the text is not enough: in "Delete that file", `that file` refers to a value and is none.

use std::collections::HashSet;
use std::ops::Range;

use super::abbreviations::find_equivalents;
use super::arguments::Argument;
use super::source::{Source, Token, is_function_word, spans_overlap, tokenize};
use super::support::{Candidate, Lookup};
use super::verbs::classify_imperative;
use crate::Json;
use crate::coercion::find_currency_spans;
use crate::ground::{MentionKind, Standing};

/// Words that point to a thing without naming it.
const REFERENCE_WORDS: &str = "old new last latest previous other same current usual recent thing \
    things stuff please me few name unknown";
/// These are a value only as the text of a message.
const ACKNOWLEDGEMENTS: &str = "yes yeah no nope ok okay sure";
/// The most occurrences of a value in one text that are tried.
const MAX_OCCURRENCES: usize = 16;
/// The most words of a reply that is taken whole as the missing value.
const MAX_REPLY_WORDS: usize = 8;

impl Lookup<'_> {
    /// `located` is where the grounding check found the value in `source`.
    pub(super) fn find_strings(
        &self,
        argument: &Argument<'_>,
        source: &Source<'_>,
        located: Option<&Range<usize>>,
    ) -> Vec<Candidate> {
        let mut candidates = Vec::from_iter(self.read_reply(source));
        let Json::String(text) = &argument.value else { return candidates };
        let build_candidate = |text: &str, span, is_decisive| Candidate {
            values: vec![text.into()],
            span,
            is_decisive,
        };
        let spans = match located {
            // In "A chemist heats substance A" only the later occurrence is the value.
            Some(span) => {
                let exact =
                    source.text().match_indices(text).map(|(start, _)| start..start + text.len());
                let is_whole = |span: &Range<usize>| {
                    !source.text()[..span.start].ends_with(char::is_alphanumeric)
                        && !source.text()[span.end..].starts_with(char::is_alphanumeric)
                        && !source.evidence.is_negated(span.start)
                };
                let later = exact.filter(is_whole).take(MAX_OCCURRENCES);
                [span.clone()].into_iter().chain(later).collect()
            }
            // A search may add terms of its own to the user's.
            None if !self.operation.is_action
                && argument.has_key_word("query q search keywords") =>
            {
                let mut spans = find_rewordings(text, source);
                let words = tokenize(text);
                let found = words
                    .iter()
                    .filter(|word| !is_function_word(&word.text))
                    .map(|word| find_content_words(&word.text, source));
                let found: Vec<_> = found.collect();
                if 2 * found.iter().flatten().count() > found.len() {
                    spans.extend(found.into_iter().flatten());
                }
                spans
            }
            None => find_rewordings(text, source),
        };
        let mut spans =
            spans.into_iter().filter(|span| self.is_value(argument, text, source, span)).peekable();
        // Of "Paris, France" the user may have given only "Paris".
        if spans.peek().is_none()
            && candidates.is_empty()
            && let Some((head, qualifier)) = text.split_once(", ")
            && qualifier.split(' ').all(|word| word.starts_with(char::is_uppercase))
        {
            let spans = find_rewordings(head, source).into_iter();
            let spans = spans.filter(|span| self.is_value(argument, head, source, span));
            candidates.extend(spans.map(|span| build_candidate(head, span, true)));
        }
        candidates.extend(spans.map(|span| build_candidate(text, span, false)));
        candidates
    }

    /// The whole of a short reply to a question about a missing argument.
    fn read_reply(&self, source: &Source<'_>) -> Option<Candidate> {
        let start = self.reply_start?;
        let reply = source.text()[start..]
            .trim()
            .trim_end_matches(['.', '!'])
            .trim_matches(['"', '“', '”']);
        let tokens = tokenize(reply);
        let is_bare = reply.split_whitespace().count() <= MAX_REPLY_WORDS
            && tokens.first().is_some_and(|first| !is_function_word(&first.text))
            && !tokens
                .iter()
                .all(|token| token.is_in(REFERENCE_WORDS) || token.is_in(ACKNOWLEDGEMENTS));
        is_bare.then(|| Candidate {
            values: vec![reply.into()],
            span: start..source.text().len(),
            is_decisive: true,
        })
    }

    /// Whether `text`, which `source` has at `span`, names a value for `argument`.
    fn is_value(
        &self,
        argument: &Argument<'_>,
        text: &str,
        source: &Source<'_>,
        span: &Range<usize>,
    ) -> bool {
        // `/var/log` is not given by "/var/log/old.log", nor `api` by "api-staging".
        let joiners = if self.operation.is_action { "/\\._-" } else { "/\\._" };
        let is_joined = |rest: &mut dyn Iterator<Item = char>| {
            rest.next().is_some_and(|char| joiners.contains(char))
                && rest.next().is_some_and(char::is_alphanumeric)
        };
        let (before, after) = (&source.text()[..span.start], &source.text()[span.end..]);
        let is_path_suffix = text.starts_with('/')
            && before.ends_with(|char: char| char.is_alphanumeric() || "~.".contains(char));
        if is_path_suffix || is_joined(&mut before.chars().rev()) || is_joined(&mut after.chars()) {
            return false;
        }
        let token_range = source.get_token_range(span);
        let previous = token_range.start.checked_sub(1).map(|index| &source.tokens[index]);
        if source.is_quoted(span.start)
            || previous.is_some_and(|token| token.is_in("called named titled"))
        {
            return true;
        }
        let tokens = &source.tokens[token_range.clone()];
        // "200 copies of flyer.pdf" has another argument's value in it.
        let is_sibling_value = |pair: &[Token]| {
            pair[0].text.starts_with(char::is_numeric)
                && self
                    .siblings
                    .iter()
                    .any(|sibling| sibling.value == Json::Null && sibling.has_key_stem(&pair[1]))
        };
        if tokens.get(..2).is_some_and(is_sibling_value) {
            return false;
        }
        let starts_sentence = token_range.start == 0
            || source.get_gap_before(token_range.start).contains(['.', '?', '!', '\n']);
        let is_plain =
            source.text()[span.clone()].chars().all(|char| char.is_alphabetic() || char == ' ');
        // "IT" and "The Who" are names.
        let is_name = source.text()[span.clone()]
            .chars()
            .skip(starts_sentence.into())
            .any(char::is_uppercase)
            && !tokens.iter().any(|token| token.text == "i");
        let is_reference = |token: &Token| {
            is_function_word(&token.text)
                || token.is_in(REFERENCE_WORDS)
                || token.is_in(ACKNOWLEDGEMENTS)
                    && (self.is_in_reply(span)
                        || !argument.has_key_word("body text message content"))
                || argument.has_key_stem(token)
                || self.operation.name_stems.contains(&token.stem)
        };
        if is_plain && !is_name && tokens.iter().all(is_reference) {
            return false;
        }
        // A model with nothing to write copies the request.
        let is_request = starts_sentence
            && tokens.len() > 1
            && !classify_imperative(&tokens[0]).is_empty()
            && self.operation.stems.contains(&tokens[0].stem);
        if is_request && self.operation.is_action {
            return false;
        }
        !argument.is_identifier()
            || self.is_in_reply(span)
            || is_identifier(argument, text, source, span)
    }
}

/// Whether `text` can be an id. A description such as "3pm meeting" cannot.
fn is_identifier(
    argument: &Argument<'_>,
    text: &str,
    source: &Source<'_>,
    span: &Range<usize>,
) -> bool {
    let is_moment = source.evidence.mentions().iter().any(|mention| {
        matches!(mention.kind, MentionKind::Time | MentionKind::MonthDay)
            && mention.standing == Standing::Stated
            && mention.span.len() >= span.len()
            && spans_overlap(&mention.span, span)
    });
    let is_word = |word: &str| word.chars().all(char::is_lowercase);
    let follows_determiner = source.tokens[..source.get_token_range(span).start]
        .last()
        .is_some_and(|token| token.is_in(super::source::DETERMINERS));
    let is_labelled =
        source.get_token_after(span).is_some_and(|token| argument.has_key_stem(token));
    let is_description = match text.contains(' ') {
        true => text.split(' ').any(is_word),
        false => is_word(text) && follows_determiner && !is_labelled,
    };
    !is_moment && !is_description
}

/// Where `source` has `text` in other words: abbreviated, inflected or in another order.
fn find_rewordings(text: &str, source: &Source<'_>) -> Vec<Range<usize>> {
    let mut spans = find_equivalents(text, source, false);
    spans.extend(find_currency_spans(text, source.evidence));
    spans.extend(find_content_words(text, source));
    spans.retain(|span| !source.evidence.is_negated(span.start));
    spans
}

/// The bytes of `source` from the first to the last content word of `text`, if it has them all. Digits
/// and symbols carry meaning that stems lose, so each word that has one must stand there as written.
fn find_content_words(text: &str, source: &Source<'_>) -> Option<Range<usize>> {
    let trim_word = |word| str::trim_end_matches(word, [',', '.', '!', '?', ':', ';']);
    let source_words: HashSet<_> = source.text().split_whitespace().map(trim_word).collect();
    let is_prose =
        |word: &str| word.chars().all(|char| char.is_alphabetic() || "'’".contains(char));
    let words: Vec<_> = text.split_whitespace().map(trim_word).collect();
    if !words.iter().all(|word| is_prose(word) || source_words.contains(word)) {
        return None;
    }
    let mut span: Option<Range<usize>> = None;
    for word in tokenize(text).iter().filter(|word| !is_function_word(&word.text)) {
        let is_match = |token: &&Token| token.stem == word.stem;
        let following =
            &source.tokens[span.as_ref().map_or(0, |span| source.get_token_range(span).end)..];
        let token =
            following.iter().find(is_match).or_else(|| source.tokens.iter().find(is_match))?;
        // A single letter before a symbol, as in "A+", is another value.
        if source.text()[token.span.end..].starts_with(['+', '#', '@'])
            && !text.contains(['+', '#', '@'])
        {
            return None;
        }
        span = Some(span.map_or(token.span.clone(), |span| {
            span.start.min(token.span.start)..span.end.max(token.span.end)
        }));
    }
    // A rewording that drops a negation means the opposite.
    let is_negation = |token: &Token| token.is_in("not no never t");
    let span = span?;
    let drops_negation = source.tokens[source.get_token_range(&span)].iter().any(is_negation)
        && !tokenize(text).iter().any(is_negation);
    (!drops_negation).then_some(span)
}

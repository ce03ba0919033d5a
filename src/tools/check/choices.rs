//! The values that a text gives for an enum or a boolean argument.

use std::collections::HashSet;
use std::ops::Range;

use super::abbreviations::find_equivalents;
use super::arguments::Argument;
use super::source::{DETERMINERS, Source, Token, contains_word, is_function_word, tokenize};
use super::support::{Candidate, Lookup};
use super::verbs::{Classes, are_opposites, classify_verb};
use crate::Json;
use crate::coercion::find_currency_spans;
use crate::extract::description::choices;
use crate::words::is_exclusion_name;

const ON_WORDS: &str = "on enable enabled activate active start resume true yes";
const OFF_WORDS: &str = "off out disable disabled deactivate inactive stop kill false";
/// The ends of common two-valued states and scales, each as a group of synonyms.
const SYNONYMS: [&str; 16] = [
    ON_WORDS,
    OFF_WORDS,
    "open raise up",
    "close closed shut lower down",
    "up increase raise louder higher brighter warmer",
    "down decrease lower reduce quieter dimmer cooler",
    "high max maximum full highest urgent",
    "low min minimum lowest",
    "medium normal moderate regular standard",
    "large big",
    "fast quick express rapid",
    "done complete completed finished resolved",
    "heat warm hot",
    "cool cold",
    "annual yearly",
    "buy purchase",
];
/// A flag whose key has only these words and function words is a switch.
const SWITCH_WORDS: &str = "on enable enabled active state status power value turn";
/// These words of a flag's key say nothing of its subject.
const FLAG_WORDS: &str = "include use show enable enabled has allow should need needs";

/// A listed value, and the words that identify it among the others.
struct Choice<'a> {
    value: &'a Json,
    text: &'a str,
    tokens: Vec<Token>,
    meaning: Vec<Token>,
}

impl Lookup<'_> {
    pub(super) fn find_choices(
        &self,
        argument: &Argument<'_>,
        source: &Source<'_>,
    ) -> Vec<Candidate> {
        let listed = choices(&argument.schemas);
        // A long enum is listed only in part.
        let is_unlisted = !listed.iter().any(|(value, _)| **value == argument.value);
        let listed = listed.into_iter().chain(is_unlisted.then_some((&argument.value, None)));
        let listed = listed.filter_map(|(value, meaning)| {
            let Json::String(text) = value else { return None };
            Some(Choice {
                value,
                text,
                tokens: tokenize(text),
                meaning: tokenize(meaning.unwrap_or_default()),
            })
        });
        let listed: Vec<_> = listed.collect();

        let (mut literal, mut implied) = (Vec::new(), Vec::new());
        for choice in &listed {
            let others = listed.iter().filter(|other| other.value != choice.value);
            let shared = others.flat_map(|other| other.tokens.iter().chain(&other.meaning));
            let shared: HashSet<_> = shared.chain(&argument.key).map(|token| &token.stem).collect();
            let build_candidate = |is_decisive| {
                move |span| Candidate { values: vec![choice.value.clone()], span, is_decisive }
            };
            let is_word = choice.text.chars().filter(|char| char.is_alphanumeric()).count() > 1;
            literal.extend(find_literal(choice, source).into_iter().map(build_candidate(is_word)));
            let currencies = find_currency_spans(choice.text, source.evidence);
            implied.extend(currencies.into_iter().map(build_candidate(true)));
            let spans = self.find_implied(choice, &shared, source);
            implied.extend(spans.into_iter().map(build_candidate(false)));
        }
        // The "bedroom" of "master bedroom" is not the choice `bedroom`.
        let mut literal_spans: Vec<_> =
            literal.iter().map(|candidate| candidate.span.clone()).collect();
        literal_spans.sort_by_key(|span| span.start);
        let list_enclosing = |span: Range<usize>| {
            let preceding =
                &literal_spans[..literal_spans.partition_point(|outer| outer.start <= span.start)];
            preceding.iter().rev().take(listed.len()).filter(move |outer| span.end <= outer.end)
        };
        literal.retain(|candidate| {
            list_enclosing(candidate.span.clone()).all(|outer| *outer == candidate.span)
        });
        implied.retain(|candidate| list_enclosing(candidate.span.clone()).next().is_none());
        literal.append(&mut implied);
        literal.retain(|candidate| !source.evidence.is_negated(candidate.span.start));
        literal
    }

    /// Where `source` has a synonym, an abbreviation or a distinctive word of `choice`. The `shared`
    /// stems are those of the key and of the other choices.
    fn find_implied(
        &self,
        choice: &Choice<'_>,
        shared: &HashSet<&String>,
        source: &Source<'_>,
    ) -> Vec<Range<usize>> {
        let is_distinctive =
            |token: &&Token| !shared.contains(&token.stem) && !is_function_word(&token.text);
        // In `living_room` and `credit_card` the first word tells the choices apart.
        let head = choice
            .tokens
            .iter()
            .find(is_distinctive)
            .or(choice.tokens.last().filter(|token| token.is_in("on")));
        let meaning = choice.meaning.iter().filter(is_distinctive);
        let meaning: Vec<_> =
            meaning.filter(|token| !self.operation.stems.contains(&token.stem)).collect();
        let is_match = |index: &usize| {
            let token = &source.tokens[*index];
            let matches_head = head.is_some_and(|head| {
                let (shorter, longer) = match token.text.len() < head.text.len() {
                    true => (token, head),
                    false => (head, token),
                };
                let is_prefix = shorter.text.len() >= 3
                    && longer.text.starts_with(&shorter.text)
                    && !is_function_word(&token.text);
                let is_synonym =
                    SYNONYMS.iter().any(|group| head.is_in(group) && token.is_in(group));
                // "Every day" is `daily`.
                let is_period = head
                    .text
                    .strip_suffix("ly")
                    .is_some_and(|period| period.replace("dai", "day") == token.text);
                // "Electrician" is `electrical`.
                let has_same_root =
                    head.text.get(..7).is_some_and(|root| token.text.starts_with(root));
                token.stem == head.stem || has_same_root || is_prefix || is_synonym || is_period
            });
            (matches_head || meaning.iter().any(|word| word.stem == token.stem))
                && !is_preposition(source, *index)
        };
        let indices = (0..source.tokens.len()).filter(is_match);
        let spans = indices.map(|index| source.tokens[index].span.clone());
        spans.chain(find_equivalents(choice.text, source, true)).collect()
    }

    pub(super) fn find_booleans(
        &self,
        argument: &Argument<'_>,
        source: &Source<'_>,
    ) -> Vec<Candidate> {
        let is_switch = is_switch(argument);
        let is_subject =
            |token: &&Token| !token.is_in(FLAG_WORDS) && !is_function_word(&token.text);
        let key_subject: Vec<_> = argument.key.iter().filter(is_subject).collect();
        let described = argument.description.iter().filter(is_subject);
        let described: Vec<_> =
            described.filter(|token| !self.operation.stems.contains(&token.stem)).collect();
        // In `skip_tests` a negated subject means true.
        let is_inverted =
            is_exclusion_name(&argument.path) || argument.has_key_word("no not non disable");

        let mut candidates = Vec::new();
        for (index, token) in source.tokens.iter().enumerate() {
            let mut add = |values: &[bool], is_decisive| {
                let values = values.iter().map(|&value| Json::Bool(value)).collect();
                candidates.push(Candidate { values, span: token.span.clone(), is_decisive });
            };
            let is_negated = source.evidence.is_negated(token.span.start);
            let polarity = get_polarity(source, index).filter(|_| !is_negated);
            let has_stem =
                |subject: &[&Token], stem: &str| subject.iter().any(|word| word.stem == stem);
            if is_switch {
                polarity.into_iter().for_each(|value| add(&[value], true));
                // "Light the hall" uses the tool's noun as its verb.
                let is_own_verb = self.operation.name_stems.contains(&token.stem)
                    && classify_verb(token).is_empty()
                    && (index == 0 || source.has_pause_before(index))
                    && source
                        .get_token_after(&token.span)
                        .is_some_and(|next| next.is_in(DETERMINERS));
                if is_own_verb && !is_negated {
                    add(&[true], false);
                }
            } else if key_subject.iter().any(|word| are_opposites(word, token)) {
                add(&[is_negated], !is_inverted);
            } else if has_stem(&key_subject, &token.stem) {
                let nearby = index.saturating_sub(3)..source.tokens.len().min(index + 2);
                let is_off = is_negated
                    || source
                        .get_token_before(&token.span)
                        .is_some_and(|token| token.is_in("no non not"))
                    || nearby.into_iter().any(|index| get_polarity(source, index) == Some(false));
                if is_inverted {
                    add(&[true, false], false)
                } else {
                    add(&[!is_off], argument.key.len() == 1)
                }
            } else if has_stem(&described, &token.stem) {
                if is_inverted { add(&[true, false], false) } else { add(&[!is_negated], false) }
            } else if argument.is_required && (polarity.is_some() || token.text == "no") {
                // Whether "on" is true for a flag such as `muted` is for the model to say.
                add(&[true, false], false);
            }
        }
        candidates
    }
}

/// Whether `argument` is a flag such as `on` or `is_enabled`.
pub(super) fn is_switch(argument: &Argument<'_>) -> bool {
    argument.key.iter().all(|token| token.is_in(SWITCH_WORDS) || is_function_word(&token.text))
}

/// Whether `argument` is a boolean, or an enum with a value such as `off` or `close`.
pub(super) fn is_polar(argument: &Argument<'_>) -> bool {
    let is_end =
        |text: &str| SYNONYMS[..6].iter().any(|group| contains_word(group, &text.to_lowercase()));
    match &argument.value {
        Json::String(text) => is_end(text),
        value => matches!(value, Json::Bool(_)),
    }
}

fn get_polarity(source: &Source<'_>, index: usize) -> Option<bool> {
    let token = &source.tokens[index];
    let is_on = token.is_in(ON_WORDS) && !is_preposition(source, index);
    (is_on || token.is_in(OFF_WORDS) || token.text == "no" && source.tokens.len() == 1)
        .then_some(is_on)
}

/// Whether the token at `index` is the "on" of "on the porch", and not that of "turn on the light".
fn is_preposition(source: &Source<'_>, index: usize) -> bool {
    let has_object = source
        .get_token_after(&source.tokens[index].span)
        .is_some_and(|next| next.is_in(DETERMINERS) || next.text.ends_with("day"));
    let follows_verb = index.checked_sub(1).is_none_or(|previous| {
        let previous = &source.tokens[previous];
        classify_verb(previous).intersects(Classes::GENERIC)
            || previous.is_in("power flip flick and but back")
    });
    source.tokens[index].text == "on" && has_object && !follows_verb
}

/// Where `source` has the words of `choice`, in any case and inflection.
fn find_literal(choice: &Choice<'_>, source: &Source<'_>) -> Vec<Range<usize>> {
    let is_wordy = choice.text.chars().all(|char| char.is_alphanumeric() || " _-".contains(char))
        && !choice.text.ends_with('-');
    // `A+`, `C#` and text without word boundaries are matched as written.
    let has_no_boundaries = choice
        .text
        .chars()
        .any(|char| char.is_alphabetic() && !char.is_lowercase() && !char.is_uppercase());
    if !is_wordy || has_no_boundaries || choice.tokens.is_empty() {
        let (text, needle) = (source.text().to_ascii_lowercase(), choice.text.to_ascii_lowercase());
        let spans = text.match_indices(&needle).map(|(start, _)| start..start + needle.len());
        let is_cut = |span: &Range<usize>| {
            text[..span.start].ends_with(|char: char| char.is_ascii_alphanumeric())
                && needle.starts_with(char::is_alphanumeric)
                || text[span.end..].starts_with(|char: char| char.is_ascii_alphanumeric())
                    && needle.ends_with(char::is_alphanumeric)
        };
        return spans.filter(|span| !needle.is_empty() && !is_cut(span)).collect();
    }
    let windows = source.tokens.windows(choice.tokens.len()).enumerate();
    let matches = windows.filter(|(index, window)| {
        let end = window[window.len() - 1].span.end;
        // The article "a" is not the grade `A`.
        let is_other_case = choice.text.chars().count() == 1
            && is_function_word(&window[0].text)
            && source.text()[window[0].span.clone()] != *choice.text;
        window.iter().zip(&choice.tokens).all(|(token, word)| token.stem == word.stem)
            && !is_other_case
            && !is_preposition(source, *index)
            && !source.text()[end..].starts_with(['+', '#'])
    });
    matches.map(|(index, window)| source.get_span(&(index..index + window.len()))).collect()
}

//! Finds what a source rules out: "don't book Friday", "Tuesday, not Monday", "Friday won't work".
//!
//! A cue opens a scope that runs to the end of its phrase or clause. A negation that reports a
//! failure or states a condition rules nothing out: in "I never got order 1182", that is the order.

use std::ops::Range;

use super::numbers::CURRENCIES;
use crate::ground::Facts;
use crate::ground::tokens::{At, Class, Gap, Tokens};

/// The most tokens in a scope.
const MAX_SCOPE: usize = 16;

/// These rule out the noun phrase after them.
const BEFORE_NOUNS: &str = "without,except,excluding,instead of,rather than,other than,anything but,\
    anywhere but,anyone but,any day but,neither,nor,avoid,leave out,ohne,außer,statt,kein,keine,keinen,sauf,\
    excepto,senza,zonder,geen";
/// These rule out the rest of their clause.
const BEFORE_VERBS: &str =
    "never,cannot,dont,cant,wont,no longer,no need,unable to,nicht,pas,niet,não";
const AUXILIARIES: &str = "do does did will would should must can could shall please to rather";
/// After a cue, these say that something failed, is unknown, or is wanted after all.
const HARMLESS: &str = "forget hesitate wait mind worry miss believe know understand remember sure \
    only just later earlier more less fewer exceed until before after yet receive received get got \
    arrive arrived find found access log login sign open reach hear heard see seen load connect \
    print start turn been paid pay delivered working charging responding bad problem problems \
    worries rush doubt fail delay late lose agree thank recommend vergessen";
/// Those of them that an order does rule out: "don't turn it on", but not "it won't turn on".
const ACTIONS: &str = "get find access log login sign open load connect print start turn pay delay";
/// After a cue, these rule out the subject before it.
const VERDICTS: &str = "work works suit possible available good option convenient ok okay fine \
    needed required necessary correct right valid coming attending included";
const FILLERS: &str = "be an a really even actually ever quite able to seem";
const CLAUSE_STARTS: &str = "but instead so because since as until till unless before after and though \
    although however just if when while which who please then only i we aber sondern mais pero";
const PREPOSITIONS: &str = "for at on in to with from by of via";
/// What a price may exclude. A number after one of these is the price.
const CHARGES: &str = "vat tax taxes gst tip shipping delivery fees discount mwst ust tva iva btw";
const SUBJECTS: &str = "i we you they he she it there that";

fn is_in(list: &str, at: At<'_>) -> bool {
    at.is(Class::Word) && list.contains(at.text()) && list.split(' ').any(|word| word == at.text())
}

fn after_cue<'a>(list: &str, at: At<'a>) -> Option<At<'a>> {
    list.contains(at.text()).then(|| list.split(',').find_map(|phrase| at.after_phrase(phrase)))?
}

/// The place after a cue, and whether its scope is a whole clause.
fn cue<'a>(at: At<'a>, facts: &Facts) -> Option<(At<'a>, bool)> {
    if let Some(end) = after_cue(BEFORE_NOUNS, at) {
        return Some((end.skip(&["for"]), false));
    }
    if let Some(end) = after_cue(BEFORE_VERBS, at) {
        return Some((end, true));
    }
    let (before, next) = (at.back(), at.next());
    let is_verbal =
        |end: At<'_>| end.text().ends_with("ing") || end.is_among(&["to", "available", "free"]);
    match at.text() {
        "haven" | "hasn" | "hadn" => None,
        "isn" | "aren" | "wasn" | "weren" => {
            next.after_phrase("' t").map(|end| (end, is_verbal(end)))
        }
        word if word.ends_with('n') => next.after_phrase("' t").map(|end| (end, true)),
        "stop" if next.text().ends_with("ing") => Some((next, true)),
        "not" if before.is_among(&["why", "or", "have", "has", "had"]) => None,
        "not" => Some((next, is_in(AUXILIARIES, before) || is_verbal(next))),
        "no" => {
            let language = facts.locale.as_ref().map_or("en", |locale| &locale.language);
            // It also stands for "number", and in Portuguese for "in the".
            let is_label = at.is_capitalised() && next.is_capitalised()
                || !next.is(Class::Word)
                || next.next().is_glued() && next.next().is(Class::Digits);
            (!is_label && language != "pt").then_some((next, language == "es"))
        }
        _ => None,
    }
}

/// Whether a cue is a "don't" or a "never" with no subject before it.
fn is_order(cue: At<'_>) -> bool {
    let first = if cue.text() == "not" { cue.back() } else { cue };
    let before = first.back();
    (first.is_among(&["do", "don", "dont", "never"]) || first.after_phrase("no need").is_some())
        && (!before.is(Class::Word) || before.is_among(&["please", "and", "but", "then", "just"]))
}

/// Whether a clause cannot go on to this token.
fn ends_clause(at: At<'_>) -> bool {
    let (before, next) = (at.back(), at.next());
    // A line that is wrapped goes on in lower case.
    let is_wrapped = at.is(Class::Word) && !at.is_capitalised()
        || is_in(PREPOSITIONS, before) && !before.is_capitalised();
    if at.text().is_empty() || at.gap() == Gap::Line && !is_wrapped {
        return true;
    }
    let is_within = at.is_inner() || at.is_taken() || at.is_glued() && next.is_glued();
    match at.text() {
        "." if before.is_among(&["mr", "mrs", "ms", "dr", "prof", "st"]) => false,
        // "Friday, 6 March", and "Monday, Tuesday or Friday".
        "," if before.text().ends_with("day") && next.is_taken() => false,
        "," if (2..4).any(|ahead| at.ahead(ahead).is_among(&["or", "nor"])) => false,
        "." | "," | ":" | "-" => !is_within,
        ";" | "!" | "?" | "—" | "(" | ")" | "…" | "。" => !at.is_taken(),
        _ => is_in(CLAUSE_STARTS, at) && !at.is_taken(),
    }
}

fn scope_end<'a>(start: At<'a>, is_clause: bool) -> At<'a> {
    let ends_phrase = |at: At<'_>| {
        !is_clause && at.index > start.index && is_in(PREPOSITIONS, at) && !at.is_taken()
    };
    // "Without VAT 100.00" and "without cheese: 8" rule out the noun, and not its price.
    let starts_price = |at: At<'_>| {
        let is_amount = at.is_among(&CURRENCIES)
            || at.next().is_between_digits(&[".", ","]) && at.ahead(2).text().len() == 2;
        let follows_noun =
            at.index > start.index && at.back().is(Class::Word) && !at.back().is_among(&CURRENCIES);
        let is_exclusion =
            start.back().is_among(&["without", "excluding", "no", "ohne", "senza", "zonder"]);
        follows_noun
            && (is_amount && is_exclusion
                || is_in(CHARGES, at.back())
                    && (is_amount || at.is(Class::Digits) || at.is_among(&["is", "="])))
    };
    let limit = start.ahead(if is_clause { MAX_SCOPE } else { MAX_SCOPE / 2 });
    start
        .until(limit)
        .find(|&at| ends_clause(at) || ends_phrase(at) || starts_price(at))
        .unwrap_or(limit)
}

/// The negated bytes, in order and without overlap.
pub(in crate::ground) fn negated(tokens: &Tokens<'_>, facts: &Facts) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    let mut add = |start: At<'_>, end: At<'_>| {
        let mut span = start.span_to(end);
        while let Some(last) =
            spans.pop_if(|last| start.index < end.index && last.end >= span.start)
        {
            span = last.start.min(span.start)..last.end.max(span.end);
        }
        spans.extend((start.index < end.index).then_some(span));
    };
    let mut clause = tokens.at(0);
    for at in tokens.iter() {
        if ends_clause(at) {
            clause = at;
        }
        if !at.is(Class::Word) || at.is_taken() || clause.is_among(&["if", "unless", "when"]) {
            continue;
        }
        if at
            .after_any(&["is out", "is off", "is impossible", "is unavailable"])
            .is_some_and(ends_clause)
        {
            add(clause, at);
        }
        let Some((start, is_clause)) = cue(at, facts) else { continue };
        let head = start.until(start.ahead(3)).find(|&it| !is_in(FILLERS, it)).unwrap_or(start);
        // A subject after the cue makes it a question: "can't we do Friday?"
        let is_harmless = is_in(HARMLESS, head) && !(is_in(ACTIONS, head) && is_order(at));
        if is_harmless || is_in(SUBJECTS, start) {
            continue;
        }
        let is_verdict = is_in(VERDICTS, head);
        if is_verdict {
            add(clause, at);
        }
        // "I don't work Fridays", but not "the heating doesn't work in room 2".
        if head.text() != "work" || is_in(SUBJECTS, at.back()) {
            add(start, scope_end(start, is_clause || is_verdict));
        }
    }
    spans
}

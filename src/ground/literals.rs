//! Finds the strings of a value in the sources, in one pass over each form of each source.

use std::collections::HashMap;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::claims::{Claim, Sort};
use super::digit_groups::MIN_GROUPED_DIGITS;
use super::fold::{Folded, Form};
use super::occurrences::{OccurrenceTable, OccurrencesId, Rank};
use super::scan::CURRENCIES;
use super::tokens::{Class, Tokens};
use super::{Evidence, Standing};

/// The occurrences that are kept of a string, beyond one for each claim. This bounds memory.
const SPARE_OCCURRENCES: usize = 256;

/// For each claim that is a string, where it occurs as whole words.
pub(super) fn find_literals(
    claims: &[Claim<'_>],
    sources: &[&Evidence],
    table: &mut OccurrenceTable,
) -> Vec<Option<OccurrencesId>> {
    let tokenized = Vec::from_iter(
        claims
            .iter()
            .map(|claim| matches!(claim.sort, Sort::Text(_)).then(|| Tokens::new(claim.text))),
    );
    let by_form = Form::ALL.map(|form| {
        let patterns = tokenized.iter().map(|tokens| fold_claim(tokens.as_ref()?, form));
        search_form(patterns, form, sources, table)
    });
    let mut symbols = HashMap::new();
    let literals = claims.iter().enumerate().map(|(index, claim)| {
        let best = table.select_best(by_form.iter().filter_map(|matches| matches[index]));
        best.or_else(|| {
            *symbols
                .entry(claim.text)
                .or_insert_with(|| find_currency_symbol(claim.text, sources, table))
        })
    });
    literals.collect()
}

/// `None` if the claim is not compared in `form`.
fn fold_claim(tokens: &Tokens<'_>, form: Form) -> Option<String> {
    let count_digits =
        || tokens.iter().filter(|at| at.is(Class::Digits)).map(|at| at.text().len()).sum::<usize>();
    let is_compared = form != Form::Compact || count_digits() >= MIN_GROUPED_DIGITS;
    is_compared.then(|| Folded::new(tokens, form).text).filter(|text| !text.is_empty())
}

fn search_form(
    claims: impl Iterator<Item = Option<String>>,
    form: Form,
    sources: &[&Evidence],
    table: &mut OccurrenceTable,
) -> Vec<Option<OccurrencesId>> {
    let max_len =
        sources.iter().map(|evidence| evidence.get_folded(form).text.len()).max().unwrap_or(0);
    let (mut pattern_ids, mut patterns, mut max_counts) = (HashMap::new(), Vec::new(), Vec::new());
    let claim_patterns = Vec::from_iter(claims.map(|text| {
        let id = *pattern_ids.entry(text.filter(|text| text.len() <= max_len)?).or_insert_with_key(
            |text| {
                patterns.push(text.clone());
                max_counts.push(SPARE_OCCURRENCES);
                patterns.len() - 1
            },
        );
        max_counts[id] += 1;
        Some(id)
    }));

    let mut matches: Vec<Option<OccurrencesId>> = vec![None; patterns.len()];
    if !patterns.is_empty() {
        let searcher =
            AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(&patterns);
        let searcher = searcher.expect("the strings of a value come to less than two gigabytes");
        for (source, evidence) in sources.iter().enumerate() {
            for found in searcher.find_overlapping_iter(&evidence.get_folded(form).text) {
                let pattern = found.pattern().as_usize();
                let is_full = matches[pattern].map(|id| table.get(id)).is_some_and(|entry| {
                    entry.rank.defect.is_none() && entry.spans.len() >= max_counts[pattern]
                });
                if !is_full && let Some(span) = evidence.unfold(form, found.range()) {
                    let rank = Rank::new(source, evidence, span.start, Standing::Stated);
                    matches[pattern] = Some(table.insert(matches[pattern], rank, span));
                }
            }
        }
    }
    claim_patterns.into_iter().map(|pattern| matches[pattern?]).collect()
}

/// A currency symbol counts even inside a word such as `-$250.00`.
fn find_currency_symbol(
    text: &str,
    sources: &[&Evidence],
    table: &mut OccurrenceTable,
) -> Option<OccurrencesId> {
    if !CURRENCIES.contains(&text) || text.contains(char::is_alphabetic) {
        return None;
    }
    sources.iter().enumerate().find_map(|(source, evidence)| {
        let start = evidence.text().find(text)?;
        let rank = Rank::new(source, evidence, start, Standing::Stated);
        Some(table.insert(None, rank, start..start + text.len()))
    })
}

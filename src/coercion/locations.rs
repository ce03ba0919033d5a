//! Finds where the text states each value of an answer.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use super::families::{Family, FamilyMention};
use super::label::KEY_SCORE;
use super::slots::{Answer, Slot};
use super::text::{SpanSet, Text};
use crate::Json;
use crate::ground::{MentionKind, Standing};
use crate::internal::Decimal;
use crate::words::spans;

/// Maximum number of (slot, occurrence) pairs scored for one value. Beyond it, slots take the
/// occurrences in order, which keeps the cost linear.
const MAX_SCORED_PAIRS: usize = 1024;

#[derive(Clone)]
pub(super) struct Location {
    pub span: Range<usize>,
    pub standing: Standing,
    /// Another slot has a better claim to this occurrence, and the text has no other.
    pub is_reused: bool,
}

/// Slots with equal keys compete for the same occurrences.
#[derive(Clone, PartialEq, Eq, Hash)]
enum ValueKey {
    Words(String),
    Member(Family, Vec<&'static str>),
    Number(String),
}

type Occurrence = (Range<usize>, Standing);

pub(super) struct Locations {
    /// One for each slot.
    pub by_slot: Vec<Option<Location>>,
    /// For each slot, whether the caller found no evidence for its value.
    pub is_unsupported: Vec<bool>,
    pub family_mentions: HashMap<Family, Vec<FamilyMention>>,
    /// The bytes that the answer's values occupy.
    pub used: SpanSet,
    /// The clauses in which each list item has a string, as `(item, clause)`.
    pub item_clauses: HashSet<(usize, usize)>,
}

impl Locations {
    pub fn new(text: &Text<'_>, answer: &Answer<'_>, unsupported_paths: &[String]) -> Self {
        let unsupported: HashSet<_> = unsupported_paths.iter().collect();
        let families: HashSet<_> = answer.fields.iter().filter_map(|field| field.family).collect();
        let mut locations = Locations {
            by_slot: vec![None; answer.slots.len()],
            is_unsupported: answer
                .slots
                .iter()
                .map(|slot| unsupported.contains(&slot.path))
                .collect(),
            family_mentions: families
                .into_iter()
                .map(|family| (family, family.find_mentions(text)))
                .collect(),
            used: SpanSet::new(Vec::new()),
            item_clauses: HashSet::new(),
        };
        let mut slots_by_value = HashMap::<_, Vec<_>>::new();
        for (index, slot) in answer.slots.iter().enumerate() {
            if let Some(key) = build_value_key(answer, slot) {
                slots_by_value.entry(key).or_default().push(index);
            }
        }
        let occurrences = locations.find_occurrences(text, slots_by_value.keys());
        // Strings come first: they show which clause belongs to which list item.
        let (strings, others): (Vec<_>, Vec<_>) =
            occurrences.iter().partition(|(key, _)| matches!(key, ValueKey::Words(_)));
        for group in [strings, others] {
            let is_first_group = group.iter().any(|(key, _)| matches!(key, ValueKey::Words(_)));
            for (key, occurrences) in group {
                locations.assign_occurrences(text, answer, &slots_by_value[key], occurrences);
            }
            if is_first_group {
                let located = answer.slots.iter().zip(&locations.by_slot);
                let clauses = located.filter_map(|(slot, location)| {
                    Some((slot.item?, text.get_clause(&location.as_ref()?.span)))
                });
                locations.item_clauses = clauses.collect();
            }
        }
        let used = locations.by_slot.iter().flatten().map(|location| location.span.clone());
        locations.used = SpanSet::new(used.collect());
        locations
    }

    fn find_occurrences<'k>(
        &self,
        text: &Text<'_>,
        keys: impl Iterator<Item = &'k ValueKey>,
    ) -> HashMap<ValueKey, Vec<Occurrence>> {
        let mut occurrences: HashMap<_, _> = keys.map(|key| (key.clone(), Vec::new())).collect();
        for mention in
            text.evidence.mentions().iter().filter(|mention| mention.kind == MentionKind::Number)
        {
            let key =
                Decimal::parse(&mention.text).map(|number| ValueKey::Number(number.to_string()));
            if let Some(found) = key.and_then(|key| occurrences.get_mut(&key)) {
                found.push((mention.span.clone(), mention.standing));
            }
        }
        let mut phrases = Vec::new();
        for (key, found) in &mut occurrences {
            match key {
                ValueKey::Words(words) => phrases.push((words, found)),
                ValueKey::Member(family, members) => {
                    let mentions = self.family_mentions[family].iter();
                    let matching = mentions.filter(|mention| {
                        mention.members.iter().any(|member| members.contains(member))
                    });
                    found.extend(matching.map(|mention| (mention.span.clone(), Standing::Stated)));
                }
                ValueKey::Number(_) => {}
            }
        }
        let (normalized, words) = normalize_words(text.source);
        let searcher = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .match_kind(MatchKind::LeftmostLongest)
            .build(phrases.iter().map(|(words, _)| words))
            .expect("the strings of an answer are smaller than two gigabytes");
        for found in searcher.find_iter(&normalized) {
            let [first, end] = [found.start(), found.end()]
                .map(|offset| words.partition_point(|(start, _)| *start < offset));
            phrases[found.pattern().as_usize()]
                .1
                .push((words[first].1.start..words[end - 1].1.end, Standing::Stated));
        }
        occurrences
    }

    /// Gives each of `slots`, which have equal values, the occurrence that best matches its field.
    fn assign_occurrences(
        &mut self,
        text: &Text<'_>,
        answer: &Answer<'_>,
        slots: &[usize],
        occurrences: &[Occurrence],
    ) {
        let mut pairs = Vec::new();
        let window = (MAX_SCORED_PAIRS / slots.len()).max(1);
        for (rank, &index) in slots.iter().enumerate() {
            let slot = &answer.slots[index];
            let first = rank.min(occurrences.len().saturating_sub(window));
            for (occurrence, (span, standing)) in
                occurrences.iter().enumerate().skip(first).take(window)
            {
                let is_in_item = slot
                    .item
                    .is_some_and(|item| self.item_clauses.contains(&(item, text.get_clause(span))));
                let score = answer.fields[slot.field].label.score_context(text, span)
                    + u32::from(is_in_item) * KEY_SCORE;
                pairs.push((
                    (text.evidence.is_negated(span.start), Reverse(score), *standing),
                    index,
                    occurrence,
                ));
            }
        }
        pairs.sort();
        let mut assigned = HashSet::new();
        for is_reused in [false, true] {
            for &(_, index, occurrence) in &pairs {
                if self.by_slot[index].is_none() && (assigned.insert(occurrence) || is_reused) {
                    let (span, standing) = occurrences[occurrence].clone();
                    self.by_slot[index] = Some(Location { span, standing, is_reused });
                }
            }
        }
    }
}

/// Returns the number that `value` is, or that it contains as a string.
pub(super) fn parse_numeric(value: &Json) -> Option<Decimal> {
    match value {
        Json::Number(number) => Decimal::parse(number.as_str()),
        Json::String(string) => Decimal::parse(string),
        _ => None,
    }
}

fn build_value_key(answer: &Answer<'_>, slot: &Slot<'_>) -> Option<ValueKey> {
    let (field, value) = (&answer.fields[slot.field], slot.value?);
    if let Some(family) = field.family
        && let members @ [_, ..] = &family.parse_members(value)[..]
    {
        return Some(ValueKey::Member(family, members.to_vec()));
    }
    match value {
        Json::String(string) if !field.is_numeric => {
            Some(normalize_words(string).0).filter(|words| !words.is_empty()).map(ValueKey::Words)
        }
        _ => Some(ValueKey::Number(parse_numeric(value)?.to_string())),
    }
}

/// Writes each word of `text` as `<word>` in lowercase, so that only whole words can match. Also
/// returns each word's offset in that string and its bytes in `text`.
fn normalize_words(text: &str) -> (String, Vec<(usize, Range<usize>)>) {
    let (mut normalized, mut words) = (String::new(), Vec::new());
    for span in spans(text) {
        let start = normalized.len();
        normalized.extend(["<", &text[span.clone()].to_lowercase(), ">"]);
        words.push((start, span));
    }
    (normalized, words)
}

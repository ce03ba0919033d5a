//! The dates and times that a text gives for an argument, from the same mentions that extraction uses.

use std::ops::Range;

use jiff::SignedDuration;
use jiff::civil::{DateTime, Time};

use super::arguments::Argument;
use super::source::Source;
use super::support::{Candidate, Lookup};
use crate::Json;
use crate::ground::{Mention, MentionKind, Standing};

pub(super) const END_WORDS: &str = "end ends until to out return stop finish checkout dropoff";
/// A tool with one of these verbs takes no date in the past where the phrase can mean a later one.
const PLANNING_VERBS: &str = "book schedule reschedule reserve rent order create set remind";

/// The kind of date or time that `argument` holds, by its format or its value.
pub(super) fn get_moment_kind(argument: &Argument<'_>) -> Option<MentionKind> {
    let format = argument.get_keyword("format");
    let has_format = |name: &str| format == Some(&name.into());
    let text = if let Json::String(text) = &argument.value { text.as_str() } else { "" };
    let is_shaped = |shape: &str| {
        let matches_byte = |(actual, expected): (u8, u8)| {
            actual == expected || expected == b'0' && actual.is_ascii_digit()
        };
        text.len() >= shape.len() && text.bytes().zip(shape.bytes()).all(matches_byte)
    };
    let is_absent = argument.value == Json::Null;
    let has_pattern = argument.get_keyword("pattern").is_some();
    if has_format("date-time") || is_shaped("0000-00-00T00:00") {
        Some(MentionKind::DateTime)
    } else if has_format("date")
        || is_shaped("0000-00-00") && text.len() == 10
        || is_absent && has_pattern && argument.has_key_word("date")
    {
        Some(MentionKind::Date)
    } else if has_format("time")
        || is_shaped("00:00") && !text.contains(' ') && (text.len() == 5 || is_shaped("00:00:00"))
        || is_absent && has_pattern && argument.has_key_word("time")
    {
        Some(MentionKind::Time)
    } else {
        None
    }
}

impl Lookup<'_> {
    /// `located` is where the grounding check found the value in `source`.
    pub(super) fn find_moments(
        &self,
        argument: &Argument<'_>,
        kind: MentionKind,
        source: &Source<'_>,
        located: Option<&Range<usize>>,
    ) -> Vec<Candidate> {
        let all_mentions = source.evidence.mentions();
        let mut mentions: Vec<_> =
            all_mentions.iter().filter(|mention| mention.kind == kind).collect();
        mentions.sort_by_key(|mention| (mention.span.start, mention.span.end));
        let mut candidates = Vec::new();
        for readings in mentions.chunk_by(|left, right| left.span == right.span) {
            // "The day before 10 March" is not 10 March.
            let preceding = &source.tokens[..source.get_token_range(&readings[0].span).start];
            let is_offset = matches!(preceding, [.., unit, link] if link.is_in("before after") && unit.is_in("day days week weeks"));
            if !is_offset && !source.evidence.is_negated(readings[0].span.start) {
                candidates.extend(self.select_readings(readings, source));
            }
        }
        if argument.has_key_word(END_WORDS) {
            let durations =
                all_mentions.iter().filter(|mention| mention.kind == MentionKind::Duration);
            let ends = durations.take(1).flat_map(|duration| {
                mentions.iter().filter_map(move |start| add_duration(start, duration))
            });
            candidates.extend(ends);
        }
        // The value may be another encoding of a mention, such as the same instant in UTC.
        let is_encoding = |mention: &&Mention| list_encodings(mention).contains(&argument.value);
        if let Some(span) = located.filter(|_| !mentions.iter().any(is_encoding)) {
            candidates.push(Candidate {
                values: vec![argument.value.clone()],
                span: span.clone(),
                is_decisive: false,
            });
        }
        candidates
    }

    /// The `readings` of one phrase that a call may use. The likeliest is decisive, unless the phrase
    /// may be no date or leaves the half of the day open.
    fn select_readings(&self, readings: &[&Mention], source: &Source<'_>) -> Vec<Candidate> {
        let kind = readings[0].kind;
        let readings = readings.iter().filter(|mention| mention.standing != Standing::Ambiguous);
        let mut readings: Vec<_> = readings.copied().collect();
        let is_certain = readings.iter().any(|mention| mention.standing == Standing::Stated);
        // A date alone stands for its midnight only as the bound of a search.
        if kind == MentionKind::DateTime && self.operation.is_action {
            readings.retain(|mention| {
                mention.standing == Standing::Stated || !mention.text.contains("T00:00:00")
            });
        }
        // "On Friday" is the coming one, unless the query is about the past.
        if let Some(today) = self.today.filter(|_| kind != MentionKind::Time) {
            let has_name = |verbs| self.operation.name.iter().any(|word| word.is_in(verbs));
            let is_past = self.is_past_tense && !self.operation.is_action || has_name("log");
            let is_in_tense = |mention: &&Mention| match is_past {
                true => mention.text[..10] <= *today,
                false => mention.text[..10] >= *today,
            };
            if is_past {
                readings.sort_by_key(|mention| !is_in_tense(mention));
            } else if self.operation.is_action
                && has_name(PLANNING_VERBS)
                && readings.iter().any(is_in_tense)
            {
                readings.retain(is_in_tense);
            }
        }
        let get_clock = |mention: &Mention| {
            mention.text.split_once('T').map_or(mention.text.clone(), |parts| parts.1.into())
        };
        let has_one_clock = kind == MentionKind::Date
            || readings.iter().all(|reading| get_clock(reading) == get_clock(readings[0]));
        let candidates = readings.iter().enumerate().map(|(index, mention)| Candidate {
            values: list_encodings(mention),
            span: mention.span.clone(),
            is_decisive: index == 0
                && is_certain
                && has_one_clock
                && !source.is_quoted(mention.span.start),
        });
        candidates.collect()
    }
}

fn list_encodings(mention: &Mention) -> Vec<Json> {
    mention.spellings().into_iter().map(Json::String).collect()
}

/// The end of what begins at the time `start` and lasts for `duration`.
fn add_duration(start: &Mention, duration: &Mention) -> Option<Candidate> {
    let length: SignedDuration = duration.text.parse().ok()?;
    let local_len = if start.kind == MentionKind::Time {
        "00:00:00".len()
    } else {
        "0000-00-00T00:00:00".len()
    };
    let (local, offset) = start.text.split_at_checked(local_len)?;
    let end = match start.kind {
        MentionKind::Time => local.parse::<Time>().ok()?.wrapping_add(length).to_string(),
        _ => local.parse::<DateTime>().ok()?.checked_add(length).ok()?.to_string(),
    };
    let mut mention = start.clone();
    mention.text = end + offset;
    Some(Candidate {
        values: list_encodings(&mention),
        span: duration.span.clone(),
        is_decisive: false,
    })
}

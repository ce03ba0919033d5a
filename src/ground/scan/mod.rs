//! Finds the mentions in a source.
//!
//! Links, times, dates, durations and numbers are read in that order, each looking a bounded way ahead. A sure
//! reading takes its tokens, so that no later one sees them: `7/8/31` holds no number 31.

mod affixes;
mod calendar;
mod cjk_numerals;
mod dates;
mod durations;
mod links;
mod moments;
mod negation;
mod numbers;
mod numerals;
mod numeric_dates;
mod relative;
mod signs;
mod spoken;
mod times;
mod zones;

use std::borrow::Cow;
use std::ops::Range;

pub(super) use affixes::is_grade;
pub(super) use links::{is_uuid, link_kind};
pub(super) use negation::negated;
pub(super) use numbers::CURRENCIES;
pub(super) use zones::parse_timezone;

use super::locale::{Locale, Names};
use super::tokens::{At, Tokens};
use super::{Facts, Mention, MentionKind, Standing};

struct Scan<'a> {
    tokens: &'a Tokens<'a>,
    facts: &'a Facts,
    names: Cow<'static, Names>,
    spoken: spoken::Numbers,
    /// From the locale, or else from the amounts of the source. Set once the dates are read.
    decimal_mark: Option<&'static str>,
    has_dash_list: bool,
    mentions: Vec<Mention>,
}

pub(super) fn mentions(tokens: &Tokens<'_>, facts: &Facts) -> Vec<Mention> {
    let locale = facts.locale.as_ref();
    let (names, spoken) = (Names::of(locale), spoken::find(tokens, locale));
    let has_dash_list = signs::has_dash_list(tokens);
    let mut scan = Scan {
        tokens,
        facts,
        names,
        spoken,
        decimal_mark: None,
        has_dash_list,
        mentions: Vec::new(),
    };
    scan.links();
    let times = scan.times();
    let dates = scan.dates();
    scan.decimal_mark = locale
        .and_then(|locale| locale.decimal_mark)
        .or_else(|| numerals::shown_decimal_mark(tokens));
    scan.scan_durations();
    scan.numbers();
    let days = scan.calendar(dates);
    scan.add_moments(&days, times);
    affixes::join_affixes(tokens);
    scan.mentions.sort_by_key(|mention| (mention.span.start, mention.standing));
    scan.mentions.shrink_to_fit();
    scan.mentions
}

impl<'a> Scan<'a> {
    fn locale(&self) -> Option<&'a Locale> {
        self.facts.locale.as_ref()
    }

    fn add(
        &mut self,
        span: Range<usize>,
        kind: MentionKind,
        text: impl ToString,
        standing: Standing,
    ) {
        self.mentions.push(Mention::new(span, kind, text, standing));
    }

    fn add_part(&mut self, span: Range<usize>, number: impl ToString) {
        self.add(span, MentionKind::Number, number, Standing::Part);
    }

    /// Tries `read` at each token that is not taken. It gives the place to go on from.
    fn each(&mut self, mut read: impl FnMut(&mut Self, At<'a>) -> Option<At<'a>>) {
        let mut at = self.tokens.at(0);
        while !at.text().is_empty() {
            let end = if at.is_taken() { None } else { read(self, at) };
            at = end.unwrap_or(at.next());
        }
    }
}

/// Past the dash or word between the two ends of a range.
fn after_range_mark(at: At<'_>) -> Option<At<'_>> {
    at.after(&[
        "-", "—", "~", "to", "until", "till", "through", "and", "or", "&", "bis", "au", "al", "tot",
    ])
}

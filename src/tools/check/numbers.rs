//! The numbers that a text gives for a numeric argument.

use std::ops::Range;

use super::arguments::Argument;
use super::source::{Source, Token, contains_word, spans_overlap};
use super::support::{Candidate, Lookup};
use super::units::{Dimension, Unit, convert_duration};
use crate::ground::{Evidence, Facts, Mention, MentionKind, Standing};
use crate::{Json, NeedleTool};

/// How many mentions on either side of a number may be of the phrase that it is part of.
const MAX_OVERLAPPING_MENTIONS: usize = 32;

const CALENDAR_WORDS: &str = "hour minute second day month year date time";
const MAGNITUDES: [(&str, f64); 3] =
    [("thousand thousands", 1e3), ("million millions", 1e6), ("billion billions", 1e9)];
const TIME_WORDS: &str = "time duration period periods length term age delay interval timeout ttl \
    night nights day days week weeks month months year years hour hours minute minutes second seconds";
const COUNT_WORDS: &str = "count quantity qty number num copies units";
const COMPARATIVES: &str = "more less warmer cooler colder higher lower louder quieter brighter";
/// The number after one of these identifies a thing, and is no amount.
const NUMBERED_NOUNS: &str = "invoice account ticket room bill number id";
const RELATIVE_WORDS: &str = "delta change step offset increment adjustment by amount";

impl Lookup<'_> {
    pub(super) fn find_numbers(
        &self,
        argument: &Argument<'_>,
        source: &Source<'_>,
    ) -> Vec<Candidate> {
        // A tool with a parameter for the unit takes the number as the user wrote it.
        let has_unit_parameter =
            self.siblings.iter().any(|sibling| sibling.has_key_word("unit units"));
        let unit = Unit::find_declared(argument).filter(|_| !has_unit_parameter);
        let mentions = source.evidence.mentions();
        let mut candidates = Vec::new();
        for (index, mention) in mentions.iter().enumerate() {
            let span = &mention.span;
            if mention.standing == Standing::Ambiguous || source.evidence.is_negated(span.start) {
                continue;
            }
            match mention.kind {
                MentionKind::Number => {
                    let window = index.saturating_sub(MAX_OVERLAPPING_MENTIONS)
                        ..mentions.len().min(index + MAX_OVERLAPPING_MENTIONS);
                    let neighbors = &mentions[window];
                    candidates.extend(self.read_number(argument, unit, source, mention, neighbors));
                }
                MentionKind::Duration => match unit {
                    Some(unit) => {
                        let amount = convert_duration(&mention.text, unit);
                        candidates
                            .extend(amount.and_then(|amount| build_candidate(amount, span, true)));
                    }
                    None if argument.has_word(TIME_WORDS) => {
                        let amounts = Unit::list_time_units()
                            .filter_map(|unit| convert_duration(&mention.text, unit));
                        candidates.extend(
                            amounts.filter_map(|amount| build_candidate(amount, span, false)),
                        );
                    }
                    None => {}
                },
                MentionKind::Date if mention.standing == Standing::Stated => {
                    let components =
                        ["year", "month", "day"].into_iter().zip(mention.text.split('-'));
                    let mut named = components.filter(|(word, _)| argument.has_key_word(word));
                    let amount = named.next().and_then(|(_, digits)| digits.parse().ok());
                    candidates
                        .extend(amount.and_then(|amount| build_candidate(amount, span, false)));
                }
                _ => {}
            }
        }
        candidates.extend(self.find_quantity_words(argument, source));
        candidates
    }

    /// What the number of `mention` means for `argument`, which has `unit` if it declares one.
    fn read_number(
        &self,
        argument: &Argument<'_>,
        unit: Option<Unit>,
        source: &Source<'_>,
        mention: &Mention,
        neighbors: &[Mention],
    ) -> Option<Candidate> {
        let span = &mention.span;
        // "3 million" is 3 for a parameter that counts in millions.
        let phrase = source.text()[span.clone()].to_lowercase();
        let magnitude = MAGNITUDES.iter().find(|(names, _)| {
            argument.has_word(names) && names.split(' ').any(|name| phrase.ends_with(name))
        });
        if let Some((_, factor)) = magnitude {
            return build_candidate(mention.text.parse::<f64>().ok()? / factor, span, true);
        }
        // The 3 of "budget_q3.pdf" is part of a name.
        let before = source.text()[..span.start].trim_end_matches(['-', '_']);
        let is_in_name =
            before.ends_with(|char: char| char.is_ascii_alphabetic()) && !before.ends_with(" x");
        if is_in_name && argument.has_key_word(COUNT_WORDS) && !argument.has_key_word("number") {
            return None;
        }
        // "45%" is 45 for a percentage, and 0.45 only on a scale that ends at 1.
        if source.text()[span.start..]
            .trim_start_matches(|char: char| char.is_ascii_digit() || ". ".contains(char))
            .starts_with('%')
            || source.get_token_after(span).is_some_and(|token| token.text == "percent")
        {
            let is_fraction = mention.standing == Standing::Alternative;
            let expects_fraction = match argument.get_keyword("maximum") {
                Some(Json::Number(maximum)) => Some(maximum.to_f64() <= 1.0),
                _ => argument.has_key_word("percent percentage pct").then_some(false),
            };
            if let Some(expects_fraction) = expects_fraction
                && (argument.has_word("percent percentage pct")
                    || argument.get_keyword("maximum").is_some_and(|maximum| {
                        ["1", "1.0", "100"].contains(&&*maximum.to_string())
                    }))
            {
                let values =
                    mention.spellings().into_iter().filter_map(|text| Json::from_json(&text).ok());
                let candidate = Candidate {
                    values: values.collect(),
                    span: span.clone(),
                    is_decisive: self
                        .siblings
                        .iter()
                        .all(|sibling| !matches!(sibling.value, Json::Number(_))),
                };
                return (is_fraction == expects_fraction
                    && mention.standing <= Standing::Alternative)
                    .then_some(candidate);
            }
        }
        let is_within = |kinds: &[MentionKind]| {
            neighbors.iter().any(|other| {
                kinds.contains(&other.kind)
                    && other.standing == Standing::Stated
                    && spans_overlap(&other.span, span)
            })
        };
        if is_within(&[MentionKind::Duration]) {
            let has_time_unit = unit.is_some_and(|unit| unit.dimension == Dimension::Time);
            if has_time_unit || self.operation.is_action && !argument.has_word(TIME_WORDS) {
                return None;
            }
        } else if mention.standing == Standing::Part {
            // The 3 of "3pm" is no count, and the 3 of "3 million" is no amount.
            let moments =
                [MentionKind::Date, MentionKind::MonthDay, MentionKind::Time, MentionKind::Year];
            let is_component = argument.has_key_word(CALENDAR_WORDS)
                || !argument.has_word("id") && argument.has_word("hour year");
            if is_within(&moments) && !is_component || is_within(&[MentionKind::Number]) {
                return None;
            }
        }

        let (previous, next) = (source.get_token_before(span), source.get_token_after(span));
        let is_described = |token: &Token| {
            argument.has_key_stem(token)
                || argument.description.iter().any(|word| word.stem == token.stem)
        };
        let following = &source.tokens[source.get_token_range(span).end..];
        let has_other_role = previous.is_some_and(|token| match token.text.as_str() {
            // "From 3 to 5" sets 5.
            "from" => {
                next.is_some_and(|token| token.text == "to")
                    && self.siblings.iter().all(|sibling| !matches!(sibling.value, Json::Number(_)))
            }
            // "For 12 at 7" is for 12.
            "at" => {
                neighbors.iter().any(|other| {
                    other.kind == MentionKind::Time && spans_overlap(&other.span, span)
                }) && neighbors
                    .iter()
                    .any(|other| other.kind == MentionKind::Number && other.span.end < span.start)
                    && !argument.has_word(CALENDAR_WORDS)
                    && next.is_none_or(|token| !is_described(token))
            }
            _ => {
                token.is_in(NUMBERED_NOUNS)
                    && source
                        .get_gap_before(source.get_token_range(span).start)
                        .trim_matches([' ', '#'])
                        .is_empty()
                    && argument.has_key_word("amount price total sum quantity")
            }
        });
        if has_other_role && self.operation.is_action {
            return None;
        }
        if next.is_some_and(|token| token.is_in("cent cents pence"))
            && !argument.has_word("cent cents pence minor")
        {
            let is_fraction = mention.standing == Standing::Alternative;
            return build_candidate(mention.text.parse().ok().filter(|_| is_fraction)?, span, true);
        }
        let is_relative = previous.is_some_and(|token| token.is_in("by up down"))
            || following.iter().take(2).any(|token| token.is_in(COMPARATIVES));
        if is_relative
            && self.tool.name().to_lowercase().starts_with("set")
            && !argument.has_key_word(RELATIVE_WORDS)
        {
            return None;
        }
        if let (Some(target), Some(stated)) = (unit, next.and_then(Unit::parse))
            && stated.dimension == target.dimension
            && stated != target
        {
            return build_candidate(stated.convert(mention.text.parse().ok()?, target), span, true);
        }

        let is_own_label = |token: &Token| argument.has_key_stem(token);
        let is_labelled = previous.is_some_and(is_own_label) || next.is_some_and(is_own_label);
        let labels_sibling = self.siblings.iter().any(|sibling| {
            let is_numeric = matches!(sibling.value, Json::Number(_));
            let is_described =
                |token: &Token| argument.description.iter().any(|word| word.stem == token.stem);
            next.is_some_and(|token| {
                is_numeric && sibling.has_key_stem(token) && !is_described(token)
            }) || previous.is_some_and(|token| {
                sibling.is_identifier()
                    && sibling.has_key_stem(token)
                    && sibling.value.to_string().trim_matches('"') == mention.text
            })
        });
        if labels_sibling && !is_labelled {
            return None;
        }
        let values = mention.spellings().into_iter().filter_map(|text| Json::from_json(&text).ok());
        let is_stated = mention.standing == Standing::Stated;
        // The model has copied the 2 of "2 million".
        let is_partly_copied =
            source.text()[span.clone()].split_once(' ').is_some_and(|(first_word, _)| {
                let first = Evidence::new(first_word, &Facts::new());
                first.mentions().iter().any(|number| number.text == argument.value.to_string())
            });
        let is_decisive = is_stated
            && (is_labelled && !labels_sibling || is_partly_copied || self.is_in_reply(span));
        Some(Candidate { values: values.collect(), span: span.clone(), is_decisive })
    }

    /// Quantities that are written without a numeral: "a pizza", "half", "full volume".
    fn find_quantity_words(&self, argument: &Argument<'_>, source: &Source<'_>) -> Vec<Candidate> {
        let get_bound = |keyword| match argument.get_keyword(keyword) {
            Some(Json::Number(bound)) => Some(bound.to_f64()),
            _ => None,
        };
        // Only a scale with both ends has a half and a top. An upper limit on an amount is no such thing.
        let is_scale = !argument.has_key_word("amount price total sum");
        let (minimum, maximum) =
            get_bound("minimum").zip(get_bound("maximum")).filter(|_| is_scale).unzip();
        let candidates = source.tokens.iter().enumerate().filter_map(|(index, token)| {
            let get_text =
                |distance| Some(source.tokens[index.checked_sub(distance)?].text.as_str());
            let amount = match token.text.as_str() {
                "a" | "an" | "another" if argument.has_key_word(COUNT_WORDS) => 1.0,
                "twice" | "couple" | "pair" if argument.has_key_word(COUNT_WORDS) => 2.0,
                "half" | "halfway" => {
                    maximum.filter(|_| minimum.is_none_or(|bound| bound <= 1.0))? / 2.0
                }
                "max" | "maximum" | "full" | "fully" | "highest" => maximum?,
                "min" | "minimum" | "lowest" => minimum?,
                "mute" | "off" => minimum.filter(|&bound| bound == 0.0)?,
                "hour" | "day" | "week" | "month"
                    if get_text(1)
                        .is_some_and(|word| contains_word("next last past coming", word))
                        && get_text(2) == Some("the") =>
                {
                    let duration = if token.text == "hour" {
                        "PT1H".into()
                    } else {
                        format!("P1{}", token.text[..1].to_uppercase())
                    };
                    convert_duration(&duration, Unit::find_declared(argument)?)?
                }
                "year" if get_text(1).is_some_and(|word| word == "this" || word == "current") => {
                    self.today.filter(|_| argument.has_key_word("year"))?[..4].parse().ok()?
                }
                _ => return None,
            };
            let is_affirmed = !source.evidence.is_negated(token.span.start);
            build_candidate(amount, &token.span, false).filter(|_| is_affirmed)
        });
        candidates.collect()
    }
}

/// A computed `amount` matches at three decimal places, and a fraction also when rounded further.
fn build_candidate(amount: f64, span: &Range<usize>, is_decisive: bool) -> Option<Candidate> {
    let round = |places: i32| (amount * 10f64.powi(places)).round() / 10f64.powi(places);
    let is_close = |rounded: &f64| (rounded - amount).abs() <= amount.abs() * 0.02;
    let encodings = [3, 2, 1, 0].map(round).into_iter().filter(is_close);
    let values: Vec<_> =
        encodings.filter_map(|amount| Json::from_json(&amount.to_string()).ok()).collect();
    (!values.is_empty()).then(|| Candidate { values, span: span.clone(), is_decisive })
}

//! Checks each claim of a value against the evidence.
//!
//! Strings are searched for in `literals`, and all other values are looked up by hash.

use std::collections::HashMap;

use needle_runtime::internal::TextKind;
use needle_runtime::{Grammar, Json, NeedleTool, ReadError};

use super::claims::{Claim, Sort, claims};
use super::keys::{Key, compute_claim_keys, compute_digit_keys, compute_mention_keys, kind_of};
use super::literals::find_literals;
use super::occurrences::{MatchDefect, OccurrenceTable, OccurrencesId, Rank};
use super::{Evidence, Facts, Grounding, Located, MentionKind, Reason, Standing, Ungrounded};

/// No way of writing a date and a time is longer.
const MAX_DATE_BYTES: usize = 64;

/// Checks that each string and number of the JSON text `value` stands in one of `sources`.
///
/// The grammar says which values are open, and which are dates, addresses and the like. The value
/// is not validated: `from_json` and [`Grammar::validate`] do that.
///
/// # Errors
///
/// Only if `value` is not JSON. What lacks evidence is listed in the result.
pub fn check<'a>(
    grammar: &Grammar,
    value: &str,
    sources: impl IntoIterator<Item = &'a Evidence>,
) -> Result<Grounding, ReadError> {
    let (value, (machine, root)) = (Json::from_json(value)?, grammar.tables());
    let claims = claims(&machine, root, &value);
    let index = Index::new(&claims, &Vec::from_iter(sources));
    let (mut grounding, mut grounded_ids) = (Grounding::default(), Vec::new());
    for (claim, &literal) in claims.into_iter().zip(&index.literals) {
        let found = index.find(&claim, literal).map(|id| (id, index.table.get(id).rank));
        let reason = match found {
            Ok((id, Rank { defect: None, is_offset_assumed, source, .. })) => {
                if is_offset_assumed && !claim.is_open {
                    let (path, reason) = (claim.path.clone(), Reason::UnknownTimezone);
                    grounding.assumed_offsets.push(Ungrounded { path, reason });
                }
                grounding.spans.push(Located { path: claim.path, source, span: 0..0 });
                grounded_ids.push(id);
                continue;
            }
            Ok((_, Rank { defect: Some(MatchDefect::Negated), .. })) => Reason::Negated,
            _ if claim.is_open => continue,
            Ok(_) => Reason::Ambiguous,
            Err(reason) => reason,
        };
        grounding.ungrounded.push(Ungrounded { path: claim.path, reason });
    }
    for (located, span) in grounding.spans.iter_mut().zip(index.table.assign_spans(&grounded_ids)) {
        located.span = span;
    }
    Ok(grounding)
}

struct Index {
    table: OccurrenceTable,
    mentions: HashMap<Key, OccurrencesId>,
    /// For each claim, where its own text occurs.
    literals: Vec<Option<OccurrencesId>>,
    /// The years of the `date` facts.
    fact_years: Vec<i16>,
    /// The empty span of a year that only a `date` fact gives.
    fact_occurrence: OccurrencesId,
}

impl Index {
    fn new(claims: &[Claim<'_>], sources: &[&Evidence]) -> Self {
        let (mut table, mut mentions) = (OccurrenceTable::default(), HashMap::new());
        for (source, evidence) in sources.iter().enumerate() {
            for mention in evidence.mentions() {
                let rank = Rank::new(source, evidence, mention.span.start, mention.standing);
                for key in compute_mention_keys(mention) {
                    let is_offset_assumed = matches!(key, Key::Zoneless(_))
                        || matches!(key, Key::Instant(_)) && mention.is_offset_assumed;
                    let rank = Rank { is_offset_assumed, ..rank };
                    let id = table.insert(mentions.get(&key).copied(), rank, mention.span.clone());
                    mentions.insert(key, id);
                }
            }
        }
        let mut fact_years = Vec::from_iter(sources.iter().filter_map(|source| source.this_year));
        fact_years.dedup();
        let fact_rank = Rank {
            defect: None,
            is_offset_assumed: false,
            standing: Standing::Alternative,
            source: 0,
        };
        let fact_occurrence = table.insert(None, fact_rank, 0..0);
        let literals = find_literals(claims, sources, &mut table);
        Self { table, mentions, literals, fact_years, fact_occurrence }
    }

    fn look_up(&self, keys: &[Key]) -> Option<OccurrencesId> {
        self.table.select_best(keys.iter().filter_map(|key| self.mentions.get(key).copied()))
    }

    fn find_mention(&self, kind: MentionKind, text: &str) -> Option<OccurrencesId> {
        self.look_up(&compute_claim_keys(kind, text))
    }

    fn find_stated(&self, kind: MentionKind, text: &str) -> Option<OccurrencesId> {
        self.find_mention(kind, text)
            .filter(|&id| self.table.get(id).rank.standing == Standing::Stated)
    }

    fn is_year_licensed(&self, year: &str) -> bool {
        self.find_mention(MentionKind::Year, year).is_some()
            || year.parse().is_ok_and(|year| self.fact_years.contains(&year))
    }

    fn find(
        &self,
        claim: &Claim<'_>,
        literal: Option<OccurrencesId>,
    ) -> Result<OccurrencesId, Reason> {
        let text = claim.text.trim();
        let is_plain = match claim.sort {
            Sort::Number => {
                return self.find_mention(MentionKind::Number, text).ok_or(Reason::Absent);
            }
            Sort::Year => return self.find_year(text),
            Sort::Text(kind) => kind == TextKind::Plain,
        };
        let Some(kind) = kind_of(text) else {
            return literal.map_or_else(|| self.find_reformatted(text), Ok);
        };
        // A part of one of these is another value: `smith@x.com` is not in `john.smith@x.com`.
        let needs_mention = !is_plain
            || matches!(kind, MentionKind::Email | MentionKind::Date)
            || text.contains("://");
        let mention = match kind {
            MentionKind::Number if is_plain => self.look_up(&compute_digit_keys(text)),
            _ => self.find_mention(kind, text),
        };
        let best =
            self.table.select_best(mention.into_iter().chain(literal.filter(|_| !needs_mention)));
        if !matches!(kind, MentionKind::Date | MentionKind::DateTime) {
            return best.ok_or(Reason::Absent);
        }
        // A date with no year of its own may take any that a source states.
        let (year, day) = (&text[..4], &text[5..]);
        let borrowed = self
            .find_stated(MentionKind::Year, year)
            .and(self.find_mention(MentionKind::MonthDay, day));
        let reason =
            if self.is_year_licensed(year) { Reason::Absent } else { Reason::UnlicensedYear };
        best.or(borrowed).ok_or(reason)
    }

    /// A date, time or duration that the value writes in another format, such as `05-12-2022`.
    fn find_reformatted(&self, text: &str) -> Result<OccurrencesId, Reason> {
        if text.len() > MAX_DATE_BYTES {
            return Err(Reason::Absent);
        }
        let parsed = Evidence::new(text, &Facts::new());
        let readings =
            || parsed.mentions().iter().filter(|mention| mention.span.len() == text.len());
        let temporal = readings().filter(|mention| {
            use MentionKind::{Date, DateTime, Duration, Time};
            matches!(mention.kind, Date | Time | DateTime | Duration)
        });
        let best = self.table.select_best(
            temporal.filter_map(|mention| self.find_mention(mention.kind, &mention.text)),
        );
        let mut years = readings()
            .filter(|mention| {
                mention.kind == MentionKind::Year && mention.standing == Standing::Stated
            })
            .peekable();
        let is_unlicensed =
            years.peek().is_some() && !years.any(|year| self.is_year_licensed(&year.text));
        best.ok_or(if is_unlicensed { Reason::UnlicensedYear } else { Reason::Absent })
    }

    fn find_year(&self, text: &str) -> Result<OccurrencesId, Reason> {
        // "Year 7" at school, or the year 476.
        let small = self.find_stated(MentionKind::Number, text).filter(|_| text.len() < 4);
        let from_fact = self.is_year_licensed(text).then_some(self.fact_occurrence);
        self.find_mention(MentionKind::Year, text)
            .or(small)
            .or(from_fact)
            .ok_or(Reason::UnlicensedYear)
    }
}

//! Chooses among the numbers, dates, times or addresses that the source mentions.
//!
//! Each is scored whole, with its end: a first token says little when many share it. A date counts
//! as the source spells it too, since a small model copies better than it converts. The likeliest
//! are scored first, and each pass also bounds the others that start alike.

use std::collections::{BTreeMap, BTreeSet};

use super::answer::{Step, Stop, after};
use super::reach::Reach;
use super::writer::Choice;
use super::{Writer, log, log_sum};
use crate::ground::{Mention, Standing};
use crate::internal::{Decimal, TextKind, spell};

/// The most passes for one value.
const MAX_PASSES: usize = 16;

/// A value, and the places that mention it.
struct Value<'a> {
    json: Vec<u8>,
    mentions: Vec<&'a Mention>,
}

/// One way in which the model may write a value.
struct Spelling {
    value: usize,
    /// From the first token that is in doubt.
    tokens: Vec<u32>,
    prior: f64,
    /// The log probability of the first `known` tokens, and then of the end.
    score: f64,
    known: usize,
}

impl Spelling {
    fn is_scored(&self) -> bool {
        self.known > self.tokens.len()
    }
}

impl<'a> Writer<'a> {
    /// Writes a string of a kind, or else a number. `None` if the source offers none.
    pub(super) fn listed(&mut self, kind: Option<TextKind>) -> Step<Option<Choice>> {
        let values = self.values(kind);
        if values.is_empty() {
            return Ok(None);
        }
        let (scores, all) = self.scores(&values, kind)?;
        let (value, score) = scores[self.pick(scores.iter().map(|it| it.1))];
        let Value { json, mentions } = &values[value];
        let mention = mentions.iter().min_by_key(|it| (it.standing, self.place_rank(&it.span)));
        let span = mention.map(|it| it.span.clone());
        self.push(json)?;
        Ok(Some(Choice { span, share: score - all, allowed: all }))
    }

    fn values(&self, kind: Option<TextKind>) -> Vec<Value<'a>> {
        let mut values = BTreeMap::new();
        for mention in self.job.source.iter().flat_map(|source| source.mentions(kind)) {
            let mut spellings = mention.spellings().into_iter().map(|it| json(&it, kind));
            let Some(json) = spellings.find(|json| self.takes_whole(json)) else { continue };
            // `6.0` and `6.00` are one number.
            let number = Decimal::parse(&mention.text);
            let value = values.entry(number.ok_or(json.clone()));
            value.or_insert(Value { json, mentions: Vec::new() }).mentions.push(mention);
        }
        values.into_values().collect()
    }

    fn takes_whole(&self, json: &[u8]) -> bool {
        after(&self.answer.matcher, json).is_some_and(|matcher| {
            matcher.is_complete() || b",}]".iter().any(|&end| after(&matcher, &[end]).is_some())
        })
    }

    /// The values that are worth a score, with their log probabilities given their JSON type, and
    /// that of all the values.
    fn scores(
        &mut self,
        values: &[Value<'_>],
        kind: Option<TextKind>,
    ) -> Step<(Vec<(usize, f64)>, f64)> {
        let next = self.next_bytes()?;
        let openings: &[u8] = if kind.is_some() { b"\"" } else { b"-0123456789" };
        let typed = log(openings.iter().map(|&byte| next[usize::from(byte)]).sum());
        let settled = self.answer.tokens.len();
        let mut spellings = self.spellings(values, kind)?;
        spellings.retain(|spelling| settled + spelling.tokens.len() <= self.most_tokens);
        if spellings.is_empty() {
            return Err(Stop::OverBudget);
        }
        // All share the tokens that are not in doubt.
        let sure = self.sequence(b"")?.len().saturating_sub(1).max(settled) - settled;
        let shares = |it: &Spelling| it.tokens.get(..sure) == spellings[0].tokens.get(..sure);
        let sure =
            if spellings.iter().all(shares) { sure.min(spellings[0].tokens.len()) } else { 0 };
        spellings.iter_mut().for_each(|spelling| spelling.known = sure);

        let mut reach = Reach::new(self.job.sampler.is_random());
        while reach.passes < MAX_PASSES {
            let best = |is_scored| {
                let kept = spellings.iter().filter(|it| it.is_scored() == is_scored);
                kept.map(|it| (it.prior + it.score, it)).max_by(|a, b| a.0.total_cmp(&b.0))
            };
            reach.best = best(true).map(|(score, _)| score);
            let Some((_, next)) = best(false).filter(|it| !reach.is_beyond(it.0)) else { break };
            reach.passes += 1;
            let fed = next.tokens.clone();
            let rows =
                self.decoder.rows(&[&self.answer.tokens[..], &fed].concat(), settled + sure)?;
            for spelling in &mut spellings {
                let shared = spelling.tokens.iter().zip(&fed).take_while(|(a, b)| a == b).count();
                while spelling.known <= shared {
                    let (row, lexicon) = (&rows[spelling.known - sure], &self.decoder.lexicon);
                    spelling.score += match spelling.tokens.get(spelling.known) {
                        Some(&token) => row.log(token),
                        None if kind.is_some() => {
                            log(row.of_any(lexicon.closers.iter().map(|it| it.0)))
                        }
                        None => log(row.of_any(lexicon.number_ends.iter().copied())),
                    };
                    spelling.known += 1;
                }
            }
        }
        let unscored = spellings.extract_if(.., |it| !it.is_scored());
        unscored.for_each(|it| reach.give_up(it.prior + it.score - typed));
        let by_value = spellings.chunk_by(|left, right| left.value == right.value);
        let total =
            |spellings: &[Spelling]| log_sum(spellings.iter().map(|it| it.prior + it.score));
        let scores = Vec::from_iter(by_value.map(|it| (it[0].value, total(it) - typed)));
        let all = log_sum(scores.iter().map(|it| it.1).chain(reach.dropped));
        Ok((scores, all))
    }

    fn spellings(&self, values: &[Value<'_>], kind: Option<TextKind>) -> Step<Vec<Spelling>> {
        let mut spellings = Vec::new();
        let Some(source) = self.job.source else { return Ok(spellings) };
        let is_bare = |it: &Mention| !source.shown_of(&it.span).contains(char::is_alphabetic);
        let numbers =
            BTreeSet::from_iter(values.iter().map(|value| Decimal::parse(&value.mentions[0].text)));
        for (value, Value { json: own, mentions }) in values.iter().enumerate() {
            // Each mention adds to a value's chance: what matters is often said twice.
            let prior = log_sum(mentions.iter().map(|mention| {
                let doubt = match mention.standing {
                    Standing::Stated | Standing::Ambiguous => 0.0,
                    // `1/2` is seldom a date, though its few tokens make it a likely one.
                    Standing::Alternative if kind == Some(TextKind::Date) && is_bare(mention) => {
                        -8.0
                    }
                    Standing::Alternative => -2.0,
                    Standing::Part => -4.0,
                };
                doubt + self.place_score(&mention.span)
            }));
            // A model writes zero for what it does not know.
            let is_zero = Decimal::parse(&mentions[0].text) == Some(Decimal::ZERO);
            let prior = prior - 2.0 * f64::from(is_zero);
            let as_written = mentions.iter().map(|mention| match kind {
                None => json(&mention.text, kind),
                Some(_) => json(source.shown_of(&mention.span), kind),
            });
            // A model copies `(25.00)` and `25.00-` without the sign, unless it means a positive 25.
            let stated = mentions
                .iter()
                .filter(|mention| kind.is_none() && mention.standing == Standing::Stated);
            let unsigned = stated
                .filter_map(|mention| mention.text.strip_prefix('-'))
                .filter(|digits| !numbers.contains(&Decimal::parse(digits)))
                .map(|digits| json(digits, kind));
            let mut texts: Vec<_> = as_written.chain(unsigned).chain([own.clone()]).collect();
            texts.sort_unstable();
            texts.dedup();
            for text in texts {
                let open = &text[..text.len() - usize::from(kind.is_some())];
                let tokens = self.decoder.encode(&[&self.answer.pending, open].concat())?;
                spellings.push(Spelling { value, tokens, prior, score: 0.0, known: 0 });
            }
        }
        Ok(spellings)
    }
}

fn json(text: &str, kind: Option<TextKind>) -> Vec<u8> {
    let quote = kind.map(|_| b'"');
    quote.into_iter().chain(spell(text)).chain(quote).collect()
}

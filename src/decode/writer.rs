//! Writes one value under a constraint, and judges whether the source has one at all.
//!
//! The machine only says what is worth trying; the matcher has the last word on every byte. Each
//! choice is first made as if there were no budget. So the budget changes nothing until it blocks
//! one, and an answer is reported as cut short exactly when it has.

use std::ops::Range;

use super::answer::{Answer, Step, Stop};
use super::aside::Aside;
use super::judged::Judge;
use super::{Decoder, REUSE, Source, layout, log};
use crate::decode::sample::Sampler;
use crate::extract::confidence::Signals;
use crate::internal::{Kind, Machine, ShapeId, Size, TextKind, ValueId};
use crate::{Constraint, Error};

/// Below this support, a value that may be absent is.
const LEAST_SUPPORT: f64 = -3.0;

/// What to write, and how.
pub struct Job<'a> {
    /// Bound with [`Spacing::Spaced`](crate::Spacing::Spaced).
    pub constraint: &'a Constraint,
    /// The source that the constraint is narrowed to, if it is.
    pub source: Option<&'a Source<'a>>,
    pub steering: Option<Steering<'a>>,
    pub judge: Option<&'a Judge<'a>>,
    pub aside: Option<&'a Aside<'a>>,
    pub sampler: &'a mut Sampler,
    pub max_tokens: usize,
    pub on_text: &'a mut dyn FnMut(&str),
}

/// For a value that is an item of a list, and whose scalars are nudged but not narrowed.
pub struct Steering<'a> {
    /// The list so far, which the model has written. It ends in a bracket or a space.
    pub lead: &'a str,
    /// The log odds to add for the JSON of a string or a number, by whether it is whole.
    pub favour: &'a dyn Fn(&[u8], bool) -> f64,
}

/// A whole answer.
pub struct Written {
    pub json: String,
    pub scalars: Vec<Scalar>,
    /// The mean support of the values from the source that had to be there.
    pub support: f64,
    /// If it was steered, the log odds of the list going on after it.
    #[cfg_attr(not(feature = "tools"), expect(dead_code, reason = "only calls are steered"))]
    pub sequel: f64,
}

/// A string, number or boolean of an answer.
#[derive(Clone)]
pub struct Scalar {
    /// Where it starts in the JSON.
    pub offset: usize,
    /// Where it is in the source.
    pub span: Option<Range<usize>>,
    /// An earlier value has that place in the source.
    pub is_repeat: bool,
    pub signals: Signals,
    /// The log probability of the model's writing null in its place.
    #[cfg_attr(not(feature = "tools"), expect(dead_code, reason = "only calls have guesses"))]
    pub null: f64,
    pub(super) support: Support,
    /// How many of the values around it might have been left out, itself included.
    pub(super) attempts: usize,
}

/// A scalar that has been written, before it is held against the model's wish to write none.
pub struct Choice {
    pub span: Option<Range<usize>>,
    /// The log probability of this value among the allowed ones.
    pub share: f64,
    /// The log probability of all the allowed values, given their JSON type.
    pub allowed: f64,
}

/// The evidence for a value against its absence, as rough log odds. It is infinite where the source
/// has no say, and its negative where the model would rather write nothing.
pub type Support = f64;

pub struct Writer<'a> {
    pub(super) decoder: &'a mut Decoder,
    pub(super) job: Job<'a>,
    pub(super) machine: &'a Machine,
    /// By word of the source: it is likely to be another field's, and no part of a string.
    pub(super) spoken_for: Vec<bool>,
    pub(super) answer: Answer,
    /// How many of the answer's tokens are the prompt.
    pub(super) prompt_len: usize,
    /// The prompt and the budget together.
    pub(super) most_tokens: usize,
    /// How many of the values around the one being written may yet be taken back.
    pub(super) attempts: usize,
    /// Within an item of a list, the index of that item's first scalar.
    pub(super) item: Option<usize>,
    pub(super) streamed: usize,
}

impl<'a> Writer<'a> {
    pub fn write(
        decoder: &'a mut Decoder,
        mut prompt: Vec<u32>,
        job: Job<'a>,
    ) -> Result<Written, Error> {
        let (constraint, max_tokens) = (job.constraint, job.max_tokens);
        let matcher = constraint.matcher();
        // The lead's last byte may share a token with the value's first.
        let lead = job.steering.as_ref().map_or("", |it| it.lead).as_bytes();
        let (sure, pending) = lead.split_at(lead.len().saturating_sub(1));
        prompt.extend(decoder.encode(sure)?);
        let (needed, context_len) =
            (matcher.min_budget() + pending.len(), decoder.model.context_len());
        if max_tokens < needed {
            return Err(Error::BudgetTooSmall { max_tokens, needed });
        } else if context_len < prompt.len() + needed {
            return Err(Error::TooLong { needed: prompt.len() + needed, context_len });
        }
        let budget = max_tokens.min(context_len - prompt.len());
        let (prompt_len, most_tokens) = (prompt.len(), prompt.len() + budget);
        let (json, pending, scalars) = (Vec::new(), pending.into(), Vec::new());
        let answer = Answer { matcher, json, tokens: prompt, pending, scalars };
        let machine = constraint.machine();
        let spoken_for = job.source.map_or(Vec::new(), |source| source.spoken_for(machine));
        let mut writer = Writer {
            decoder,
            job,
            machine,
            spoken_for,
            answer,
            prompt_len,
            most_tokens,
            attempts: 0,
            item: None,
            streamed: 0,
        };

        let support = match writer.value(&[constraint.root()], false) {
            Ok(support) => Some(support),
            Err(Stop::OverBudget) => writer.close_early().map(|()| None)?,
            Err(Stop::Failed(error)) => return Err(error),
        };
        let is_listed = support.is_some() && writer.job.steering.is_some();
        let sequel = match is_listed.then(|| writer.next_bytes()) {
            Some(Ok(next)) => log(next[usize::from(b',')]) - log(next[usize::from(b']')]),
            Some(Err(Stop::Failed(error))) => return Err(error),
            _ => f64::NEG_INFINITY,
        };
        let Answer { json, scalars, .. } = writer.answer;
        let json = String::from_utf8(json).expect("a matcher finishes only valid UTF-8");
        match support {
            Some(support) => Ok(Written { json, scalars, support, sequel }),
            None => Err(Error::CutShort { json, budget }),
        }
    }

    /// Writes one of `values`. If it `may_lack`, the caller takes back one that [`is_absent`].
    pub(super) fn value(&mut self, values: &[ValueId], may_lack: bool) -> Step<Support> {
        if may_lack || !self.takes(b"null") {
            return self.substance(values, may_lack);
        }
        if !self.attempt(|writer| Ok(!is_absent(writer.substance(values, true)?)))? {
            self.push(b"null")?;
        }
        Ok(Support::INFINITY)
    }

    /// Takes back what `write` has written, unless it says to keep it.
    pub(super) fn attempt(&mut self, write: impl FnOnce(&mut Self) -> Step<bool>) -> Step<bool> {
        let before = self.answer.clone();
        self.attempts += 1;
        let is_kept = write(self);
        self.attempts -= 1;
        if let Ok(false) = is_kept {
            self.answer = before;
        }
        self.stream();
        is_kept
    }

    /// Writes a value other than null.
    fn substance(&mut self, values: &[ValueId], may_lack: bool) -> Step<Support> {
        const OPENINGS: [&[u8]; 6] = [b"{", b"[", b"\"", b"-0123456789", b"t", b"f"];
        let is_allowed = |bytes: &&[u8]| bytes.iter().any(|&byte| self.takes(&[byte]));
        let openings: Vec<_> = OPENINGS.into_iter().filter(is_allowed).collect();
        if openings.iter().all(|opening| b"\"tf".contains(&opening[0]))
            && let Some(support) = self.judged(may_lack)?
        {
            return Ok(support);
        }
        let next = match openings[..] {
            [] => return Ok(Support::NEG_INFINITY),
            [b"{" | b"["] if !may_lack => [1.0; 256],
            _ => self.next_bytes()?,
        };
        let mass = |bytes: &[u8]| bytes.iter().map(|&byte| next[usize::from(byte)]).sum::<f64>();
        let opening = openings[self.pick(openings.iter().map(|bytes| log(mass(bytes))))];
        let (null, typed) = (log(mass(b"nN")), log(mass(&openings.concat())));

        let machine = self.machine;
        let shapes = values.iter().flat_map(|&value| machine.shapes_of(value));
        let of_kind = |kind| shapes.clone().copied().filter(move |shape| shape.kind() == kind);
        let offset = self.answer.json.len();
        let weighed = match opening[0] {
            b'"' => self.grounded_string(&Vec::from_iter(of_kind(Kind::Text)))?,
            b'-' if of_kind(Kind::Number).all(|it| machine.numbers[it.index()].open == 0) => {
                self.listed(None)?
            }
            _ => None,
        };
        // Small models quote numbers, so any value at all speaks against null.
        if weighed.is_none() && may_lack && null > log(mass(&OPENINGS.concat())) {
            return Ok(Support::NEG_INFINITY);
        }
        let is_weighed = weighed.is_some();
        let choice = match (weighed, opening[0]) {
            (Some(choice), _) => choice,
            (_, b'{') => return self.object(of_kind(Kind::Object).collect()),
            (_, b'[') => return self.array(&Vec::from_iter(of_kind(Kind::Array))),
            (_, b'"') if of_kind(Kind::Text).all(|it| machine.texts[it.index()].open == 1) => {
                self.free_string()?
            }
            (_, b'"') => self.open_string()?,
            (_, b'-') => self.open_number()?,
            (_, first) => {
                self.push(if first == b't' { b"true" } else { b"false" })?;
                Choice { span: None, share: 0.0, allowed: 0.0 }
            }
        };
        let Choice { span, share, allowed } = choice;
        let signals = Signals { share: share + log(mass(opening)) - typed, allowed, may_lack };
        let is_repeat = span.as_ref().is_some_and(|span| self.is_used(span));
        let support =
            if is_weighed { share + allowed - null.max(-8.0) / 2.0 } else { Support::INFINITY };
        let attempts = self.attempts;
        self.answer.scalars.push(Scalar {
            offset,
            span,
            is_repeat,
            signals,
            null,
            support,
            attempts,
        });
        Ok(support)
    }

    /// `None`, with nothing written, unless the string is of one kind and comes from the source.
    fn grounded_string(&mut self, shapes: &[ShapeId]) -> Step<Option<Choice>> {
        let mut texts = shapes.iter().map(|shape| &self.machine.texts[shape.index()]);
        let Some(kind) = texts.clone().next().map(|text| text.kind()) else { return Ok(None) };
        match kind {
            _ if texts.any(|text| text.open == 1 || text.kind() != kind) => Ok(None),
            TextKind::Plain => self.span(),
            kind => self.listed(Some(kind)),
        }
    }

    /// The mean support of the scalars from `first` on that came from the source, and had to.
    pub(super) fn mean_support(&self, first: usize) -> Support {
        let required =
            self.answer.scalars[first..].iter().filter(|it| it.attempts == self.attempts);
        let supports = Vec::from_iter(required.map(|it| it.support).filter(|it| it.is_finite()));
        match supports.len() {
            0 => Support::INFINITY,
            count => supports.iter().sum::<f64>() / count as f64,
        }
    }

    /// Whether an earlier value has some of these bytes of the source.
    pub(super) fn is_used(&self, span: &Range<usize>) -> bool {
        let mut used = self.answer.scalars.iter().filter_map(|scalar| scalar.span.as_ref());
        used.any(|used| used.start < span.end && span.start < used.end)
    }

    /// The log odds of a value having this place, which may be taken, negated, or far from its item.
    pub(super) fn place_score(&self, span: &Range<usize>) -> f64 {
        let Some(source) = self.job.source else { return 0.0 };
        let others = self.item.iter().flat_map(|&first| &self.answer.scalars[first..]);
        let together =
            others.filter_map(|it| Some(layout::together(source, it.span.as_ref()?, span)));
        REUSE * f64::from(self.is_used(span))
            - 2.0 * f64::from(source.evidence.is_negated(span.start))
            + together.reduce(f64::max).unwrap_or(0.0)
    }

    /// Of several places that hold one value, the best is free, and the next after the last value.
    pub(super) fn place_rank(&self, span: &Range<usize>) -> impl Ord + use<> {
        let last = self.answer.scalars.iter().rev().find_map(|scalar| scalar.span.as_ref());
        (self.is_used(span), span.start < last.map_or(0, |last| last.end), span.start)
    }

    pub(super) fn has_instance(&self, value: ValueId) -> bool {
        self.machine.value(value).size != Size::ENDLESS
    }
}

pub fn is_absent(support: Support) -> bool {
    support < LEAST_SUPPORT
}

//! One extraction: narrow, ask, check, and perhaps ask again.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::judge::Judge;
use super::probe::Probe;
use super::schema::{Plan, spaced};
use super::{Extraction, Field, Mode, Needle};
use crate::decode::sample::Sampler;
use crate::decode::{Job, Source, Writer, calmed};
use crate::extract::confidence::Signals;
use crate::extract::prompt;
use crate::ground::{self, Evidence, Grounding, GroundingError, Reason, Ungrounded};
use crate::internal::scalar_paths;
use crate::words::is_exclusion_name;
use crate::{Error, Grammar, Json, NeedleTool};

/// With this much support for its required values, a record is there.
const SURE_SUPPORT: f64 = -1.5;
/// Below that, a text holds no record if the support and its relevance add up to less than this.
const LEAST_MATCH: f64 = -2.0;
/// The support of a record that lacks a required value.
const MISSING_SUPPORT: f64 = -3.0;
/// The relevance where the schema does not say what kind of text it is for.
const UNKNOWN_RELEVANCE: f64 = 1.0;

impl Needle {
    /// The JSON and its fields.
    pub(super) fn run(&mut self, plan: &Plan, text: &str) -> Result<Extraction<String>, Error> {
        let mut sampler = Sampler::new(self.temperature, self.seed)?;
        self.engine.check_len(text.len())?;
        let evidence = Evidence::new(text, &self.facts);
        let source = (self.mode == Mode::Narrowed).then(|| Source::new(&evidence));
        let shown = source.as_ref().map_or(text, |source| &source.shown);
        self.engine.decoder()?.check_tokens(shown)?;
        let examples = self.examples(plan);
        let requests = [shown, prompt::ANY_TEXT]
            .map(|text| plan.outline.messages(&self.facts, &examples, text));
        let probe = Probe { schema: &plan.schema, evidence: &evidence, messages: &requests[0] };
        let constraint = match source.as_ref().map(|source| source.narrow(&plan.grammar)) {
            None => plan.bind(self.engine.decoder()?.model.vocab())?,
            Some(Err(Error::Missing { path })) => {
                probe.check_missing(self.engine.decoder()?, &path)?;
                if shown.is_empty() || self.is_no_match(plan, shown, MISSING_SUPPORT)? {
                    return Err(Error::NoMatch { missing: Some(path) });
                }
                return Err(Error::Missing { path });
            }
            Some(narrowed) => narrowed?.bind(self.engine.decoder()?.model.vocab())?,
        };

        let mut messages = requests[0].clone();
        let mut retries = self.retries;
        loop {
            let judge = Judge {
                schema: &plan.schema,
                facts: &self.facts,
                text,
                shown,
                requests: &requests,
            };
            let job = Job {
                constraint: &constraint,
                source: source.as_ref(),
                steering: None,
                judge: Some(&|decoder, case| judge.verdicts(decoder, case)),
                // Examples show the model what to write.
                aside: Some(&|path| {
                    prompt::own_words(&plan.schema, path, &self.facts, shown)
                        .filter(|_| examples.is_empty())
                }),
                sampler: &mut sampler,
                max_tokens: self.max_tokens,
                on_text: &mut |text| self.on_text.iter_mut().for_each(|show| show(text)),
            };
            let prompt = self.engine.decoder()?.prompt(&messages)?;
            let written = Writer::write(self.engine.decoder()?, prompt, job)?;
            let (grounding, error) = faults(self.mode, &plan.grammar, &written.json, &evidence)?;
            if self.mode != Mode::Free {
                let answer = Json::from_json(&written.json)?;
                probe.check_answer(self.engine.decoder()?, &answer, &list_absent_paths(&error))?;
            }
            if self.is_no_match(plan, shown, written.support)? {
                return Err(Error::NoMatch { missing: None });
            }
            if error.0.is_empty() {
                let scalars =
                    written.scalars.into_iter().map(|it| (it.offset, it.span, it.signals));
                return self.scored(written.json, scalars, &grounding);
            }
            if retries == 0 || !may_retry(&error) {
                return Err(Error::Ungrounded { json: written.json, error });
            }
            retries -= 1;
            messages.extend(prompt::retry(&written.json, &error));
        }
    }

    /// The examples, shown as the text will be.
    fn examples(&self, plan: &Plan) -> Vec<(String, String)> {
        let shown = plan.examples.iter().map(|(text, answer)| match self.mode {
            Mode::Narrowed => {
                let shown = Source::new(&Evidence::new(text, &self.facts)).shown;
                (
                    shown,
                    spaced(answer, &|value| {
                        if text.contains(value) { calmed(value, text) } else { value.into() }
                    }),
                )
            }
            _ => (text.clone(), spaced(answer, &|value| value.into())),
        });
        shown.collect()
    }

    fn is_no_match(&mut self, plan: &Plan, text: &str, support: f64) -> Result<bool, Error> {
        Ok(support < SURE_SUPPORT
            && support + self.relevance(plan, text)?.unwrap_or(UNKNOWN_RELEVANCE) < LEAST_MATCH)
    }

    /// How much likelier the model is to call this text what the schema does than it is to call any
    /// text so. A small model that is asked for a yes or a no answers at random.
    fn relevance(&mut self, plan: &Plan, text: &str) -> Result<Option<f64>, Error> {
        let Some(subject) = &plan.outline.subject else { return Ok(None) };
        let mut likelihood = |text| {
            let question = prompt::kind_of_text(&self.facts, text);
            self.engine.decoder()?.likelihood(&question, prompt::KIND_LEAD, &format!(" {subject}"))
        };
        Ok(likelihood(text)?.zip(likelihood(prompt::ANY_TEXT)?).map(|(own, any)| (own - any) / 2.0))
    }

    /// Each scalar has its offset in the JSON, and perhaps its place in the text.
    pub(super) fn scored(
        &self,
        json: String,
        scalars: impl Iterator<Item = (usize, Option<Range<usize>>, Signals)>,
        grounding: &Grounding,
    ) -> Result<Extraction<String>, Error> {
        let is_rejected = |ungrounded: &&Ungrounded| {
            !self.allows_negated
                && ungrounded.reason == Reason::Negated
                && !is_exclusion_name(&ungrounded.path)
        };
        let rejected = Vec::from_iter(grounding.ungrounded.iter().filter(is_rejected).cloned());
        if !rejected.is_empty() {
            return Err(Error::Ungrounded { json, error: GroundingError(rejected) });
        }
        let located = grounding.spans.iter().rev().filter(|it| !it.span.is_empty());
        let located: HashMap<_, _> = located.map(|it| (&it.path, &it.span)).collect();
        let negated: HashSet<_> = grounding.ungrounded.iter().map(|it| &it.path).collect();
        let mut path_at = scalar_paths(&json);
        let fields = scalars.map(move |(offset, span, signals)| {
            let path = path_at(offset);
            let span = span.or_else(|| located.get(&path).copied().cloned());
            let is_negated = negated.contains(&path);
            let field = Field { path, span, confidence: 0.0, is_negated, signals };
            Field { confidence: self.calibration.confidence(&field), ..field }
        });
        let fields = Vec::from_iter(fields);
        let confidence = fields.iter().map(|field| field.confidence).product();
        if confidence < self.min_confidence {
            return Err(Error::LowConfidence { json, confidence, least: self.min_confidence });
        }
        Ok(Extraction { value: json, confidence, fields })
    }
}

/// What the check finds, and the part of that which fails an answer.
pub(crate) fn faults(
    mode: Mode,
    grammar: &Grammar,
    json: &str,
    evidence: &Evidence,
) -> Result<(Grounding, GroundingError), Error> {
    let grounding = match mode {
        Mode::Free => Grounding::default(),
        _ => ground::check(grammar, json, [evidence])?,
    };
    let faults = grounding.ungrounded.iter().filter(|it| it.reason != Reason::Negated);
    let error = GroundingError(faults.chain(&grounding.assumed_offsets).cloned().collect());
    Ok((grounding, error))
}

/// Returns the paths of the values in `error` that the text neither states nor implies.
pub(crate) fn list_absent_paths(error: &GroundingError) -> Vec<String> {
    let absent = error.0.iter().filter(|ungrounded| !is_underdetermined(ungrounded));
    absent.map(|ungrounded| ungrounded.path.clone()).collect()
}

/// Asked again about an ambiguous value, the model would only guess the other reading.
pub(crate) fn may_retry(error: &GroundingError) -> bool {
    !error.0.iter().any(is_underdetermined)
}

/// Whether the text states the value, and only a fact could settle its meaning.
fn is_underdetermined(ungrounded: &Ungrounded) -> bool {
    matches!(ungrounded.reason, Reason::Ambiguous | Reason::UnknownTimezone)
}

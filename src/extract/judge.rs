//! Weighs the values of an enum or a flag that the text implies and does not state.
//!
//! Asked outright, a small model gives its favourite value for every text, and never leaves a flag
//! out. So a value counts by how much more the model wants it here than for any text, and by how much
//! likelier the model finds the text once it is told that the value holds.

use super::description::{Choice, Document};
use super::prompt;
use super::question::{Question, Statement};
use crate::decode::{Case, Decoder, Verdict};
use crate::{Error, Facts, Json, Message};

/// The most values that the text is read again for.
const FINALISTS: usize = 6;
/// The bytes of the text that are.
const MAX_WEIGHED: usize = 600;
/// How much of the model's liking for a value in any text is held against it.
const BIAS: f64 = 0.7;
/// Past this many bytes, a text's likelihood adds up more noise than evidence.
const USUAL_BYTES: f64 = 80.0;
/// If no value makes the text this much likelier, the text does not say.
const LEAST_GAIN: f64 = 3.6;
/// The log odds against a flag that the text denies.
const DENIED: f64 = -3.0;

pub struct Judge<'a> {
    pub schema: &'a Json,
    pub facts: &'a Facts,
    pub text: &'a str,
    /// The same as the model sees it.
    pub shown: &'a str,
    /// The request for a record, of this text and of any.
    pub requests: &'a [Vec<Message>; 2],
}

impl Judge<'_> {
    /// The likeliest values, which are none if the text does not say and need not. `None` if the
    /// value is not one to judge.
    pub fn verdicts(
        &self,
        decoder: &mut Decoder,
        case: &Case<'_>,
    ) -> Result<Option<Vec<Verdict>>, Error> {
        let Some(mut question) = Question::at(Document(self.schema), &case.path) else {
            return Ok(None);
        };
        let statement = question.statement(self.text);
        question.choices.retain(|choice| (case.fits)(&choice.0.to_string()));
        // The model writes a stated value well, but often takes null for an enum's.
        let may_be_dropped =
            case.may_lack && question.choices.iter().all(|it| matches!(it.0, Json::String(_)));
        if question.choices.len() < 2 || statement == Statement::Stated && !may_be_dropped {
            return Ok(None);
        } else if statement == Statement::Denied {
            let verdicts = question.choices.iter().map(|&(value, _)| {
                let score = if *value == Json::Bool(false) { 0.0 } else { DENIED };
                Verdict { json: value.to_string(), wanted: score, score }
            });
            return Ok(Some(verdicts.collect()));
        }
        let Some(mut finalists) = self.finalists(decoder, &question)? else { return Ok(None) };

        let text = &self.shown[..self.shown.floor_char_boundary(MAX_WEIGHED)];
        let weight = (USUAL_BYTES / text.len() as f64).sqrt().min(1.0);
        let request = prompt::any_example(self.facts);
        let about = Document(self.schema).description(self.schema).unwrap_or("");
        let mut fit = |claim: &str| {
            let lead = format!("{}:\n\"", format!("{about} {claim}").trim());
            decoder.likelihood(&request, &lead, text).map(|it| weight * it.unwrap_or(0.0))
        };
        let mut best_fit = f64::MIN;
        for (choice, verdict) in &mut finalists {
            let fit = fit(&question.claim(*choice))?;
            (verdict.score, best_fit) = (verdict.score + fit, best_fit.max(fit));
        }
        if case.may_lack && best_fit - fit("")? < LEAST_GAIN {
            return Ok((statement != Statement::Stated).then(Vec::new));
        }
        Ok(Some(finalists.into_iter().map(|it| it.1).collect()))
    }

    /// The values that the model wants most when it is asked outright. `None` if that does not fit
    /// in its context.
    fn finalists<'q>(
        &self,
        decoder: &mut Decoder,
        question: &Question<'q>,
    ) -> Result<Option<Vec<(Choice<'q>, Verdict)>>, Error> {
        let verdict = |value: &Json| Verdict { json: value.to_string(), wanted: 0.0, score: 0.0 };
        let mut scored = Vec::from_iter(question.choices.iter().map(|&it| (it, verdict(it.0))));
        let (lead, opening) = question.lead();
        // One request at a time, so that the model reads each only once.
        for (request, weight) in self.requests.iter().zip([1.0, -BIAS]) {
            for (_, Verdict { json, wanted, score }) in &mut scored {
                let open = format!("{opening}{}", json.strip_suffix('"').unwrap_or(json));
                let Some(likelihood) = decoder.likelihood(request, &lead, &open)? else {
                    return Ok(None);
                };
                *wanted += likelihood * weight.max(0.0);
                *score += likelihood * weight;
            }
        }
        scored.sort_by(|left, right| right.1.score.total_cmp(&left.1.score));
        scored.truncate(FINALISTS);
        Ok(Some(scored))
    }
}

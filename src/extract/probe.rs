//! Asks a local model whether a forbidden value that the text states is the one that a field means.
//!
//! The model continues its own answer up to the field, without a mask. The probability that it gives
//! the rival there is probability that the mask removed.
//!
//! The thresholds are set for SmolLM2-360M-Instruct on the first half of `benches/extraction/coercion.jsonl`.

use super::schema::spaced;
use crate::coercion::{Rival, Step, Strength, find_rivals, select_violations};
use crate::decode::Decoder;
use crate::ground::Evidence;
use crate::{Error, Json, Message};

/// Maximum number of rivals probed for one answer, strongest first.
const MAX_PROBES: usize = 6;
/// A [`Strength::Possible`] rival is no violation below this probability.
const MIN_POSSIBLE_PROBABILITY: f64 = 0.3;
/// It must also be this many times as probable as the answer's value, or as null if that is absent.
const MIN_POSSIBLE_ODDS: f64 = 2.5;
/// A [`Strength::Likely`] rival is no violation below this probability.
const MIN_LIKELY_PROBABILITY: f64 = 0.02;

pub(super) struct Probe<'a> {
    pub schema: &'a Json,
    pub evidence: &'a Evidence,
    /// The request that the model answered.
    pub messages: &'a [Message],
}

impl Probe<'_> {
    /// Returns [`Error::Violation`] if `answer` coerces or drops a value that the text states.
    /// `unsupported_paths` are the values of `answer` that have no evidence.
    pub fn check_answer(
        &self,
        decoder: &mut Decoder,
        answer: &Json,
        unsupported_paths: &[String],
    ) -> Result<(), Error> {
        let rivals = find_rivals(self.schema, answer, self.evidence, unsupported_paths, &[]);
        self.check_rivals(decoder, answer, rivals)
    }

    /// Returns [`Error::Violation`] if a forbidden value explains why the text has no candidate for
    /// `missing_path`, or is labeled as another field's.
    pub fn check_missing(&self, decoder: &mut Decoder, missing_path: &str) -> Result<(), Error> {
        let mut rivals = find_rivals(self.schema, &Json::Null, self.evidence, &[], &[]);
        rivals.retain(|rival| {
            rival.strength >= Strength::Likely || rival.violation.path == missing_path
        });
        self.check_rivals(decoder, &Json::Null, rivals)
    }

    fn check_rivals(
        &self,
        decoder: &mut Decoder,
        answer: &Json,
        rivals: Vec<Rival>,
    ) -> Result<(), Error> {
        let (mut confirmed, mut probe_count) = (Vec::<Rival>::new(), 0);
        for rival in rivals {
            if confirmed.iter().any(|other| other.violation.path == rival.violation.path) {
                continue;
            }
            let mut is_preferred = None;
            if rival.strength != Strength::Certain && probe_count < MAX_PROBES {
                probe_count += 1;
                is_preferred = self.probe_rival(decoder, answer, &rival)?;
            }
            if is_preferred.unwrap_or(rival.strength >= Strength::Likely) {
                confirmed.push(rival);
            }
        }
        let violations = select_violations(confirmed);
        if violations.is_empty() { Ok(()) } else { Err(Error::Violation { violations }) }
    }

    /// Returns whether the model confirms `rival`. `None` for a list, and if the probe does not fit
    /// in the context.
    fn probe_rival(
        &self,
        decoder: &mut Decoder,
        answer: &Json,
        rival: &Rival,
    ) -> Result<Option<bool>, Error> {
        let Some(stated) = &rival.value else { return Ok(None) };
        let (prefix, chosen) = write_prefix(answer, &rival.steps);
        let Some(probability) = self.compute_probability(decoder, &prefix, stated)? else {
            return Ok(None);
        };
        if rival.strength == Strength::Likely {
            return Ok(Some(probability >= MIN_LIKELY_PROBABILITY));
        } else if probability < MIN_POSSIBLE_PROBABILITY {
            return Ok(Some(false));
        }
        let chosen = chosen.unwrap_or(&Json::Null);
        let chosen_probability = self.compute_probability(decoder, &prefix, chosen)?.unwrap_or(0.0);
        // The probability of `1` includes that of `14`.
        let is_prefix = stated.to_string().starts_with(chosen.to_string().trim_end_matches('"'));
        let chosen_probability = chosen_probability - if is_prefix { probability } else { 0.0 };
        Ok(Some(probability >= MIN_POSSIBLE_ODDS * chosen_probability))
    }

    /// Returns the probability that the model continues `prefix` with `value`, or with a longer
    /// value that starts like it. `None` if that does not fit in the context.
    fn compute_probability(
        &self,
        decoder: &mut Decoder,
        prefix: &str,
        value: &Json,
    ) -> Result<Option<f64>, Error> {
        // Tokenizers join a space to what follows it, and a closing quote to the next delimiter.
        let (lead, space) = prefix.strip_suffix(' ').map_or((prefix, ""), |lead| (lead, " "));
        let encoded = value.to_string();
        let mut encodings =
            vec![format!("{space}{}", encoded.strip_suffix('"').unwrap_or(&encoded))];
        // Without a mask, a model often quotes a number.
        encodings.extend(matches!(value, Json::Number(_)).then(|| format!("{space}\"{encoded}")));
        let log_probabilities =
            encodings.iter().map(|encoding| decoder.likelihood(self.messages, lead, encoding));
        log_probabilities.map(|log_probability| Ok(log_probability?.map(f64::exp))).sum()
    }
}

/// Writes `answer` up to where the value at `steps` starts, and returns that value too. An absent
/// member goes last.
fn write_prefix<'a>(answer: &'a Json, steps: &[Step]) -> (String, Option<&'a Json>) {
    let write_value = |value| spaced(value, &|string| string.into());
    let (mut prefix, mut container) = (String::new(), Some(answer));
    for step in steps {
        match step {
            Step::Key(key) => {
                let members =
                    if let Some(Json::Object(members)) = container { &members[..] } else { &[] };
                prefix += "{";
                for (name, value) in members.iter().take_while(|(name, _)| name != key) {
                    prefix += &format!("{}: {}, ", Json::from(name.as_str()), write_value(value));
                }
                prefix += &format!("{}: ", Json::from(key.as_str()));
                container = container.and_then(|object| object.get(key));
            }
            Step::Index(index) => {
                let items = if let Some(Json::Array(items)) = container { &items[..] } else { &[] };
                prefix += "[";
                prefix.extend(items.iter().take(*index).map(|item| write_value(item) + ", "));
                container = items.get(*index);
            }
        }
    }
    (prefix, container)
}

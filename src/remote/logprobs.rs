//! The probability of a part of an answer, from the tokens that encode it.
//!
//! The answer and the tokens are compared in a normalized form. It has no whitespace, since servers
//! trim answers and serialize arguments again. If the tokens have lost bytes, as when SGLang reports
//! U+FFFD for each part of a split character, each run of non-ASCII bytes becomes one placeholder.

use std::ops::Range;

use super::{list, needs_json_escape, string};
use crate::{Json, NeedleTool};

/// ASCII's substitute character, which valid JSON contains only as an escape.
const PLACEHOLDER: char = '\u{1a}';

#[derive(Default)]
pub(crate) struct Logprobs {
    /// The normalized concatenation of the tokens.
    text: String,
    /// Each token's span in `text`, and its log probability.
    tokens: Vec<(Range<usize>, f64)>,
    is_lossy: bool,
}

impl Logprobs {
    pub(super) fn read(logprobs: &Json) -> Option<Logprobs> {
        let read_number = |json: &Json| match json {
            Json::Number(number) => Some(number.to_f64()),
            _ => None,
        };
        let (mut raw_text, mut raw_tokens) = (Vec::<u8>::new(), Vec::new());
        for token in list(logprobs, "content") {
            let start = raw_text.len();
            // A token may be a part of a character, which only its bytes can say.
            match list(token, "bytes") {
                [] => raw_text.extend(string(token, "token")?.bytes()),
                bytes => {
                    raw_text.extend(bytes.iter().filter_map(read_number).map(|byte| byte as u8))
                }
            }
            // Rounding can leave a certain token just above 0.
            let logprob = read_number(token.get("logprob")?).filter(|logprob| *logprob < 1e-3)?;
            raw_tokens.push((start..raw_text.len(), logprob.min(0.0)));
        }
        let is_lossy = String::from_utf8_lossy(&raw_text).contains(char::REPLACEMENT_CHARACTER);
        let mut text = Vec::new();
        let tokens = raw_tokens.into_iter().map(|(span, logprob)| {
            let start = text.len();
            append_normalized(&mut text, &raw_text[span], is_lossy);
            (start..text.len(), logprob)
        });
        let tokens = tokens.collect();
        Some(Logprobs { text: String::from_utf8(text).ok()?, tokens, is_lossy })
    }

    /// The log probability of each of some ascending `parts` of `answer`.
    pub fn of_parts(&self, answer: &str, parts: &[Range<usize>]) -> Option<Vec<f64>> {
        // Reasoning comes first, and may contain a draft.
        let mut text_offset = self.text.rfind(&self.normalize(answer))?;
        let mut answer_offset = 0;
        let mut map_offset = |offset: usize| {
            text_offset += self.normalize(&answer[answer_offset..offset]).len();
            answer_offset = offset;
            text_offset
        };
        let spans = parts.iter().map(|part| map_offset(part.start)..map_offset(part.end));
        Some(spans.map(|span| self.sum_logprobs(span)).collect())
    }

    /// The probability of the last `[]` in the tokens, if there is one.
    pub fn compute_empty_list_probability(&self) -> Option<f64> {
        self.text.rfind("[]").map(|start| self.sum_logprobs(start..start + 2).exp())
    }

    /// For each call's name and JSON arguments, the probability of the tokens from the name to the
    /// end of the arguments. It is NaN for a call that the tokens do not contain.
    pub fn compute_call_probabilities(&self, calls: &[(String, String)]) -> Vec<f64> {
        // From the end, since reasoning comes first and may contain drafts.
        let mut search_end = self.text.len();
        let probabilities = calls.iter().rev().map(|(name, arguments)| {
            let Some(span) = self.find_call(name, arguments, search_end) else { return f64::NAN };
            search_end = span.start;
            self.sum_logprobs(span).exp()
        });
        let mut probabilities: Vec<_> = probabilities.collect();
        probabilities.reverse();
        probabilities
    }

    /// The last span before `search_end` that has the call, as JSON or in any other syntax that
    /// writes the name and then each key before its value, such as Qwen's and GLM's XML tags.
    fn find_call(&self, name: &str, arguments: &str, search_end: usize) -> Option<Range<usize>> {
        let (name, json) = (self.normalize(name), self.normalize(arguments));
        let text = &self.text[..search_end];
        let as_json = text.rfind(&json).and_then(|json_start| {
            let start = text[..json_start].rfind(&name)?;
            // The same arguments may belong to a later call, of another tool.
            (!text[start..json_start].contains('}')).then_some(start..json_start + json.len())
        });
        let as_fragments = Json::from_json(arguments).ok().and_then(|arguments| {
            let mut fragments = vec![name];
            self.collect_fragments(&arguments, &mut fragments);
            find_fragments(text, &fragments)
        });
        match (as_json, as_fragments) {
            (Some(json), Some(fragments)) if fragments.start >= json.end => Some(fragments),
            (json, fragments) => json.or(fragments),
        }
    }

    /// Appends, in order, the parts of `value` that every syntax writes alike.
    fn collect_fragments(&self, value: &Json, fragments: &mut Vec<String>) {
        let split_string = |text: &str| -> Vec<String> {
            text.split(needs_json_escape).map(|part| self.normalize(part)).collect()
        };
        match value {
            // Parsers also accept `None`, `True` and `False`, and write `5` as `5.0`.
            Json::Null => {}
            Json::Bool(value) => fragments.push(value.to_string().split_off(1)),
            Json::Number(number) => fragments.push(number.as_str().trim_end_matches(".0").into()),
            Json::String(text) => fragments.extend(split_string(text)),
            Json::Array(items) => {
                items.iter().for_each(|item| self.collect_fragments(item, fragments));
            }
            Json::Object(members) => {
                for (key, member) in members {
                    fragments.extend(split_string(key));
                    self.collect_fragments(member, fragments);
                }
            }
        }
    }

    fn sum_logprobs(&self, span: Range<usize>) -> f64 {
        let first_index = self.tokens.partition_point(|(token, _)| token.end <= span.start);
        let tokens = self.tokens[first_index..].iter();
        tokens.take_while(|(token, _)| token.start < span.end).map(|(_, logprob)| logprob).sum()
    }

    fn normalize(&self, text: &str) -> String {
        let mut normalized = Vec::new();
        append_normalized(&mut normalized, text.as_bytes(), self.is_lossy);
        String::from_utf8(normalized).expect("whole characters are kept or replaced")
    }
}

fn append_normalized(normalized: &mut Vec<u8>, bytes: &[u8], is_lossy: bool) {
    for &byte in bytes.iter().filter(|byte| !byte.is_ascii_whitespace()) {
        if byte.is_ascii() || !is_lossy {
            normalized.push(byte);
        } else if normalized.last() != Some(&(PLACEHOLDER as u8)) {
            normalized.push(PLACEHOLDER as u8);
        }
    }
}

/// The last span of `text` that contains `fragments` in order. It includes the character after the
/// last one, whose token decides that the value ends there.
fn find_fragments(text: &str, fragments: &[String]) -> Option<Range<usize>> {
    let (mut start, mut end) = (text.len(), None);
    for fragment in fragments.iter().rev().filter(|fragment| !fragment.is_empty()) {
        // Two fragments that only whitespace separates can share a placeholder.
        let overlap = usize::from(text[start..].starts_with(PLACEHOLDER));
        start = text[..start + overlap].rfind(fragment)?;
        end.get_or_insert(start + fragment.len() + 1);
    }
    Some(start..end?.min(text.len()))
}

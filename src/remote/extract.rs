//! Extraction on a server: ask, validate, check against the text, and perhaps ask again.

use std::cell::LazyCell;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{iter, panic, thread};

use super::{Chat, RemoteError, Server, message, response_format};
use crate::coercion::find_violations;
use crate::extract::prompt;
use crate::extract::{Plan, faults, list_absent_paths, may_retry};
use crate::ground::{Evidence, Grounding, GroundingError};
use crate::{Error, Facts, Json, Mode, Needle, NeedleTool};

/// An answer may have this many values, or one for each token that it was allowed.
const MAX_VALUES: usize = 4096;

/// All that an extraction depends on but its text. Threads can share it.
pub(crate) struct Extractor<'a> {
    chat: Chat<'a>,
    plan: &'a Plan,
    facts: &'a Facts,
    mode: Mode,
    retries: usize,
}

/// An answer that is valid and has passed the check.
pub(crate) struct Answer {
    pub json: String,
    pub grounding: Grounding,
    /// Where each string, number and boolean starts.
    pub offsets: Vec<usize>,
    /// One for each of them.
    pub logprobs: Option<Vec<f64>>,
}

impl<'a> Extractor<'a> {
    pub fn new(server: &'a Server, needle: &'a Needle, plan: &'a Plan) -> Self {
        let Needle { ref facts, mode, retries, .. } = *needle;
        Extractor { chat: Chat::new(server, needle), plan, facts, mode, retries }
    }

    /// The answers are in the order of the texts.
    pub fn answers(&self, texts: &[&str]) -> Vec<Result<Answer, Error>> {
        let next = AtomicUsize::new(0);
        let work = || {
            let indices = iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            Vec::from_iter(indices.map_while(|at| Some((at, self.answer(texts.get(at)?)))))
        };
        let mut answers = thread::scope(|scope| {
            let others = 1..self.chat.server.concurrency.min(texts.len());
            let others = Vec::from_iter(others.map(|_| scope.spawn(work)));
            let mut answers = work();
            for other in others {
                answers.extend(other.join().unwrap_or_else(|it| panic::resume_unwind(it)));
            }
            answers
        });
        answers.sort_by_key(|(at, _)| *at);
        answers.into_iter().map(|(_, answer)| answer).collect()
    }

    fn answer(&self, text: &str) -> Result<Answer, Error> {
        let Plan { grammar, outline, examples, schema, check, .. } = self.plan;
        let examples = examples.iter().map(|(text, json)| (text.clone(), json.to_string()));
        let messages = outline.full_messages(self.facts, &Vec::from_iter(examples), text);
        let mut messages = Vec::from_iter(messages.into_iter().map(message));
        let shape = [response_format(schema)];
        // No work is spent on a text that the server finds too long.
        let evidence = LazyCell::new(|| Evidence::new(text, self.facts));
        let mut retries = self.retries;
        loop {
            let reply = self.chat.ask(&messages, &shape)?;
            let json = reply.json().to_owned();
            let verdict = grammar.validate(&json).and_then(|()| check(&json));
            let values = values(&json);
            let is_oversized = values.len() > self.chat.max_tokens.max(MAX_VALUES);
            if verdict.is_err() && !is_oversized {
                self.check_coercion(&json, &evidence, None)?;
            }
            let fault = match verdict {
                Err(error) if retries == 0 => {
                    return Err(RemoteError::Invalid { text: json, error }.into());
                }
                Err(error) => error.to_string(),
                Ok(()) => {
                    if is_oversized {
                        let fault = "it has more values than max_tokens";
                        return Err(RemoteError::Malformed(fault.into()).into());
                    }
                    let (grounding, error) = faults(self.mode, grammar, &json, &evidence)?;
                    self.check_coercion(&json, &evidence, Some(&error))?;
                    if error.0.is_empty() {
                        let logprobs = reply.logprobs.of_parts(&json, &values);
                        let offsets = values.iter().map(|it| it.start).collect();
                        return Ok(Answer { json, grounding, offsets, logprobs });
                    } else if retries == 0 || !may_retry(&error) {
                        return Err(Error::Ungrounded { json, error });
                    }
                    error.to_string()
                }
            };
            retries -= 1;
            messages.extend(prompt::retry(&json, &fault).map(message));
        }
    }

    /// Returns [`Error::Violation`] if the text states a forbidden value for a field of `json`. A
    /// retry would only make the server coerce that value. `error` is `None` if `json` is invalid.
    fn check_coercion(
        &self,
        json: &str,
        evidence: &Evidence,
        error: Option<&GroundingError>,
    ) -> Result<(), Error> {
        let answer = Json::from_json(json).ok().filter(|_| self.mode != Mode::Free);
        let Some(answer) = answer else { return Ok(()) };
        let unsupported_paths = error.map(list_absent_paths).unwrap_or_default();
        let violations =
            find_violations(&self.plan.schema, &answer, evidence, &unsupported_paths, &[]);
        if violations.is_empty() { Ok(()) } else { Err(Error::Violation { violations }) }
    }
}

/// The places of the strings, numbers and booleans in `json`, which are meaningful if it is valid.
fn values(json: &str) -> Vec<Range<usize>> {
    let (mut values, mut bytes) = (Vec::new(), json.bytes().enumerate().peekable());
    while let Some((start, byte)) = bytes.next() {
        match byte {
            b'"' => {
                while let Some((_, byte)) = bytes.next().filter(|it| it.1 != b'"') {
                    bytes.next_if(|_| byte == b'\\');
                }
            }
            b't' | b'f' | b'-' | b'0'..=b'9' => {
                while bytes.next_if(|it| !b",]} \t\r\n".contains(&it.1)).is_some() {}
            }
            // That string was a key.
            b':' => {
                values.pop();
                continue;
            }
            _ => continue,
        }
        values.push(start..bytes.peek().map_or(json.len(), |it| it.0));
    }
    values
}

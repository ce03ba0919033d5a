//! Strings and numbers that the model writes token by token, under the masks.

use super::answer::Step;
use super::writer::Choice;
use super::{Writer, log};
use crate::Error;
use crate::decode::sample::allowed;

/// A token that is less likely than this is not worth a closer look.
const NEGLIGIBLE: f64 = 1e-5;

/// A token that the matcher takes, as far as it stays in the scalar.
struct Candidate {
    token: u32,
    replaces: bool,
    /// How many of its last bytes are new, and how many of those are in the scalar if it ends.
    adds: usize,
    ends_after: Option<usize>,
    probability: f64,
}

impl Writer<'_> {
    pub(super) fn open_string(&mut self) -> Step<Choice> {
        self.push(b"\"")?;
        self.open_scalar(|written, bytes| {
            let backslashes = written.iter().rev().take_while(|&&byte| byte == b'\\').count();
            let mut is_escaped = backslashes % 2 == 1;
            let quote = bytes.iter().position(|&byte| {
                let closes = byte == b'"' && !is_escaped;
                is_escaped = byte == b'\\' && !is_escaped;
                closes
            });
            quote.map(|at| at + 1)
        })
    }

    pub(super) fn open_number(&mut self) -> Step<Choice> {
        self.open_scalar(|_, bytes| match bytes {
            [] => Some(0),
            _ => bytes.iter().position(|byte| !b"0123456789+-.eE".contains(byte)),
        })
    }

    /// `ends` says how many of some bytes belong to the scalar, if it ends in them.
    fn open_scalar(&mut self, ends: impl Fn(&[u8], &[u8]) -> Option<usize>) -> Step<Choice> {
        // For each token, the log probability of all that was allowed, and its share of that.
        let mut steps = Vec::new();
        let mut mask = vec![0; self.job.constraint.vocab().mask_words()];
        let is_string = self.answer.json.ends_with(b"\"");
        let start = self.answer.json.len();
        let first = start - usize::from(is_string);
        loop {
            let forced = Vec::from_iter(self.answer.matcher.forced_bytes());
            let end = ends(&self.answer.json, &forced).filter(|_| !forced.is_empty());
            self.push(&forced[..end.unwrap_or(forced.len())])?;
            if end.is_some() {
                return Ok(choice(&steps));
            }

            self.answer.matcher.fill_mask(&mut mask);
            let mut firsts = [false; 256];
            let bytes = allowed(&mask).filter_map(|token| self.decoder.bytes(token).first());
            bytes.for_each(|&byte| firsts[usize::from(byte)] = true);
            let is_empty = !is_string && self.answer.json.len() == start;
            let may_end = |writer: &Self, rest: &[u8]| match is_string {
                true => writer.takes(rest),
                false => b",}]".iter().any(|&end| writer.takes(&[rest, &[end]].concat())),
            };
            let (mut candidates, mut stop) = (Vec::new(), 0.0);
            self.sequels(|writer, sequel| {
                let (token, bytes) = (sequel.token, sequel.bytes);
                let is_allowed = match sequel.replaces {
                    true => firsts[usize::from(bytes[0])] && writer.takes(bytes),
                    false => mask[token as usize / 32] >> (token % 32) & 1 == 1,
                };
                let (replaces, probability) = (sequel.replaces, sequel.probability);
                // A model that wants to end the scalar may, whatever it would write after it.
                let is_allowed = is_allowed
                    || probability > NEGLIGIBLE
                        && !bytes.is_empty()
                        && ends(&writer.answer.json, bytes)
                            .is_some_and(|len| may_end(writer, &bytes[..len]));
                match is_allowed.then(|| ends(&writer.answer.json, bytes)) {
                    None => {}
                    Some(Some(0)) if is_empty => {}
                    // All the ways to end here are one choice.
                    Some(Some(len)) if len == usize::from(is_string) => {
                        stop += probability.max(f64::MIN_POSITIVE)
                    }
                    Some(ends_after) => {
                        candidates.push(Candidate {
                            token,
                            replaces,
                            adds: bytes.len(),
                            ends_after,
                            probability,
                        });
                    }
                }
            })?;
            let options =
                candidates.iter().map(|it| it.probability).chain((stop > 0.0).then_some(stop));
            let total = options.clone().sum::<f64>();
            let favours = candidates.iter().map(|it| {
                let bytes =
                    &self.decoder.bytes(it.token)[self.decoder.bytes(it.token).len() - it.adds..];
                let more = &bytes[..it.ends_after.unwrap_or(it.adds)];
                let counts = it.probability > NEGLIGIBLE * total;
                if counts { self.favour(first, more, it.ends_after.is_some()) } else { 0.0 }
            });
            let closer: &[u8] = if is_string { b"\"" } else { b"" };
            let favours = favours.chain([self.favour(first, closer, true)]);
            let scores = Vec::from_iter(options.zip(favours).map(|(it, favour)| log(it) + favour));
            let (total, picked) = (log(total), candidates.get(self.pick(scores.into_iter())));
            steps.push((total, log(picked.map_or(stop, |it| it.probability)) - total));

            let Some(&Candidate { token, replaces, adds, ends_after, .. }) = picked else {
                return self.push(closer).map(|()| choice(&steps));
            };
            let bytes = self.decoder.bytes(token);
            let bytes = bytes[bytes.len() - adds..].to_vec();
            if let Some(len) = ends_after {
                return self.push(&bytes[..len]).map(|()| choice(&steps));
            }
            let mut tokens = self.sequence(b"")?;
            tokens.truncate(tokens.len() - usize::from(replaces));
            tokens.push(token);
            self.advance(&bytes, tokens.len())?;
            (self.answer.tokens, self.answer.pending) = (tokens, Vec::new());
        }
    }

    /// The nudge towards the scalar that starts at `first` going on with `more`.
    fn favour(&self, first: usize, more: &[u8], is_whole: bool) -> f64 {
        let json = || [&self.answer.json[first..], more].concat();
        self.job.steering.as_ref().map_or(0.0, |it| (it.favour)(&json(), is_whole))
    }

    /// Ends the answer within its budget, with the likeliest tokens that let it.
    pub(super) fn close_early(&mut self) -> Result<(), Error> {
        self.settle()?;
        let vocab = self.job.constraint.vocab();
        let mut mask = vec![0; vocab.mask_words()];
        self.answer.matcher.set_budget(self.most_tokens - self.answer.tokens.len())?;
        loop {
            self.answer.matcher.fill_mask(&mut mask);
            let tokens: Vec<_> = allowed(&mask).collect();
            if tokens.iter().all(|&token| vocab.is_end(token)) {
                return Ok(());
            }
            let row = self.decoder.rows(&self.answer.tokens, self.answer.tokens.len())?.remove(0);
            let token = tokens[self.pick(tokens.iter().map(|&token| row.log(token)))];
            let Some(bytes) = vocab.token(token) else { return Ok(()) };
            self.answer.matcher.advance(token)?;
            self.answer.json.extend(bytes);
            self.answer.tokens.push(token);
            self.stream();
        }
    }
}

/// A long text has many right wordings, so it counts as no more than a few average tokens.
fn choice(steps: &[(f64, f64)]) -> Choice {
    let scale = (3.0 / steps.len() as f64).min(1.0);
    let (allowed, share) = steps.iter().fold((0.0, 0.0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
    Choice { span: None, share: share * scale, allowed: allowed * scale }
}

//! A model whose tokens are single bytes, and whose logits a test writes.

use std::sync::{Arc, Mutex};

use needle::{Message, Model, ModelError, Vocab};

pub const END: u32 = 256;
/// Ends the prompt, so that the model can tell where its answer starts.
pub const ANSWER: u32 = 257;

pub type Logits = dyn Fn(&[u32]) -> Result<Vec<f32>, ModelError> + Send;

pub struct Scripted {
    pub vocab: Vocab,
    pub context_len: usize,
    /// From the answer so far to the next logits.
    pub logits: Box<Logits>,
    pub log: Arc<Mutex<Log>>,
}

#[derive(Default)]
pub struct Log {
    pub sequence: Vec<u32>,
    /// How many tokens each pass was fed.
    pub passes: Vec<usize>,
    pub prompts: Vec<String>,
}

impl Scripted {
    pub fn new(
        logits: impl Fn(&[u32]) -> Result<Vec<f32>, ModelError> + Send + 'static,
    ) -> Scripted {
        let (logits, log) = (Box::new(logits), Arc::default());
        Scripted { vocab: byte_vocab(), context_len: 100_000, logits, log }
    }

    /// Wants to write the likeliest of some answers that starts as its own does, by their weights.
    pub fn weighing(answers: &[(&str, f32)]) -> Scripted {
        let answers =
            Vec::from_iter(answers.iter().map(|&(text, weight)| (text.to_owned(), weight)));
        Scripted::new(move |answer| {
            let (written, mut weights) =
                (Vec::from_iter(answer.iter().map(|&it| it as u8)), [1e-7; 258]);
            for (text, weight) in &answers {
                if let Some(rest) = text.as_bytes().strip_prefix(&written[..]) {
                    weights[rest.first().map_or(END as usize, |&byte| byte.into())] += weight;
                }
            }
            Ok(weights.map(f32::ln).into())
        })
    }

    /// Wants to write `script`, and where it may not, to close whatever is open.
    pub fn saying(script: &'static str) -> Scripted {
        Scripted::new(move |answer| Ok(next_of(script, answer)))
    }
}

pub fn byte_vocab() -> Vocab {
    Vocab::new((0..=255).map(|byte| Some(vec![byte])).chain([None, None]), &[END]).unwrap()
}

pub fn next_of(script: &str, answer: &[u32]) -> Vec<f32> {
    let mut logits = vec![0.0; 258];
    logits[b'"' as usize] = 1.0;
    logits[b'}' as usize] = 0.5;
    logits[script.as_bytes().get(answer.len()).map_or(END as usize, |byte| *byte as usize)] = 30.0;
    logits
}

impl Model for Scripted {
    fn vocab(&self) -> &Vocab {
        &self.vocab
    }

    fn context_len(&self) -> usize {
        self.context_len
    }

    fn encode_chat(&self, messages: &[Message]) -> Result<Vec<u32>, ModelError> {
        let bytes = messages.iter().flat_map(|message| message.text.bytes());
        self.log.lock().unwrap().prompts.push(messages.iter().map(|it| &*it.text).collect());
        Ok(bytes.map(u32::from).chain([ANSWER]).collect())
    }

    fn feed(&mut self, keep: usize, tokens: &[u32]) -> Result<Vec<f32>, ModelError> {
        let mut log = self.log.lock().unwrap();
        assert!(keep <= log.sequence.len() && !tokens.is_empty());
        assert!(keep + tokens.len() <= self.context_len);
        log.passes.push(tokens.len());
        log.sequence.truncate(keep);
        log.sequence.extend(tokens);
        let logits = (self.logits)(log.sequence.rsplit(|token| *token == ANSWER).next().unwrap());
        if logits.is_err() {
            log.sequence.clear();
        }
        logits
    }
}

impl Log {
    pub fn prompt(&self) -> String {
        let prompt = self.sequence.iter().take_while(|token| **token != ANSWER);
        String::from_utf8(prompt.map(|token| *token as u8).collect()).unwrap()
    }
}

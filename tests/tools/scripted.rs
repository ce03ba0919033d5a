//! A model whose tokens are single bytes, and which wants to say what a test tells it to.

use std::sync::{Arc, Mutex};

use needle::tools::ToolCall;
use needle::{Agent, CallFormat, CallStyle, Message, Model, ModelError, Needle, Toolbox, Vocab};

const END: u32 = 256;
/// Ends the prompt.
const ANSWER: u32 = 257;

/// From a prompt, and how many came before it, to the answer that the model wants to write.
type Script = dyn Fn(&str, usize) -> String + Send;

pub type Prompts = Arc<Mutex<Vec<String>>>;

pub struct Scripted {
    vocab: Vocab,
    script: Box<Script>,
    sequence: Vec<u32>,
    pub context_len: usize,
    pub prompts: Prompts,
}

impl Scripted {
    pub fn new(script: impl Fn(&str, usize) -> String + Send + 'static) -> Scripted {
        let tokens = (0..=255).map(|byte| Some(vec![byte])).chain([None, None]);
        let (vocab, script) = (Vocab::new(tokens, &[END]).unwrap(), Box::new(script));
        Scripted {
            vocab,
            script,
            sequence: Vec::new(),
            context_len: 100_000,
            prompts: Arc::default(),
        }
    }

    /// Says each of `turns` in turn, and then makes no call.
    pub fn saying(turns: &[&str]) -> Scripted {
        let turns = Vec::from_iter(turns.iter().map(|it| it.to_string()));
        Scripted::new(move |_, nth| turns.get(nth).cloned().unwrap_or("[]".into()))
    }

    /// An agent whose model writes a JSON array of calls.
    pub fn agent<S>(self, toolbox: Toolbox<S>) -> (Agent<S>, Prompts) {
        let prompts = self.prompts.clone();
        let agent = Agent::new(Needle::new(self), toolbox).unwrap();
        (agent.format(CallFormat::new(CallStyle::Json)), prompts)
    }
}

impl Model for Scripted {
    fn vocab(&self) -> &Vocab {
        &self.vocab
    }

    fn context_len(&self) -> usize {
        self.context_len
    }

    fn encode_chat(&self, messages: &[Message]) -> Result<Vec<u32>, ModelError> {
        let prompt = Vec::from_iter(messages.iter().map(|it| it.text.as_str())).join("\n");
        let tokens = prompt.bytes().map(u32::from).chain([ANSWER]).collect();
        self.prompts.lock().unwrap().push(prompt);
        Ok(tokens)
    }

    fn feed(&mut self, keep: usize, tokens: &[u32]) -> Result<Vec<f32>, ModelError> {
        assert!(keep + tokens.len() <= self.context_len);
        self.sequence.truncate(keep);
        self.sequence.extend(tokens);
        let prompts = self.prompts.lock().unwrap();
        let wanted = (self.script)(&prompts[prompts.len() - 1], prompts.len() - 1);
        let written = self.sequence.rsplit(|&token| token == ANSWER).next().unwrap();
        let written = Vec::from_iter(written.iter().map(|&token| token as u8));
        // Of several answers between bars, it follows the first that starts as its own does. The
        // next is a close second.
        let mut rests = wanted.split('|').filter_map(|it| it.as_bytes().strip_prefix(&written[..]));
        let (rest, second) = (rests.next(), rests.next().and_then(<[u8]>::first));
        let mut logits = vec![0.0; 258];
        b"\"}]".iter().for_each(|&closer| logits[usize::from(closer)] = 1.0);
        second.iter().for_each(|&&byte| logits[usize::from(byte)] = 28.0);
        match rest {
            Some([b'!', ..]) => return Err("the script says so".into()),
            Some([byte, ..]) => logits[usize::from(*byte)] = 30.0,
            _ => logits[END as usize] = 2.0,
        }
        Ok(logits)
    }
}

/// A turn that makes these calls.
pub fn calling(calls: &[(&str, &str)]) -> String {
    let call =
        |(name, arguments): &(_, _)| format!(r#"{{"name": "{name}", "arguments": {arguments}}}"#);
    format!("[{}]", Vec::from_iter(calls.iter().map(call)).join(", "))
}

pub fn shown(calls: &[ToolCall]) -> Vec<String> {
    calls.iter().map(ToolCall::to_string).collect()
}

pub fn last(prompts: &Prompts) -> String {
    prompts.lock().unwrap().last().unwrap().clone()
}

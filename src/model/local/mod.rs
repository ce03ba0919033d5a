//! The candle back end: a Llama or Qwen model, from the hub or a folder, on this process's CPU.
//!
//! `hub` turns an id into a folder. From a folder, `config` and `weights` make a `llama`, and
//! `chat` turns messages into its tokens.

mod activations;
mod attention;
mod chat;
mod config;
mod error;
mod hub;
mod kernels;
mod linear;
mod llama;
mod weights;

use std::fmt;
use std::path::Path;

use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::de::DeserializeOwned;

use crate::model::sequences::SEQUENCES;
use crate::{Feed, Message, Model, ModelError, Vocab};
use chat::Chat;
use config::Config;
pub use error::LoadError;
use llama::Llama;
use weights::Weights;

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const TOKENIZER_CONFIG: &str = "tokenizer_config.json";
const CHAT_TEMPLATE: &str = "chat_template.jinja";

/// A Llama or Qwen model that runs on the CPU.
///
/// ```no_run
/// use needle::{LocalModel, Needle};
///
/// let model = LocalModel::load("HuggingFaceTB/SmolLM2-360M-Instruct")?.threads(4);
/// let needle = Needle::new(model);
/// # Ok::<(), needle::LoadError>(())
/// ```
pub struct LocalModel {
    vocab: Vocab,
    chat: Chat,
    llama: Llama,
    threads: usize,
    /// Started by the first pass, so that choosing `threads` cannot fail.
    pool: Option<ThreadPool>,
}

impl LocalModel {
    /// Loads a model from a folder, or else by its Hugging Face id (`owner/name`).
    ///
    /// An id is downloaded into the Hugging Face cache once. After that it needs no network.
    /// With `HF_HUB_OFFLINE` set, no request is made.
    pub fn load(model: impl AsRef<Path>) -> Result<LocalModel, LoadError> {
        let model = model.as_ref();
        if model.is_dir() { Self::read(model) } else { hub::load(model, Self::read) }
    }

    /// Sets how many threads compute a pass. The default, 0, is one for each core.
    ///
    /// Every thread waits for the slowest, so use fewer on a machine that has other work.
    pub fn threads(mut self, threads: usize) -> LocalModel {
        self.threads = threads;
        self.pool = None;
        self
    }

    /// The id of the token that is written as `text`, for
    /// [`CallFormat::special_tokens`](crate::CallFormat::special_tokens).
    pub fn token_id(&self, text: &str) -> Option<u32> {
        self.chat.token_id(text)
    }

    fn read(folder: &Path) -> Result<LocalModel, LoadError> {
        let config = Config::read(folder)?;
        let vocab = crate::read_vocab(folder.join(TOKENIZER))?;
        let chat = Chat::read(folder)?;
        let llama = Llama::new(config, Weights::read(folder)?)?;
        Ok(LocalModel { vocab, chat, llama, threads: 0, pool: None })
    }
}

impl Model for LocalModel {
    fn vocab(&self) -> &Vocab {
        &self.vocab
    }

    fn context_len(&self) -> usize {
        self.llama.context_len()
    }

    fn encode_chat(&self, messages: &[Message]) -> Result<Vec<u32>, ModelError> {
        self.chat.encode(messages)
    }

    fn encode(&self, text: &str) -> Result<Option<Vec<u32>>, ModelError> {
        let mut tokens = Vec::new();
        self.chat.encode_text(text, false, &mut tokens)?;
        Ok(Some(tokens))
    }

    fn feed(&mut self, keep: usize, tokens: &[u32]) -> Result<Vec<f32>, ModelError> {
        Ok(self.feed_batch(&[Feed { sequence: 0, keep, tokens, last: 1 }])?.remove(0))
    }

    fn sequences(&self) -> usize {
        SEQUENCES
    }

    fn feed_batch(&mut self, feeds: &[Feed<'_>]) -> Result<Vec<Vec<f32>>, ModelError> {
        let pool = match &mut self.pool {
            Some(pool) => pool,
            empty => empty.insert(ThreadPoolBuilder::new().num_threads(self.threads).build()?),
        };
        let mut rows = pool.install(|| self.llama.feed(feeds))?;
        // A token that was added after training has no logit, and so no chance.
        for logits in &mut rows {
            logits.resize(logits.len().max(self.vocab.len()), f32::NEG_INFINITY);
        }
        Ok(rows)
    }
}

impl fmt::Debug for LocalModel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("LocalModel").field("threads", &self.threads).finish_non_exhaustive()
    }
}

fn read_text(path: &Path) -> Result<String, LoadError> {
    let mut text = std::fs::read_to_string(path).map_err(|error| LoadError::io(path, error))?;
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    Ok(text)
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, LoadError> {
    serde_json::from_str(&read_text(path)?).map_err(|error| LoadError::damaged(path, error))
}

//! A tokenizer.json, a GGUF or a tiktoken file. Whatever loads can be bound to.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use needle::{Json, NeedleTool, Tokens, Vocab};
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

fuzz_target!(|input: &[u8]| {
    let path = FOLDER.path().join("tokenizer");
    std::fs::write(&path, input).unwrap();
    let tokens = Tokens::read(&path).or_else(|_| Tokens::read_tiktoken(&path, 1, &[0]));
    let Some(Tokens { bytes, end_ids }) = tokens.ok().filter(|it| it.bytes.len() < 1000) else {
        return;
    };
    let tokens = bytes.into_iter().chain((0..=255).map(|byte| Some(vec![byte])));
    if let Ok(vocab) = Vocab::new(tokens, &end_ids) {
        Json::grammar().bind(&vocab).unwrap().matcher().mask_logits(&mut vec![0.0; vocab.len()]);
    }
});

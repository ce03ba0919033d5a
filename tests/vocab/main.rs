//! Vocabularies from GGUF and tiktoken files, and real ones against their own libraries.
//! needle-codegen's tests have the kinds of `tokenizer.json`.

mod gguf;
mod real;
mod tiktoken;

use std::path::Path;
use std::sync::LazyLock;

use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::model::params::LlamaModelParams;
use needle::{TokenizerError, Tokens};

/// Reads a file with this content, which has no config beside it.
fn read(content: impl AsRef<[u8]>) -> Result<Tokens, TokenizerError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my tokens");
    std::fs::write(&path, content).unwrap();
    Tokens::read(path)
}

#[track_caller]
fn assert_refused(result: Result<Tokens, TokenizerError>, expected: &str) {
    let error = result.unwrap_err().to_string();
    assert!(error.contains(expected) && error.contains("my tokens"), "{error}");
}

/// Holds a GGUF's end tokens, and the bytes of every other token, against llama.cpp's.
fn assert_agrees_with_llama_cpp(path: &Path) -> Tokens {
    static BACKEND: LazyLock<LlamaBackend> = LazyLock::new(|| {
        let mut backend = LlamaBackend::init().unwrap();
        backend.void_logs();
        backend
    });
    let params = LlamaModelParams::default().with_vocab_only(true);
    let model = LlamaModel::load_from_file(&BACKEND, path, &params).unwrap();
    let (theirs, ours) = (model.vocab(), Tokens::read(path).unwrap());
    let ends = theirs.tokens().filter(|&token| theirs.is_eog(token)).map(|token| token.0 as u32);
    assert_eq!(ours.end_ids, Vec::from_iter(ends));
    assert_eq!(ours.bytes.len(), theirs.tokens().count());
    for (token, bytes) in theirs.tokens().zip(&ours.bytes).filter(|it| !theirs.is_eog(it.0)) {
        let piece = theirs.token_to_piece(token, false, None);
        assert_eq!(bytes.as_deref().unwrap_or_default(), piece, "{token}");
    }
    ours
}

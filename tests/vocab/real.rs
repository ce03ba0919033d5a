//! Every token of real tokenizers. `.ci/tokenizers` fetches the files and runs these.

use std::path::PathBuf;

use needle::{Tokens, read_vocab};
use tokenizers::Tokenizer;

use crate::assert_agrees_with_llama_cpp;

fn files() -> Option<PathBuf> {
    let folder = std::env::var_os("NEEDLE_TEST_TOKENIZERS").map(PathBuf::from);
    if folder.is_none() {
        eprintln!("skipped: NEEDLE_TEST_TOKENIZERS is not set");
    }
    folder
}

/// `tokenizers` decodes half a character as U+FFFD. The tests below see those bytes exactly.
#[test]
fn a_tokenizer_json_has_the_text_that_tokenizers_decodes() {
    let Some(files) = files() else { return };
    for (name, end) in [("smollm", 2), ("gpt2", 50256), ("xlm-roberta", 2), ("mistral", 2)] {
        let path = files.join(name).join("tokenizer.json");
        let (ours, theirs) = (Tokens::read(&path).unwrap(), Tokenizer::from_file(&path).unwrap());
        assert_eq!((ours.bytes.len(), ours.end_ids), (theirs.get_vocab_size(true), vec![end]));
        // Decoders trim the start of a text, so each token stands in the middle of one.
        let letter = theirs.token_to_id("a").unwrap();
        for (id, bytes) in (0..).zip(&ours.bytes) {
            let text = String::from_utf8_lossy(bytes.as_deref().unwrap_or_default());
            let decoded = theirs.decode(&[letter, id, letter], true).unwrap();
            assert_eq!(format!("a{text}a"), decoded, "token {id} of {name}");
        }
        assert_eq!(read_vocab(&path).unwrap().len(), ours.bytes.len());
    }
}

#[test]
fn a_tiktoken_file_has_the_bytes_that_tiktoken_decodes() {
    let Some(files) = files() else { return };
    for (name, theirs, len, end) in [
        ("o200k_base", tiktoken_rs::o200k_base(), 200_019, 199_999),
        ("cl100k_base", tiktoken_rs::cl100k_base(), 100_277, 100_257),
        ("r50k_base", tiktoken_rs::r50k_base(), 50_257, 50_256),
    ] {
        let (path, theirs) = (files.join(format!("{name}.tiktoken")), theirs.unwrap());
        let ours = Tokens::read_tiktoken(path, len, &[end]).unwrap();
        let specials = Vec::from_iter(theirs.special_tokens().into_iter().map(Vec::from));
        let decoded = (0..len as u32).map(|id| theirs.decode_bytes(&[id]).ok());
        let expected = Vec::from_iter(decoded.map(|it| it.filter(|it| !specials.contains(it))));
        assert!(ours.bytes == expected, "{name}");
    }
}

#[test]
fn gpt2_has_the_same_tokens_in_its_json_and_its_tiktoken_file() {
    let Some(files) = files() else { return };
    let ranks = Tokens::read_tiktoken(files.join("r50k_base.tiktoken"), 50_257, &[50_256]);
    assert!(ranks.unwrap() == Tokens::read(files.join("gpt2/tokenizer.json")).unwrap());
}

#[test]
fn a_gguf_has_the_tokens_of_llama_cpp_and_the_bytes_of_its_tokenizer_json() {
    let Some(files) = files() else { return };
    for name in ["smollm", "mistral"] {
        let ours = assert_agrees_with_llama_cpp(&files.join(name).join("vocab.gguf"));
        let json = Tokens::read(files.join(name).join("tokenizer.json")).unwrap();
        assert!(ours.bytes == json.bytes, "{name}");
    }
}

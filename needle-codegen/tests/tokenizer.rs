//! Reading the kinds of `tokenizer.json` that models ship.
#![cfg(feature = "tokenizer")]

use needle_codegen::{TokenizerError, Tokens};
use serde_json::{Value, json};
use tempfile::TempDir;

fn folder(files: &[(&str, Value)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        std::fs::write(folder.path().join(name), format!("\u{feff}{content:#}\r\n")).unwrap();
    }
    folder
}

fn read(files: &[(&str, Value)]) -> Result<Tokens, TokenizerError> {
    Tokens::read(folder(files).path().join("tokenizer.json"))
}

fn byte_level() -> (&'static str, Value) {
    let tokenizer = json!({
        "added_tokens": [
            {"id": 0, "content": "<|endoftext|>", "special": true},
            {"id": 6, "content": "<|im_end|>", "special": true},
            {"id": 7, "content": "<a tool>", "special": false},
        ],
        "decoder": {"type": "ByteLevel"},
        "model": {
            "vocab": {"<|endoftext|>": 0, "Ġa": 1, "Ã©Ċ": 3, "ĀġłŃ": 2, "</s>": 4},
            "merges": [["Ġ", "a"]],
        },
    });
    ("tokenizer.json", tokenizer)
}

fn some(bytes: &[u8]) -> Option<Vec<u8>> {
    Some(bytes.to_vec())
}

#[test]
fn byte_level_pieces_become_bytes_and_special_tokens_and_gaps_have_none() {
    let tokens = read(&[byte_level()]).unwrap();
    let plain = [some(b" a"), some(b"\0\x7F\xA0\xAD"), some("é\n".as_bytes()), some(b"</s>")];
    assert_eq!(tokens.bytes[1..5], plain);
    assert_eq!([&tokens.bytes[0], &tokens.bytes[5], &tokens.bytes[6]], [&None; 3]);
    assert_eq!(tokens.bytes[7..], [some(b"<a tool>")]);
}

#[test]
fn sentencepiece_markers_become_spaces_and_fallbacks_become_bytes() {
    let added = json!([{"id": 1, "content": "</s>", "special": true}]);
    let bpe = json!({
        "added_tokens": added,
        "decoder": {"type": "Sequence", "decoders": [
            {"type": "Replace", "pattern": {"String": "▁"}, "content": " "},
            {"type": "ByteFallback"}, {"type": "Fuse"}, {"type": "Strip", "start": 1},
        ]},
        "model": {
            "type": "BPE",
            "unk_token": "<unk>",
            "vocab": {"<unk>": 0, "</s>": 1, "▁▁é": 2, "<0xC3>": 3},
        },
    });
    let unigram = json!({
        "added_tokens": added,
        "decoder": {"type": "Metaspace", "replacement": "▁"},
        "model": {
            "type": "Unigram",
            "unk_id": 0,
            "vocab": [["<unk>", 0.0], ["</s>", 0.0], ["▁▁é", -1.5], ["<0xC3>", -2.0]],
        },
    });
    for (file, last) in [(bpe, some(b"\xC3")), (unigram, some(b"<0xC3>"))] {
        let bytes = vec![None, None, some("  é".as_bytes()), last];
        assert_eq!(read(&[("tokenizer.json", file)]).unwrap(), Tokens { bytes, end_ids: vec![1] });
    }
}

#[test]
fn end_tokens_come_from_the_caller_else_the_configs_else_well_known_special_names() {
    assert_eq!(read(&[byte_level()]).unwrap().end_ids, [0, 6]);

    let files = [
        byte_level(),
        ("tokenizer_config.json", json!({"eos_token": {"content": "<|im_end|>"}})),
        ("generation_config.json", json!({"eos_token_id": [7, 6]})),
        ("config.json", json!({"eos_token_id": -1})),
    ];
    assert_eq!(read(&files).unwrap().end_ids, [6, 7]);

    let folder = folder(&files);
    let path = folder.path().join("tokenizer.json");
    let named = Tokens::read_with_ends(&path, &["</s>"]).unwrap();
    assert_eq!(named, Tokens { end_ids: vec![4], ..Tokens::read(&path).unwrap() });
    let error = Tokens::read_with_ends(&path, &["<stop>"]).unwrap_err();
    assert!(error.to_string().contains("the end token `<stop>` is not in"), "{error}");
}

#[test]
fn what_cannot_be_read_exactly_is_refused_by_name() {
    for (pointer, value, expected) in [
        ("/model", json!({"type": "WordPiece", "vocab": {}}), "a WordPiece model"),
        ("/model", json!({"end_of_word_suffix": "</w>", "vocab": {}}), "`</w>`"),
        ("/decoder", json!({"type": "WordPiece"}), "a WordPiece decoder"),
        ("/decoder", Value::Null, "no decoder"),
        ("/model/vocab", json!({"a": 4_000_000_000u32}), "4000000000"),
        ("/model/vocab", json!("a"), "is damaged"),
        ("/added_tokens", json!([]), "name the end tokens"),
    ] {
        let (name, mut file) = byte_level();
        *file.pointer_mut(pointer).unwrap() = value;
        let error = read(&[(name, file)]).unwrap_err().to_string();
        assert!(error.contains(expected) && error.contains(name), "{error}");
    }
    let error = read(&[byte_level(), ("config.json", json!({"eos_token_id": 8}))]).unwrap_err();
    assert!(error.to_string().contains("id 8, from config.json"), "{error}");
    assert!(matches!(read(&[]), Err(TokenizerError::Io { .. })));
}

//! tiktoken files, whole and damaged.

use std::fs;

use needle::Tokens;
use serde_json::json;

use crate::{assert_refused, read};

const RANKS: &str = "YQ== 0\nIGI= 1\n/w== 3\n";

fn expected(len: usize, end_ids: &[u32]) -> Tokens {
    let mut bytes = vec![Some(b"a".into()), Some(b" b".into()), None, Some(vec![0xff])];
    bytes.resize(len, None);
    Tokens { bytes, end_ids: end_ids.into() }
}

#[test]
fn the_caller_gives_the_special_and_the_end_tokens() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my tokens");
    for text in [RANKS.into(), format!("\u{feff}\n{RANKS}\n").replace('\n', "\r\n")] {
        fs::write(&path, text).unwrap();
        assert_eq!(Tokens::read_tiktoken(&path, 7, &[6, 4]).unwrap(), expected(7, &[4, 6]));
    }
    assert_refused(Tokens::read_tiktoken(&path, 7, &[7]), "the end token with id 7");
    assert_refused(Tokens::read_tiktoken(&path, usize::MAX, &[4]), "ids stop below");
    assert_refused(Tokens::read(&path), "name the end tokens");
}

#[test]
fn configs_beside_the_file_give_them_too() {
    let folder = tempfile::tempdir().unwrap();
    let added = json!({"5": {"content": "[EOS]", "special": true}});
    for (name, text) in [
        ("tiktoken.model", RANKS.into()),
        ("config.json", json!({"vocab_size": 8, "eos_token_id": 6}).to_string()),
        (
            "tokenizer_config.json",
            json!({"added_tokens_decoder": added, "eos_token": "[EOS]"}).to_string(),
        ),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    assert_eq!(Tokens::read(folder.path().join("tiktoken.model")).unwrap(), expected(8, &[5, 6]));
}

#[test]
fn a_damaged_line_is_named() {
    for (line, expected) in [
        ("Y2Q", "line 4 is not base64 and then an id"),
        ("Y!Q= 4", "line 4 is not base64"),
        ("Y2Q= 1", "line 4 repeats an id"),
        ("Y2Q= 4000000000", "the token id 4000000000"),
    ] {
        assert_refused(read(format!("{RANKS}{line}")), expected);
    }
}

#[test]
fn a_file_of_another_kind_or_of_an_absurd_size_is_refused() {
    for text in ["", "version https://git-lfs.github.com/spec/v1\n", "<html>"] {
        assert_refused(read(text), "is not a tokenizer's JSON in UTF-8, a GGUF or a tiktoken file");
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my tokens");
    fs::File::create(&path).unwrap().set_len(1 << 30).unwrap();
    assert_refused(Tokens::read(&path), "over 256 MB");

    let path = folder.path().join("my tokens.model");
    fs::write(&path, b"\n\x0e\n\x05<unk>").unwrap();
    assert_refused(Tokens::read(&path), "SentencePiece's own format");
}

//! GGUF files that are written here, whole and damaged.

use std::fs;

use needle::Tokens;

use crate::{assert_agrees_with_llama_cpp, assert_refused, read};

/// A type and its value.
type Value = Vec<u8>;

fn sized(text: &str) -> Vec<u8> {
    [&(text.len() as u64).to_le_bytes(), text.as_bytes()].concat()
}

fn text(text: &str) -> Value {
    [8_u32.to_le_bytes().into(), sized(text)].concat()
}

fn number(number: u32) -> Value {
    [4, number].map(u32::to_le_bytes).concat()
}

fn list(kind: u32, count: u64, items: impl IntoIterator<Item = u8>) -> Value {
    let head = [9, kind].map(u32::to_le_bytes).concat();
    head.into_iter().chain(count.to_le_bytes()).chain(items).collect()
}

/// A file with pieces and their types, and `more` keys of the tokenizer.
fn file(kind: &str, pieces: &[(&str, u32)], more: &[(&str, Value)]) -> Vec<u8> {
    let count = pieces.len() as u64;
    let usual = [
        ("model", text(kind)),
        ("merges", list(8, 1, sized("a b"))),
        ("tokens", list(8, count, pieces.iter().flat_map(|it| sized(it.0)))),
        ("token_type", list(5, count, pieces.iter().flat_map(|it| it.1.to_le_bytes()))),
    ];
    let keys = usual.iter().chain(more).map(|it| (format!("tokenizer.ggml.{}", it.0), &it.1));
    let llama = text("llama");
    let keys = Vec::from_iter([("general.architecture".into(), &llama)].into_iter().chain(keys));
    let mut file = [&b"GGUF\x03\0\0\0"[..], &[0; 8], &(keys.len() as u64).to_le_bytes()].concat();
    file.extend(keys.iter().flat_map(|(key, value)| [sized(key), value.to_vec()].concat()));
    file
}

const SENTENCE_PIECES: [(&str, u32); 8] = [
    ("<unk>", 2),
    ("<s>", 3),
    ("[END]", 3),
    ("<0x0A>", 6),
    ("▁▁é", 1),
    ("<a▁tool>", 4),
    ("[PAD6]", 5),
    ("<0x41>", 1),
];

fn against_llama_cpp(content: &[u8]) -> Tokens {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.gguf");
    fs::write(&path, content).unwrap();
    assert_agrees_with_llama_cpp(&path)
}

#[test]
fn each_type_of_token_has_the_bytes_that_llama_cpp_gives_it() {
    let tokens = against_llama_cpp(&file("llama", &SENTENCE_PIECES, &[]));
    assert_eq!((tokens.bytes[4].as_deref(), tokens.end_ids), (Some("  é".as_bytes()), vec![2]));

    let pieces = [("<stop>", 3), ("Ċ", 1), ("ĠÃ©", 1), ("Ġé added", 4), ("[PAD4]", 5), ("Ń", 1)];
    let tokens = against_llama_cpp(&file("gpt2", &pieces, &[("eos_token_id", number(0))]));
    assert_eq!(tokens.bytes[2].as_deref(), Some(" é".as_bytes()));
}

#[test]
fn the_end_tokens_are_those_at_which_llama_cpp_stops() {
    let names = "</s> <EOT> <end_of_turn> <end_of_utterance> <eos> <turn|> <|call|> <|calls|> \
        <|end_of_text|> <|endoftext|> <|end|> <|eom_id|> <|eot_id|> <|flush|> <|im_end|> \
        <|return|> <|tool_response> <｜end▁of▁sentence｜> [EOS] [EOT] [e~[ _<EOT> <|file_sep|> \
        <|im_start|> <|plamo:eos|>";
    // Of several names for one role, llama.cpp takes any one.
    let pads = ["<|fim_pad|>", "<fim-pad>", "<fim_pad>", "<PAD>", "[PAD]"];
    let repos = ["<|fim_repo|>", "<|repo_name|>", "<fim-repo>", "<REPO>", "<reponame>"];
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..60 {
        let names = names.split(' ').chain([pads[rng.usize(..5)], repos[rng.usize(..5)]]);
        let mut pieces = SENTENCE_PIECES.to_vec();
        // Where these two do not end the output, llama.cpp prints them whatever their type.
        let kind = |name| if ["<|end|>", "</s>"].contains(&name) { 1 } else { 3 };
        pieces.extend(names.filter(|_| rng.bool()).map(|name| (name, kind(name))));
        let roles = ["eos", "eot", "eom", "fim_pad", "fim_rep", "fim_sep", "padding"];
        let mut keys = Vec::from(roles.map(|role| format!("{role}_token_id")));
        keys.retain(|_| rng.bool());
        let given = keys.iter().map(|key| (&**key, number(rng.u32(..pieces.len() as u32 + 2))));
        against_llama_cpp(&file("llama", &pieces, &Vec::from_iter(given)));
    }
}

#[test]
fn other_kinds_and_absurd_sizes_are_refused_by_name() {
    let with = |key, value| file("gpt2", &[("<|im_end|>", 3)], &[(key, value)]);
    let versioned = |version: &[u8]| [b"GGUF", version, &[0; 16]].concat();
    for (content, expected) in [
        (file("bert", &[], &[]), "a tokenizer of the kind `bert`"),
        (with("pre", text("gemma4")), "the pre-tokenizer `gemma4`"),
        (versioned(&[1, 0, 0, 0]), "GGUF version 1"),
        (versioned(&[0, 0, 0, 3]), "big-endian"),
        (versioned(&[3, 0, 0, 0]), "no tokenizer"),
        (with("x", list(8, u64::MAX, [])), "over the limit"),
        (with("x", list(8, 1, u64::MAX.to_le_bytes())), "the file ends inside a value"),
        (with("x", list(10, 1 << 22, [])), "the file ends inside a value"),
        (with("x", list(9, 1, [])), "a list of lists"),
        (with("x", vec![13, 0, 0, 0]), "the unknown type 13"),
        (with("token_type", list(5, 0, [])), "no type for some of its tokens"),
        (file("llama", &[("a", 6)], &[]), "the byte token 0"),
        (file("gpt2", &[("a", 1)], &[]), "name the end tokens"),
    ] {
        assert_refused(read(content), expected);
    }
}

#[test]
fn a_file_that_is_cut_anywhere_is_damaged_and_no_changed_byte_panics() {
    let content = file("llama", &SENTENCE_PIECES, &[("eos_token_id", number(1))]);
    for at in 0..content.len() {
        assert_refused(read(&content[..at]), "is damaged");
        for byte in [0, 9, 0xff] {
            let changed = [&content[..at], &[byte], &content[at + 1..]].concat();
            assert!(read(changed).map_or(true, |tokens| tokens.bytes.len() <= 8));
        }
    }
}

#[test]
fn the_weights_are_not_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.gguf");
    fs::write(&path, file("llama", &SENTENCE_PIECES, &[])).unwrap();
    fs::File::options().write(true).open(&path).unwrap().set_len(1 << 30).unwrap();
    assert_eq!(needle::read_vocab(&path).unwrap().token(3), Some(&b"\n"[..]));
    assert_eq!(Tokens::read_with_ends(&path, &["<s>"]).unwrap().end_ids, [1]);
}

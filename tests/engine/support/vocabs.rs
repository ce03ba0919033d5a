//! Vocabularies: one of bytes, and ones that are made to be awkward for a grammar.

use std::sync::LazyLock;

use fastrand::Rng;
use needle::{Constraint, Vocab};

use super::pick;
use super::walk::random_document;

/// The end token of [`with_bytes`].
pub const END: u32 = 256;

pub static BYTES: LazyLock<Vocab> = LazyLock::new(|| with_bytes(&[]));

/// Each byte as its own id, the end token, and then `more`.
pub fn with_bytes(more: &[&[u8]]) -> Vocab {
    let bytes = (0..=255).map(|byte| Some(vec![byte]));
    Vocab::new(bytes.chain([None]).chain(more.iter().map(|it| Some(it.to_vec()))), &[END]).unwrap()
}

const ATOMS: [&str; 30] = [
    "a",
    "b",
    "c",
    "a",
    "b",
    "x",
    "A",
    "-",
    "0",
    "1",
    "2",
    "9",
    " ",
    ".",
    "é",
    "ß",
    "語",
    "🦀",
    "\\n",
    "\\\"",
    "\\\\",
    "\\/",
    "\\u0061",
    "\\u00e9",
    "\\u00E9",
    "\\ud83e\\udd80",
    "e",
    "!",
    ",",
    ":",
];
const PUNCTUATION: [&str; 24] = [
    "\"", "\"", "\"", ",", ",", ":", " ", "{", "}", "[", "]", "\",\"", "\":", "\": ", "\", \"",
    "a", "b", "1", "0", "-", ".", "e", "null", "true",
];

/// Pieces of `constraint`'s own documents, spliced and repeated, among words, digits and
/// punctuation. There are duplicates, empty and special tokens, and three end tokens.
pub fn awkward(rng: &mut Rng, constraint: &Constraint) -> Vocab {
    let documents: Vec<_> = (0..6).map(|_| random_document(rng, constraint)).collect();
    let piece = |rng: &mut Rng, text: &[u8], longest: usize| {
        let start = rng.usize(..text.len());
        text[start..text.len().min(start + rng.usize(1..=longest))].to_vec()
    };
    let joined = |rng: &mut Rng, parts: &[&str], most: usize| -> Vec<u8> {
        (0..rng.usize(1..=most)).flat_map(|_| pick(rng, parts).bytes()).collect()
    };
    let (count, most_digits) = (pick(rng, &[100, 700, 1500]), pick(rng, &[1, 2, 3, 3, 6, 45]));
    let mut tokens: Vec<Vec<u8>> = (0..=255).map(|byte| vec![byte]).collect();
    for _ in 0..count {
        let (document, longest) = (pick(rng, &documents), pick(rng, &[3, 6, 12, 60]));
        let token = match rng.u32(..16) {
            0..4 => piece(rng, &document, longest),
            4 => piece(rng, &document, 12).repeat(2),
            5 => [piece(rng, &document, 6), piece(rng, &document, 6)].concat(),
            6..9 => joined(rng, &ATOMS[..pick(&mut rng.clone(), &[5, 14, 30])], longest),
            9 => {
                let word = joined(rng, &ATOMS, 3);
                piece(rng, &word, 8)
            }
            10 => [pick(rng, &["\"", " \""]).into(), joined(rng, &ATOMS, longest)].concat(),
            11 => [joined(rng, &ATOMS, 2), b"\"".into(), joined(rng, &PUNCTUATION, 2)].concat(),
            12 | 13 => joined(rng, &PUNCTUATION, 5),
            _ => {
                let digits = ["0", "0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "9"];
                [pick(rng, &["", "", " "]).into(), joined(rng, &digits, most_digits)].concat()
            }
        };
        // The longest run of digits decides which tables a number uses, so it has to vary.
        let digits = token.strip_prefix(b" ").unwrap_or(&token);
        if digits.len() <= most_digits || !digits.iter().all(u8::is_ascii_digit) {
            tokens.push(token);
        }
    }
    let mut tokens: Vec<_> = tokens.into_iter().map(Some).collect();
    tokens.extend([None, None, Some(Vec::new())]);
    rng.shuffle(&mut tokens);
    let first_end = tokens.len() as u32;
    tokens.extend([None, Some(b"a".into()), Some(b"\"}".into())]);
    Vocab::new(tokens, &[first_end + 2, first_end, first_end + 1]).unwrap()
}

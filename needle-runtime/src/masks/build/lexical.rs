//! A coarse test of whether bytes could stand in JSON at all. It keeps the tries of tails small.
//! It may pass too much, never too little.

use crate::machine::WORDS;

/// Where a token starts, outside any string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Context {
    BeforeValue,
    /// After a value, a key or an object's opening brace or comma.
    Between,
    InNumber,
    InWord,
}

impl Context {
    pub fn could_take(self, bytes: &[u8]) -> bool {
        let (mut context, mut bytes) = (self, bytes);
        loop {
            (context, bytes) = match (context, bytes) {
                (_, []) | (Self::BeforeValue, [b'"', ..]) => return true,
                (_, [b' ', b' ', ..]) => return false,
                (Self::BeforeValue | Self::Between, [b' ', rest @ ..]) => (context, rest),
                (Self::BeforeValue | Self::Between, [b']' | b'}', rest @ ..]) => {
                    (Self::Between, rest)
                }
                (Self::Between, [b',' | b':', rest @ ..])
                | (Self::BeforeValue, [b'[' | b'{', rest @ ..]) => (Self::BeforeValue, rest),
                (Self::BeforeValue, [b'-' | b'0'..=b'9', ..]) => (Self::InNumber, bytes),
                (Self::BeforeValue, _) => return WORDS.iter().any(|word| is_word(word, bytes)),
                (Self::InWord, _) => {
                    return WORDS
                        .iter()
                        .any(|word| (1..word.len()).any(|at| is_word(&word[at..], bytes)));
                }
                (Self::InNumber, [b'0'..=b'9' | b'.' | b'-' | b'+' | b'e' | b'E', rest @ ..]) => {
                    let may_follow = |next: &u8| match bytes[0] {
                        b'0'..=b'9' => true,
                        b'e' | b'E' => next.is_ascii_digit() || matches!(next, b'+' | b'-'),
                        _ => next.is_ascii_digit(),
                    };
                    if !rest.first().is_none_or(may_follow) {
                        return false;
                    }
                    (context, rest)
                }
                (Self::InNumber, _) => (Self::Between, bytes),
                (Self::Between, _) => return false,
            };
        }
    }
}

fn is_word(word: &[u8], bytes: &[u8]) -> bool {
    word.starts_with(bytes)
        || bytes.strip_prefix(word).is_some_and(|rest| Context::Between.could_take(rest))
}

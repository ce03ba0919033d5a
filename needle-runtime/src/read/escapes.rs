//! Decodes a string that has escapes, a window at a time.
//!
//! All of a window's escapes are found together, and what lies between them is copied in a fixed
//! size and then written over. So no branch depends on the length of a run.

use alloc::string::String;
use alloc::vec::Vec;

use super::scan::padded;
use super::wide::{Scan, WINDOW, Window};
use crate::machine::SHORT_ESCAPES;

/// For each byte after a backslash, the character that the two stand for, or 0.
pub(super) const ESCAPED: [u8; 256] = {
    let (mut escaped, mut escapes) = ([0; 256], SHORT_ESCAPES.as_slice());
    escaped[b'/' as usize] = b'/';
    while let [(raw, letter), rest @ ..] = escapes {
        (escaped[*letter as usize], escapes) = (*raw, rest);
    }
    escaped
};

/// The value of each hex digit, and -1 for any other byte.
pub(super) const HEX: [i8; 256] = {
    let (mut values, mut byte) = ([-1; 256], 0);
    while byte < 128_u8 {
        if let Some(value) = (byte as char).to_digit(16) {
            values[byte as usize] = value as i8;
        }
        byte += 1;
    }
    values
};

/// A string up to about this long is decoded on the stack, and then allocated in its exact size.
const ON_STACK: usize = 1024;

/// Decodes the string whose inside starts this text. It gives the string and the length of that
/// inside, or `None` if it is not JSON.
#[derive(Clone, Copy, Debug)]
pub(super) struct Decode<'a>(pub &'a str);

impl Scan for Decode<'_> {
    type Output = Option<(String, usize)>;

    #[inline(always)]
    fn run(self, ends_of_plain: impl Fn(&Window) -> u64) -> Self::Output {
        let (mut decoded, mut buffer) = (Vec::new(), [0; ON_STACK]);
        // `from` is where the undecoded text starts, counted from the window at `at`.
        let (mut at, mut from, mut len, mut last) = (0, 0, 0, None);
        loop {
            if len > ON_STACK - 3 * WINDOW {
                decoded.extend_from_slice(&buffer[..len]);
                len = 0;
            }
            let left = self.0.as_bytes().get(at..)?;
            let ahead: &[u8; 2 * WINDOW] = match left.first_chunk() {
                Some(ahead) => ahead,
                None => last.insert(padded(left)),
            };
            let mut ends = ends_of_plain(ahead.first_chunk()?);
            while from < WINDOW {
                buffer[len..][..WINDOW].copy_from_slice(&ahead[from..][..WINDOW]);
                ends &= u64::MAX << from;
                if ends == 0 {
                    (len, from) = (len + WINDOW - from, WINDOW);
                    break;
                }
                let end = ends.trailing_zeros() as usize;
                (len, from) = (len + end - from, end);
                match (ahead[end], ahead[end + 1]) {
                    (b'"', _) => {
                        let decoded = joined(decoded, &buffer[..len]);
                        debug_assert!(str::from_utf8(&decoded).is_ok());
                        // SAFETY: It is made of encoded characters, and of all the runs of a `str`
                        // that lie between escapes, which are ASCII.
                        return Some((unsafe { String::from_utf8_unchecked(decoded) }, at + end));
                    }
                    (b'\\', b'u') => {
                        // These mostly come in runs.
                        while let Some(text @ [b'\\', b'u', ..]) = ahead[from..].first_chunk::<12>()
                        {
                            let (character, spelled) = unicode_escape(text)?;
                            len += character.encode_utf8(&mut buffer[len..][..4]).len();
                            from += spelled;
                        }
                    }
                    (b'\\', letter) => {
                        buffer[len] = Some(ESCAPED[usize::from(letter)]).filter(|&raw| raw != 0)?;
                        (len, from) = (len + 1, from + 2);
                    }
                    _ => return None,
                }
            }
            (at, from) = (at + WINDOW, from - WINDOW);
        }
    }
}

#[inline(always)]
fn joined(mut start: Vec<u8>, end: &[u8]) -> Vec<u8> {
    if start.is_empty() {
        return end.to_vec();
    }
    start.reserve_exact(end.len());
    start.extend_from_slice(end);
    start
}

/// The character of the `\u` escape, or the pair of them, that starts `text`, and their length.
#[inline(always)]
fn unicode_escape(text: &[u8; 12]) -> Option<(char, usize)> {
    let first = code_unit(&text[2..])?;
    if let Some(character) = char::from_u32(first.into()) {
        return Some((character, 6));
    }
    let second = code_unit(text[6..].strip_prefix(b"\\u")?)?;
    Some((char::decode_utf16([first, second]).next()?.ok()?, 12))
}

#[inline(always)]
fn code_unit(digits: &[u8]) -> Option<u16> {
    let add = |unit: i32, &digit: &u8| unit << 4 | i32::from(HEX[usize::from(digit)]);
    digits[..4].iter().fold(0, add).try_into().ok()
}

#[cfg(test)]
mod tests {
    use alloc::format;

    use super::super::{Reader, wide};
    use super::*;

    fn decodes_as_the_general_path_does(inside: &str) -> bool {
        let text = format!("\"{inside}");
        let mut reader = Reader::new(&text, 0);
        let general = reader.any_string().ok().map(|string| (string, reader.at - 2));
        assert_eq!(wide::agreed(Decode(inside)), general, "{inside}");
        general.is_some()
    }

    #[test]
    fn every_instruction_set_decodes_a_string_as_the_general_path_does() {
        let long = "a run of plain text é that is longer than one window, by some bytes";
        let run = r"\u0041\u00e9\ud83d\ude00\u0000".repeat(5);
        let sound =
            ["a", "é", "😀", long, "u", r"\n", r"\\", r#"\""#, r"\u8ACB", r"\ud83d\ude00", &run];
        let faults = [r"\", "\n", "\0", r"\x", r"\u12", r"\u00g0", r"\ud83d", r"\ude00", r"\ué"];
        let (mut rng, mut verdicts) = (fastrand::Rng::with_seed(1), [0, 0]);
        for _ in 0..3000 {
            let count = rng.usize(..400) >> rng.u8(..6);
            let mut pieces = Vec::from_iter((0..count).map(|_| sound[rng.usize(..sound.len())]));
            if rng.u8(..3) == 0 {
                pieces.insert(rng.usize(..=count), faults[rng.usize(..faults.len())]);
            }
            pieces.extend([["", "\""][rng.usize(..8).min(1)], &long[..rng.usize(..20)]]);
            verdicts[usize::from(decodes_as_the_general_path_does(&pieces.concat()))] += 1;
        }
        assert!(verdicts.iter().all(|&count| count > 500), "{verdicts:?}");
    }
}

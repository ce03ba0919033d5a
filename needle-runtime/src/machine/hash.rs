//! A running hash of a string's decoded value, by which a repeated key or item is recognised
//! however it is spelled. A collision can forbid a fresh value; it can never allow a repeat.
//!
//! It is a polynomial in the bytes, with their count in the lowest byte. So the hash of a string's
//! middle follows from those of its start, its end and the whole.

use super::SHORT_ESCAPES;

#[inline]
pub(crate) const fn mix(hash: u64, word: u64) -> u64 {
    let product = (hash ^ word) as u128 * 0x9e37_79b9_7f4a_7c15;
    (product as u64 ^ (product >> 64) as u64).wrapping_add(0x2545_f491_4f6c_dd1d)
}

/// A hash from its stored halves.
#[inline]
pub(crate) const fn join([low, high]: [u32; 2]) -> u64 {
    low as u64 | (high as u64) << 32
}

/// Bits that sort strings by their last byte. Tokens that close a string mostly end it with
/// punctuation and keys mostly do not, so one test shows that most cannot complete a repeat.
pub(crate) struct Ending;

impl Ending {
    /// A token that starts inside a character.
    pub const UNKNOWN: u32 = 1 << 30;

    pub const fn of(byte: u8) -> u32 {
        match byte {
            0x80.. => 2,
            _ if byte.is_ascii_alphanumeric() => 1,
            _ => 4 << (byte % 28),
        }
    }
}

const PRIME: u64 = (1 << 56) - 5;
/// Where the polynomial is evaluated. It generates the prime's whole group.
const BASE: u64 = 0x009e_3779_b97f_4a7d;
const INVERSE: u64 = power(BASE, PRIME - 2);

/// `left * right + more`, modulo the prime.
#[inline]
const fn multiply_add(left: u64, right: u64, more: u64) -> u64 {
    const LOW: u64 = (1 << 56) - 1;
    let product = left as u128 * right as u128;
    let sum = (product as u64 & LOW) + 5 * (product >> 56) as u64 + more;
    let sum = (sum & LOW) + 5 * (sum >> 56);
    if sum >= PRIME { sum - PRIME } else { sum }
}

const fn power(mut base: u64, mut exponent: u64) -> u64 {
    let mut result = 1;
    while exponent > 0 {
        if exponent % 2 == 1 {
            result = multiply_add(result, base, 0);
        }
        (base, exponent) = (multiply_add(base, base, 0), exponent / 2);
    }
    result
}

/// The counts of bytes up to `most` whose lowest byte is `low`.
fn lengths(low: u8, most: u32) -> impl Iterator<Item = u64> + Clone {
    (u64::from(low)..u64::from(most) + 1).step_by(256)
}

/// Takes the bytes of a valid spelling, one at a time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TextHash {
    hash: u64,
    /// The digits of a `\u` escape so far, after those of a high surrogate.
    units: u32,
    /// The bytes of an escape so far.
    escaped: u8,
    last: u8,
}

impl TextHash {
    pub fn of(decoded: &str) -> Self {
        let mut hash = Self::default();
        decoded.bytes().for_each(|byte| hash.push_decoded(byte));
        hash
    }

    pub(crate) fn spelled(bytes: &[u8]) -> Self {
        let mut hash = Self::default();
        bytes.iter().for_each(|&byte| hash.push(byte));
        hash
    }

    #[inline]
    pub fn value(&self) -> u64 {
        self.hash
    }

    /// The value in halves, low first.
    pub fn stored(&self) -> [u32; 2] {
        [self.hash as u32, (self.hash >> 32) as u32]
    }

    pub fn ending(&self) -> u32 {
        Ending::of(self.last)
    }

    /// Whether it has taken a part of an escape, which is not yet in its value.
    pub(crate) fn is_in_escape(&self) -> bool {
        self.escaped != 0 || self.units != 0
    }

    /// The hashes of what could stand in `wholes` between this string and an `end`, if that middle has
    /// at most `longest` bytes and the end at most `bytes`.
    pub(crate) fn middles(
        self,
        (bytes, end): (u32, u64),
        longest: u32,
        wholes: impl Iterator<Item = u64> + Clone,
    ) -> impl Iterator<Item = u64> {
        let minus_start = PRIME - (self.hash >> 8);
        lengths(end as u8, bytes).flat_map(move |end_len| {
            let shift = power(INVERSE, end_len);
            wholes.clone().flat_map(move |whole| {
                let low = (whole as u8).wrapping_sub(end as u8).wrapping_sub(self.hash as u8);
                lengths(low, longest).map(move |len| {
                    let without_end = multiply_add((whole >> 8) + PRIME - (end >> 8), shift, 0);
                    multiply_add(minus_start, power(BASE, len), without_end) << 8 | u64::from(low)
                })
            })
        })
    }

    /// Makes it the hash of no string.
    pub(crate) fn scramble(&mut self) {
        self.push_decoded(0xff);
    }

    #[inline]
    fn push_decoded(&mut self, byte: u8) {
        let count = (self.hash as u8).wrapping_add(1);
        self.hash = multiply_add(self.hash >> 8, BASE, u64::from(byte) + 1) << 8 | u64::from(count);
        self.last = byte;
    }

    #[inline]
    pub(crate) fn push(&mut self, byte: u8) {
        match (self.escaped, byte) {
            (0, b'\\') | (1, b'u') => self.escaped += 1,
            (0, _) => self.push_decoded(byte),
            (1, _) => {
                let escape = SHORT_ESCAPES.iter().find(|(_, letter)| *letter == byte);
                self.push_decoded(escape.map_or(byte, |(raw, _)| *raw));
                self.escaped = 0;
            }
            _ => self.push_hex_digit(byte),
        }
    }

    fn push_hex_digit(&mut self, byte: u8) {
        self.units = self.units << 4 | char::from(byte).to_digit(16).unwrap_or(0);
        self.escaped = (self.escaped + 1) % 6;
        if self.escaped != 0 {
            return;
        }
        // Unless a high surrogate came first, the upper unit is a zero that decodes on its own.
        let units = [(self.units >> 16) as u16, self.units as u16];
        if let Some(Ok(character)) = char::decode_utf16(units).last() {
            self.units = 0;
            character.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| self.push_decoded(byte));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_hashes_as_the_decoded_string() {
        for spelling in ["é\\n🦀/\\\"", "\\u00E9\\u000a\\ud83e\\udd80\\/\\u0022"] {
            assert_eq!(TextHash::spelled(spelling.as_bytes()), TextHash::of("é\n🦀/\""));
        }
        assert_ne!(TextHash::of("").value(), TextHash::of("\0").value());
    }

    #[test]
    fn the_hash_of_a_middle_follows_from_the_others_at_any_lengths() {
        let rng = &mut fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let [start, middle, end] = [(); 3].map(|()| {
                let len = [0, 1, 5, 90, 256, 700][rng.usize(..6)];
                (0..len)
                    .map(|_| ['\0', 'a', 'b', 'é'][rng.usize(..4)])
                    .collect::<alloc::string::String>()
            });
            let whole = TextHash::of(&[&*start, &middle, &end].concat()).value();
            let end = (end.len() as u32 + rng.u32(..300), TextHash::of(&end).value());
            let mut middles =
                TextHash::of(&start).middles(end, middle.len() as u32, [whole].into_iter());
            assert!(middles.any(|hash| hash == TextHash::of(&middle).value()));
        }
    }
}

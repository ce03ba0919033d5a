//! Looks at many bytes of a text at once. Past its end they count as zeros.

use super::blocks::{ends_of_plain, ends_of_space, in_each};
use super::wide::{self, Scan, WINDOW, Window};

const ONES: u64 = u64::MAX / 255;

/// The bytes from `at` on, the first of them lowest.
#[inline]
pub(super) fn block(bytes: &[u8], at: usize) -> u128 {
    match bytes.get(at..).and_then(<[u8]>::first_chunk) {
        Some(block) => u128::from_le_bytes(*block),
        None => last_block(bytes, at),
    }
}

/// The same for half a block.
#[inline]
pub(super) fn word(bytes: &[u8], at: usize) -> u64 {
    match bytes.get(at..).and_then(<[u8]>::first_chunk) {
        Some(word) => u64::from_le_bytes(*word),
        None => last_block(bytes, at) as u64,
    }
}

/// Fewer than 16 bytes are left.
#[cold]
fn last_block(bytes: &[u8], at: usize) -> u128 {
    let left = &bytes[at..];
    match bytes.last_chunk() {
        Some(last) => u128::from_le_bytes(*last).unbounded_shr(8 * (16 - left.len() as u32)),
        None => left.iter().rfold(0, |block, &byte| block << 8 | u128::from(byte)),
    }
}

/// The offset of the first quote, backslash or control character from `at` on.
#[inline(always)]
pub(super) fn end_of_plain(bytes: &[u8], at: usize) -> usize {
    match ends_in_window::<32>(bytes, at, |window| in_each(window, ends_of_plain)) {
        0 => wide::widest(EndOfPlain(&bytes[at..])) + at,
        found => at + found.trailing_zeros() as usize,
    }
}

#[derive(Clone, Copy, Debug)]
struct EndOfPlain<'a>(&'a [u8]);

impl Scan for EndOfPlain<'_> {
    type Output = usize;

    #[inline(always)]
    fn run(self, ends_of_plain: impl Fn(&Window) -> u64) -> usize {
        end_of_run::<WINDOW>(self.0, 0, ends_of_plain)
    }
}

/// The offset of the first byte from `at` on that is not whitespace.
#[inline(never)]
pub(super) fn end_of_space(bytes: &[u8], mut at: usize) -> usize {
    // A new line and its indent. A word gives its answer in half the time that a vector does.
    at += usize::from(bytes.get(at).is_some_and(|byte| matches!(byte, b' ' | b'\n')));
    while let Some(&word) = bytes[at..].first_chunk() {
        let others = u64::from_le_bytes(word) ^ (ONES * u64::from(b' '));
        if others != 0 {
            let spaces = others.trailing_zeros() as usize / 8;
            if word[spaces] > b' ' {
                return at + spaces;
            }
            break;
        }
        at += 8;
    }
    end_of_run::<16>(bytes, at, |&block| ends_of_space(block).into())
}

#[inline(always)]
fn end_of_run<const N: usize>(
    bytes: &[u8],
    mut at: usize,
    ends: impl Fn(&[u8; N]) -> u64,
) -> usize {
    loop {
        match ends_in_window(bytes, at, &ends) {
            0 => at += N,
            found => return at + found.trailing_zeros() as usize,
        }
    }
}

/// The bits that `in_window` gives the `N` bytes from `at` on.
#[inline(always)]
fn ends_in_window<const N: usize>(
    bytes: &[u8],
    at: usize,
    in_window: impl Fn(&[u8; N]) -> u64,
) -> u64 {
    let left = &bytes[at..];
    match (left.first_chunk(), bytes.last_chunk()) {
        (Some(next), _) => in_window(next),
        (_, Some(last)) => {
            in_window(last).unbounded_shr((N - left.len()) as u32) | !0 << left.len()
        }
        _ => in_window(&padded(left)),
    }
}

#[cold]
pub(super) fn padded<const N: usize>(bytes: &[u8]) -> [u8; N] {
    let mut padded = [0; N];
    padded[..bytes.len()].copy_from_slice(bytes);
    padded
}

/// The next eight bytes, each as its value if it is a digit.
#[derive(Clone, Copy)]
pub(super) struct DigitWord(pub u64);

impl DigitWord {
    #[inline]
    pub fn at(bytes: &[u8], at: usize) -> Self {
        Self(word(bytes, at) ^ (ONES * u64::from(b'0')))
    }

    /// How many digits it starts with.
    #[inline]
    pub fn count(self) -> u32 {
        // A carry can mark later bytes wrongly, but never one before the first that is above 9.
        ((self.0.wrapping_add(ONES * 0x76) | self.0) & (ONES << 7)).trailing_zeros() / 8
    }

    /// Whether the text has `byte` at `index`.
    #[inline]
    pub fn has(self, index: u32, byte: u8) -> bool {
        (self.0 >> (8 * index)) as u8 == byte ^ b'0'
    }

    /// Moves the bytes before `index` over the one there, and puts a 0 in front.
    #[inline]
    pub fn without(self, index: u32) -> Self {
        let before = (1 << (8 * index)) - 1;
        Self((self.0 & before) << 8 | self.0 & !(before << 8 | 0xff))
    }

    /// The number that its first `count` digits make. Neighbours are joined in pairs, three times.
    #[inline]
    pub fn value(self, count: u32) -> u64 {
        let digits = self.0.unbounded_shl(64 - 8 * count);
        let twos = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
        let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
        fours.wrapping_mul(10_000 << 32 | 1) >> 32
    }
}

/// Appends the digits from `at` on to `units`, which may wrap, and gives their end.
#[inline]
pub(super) fn end_of_digits(bytes: &[u8], mut at: usize, units: &mut u64) -> usize {
    const SCALES: [u64; 9] =
        [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
    loop {
        let word = DigitWord::at(bytes, at);
        let count = word.count();
        *units = units.wrapping_mul(SCALES[count as usize]).wrapping_add(word.value(count));
        if count < 8 {
            return at + count as usize;
        }
        at += 8;
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;

    /// Calls `check` with texts that are mostly of `common` bytes, and with an offset in each.
    fn for_texts(common: &[u8], check: impl Fn(&[u8], usize)) {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let byte = |rng: &mut fastrand::Rng| match rng.u8(..40) {
                0 => rng.u8(..),
                _ => common[rng.usize(..common.len())],
            };
            let bytes: Vec<_> = (0..rng.usize(..150)).map(|_| byte(&mut rng)).collect();
            check(&bytes, rng.usize(..=bytes.len()));
        }
    }

    #[test]
    fn a_scan_of_a_string_stops_where_a_byte_scan_does() {
        for_texts(b" !#[]a\x7f\x80\x9f\xa2\xdc\xff", |bytes, at| {
            let plain = bytes[at..].iter().take_while(|it| !matches!(it, b'"' | b'\\' | ..0x20));
            let count = plain.count();
            assert_eq!(end_of_plain(bytes, at), at + count, "{bytes:?} {at}");
            assert_eq!(wide::agreed(EndOfPlain(&bytes[at..])), count, "{bytes:?} {at}");
        });
    }

    #[test]
    fn a_scan_of_whitespace_stops_where_a_byte_scan_does() {
        for_texts(b"            \n\r\ta", |bytes, at| {
            let spaces = bytes[at..].iter().take_while(|it| b" \n\r\t".contains(it));
            assert_eq!(end_of_space(bytes, at), at + spaces.count(), "{bytes:?} {at}");
        });
    }

    #[test]
    fn digits_by_the_word_make_the_number_that_they_do_one_by_one() {
        for_texts(b"0123456789", |bytes, at| {
            let each = bytes[at..].iter().take_while(|it| it.is_ascii_digit());
            let add = |sum: u64, digit: &u8| sum.wrapping_mul(10).wrapping_add((digit - 48).into());
            let mut units = 7;
            let count = end_of_digits(bytes, at, &mut units) - at;
            assert_eq!((count, units), (each.clone().count(), each.fold(7, add)), "{bytes:?} {at}");
        });
    }
}

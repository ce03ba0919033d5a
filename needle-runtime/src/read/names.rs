//! Keys and variants' names, which are recognised in place with one comparison.

use core::hint::select_unpredictable;

use super::{Quoted, ReadError, Reader, scan};
use crate::machine::needs_escape;

/// How many names are tried in place before a search is quicker.
pub(super) const MOST_TRIED: usize = 16;

/// The longest name that fits a block with its quotes.
const IN_BLOCK: usize = 14;

/// A key or a name.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Name {
    pub(super) text: &'static str,
    /// As much of the text in quotes as fits a block, and the bits of a block that it covers.
    quoted: u128,
    mask: u128,
}

impl Name {
    /// It is at the start of no block.
    pub(super) const NEVER: Self = Self { text: "", quoted: 1, mask: 0 };

    /// One that needs an escape is left to the general path.
    pub const fn new(text: &'static str) -> Self {
        let (mut rest, mut quoted) = (text.as_bytes(), b'"' as u128);
        while let [before @ .., byte] = rest {
            if needs_escape(*byte) {
                return Self { text, ..Self::NEVER };
            }
            (rest, quoted) = (before, quoted << 8 | *byte as u128);
        }
        let mask = u128::MAX >> (8 * IN_BLOCK.saturating_sub(text.len()));
        Self { text, quoted: quoted << 8 | b'"' as u128, mask }
    }

    pub const fn each<const N: usize>(texts: [&'static str; N]) -> [Self; N] {
        let (mut names, mut index) = ([Self::NEVER; N], 0);
        while index < N {
            names[index] = Self::new(texts[index]);
            index += 1;
        }
        names
    }

    #[inline]
    fn starts(&self, block: u128) -> bool {
        block & self.mask == self.quoted
    }
}

/// The keys of a struct, or the names of an enum's variants.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Names {
    pub declared: &'static [Name],
    /// Each name and alias with its position, sorted by length and then by bytes.
    pub sorted: &'static [(&'static str, usize)],
}

impl Names {
    pub(super) fn position(&self, name: &str) -> Option<usize> {
        let order = |(other, _): &(&str, _)| {
            other.len().cmp(&name.len()).then_with(|| other.bytes().cmp(name.bytes()))
        };
        self.sorted.binary_search_by(order).ok().map(|found| self.sorted[found].1)
    }
}

impl Reader<'_> {
    #[inline]
    fn block(&self) -> u128 {
        scan::block(self.text.as_bytes(), self.at)
    }

    /// Passes `name` if the cursor is at its plain spelling.
    #[inline]
    pub(super) fn eat_name(&mut self, name: &Name) -> bool {
        name.starts(self.block()) && self.eat_started(name)
    }

    /// The same, once the name is known to start the block.
    #[inline]
    fn eat_started(&mut self, name: &Name) -> bool {
        let is_next = name.text.len() <= IN_BLOCK || self.has_long_name(name.text);
        if is_next {
            self.at += name.text.len() + 2;
        }
        is_next
    }

    #[inline(never)]
    fn has_long_name(&self, text: &str) -> bool {
        self.rest()[1..].strip_prefix(text.as_bytes()).is_some_and(|rest| rest.starts_with(b"\""))
    }

    /// Passes any whitespace before a key, with no call for one space or none.
    #[inline(always)]
    pub(super) fn start_of_key(&mut self) -> usize {
        if self.byte() != Some(b'"') {
            let bytes = self.text.as_bytes();
            self.at = match bytes.get(self.at..self.at + 2) == Some(b" \"") {
                true => self.at + 1,
                false => scan::end_of_space(bytes, self.at),
            };
        }
        self.at
    }

    /// Passes the plain spelling of `name` and a colon, or else nothing. Where `name` is a constant,
    /// it is compared as one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn eat_constant_key(&mut self, name: &Name) -> bool {
        let end = self.at + name.text.len() + 3;
        let is_next = name.mask != 0
            && matches!(
                self.text.as_bytes().get(self.at..end),
                Some([b'"', text @ .., b'"', b':']) if text == name.text.as_bytes()
            );
        if is_next {
            self.at = end;
            self.eat_space();
        }
        is_next
    }

    /// Passes one of the `names` near `likely`, and gives its position.
    #[inline]
    pub(super) fn eat_near_name(&mut self, names: &[Name], likely: usize) -> Option<usize> {
        let (block, first) = (self.block(), likely.min(names.len().saturating_sub(MOST_TRIED)));
        let mut near = names[first..].iter().take(MOST_TRIED);
        Some(first + near.position(|name| name.starts(block) && self.eat_started(name))?)
    }

    /// Passes any of `names`. No branch depends on which it is.
    #[inline(always)]
    pub(super) fn eat_any_name(&mut self, names: &[Name]) -> Option<usize> {
        let (block, mut found) = (self.block(), usize::MAX);
        for (position, name) in names.iter().enumerate().take(MOST_TRIED) {
            found = select_unpredictable(name.starts(block), position, found);
        }
        self.eat_started(names.get(found)?).then_some(found)
    }

    /// Reads one of `names`, and gives its position.
    #[inline(always)]
    pub fn choice(&mut self, names: &Names) -> Result<usize, ReadError> {
        self.peek();
        self.eat_any_name(names.declared).map_or_else(|| self.search(names), Ok)
    }

    fn search(&mut self, names: &Names) -> Result<usize, ReadError> {
        let offset = self.at;
        let all = names.declared.iter().map(|name| Quoted(name.text));
        names.position(&self.string()?).ok_or_else(|| ReadError::not_among(offset, all))
    }
}

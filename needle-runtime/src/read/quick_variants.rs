//! The quick paths for an enum whose variant is named in its plain spelling, and for unions.

use super::names::{MOST_TRIED, Name};
use super::shared::Mark;
use super::{MAX_NESTING, ReadError, Reader};
use crate::link::Place;
use crate::tool::{Enum, Layout, NeedleTool, Tagging};

/// The names that an enum's value may start with.
struct Signs {
    variants: [Name; MOST_TRIED],
    count: usize,
    /// The keys of the tag and of the content.
    keys: [Name; 2],
}

impl Signs {
    const fn of(layout: &Layout) -> Self {
        let mut signs =
            Self { variants: [Name::NEVER; MOST_TRIED], count: 0, keys: [Name::NEVER; 2] };
        let Layout::Enum(body) = layout else { return signs };
        while signs.count < body.tagged && signs.count < MOST_TRIED {
            signs.variants[signs.count] = Name::new(body.variants[signs.count].name);
            signs.count += 1;
        }
        signs.keys = match body.tagging {
            Tagging::External => signs.keys,
            Tagging::Internal(tag) => [Name::new(tag), Name::NEVER],
            Tagging::Adjacent(keys) => Name::each(*keys),
        };
        signs
    }
}

/// An internal tag that has been read, in an object that its variant is yet to read.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tag {
    pub key: &'static str,
    pub offset: usize,
    /// The offset of the first other member, from which the rest counts as an object.
    pub rest: usize,
}

impl Tag {
    pub const NONE: Self = Self { key: "", offset: 0, rest: usize::MAX };
}

/// Where the cursor is once a variant is known.
#[derive(PartialEq)]
enum Rest {
    /// At all that is left for the variant's reader.
    Whole,
    /// At the content, inside an object that is yet to be closed.
    Enclosed,
}

impl Reader<'_> {
    /// Reads the derived enum `T`. `read` makes the variant at a position from its content.
    #[inline(always)]
    pub fn variant<T: NeedleTool>(
        &mut self,
        read: fn(&mut Self, usize) -> Result<T, ReadError>,
    ) -> Result<T, ReadError> {
        let start = self.mark();
        if let Layout::Enum(body) = T::LAYOUT
            && body.tagged == body.variants.len()
            && !self.is_shared()
            && let Some((position, rest)) =
                self.start_variant(body, const { &Signs::of(T::LAYOUT) })
        {
            let value = read(self, position)?;
            if rest == Rest::Enclosed {
                self.depth -= 1;
                if !self.eat(b'}') {
                    self.check_members(start, body)?;
                }
            }
            return Ok(value);
        }
        self.rewind(start);
        self.any_variant(read)
    }

    #[inline(always)]
    fn start_variant(&mut self, body: &Enum, signs: &Signs) -> Option<(usize, Rest)> {
        let (names, [tag, content]) = (&signs.variants[..signs.count], &signs.keys);
        let is_external = matches!(body.tagging, Tagging::External);
        if is_external && self.byte() == Some(b'"') {
            let position = self.eat_any_name(names).filter(|&it| body.variants[it].is_unit());
            return Some((position?, Rest::Whole));
        }
        ensure(self.depth < MAX_NESTING && self.eat(b'{'))?;
        let first = self.start();
        let offset = if is_external || self.eat_key(tag) { first } else { self.seek_key(tag)? };
        self.peek();
        let position = self.eat_any_name(names)?;
        match (body.tagging, body.variants[position].content) {
            (_, Layout::Unit) => ensure(!is_external && offset == first && self.eat(b'}'))?,
            (
                Tagging::Internal(_),
                Layout::Struct(held) | Layout::Held(_, Layout::Struct(held)),
            ) if held.flattened.is_empty() => {
                let next = if self.eat_separator(b',') { b'"' } else { b'}' };
                ensure(self.peek() == Some(next))?;
                if offset != first {
                    self.at = first;
                }
                self.tag = Tag { key: tag.text, offset, rest: self.at };
            }
            (Tagging::Internal(_), _) => return None,
            (Tagging::External | Tagging::Adjacent(_), _) => {
                ensure(match is_external {
                    true => self.eat_separator(b':'),
                    false => offset == first && self.eat_separator(b',') && self.eat_key(content),
                })?;
                self.depth += 1;
                return Some((position, Rest::Enclosed));
            }
        }
        Some((position, Rest::Whole))
    }

    #[inline]
    fn eat_key(&mut self, key: &Name) -> bool {
        self.peek();
        self.eat_name(key) && self.eat_separator(b':')
    }

    /// Passes members up to a later one that has `key`, and that key. Gives its offset.
    #[inline(never)]
    fn seek_key(&mut self, key: &Name) -> Option<usize> {
        self.depth += 1;
        loop {
            ensure(self.pass_member())?;
            let offset = self.start();
            if self.eat_key(key) {
                self.depth -= 1;
                return Some(offset);
            }
        }
    }

    /// Passes the object at `start`, in which more follows a content that has been read.
    #[cold]
    fn check_members(&mut self, start: Mark, body: &Enum) -> Result<(), ReadError> {
        self.rewind(start);
        self.tagged(body, &mut |reader, _| reader.skip())
    }

    /// As [`pick`](Self::pick), but with no check if the next object has one of `signs`:
    /// a place's position, and a key or a member that no other place allows.
    #[inline(always)]
    pub fn pick_by_sign(
        &mut self,
        signs: &[(usize, Name, Option<Name>)],
        places: &[Place],
    ) -> Result<usize, ReadError> {
        let (start, mut sign) = (self.mark(), None);
        let mut has_member = self.depth < MAX_NESTING && self.eat(b'{');
        self.depth += 1;
        while has_member {
            let member = self.start();
            sign = signs.iter().find(|(_, key, value)| {
                self.at = member;
                self.eat_key(key)
                    && value
                        .as_ref()
                        .is_none_or(|value| self.peek().is_some() && self.eat_name(value))
            });
            self.at = member;
            has_member = sign.is_none() && self.pass_member();
        }
        self.rewind(start);
        sign.map_or_else(|| self.pick(places), |sign| Ok(sign.0))
    }

    /// Passes a member and its comma, and says whether both are there.
    fn pass_member(&mut self) -> bool {
        self.key().and_then(|_| self.skip()).is_ok() && self.eat_separator(b',')
    }
}

#[inline]
fn ensure(holds: bool) -> Option<()> {
    holds.then_some(())
}

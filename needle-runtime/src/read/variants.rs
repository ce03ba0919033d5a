//! Reads an enum in any of serde's representations.
//!
//! Untagged variants are tried in order. Which one fits each array or object is remembered, so
//! nested enums whose variants start alike take quadratic time at worst.

use alloc::vec::Vec;
use core::any::TypeId;

use hashbrown::HashMap;

use super::{Quoted, ReadError, ReadErrorKind, Reader};
use crate::tool::{Enum, Field, Layout, NeedleTool, Rules, Tagging};

/// Reads the content of the variant at a position. For a unit variant it reads nothing.
type Content<'c, 'a> = &'c mut dyn FnMut(&mut Reader<'a>, usize) -> Result<(), ReadError>;

/// For an enum, an offset, `as_serde` and the keys taken: which attempt fits, or why none does.
pub(super) type Fits = HashMap<(TypeId, usize, bool, Vec<usize>), Result<usize, ReadError>>;

impl Enum {
    #[inline]
    fn position(&self, name: &str) -> Option<usize> {
        self.variants[..self.tagged]
            .iter()
            .position(|it| it.name == name || it.aliases.contains(&name))
    }

    #[cold]
    fn unknown(&self, offset: usize) -> ReadError {
        ReadError::not_among(offset, self.variants[..self.tagged].iter().map(|it| Quoted(it.name)))
    }
}

impl<'a> Reader<'a> {
    /// The general path of [`variant`](Self::variant).
    #[inline(never)]
    pub(super) fn any_variant<T: NeedleTool>(
        &mut self,
        read: fn(&mut Self, usize) -> Result<T, ReadError>,
    ) -> Result<T, ReadError> {
        let mut value = None;
        if let Layout::Enum(body) = T::LAYOUT {
            let content = &mut |reader: &mut Self, at| read(reader, at).map(|it| value = Some(it));
            match body.tagged == body.variants.len() {
                true => self.tagged(body, content)?,
                false => self.untagged(TypeId::of::<T>(), body, content)?,
            }
        }
        value.ok_or_else(|| self.wrong_type("a variant"))
    }

    pub(super) fn tagged(
        &mut self,
        body: &Enum,
        content: Content<'_, 'a>,
    ) -> Result<(), ReadError> {
        match body.tagging {
            Tagging::Internal(_) | Tagging::Adjacent(_) if self.is_array_for_object() => {
                self.tagged_array(body, content)
            }
            Tagging::External if self.peek() == Some(b'{') => self.keyed(body, content),
            Tagging::External => {
                let offset = self.at;
                let position = self.name(body)?;
                if !body.variants[position].is_unit() {
                    let expected = "an object with this name as its key, and the variant's content";
                    return Err(ReadError::mismatch(offset, expected));
                }
                content(self, position)
            }
            Tagging::Internal(tag) => self.sharing(|reader| {
                let (position, _) = reader.tag(body, tag, None)?;
                let is_unit = body.variants[position].is_unit();
                content(if is_unit { reader } else { reader.restart(false) }, position)
            }),
            Tagging::Adjacent(&[tag, key]) => self.adjacent(body, tag, key, content),
        }
    }

    #[inline]
    fn name(&mut self, body: &Enum) -> Result<usize, ReadError> {
        let offset = self.start();
        body.position(&self.string()?).or(body.other).ok_or_else(|| body.unknown(offset))
    }

    /// In an untagged enum serde takes a variant's position for most tags.
    fn name_or_index(&mut self, body: &Enum) -> Result<usize, ReadError> {
        if !self.as_serde || !self.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            return self.name(body);
        }
        let offset = self.at;
        let index = u64::read(self, Rules::NONE)?;
        let position = usize::try_from(index).ok().filter(|&it| it < body.tagged);
        position.or(body.other).ok_or_else(|| body.unknown(offset))
    }

    /// Whether an array is next that serde would try to read as a struct or a tagged enum.
    #[inline]
    pub(super) fn is_array_for_object(&mut self) -> bool {
        self.as_serde && (self.peek() == Some(b'[') || self.at == self.after_tag)
    }

    /// `[tag, content]`, or for an internal tag `[tag, fields...]`.
    #[cold]
    fn tagged_array(&mut self, body: &Enum, content: Content<'_, 'a>) -> Result<(), ReadError> {
        if matches!(body.tagging, Tagging::Adjacent(_)) {
            let mut items = self.tuple(2, 2)?;
            let position = items.item()?.name_or_index(body)?;
            items.item()?.whole(body, position, content)?;
            return items.end(());
        }
        self.open(b'[')?;
        if self.peek() == Some(b']') {
            return Err(body.unknown(self.at));
        }
        let position = self.name_or_index(body)?;
        let after_tag = self.start();
        // What follows the tag must read as the rest of an array.
        let has_rest = self.eat(b',');
        if has_rest == (self.peek() == Some(b']')) {
            return Err(self.syntax(if has_rest { "a value" } else { "`,` or `]`" }));
        }
        (self.at, self.after_tag) = (after_tag, after_tag);
        if body.variants[position].is_unit() {
            self.tuple(0, 0)?.end(())?;
        }
        content(self, position)
    }

    /// Reads a content that is a value of its own, where a unit variant has `null`.
    fn whole(&mut self, body: &Enum, at: usize, content: Content<'_, 'a>) -> Result<(), ReadError> {
        if body.variants[at].is_unit() && !self.null() {
            return Err(self.wrong_type("null"));
        }
        content(self, at)
    }

    /// `{"Name": content}`.
    fn keyed(&mut self, body: &Enum, content: Content<'_, 'a>) -> Result<(), ReadError> {
        let (offset, is_flattened) = (self.at, self.is_flattened());
        let mut found = None;
        self.object(|reader, key| match body.position(&key.name) {
            Some(position) if found.is_none() => {
                found = Some(key.offset);
                reader.whole(body, position, content)
            }
            _ if is_flattened => reader.skip(),
            _ if found.is_none() => Err(body.unknown(key.offset)),
            _ => Err(key.unknown()),
        })?;
        let key = found.ok_or_else(|| body.unknown(offset))?;
        self.taken.extend(is_flattened.then_some(key));
        Ok(())
    }

    /// Scans an object for its variant, and for the offset of the value of `content`.
    fn tag(
        &mut self,
        body: &Enum,
        tag: &str,
        content: Option<&str>,
    ) -> Result<(usize, Option<usize>), ReadError> {
        let is_shared = self.is_shared();
        let is_closed = content.is_some() && body.closed && !self.is_flattened();
        let (mut position, mut value) = (None, None);
        self.object(|reader, key| {
            let is_own = key.name == tag || Some(&*key.name) == content;
            reader.taken.extend((is_own && is_shared).then_some(key.offset));
            if key.name == tag {
                let found =
                    if content.is_some() { reader.name(body) } else { reader.name_or_index(body) };
                return found.map(|found| position = Some(found));
            } else if is_own {
                value = Some(reader.start());
            } else if is_closed {
                return Err(key.unknown());
            }
            reader.skip()
        })?;
        let missing = || self.error_at_close(ReadErrorKind::MissingKey(tag.into()));
        Ok((position.ok_or_else(missing)?, value))
    }

    fn adjacent(
        &mut self,
        body: &Enum,
        tag: &str,
        key: &str,
        content: Content<'_, 'a>,
    ) -> Result<(), ReadError> {
        let (position, value) = self.tag(body, tag, Some(key))?;
        let end = self.mark();
        match (value, body.variants[position].content) {
            (Some(offset), _) => {
                (self.at, self.depth) = (offset, self.depth + 1);
                self.whole(body, position, content)?;
                self.rewind(end);
                Ok(())
            }
            (None, Layout::Unit | Layout::Held(Field { required: false, .. }, _)) => {
                content(&mut Self::new("null", 0), position)
            }
            (None, _) => {
                self.at = self.text[..self.at].trim_ascii_end().len();
                Err(self.error_at_close(ReadErrorKind::MissingKey(key.into())))
            }
        }
    }

    fn untagged(
        &mut self,
        id: TypeId,
        body: &Enum,
        content: Content<'_, 'a>,
    ) -> Result<(), ReadError> {
        // The tagged variants are one attempt. To serde `1.0` is no integer, so it is taken for
        // one only in a second round, once no variant has a better use for it.
        let options = body.tagged.saturating_sub(1)..body.variants.len();
        let plain = self.as_serde;
        let attempts = 0..options.len() * if plain { 1 } else { 2 };
        let mut attempt = |reader: &mut Self, attempt: usize| {
            let position = options.start + attempt % options.len();
            reader.as_serde = attempt < options.len();
            let result = reader.sharing(|reader| match position < body.tagged {
                true => reader.tagged(body, content),
                false => reader.whole(body, position, content),
            });
            reader.as_serde = plain;
            result
        };
        if !matches!(self.peek(), Some(b'[' | b'{')) {
            return self.first_to_fit(attempts, attempt).map(drop);
        }
        let taken = if self.is_shared() { self.taken_keys().to_vec() } else { Vec::new() };
        let key = (id, self.at, plain, taken);
        if let Some(known) = self.fits.get_or_insert_default().get(&key) {
            return known.clone().and_then(|fit| attempt(self, fit));
        }
        let fit = self.first_to_fit(attempts, attempt);
        self.fits.get_or_insert_default().insert(key, fit.clone());
        fit.map(drop)
    }
}

//! Reads an object whose members belong to several types, through `flatten` or an internal tag.
//!
//! Each type reads the whole object in turn, and passes over the members that an earlier one has
//! taken. Every value is thus read into a type once, and only scanned by the others.

use super::{ReadError, Reader};
use crate::tool::Layout;

/// The object that is being shared.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shared {
    /// The offset of its brace.
    object: usize,
    /// Where its keys start among those taken.
    first: usize,
    /// Whether it is being read as a flattened field, which passes over a stranger's keys.
    flat: bool,
}

impl Shared {
    pub const NONE: Self = Self { object: usize::MAX, first: 0, flat: false };
}

/// A place that a reader can go back to.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    at: usize,
    depth: u32,
    taken: usize,
}

impl Reader<'_> {
    #[inline]
    pub(crate) fn mark(&mut self) -> Mark {
        Mark { at: self.start(), depth: self.depth, taken: self.taken.len() }
    }

    #[inline]
    pub(crate) fn rewind(&mut self, mark: Mark) {
        (self.at, self.depth) = (mark.at, mark.depth);
        self.taken.truncate(mark.taken);
    }

    /// Skips the shared object at `mark` if the optional flattened part with `layout` is absent from
    /// it. Returns `error`, from reading the part, if the object has a member of that part.
    #[cold]
    pub(crate) fn skip_absent_part(
        &mut self,
        mark: Mark,
        layout: &'static Layout,
        error: ReadError,
    ) -> Result<(), ReadError> {
        if error.kind().is_malformed() {
            return Err(error);
        }
        self.rewind(mark);
        let mut has_declared_key = false;
        let member_count = self.object(|reader, key| {
            has_declared_key |= layout.declares_key(&key.name);
            reader.skip()
        })?;
        let is_present = has_declared_key || member_count > 0 && layout.has_map_only_form();
        if is_present { Err(error) } else { Ok(()) }
    }

    /// Whether the next value is the shared object.
    #[inline]
    pub(super) fn is_shared(&mut self) -> bool {
        self.start() == self.shared.object
    }

    #[inline]
    pub(crate) fn is_flattened(&mut self) -> bool {
        self.is_shared() && self.shared.flat
    }

    /// The offsets of the shared object's keys that have been taken.
    pub(super) fn taken_keys(&self) -> &[usize] {
        &self.taken[self.shared.first..]
    }

    /// Shares the next value while `read` runs. What is taken meanwhile is given back after it.
    pub(super) fn sharing<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, taken) = (self.shared, self.taken.len());
        let first = if self.is_shared() { outer.first } else { taken };
        self.shared = Shared { object: self.at, first, flat: false };
        let result = read(self);
        self.taken.truncate(taken);
        self.shared = outer;
        result
    }

    /// Goes back to the start of the shared object.
    pub(super) fn restart(&mut self, flat: bool) -> &mut Self {
        (self.at, self.shared.flat) = (self.shared.object, flat);
        self
    }

    /// Reads a struct with flattened fields. `read` reads its own members, then each of those
    /// from [`again`](Self::again). If it is `closed`, no member may be left.
    pub fn flattening<T>(
        &mut self,
        closed: bool,
        read: impl FnOnce(&mut Self) -> Result<T, ReadError>,
    ) -> Result<T, ReadError> {
        self.sharing(|reader| {
            let value = read(reader)?;
            if closed {
                reader.again().entries(|_, key| Err(key.unknown()))?;
            }
            Ok(value)
        })
    }

    /// Goes back to the start of the object, for a flattened field.
    pub fn again(&mut self) -> &mut Self {
        self.restart(true)
    }
}

//! The undeclared keys and unique items that a document has so far.
//!
//! What has been seen is a fact about the text, so one set serves every frame. It holds hashes,
//! each with its container's serial number.

use core::iter::successors;
use core::mem;

use super::frame::Frame;
use super::leaf::InText;
use crate::machine::mix;
use crate::pile::Inline;
use crate::table::NONE;

/// The most values that a token adds without allocating.
pub(super) const ADDED: usize = 32;

/// The only part of a matcher that grows with its output: a hash table that is also a stack.
///
/// The first slots, as many as the greatest power of two, are also the buckets. Each heads a chain
/// of slots from the newest to the oldest, so forgetting the newest value unlinks a head.
#[derive(Clone)]
pub(crate) struct Seen<const VALUES: usize> {
    slots: Inline<Slot, VALUES>,
    endings: u32,
    longest: u32,
    capacity: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Slot {
    hash: u64,
    serial: u32,
    /// These two are indices, or [`NONE`].
    head: u32,
    older: u32,
}

/// A matcher's values seen, borrowed.
#[derive(Clone, Copy)]
pub(crate) struct Settled<'a> {
    slots: &'a [Slot],
    /// The union of the strings' endings.
    pub endings: u32,
    /// The most characters in one of them.
    pub longest: u32,
    /// The limit on the count of a container that adds to them, or [`NONE`].
    pub capacity: u32,
}

/// A value that a token adds to those seen.
#[derive(Clone, Copy)]
pub(crate) struct Added {
    hash: u64,
    serial: u32,
    ending: u32,
    chars: u32,
}

/// There must be a slot.
#[inline]
fn bucket(slots: &[Slot], hash: u64, serial: u32) -> usize {
    mix(hash, serial.into()) as usize & ((1 << slots.len().ilog2()) - 1)
}

impl Settled<'_> {
    pub const EMPTY: Self = Self { slots: &[], endings: 0, longest: 0, capacity: NONE };

    #[inline]
    fn contains(&self, hash: u64, serial: u32) -> bool {
        let slots = self.slots;
        let head = if slots.is_empty() { NONE } else { slots[bucket(slots, hash, serial)].head };
        let mut chain = successors(slots.get(head as usize), |it| slots.get(it.older as usize));
        chain.any(|slot| (slot.hash, slot.serial) == (hash, serial))
    }

    /// The hashes of a frame's container.
    pub fn of(&self, frame: &Frame) -> impl Iterator<Item = u64> + Clone {
        self.slots.iter().filter(|slot| slot.serial == frame.serial).map(|slot| slot.hash)
    }
}

impl<const VALUES: usize> Seen<VALUES> {
    pub fn new(capacity: u32) -> Self {
        Self { slots: Inline::new(), endings: 0, longest: 0, capacity }
    }

    #[inline]
    pub fn view(&self) -> Settled<'_> {
        let Self { endings, longest, capacity, .. } = *self;
        Settled { slots: &self.slots, endings, longest, capacity }
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Whether it may not grow.
    pub fn is_full(&self) -> bool {
        self.capacity != NONE && self.len() == VALUES
    }

    pub fn insert(&mut self, Added { hash, serial, ending, chars }: Added) {
        self.endings |= ending;
        self.longest = self.longest.max(chars);
        self.slots.push(Slot { hash, serial, head: NONE, older: NONE });
        match self.len() {
            len if len.is_power_of_two() => self.link_all(),
            len => self.link(len - 1),
        }
    }

    /// Forgets all but the first values. The endings and the length stay, as they are only bounds.
    pub fn truncate(&mut self, len: usize) {
        if len.checked_ilog2() != self.len().checked_ilog2() {
            self.slots.truncate(len);
            return self.link_all();
        }
        for index in (len..self.len()).rev() {
            let Slot { hash, serial, older, .. } = self.slots[index];
            let bucket = bucket(&self.slots, hash, serial);
            self.slots[bucket].head = older;
        }
        self.slots.truncate(len);
    }

    /// How many of the first `len` values are of the containers whose serials are `wanted`.
    pub fn count(&self, len: usize, wanted: impl Fn(u32) -> bool) -> usize {
        self.slots[..len].iter().filter(|slot| wanted(slot.serial)).count()
    }

    /// Forgets the values of the containers whose serials are not `wanted`.
    pub fn retain(&mut self, wanted: impl Fn(u32) -> bool) {
        let mut len = 0;
        for index in 0..self.len() {
            self.slots[len] = self.slots[index];
            len += usize::from(wanted(self.slots[len].serial));
        }
        self.slots.truncate(len);
        self.link_all();
    }

    fn link(&mut self, index: usize) {
        let Slot { hash, serial, .. } = self.slots[index];
        let bucket = bucket(&self.slots, hash, serial);
        self.slots[index].older = mem::replace(&mut self.slots[bucket].head, index as u32);
    }

    fn link_all(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.head = NONE);
        (0..self.len()).for_each(|index| self.link(index));
    }
}

/// The values seen, with those of a token that is only being tried.
pub(crate) struct SeenView<'a> {
    pub settled: Settled<'a>,
    pub added: Inline<Added, ADDED>,
    /// How many of `added` came before the current byte.
    pub earlier: usize,
}

impl SeenView<'_> {
    pub fn add(&mut self, frame: &Frame, hash: u64, text: Option<&InText>) {
        let (ending, chars) = text.map_or((0, 0), |text| (text.hash.ending(), text.chars));
        let serial = frame.serial;
        // Each frame that has read the value adds it.
        match self.added[self.earlier..]
            .last_mut()
            .filter(|it| (it.hash, it.serial) == (hash, serial))
        {
            Some(it) => (it.ending, it.chars) = (it.ending | ending, it.chars.max(chars)),
            None => self.added.push(Added { hash, serial, ending, chars }),
        }
    }

    #[inline]
    pub fn has(&self, frame: &Frame, hash: u64) -> bool {
        self.is_among(&self.added, frame, hash)
    }

    /// Leaves out what other frames have added for the current byte, which is this very value.
    #[inline]
    pub fn had(&self, frame: &Frame, hash: u64) -> bool {
        self.is_among(&self.added[..self.earlier], frame, hash)
    }

    #[inline]
    fn is_among(&self, added: &[Added], frame: &Frame, hash: u64) -> bool {
        added.iter().any(|it| (it.hash, it.serial) == (hash, frame.serial))
            || self.settled.contains(hash, frame.serial)
    }
}

//! A list of plain values that stands in place, and moves to the heap only if it outgrows that.
//!
//! Unlike the small vectors of other crates it builds without `alloc`, and a reference to one
//! coerces to [`Pile<T>`] whatever its room, so the code that fills it is compiled once.

use core::mem::MaybeUninit;
use core::ops::{Deref, DerefMut};

#[cfg(feature = "alloc")]
type Heap<T> = alloc::boxed::Box<[MaybeUninit<T>]>;
#[cfg(not(feature = "alloc"))]
type Heap<T> = [MaybeUninit<T>; 0];

pub(crate) struct Pile<T, Slots: ?Sized = [MaybeUninit<T>]> {
    /// This many of the first slots have been written.
    len: usize,
    /// If there is one, it has the slots.
    heap: Option<Heap<T>>,
    inline: Slots,
}

/// A pile with room for `N` values in itself.
pub(crate) type Inline<T, const N: usize> = Pile<T, [MaybeUninit<T>; N]>;

/// The slots in a pile, as an array or a slice.
pub(crate) trait Slots<T>: AsRef<[MaybeUninit<T>]> + AsMut<[MaybeUninit<T>]> {}

impl<T> Slots<T> for [MaybeUninit<T>] {}
impl<T, const N: usize> Slots<T> for [MaybeUninit<T>; N] {}

impl<T: Copy, const N: usize> Inline<T, N> {
    #[inline(always)]
    pub fn new() -> Self {
        // Without `const`, the compiler clears the slots along with the length.
        Self { len: 0, heap: None, inline: [const { MaybeUninit::uninit() }; N] }
    }

    #[inline]
    pub fn with_room(room: usize) -> Self {
        let mut pile = Self::new();
        pile.make_room(room);
        pile
    }
}

impl<T: Copy, S: Slots<T> + ?Sized> Pile<T, S> {
    #[inline]
    fn slots(&self) -> &[MaybeUninit<T>] {
        self.heap.as_ref().map_or(self.inline.as_ref(), |heap| &heap[..])
    }

    #[inline]
    fn slots_mut(&mut self) -> &mut [MaybeUninit<T>] {
        self.heap.as_mut().map_or(self.inline.as_mut(), |heap| &mut heap[..])
    }

    /// Makes room for `room` values in all.
    #[inline]
    pub fn make_room(&mut self, room: usize) {
        if room > self.slots().len() {
            self.grow(room);
        }
    }

    #[cold]
    fn grow(&mut self, room: usize) -> &mut [MaybeUninit<T>] {
        core::cfg_select! {
            feature = "alloc" => {
                let mut heap = alloc::boxed::Box::new_uninit_slice(room);
                heap[..self.len].write_copy_of_slice(self);
                self.heap.insert(heap)
            }
            _ => unreachable!("the room for {room} values was checked when the matcher was made"),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn push(&mut self, value: T) {
        let len = self.len;
        match self.slots_mut().get_mut(len) {
            Some(slot) => slot.write(value),
            None => self.grow((2 * len).max(16))[len].write(value),
        };
        self.len = len + 1;
    }

    #[inline]
    pub fn extend(&mut self, values: impl IntoIterator<Item = T>) {
        values.into_iter().for_each(|value| self.push(value));
    }

    /// Makes it `len` copies of `value`.
    #[inline]
    pub fn reset(&mut self, len: usize, value: T) {
        self.make_room(len);
        self.slots_mut()[..len].fill(MaybeUninit::new(value));
        self.len = len;
    }

    #[inline]
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// Removes the first `count` values.
    pub fn drop_first(&mut self, count: usize) {
        self.copy_within(count.., 0);
        self.len -= count;
    }
}

impl<T: Copy, S: Slots<T> + ?Sized> Deref for Pile<T, S> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: there are at least `len` slots, and the first `len` have been written.
        unsafe { self.slots().get_unchecked(..self.len).assume_init_ref() }
    }
}

impl<T: Copy, S: Slots<T> + ?Sized> DerefMut for Pile<T, S> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        let len = self.len;
        // SAFETY: as for `deref`.
        unsafe { self.slots_mut().get_unchecked_mut(..len).assume_init_mut() }
    }
}

/// A clone has as much room as its original.
impl<T: Copy, const N: usize> Clone for Inline<T, N> {
    #[inline]
    fn clone(&self) -> Self {
        let mut clone = Self::with_room(self.slots().len());
        clone.slots_mut()[..self.len].write_copy_of_slice(self);
        clone.len = self.len;
        clone
    }
}

#[cfg(all(test, feature = "alloc"))]
mod tests {
    use alloc::vec::Vec;

    use super::*;

    #[test]
    fn a_pile_holds_what_a_vector_does_in_place_and_on_the_heap() {
        for seed in 0..200 {
            let rng = &mut fastrand::Rng::with_seed(seed);
            let (mut pile, mut vector) = (Inline::<u32, 4>::new(), Vec::new());
            for value in 0..60 {
                let count = rng.usize(..=vector.len());
                match rng.u32(..20) {
                    0 => (pile.truncate(count + 1), vector.truncate(count + 1)),
                    1 => (pile.drop_first(count), drop(vector.drain(..count))),
                    2 => (pile.reset(2 * count, value), vector = [value].repeat(2 * count)),
                    3 => (pile.make_room(3 * count), pile = pile.clone()),
                    _ => (pile.push(value), vector.push(value)),
                };
                assert_eq!(*pile, *vector);
            }
        }
    }
}

//! Checks what C hands over, and hands results back. Every raw pointer is read here.

use std::ffi::c_char;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};

use crate::status::{Result, Status, guard};

/// Where a function puts a result.
pub type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

/// Where a function puts a new object.
pub type New<'a, T> = Out<'a, Option<Box<T>>>;

/// Bytes or UTF-8 text, which need no NUL after them and may hold one.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Bytes<'a> {
    /// Null for none.
    data: *const c_char,
    len: usize,
    life: PhantomData<&'a [u8]>,
}

impl<'a> Bytes<'a> {
    /// Borrows `bytes`.
    pub fn new(bytes: Option<&'a (impl AsRef<[u8]> + ?Sized)>) -> Self {
        let bytes = bytes.map(AsRef::as_ref);
        let (data, len) = bytes.map_or((ptr::null(), 0), |it| (it.as_ptr().cast(), it.len()));
        Self { data, len, life: PhantomData }
    }

    pub(crate) fn bytes(self, name: &str) -> Result<&'a [u8]> {
        // SAFETY: Rust makes these only of a slice, and C promises as much.
        unsafe { slice(self.data.cast(), self.len, name) }
    }

    pub(crate) fn text(self, name: &str) -> Result<&'a str> {
        str::from_utf8(self.bytes(name)?)
            .map_err(|error| Status::BadArgument.because(format!("`{name}`: {error}")))
    }

    #[cfg(feature = "formats")]
    pub(crate) fn optional_text(self, name: &str) -> Result<Option<&'a str>> {
        let text = self.text(name)?;
        Ok((!self.data.is_null()).then_some(text))
    }
}

#[inline]
pub(crate) fn needed<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer.ok_or_else(|| Status::NullPointer.because(format_args!("`{name}` is null")))
}

#[inline]
fn checked<T>(data: *mut T, len: usize, name: &str) -> Result<NonNull<[T]>> {
    let data = if len == 0 { NonNull::dangling() } else { needed(NonNull::new(data), name)? };
    if !data.is_aligned() || len > isize::MAX as usize / size_of::<T>() {
        let why = format!("`{name}` is misaligned for its type, or its length is negative");
        return Err(Status::BadArgument.because(why));
    }
    Ok(NonNull::slice_from_raw_parts(data, len))
}

/// `data` must be null, or point to `len` items that last for `'a`.
#[inline]
pub(crate) unsafe fn slice<'a, T>(data: *const T, len: usize, name: &str) -> Result<&'a [T]> {
    // SAFETY: The caller vouches for what cannot be checked.
    Ok(unsafe { checked(data.cast_mut(), len, name)?.as_ref() })
}

/// Borrows a caller's buffer of `capacity` elements, which may be uninitialized. Fails if `capacity`
/// is below `required_len`.
///
/// `data` must be null, or valid for writes of `capacity` elements and unaliased for `'a`.
#[inline]
pub(crate) unsafe fn borrow_output_buffer<'a, T>(
    data: *mut T,
    capacity: usize,
    required_len: usize,
    name: &str,
) -> Result<&'a mut [MaybeUninit<T>]> {
    let mut buffer = checked(data.cast::<MaybeUninit<T>>(), capacity, name)?;
    if capacity < required_len {
        let why = format!("`{name}` has room for {capacity} items, and needs {required_len}");
        return Err(Status::ShortBuffer.because(why));
    }
    // SAFETY: The caller vouches for what cannot be checked.
    Ok(unsafe { buffer.as_mut() })
}

/// Says how many `items` there are, and copies them if they fit. `data` is as for
/// [`borrow_output_buffer`].
pub(crate) unsafe fn copy_out<T: Copy>(
    items: &[T],
    (data, capacity, name): (*mut T, usize, &str),
    len: Out<'_, usize>,
) -> Result {
    needed(len, "len")?.write(items.len());
    // SAFETY: The caller's promise.
    let buffer = unsafe { borrow_output_buffer(data, capacity, items.len(), name) }?;
    buffer[..items.len()].write_copy_of_slice(items);
    Ok(())
}

/// The option that a constant stands for.
pub(crate) fn one_of<T>(options: impl IntoIterator<Item = T>, index: u32, name: &str) -> Result<T> {
    let unknown = || Status::BadArgument.because(format!("`{name}` cannot be {index}"));
    options.into_iter().nth(index as usize).ok_or_else(unknown)
}

/// The body of a function that gives a value.
#[inline]
pub(crate) fn give<T>(out: Out<'_, T>, body: impl FnOnce() -> Result<T>) -> Status {
    guard(|| {
        needed(out, "out")?.write(body()?);
        Ok(())
    })
}

/// The body of a function that gives a new object.
pub(crate) fn create<T>(out: New<'_, T>, body: impl FnOnce() -> Result<T>) -> Status {
    guard(|| {
        let out = needed(out, "out")?.write(None);
        *out = Some(Box::new(body()?));
        Ok(())
    })
}

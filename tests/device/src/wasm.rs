//! What replay.mjs calls. Without the reader there is no allocator, so linking `alloc` would fail.

use core::arch::wasm32;
use core::panic::PanicInfo;

const PAGE_BYTES: usize = 1 << 16;

#[cfg(feature = "reader")]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

#[panic_handler]
fn trap(_: &PanicInfo<'_>) -> ! {
    wasm32::unreachable()
}

/// The address of `len` new bytes.
#[unsafe(no_mangle)]
extern "C" fn reserve(len: usize) -> usize {
    wasm32::memory_grow::<0>(len.div_ceil(PAGE_BYTES)) * PAGE_BYTES
}

/// How many masks the script has, or 0 if one differs.
///
/// # Safety
///
/// `script` is what `reserve(len)` gave.
#[unsafe(no_mangle)]
unsafe extern "C" fn replay(script: *const u8, len: usize) -> u32 {
    // SAFETY: new pages are zeroed, and nothing else refers to them.
    crate::replay(unsafe { core::slice::from_raw_parts(script, len) }).unwrap_or(0)
}

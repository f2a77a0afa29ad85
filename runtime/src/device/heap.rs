//! `malloc` and `free` in device code. The heap is the host's, and has no limit of its own.

use std::ffi::c_void;

use crate::check;

#[unsafe(no_mangle)]
extern "C" fn kcc1_malloc(size: usize) -> *mut c_void {
    if check::is_enabled() {
        return check::heap::allocate(size);
    }
    // SAFETY: any size may be asked for. The result is aligned to 16 bytes, as in CUDA.
    unsafe { libc::malloc(size) }
}

/// # Safety
/// `pointer` is null, or came from `kcc1_malloc` and has not been freed.
#[unsafe(no_mangle)]
unsafe extern "C" fn kcc1_free(pointer: *mut c_void) {
    if !(check::is_enabled() && check::heap::free(pointer)) {
        // SAFETY: the caller's promise.
        unsafe { libc::free(pointer) }
    }
}

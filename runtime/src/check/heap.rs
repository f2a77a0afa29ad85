//! `malloc` and `free` in checked device code, whose allocations are listed like the host's.

use std::ffi::c_void;

use super::report;
use crate::memory::{self, Kind};

pub(crate) fn allocate(size: usize) -> *mut c_void {
    memory::allocate(size, Kind::DeviceHeap, 0).map_or(std::ptr::null_mut(), <*mut u8>::cast)
}

/// Returns false if the pointer is nowhere in an allocation of ours, so that it may be the C library's.
pub(crate) fn free(pointer: *mut c_void) -> bool {
    let address = pointer.addr();
    if memory::free(address, &[Kind::DeviceHeap]) {
        return true;
    }
    let [below, _] = memory::neighbours(address);
    let Some(allocation) = below.filter(|it| it.start == address || it.bytes().contains(&address)) else {
        return false;
    };
    let what = if allocation.freed { "use after free: a second free" } else { "invalid free" };
    let object = report::Object::from(allocation);
    report::once(what, [], || format!("{what} in device code\n  {}", object.relate(address, 1)));
    true
}

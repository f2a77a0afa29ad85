//! `malloc` and `free` in checked device code, whose allocations are listed like the host's.

use std::ffi::c_void;

use super::report::Fault;
use super::{Access, Block};
use crate::abi::check::space;
use crate::memory::{self, Kind};
use crate::sys;

pub(crate) fn allocate(size: usize, alignment: usize) -> *mut c_void {
    if alignment > memory::ALIGN {
        sys::say(format_args!(
            "kcc: warning: __nv_aligned_device_malloc returns null: with --check, an alignment \
             above {} bytes is not supported",
            memory::ALIGN
        ));
        return std::ptr::null_mut();
    }
    memory::allocate(size, Kind::DeviceHeap, 0).map_or(std::ptr::null_mut(), <*mut u8>::cast)
}

/// `address` came from [`allocate`].
pub(crate) fn free(address: usize) {
    memory::free(address, &[Kind::DeviceHeap]);
}

fn allocation_at(start: usize) -> Option<memory::Allocation> {
    let [below, _] = memory::neighbours(start);
    below.filter(|it| it.start == start && it.kind == Kind::DeviceHeap)
}

impl Block {
    /// Returns whether the pointer may be freed.
    #[cold]
    pub(super) fn check_free(&self, access: &Access) -> bool {
        let fault = match allocation_at(access.address) {
            Some(allocation) if allocation.freed => Fault::UseAfterFree,
            None if access.address != 0 => Fault::InvalidFree,
            _ => return true,
        };
        self.report(fault, access, space::GLOBAL, || {
            self.whereabouts(access, access.address)
        });
        false
    }
}

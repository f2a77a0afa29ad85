//! Support for objects compiled with `--check`.
#![allow(dead_code)]

use crate::abi;
use crate::launch::Grid;

pub(crate) struct Block;

impl Block {
    pub(crate) unsafe fn of<'a>(frame: *const abi::Frame) -> Option<&'a mut Block> {
        // SAFETY: the runtime set the frame's header.
        unsafe { (*frame).runtime.cast::<Block>().as_mut() }
    }
    pub(crate) fn begin(&mut self, _: &abi::Frame) {}
    pub(crate) fn warp_operation<'a>(&mut self, _: usize, _: u32, _: u32, _: impl Fn(usize) -> &'a abi::ResumePoint) {}
    pub(crate) fn barrier(&mut self, _: &[u32], _: &[abi::ResumePoint]) {}
    pub(crate) fn deadlock(&mut self, _: &abi::ResumePoint, _: &str) {}
}

pub(crate) fn enable() {}
pub(crate) fn is_enabled() -> bool {
    false
}
pub(crate) fn begin_launch(_: &Grid) {}
pub(crate) fn needs_one_worker(_: &Grid) -> bool {
    false
}
pub(crate) fn prepare(_: &mut Option<Box<Block>>, _: &Grid) -> *mut Block {
    std::ptr::null_mut()
}
pub(crate) mod heap {
    pub(crate) fn allocate(_: usize) -> *mut std::ffi::c_void {
        std::ptr::null_mut()
    }
    pub(crate) fn free(_: *mut std::ffi::c_void) -> bool {
        false
    }
}

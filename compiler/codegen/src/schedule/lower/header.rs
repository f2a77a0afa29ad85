//! The reserved part of the frame's header, which only compiled code uses.

use crate::ir::Axis;
use kcc_abi::{self as abi, Frame, Launch};
use std::mem::offset_of;

/// What a kernel's entry writes for its own code and for the device functions that it calls.
///
/// The layout is fixed, because a kernel may call another object's function through a pointer.
#[repr(C)]
struct Reserved {
    /// Where the frame ends. With `stack_top`, it tells private memory from global.
    frame_end: u64,
    /// An address in the stack frame of the kernel's entry.
    stack_top: u64,
    /// A copy of the first parameters, so that each is one load away from the frame.
    params: [u8; COPIED_PARAMS_SIZE],
    /// A copy of the launch, so that each field is one load away from the frame.
    launch: Launch,
}

/// Where [`Reserved`] lies in the frame.
const RESERVED: usize = 512;
const _: () = assert!(size_of::<Frame>() <= RESERVED);
const _: () = assert!(RESERVED + size_of::<Reserved>() <= abi::HEADER_SIZE);

pub const COPIED_PARAMS_SIZE: usize = 384;
/// `Launch` may grow, but `merged_blocks` is the last field that compiled code reads from the copy.
/// Only a kernel's own code reads that one, since older objects do not copy it.
pub const COPIED_LAUNCH_SIZE: usize = offset_of!(Launch, merged_blocks) + size_of::<u32>();

// The offsets of the fields of `Reserved` from the start of the frame.
pub const FRAME_END: usize = RESERVED + offset_of!(Reserved, frame_end);
pub const STACK_TOP: usize = RESERVED + offset_of!(Reserved, stack_top);
pub const PARAMS: usize = RESERVED + offset_of!(Reserved, params);
pub const LAUNCH: usize = RESERVED + offset_of!(Reserved, launch);

/// The offset of one axis of the `[u32; 3]` at `offset`.
pub fn component(offset: usize, axis: Axis) -> usize {
    offset + axis as usize * size_of::<u32>()
}

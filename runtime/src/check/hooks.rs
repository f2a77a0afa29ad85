//! Where launches, the scheduler and the device's heap call the checker.
//!
//! They call it through pointers that [`link`] sets. So the linker leaves the checker out of a
//! program that has neither checked code nor CUDA's API.

use std::ffi::{c_char, c_void};
use std::ops::Range;
use std::sync::OnceLock;

use super::{Block, heap, launch};
use crate::abi::{self, ResumePoint};
use crate::grid::Grid;

pub(crate) struct Hooks {
    pub(crate) begin_launch: fn(&Grid),
    pub(crate) end_launch: fn(&Grid),
    pub(crate) prepare: fn(&mut Option<Box<Block>>, &Grid, Range<usize>) -> *mut Block,
    /// The blocks that `prepare` was called for have ended, or have yielded their worker.
    pub(crate) leave: fn(&mut Block),
    pub(crate) as_listener: fn(&mut Block) -> &mut dyn Listener,
    pub(crate) allocate: fn(usize, usize) -> *mut c_void,
    pub(crate) free: fn(usize),
}

/// Hears what the threads of a block that is scheduled at run time are doing.
pub(crate) trait Listener {
    /// Starts a block whose threads wait at `points`.
    fn begin_scheduled(&mut self, frame: *const abi::Frame, points: &[ResumePoint]);

    /// Every thread has exited or is at a barrier, as `resume` says.
    fn barrier(&mut self, resume: &[u32], points: &[ResumePoint]);

    /// The threads in `group` complete an operation with `mask` at `here`. Any others that it names
    /// wait for nothing again.
    fn warp_operation(&mut self, warp: usize, group: u32, mask: u32, here: *const c_char);

    /// Some threads wait at `point` for others that wait elsewhere. `waits` has a line for each
    /// group.
    fn deadlock(&self, point: &ResumePoint, at_barrier: bool, waits: &str);
}

static HOOKS: OnceLock<Hooks> = OnceLock::new();

pub(crate) fn link() {
    HOOKS.get_or_init(|| Hooks {
        begin_launch: launch::begin_launch,
        end_launch: launch::end_launch,
        prepare: super::prepare,
        leave: Block::settle_reads,
        as_listener: |block| block,
        allocate: heap::allocate,
        free: heap::free,
    });
}

/// `None` unless some code is checked.
pub(crate) fn active() -> Option<&'static Hooks> {
    HOOKS.get().filter(|_| crate::module::any_is_checked())
}

/// # Safety
/// As for [`Block::of`].
pub(crate) unsafe fn listener<'a>(frame: *const abi::Frame) -> Option<&'a mut dyn Listener> {
    // SAFETY: the caller's promise.
    let block = unsafe { Block::of(frame) }?;
    Some((HOOKS.get()?.as_listener)(block))
}

//! What an operating-system thread needs to run blocks: a stack, and frames.

use std::cell::Cell;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ops::Range;

use super::fault::{self, Running};
use crate::deferred::DeferredAtomics;
use crate::error::{Error, ErrorKind, Result};
use crate::grid::Grid;
use crate::sys::thread::Cleanup;
use crate::sys::{Mapping, Stack};
use crate::{abi, check, counting, schedule};

/// How many frames a thread keeps for later launches.
const KEPT_FRAMES: usize = 128;

/// All the state of one block.
pub(super) struct Frame {
    memory: Mapping,
    /// What `--check` knows about the block.
    checker: Option<Box<check::Block>>,
}

/// A block that has yielded.
pub(super) struct Parked {
    pub(super) block: u64,
    pub(super) frame: Frame,
}

/// A thread's unused frames.
pub(super) struct Frames {
    unused: Vec<Frame>,
    /// The stack that blocks run on.
    stack: Range<usize>,
    /// Made for the first kernel that needs it.
    deferred_atomics: Option<DeferredAtomics>,
}

struct Worker {
    stack: Stack,
    frames: Frames,
    _signal_stack: Option<fault::SignalStack>,
}

thread_local! {
    // `sys::thread` says why this must have no destructor.
    static WORKER: Cell<Option<ManuallyDrop<Box<Worker>>>> = const { Cell::new(None) };
}

static DROP_WORKER: Cleanup = Cleanup::new(drop_worker);

extern "C" fn drop_worker(_: *mut c_void) {
    drop(WORKER.take().map(ManuallyDrop::into_inner));
}

/// Calls `work` on this thread's stack for device code.
pub(super) fn enter<T>(grid: &Grid, work: impl FnOnce(&mut Frames) -> Result<T>) -> Result<T> {
    let mut worker = match WORKER.take() {
        Some(worker) => ManuallyDrop::into_inner(worker),
        None => Worker::new().ok_or_else(|| out_of_memory(grid, "a stack"))?,
    };
    let Worker { stack, frames, .. } = &mut *worker;
    let defers_atomics = grid.kernel.flags() & abi::kernel_flags::DEFERS_ATOMICS != 0;
    if defers_atomics && frames.deferred_atomics.is_none() {
        let table = DeferredAtomics::new().ok_or_else(|| out_of_memory(grid, "atomics"))?;
        frames.deferred_atomics = Some(table);
    }
    let (mut work, mut result) = (Some(work), None);
    let running = Running::enter(grid, stack.guard());
    stack.run(|| {
        result = work.take().map(|work| grid.context.enter(|| work(frames)));
        if defers_atomics && let Some(table) = &mut frames.deferred_atomics {
            // SAFETY: a launch ends only after all of its workers have returned from here, and the
            // table does what the kernel's own calls would have it do.
            let applied = unsafe { fault::guarded(grid, std::ptr::null(), || table.finish()) };
            if let Err(error) = applied {
                frames.deferred_atomics = None;
                result = Some(Err(error));
            }
        }
    });
    drop(running);
    WORKER.set(Some(ManuallyDrop::new(worker)));
    result.expect("the stack ran the work")
}

impl Worker {
    #[cold]
    fn new() -> Option<Box<Worker>> {
        DROP_WORKER.run_when_this_thread_ends();
        let stack = Stack::new()?;
        let frames = Frames {
            unused: Vec::new(),
            stack: stack.addresses(),
            deferred_atomics: None,
        };
        Some(Box::new(Worker {
            stack,
            frames,
            _signal_stack: fault::watch_thread(),
        }))
    }
}

impl Frames {
    /// Runs `blocks` in rising order, up to and including the first that yields.
    pub(super) fn start(&mut self, grid: &Grid, blocks: Range<u64>) -> Result<Option<Parked>> {
        let size = grid.frame_size();
        let frame = match self
            .unused
            .pop()
            .filter(|frame| frame.memory.size() >= size)
        {
            Some(frame) => frame,
            None => Frame::new(size).ok_or_else(|| out_of_memory(grid, "a block's frame"))?,
        };
        self.run(grid, frame, blocks, false)
    }

    /// Gives a block that yielded another turn.
    pub(super) fn resume(&mut self, grid: &Grid, parked: Parked) -> Result<Option<Parked>> {
        self.run(grid, parked.frame, parked.block..parked.block + 1, true)
    }

    fn run(
        &mut self,
        grid: &Grid,
        mut frame: Frame,
        blocks: Range<u64>,
        resuming: bool,
    ) -> Result<Option<Parked>> {
        let header = frame.memory.start().cast::<abi::Frame>();
        let checker = check::hooks::active().map_or(std::ptr::null_mut(), |it| {
            (it.prepare)(&mut frame.checker, grid, self.stack.clone())
        });
        let mut outcome = abi::outcome::DONE;
        // SAFETY: the frame is page-aligned and as large as the kernel asks, and the grid has been
        // checked. Whoever launched the kernel vouched for what it does with its arguments.
        let (ran, header) = unsafe {
            (*header).launch = &grid.launch;
            (*header).runtime = checker.cast();
            (*header).resuming = resuming.into();
            (*header).trap = 0;
            (*header).device = grid.context.device().index() as u64;
            if let Some(table) = &self.deferred_atomics {
                (*header).deferred_atomics = table.as_ptr();
            }
            if grid.call_stack_size != 0 {
                (*header).call_stacks = frame.memory.start().add(grid.call_stacks_offset());
                (*header).call_stacks_end = frame.memory.start().add(grid.frame_size());
                (*header).call_stack_size = grid.call_stack_size as u64;
            }
            let (run, count) = (grid.kernel.run(), blocks.end - blocks.start);
            let mut ran = Ok(());
            let mut run_blocks = |counters| {
                (*header).counters = counters;
                let code = || outcome = run(&grid.launch, header, blocks.start, count);
                ran = fault::guarded(grid, header, code);
            };
            match counting::profiler().filter(|_| !grid.kernel.profile().is_null()) {
                Some(profiler) => (profiler.run_blocks)(grid, &mut run_blocks),
                None => run_blocks(std::ptr::null_mut()),
            }
            (ran, &*header)
        };
        // SAFETY: this is null or the frame's checker, which device code has stopped using.
        if let (Some(hooks), Some(block)) = (check::hooks::active(), unsafe { checker.as_mut() }) {
            (hooks.leave)(block);
        }
        // A fault may have left the table, like the frame, in any state.
        ran.inspect_err(|_| self.deferred_atomics = None)?;
        let result = match outcome {
            abi::outcome::DONE => Ok(None),
            abi::outcome::YIELDED => {
                return Ok(Some(Parked {
                    block: grid.linear_index(header.block),
                    frame,
                }));
            }
            _ => Err(trapped(grid, header)),
        };
        if self.unused.len() < KEPT_FRAMES {
            self.unused.push(frame);
        }
        result
    }
}

impl Frame {
    #[cold]
    fn new(size: usize) -> Option<Frame> {
        // Rounding up lets most kernels share one frame.
        let memory = Mapping::sparse(size.checked_next_multiple_of(1 << 20)?.max(1 << 20))?;
        Some(Frame {
            memory,
            checker: None,
        })
    }
}

#[cold]
fn out_of_memory(grid: &Grid, what: &str) -> Error {
    Error::new(
        ErrorKind::OutOfMemory,
        format_args!(
            "cannot run {}: out of memory for {what}",
            grid.kernel.name()
        ),
    )
}

#[cold]
fn trapped(grid: &Grid, frame: &abi::Frame) -> Error {
    let (kind, what) = match frame.trap {
        abi::trap::ASSERT => (ErrorKind::AssertionFailed, "an assertion failed".into()),
        abi::trap::DEADLOCK => (ErrorKind::Deadlock, schedule::take_deadlock_report()),
        abi::trap::STACK_OVERFLOW => (
            ErrorKind::StackOverflow,
            "stack overflow in calls that contain barriers or warp operations; cudaLimitStackSize sets the room".into(),
        ),
        _ => (ErrorKind::Trap, "it trapped, or reached code that was declared unreachable".into()),
    };
    Error::new(
        kind,
        format_args!(
            "kernel {} failed in {}: {what}",
            grid.kernel.name(),
            grid.describe_block(frame.block)
        ),
    )
}

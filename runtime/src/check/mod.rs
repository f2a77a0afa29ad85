//! Finds the faults of a program that was built with `--check`. [`abi::check`] states what its code
//! tells us.
//!
//! Each frame has a [`Block`], which hears of what its threads do, a [`gang`] at a time. An access
//! is placed in its object ([`bounds`]), and cut into parts that each lie in one *line* of 128
//! bytes. The [`shadow`] of a line answers three questions:
//!
//! | question | for shared memory | for global memory |
//! | --- | --- | --- |
//! | which bytes are set? | [`shared`] | [`global`], and [`transfers`] for copies |
//! | does it race within the launch? | [`race`], by the [`order`] of threads | the same |
//! | does it race with another stream, or with the [`host`]? | | [`footprints`], by the [`timeline`] |
//!
//! Most [`scattered`] reads get a shorter way. [`report`] words a fault, and [`log`] prints it.

mod arena;
mod bounds;
mod collective;
mod footprints;
mod gang;
mod global;
mod heap;
pub(crate) mod hooks;
pub(crate) mod host;
mod launch;
mod line;
mod log;
mod objects;
mod order;
mod places;
mod race;
mod report;
mod scattered;
mod shadow;
mod shared;
pub(crate) mod timeline;
pub(crate) mod transfers;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crate::abi::check::{Operand, SKIP, Site, access, event, space};
use crate::abi::{self, MAX_THREADS, WARP_SIZE};
use crate::grid::Grid;
use crate::lanes::{bits, lowest};
use arena::Arena;
use bounds::Extent;
pub(crate) use bounds::{forget_variables, lend_text};
use collective::Collectives;
use footprints::Viewer;
use gang::{Gang, Run};
use host::report_at_exit;
use launch::Launch;
pub(crate) use launch::{notice_module, take_all_as_set};
use order::Order;
use race::Conflict;
use report::UnsetUse;

/// What is known about the block that runs in a frame.
pub(crate) struct Block {
    grid: *const Grid,
    frame: *const abi::Frame,
    /// The stack of the worker that runs it now.
    stack: Range<usize>,
    launch: Arc<Launch>,
    /// Its `blockIdx`, or `None` before the frame's first block of this launch.
    index: Option<[u32; 3]>,
    order: Order,
    viewer: Viewer,
    /// Where the records of global memory go.
    arena: Arena,
    shared: shared::Memory,
    /// The shared and private variables whose addresses have escaped, by address.
    variables: BTreeMap<usize, bounds::Variable>,
    known: bounds::Cache,
    reads: scattered::Reads,
    collectives: Collectives,
    /// The races of the present access that have yet to be reported.
    conflicts: Vec<Conflict>,
    verdicts: [u32; WARP_SIZE],
    /// Whether any of those is not 0.
    has_verdicts: bool,
}

// SAFETY: the pointers are to the launch and the frame that the block belongs to, which move
// between threads with it.
unsafe impl Send for Block {}

/// Gives the value for [`abi::Frame::runtime`] before blocks start or resume in a frame.
fn prepare(slot: &mut Option<Box<Block>>, grid: &Grid, stack: Range<usize>) -> *mut Block {
    let Some(launch) = Launch::of(grid) else {
        return std::ptr::null_mut();
    };
    let block = slot.get_or_insert_with(|| {
        Box::new(Block {
            grid,
            frame: std::ptr::null(),
            stack: 0..0,
            launch: launch.clone(),
            index: None,
            order: Order::new(launch.batches.clone()),
            viewer: launch.viewer.clone(),
            arena: Arena::new(launch.chunks.clone()),
            shared: shared::Memory::new(),
            variables: BTreeMap::new(),
            known: bounds::Cache::new(),
            reads: scattered::Reads::new(),
            collectives: Collectives::default(),
            conflicts: Vec::new(),
            verdicts: [0; _],
            has_verdicts: false,
        })
    });
    if !Arc::ptr_eq(&block.launch, &launch) {
        block.order.batches = launch.batches.clone();
        block.viewer = launch.viewer.clone();
        block.arena = Arena::new(launch.chunks.clone());
        block.known.clear();
        block.index = None;
        block.launch = launch;
    }
    block.grid = grid;
    block.stack = stack;
    &raw mut **block
}

/// One access by one thread.
#[derive(Clone, Copy)]
struct Access {
    site: &'static Site,
    rank: usize,
    address: usize,
    /// The pointer that the address was computed from.
    origin: usize,
    size: usize,
}

impl Access {
    fn is_in(&self, start: usize, size: usize) -> bool {
        self.address
            .wrapping_sub(start)
            .checked_add(self.size)
            .is_some_and(|end| end <= size)
    }
}

impl Block {
    /// # Safety
    /// `frame` is the running block's, and the result is not kept while device code runs.
    pub(crate) unsafe fn of<'a>(frame: *const abi::Frame) -> Option<&'a mut Block> {
        // SAFETY: the runtime set this field to what `prepare` gave.
        unsafe { (*frame).runtime.cast::<Block>().as_mut() }
    }

    /// Starts the block that `frame` names, unless it has been started.
    pub(crate) fn begin(&mut self, frame: *const abi::Frame) {
        self.frame = frame;
        let index = self.frame().block;
        if self.index == Some(index) {
            return;
        }
        self.settle_reads();
        self.index = Some(index);
        self.forget_set_lengths();
        self.order.begin(self.grid().linear_index(index));
        self.shared
            .begin(self.shared_start()..self.dynamic_shared().end);
        self.variables.clear();
        self.collectives.begin();
    }

    fn grid<'a>(&self) -> &'a Grid {
        // SAFETY: the grid outlives its blocks, and the result is used only while this one runs.
        unsafe { &*self.grid }
    }

    fn frame(&self) -> &abi::Frame {
        // SAFETY: device code, which alone writes the header, is not running while we are.
        unsafe { &*self.frame }
    }

    fn threads(&self) -> usize {
        (self.grid().threads_per_block() as usize).min(MAX_THREADS)
    }

    fn shared_start(&self) -> usize {
        self.frame.addr() + abi::SHARED_OFFSET
    }

    fn dynamic_shared(&self) -> Range<usize> {
        let start = self.frame().dynamic_shared.addr();
        start..start + self.grid().launch.dynamic_shared_size as usize
    }

    fn set_verdict(&mut self, lane: usize, verdict: u32) {
        self.verdicts[lane] = verdict;
        self.has_verdicts = true;
    }

    #[inline(always)]
    fn hear(&mut self, frame: *const abi::Frame, gang: &Gang) {
        if std::mem::take(&mut self.has_verdicts) {
            self.verdicts = [0; _];
        }
        match gang.site.event {
            event::ACCESS => self.check_accesses(gang),
            _ => self.hear_other(frame, gang),
        }
    }

    #[inline(never)]
    fn hear_other(&mut self, frame: *const abi::Frame, gang: &Gang) {
        let site = gang.site;
        match site.event {
            event::START => {
                self.begin(frame);
                self.order.has_volatile_flags = self.order.polls || gang.is(access::VOLATILE);
                self.launch.note_written(self.grid(), site);
            }
            event::BARRIER => self.pass_barrier(gang),
            event::WARP_OPERATION => self.pass_warp_operation(gang),
            event::BLOCK_FENCE | event::DEVICE_FENCE => {
                self.settle_reads();
                let is_for_device = site.event == event::DEVICE_FENCE;
                for (warp, _) in gang.warps() {
                    self.order.fence(warp, is_for_device);
                }
            }
            event::ACQUIRE => gang.warps().for_each(|(warp, _)| self.order.acquire(warp)),
            event::VARIABLE | event::VARIABLE_ENDS => {
                for lane in bits(gang.lanes_with_own_address()) {
                    self.announce(site, gang.address(lane));
                }
            }
            event::FREE => {
                for lane in bits(gang.lanes) {
                    if !self.check_free(&gang.free_by(lane)) {
                        self.set_verdict(lane, SKIP);
                    }
                }
            }
            event::UNSET_BRANCH | event::UNSET_ADDRESS => {
                let how = match site.event {
                    event::UNSET_BRANCH => UnsetUse::Branch,
                    _ => UnsetUse::Address,
                };
                for lane in bits(gang.lanes) {
                    self.report_unset(site, gang.first + lane, gang.tag(lane), how);
                }
            }
            _ => {}
        }
    }

    #[inline(always)]
    fn check_accesses(&mut self, gang: &Gang) {
        if gang.is(access::BYPASSES) {
            self.note_bypass(gang);
        }
        if gang.is_quiet() {
            self.extend_set_length(gang);
        }
        let mut rest = gang.lanes;
        let is_shared = matches!(gang.site.space, space::SHARED | space::DYNAMIC_SHARED);
        if gang.is(access::COMBINES) && is_shared && gang.site.size == 4 {
            rest = self.notable_atomics(gang);
        } else if !gang.is(access::WRITE | access::STRONG) && gang.may_scatter() {
            rest = self.notable_reads(gang);
        }
        while rest != 0 {
            let run = gang.first_run(rest);
            rest &= !run.lanes();
            let is_aligned = run.start & (usize::from(gang.site.align) - 1) == 0;
            match self.known_extent(gang, &run) {
                Some(extent) if is_aligned => self.track(gang, &run, extent),
                _ => self.check_each(gang, run.lanes()),
            }
        }
        if gang.is(access::STRONG) && gang.is(access::WRITE) {
            self.release(gang);
        }
    }

    #[inline(never)]
    fn check_each(&mut self, gang: &Gang, lanes: u32) {
        for lane in bits(lanes) {
            let access = gang.access_by(lane);
            if access.size == 0 {
                continue;
            }
            let run = gang.first_run(1 << lane);
            let known = self.known_extent(gang, &run);
            let Some(extent) = known.or_else(|| self.locate(&access)) else {
                self.set_verdict(lane, SKIP);
                continue;
            };
            if access.address & (usize::from(access.site.align) - 1) != 0 {
                self.report_misaligned(&access, extent.space);
                // A CPU can do any other access.
                if gang.is(access::STRONG) {
                    self.set_verdict(lane, SKIP);
                    continue;
                }
            }
            self.track(gang, &run, extent);
        }
    }

    #[inline(always)]
    fn track(&mut self, gang: &Gang, run: &Run, extent: Extent) {
        match extent.space {
            space::SHARED => self.track_shared(gang, run),
            space::GLOBAL => self.track_global(gang, run, extent),
            _ => return,
        }
        if !self.conflicts.is_empty() {
            self.report_races(gang, extent.space);
        }
    }

    /// The gang's strong write publishes what its fences have ordered.
    fn release(&mut self, gang: &Gang) {
        if gang.is(access::RELEASE) || !gang.is(access::COMBINES) {
            self.settle_reads();
        }
        for (warp, _) in gang.warps() {
            if gang.is(access::RELEASE) {
                self.order.fence(warp, true);
            }
            if self.order.release(warp) {
                self.launch.note_signal();
            }
        }
    }
}

/// # Safety
/// The arguments are those that [`abi::check`] describes.
pub(crate) unsafe extern "C" fn kcc1_check_gang(
    frame: *const abi::Frame,
    site: &'static Site,
    first: u32,
    lanes: u32,
    operands: *const Operand,
) -> *const u32 {
    // SAFETY: the caller's promise. There is no block if an unchecked kernel has called a checked
    // function.
    let Some(block) = (unsafe { Block::of(frame) }).filter(|_| lanes != 0) else {
        return const { &[0; WARP_SIZE] }.as_ptr();
    };
    debug_assert!(first as usize + lowest(lanes) < MAX_THREADS);
    // SAFETY: the caller's promise.
    block.hear(frame, &unsafe { Gang::new(site, first, lanes, operands) });
    block.verdicts.as_ptr()
}

/// # Safety
/// The arguments are those that [`abi::check`] describes.
pub(crate) unsafe extern "C" fn kcc1_check_thread(
    frame: *const abi::Frame,
    site: &'static Site,
    rank: u32,
    address: u64,
    origin: u64,
    value: u64,
    tag: u32,
) -> u32 {
    let operands = [address, origin, value, tag.into()].map(|base| Operand { base, stride: 0 });
    // SAFETY: the caller's promise, and there is a verdict for lane 0.
    unsafe { *kcc1_check_gang(frame, site, rank, 1, operands.as_ptr()) }
}

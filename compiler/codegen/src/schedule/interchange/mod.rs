//! Loop interchange: strip-mines a kernel's strided loop, and moves the loop over strips outside
//! the thread loop.
//!
//! ```text
//! for tid {                          for strip {
//!     for k in 0..n {                    for tid {
//!         a[k * w + tid]        =>           for k in strip { a[k * w + tid] }
//!     }                                  }
//! }                                  }
//! ```
//!
//! In a grid-stride loop, or a walk down a column, neighbouring threads are closer in memory than
//! successive iterations. On the left a gang touches one cache line in each row of `a`. On the
//! right the block reads a few rows in order.
//!
//! Thread loops do not exist yet, so the interchange is expressed as a barrier after each strip.
//! This file chooses the loops, and [`strip_mine`] rewrites them.
//!
//! Needs: loops in normal, closed form. All threads that have not exited can be led to the new
//! barrier: from the outermost divergent branch above the loop to where its sides reconverge,
//! nothing involves other threads.
//! Keeps: the form of loops.

mod strip_mine;

use super::context::NOMINAL_GANG;
use super::{lock_step, prefetch};
use crate::analysis::{Among, Control, Counter, Counters, Provenance, Shape, Shapes};
use crate::ir::*;
use crate::options::Transformations;
use crate::target::Tuning;
use crate::vector;
use cranelift_entity::EntitySet;
use kcc_abi::{MAX_THREADS, WARP_SIZE};
use std::borrow::Cow;
use strip_mine::{StridedLoop, strip_mine};

/// Bounds compile time, since each interchange analyzes the whole kernel again.
const MAX_LOOPS: usize = 8;
/// A prefetch is for the next strip, but looks at least this many iterations ahead.
const MIN_PREFETCH_ITERATIONS: u32 = 2;

pub struct Interchanged {
    pub func: Function,
    /// For each interchanged loop, the place of the access that it was chosen for.
    pub locs: Vec<Loc>,
}

/// Returns the kernel with its strided loops interchanged, unless it has none.
pub fn interchange(module: &Module, kernel: &Function, tuning: &Tuning) -> Option<Interchanged> {
    let mut func = Cow::Borrowed(kernel);
    let mut locs = Vec::new();
    // The headers of the loops that were interchanged, and of the loops over their strips.
    let mut finished = EntitySet::new();
    while locs.len() < MAX_LOOPS {
        let control = Control::new(&func);
        if control.loops.all.is_empty() {
            break;
        }
        let block_shapes = Shapes::new(module, &func, &control, Among::Block, &[Shape::Varying]);
        let search = Search {
            func: &func,
            control: &control,
            block_shapes: &block_shapes,
            gang_shapes: Shapes::new(module, &func, &control, NOMINAL_GANG, &[Shape::Varying]),
            provenance: Provenance::new(module, &func),
            tuning,
        };
        let Some((chosen, accesses)) = search.next_loop(&finished) else {
            break;
        };
        locs.push(func[accesses[0]].loc);
        if tuning.allows(Transformations::PREFETCH) {
            let StridedLoop {
                counters,
                strip_iterations,
                ..
            } = &chosen;
            let data = &control.loops.all[counters.id];
            let ahead = MIN_PREFETCH_ITERATIONS.max(*strip_iterations);
            prefetch::prefetch_ahead(func.to_mut(), data, counters, &accesses, ahead);
        }
        let strips_header = strip_mine(func.to_mut(), &control, &block_shapes, &chosen);
        finished.insert(chosen.counters.header);
        finished.insert(strips_header);
    }
    if locs.is_empty() {
        return None;
    }
    Some(Interchanged {
        func: func.into_owned(),
        locs,
    })
}

/// The facts about a kernel by which a loop is chosen.
struct Search<'a> {
    func: &'a Function,
    control: &'a Control,
    block_shapes: &'a Shapes,
    gang_shapes: Shapes,
    provenance: Provenance,
    tuning: &'a Tuning,
}

impl Search<'_> {
    /// The first loop whose interchange is profitable and legal, with its far accesses.
    fn next_loop(&self, finished: &EntitySet<Block>) -> Option<(StridedLoop, Vec<Value>)> {
        let Control {
            dominators, loops, ..
        } = self.control;
        for (id, data) in &loops.all {
            if finished.contains(data.header) || !loops.is_innermost(id) {
                continue;
            }
            let counters = Counters::new(self.func, dominators, loops, id);
            let accesses = self.far_accesses(&counters);
            if !accesses.is_empty()
                && let Some(approach) = self.approach(&counters)
            {
                let chosen = StridedLoop {
                    counters,
                    approach,
                    strip_iterations: self.strip_iterations(&counters),
                };
                return Some((chosen, accesses));
            }
        }
        None
    }

    /// Profit: the accesses to global memory that are contiguous across threads and far apart
    /// across iterations, in a loop that is too long for its cache lines to stay until the next
    /// gang.
    fn far_accesses(&self, counters: &Counters) -> Vec<Value> {
        let Search { func, tuning, .. } = *self;
        let loops = &self.control.loops;
        let trip_count = counters.estimated_trip_count(func);
        if trip_count.is_some_and(|count| count <= tuning.cached_iterations)
            || counters.iter(func).any(|it| self.strides_by_block(&it))
        {
            return Vec::new();
        }
        // A stride that is known only at run time counts as far.
        let strides = counters.estimated_strides(func, loops, tuning.far_stride);
        let is_far = |&inst: &Value| {
            let (Op::Load(access) | Op::Store(access)) = func[inst].op else {
                return false;
            };
            let address = func[inst].args[0];
            strides
                .get(&address)
                .is_some_and(|&stride| stride >= tuning.far_stride)
                && !access.in_frame
                && vector::is_dense(func, &self.gang_shapes, address)
        };
        loops.all[counters.id].insts(func).filter(is_far).collect()
    }

    /// Whether this is the counter of `for (i = threadIdx.x; ..; i += blockDim.x)`. Such a loop
    /// stays within the block's own part of the data, which is seldom longer than the caches hold.
    fn strides_by_block(&self, counter: &Counter) -> bool {
        let mut step = counter.step;
        if let Op::Convert(_) = self.func[step].op {
            step = self.func[step].args[0];
        }
        let is_block_size = match self.func[step].op {
            Op::Special(special) => special == Special::BlockDim(Axis::X),
            Op::Const(threads) => (WARP_SIZE as u64..=MAX_THREADS as u64).contains(&threads),
            _ => false,
        };
        is_block_size && !self.block_shapes.is_uniform(counter.start)
    }

    /// A loop that threads leave at different times usually streams through memory, and is fastest
    /// one iteration at a time. One that they leave together usually computes on what they share.
    fn strip_iterations(&self, counters: &Counters) -> u32 {
        if self.block_shapes.diverges(counters.latch) {
            1
        } else {
            self.tuning.strip_iterations
        }
    }

    /// Legality: returns [`StridedLoop::approach`], if all threads can be led to the new barrier.
    fn approach(&self, counters: &Counters) -> Option<Vec<Block>> {
        let Control {
            cfg,
            dominators,
            loops,
            ..
        } = self.control;
        let exiting_blocks = loops.exits(self.func, counters.id).map(|(from, _)| from);
        if !exiting_blocks.eq([counters.latch]) {
            return None;
        }
        let (top, area) = self.divergent_area_around(counters);
        // If `top` lies in its own area, it is in a loop that threads leave at different times.
        if area.contains(&top)
            || area.iter().any(|&block| self.involves_other_threads(block))
            || !dominators.dominates(top, counters.preheader)
            || loops.innermost(top) != loops.all[counters.id].parent
        {
            return None;
        }

        let mut reaches_loop = EntitySet::new();
        let mut worklist = vec![counters.preheader];
        while let Some(block) = worklist.pop() {
            let is_new = reaches_loop.insert(block);
            if is_new && block != top {
                worklist.extend(cfg.predecessors(block));
            }
        }
        let mut approach = cfg.order.clone();
        approach.retain(|&block| reaches_loop.contains(block));
        Some(approach)
    }

    /// Returns the last basic block before the loop that all threads pass, and the basic blocks
    /// that threads may run apart from each other after it.
    fn divergent_area_around(&self, counters: &Counters) -> (Block, Vec<Block>) {
        let Control { cfg, loops, .. } = self.control;
        for &block in &cfg.order {
            if self.block_shapes.diverges(block) && !loops.contains(counters.id, block) {
                let area = self.control.diverge(self.func, block).area;
                if area.contains(&counters.preheader) {
                    return (block, area);
                }
            }
        }
        (counters.preheader, loops.all[counters.id].blocks.clone())
    }

    fn involves_other_threads(&self, block: Block) -> bool {
        self.func[block].insts.iter().any(|&inst| {
            self.func[inst].op.is_collective()
                || lock_step::involves_warp(self.func, &self.provenance, inst)
        })
    }
}

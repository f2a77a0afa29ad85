//! The vectorizer: turns a region, which is the code of one thread, into loops over the threads of
//! a block. A *gang* of neighbouring threads runs at once, with one thread in each SIMD lane.
//!
//! ```text
//! region(tid)   =>   for each row of the block {
//!                        while a full gang is left { region(x .. x + lanes) }
//!                        while any thread is left  { region(x .. x + lanes) under a mask }
//!                    }
//! ```
//!
//! As a rule a gang stays within a row, so `threadIdx.x` is a base plus the lane, and `threadIdx.y`
//! and `.z` are uniform. [`plan`] analyses the region and makes every choice that is a matter of
//! profit. [`emit`] builds the code that the plan describes.
//!
//! To follow a region through, read in this order:
//!
//! 1. `plan/structure/` rewrites its control flow as nested conditionals and do-while loops.
//! 2. `analysis/shapes.rs` finds the values and branches that differ between lanes.
//! 3. `plan/choose.rs` picks scalar or vector code, the width, and the order of the threads.
//! 4. `emit/thread_loop.rs` builds the loops above.
//! 5. `emit/instructions.rs` widens instructions, `emit/branches.rs` if-converts divergent
//!    conditionals, and `emit/loops.rs` runs divergent loops under a shrinking mask.

pub mod deferred_table;
mod emit;
mod plan;

use crate::analysis::Warps;
use crate::ir::*;

pub use emit::count_up;
pub use plan::ThreadLoop;
pub use plan::access::is_dense;
pub use plan::cost::{access_weight, has_far_lanes, scattered_weight};
pub use plan::runs::SHORTEST_RUN;
pub use plan::structure::{is_tangled, structure};

/// Code for one thread that never waits for another gang.
///
/// Its first parameter is the thread's lane in its gang, and the others are uniform. A
/// `BarrierCount` in it only adds to a counter.
pub struct Region {
    pub func: Function,
    /// The trailing zeros of each uniform parameter.
    pub aligns: Vec<u32>,
    pub gangs: Gangs,
    /// Whether the run-time scheduler hands out its threads, so that any of them may be missing.
    pub runs_in_spans: bool,
    pub redundancy: Redundancy,
    pub rows: LikelyRows,
    /// Whether it is one strip of a long interchanged loop. The block's next strip then runs long
    /// before the neighbouring block does, and has its own prefetches.
    pub is_strip: bool,
}

/// A guess at the shape of a kernel's blocks.
#[derive(Clone, Copy, PartialEq)]
pub enum LikelyRows {
    /// The kernel is flat: it reads only `threadIdx.x`.
    One,
    /// The runtime gives a block whole rows of the grid, as far as they fit.
    Whole,
    /// The runtime makes its rows long, by merging blocks.
    Long,
    Short,
}

/// Which threads of a block would all do the same, so that only the first needs to run.
#[derive(Clone, Copy, Default)]
pub struct Redundancy {
    /// Every row does what the first row does.
    pub of_rows: bool,
    /// Every thread of a row does what its first thread does.
    pub within_rows: bool,
}

/// How the scheduler allows threads to be grouped into gangs.
#[derive(Clone, Copy, PartialEq)]
pub enum Gangs {
    /// In any way. Rows start at `threadIdx.x == 0`, and all of their threads run.
    Rows,
    /// Each warp must be one gang.
    Warps(Warps),
    /// Within the spans that the run-time scheduler hands out. A span is up to 32 consecutive
    /// threads from anywhere in a row, with a mask of those that run.
    Spans,
}

/// Consecutive threads of one row of the block.
#[derive(Clone, Copy)]
pub struct Row {
    /// The first thread's `threadIdx`.
    pub index: [Value; 3],
    /// The first thread's linear index in its block.
    pub rank: Value,
    pub length: Value,
    /// With `Gangs::Spans`, a bit for each thread that runs.
    pub threads: Option<Value>,
}

/// Whether `inst` runs code that may ask which thread called it.
pub fn calls_out(module: &Module, func: &Function, inst: Value) -> bool {
    match func[inst].op {
        Op::Call(callee) if module.gang_forms.contains_key(&callee) => false,
        Op::Call(_) | Op::CallIndirect => module.has_effect(func, inst),
        _ => false,
    }
}

/// Whether `func` reads `threadIdx` along `axis`.
pub fn reads_axis(func: &Function, axis: Axis) -> bool {
    func.insts()
        .any(|inst| func[inst].op == Op::Special(Special::ThreadIdx(axis)))
}

//! Decides how a region's threads run. The result is a [`ThreadLoop`], which `emit` carries out.
//!
//! Every question of profit is answered in this folder, with prices from `target::Tuning`. A wrong
//! answer may slow a kernel, and never changes its result. Where a choice also has a condition of
//! legality, its file states that at the top.

pub mod access;
pub mod across_rows;
pub mod body;
mod choose;
mod columns;
pub mod cost;
pub mod flat;
pub mod groups;
pub mod guard;
mod half_pairs;
pub mod interior;
mod ladders;
mod mask_tests;
pub mod pieces;
pub mod prefetch;
pub mod runs;
pub mod structure;
pub mod windows;

use crate::ir::*;
use crate::remark::RegionPlan;
use body::GangBody;
use guard::Guards;
use interior::Interior;

/// The plan for running one region for the threads of a block.
pub struct ThreadLoop<'m> {
    pub(super) module: &'m Module,
    /// The code of one thread, with its control flow as the scheduler left it.
    pub(super) func: Function,
    /// The conditions that narrow the range of threads in each row.
    pub(super) guards: Guards,
    pub(super) sweep: Sweep,
    pub(super) execution: Execution,
    /// For `--remarks`.
    pub summary: RegionPlan,
}

impl ThreadLoop<'_> {
    /// The code of one thread that will be emitted. For vector code, it is in structured form.
    pub fn code(&self) -> &Function {
        match &self.execution {
            Execution::Scalar => &self.func,
            Execution::Warps(body) => &body.func,
            Execution::Gangs(bodies) => &bodies.masked.func,
        }
    }
}

/// The order in which a thread loop visits the threads of a block.
#[derive(Clone, Copy, PartialEq)]
pub enum Sweep {
    /// Row by row.
    Rows,
    /// By rank, as if the block were one long row. See [`across_rows`].
    AcrossRows,
    /// Each gang's position in all rows, before the next position. See [`columns`].
    Columns,
    /// Only the first row, since the others are redundant.
    FirstRow,
    /// Only `threadIdx.x == 0`, since the other threads of its row are redundant.
    FirstThreadOfEachRow,
    /// Only the first thread, since the others are redundant.
    FirstThread,
}

/// How many threads run at once.
pub enum Execution {
    /// One.
    Scalar,
    /// A warp, as one gang of 32 lanes.
    Warps(Box<GangBody>),
    /// A gang of the width that suits the machine.
    Gangs(Box<GangBodies>),
}

/// The code for the two loops over a row: one for its full gangs, and a masked one for the rest.
pub struct GangBodies {
    /// The whole region. The masked loop runs it.
    pub masked: GangBody,
    /// What full gangs run, if that differs: it has its guards and borders folded away, or more
    /// lanes.
    pub full: Option<GangBody>,
    /// If there is one, full gangs run only there.
    pub interior: Option<Interior>,
    /// In a sweep by columns, the instructions of [`Self::for_full_gangs`] that run once for all
    /// rows.
    pub hoisted: Vec<Value>,
}

impl GangBodies {
    pub fn all(&self) -> impl Iterator<Item = &GangBody> {
        std::iter::once(&self.masked).chain(&self.full)
    }

    /// The body for gangs whose threads all exist and all pass the guards.
    pub fn for_full_gangs(&self) -> &GangBody {
        self.full.as_ref().unwrap_or(&self.masked)
    }
}

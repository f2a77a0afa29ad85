//! What both schedulers read and report while they build one form of a kernel.

use crate::analysis::{Among, Warps};
use crate::ir::*;
use crate::log::Steps;
use crate::remark::{Decision, Remark};
use crate::target::Tuning;
use crate::vector::{self, LikelyRows, ThreadLoop};
use rustc_hash::FxHashSet;
use std::time::Instant;

/// The gang that strides are judged for before the vectorizer has chosen one. Its width matters
/// little: what counts is how addresses differ between neighbouring threads.
pub const NOMINAL_GANG: Among = Among::Gang {
    lanes: 16,
    aligned: true,
};

/// One form of one kernel, while it is being scheduled.
pub struct FormContext<'a> {
    pub module: &'a Module,
    steps: &'a Steps<'a>,
    pub tuning: Tuning,
    pub rows: LikelyRows,
    pub remarks: Vec<Remark>,
    /// The bytes of private memory that each thread has in the frame.
    pub private_size: u64,
    /// What remarks call this form.
    name: String,
    /// The thread loops planned so far. Remarks number the regions by it.
    thread_loops: u32,
    /// Those that a remark has named. An inlined function may be slow in many regions.
    slow_places: FxHashSet<String>,
}

impl<'a> FormContext<'a> {
    pub fn new(
        module: &'a Module,
        steps: &'a Steps<'a>,
        name: String,
        tuning: Tuning,
        rows: LikelyRows,
    ) -> Self {
        FormContext {
            module,
            steps,
            tuning,
            rows,
            remarks: Vec::new(),
            private_size: 0,
            name,
            thread_loops: 0,
            slow_places: FxHashSet::default(),
        }
    }

    /// Logs a step that began at `start` and has produced `func`.
    pub fn finished(&self, step: &'static str, start: Instant, func: &Function) {
        self.steps
            .finished(step, start, self.module, &self.name, func);
    }

    pub fn remark(&mut self, decision: Decision) {
        self.remarks.push(Remark {
            function: self.name.clone(),
            decision,
        });
    }

    /// Decides how to run a region's threads. Returns `None` if the region has no side effects, and
    /// so needs no thread loop.
    pub fn plan_thread_loop(&mut self, region: vector::Region) -> Option<ThreadLoop<'a>> {
        let mut effect_locs = Vec::new();
        for inst in region.func.insts() {
            if self.module.has_effect(&region.func, inst) {
                effect_locs.push(region.func[inst].loc);
            }
        }
        if effect_locs.is_empty() {
            return None;
        }
        let loc = effect_locs.into_iter().find(|&loc| loc != Loc::NONE);

        // There, the block's shape is what makes accesses slow, and a remark says so already.
        let is_across_rows = region.gangs == vector::Gangs::Warps(Warps::AcrossRows);
        let start = Instant::now();
        let thread_loop = ThreadLoop::plan(self.module, region, self.tuning);
        self.finished("plan", start, thread_loop.code());
        self.remark(Decision::Region {
            number: self.thread_loops,
            place: loc.map(|loc| self.module.locations.describe(loc)),
            plan: thread_loop.summary,
        });
        if let Some((loc, cause)) = thread_loop.summary.bottleneck()
            && !is_across_rows
            && let place = self.module.locations.describe(loc)
            && self.slow_places.insert(place.clone())
        {
            self.remark(Decision::Slow { place, cause });
        }
        self.thread_loops += 1;
        Some(thread_loop)
    }
}

//! Makes a region's plan in four steps: the order of its threads, its guards, scalar or vector
//! code, and for vector code whether to sweep by columns.

use super::body::{Environment, GangBody};
use super::cost::Estimate;
use super::groups::Layout;
use super::guard::Guards;
use super::interior::Interior;
use super::pieces::has_lane_bit_operation;
use super::structure::is_tangled;
use super::{Execution, GangBodies, Sweep, ThreadLoop, across_rows, columns, cost, ladders};
use crate::analysis::{Among, Cfg, Shape, Warps, has_back_edge};
use crate::ir::*;
use crate::options::Transformations;
use crate::remark::{Census, Code, Order, RegionPlan, ScalarReason};
use crate::target::Tuning;
use crate::vector::{Gangs, LikelyRows, Region, calls_out, reads_axis};

/// The row length of many 2-D blocks. A wider gang would leave lanes idle in each of their rows.
const SHORT_ROW: u8 = 16;

/// How much cheaper a narrower gang must seem. The estimate does not see that a wider one hides
/// latency.
const NARROWING_GAIN: f64 = 1.25;

/// The facts about a region that all steps read.
struct Planner<'m> {
    env: Environment<'m>,
    gangs: Gangs,
    /// Whether its branches nest so deeply that vector code would take too long to compile.
    is_tangled: bool,
}

/// A region that is to become vector code.
struct Vectorized {
    body: GangBody,
    census: Census,
}

impl<'m> ThreadLoop<'m> {
    pub fn plan(module: &'m Module, region: Region, tuning: Tuning) -> ThreadLoop<'m> {
        if region.redundancy.within_rows {
            return ThreadLoop::first_threads_only(module, region);
        }
        let planner = Planner::new(module, &region, tuning);
        let mut sweep = planner.choose_sweep(&region);
        let mut func = match sweep {
            Sweep::AcrossRows => across_rows::by_rank(&region.func),
            _ => region.func,
        };
        let has_full_warps = region.gangs == Gangs::Warps(Warps::InRows) && !region.runs_in_spans;
        if has_full_warps && tuning.allows(Transformations::LADDERS) {
            ladders::mark_totals(module, &mut func, &planner.env.param_shapes);
        }
        let mut guards = Guards::default();
        if !region.runs_in_spans && tuning.allows(Transformations::GUARDS) {
            guards = Guards::find(module, &func, &planner.env.param_shapes);
        }

        let vectorized = planner.try_vectors(&func, sweep, &guards);
        let code = match &vectorized {
            Err(reason) => Code::Scalar(*reason),
            Ok(Vectorized { body, census }) => Code::Vector {
                lanes: body.lanes,
                register_bits: Type::I32.bits() * u32::from(tuning.register_lanes),
                census: *census,
            },
        };
        let execution = match vectorized {
            Err(_) => Execution::Scalar,
            Ok(Vectorized { body, .. }) if planner.needs_warps() => {
                Execution::Warps(Box::new(body))
            }
            Ok(Vectorized { body, .. }) => {
                if sweep == Sweep::Rows && planner.suits_columns(&func, &guards) {
                    sweep = Sweep::Columns;
                    // The other guards differ between rows, so the region's own code tests them.
                    guards.retain(&columns::row_invariants(&func));
                }
                Execution::Gangs(Box::new(planner.gang_bodies(&func, body, sweep, &guards)))
            }
        };
        let summary = RegionPlan {
            code,
            order: planner.remarkable_order(sweep),
            is_narrowed: !guards.is_empty(),
        };
        ThreadLoop {
            module,
            func,
            guards,
            sweep,
            execution,
            summary,
        }
    }

    fn first_threads_only(module: &'m Module, region: Region) -> ThreadLoop<'m> {
        ThreadLoop {
            module,
            func: region.func,
            guards: Guards::default(),
            sweep: if region.redundancy.of_rows {
                Sweep::FirstThread
            } else {
                Sweep::FirstThreadOfEachRow
            },
            execution: Execution::Scalar,
            summary: RegionPlan {
                code: Code::Scalar(ScalarReason::RedundantThreads),
                order: None,
                is_narrowed: false,
            },
        }
    }
}

impl<'m> Planner<'m> {
    fn new(module: &'m Module, region: &Region, tuning: Tuning) -> Planner<'m> {
        let mut param_shapes = vec![Shape::LANE];
        for &align in &region.aligns {
            param_shapes.push(Shape::Affine { stride: 0, align });
        }
        // Warps have no scalar code to fall back on, so the scheduler has made this test for them.
        let may_stay_scalar = !matches!(region.gangs, Gangs::Warps(_));
        Planner {
            env: Environment {
                module,
                tuning,
                param_shapes,
                rows: region.rows,
                is_strip: region.is_strip,
            },
            gangs: region.gangs,
            is_tangled: tuning.has_vectors() && may_stay_scalar && is_tangled(&region.func),
        }
    }

    fn is_flat(&self) -> bool {
        self.env.rows == LikelyRows::One
    }

    fn needs_warps(&self) -> bool {
        matches!(self.gangs, Gangs::Warps(_))
    }

    /// The lanes of a gang where rows are long enough to fill it.
    fn widest_gang(&self) -> u8 {
        self.env.tuning.registers_per_value * self.env.tuning.register_lanes
    }

    /// Chooses any sweep but that by columns, which depends on the later steps.
    fn choose_sweep(&self, region: &Region) -> Sweep {
        if self.gangs == Gangs::Warps(Warps::AcrossRows) {
            Sweep::AcrossRows
        } else if region.redundancy.of_rows {
            Sweep::FirstRow
        } else if self.may_span_rows(&region.func) && self.gains_by_spanning_rows(&region.func) {
            Sweep::AcrossRows
        } else {
            Sweep::Rows
        }
    }

    /// A callee reads `threadIdx` from the frame, where a gang that spans rows would not put it.
    fn may_span_rows(&self, func: &Function) -> bool {
        self.gangs == Gangs::Rows
            && self.env.tuning.allows(Transformations::ACROSS_ROWS)
            && !func
                .insts()
                .any(|inst| calls_out(self.env.module, func, inst))
    }

    fn gains_by_spanning_rows(&self, func: &Function) -> bool {
        let reads_thread_index = Axis::ALL.into_iter().any(|axis| reads_axis(func, axis));
        if !reads_thread_index {
            return true;
        }
        // `threadIdx.x` would lose its stride. Only a wider gang in a loop can pay for that.
        let allows_wider_gang = !self.is_flat() && self.widest_gang() > SHORT_ROW;
        if !allows_wider_gang || self.is_tangled || !has_loop(func) {
            return false;
        }
        let among = Among::Gang {
            lanes: self.widest_gang(),
            aligned: true,
        };
        let trial = GangBody::new(&self.env, across_rows::by_rank(func), among);
        across_rows::has_only_compute_loops(&trial)
    }

    /// Analyses `func` for vector code, or returns why it stays scalar.
    fn try_vectors(
        &self,
        func: &Function,
        sweep: Sweep,
        guards: &Guards,
    ) -> Result<Vectorized, ScalarReason> {
        if !self.env.tuning.has_vectors() {
            return Err(ScalarReason::VectorsOff);
        }
        if self.is_tangled {
            return Err(ScalarReason::DeepNesting);
        }
        if guards.admit_one_thread() && !self.needs_warps() {
            return Err(ScalarReason::OneThreadPerRow);
        }
        let (body, estimate) = self.best_width(func, self.choose_gang(sweep, guards));
        if estimate.vector > estimate.scalar && !self.needs_warps() {
            return Err(ScalarReason::Unprofitable(estimate.census));
        }
        Ok(Vectorized {
            body,
            census: estimate.census,
        })
    }

    /// Analyses `func` for the gang `widest`, or for one of a single register if that spares enough
    /// gathers. `threadIdx.x / 16` is uniform among 16 lanes, but not among 32.
    fn best_width(&self, func: &Function, widest: Among) -> (GangBody, Estimate) {
        let analyse = |among| {
            let body = GangBody::new(&self.env, func.clone(), among);
            let estimate = cost::estimate(self.env.module, &body, &self.env.tuning);
            (body, estimate)
        };
        let (body, estimate) = analyse(widest);
        let lanes = self.env.tuning.register_lanes;
        let narrow = Among::Gang {
            lanes,
            aligned: true,
        };
        if let Among::Gang { aligned, .. } = widest
            && lanes < body.lanes
            && (self.runs_fill_registers(&body) || self.loop_fills_registers(&body))
        {
            return analyse(Among::Gang { lanes, aligned });
        }
        let may_gain = matches!(widest, Among::Gang { aligned: true, .. })
            && lanes < body.lanes
            && (estimate.census.scattered > 0 || estimate.census.in_runs > 0)
            && has_lane_bit_operation(&body.func, &body.shapes);
        if may_gain {
            let (narrow_body, narrow_estimate) = analyse(narrow);
            let gangs = f64::from(body.lanes / lanes);
            if NARROWING_GAIN * gangs * narrow_estimate.vector < estimate.vector {
                return (narrow_body, narrow_estimate);
            }
        }
        (body, estimate)
    }

    /// Whether one group of runs takes all vector registers, so that transposing it would spill.
    fn runs_fill_registers(&self, body: &GangBody) -> bool {
        let tuning = &self.env.tuning;
        let register_bytes = usize::from(tuning.register_lanes) * size_of::<u32>();
        body.groups.all.values().any(|group| {
            let bytes = group.members.len() * usize::from(group.access.bytes);
            group.layout == Layout::Runs
                && bytes * usize::from(body.lanes) / register_bytes
                    >= tuning.vector_registers as usize
        })
    }

    /// Whether what a loop carries, such as the sums of a tile, takes all vector
    /// registers. Those values are then chains enough to hide latency.
    fn loop_fills_registers(&self, body: &GangBody) -> bool {
        let GangBody {
            func,
            shapes,
            control,
            ..
        } = body;
        let tuning = &self.env.tuning;
        control.loops.all.values().any(|data| {
            let carried = func[data.header].params.iter();
            let vectors = carried.filter(|&&param| shapes.of(param) == Shape::Varying);
            let registers =
                vectors.map(|&param| tuning.registers_for(func.ty(param).with_lanes(body.lanes)));
            registers.sum::<u32>() >= tuning.vector_registers
        })
    }

    /// Chooses the threads that make up one gang.
    fn choose_gang(&self, sweep: Sweep, guards: &Guards) -> Among {
        if let Gangs::Warps(warps) = self.gangs {
            return Among::Warp(warps);
        }
        let has_whole_rows = self.gangs == Gangs::Rows;
        let has_long_rows =
            sweep == Sweep::AcrossRows || (self.env.rows != LikelyRows::Short && has_whole_rows);
        let lanes = if has_long_rows {
            self.widest_gang()
        } else {
            self.widest_gang().min(SHORT_ROW)
        };
        Among::Gang {
            lanes,
            aligned: has_whole_rows && !guards.have_lower_bound(),
        }
    }

    /// Whether the loop over rows should become the innermost loop. All rows then share one range
    /// of threads, so no guard may bound each row differently.
    fn suits_columns(&self, func: &Function, guards: &Guards) -> bool {
        self.gangs == Gangs::Rows
            && self.env.tuning.allows(Transformations::COLUMNS)
            && matches!(self.env.rows, LikelyRows::Short | LikelyRows::Long)
            && !has_loop(func)
            && guards.bounds_are_among(&columns::row_invariants(func))
    }

    /// Adds to `guarded`, which is the analysis of `func`, what the loop over full gangs needs.
    fn gang_bodies(
        &self,
        func: &Function,
        guarded: GangBody,
        sweep: Sweep,
        guards: &Guards,
    ) -> GangBodies {
        let Environment { module, tuning, .. } = self.env;
        let among = guarded.among;
        let mut bodies = GangBodies {
            masked: guarded,
            full: None,
            interior: None,
            hoisted: Vec::new(),
        };
        let passed = (!guards.is_empty()).then(|| guards.assume_passed(module, func));
        bodies.interior = self.interior(passed.as_ref().unwrap_or(func), sweep);
        let specialized = bodies.interior.as_ref().map(|it| it.specialize(module));
        if let Some(code) = specialized.or(passed) {
            let mut env = self.env.clone();
            env.param_shapes.resize(code.params().len(), Shape::UNIFORM);
            bodies.full = Some(GangBody::new(&env, code, among));
        }
        // Not every launch can be merged, and the masked loop then gets all of its short rows.
        if let Among::Gang { lanes, aligned } = among
            && lanes > SHORT_ROW
            && matches!(self.env.rows, LikelyRows::Long | LikelyRows::Whole)
            && sweep != Sweep::AcrossRows
        {
            let narrow = Among::Gang {
                lanes: SHORT_ROW,
                aligned,
            };
            let narrow = GangBody::new(&self.env, func.clone(), narrow);
            let wide = std::mem::replace(&mut bodies.masked, narrow);
            bodies.full.get_or_insert(wide);
        }
        if sweep == Sweep::Columns {
            bodies.hoisted = columns::hoisted(module, bodies.for_full_gangs(), tuning.column_loads);
        }
        bodies
    }

    /// In a sweep by columns, all rows share one interior.
    fn interior(&self, func: &Function, sweep: Sweep) -> Option<Interior> {
        let Environment { module, tuning, .. } = self.env;
        if self.gangs != Gangs::Rows || !tuning.allows(Transformations::INTERIORS) {
            return None;
        }
        let shared = (sweep == Sweep::Columns).then(|| columns::row_invariants(func));
        let is_eligible = |inst| shared.as_ref().is_none_or(|shared| shared.contains(inst));
        Interior::find(module, func, &self.env.param_shapes, is_eligible)
    }

    /// What `--remarks` says of `sweep`. In a block of one row, the order of rows is no news.
    fn remarkable_order(&self, sweep: Sweep) -> Option<Order> {
        match sweep {
            Sweep::AcrossRows if !self.is_flat() => Some(Order::AcrossRows),
            Sweep::FirstRow if !self.is_flat() => Some(Order::FirstRowOnly),
            Sweep::Columns => Some(Order::Columns),
            _ => None,
        }
    }
}

fn has_loop(func: &Function) -> bool {
    let cfg = Cfg::new(func);
    cfg.order.iter().any(|&block| has_back_edge(&cfg, block))
}

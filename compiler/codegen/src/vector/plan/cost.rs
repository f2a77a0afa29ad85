//! Estimates whether a region is faster as vector or as scalar code.
//!
//! The unit is the issue slot of a simple instruction. Prices, which are facts about a machine,
//! come from `target::Tuning`. The constants here are guesses about programs.

use super::access::{StrideGuesses, is_reversed};
use super::body::GangBody;
use super::groups::{Group, Layout};
use crate::analysis::{Control, Counters, LoopId, Shape, Shapes};
use crate::ir::*;
use crate::remark::{Census, Slowness};
use crate::target::{CACHE_LINE, Tuning, is_division};
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashSet;

/// The trip count that every loop is assumed to have.
const ASSUMED_TRIP_COUNT: f64 = 16.0;
/// How much longer a divergent loop runs for a gang, which waits for its slowest lane, than for an
/// average thread.
const DIVERGENT_LOOP_IMBALANCE: f64 = 1.5;
/// The same for a loop that counts nothing, such as a search. Its length varies much more.
const SEARCH_IMBALANCE: f64 = 3.0;
/// Loops that are nested deeper than this add no more weight.
const MAX_WEIGHTED_DEPTH: usize = 8;
/// The most values that are examined for a chain from a load to its own address.
const MAX_CHAIN: usize = 48;

/// A call of the checker, which does little more for a whole gang than for one thread.
const CHECK_FOR_THREAD: f64 = 100.0;
const CHECK_FOR_GANG: f64 = 200.0;

/// A region has a bottleneck if its slow operations make up this much of its vector code's cost.
const BOTTLENECK_SHARE: f64 = 0.5;

/// The cost of running a region for the threads of one gang, with loops weighted.
pub struct Estimate {
    /// As one gang.
    pub vector: f64,
    /// One thread after another.
    pub scalar: f64,
    pub census: Census,
}

/// The cost of one instruction or branch.
struct Cost {
    /// In vector code, for all lanes.
    gang: f64,
    /// In scalar code, for one thread.
    thread: f64,
}

impl Cost {
    const FREE: Cost = Cost {
        gang: 0.0,
        thread: 0.0,
    };
    /// One scalar instruction, which in vector code serves all lanes.
    const SCALAR: Cost = Cost {
        gang: 1.0,
        thread: 1.0,
    };
}

/// Prices the parts of a body, and counts them for `--remarks`.
struct Estimator<'a> {
    module: &'a Module,
    body: &'a GangBody,
    tuning: &'a Tuning,
    lanes: f64,
    /// The registers that hold one vector of 32-bit lanes.
    registers: f64,
    /// How much longer each loop runs for a gang than for an average thread.
    imbalances: SecondaryMap<LoopId, f64>,
    /// The values that creep forward in a divergent loop, by less than a cache line at a time.
    creeping: EntitySet<Value>,
    census: Census,
    /// The operations outside cold code that have no vector form, with their weighted costs.
    slow: Vec<(f64, Loc, Slowness)>,
}

pub fn estimate(module: &Module, body: &GangBody, tuning: &Tuning) -> Estimate {
    let lanes = f64::from(body.lanes);
    let mut estimator = Estimator {
        module,
        body,
        tuning,
        lanes,
        registers: lanes / f64::from(tuning.register_lanes),
        imbalances: imbalances(body),
        creeping: creeping_values(body),
        census: Census::default(),
        slow: Vec::new(),
    };
    let mut vector = 0.0;
    let mut scalar = 0.0;
    for &block in &body.control.cfg.order {
        // A cold basic block is priced too, so that the census includes it.
        let cost = estimator.weighted_block(block);
        if !body.func[block].cold {
            vector += cost.gang;
            scalar += lanes * cost.thread;
        }
    }
    let slow = estimator.slow;
    if slow.iter().map(|it| it.0).sum::<f64>() >= BOTTLENECK_SHARE * vector {
        let slowest = slow.into_iter().max_by(|a, b| a.0.total_cmp(&b.0));
        estimator.census.bottleneck = slowest.map(|(_, loc, cause)| (loc, cause));
    }
    Estimate {
        vector,
        scalar: scalar + lanes * tuning.thread_loop_step,
        census: estimator.census,
    }
}

fn imbalances(body: &GangBody) -> SecondaryMap<LoopId, f64> {
    let GangBody {
        func,
        shapes,
        control,
        ..
    } = body;
    let mut imbalances = SecondaryMap::with_default(1.0);
    for (id, data) in &control.loops.all {
        if shapes.diverges(data.latches[0]) {
            let mut carried = func[data.header].params.iter();
            let counters = Counters::new(func, &control.dominators, &control.loops, id);
            let counts = carried.any(|&param| shapes.of(param) != Shape::Varying)
                || counters.iter(func).next().is_some();
            imbalances[id] = if counts {
                DIVERGENT_LOOP_IMBALANCE
            } else {
                SEARCH_IMBALANCE
            };
        }
    }
    imbalances
}

fn creeping_values(body: &GangBody) -> EntitySet<Value> {
    let GangBody { func, control, .. } = body;
    let mut creeping = EntitySet::new();
    for (id, data) in &control.loops.all {
        if control.loops.is_innermost(id) && body.shapes.diverges(data.latches[0]) {
            let counters = Counters::new(func, &control.dominators, &control.loops, id);
            let mut strides = counters.estimated_strides(func, &control.loops, CACHE_LINE);
            strides.retain(|_, stride| *stride < CACHE_LINE);
            creeping.extend(strides.into_keys());
        }
    }
    creeping
}

impl Estimator<'_> {
    /// The cost of `block`, times the iterations of the loops around it.
    fn weighted_block(&mut self, block: Block) -> Cost {
        let body = self.body;
        let (mut iterations, mut gang_iterations) = (1.0, 1.0);
        for id in body.control.loops.around(block).take(MAX_WEIGHTED_DEPTH) {
            iterations *= ASSUMED_TRIP_COUNT;
            gang_iterations *= ASSUMED_TRIP_COUNT * self.imbalances[id];
        }
        let mut total = self.terminator(block);
        for &inst in &body.func[block].insts {
            let slow_count = |census: Census| census.scattered + census.lane_by_lane;
            let before = slow_count(self.census);
            let cost = self.instruction(block, inst);
            if slow_count(self.census) > before && !body.func[block].cold {
                self.slow.push((
                    cost.gang * gang_iterations,
                    body.func[inst].loc,
                    self.slowness(inst),
                ));
            }
            total.gang += cost.gang;
            total.thread += cost.thread;
        }
        Cost {
            gang: total.gang * gang_iterations,
            thread: total.thread * iterations,
        }
    }

    /// Of an instruction that counts as scattered or as lane by lane.
    fn slowness(&self, inst: Value) -> Slowness {
        let GangBody {
            func,
            shapes,
            guesses,
            ..
        } = self.body;
        match func[inst].op {
            Op::Load(access) | Op::Store(access) => {
                let pattern = guesses.pattern(func, shapes, func[inst].args[0], access);
                pattern
                    .stride()
                    .map_or(Slowness::Scattered, Slowness::Strided)
            }
            Op::Atomic(..) | Op::CompareSwap(_) => Slowness::Atomic,
            op if is_division(op) => Slowness::LongDivision,
            _ => Slowness::Call,
        }
    }

    fn terminator(&mut self, block: Block) -> Cost {
        match self.body.func[block].terminator {
            Terminator::Branch(..) if self.body.shapes.diverges(block) => {
                self.census.divergent_branches += 1;
                Cost {
                    gang: self.tuning.mask_test + self.registers,
                    thread: self.tuning.unpredictable_branch,
                }
            }
            Terminator::Branch(..) => Cost::SCALAR,
            _ => Cost::FREE,
        }
    }

    fn instruction(&mut self, block: Block, inst: Value) -> Cost {
        let GangBody { func, shapes, .. } = self.body;
        let Inst {
            op, ty, ref args, ..
        } = func[inst];
        let tuning = self.tuning;
        let runs_once = shapes.of(inst) != Shape::Varying || (ty == Type::VOID && args.is_empty());
        match op {
            Op::Load(_) | Op::Store(_) if let Some(id) = self.body.groups.of(inst) => {
                self.grouped_access(&self.body.groups.all[id])
            }
            Op::Load(_) if self.body.windows.contains_key(&inst) => {
                self.census.contiguous += 1;
                Cost {
                    gang: 2.0 * self.registers,
                    thread: 1.0,
                }
            }
            Op::Load(_) | Op::Store(_) if let Some(pieces) = self.body.piecewise.get(&inst) => {
                self.census.in_runs += 1;
                Cost {
                    gang: self.runs(pieces.lanes.into()) + tuning.mask_test,
                    thread: 1.0,
                }
            }
            Op::Load(access)
                if !access.in_frame && !runs_once && self.feeds_own_address(block, inst) =>
            {
                Cost {
                    thread: tuning.dependent_load,
                    ..self.access(args[0], access)
                }
            }
            Op::Load(access) | Op::Store(access) => self.access(args[0], access),
            Op::Warp(_) | Op::ProductResult(_) | Op::BarrierCount => {
                self.for_each_register(tuning.warp_operation)
            }
            Op::Atomic(..) if shapes.is_uniform(args[0]) => Cost {
                gang: self.lanes * tuning.combined_atomic_lane,
                thread: tuning.scalar_atomic,
            },
            Op::Prefetch => Cost::SCALAR,
            Op::Call(callee) if self.module.gang_forms.contains_key(&callee) => Cost {
                gang: CHECK_FOR_GANG,
                thread: CHECK_FOR_THREAD,
            },
            _ if is_address_arithmetic(func, inst) => Cost::FREE,
            _ if runs_once => Cost::SCALAR,
            // No vector unit divides 64-bit integers.
            _ if is_division(op) && ty == Type::I64 => {
                self.census.lane_by_lane += 1;
                let thread = f64::from(tuning.divide.slots);
                Cost {
                    gang: self.lanes * thread,
                    thread,
                }
            }
            _ if is_division(op) => self.for_each_register(tuning.divide.slots.into()),
            _ if op.is_pure() => {
                let words = if ty.bits() == 64 { 2.0 } else { 1.0 };
                Cost {
                    gang: self.registers * words,
                    thread: if ty.is_float() {
                        tuning.scalar_float
                    } else {
                        1.0
                    },
                }
            }
            _ => {
                self.census.lane_by_lane += 1;
                Cost {
                    gang: self.lanes * tuning.serial_lane,
                    thread: tuning.scalar_serial,
                }
            }
        }
    }

    fn access(&mut self, address: Value, access: Access) -> Cost {
        let GangBody {
            func,
            shapes,
            guesses,
            ..
        } = self.body;
        let gang = match guesses.pattern(func, shapes, address, access).stride() {
            Some(0) => {
                self.census.uniform += 1;
                1.0
            }
            Some(stride) if stride == access.bytes.into() || is_reversed(stride, access) => {
                self.census.contiguous += 1;
                self.registers
            }
            Some(_) => {
                self.census.scattered += 1;
                self.lanes * self.tuning.strided_lane
            }
            None => {
                self.census.scattered += 1;
                if !access.in_frame && self.creeping.contains(address) {
                    self.lanes * self.tuning.streaming_lane
                } else {
                    self.lanes * self.tuning.gathered_lane
                }
            }
        };
        Cost { gang, thread: 1.0 }
    }

    /// Whether `load` decides its own address in the next iteration, as in a binary search. A
    /// thread alone then waits for each load, where a gang overlaps those of its lanes.
    fn feeds_own_address(&self, block: Block, load: Value) -> bool {
        let GangBody { func, control, .. } = self.body;
        // Behind a branch, the CPU runs ahead on a guess.
        let innermost = control.loops.innermost(block);
        if innermost.is_none_or(|id| control.loops.all[id].header != block) {
            return false;
        }
        let mut seen = FxHashSet::default();
        let mut work = vec![func[load].args[0]];
        while let Some(value) = work.pop() {
            if value == load {
                return true;
            }
            if seen.len() == MAX_CHAIN || !seen.insert(value) {
                continue;
            }
            match func[block].params.iter().position(|&param| param == value) {
                Some(index) => work.extend(control.cfg.arguments(func, block, index)),
                None => work.extend(&func[value].args),
            }
        }
        false
    }

    /// One field of a record: a vector access, and a permute for each level of the transposition.
    fn grouped_access(&mut self, group: &Group) -> Cost {
        let field_count = group.members.len();
        let memory = match group.layout {
            Layout::Consecutive => {
                self.census.contiguous += 1;
                self.registers
            }
            Layout::Runs => {
                self.census.in_runs += 1;
                self.runs(field_count)
            }
        };
        let levels = f64::from(field_count.next_power_of_two().ilog2());
        Cost {
            gang: memory + self.registers * levels,
            thread: 1.0,
        }
    }

    /// The slots for moving one vector in runs of `length` lanes. Each costs what a lane of a
    /// gather does.
    fn runs(&self, length: usize) -> f64 {
        self.lanes / length as f64 * self.tuning.gathered_lane
    }

    /// The cost of an operation that takes `slots` for a scalar, and as many for a full register.
    fn for_each_register(&self, slots: f64) -> Cost {
        Cost {
            gang: self.registers * slots,
            thread: slots,
        }
    }
}

/// Whether `inst` is likely to end up in an addressing mode, or outside the thread loop.
fn is_address_arithmetic(func: &Function, inst: Value) -> bool {
    let Inst {
        op, ty, ref args, ..
    } = func[inst];
    match op {
        Op::PtrAdd | Op::Special(_) | Op::Param { .. } | Op::GlobalAddr(_) => true,
        Op::Binary(Binary::Mul | Binary::Shl) => {
            ty == Type::I64 && func.as_const(args[1]).is_some()
        }
        _ => false,
    }
}

/// How many gathers and scatters a gang would run in `func`, with loops weighted.
pub fn scattered_weight(func: &Function, control: &Control, shapes: &Shapes) -> f64 {
    let guesses = StrideGuesses::new(func, &control.cfg, shapes);
    access_weight(func, control, |address, access| {
        let stride = guesses.pattern(func, shapes, address, access).stride();
        stride != Some(0) && stride != Some(access.bytes.into())
    })
}

/// How many loads and stores of `func` are counted, by their address, with loops weighted.
pub fn access_weight(
    func: &Function,
    control: &Control,
    is_counted: impl Fn(Value, Access) -> bool,
) -> f64 {
    let mut weight = 0.0;
    for block in hot_blocks(func, control) {
        let depth = control.loops.around(block).take(MAX_WEIGHTED_DEPTH).count();
        for &inst in &func[block].insts {
            if let Op::Load(access) | Op::Store(access) = func[inst].op
                && is_counted(func[inst].args[0], access)
            {
                weight += ASSUMED_TRIP_COUNT.powi(depth as i32);
            }
        }
    }
    weight
}

/// Whether neighbouring threads may be in different cache lines at some access of `func`.
pub fn has_far_lanes(func: &Function, control: &Control, shapes: &Shapes) -> bool {
    let guesses = StrideGuesses::new(func, &control.cfg, shapes);
    let mut insts = hot_blocks(func, control).flat_map(|block| &func[block].insts);
    insts.any(|&inst| {
        let (Op::Load(access) | Op::Store(access)) = func[inst].op else {
            return false;
        };
        let pattern = guesses.pattern(func, shapes, func[inst].args[0], access);
        pattern
            .stride()
            .is_none_or(|stride| stride.unsigned_abs() > CACHE_LINE)
    })
}

fn hot_blocks(func: &Function, control: &Control) -> impl Iterator<Item = Block> {
    control
        .cfg
        .order
        .iter()
        .copied()
        .filter(|&block| !func[block].cold)
}

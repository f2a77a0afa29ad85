//! Turns a region, which is the code of one thread, into a loop over a row of threads.
//!
//! A gang stays within a row, so `threadIdx.x` is a base plus the lane, and `threadIdx.y` and `.z` are uniform. A
//! region gets at most two bodies: one for full gangs, and a masked one for what is left. The masked one also runs
//! rows in which an index wraps, one thread at a time.

mod across_rows;
mod address;
mod cost;
mod guard;
mod lanes;
mod loops;
mod memory;
mod prefetch;
mod scalar;
mod structure;
mod warp;
mod widen;

use crate::analysis::{Among, Control, Shape, Shapes};
use crate::ir::*;
pub use across_rows::reads_axis;
use address::Guesses;
pub use address::is_dense;
use cranelift_entity::EntitySet;
use guard::Guards;
use kcc_runtime::abi;
use scalar::Copier;
use std::mem::offset_of;
use structure::Structure;
pub use structure::structure;

/// Code for one thread that never waits for another gang.
///
/// Its first parameter is the thread's lane in its gang, and the others are uniform. A `BarrierCount` in it only adds
/// to [`Row::count`].
pub struct Region {
    pub func: Function,
    /// The trailing zeros of each uniform parameter.
    pub aligns: Vec<u32>,
    pub gangs: Gangs,
    /// A hint that blocks have a single row: the kernel reads only `threadIdx.x`.
    pub is_flat: bool,
}

/// How threads may be grouped.
#[derive(Clone, Copy, PartialEq)]
pub enum Gangs {
    /// In any way. Rows start at `threadIdx.x == 0`, and all of their threads run.
    Rows,
    /// Rows are whole warps, and each warp must be one gang.
    Warps,
    /// Rows start anywhere, and have a mask.
    Spans,
}

/// Consecutive threads of one row of the block.
pub struct Row<'a> {
    /// The first one's `threadIdx` and rank.
    pub index: [Value; 3],
    pub rank: Value,
    pub length: Value,
    /// With `Gangs::Spans`, a bit for each thread that runs.
    pub threads: Option<Value>,
    /// The values of the region's uniform parameters.
    pub inputs: &'a [Value],
    /// The address of the `i32` that a `BarrierCount` adds to.
    pub count: Option<Value>,
}

/// One thread of a row, or the first of a gang.
struct Thread<'a> {
    index: [Value; 3],
    rank: Value,
    /// The values of all of the region's parameters.
    inputs: &'a [Value],
    count: Option<Value>,
}

impl Thread<'_> {
    fn special(&self, op: Op) -> Option<Value> {
        match op {
            Op::Special(Special::ThreadIdx(axis)) => Some(self.index[axis as usize]),
            Op::Special(Special::ThreadRank) => Some(self.rank),
            _ => None,
        }
    }

    fn add_to_count(&self, b: &mut Builder, amount: Value) -> Value {
        let address = self.count.expect("a region that counts has a counter");
        let count = b.load(Type::I32, address);
        let count = b.add(count, amount);
        b.store(address, count);
        count
    }
}

/// Whether `inst` runs code that may ask which thread called it.
fn calls_out(module: &Module, func: &Function, inst: Value) -> bool {
    matches!(func[inst].op, Op::Call(_) | Op::CallIndirect) && module.has_effect(func, inst)
}

/// Sets `abi::Frame::thread`.
fn announce(b: &mut Builder, index: [Value; 3]) {
    let frame = b.special(Special::Frame);
    for (axis, value) in index.into_iter().enumerate() {
        let address = b.offset(frame, (offset_of!(abi::Frame, thread) + 4 * axis) as u64);
        b.store(address, value);
    }
}

/// A region in structured form, with all that widening it needs to know.
struct Body {
    func: Function,
    lanes: u8,
    is_warp: bool,
    structure: Structure,
    control: Control,
    shapes: Shapes,
    guesses: Guesses,
    used: EntitySet<Value>,
    /// The accesses that prefetch, and by how many elements.
    prefetching: EntitySet<Value>,
    lookahead: u64,
}

impl Body {
    fn new(module: &Module, mut func: Function, among: Among, params: &[Shape], is_flat: bool) -> Body {
        let structure = structure(&mut func);
        let control = Control::new(&func);
        let shapes = Shapes::new(module, &func, &control, among, params);
        let guesses = Guesses::new(&func, &control.cfg, &shapes);
        let mut used = EntitySet::with_capacity(func.values.len());
        for &block in &control.cfg.order {
            used.extend(func[block].insts.iter().flat_map(|&inst| func[inst].args.iter().copied()));
            used.extend(func[block].terminator.uses());
        }
        let (prefetching, lookahead) = (prefetch::choose(&func, &control), prefetch::distance(is_flat));
        Body {
            prefetching,
            lookahead,
            func,
            lanes: among.lanes(),
            is_warp: among == Among::Warp,
            structure,
            control,
            shapes,
            guesses,
            used,
        }
    }
}

/// How a region's thread loop will be built.
pub struct ThreadLoop<'m> {
    module: &'m Module,
    region: Region,
    guards: Guards,
    form: Form,
    /// Whether to treat the whole block as one row.
    pub crosses_rows: bool,
    /// For `--remarks`.
    pub remark: String,
}

enum Form {
    Scalar,
    Warps(Box<Body>),
    /// `passed` is the region without its guards, if it has any.
    Gangs {
        body: Box<Body>,
        passed: Option<Box<Body>>,
    },
}

impl<'m> ThreadLoop<'m> {
    /// `register_lanes` is 1 for scalar code.
    pub fn plan(module: &'m Module, mut region: Region, register_lanes: u8) -> ThreadLoop<'m> {
        let is_flat = region.is_flat;
        let lane = Shape::Affine { stride: 1, align: 64 };
        let uniform = region.aligns.iter().map(|&align| Shape::Affine { stride: 0, align });
        let params: Vec<_> = [lane].into_iter().chain(uniform).collect();

        // Two registers a value hide latency, but more than 16 lanes would overhang the rows of many 2-D blocks.
        let (widest, func) = (2 * register_lanes, &region.func);
        let may_cross = region.gangs == Gangs::Rows && !func.insts().any(|inst| calls_out(module, func, inst));
        let mut crosses_rows = may_cross && !Axis::ALL.into_iter().any(|axis| across_rows::reads_axis(func, axis));
        if may_cross && !crosses_rows && !is_flat && widest > 16 && across_rows::has_loop(func) {
            let by_rank = across_rows::by_rank(func);
            let among = Among::Gang { lanes: widest, aligned: true };
            if across_rows::computes_in_loops(&Body::new(module, by_rank.clone(), among, &params, is_flat)) {
                (region.func, crosses_rows) = (by_rank, true);
            }
        }
        let lanes = if crosses_rows || is_flat && region.gangs == Gangs::Rows { widest } else { widest.min(16) };

        let guards = match region.gangs {
            Gangs::Spans => Guards::default(),
            Gangs::Rows | Gangs::Warps => Guards::find(module, &region.func, &params),
        };
        let (form, mut remark) = choose_form(module, &region, &guards, &params, register_lanes, lanes);
        if crosses_rows && !is_flat {
            remark += "; across rows";
        }
        if !guards.is_empty() {
            remark += "; narrowed to its guard";
        }
        ThreadLoop { module, region, guards, form, crosses_rows, remark }
    }

    /// Emits the loop over one row, and leaves the builder after it.
    pub fn emit(&self, b: &mut Builder, row: &Row) {
        let zero = b.i32(0);
        let inputs: Vec<_> = [zero].iter().chain(row.inputs).copied().collect();
        let thread = |b: &mut Builder, offset: Value| {
            let [x, y, z] = row.index;
            Thread { index: [b.add(x, offset), y, z], rank: b.add(row.rank, offset), inputs: &inputs, count: row.count }
        };
        let first = thread(b, zero);
        let passing = self.guards.passing(b, &mut Copier::new(&self.region.func, &first), row.length);

        match &self.form {
            Form::Scalar => {
                let one = b.i32(1);
                count_up(b, passing.start, passing.end, one, |b, offset| {
                    let thread = thread(b, offset);
                    let runs = row.threads.map(|threads| select_bits(b, threads, offset, one));
                    if_any(b, runs, |b| Copier::new(&self.region.func, &thread).run(self.module, b));
                });
            }
            Form::Warps(body) => {
                let (start, step) = (b.binary_imm(Binary::And, passing.start, !31), b.i32(body.lanes.into()));
                count_up(b, start, passing.end, step, |b, offset| {
                    let thread = thread(b, offset);
                    widen::widen(b, self.module, body, &thread, None);
                });
            }
            Form::Gangs { body, passed } => {
                let (lanes, one) = (b.i32(body.lanes.into()), b.i32(1));
                let mut is_regular = b.bool(true);
                for body in [body].into_iter().chain(passed) {
                    let holds = test_assumptions(b, body, &first);
                    is_regular = b.and(is_regular, holds);
                }
                let mut start = passing.start;
                if row.threads.is_none() {
                    let allowed = b.and(is_regular, passing.exact);
                    let end = b.binary_imm(Binary::Sub, passing.end, u64::from(body.lanes) - 1);
                    let end = b.select(allowed, end, zero);
                    start = count_up(b, start, end, lanes, |b, offset| {
                        let thread = thread(b, offset);
                        widen::widen(b, self.module, passed.as_ref().unwrap_or(body), &thread, None);
                    });
                }
                let step = b.select(is_regular, lanes, one);
                count_up(b, start, passing.end, step, |b, offset| {
                    let thread = thread(b, offset);
                    let left = b.sub(passing.end, offset);
                    let width = b.binary(Binary::SMin, left, step);
                    let threads = row.threads.unwrap_or_else(|| b.i32(u32::MAX));
                    let bits = select_bits(b, threads, if row.threads.is_some() { offset } else { zero }, width);
                    if_any(b, row.threads.and(Some(bits)), |b| {
                        let mask = b.push(Op::BitsToMask, Type::BOOL.with_lanes(body.lanes), &[bits]);
                        widen::widen(b, self.module, body, &thread, Some(mask));
                    });
                });
            }
        }
    }
}

fn choose_form(
    module: &Module,
    region: &Region,
    guards: &Guards,
    params: &[Shape],
    register_lanes: u8,
    lanes: u8,
) -> (Form, String) {
    let is_warps = region.gangs == Gangs::Warps;
    if register_lanes == 1 {
        return (Form::Scalar, "scalar: vector code is off".into());
    }
    if guards.single_out() && !is_warps {
        return (Form::Scalar, "scalar: one thread of a row runs".into());
    }
    let aligned = region.gangs == Gangs::Rows && !guards.move_start();
    let among = if is_warps { Among::Warp } else { Among::Gang { lanes, aligned } };
    let body = Box::new(Body::new(module, region.func.clone(), among, params, region.is_flat));
    let estimate = cost::estimate(&body, register_lanes);
    let accesses = format!(
        "accesses: {} contiguous, {} uniform, {} scattered; {} lane by lane; {} divergent branches",
        estimate.contiguous, estimate.uniform, estimate.scattered, estimate.lane_by_lane, estimate.divergent_branches
    );
    if estimate.vector > estimate.scalar && !is_warps {
        return (Form::Scalar, format!("scalar: bound by what lanes do one at a time ({accesses})"));
    }
    let remark =
        format!("vector, {} lanes of {}-bit registers ({accesses})", body.lanes, 32 * u32::from(register_lanes));
    if is_warps {
        return (Form::Warps(body), remark);
    }
    let passed = (!guards.is_empty()).then(|| {
        Box::new(Body::new(module, guards.assume_passed(module, &region.func), among, params, region.is_flat))
    });
    (Form::Gangs { body, passed }, remark)
}

/// Tests that what `body` assumes not to wrap does not, in any row that starts at `first`.
fn test_assumptions(b: &mut Builder, body: &Body, first: &Thread) -> Value {
    let mut copier = Copier::new(&body.func, first);
    let mut holds = b.bool(true);
    for assumption in &body.shapes.assumptions {
        let step = body.shapes.steps.of(assumption.value).expect("only what steps along the row is assumed");
        let base = copier.evaluate(b, assumption.value);
        let fits = address::fits_span(b, base, i64::from(step) * (abi::MAX_THREADS as i64 - 1), assumption.signed);
        holds = b.and(holds, fits);
    }
    holds
}

/// `for (at = start; at < end; at += step) body(at)`. Gives the final `at`.
pub fn count_up(
    b: &mut Builder,
    start: Value,
    end: Value,
    step: Value,
    body: impl FnOnce(&mut Builder, Value),
) -> Value {
    let (top, after) = (b.add_block(&[Type::I32]), b.add_block(&[Type::I32]));
    let test = |b: &mut Builder, at: Value| {
        let more = b.compare(Compare::SLt, at, end);
        b.branch(more, Edge::new(top, &[at]), Edge::new(after, &[at]));
    };
    test(b, start);
    b.block = top;
    let at = b.param(0);
    body(b, at);
    let next = b.push_flagged(Op::Binary(Binary::Add), Type::I32, &[at, step], Flags::NO_SIGNED_WRAP);
    test(b, next);
    b.block = after;
    b.param(0)
}

/// The `width` bits from bit `from` on. `from` is below 32, and `width` from 1 to 32.
fn select_bits(b: &mut Builder, bits: Value, from: Value, width: Value) -> Value {
    let shift_down =
        |b: &mut Builder, bits, by| b.push_flagged(Op::Binary(Binary::LShr), Type::I32, &[bits, by], Flags::IN_RANGE);
    let (ones, all) = (b.i32(u32::MAX), b.i32(32));
    let spare = b.sub(all, width);
    let (bits, kept) = (shift_down(b, bits, from), shift_down(b, ones, spare));
    b.and(bits, kept)
}

/// Runs `body` unless there are `bits` and none is set.
fn if_any(b: &mut Builder, bits: Option<Value>, body: impl FnOnce(&mut Builder)) {
    let Some(bits) = bits else { return body(b) };
    let any = b.compare_imm(Compare::Ne, bits, 0);
    b.if_then(any, body);
}

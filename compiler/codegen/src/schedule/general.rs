//! The general scheduler: each thread is a coroutine, and the runtime says which threads run which
//! region next.
//!
//! ```text
//!                       loop {
//! A                         switch schedule_next() {
//! x = shuffle(v)   =>           0: for chosen tid { A; value[tid] = v; resume[tid] = 1 }
//! B                             1: for chosen tid { x = result[tid]; B; resume[tid] = EXITED }
//!                               otherwise: return the outcome
//!                           }
//!                       }
//! ```
//!
//! Every way of waiting ends a region. The thread leaves its operands and its resume point in an
//! `abi::Schedule` in the frame, and the runtime performs the operation.
//!
//! Needs: loops in normal form, and no call of a function that may wait.

use super::context::FormContext;
use super::crossing::Crossings;
use super::frame::{self, FrameLayout};
use super::outline::{Partition, Tracking, outline};
use super::regions::Regions;
use super::slots::Slots;
use super::switch::switch;
use super::{debug, lock_step, private, products};
use crate::analysis::{Control, LoopId, Provenance};
use crate::ir::*;
use crate::vector::{self, Gangs, Redundancy, Row};
use kcc_abi::{self as abi, Schedule, Span, wait};
use rustc_hash::FxHashMap;
use std::mem::offset_of;

/// How and where threads wait at the head of a region.
#[derive(Clone, Copy)]
pub struct WaitPoint {
    /// One of `abi::wait`.
    wait: u32,
    meets_any_barrier: bool,
    loc: Loc,
}

impl WaitPoint {
    /// The head of a region that starts only because paths meet there.
    const NO_WAIT: WaitPoint = WaitPoint {
        wait: wait::READY,
        meets_any_barrier: false,
        loc: Loc::NONE,
    };
}

/// The `abi::ResumePoint`s of one form of a kernel, and the runtime's functions that take them.
pub struct ResumeTable {
    schedule_start: FuncId,
    schedule_next: FuncId,
    variable: GlobalId,
    /// One for each region. Where a form has several schedulers, each has a run of them.
    points: Vec<WaitPoint>,
}

impl ResumeTable {
    pub fn declare(module: &mut Module, kernel_name: &str) -> ResumeTable {
        // The frame, the `abi::Schedule`, the table of resume points and its length.
        let start_params = [Type::I64, Type::I64, Type::I64, Type::I32];
        // The frame and the `abi::Schedule`.
        let next_params = [Type::I64, Type::I64];
        let table_name = format!("{kernel_name}.resume_points");
        let table_align = align_of::<abi::ResumePoint>() as u32;
        let empty_table = Global::new(table_name, Space::Global, 0, table_align);
        ResumeTable {
            schedule_start: module.import(
                "kcc1_schedule_start",
                &start_params,
                Type::VOID,
                Effects::Any,
            ),
            schedule_next: module.import(
                "kcc1_schedule_next",
                &next_params,
                Type::I32,
                Effects::Any,
            ),
            variable: module.globals.push(empty_table),
            points: Vec::new(),
        }
    }

    /// Fills in the table. The C strings that its entries point to follow it.
    pub fn define(self, module: &mut Module) {
        let points = &self.points;
        const ENTRY_SIZE: usize = size_of::<abi::ResumePoint>();
        let mut data = vec![0; points.len() * ENTRY_SIZE];
        let mut relocations = Vec::new();
        for (index, point) in points.iter().enumerate() {
            let entry = index * ENTRY_SIZE;
            let wait_field = entry + offset_of!(abi::ResumePoint, wait);
            data[wait_field..][..size_of::<u32>()].copy_from_slice(&point.wait.to_le_bytes());
            data[entry + offset_of!(abi::ResumePoint, meets_any_barrier)] =
                point.meets_any_barrier.into();
            relocations.push(Relocation {
                offset: (entry + offset_of!(abi::ResumePoint, place)) as u64,
                target: Symbol::Global(self.variable),
                addend: data.len() as i64,
            });
            if point.wait != wait::READY {
                data.extend(module.locations.describe(point.loc).bytes());
            }
            data.push(0);
        }
        let table = &mut module.globals[self.variable];
        table.size = data.len() as u64;
        table.data = data;
        table.relocations = relocations;
        table.read_only = true;
    }
}

/// The offset in the frame of the block's `abi::Schedule`.
#[derive(Clone, Copy)]
struct ScheduleOffset(u64);

impl ScheduleOffset {
    /// The offset in the frame of one of its fields.
    fn field(self, offset: usize) -> u64 {
        self.0 + offset as u64
    }
}

/// What a scheduler runs.
pub struct Threads<'a> {
    /// The code of one thread.
    pub code: Function,
    pub polling_loops: &'a [LoopId],
    /// `Spans`, unless each warp is known to stay together at every wait. It is then one gang, and
    /// performs its own warp operations.
    pub gangs: Gangs,
    /// The kernel's function, if the code has notes for a debugger.
    pub debugged: Option<FuncId>,
}

/// Returns the function that runs one block until it is done or yields.
pub fn schedule(
    cx: &mut FormContext,
    threads: Threads,
    table: &mut ResumeTable,
    layout: &mut FrameLayout,
) -> Function {
    let mut body = Function::new(&[]);
    let b = &mut Builder::at_entry(&mut body);
    let outcome = emit(cx, b, threads, table, layout);
    b.ret(Some(outcome));
    body
}

/// Emits the loop that runs all threads, and returns its `abi::outcome`.
pub fn emit(
    cx: &mut FormContext,
    b: &mut Builder,
    threads: Threads,
    table: &mut ResumeTable,
    layout: &mut FrameLayout,
) -> Value {
    let module = cx.module;
    let state = ScheduleOffset(
        layout.allocate(size_of::<Schedule>() as u64, align_of::<Schedule>() as u64),
    );
    let Threads {
        code: mut kernel,
        polling_loops,
        gangs,
        debugged,
    } = threads;
    let mut waits = split_back_edges(&mut kernel, polling_loops);
    if gangs == Gangs::Spans {
        products::expand(module, &mut kernel, layout);
    }
    waits.extend(split_at_waits(module, &mut kernel, gangs, state));
    let heads = waits.keys().copied().collect_set();
    if let Some(id) = debugged {
        debug::mark_waits(&mut kernel, id, &heads);
    }
    let control = Control::new(&kernel);
    let regions = Regions::new(&control, &heads);
    cx.private_size += private::move_to_frame(&mut kernel, &control, &regions, &[], layout);
    let crossings = Crossings::new(cx, &kernel, &control, &regions, None);
    let partition = Partition {
        kernel: &kernel,
        control: &control,
        regions: &regions,
        crossings: &crossings,
        slots: &Slots::assign(&kernel, &control, &regions, &crossings, layout),
    };
    let first_point = table.points.len();
    for region in regions.all.values() {
        let point = waits.get(&region.head).unwrap_or(&WaitPoint::NO_WAIT);
        table.points.push(*point);
    }

    let dispatcher = emit_dispatcher(b, table, first_point, state);
    let tracking = Tracking::ResumePoints(state.field(offset_of!(Schedule, resume)));
    for (id, case) in regions.all.keys().zip(dispatcher.cases) {
        b.block = case;
        let thread_loop = cx.plan_thread_loop(vector::Region {
            func: outline(module, partition, id, tracking).func,
            aligns: Vec::new(),
            gangs,
            runs_in_spans: true,
            redundancy: Redundancy::default(),
            rows: cx.rows,
            is_strip: false,
        });
        if let Some(thread_loop) = thread_loop {
            for_each_span(b, state, |b, row| thread_loop.emit_row(b, row, &[], None));
        }
        b.jump(dispatcher.header, &[]);
    }
    b.block = dispatcher.stop;
    b.binary_imm(Binary::Sub, dispatcher.next, abi::next::FIRST.into())
}

/// The loop that asks the runtime what to run.
struct Dispatcher {
    header: Block,
    /// An empty basic block for each region, which must end in a jump to `header`.
    cases: Vec<Block>,
    /// The empty basic block after the loop, where `next` is one of `abi::next`.
    stop: Block,
    next: Value,
}

/// Its regions are those of the table's points from `first_point` on.
fn emit_dispatcher(
    b: &mut Builder,
    table: &ResumeTable,
    first_point: usize,
    state: ScheduleOffset,
) -> Dispatcher {
    let region_count = table.points.len() - first_point;
    let frame = b.special(Special::Frame);
    let schedule = b.offset(frame, state.0);

    // A block that has yielded goes on with the state that it left in the frame.
    let resuming = b.offset(frame, offset_of!(abi::Frame, resuming) as u64);
    let zero = b.i32(0);
    let was_resuming = b.load(Type::I32, resuming);
    b.store(resuming, zero);
    let is_new = b.compare(Compare::Eq, was_resuming, zero);
    b.if_then(is_new, |b| {
        let all_points = b.push(Op::GlobalAddr(table.variable), Type::I64, &[]);
        let skipped = first_point * size_of::<abi::ResumePoint>();
        let points = b.offset(all_points, skipped as u64);
        let length = b.i32(region_count as u32);
        let args = [frame, schedule, points, length];
        b.call(table.schedule_start, Type::VOID, &args);
    });

    let header = b.add_block(&[]);
    let stop = b.add_block(&[]);
    b.jump(header, &[]);
    b.block = header;
    let next = b.call(table.schedule_next, Type::I32, &[frame, schedule]);
    let cases: Vec<_> = (0..region_count).map(|_| b.add_block(&[])).collect();
    switch(b, next, &[&cases[..], &[stop]].concat());
    Dispatcher {
        header,
        cases,
        stop,
        next,
    }
}

/// Emits a loop over the `abi::Span`s of threads that the runtime has chosen.
fn for_each_span(b: &mut Builder, state: ScheduleOffset, body: impl FnOnce(&mut Builder, Row)) {
    let frame = b.special(Special::Frame);
    let count_address = b.offset(frame, state.field(offset_of!(Schedule, span_count)));
    let count = b.load(Type::I32, count_address);
    let zero = b.i32(0);
    let one = b.i32(1);
    vector::count_up(b, zero, count, one, |b, index| {
        let spans = state.field(offset_of!(Schedule, spans));
        let span = frame::element_address(b, spans, index, size_of::<Span>() as u32);
        let row = load_span(b, span);
        body(b, row);
    });
}

fn load_span(b: &mut Builder, span: Value) -> Row {
    let threads = frame::load_field(b, Type::I32, span, offset_of!(Span, threads));
    let rank = frame::load_field(b, Type::I32, span, offset_of!(Span, rank));
    let index = std::array::from_fn(|axis| {
        let offset = offset_of!(Span, index) + axis * size_of::<u32>();
        frame::load_field(b, Type::I32, span, offset)
    });
    // The row ends with the last thread that is to run.
    let mask_bits = b.i32(u32::BITS);
    let unused_bits = b.unary(Unary::LeadingZeros, threads);
    Row {
        index,
        rank,
        length: b.sub(mask_bits, unused_bits),
        threads: Some(threads),
    }
}

/// Ends a basic block wherever a thread may have to wait. Returns the basic blocks at which threads
/// resume.
fn split_at_waits(
    module: &Module,
    func: &mut Function,
    gangs: Gangs,
    state: ScheduleOffset,
) -> FxHashMap<Block, WaitPoint> {
    let provenance = Provenance::new(module, func);
    let mut waits = FxHashMap::default();
    func.rewrite(|b, inst| {
        let Inst { op, ty, .. } = b.func[inst];
        let wait = match op {
            Op::Barrier => wait::BARRIER,
            Op::BarrierCount => wait::BARRIER_COUNT,
            _ if gangs != Gangs::Spans => return Rewrite::Keep,
            Op::Warp(operation) => warp_wait(operation),
            // A resume point is enough: the runtime runs the earliest one of a warp first.
            _ if lock_step::needs_lock_step(b.func, &provenance, inst) => wait::READY,
            _ => return Rewrite::Keep,
        };
        if op.is_collective() {
            store_operands(b, inst, state);
        }
        let resume = b.add_block(&[]);
        b.jump(resume, &[]);
        b.block = resume;
        let point = WaitPoint {
            wait,
            meets_any_barrier: b.func[inst].flags.contains(Flags::MEETS_ANY_BARRIER),
            loc: b.loc,
        };
        waits.insert(resume, point);

        if !op.is_collective() {
            Rewrite::Keep
        } else if ty == Type::VOID {
            Rewrite::Remove
        } else {
            let results = state.field(offset_of!(Schedule, result));
            Rewrite::Replace(frame::load_slot(b, results, ty))
        }
    });
    waits
}

/// Puts a resume point on the back edge of each polling loop, so that other threads can run between
/// its iterations.
fn split_back_edges(func: &mut Function, polling_loops: &[LoopId]) -> FxHashMap<Block, WaitPoint> {
    let Control { cfg, loops, .. } = Control::new(func);
    let mut waits = FxHashMap::default();
    for &id in polling_loops {
        let header = loops.all[id].header;
        let first_inst = func[header].insts.first();
        let point = WaitPoint {
            wait: wait::POLL,
            meets_any_barrier: false,
            loc: first_inst.map_or(Loc::NONE, |&inst| func[inst].loc),
        };
        for &(from, index) in cfg.incoming(header) {
            if loops.contains(id, from) {
                waits.insert(func.split_edge(from, index), point);
            }
        }
    }
    waits
}

/// Stores the operands of a barrier or a warp operation where the runtime expects them.
fn store_operands(b: &mut Builder, collective: Value, state: ScheduleOffset) {
    let Inst { op, mut args, .. } = b.func[collective].clone();
    if op == Op::Warp(Warp::CountAccess) {
        let high = b.binary_imm(Binary::LShr, args[1], u32::BITS.into());
        args[1] = b.convert(Convert::Truncate, Type::I32, args[1]);
        args.push(b.convert(Convert::Truncate, Type::I32, high));
    }
    let fields: &[usize] = match op {
        Op::BarrierCount => &[offset_of!(Schedule, value)],
        _ => &[
            offset_of!(Schedule, members),
            offset_of!(Schedule, value),
            offset_of!(Schedule, operand),
        ],
    };
    for (arg, &field) in args.into_iter().zip(fields) {
        frame::store_slot(b, state.field(field), arg);
    }
}

/// The `abi::wait` code of a warp operation.
fn warp_wait(operation: Warp) -> u32 {
    match operation {
        Warp::Sync => wait::WARP_SYNC,
        Warp::Shuffle => wait::SHUFFLE,
        Warp::Ballot => wait::BALLOT,
        Warp::Match => wait::MATCH,
        Warp::ActiveMask => wait::ACTIVE_MASK,
        Warp::CountRun => wait::COUNT_RUN,
        Warp::CountAccess => wait::COUNT_ACCESS,
        Warp::Reduce(Binary::Add) => wait::REDUCE_ADD,
        Warp::Reduce(Binary::SMin) => wait::REDUCE_SMIN,
        Warp::Reduce(Binary::SMax) => wait::REDUCE_SMAX,
        Warp::Reduce(Binary::UMin) => wait::REDUCE_UMIN,
        Warp::Reduce(Binary::UMax) => wait::REDUCE_UMAX,
        Warp::Reduce(Binary::And) => wait::REDUCE_AND,
        Warp::Reduce(Binary::Or) => wait::REDUCE_OR,
        Warp::Reduce(_) => wait::REDUCE_XOR,
        Warp::Product(_) => unreachable!("`products::expand` has removed it"),
    }
}

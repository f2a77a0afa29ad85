//! Compares what `--profile` counts with a plain count in the interpreter.
//!
//! The interpreter runs the kernel with no instrumentation, its threads in random order, and keeps
//! a trace. Threads of a warp have run a basic block *together* if they got there in the same
//! calls, in the same iteration of each loop around it, and after as many barriers. All else is
//! sets and sums.

use super::native::{self, Order};
use super::{Argument, Case, Launch, interpret_traced, loader};
use crate::interpret::{Action, Step, Stop, is_same_object};
use crate::{Result, ensure};
use kcc_codegen::{Options, testing};
use kcc_ir::cfg::{Cfg, Dominators};
use kcc_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};

/// By their names in the runtime's log. A count of 0 is left out.
type Counts = BTreeMap<String, u64>;

/// A trace takes memory, so this is less than the other comparisons allow.
const STEPS: u64 = 2_000_000;

/// How much of a kernel's counts was compared.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Compared {
    All,
    /// Not the requests for memory. Some accesses may be joined into wider ones, or one request
    /// spans shared variables, whose layout is not specified.
    AllButRequests,
    /// It runs too long, its counts depend on the order of its threads, or its threads meet at a
    /// barrier from different places, which CUDA leaves undefined.
    Nothing,
}

pub fn check(case: &Case, options: &Options) -> Result<Compared> {
    let mut module = case.module.clone();
    testing::run_pass("prepare_as_for_gpu", &mut module, options)?;
    let mut expected = Vec::new();
    let mut compared = Compared::All;
    for launch in &case.launches {
        let launch = with_whole_sectors(launch);
        let [Some(first), Some(second)] =
            [count(&module, &launch, 0)?, count(&module, &launch, 1)?]
        else {
            return Ok(Compared::Nothing);
        };
        if first.counts != second.counts {
            return Ok(Compared::Nothing);
        }
        if !first.has_exact_requests {
            compared = Compared::AllButRequests;
        }
        expected.push((launch, first));
    }

    let options = Options {
        profile: true,
        ..options.clone()
    };
    let compiled = testing::compile(case.module.clone(), &options)?;
    let image = loader::Image::load(&compiled.bytes)?;
    for (launch, mut expected) in expected {
        let log = tempfile::NamedTempFile::new()?;
        let name = &case.module.kernels[0].name;
        let buffers = native::run(&image, name, &launch, Order::Default, Some(log.path()))?;
        super::compare(&case.module, &expected.buffers, &buffers)?;
        let mut actual = Counts::new();
        for field in std::fs::read_to_string(log.path())?.trim().split('\t') {
            if let Some((name, count)) = field.split_once('=') {
                add(&mut actual, name, count.parse()?);
            }
        }
        // The first two are sums of others.
        let is_compared = |name: &String, _: &mut u64| {
            let is_request = ["global", "shared", "constant"]
                .iter()
                .any(|it| name.starts_with(it));
            !matches!(&**name, "flops" | "bytes_moved")
                && (!is_request || expected.has_exact_requests)
        };
        actual.retain(is_compared);
        expected.counts.retain(is_compared);
        let [want, got] = [&expected.counts, &actual].map(|counts| format!("{counts:#?}\n"));
        ensure!(
            want == got,
            "the counts differ in the launch {launch}:\n{}",
            crate::files::difference(&want, &got)
        );
    }
    Ok(compared)
}

/// Native buffers end at a page. These also start at a sector, as the interpreter's do.
fn with_whole_sectors(launch: &Launch) -> Launch {
    let round = |&argument: &Argument| match argument {
        Argument::Bits(_) => argument,
        Argument::Zeros(size) => Argument::Zeros(size.next_multiple_of(32)),
        Argument::Noise(size) => Argument::Noise(size.next_multiple_of(32)),
    };
    Launch {
        geometry: launch.geometry,
        arguments: launch.arguments.iter().map(round).collect(),
    }
}

fn add(counts: &mut Counts, name: &str, count: u64) {
    if count != 0 {
        *counts.entry(name.into()).or_default() += count;
    }
}

struct Expected {
    counts: Counts,
    has_exact_requests: bool,
    buffers: super::Buffers,
}

fn count(module: &Module, launch: &Launch, seed: u64) -> Result<Option<Expected>> {
    let mut trace = Some(Vec::new());
    let buffers = match interpret_traced(module, launch, seed, STEPS, &mut trace) {
        Err(Stop::OutOfSteps) => return Ok(None),
        buffers => buffers?,
    };
    let Some(runs) = gather(module, &trace.unwrap_or_default()) else {
        return Ok(None);
    };
    let mut expected = Expected {
        counts: Counts::new(),
        has_exact_requests: true,
        buffers,
    };
    let mut seen = FxHashSet::default();
    for run in runs {
        let func = body(module, run.function);
        count_work(func, &run, &mut expected.counts);
        if seen.insert((run.function, run.block)) {
            expected.has_exact_requests &= !may_join_accesses(func, &run);
        }
        for (&Request { name, width, .. }, addresses) in &run.requests {
            let mut pairs = addresses.values().zip(addresses.values().skip(1));
            let is_in_one_object = pairs.all(|(&a, &b)| is_same_object(a, b));
            expected.has_exact_requests &= name.0 != "shared" || is_in_one_object;
            count_request(name, width, addresses, &mut expected.counts);
        }
    }
    Ok(Some(expected))
}

fn body(module: &Module, function: FuncId) -> &Function {
    let body = module.functions[function].body.as_ref();
    body.expect("it has run")
}

/// Threads that have run a basic block together.
struct Run {
    function: FuncId,
    block: Block,
    threads: u64,
    /// The edges by which they left.
    ways: BTreeSet<usize>,
    /// Each lane's address.
    requests: BTreeMap<Request, BTreeMap<u32, u64>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Request {
    inst: Value,
    /// Its space and its direction.
    name: (&'static str, &'static str),
    /// How far it lies from the first byte that the instruction accesses.
    offset: u64,
    width: u64,
}

/// Where a thread is in one function.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Position {
    function: FuncId,
    block: Block,
    /// The header of each loop around it, with the number of its iteration.
    loops: Vec<(Block, u32)>,
    /// The call that it is in, unless it is the innermost position.
    call: Option<Value>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Progress {
    stack: Vec<Position>,
    /// How many it has passed. One that goes around a barrier does not meet those that wait there.
    barriers: usize,
}

/// The basic blocks of each loop, by its header.
fn loops(func: &Function) -> FxHashMap<Block, FxHashSet<Block>> {
    let cfg = Cfg::new(func);
    let dominators = Dominators::new(&cfg);
    let mut loops = FxHashMap::default();
    for &header in &cfg.order {
        let mut work = Vec::from_iter(cfg.predecessors(header));
        work.retain(|&from| dominators.dominates(header, from));
        while let Some(block) = work.pop() {
            let members = (loops.entry(header)).or_insert_with(|| FxHashSet::from_iter([header]));
            if members.insert(block) {
                work.extend(cfg.predecessors(block));
            }
        }
    }
    loops
}

/// Returns `None` if a barrier is divergent, or if a thread may retry a compare-and-swap. How often
/// it must depends on the order of the threads.
fn gather(module: &Module, trace: &[Step]) -> Option<Vec<Run>> {
    let mut all_loops = FxHashMap::default();
    let mut all_uses = FxHashMap::default();
    let mut threads = FxHashMap::<_, Progress>::default();
    // Where the first thread of a block came to its first barrier, its second, and so on.
    let mut barriers = FxHashMap::default();
    let mut runs = FxHashMap::<_, Run>::default();
    for step in trace {
        let progress = threads.entry((step.block, step.rank)).or_default();
        if let Action::Enter(function, call) = step.action {
            let stack = &mut progress.stack;
            stack.last_mut().into_iter().for_each(|it| it.call = call);
            stack.push(Position {
                function,
                block: body(module, function).entry,
                loops: Vec::new(),
                call: None,
            });
        } else {
            let run = runs.get_mut(&(step.block, step.rank / 32, progress.clone()))?;
            let func = body(module, run.function);
            if matches!(step.action, Action::Leave(_) | Action::Return) {
                let is_barrier =
                    |&&it: &&Value| matches!(func[it].op, Op::Barrier | Op::BarrierCount);
                for &barrier in func[run.block].insts.iter().filter(is_barrier) {
                    let here = (barrier, progress.stack.clone());
                    let first = barriers.entry((step.block, progress.barriers));
                    if *first.or_insert_with(|| here.clone()) != here {
                        return None;
                    }
                    progress.barriers += 1;
                }
            }
            let stack = &mut progress.stack;
            let position = stack.last_mut()?;
            match step.action {
                Action::Leave(way) => {
                    run.ways.insert(way);
                    let loops = all_loops.entry(run.function).or_insert_with(|| loops(func));
                    position.follow(func[position.block].terminator.edges()[way].to, loops);
                }
                Action::Access { inst, .. } => {
                    if matches!(func[inst].op, Op::CompareSwap(_)) && !position.loops.is_empty() {
                        return None;
                    }
                    let uses = all_uses.entry(run.function).or_insert_with(|| uses(func));
                    note_access(func, step, uses.contains(&inst), run);
                    continue;
                }
                _ => {
                    stack.pop();
                    stack.last_mut().into_iter().for_each(|it| it.call = None);
                    continue;
                }
            }
        }
        let Position {
            function, block, ..
        } = *progress.stack.last()?;
        let run = runs.entry((step.block, step.rank / 32, progress.clone()));
        let run = run.or_insert_with(|| Run {
            function,
            block,
            threads: 0,
            ways: BTreeSet::new(),
            requests: BTreeMap::new(),
        });
        run.threads += 1;
    }
    Some(runs.into_values().collect())
}

impl Position {
    fn follow(&mut self, to: Block, loops: &FxHashMap<Block, FxHashSet<Block>>) {
        self.block = to;
        self.loops.retain(|(header, _)| loops[header].contains(&to));
        match self.loops.last_mut() {
            Some((header, iteration)) if *header == to => *iteration += 1,
            _ if loops.contains_key(&to) => self.loops.push((to, 0)),
            _ => {}
        }
    }
}

fn uses(func: &Function) -> FxHashSet<Value> {
    let mut used = FxHashSet::from_iter(func.insts().flat_map(|inst| func[inst].args.clone()));
    for block in func.reverse_postorder() {
        used.extend(func[block].terminator.uses());
    }
    used
}

fn note_access(func: &Function, step: &Step, is_used: bool, run: &mut Run) {
    let Action::Access {
        inst,
        is_store,
        space,
        address,
        size,
    } = step.action
    else {
        return;
    };
    let space = match space {
        Space::Global => "global",
        Space::Shared => "shared",
        Space::Constant => "constant",
        Space::Private => return,
    };
    let plain = if is_store { "store" } else { "load" };
    let (direction, width) = match func[inst].op {
        Op::Load(access) | Op::Store(access) if access.order <= kcc_ir::Order::Cached => {
            (plain, size.min(1 << access.align_log2))
        }
        Op::Load(_) | Op::Store(_) => (plain, size),
        Op::MemCopy { align } | Op::MemSet { align } => {
            let known_size = func.as_const(func[inst].args[2]).unwrap_or(1);
            let fits = |width: &u64| *width <= align.into() && known_size.is_multiple_of(*width);
            (plain, [16, 8, 4, 2].into_iter().find(fits).unwrap_or(1))
        }
        Op::Atomic(op, _) if !is_used && op != Atomic::Exchange && space == "global" => {
            ("reduction", size)
        }
        _ => ("atomic", size),
    };
    for offset in (0..size).step_by(width as usize) {
        let request = Request {
            inst,
            name: (space, direction),
            offset,
            width,
        };
        let addresses = run.requests.entry(request).or_default();
        addresses.insert(step.rank % 32, address + offset);
    }
}

/// Whether two loads or two stores of a run lie closer than some access's promised alignment, or
/// one of them is promised less than its size and another more.
fn may_join_accesses(func: &Function, run: &Run) -> bool {
    let mut accesses = Vec::new();
    for &inst in &func[run.block].insts {
        if let Op::Load(access) | Op::Store(access) = func[inst].op {
            let (mut root, mut offset) = (func[inst].args[0], 0i64);
            while let (Op::PtrAdd, &[inner, step]) = (func[root].op, &func[root].args[..])
                && let Some(step) = func.as_signed(step)
            {
                (root, offset) = (inner, offset.wrapping_add(step));
            }
            accesses.push((inst, root, offset, access));
        }
    }
    accesses.iter().any(|&(inst, root, offset, access)| {
        let mut relatives = accesses.iter().filter(|other| other.1 == root);
        let align = relatives.clone().map(|it| 1u64 << it.3.align_log2).max();
        let align = align.unwrap_or(1).min(16);
        let is_split = 1 << access.align_log2 < u64::from(access.bytes);
        let is_narrow = u64::from(access.bytes) < align;
        (is_split && align > 1 << access.align_log2)
            || relatives.any(|other| {
                let is_alike = (func.ty(other.0) == Type::VOID) == (func.ty(inst) == Type::VOID);
                is_narrow && is_alike && (1..align).contains(&other.2.abs_diff(offset))
            })
    })
}

fn count_work(func: &Function, run: &Run, counts: &mut Counts) {
    let mut operations = 0;
    for inst in func[run.block].insts.iter().map(|&inst| &func[inst]) {
        let precision = if inst.ty == Type::F64 { "fp64" } else { "fp32" };
        let mut float = |name| add(counts, &format!("{precision}_{name}"), run.threads);
        match inst.op {
            Op::Exit => break,
            Op::Binary(Binary::FAdd | Binary::FAddToOdd | Binary::FSub) => float("add"),
            Op::Binary(Binary::FMul) => float("mul"),
            Op::Fma => float("fma"),
            Op::Binary(Binary::FDiv) | Op::Unary(Unary::Sqrt | Unary::Rsqrt) => float("special"),
            Op::Barrier | Op::BarrierCount => add(counts, "barriers", 1),
            Op::Warp(Warp::Product(product)) if product_element(product).is_float() => {
                let depth = match product {
                    kcc_abi::matrix::Product::Tiled(tiled) => 4 * u64::from(tiled.depth),
                    kcc_abi::matrix::Product::Volta(_) => 4,
                };
                let sums = product.registers()[2] as u64 * run.threads;
                add(counts, "tensor_fma", sums * depth);
            }
            _ => {}
        }
        operations += u64::from(!inst.args.is_empty() || inst.op == Op::Barrier);
    }
    if matches!(func[run.block].terminator, Terminator::Branch(..)) && !run.ways.is_empty() {
        operations += 1;
        add(counts, "branches", 1);
        add(counts, "divergent_branches", run.ways.len() as u64 - 1);
    }
    add(counts, "warp_operations", operations);
    add(counts, "thread_operations", operations * run.threads);
}

fn count_request(
    (space, direction): (&str, &str),
    width: u64,
    addresses: &BTreeMap<u32, u64>,
    counts: &mut Counts,
) {
    let mut add = |name, count: usize| {
        add(counts, &format!("{space}_{direction}_{name}"), count as u64);
    };
    let distinct = BTreeSet::from_iter(addresses.values());
    let bytes = BTreeSet::from_iter(addresses.values().flat_map(|&start| start..start + width));
    add("requests", 1);
    add("threads", addresses.len());
    add("bytes", bytes.len());
    if matches!(direction, "atomic" | "reduction") {
        add("collisions", addresses.len() - distinct.len());
    }
    match space {
        "constant" => add("addresses", distinct.len()),
        "global" => {
            let sectors = BTreeSet::from_iter(bytes.iter().map(|byte| byte / 32));
            add("sectors", sectors.len());
            add("least_sectors", bytes.len().div_ceil(32));
        }
        _ => {
            let lanes_together = if distinct.len() == 1 {
                32
            } else {
                (128 / width).min(32) as u32
            };
            let mut groups = BTreeMap::<u32, BTreeSet<u64>>::new();
            for (lane, &start) in addresses {
                let words = groups.entry(lane / lanes_together).or_default();
                words.extend((start..start + width).map(|byte| byte / 4));
            }
            for words in groups.values() {
                let in_bank = |bank| words.iter().filter(|&word| word % 32 == bank).count();
                let passes = (0..32).map(in_bank).max().unwrap_or(1);
                add("passes", passes);
                add("conflicts", passes - 1);
            }
        }
    }
}

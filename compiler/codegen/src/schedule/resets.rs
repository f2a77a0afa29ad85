//! Lets all threads read a flag before one of them resets it.
//!
//! ```text
//! barrier                                barrier
//! seen = *flag                           seen = *flag
//! ...                               =>   barrier
//! if threadIdx.x == 0 { *flag = 0 }      ...
//! ```
//!
//! This is a data race, but a GPU's warps leave a barrier together, and have all read the flag long
//! before the first is done. Thread loops are the other extreme: thread 0 finishes before thread 32
//! starts. The start of the kernel counts as a barrier.
//!
//! No race-free program can tell, since the new barrier stands only where every thread arrives
//! without waiting for another.
//!
//! Needs: loops in normal, closed form.
//! Keeps: the control-flow graph.

use crate::analysis::{Among, Budget, Control, Shape, Shapes, Threads, split_offset};
use crate::ir::*;
use crate::opt::edit::position_in;
use rustc_hash::FxHashSet;

/// An address, as [`split_offset`] gives it.
type Address = (Root, i64);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Root {
    /// Each basic block may have its own instruction for these.
    Variable(GlobalId),
    Param(u32),
    Other(Value),
}

pub fn read_first(module: &Module, func: &mut Function, control: &Control) {
    let mut loads = loads_before_resets(func, control);
    if loads.is_empty() {
        return;
    }
    let shapes = Shapes::new(module, func, control, Among::Block, &[Shape::Varying]);
    let blocks = control.cfg.order.iter().copied();
    let parted = control.parted_by(func, blocks.filter(|&block| shapes.diverges(block)));
    loads.retain(|&(block, load)| !parted.contains(block) && shapes.of(load).is_uniform());
    loads.retain(|&(block, load)| follows_barrier(module, func, control, block, load));

    // One barrier serves all the loads of a basic block that stand between the same two others.
    let mut served = FxHashSet::<Value>::default();
    for &(block, load) in loads.iter().rev() {
        if served.contains(&load) {
            continue;
        }
        let position = position_in(func, block, load);
        let earlier = func[block].insts[..position].iter().rev();
        served.extend(earlier.take_while(|&&inst| func[inst].op != Op::Barrier));
        let barrier = func.create(Op::Barrier, Type::VOID, &[], func[load].loc);
        func[block].insts.insert(position + 1, barrier);
    }
}

/// The loads after which one thread may write the same address with no barrier between.
fn loads_before_resets(func: &Function, control: &Control) -> Vec<(Block, Value)> {
    let threads = Threads::reaching(func, &control.cfg);
    let is_for_one = |block: Block| matches!(threads[block], Threads::One(_));
    let insts = || {
        let blocks = control.cfg.order.iter();
        blocks.flat_map(|&block| func[block].insts.iter().map(move |&inst| (block, inst)))
    };
    let is_write = |inst: Value| {
        matches!(
            func[inst].op,
            Op::Store(_) | Op::Atomic(..) | Op::CompareSwap(_)
        )
    };
    let resets = insts().filter(|&(block, inst)| is_for_one(block) && is_write(inst));
    let resets = FxHashSet::from_iter(resets.map(|(_, inst)| inst));
    let flags = FxHashSet::from_iter(resets.iter().map(|&inst| address_of(func, inst)));

    let mut budget = Budget::new(func);
    let mut loads = Vec::new();
    for (block, load) in insts() {
        if !func[load].op.is_plain_load() || is_for_one(block) {
            continue;
        }
        let flag = address_of(func, load);
        let is_reset = |inst| resets.contains(&inst) && address_of(func, inst) == flag;
        if flags.contains(&flag) && reaches(func, block, load, is_reset, &mut budget) {
            loads.push((block, load));
        }
    }
    loads
}

fn address_of(func: &Function, access: Value) -> Address {
    let (root, offset) = split_offset(func, func[access].args[0]);
    let root = match func[root].op {
        Op::GlobalAddr(variable) => Root::Variable(variable),
        Op::Param { offset, .. } => Root::Param(offset),
        _ => Root::Other(root),
    };
    (root, offset)
}

/// Whether a thread can get from `start`, in `home`, to a goal without passing a barrier.
fn reaches(
    func: &Function,
    home: Block,
    start: Value,
    is_goal: impl Fn(Value) -> bool,
    budget: &mut Budget,
) -> bool {
    let mut seen = FxHashSet::default();
    let mut work = vec![(home, position_in(func, home, start))];
    while let Some((block, position)) = work.pop() {
        let insts = &func[block].insts[position..];
        if budget.spend(1 + insts.len()).is_none() {
            return false;
        }
        match insts
            .iter()
            .find(|&&inst| func[inst].op == Op::Barrier || is_goal(inst))
        {
            Some(&inst) if is_goal(inst) => return true,
            Some(_) => {}
            None => {
                let successors = func[block].terminator.successors();
                work.extend(successors.filter(|&to| seen.insert(to)).map(|to| (to, 0)));
            }
        }
    }
    false
}

/// Whether every way to `load` is a short one from a barrier or from the start, on which no thread
/// can wait for another.
fn follows_barrier(
    module: &Module,
    func: &Function,
    control: &Control,
    home: Block,
    load: Value,
) -> bool {
    /// After more basic blocks than this, a GPU's warps have drifted apart too.
    const MAX_BLOCKS: usize = 32;
    let may_wait =
        |inst: Value| matches!(func[inst].op, Op::Warp(_)) || module.calls_device_code(func, inst);
    let mut seen = FxHashSet::default();
    let mut work = vec![(home, position_in(func, home, load))];
    while let Some((block, end)) = work.pop() {
        let mut earlier = func[block].insts[..end].iter();
        match earlier.rfind(|&&inst| func[inst].op == Op::Barrier || may_wait(inst)) {
            Some(&inst) if may_wait(inst) => return false,
            Some(_) => continue,
            None => {}
        }
        for from in control.cfg.predecessors(block) {
            let is_back_edge = control.dominators.dominates(block, from);
            let has_barrier = func[from]
                .insts
                .iter()
                .any(|&it| func[it].op == Op::Barrier);
            if (is_back_edge && !has_barrier) || seen.len() > MAX_BLOCKS {
                return false;
            }
            if seen.insert(from) {
                work.push((from, func[from].insts.len()));
            }
        }
    }
    true
}

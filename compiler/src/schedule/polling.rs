//! Finds the loops in which a thread may wait for another by reading atomic or volatile memory.
//!
//! Such a loop must let other threads run. To miss one is to hang, and to see one too many costs only speed.

use crate::analysis::{Control, LoopId, Provenance};
use crate::ir::*;
use rustc_hash::FxHashSet;

/// Needs loops in normal form.
pub fn polling_loops(func: &Function, control: &Control, provenance: &Provenance) -> Vec<LoopId> {
    control.loops.all.keys().filter(|&id| polls(func, control, provenance, id)).collect()
}

/// Whether what the loop reads from other threads decides when it ends.
fn polls(func: &Function, control: &Control, provenance: &Provenance, id: LoopId) -> bool {
    let Control { cfg, dominators, loops, .. } = control;
    let data = &loops.all[id];
    let insts = || data.blocks.iter().flat_map(|&block| &func[block].insts).copied();
    let has_fence = insts().any(|inst| matches!(func[inst].op, Op::Fence(_)));
    let has_barrier = insts().any(|inst| func[inst].op.is_collective());
    let atomics = insts().filter(|&inst| matches!(func[inst].op, Op::Atomic(..) | Op::CompareSwap(_)));
    let atomics: Vec<_> = atomics.collect();
    let observes = |inst: Value| {
        let Inst { op, ref args, .. } = func[inst];
        match op {
            Op::Load(_) if provenance.space(args[0]) == Some(Space::Private) => false,
            Op::Load(access) => access.order > Order::Plain || has_fence && access.order == Order::Plain,
            // Drawing a ticket is progress, unless the loop also gives it back.
            Op::Atomic(Atomic::Add | Atomic::Increment, _) if func.as_const(args[1]).is_some_and(|n| n != 0) => {
                atomics.iter().any(|&other| other != inst && func[other].args[0] == args[0])
            }
            Op::Atomic(..) => true,
            Op::CompareSwap(_) => !is_retry(func, control, id, inst),
            _ => false,
        }
    };
    let mut tainted: FxHashSet<_> = insts().filter(|&inst| observes(inst)).collect();
    let exits: Vec<_> = loops.exits(func, id).map(|(from, _)| from).collect();
    if exits.is_empty() {
        return !tainted.is_empty();
    }

    // The earliest branch that depends on what was read, and whether that has reached memory that the loop reads back.
    let (mut first_branch, mut in_memory) = (u32::MAX, false);
    let mut known = (0, first_branch, in_memory);
    while std::mem::replace(&mut known, (tainted.len(), first_branch, in_memory)) != known {
        for &block in &data.blocks {
            let is_controlled = cfg.position(block) > first_branch;
            for (index, &param) in func[block].params.iter().enumerate() {
                if is_controlled && cfg.incoming(block).len() > 1 && loops.headed_by(block).is_none()
                    || cfg.arguments(func, block, index).any(|arg| tainted.contains(&arg))
                {
                    tainted.insert(param);
                }
            }
            for &inst in &func[block].insts {
                let Inst { op, ref args, .. } = func[inst];
                let is_read_back = op.access().is_some()
                    && provenance.space(args[0]).is_none_or(|space| has_barrier || space != Space::Global);
                let depends = args.iter().any(|arg| tainted.contains(arg));
                in_memory |= is_read_back && !matches!(op, Op::Load(_)) && (depends || is_controlled);
                if depends || in_memory && is_read_back {
                    tainted.insert(inst);
                }
            }
            if func[block].terminator.operand().is_some_and(|condition| tainted.contains(&condition)) {
                first_branch = first_branch.min(cfg.position(block));
            }
        }
    }
    let is_tainted =
        |exit: Block| func[exit].terminator.operand().is_some_and(|condition| tainted.contains(&condition));
    exits.iter().any(|&exit| {
        is_tainted(exit) || cfg.position(exit) > first_branch && !dominators.dominates(exit, data.latches[0])
    })
}

/// Whether a compare-and-swap expects what it last saw, and the loop ends once it succeeds. Then it only fails when
/// another thread has made progress.
fn is_retry(func: &Function, control: &Control, id: LoopId, swap: Value) -> bool {
    let bits = |mut value: Value| {
        while func[value].op == Op::Convert(Convert::Bitcast) {
            value = func[value].args[0];
        }
        value
    };
    let data = &control.loops.all[id];
    let expected = bits(func[swap].args[1]);
    let carried = func[data.header].params.iter().position(|&param| param == expected);
    let tests_success = |(from, index): (Block, usize)| {
        func[from].terminator.operand().is_some_and(|condition| {
            let Inst { op, ref args, .. } = func[condition];
            matches!((op, index), (Op::Compare(Compare::Eq | Compare::FEq), 0) | (Op::Compare(Compare::Ne), 1))
                && [[swap, expected], [expected, swap]].contains(&[bits(args[0]), bits(args[1])])
        })
    };
    carried.is_some_and(|index| control.cfg.arguments(func, data.header, index).any(|arg| bits(arg) == swap))
        && control
            .loops
            .exits(func, id)
            .any(|exit| tests_success(exit) && control.dominators.dominates(exit.0, data.latches[0]))
}

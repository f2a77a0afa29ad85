//! Finds code in which every row of a block, or every thread of a row, would do the same work, so
//! that only the first need run.
//!
//! ```text
//! for y { for x { sum[x] += a[x] } }   =>   for x { sum[x] += a[x] }
//! ```
//!
//! This is a best effort for racy programs, not an optimization. Such a kernel was written for
//! fewer threads than it is launched with. They race with each other, yet on a GPU they stay close
//! enough in step for the addition to count once. Running one gives exactly the result of running
//! all in lock step, which is a legal order, so no race-free program can tell.
//!
//! Needs: nothing tells the threads apart, and nothing counts how many of them run.

use crate::ir::*;
use crate::vector::{self, Redundancy};

/// `func` is a kernel or one of its regions.
pub fn find(module: &Module, func: &Function) -> Redundancy {
    if func
        .insts()
        .any(|inst| needs_every_thread(module, func, inst))
    {
        return Redundancy::default();
    }
    let reads = |axis| vector::reads_axis(func, axis);
    Redundancy {
        of_rows: !reads(Axis::Y) && !reads(Axis::Z),
        within_rows: !reads(Axis::X),
    }
}

/// Whether `inst` can tell all threads of a block apart, or shows how many of them run it.
fn needs_every_thread(module: &Module, func: &Function, inst: Value) -> bool {
    match func[inst].op {
        Op::Special(Special::ThreadRank) => true,
        Op::Load(access) | Op::Store(access) => access.order > Order::Plain,
        // A callee with a body may read the thread's index.
        Op::Call(callee) => {
            !module.functions[callee].pure || module.functions[callee].body.is_some()
        }
        Op::Barrier | Op::MemCopy { .. } | Op::MemSet { .. } | Op::Trap(_) | Op::Exit => false,
        _ => module.has_visible_effect(func, inst),
    }
}

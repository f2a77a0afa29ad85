//! Finds kernels in which every row of a block would do the same work, so that only the first need run.
//!
//! Such a kernel was written for one row and launched with several. Threads with one `threadIdx.x` race with each
//! other, yet on a GPU they keep close enough in step for `x[i] += y` to count once. One row gives exactly the result
//! of all rows in lock step.
//!
//! Needs: nothing tells the rows apart, and nothing counts how many threads do a thing.

use crate::ir::*;

pub fn rows_are_twins(module: &Module, func: &Function) -> bool {
    func.insts().all(|inst| match func[inst].op {
        Op::Special(Special::ThreadIdx(Axis::Y | Axis::Z) | Special::ThreadRank) => false,
        Op::Load(access) | Op::Store(access) => access.order <= Order::Plain,
        Op::Call(callee) => module.functions[callee].pure && module.functions[callee].body.is_none(),
        Op::Barrier | Op::MemCopy { .. } | Op::MemSet { .. } | Op::Trap(_) | Op::Exit => true,
        _ => !module.has_effect(func, inst),
    })
}

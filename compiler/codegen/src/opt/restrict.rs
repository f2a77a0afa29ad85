//! Ends the promise of `__restrict__` in a kernel whose threads synchronize.
//!
//! Two restricted parameters may name one buffer if barriers keep their accesses apart. Before
//! scheduling, a barrier stops every pass that moves an access. Afterwards it is the end of a loop,
//! which stops none.

use crate::ir::{Flags, Function, Module, Op, Order};

pub fn forget_restrict(module: &Module, func: &mut Function) {
    let synchronizes = func.insts().any(|inst| match func[inst].op {
        Op::Store(access) => access.order > Order::Plain,
        Op::MemCopy { .. } | Op::MemSet { .. } | Op::Trap(_) | Op::Exit => false,
        _ => module.has_visible_effect(func, inst),
    });
    if synchronizes {
        for inst in func.values.values_mut() {
            inst.flags -= Flags::RESTRICT;
        }
    }
}

//! Tells the run-time scheduler how deep in calls a thread is, wherever `--profile` counts.
//!
//! Merging gives all calls of a function one copy of its code. But threads run that code together
//! only if they have made the same call. That holds if the deepest threads of a warp always go
//! first, so each count gets its thread's depth, as [`kcc_abi::profile::DEPTH_SHIFT`] says.

use crate::ir::*;
use kcc_abi::profile::{DEPTH_SHIFT, MAX_DEPTH};

/// An alloca that holds the thread's number of open calls.
#[derive(Clone, Copy)]
pub struct Depth(Value);

impl Depth {
    /// `b` is at the entry of a kernel.
    pub fn new(b: &mut Builder) -> Depth {
        let size = size_of::<u32>() as u32;
        let (variable, zero) = (b.alloca(size, size), b.i32(0));
        b.store(variable, zero);
        Depth(variable)
    }

    pub fn add(self, b: &mut Builder, step: i32) {
        let old = b.load(Type::I32, self.0);
        let new = b.binary_imm(Binary::Add, old, step.cast_unsigned().into());
        b.store(self.0, new);
    }

    pub fn pass_to_counts(self, func: &mut Function) {
        func.rewrite(|b, inst| {
            if b.func[inst].op.is_count() {
                let depth = b.load(Type::I32, self.0);
                let depth = b.binary_imm(Binary::UMin, depth, MAX_DEPTH.into());
                let depth = b.binary_imm(Binary::Shl, depth, DEPTH_SHIFT.into());
                b.func[inst].args[0] = b.binary(Binary::Or, b.func[inst].args[0], depth);
            }
            Rewrite::Keep
        });
    }
}

/// Whether some count of a kernel has a depth, which only the run-time scheduler heeds.
pub fn counts_by_depth(func: &Function) -> bool {
    let mut counts = func.insts().filter(|&inst| func[inst].op.is_count());
    counts.any(|count| func.as_const(func[count].args[0]).is_none())
}

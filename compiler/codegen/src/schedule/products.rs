//! Matrix products under the run-time scheduler, where the threads of a warp are not the lanes of
//! one vector. They leave their operands in the frame, and one of them calls the runtime:
//!
//! ```text
//!                               slots[rank] = c, a, b
//! product(members, a, b, c)     present = ballot(members, true)
//! d = product_result       =>   if lane == lowest(present) { multiply(&slots[first rank]) }
//!                               warp_sync(members)
//!                               d = slots[rank]
//! ```
//!
//! A gang that is a whole warp needs none of this (`vector/emit/product.rs`).

use super::frame::{self, FrameLayout};
use crate::ir::*;
use kcc_abi::matrix::{self, MAX_FACTOR_REGISTERS, MAX_SUM_REGISTERS};
use kcc_abi::{SLOTS, WARP_SIZE};
use rustc_hash::FxHashMap;

const LANE_MASK: u64 = WARP_SIZE as u64 - 1;

pub fn has_any(func: &Function) -> bool {
    func.insts()
        .any(|inst| matches!(func[inst].op, Op::Warp(Warp::Product(_))))
}

/// Imports the runtime's kernels, if any function has a product.
pub fn declare_kernels(module: &mut Module) {
    if module.bodies().any(has_any) {
        let params = [Type::I32, Type::I64, Type::I64, Type::I64];
        module.import(matrix::PRODUCT, &params, Type::VOID, Effects::Any);
        module.import(
            matrix::PRODUCT_IN_SLOTS,
            &params[..2],
            Type::VOID,
            Effects::Any,
        );
    }
}

/// Keeps: each basic block's start, so that resume points stay where they are.
pub fn expand(module: &Module, func: &mut Function, layout: &mut FrameLayout) {
    let Some(kernel) = module.find_function(matrix::PRODUCT_IN_SLOTS) else {
        return;
    };
    // Products with elements of one size share their slots. A thread that has gone on to the next
    // product then overwrites only results of its own.
    let mut first_arrays = FxHashMap::default();
    let mut array = |ty: Type, register: usize| {
        let array_size = u64::from(ty.bytes()) * SLOTS as u64;
        let first = *first_arrays.entry(ty.bytes()).or_insert_with(|| {
            let registers = MAX_SUM_REGISTERS + 2 * MAX_FACTOR_REGISTERS;
            layout.allocate(array_size * registers as u64, ty.bytes().into())
        });
        first + array_size * register as u64
    };
    func.rewrite(|b, inst| match b.func[inst].op {
        Op::Warp(Warp::Product(product)) => {
            let args = b.func[inst].args.clone();
            let ty = product_element(product);
            let [factor_a, factor_b, sums] = product_operands(product, &args);
            for (register, &value) in [sums, factor_a, factor_b].concat().iter().enumerate() {
                frame::store_slot(b, array(ty, register), value);
            }
            let members = args[0];
            let is_leader = meet(b, members);
            b.if_then(is_leader, |b| {
                let rank = b.special(Special::ThreadRank);
                let first_rank = b.binary_imm(Binary::And, rank, !LANE_MASK);
                let first = frame::element_address(b, array(ty, 0), first_rank, ty.bytes());
                let product = b.i32(product.to_bits());
                b.call(kernel, Type::VOID, &[product, first]);
            });
            b.push(Op::Warp(Warp::Sync), Type::VOID, &[members]);
            Rewrite::Remove
        }
        Op::ProductResult(register) => {
            let ty = b.ty(inst);
            Rewrite::Replace(frame::load_slot(b, array(ty, register.into()), ty))
        }
        _ => Rewrite::Keep,
    });
}

/// Waits for the members, and returns whether this thread is the lowest of them.
fn meet(b: &mut Builder, members: Value) -> Value {
    let everyone = b.bool(true);
    let present = b.push(Op::Warp(Warp::Ballot), Type::I32, &[members, everyone]);
    let lowest = b.unary(Unary::TrailingZeros, present);
    let rank = b.special(Special::ThreadRank);
    let lane = b.binary_imm(Binary::And, rank, LANE_MASK);
    b.compare(Compare::Eq, lane, lowest)
}

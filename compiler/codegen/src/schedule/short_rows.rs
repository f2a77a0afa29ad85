//! Specializes a kernel for blocks whose rows are part of a warp, as in the usual 16 x 16 and 8 x 8,
//! or in 1 x 256. The block is treated as one long row, from which `threadIdx` is computed. For rows
//! of 16:
//!
//! ```text
//! threadIdx.x                                  =>   x % 16
//! threadIdx.y                                  =>   x / 16
//! threadIdx.y * blockDim.x + threadIdx.x       =>   x
//! ```
//!
//! Each warp is then a gang of two pieces (`vector/plan/pieces.rs`), and a branch on the warp's
//! number is uniform.
//!
//! Needs: the block has that shape and a depth of 1.
//! Keeps: the control-flow graph.

use crate::ir::*;
use crate::vector;
use kcc_abi::Frame;
use std::mem::offset_of;

/// Returns the kernel for a block of one row, which has all of the real block's threads.
/// `row_length` is the real `blockDim.x`, a power of two.
pub fn flatten_block(kernel: &Function, row_length: u32) -> Function {
    let mut func = kernel.clone();
    let ranks = func
        .insts()
        .filter(|&inst| is_rank(&func, inst, row_length));
    let ranks = ranks.collect_set();
    func.rewrite(|b, inst| {
        let special = match b.func[inst].op {
            _ if ranks.contains(inst) => return Rewrite::Replace(thread_x(b)),
            Op::Special(special) => special,
            _ => return Rewrite::Keep,
        };
        Rewrite::Replace(match special {
            Special::ThreadIdx(Axis::X) if row_length == 1 => b.i32(0),
            Special::ThreadIdx(Axis::X) => {
                let rank = thread_x(b);
                b.binary_imm(Binary::And, rank, (row_length - 1).into())
            }
            Special::ThreadIdx(Axis::Y) => {
                let rank = thread_x(b);
                b.binary_imm(Binary::LShr, rank, row_length.ilog2().into())
            }
            Special::ThreadIdx(Axis::Z) => b.i32(0),
            Special::BlockDim(Axis::X) => b.i32(row_length),
            Special::BlockDim(Axis::Y) => {
                let threads = b.special(Special::BlockDim(Axis::X));
                b.binary_imm(Binary::LShr, threads, row_length.ilog2().into())
            }
            Special::BlockDim(Axis::Z) => b.i32(1),
            _ => return Rewrite::Keep,
        })
    });
    func
}

/// Makes a part of a flattened kernel right for thread loops over the real rows.
pub fn index_by_rank(region: &mut Function) {
    for inst in region.values.values_mut() {
        if inst.op == Op::Special(Special::ThreadIdx(Axis::X)) {
            inst.op = Op::Special(Special::ThreadRank);
        }
    }
}

/// Makes the scheduled code of a flattened kernel find its one row in the real `blockDim`, and give
/// its callees the real `threadIdx`.
pub fn read_real_shape(module: &Module, body: &mut Function, row_length: u32) {
    body.rewrite(|b, inst| match b.func[inst].op {
        _ if vector::calls_out(module, b.func, inst) => {
            unflatten_published_index(b, row_length);
            Rewrite::Keep
        }
        Op::Special(Special::BlockDim(Axis::X)) => {
            let rows = b.special(Special::BlockDim(Axis::Y));
            Rewrite::Replace(b.binary_imm(Binary::Shl, rows, row_length.ilog2().into()))
        }
        Op::Special(Special::BlockDim(_)) => Rewrite::Replace(b.i32(1)),
        _ => Rewrite::Keep,
    });
}

/// Mends the `threadIdx` in the frame's header. One that is real already stays as it is.
fn unflatten_published_index(b: &mut Builder, row_length: u32) {
    let (frame, shift) = (b.special(Special::Frame), row_length.ilog2().into());
    let x_address = b.offset(frame, offset_of!(Frame, thread) as u64);
    let y_address = b.offset(x_address, size_of::<u32>() as u64);
    let [x, y] = [x_address, y_address].map(|address| b.load(Type::I32, address));
    let (column, rows) = (
        b.binary_imm(Binary::And, x, (row_length - 1).into()),
        b.binary_imm(Binary::LShr, x, shift),
    );
    let row = b.add(y, rows);
    b.store(x_address, column);
    b.store(y_address, row);
}

fn thread_x(b: &mut Builder) -> Value {
    b.special(Special::ThreadIdx(Axis::X))
}

/// A value as `x * threadIdx.x + y * threadIdx.y + constant`, in a block of the form's shape.
#[derive(Clone, Copy, PartialEq, Default)]
struct Linear {
    x: u64,
    y: u64,
    constant: u64,
}

/// Whether `value` is the thread's rank, however the source spells it.
fn is_rank(func: &Function, value: Value, row_length: u32) -> bool {
    /// Enough for `(z * blockDim.y + y) * blockDim.x + x` in any order.
    const MAX_DEPTH: u32 = 5;
    let rank = Linear {
        x: 1,
        y: row_length.into(),
        constant: 0,
    };
    func.ty(value) == Type::I32 && linear(func, value, row_length, MAX_DEPTH) == Some(rank)
}

fn linear(func: &Function, value: Value, row_length: u32, depth: u32) -> Option<Linear> {
    let zero = Linear::default();
    let constant = |constant| Some(Linear { constant, ..zero });
    let operand = |index: usize| {
        linear(
            func,
            func[value].args[index],
            row_length,
            depth.checked_sub(1)?,
        )
    };
    let scale = |Linear { x, y, constant }, factor: u64| Linear {
        x: x.wrapping_mul(factor),
        y: y.wrapping_mul(factor),
        constant: constant.wrapping_mul(factor),
    };
    match func[value].op {
        Op::Const(bits) => constant(bits),
        Op::Special(Special::ThreadIdx(Axis::X)) => Some(Linear { x: 1, ..zero }),
        Op::Special(Special::ThreadIdx(Axis::Y)) => Some(Linear { y: 1, ..zero }),
        Op::Special(Special::ThreadIdx(Axis::Z)) => constant(0),
        Op::Special(Special::BlockDim(Axis::X)) => constant(row_length.into()),
        Op::Binary(Binary::Add) => {
            let (a, b) = (operand(0)?, operand(1)?);
            Some(Linear {
                x: a.x.wrapping_add(b.x),
                y: a.y.wrapping_add(b.y),
                constant: a.constant.wrapping_add(b.constant),
            })
        }
        Op::Binary(Binary::Shl) => {
            let amount = func.as_const(func[value].args[1]).filter(|&by| by < 32)?;
            Some(scale(operand(0)?, 1 << amount))
        }
        Op::Binary(Binary::Mul) => match (operand(0), operand(1)) {
            (Some(factor), _) | (_, Some(factor)) if factor == zero => Some(zero),
            (Some(a), Some(b)) if (b.x, b.y) == (0, 0) => Some(scale(a, b.constant)),
            (Some(a), Some(b)) if (a.x, a.y) == (0, 0) => Some(scale(b, a.constant)),
            _ => None,
        },
        _ => None,
    }
}

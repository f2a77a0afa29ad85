//! Runs gangs along y instead of x, in a kernel that takes its row from `threadIdx.x` and its
//! column from `threadIdx.y`.
//!
//! ```text
//! for y { for x { a[x * w + y] } }   =>   for x { for y { a[x * w + y] } }
//! ```
//!
//! On the left a gang gathers, and on the right it loads one vector. The vectorizer knows only the
//! x axis, so the kernel is scheduled with the two axes exchanged. A second exchange in the
//! scheduled code then makes its thread loops read the right sizes of the block.
//!
//! Needs: nothing depends on which threads are neighbours. There is no warp operation, which the
//! caller checks, no lane index, and no call that could ask for one.
//! Keeps: the control-flow graph.

use super::context::NOMINAL_GANG;
use crate::analysis::{Control, Shape, Shapes};
use crate::ir::*;
use crate::target::Tuning;
use crate::vector;

/// Returns the kernel with x and y exchanged, if that is legal and saves enough gathers and
/// scatters.
pub fn if_profitable(
    module: &Module,
    kernel: &Function,
    control: &Control,
    tuning: &Tuning,
) -> Option<Function> {
    if !vector::reads_axis(kernel, Axis::Y) || depends_on_rank(module, kernel) {
        return None;
    }
    let weight_before = scattered_weight(module, kernel, control);
    if weight_before == 0.0 {
        return None;
    }
    let mut transposed = kernel.clone();
    exchange_axes(&mut transposed);
    let weight_after = scattered_weight(module, &transposed, control);
    (tuning.transpose_gain * weight_after <= weight_before).then_some(transposed)
}

/// Whether more of the accesses to global memory follow `threadIdx.y` alone than follow
/// `threadIdx.x`. A kernel that stores by both is written for rows, whatever it loads: the halo of a
/// stencil, say, or the factors of a row.
pub fn is_led_by_y(module: &Module, kernel: &Function, control: &Control) -> bool {
    let shapes_of = |func| Shapes::new(module, func, control, NOMINAL_GANG, &[Shape::Varying]);
    let mut transposed = kernel.clone();
    exchange_axes(&mut transposed);
    let (along_x, along_y) = (shapes_of(kernel), shapes_of(&transposed));
    let weight = |is_counted: &dyn Fn(Value) -> bool| {
        vector::access_weight(kernel, control, |address, access| {
            !access.in_frame && is_counted(address)
        })
    };
    let stores_by_both = kernel.insts().any(|inst| {
        let Op::Store(access) = kernel[inst].op else {
            return false;
        };
        let address = kernel[inst].args[0];
        !access.in_frame && !along_x.is_uniform(address) && !along_y.is_uniform(address)
    });
    !stores_by_both
        && weight(&|address| along_x.is_uniform(address) && !along_y.is_uniform(address))
            > weight(&|address| !along_x.is_uniform(address))
}

/// Whether some access of `kernel` has lanes that are far apart, with gangs along x.
pub fn walks_across_rows(module: &Module, kernel: &Function, control: &Control) -> bool {
    let shapes = Shapes::new(module, kernel, control, NOMINAL_GANG, &[Shape::Varying]);
    vector::has_far_lanes(kernel, control, &shapes)
}

fn depends_on_rank(module: &Module, kernel: &Function) -> bool {
    kernel.insts().any(|inst| {
        kernel[inst].op == Op::Special(Special::ThreadRank)
            || vector::calls_out(module, kernel, inst)
    })
}

/// How much `func` would gather and scatter with gangs along x.
fn scattered_weight(module: &Module, func: &Function, control: &Control) -> f64 {
    let shapes = Shapes::new(module, func, control, NOMINAL_GANG, &[Shape::Varying]);
    vector::scattered_weight(func, control, &shapes)
}

/// Exchanges x and y of `threadIdx` and `blockDim`.
pub fn exchange_axes(func: &mut Function) {
    for inst in func.values.values_mut() {
        if let Op::Special(Special::ThreadIdx(axis) | Special::BlockDim(axis)) = &mut inst.op {
            *axis = match *axis {
                Axis::X => Axis::Y,
                Axis::Y => Axis::X,
                Axis::Z => Axis::Z,
            };
        }
    }
}

//! Runs a 2-D block column by column: interchanges the loop over its rows with the loop over the
//! gangs of a row.
//!
//! ```text
//! for y { for gang { c[y][x] = a[y] * b[x] } }
//!     =>   for gang { t = b[x]; for y { c[y][x] = a[y] * t } }
//! ```
//!
//! A row is often a single gang. After the interchange the inner loop is the long one, and what
//! depends only on `threadIdx.x` is invariant in it. `opt` hoists such arithmetic. The loads, such
//! as a tile's column in a matrix product, are chosen here, where it is known that no other
//! thread's store can change them without a data race.
//!
//! Needs: threads may run in any order, and the guards bound all rows alike.
//! Keeps: each thread's own order, since only loads that precede its first effect are hoisted.

use super::body::GangBody;
use crate::ir::*;
use cranelift_entity::EntitySet;

/// The parameters, pure values and plain loads that are the same in every row.
pub fn row_invariants(func: &Function) -> EntitySet<Value> {
    let mut invariants = func.params().iter().copied().collect_set();
    for inst in func.insts() {
        let Inst { op, ref args, .. } = func[inst];
        let identifies_row = matches!(
            op,
            Op::Special(Special::ThreadIdx(Axis::Y | Axis::Z) | Special::ThreadRank)
        );
        let has_invariant_operands = args
            .iter()
            .all(|&arg| invariants.contains(arg) || func[arg].op.is_constant());
        if (op.is_pure() || op.is_plain_load()) && !identifies_row && has_invariant_operands {
            invariants.insert(inst);
        }
    }
    invariants
}

/// The instructions to run once for all rows, in order: at most `max_loads` vector loads, and what
/// their addresses depend on.
pub fn hoisted(module: &Module, body: &GangBody, max_loads: usize) -> Vec<Value> {
    let func = &body.func;
    let invariants = row_invariants(func);
    let mut insts = effect_free_prefix(module, body);

    let is_candidate = |&inst: &Value| {
        invariants.contains(inst) && func[inst].op.is_plain_load() && !body.shapes.is_uniform(inst)
    };
    let loads = insts.iter().copied().filter(is_candidate);
    let mut needed = loads.take(max_loads).collect_set();
    for &inst in insts.iter().rev() {
        if needed.contains(inst) {
            needed.extend(func[inst].args.iter().copied());
        }
    }
    insts.retain(|&inst| needed.contains(inst));
    insts
}

/// The instructions that every thread runs before its first branch, loop or effect.
fn effect_free_prefix(module: &Module, body: &GangBody) -> Vec<Value> {
    let func = &body.func;
    let mut prefix = Vec::new();
    let mut block = func.entry;
    loop {
        for &inst in &func[block].insts {
            match func[inst].op {
                Op::Prefetch => {}
                _ if module.has_effect(func, inst) => return prefix,
                _ => prefix.push(inst),
            }
        }
        match &func[block].terminator {
            Terminator::Jump(edge) if !body.structure.is_header(edge.to) => block = edge.to,
            _ => return prefix,
        }
    }
}

//! Joins the two halves of each 16-byte access with a cache operator into one atomic access.
//!
//! ```text
//! low = load.cached.align16 p; high = load.cached p + 8   =>   one call of the runtime
//! ```
//!
//! A GPU moves a `float4` at once, so programs publish a flag and a value together with `__stcg`,
//! and poll them with `__ldcg`. Many more use the same functions to stream data, for which a call
//! in each lane is slow. So the halves are joined only in a module where some loop polls.
//!
//! Needs: loops in normal form. The front end emits the halves in a row, and no pass moves one past
//! the other.
//! Keeps: the control-flow graph.

use super::polling::{self, Observers};
use crate::analysis::{Control, Provenance};
use crate::ir::wide;
use crate::ir::*;
use rustc_hash::FxHashMap;

/// The loads or the stores that make up one 16-byte access.
#[derive(Clone, Copy)]
struct Halves {
    low: Value,
    high: Value,
}

pub fn join_if_any_loop_polls(module: &mut Module, observers: &Observers) {
    let has_halves = module.bodies().any(|func| !find_halves(func).is_empty());
    if !has_halves || !module.bodies().any(|func| polls(module, observers, func)) {
        return;
    }
    for id in module.functions.keys() {
        // The body leaves the module for a while, because joining adds imports to it.
        let body = module.functions[id].body.take();
        if let Some(mut func) = body {
            join(module, &mut func);
            module.functions[id].body = Some(func);
        }
    }
}

fn polls(module: &Module, observers: &Observers, func: &Function) -> bool {
    let control = Control::new(func);
    let provenance = Provenance::new(module, func);
    !polling::polling_loops(module, observers, func, &control, &provenance).is_empty()
}

/// Maps each half of a 16-byte access to the pair that it belongs to.
fn find_halves(func: &Function) -> FxHashMap<Value, Halves> {
    let mut pairs = FxHashMap::default();
    for block in func.reverse_postorder() {
        let mut pending_low = None;
        for &inst in &func[block].insts {
            let Some(access) = func[inst].op.access() else {
                continue;
            };
            if access.order != Order::Cached {
                continue;
            }
            if let Some(low) = pending_low {
                let halves = Halves { low, high: inst };
                pairs.insert(low, halves);
                pairs.insert(inst, halves);
                pending_low = None;
            } else if access == Access::FIRST_HALF {
                pending_low = Some(inst);
            }
        }
    }
    pairs
}

/// A joined load takes the place of its low half, so that it precedes all uses. A joined store
/// takes that of its high half, where both operands are available.
fn join(module: &mut Module, func: &mut Function) {
    let pairs = find_halves(func);
    let mut high_results = FxHashMap::default();
    func.rewrite(|b, inst| {
        let Some(&Halves { low, high }) = pairs.get(&inst) else {
            return Rewrite::Keep;
        };
        let address = b.func[low].args[0];
        match b.func[inst].op {
            Op::Load(access) if inst == low => {
                let [low_result, high_result] = wide::load(module, b, address, access);
                high_results.insert(high, high_result);
                Rewrite::Replace(low_result)
            }
            Op::Load(_) => Rewrite::Replace(high_results[&inst]),
            Op::Store(_) if inst == low => Rewrite::Remove,
            Op::Store(_) => {
                let operands = [b.func[low].args[1], b.func[high].args[1]];
                wide::store(module, b, address, operands);
                Rewrite::Remove
            }
            _ => Rewrite::Keep,
        }
    });
}

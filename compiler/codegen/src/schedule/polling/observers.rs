//! Finds the functions through which a caller can see what other threads do.

use crate::ir::*;
use crate::opt::indirect_calls::address_taken;
use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

/// The imports that are atomic loads.
const OBSERVING_IMPORTS: [&str; 1] = ["kcc1_load_16"];

/// The functions that hold an atomic operation, a volatile load or a fence, or that call such a
/// function.
pub struct Observers {
    functions: EntitySet<FuncId>,
    /// Whether the address of one of them is taken.
    is_any_indirect: bool,
}

impl Observers {
    pub fn find(module: &Module) -> Observers {
        let mut work = Vec::new();
        let mut callers = FxHashMap::<FuncId, Vec<FuncId>>::default();
        let mut indirect_callers = Vec::new();
        for (id, decl) in &module.functions {
            let Some(body) = &decl.body else {
                work.extend(
                    OBSERVING_IMPORTS
                        .contains(&decl.name.as_str())
                        .then_some(id),
                );
                continue;
            };
            for inst in body.insts() {
                match body[inst].op {
                    Op::Call(callee) => callers.entry(callee).or_default().push(id),
                    Op::CallIndirect => indirect_callers.push(id),
                    Op::Atomic(..) | Op::CompareSwap(_) | Op::Fence(_) => work.push(id),
                    Op::Load(access) if access.order > Order::Plain => work.push(id),
                    _ => {}
                }
            }
        }

        let taken = address_taken(module);
        let mut observers = Observers {
            functions: EntitySet::new(),
            is_any_indirect: false,
        };
        while let Some(id) = work.pop() {
            observers.functions.insert(id);
            work.extend(callers.remove(&id).unwrap_or_default());
            if taken.contains(id) {
                observers.is_any_indirect = true;
                work.append(&mut indirect_callers);
            }
        }
        observers
    }

    /// Whether `op` may call one of them.
    pub(super) fn may_observe(&self, op: Op) -> bool {
        match op {
            Op::Call(callee) => self.functions.contains(callee),
            Op::CallIndirect => self.is_any_indirect,
            _ => false,
        }
    }
}

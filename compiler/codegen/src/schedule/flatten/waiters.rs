//! Finds the device functions in which a thread may wait, directly or in a callee.

use crate::analysis::{Control, Provenance};
use crate::ir::*;
use crate::opt::indirect_calls::{address_taken, may_call, promote_call};
use crate::schedule::polling::{Observers, polling_loops};
use crate::schedule::{calls, lock_step};
use cranelift_entity::EntitySet;
use kcc_abi as abi;
use std::collections::BTreeSet;

/// The functions that must be merged into the kernels that call them.
pub struct Waiters {
    all: EntitySet<FuncId>,
    /// Those whose address is taken.
    indirect: Vec<FuncId>,
}

impl Waiters {
    /// Needs loops in normal form.
    pub fn find(module: &Module, observers: &Observers) -> Waiters {
        let device_functions = calls::device_functions(module);
        let address_taken = address_taken(module);
        let mut candidates: Vec<_> = module.functions.keys().collect();
        candidates.retain(|&id| device_functions.contains(id));

        let mut waiters = Waiters {
            all: EntitySet::new(),
            indirect: Vec::new(),
        };
        let mut found = candidates.clone();
        found.retain(|&id| waits_directly(module, observers, calls::body(module, id)));
        // Each round adds the callers of the waiters so far.
        while !found.is_empty() {
            for id in found {
                waiters.all.insert(id);
                if address_taken.contains(id) {
                    waiters.indirect.push(id);
                }
            }
            candidates.retain(|&id| !waiters.all.contains(id));
            found = candidates.clone();
            found.retain(|&id| waiters.may_be_called_by(module, calls::body(module, id)));
        }
        waiters.indirect.sort();
        waiters
    }

    fn may_be_called_by(&self, module: &Module, func: &Function) -> bool {
        func.insts().any(|inst| {
            self.direct_callee(func, inst).is_some()
                || !self.indirect_callees(module, func, inst).is_empty()
        })
    }

    /// The waiter that `inst` calls by name.
    pub(super) fn direct_callee(&self, func: &Function, inst: Value) -> Option<FuncId> {
        match func[inst].op {
            Op::Call(callee) if self.all.contains(callee) => Some(callee),
            _ => None,
        }
    }

    /// The waiters that `func` calls by name.
    pub(super) fn direct_callees(&self, func: &Function) -> BTreeSet<FuncId> {
        func.insts()
            .filter_map(|inst| self.direct_callee(func, inst))
            .collect()
    }

    /// The waiters that `inst` may call through a pointer.
    fn indirect_callees(&self, module: &Module, func: &Function, inst: Value) -> Vec<FuncId> {
        if func[inst].op != Op::CallIndirect {
            return Vec::new();
        }
        let mut callees = self.indirect.clone();
        callees.retain(|&callee| may_call(module, func, inst, callee));
        callees
    }

    /// Replaces the waiters' bodies once the kernels have their copies. Nothing calls them any
    /// more, but their addresses are still compared.
    pub fn replace_with_traps(&self, module: &mut Module) {
        for (id, decl) in module.functions.iter_mut() {
            if self.all.contains(id) {
                let mut stub = Function::new(&decl.signature.params);
                Builder::at_entry(&mut stub).push(Op::Trap(abi::trap::TRAP), Type::VOID, &[]);
                decl.body = Some(stub);
            }
        }
    }

    /// Returns a copy of `func` in which every call of a waiter is direct.
    pub(super) fn devirtualize(&self, module: &Module, func: &Function) -> Function {
        let mut func = func.clone();
        func.rewrite(|b, inst| {
            let callees = self.indirect_callees(module, b.func, inst);
            if callees.is_empty() {
                Rewrite::Keep
            } else {
                promote_call(b, inst, &callees)
            }
        });
        func
    }
}

/// Whether `func` itself needs the scheduler: to wait, or to end its thread.
fn waits_directly(module: &Module, observers: &Observers, func: &Function) -> bool {
    let provenance = Provenance::new(module, func);
    for inst in func.insts() {
        let op = func[inst].op;
        if op.is_collective()
            || op == Op::Exit
            || lock_step::needs_lock_step(func, &provenance, inst)
        {
            return true;
        }
    }
    !polling_loops(module, observers, func, &Control::new(func), &provenance).is_empty()
}

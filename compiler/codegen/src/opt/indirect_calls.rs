//! Finds what a call through a pointer may reach, and turns it into direct calls.
//!
//! ```text
//! p(x)   =>   if p == &f { f(x) } else { p(x) }
//! ```

use super::memory::uses_shared_memory;
use crate::analysis::Provenance;
use crate::ir::*;
use cranelift_entity::EntitySet;

/// The most callees that one call is compared with for the sake of shared memory.
const MAX_CALLEES: usize = 16;

/// The functions that may be called through a pointer.
pub fn address_taken(module: &Module) -> EntitySet<FuncId> {
    let mut taken = EntitySet::new();
    for func in module.bodies() {
        for inst in func.insts() {
            if let Op::FuncAddr(id) = func[inst].op {
                taken.insert(id);
            }
        }
    }
    for global in module.globals.values() {
        for relocation in &global.relocations {
            if let Symbol::Function(id) = relocation.target {
                taken.insert(id);
            }
        }
    }
    taken
}

/// Whether `callee` has the signature that the indirect call `call` expects.
pub fn may_call(module: &Module, func: &Function, call: Value, callee: FuncId) -> bool {
    let signature = &module.functions[callee].signature;
    // The first operand is the function pointer.
    let arg_types = func[call].args[1..].iter().map(|&arg| func.ty(arg));
    signature.result == func[call].ty && signature.params.iter().copied().eq(arg_types)
}

/// Emits a test and a direct call for each of `callees`, and then the indirect call itself.
pub fn promote_call(b: &mut Builder, indirect_call: Value, callees: &[FuncId]) -> Rewrite {
    let Inst { ty, args, .. } = b.func[indirect_call].clone();
    let pointer = args[0];
    let result_count = usize::from(ty != Type::VOID);
    let join = b.add_block(&[ty][..result_count]);
    for &callee in callees {
        let address = b.push(Op::FuncAddr(callee), Type::I64, &[]);
        let is_callee = b.compare(Compare::Eq, pointer, address);
        let direct = b.add_block(&[]);
        let next_test = b.add_block(&[]);
        b.branch(is_callee, Edge::new(direct, &[]), Edge::new(next_test, &[]));
        b.block = direct;
        let result = b.call(callee, ty, &args[1..]);
        b.jump(join, &[result][..result_count]);
        b.block = next_test;
    }
    let result = b.push(Op::CallIndirect, ty, &args);
    b.jump(join, &[result][..result_count]);
    b.block = join;
    if ty == Type::VOID {
        Rewrite::Remove
    } else {
        Rewrite::Replace(b.param(0))
    }
}

/// Promotes the calls that may store to shared memory, so that they can be inlined. `warp_tails`
/// and `wrap_shared` look at one function, in which they must see both the variable and the index.
///
/// Needs: clean bodies, whose locals are no longer stored. Returns whether any call changed.
pub(super) fn promote_calls_on_shared_memory(module: &mut Module) -> bool {
    let taken = address_taken(module);
    let mut with_stores = Vec::new();
    let mut names_shared_memory = EntitySet::new();
    for (id, decl) in module
        .functions
        .iter()
        .filter(|&(id, _)| taken.contains(id))
    {
        let Some(body) = &decl.body else { continue };
        let is_kernel = module.kernels.iter().any(|kernel| kernel.function == id);
        if !is_kernel
            && body
                .insts()
                .any(|inst| matches!(body[inst].op, Op::Store(_)))
        {
            with_stores.push(id);
            if uses_shared_memory(module, body) {
                names_shared_memory.insert(id);
            }
        }
    }

    let mut changed = false;
    module.for_each_body(|module, _, func| {
        if !func.insts().any(|inst| func[inst].op == Op::CallIndirect) {
            return;
        }
        let provenance = Provenance::new(module, func);
        let is_shared = |&arg: &Value| provenance.space(arg) == Some(Space::Shared);
        func.rewrite(|b, inst| {
            if b.func[inst].op != Op::CallIndirect {
                return Rewrite::Keep;
            }
            let passes_shared_memory = b.func[inst].args.iter().any(is_shared);
            let mut callees = with_stores.clone();
            callees.retain(|&callee| {
                (passes_shared_memory || names_shared_memory.contains(callee))
                    && may_call(module, b.func, inst, callee)
            });
            if callees.is_empty() || callees.len() > MAX_CALLEES {
                return Rewrite::Keep;
            }
            changed = true;
            promote_call(b, inst, &callees)
        });
    });
    changed
}

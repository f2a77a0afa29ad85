//! The calling convention of *device functions*, which are those that were not inlined.
//!
//! A device function is scalar code for one thread, and takes the frame as its first argument. It
//! finds its thread's index in the frame's header, and reports a trap there. It never waits: a
//! function that may wait is merged into its kernels by `flatten`.

use crate::ir::*;
use crate::opt::indirect_calls::address_taken;
use cranelift_entity::EntitySet;

/// The body of a function that is known to be defined.
pub fn body(module: &Module, id: FuncId) -> &Function {
    let body = module.functions[id].body.as_ref();
    body.expect("the function is no import")
}

/// Wraps each import whose address is taken in a device function. An indirect call passes the
/// frame, which the import itself would not expect.
///
/// The wrapper takes over the import's `FuncId`, so no reference needs to change.
pub fn wrap_imports(module: &mut Module) {
    let taken = address_taken(module);
    for id in module.functions.keys() {
        if !taken.contains(id) || module.functions[id].body.is_some() {
            continue;
        }
        let import = module.functions.push(module.functions[id].clone());
        let wrapper = &mut module.functions[id];
        wrapper.name += ".wrapper";
        wrapper.body = Some(forwarding_body(import, &wrapper.signature));
        wrapper.pure = false;
    }
}

/// A body that passes its arguments to `callee`, and returns the result.
fn forwarding_body(callee: FuncId, signature: &Signature) -> Function {
    let mut func = Function::new(&signature.params);
    let args = func.params().to_vec();
    let b = &mut Builder::at_entry(&mut func);
    let result = b.call(callee, signature.result, &args);
    b.ret((signature.result != Type::VOID).then_some(result));
    func
}

/// The defined functions other than kernels.
pub fn device_functions(module: &Module) -> EntitySet<FuncId> {
    let kernels = module.kernels.iter().map(|it| it.function).collect_set();
    let mut functions = EntitySet::new();
    for (id, decl) in &module.functions {
        if decl.body.is_some() && !kernels.contains(id) {
            functions.insert(id);
        }
    }
    functions
}

/// Whether `op` calls a device function, as every indirect call does.
pub fn is_device_call(op: Op, device_functions: &EntitySet<FuncId>) -> bool {
    match op {
        Op::Call(callee) => device_functions.contains(callee),
        Op::CallIndirect => true,
        _ => false,
    }
}

pub fn has_device_call(func: &Function, device_functions: &EntitySet<FuncId>) -> bool {
    func.insts()
        .any(|inst| is_device_call(func[inst].op, device_functions))
}

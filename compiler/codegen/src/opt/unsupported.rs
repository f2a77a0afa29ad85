//! Refuses the unsupported constructs that optimization has not removed.
//!
//! Libraries keep PTX for other GPUs, and calls of functions that nobody defines, behind conditions
//! that are constant only after inlining. Under nvcc such code is gone before anything looks at it,
//! so it must not be an error here.

use super::inline::drop_unreached;
use crate::Result;
use crate::analysis::Cfg;
use crate::ir::{Function, Module, Op, Value};
use cranelift_entity::EntitySet;

/// Removes the notes that would show a debugger what was computed from a stand-in. They would keep
/// it alive, and a program that builds would not under `-G`.
///
/// Needs: `remove_dead` afterwards.
pub fn hide_unsupported(module: &Module, func: &mut Function) {
    let cfg = Cfg::new(func);
    let mut tainted = EntitySet::<Value>::new();
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for &block in &cfg.order {
            for (index, &param) in func[block].params.iter().enumerate() {
                if (cfg.arguments(func, block, index)).any(|arg| tainted.contains(arg)) {
                    has_grown |= tainted.insert(param);
                }
            }
            for &inst in &func[block].insts {
                let is_stand_in =
                    matches!(func[inst].op, Op::Call(id) if module.unsupported.contains_key(&id));
                if is_stand_in || func[inst].args.iter().any(|&arg| tainted.contains(arg)) {
                    has_grown |= tainted.insert(inst);
                }
            }
        }
    }
    for &block in &cfg.order {
        let mut insts = std::mem::take(&mut func[block].insts);
        insts.retain(|&inst| !(tainted.contains(inst) && matches!(func[inst].op, Op::Debug(_))));
        func[block].insts = insts;
    }
}

/// Fails with the first [`Module::unsupported`] construct that a kernel or the host can still
/// reach.
pub fn refuse_unsupported(module: &mut Module) -> Result<()> {
    if module.unsupported.is_empty() {
        return Ok(());
    }
    drop_unreached(module);
    let insts = module
        .bodies()
        .flat_map(|body| body.insts().map(move |inst| &body[inst]));
    let survivors = insts.filter_map(|inst| match inst.op {
        Op::Call(callee) if module.unsupported.contains_key(&callee) => Some((callee, inst.loc)),
        _ => None,
    });
    match survivors.min() {
        // Inlining has moved what lay in a header to the line of the user's own that called it.
        Some((callee, loc)) => Err(module.unsupported[&callee]
            .clone()
            .moved_to(module.locations.get(loc))),
        None => Ok(()),
    }
}

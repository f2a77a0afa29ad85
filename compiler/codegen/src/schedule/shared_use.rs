//! Counts each kernel's static shared memory as a GPU's linker does: the variables of all functions
//! that the kernel may reach.
//!
//! The frame may hold more, because a kernel that calls any device function reserves room for the
//! variables of all of them. A program must not see that excess in limits or in attributes.

use super::calls;
use crate::Result;
use crate::ir::*;
use crate::opt::indirect_calls::{address_taken, may_call};
use crate::options::Limits;
use crate::short_names;
use cranelift_entity::EntitySet;
use kcc_abi::model::DEFAULT_SHARED_PER_BLOCK;

/// Returns the bytes for each kernel. Refuses a kernel of a CUDA program that has more than a GPU
/// allows.
pub fn measure(module: &Module) -> Result<Vec<u64>> {
    let taken = address_taken(module);
    let all_functions = module.functions.keys();
    let indirect_callees: Vec<_> = all_functions.filter(|&id| taken.contains(id)).collect();

    let mut sizes = Vec::new();
    for kernel in &module.kernels {
        let size = reachable_size(module, kernel.function, &indirect_callees);
        if kernel.gpu.source.limits == Limits::Gpu && size > DEFAULT_SHARED_PER_BLOCK as u64 {
            let message = format!(
                "kernel `{}` has {size} bytes of static shared memory, and a GPU allows \
                 {DEFAULT_SHARED_PER_BLOCK}; for more, use `extern __shared__` and \
                 cudaFuncAttributeMaxDynamicSharedMemorySize",
                short_names::of_symbol(&kernel.name)
            );
            return Err(module.error_at(module.functions[kernel.function].loc, message));
        }
        sizes.push(size);
    }
    Ok(sizes)
}

/// Walks the call graph from `kernel`, and adds up the shared variables that it finds.
fn reachable_size(module: &Module, kernel: FuncId, indirect_callees: &[FuncId]) -> u64 {
    let mut size = 0;
    let mut counted = EntitySet::new();
    let mut visited = EntitySet::new();
    let mut worklist = vec![kernel];
    while let Some(id) = worklist.pop() {
        let is_new = visited.insert(id);
        if !is_new || module.functions[id].body.is_none() {
            continue;
        }
        let func = calls::body(module, id);
        for inst in func.insts() {
            match func[inst].op {
                Op::GlobalAddr(global)
                    if module.globals[global].space == Space::Shared
                        && !counted.contains(global) =>
                {
                    counted.insert(global);
                    size += module.globals[global].size;
                }
                Op::Call(callee) => worklist.push(callee),
                Op::CallIndirect => {
                    for &callee in indirect_callees {
                        if may_call(module, func, inst, callee) {
                            worklist.push(callee);
                        }
                    }
                }
                _ => {}
            }
        }
    }
    size
}

//! Turns each kernel from the code of one thread into code that runs whole blocks.
//!
//! The kernel is cut into *regions* wherever a thread may wait. Each region becomes a *thread
//! loop*, which `vector` emits, and values that outlive a region go to the block's *frame*:
//!
//! ```text
//! x = a[tid]; barrier; b[tid] = x   =>   for tid { frame.x[tid] = a[tid] }
//!                                        for tid { b[tid] = frame.x[tid] }
//! ```
//!
//! So a thread is a stackless coroutine: a resume point, and its slots in the frame. In the
//! [`general`] form the runtime picks which threads run which region next. The [`resolved`] form is
//! the same scheduler worked out at compile time, for kernels whose threads provably reach each
//! barrier together. It costs nothing at run time.
//!
//! | step | modules |
//! | --- | --- |
//! | prepare the module | [`calls`], [`shared_use`], [`polling`], [`halves`], [`flatten`] |
//! | choose a kernel's forms | [`kernel`], [`endings`], [`resets`], [`lock_step`], [`mergeable`] |
//! | reorder its work, if resolved | [`transpose`], [`short_rows`], [`deferral`], [`row_loops`], [`interchange`], [`induction`] |
//! | cut it into regions | [`regions`], [`outline`] |
//! | lay out the frame | [`frame`], [`private`], [`crossing`], [`slots`] |
//! | connect the thread loops | [`resolved`] with [`skeleton`], or [`general`] with [`products`] |
//! | mix the two forms | [`stretches`], [`suspend`] |
//! | let a debugger follow a thread | [`debug`] |
//! | meet the object ABI, after more optimization | [`mod@lower`] |

mod calls;
mod context;
mod crossing;
mod debug;
mod deferral;
mod endings;
mod flatten;
mod frame;
mod general;
mod halves;
mod induction;
mod interchange;
mod kernel;
mod lock_step;
mod lower;
mod mergeable;
mod outline;
mod polling;
mod prefetch;
mod private;
mod products;
mod redundant_threads;
mod regions;
mod resets;
mod resolved;
mod row_loops;
mod shared_use;
mod short_rows;
mod skeleton;
mod slots;
mod stretches;
mod suspend;
mod switch;
mod transpose;

pub use kernel::Settings;
pub use lower::{Scheduled, lower};

use crate::Result;
use crate::ir::*;
use crate::log::Steps;
use crate::opt;
use crate::remark::Remark;
use cranelift_entity::EntitySet;
use flatten::{Flattened, Waiters};
use frame::SharedLayout;
use lower::ScheduledKernel;
use polling::Observers;
use std::time::Instant;

/// Makes each kernel's function run one block, and records what the kernel needs of the runtime.
pub fn schedule(
    module: &mut Module,
    settings: &Settings,
    remarks: &mut Vec<Remark>,
) -> Result<Scheduled> {
    calls::wrap_imports(module);
    debug::allocate_records(module);
    products::declare_kernels(module);
    module.for_each_body(|_, _, func| opt::loop_form::normalize(func));
    let gpu_shared_sizes = shared_use::measure(module)?;
    let observers = Observers::find(module);
    halves::join_if_any_loop_polls(module, &observers);
    let threads = flatten_kernels(module, &observers, &settings.steps);

    let device_functions = calls::device_functions(module);
    let common_shared = lay_out_common_shared(module, &device_functions)?;
    let mut kernels = Vec::new();
    for (index, Flattened { func, call_stack }) in threads.into_iter().enumerate() {
        let mut shared = if calls::has_device_call(&func, &device_functions) {
            common_shared.clone()
        } else {
            SharedLayout::default()
        };
        shared.add_variables_of(module, &func)?;
        module.kernels[index].resources = Resources {
            static_shared_size: shared.size as u32,
            unused_shared_size: shared.size.saturating_sub(gpu_shared_sizes[index]) as u32,
            call_stack_base: call_stack.base,
            call_stack_scale: call_stack.scale,
            ..Resources::default()
        };
        let fallbacks = kernel::schedule(
            module,
            index,
            func,
            &device_functions,
            &observers,
            settings,
            remarks,
        )?;
        kernels.push(ScheduledKernel { fallbacks, shared });
    }
    Ok(Scheduled {
        kernels,
        device_functions,
        common_shared,
    })
}

/// Returns the code of one thread of each kernel, with every callee that may wait merged into it.
fn flatten_kernels(module: &mut Module, observers: &Observers, steps: &Steps) -> Vec<Flattened> {
    let waiters = Waiters::find(module, observers);
    let mut threads = Vec::new();
    for kernel in &module.kernels {
        let body = calls::body(module, kernel.function);
        let start = Instant::now();
        let thread = flatten::flatten(module, &waiters, body);
        steps.finished("flatten", start, module, &kernel.name, &thread.func);
        threads.push(thread);
    }
    waiters.replace_with_traps(module);
    threads
}

/// Places the shared variables that device functions use. Such a function is compiled once for all
/// kernels, so its variables must have the same offsets in each.
fn lay_out_common_shared(
    module: &Module,
    device_functions: &EntitySet<FuncId>,
) -> Result<SharedLayout> {
    let mut layout = SharedLayout::default();
    for id in module.functions.keys() {
        if device_functions.contains(id) {
            layout.add_variables_of(module, calls::body(module, id))?;
        }
    }
    Ok(layout)
}

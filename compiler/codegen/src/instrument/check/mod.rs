//! Instruments device code for `--check`. [`kcc_abi::check`] states what it tells the runtime.
//!
//! ```text
//! x = load p   =>   verdict = check(site, p)
//!                   x = if verdict != SKIP { load p } else { 0 }
//! ```
//!
//! [`accesses`] adds those calls, and [`unset`] follows the values that were read from unset
//! memory. [`phases`] finds reads that need no call as a rule. The vectorizer later makes
//! one call for a whole gang of each.
//!
//! Needs: the code of one thread, in which no access to memory other than the thread's own has been
//! moved or removed.
//! Keeps: every access and its address. Each runs only if its check lets it, so a kernel survives
//! its own faults.

mod accesses;
mod alignment;
mod bypass;
mod choices;
mod lifetimes;
mod locals;
mod phases;
mod tables;
mod unset;
mod uses;

use crate::analysis::{Base, Provenance};
use crate::ir::*;
use crate::opt;
use bypass::Bypasses;
use kcc_abi::check::{access, event};
use locals::Locals;
use rustc_hash::FxHashMap;
use tables::{Operands, Site, Tables};
use uses::Uses;

/// Inlines first, so that most addresses can be traced to their variable.
pub fn instrument(module: &mut Module) {
    let mut tables = Tables::new(module);
    module.locations.keep_callers();
    let kernels = module.kernels.iter().map(|it| it.function).collect_set();
    module.for_each_body(|module, id, func| {
        promote(func);
        if !kernels.contains(id) {
            lifetimes::watch(module, &mut tables, func);
        }
    });
    opt::inline(module, |_, _, func| promote(func));

    let mut acquires = false;
    let mut acquiring = Vec::new();
    module.for_each_body(|module, id, func| {
        opt::expand_small_copies(func);
        promote(func);
        choices::make_selects(func);
        // What is checked is the address that a GPU would access.
        opt::wrap_shared_offsets(module, func);
        let is_kernel = kernels.contains(id);
        if instrument_function(module, &mut tables, func, is_kernel) {
            // Any kernel may call a function that was not inlined.
            acquires |= !is_kernel;
            acquiring.push(id);
        }
    });
    for kernel in &mut module.kernels {
        kernel.needs_one_worker = acquires || acquiring.contains(&kernel.function);
    }
    tables.finish(module);
}

fn promote(func: &mut Function) {
    opt::simplify_cfg(func);
    opt::promote_marking_unset(func);
}

/// Returns whether the function may learn of another thread's progress through memory.
fn instrument_function(
    module: &Module,
    tables: &mut Tables,
    func: &mut Function,
    is_kernel: bool,
) -> bool {
    // Checks may branch, and allocas must stay in the entry.
    let body = func.push_entry();
    Builder::at_entry(func).jump(body, &[]);
    let provenance = Provenance::new(module, func);
    let uses = Uses::new(module, func, &provenance);
    let written_params = written_params(module, func, &provenance);
    let locals = Locals::new(func, &provenance);
    let mut tags = unset::Tags::new(func);
    let mut accesses = accesses::Accesses {
        module,
        provenance: &provenance,
        uses: &uses,
        locals: &locals,
        alignments: alignment::required(func),
        bypasses: match is_kernel {
            true => Bypasses::new(func),
            false => Bypasses::default(),
        },
        quiet_reads: match is_kernel {
            true => phases::quiet_reads(module, func, &provenance),
            false => FxHashMap::default(),
        },
        is_kernel,
        other_calls: accesses::OtherCalls::find(module),
        acquires: false,
    };
    tags.rewrite(module, tables, func, |tables, tags, b, inst| {
        accesses.visit(tables, tags, b, inst)
    });

    let b = &mut Builder::at_entry(func);
    if is_kernel {
        let site = Site {
            written_params,
            access: u8::from(uses.branches_on_volatile) * access::VOLATILE,
            ..Site::new(event::START, b.loc)
        };
        tables.call(module, b, site, Operands::default());
    }
    locals.clear(b);
    for &base in &uses.escaping {
        if let Some((object, start)) = tables::variable(b, base) {
            let site = Site {
                object: Some(object),
                ..Site::new(event::VARIABLE, b.loc)
            };
            tables.call(module, b, site, Operands::address(start));
        }
    }
    accesses.acquires
}

/// The offsets of the kernel's parameters through which it writes, if it writes to allocations
/// through nothing else. Reads of other allocations cannot race within the launch.
fn written_params(module: &Module, func: &Function, provenance: &Provenance) -> Option<Vec<u32>> {
    let mut offsets = Vec::new();
    let other_calls = accesses::OtherCalls::find(module);
    for inst in func.insts() {
        if module.calls_device_code(func, inst) {
            return None;
        }
        let Some(address) = other_calls.written_address(func, inst) else {
            continue;
        };
        let is_elsewhere = matches!(provenance.base(address), Base::Global(_) | Base::Frame)
            || matches!(
                provenance.space(address),
                Some(Space::Shared | Space::Private)
            );
        if !is_elsewhere {
            offsets.push(provenance.param(address)?);
        }
    }
    offsets.sort_unstable();
    offsets.dedup();
    Some(offsets)
}

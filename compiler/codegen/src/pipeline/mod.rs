//! Every pass, in order.
//!
//! ```text
//! LLVM IR --read--> one thread's code --prepare--> the same, optimized
//!         --schedule--> code for whole blocks --finish--> what the back end knows --emit--> object
//! ```
//!
//! Each pass goes through a [`Run`] or a [`FunctionRun`], which times it, and prints and verifies
//! the IR after it if the options ask for that.

mod run;

pub use run::{FunctionRun, Run};

use crate::ir::{self, Module};
use crate::log::Steps;
use crate::options::{Contraction, Emit, Transformations};
use crate::schedule::{self, Scheduled};
use crate::target::{Target, Tuning};
use crate::{Error, Result, back, instrument, opt};

/// Compiles a module as the front end leaves it, to what the options ask for.
///
/// All passes run once for each CPU. `module` is left with the code for the oldest.
pub fn compile(run: &mut Run, module: &mut Module) -> Result<Vec<u8>> {
    let targets = Target::all(run.options)?;
    let common_variables = module.globals.len();
    let mut copies = Vec::from_iter(targets[1..].iter().map(|_| module.clone()));
    let mut variants = Vec::new();
    for (module, target) in std::iter::once(module).chain(&mut copies).zip(&targets) {
        run.target = target.clone();
        prepare(run, module)?;
        let scheduled = schedule(run, module)?;
        finish(run, module, scheduled)?;
        variants.push(back::Variant { module, target });
    }
    emit(run, &variants, common_variables)
}

/// The passes after which a function is still what one thread runs.
pub fn prepare(run: &mut Run, module: &mut Module) -> Result<()> {
    run.pass("check", module, |run, module| {
        if run.options.check {
            instrument::check::instrument(module);
        }
        Ok(())
    })?;
    run.pass("profile", module, profile)?;
    run.pass("inline", module, inline)?;
    run.functions("optimize", module, optimize)?;
    opt::refuse_unsupported(module)
}

fn profile(run: &mut Run, module: &mut Module) -> Result<()> {
    if !run.options.profile {
        return Ok(());
    }
    if run.options.check {
        let message = "code for --check cannot be linked with code for --profile";
        return Err(Error::new(message));
    }
    let library = instrument::profile::HiddenLibrary::hide(module);
    prepare_as_for_gpu(run, module)?;
    instrument::profile::instrument(module, &library)?;
    library.restore(module);
    Ok(())
}

/// Gives the code that `--profile` counts: what a GPU's compiler would leave. Nothing here may
/// depend on the CPU.
pub fn prepare_as_for_gpu(run: &mut Run, module: &mut Module) -> Result<()> {
    let own_tuning = std::mem::replace(&mut run.target.tuning, Tuning::GPU);
    inline(run, module)?;
    run.functions("optimize_as_for_gpu", module, optimize_as_for_gpu)?;
    run.target.tuning = own_tuning;
    Ok(())
}

/// Those passes of [`optimize`] that any compiler has, or that say what the code means.
fn optimize_as_for_gpu(run: &mut FunctionRun) {
    let module = run.module;
    simplify_control(run);
    run.pass("warp_tails", |func| opt::mark_warp_tails(module, func));
    remove_accesses(run);
    if run.options.contraction == Contraction::Allowed {
        run.pass("contract", opt::contract);
    }
    simplify(run);
    run.pass("split_after_calls", |func| {
        instrument::profile::split_after_calls(module, func)
    });
}

/// Cuts each kernel into regions, and gives each region its thread loop.
pub fn schedule(run: &mut Run, module: &mut Module) -> Result<Scheduled> {
    run.pass("schedule", module, |run, module| {
        let settings = schedule::Settings {
            tuning: run.target.tuning,
            always_general: run.options.general_scheduler,
            seeded_forms: run.options.seeded_forms(),
            steps: Steps::new(run.options),
        };
        let scheduled = schedule::schedule(module, &settings, &mut run.remarks);
        run.log.append(settings.steps.into_log());
        scheduled
    })
}

fn finish(run: &mut Run, module: &mut Module, scheduled: Scheduled) -> Result<()> {
    run.functions("tidy", module, tidy)?;
    run.pass("lower", module, |_, module| {
        schedule::lower(module, scheduled);
        Ok(())
    })?;
    run.functions("polish", module, polish)
}

fn emit(run: &mut Run, variants: &[back::Variant], common_variables: usize) -> Result<Vec<u8>> {
    run.timed("emit", |run| {
        let text: String = match run.options.emit {
            Emit::Ir => (variants.iter().map(|it| ir::print::module(it.module))).collect(),
            Emit::Clif => (variants.iter())
                .map(|it| back::clif(it.module, it.target, run.options))
                .collect::<Result<_>>()?,
            Emit::Object => {
                let emitted = back::emit(variants, common_variables, run.options)?;
                run.remarks.extend(emitted.remarks);
                return Ok(emitted.object);
            }
        };
        Ok(text.into_bytes())
    })
}

pub fn inline(run: &mut Run, module: &mut Module) -> Result<()> {
    // The analyses of loops take time in proportion to their depth, which inlining adds up.
    opt::limit_nesting(module)?;
    opt::inline(module, |module, id, func| {
        run.function(module, id, func, clean_up)
    });
    opt::limit_nesting(module)
}

/// Makes a function smaller, and so shows what other passes have to work with.
pub fn clean_up(run: &mut FunctionRun) {
    /// Promoting an array of pointers can make the indices into another array constant.
    const PROMOTION_ROUNDS: usize = 3;
    let module = run.module;
    let tuning = run.tuning();
    run.pass("simplify_cfg", opt::simplify_cfg);
    run.pass("promote_scalars", opt::promote_scalars);
    recover_addresses(run);
    run.pass("read_in_place", |func| opt::read_in_place(module, func));
    if run.pass("promote", opt::promote_allocas) {
        recover_addresses(run);
    }
    simplify(run);
    run.pass("recover_floats", |func| opt::recover_floats(module, func));
    run.pass("convert_branches", |func| {
        opt::convert_branches(module, func, tuning)
    });
    run.pass("thread_jumps", opt::thread_jumps);
    simplify(run);
    for _ in 0..PROMOTION_ROUNDS {
        if !run.pass("promote", opt::promote_allocas) {
            break;
        }
        recover_addresses(run);
        simplify(run);
    }
    run.pass("compact", opt::compact);
}

fn recover_addresses(run: &mut FunctionRun) {
    let module = run.module;
    run.pass("recover_addresses", |func| {
        opt::recover_addresses(module, func)
    });
}

/// Folds, and removes what that leaves unused.
pub fn simplify(run: &mut FunctionRun) {
    let module = run.module;
    run.pass("number_values", |func| opt::number_values(module, func));
    run.pass("remove_dead", |func| opt::remove_dead(module, func));
    run.pass("simplify_cfg", opt::simplify_cfg);
}

/// Unrolls from the inside out. Cleaning up after each level lets the next be judged by what is
/// really left.
pub fn unroll(run: &mut FunctionRun) {
    const MAX_LEVELS: usize = 6;
    let module = run.module;
    let mut budget = opt::unrolling_budget(run.func());
    for _ in 0..MAX_LEVELS {
        if !run.optional(Transformations::UNROLL, "unroll", |func| {
            opt::unroll_level(module, func, &mut budget)
        }) {
            break;
        }
        clean_up(run);
    }
    run.pass("simplify_cfg", opt::simplify_cfg);
}

/// All that is done to a function after inlining, while it is what one thread runs. Its cycles end
/// up as natural loops.
pub fn optimize(run: &mut FunctionRun) {
    let module = run.module;
    let may_fuse = run.target.has_fma && run.options.contraction == Contraction::Allowed;

    run.pass("textures", |func| opt::inline_texture_fetches(module, func));
    simplify_control(run);

    // Move and remove memory accesses, once those that a GPU's habits affect are marked.
    run.pass("warp_tails", |func| opt::mark_warp_tails(module, func));
    run.pass("combine_loads", |func| opt::combine_loads(module, func));
    run.pass("split_accesses", |func| opt::split_accesses(module, func));
    remove_accesses(run);
    run.pass("forget_restrict", |func| opt::forget_restrict(module, func));

    if !module.unsupported.is_empty() && module.is_debugged(run.func()) {
        run.pass("hide_unsupported", |func| {
            opt::hide_unsupported(module, func)
        });
    }

    // Settle the bits of every float, so that none depends on how threads are grouped.
    run.pass("contract", |func| {
        if may_fuse {
            opt::contract(func);
        }
    });
    simplify(run);
    run.pass("nan_bits", |func| opt::mend_nan_bits(module, func));
    run.pass("mark_in_range", opt::mark_in_range);
    run.pass("compact", opt::compact);
}

/// Puts loops and branches into their simplest form.
fn simplify_control(run: &mut FunctionRun) {
    let module = run.module;
    let tuning = run.tuning();
    run.pass("split_extremes", |func| opt::split_extremes(module, func));
    run.pass("make_reducible", opt::make_reducible);
    run.pass("expand_copies", opt::expand_small_copies);
    run.optional(Transformations::ROTATE, "rotate", |func| {
        opt::rotate_loops(module, func)
    });
    simplify(run);
    run.pass("remove_dead_loops", |func| {
        opt::remove_dead_loops(module, func)
    });
    unroll(run);
    run.pass("narrow", opt::narrow_parameters);
    // A flag that a loop sets is a constant on the way around it.
    run.pass("thread_jumps", opt::thread_jumps);
    run.pass("divide", opt::divide_by_constants);
    run.pass("convert_branches", |func| {
        opt::convert_branches(module, func, tuning)
    });
    simplify(run);
}

/// Takes accesses out of loops, and drops the stores that nothing reads.
fn remove_accesses(run: &mut FunctionRun) {
    let module = run.module;
    let tuning = run.tuning();
    if run.pass("wrap_shared", |func| opt::wrap_shared_offsets(module, func)) {
        simplify(run);
    }
    // This comes after unrolling, which would otherwise multiply the spills of a register tile.
    run.pass("count_from_zero", opt::count_from_zero);
    run.optional(Transformations::HOIST, "hoist", |func| {
        opt::hoist(module, func, tuning)
    });
    run.optional(
        Transformations::SCALAR_REPLACEMENT,
        "scalar_replacement",
        |func| opt::replace_with_scalars(module, func),
    );
    run.pass("remove_dead_stores", |func| {
        opt::remove_dead_stores(module, func)
    });
}

/// Cleans up after the vectorizer, while it is still plain which memory each address is in.
pub fn tidy(run: &mut FunctionRun) {
    let module = run.module;
    let tuning = run.tuning();
    run.pass("remove_dead", |func| opt::remove_dead(module, func));
    run.pass("promote", opt::promote_allocas);
    run.pass("fold", opt::fold);
    run.pass("simplify_cfg", opt::simplify_cfg);
    run.pass("remove_dead", |func| opt::remove_dead(module, func));
    run.optional(
        Transformations::WIDEN_COUNTERS,
        "widen_counters",
        opt::widen_counters,
    );
    run.pass("reassociate", opt::reassociate);
    simplify(run);
    run.optional(Transformations::HOIST, "hoist", |func| {
        opt::hoist(module, func, tuning)
    });
    run.pass("simplify_cfg", opt::simplify_cfg);
    run.optional(Transformations::PRESSURE, "pressure", |func| {
        opt::relieve_pressure(module, func, tuning)
    });
}

/// Puts instructions into their final order, which the back end keeps.
pub fn polish(run: &mut FunctionRun) {
    let module = run.module;
    let tuning = run.tuning();
    run.pass("fold", opt::fold);
    run.pass("early_stores", opt::store_before_nan_test);
    run.pass("remove_dead", |func| opt::remove_dead(module, func));
    run.optional(
        Transformations::LADDERS,
        "demanded_lanes",
        opt::drop_undemanded_lanes,
    );
    run.pass("simplify_cfg", opt::simplify_cfg);
    run.pass("mark_in_range", opt::mark_in_range);
    // A fault belongs to the statement that its load is in.
    if module.is_debugged(run.func()) {
        return;
    }
    run.pass("sink", |func| opt::sink(func, tuning));
    run.optional(Transformations::INTERLEAVE, "interleave", |func| {
        opt::interleave(func, tuning)
    });
}

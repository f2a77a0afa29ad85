//! Chooses the forms of one kernel: resolved if it can be, and general if it must be or as a
//! fallback.
//!
//! A launch starts in the first form, and each form passes on the launches that it cannot run:
//!
//! ```text
//! NAME  ->  NAME.rows16 (two rows make a warp)  ->  NAME.across (any shape)  ->  NAME.general
//! ```
//!
//! A kernel that seems written for blocks of one column starts with a form for those. Its usual
//! form follows as `NAME.rows`.

use super::context::FormContext;
use super::deferral::Deferral;
use super::frame::{self, FrameLayout};
use super::general::ResumeTable;
use super::mergeable::Merging;
use super::stretches::{Stretches, Wait, WaitKind};
use super::{
    calls, endings, flatten, general, lock_step, mergeable, polling, prefetch, products, resets,
    resolved, row_loops, short_rows, transpose,
};
use crate::Result;
use crate::analysis::{Among, Control, LoopId, Provenance, Shape, Shapes, Warps};
use crate::ir::*;
use crate::log::Steps;
use crate::opt;
use crate::options::{SeededForms, Transformations};
use crate::remark::{Decision, Obstacle, Remark};
use crate::target::Tuning;
use crate::vector::{self, Gangs, LikelyRows};
use cranelift_entity::EntitySet;
use std::time::Instant;

/// With more instructions than this, a kernel gets vector code only for the block shapes that it
/// seems written for.
const MAX_VECTOR_FALLBACK: usize = 600;
/// With more than this, it gets at most one vector form for rows that are not whole warps, since
/// each takes as long to compile as the first.
const VERY_LONG: usize = 2000;

/// How kernels are to be scheduled.
pub struct Settings<'a> {
    pub steps: Steps<'a>,
    pub tuning: Tuning,
    /// Whether to do without the resolved form, even where it applies.
    pub always_general: bool,
    pub seeded_forms: SeededForms,
}

/// A further form of a kernel. The form before it passes on the launches whose warps are to be
/// shuffled.
#[derive(Clone, Copy)]
pub struct Fallback {
    pub function: FuncId,
    /// The form before it also passes on all blocks but these.
    pub unless: BlockShapes,
}

/// The blocks that a form can run.
#[derive(Clone, Copy)]
pub enum BlockShapes {
    Any,
    /// Each row is a whole number of warps.
    WarpsInRows,
    /// Rows have this length, the depth is 1, and no warp is partial.
    Rows(u32),
}

/// One way to run a block.
struct KernelForm {
    /// What its symbol ends in, unless it is the first form.
    suffix: &'static str,
    shapes: BlockShapes,
    body: Function,
    layout: FrameLayout,
    private_size: u64,
    remarks: Vec<Remark>,
}

/// The launches that a kernel's general form is needed for.
enum GeneralFor {
    AllLaunches(Obstacle),
    /// Those whose rows are not whole warps.
    SplitWarps,
    /// Those under `KCC_SEED`.
    SeededRuns,
}

/// The code of one thread, and the facts about it that decide on its forms.
struct Thread<'a> {
    name: String,
    func: Function,
    control: Control,
    polling_loops: Vec<LoopId>,
    has_warps: bool,
    /// Whether it reads only `threadIdx.x`.
    is_flat: bool,
    /// Whether `short_rows` has made it so.
    is_flattened: bool,
    /// In instructions.
    size: usize,
    /// The kernel's function, if its code has notes for a debugger.
    debugged: Option<FuncId>,
    /// How its blocks may be merged, if at all.
    merging: Option<Merging>,
    /// What the resolved forms change about its atomics.
    deferral: Option<Deferral>,
    observers: &'a polling::Observers,
    settings: &'a Settings<'a>,
}

/// Makes the function of the kernel `index` run one block of `func`'s threads. Returns its other
/// forms.
pub fn schedule(
    module: &mut Module,
    index: usize,
    func: Function,
    device_functions: &EntitySet<FuncId>,
    observers: &polling::Observers,
    settings: &Settings,
    remarks: &mut Vec<Remark>,
) -> Result<Vec<Fallback>> {
    let has_device_call = calls::has_device_call(&func, device_functions);
    let thread = Thread::new(module, index, func, observers, settings);
    let mut forms = Vec::new();
    if thread.is_for_columns(module) {
        forms.extend(thread.flattened_form(module, "", 1));
    }
    let has_column_form = !forms.is_empty();
    let suffix = if has_column_form { ".rows" } else { "" };
    let general_for = match thread.main_form(module, suffix) {
        Err(obstacle) => Some(GeneralFor::AllLaunches(obstacle)),
        Ok(mut main) => {
            if let Some(merging) = thread.merging {
                let is_reshapable = thread.likely_rows(module) == LikelyRows::Whole;
                let resources = &mut module.kernels[index].resources;
                resources.is_mergeable = true;
                resources.is_reshapable = is_reshapable;
                resources.assumed_width = merging.assumed_width.unwrap_or(0);
                main.remarks
                    .push(thread.remark(suffix, Decision::Mergeable));
            }
            forms.push(main);
            if thread.has_warps && !thread.is_flat && !has_column_form {
                for (suffix, row_length, most) in [
                    (".rows16", 16, VERY_LONG),
                    (".rows8", 8, MAX_VECTOR_FALLBACK),
                ] {
                    if thread.size <= most {
                        forms.extend(thread.flattened_form(module, suffix, row_length));
                    }
                }
            }
            if !has_column_form || thread.size <= MAX_VECTOR_FALLBACK {
                forms.extend(thread.form_across_rows(module));
            }
            if !matches!(
                forms.last(),
                Some(KernelForm {
                    shapes: BlockShapes::Any,
                    ..
                })
            ) {
                Some(GeneralFor::SplitWarps)
            } else {
                thread.is_seeded(module).then_some(GeneralFor::SeededRuns)
            }
        }
    };
    if let (Some(deferral), Some(first)) = (&thread.deferral, forms.first_mut()) {
        module.kernels[index].resources.defers_atomics = true;
        let loc = thread.func[deferral.atomics[0]].loc;
        let place = module.locations.describe(loc);
        first
            .remarks
            .push(thread.remark("", Decision::DeferredAtomics { place }));
    }
    forms.extend(general_for.map(|launches| thread.general_form(module, launches)));

    for form in &mut forms {
        remarks.append(&mut form.remarks);
    }
    record_sizes(module, index, &forms)?;
    if thread.control.loops.all.is_empty() && !has_device_call {
        module.kernels[index].resources.cost = thread.size.max(1) as u32;
    }
    Ok(define(module, index, forms))
}

impl<'a> Thread<'a> {
    /// Brings `func` into the form that both schedulers need.
    fn new(
        module: &mut Module,
        index: usize,
        mut func: Function,
        observers: &'a polling::Observers,
        settings: &'a Settings<'a>,
    ) -> Thread<'a> {
        endings::rejoin_traps(&mut func);
        opt::loop_form::normalize(&mut func);
        endings::separate_returns(module, &mut func);
        opt::loop_form::close(&mut func);
        frame::mark_accesses(module, &mut func);
        // The thread's lane in its gang.
        func.add_param(func.entry, Type::I32);

        let control = Control::new(&func);
        resets::read_first(module, &mut func, &control);
        let provenance = Provenance::new(module, &func);
        let has_warps = func
            .insts()
            .any(|inst| lock_step::involves_warp(&func, &provenance, inst));
        let size = func.insts().count();
        let polling_loops = polling::polling_loops(module, observers, &func, &control, &provenance);
        let is_debugged = module.is_debugged(&func);
        let may_defer = polling_loops.is_empty()
            && !is_debugged
            && !settings.always_general
            && settings.tuning.allows(Transformations::DEFER_ATOMICS);
        let may_merge = polling_loops.is_empty()
            && !is_debugged
            && settings.tuning.allows(Transformations::MERGE_BLOCKS);
        let merging = may_merge
            .then(|| Merging::find(module, &func, &control.cfg))
            .flatten();
        if merging.is_some_and(|it| it.assumed_width.is_some()) {
            mergeable::count_given_blocks(&mut func);
        }
        Thread {
            merging,
            debugged: is_debugged.then_some(module.kernels[index].function),
            name: module.kernels[index].name.clone(),
            deferral: may_defer
                .then(|| Deferral::plan(module, &func, &control))
                .flatten(),
            polling_loops,
            observers,
            has_warps,
            is_flat: !vector::reads_axis(&func, Axis::Y) && !vector::reads_axis(&func, Axis::Z),
            is_flattened: false,
            size,
            func,
            control,
            settings,
        }
    }

    /// Whether the options, the debugger or the profiler rule out every resolved form.
    fn is_only_general(&self) -> bool {
        self.settings.always_general
            || self.debugged.is_some()
            || flatten::counts_by_depth(&self.func)
    }

    /// The resolved form for the usual block shapes.
    fn main_form(
        &self,
        module: &mut Module,
        suffix: &'static str,
    ) -> std::result::Result<KernelForm, Obstacle> {
        let tuning = &self.settings.tuning;
        if self.is_only_general() {
            return Err(Obstacle::Requested);
        }
        if self.has_warps {
            if !tuning.has_vectors() {
                return Err(Obstacle::WarpsWithoutVectors);
            }
            return self.resolve(module, suffix, self.func.clone(), Some(Warps::InRows));
        }
        if let Some(transposed) = self.transposed(module) {
            let mut form = self.resolve(module, suffix, transposed, None)?;
            transpose::exchange_axes(&mut form.body);
            form.remarks.push(self.remark(suffix, Decision::Transposed));
            return Ok(form);
        }
        self.resolve(module, suffix, self.func.clone(), None)
    }

    /// The kernel with x and y exchanged, if that is faster.
    fn transposed(&self, module: &Module) -> Option<Function> {
        let tuning = &self.settings.tuning;
        // The run-time scheduler hands out threads along the true x.
        let may_transpose = self.polling_loops.is_empty() && tuning.has_vectors();
        if !may_transpose || !tuning.allows(Transformations::TRANSPOSE) {
            return None;
        }
        let start = Instant::now();
        let transposed = transpose::if_profitable(module, &self.func, &self.control, tuning);
        let result = transposed.as_ref().unwrap_or(&self.func);
        self.settings
            .steps
            .finished("transpose", start, module, &self.name, result);
        transposed
    }

    /// Whether blocks such as 1 x 256 are likely, as in all that Kokkos launches by default.
    fn is_for_columns(&self, module: &Module) -> bool {
        !self.is_flat
            && self.merging.is_none()
            && !self.is_only_general()
            && self.settings.tuning.has_vectors()
            && transpose::is_led_by_y(module, &self.func, &self.control)
    }

    /// The resolved form for blocks such as 16 x 16, whose rows are a part of a warp.
    fn flattened_form(
        &self,
        module: &mut Module,
        suffix: &'static str,
        row_length: u32,
    ) -> Option<KernelForm> {
        if !self.settings.tuning.allows(Transformations::SHORT_ROWS) {
            return None;
        }
        let flattened = Thread {
            name: self.name.clone(),
            func: short_rows::flatten_block(&self.func, row_length),
            control: Control::new(&self.func),
            polling_loops: self.polling_loops.clone(),
            is_flat: true,
            is_flattened: true,
            deferral: self.deferral.clone(),
            ..*self
        };
        let warps = self.has_warps.then_some(Warps::InRows);
        let kernel = flattened.func.clone();
        let mut form = flattened.resolve(module, suffix, kernel, warps).ok()?;
        short_rows::read_real_shape(module, &mut form.body, row_length);
        form.shapes = BlockShapes::Rows(row_length);
        let decision = Decision::ServesShortRows(row_length);
        form.remarks.insert(0, self.remark(suffix, decision));
        Some(form)
    }

    /// The resolved form for blocks whose rows are not whole warps, if the kernel cares about
    /// warps and is likely to be launched so.
    fn form_across_rows(&self, module: &mut Module) -> Option<KernelForm> {
        const SUFFIX: &str = ".across";
        if !self.has_warps || !self.may_have_split_warps() {
            return None;
        }
        let mut form = self
            .resolve(module, SUFFIX, self.func.clone(), Some(Warps::AcrossRows))
            .ok()?;
        form.remarks
            .insert(0, self.remark(SUFFIX, Decision::ServesSplitWarps));
        Some(form)
    }

    /// Whether rows that are not whole warps are likely enough to repay a vector form. A very long
    /// kernel with products is a tuned one, and those take `threadIdx.x % 32` for the lane.
    fn may_have_split_warps(&self) -> bool {
        if self.is_flat {
            self.size <= MAX_VECTOR_FALLBACK
        } else {
            self.size <= VERY_LONG || !products::has_any(&self.func)
        }
    }

    fn resolve(
        &self,
        module: &mut Module,
        suffix: &'static str,
        mut func: Function,
        warps: Option<Warps>,
    ) -> std::result::Result<KernelForm, Obstacle> {
        let name = format!("{}{suffix}", self.name);
        let waits = self.waits(module, warps)?;
        // If a flattened form fails, the next one takes its name.
        let table_name = if self.is_flattened {
            format!("{name}.flat")
        } else {
            name.clone()
        };
        let mut stretches = (!waits.is_empty()).then(|| Stretches {
            waits,
            is_flattened: self.is_flattened,
            observers: self.observers,
            table: ResumeTable::declare(module, &table_name),
        });
        if let Some(deferral) = &self.deferral {
            deferral.apply(&mut func);
        }
        let mut cx = FormContext::new(
            module,
            &self.settings.steps,
            name,
            self.settings.tuning,
            self.likely_rows(module),
        );
        if cx.tuning.has_vectors() && cx.tuning.allows(Transformations::ROW_LOOPS) {
            let start = Instant::now();
            for loc in row_loops::unroll_row_loops(module, &mut func, &cx.tuning) {
                let place = module.locations.describe(loc);
                cx.remark(Decision::UnrolledAlongRows { place });
            }
            cx.finished("row_loops", start, &func);
        }
        if cx.tuning.has_vectors() && cx.tuning.allows(Transformations::PREFETCH) {
            let control = Control::new(&func);
            prefetch::prefetch_next_tiles(&mut func, &control, &cx.tuning);
        }
        let mut layout = FrameLayout::new();
        let body = resolved::schedule(&mut cx, func, warps, stretches.as_mut(), &mut layout)?;
        let form = KernelForm {
            suffix,
            shapes: match warps {
                Some(Warps::InRows) => BlockShapes::WarpsInRows,
                _ => BlockShapes::Any,
            },
            body,
            layout,
            private_size: cx.private_size,
            remarks: cx.remarks,
        };
        if let Some(stretches) = stretches {
            stretches.table.define(module);
        }
        Ok(form)
    }

    /// The places that need the general scheduler, unless it had better run the whole kernel.
    fn waits(
        &self,
        module: &Module,
        warps: Option<Warps>,
    ) -> std::result::Result<Vec<Wait>, Obstacle> {
        let Thread { func, control, .. } = self;
        let mut waits = Vec::new();
        for &id in &self.polling_loops {
            let data = &control.loops.all[id];
            let last = data.insts(func).map(|inst| func[inst].loc).max();
            let place = module.locations.describe(last.unwrap_or_default());
            waits.push(Wait {
                kind: WaitKind::Loop(data.header),
                obstacle: Obstacle::PollingLoop { place },
            });
        }
        if let Some(warps) = warps {
            if vector::is_tangled(func) {
                return Err(Obstacle::DeepNesting);
            }
            let shapes = Shapes::new(module, func, control, Among::Warp(warps), &[Shape::Varying]);
            for inst in lock_step::find_obstacles(func, control, &shapes) {
                let place = module.locations.describe(func[inst].loc);
                waits.push(Wait {
                    kind: WaitKind::DividedWarp(inst),
                    obstacle: Obstacle::DividedWarp { place },
                });
            }
        }
        let has_barrier = func.insts().any(|inst| func[inst].op == Op::Barrier);
        let may_mix = has_barrier && self.settings.tuning.allows(Transformations::STRETCHES);
        match waits.first() {
            Some(wait) if !may_mix => Err(wait.obstacle.clone()),
            _ => Ok(waits),
        }
    }

    fn likely_rows(&self, module: &Module) -> LikelyRows {
        match self.merging {
            _ if self.is_flat => LikelyRows::One,
            None => LikelyRows::Short,
            Some(merging) if merging.is_reshapable && self.streams_rows(module) => {
                LikelyRows::Whole
            }
            Some(_) => LikelyRows::Long,
        }
    }

    /// Whether a block gains nothing from being a tile. With loops or gathers, its rows probably
    /// share what they load.
    fn streams_rows(&self, module: &Module) -> bool {
        self.control.loops.all.is_empty()
            && !transpose::walks_across_rows(module, &self.func, &self.control)
    }

    /// Whether `KCC_SEED` is to be able to shuffle the kernel's warps.
    fn is_seeded(&self, module: &Module) -> bool {
        match self.settings.seeded_forms {
            SeededForms::Never => false,
            SeededForms::WhereVisible => sees_order(module, &self.func),
            SeededForms::Always => true,
        }
    }

    fn general_form(&self, module: &mut Module, launches: GeneralFor) -> KernelForm {
        const SUFFIX: &str = ".general";
        let is_worth_vectors = match launches {
            GeneralFor::AllLaunches(_) => self.debugged.is_none(),
            GeneralFor::SplitWarps => self.size <= MAX_VECTOR_FALLBACK,
            GeneralFor::SeededRuns => false,
        };
        let tuning = self.settings.tuning;
        let tuning = if is_worth_vectors {
            tuning
        } else {
            tuning.without_vectors()
        };

        let name = format!("{}{SUFFIX}", self.name);
        let mut table = ResumeTable::declare(module, &name);
        let mut cx = FormContext::new(
            module,
            &self.settings.steps,
            name,
            tuning,
            self.likely_rows(module),
        );
        let mut layout = FrameLayout::new();
        let threads = general::Threads {
            code: self.func.clone(),
            polling_loops: &self.polling_loops,
            gangs: Gangs::Spans,
            debugged: self.debugged,
        };
        let body = general::schedule(&mut cx, threads, &mut table, &mut layout);
        let mut form = KernelForm {
            suffix: SUFFIX,
            shapes: BlockShapes::Any,
            body,
            layout,
            private_size: cx.private_size,
            remarks: cx.remarks,
        };
        table.define(module);

        match launches {
            GeneralFor::AllLaunches(obstacle) => {
                let decision = Decision::ScheduledAtRunTime(obstacle);
                form.remarks.insert(0, self.remark(SUFFIX, decision));
            }
            GeneralFor::SplitWarps => {
                form.remarks
                    .insert(0, self.remark(SUFFIX, Decision::ServesSplitWarps));
            }
            // Nobody measures such a run.
            GeneralFor::SeededRuns => form.remarks.clear(),
        }
        form
    }

    fn remark(&self, suffix: &str, decision: Decision) -> Remark {
        Remark {
            function: format!("{}{suffix}", self.name),
            decision,
        }
    }
}

/// Gives the kernel a frame that is large enough for any of its forms.
fn record_sizes(module: &mut Module, index: usize, forms: &[KernelForm]) -> Result<()> {
    for form in forms {
        let Some(frame_size) = form.layout.size() else {
            let Kernel { name, function, .. } = &module.kernels[index];
            let message =
                format!("kernel `{name}` needs more than 1 GiB for the threads of a block");
            return Err(module.error_at(module.functions[*function].loc, message));
        };
        let resources = &mut module.kernels[index].resources;
        resources.frame_size = resources.frame_size.max(frame_size);
        resources.private_size = resources.private_size.max(form.private_size as u32);
    }
    Ok(())
}

/// Makes the first form the kernel's function, and each other one a function of its own.
fn define(module: &mut Module, index: usize, forms: Vec<KernelForm>) -> Vec<Fallback> {
    let entry = module.kernels[index].function;
    let symbol = module.functions[entry].name.clone();
    let mut fallbacks = Vec::new();
    let mut previous = None;
    for mut form in forms {
        frame::relax_atomics(&mut form.body);
        let mut decl = FuncDecl {
            name: symbol.clone(),
            signature: Signature {
                params: Vec::new(),
                result: Type::I32,
            },
            body: Some(form.body),
            pure: false,
            loc: module.functions[entry].loc,
        };
        if let Some(unless) = previous.replace(form.shapes) {
            decl.name += form.suffix;
            let function = module.functions.push(decl);
            fallbacks.push(Fallback { function, unless });
        } else {
            module.functions[entry] = decl;
        }
    }
    fallbacks
}

/// Whether a kernel without data races may be able to tell in which order its warps run.
fn sees_order(module: &Module, func: &Function) -> bool {
    func.insts().any(|inst| match func[inst].op {
        Op::Atomic(..) | Op::CompareSwap(_) => true,
        Op::Call(_) | Op::CallIndirect => module.has_effect(func, inst),
        op => op
            .access()
            .is_some_and(|access| access.order > Order::Plain),
    })
}

//! Turns each kernel from the code of one thread into code that runs whole blocks.
//!
//! A thread is a stackless coroutine: a resume point, and its slots in the block's frame. [`general`] lets the runtime
//! pick who runs next. [`resolved`] is the same scheduler worked out at compile time, for kernels whose threads
//! provably reach each barrier together, and costs nothing at run time.

mod calls;
mod carry;
mod endings;
mod entry;
mod flatten;
mod frame;
mod general;
mod induction;
mod interchange;
mod lock_step;
mod lower;
mod outline;
mod polling;
mod private;
mod regions;
mod resolved;

use crate::analysis::{Control, Provenance};
use crate::error::{Error, Result};
use crate::ir::*;
use crate::opt;
use crate::vector::{self, ThreadLoop};
use frame::{FrameLayout, SharedLayout};
use lower::Lowering;

/// How kernels are to be scheduled.
#[derive(Clone, Copy)]
pub struct Settings {
    /// 1 for scalar code.
    pub register_lanes: u8,
    pub always_general: bool,
}

/// A kernel's general form is compiled as scalar code if it is only a fallback and has more instructions than this.
const MAX_VECTOR_FALLBACK: usize = 600;

/// The scheduled code of a module, in which each kernel's function runs one block and returns an `abi::outcome`.
/// Special registers and shared variables are still symbolic, so that `opt` can reason about them.
pub struct Scheduled {
    kernels: Vec<ScheduledKernel>,
    device_functions: cranelift_entity::EntitySet<FuncId>,
    /// The variables that device functions use, which lie alike in every kernel.
    common: SharedLayout,
}

struct ScheduledKernel {
    /// If there are two, the first is for blocks whose rows are whole warps.
    forms: Vec<FuncId>,
    shared: SharedLayout,
}

/// A kernel that has been divided into regions.
struct Plan<'a> {
    func: &'a Function,
    control: &'a Control,
    regions: &'a regions::Regions,
    carry: &'a carry::Carry,
}

/// What scheduling one form of one kernel reads and reports.
struct Context<'a> {
    module: &'a Module,
    register_lanes: u8,
    /// Whether the kernel reads only `threadIdx.x`.
    is_flat: bool,
    name: String,
    regions: u32,
    remarks: &'a mut Vec<String>,
    private_size: u64,
}

impl<'a> Context<'a> {
    /// Decides how to run a region, unless its threads have nothing to do.
    fn plan_loop(&mut self, region: vector::Region) -> Option<ThreadLoop<'a>> {
        let func = &region.func;
        let effects: Vec<_> = func.insts().filter(|&inst| self.module.has_effect(func, inst)).collect();
        let loc = effects.iter().map(|&inst| func[inst].loc).find(|&loc| loc != Loc::NONE);
        let thread_loop = (!effects.is_empty()).then(|| ThreadLoop::plan(self.module, region, self.register_lanes))?;
        let place = loc.map_or(String::new(), |loc| format!(" ({})", self.module.locations.describe(loc)));
        self.remarks.push(format!("{}: region {}{place}: {}", self.name, self.regions, thread_loop.remark));
        self.regions += 1;
        Some(thread_loop)
    }
}

pub fn schedule(module: &mut Module, settings: Settings, remarks: &mut Vec<String>) -> Result<Scheduled> {
    calls::wrap_imports(module);
    module.for_each_body(|_, _, func| opt::loop_form::normalize(func));
    let waiters = flatten::Waiters::find(module);
    let body = |kernel: &Kernel| module.functions[kernel.function].body.as_ref().expect("a kernel has a body");
    let threads: Vec<_> =
        module.kernels.iter().map(|kernel| flatten::flatten(module, &waiters, body(kernel))).collect();
    waiters.retire(module);

    let device_functions = calls::device_functions(module);
    let mut common = SharedLayout::default();
    for (_, decl) in module.functions.iter().filter(|(id, _)| device_functions.contains(*id)) {
        common.add_variables_of(module, decl.body.as_ref().expect("a device function has a body"))?;
    }
    let mut kernels = Vec::new();
    for (index, thread) in threads.into_iter().enumerate() {
        let calls_out = thread.insts().any(|inst| calls::is_device_call(thread[inst].op, &device_functions));
        let mut shared = if calls_out { common.clone() } else { SharedLayout::default() };
        shared.add_variables_of(module, &thread)?;
        module.kernels[index].resources.static_shared_size = shared.size as u32;
        let forms = schedule_kernel(module, index, thread, calls_out, settings, remarks)?;
        kernels.push(ScheduledKernel { forms, shared });
    }
    Ok(Scheduled { kernels, device_functions, common })
}

fn schedule_kernel(
    module: &mut Module,
    index: usize,
    mut func: Function,
    calls_out: bool,
    settings: Settings,
    remarks: &mut Vec<String>,
) -> Result<Vec<FuncId>> {
    let Kernel { name, function, .. } = module.kernels[index].clone();
    endings::rejoin_traps(&mut func);
    opt::loop_form::normalize(&mut func);
    endings::separate_returns(module, &mut func);
    opt::loop_form::close(&mut func);
    frame::mark_accesses(module, &mut func);
    func.add_param(func.entry, Type::I32);

    let (control, provenance) = (Control::new(&func), Provenance::new(module, &func));
    let has_warps = func.insts().any(|inst| lock_step::involves_warp(&func, &provenance, inst));
    let size = func.insts().count();
    let cost = if control.loops.all.is_empty() && !calls_out { size.max(1) as u32 } else { 0 };
    let is_flat = !vector::reads_axis(&func, Axis::Y) && !vector::reads_axis(&func, Axis::Z);
    let mut layout = FrameLayout::new();
    let mut cx = Context {
        module,
        is_flat,
        register_lanes: settings.register_lanes,
        name: name.clone(),
        regions: 0,
        remarks,
        private_size: 0,
    };
    let resolved = if settings.always_general {
        Err("that was asked for".into())
    } else if let Some(&id) = polling::polling_loops(&func, &control, &provenance).first() {
        let locs =
            control.loops.all[id].blocks.iter().flat_map(|&block| &func[block].insts).map(|&inst| func[inst].loc);
        Err(format!(
            "the loop at {} may wait for another thread",
            module.locations.describe(locs.max().unwrap_or_default())
        ))
    } else if has_warps && settings.register_lanes == 1 {
        Err("warps need vector code, which is off".into())
    } else {
        resolved::schedule(&mut cx, func.clone(), has_warps, &mut layout)
    };

    let (mut forms, mut private_size, mut frame_size) = (Vec::new(), cx.private_size, layout.size());
    let (mut register_lanes, needs_general) = (settings.register_lanes, has_warps || resolved.is_err());
    match resolved {
        Ok(form) if has_warps => {
            remarks.push(format!("{name}.general: runs the blocks whose rows are not whole warps"));
            register_lanes = if size > MAX_VECTOR_FALLBACK { 1 } else { register_lanes };
            forms.push(("warps", form));
        }
        Ok(form) => forms.push(("blocks", form)),
        Err(reason) => remarks.push(format!("{name}.general: threads are scheduled at run time, since {reason}")),
    }
    if needs_general {
        let (symbols, mut layout) = (general::Symbols::declare(module, &name), FrameLayout::new());
        let mut cx = Context {
            module,
            is_flat,
            register_lanes,
            name: format!("{name}.general"),
            regions: 0,
            remarks,
            private_size,
        };
        let (form, points) = general::schedule(&mut cx, func, symbols, &mut layout);
        (private_size, frame_size) = (cx.private_size, frame_size.zip(layout.size()).map(|(a, b)| a.max(b)));
        symbols.define_points(module, &points);
        forms.push(("general", form));
    }

    let too_large = || format!("kernel `{name}` needs more than 1 GiB for the threads of a block");
    let frame_size = frame_size.ok_or_else(|| Error::at(module, module.functions[function].loc, too_large()))?;
    let resources = &mut module.kernels[index].resources;
    (resources.frame_size, resources.private_size, resources.cost) = (frame_size, private_size as u32, cost);
    Ok(define_forms(module, function, forms))
}

/// A kernel's only form takes over its function. Two forms get a function each.
fn define_forms(module: &mut Module, kernel: FuncId, forms: Vec<(&str, Function)>) -> Vec<FuncId> {
    let is_alone = forms.len() == 1;
    let define = |(suffix, mut body): (&str, Function)| {
        frame::relax_atomics(&mut body);
        let FuncDecl { name, loc, .. } = &module.functions[kernel];
        let name = if is_alone { name.clone() } else { format!("{name}.{suffix}") };
        let signature = Signature { params: Vec::new(), result: Type::I32 };
        let decl = FuncDecl { name, signature, body: Some(body), pure: false, loc: *loc };
        if !is_alone {
            return module.functions.push(decl);
        }
        module.functions[kernel] = decl;
        kernel
    };
    let forms = forms.into_iter().map(define).collect();
    if !is_alone {
        let placeholder = module.functions[kernel].body.insert(Function::new(&[]));
        Builder::at_entry(placeholder).ret(None);
    }
    forms
}

/// Gives each kernel its `abi::Run` and each device function its frame, and leaves only what the back end knows.
pub fn lower(module: &mut Module, scheduled: Scheduled) {
    let Scheduled { kernels, device_functions, common } = scheduled;
    let lower_one = |module: &mut Module, id: FuncId, shared, prepare: &dyn Fn(&mut Function) -> Value| {
        let mut body = module.functions[id].body.take().expect("only defined functions are lowered");
        let (frame, result) = (prepare(&mut body), module.functions[id].signature.result);
        let is_kernel = !device_functions.contains(id);
        Lowering { module, device_functions: &device_functions, shared, frame, is_kernel, result }.run(&mut body);
        module.functions[id].signature.params = body.params().iter().map(|&param| body.ty(param)).collect();
        module.functions[id].body = Some(body);
    };
    for id in module.functions.keys().filter(|&id| device_functions.contains(id)) {
        lower_one(module, id, &common, &|body| {
            let (frame, entry) = (body.add_param(body.entry, Type::I64), body.entry);
            body[entry].params.rotate_right(1);
            frame
        });
    }
    for (index, ScheduledKernel { forms, shared }) in kernels.iter().enumerate() {
        let Kernel { function, resources, .. } = module.kernels[index];
        let params_size = module.kernels[index].params.iter().map(|param| param.offset + param.size).max().unwrap_or(0);
        for &form in forms {
            lower_one(module, form, shared, &|body| {
                entry::loop_over_blocks(body, shared.dynamic_offset(), resources.frame_size, params_size);
                body.params()[1]
            });
        }
        if let [whole, other] = forms[..] {
            let decl = &mut module.functions[function];
            decl.signature = Signature { params: entry::PARAMS.into(), result: Type::I32 };
            decl.body = Some(entry::choose_by_width(whole, other));
        }
    }
}

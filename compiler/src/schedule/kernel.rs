//! Chooses the forms of one kernel: resolved if it can be, and general if it must be or as a fallback.

use super::frame::{self, FrameLayout};
use super::{Context, Settings, endings, general, lock_step, polling, resolved, transpose};
use crate::analysis::{Control, Provenance};
use crate::error::{Error, Result};
use crate::ir::*;
use crate::{opt, vector};

/// A fallback for other block shapes is compiled as scalar code if it has more instructions than this.
const MAX_VECTOR_FALLBACK: usize = 600;

/// The general form of a resolved kernel. It runs the launches whose warps are to be shuffled.
#[derive(Clone, Copy)]
pub struct Fallback {
    pub function: FuncId,
    /// Whether it also runs the blocks whose rows are not whole warps.
    pub for_split_warps: bool,
}

/// Makes the function of the kernel `index` run one block of `func`'s threads.
pub fn schedule(
    module: &mut Module,
    index: usize,
    mut func: Function,
    calls_out: bool,
    settings: Settings,
    remarks: &mut Vec<String>,
) -> Result<Option<Fallback>> {
    let Kernel { name, function, .. } = module.kernels[index].clone();
    endings::rejoin_traps(&mut func);
    opt::loop_form::normalize(&mut func);
    endings::separate_returns(module, &mut func);
    opt::loop_form::close(&mut func);
    frame::mark_accesses(module, &mut func);
    func.add_param(func.entry, Type::I32);

    let (control, provenance) = (Control::new(&func), Provenance::new(module, &func));
    let has_warps = func.insts().any(|inst| lock_step::involves_warp(&func, &provenance, inst));
    let is_flat = !vector::reads_axis(&func, Axis::Y) && !vector::reads_axis(&func, Axis::Z);
    let size = func.insts().count();
    let mut layout = FrameLayout::new();
    let mut cx = Context::new(module, name.clone(), settings.register_lanes, is_flat, remarks);
    let resolved = if settings.always_general {
        Err("that was asked for".into())
    } else if let Some(&id) = polling::polling_loops(&func, &control, &provenance).first() {
        let insts = control.loops.all[id].blocks.iter().flat_map(|&block| &func[block].insts);
        let loc = insts.map(|&inst| func[inst].loc).max().unwrap_or_default();
        Err(format!("the loop at {} may wait for another thread", module.locations.describe(loc)))
    } else if has_warps && settings.register_lanes == 1 {
        Err("warps need vector code, which is off".into())
    } else if !has_warps
        && settings.register_lanes > 1
        && let Some(exchanged) = transpose::if_better(module, &func, &control)
    {
        resolved::schedule(&mut cx, exchanged, false, &mut layout).map(|mut form| {
            cx.remarks.push(format!("{name}: gangs run along threadIdx.y"));
            transpose::exchange(&mut form);
            form
        })
    } else {
        resolved::schedule(&mut cx, func.clone(), has_warps, &mut layout)
    };
    let (mut private_size, mut frame_size) = (cx.private_size, layout.size());

    // A form that only serves `KCC_SEED` is neither fast nor worth a remark.
    let (general_name, mut unsaid) = (format!("{name}.general"), Vec::new());
    let general = match &resolved {
        Err(reason) => {
            remarks.push(format!("{general_name}: threads are scheduled at run time, since {reason}"));
            Some((settings.register_lanes, remarks))
        }
        Ok(_) if has_warps => {
            remarks.push(format!("{general_name}: runs the blocks whose rows are not whole warps"));
            Some((if size > MAX_VECTOR_FALLBACK { 1 } else { settings.register_lanes }, remarks))
        }
        Ok(_) => settings.can_shuffle.then_some((1, &mut unsaid)),
    };
    let general = general.map(|(register_lanes, remarks)| {
        let (symbols, mut layout) = (general::Symbols::declare(module, &name), FrameLayout::new());
        let mut cx = Context::new(module, general_name, register_lanes, is_flat, remarks);
        let (form, points) = general::schedule(&mut cx, func, symbols, &mut layout);
        (private_size, frame_size) = (cx.private_size, frame_size.zip(layout.size()).map(|(a, b)| a.max(b)));
        symbols.define_points(module, &points);
        form
    });

    let FuncDecl { name: symbol, loc, .. } = module.functions[function].clone();
    let too_large =
        || Error::at(module, loc, format!("kernel `{name}` needs more than 1 GiB for the threads of a block"));
    let frame_size = frame_size.ok_or_else(too_large)?;
    let resources = &mut module.kernels[index].resources;
    (resources.frame_size, resources.private_size) = (frame_size, private_size as u32);
    resources.cost = if control.loops.all.is_empty() && !calls_out { size.max(1) as u32 } else { 0 };

    let mut forms = resolved.into_iter().chain(general).zip(["", ".general"]).map(|(mut body, suffix)| {
        frame::relax_atomics(&mut body);
        let signature = Signature { params: Vec::new(), result: Type::I32 };
        FuncDecl { name: format!("{symbol}{suffix}"), signature, body: Some(body), pure: false, loc }
    });
    module.functions[function] = forms.next().expect("a kernel has a form");
    Ok(forms.next().map(|decl| Fallback { function: module.functions.push(decl), for_split_warps: has_warps }))
}

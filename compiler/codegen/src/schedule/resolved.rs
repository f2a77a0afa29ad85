//! The scheduler resolved at compile time: all threads of a block move from region to region
//! together, so barriers vanish and uniform control flow moves outside the thread loops.
//!
//! ```text
//! for k in 0..n {               for k in 0..n {
//!     A; barrier;        =>         for tid { A }
//!     B; barrier                    for tid { B }
//! }                             }
//! ```
//!
//! Threads may return early, but every other branch that chooses between regions must be uniform
//! over the block. If one is not, the kernel is left to the general scheduler.
//!
//! Needs: loops in normal, closed form. Polling loops and divided warps are among the kernel's
//! [`Stretches`].

use super::context::FormContext;
use super::crossing::Crossings;
use super::frame::{self, FrameLayout};
use super::outline::{AliveFlags, Input, Outlined, Partition, Tracking, outline};
use super::regions::{self, DivergentChoice, RegionId, Regions};
use super::skeleton::Skeleton;
use super::slots::Slots;
use super::stretches::{self, Stretches};
use super::{induction, interchange, lock_step, private, redundant_threads, suspend};
use crate::analysis::{Among, Control, Provenance, Shape, Shapes, Warps};
use crate::ir::*;
use crate::options::Transformations;
use crate::remark::{Decision, Obstacle};
use crate::vector::{self, Gangs};
use cranelift_entity::{EntitySet, SecondaryMap};
use std::time::Instant;

/// Returns the function that runs one block, or why threads may not stay together.
///
/// For a kernel with warp operations, `warps` says how warps lie in the blocks that the function is
/// to run.
pub fn schedule(
    cx: &mut FormContext,
    kernel: Function,
    warps: Option<Warps>,
    mut stretches: Option<&mut Stretches>,
    layout: &mut FrameLayout,
) -> Result<Function, Obstacle> {
    let module = cx.module;
    // This must be found before outlining: a region that uses the frame tells threads apart by
    // their rank, even if the kernel does not.
    let has_redundant_rows = redundant_threads::find(module, &kernel).of_rows;

    // The barriers that an interchange adds could hold up a thread that another waits for.
    let interchanged = match stretches {
        None => interchange_and_divide(cx, &kernel),
        Some(_) => None,
    };
    // A grid-stride loop tends to have few iterations, and a walk down a column many.
    let strides_by_grid = |inst: Value| matches!(kernel[inst].op, Op::Special(Special::GridDim(_)));
    let has_long_loop = interchanged.is_some() && !kernel.insts().any(strides_by_grid);
    let Divided {
        mut kernel,
        control,
        regions,
        stretch_regions,
    } = match interchanged {
        Some(divided) => divided,
        None => divide(cx, kernel, stretches.as_deref())?,
    };
    let gangs = choose_gangs(module, &kernel, &regions, warps);
    cx.private_size =
        private::move_to_frame(&mut kernel, &control, &regions, &stretch_regions, layout);

    let block_shapes = shapes(module, &kernel, &control, Among::Block);
    let crossings = Crossings::new(cx, &kernel, &control, &regions, Some(&block_shapes));
    let partition = Partition {
        kernel: &kernel,
        control: &control,
        regions: &regions,
        crossings: &crossings,
        slots: &Slots::assign(&kernel, &control, &regions, &crossings, layout),
    };
    let tracking = track_returns(&kernel, &regions, layout);
    // Knowing how warps lie reveals more alignment, such as that of `blockDim.x`.
    let align_shapes = match warps {
        Some(warps) => shapes(module, &kernel, &control, Among::Warp(warps)),
        None => block_shapes,
    };

    let mut body = Function::new(&[]);
    let b = &mut Builder::at_entry(&mut body);
    let mut skeleton = Skeleton::new(b, partition);
    let mut resume_points = Vec::new();
    for id in regions.all.keys() {
        let start = Instant::now();
        let Outlined { func, inputs } = outline(module, partition, id, tracking[id]);
        cx.finished("outline", start, &func);
        if let Some(stretches) = &mut stretches
            && let Some(wait) = stretch_regions.iter().position(|&other| other == id)
        {
            let obstacle = stretches.waits[wait].obstacle.clone();
            cx.remark(Decision::StretchAtRunTime(obstacle));
            let inputs = stretches::allocate_inputs(&inputs, layout);
            let emit_scheduler =
                |b: &mut Builder| stretches.emit(cx, b, func, gangs[id], &inputs, layout);
            resume_points.push(skeleton.emit_stretch(b, id, &inputs, emit_scheduler));
            continue;
        }
        let mut redundancy = redundant_threads::find(module, &func);
        redundancy.of_rows |= has_redundant_rows;
        let thread_loop = cx.plan_thread_loop(vector::Region {
            aligns: input_aligns(&inputs, &align_shapes),
            gangs: gangs[id],
            runs_in_spans: false,
            redundancy,
            rows: cx.rows,
            is_strip: has_long_loop && control.loops.innermost(regions[id].head).is_some(),
            func,
        });
        skeleton.emit_node(b, id, thread_loop.as_ref(), &inputs);
    }
    if !resume_points.is_empty() {
        suspend::make_resumable(&mut body, &resume_points, layout);
    }
    Ok(body)
}

/// The shapes of a kernel's values. Its one parameter is the thread's lane.
fn shapes(module: &Module, kernel: &Function, control: &Control, among: Among) -> Shapes {
    Shapes::new(module, kernel, control, among, &[Shape::Varying])
}

/// A kernel without barriers, in regions that each have one way out for the whole block.
struct Divided {
    kernel: Function,
    control: Control,
    regions: Regions,
    /// The region of each of [`Stretches::waits`].
    stretch_regions: Vec<RegionId>,
}

impl Divided {
    fn new(kernel: Function, control: Control, required_heads: &EntitySet<Block>) -> Divided {
        Divided {
            regions: Regions::new(&control, required_heads),
            kernel,
            control,
            stretch_regions: Vec::new(),
        }
    }
}

/// Returns `None` if no loop is worth interchanging, or if the new barriers cannot be resolved.
fn interchange_and_divide(cx: &mut FormContext, kernel: &Function) -> Option<Divided> {
    if !cx.tuning.allows(Transformations::INTERCHANGE) {
        return None;
    }
    let start = Instant::now();
    let interchanged = interchange::interchange(cx.module, kernel, &cx.tuning);
    cx.finished(
        "interchange",
        start,
        interchanged.as_ref().map_or(kernel, |it| &it.func),
    );
    let interchanged = interchanged?;
    let divided = divide(cx, interchanged.func, None).ok()?;
    for loc in interchanged.locs {
        let place = cx.module.locations.describe(loc);
        cx.remark(Decision::Interchanged { place });
    }
    Some(divided)
}

fn divide(
    cx: &FormContext,
    mut kernel: Function,
    stretches: Option<&Stretches>,
) -> Result<Divided, Obstacle> {
    let module = cx.module;
    let mut heads = split_at_barriers(&mut kernel);
    let mut control = Control::new(&kernel);
    if heads.is_empty() && stretches.is_none() {
        return Ok(Divided::new(kernel, control, &heads));
    }
    let after_barriers = heads.clone();
    if let Some(stretches) = stretches {
        let block_shapes = shapes(module, &kernel, &control, Among::Block);
        stretches.mark_loads(&mut kernel, &block_shapes, &after_barriers);
        heads.extend(stretches.cut_before_waits(&mut kernel, &control, &after_barriers));
        control = Control::new(&kernel);
    }
    if cx.tuning.allows(Transformations::SPLIT_COUNTERS) {
        let start = Instant::now();
        let block_shapes = shapes(module, &kernel, &control, Among::Block);
        induction::split_counters(&mut kernel, &control, &block_shapes, &heads);
        cx.finished("split_counters", start, &kernel);
    }

    let block_shapes = shapes(module, &kernel, &control, Among::Block);
    let outcome = regions::make_exits_uniform(&kernel, &control, &block_shapes, &mut heads);
    if let Err(DivergentChoice(block)) = outcome {
        let condition = kernel[block].terminator.operand();
        let condition = condition.expect("a branch has a condition");
        return Err(Obstacle::DivergentBarrier {
            place: module.locations.describe(kernel[condition].loc),
        });
    }
    regions::merge_exits(&mut kernel, &Regions::new(&control, &heads));
    let control = Control::new(&kernel);
    let mut divided = Divided::new(kernel, control, &heads);
    if let Some(stretches) = stretches {
        let Divided {
            kernel,
            control,
            regions,
            stretch_regions,
        } = &mut divided;
        *stretch_regions = stretches.regions(module, kernel, control, regions, &after_barriers)?;
        for id in regions.all.keys().filter(|id| stretch_regions.contains(id)) {
            stretches::restore_barrier(kernel, regions, id);
        }
    }
    Ok(divided)
}

/// Replaces each barrier by the end of a basic block. Returns the basic blocks at which threads
/// resume.
fn split_at_barriers(kernel: &mut Function) -> EntitySet<Block> {
    let mut after_barriers = EntitySet::new();
    kernel.rewrite(|b, inst| {
        match b.func[inst].op {
            Op::Barrier => {}
            // It stays before the split, where the thread loop adds up its operand.
            Op::BarrierCount => b.func[b.block].insts.push(inst),
            _ => return Rewrite::Keep,
        }
        let resume = b.add_block(&[]);
        b.jump(resume, &[]);
        b.block = resume;
        after_barriers.insert(resume);
        Rewrite::Remove
    });
    after_barriers
}

/// A gang must be a warp only in the regions whose code can tell.
fn choose_gangs(
    module: &Module,
    kernel: &Function,
    regions: &Regions,
    warps: Option<Warps>,
) -> SecondaryMap<RegionId, Gangs> {
    let mut gangs = SecondaryMap::with_default(Gangs::Rows);
    if let Some(warps) = warps {
        let provenance = Provenance::new(module, kernel);
        for id in regions.all.keys() {
            let mut insts = regions.insts(kernel, id);
            if insts.any(|inst| lock_step::involves_warp(kernel, &provenance, inst)) {
                gangs[id] = Gangs::Warps(warps);
            }
        }
    }
    gangs
}

/// If some threads may return while others go on, makes the regions keep track of which.
fn track_returns(
    kernel: &Function,
    regions: &Regions,
    layout: &mut FrameLayout,
) -> SecondaryMap<RegionId, Tracking> {
    let mut may_return = EntitySet::new();
    let mut worklist = Vec::new();
    for (id, region) in &regions.all {
        let exits = regions.exits(kernel, id);
        let mut blocks = region.blocks.iter();
        let has_return = blocks.any(|&block| kernel[block].terminator.edges().is_empty());
        if has_return && !exits.is_empty() {
            may_return.insert(id);
            worklist.extend(exits);
        }
    }
    let mut tracking = SecondaryMap::new();
    if worklist.is_empty() {
        return tracking;
    }

    let mut follows_return = EntitySet::new();
    while let Some(exit) = worklist.pop() {
        let id = regions.of(exit.to);
        if follows_return.insert(id) {
            worklist.extend(regions.exits(kernel, id));
        }
    }
    let array = layout.allocate_slots(frame::slot_size(Type::BOOL));
    for id in regions.all.keys() {
        tracking[id] = Tracking::Alive(AliveFlags {
            array,
            follows_return: follows_return.contains(id),
            may_return: may_return.contains(id),
        });
    }
    tracking
}

/// The known trailing zeros of each input.
fn input_aligns(inputs: &[Input], shapes: &Shapes) -> Vec<u32> {
    let align = |input: &Input| match *input {
        Input::Value(value) => shapes.of(value).align(),
        Input::Export(_) | Input::AnySurvivor => 0,
    };
    inputs.iter().map(align).collect()
}

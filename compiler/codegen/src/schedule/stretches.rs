//! Keeps a kernel resolved although some of its threads may wait in ways that only the general
//! scheduler can serve. It runs just the *stretch* from there to the next barrier, which is one
//! region.
//!
//! ```text
//! A; barrier                          for tid { A }
//! if tid == 0 { poll }; B      =>     general scheduler { if tid == 0 { poll }; B }
//! barrier; C                          for tid { C }
//! ```
//!
//! That is the shape of a device-wide scan or sort, and of a barrier over the grid: most of the
//! work is in `A` and `C`.
//!
//! Needs: no thread has anything to do between the end of a stretch and a barrier. Threads are held
//! at that end, so others must not be waiting for what they do next.

use super::context::FormContext;
use super::frame::{self, FrameLayout};
use super::general::{self, ResumeTable, Threads};
use super::outline::Input;
use super::polling::{self, Observers};
use super::regions::{RegionId, Regions};
use super::{lock_step, short_rows};
use crate::analysis::{Among, Control, Homes, LoopId, Provenance, Shape, Shapes, Warps};
use crate::ir::*;
use crate::opt;
use crate::remark::Obstacle;
use crate::vector::Gangs;
use cranelift_entity::EntitySet;
use kcc_abi as abi;
use rustc_hash::FxHashMap;

/// A place where threads may wait for each other, and cannot do so in a thread loop.
pub struct Wait {
    pub kind: WaitKind,
    pub obstacle: Obstacle,
}

#[derive(Clone, Copy)]
pub enum WaitKind {
    /// The polling loop with this header.
    Loop(Block),
    /// This warp operation, whose members may come by different ways.
    DividedWarp(Value),
}

impl Wait {
    fn block(&self, homes: &Homes) -> Block {
        match self.kind {
            WaitKind::Loop(header) => header,
            WaitKind::DividedWarp(inst) => homes[inst].expect("it is reachable"),
        }
    }
}

/// A kernel's waits, with what it takes to schedule their regions.
pub struct Stretches<'a> {
    /// Not empty.
    pub waits: Vec<Wait>,
    /// Whether `short_rows` has flattened the kernel. The scheduler knows only the real rows.
    pub is_flattened: bool,
    pub observers: &'a Observers,
    pub table: ResumeTable,
}

impl Stretches<'_> {
    /// Threads that have polled may read different values at one address, as in a critical section.
    /// This marks their loads, so that none passes for uniform. `after_barriers` are the basic
    /// blocks at which threads resume.
    pub fn mark_loads(
        &self,
        kernel: &mut Function,
        block_shapes: &Shapes,
        after_barriers: &EntitySet<Block>,
    ) {
        let mut headers = Vec::new();
        for wait in &self.waits {
            if let WaitKind::Loop(header) = wait.kind {
                headers.push(header);
            }
        }
        for block in blocks_before_barrier(kernel, headers, after_barriers) {
            for inst in kernel[block].insts.clone() {
                if let Op::Load(access) = &mut kernel[inst].op
                    && access.order == Order::Plain
                    && block_shapes.is_uniform(inst)
                {
                    access.order = Order::Cached;
                }
            }
        }
    }

    /// Ends a region at the last point before each wait that all threads pass, so that as little
    /// as possible is left to the run-time scheduler. Returns the new heads.
    pub fn cut_before_waits(
        &self,
        kernel: &mut Function,
        control: &Control,
        after_barriers: &EntitySet<Block>,
    ) -> Vec<Block> {
        let homes = control.cfg.homes(kernel);
        let wait_blocks: Vec<_> = self.waits.iter().map(|it| it.block(&homes)).collect();
        // A thread that is held after one wait may be what another thread there waits for.
        let after_waits = blocks_before_barrier(kernel, wait_blocks.clone(), after_barriers);
        let mut uncuttable = after_waits.into_iter().collect_set();
        let mut heads = Vec::new();
        for block in wait_blocks {
            let last = last_common_block(control, block, after_barriers);
            if uncuttable.insert(last) {
                heads.push(kernel.split_block(last, kernel[last].insts.len()));
            }
        }
        heads
    }

    /// Returns the region of each wait, or the obstacle of one whose region is no stretch.
    pub fn regions(
        &self,
        module: &Module,
        kernel: &Function,
        control: &Control,
        regions: &Regions,
        after_barriers: &EntitySet<Block>,
    ) -> Result<Vec<RegionId>, Obstacle> {
        let homes = control.cfg.homes(kernel);
        let mut found = Vec::new();
        for wait in &self.waits {
            let block = wait.block(&homes);
            // The header of a loop that spans regions is a head.
            let is_whole = !matches!(wait.kind, WaitKind::Loop(_)) || !regions.is_head(block);
            let id = regions.of(block);
            let is_known = found.contains(&id);
            if !is_whole
                || !(is_known || ends_at_barrier(module, kernel, regions, id, after_barriers))
            {
                return Err(wait.obstacle.clone());
            }
            found.push(id);
        }
        Ok(found)
    }

    /// Emits the general scheduler for one outlined region, which a thread loop would run in
    /// `gangs`.
    pub fn emit(
        &mut self,
        cx: &mut FormContext,
        b: &mut Builder,
        mut region: Function,
        gangs: Gangs,
        inputs: &[(Input, u64)],
        layout: &mut FrameLayout,
    ) {
        if self.is_flattened {
            short_rows::index_by_rank(&mut region);
        }
        opt::loop_form::normalize(&mut region);
        opt::loop_form::close(&mut region);
        let control = Control::new(&region);
        let provenance = Provenance::new(cx.module, &region);
        let polling_loops =
            polling::polling_loops(cx.module, self.observers, &region, &control, &provenance);
        let has_whole_warps = gangs == Gangs::Warps(Warps::InRows)
            && !self.is_flattened
            && keeps_warps_whole(cx.module, &region, &control, &polling_loops);
        read_inputs_from_frame(&mut region, inputs);
        let threads = Threads {
            code: region,
            polling_loops: &polling_loops,
            gangs: if has_whole_warps { gangs } else { Gangs::Spans },
            debugged: None,
        };

        let outcome = general::emit(cx, b, threads, &mut self.table, layout);
        let is_done = b.compare_imm(Compare::Eq, outcome, abi::outcome::DONE.into());
        let [done, stop] = [(); 2].map(|()| b.add_block(&[]));
        b.branch(is_done, Edge::new(done, &[]), Edge::new(stop, &[]));
        b.block = stop;
        b.ret(Some(outcome));
        b.block = done;
    }
}

/// Makes the threads that leave a stretch wait at a barrier again. They would otherwise count as
/// having exited, and a warp operation that names them would not be reported as a deadlock.
pub fn restore_barrier(kernel: &mut Function, regions: &Regions, id: RegionId) {
    if let Some(exit) = regions.exits(kernel, id).first() {
        Builder::new(kernel, exit.from).push(Op::Barrier, Type::VOID, &[]);
    }
}

/// Gives each input of a stretch a variable in the frame, where it outlasts a yield.
pub fn allocate_inputs(inputs: &[Input], layout: &mut FrameLayout) -> Vec<(Input, u64)> {
    inputs
        .iter()
        .map(|&input| (input, layout.allocate_variable()))
        .collect()
}

/// The last dominator of `block` that every thread passes exactly once after the barrier above it.
fn last_common_block(control: &Control, block: Block, after_barriers: &EntitySet<Block>) -> Block {
    let Control {
        dominators, loops, ..
    } = control;
    let mut start = block;
    while !after_barriers.contains(start)
        && let Some(parent) = dominators.parent(start)
    {
        start = parent;
    }
    let mut last = start;
    let mut next = control.meeting(start);
    while let Some(candidate) = next
        && dominators.dominates(start, candidate)
        && dominators.dominates(candidate, block)
    {
        if loops.innermost(candidate) == loops.innermost(start) {
            last = candidate;
        }
        next = control.meeting(candidate);
    }
    last
}

/// Whether each warp stays together at every wait of a region, and so can be one gang throughout.
fn keeps_warps_whole(
    module: &Module,
    region: &Function,
    control: &Control,
    polling_loops: &[LoopId],
) -> bool {
    let mut params = vec![Shape::UNIFORM; region.params().len()];
    params[0] = Shape::LANE;
    let shapes = Shapes::new(module, region, control, Among::Warp(Warps::InRows), &params);
    let blocks = control.cfg.order.iter().copied();
    let parted = control.parted_by(region, blocks.filter(|&block| shapes.diverges(block)));
    let mut headers = polling_loops.iter().map(|&id| control.loops.all[id].header);
    let has_barrier = |&block: &Block| {
        let mut insts = region[block].insts.iter();
        insts.any(|&inst| region[inst].op == Op::Barrier)
    };
    let mut barriers = control.cfg.order.iter().copied().filter(has_barrier);
    !headers.any(|header| parted.contains(header))
        && !barriers.any(|block| parted.contains(block))
        && lock_step::find_obstacles(region, control, &shapes).is_empty()
}

/// Whether the threads that leave a region get to a plain barrier, or exit, with no effect between.
fn ends_at_barrier(
    module: &Module,
    kernel: &Function,
    regions: &Regions,
    id: RegionId,
    after_barriers: &EntitySet<Block>,
) -> bool {
    let mut insts = regions.insts(kernel, id);
    if insts.any(|inst| kernel[inst].op == Op::BarrierCount) {
        return false;
    }
    let exits = regions.exits(kernel, id);
    let mut onward: Vec<_> = exits.iter().map(|exit| exit.to).collect();
    onward.retain(|&block| !after_barriers.contains(block));
    let blocks = blocks_before_barrier(kernel, onward, after_barriers);
    let mut insts = blocks.iter().flat_map(|&block| &kernel[block].insts);
    !insts.any(|&inst| module.has_effect(kernel, inst))
}

/// The basic blocks in `worklist`, and those that a thread can reach from them without a barrier.
fn blocks_before_barrier(
    kernel: &Function,
    mut worklist: Vec<Block>,
    after_barriers: &EntitySet<Block>,
) -> Vec<Block> {
    let mut seen = EntitySet::new();
    let mut blocks = Vec::new();
    while let Some(block) = worklist.pop() {
        if seen.insert(block) {
            blocks.push(block);
            let successors = kernel[block].terminator.successors();
            worklist.extend(successors.filter(|&to| !after_barriers.contains(to)));
        }
    }
    blocks
}

/// Removes the uniform parameters of an outlined region. Each use loads its value anew, so that it
/// is still uniform after threads have waited.
fn read_inputs_from_frame(region: &mut Function, inputs: &[(Input, u64)]) {
    let entry = region.entry;
    let params = region[entry].params.split_off(1);
    let inputs: FxHashMap<_, _> = params.into_iter().zip(inputs.iter().copied()).collect();
    let read = |b: &mut Builder, value: Value| match inputs.get(&value) {
        Some(&(Input::Value(_), variable)) => frame::load_variable(b, variable, b.ty(value)),
        Some(&(_, variable)) => frame::variable_address(b, variable),
        None => value,
    };
    region.rewrite(|b, inst| {
        for position in 0..b.func[inst].args.len() {
            b.func[inst].args[position] = read(b, b.func[inst].args[position]);
        }
        Rewrite::Keep
    });
    for block in region.reverse_postorder() {
        let mut terminator = std::mem::take(&mut region[block].terminator);
        terminator.map_uses(|value| read(&mut Builder::new(region, block), value));
        region[block].terminator = terminator;
    }
}

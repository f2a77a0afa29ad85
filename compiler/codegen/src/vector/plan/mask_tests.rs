//! Chooses where vector code branches on its active mask, to skip work or to drop the mask.
//!
//! ```text
//! an arm of a divergent conditional   =>   if any(mask) { arm }
//! a divergent loop                    =>   while all(mask) { unmasked copy }; masked loop
//! an atomic without a lock            =>   if all(mask) { unrolled } else { loop over lanes }
//! ```
//!
//! One choice here is no matter of profit: an arm that does more than arithmetic and contiguous
//! loads *must* be skipped, since `emit` relies on such code running only while some lane is
//! active.

use super::access::is_dense;
use super::structure::Structure;
use crate::analysis::{Control, Loop, Shapes};
use crate::ir::*;
use crate::options::Transformations;
use crate::target::{Tuning, is_division};
use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

/// The most instructions in a divergent loop that gets an unmasked copy. It bounds code size.
const MAX_COPIED_LOOP: usize = 96;
/// The most deferred atomics of a region that get code for each lane. It too bounds code size.
const MAX_UNROLLED_DEFERRED: usize = 8;

#[derive(Default)]
pub struct MaskTests {
    /// By their first basic blocks.
    skipped_arms: EntitySet<Block>,
    /// The instructions of the other arms.
    maybe_inactive: EntitySet<Value>,
    /// By their headers.
    copied_loops: EntitySet<Block>,
    /// The first basic blocks of the arms that such loops are in.
    whole_arms: EntitySet<Block>,
    unrolled: EntitySet<Value>,
    /// For each store that only one lane can make, that lane.
    only_lanes: FxHashMap<Value, u8>,
}

impl MaskTests {
    pub fn choose(
        func: &Function,
        structure: &Structure,
        control: &Control,
        shapes: &Shapes,
        tuning: &Tuning,
    ) -> MaskTests {
        let mut tests = MaskTests {
            unrolled: unrolled_atomics(func, structure, control),
            only_lanes: only_lanes(func, control, shapes),
            ..MaskTests::default()
        };
        if tuning.allows(Transformations::UNMASKED_LOOPS) {
            for data in control.loops.all.values() {
                if shapes.diverges(data.latches[0]) && is_streaming(func, structure, shapes, data) {
                    tests.copied_loops.insert(data.header);
                }
            }
        }
        for &block in &control.cfg.order {
            if let Some(join) = structure.join(block)
                && shapes.diverges(block)
            {
                for start in func[block].terminator.successors() {
                    let arm = structure.outer_blocks(func, start, join);
                    if arm.iter().any(|&block| tests.has_unmasked_copy(block)) {
                        tests.whole_arms.insert(start);
                    }
                    if may_need_active_lane(func, structure, shapes, &arm)
                        || is_costly(func, &arm, tuning)
                    {
                        tests.skipped_arms.insert(start);
                    } else {
                        let insts = arm.iter().flat_map(|&block| &func[block].insts);
                        tests.maybe_inactive.extend(insts.copied());
                    }
                }
            }
        }
        tests
    }

    /// Whether the arm that begins at `start` is jumped over when no lane takes it.
    pub fn skips_arm(&self, start: Block) -> bool {
        self.skipped_arms.contains(start)
    }

    /// Whether the arm that begins at `start` holds a loop with an unmasked copy, which all lanes
    /// usually enter.
    pub fn expects_whole_gang(&self, start: Block) -> bool {
        self.whole_arms.contains(start)
    }

    /// The lane that makes `store`, if no other can. It holds only while bases keep their alignment.
    pub fn only_lane(&self, store: Value) -> Option<u8> {
        self.only_lanes.get(&store).copied()
    }

    /// Whether `inst` may run while no lane is active.
    pub fn may_lack_lanes(&self, inst: Value) -> bool {
        self.maybe_inactive.contains(inst)
    }

    /// Whether the divergent loop with this header runs without a mask while all lanes are active.
    pub fn has_unmasked_copy(&self, header: Block) -> bool {
        self.copied_loops.contains(header)
    }

    /// Whether `inst`, if it runs lane by lane, gets straight-line code for a full mask.
    pub fn unrolls_lanes(&self, inst: Value) -> bool {
        self.unrolled.contains(inst)
    }
}

/// Whether the arm with these outer basic blocks may be unsafe to run under an empty mask: it has a
/// loop, or an access that relies on an active lane. To keep the analysis linear, any nested
/// conditional with instructions in it counts too.
fn may_need_active_lane(
    func: &Function,
    structure: &Structure,
    shapes: &Shapes,
    arm: &[Block],
) -> bool {
    let is_safe = |&inst: &Value| match func[inst].op {
        // It becomes a masked load.
        Op::Load(access) if access.order <= Order::Plain && access.bytes >= 4 => {
            shapes.of(func[inst].args[0]).stride() == Some(access.bytes.into())
        }
        op => op.is_pure(),
    };
    for &block in arm {
        if !func[block].insts.iter().all(is_safe) || structure.is_header(block) {
            return true;
        }
        if let Some(join) = structure.join(block) {
            let mut nested_arms = func[block].terminator.successors();
            if !nested_arms.all(|start| is_empty_arm(func, start, join)) {
                return true;
            }
        }
    }
    false
}

fn is_empty_arm(func: &Function, start: Block, join: Block) -> bool {
    let mut block = start;
    while block != join {
        match &func[block].terminator {
            Terminator::Jump(edge) if func[block].insts.is_empty() => block = edge.to,
            _ => return false,
        }
    }
    true
}

/// Whether running the arm with these outer basic blocks for no lane would cost more than a branch.
fn is_costly(func: &Function, arm: &[Block], tuning: &Tuning) -> bool {
    let mut size = 0;
    for &block in arm {
        let insts = &func[block].insts;
        if insts.iter().any(|&inst| is_division(func[inst].op)) {
            return true;
        }
        size += insts.len();
    }
    size > tuning.branchless_arm || func[arm[0]].cold
}

/// Whether this is a small innermost loop over consecutive global memory, such as a grid-stride
/// loop. All of its lanes usually stay until the last iteration, and masked accesses are slow.
fn is_streaming(func: &Function, structure: &Structure, shapes: &Shapes, data: &Loop) -> bool {
    let below_header = &data.blocks[1..];
    if below_header.iter().any(|&block| structure.is_header(block)) {
        return false;
    }
    let mut size = 0;
    let mut has_dense_access = false;
    for &block in &data.blocks {
        for &inst in &func[block].insts {
            size += 1;
            if let Some(access) = func[inst].op.access() {
                has_dense_access |= !access.in_frame && is_dense(func, shapes, func[inst].args[0]);
            }
        }
    }
    has_dense_access && size <= MAX_COPIED_LOOP
}

/// Whether the arm that begins at `start` is cold, or is for the lanes in which two values are
/// equal, such as a warp's leader.
fn is_for_few_lanes(func: &Function, branch: Block, start: Block) -> bool {
    let Terminator::Branch(condition, [if_true, _]) = &func[branch].terminator else {
        return false;
    };
    let wanted = if if_true.to == start {
        Compare::Eq
    } else {
        Compare::Ne
    };
    func[start].cold || func[*condition].op == Op::Compare(wanted)
}

/// The stores under a test such as `threadIdx.x == 0`, each with the one lane that can pass it.
/// An arm with a store is skipped unless some lane is active, so that lane is.
fn only_lanes(func: &Function, control: &Control, shapes: &Shapes) -> FxHashMap<Value, u8> {
    let passing_lane = |(from, edge): (Block, usize)| {
        let Inst { op, ref args, .. } = func[func[from].terminator.operand()?];
        let ((Op::Compare(Compare::Eq), 0) | (Op::Compare(Compare::Ne), 1)) = (op, edge) else {
            return None;
        };
        let lane_bits = shapes.lane_bits(args[0])?;
        let chosen = func.as_const(args[1])?;
        (shapes.of(args[0]).stride() == Some(1)).then_some((chosen & lane_bits) as u8)
    };
    let mut lane_of_block = FxHashMap::default();
    let mut stores = FxHashMap::default();
    for &block in &control.cfg.order {
        let own = match *control.cfg.incoming(block) {
            [edge] => passing_lane(edge),
            _ => None,
        };
        let inherited = || {
            lane_of_block
                .get(&control.dominators.parent(block)?)
                .copied()
        };
        if let Some(lane) = own.or_else(inherited) {
            lane_of_block.insert(block, lane);
            let insts = func[block].insts.iter();
            let own_stores = insts.filter(|&&inst| matches!(func[inst].op, Op::Store(_)));
            stores.extend(own_stores.map(|&store| (store, lane)));
        }
    }
    stores
}

/// The atomics in the frame or in a worker's table, outside arms for few lanes. Each lane's share
/// becomes a few instructions, next to which a loop over the lanes would be the greater cost.
fn unrolled_atomics(func: &Function, structure: &Structure, control: &Control) -> EntitySet<Value> {
    let mut atomics = EntitySet::new();
    let mut deferred = 0;
    let mut in_rare_arm = EntitySet::new();
    for &block in &control.cfg.order {
        // An arm consists of what its first basic block dominates.
        if let Some(dominator) = control.dominators.parent(block) {
            let starts_arm = structure.join(dominator).is_some_and(|join| join != block);
            if in_rare_arm.contains(dominator)
                || (starts_arm && is_for_few_lanes(func, dominator, block))
            {
                in_rare_arm.insert(block);
                continue;
            }
        }
        for &inst in &func[block].insts {
            let Op::Atomic(_, access) = func[inst].op else {
                continue;
            };
            if access.in_frame
                || (access.order == Order::Deferred && deferred < MAX_UNROLLED_DEFERRED)
            {
                deferred += usize::from(!access.in_frame);
                atomics.insert(inst);
            }
        }
    }
    atomics
}

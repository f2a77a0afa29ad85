//! Partitions a kernel into regions, each of which becomes one thread loop.
//!
//! A region has one entry, its *head*. The caller says which basic blocks must be heads, such as
//! those that follow a barrier. Where paths from different regions meet, a new region starts, so no
//! code is ever copied:
//!
//! ```text
//! A; if c { B; barrier; C }; D   =>   regions {A, B}, {C} and {D}
//! ```
//!
//! Needs: loops in normal form.

use crate::analysis::{Control, Shapes};
use crate::ir::*;
use crate::opt;
use cranelift_entity::{
    EntitySet, PrimaryMap, SecondaryMap, entity_impl, packed_option::PackedOption,
};
use std::ops::Index;

/// Numbered in program order, with the regions of a loop before those that follow it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RegionId(u32);
entity_impl!(RegionId, "region");

impl RegionId {
    /// The region in which every thread starts.
    pub const ENTRY: RegionId = RegionId(0);
}

pub struct RegionData {
    pub head: Block,
    /// In reverse postorder.
    pub blocks: Vec<Block>,
}

/// An edge from a region to a head, which may be the region's own.
#[derive(Clone, Copy)]
pub struct RegionExit {
    pub from: Block,
    /// The index of the edge in the terminator of `from`.
    pub index: usize,
    pub to: Block,
}

pub struct Regions {
    pub all: PrimaryMap<RegionId, RegionData>,
    region_of: SecondaryMap<Block, PackedOption<RegionId>>,
}

impl Index<RegionId> for Regions {
    type Output = RegionData;
    fn index(&self, id: RegionId) -> &RegionData {
        &self.all[id]
    }
}

impl Regions {
    /// The fewest regions such that each of `required_heads` is a head.
    pub fn new(control: &Control, required_heads: &EntitySet<Block>) -> Regions {
        let Control { cfg, loops, .. } = control;
        let mut heads = required_heads.clone();
        for &block in &cfg.order {
            if required_heads.contains(block) {
                // The back edge of a loop around a head comes from another region.
                heads.extend(loops.around(block).map(|id| loops.all[id].header));
            }
        }

        let mut regions = Regions {
            all: PrimaryMap::new(),
            region_of: SecondaryMap::new(),
        };
        for block in control.program_order() {
            let id = match regions.region_of_predecessors(control, block) {
                Some(id) if !heads.contains(block) => id,
                _ => regions.all.push(RegionData {
                    head: block,
                    blocks: Vec::new(),
                }),
            };
            regions.all[id].blocks.push(block);
            regions.region_of[block] = id.into();
        }
        regions
    }

    /// The region of the predecessors that have one so far, if there are any and they agree.
    fn region_of_predecessors(&self, control: &Control, block: Block) -> Option<RegionId> {
        let predecessors = control.cfg.predecessors(block);
        let mut regions = predecessors.filter_map(|from| self.region_of[from].expand());
        let first = regions.next()?;
        regions.all(|other| other == first).then_some(first)
    }

    pub fn of(&self, block: Block) -> RegionId {
        self.region_of[block].expect("a reachable basic block has a region")
    }

    pub fn is_head(&self, block: Block) -> bool {
        self[self.of(block)].head == block
    }

    pub fn exits(&self, func: &Function, id: RegionId) -> Vec<RegionExit> {
        let mut exits = Vec::new();
        for &from in &self[id].blocks {
            for (index, to) in func[from].terminator.successors().enumerate() {
                if self.is_head(to) {
                    exits.push(RegionExit { from, index, to });
                }
            }
        }
        exits
    }

    /// The instructions of a region, in reverse postorder.
    pub fn insts<'a>(&'a self, func: &'a Function, id: RegionId) -> impl Iterator<Item = Value> {
        let blocks = self[id].blocks.iter();
        blocks.flat_map(|&block| func[block].insts.iter().copied())
    }

    /// Every operand of a region's instructions and terminators.
    pub fn uses(&self, func: &Function, id: RegionId) -> Vec<Value> {
        let mut uses = Vec::new();
        for &block in &self[id].blocks {
            for &inst in &func[block].insts {
                uses.extend(&func[inst].args);
            }
            uses.extend(func[block].terminator.uses());
        }
        uses
    }
}

/// Whether `block` holds a barrier or a warp operation.
pub fn has_collective(func: &Function, block: Block) -> bool {
    let mut insts = func[block].insts.iter();
    insts.any(|&inst| func[inst].op.is_collective() && !func[inst].op.is_count())
}

/// Where the threads at some point of a region leave it, apart from returning. This is a lattice,
/// with `Nowhere` at the bottom and `Several` at the top.
#[derive(Clone, Copy, PartialEq, Default)]
enum Destination {
    #[default]
    Nowhere,
    /// One head, or one steering branch.
    One(Block),
    Several,
}

impl Destination {
    fn join(self, other: Destination) -> Destination {
        match (self, other) {
            (Destination::Nowhere, only) | (only, Destination::Nowhere) => only,
            _ if self == other => self,
            _ => Destination::Several,
        }
    }
}

/// The [`Destination`] of each basic block, by a backward data-flow analysis.
struct Destinations<'a> {
    regions: &'a Regions,
    of_block: SecondaryMap<Block, Destination>,
}

impl<'a> Destinations<'a> {
    fn new(
        func: &Function,
        control: &Control,
        regions: &'a Regions,
        steering: &EntitySet<Block>,
    ) -> Self {
        let mut this = Destinations {
            regions,
            of_block: SecondaryMap::new(),
        };
        let mut changed = true;
        while changed {
            changed = false;
            for &block in control.cfg.order.iter().rev() {
                let destination = if steering.contains(block) {
                    Destination::One(block)
                } else {
                    let successors = func[block].terminator.successors();
                    successors.fold(Destination::Nowhere, |all, to| all.join(this.via(to)))
                };
                changed |= this.of_block[block] != destination;
                this.of_block[block] = destination;
            }
        }
        this
    }

    /// The destination of the threads that take an edge to `to`.
    fn via(&self, to: Block) -> Destination {
        if self.regions.is_head(to) {
            Destination::One(to)
        } else {
            self.of_block[to]
        }
    }
}

/// A branch that chooses between regions, and at which the threads of a block may disagree.
pub struct DivergentChoice(pub Block);

/// Adds to `required_heads` until all threads that do not return leave each region together: for
/// one head, or through one *steering* branch. Such a branch is uniform over the block, and both of
/// its targets are heads, so it can run once after the thread loop.
pub fn make_exits_uniform(
    func: &Function,
    control: &Control,
    block_shapes: &Shapes,
    required_heads: &mut EntitySet<Block>,
) -> Result<(), DivergentChoice> {
    let mut steering = EntitySet::new();
    loop {
        let regions = Regions::new(control, required_heads);
        let branches = next_steering_branches(func, control, block_shapes, &regions, &steering)?;
        if branches.is_empty() {
            return Ok(());
        }
        for block in branches {
            steering.insert(block);
            required_heads.extend(func[block].terminator.successors());
        }
    }
}

/// Returns the branches that must steer and do not yet, or if there are none, those that should.
fn next_steering_branches(
    func: &Function,
    control: &Control,
    block_shapes: &Shapes,
    regions: &Regions,
    steering: &EntitySet<Block>,
) -> Result<Vec<Block>, DivergentChoice> {
    let destinations = Destinations::new(func, control, regions, steering);
    // Uniform branches whose sides go on to different places.
    let mut choices = Vec::new();
    // Uniform branches at which one side returns and the other goes on.
    let mut uniform_returns = Vec::new();
    // Divergent branches whose sides both go on, to the same place.
    let mut divergent = Vec::new();
    for &block in &control.cfg.order {
        let Terminator::Branch(_, [if_true, if_false]) = &func[block].terminator else {
            continue;
        };
        if steering.contains(block) {
            continue;
        }
        let sides = [destinations.via(if_true.to), destinations.via(if_false.to)];
        let sides_differ = sides[0] != sides[1];
        let diverges = block_shapes.diverges(block);
        if sides.contains(&Destination::Nowhere) {
            if sides_differ && !diverges {
                uniform_returns.push(block);
            }
        } else if sides_differ {
            if diverges {
                return Err(DivergentChoice(block));
            }
            choices.push(block);
        } else if diverges {
            divergent.push(block);
        }
    }
    if !choices.is_empty() {
        return Ok(choices);
    }
    // A uniform return, such as the exit of the last loop, should steer too: otherwise each later
    // region has to ask which threads are alive. It cannot if only some of the threads that go on
    // pass through it.
    let divergent_area = control.parted_by(func, divergent);
    uniform_returns.retain(|&block| !divergent_area.contains(block));
    Ok(uniform_returns)
}

/// Where all exits of a region lead to the same head, makes them a single jump. Each region then
/// has at most one terminator that leaves it, which can be copied to after the thread loop.
pub fn merge_exits(func: &mut Function, regions: &Regions) {
    for id in regions.all.keys() {
        let exits = regions.exits(func, id);
        let Some(first) = exits.first() else {
            continue;
        };
        let is_single_jump =
            exits.len() == 1 && matches!(func[first.from].terminator, Terminator::Jump(_));
        if !is_single_jump && exits.iter().all(|exit| exit.to == first.to) {
            let edges: Vec<_> = exits.iter().map(|exit| (exit.from, exit.index)).collect();
            opt::edit::funnel(func, &edges, first.to);
        }
    }
}

//! The control-flow half of divergence analysis: where threads that disagree at a branch
//! reconverge, and which block parameters then depend on the way that a thread came. The latter is
//! the *sync dependence* of Coutinho et al., "Divergence Analysis and Optimizations" (2011).
//!
//! ```text
//! a:    branch tid < 4, b, c      a divergent branch
//! b:    jump d(1)                 b and c are its area
//! c:    jump d(2)
//! d(x):                           a join, where `x` varies although 1 and 2 are uniform
//! ```
//!
//! `shapes.rs` decides which branches are divergent.

use super::post_dominators::{PostDominators, post_dominators};
use super::{Cfg, Dominators, LoopId, Loops};
use crate::ir::{Block, Function};
use cranelift_entity::EntitySet;
use rustc_hash::FxHashSet;

/// The control-flow facts that divergence depends on.
pub struct Control {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
    post_dominators: PostDominators,
}

/// The consequences of one divergent branch.
#[derive(Default)]
pub struct Divergence {
    /// The basic blocks that may run with only some of the threads that reached the branch: its
    /// influence region.
    pub area: Vec<Block>,
    /// The basic blocks that threads may enter along different edges.
    pub joins: Vec<Block>,
    /// The loop exits that threads may take in different iterations.
    pub exits: Vec<Block>,
}

impl Control {
    pub fn new(func: &Function) -> Control {
        let cfg = Cfg::new(func);
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        let post_dominators = post_dominators(func, &cfg);
        Control {
            cfg,
            dominators,
            loops,
            post_dominators,
        }
    }

    /// A reverse postorder in which the basic blocks of each loop are contiguous.
    pub fn program_order(&self) -> Vec<Block> {
        let Control { cfg, loops, .. } = self;
        let mut order = cfg.order.clone();
        // The key is the positions of the enclosing headers, from the outside in, and then its own.
        order.sort_by_cached_key(|&block| {
            let mut key = vec![cfg.position(block)];
            for id in loops.around(block) {
                key.push(cfg.position(loops.all[id].header));
            }
            key.reverse();
            key
        });
        order
    }

    /// The immediate post-dominator of `block`, where threads that part there are sure to meet
    /// again. Returns `None` if that is only the end of the function.
    pub fn meeting(&self, block: Block) -> Option<Block> {
        self.post_dominators[block].expand()
    }

    /// The basic blocks in the area of any of `branches`, which are in reverse postorder.
    pub fn parted_by(
        &self,
        func: &Function,
        branches: impl IntoIterator<Item = Block>,
    ) -> EntitySet<Block> {
        let mut parted = EntitySet::new();
        for branch in branches {
            // An area holds the areas of the branches in it.
            if !parted.contains(branch) {
                parted.extend(self.area(func, branch).blocks);
            }
        }
        parted
    }

    /// What follows if threads may disagree at every branch. This is the cheap and safe answer for
    /// a function that is too large for `diverge`.
    pub fn diverge_everywhere(&self) -> Divergence {
        let mut divergence = Divergence::default();
        for &block in &self.cfg.order {
            divergence.area.push(block);
            if self.loops.headed_by(block).is_none() {
                divergence.joins.push(block);
            }
            let leaves_loop = |from| self.loops.left_between(from, block).is_some();
            if self.cfg.predecessors(block).any(leaves_loop) {
                divergence.exits.push(block);
            }
        }
        divergence
    }

    /// What follows if threads disagree at the branch that ends `branch`.
    ///
    /// Needs: loops in normal form.
    pub fn diverge(&self, func: &Function, branch: Block) -> Divergence {
        let area = self.area(func, branch);
        // Threads leave a loop in different iterations if some take its back edge before all meet.
        let mut divergent_loops = Vec::new();
        let mut exits = Vec::new();
        for id in self.loops.around(branch) {
            if !area.members.contains(&self.loops.all[id].header) {
                break;
            }
            divergent_loops.push(id);
            exits.extend(self.loops.exit_blocks(func, id));
        }
        let mut joins = area.blocks.clone();
        joins.extend(self.meeting(branch));
        joins.retain(|&block| self.may_join(block, branch, &area, &divergent_loops));
        Divergence {
            area: area.blocks,
            joins,
            exits,
        }
    }

    /// All that `branch` reaches without passing its immediate post-dominator.
    fn area(&self, func: &Function, branch: Block) -> Area {
        let meeting = self.meeting(branch);
        let mut area = Area::default();
        let mut worklist: Vec<_> = func[branch].terminator.successors().collect();
        while let Some(block) = worklist.pop() {
            if Some(block) == meeting || area.members.contains(&block) {
                continue;
            }
            area.members.insert(block);
            area.blocks.push(block);
            worklist.extend(func[block].terminator.successors());
        }
        area
    }

    /// Whether two disjoint paths may lead from `branch` to `block`. They cannot both pass the
    /// immediate dominator of `block`, so there are none if that lies between the two.
    fn may_join(&self, block: Block, branch: Block, area: &Area, divergent: &[LoopId]) -> bool {
        let Some(dominator) = self.dominators.parent(block) else {
            return false;
        };
        // In normal form, threads reconverge before a header: at its preheader, or at its latch.
        if self.loops.headed_by(block).is_some() {
            return false;
        }
        if !area.members.contains(&dominator) {
            return true;
        }
        // The dominator is in the area, but perhaps only by way of a back edge.
        let from_dominator = self.cfg.position(dominator)..self.cfg.position(block);
        // Threads may also have passed the dominator in different iterations.
        let is_left =
            |&id: &LoopId| self.loops.contains(id, dominator) && !self.loops.contains(id, block);
        from_dominator.contains(&self.cfg.position(branch)) || divergent.iter().any(is_left)
    }
}

/// The area of one branch, as a list and as a set.
#[derive(Default)]
struct Area {
    blocks: Vec<Block>,
    members: FxHashSet<Block>,
}

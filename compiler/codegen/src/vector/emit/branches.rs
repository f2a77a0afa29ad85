//! Walks a structured region, and emits its conditionals for a gang.
//!
//! A uniform conditional stays a branch. A divergent one is if-converted: both arms run, each under
//! the mask of the lanes that take it, and their results are blended at the join.
//!
//! ```text
//! if c { x = load p }        x = 0
//! else { x = 0 }        =>   if any(mask & c) {
//!                                x = select(c, masked_load(p, mask & c), x)
//!                            }
//! ```
//!
//! Needs: structured control flow, and `MaskTests` skips each arm that may not run with no lane.
//! Keeps: the active mask. All lanes that enter a conditional are active again at its join.

use super::{Mask, Widener};
use crate::ir::*;

/// One arm of a divergent conditional.
struct MaskedArm<'a> {
    /// The edge from the branch.
    entry: &'a Edge,
    /// The edge to the join.
    exit: &'a Edge,
    /// The lanes for which the condition selects this arm, whether or not they are active.
    selected: Value,
    /// The positions among the join's parameters of the values that the arm itself computes.
    computed: Vec<usize>,
}

impl<'a> Widener<'a, '_> {
    /// Emits the region from `start` until it reaches a jump to `stop`, the latch of the enclosing
    /// loop, or the end. Returns that last basic block, whose terminator is left to the caller.
    pub fn emit_sequence(&mut self, start: Block, stop: Option<Block>, mask: Mask) -> Block {
        let region = self.region;
        let mut block = start;
        loop {
            self.emit_instructions(&region[block].insts, mask);
            block = match (&region[block].terminator, self.structure.join(block)) {
                (Terminator::Branch(condition, arms), Some(join)) => {
                    if self.shapes.diverges(block) {
                        self.divergent_conditional(*condition, arms, join, mask);
                    } else {
                        self.uniform_conditional(*condition, arms, join, mask);
                    }
                    join
                }
                (Terminator::Jump(edge), _) if self.structure.is_header(edge.to) => {
                    self.emit_loop(edge, mask)
                }
                (Terminator::Jump(edge), _) if Some(edge.to) != stop => {
                    self.bind_params(edge);
                    edge.to
                }
                _ => return block,
            };
        }
    }

    /// Follows an edge that needs no jump in the output: its arguments become the parameters.
    fn bind_params(&mut self, edge: &Edge) {
        let args = self.arguments(edge);
        self.define(&self.region[edge.to].params, &args);
    }

    /// Emits the arm that `entry` enters, and returns its edge to `join`.
    fn emit_arm(&mut self, entry: &Edge, join: Block, mask: Mask) -> &'a Edge {
        self.bind_params(entry);
        let last = self.emit_sequence(entry.to, Some(join), mask);
        &self.region[last].terminator.edges()[0]
    }

    /// A basic block of the output for the start of the arm that `entry` enters.
    fn add_arm_block(&mut self, entry: &Edge) -> Block {
        let block = self.add_block(&[]);
        self.b.func[block].cold |= self.region[entry.to].cold;
        block
    }

    fn uniform_conditional(&mut self, condition: Value, arms: &[Edge; 2], join: Block, mask: Mask) {
        let if_true = self.add_arm_block(&arms[0]);
        let if_false = self.add_arm_block(&arms[1]);
        let after = self.add_block(&self.param_types(join));
        let condition = self.scalar(condition);
        self.b
            .branch(condition, Edge::new(if_true, &[]), Edge::new(if_false, &[]));
        for (entry, block) in arms.iter().zip([if_true, if_false]) {
            self.b.block = block;
            let exit = self.emit_arm(entry, join, mask);
            let args = self.arguments(exit);
            self.b.jump(after, &args);
        }
        let results = self.enter(after);
        self.define(&self.region[join].params, &results);
    }

    fn divergent_conditional(
        &mut self,
        condition: Value,
        arms: &'a [Edge; 2],
        join: Block,
        mask: Mask,
    ) {
        let if_true = self.vector(condition);
        let if_false = self.b.not(if_true);

        // The join's parameters start undefined, and each arm blends its own lanes into them.
        let mut results = Vec::new();
        for ty in self.param_types(join) {
            results.push(self.b.func.undef(ty));
        }
        let true_arm = self.prepare_arm(&arms[0], join, if_true, &mut results);
        let false_arm = self.prepare_arm(&arms[1], join, if_false, &mut results);
        for arm in [true_arm, false_arm] {
            let arm_mask = self.restrict(mask, arm.selected);
            if self.body.mask_tests.skips_arm(arm.entry.to) {
                self.emit_skippable_arm(&arm, arm_mask, &mut results);
            } else {
                self.emit_masked_arm(&arm, arm_mask, &mut results);
            }
        }
        self.define(&self.region[join].params, &results);
    }

    /// Blends into `results` the values that an arm only passes on from before the conditional.
    /// These blends precede both arms, so the values arrive even if their arm is skipped.
    fn prepare_arm(
        &mut self,
        entry: &'a Edge,
        join: Block,
        selected: Value,
        results: &mut [Value],
    ) -> MaskedArm<'a> {
        let blocks = self.structure.outer_blocks(self.region, entry.to, join);
        let last = *blocks.last().expect("an arm has a basic block");
        let mut arm = MaskedArm {
            entry,
            exit: &self.region[last].terminator.edges()[0],
            selected,
            computed: Vec::new(),
        };
        for (position, &arg) in arm.exit.args.iter().enumerate() {
            if self.region[arg].op.is_constant() || self.emitted[arg].is_some() {
                results[position] = self.blend(&arm, position, results[position]);
            } else {
                arm.computed.push(position);
            }
        }
        arm
    }

    /// Emits an arm under `arm_mask`, and blends what it computes into `results`.
    fn emit_masked_arm(&mut self, arm: &MaskedArm, arm_mask: Value, results: &mut [Value]) {
        self.emit_arm(arm.entry, arm.exit.to, Some(arm_mask));
        for &position in &arm.computed {
            let (arg, old) = (arm.exit.args[position], results[position]);
            let new = self.emitted[arg].expect("the arm has computed it");
            let is_blended = self.try_start_live_out_with(new, arm_mask, old);
            results[position] = if is_blended {
                new
            } else {
                self.blend(arm, position, old)
            };
        }
    }

    /// Emits `if any(arm_mask) { arm }`. The results that the arm changes pass through parameters
    /// of the basic block after it.
    fn emit_skippable_arm(&mut self, arm: &MaskedArm, arm_mask: Value, results: &mut [Value]) {
        let if_skipped: Vec<_> = arm.computed.iter().map(|&at| results[at]).collect();
        let start = self.add_arm_block(arm.entry);
        let after = self.add_block_for(&if_skipped);
        if self.b.func[start].cold
            && let Some(is_skipped) = self.surely(arm_mask, false)
        {
            let doubtful = self.add_arm_block(arm.entry);
            let skip = Edge::new(after, &if_skipped);
            self.b.branch(is_skipped, skip, Edge::new(doubtful, &[]));
            self.b.block = doubtful;
        }
        let mut tested = arm_mask;
        if self.body.mask_tests.expects_whole_gang(arm.entry.to)
            && let Some(is_whole) = self.surely(arm_mask, true)
        {
            let doubtful = self.add_arm_block(arm.entry);
            self.b
                .branch(is_whole, Edge::new(start, &[]), Edge::new(doubtful, &[]));
            self.b.block = doubtful;
            tested = self.recompute(arm_mask);
        }
        let is_taken = self.any(tested);
        self.b.branch(
            is_taken,
            Edge::new(start, &[]),
            Edge::new(after, &if_skipped),
        );

        self.b.block = start;
        self.emit_masked_arm(arm, arm_mask, results);
        let if_taken: Vec<_> = arm.computed.iter().map(|&at| results[at]).collect();
        self.b.jump(after, &if_taken);

        let merged = self.enter(after);
        for (&position, value) in arm.computed.iter().zip(merged) {
            results[position] = value;
        }
    }

    /// The join's parameter at `position`, with the arm's argument in the lanes that select the arm
    /// and `old` in the others.
    fn blend(&mut self, arm: &MaskedArm, position: usize, old: Value) -> Value {
        let arg = arm.exit.args[position];
        if self.region[arg].op == Op::Undef {
            return old;
        }
        let param = self.region[arm.exit.to].params[position];
        let new = self.argument(param, arg);
        // A parameter stays scalar only if all arms that define it pass the same value.
        if self.b.func[old].op == Op::Undef || !self.b.ty(new).is_vector() {
            new
        } else {
            self.b.select(arm.selected, new, old)
        }
    }
}

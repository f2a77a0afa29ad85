//! Emits a region's own loops for a gang.
//!
//! Structuring has made each loop a do-while loop with one exit, at its latch. A `break` or
//! `return` inside has become a flag that the latch tests. If that test is uniform, the loop stays
//! an ordinary loop under the mask that it was entered with.
//!
//! Otherwise the loop is *divergent*: lanes leave in different iterations. The gang iterates until
//! the last one has left, and carries two more things from one iteration to the next: the mask of
//! the lanes that are still in the loop, and the live-outs of those that are not.
//!
//! ```text
//!                               active = mask; out = undef
//! do {                          do {
//!     x = f(x)                      x = f(x)                     // effects under `active`
//!                        =>         out = select(active, x, out)
//!                                   active = active & p(x)
//! } while p(x)                  } while any(active)
//! use(x)                        use(out)                         // under `mask` again
//! ```
//!
//! Each active lane overwrites its live-outs in every iteration, so what remains is from its last.
//! No separate exit mask is needed: with one exit, every lane that entered leaves through it. The
//! loop-carried values are not blended, because a lane that has left never reads them again. So a
//! counter that is uniform among the active lanes stays one scalar, and only its live-out is a
//! vector.
//!
//! If the loop is all that an arm of a conditional computes, `out` starts as what the other lanes
//! bring to the join, which saves a blend there.
//!
//! Where the plan asks for it, a copy of the loop without a mask comes first. It runs for as long
//! as all lanes stay, and then hands over to the masked loop.
//!
//! Needs: each live-out is a parameter of the loop's exit, and some lane is active on entry.
//! Keeps: some lane is active in every iteration.

use super::{Mask, Widener};
use crate::analysis::Loop;
use crate::ir::*;

/// What one iteration has computed when it reaches the latch.
struct Iteration {
    /// The latch's condition: a vector if the loop is divergent, and otherwise a scalar.
    condition: Value,
    /// The value of `condition` that takes the back edge.
    continues_if: bool,
    /// The loop-carried values for the next iteration.
    carried: Vec<Value>,
    /// The live-outs, should this iteration be the last.
    live_outs: Vec<Value>,
}

/// What a masked loop passes to an iteration, as the parameters of its header.
struct MaskedState {
    /// The loop-carried values of the source loop.
    carried: Vec<Value>,
    /// The lanes that run the iteration.
    active: Value,
    /// The live-outs, which are final in the lanes that have left.
    live_outs: Vec<Value>,
}

impl MaskedState {
    fn to_args(&self) -> Vec<Value> {
        [&self.carried[..], &[self.active], &self.live_outs[..]].concat()
    }

    fn from_params(params: &[Value], carried_count: usize) -> MaskedState {
        MaskedState {
            carried: params[..carried_count].to_vec(),
            active: params[carried_count],
            live_outs: params[carried_count + 1..].to_vec(),
        }
    }
}

/// The basic blocks of the output at which a divergent loop's iterations end up.
#[derive(Clone, Copy)]
struct Targets {
    /// Its parameters are a [`MaskedState`].
    masked_header: Block,
    /// Its parameters are the live-outs.
    after: Block,
}

/// The argument that gives a live-out of a masked loop its value in the lanes that never enter.
pub struct LiveOutStart {
    /// The lanes that do enter.
    mask: Value,
    /// The basic block of the output that jumps to the masked loop.
    preheader: Block,
    /// Among the arguments of that jump.
    position: usize,
}

/// The two edges out of a loop's latch in the region.
struct Latch<'a> {
    back_edge: &'a Edge,
    exit: &'a Edge,
    condition: Value,
    /// The value of `condition` that takes the back edge.
    continues_if: bool,
}

impl<'a> Widener<'a, '_> {
    /// Emits the loop that `entry` enters. Returns the region's basic block after the loop, with
    /// its parameters defined.
    pub fn emit_loop(&mut self, entry: &Edge, mask: Mask) -> Block {
        let loops = &self.body.control.loops;
        let data = &loops.all[loops.headed_by(entry.to).expect("a header heads a loop")];
        let exit = self.latch(data).exit.to;

        let initial = self.arguments(entry);
        let after = self.add_block(&self.param_types(exit));
        if self.is_divergent(data) {
            self.divergent_loop(data, initial, mask, after);
        } else {
            self.uniform_loop(data, &initial, mask, after);
        }
        let live_outs = self.enter(after);
        self.define(&self.region[exit].params, &live_outs);
        exit
    }

    /// Tries to give the output's `value` the lanes of `old` outside `mask`, and returns whether it
    /// could. It can if `value` is a live-out of a loop that was entered with that mask: the jump into
    /// that loop is patched to pass `old`, which must be from before it.
    pub fn try_start_live_out_with(&mut self, value: Value, mask: Value, old: Value) -> bool {
        let start = self.live_out_starts.remove(&value);
        let Some(start) = start.filter(|start| start.mask == mask) else {
            return false;
        };
        self.b.func[start.preheader].terminator.edges_mut()[0].args[start.position] = old;
        true
    }

    fn uniform_loop(&mut self, data: &Loop, initial: &[Value], mask: Mask, after: Block) {
        let header = self.add_block_for(initial);
        self.b.jump(header, initial);
        let carried = self.enter(header);
        let iteration = self.emit_iteration(data, &carried, mask);
        let again = Edge::new(header, &iteration.carried);
        let leave = Edge::new(after, &iteration.live_outs);
        if iteration.continues_if {
            self.b.branch(iteration.condition, again, leave);
        } else {
            self.b.branch(iteration.condition, leave, again);
        }
    }

    fn divergent_loop(&mut self, data: &Loop, initial: Vec<Value>, mask: Mask, after: Block) {
        let active = match mask {
            Some(mask) => mask,
            None => self.b.constant(self.mask_type(), 1),
        };
        let mut live_outs = Vec::new();
        for param in self.b.func[after].params.clone() {
            live_outs.push(self.b.func.undef(self.b.ty(param)));
        }
        let mut on_entry = MaskedState {
            carried: initial,
            active,
            live_outs,
        };
        let targets = Targets {
            masked_header: self.add_block_for(&on_entry.to_args()),
            after,
        };

        if self.body.mask_tests.has_unmasked_copy(data.header) {
            let whole_gang = self.add_block(&[]);
            let some_lanes = self.add_block(&[]);
            let all_enter = self.surely_all(active);
            let to = |block| Edge::new(block, &[]);
            self.b.branch(all_enter, to(whole_gang), to(some_lanes));
            self.b.block = whole_gang;
            self.unmasked_copy(data, &on_entry.carried, targets);
            self.forget_values(data);
            self.b.block = some_lanes;
            on_entry.active = self.recompute(active);
        }
        self.b.jump(targets.masked_header, &on_entry.to_args());
        let first_live_out = on_entry.carried.len() + 1;
        for (position, &live_out) in (first_live_out..).zip(&self.b.func[after].params) {
            let start = LiveOutStart {
                mask: active,
                preheader: self.b.block,
                position,
            };
            self.live_out_starts.insert(live_out, start);
        }
        let params = self.enter(targets.masked_header);
        let state = MaskedState::from_params(&params, on_entry.carried.len());
        self.masked_iteration(data, &state, targets);
    }

    /// Emits the body and the latch of the masked loop, whose header received `state`.
    fn masked_iteration(&mut self, data: &Loop, state: &MaskedState, targets: Targets) {
        let iteration = self.emit_iteration(data, &state.carried, Some(state.active));
        let staying = self.staying_lanes(&iteration, Some(state.active));
        let mut live_outs = Vec::new();
        for (&new, &old) in iteration.live_outs.iter().zip(&state.live_outs) {
            live_outs.push(self.b.select(state.active, new, old));
        }
        let next = MaskedState {
            carried: iteration.carried,
            active: staying,
            live_outs,
        };
        self.continue_if_any(&next, targets);
    }

    /// Emits a copy of the loop for gangs that enter with all lanes active. It needs neither masked
    /// accesses nor blends.
    fn unmasked_copy(&mut self, data: &Loop, initial: &[Value], targets: Targets) {
        let header = self.add_block_for(initial);
        let some_left = self.add_block(&[]);
        self.b.jump(header, initial);
        let carried = self.enter(header);
        let iteration = self.emit_iteration(data, &carried, None);
        let staying = self.staying_lanes(&iteration, None);
        let all_stay = self.surely_all(staying);
        self.b.branch(
            all_stay,
            Edge::new(header, &iteration.carried),
            Edge::new(some_left, &[]),
        );

        self.b.block = some_left;
        if let Some(all_left) = self.surely(staying, false) {
            let parted = self.add_block(&[]);
            let leave = Edge::new(targets.after, &iteration.live_outs);
            self.b.branch(all_left, leave, Edge::new(parted, &[]));
            self.b.block = parted;
        }
        let next = MaskedState {
            carried: iteration.carried,
            active: self.recompute(staying),
            live_outs: iteration.live_outs,
        };
        self.continue_if_any(&next, targets);
    }

    /// Goes to the masked loop with `next` if a lane is still active, and otherwise leaves.
    fn continue_if_any(&mut self, next: &MaskedState, targets: Targets) {
        let any_stay = self.any(next.active);
        self.b.branch(
            any_stay,
            Edge::new(targets.masked_header, &next.to_args()),
            Edge::new(targets.after, &next.live_outs),
        );
    }

    /// Emits the loop's body from its header to its latch, without the latch's branch.
    fn emit_iteration(&mut self, data: &Loop, carried: &[Value], mask: Mask) -> Iteration {
        self.define(&self.region[data.header].params, carried);
        self.emit_sequence(data.header, None, mask);
        let latch = self.latch(data);
        let condition = if self.is_divergent(data) {
            self.vector(latch.condition)
        } else {
            self.scalar(latch.condition)
        };
        Iteration {
            condition,
            continues_if: latch.continues_if,
            carried: self.arguments(latch.back_edge),
            live_outs: self.arguments(latch.exit),
        }
    }

    /// The lanes of `mask` that take the back edge of a divergent loop after `iteration`.
    fn staying_lanes(&mut self, iteration: &Iteration, mask: Mask) -> Value {
        let continues = if iteration.continues_if {
            iteration.condition
        } else {
            self.b.not(iteration.condition)
        };
        self.restrict(mask, continues)
    }

    /// Marks the loop's values as not emitted, so that the loop can be emitted a second time.
    fn forget_values(&mut self, data: &Loop) {
        for &block in &data.blocks {
            let BasicBlock { params, insts, .. } = &self.region[block];
            for &value in params.iter().chain(insts) {
                self.emitted[value] = None.into();
            }
        }
    }

    fn is_divergent(&self, data: &Loop) -> bool {
        self.shapes.diverges(data.latches[0])
    }

    fn latch(&self, data: &Loop) -> Latch<'a> {
        let block = data.latches[0];
        let back = self
            .structure
            .back_edge(block)
            .expect("a latch has a back edge");
        let terminator = &self.region[block].terminator;
        Latch {
            back_edge: &terminator.edges()[back],
            exit: &terminator.edges()[1 - back],
            condition: terminator.operand().expect("a latch ends in a branch"),
            continues_if: back == 0,
        }
    }
}

//! The three kinds of loop that read what other threads write, and still end without their help:
//!
//! ```text
//! // A counter runs toward its bound.
//! for (i = 0; i < p->size; i++)
//! // Each ticket is nearer to the bound than the last.
//! while (atomicAdd(next, 1) < n)
//! // One thread's failure is another's success.
//! do { seen = old; old = atomicCAS(p, seen, f(seen)); } while (old != seen)
//! ```
//!
//! The direction matters: `while (atomicAdd(lock, 1) > 0)` moves away from its bound, and is a
//! lock. So does the distance: tickets of 64 bits may be meant never to get to their bound, and
//! another thread then moves them past it.

use super::taint::Taint;
use super::{Candidate, Exit};
use crate::analysis::{Counters, Ranges};
use crate::ir::*;
use rustc_hash::FxHashSet;

/// Tickets get to a bound of this size in a time that someone would wait for.
const REACH: u64 = 1 << 32;

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Up,
    Down,
}

impl Direction {
    fn of(step: i64) -> Option<Direction> {
        match step {
            0 => None,
            1.. => Some(Direction::Up),
            _ => Some(Direction::Down),
        }
    }
}

impl Candidate<'_> {
    /// The two sides of an exit's ordering, each with the way that it must move for the exit to be
    /// taken.
    fn sides(&self, exit: Exit) -> Option<[(Value, Direction); 2]> {
        use Compare::*;
        let Inst {
            op: Op::Compare(SLt | SLe | ULt | ULe),
            ref args,
            ..
        } = self.func[exit.condition]
        else {
            return None;
        };
        Some(match exit.taken_if {
            true => [(args[0], Direction::Down), (args[1], Direction::Up)],
            false => [(args[0], Direction::Up), (args[1], Direction::Down)],
        })
    }

    /// Whether the exit tests a counter that each iteration moves toward it.
    pub(super) fn counts_toward(&self, exit: Exit, taint: &Taint) -> bool {
        let step_of = |value| self.counter_step(value).filter(|_| !taint.has(value));
        let Inst { op, ref args, .. } = self.func[exit.condition];
        if matches!(
            (op, exit.taken_if),
            (Op::Compare(Compare::Eq), true) | (Op::Compare(Compare::Ne), false)
        ) {
            return args.iter().any(|&side| step_of(side).is_some());
        }
        self.sides(exit)
            .into_iter()
            .flatten()
            .any(|(side, direction)| {
                // A step that is not a constant, such as the size of the grid, is taken to have the
                // sign that makes sense.
                step_of(side).is_some_and(|step| {
                    self.func
                        .as_signed(step)
                        .is_none_or(|by| Direction::of(by) == Some(direction))
                })
            })
    }

    /// What each iteration adds to `value`, if that is a counter of this loop before or after its
    /// step.
    fn counter_step(&self, mut value: Value) -> Option<Value> {
        if let Op::Convert(Convert::SignExtend | Convert::ZeroExtend) = self.func[value].op {
            value = self.func[value].args[0];
        }
        let control = self.control;
        let counters = Counters::new(self.func, &control.dominators, &control.loops, self.id);
        let counter = counters.find(self.func, value)?;
        (counter.op != Op::Binary(Binary::Sub)).then_some(counter.step)
    }

    /// The atomic operations that draw tickets until one is past a bound, as a queue of work does.
    pub(super) fn tickets(&self, exits: &[Exit]) -> FxHashSet<Value> {
        let mut tickets = FxHashSet::default();
        if !self.insts().any(|inst| self.draws(inst).is_some()) {
            return tickets;
        }
        let ranges = Ranges::with_cfg(self.func, &self.control.cfg);
        for &exit in exits
            .iter()
            .filter(|exit| self.is_in_every_iteration(exit.from))
        {
            let Some([left, right]) = self.sides(exit) else {
                continue;
            };
            for ((side, direction), (bound, _)) in [(left, right), (right, left)] {
                // Only an unsigned counter that rises is known to start near a small bound.
                let is_unsigned = matches!(
                    self.func[exit.condition].op,
                    Op::Compare(Compare::ULt | Compare::ULe)
                );
                let is_within_reach = self.func.ty(side) == Type::I32
                    || (is_unsigned
                        && direction == Direction::Up
                        && ranges.max_unsigned(bound) <= REACH);
                let is_ticket = |&draw: &Value| {
                    self.draws(draw) == Some(direction)
                        && (self.func.ty(draw) == Type::I32 || is_within_reach)
                        && !self.may_be_undone(draw)
                };
                tickets.extend(self.rises_with(side).into_iter().filter(is_ticket));
            }
        }
        tickets
    }

    /// The way that an atomic operation is sure to move its integer.
    fn draws(&self, inst: Value) -> Option<Direction> {
        let Op::Atomic(op, _) = self.func[inst].op else {
            return None;
        };
        let operand = self.func[inst].args[1];
        match (op, self.func[operand].op) {
            (Atomic::Add, Op::Special(Special::BlockDim(_) | Special::GridDim(_))) => {
                Some(Direction::Up)
            }
            (Atomic::Add, _) => Direction::of(self.func.as_signed(operand)?),
            // With a lower limit it starts again at zero.
            (Atomic::Increment, Op::Const(limit)) if limit >= i32::MAX as u64 => {
                Some(Direction::Up)
            }
            _ => None,
        }
    }

    /// Whether the loop may give a ticket back, as a semaphore does. A plain store to the counter
    /// would be a race.
    fn may_be_undone(&self, draw: Value) -> bool {
        self.insts().any(|other| {
            let may_move_back = match self.func[other].op {
                Op::Atomic(..) => {
                    self.func.ty(other) == self.func.ty(draw)
                        && self.draws(other) != self.draws(draw)
                }
                Op::CompareSwap(_) => true,
                Op::Store(access) => access.order > Order::Plain,
                _ => false,
            };
            may_move_back && self.provenance.may_alias(self.func, other, draw)
        })
    }

    /// The values of this loop that `value` rises with. One thread often draws for its warp or its
    /// block.
    fn rises_with(&self, value: Value) -> FxHashSet<Value> {
        let func = self.func;
        let mut found = FxHashSet::default();
        let mut work = vec![value];
        while let Some(value) = work.pop() {
            if !self.defines(value) || !found.insert(value) {
                continue;
            }
            let args = &func[value].args;
            match func[value].op {
                Op::Binary(Binary::Add) => work.extend(args),
                Op::Binary(Binary::Mul | Binary::Shl)
                    if func.as_signed(args[1]).is_none_or(|by| by > 0) =>
                {
                    work.extend(args);
                }
                Op::Convert(Convert::SignExtend | Convert::ZeroExtend | Convert::Truncate) => {
                    work.push(args[0])
                }
                Op::Select => work.extend(&args[1..]),
                Op::Warp(Warp::Shuffle) => work.push(args[1]),
                Op::BlockParam => work.extend(self.arguments(value)),
                Op::Load(_) if self.provenance.space(args[0]) == Some(Space::Shared) => {
                    let place = self.provenance.accessed(func, value);
                    let is_same_variable = |store: Value| {
                        let stored = self.provenance.accessed(func, store);
                        stored
                            .zip(place)
                            .is_some_and(|(a, b)| a.base() == b.base() && a.offset == b.offset)
                    };
                    let stores = self
                        .insts()
                        .filter(|&inst| matches!(func[inst].op, Op::Store(_)));
                    work.extend(
                        stores
                            .filter(|&store| is_same_variable(store))
                            .map(|store| func[store].args[1]),
                    );
                }
                _ => {}
            }
        }
        found
    }

    /// Whether a compare-and-swap expects what it last saw, and the loop ends once it succeeds.
    pub(super) fn is_retry(&self, swap: Value, exits: &[Exit]) -> bool {
        let func = self.func;
        let bits = |mut value: Value| {
            while func[value].op == Op::Convert(Convert::Bitcast) {
                value = func[value].args[0];
            }
            value
        };
        let expected = bits(func[swap].args[1]);
        let header = self.data().header;
        let Some(index) = func[header]
            .params
            .iter()
            .position(|&param| param == expected)
        else {
            return false;
        };
        let expects_last_seen = self
            .control
            .cfg
            .arguments(func, header, index)
            .any(|arg| bits(arg) == swap);

        let leaves_on_success = |exit: &Exit| {
            let Inst { op, ref args, .. } = func[exit.condition];
            let leaves_if_equal = matches!(
                (op, exit.taken_if),
                (Op::Compare(Compare::Eq | Compare::FEq), true) | (Op::Compare(Compare::Ne), false)
            );
            leaves_if_equal
                && [[swap, expected], [expected, swap]].contains(&[bits(args[0]), bits(args[1])])
        };
        expects_last_seen
            && exits
                .iter()
                .any(|exit| leaves_on_success(exit) && self.is_in_every_iteration(exit.from))
    }
}

//! Emits the loops over a block's threads. For gangs, one row becomes:
//!
//! ```text
//! start..end = the threads that may pass the guards
//! no_wrap    = no index that the body assumes to keep its stride wraps in this row
//! x = start
//! if no_wrap and all of start..end pass {
//!     while x + lanes <= end { full body, with no mask;  x += lanes }
//! }
//! step = if no_wrap { lanes } else { 1 }
//! while x < end { masked body, for min(step, end - x) lanes;  x += step }
//! ```
//!
//! A stride cannot be wrong for a single lane. So the masked loop also serves the rare rows in
//! which an index wraps, and a region never needs a third body. If the row has an interior, the
//! full gangs are those inside it, and the masked loop runs before them as well as after. If it has
//! segments, each is run in that way.

use super::address::fits_span;
use super::counted_loops::{block_dims, count_up, for_each_row};
use super::guard::{ThreadRange, passing_threads};
use super::interior::find_segment;
use super::scalar::Copier;
use super::{EmittedValues, Mask, Thread, Widener};
use crate::ir::*;
use crate::vector::Row;
use crate::vector::plan::body::GangBody;
use crate::vector::plan::interior::{Border, Interior};
use crate::vector::plan::{Execution, GangBodies, Sweep, ThreadLoop};
use kcc_abi as abi;
use std::ops::Range;

impl ThreadLoop<'_> {
    /// Emits the loops over all threads, and leaves the builder after them. `inputs` are the values
    /// of the region's uniform parameters, and `counter` is the address of the `i32` that a
    /// `BarrierCount` adds to.
    pub fn emit_block(&self, b: &mut Builder, inputs: &[Value], counter: Option<Value>) {
        let [width, height, depth] = block_dims(b);
        let zero = b.i32(0);
        let length = match self.sweep {
            Sweep::Rows => {
                return for_each_row(b, |b, row| self.emit_row(b, row, inputs, counter));
            }
            Sweep::FirstThreadOfEachRow => {
                let length = b.i32(1);
                return for_each_row(b, |b, row| {
                    self.emit_row(b, Row { length, ..row }, inputs, counter)
                });
            }
            Sweep::Columns | Sweep::FirstRow => width,
            Sweep::FirstThread => b.i32(1),
            Sweep::AcrossRows => {
                let plane = b.mul(width, height);
                b.mul(plane, depth)
            }
        };
        let only_row = Row {
            index: [zero; 3],
            rank: zero,
            length,
            threads: None,
        };
        self.emit_row(b, only_row, inputs, counter);
    }

    /// Emits the loops over the threads of `row`, and leaves the builder after them. In a sweep by
    /// columns they cover the same threads of every row. `inputs` and `counter` are those of
    /// [`Self::emit_block`].
    pub fn emit_row(&self, b: &mut Builder, row: Row, inputs: &[Value], counter: Option<Value>) {
        let zero = b.i32(0);
        let emitter = RowEmitter {
            plan: self,
            row,
            // The first parameter is the lane number, whose base is 0.
            inputs: [&[zero], inputs].concat(),
            counter,
            zero,
            one: b.i32(1),
        };
        let first = emitter.thread_at(b, row, zero);
        let range = passing_threads(b, &self.guards, Copier::new(&self.func, &first), row.length);
        match &self.execution {
            Execution::Scalar => emitter.scalar_loop(b, range),
            Execution::Warps(body) => emitter.warp_loop(b, body, range),
            Execution::Gangs(bodies) => emitter.gang_loops(b, bodies, range),
        }
    }
}

/// Emits the loops over one row. An *offset* counts threads from the start of that row.
struct RowEmitter<'a> {
    plan: &'a ThreadLoop<'a>,
    row: Row,
    /// The values of all of the region's parameters.
    inputs: Vec<Value>,
    counter: Option<Value>,
    zero: Value,
    one: Value,
}

impl RowEmitter<'_> {
    fn scalar_loop(&self, b: &mut Builder, range: ThreadRange) {
        count_up(b, range.start, range.end, self.one, |b, offset| {
            let thread = self.thread_at(b, self.row, offset);
            let own_bit = self
                .row
                .threads
                .map(|bits| extract_bits(b, bits, offset, self.one));
            unless_zero(b, own_bit, |b| {
                Copier::new(&self.plan.func, &thread).copy_region(self.plan.module, b);
            });
        });
    }

    /// Runs each warp that has a thread in `range`. The body tests the guards itself.
    fn warp_loop(&self, b: &mut Builder, body: &GangBody, range: ThreadRange) {
        let start = b.binary_imm(Binary::And, range.start, !(u64::from(body.lanes) - 1));
        let step = b.i32(body.lanes.into());
        count_up(b, start, range.end, step, |b, offset| {
            let thread = self.thread_at(b, self.row, offset);
            // A warp is partial only in a span, or where warps lie across rows.
            let mut mask = None;
            if self.plan.sweep == Sweep::AcrossRows || self.row.threads.is_some() {
                let bits = self.active_bits(b, offset, step, self.row.length);
                mask = Some(bits_to_mask(b, bits, body.lanes));
            }
            self.emit_gang(b, body, &thread, mask);
        });
    }

    fn gang_loops(&self, b: &mut Builder, bodies: &GangBodies, range: ThreadRange) {
        match (self.row.threads, &bodies.interior) {
            // A span may have gaps, so all of its gangs need a mask.
            (Some(_), _) => {
                let no_wrap = self.test_assumptions(b, [&bodies.masked], self.zero);
                self.masked_gangs(b, bodies, range.start..range.end, no_wrap);
            }
            (None, None) => {
                let no_wrap = self.test_assumptions(b, bodies.all(), self.zero);
                let may_run = b.and(no_wrap, range.all_pass);
                let end = b.select(may_run, range.end, self.zero);
                let rest = self.full_gangs(b, bodies, range.start..end);
                self.masked_gangs(b, bodies, rest..range.end, no_wrap);
            }
            (None, Some(interior)) if !interior.borders.iter().any(Border::is_division) => {
                self.segment(b, bodies, interior, range);
            }
            (None, Some(interior)) => {
                let (head, after) = (b.add_block(&[Type::I32]), b.add_block(&[]));
                b.jump(head, &[range.start]);
                b.block = head;
                let start = b.param(0);
                let end = self.segment(b, bodies, interior, ThreadRange { start, ..range });
                let has_more = b.compare(Compare::SLt, end, range.end);
                b.branch(has_more, Edge::new(head, &[end]), Edge::new(after, &[]));
                b.block = after;
            }
        }
    }

    /// Runs the first segment of `range`, and returns the offset of the first thread that is left.
    fn segment(
        &self,
        b: &mut Builder,
        bodies: &GangBodies,
        interior: &Interior,
        range: ThreadRange,
    ) -> Value {
        let first = self.thread_at(b, self.row, range.start);
        let count = b.sub(range.end, range.start);
        let count = b.select(range.all_pass, count, self.zero);
        let segment = find_segment(b, interior, Copier::new(&interior.func, &first), count);
        let emitter = RowEmitter {
            inputs: [&self.inputs[..], &segment.inputs].concat(),
            ..*self
        };
        let no_wrap = emitter.test_assumptions(b, bodies.all(), range.start);

        // Gangs start where they would without an interior, which keeps their alignment.
        let last_lane = u64::from(bodies.for_full_gangs().lanes - 1);
        let [inner_start, end] = [segment.interior.start, segment.length].map(|distance| {
            let distance = b.binary_imm(Binary::Add, distance, last_lane);
            let distance = b.binary_imm(Binary::And, distance, !last_lane);
            let offset = b.add(range.start, distance);
            b.binary(Binary::SMin, offset, range.end)
        });
        let inner_end = b.add(range.start, segment.interior.end);
        let inner_end = b.select(no_wrap, inner_end, self.zero);

        // Two turns share the masked loop. The second one runs it to the segment's end.
        let turn = b.add_block(&[Type::I32; 2]);
        let [middle, after] = [(); 2].map(|()| b.add_block(&[]));
        b.jump(turn, &[range.start, inner_start]);
        b.block = turn;
        let masked = b.param(0)..b.param(1);
        self.masked_gangs(b, bodies, masked.clone(), no_wrap);
        let has_more = b.compare(Compare::SLt, masked.end, end);
        b.branch(has_more, Edge::new(middle, &[]), Edge::new(after, &[]));
        b.block = middle;
        let rest = emitter.full_gangs(b, bodies, masked.end..inner_end);
        b.jump(turn, &[rest, end]);
        b.block = after;
        end
    }

    /// Runs as many full gangs as `threads` has, and returns the offset of the first thread that is
    /// left.
    fn full_gangs(&self, b: &mut Builder, bodies: &GangBodies, threads: Range<Value>) -> Value {
        let module = self.plan.module;
        let body = bodies.for_full_gangs();
        let lanes = b.i32(body.lanes.into());
        // A gang is full if its last lane lies before the end.
        let end = b.binary_imm(Binary::Sub, threads.end, u64::from(body.lanes) - 1);
        count_up(b, threads.start, end, lanes, |b, offset| {
            let top = self.thread_at(b, self.row, offset);
            let hoisted =
                Widener::new(b, module, body, &top, EmittedValues::new()).hoist(&bodies.hoisted);
            self.for_each_in_column(b, offset, |b, thread| {
                Widener::new(b, module, body, thread, hoisted).emit_region(None);
            });
        })
    }

    fn masked_gangs(
        &self,
        b: &mut Builder,
        bodies: &GangBodies,
        threads: Range<Value>,
        no_wrap: Value,
    ) {
        let lanes = b.i32(bodies.masked.lanes.into());
        let step = b.select(no_wrap, lanes, self.one);
        count_up(b, threads.start, threads.end, step, |b, offset| {
            let bits = self.active_bits(b, offset, step, threads.end);
            self.masked_gang(b, &bodies.masked, offset, bits);
        });
    }

    /// Runs the gang at `offset` for the lanes in `bits`.
    fn masked_gang(&self, b: &mut Builder, body: &GangBody, offset: Value, bits: Value) {
        // A body needs an active lane, and only a gap in a span can leave it without one.
        let possibly_zero = self.row.threads.is_some().then_some(bits);
        unless_zero(b, possibly_zero, |b| {
            let mask = bits_to_mask(b, bits, body.lanes);
            self.for_each_in_column(b, offset, |b, thread| {
                self.emit_gang(b, body, thread, Some(mask));
            });
        });
    }

    fn emit_gang(&self, b: &mut Builder, body: &GangBody, first: &Thread, mask: Mask) {
        Widener::new(b, self.plan.module, body, first, EmittedValues::new()).emit_region(mask);
    }

    /// Returns the test that the no-wrap assumptions of `bodies` hold from `offset` on, in all rows
    /// that the loops cover.
    fn test_assumptions<'b>(
        &self,
        b: &mut Builder,
        bodies: impl IntoIterator<Item = &'b GangBody>,
        offset: Value,
    ) -> Value {
        let always = b.bool(true);
        let mut assuming: Vec<_> = bodies.into_iter().collect();
        assuming.retain(|body| !body.shapes.assumptions.is_empty());
        if assuming.is_empty() {
            return always;
        }
        // A stack slot carries the outcome through the loops over rows, if there are any.
        let outcome = b.alloca(1, 1);
        b.store(outcome, always);
        self.for_each_in_column(b, offset, |b, first| {
            let mut holds = b.load(Type::BOOL, outcome);
            for body in assuming {
                holds = and_assumptions(b, holds, body, first);
            }
            b.store(outcome, holds);
        });
        b.load(Type::BOOL, outcome)
    }

    /// Emits `body` for the thread at `offset`: of every row in a sweep by columns, and otherwise
    /// of this row alone.
    fn for_each_in_column(
        &self,
        b: &mut Builder,
        offset: Value,
        body: impl FnOnce(&mut Builder, &Thread),
    ) {
        let emit_in_row = |b: &mut Builder, row: Row| {
            let thread = self.thread_at(b, row, offset);
            body(b, &thread);
        };
        if self.plan.sweep == Sweep::Columns {
            for_each_row(b, emit_in_row);
        } else {
            emit_in_row(b, self.row);
        }
    }

    fn thread_at(&self, b: &mut Builder, row: Row, offset: Value) -> Thread<'_> {
        let [x, y, z] = row.index;
        Thread {
            index: [b.add(x, offset), y, z],
            rank: b.add(row.rank, offset),
            inputs: &self.inputs,
            counter: self.counter,
        }
    }

    /// A bit for each of the `count` threads from `offset` on that lies before `end` and is to run.
    fn active_bits(&self, b: &mut Builder, offset: Value, count: Value, end: Value) -> Value {
        let remaining = b.sub(end, offset);
        let width = b.binary(Binary::SMin, remaining, count);
        match self.row.threads {
            Some(threads) => extract_bits(b, threads, offset, width),
            None => {
                let all_threads = b.i32(u32::MAX);
                extract_bits(b, all_threads, self.zero, width)
            }
        }
    }
}

/// Returns `holds`, and that nothing that `body` assumes not to wrap does so in the longest row
/// that could start at `first`.
fn and_assumptions(b: &mut Builder, mut holds: Value, body: &GangBody, first: &Thread) -> Value {
    let mut copier = Copier::new(&body.func, first);
    for assumption in &body.shapes.assumptions {
        let step = body.shapes.steps.of(assumption.value);
        let step = step.expect("only what steps along the row is assumed");
        let span = i64::from(step) * (abi::MAX_THREADS as i64 - 1);
        let base = copier.evaluate(b, assumption.value);
        let fits = fits_span(b, base, span, assumption.extension);
        holds = b.and(holds, fits);
    }
    holds
}

fn bits_to_mask(b: &mut Builder, bits: Value, lanes: u8) -> Value {
    b.push(Op::BitsToMask, Type::BOOL.with_lanes(lanes), &[bits])
}

/// The field of `width` bits that starts at bit `start`. `start` is below 32, and `width` is from 1
/// to 32.
fn extract_bits(b: &mut Builder, bits: Value, start: Value, width: Value) -> Value {
    let shift_right = Op::Binary(Binary::LShr);
    let ones = b.i32(u32::MAX);
    let word_width = b.i32(u32::BITS);
    let excess = b.sub(word_width, width);
    let shifted = b.push_flagged(shift_right, Type::I32, &[bits, start], Flags::IN_RANGE);
    let field_mask = b.push_flagged(shift_right, Type::I32, &[ones, excess], Flags::IN_RANGE);
    b.and(shifted, field_mask)
}

/// Emits `if bits != 0 { body }`, or just `body` if there are no `bits` to test.
fn unless_zero(b: &mut Builder, bits: Option<Value>, body: impl FnOnce(&mut Builder)) {
    match bits {
        Some(bits) => {
            let is_nonzero = b.compare_imm(Compare::Ne, bits, 0);
            b.if_then(is_nonzero, body);
        }
        None => body(b),
    }
}

//! Builds the thread loops that `plan` has chosen. Nothing here weighs costs.
//!
//! `thread_loop.rs` builds the loops over rows and gangs. The body of a scalar loop is a copy of
//! the region (`scalar.rs`). The body of a vector loop comes from a [`Widener`], which walks the
//! structured region once, in program order, and passes the *active mask* down as an argument.
//!
//! Two invariants hold in vector code:
//!
//! - Pure arithmetic runs on all lanes, whatever the mask. It cannot fault, and what it leaves in
//!   an inactive lane is never observed. A masked load of consecutive elements is as safe.
//! - Anything else runs only while some lane is active. So a load from a uniform address is safe,
//!   and a uniform loop ends.

mod address;
mod atomics;
mod branches;
mod count;
mod counted_loops;
mod gang_call;
mod groups;
mod guard;
mod instructions;
mod interior;
mod lanes;
mod loops;
mod memory;
mod pieces;
mod product;
mod reductions;
mod scalar;
mod thread_loop;
mod values;
mod warp;
mod whole_gang;

use super::plan::body::GangBody;
use super::plan::groups::{Fields, GroupId};
use super::plan::structure::Structure;
use crate::analysis::{Among, Shapes};
use crate::ir::*;
use cranelift_entity::{SecondaryMap, packed_option::PackedOption};
use kcc_abi as abi;
use rustc_hash::FxHashMap;
use std::mem::offset_of;

pub use counted_loops::count_up;

/// The active mask: a vector of `bool` that holds in the lanes whose threads run the current code.
/// `None` if all lanes are known to be active.
type Mask = Option<Value>;

/// For each value of a region that has been emitted, its vector if it is varying, and otherwise its
/// scalar base.
type EmittedValues = SecondaryMap<Value, PackedOption<Value>>;

/// Emits a structured region for one gang.
///
/// Two functions are involved, and both use `Value` and `Block`: `region`, which is read, and the
/// output in `b`. [`Widener::scalar`] and [`Widener::vector`] map values from one to the other. A
/// mask is always a value of the output.
struct Widener<'a, 'f> {
    b: &'a mut Builder<'f>,
    module: &'a Module,
    body: &'a GangBody,
    // Shorthands for the parts of `body` that are needed everywhere.
    region: &'a Function,
    structure: &'a Structure,
    shapes: &'a Shapes,
    lanes: u8,
    /// The thread in lane 0.
    thread: &'a Thread<'a>,
    /// Whether bases are as aligned as their shapes say. They are not in a loop that may also run
    /// one thread at a time.
    keeps_alignment: bool,
    emitted: EmittedValues,
    /// Stack slots through which vectors are taken apart, shared by all instructions.
    scratch: Vec<Value>,
    /// The stack slot for the operands of a gang's call.
    operand_table: Option<Value>,
    /// What each group of loads has read, in the order of memory.
    loaded_records: FxHashMap<GroupId, Fields<Value>>,
    /// For each live-out of a divergent loop, by its value in the output.
    live_out_starts: FxHashMap<Value, loops::LiveOutStart>,
    matrices: product::MatrixSlots,
}

impl<'a, 'f> Widener<'a, 'f> {
    /// Prepares to emit `body` for the gang that starts at `thread`. Instructions that are in
    /// `hoisted` are not emitted again.
    fn new(
        b: &'a mut Builder<'f>,
        module: &'a Module,
        body: &'a GangBody,
        thread: &'a Thread<'a>,
        hoisted: EmittedValues,
    ) -> Self {
        let mut widener = Widener {
            b,
            module,
            body,
            region: &body.func,
            structure: &body.structure,
            shapes: &body.shapes,
            lanes: body.lanes,
            thread,
            keeps_alignment: true,
            emitted: hoisted,
            scratch: Vec::new(),
            operand_table: None,
            loaded_records: FxHashMap::default(),
            live_out_starts: FxHashMap::default(),
            matrices: product::MatrixSlots::default(),
        };
        widener.define(body.func.params(), thread.inputs);
        widener
    }

    /// Emits the whole region, and leaves the builder after it.
    fn emit_region(mut self, mask: Mask) {
        self.keeps_alignment = mask.is_none() || matches!(self.body.among, Among::Warp(_));
        self.emit_sequence(self.region.entry, None, mask);
    }

    /// Emits only `insts`, for all lanes, and returns their results for another widener to use.
    fn hoist(mut self, insts: &[Value]) -> EmittedValues {
        self.emit_instructions(insts, None);
        self.emitted
    }
}

/// One thread of a row, or the first thread of a gang.
struct Thread<'a> {
    /// Its `threadIdx`.
    index: [Value; 3],
    rank: Value,
    /// The values of all of the region's parameters.
    inputs: &'a [Value],
    /// The address of the `i32` that a `BarrierCount` adds to.
    counter: Option<Value>,
}

impl Thread<'_> {
    /// The result of `op`, if that asks which thread is running.
    fn special(&self, op: Op) -> Option<Value> {
        match op {
            Op::Special(Special::ThreadIdx(axis)) => Some(self.index[axis as usize]),
            Op::Special(Special::ThreadRank) => Some(self.rank),
            _ => None,
        }
    }

    /// Adds `amount` to the barrier's counter, and returns the sum so far.
    fn add_to_counter(&self, b: &mut Builder, amount: Value) -> Value {
        let address = self.counter.expect("a region that counts has a counter");
        let old = b.load(Type::I32, address);
        let new = b.add(old, amount);
        b.store(address, new);
        new
    }
}

/// Stores a `threadIdx` in `abi::Frame::thread`, where a callee looks for it.
fn publish_thread_index(b: &mut Builder, index: [Value; 3]) {
    let frame = b.special(Special::Frame);
    for (axis, value) in index.into_iter().enumerate() {
        let offset = offset_of!(abi::Frame, thread) + axis * size_of::<u32>();
        let address = b.offset(frame, offset as u64);
        b.store(address, value);
    }
}

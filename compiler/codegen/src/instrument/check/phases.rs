//! Finds the *quiet* reads of shared memory: those that can race with nothing.
//!
//! A *phase* is the code that the threads of a block may be running between the same two barriers.
//! If it has no write to a variable, its reads of that variable need not be remembered:
//!
//! ```text
//! tile[t] = a[i];  barrier;  sum += tile[k];  barrier         the read is quiet
//! s[t] += s[t + half];  barrier                               these reads are not
//! ```
//!
//! A quiet read must still be in bounds and of bytes that are set. The runtime keeps the length of
//! each variable's set part in the frame, so device code can test both with one comparison.

use super::accesses::OtherCalls;
use crate::analysis::{Base, Provenance};
use crate::ir::*;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use kcc_abi::check::SET_LENGTHS;
use rustc_hash::{FxHashMap, FxHashSet};

/// For each quiet load of a kernel, the index of its variable in `Frame::set_lengths`.
pub fn quiet_reads(
    module: &Module,
    func: &Function,
    provenance: &Provenance,
) -> FxHashMap<Value, usize> {
    // A callee may have barriers and writes of its own.
    if func
        .insts()
        .any(|inst| module.calls_device_code(func, inst))
    {
        return FxHashMap::default();
    }
    let variable = |address: Value| match provenance.base(address) {
        base @ Base::DynamicShared => Some(base),
        base @ Base::Global(id) if module.globals[id].space == Space::Shared => Some(base),
        _ => None,
    };

    let mut phases = Phases::new(func);
    let other_calls = OtherCalls::find(module);
    // `None` stands for any variable.
    let mut written = FxHashSet::default();
    for inst in func.insts() {
        if let Some(address) = other_calls.written_address(func, inst)
            && matches!(provenance.space(address), Some(Space::Shared) | None)
        {
            written.insert((phases.of(inst), variable(address)));
        }
    }

    let (mut quiet, mut indices) = (FxHashMap::default(), FxHashMap::default());
    for load in func.insts().filter(|&inst| func[inst].op.is_plain_load()) {
        let Some(read) = variable(func[load].args[0]) else {
            continue;
        };
        let phase = phases.of(load);
        if !written.contains(&(phase, Some(read))) && !written.contains(&(phase, None)) {
            let next = indices.len();
            let index = *indices.entry(read).or_insert(next);
            quiet.extend((index < SET_LENGTHS).then_some((load, index)));
        }
    }
    quiet
}

/// A part of a basic block that has no barrier within it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
struct Segment(u32);
entity_impl!(Segment);

/// A union-find forest with a tree for each phase.
struct Phases {
    parents: PrimaryMap<Segment, Segment>,
    homes: SecondaryMap<Value, Segment>,
}

impl Phases {
    fn new(func: &Function) -> Phases {
        let mut phases = Phases {
            parents: PrimaryMap::new(),
            homes: SecondaryMap::new(),
        };
        let order = func.reverse_postorder();
        let mut starts = SecondaryMap::new();
        for &block in &order {
            starts[block] = phases.add_segment();
        }
        // The segments before and after each.
        let mut barriers = Vec::new();
        for &block in &order {
            let mut segment = starts[block];
            for &inst in &func[block].insts {
                phases.homes[inst] = segment;
                if matches!(func[inst].op, Op::Barrier | Op::BarrierCount) {
                    let before = std::mem::replace(&mut segment, phases.add_segment());
                    barriers.push((before, segment));
                }
            }
            for successor in func[block].terminator.successors() {
                phases.join(segment, starts[successor]);
            }
        }

        // Warps may wait for each other at different barriers, so all that end one phase begin one.
        let mut changed = true;
        while std::mem::take(&mut changed) {
            let mut next_phases = FxHashMap::default();
            for &(before, after) in &barriers {
                let next = *next_phases.entry(phases.root(before)).or_insert(after);
                changed |= phases.join(next, after);
            }
        }
        phases
    }

    fn of(&mut self, inst: Value) -> Segment {
        self.root(self.homes[inst])
    }

    fn add_segment(&mut self) -> Segment {
        self.parents.push(self.parents.next_key())
    }

    fn root(&mut self, mut segment: Segment) -> Segment {
        while self.parents[segment] != segment {
            self.parents[segment] = self.parents[self.parents[segment]];
            segment = self.parents[segment];
        }
        segment
    }

    /// Returns whether the two were apart.
    fn join(&mut self, a: Segment, b: Segment) -> bool {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[b] = a;
        a != b
    }
}

//! Keeps the tail of a reduction in lock step where its author has left out `volatile`.
//!
//! ```text
//! if (tid < 16) s[tid] += s[tid + 16];         if (tid < 16) volatile s[tid] = s[tid] + s[tid + 16];
//! if (tid < 8)  s[tid] += s[tid + 8];     =>   if (tid < 8)  s[tid] += volatile s[tid + 8];
//! ```
//!
//! This is a data race, but on a GPU the threads of one warp reach the store before any reaches the
//! load, and old programs count on it. A store to shared memory that at most a warp's worth of
//! threads can reach, and each load that may read it before the next barrier, become volatile. Lock
//! step is slower, so no other code gets it.
//!
//! The bound may also be a loop's stride that halves: `for (; k > 0; k /= 2) if (tid < k) ...`. If
//! such a loop can go around without a barrier, its author knows that `k` is small by then.

use crate::analysis::{Budget, Cfg, Provenance, Threads};
use crate::ir::*;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

/// How far the search for a shared variable follows an address.
const MAX_OFFSETS: usize = 8;

/// Needs: small loops unrolled, so that their bounds are constants, and no store to shared memory
/// moved or removed.
pub fn mark_warp_tails(module: &Module, func: &mut Function) {
    if !super::memory::uses_shared_memory(module, func) {
        return;
    }
    let cfg = Cfg::new(func);
    let search = Search {
        func,
        provenance: Provenance::with_cfg(module, func, &cfg),
        threads: Threads::reaching(func, &cfg),
    };
    let mut budget = Budget::new(func);
    let mut steps = FxHashSet::default();
    for &block in cfg
        .order
        .iter()
        .filter(|&&block| search.threads[block] != Threads::Many)
    {
        for (position, &store) in func[block].insts.iter().enumerate() {
            if matches!(func[store].op, Op::Store(_)) && search.is_shared(store) {
                let readers = search
                    .readers(block, position, &mut budget)
                    .unwrap_or_else(|| search.all_readers(store));
                steps.extend(readers.first().map(|_| store));
                steps.extend(readers);
            }
        }
    }
    for inst in steps {
        if let Op::Load(access) | Op::Store(access) = &mut func[inst].op {
            access.order = access.order.max(Order::Volatile);
        }
    }
}

struct Search<'a> {
    func: &'a Function,
    provenance: Provenance,
    threads: SecondaryMap<Block, Threads>,
}

impl Search<'_> {
    fn is_shared(&self, access: Value) -> bool {
        // Code that aligns a pointer takes it through an integer, where provenance loses it.
        let bases = std::iter::successors(Some(self.func[access].args[0]), |&address| {
            let inst = &self.func[address];
            let is_offset = matches!(inst.op, Op::PtrAdd | Op::Binary(Binary::Add | Binary::And));
            is_offset.then(|| inst.args[0])
        });
        let mut spaces = bases
            .take(MAX_OFFSETS)
            .filter_map(|base| self.provenance.space(base));
        spaces.next() == Some(Space::Shared)
    }

    /// Whether `inst` is a load that may give a thread what another thread's `store` wrote.
    fn may_read(&self, inst: Value, store: Value) -> bool {
        matches!(self.func[inst].op, Op::Load(_))
            && self.is_shared(inst)
            && self.func[inst].args[0] != self.func[store].args[0]
            && self.provenance.may_alias(self.func, inst, store)
    }

    /// The loads that may read the store at `position` with no barrier between. `None` if the
    /// budget runs out.
    fn readers(&self, home: Block, position: usize, budget: &mut Budget) -> Option<Vec<Value>> {
        let store = self.func[home].insts[position];
        let mut readers = Vec::new();
        let mut seen = FxHashSet::default();
        let mut work = vec![(home, position + 1)];
        while let Some((block, start)) = work.pop() {
            budget.spend(1)?;
            let insts = &self.func[block].insts[start..];
            let end = insts
                .iter()
                .position(|&inst| synchronizes(self.func[inst].op));
            let is_same_thread = matches!(self.threads[home], Threads::One(_))
                && self.threads[block] == self.threads[home];
            if !is_same_thread {
                readers.extend(
                    insts[..end.unwrap_or(insts.len())]
                        .iter()
                        .filter(|&&inst| self.may_read(inst, store)),
                );
            }
            if end.is_none() {
                work.extend(
                    self.func[block]
                        .terminator
                        .successors()
                        .filter(|&to| seen.insert(to))
                        .map(|to| (to, 0)),
                );
            }
        }
        if matches!(self.threads[home], Threads::Halving(header) if !seen.contains(&header)) {
            readers.clear();
        }
        Some(readers)
    }

    fn all_readers(&self, store: Value) -> Vec<Value> {
        self.func
            .insts()
            .filter(|&inst| self.may_read(inst, store))
            .collect()
    }
}

fn synchronizes(op: Op) -> bool {
    matches!(op, Op::Barrier | Op::BarrierCount | Op::Warp(Warp::Sync))
}

//! Lets each worker combine a kernel's atomics in a table of its own, which it applies to memory
//! at the end of the launch. That spares the locked instructions, and the fight for cache lines.
//!
//! ```text
//! for i in .. {                       for i in .. {
//!     x = data[i]                         if the table may hold &data[i] { apply it }
//!     atomicAdd(&bins[x], 1)    =>        x = data[i]
//! }                                       atomicAdd.deferred(&bins[x], 1)
//!                                     }
//! ```
//!
//! An atomic whose result is unused may take effect at any later time, unless something
//! shows that it has not. Another block could learn that from a fence, an atomic or a volatile
//! access that follows, so a kernel with any of those defers nothing. The same block could learn it
//! from a plain access that follows, so each of those first tests the table's range of addresses.
//! `lower/deferred.rs` expands the atomics themselves.
//!
//! Sums of floats ask for more. To round as memory would, the table copies a whole line when one of
//! its elements is first updated, and that copy must not go stale. So the table is also tested
//! before each store that *precedes* such an atomic, and the kernel may not synchronize with other
//! blocks anywhere.
//!
//! Needs: no loop polls.
//! Keeps: the form of loops.

use crate::analysis::{Base, Control, Provenance, split_offset};
use crate::ir::*;
use crate::vector::deferred_table::{load_fresh, table_of, table_operation};
use cranelift_entity::EntitySet;
use kcc_abi::DeferredAtomics;
use rustc_hash::FxHashMap;
use std::mem::offset_of;
use std::ops::Range;

/// The changes to one kernel.
#[derive(Clone)]
pub struct Deferral {
    /// In program order.
    pub atomics: Vec<Value>,
    /// The accesses before which the table is tested, each with the offsets from its own address
    /// that the test covers. Later accesses with the same base share a test.
    tests: FxHashMap<Value, Range<i64>>,
    stop_deferring: FuncId,
}

impl Deferral {
    /// Returns `None` if the kernel has no atomic that may be deferred.
    pub fn plan(module: &mut Module, func: &Function, control: &Control) -> Option<Deferral> {
        let provenance = Provenance::new(module, func);
        let atomics = candidates(func, control, &provenance);
        if atomics.is_empty() {
            return None;
        }
        let search = Search {
            module,
            func,
            control,
            provenance,
            atomics: atomics.iter().copied().collect_set(),
        };
        let tests = search.tests()?;
        let stop_deferring = module.import(
            "kcc1_stop_deferring",
            &[Type::I64],
            Type::VOID,
            Effects::Any,
        );
        Some(Deferral {
            atomics,
            tests,
            stop_deferring,
        })
    }

    /// `func` has the values and basic blocks of the function that was planned for.
    pub fn apply(&self, func: &mut Function) {
        for &atomic in &self.atomics {
            if let Op::Atomic(_, access) = &mut func[atomic].op {
                access.order = Order::Deferred;
            }
        }
        func.rewrite(|b, inst| {
            let Inst { op, args, .. } = b.func[inst].clone();
            if let Some(offsets) = self.tests.get(&inst) {
                let may_be_pending = overlaps_table(b, args[0], offsets);
                self.stop_deferring_if(b, may_be_pending);
            } else if let Op::Atomic(Atomic::FAddFlushing, access) = op
                && access.order == Order::Deferred
            {
                // The table adds without flushing.
                let may_flush = b.is_tiny(args[1], Atomic::LEAST_SAFE_TERM);
                self.stop_deferring_if(b, may_flush);
            }
            Rewrite::Keep
        });
    }

    fn stop_deferring_if(&self, b: &mut Builder, condition: Value) {
        b.if_then(condition, |b| {
            b.func[b.block].cold = true;
            let frame = b.special(Special::Frame);
            let table = table_of(b, frame);
            b.call(self.stop_deferring, Type::VOID, &[table]);
        });
    }
}

/// Tests whether the bytes at `offsets` from `address` meet the table's range.
fn overlaps_table(b: &mut Builder, address: Value, offsets: &Range<i64>) -> Value {
    let frame = b.special(Special::Frame);
    let table = table_of(b, frame);
    let fields = [
        offset_of!(DeferredAtomics, start),
        offset_of!(DeferredAtomics, size),
    ];
    let [start, size] = fields.map(|field| {
        let field = b.offset(table, field as u64);
        load_fresh(b, Type::I64, field)
    });
    let lowest = b.binary_imm(Binary::Sub, start, (offsets.end - 1) as u64);
    let extent = (offsets.end - offsets.start - 1) as u64;
    let count = b.binary_imm(Binary::Add, size, extent);
    let distance = b.sub(address, lowest);
    b.compare(Compare::ULt, distance, count)
}

/// The atomics on global memory that commute, release nothing, and whose results are unused.
fn candidates(func: &Function, control: &Control, provenance: &Provenance) -> Vec<Value> {
    let uses = crate::opt::edit::count_uses(func, &control.cfg.order);
    let is_candidate = |&inst: &Value| {
        let Op::Atomic(operation, access) = func[inst].op else {
            return false;
        };
        uses[inst] == 0
            && access.order != Order::Ordered
            && table_operation(operation, access.bytes).is_some()
            && provenance.space(func[inst].args[0]) == Some(Space::Global)
    };
    func.insts().filter(is_candidate).collect()
}

/// What an instruction could learn or tell of an earlier atomic that is still pending.
enum Exposure {
    None,
    /// It may access the same bytes, of which there are this many.
    SameAddress(u8),
    /// It may tell another block, or the host, that the atomic is done.
    Announces,
}

struct Search<'a> {
    module: &'a Module,
    func: &'a Function,
    control: &'a Control,
    provenance: Provenance,
    atomics: EntitySet<Value>,
}

impl Search<'_> {
    /// Returns [`Deferral::tests`], or `None` if tests are not enough.
    fn tests(&self) -> Option<FxHashMap<Value, Range<i64>>> {
        /// Accesses that are further apart get tests of their own.
        const MAX_SHARED_DISTANCE: u64 = 1024;
        let func = self.func;
        let sources = self.sources();
        let later_blocks = self.blocks_after(&sources);
        let copies_lines = self.atomics.iter().any(|atomic| func.ty(atomic).is_float());
        let mut tests = FxHashMap::<Value, Range<i64>>::default();
        for &block in &self.control.cfg.order {
            let mut may_be_pending = later_blocks.contains(block);
            // For each base, the access that has a test since the last source, and its offset.
            let mut tested = FxHashMap::default();
            for &inst in &func[block].insts {
                if sources.contains(inst) {
                    may_be_pending = true;
                    tested.clear();
                    continue;
                }
                let is_store = matches!(func[inst].op, Op::Store(_));
                let bytes = match self.exposure(inst) {
                    Exposure::Announces if may_be_pending || copies_lines => return None,
                    Exposure::SameAddress(bytes)
                        if may_be_pending || (copies_lines && is_store) =>
                    {
                        i64::from(bytes)
                    }
                    _ => continue,
                };
                let (base, offset) = split_offset(func, func[inst].args[0]);
                let (first, first_offset) = tested.entry(base).or_insert((inst, offset));
                if offset.abs_diff(*first_offset) > MAX_SHARED_DISTANCE {
                    (*first, *first_offset) = (inst, offset);
                }
                let start = offset - *first_offset;
                let covered = tests.entry(*first).or_insert(0..0);
                *covered = covered.start.min(start)..covered.end.max(start + bytes);
            }
        }
        Some(tests)
    }

    /// The instructions after which a thread may be due to see a deferred atomic. Besides the
    /// atomics, those are the places where threads that went another way synchronize.
    fn sources(&self) -> EntitySet<Value> {
        let func = self.func;
        let mut sources = self.atomics.clone();
        let mut covered = EntitySet::new();
        for &branch in &self.control.cfg.order {
            if func[branch].terminator.edges().len() < 2 || covered.contains(branch) {
                continue;
            }
            let area = self.control.diverge(func, branch).area;
            let insts = || area.iter().flat_map(|&block| &func[block].insts).copied();
            if insts().any(|inst| self.atomics.contains(inst)) {
                sources.extend(insts().filter(|&inst| synchronizes_in_block(func[inst].op)));
            }
            covered.extend(area);
        }
        sources
    }

    /// The basic blocks that may be entered after one of `sources`.
    fn blocks_after(&self, sources: &EntitySet<Value>) -> EntitySet<Block> {
        let func = self.func;
        let mut worklist = Vec::new();
        for &block in &self.control.cfg.order {
            if func[block].insts.iter().any(|&inst| sources.contains(inst)) {
                worklist.extend(func[block].terminator.successors());
            }
        }
        let mut after = EntitySet::new();
        while let Some(block) = worklist.pop() {
            if after.insert(block) {
                worklist.extend(func[block].terminator.successors());
            }
        }
        after
    }

    fn exposure(&self, inst: Value) -> Exposure {
        let Inst { op, ref args, .. } = self.func[inst];
        let is_apart = |&address: &Value| {
            let space = self.provenance.space(address);
            matches!(space, Some(Space::Shared | Space::Private))
                || self.provenance.base(address) == Base::Params
        };
        match (op, op.access()) {
            (_, Some(access)) if access.order == Order::Invariant => Exposure::None,
            (_, Some(_)) if is_apart(&args[0]) => Exposure::None,
            (_, Some(access)) if access.order == Order::Plain => {
                Exposure::SameAddress(access.bytes)
            }
            (Op::MemCopy { .. }, _) if args[..2].iter().all(is_apart) => Exposure::None,
            (Op::MemSet { .. }, _) if is_apart(&args[0]) => Exposure::None,
            (Op::Trap(_) | Op::Exit, _) => Exposure::None,
            _ if synchronizes_in_block(op) => Exposure::None,
            _ if self.module.has_visible_effect(self.func, inst) => Exposure::Announces,
            _ => Exposure::None,
        }
    }
}

fn synchronizes_in_block(op: Op) -> bool {
    op.is_collective() || matches!(op, Op::Fence(Scope::Thread | Scope::Block))
}

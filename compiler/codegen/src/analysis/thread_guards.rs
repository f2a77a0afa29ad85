//! Finds the code that its author has reserved for a few threads, as in `if (threadIdx.x == 0)`.
//!
//! The answer is a guess at what was meant, and no proof: a block may have other rows with the same
//! `threadIdx.x`. It tells where a program relies on the habits of a GPU's warps.

use super::{Cfg, Dominators, Ranges};
use crate::ir::*;
use cranelift_entity::SecondaryMap;
use kcc_abi::WARP_SIZE;
use rustc_hash::FxHashMap;

/// How far the search for `threadIdx.x` follows operands.
const MAX_DEPTH: u32 = 4;

/// The threads that can reach a basic block.
#[derive(Clone, Copy, PartialEq, Default)]
pub enum Threads {
    #[default]
    Many,
    /// Those below a bound that halves in each iteration of the loop with this header.
    Halving(Block),
    /// At most one warp of them, or a part of each warp.
    Few,
    /// Those for which this test holds: one thread, or one of each warp.
    One(Value),
}

impl Threads {
    /// What the branches above each basic block say of its threads.
    pub fn reaching(func: &Function, cfg: &Cfg) -> SecondaryMap<Block, Threads> {
        let dominators = Dominators::new(cfg);
        let guards = Guards {
            func,
            ranges: Ranges::with_cfg(func, cfg),
            halving: halving_values(func, cfg),
        };
        let mut threads = SecondaryMap::new();
        for &block in &cfg.order[1..] {
            let inherited = threads[dominators
                .parent(block)
                .expect("only the entry has no dominator")];
            let guard = match *cfg.incoming(block) {
                [(from, index)] => func[from]
                    .terminator
                    .operand()
                    .map(|test| guards.passing(test, index == 0, MAX_DEPTH)),
                _ => None,
            };
            threads[block] = narrower(inherited, guard.unwrap_or_default());
        }
        threads
    }
}

fn narrower(a: Threads, b: Threads) -> Threads {
    match (a, b) {
        (Threads::One(_), _) | (_, Threads::Many) | (Threads::Few, Threads::Halving(_)) => a,
        _ => b,
    }
}

/// The parameters of basic blocks that some edge passes a right shift of themselves, and those
/// shifts, each with its basic block.
fn halving_values(func: &Function, cfg: &Cfg) -> FxHashMap<Value, Block> {
    let mut halving = FxHashMap::default();
    for &block in &cfg.order {
        for (index, &param) in func[block].params.iter().enumerate() {
            for next in cfg.arguments(func, block, index) {
                if !matches!(func[next].op, Op::Binary(Binary::LShr | Binary::AShr)) {
                    continue;
                }
                // A signed division rounds its operand first.
                let shifted = func[next].args[0];
                if shifted == param || func[shifted].args.contains(&param) {
                    halving.extend([(param, block), (next, block)]);
                }
            }
        }
    }
    halving
}

struct Guards<'a> {
    func: &'a Function,
    ranges: Ranges,
    halving: FxHashMap<Value, Block>,
}

impl Guards<'_> {
    /// The threads for which `test` has the value `outcome`.
    fn passing(&self, test: Value, outcome: bool, depth: u32) -> Threads {
        use Compare::*;
        match (self.func[test].op, &self.func[test].args[..], outcome) {
            (Op::Compare(SLt | ULt), &[index, bound], true)
            | (Op::Compare(SLe | ULe), &[bound, index], false) => self.below(test, index, bound, 0),
            (Op::Compare(SLe | ULe), &[index, last], true)
            | (Op::Compare(SLt | ULt), &[last, index], false) => self.below(test, index, last, 1),
            (Op::Compare(Eq), &[index, chosen], true)
            | (Op::Compare(Ne), &[index, chosen], false) => self.equal(test, index, chosen),
            (Op::Binary(Binary::And), &[a, b], true) | (Op::Binary(Binary::Or), &[a, b], false)
                if depth > 0 =>
            {
                narrower(
                    self.passing(a, outcome, depth - 1),
                    self.passing(b, outcome, depth - 1),
                )
            }
            (Op::Unary(Unary::Not), &[inverse], _) if depth > 0 => {
                self.passing(inverse, !outcome, depth - 1)
            }
            _ => Threads::Many,
        }
    }

    /// The threads whose `index` is below `bound + extra`, as `test` asks.
    fn below(&self, test: Value, index: Value, bound: Value, extra: i64) -> Threads {
        if ![Axis::X, Axis::Y]
            .into_iter()
            .any(|axis| self.counts_threads(index, axis, MAX_DEPTH))
        {
            return Threads::Many;
        }
        let most = self.ranges.signed(bound).1.saturating_add(extra);
        if most == 1 && self.counts_threads(index, Axis::X, MAX_DEPTH) {
            Threads::One(test)
        } else if most <= WARP_SIZE as i64 {
            Threads::Few
        } else {
            let is_extended = matches!(self.func[bound].op, Op::Convert(_));
            let bound = if is_extended {
                self.func[bound].args[0]
            } else {
                bound
            };
            self.halving
                .get(&bound)
                .map_or(Threads::Many, |&header| Threads::Halving(header))
        }
    }

    /// The threads whose `index` is `chosen`, as `test` asks.
    fn equal(&self, test: Value, index: Value, chosen: Value) -> Threads {
        let is_index = |value| self.counts_threads(value, Axis::X, MAX_DEPTH);
        match self.func[index].op {
            _ if self.ranges.signed(chosen).1 >= WARP_SIZE as i64 => Threads::Many,
            // `threadIdx.x / 32 == 0`
            Op::Binary(Binary::LShr | Binary::AShr) if is_index(self.func[index].args[0]) => {
                Threads::Few
            }
            _ if is_index(index) => Threads::One(test),
            _ => Threads::Many,
        }
    }

    /// Whether `value` is `threadIdx` along `axis`, a linear index that adds to it, or a remainder
    /// of one.
    fn counts_threads(&self, value: Value, axis: Axis, depth: u32) -> bool {
        let Inst { op, ref args, .. } = self.func[value];
        let operands = match op {
            Op::Special(Special::ThreadIdx(along)) => return along == axis,
            Op::Special(Special::ThreadRank) => return true,
            Op::Binary(Binary::Add | Binary::And | Binary::Or) => &args[..],
            // A remainder by a constant has become `index - quotient * divisor`.
            Op::Binary(Binary::Sub | Binary::SRem | Binary::URem) => &args[..1],
            Op::Convert(Convert::ZeroExtend | Convert::SignExtend | Convert::Truncate) => &args[..],
            _ => return false,
        };
        depth > 0
            && operands
                .iter()
                .any(|&arg| self.counts_threads(arg, axis, depth - 1))
    }
}

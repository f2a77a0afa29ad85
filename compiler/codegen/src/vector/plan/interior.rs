//! Finds the *interior* of a row: the threads that are away from every border that the region tests
//! for. Full gangs run only there, so their code needs neither the tests nor masks.
//!
//! ```text
//! for x in 0..n {                        for x in the interior 1..n - 1 {
//!     l = a[max(x - 1, 0)]         =>        b[x] = a[x - 1] + a[x + 1]
//!     r = x < n - 1 ? a[x + 1] : 0       }
//!     b[x] = l + r                       the original code for the other threads
//! }
//! ```
//!
//! This is index-set splitting. Which side of a border is the inner one is a guess. A wrong guess
//! leaves the row to the masked loop. `emit/interior.rs` computes the range.
//!
//! A flat index that is divided by a width has a border at each multiple of that. Those cut the
//! row into *segments*, each with an interior in which the quotient is uniform.
//!
//! Needs: each border can be evaluated before the row runs. One that reads memory may be so only if
//! a thread within all earlier borders is sure to make that load.

use super::guard::{Bound, Relation, assume};
use crate::analysis::{Cfg, Dominators, Extension, Ranges, RowSteps, Shape};
use crate::ir::*;
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

/// Bounds the work before each row.
const MAX_BORDERS: usize = 24;
/// A constant limit up to this is taken for the lower border of an array, and any other limit for
/// the upper one.
const MAX_LOWER_BORDER: i64 = 64;
/// How many operations deep a condition or an index is followed. It bounds compile time.
const MAX_DEPTH: u32 = 6;

pub struct Interior {
    /// The code of which the borders speak.
    pub func: Function,
    /// In program order.
    pub borders: Vec<Border>,
}

#[derive(Clone, Copy)]
pub struct Border {
    /// A comparison, a minimum, a maximum or a division.
    pub inst: Value,
    /// What holds in the interior. For a division, it holds of the remainder.
    pub bound: Bound,
    /// The value of `inst` there.
    pub result: Outcome,
    pub reads_memory: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Is(bool),
    Index,
    /// The specialized code takes it as a parameter.
    Quotient,
    /// The index less a multiple of the divisor, which the specialized code takes as a parameter.
    Remainder,
}

impl Border {
    pub fn is_division(&self) -> bool {
        matches!(self.result, Outcome::Quotient | Outcome::Remainder)
    }
}

impl Interior {
    /// `params` are the shapes of the parameters of `func`. Only the instructions that
    /// `is_eligible` accepts can be borders. Returns `None` if there is none.
    pub fn find(
        module: &Module,
        func: &Function,
        params: &[Shape],
        is_eligible: impl Fn(Value) -> bool,
    ) -> Option<Interior> {
        let cfg = Cfg::new(func);
        let uniformity = params.iter().map(|shape| shape.is_uniform());
        let ranges = Ranges::with_cfg(func, &cfg);
        let mut search = Search {
            func,
            steps: RowSteps::in_interior(func, &cfg, &ranges, uniformity),
            leanings: leanings(func, &cfg),
            reads_memory: EntitySet::new(),
            unusable: EntitySet::new(),
            borders: Vec::new(),
        };
        // The next basic block that every thread of the interior is sure to reach.
        let mut certain = Some(func.entry);
        for &block in &cfg.order {
            let mut is_certain = certain == Some(block);
            for &inst in &func[block].insts {
                search.visit(inst, is_certain, is_eligible(inst));
                let op = func[inst].op;
                let may_not_return = module.has_visible_effect(func, inst) && op.access().is_none();
                is_certain &= !may_not_return;
            }
            if is_certain {
                certain = search.successor(block);
            }
        }
        (!search.borders.is_empty()).then(|| Interior {
            func: func.clone(),
            borders: search.borders,
        })
    }

    /// The code for the threads of the interior. It has one more uniform parameter for each
    /// division.
    pub fn specialize(&self, module: &Module) -> Function {
        let mut func = self.func.clone();
        let mut results = FxHashMap::default();
        for border in &self.borders {
            let (entry, ty) = (func.entry, func.ty(border.inst));
            let result = match border.result {
                Outcome::Is(holds) => func.constant(Type::BOOL, holds.into()),
                // The index is never itself replaced: of the borders, only a remainder rises.
                Outcome::Index => border.bound.index,
                Outcome::Quotient => func.add_param(entry, ty),
                Outcome::Remainder => {
                    let multiple = func.add_param(entry, ty);
                    let inst = &mut func[border.inst];
                    inst.op = Op::Binary(Binary::Sub);
                    inst.args[1] = multiple;
                    inst.flags = Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP;
                    continue;
                }
            };
            results.insert(border.inst, result);
        }
        assume(module, func, &results)
    }
}

struct Search<'a> {
    func: &'a Function,
    steps: RowSteps,
    leanings: FxHashMap<Value, bool>,
    /// The values that depend on a load.
    reads_memory: EntitySet<Value>,
    /// Those that depend on a load which the row might not make, or on a division that is no
    /// border.
    unusable: EntitySet<Value>,
    borders: Vec<Border>,
}

impl Search<'_> {
    fn visit(&mut self, inst: Value, is_certain: bool, is_eligible: bool) {
        let Inst { op, ref args, .. } = self.func[inst];
        let is_load = matches!(op, Op::Load(_));
        if is_load || args.iter().any(|&arg| self.reads_memory.contains(arg)) {
            self.reads_memory.insert(inst);
        }
        if (is_load && !is_certain) || args.iter().any(|&arg| self.unusable.contains(arg)) {
            self.unusable.insert(inst);
        } else if is_eligible
            && self.borders.len() < MAX_BORDERS
            && let Some((bound, result)) = self.guess(inst)
            && self.has_offset(bound.index, MAX_DEPTH)
        {
            self.borders.push(Border {
                inst,
                bound,
                result,
                reads_memory: self.reads_memory.contains(inst),
            });
        } else if self.guess_division(inst).is_some() {
            self.unusable.insert(inst);
        }
    }

    /// What probably holds for most threads at `inst`, and its result then.
    fn guess(&self, inst: Value) -> Option<(Bound, Outcome)> {
        let (relation, is_signed) = match self.func[inst].op {
            Op::Compare(_) => return self.guess_comparison(inst),
            Op::Binary(Binary::SMin) => (Relation::LessOrEqual, true),
            Op::Binary(Binary::UMin) => (Relation::LessOrEqual, false),
            Op::Binary(Binary::SMax) => (Relation::GreaterOrEqual, true),
            Op::Binary(Binary::UMax) => (Relation::GreaterOrEqual, false),
            _ => return self.guess_division(inst),
        };
        let [mut index, mut limit] = [0, 1].map(|at| self.func[inst].args[at]);
        if self.steps.of(index) == Some(0) {
            std::mem::swap(&mut index, &mut limit);
        }
        let is_clamp = self.steps.rises_by_one(self.func, index) && self.steps.of(limit) == Some(0);
        let bound = Bound {
            index,
            relation,
            limit,
            is_signed,
        };
        is_clamp.then_some((bound, Outcome::Index))
    }

    fn guess_division(&self, inst: Value) -> Option<(Bound, Outcome)> {
        let (result, is_signed) = match self.func[inst].op {
            Op::Binary(Binary::SDiv) => (Outcome::Quotient, true),
            Op::Binary(Binary::UDiv) => (Outcome::Quotient, false),
            Op::Binary(Binary::SRem) => (Outcome::Remainder, true),
            Op::Binary(Binary::URem) => (Outcome::Remainder, false),
            _ => return None,
        };
        let [index, limit] = [0, 1].map(|at| self.func[inst].args[at]);
        let bound = Bound {
            index,
            relation: Relation::Less,
            limit,
            is_signed,
        };
        let is_flat_index =
            self.steps.rises_by_one(self.func, index) && self.steps.of(limit) == Some(0);
        is_flat_index.then_some((bound, result))
    }

    fn guess_comparison(&self, condition: Value) -> Option<(Bound, Outcome)> {
        let when = |holds| Bound::from_comparison(self.func, &self.steps, condition, holds);
        let Bound {
            relation, limit, ..
        } = when(true)?;
        let is_below = matches!(relation, Relation::Less | Relation::LessOrEqual);
        let holds = match (relation, self.func.as_signed(limit)) {
            (Relation::Equal, _) => false,
            (Relation::NotEqual, _) => true,
            (_, Some(..=MAX_LOWER_BORDER)) => !is_below,
            (_, Some(_)) => is_below,
            (_, None) => self.leanings.get(&condition).copied().unwrap_or(is_below),
        };
        Some((when(holds)?, Outcome::Is(holds)))
    }

    /// Whether `index` has a term such as the block's origin. If it has none, the border lies in
    /// every row, and probably in every gang of it.
    fn has_offset(&self, index: Value, depth: u32) -> bool {
        let Inst { op, ref args, .. } = self.func[index];
        if self.steps.of(index) == Some(0) {
            return !op.is_constant();
        }
        let is_sum = matches!(
            op,
            Op::Binary(Binary::Add | Binary::Sub | Binary::SRem | Binary::URem)
        );
        (is_sum || Extension::of(op).is_some())
            && depth > 0
            && args.iter().any(|&arg| self.has_offset(arg, depth - 1))
    }

    /// Where all threads of the interior go after `block`, if the borders so far decide that.
    fn successor(&self, block: Block) -> Option<Block> {
        match &self.func[block].terminator {
            Terminator::Jump(edge) => Some(edge.to),
            Terminator::Branch(condition, [if_true, if_false]) => {
                let holds = self.outcome(*condition, MAX_DEPTH)?;
                Some(if holds { if_true.to } else { if_false.to })
            }
            _ => None,
        }
    }

    fn outcome(&self, condition: Value, depth: u32) -> Option<bool> {
        let Inst { op, ref args, .. } = self.func[condition];
        let operand = |at: usize| self.outcome(args[at], depth.checked_sub(1)?);
        match op {
            Op::Unary(Unary::Not) => Some(!operand(0)?),
            Op::Binary(Binary::And) => Some(operand(0)? & operand(1)?),
            Op::Binary(Binary::Or) => Some(operand(0)? | operand(1)?),
            _ => match self.borders.iter().find(|it| it.inst == condition)?.result {
                Outcome::Is(holds) => Some(holds),
                _ => None,
            },
        }
    }
}

/// For each term of a branch's condition, the value that it needs for the branch to go where the
/// work is: to the arm with more instructions outside cold code.
fn leanings(func: &Function, cfg: &Cfg) -> FxHashMap<Value, bool> {
    let dominators = Dominators::new(cfg);
    let mut dominated_insts = SecondaryMap::<Block, usize>::new();
    for &block in cfg.order.iter().rev().filter(|&&block| !func[block].cold) {
        dominated_insts[block] += func[block].insts.len();
        if let Some(parent) = dominators.parent(block) {
            dominated_insts[parent] += dominated_insts[block];
        }
    }
    let work = |edge: &Edge| match cfg.incoming(edge.to) {
        [_] => dominated_insts[edge.to],
        _ => 0,
    };
    let mut leanings = FxHashMap::default();
    for &block in &cfg.order {
        let Terminator::Branch(condition, [if_true, if_false]) = &func[block].terminator else {
            continue;
        };
        let mut terms = vec![(*condition, work(if_true) >= work(if_false))];
        while let Some((term, holds)) = terms.pop() {
            if leanings.insert(term, holds).is_some() {
                continue;
            }
            let Inst { op, ref args, .. } = func[term];
            match (op, holds) {
                (Op::Unary(Unary::Not), _) => terms.push((args[0], !holds)),
                (Op::Binary(Binary::And), true) | (Op::Binary(Binary::Or), false) => {
                    terms.extend(args.iter().map(|&arg| (arg, holds)));
                }
                _ => {}
            }
        }
    }
    leanings
}

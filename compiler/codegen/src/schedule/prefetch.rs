//! Makes each far access of a loop prefetch for a later iteration, which starts in a page that the
//! hardware's prefetchers know nothing of. The loop is an interchanged one, or one over tiles.
//!
//! ```text
//! load a[i]; i += step   =>   prefetch a[i + AHEAD * step]; load a[i]; i += step
//! ```
//!
//! A prefetch cannot fault, so its address need not even be right. It counts as an effect only to
//! stay alive, and later analyses of what threads do must look past it.

use crate::analysis::{Control, Counters, Loop, split_offset};
use crate::ir::*;
use crate::target::{CACHE_LINE, Tuning};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many operations may lie between a counter and an address. It bounds compile time.
const MAX_DEPTH: u32 = 8;

/// Prefetches the next tile in each loop that loads one from global memory between barriers.
///
/// Needs: loops in normal form.
pub fn prefetch_next_tiles(func: &mut Function, control: &Control, tuning: &Tuning) {
    let Control {
        dominators, loops, ..
    } = control;
    for (id, data) in &loops.all {
        let blocks = data.blocks.iter();
        let own_blocks = blocks.filter(|&&block| loops.innermost(block) == Some(id));
        let insts = own_blocks.flat_map(|&block| &func[block].insts).copied();
        if !insts.clone().any(|inst| func[inst].op == Op::Barrier) {
            continue;
        }
        let counters = Counters::new(func, dominators, loops, id);
        // A stride that is known only at run time counts as far.
        let strides = counters.estimated_strides(func, loops, tuning.far_stride);
        let loads = Vec::from_iter(insts.filter(|&inst| {
            matches!(func[inst].op, Op::Load(access) if !access.in_frame)
                && strides.get(&func[inst].args[0]) >= Some(&tuning.far_stride)
        }));
        if !loads.is_empty() {
            prefetch_ahead(func, data, &counters, &loads, 1);
        }
    }
}

/// Makes `accesses`, which are in the loop `data`, prefetch what they access `iterations` later.
pub fn prefetch_ahead(
    func: &mut Function,
    data: &Loop,
    counters: &Counters,
    accesses: &[Value],
    iterations: u32,
) {
    let params = data.blocks.iter().flat_map(|&block| &func[block].params);
    let mut changing: FxHashSet<_> = params.copied().collect();
    let inside = changing.iter().copied().chain(data.insts(func)).collect();
    for inst in data.insts(func) {
        if !func[inst].op.is_pure() || func[inst].args.iter().any(|arg| changing.contains(arg)) {
            changing.insert(inst);
        }
    }
    let growth = Growth {
        counters,
        inside,
        changing,
        iterations,
    };
    let mut distances = FxHashMap::default();
    let mut seen = FxHashSet::default();
    let b = &mut Builder::new(func, counters.preheader);
    for &access in accesses {
        let address = b.func[access].args[0];
        let (base, offset) = split_offset(b.func, address);
        b.loc = b.func[access].loc;
        if seen.insert((base, offset / CACHE_LINE as i64))
            && let Some(distance) = growth.of(b, address, MAX_DEPTH)
        {
            distances.insert(access, distance);
        }
    }
    func.rewrite(|b, inst| {
        if let Some(&distance) = distances.get(&inst) {
            let ahead = b.ptr_add(b.func[inst].args[0], distance);
            b.push(Op::Prefetch, Type::VOID, &[ahead]);
        }
        Rewrite::Keep
    });
}

/// Computes, before the loop, how much its values grow in some iterations.
struct Growth<'a> {
    counters: &'a Counters,
    /// The values that the loop defines.
    inside: FxHashSet<Value>,
    /// Those of them that may differ from one iteration to the next.
    changing: FxHashSet<Value>,
    iterations: u32,
}

impl Growth<'_> {
    /// An `i64`, if `value` is linear in the counters.
    fn of(&self, b: &mut Builder, value: Value, depth: u32) -> Option<Value> {
        if !self.changing.contains(&value) {
            return Some(b.i64(0));
        }
        if let Some(counter) = self.counters.find(b.func, value) {
            let step = self.invariant(b, counter.step)?;
            let iterations = match counter.op {
                Op::Binary(Binary::Sub) => -i64::from(self.iterations),
                _ => self.iterations.into(),
            };
            return Some(b.binary_imm(Binary::Mul, step, iterations as u64));
        }
        let Inst { op, args, .. } = b.func[value].clone();
        let depth = depth.checked_sub(1)?;
        match op {
            Op::Convert(Convert::SignExtend | Convert::ZeroExtend | Convert::Truncate) => {
                self.of(b, args[0], depth)
            }
            Op::PtrAdd | Op::Binary(Binary::Add | Binary::Sub) => {
                let (left, right) = (self.of(b, args[0], depth)?, self.of(b, args[1], depth)?);
                Some(match op {
                    Op::Binary(Binary::Sub) => b.sub(left, right),
                    _ => b.add(left, right),
                })
            }
            Op::Binary(Binary::Mul) if !self.inside.contains(&args[0]) => {
                let (factor, growth) = (self.invariant(b, args[0])?, self.of(b, args[1], depth)?);
                Some(b.mul(growth, factor))
            }
            Op::Binary(op @ (Binary::Mul | Binary::Shl)) => {
                let (factor, growth) = (self.invariant(b, args[1])?, self.of(b, args[0], depth)?);
                Some(b.binary(op, growth, factor))
            }
            _ => None,
        }
    }

    /// `value` as an `i64`, if the loop does not define it.
    fn invariant(&self, b: &mut Builder, value: Value) -> Option<Value> {
        (!self.inside.contains(&value)).then(|| match b.ty(value) {
            Type::I32 => b.convert(Convert::SignExtend, Type::I64, value),
            _ => value,
        })
    }
}

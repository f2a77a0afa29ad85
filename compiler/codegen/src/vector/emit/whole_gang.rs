//! Scalar tests that a mask is the same in all lanes. They exist where it compares values with
//! strides, as the test of a strided loop does, since the first and the last lane then decide.
//!
//! ```text
//! all(splat(i) + <0 1 .. 31> < splat(n))    <=    sext(i) < sext(n) - 31
//! ```
//!
//! Such a test may fail although the lanes agree, so vector code must stand behind it.

use super::Widener;
use crate::ir::*;

/// How many logical operations deep a mask is followed. It bounds compile time.
const MAX_DEPTH: u32 = 4;

/// A vector of the output whose lanes rise or fall evenly, unless they wrap.
#[derive(Clone, Copy)]
struct Ramp {
    first: Value,
    /// The last lane minus the first.
    span: i64,
}

impl Widener<'_, '_> {
    /// A scalar that holds only if every lane of `mask` equals `outcome`.
    pub fn surely(&mut self, mask: Value, outcome: bool) -> Option<Value> {
        self.surely_within(mask, outcome, MAX_DEPTH)
    }

    /// [`Self::surely`] if there is such a test, and otherwise the exact one.
    pub fn surely_all(&mut self, mask: Value) -> Value {
        self.surely(mask, true).unwrap_or_else(|| self.all(mask))
    }

    /// A copy of `mask` that is computed here from scalars, as far as [`Self::surely`] follows it.
    /// The original is then dead in the loop that made it.
    pub fn recompute(&mut self, mask: Value) -> Value {
        // A comparison has a sum below it, and that a splat.
        self.recompute_within(mask, MAX_DEPTH + 3)
    }

    fn recompute_within(&mut self, vector: Value, depth: u32) -> Value {
        let Inst { op, ty, args, .. } = self.b.func[vector].clone();
        let is_followed = match op {
            Op::Compare(_) => args.iter().all(|&arg| self.as_ramp(arg).is_some()),
            _ if ty.is_bool() => op.is_lanewise() && !op.is_constant(),
            _ => self.as_ramp(vector).is_some() && !op.is_constant(),
        };
        if !is_followed || !ty.is_vector() || depth == 0 {
            return vector;
        }
        let copy = |&arg: &Value| self.recompute_within(arg, depth - 1);
        let args: Args = args.iter().map(copy).collect();
        self.b.push(op, ty, &args)
    }

    fn surely_within(&mut self, mask: Value, outcome: bool, depth: u32) -> Option<Value> {
        let Inst { op, args, .. } = self.b.func[mask].clone();
        let mut operand =
            |at: usize, outcome| self.surely_within(args[at], outcome, depth.checked_sub(1)?);
        match (op, outcome) {
            (Op::Const(bits), _) => Some(self.b.bool((bits != 0) == outcome)),
            (Op::Unary(Unary::Not), _) => operand(0, !outcome),
            (Op::Binary(Binary::And), true) | (Op::Binary(Binary::Or), false) => {
                let (left, right) = (operand(0, outcome)?, operand(1, outcome)?);
                Some(self.b.and(left, right))
            }
            // One operand decides. The second is the newer condition, if the first is a mask.
            (Op::Binary(Binary::And | Binary::Or), _) => operand(1, outcome),
            (Op::Compare(compare), _) => {
                let (left, right) = (self.as_ramp(args[0])?, self.as_ramp(args[1])?);
                let opposite = match compare {
                    Compare::SLt => Compare::SLe,
                    Compare::SLe => Compare::SLt,
                    Compare::ULt => Compare::ULe,
                    Compare::ULe => Compare::ULt,
                    _ => return None,
                };
                Some(if outcome {
                    self.compare_ramps(compare, left, right)
                } else {
                    self.compare_ramps(opposite, right, left)
                })
            }
            _ => None,
        }
    }

    /// Tests that neither side wraps, and that `low` is less than `high` where they are closest.
    fn compare_ramps(&mut self, less: Compare, low: Ramp, high: Ramp) -> Value {
        let is_signed = matches!(less, Compare::SLt | Compare::SLe);
        let (extension, at_most) = if is_signed {
            (Convert::SignExtend, Compare::SLe)
        } else {
            (Convert::ZeroExtend, Compare::ULe)
        };
        let b = &mut *self.b;
        // With 32 bits to spare, the usual case is one comparison with an invariant.
        if b.ty(low.first) == Type::I32 && low.span >= 0 && high.span == 0 {
            let [first, limit] = [low, high].map(|it| b.convert(extension, Type::I64, it.first));
            // `a <= b` is `a < b + 1`.
            let slack = low.span - i64::from(less == at_most);
            let limit = b.binary_imm(Binary::Sub, limit, slack as u64);
            return b.compare(Compare::SLt, first, limit);
        }
        // The reverse is one subtraction more: `high` must start between `low` and where it wraps.
        if b.ty(low.first) == Type::I32 && low.span == 0 && high.span > 0 {
            let [limit, first] = [low, high].map(|it| b.convert(extension, Type::I64, it.first));
            let least = b.binary_imm(Binary::Add, limit, (less != at_most).into());
            let wraps_at: u64 = if is_signed { 1 << 31 } else { 1 << 32 };
            let end = b.i64(wraps_at - high.span as u64);
            let room = b.sub(end, least);
            let room = b.binary_imm(Binary::SMax, room, 0);
            let distance = b.sub(first, least);
            return b.compare(Compare::ULt, distance, room);
        }
        let mut holds = b.bool(true);
        let [low_last, high_last] = [low, high].map(|Ramp { first, span }| {
            let last = b.binary_imm(Binary::Add, first, span as u64);
            let (least, most) = if span < 0 {
                (last, first)
            } else {
                (first, last)
            };
            if span != 0 {
                let is_unwrapped = b.compare(at_most, least, most);
                holds = b.and(holds, is_unwrapped);
            }
            last
        });
        let is_less = if low.span > high.span {
            b.compare(less, low_last, high_last)
        } else {
            b.compare(less, low.first, high.first)
        };
        b.and(holds, is_less)
    }

    /// Recognizes what [`Self::ramp`] makes, if its span is small enough to wrap at most once.
    fn as_ramp(&mut self, vector: Value) -> Option<Ramp> {
        let Inst { op, ty, args, .. } = self.b.func[vector].clone();
        if op == Op::Splat {
            let first = args[0];
            return ty.is_int().then_some(Ramp { first, span: 0 });
        }
        let func = &*self.b.func;
        let (splat, offsets) = match (op, &args[..]) {
            (Op::Binary(Binary::Add), &[a, offsets]) if func[a].op == Op::Splat => {
                (Some(func[a].args[0]), offsets)
            }
            _ => (None, vector),
        };
        let start = func.const_lane(offsets, 0).filter(|_| ty.is_int())?;
        let offset = |lane: u8| {
            let bits = func.const_lane(offsets, lane.into())?;
            Some(ty.signed(bits.wrapping_sub(start) & ty.ones()))
        };
        let stride = i64::from(i16::try_from(offset(1)?).ok()?);
        if (0..ty.lanes).any(|lane| offset(lane) != Some(stride * i64::from(lane))) {
            return None;
        }
        let first = match splat {
            None => self.b.constant(ty.lane(), start),
            Some(base) if start == 0 => base,
            Some(_) => return None,
        };
        let span = stride * i64::from(ty.lanes - 1);
        Some(Ramp { first, span })
    }
}

//! Recognizes groups of operations that can become one instruction.

use crate::back::vectors::all_lanes;
use crate::ir::{Binary, Compare, Function, Op, Unary, Value};

/// The first operand of `value`, if `op` makes it.
fn operand_of(func: &Function, value: Value, op: Op) -> Option<Value> {
    (func[value].op == op).then(|| func[value].args[0])
}

/// Which question is asked of a mask.
#[derive(Clone, Copy, PartialEq)]
pub enum Quantifier {
    /// Is any lane active? Its bits are compared with 0.
    Any,
    /// Are all lanes active? Its bits are compared with those of a full mask.
    All,
}

/// A comparison of a mask's bits with none or all of them.
#[derive(Clone, Copy)]
pub struct MaskTest {
    pub mask: Value,
    pub quantifier: Quantifier,
    /// `Eq` or `Ne`.
    pub comparison: Compare,
}

pub fn mask_test(func: &Function, inst: Value) -> Option<MaskTest> {
    let (Op::Compare(comparison @ (Compare::Eq | Compare::Ne)), &[a, b]) =
        (func[inst].op, &func[inst].args[..])
    else {
        return None;
    };
    let [bits, constant] = if func[a].op == Op::MaskToBits {
        [a, b]
    } else {
        [b, a]
    };
    let mask = operand_of(func, bits, Op::MaskToBits)?;
    let quantifier = match func.as_const(constant)? {
        0 => Quantifier::Any,
        bits if bits == all_lanes(func.ty(mask)).into() => Quantifier::All,
        _ => return None,
    };
    Some(MaskTest {
        mask,
        quantifier,
        comparison,
    })
}

/// A value, or its negation.
#[derive(Clone, Copy)]
pub struct MaybeNegated {
    pub value: Value,
    pub is_negated: bool,
}

impl MaybeNegated {
    /// Takes the arms of a choice by this condition, and returns those of the same choice by
    /// `value`.
    pub fn order_arms<T>(self, [yes, no]: [T; 2]) -> [T; 2] {
        if self.is_negated {
            [no, yes]
        } else {
            [yes, no]
        }
    }
}

/// Strips all `not`s off a condition.
pub fn strip_nots(func: &Function, condition: Value) -> MaybeNegated {
    let mut stripped = MaybeNegated {
        value: condition,
        is_negated: false,
    };
    while let Some(inner) = operand_of(func, stripped.value, Op::Unary(Unary::Not)) {
        stripped.value = inner;
        stripped.is_negated = !stripped.is_negated;
    }
    stripped
}

/// Strips an `fneg` off a float.
pub fn strip_negation(func: &Function, float: Value) -> MaybeNegated {
    let inner = operand_of(func, float, Op::Unary(Unary::FNeg));
    MaybeNegated {
        value: inner.unwrap_or(float),
        is_negated: inner.is_some(),
    }
}

/// `(value << left_by) | (value >> (width - left_by))`
pub struct Rotation {
    pub value: Value,
    pub left_by: u8,
}

/// Recognizes `a | b` as a rotation by a constant. The two then share no bit, so `a + b` and `a ^ b`
/// are the same.
pub fn rotation(func: &Function, a: Value, b: Value) -> Option<Rotation> {
    let [left, right] = if func[a].op == Op::Binary(Binary::Shl) {
        [a, b]
    } else {
        [b, a]
    };
    let value = operand_of(func, left, Op::Binary(Binary::Shl))?;
    if operand_of(func, right, Op::Binary(Binary::LShr))? != value {
        return None;
    }
    let left_by = func.as_const(func[left].args[1])?;
    let right_by = func.as_const(func[right].args[1])?;
    let is_rotation = left_by + right_by == func.ty(value).bits().into();
    is_rotation.then_some(Rotation {
        value,
        left_by: left_by as u8,
    })
}

/// `base + select(mask, term, 0)`
pub struct MaskedSum {
    pub base: Value,
    pub mask: Value,
    pub term: Value,
}

/// Recognizes `a + b` as a masked sum, in either order.
pub fn masked_sum(func: &Function, a: Value, b: Value) -> Option<MaskedSum> {
    for [base, selected] in [[a, b], [b, a]] {
        if let (Op::Select, &[mask, term, otherwise]) =
            (func[selected].op, &func[selected].args[..])
            && func.as_const(otherwise) == Some(0)
        {
            return Some(MaskedSum { base, mask, term });
        }
    }
    None
}

/// A choice between two floats as x86 makes it: the second wins a tie, and if either is NaN.
pub enum Extremum {
    /// `if a < b { a } else { b }`
    Minimum,
    /// `if b < a { a } else { b }`
    Maximum,
}

/// Recognizes `select(condition, a, b)` as an extremum.
pub fn extremum(func: &Function, condition: Value, a: Value, b: Value) -> Option<Extremum> {
    match (func[condition].op, &func[condition].args[..]) {
        (Op::Compare(Compare::FLt), compared) if compared == [a, b] => Some(Extremum::Minimum),
        (Op::Compare(Compare::FLt), compared) if compared == [b, a] => Some(Extremum::Maximum),
        _ => None,
    }
}

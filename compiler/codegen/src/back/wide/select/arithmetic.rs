//! Arithmetic. Most operations are one instruction. Negations around a product fold into it:
//!
//! ```text
//! n = fneg a
//! r = fma n, b, c     =>     r = vfnmadd a, b, c
//! ```

use super::{Parts, Selector};
use crate::back::lower::patterns;
use crate::back::wide::form::{ByType, Opcode};
use crate::back::wide::machine::{Inst, InstKind, Reg};
use crate::back::wide::opcodes::*;
use crate::ir::{Binary, Convert, Function, Op, Type, Unary, Value};

fn sign_bit(ty: Type) -> u64 {
    1 << (ty.bits() - 1)
}

impl Selector<'_, '_> {
    pub(super) fn unary(&mut self, op: Unary, operand: Value) -> Parts {
        let ty = self.ty(operand);
        let length = self.length(ty);
        self.for_each_part([operand], |s, [a]| match op {
            Unary::Not if ty.is_bool() => s.not_mask(operand, a),
            Unary::Not => s.not(ty, a),
            Unary::Abs => s.emit_unary(VPABS.of(ty), length, a),
            Unary::LeadingZeros => s.emit_unary(VPLZCNT.of(ty), length, a),
            Unary::FNeg => s.with_constant(VPXOR.of(ty), ty, a, sign_bit(ty)),
            Unary::FAbs => s.with_constant(VPAND.of(ty), ty, a, !sign_bit(ty)),
            Unary::Sqrt => s.define(s.float_unary(VSQRT, ty, a)),
            Unary::Rsqrt => s.define(s.float_unary(VRSQRT14, ty, a)),
            Unary::Nearest => s.round(ty, a, rounding::NEAREST),
            Unary::Floor => s.round(ty, a, rounding::DOWN),
            Unary::Ceil => s.round(ty, a, rounding::UP),
            Unary::Trunc => s.round(ty, a, rounding::TOWARD_ZERO),
            Unary::PopCount | Unary::TrailingZeros | Unary::ByteSwap | Unary::BitReverse => {
                unreachable!("{op:?} is expanded")
            }
        })
    }

    /// Applies a binary instruction to `a` and a register with `bits` in each lane.
    pub(super) fn with_constant(&mut self, opcode: Opcode, ty: Type, a: Reg, bits: u64) -> Reg {
        let constant = self.constant_splat(ty, bits);
        self.emit_binary(opcode, self.length(ty), a, constant)
    }

    fn float_unary(&self, opcodes: ByType, ty: Type, a: Reg) -> Inst {
        if ty.is_vector() {
            return Inst::unary(opcodes.of(ty), self.length(ty), a);
        }
        // A scalar instruction copies its other lanes from a further input. If that is `a`, it has
        // no other register to wait for.
        Inst::binary(opcodes.of(ty), self.length(ty), a, a)
    }

    fn round(&mut self, ty: Type, a: Reg, direction: u8) -> Reg {
        self.define(self.float_unary(VROUND, ty, a).with_immediate(direction))
    }

    pub(super) fn binary(&mut self, op: Binary, a: Value, b: Value) -> Parts {
        if let Some(parts) = self.binary_in_a_special_way(op, a, b) {
            return parts;
        }
        let ty = self.ty(a);
        let opcode = binary_opcode(op, ty);
        let length = self.length(ty);
        let kind = if op.is_commutative() {
            InstKind::Commutative
        } else {
            InstKind::Plain
        };
        self.for_each_part([a, b], |s, [a, b]| {
            s.define(Inst::binary(opcode, length, a, b).with_kind(kind))
        })
    }

    /// The operations that are not one instruction on two registers, and those that can absorb the
    /// operation that makes an operand.
    fn binary_in_a_special_way(&mut self, op: Binary, a: Value, b: Value) -> Option<Parts> {
        let ty = self.ty(a);
        match op {
            Binary::Add => self.rotation(a, b).or_else(|| self.masked_sum(a, b)),
            Binary::Or | Binary::Xor => {
                self.rotation(a, b).or_else(|| self.ternary_logic(op, a, b))
            }
            Binary::And => self
                .ternary_logic(op, a, b)
                .or_else(|| Some(self.for_each_part([a, b], |s, [a, b]| s.and(ty, a, b)))),
            Binary::Shl => self.shift_by_constant(VPSLL, a, b),
            Binary::LShr => self.shift_by_constant(VPSRL, a, b),
            Binary::AShr => self.shift_by_constant(VPSRA, a, b),
            Binary::Mul if ty.bits() == 64 => Some(self.long_product(a, b)),
            Binary::SMulHi => Some(self.high_product(VPMULDQ, a, b)),
            Binary::UMulHi => Some(self.high_product(VPMULUDQ, a, b)),
            Binary::CopySign => Some(self.for_each_part([a, b], |s, [a, b]| s.copy_sign(ty, a, b))),
            Binary::FAddToOdd => {
                Some(self.for_each_part([a, b], |s, [a, b]| s.sum_to_odd(ty, a, b)))
            }
            _ => None,
        }
    }

    /// Of the sums that are rounded down and up, one is odd unless both are exact. Then the upper
    /// one has the right sign for a zero.
    fn sum_to_odd(&mut self, ty: Type, a: Reg, b: Reg) -> Reg {
        let [lower, upper] =
            [VADD_DOWN, VADD_UP].map(|it| self.emit_binary(it.of(ty), self.full, a, b));
        let last_bit = self.constant_splat(ty, 1);
        let is_odd = self.define_mask(Inst::binary(VPTESTM.of(ty), self.full, lower, last_bit));
        self.define(Inst::binary(VBLENDM.of(ty), self.full, upper, lower).with_mask(is_odd))
    }

    fn copy_sign(&mut self, ty: Type, magnitude: Reg, sign: Reg) -> Reg {
        let magnitude = self.with_constant(VPAND.of(ty), ty, magnitude, !sign_bit(ty));
        let sign = self.with_constant(VPAND.of(ty), ty, sign, sign_bit(ty));
        self.emit_binary(VPOR.of(ty), self.length(ty), magnitude, sign)
    }

    /// A product of 64-bit lanes. That of two extended 32-bit numbers is faster than AVX-512's
    /// general one, and AVX2 has no other.
    fn long_product(&mut self, a: Value, b: Value) -> Parts {
        let func = self.cx.func;
        let full = self.full;
        let a_is_short = fits_u32(func, a);
        let b_is_short = fits_u32(func, b);
        let opcode = if a_is_short && b_is_short {
            VPMULUDQ
        } else if fits_i32(func, a) && fits_i32(func, b) {
            VPMULDQ
        } else if self.is_avx512() {
            VPMULL.bits64
        } else {
            return self.for_each_part([a, b], |s, [a, b]| {
                let mut product = s.emit_commutative(VPMULUDQ, full, a, b);
                if !a_is_short {
                    product = s.add_cross_product(product, a, b);
                }
                if !b_is_short {
                    product = s.add_cross_product(product, b, a);
                }
                product
            });
        };
        self.for_each_part([a, b], |s, [a, b]| s.emit_commutative(opcode, full, a, b))
    }

    /// `sum + ((high half of a * low half of b) << 32)`
    fn add_cross_product(&mut self, sum: Reg, a: Reg, b: Reg) -> Reg {
        let high_half = self.shift(VPSRL.bits64, a, 32);
        let product = self.emit_commutative(VPMULUDQ, self.full, high_half, b);
        let product = self.shift(VPSLL.bits64, product, 32);
        self.emit_commutative(VPADD.bits64, self.full, sum, product)
    }

    /// The high halves of the products of 32-bit lanes. `multiply` makes the whole products of the
    /// even lanes, so it is applied twice.
    fn high_product(&mut self, multiply: Opcode, a: Value, b: Value) -> Parts {
        let full = self.full;
        let b_is_uniform = self.cx.func.as_const(b).is_some();
        self.for_each_part([a, b], |s, [a, b]| {
            let even_products = s.emit_commutative(multiply, full, a, b);
            let a = s.duplicate_odd_lanes(a);
            let b = if b_is_uniform {
                b
            } else {
                s.duplicate_odd_lanes(b)
            };
            let odd_products = s.emit_commutative(multiply, full, a, b);
            s.interleave_odd_lanes(even_products, odd_products)
        })
    }

    pub(super) fn fma(&mut self, a: Value, b: Value, c: Value) -> Parts {
        let ty = self.ty(a);
        let [a, b, c] = [a, b, c].map(|value| patterns::strip_negation(self.cx.func, value));
        let product_is_negated = a.is_negated != b.is_negated;
        let orders = match (product_is_negated, c.is_negated) {
            (false, false) => VFMADD.of(ty),
            (false, true) => VFMSUB.of(ty),
            (true, false) => VFNMADD.of(ty),
            (true, true) => VFNMSUB.of(ty),
        };
        self.for_each_part([a.value, b.value, c.value], |s, [a, b, c]| {
            let inst = Inst::binary(orders.order231, s.length(ty), a, b);
            s.define(inst.with_tied(c).with_kind(InstKind::Fma(orders)))
        })
    }
}

fn binary_opcode(op: Binary, ty: Type) -> Opcode {
    match op {
        Binary::Add => VPADD.of(ty),
        Binary::Sub => VPSUB.of(ty),
        Binary::Mul => VPMULL.of(ty),
        Binary::Or => VPOR.of(ty),
        Binary::Xor => VPXOR.of(ty),
        Binary::Shl => VPSLLV.of(ty),
        Binary::LShr => VPSRLV.of(ty),
        Binary::AShr => VPSRAV.of(ty),
        Binary::SMin => VPMINS.of(ty),
        Binary::SMax => VPMAXS.of(ty),
        Binary::UMin => VPMINU.of(ty),
        Binary::UMax => VPMAXU.of(ty),
        Binary::FAdd => VADD.of(ty),
        Binary::FSub => VSUB.of(ty),
        Binary::FMul => VMUL.of(ty),
        Binary::FDiv => VDIV.of(ty),
        Binary::And | Binary::SMulHi | Binary::UMulHi | Binary::CopySign | Binary::FAddToOdd => {
            unreachable!("{op:?} is always selected in a special way")
        }
        Binary::SDiv | Binary::UDiv | Binary::SRem | Binary::URem | Binary::FMin | Binary::FMax => {
            unreachable!("{op:?} is expanded")
        }
    }
}

/// Whether the upper half of each 64-bit lane is plainly 0.
fn fits_u32(func: &Function, value: Value) -> bool {
    match (func[value].op, &func[value].args[..]) {
        (Op::Convert(Convert::ZeroExtend), _) => true,
        (Op::Const(bits), _) => u32::try_from(bits).is_ok(),
        (Op::Binary(Binary::LShr), &[_, amount]) => {
            func.as_const(amount).is_some_and(|amount| amount >= 32)
        }
        (Op::Binary(Binary::And), &[_, mask]) => func
            .as_const(mask)
            .is_some_and(|mask| u32::try_from(mask).is_ok()),
        _ => false,
    }
}

/// Whether each 64-bit lane is plainly the sign extension of its lower half.
fn fits_i32(func: &Function, value: Value) -> bool {
    match func.as_signed(value) {
        Some(number) => i32::try_from(number).is_ok(),
        None => func[value].op == Op::Convert(Convert::SignExtend),
    }
}

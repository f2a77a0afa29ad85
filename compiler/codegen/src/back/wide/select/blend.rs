//! `select`. In AVX-512 it mostly becomes a mask on the instruction that makes one of its arms:
//!
//! ```text
//! p = fmul x, y
//! r = select m, p, old     =>     r = vmulps{m} x, y        in the register of `old`
//! ```

use super::{Parts, Selector};
use crate::back::lower::patterns::{self, Extremum, MaskedSum};
use crate::back::vectors::lane_bytes;
use crate::back::wide::machine::{FmaInput, Inst, Reg};
use crate::back::wide::opcodes::*;
use crate::ir::{Compare, Op, Type, Value};

/// One part of an operand of a `select`.
#[derive(Clone, Copy)]
struct Arm {
    value: Value,
    reg: Reg,
}

impl Selector<'_, '_> {
    pub(super) fn select(&mut self, condition: Value, yes: Value, no: Value) -> Parts {
        let func = self.cx.func;
        let ty = self.ty(yes);
        let condition = patterns::strip_nots(func, condition);
        let [yes, no] = condition.order_arms([yes, no]);
        let mask = condition.value;

        if let Some(extremum) = patterns::extremum(func, mask, yes, no) {
            let opcode = match extremum {
                Extremum::Minimum => VMIN.of(ty),
                Extremum::Maximum => VMAX.of(ty),
            };
            return self.for_each_part([yes, no], |s, [a, b]| {
                s.emit_binary(opcode, s.length(ty), a, b)
            });
        }
        if self.is_avx512()
            && ty.is_vector()
            && ty.lane() == Type::F32
            && func[mask].op == Op::Compare(Compare::FUnordered)
            && func[mask].args[..] == [no, no]
        {
            return self.replace_nans(no, yes);
        }
        // A masked load has left zeros in its inactive lanes.
        if let (Op::MaskedLoad(_), &[_, load_mask]) = (func[yes].op, &func[yes].args[..])
            && load_mask == mask
            && func.as_const(no) == Some(0)
        {
            return self.parts(yes);
        }

        let masks = self.masks_for(mask, ty);
        let yes_parts = self.parts(yes);
        let no_parts = self.parts(no);
        let mut results = Parts::new();
        for (part, mask) in masks.into_iter().enumerate() {
            let yes = Arm {
                value: yes,
                reg: yes_parts[part],
            };
            let no = Arm {
                value: no,
                reg: no_parts[part],
            };
            results.push(match self.complement_of(mask) {
                Some(opposite) => self.blend(ty, opposite, no, yes),
                None => self.blend(ty, mask, yes, no),
            });
        }
        results
    }

    /// One instruction in place of a comparison and a blend. Every stored `f32` passes through it.
    fn replace_nans(&mut self, floats: Value, replacement: Value) -> Parts {
        /// The first two classes are the quiet and the signalling NaNs.
        const COPY_ALL_BUT_NANS: u64 = 0x1111_1100;
        const NO_EXCEPTIONS: u8 = 0;
        let ty = self.ty(floats);
        self.for_each_part([floats, replacement], |s, [floats, replacement]| {
            let table = s.constant_splat(ty, COPY_ALL_BUT_NANS);
            let fix_up = Inst::binary(VFIXUPIMM, s.full, floats, table);
            s.define(fix_up.with_tied(replacement).with_immediate(NO_EXCEPTIONS))
        })
    }

    fn blend(&mut self, ty: Type, mask: Reg, yes: Arm, no: Arm) -> Reg {
        if self.cx.func[no.value].op == Op::Undef {
            yes.reg
        } else if self.is_avx512() {
            self.blend_in_avx512(ty, mask, yes, no)
        } else {
            self.blend_in_avx2(ty, mask, yes, no)
        }
    }

    /// `vblendv` is slower than logic, which suffices if an arm is 0.
    fn blend_in_avx2(&mut self, ty: Type, mask: Reg, yes: Arm, no: Arm) -> Reg {
        let func = self.cx.func;
        let length = self.length(ty);
        match (func.as_const(yes.value), func.as_const(no.value)) {
            (Some(bits), Some(0)) if bits == ty.ones() => mask,
            (_, Some(0)) => self.emit_commutative(VPAND.of(ty), length, mask, yes.reg),
            (Some(0), _) => self.emit_binary(VPANDN.of(ty), length, mask, no.reg),
            _ => self.define(Inst::binary(VBLENDV.of(ty), length, no.reg, yes.reg).with_mask(mask)),
        }
    }

    fn blend_in_avx512(&mut self, ty: Type, mask: Reg, yes: Arm, no: Arm) -> Reg {
        let length = self.length(ty);
        let producer = self.maskable_producer(ty, yes);
        if self.cx.func.as_const(no.value) == Some(0) {
            let copy = Inst::unary(VLOAD.packed.of(ty), length, yes.reg);
            return self.define(producer.unwrap_or(copy).with_zeroing_mask(mask));
        }
        let inst = match producer.and_then(|inst| merging_into(inst, no.reg)) {
            Some(merging) => merging,
            None => Inst::binary(VBLENDM.of(ty), length, no.reg, yes.reg),
        };
        self.define(inst.with_mask(mask))
    }

    /// The instruction that defines an arm, if nothing else needs its result, and a mask for `ty`
    /// can be put on it.
    fn maskable_producer(&self, ty: Type, arm: Arm) -> Option<Inst> {
        if !ty.is_vector() || !self.cx.uses.is_single(arm.value) {
            return None;
        }
        let inst = self.repeatable(arm.reg)?;
        let has_same_lanes =
            inst.opcode.lane_bytes(self.isa) == Some(lane_bytes(ty)) && inst.length == self.full;
        (has_same_lanes && inst.mask.is_none()).then_some(inst)
    }

    /// Emits `a + b` as one instruction, if it is `base + select(mask, term, 0)`. Divergent loops
    /// count in this way.
    pub(super) fn masked_sum(&mut self, a: Value, b: Value) -> Option<Parts> {
        let ty = self.ty(a);
        let MaskedSum { base, mask, term } = patterns::masked_sum(self.cx.func, a, b)?;
        if !self.is_avx512() && self.cx.func.as_const(term) != Some(1) {
            return None;
        }
        let mut masks = self.masks_for(mask, ty).into_iter();
        Some(self.for_each_part([base, term], |s, [base, term]| {
            let mask = masks.next().expect("a mask for each part");
            if s.is_avx512() {
                let sum = Inst::binary(VPADD.of(ty), s.full, base, term);
                s.define(sum.with_tied(base).with_mask(mask))
            } else {
                // An active lane of the mask is -1.
                s.emit_binary(VPSUB.of(ty), s.full, base, mask)
            }
        }))
    }
}

/// The form of `inst` that writes to the register of `old`, so that inactive lanes keep its value.
/// There is none if `inst` must overwrite some other input.
fn merging_into(mut inst: Inst, old: Reg) -> Option<Inst> {
    if inst.is_unarranged_fma() {
        let tied = FmaInput::ALL
            .into_iter()
            .rfind(|&input| inst.fma_input(input) == old)?;
        let rm = match tied {
            FmaInput::Addend => FmaInput::SecondFactor,
            _ => FmaInput::Addend,
        };
        inst.arrange_fma(tied, rm);
        return Some(inst);
    }
    inst.tied.is_none().then(|| inst.with_tied(old))
}

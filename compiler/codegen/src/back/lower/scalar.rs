//! Scalar instructions, each of which Cranelift has. A `bool` is an `i8` that is 0 or 1.

use super::{Address, Lowering, patterns};
use crate::back::cranelift::{MEMORY, Reference, scalar_type};
use crate::ir::*;
use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::{self as clif, AtomicRmwOp, InstBuilder, types};

/// The operation is one that scheduling should have removed.
pub(super) struct Unscheduled;

impl Lowering<'_> {
    pub(super) fn lower_scalar(&mut self, value: Value) -> Result<(), Unscheduled> {
        let inst = &self.func[value];
        match (inst.op, &inst.args[..]) {
            (Op::Alloca { size, align }, []) => self.alloca(value, size, align),
            (Op::Store(access), &[address, stored]) => self.store(access, address, stored),
            (Op::Load(_), _) if self.is_absorbed(value) => {}
            // A block runs on one core at a time.
            (Op::Fence(Scope::Thread | Scope::Block), []) => {}
            (Op::Fence(Scope::System), []) => {
                self.ins().fence();
            }
            _ => {
                let result = self.compute(value).ok_or(Unscheduled)?;
                self.define(value, result);
            }
        }
        Ok(())
    }

    /// Emits an instruction that has a result. Returns `None` if Cranelift has nothing like it.
    fn compute(&mut self, value: Value) -> Option<clif::Value> {
        let func = self.func;
        let inst = &func[value];
        let ty = scalar_type(inst.ty);
        Some(match (inst.op, &inst.args[..]) {
            (Op::Unary(Unary::Not), &[a]) if inst.ty.is_bool() => {
                let a = self.scalar(a);
                self.free_negation(a)
                    .unwrap_or_else(|| self.ins().bxor_imm_u(a, 1))
            }
            (Op::Unary(op), &[a]) => {
                let a = self.scalar(a);
                self.unary(op, a)
            }
            (Op::Binary(Binary::Or | Binary::Add | Binary::Xor), &[a, b])
                if let Some(rotation) = patterns::rotation(func, a, b) =>
            {
                let rotated = self.scalar(rotation.value);
                self.ins().rotl_imm_u(rotated, i64::from(rotation.left_by))
            }
            (Op::Binary(op), &[a, b]) => {
                let [a, b] = self.scalars([a, b]);
                self.binary(op, a, b)
            }
            (Op::PtrAdd, &[a, b]) => {
                let [a, b] = self.scalars([a, b]);
                self.ins().iadd(a, b)
            }
            (Op::Compare(op), &[a, b]) => {
                let [a, b] = self.scalars([a, b]);
                self.compare(op, a, b)
            }
            (Op::Convert(Convert::SignExtend), &[a])
                if let Some(address) = self.absorb_load(value, a) =>
            {
                self.ins().sload32(MEMORY, address.base, address.offset)
            }
            (Op::Convert(op), &[a]) => {
                let a = self.scalar(a);
                self.convert(op, ty, a)
            }
            (Op::Fma, &[a, b, c]) => {
                let [a, b, c] = self.scalars([a, b, c]);
                self.ins().fma(a, b, c)
            }
            (Op::Select, &[condition, a, b]) => self.select(condition, a, b),
            (Op::GlobalAddr(id), []) => {
                let global = self.context.import_global(self.clif.func, id)?;
                self.ins().symbol_value(ty, global)
            }
            (Op::FuncAddr(id), []) => self.function_address(id),
            (Op::Load(access), &[address]) => self.load(access, ty, address),
            (Op::Atomic(op, access), &[address, operand]) => {
                let op = atomic_op(op)?;
                let address = self.scalar(address);
                let operand = self.narrowed(access, operand);
                let old = self
                    .ins()
                    .atomic_rmw(memory_type(access), MEMORY, op, address, operand);
                self.widened(ty, old)
            }
            (Op::CompareSwap(access), &[address, expected, new]) => {
                let address = self.scalar(address);
                let expected = self.narrowed(access, expected);
                let new = self.narrowed(access, new);
                let old = self.ins().atomic_cas(MEMORY, address, expected, new);
                self.widened(ty, old)
            }
            _ => return None,
        })
    }

    fn function_address(&mut self, id: FuncId) -> clif::Value {
        let reference = match self.context.module.functions[id].body {
            Some(_) => Reference::Direct,
            None => Reference::Indirect,
        };
        let function = self.context.import_function(self.clif.func, id, reference);
        self.ins().func_addr(types::I64, function)
    }

    /// Takes a scalar or a 128-bit vector.
    pub fn unary(&mut self, op: Unary, a: clif::Value) -> clif::Value {
        let ins = self.ins();
        match op {
            Unary::Not => ins.bnot(a),
            Unary::Abs => ins.iabs(a),
            Unary::PopCount => ins.popcnt(a),
            Unary::LeadingZeros => ins.clz(a),
            Unary::TrailingZeros => ins.ctz(a),
            Unary::ByteSwap => ins.bswap(a),
            Unary::BitReverse => ins.bitrev(a),
            Unary::FNeg => ins.fneg(a),
            Unary::FAbs => ins.fabs(a),
            Unary::Sqrt => ins.sqrt(a),
            Unary::Floor => ins.floor(a),
            Unary::Ceil => ins.ceil(a),
            Unary::Trunc => ins.trunc(a),
            Unary::Nearest => ins.nearest(a),
            Unary::Rsqrt => unreachable!("it is expanded"),
        }
    }

    /// Takes scalars or 128-bit vectors.
    pub fn binary(&mut self, op: Binary, a: clif::Value, b: clif::Value) -> clif::Value {
        let ins = self.ins();
        match op {
            Binary::Add => ins.iadd(a, b),
            Binary::Sub => ins.isub(a, b),
            Binary::Mul => ins.imul(a, b),
            Binary::SMulHi => ins.smulhi(a, b),
            Binary::UMulHi => ins.umulhi(a, b),
            Binary::SDiv => ins.sdiv(a, b),
            Binary::UDiv => ins.udiv(a, b),
            Binary::SRem => ins.srem(a, b),
            Binary::URem => ins.urem(a, b),
            Binary::And => ins.band(a, b),
            Binary::Or => ins.bor(a, b),
            Binary::Xor => ins.bxor(a, b),
            Binary::Shl => ins.ishl(a, b),
            Binary::LShr => ins.ushr(a, b),
            Binary::AShr => ins.sshr(a, b),
            Binary::SMin => ins.smin(a, b),
            Binary::SMax => ins.smax(a, b),
            Binary::UMin => ins.umin(a, b),
            Binary::UMax => ins.umax(a, b),
            Binary::FAdd => ins.fadd(a, b),
            Binary::FSub => ins.fsub(a, b),
            Binary::FMul => ins.fmul(a, b),
            Binary::FDiv => ins.fdiv(a, b),
            Binary::FAddToOdd => unreachable!("it is expanded"),
            Binary::CopySign => ins.fcopysign(a, b),
            Binary::FMin | Binary::FMax => unreachable!("{op:?} is expanded"),
        }
    }

    /// Takes scalars or 128-bit vectors.
    pub fn compare(&mut self, op: Compare, a: clif::Value, b: clif::Value) -> clif::Value {
        let ins = self.ins();
        match op {
            Compare::Eq => ins.icmp(IntCC::Equal, a, b),
            Compare::Ne => ins.icmp(IntCC::NotEqual, a, b),
            Compare::SLt => ins.icmp(IntCC::SignedLessThan, a, b),
            Compare::SLe => ins.icmp(IntCC::SignedLessThanOrEqual, a, b),
            Compare::ULt => ins.icmp(IntCC::UnsignedLessThan, a, b),
            Compare::ULe => ins.icmp(IntCC::UnsignedLessThanOrEqual, a, b),
            Compare::FEq => ins.fcmp(FloatCC::Equal, a, b),
            Compare::FLt => ins.fcmp(FloatCC::LessThan, a, b),
            Compare::FLe => ins.fcmp(FloatCC::LessThanOrEqual, a, b),
            Compare::FUnordered => ins.fcmp(FloatCC::Unordered, a, b),
        }
    }

    /// The negation of a `bool`, if Cranelift can fuse that into a branch.
    pub(super) fn free_negation(&mut self, condition: clif::Value) -> Option<clif::Value> {
        let dfg = &self.clif.func.dfg;
        match dfg.value_def(condition).inst().map(|inst| dfg.insts[inst]) {
            Some(clif::InstructionData::IntCompare {
                cond, args: [a, b], ..
            }) => Some(self.ins().icmp(cond.complement(), a, b)),
            Some(clif::InstructionData::FloatCompare { .. }) => None,
            _ => Some(self.ins().icmp_imm_u(IntCC::Equal, condition, 0)),
        }
    }

    fn convert(&mut self, op: Convert, to: clif::Type, a: clif::Value) -> clif::Value {
        let ins = self.ins();
        match op {
            Convert::ZeroExtend => ins.uextend(to, a),
            Convert::SignExtend => ins.sextend(to, a),
            Convert::Truncate => ins.ireduce(to, a),
            Convert::Bitcast => ins.bitcast(to, clif::MemFlagsData::new(), a),
            Convert::Float if to == types::F64 => ins.fpromote(to, a),
            Convert::HalfToFloat | Convert::FloatToHalf => unreachable!("{op:?} is expanded"),
            Convert::Float => ins.fdemote(to, a),
            Convert::SignedToFloat => ins.fcvt_from_sint(to, a),
            Convert::UnsignedToFloat => ins.fcvt_from_uint(to, a),
            Convert::FloatToSigned => ins.fcvt_to_sint_sat(to, a),
            Convert::FloatToUnsigned => ins.fcvt_to_uint_sat(to, a),
        }
    }

    fn select(&mut self, condition: Value, yes: Value, no: Value) -> clif::Value {
        let func = self.func;
        let ty = func.ty(yes);
        if ty.is_int() && func.as_const(yes) == Some(1) && func.as_const(no) == Some(0) {
            let condition = self.scalar(condition);
            return self.ins().uextend(scalar_type(ty), condition);
        }
        let condition = patterns::strip_nots(func, condition);
        let [yes, no] = condition.order_arms([yes, no]);
        let [condition, yes, no] = self.scalars([condition.value, yes, no]);
        self.ins().select(condition, yes, no)
    }

    /// A stack slot can be aligned to the size of a vector register. An alloca that needs more gets
    /// a larger slot, whose address is rounded up at run time.
    fn alloca(&mut self, value: Value, size: u32, align: u32) {
        let size = size.max(1);
        let slot_align = self.vectors.register_bytes();
        if align <= slot_align {
            let slot = self.stack_slot(size, align);
            self.slots.insert(value, slot);
            return;
        }
        let slot = self.stack_slot(size.saturating_add(align - slot_align), slot_align);
        let start = self.ins().stack_addr(types::I64, slot, 0);
        let beyond = self.ins().iadd_imm_u(start, i64::from(align - 1));
        let aligned = self.ins().band_imm_s(beyond, -i64::from(align));
        self.define(value, aligned);
    }

    fn load(&mut self, access: Access, ty: clif::Type, address: Value) -> clif::Value {
        if access.order == Order::Ordered {
            let address = self.scalar(address);
            let loaded = self.ins().atomic_load(memory_type(access), MEMORY, address);
            return self.widened(ty, loaded);
        }
        let address = self.address(address);
        self.load_at(access, ty, address)
    }

    pub fn load_at(
        &mut self,
        access: Access,
        ty: clif::Type,
        Address { base, offset }: Address,
    ) -> clif::Value {
        // A volatile or atomic load is declared to trap, so that Cranelift keeps it.
        let flags = if access.order <= Order::Plain {
            MEMORY
        } else {
            clif::MemFlagsData::new()
        };
        match access.bytes {
            1 if ty != types::I8 => self.ins().uload8(ty, flags, base, offset),
            2 => self.ins().uload16(ty, flags, base, offset),
            _ => self.ins().load(ty, flags, base, offset),
        }
    }

    fn store(&mut self, access: Access, address: Value, value: Value) {
        let value = self.narrowed(access, value);
        if access.order == Order::Ordered {
            let address = self.scalar(address);
            self.ins().atomic_store(MEMORY, value, address);
        } else {
            let Address { base, offset } = self.address(address);
            self.ins().store(MEMORY, value, base, offset);
        }
    }

    /// A scalar, truncated to the size of the access.
    fn narrowed(&mut self, access: Access, value: Value) -> clif::Value {
        let lowered = self.scalar(value);
        let is_narrow = u32::from(access.bytes) < self.func.ty(value).bytes();
        if is_narrow {
            self.ins().ireduce(memory_type(access), lowered)
        } else {
            lowered
        }
    }

    /// A value from memory, extended with zeros to `ty`.
    fn widened(&mut self, ty: clif::Type, value: clif::Value) -> clif::Value {
        if self.clif.func.dfg.value_type(value) == ty {
            value
        } else {
            self.ins().uextend(ty, value)
        }
    }
}

fn memory_type(access: Access) -> clif::Type {
    clif::Type::int_with_byte_size(access.bytes.into()).expect("an access has 1, 2, 4 or 8 bytes")
}

/// Returns `None` for those that `expand` turns into loops.
fn atomic_op(op: Atomic) -> Option<AtomicRmwOp> {
    Some(match op {
        Atomic::Exchange => AtomicRmwOp::Xchg,
        Atomic::Add => AtomicRmwOp::Add,
        Atomic::And => AtomicRmwOp::And,
        Atomic::Or => AtomicRmwOp::Or,
        Atomic::Xor => AtomicRmwOp::Xor,
        Atomic::Nand => AtomicRmwOp::Nand,
        Atomic::SMin => AtomicRmwOp::Smin,
        Atomic::SMax => AtomicRmwOp::Smax,
        Atomic::UMin => AtomicRmwOp::Umin,
        Atomic::UMax => AtomicRmwOp::Umax,
        Atomic::Increment
        | Atomic::Decrement
        | Atomic::FAdd
        | Atomic::FAddFlushing
        | Atomic::FMin
        | Atomic::FMax => {
            return None;
        }
    })
}

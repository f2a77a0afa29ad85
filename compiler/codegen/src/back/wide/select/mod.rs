//! Instruction selection for vectors, masks and scalar floats.
//!
//! A vector that is longer than a register is split into *parts*, and most operations are emitted
//! once for each. In AVX2:
//!
//! ```text
//! z: f32x16 = fadd x, y     =>     z0 = vaddps x0, y0
//!                                  z1 = vaddps x1, y1
//! ```
//!
//! Selection is eager: each operation is emitted where it stands, on registers. A later one may
//! emit an earlier one again in a better form, and leave the first for `dead_code.rs` to remove.
//!
//! Needs: a function that `expand` has rewritten for this instruction set.

mod arithmetic;
mod blend;
mod compare;
mod constants;
mod convert;
mod emit;
mod gather;
mod lanes;
mod logic;
mod masks;
mod memory;
mod nearby;
mod permute;
mod runs;
mod words;

use super::form::{Isa, Length};
use super::machine::{BlockId, Class, Inst, InstId, InstKind, MachineBlock, MachineFunction, Reg};
use super::opcodes::VZEROUPPER;
use super::shapes;
use crate::back::cranelift::scalar_type;
use crate::back::lower::{Arrival, Lowering, MaskSummary, Quantifier, VectorUnit};
use crate::back::scattered::Scattered;
use crate::back::vectors::lane_bytes;
use crate::ir::{Block, Function, Op, Type, Value};
use cranelift_codegen::ir::{self as clif, InstBuilder};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use words::WordValues;

/// The registers of one value, lowest lanes first. A mask has one for each register of 32-bit
/// lanes. A value that belongs to the skeleton has none.
type Parts = SmallVec<[Reg; 4]>;

/// Whether values of this type live in our registers, and not in Cranelift's.
pub fn holds(ty: Type) -> bool {
    ty.is_vector() || ty.is_float()
}

/// The vector unit for AVX2 and AVX-512.
pub struct Wide {
    function: MachineFunction,
    /// The instructions of the current basic block, in rising order.
    block_insts: Vec<InstId>,
    parts: SecondaryMap<Value, Parts>,
    definitions: SecondaryMap<Reg, Option<InstId>>,
    /// For a register that is the bitwise complement of another, that other.
    complements: FxHashMap<Reg, Reg>,
    /// For a register that was joined from two halves, those halves.
    halves: FxHashMap<Reg, [Reg; 2]>,
    /// For a register with 16 bits in each lane, one that has them side by side.
    packed: FxHashMap<Reg, Reg>,
    long_masks: FxHashMap<Reg, LongMasks>,
    words: Option<WordValues>,
    /// Holds the indices of a gather while they are read one by one.
    index_buffer: Option<clif::StackSlot>,
    /// The number of instructions with side effects so far.
    effect_count: u32,
}

/// A mask for one register of 32-bit lanes, as the masks for two registers of 64-bit lanes.
#[derive(Clone, Copy)]
struct LongMasks {
    masks: [Reg; 2],
    /// The one basic block that may use them, if they were derived from the mask. Those from which
    /// the mask was made dominate all of its uses.
    only_in: Option<Block>,
}

impl Wide {
    pub fn new(isa: Isa) -> Wide {
        Wide {
            function: MachineFunction::new(isa),
            block_insts: Vec::new(),
            parts: SecondaryMap::new(),
            definitions: SecondaryMap::new(),
            complements: FxHashMap::default(),
            halves: FxHashMap::default(),
            packed: FxHashMap::default(),
            long_masks: FxHashMap::default(),
            words: None,
            index_buffer: None,
            effect_count: 0,
        }
    }

    pub fn finish(self) -> MachineFunction {
        self.function
    }

    fn selector<'s, 'a>(&'s mut self, cx: &'s mut Lowering<'a>) -> Selector<'s, 'a> {
        let isa = self.function.isa;
        Selector {
            unit: self,
            cx,
            isa,
            full: isa.full_length(),
            epoch: None,
        }
    }
}

impl VectorUnit for Wide {
    fn holds(&self, ty: Type) -> bool {
        holds(ty)
    }

    fn begin(&mut self, func: &Function) {
        self.words = WordValues::new(func);
    }

    fn declare_block(&mut self, cx: &mut Lowering, block: Block) {
        let func = cx.func;
        let mut selector = self.selector(cx);
        for &param in &func[block].params {
            let ty = func.ty(param);
            if !holds(ty) {
                continue;
            }
            for _ in 0..selector.part_count(ty) {
                let reg = selector.new_reg(selector.class(ty));
                selector.unit.parts[param].push(reg);
            }
        }
    }

    fn lower(&mut self, cx: &mut Lowering, inst: Value) {
        let epoch = Some(cx.uses.epoch(inst));
        let mut selector = Selector {
            epoch,
            ..self.selector(cx)
        };
        let parts = selector.lower(inst);
        selector.lower_in_words(inst, &parts);
        self.parts[inst] = parts;
    }

    fn summarize(&mut self, cx: &mut Lowering, mask: Value, quantifier: Quantifier) -> MaskSummary {
        self.selector(cx).summarize(mask, quantifier)
    }

    fn end_block(&mut self, cx: &mut Lowering, args: &[Value]) -> Vec<clif::Value> {
        let mut arg_regs = Vec::new();
        for &arg in args {
            arg_regs.extend(self.selector(cx).parts(arg));
        }
        let block = &cx.func[cx.block];
        let mut params = Vec::new();
        // The function's own parameters are defined by instructions, in `arrive`.
        if cx.block != cx.func.entry {
            for &param in &block.params {
                params.extend(&self.parts[param]);
            }
        }
        let successors = block.terminator.successors();
        self.function.blocks.push(MachineBlock {
            skeleton: cx.lowered_block(cx.block),
            cold: block.cold,
            params,
            insts: std::mem::take(&mut self.block_insts),
            successors: successors
                .map(|to| BlockId::from_u32(cx.cfg.position(to)))
                .collect(),
            args: arg_regs,
        });
        Vec::new()
    }

    /// Floats pass through integer registers, so that Cranelift has them only while we have nothing
    /// in a register.
    fn leave(&mut self, cx: &mut Lowering, operands: &[Value]) -> Vec<clif::Value> {
        let mut selector = self.selector(cx);
        let mut values = Vec::new();
        for &operand in operands {
            values.push(selector.as_integer(operand));
        }
        let carrier = shapes::emit_marker(&mut selector.cx.clif.cursor());
        // SSE code is slow while the upper halves of the registers are in use.
        selector.push(Inst::nullary(VZEROUPPER, Length::Xmm).with_kind(InstKind::Leave(carrier)));
        for (value, &operand) in values.iter_mut().zip(operands) {
            *value = bitcast(cx, scalar_type(cx.func.ty(operand)), *value);
        }
        values
    }

    fn arrive(&mut self, cx: &mut Lowering, arrivals: &[Arrival]) {
        // All floats must be out of the vector registers before we write to any.
        let mut integers = Vec::new();
        for arrival in arrivals {
            let integer_type = scalar_type(cx.func.ty(arrival.value)).as_int();
            integers.push(bitcast(cx, integer_type, arrival.lowered));
        }
        for (&Arrival { value, .. }, bits) in arrivals.iter().zip(integers) {
            let ty = cx.func.ty(value);
            if ty.is_float() {
                self.parts[value] = smallvec![self.selector(cx).move_to_lowest_lane(ty, bits)];
            } else {
                cx.define(value, bits);
            }
        }
    }
}

fn bitcast(cx: &mut Lowering, to: clif::Type, value: clif::Value) -> clif::Value {
    if cx.clif.func.dfg.value_type(value) == to {
        return value;
    }
    cx.ins().bitcast(to, clif::MemFlagsData::new(), value)
}

/// Selects the instructions for one operation. The files of this folder hold its methods.
struct Selector<'s, 'a> {
    unit: &'s mut Wide,
    cx: &'s mut Lowering<'a>,
    isa: Isa,
    /// The length of a whole register.
    full: Length,
    /// The operation's epoch in the IR, if it is an instruction of its own.
    epoch: Option<u32>,
}

impl Selector<'_, '_> {
    /// Emits the instruction that defines `value`, and returns the registers of its result.
    fn lower(&mut self, value: Value) -> Parts {
        let func = self.cx.func;
        let ty = func.ty(value);
        match (func[value].op, &func[value].args[..]) {
            (Op::Unary(op), &[a]) => self.unary(op, a),
            (Op::Binary(op), &[a, b]) if ty.is_bool() => self.mask_logic(op, a, b),
            (Op::Binary(op), &[a, b]) => self.binary(op, a, b),
            (Op::Fma, &[a, b, c]) => self.fma(a, b, c),
            (Op::Compare(op), &[a, b]) => self.compare(value, op, a, b),
            (Op::Select, &[mask, a, b]) => self.select(mask, a, b),
            (Op::Convert(op), &[a]) if ty.is_vector() => self.convert_vector(op, ty, a),
            (Op::Convert(op), &[a]) => self.convert_scalar(value, op, a),
            (Op::Splat, &[a]) => smallvec![self.splat(value, a); self.part_count(ty)],
            (Op::Extract, &[vector, lane]) => self.extract(value, vector, lane),
            (Op::Permute, &[vector, indices]) => self.permute(vector, indices),
            (Op::Pick, &[ref vectors @ .., indices]) => self.pick(vectors, indices),
            (Op::BitsToMask, &[bits]) => self.bits_to_mask(ty, bits),
            (Op::MaskToBits, &[mask]) => {
                let bits = self.mask_to_bits(mask);
                self.define_in_skeleton(value, bits)
            }
            (Op::Load(access), &[address]) => self.load(access, ty, address, None),
            (Op::MaskedLoad(access), &[address, mask]) => {
                self.load(access, ty, address, Some(mask))
            }
            (Op::Gather { access, scale }, &[base, indices, ref mask @ ..]) => {
                let scattered = Scattered {
                    access,
                    base,
                    indices,
                    scale,
                };
                self.gather(scattered, ty, mask.first().copied())
            }
            (Op::GatherRuns { scale, .. }, &[base, ref indices @ ..]) => {
                let addresses = self.cx.run_addresses(base, indices, scale);
                self.gather_runs(ty, &addresses)
            }
            _ => {
                self.lower_without_result(value);
                Parts::new()
            }
        }
    }

    fn lower_without_result(&mut self, inst: Value) {
        let inst = &self.cx.func[inst];
        match (inst.op, &inst.args[..]) {
            (Op::Store(access), &[address, value]) => {
                if !self.store_words(access, address, value) {
                    self.store(access, address, value, None);
                }
            }
            (Op::MaskedStore(access), &[address, value, mask]) => {
                self.store(access, address, value, Some(mask))
            }
            (Op::Scatter { access, scale }, &[base, value, indices, ref mask @ ..]) => {
                let scattered = Scattered {
                    access,
                    base,
                    indices,
                    scale,
                };
                self.scatter(scattered, value, mask.first().copied());
            }
            (Op::ScatterRuns { scale, .. }, &[base, value, ref indices @ ..]) => {
                let addresses = self.cx.run_addresses(base, indices, scale);
                self.scatter_runs(value, &addresses);
            }
            (Op::Prefetch, &[address]) => self.prefetch(address),
            (op, _) => unreachable!("{op:?} is expanded"),
        }
    }

    /// Makes `value` one of Cranelift's, and returns its parts, which are none.
    fn define_in_skeleton(&mut self, value: Value, lowered: clif::Value) -> Parts {
        self.cx.define(value, lowered);
        Parts::new()
    }

    fn is_avx512(&self) -> bool {
        self.isa == Isa::Avx512
    }

    fn ty(&self, value: Value) -> Type {
        self.cx.func.ty(value)
    }

    fn class(&self, ty: Type) -> Class {
        if ty.is_bool() {
            Class::of_masks(self.isa)
        } else {
            Class::Vector
        }
    }

    fn length(&self, ty: Type) -> Length {
        if ty.is_vector() {
            self.full
        } else {
            Length::Xmm
        }
    }

    /// The number of 32-bit lanes in a register.
    fn register_lanes(&self) -> usize {
        self.lanes_per_part(Type::I32)
    }

    fn lanes_per_part(&self, ty: Type) -> usize {
        self.full.bytes() / lane_bytes(ty)
    }

    fn part_count(&self, ty: Type) -> usize {
        usize::from(ty.lanes).div_ceil(self.lanes_per_part(ty))
    }

    /// The registers of a value. A constant is loaded anew for each use, where it will mostly
    /// become a memory operand.
    fn parts(&mut self, value: Value) -> Parts {
        let count = self.part_count(self.ty(value));
        match self.cx.func[value].op {
            Op::Const(_) | Op::Undef => smallvec![self.constant_part(value, 0); count],
            Op::ConstVector(_) => (0..count)
                .map(|part| self.constant_part(value, part))
                .collect(),
            _ => self.unit.parts[value].clone(),
        }
    }

    /// Calls `emit` for the first parts of all operands, then for the second, and so on. The
    /// operands have lanes of one size.
    fn for_each_part<const N: usize>(
        &mut self,
        operands: [Value; N],
        mut emit: impl FnMut(&mut Self, [Reg; N]) -> Reg,
    ) -> Parts {
        let operands = operands.map(|operand| self.parts(operand));
        let mut results = Parts::new();
        for part in 0..operands[0].len() {
            results.push(emit(self, operands.each_ref().map(|parts| parts[part])));
        }
        results
    }
}

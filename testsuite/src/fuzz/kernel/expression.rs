//! Arithmetic: every operation on every type, and index expressions whose range is known.

use super::Generator;
use crate::fuzz::choices::{Chooser, Kind, Weighted};
use kcc_ir::*;

/// An `i32` whose signed value lies between two bounds in this launch.
#[derive(Clone, Copy)]
pub(super) struct Bounded {
    pub value: Value,
    pub low: i64,
    pub high: i64,
}

/// Makes an expression, given its type, whether it must be uniform, and the depth left.
type Make<G> = fn(&mut G, Type, bool, u32) -> Value;

/// Mostly small numbers and those near the type's edges.
pub fn interesting_bits(chooser: &mut impl Chooser, ty: Type) -> u64 {
    const FLOATS: [f64; 14] = [
        0.0,
        1.0,
        -1.0,
        0.5,
        2.0,
        -0.0,
        2.5,
        0.1,
        3e9,
        -2147483649.0,
        1e19,
        1e-40,
        f64::INFINITY,
        f64::NAN,
    ];
    let bits = if ty.is_float() {
        let number = if chooser.one_in(2) {
            chooser.below(200) as f64 / 8.0 - 5.0
        } else {
            chooser.pick(&FLOATS)
        };
        if ty == Type::F32 {
            (number as f32).to_bits().into()
        } else {
            number.to_bits()
        }
    } else {
        match chooser.below(8) {
            0..3 => chooser.below(9),
            3 => chooser.below(70),
            4 => chooser.below(40).wrapping_neg(),
            5 => (1u64 << chooser.below(ty.bits().into())).wrapping_sub(chooser.below(2)),
            6 => (1u64 << (ty.bits() - 1)).wrapping_sub(chooser.below(20)),
            _ => chooser.bits(),
        }
    };
    bits & ty.ones()
}

impl Generator<'_, '_> {
    pub(super) fn value(&mut self, ty: Type) -> Value {
        self.expression(ty, false, 2)
    }

    pub(super) fn condition(&mut self, uniform: bool) -> Value {
        self.expression(Type::BOOL, uniform, 2)
    }

    /// If `uniform`, the value is the same for all threads on the current path.
    pub(super) fn expression(&mut self, ty: Type, uniform: bool, depth: u32) -> Value {
        self.node(Kind::Expression, |this| {
            let (uniform, inner) = (uniform | this.one_in(10), u32::from(depth > 0));
            let (number, int) = (u32::from(!ty.is_bool()), u32::from(ty.is_int()));
            let kinds: Weighted<Make<Self>> = &[
                (1 + 2 * number, |this, ty, _, _| this.constant(ty)),
                (2 + 6 * number, |this, ty, uniform, _| {
                    this.variable(ty, uniform)
                }),
                (4 * int, |this, ty, uniform, _| {
                    let index = this.bounded(uniform, 2).value;
                    this.cast(index, ty, uniform)
                }),
                (3 * number * inner, |this, ty, uniform, _| {
                    this.input(ty, uniform)
                }),
                (14 * (1 - number), |this, _, uniform, _| this.guard(uniform)),
                (14 * (1 - number), Self::comparison),
                ((4 + 12 * number) * inner, Self::binary),
                (3 * inner, Self::unary),
                (4 * number * inner, |this, ty, uniform, depth| {
                    let from = this.number_type();
                    let value = this.expression(from, uniform, depth);
                    this.cast(value, ty, uniform)
                }),
                (2 * inner, Self::ternary),
            ];
            this.weighted(kinds)(this, ty, uniform, depth.saturating_sub(1))
        })
    }

    fn constant(&mut self, ty: Type) -> Value {
        let bits = interesting_bits(self, ty);
        self.b.constant(ty, bits)
    }

    fn variable(&mut self, ty: Type, uniform: bool) -> Value {
        let usable: Vec<_> = self
            .variables
            .iter()
            .copied()
            .filter(|v| !uniform || v.uniform_on.is_some())
            .collect();
        let fitting: Vec<_> = usable
            .iter()
            .copied()
            .filter(|variable| variable.ty == ty)
            .collect();
        if usable.is_empty() {
            return self.constant(ty);
        }
        let variable = self.pick(if fitting.is_empty() {
            &usable
        } else {
            &fitting
        });
        let value = self.read(variable);
        self.cast(value, ty, uniform)
    }

    fn unary(&mut self, ty: Type, uniform: bool, depth: u32) -> Value {
        use Unary::*;
        let op = self.pick(match ty {
            Type::BOOL => &[Not],
            _ if ty.is_int() => &[
                Not,
                Abs,
                PopCount,
                LeadingZeros,
                TrailingZeros,
                ByteSwap,
                BitReverse,
            ],
            _ => &[FNeg, FAbs, Sqrt, Floor, Ceil, Trunc, Nearest],
        });
        let a = self.expression(ty, uniform, depth);
        self.b.unary(op, a)
    }

    fn binary(&mut self, ty: Type, uniform: bool, depth: u32) -> Value {
        use Binary::*;
        let op = self.pick(match ty {
            Type::BOOL => &[And, Or, Xor],
            _ if ty.is_float() => &[FAdd, FAdd, FSub, FMul, FMul, FDiv, FMin, FMax, CopySign],
            _ => &[
                Add, Add, Add, Sub, Sub, Mul, Mul, And, Or, Xor, Xor, Shl, LShr, AShr, SMulHi,
                UMulHi, SDiv, UDiv, SRem, URem, SMin, SMax, UMin, UMax,
            ],
        });
        let a = self.expression(ty, uniform, depth);
        let mut b = self.expression(ty, uniform, depth);
        match op {
            CopySign => b = self.canonical(b),
            Shl | LShr | AShr if !self.one_in(3) => {
                b = self.b.binary_imm(And, b, u64::from(ty.bits() - 1))
            }
            _ => {}
        }
        self.b.binary(op, a, b)
    }

    fn ternary(&mut self, ty: Type, uniform: bool, depth: u32) -> Value {
        let [a, b] = [(); 2].map(|()| self.expression(ty, uniform, depth));
        if ty.is_float() && self.one_in(2) {
            let c = self.expression(ty, uniform, depth);
            return self.b.fma(a, b, c);
        }
        // A choice between the two values compared is what minimum and maximum instructions are
        // matched from.
        let condition = match !ty.is_bool() && self.one_in(2) {
            true => self.compare(a, b),
            false => self.expression(Type::BOOL, uniform, depth),
        };
        self.b.select(condition, a, b)
    }

    fn comparison(&mut self, _: Type, uniform: bool, depth: u32) -> Value {
        if self.one_in(2) {
            // Most comparisons of random numbers come out the same in all threads; a test of one
            // bit does not.
            let value = self.expression(Type::I32, uniform, depth.max(1) - 1);
            let bit = 1 << self.below(4);
            let masked = self.b.binary_imm(Binary::And, value, bit);
            return self.b.compare_imm(Compare::Ne, masked, 0);
        }
        let ty = self.number_type();
        let [a, b] = [(); 2].map(|()| self.expression(ty, uniform, depth));
        self.compare(a, b)
    }

    pub(super) fn compare(&mut self, a: Value, b: Value) -> Value {
        use Compare::*;
        let op = self.pick(if self.b.ty(a).is_int() {
            &[SLt, Eq, Ne, SLe, ULt, ULe]
        } else {
            &[FLt, FEq, FLe, FUnordered]
        });
        if self.one_in(3) {
            self.b.compare(op, b, a)
        } else {
            self.b.compare(op, a, b)
        }
    }

    /// The tests that kernels are full of, such as `tid < s`, `tid == 0` and `i < n`, at times
    /// across a wrap.
    fn guard(&mut self, uniform: bool) -> Value {
        let index = self.bounded(uniform, 2);
        let limit =
            (index.low as u64).wrapping_add(self.below((index.high - index.low) as u64 + 2));
        let shift = self.weighted(&[
            (6, 0),
            (1, i32::MAX as u64 - 5),
            (1, u64::from(u32::MAX) - 5),
        ]);
        let index = if shift == 0 {
            index.value
        } else {
            self.b.binary_imm(Binary::Add, index.value, shift)
        };
        let limit = if self.one_in(4) {
            self.bounded(true, 1).value
        } else {
            self.opaque(limit.wrapping_add(shift) as u32)
        };
        self.compare(index, limit)
    }

    /// A number, which the compiler may or may not get to see.
    pub(super) fn opaque(&mut self, number: u32) -> Value {
        if !self.one_in(2) {
            return self.b.i32(number);
        }
        self.b.binary_imm(
            Binary::Add,
            self.environment.hidden,
            number.wrapping_sub(self.program.hidden).into(),
        )
    }

    fn cast(&mut self, value: Value, to: Type, uniform: bool) -> Value {
        use Convert::*;
        let from = self.b.ty(value);
        let op = match (from.is_float(), to.is_float()) {
            _ if from == to => return value,
            _ if to.is_bool() => {
                let other =
                    self.expression(if from.is_bool() { Type::I32 } else { from }, uniform, 0);
                return self.compare(value, other);
            }
            _ if from.is_bool() => {
                let [a, b] = [(); 2].map(|()| self.constant(to));
                return self.b.select(value, a, b);
            }
            (true, true) => Float,
            (false, false) if to == Type::I32 => Truncate,
            (false, false) => self.pick(&[SignExtend, ZeroExtend]),
            _ if from.bits() == to.bits() && self.one_in(4) => Bitcast,
            (false, true) if from == Type::I32 && to == Type::F32 && self.one_in(4) => HalfToFloat,
            (true, false) if from == Type::F32 && to == Type::I32 && self.one_in(4) => FloatToHalf,
            (false, true) => self.pick(&[SignedToFloat, UnsignedToFloat]),
            (true, false) => self.pick(&[FloatToSigned, FloatToUnsigned]),
        };
        let value = if op == Bitcast {
            self.canonical(value)
        } else {
            value
        };
        self.b.convert(op, to, value)
    }

    /// The value, with one particular NaN for any.
    pub(super) fn canonical(&mut self, value: Value) -> Value {
        let nan = match self.b.ty(value) {
            Type::F32 => self.b.f32(f32::NAN),
            Type::F64 => self.b.f64(f64::NAN),
            _ => return value,
        };
        let is_nan = self.b.compare(Compare::FUnordered, value, value);
        self.b.select(is_nan, nan, value)
    }

    /// The value as an integer.
    pub(super) fn bits_of(&mut self, value: Value) -> Value {
        let value = self.canonical(value);
        match self.b.ty(value) {
            Type::BOOL => self.b.bool_to_int(value),
            Type::F32 => self.b.convert(Convert::Bitcast, Type::I32, value),
            Type::F64 => self.b.convert(Convert::Bitcast, Type::I64, value),
            _ => value,
        }
    }

    /// A mostly affine expression of the geometry and of loop counters.
    pub(super) fn bounded(&mut self, uniform: bool, depth: u32) -> Bounded {
        self.node(Kind::Expression, |this| {
            let (varying, inner) = (u32::from(!uniform), u32::from(depth > 0));
            let kinds: Weighted<fn(&mut Self, bool, u32) -> Bounded> = &[
                (2, |this, _, _| {
                    let number = this.below(18) as u32;
                    this.number(number)
                }),
                (10 * varying, |this, _, _| {
                    this.special(Special::ThreadIdx(Axis::X))
                }),
                (3 * varying, |this, _, _| this.rank()),
                (3 * varying, |this, _, _| this.grid_rank()),
                (2 * varying, |this, _, _| {
                    let axis = this.pick(&[Axis::Y, Axis::Z]);
                    this.special(Special::ThreadIdx(axis))
                }),
                (2, |this, _, _| {
                    let special =
                        this.pick(&[Special::BlockIdx, Special::BlockDim, Special::GridDim]);
                    let axis = this.pick(&[Axis::X, Axis::X, Axis::Y, Axis::Z]);
                    this.special(special(axis))
                }),
                (4, Self::counter),
                (inner, |this, uniform, depth| {
                    let (value, high) = (
                        this.expression(Type::I32, uniform, depth),
                        (2 << this.below(6)) - 1,
                    );
                    Bounded {
                        value: this.b.binary_imm(Binary::And, value, high),
                        low: 0,
                        high: high as i64,
                    }
                }),
                (10 * inner, |this, uniform, depth| {
                    let op = this.pick(&[Binary::Add, Binary::Add, Binary::Sub, Binary::Mul]);
                    let (a, by_uniform) = (this.bounded(uniform, depth), !this.one_in(4));
                    let b = this.bounded(uniform || by_uniform, depth);
                    if this.one_in(3) {
                        this.combine(op, b, a)
                    } else {
                        this.combine(op, a, b)
                    }
                }),
                (4 * inner, Self::scaled),
            ];
            this.weighted(kinds)(this, uniform, depth.saturating_sub(1))
        })
    }

    fn counter(&mut self, uniform: bool, _: u32) -> Bounded {
        let usable = self
            .variables
            .iter()
            .filter(|variable| !uniform || variable.uniform_on.is_some());
        let counters: Vec<_> = usable
            .filter_map(|&variable| Some((variable, variable.counts_to?)))
            .collect();
        if counters.is_empty() {
            let hidden = self.program.hidden.into();
            return Bounded {
                value: self.environment.hidden,
                low: hidden,
                high: hidden,
            };
        }
        let (variable, high) = self.pick(&counters);
        Bounded {
            value: self.read(variable),
            low: 0,
            high,
        }
    }

    /// Shifts, masks and divisions by constants, which keep or break a stride depending on the lane
    /// count.
    fn scaled(&mut self, uniform: bool, depth: u32) -> Bounded {
        use Binary::*;
        let (a, op) = (
            self.bounded(uniform, depth),
            self.pick(&[Shl, LShr, AShr, And, Or, Xor, SDiv, UDiv, SRem, URem]),
        );
        let power = 1 + self.below(5);
        let by = match op {
            Shl | LShr | AShr => power,
            And => (1 << power) - 1,
            _ if self.one_in(3) => 1 + self.below(12),
            _ => 1 << power,
        };
        if a.low < 0 || a.high > 1 << 20 {
            return a;
        }
        let high = match op {
            Shl => a.high << by,
            Or | Xor => a.high + by as i64,
            And | SRem | URem => a.high.min(by as i64),
            _ => a.high,
        };
        let value = self.b.binary_imm(op, a.value, by);
        if op == Shl {
            self.b.func[value].flags = self.pick(&[
                Flags::NO_SIGNED_WRAP,
                Flags::NO_UNSIGNED_WRAP,
                Flags::empty(),
            ]);
        }
        Bounded {
            value,
            low: 0,
            high,
        }
    }

    pub(super) fn number(&mut self, number: u32) -> Bounded {
        Bounded {
            value: self.b.i32(number),
            low: number.into(),
            high: number.into(),
        }
    }

    pub(super) fn special(&mut self, special: Special) -> Bounded {
        let (block, grid) = (self.program.geometry.block, self.program.geometry.grid);
        let (low, high) = match special {
            Special::ThreadIdx(axis) => (0, block[axis as usize] - 1),
            Special::BlockIdx(axis) => (0, grid[axis as usize] - 1),
            Special::BlockDim(axis) => (block[axis as usize], block[axis as usize]),
            Special::GridDim(axis) => (grid[axis as usize], grid[axis as usize]),
            _ => (0, self.program.threads() - 1),
        };
        Bounded {
            value: self.b.special(special),
            low: low.into(),
            high: high.into(),
        }
    }

    /// A sum, difference or product, with some of the promises not to wrap that are true.
    pub(super) fn combine(&mut self, op: Binary, a: Bounded, b: Bounded) -> Bounded {
        let corners = [
            (a.low, b.low),
            (a.low, b.high),
            (a.high, b.low),
            (a.high, b.high),
        ]
        .map(|(a, b)| match op {
            Binary::Add => a + b,
            Binary::Sub => a - b,
            _ => a * b,
        });
        let (low, high) = corners
            .iter()
            .fold((i64::MAX, i64::MIN), |(low, high), &at| {
                (low.min(at), high.max(at))
            });
        if i32::try_from(low).is_err() || i32::try_from(high).is_err() {
            return Bounded {
                value: self.b.binary(op, a.value, b.value),
                low: i32::MIN.into(),
                high: i32::MAX.into(),
            };
        }
        let both = Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP;
        let truth = if low.min(a.low).min(b.low) >= 0 {
            both
        } else {
            Flags::NO_SIGNED_WRAP
        };
        let flags = truth & self.pick(&[Flags::empty(), Flags::NO_SIGNED_WRAP, both]);
        Bounded {
            value: self
                .b
                .push_flagged(Op::Binary(op), Type::I32, &[a.value, b.value], flags),
            low,
            high,
        }
    }

    /// `major * size + minor`
    pub(super) fn linear(&mut self, major: Bounded, size: Bounded, minor: Bounded) -> Bounded {
        let start = self.combine(Binary::Mul, major, size);
        self.combine(Binary::Add, start, minor)
    }

    /// Counts through the axes that are longer than 1, the first of `axes` slowest.
    pub(super) fn flatten(
        &mut self,
        axes: [Axis; 3],
        index: fn(Axis) -> Special,
        size: fn(Axis) -> Special,
    ) -> Bounded {
        let mut flat = None;
        for axis in axes {
            let (index, size) = (self.special(index(axis)), self.special(size(axis)));
            if size.high > 1 || axis == Axis::X {
                flat = Some(flat.map_or(index, |major| self.linear(major, size, index)));
            }
        }
        flat.expect("x is among the axes")
    }

    pub(super) fn rank(&mut self) -> Bounded {
        if matches!(self.program.geometry.block, [1, 32 | 64, 1]) && !self.one_in(8) {
            return self.special(Special::ThreadIdx(Axis::Y));
        }
        if self.one_in(4) {
            return self.special(Special::ThreadRank);
        }
        self.flatten(
            [Axis::Z, Axis::Y, Axis::X],
            Special::ThreadIdx,
            Special::BlockDim,
        )
    }

    pub(super) fn block_rank(&mut self) -> Bounded {
        self.flatten(
            [Axis::Z, Axis::Y, Axis::X],
            Special::BlockIdx,
            Special::GridDim,
        )
    }

    /// The number of threads in the block.
    pub(super) fn block_size(&mut self) -> Bounded {
        let threads = self.program.threads();
        if self.program.geometry.block[0] == threads && !self.one_in(4) {
            return self.special(Special::BlockDim(Axis::X));
        }
        Bounded {
            value: self.opaque(threads),
            ..self.number(threads)
        }
    }

    pub(super) fn grid_rank(&mut self) -> Bounded {
        let (block, size, rank) = (self.block_rank(), self.block_size(), self.rank());
        self.linear(block, size, rank)
    }

    /// The number of threads in the grid.
    pub(super) fn grid_size(&mut self) -> Bounded {
        let blocks = self.program.blocks();
        let flat = self.program.geometry.grid[0] == blocks;
        let blocks = if flat {
            self.special(Special::GridDim(Axis::X))
        } else {
            self.number(blocks)
        };
        let threads = self.block_size();
        self.combine(Binary::Mul, blocks, threads)
    }
}

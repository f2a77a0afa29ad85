//! Arrays in every space, with loads and stores that cannot race.

use super::atomics::COMMUTATIVE;
use super::expression::Bounded;
use super::{Barriers, Company, Generator};
use crate::fuzz::choices::{Chooser, Kind};
use kcc_ir::*;

/// Whole pages, so that both ends lie against pages that fault.
pub const INPUT_SIZE: u64 = 8192;
/// How many elements of an array each thread can own.
const SLOTS: u32 = 4;
const PRIVATE_LENGTH: u32 = 8;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Element {
    pub ty: Type,
    pub bytes: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Array {
    base: Value,
    pub element: Element,
    /// A power of two: the elements of one thread's or one block's part.
    length: u32,
    /// Whether each block has a part of its own at `base`.
    divided: bool,
    pub used: Use,
}

/// How the threads of a block may touch an array until the next barrier.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    /// Anyhow, for ever.
    Private,
    /// Each thread has its elements in the whole grid, for ever: `grid_rank + slot * grid_size`.
    OwnedInGrid,
    Owned(Layout),
    Read,
    /// Only by this operation, whose result is not used.
    Combined(Atomic),
}

/// Which elements belong to a thread.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    Rows,
    Interleaved,
    Reversed,
    Transposed,
    Swizzled(u32),
    Rotated(u32),
}

impl Generator<'_, '_> {
    fn element(&mut self) -> Element {
        let ty = self.number_type();
        Element {
            ty,
            bytes: if ty == Type::I32 {
                self.pick(&[4, 4, 4, 1, 2])
            } else {
                ty.bytes()
            },
        }
    }

    /// A kernel passes the memory for its global arrays. A callee has none.
    pub(super) fn declare_arrays(&mut self, global: Option<Value>) {
        let together = self.path.company == Company::Block
            && self.program.features.barriers == Barriers::Converged;
        self.list(if together { 3 } else { 2 }, |this| {
            let has_room =
                (this.program.shared.len() as u32 + 1) * this.block_length() * 8 <= 48 << 10;
            let (shared, in_kernel) =
                (u32::from(together && has_room), u32::from(global.is_some()));
            let spaces = [
                (2, Space::Private),
                (8 * shared, Space::Shared),
                (5 * in_kernel, Space::Global),
            ];
            let (space, element) = (this.weighted(&spaces), this.element());
            let array = match (space, global) {
                (Space::Global, Some(memory)) => this.global_array(element, memory),
                (Space::Shared, _) => this.shared_array(element),
                _ => this.private_array(element),
            };
            this.arrays.push(array);
        });
        if global.is_some() {
            self.node(Kind::Statement, Self::clear_shared_arrays);
        } else if !self.block_arrays().is_empty() {
            // An earlier call may have used them in another way.
            self.barrier();
        }
    }

    fn block_length(&self) -> u32 {
        SLOTS * self.program.threads().next_power_of_two()
    }

    fn private_array(&mut self, element: Element) -> Array {
        let size = PRIVATE_LENGTH * element.bytes;
        let args = [
            self.b.alloca(size, element.bytes),
            self.b.i32(1),
            self.b.i64(size.into()),
        ];
        self.b.push(
            Op::MemSet {
                align: element.bytes,
            },
            Type::VOID,
            &args,
        );
        Array {
            base: args[0],
            element,
            length: PRIVATE_LENGTH,
            divided: false,
            used: Use::Private,
        }
    }

    fn global_array(&mut self, element: Element, memory: Value) -> Array {
        let (base, length, divided) = (
            self.b.offset(memory, self.program.arrays_size),
            self.block_length(),
            self.one_in(2),
        );
        let each_block = if divided {
            length
        } else {
            SLOTS * self.program.threads()
        };
        self.program.arrays_size +=
            u64::from(each_block * self.program.blocks() * element.bytes).next_multiple_of(8);
        let used = if divided {
            Use::Owned(self.layout())
        } else {
            Use::OwnedInGrid
        };
        Array {
            base,
            element,
            length,
            divided,
            used,
        }
    }

    fn shared_array(&mut self, element: Element) -> Array {
        let (name, size) = (
            format!("shared{}", self.program.shared.len()),
            self.block_length() * element.bytes,
        );
        let mut global = Global::new(name, Space::Shared, size.into(), element.bytes);
        if self.one_in(4) && self.program.geometry.dynamic_shared_size == 0 {
            (
                global.dynamic,
                global.size,
                self.program.geometry.dynamic_shared_size,
            ) = (true, 0, size);
        }
        let global = self.program.module.globals.push(global);
        self.program.shared.push((global, element));
        self.whole_array(global, element)
    }

    fn whole_array(&mut self, global: GlobalId, element: Element) -> Array {
        let base = self.b.push(Op::GlobalAddr(global), Type::I64, &[]);
        Array {
            base,
            element,
            length: self.block_length(),
            divided: false,
            used: Use::Owned(Layout::Rows),
        }
    }

    /// Gives a value to all shared memory, that of callees included.
    fn clear_shared_arrays(&mut self) {
        for (global, element) in self.program.shared.clone() {
            let array = self.whole_array(global, element);
            let range = (self.rank(), self.number(array.length), self.block_size());
            self.for_loop(range, false, |this, index| {
                let value = match element.ty {
                    Type::I32 => index.value,
                    Type::I64 => this.b.convert(Convert::ZeroExtend, Type::I64, index.value),
                    float => this.b.convert(Convert::SignedToFloat, float, index.value),
                };
                let address = this.address(array, index);
                this.store(element, address, value);
            });
        }
        if !self.program.shared.is_empty() {
            self.barrier();
        }
    }

    fn layout(&mut self) -> Layout {
        let by = self.below(self.program.threads().into()) as u32;
        let others = [
            Layout::Interleaved,
            Layout::Reversed,
            Layout::Transposed,
            Layout::Swizzled(by),
            Layout::Rotated(by),
        ];
        if self.one_in(2) {
            self.pick(&others)
        } else {
            Layout::Rows
        }
    }

    pub(super) fn uses(&self) -> Vec<Use> {
        self.arrays.iter().map(|array| array.used).collect()
    }

    pub(super) fn assume_uses(&mut self, uses: &[Use]) {
        self.arrays
            .iter_mut()
            .zip(uses)
            .for_each(|(array, &used)| array.used = used);
    }

    /// With a barrier, if they differ from the present ones.
    pub(super) fn change_uses(&mut self, uses: &[Use]) {
        if self.uses() != uses {
            self.barrier();
            self.assume_uses(uses);
        }
    }

    /// The indices of the arrays whose use a barrier can change.
    pub(super) fn block_arrays(&self) -> Vec<usize> {
        (0..self.arrays.len())
            .filter(|&at| !matches!(self.arrays[at].used, Use::Private | Use::OwnedInGrid))
            .collect()
    }

    /// Picks how each array is used after a barrier.
    pub(super) fn choose_uses(&mut self) {
        for at in self.block_arrays() {
            let Array { element, used, .. } = self.arrays[at];
            let combines =
                self.program.features.atomics && element.ty.is_int() && element.bytes >= 4;
            let uses = [
                (2, used),
                (if used == Use::Read { 0 } else { 5 }, Use::Read),
                (3, Use::Owned(self.layout())),
                (
                    if combines { 5 } else { 0 },
                    Use::Combined(self.pick(&COMMUTATIVE)),
                ),
            ];
            self.arrays[at].used = self.weighted(&uses);
        }
    }

    /// `base + index * bytes`, computed in one of the ways that compilers write it. The index is
    /// not negative.
    pub(super) fn indexed(&mut self, base: Value, index: Value, bytes: u32) -> Value {
        let extend = self.pick(&[Convert::SignExtend, Convert::ZeroExtend]);
        let index = self.b.convert(extend, Type::I64, index);
        let offset = match self.one_in(2) {
            true => self.b.binary_imm(Binary::Shl, index, bytes.ilog2().into()),
            false => self.b.binary_imm(Binary::Mul, index, bytes.into()),
        };
        self.b.func[offset].flags = self.pick(&[Flags::empty(), Flags::NO_SIGNED_WRAP]);
        self.b.ptr_add(base, offset)
    }

    pub(super) fn address(&mut self, array: Array, mut index: Bounded) -> Value {
        if array.divided {
            let (block, length) = (self.block_rank(), self.number(array.length));
            index = self.linear(block, length, index);
        }
        self.indexed(array.base, index.value, array.element.bytes)
    }

    /// Any index below `length`, a power of two.
    pub(super) fn any_index(&mut self, length: u32, uniform: bool) -> Bounded {
        let (scattered, high) = (self.one_in(5), i64::from(length) - 1);
        let value = if scattered {
            self.expression(Type::I32, uniform, 0)
        } else {
            let uniform = uniform | self.one_in(5);
            match self.bounded(uniform, 2) {
                index if index.low >= 0 && index.high <= high => return index,
                index => index.value,
            }
        };
        let value = if self.one_in(3) {
            let above = self.b.binary_imm(Binary::SMax, value, 0);
            self.b.binary_imm(Binary::SMin, above, high as u64)
        } else {
            self.b.binary_imm(Binary::And, value, high as u64)
        };
        Bounded {
            value,
            low: 0,
            high,
        }
    }

    /// The index of an element that this thread may read and write.
    fn own_index(&mut self, array: Array) -> Bounded {
        let layout = match array.used {
            Use::Owned(layout) => Some(layout),
            Use::OwnedInGrid => None,
            _ => return self.any_index(array.length, false),
        };
        let fixed = self.pick(&[0, 0, 0, 1, 3]);
        let slot = if self.one_in(4) {
            self.any_index(SLOTS, false)
        } else {
            self.number(fixed)
        };
        let Some(layout) = layout else {
            let (size, rank) = (self.grid_size(), self.grid_rank());
            return self.linear(slot, size, rank);
        };
        let (rank, threads, row) = (
            self.rank(),
            self.block_size(),
            self.number(array.length / SLOTS),
        );
        let in_row = |value| Bounded {
            value,
            low: 0,
            high: row.high - 1,
        };
        let place = match layout {
            Layout::Rows => return self.linear(slot, threads, rank),
            Layout::Interleaved => {
                let slots = self.number(SLOTS);
                return self.linear(rank, slots, slot);
            }
            Layout::Reversed => {
                let last = self.number(self.program.threads() - 1);
                self.combine(Binary::Sub, last, rank)
            }
            Layout::Transposed => self.flatten(Axis::ALL, Special::ThreadIdx, Special::BlockDim),
            Layout::Swizzled(by) => in_row(self.b.binary_imm(Binary::Xor, rank.value, by.into())),
            Layout::Rotated(by) => {
                let ahead = self.b.binary_imm(Binary::Add, rank.value, by.into());
                in_row(self.b.binary(Binary::URem, ahead, threads.value))
            }
        };
        self.linear(slot, row, place)
    }

    fn access(&mut self, element: Element) -> Access {
        let volatile = self.program.features.polling && self.one_in(4);
        Access {
            order: if volatile {
                Order::Volatile
            } else {
                Order::Plain
            },
            ..Access::plain(element.bytes)
        }
    }

    pub(super) fn load(&mut self, element: Element, address: Value) -> Value {
        let access = self.access(element);
        self.b.push(Op::Load(access), element.ty, &[address])
    }

    pub(super) fn store(&mut self, element: Element, address: Value, value: Value) {
        let (access, value) = (self.access(element), self.canonical(value));
        self.b
            .push(Op::Store(access), Type::VOID, &[address, value]);
    }

    /// A load from the input, which nothing writes.
    pub(super) fn input(&mut self, ty: Type, uniform: bool) -> Value {
        let bytes = if ty == Type::I32 {
            self.pick(&[4, 4, 1, 2])
        } else {
            ty.bytes()
        };
        let index = self.any_index(INPUT_SIZE as u32 / bytes, uniform);
        let address = self.indexed(self.environment.input, index.value, bytes);
        let order = self.pick(&[Order::Plain, Order::Plain, Order::Invariant]);
        self.b.push(
            Op::Load(Access {
                order,
                ..Access::plain(bytes)
            }),
            ty,
            &[address],
        )
    }

    pub(super) fn array_access(&mut self) {
        if self.arrays.is_empty() {
            return self.assignment();
        }
        let array = self.pick(&self.arrays.clone());
        if array.used == Use::Owned(Layout::Interleaved) && self.one_in(2) {
            return self.update_record(array);
        }
        if self.one_in(12) {
            return self.read_input_record();
        }
        let index = self.own_index(array);
        let mut address = self.address(array, index);
        if self.one_in(6) {
            address = self.node(Kind::Expression, |this| this.either_address(array, address));
        }
        self.touch(array, address);
    }

    /// The addresses of the `count` fields that start at `first`, in some rotation.
    fn fields(&mut self, first: Value, count: u32, element: Element) -> Vec<Value> {
        let start = self.below(count.into()) as u32;
        let offset = |field: u32| u64::from((start + field) % count * element.bytes);
        (0..count)
            .map(|field| self.b.offset(first, offset(field)))
            .collect()
    }

    /// Reads each field of the thread's record in the input.
    fn read_input_record(&mut self) {
        const RECORDS: u32 = 128;
        let element = self.element();
        let count = self.pick(&[2, 3, 4, 5, 6, 8]);
        let rank = self.rank();
        let record = self
            .b
            .binary_imm(Binary::And, rank.value, (RECORDS - 1).into());
        let index = self.b.binary_imm(Binary::Mul, record, count.into());
        let first = self.indexed(self.environment.input, index, element.bytes);
        let addresses = self.fields(first, count, element);
        let values: Vec<_> = addresses
            .into_iter()
            .map(|address| self.load(element, address))
            .collect();
        values.into_iter().for_each(|value| self.observe(value));
    }

    /// Reads all of the thread's elements, which are neighbours, changes them alike or each in its
    /// own way, and writes them back, perhaps to other places.
    fn update_record(&mut self, array: Array) {
        let element = array.element;
        let (rank, slots, zero) = (self.rank(), self.number(SLOTS), self.number(0));
        let index = self.linear(rank, slots, zero);
        let first = self.address(array, index);
        let sources = self.fields(first, SLOTS, element);
        let targets = if self.one_in(3) {
            self.fields(first, SLOTS, element)
        } else {
            sources.clone()
        };
        let mut values: Vec<_> = sources
            .into_iter()
            .map(|address| self.load(element, address))
            .collect();

        let op = if element.ty.is_int() {
            Binary::Add
        } else {
            Binary::FAdd
        };
        let is_uniform = self.one_in(2);
        let common = self
            .one_in(2)
            .then(|| self.expression(element.ty, is_uniform, 1));
        for value in &mut values {
            let operand = common.unwrap_or_else(|| self.expression(element.ty, is_uniform, 0));
            let sum = self.b.binary(op, *value, operand);
            *value = self.canonical(sum);
        }
        for (address, value) in targets.into_iter().zip(values) {
            let access = self.access(element);
            self.b
                .push(Op::Store(access), Type::VOID, &[address, value]);
        }
    }

    /// `first` or the address of another element, perhaps in another space, that allows all that
    /// `array` does.
    fn either_address(&mut self, array: Array, first: Value) -> Value {
        let allows = |other: &Array| {
            other.element == array.element && [array.used, Use::Private].contains(&other.used)
        };
        let other = self.pick(
            &self
                .arrays
                .iter()
                .copied()
                .filter(allows)
                .collect::<Vec<_>>(),
        );
        // Atomics are not for private memory.
        let other = if self.program.features.atomics {
            array
        } else {
            other
        };
        let (index, which) = (self.own_index(other), self.condition(false));
        let second = self.address(other, index);
        if self.one_in(2) {
            self.b.if_else(which, |_| first, |_| second)
        } else {
            self.b.select(which, first, second)
        }
    }

    /// Does to an element whatever the array's use allows.
    fn touch(&mut self, Array { element, used, .. }: Array, address: Value) {
        let owned_atomic =
            self.program.features.atomics && used != Use::Private && element.ty.is_int();
        match (used, self.below(6)) {
            (Use::Combined(op), _) => {
                let operand = self.value(element.ty);
                self.combine_atomically(op, element.bytes, address, operand);
            }
            (Use::Read, _) | (_, 1 | 2) => {
                let value = self.load(element, address);
                self.observe(value);
            }
            (_, 3) if owned_atomic => self.any_atomic(element, address),
            (_, 4) => {
                let (old, value) = (self.load(element, address), self.value(element.ty));
                let sum = self.b.binary(
                    if element.ty.is_int() {
                        Binary::Add
                    } else {
                        Binary::FAdd
                    },
                    old,
                    value,
                );
                self.store(element, address, sum);
            }
            _ => {
                let value = self.value(element.ty);
                self.store(element, address, value);
            }
        }
    }

    /// A grid-stride or block-stride loop over an array.
    pub(super) fn strided_loop(&mut self) {
        let fits = |array: &Array| {
            matches!(
                array.used,
                Use::OwnedInGrid | Use::Owned(Layout::Rows) | Use::Read | Use::Combined(_)
            )
        };
        let arrays: Vec<_> = self.arrays.iter().copied().filter(fits).collect();
        if arrays.is_empty() {
            return self.counted_loop();
        }
        let array = self.pick(&arrays);
        let (start, step) = match array.used {
            Use::OwnedInGrid => (self.grid_rank(), self.grid_size()),
            _ => (self.rank(), self.block_size()),
        };
        let end = self.below(u64::from(SLOTS) * step.high as u64 + 1) as u32;
        let end = Bounded {
            value: self.opaque(end),
            ..self.number(end)
        };
        self.on_path(Some(Company::Alone), |this| {
            this.for_loop((start, end, step), false, |this, index| {
                let address = this.address(array, index);
                this.touch(array, address);
                if this.one_in(2) {
                    this.body();
                }
            });
        });
    }

    /// Each thread walks down a column of the input, which is worth running outside the thread
    /// loop.
    pub(super) fn column_walk(&mut self) {
        let (element, turns, ragged) = (self.element(), self.below(24) as u32, self.one_in(3));
        let pitch = self.pick(&[64, 17, 256]);
        let (start, step) = (
            if ragged {
                self.any_index(8, false)
            } else {
                self.number(0)
            },
            self.number(1),
        );
        let end = Bounded {
            value: self.opaque(turns),
            ..self.number(turns)
        };
        self.on_path(Some(Company::Alone), |this| {
            this.frequency *= 4;
            this.for_loop((start, end, step), !ragged, |this, row| {
                let pitch = Bounded {
                    value: this.opaque(pitch),
                    ..this.number(pitch)
                };
                let column = this.special(Special::ThreadIdx(Axis::X));
                let (index, length) = (
                    this.linear(row, pitch, column),
                    this.opaque(INPUT_SIZE as u32 / element.bytes),
                );
                let inside = this.b.compare(Compare::SLt, index.value, length);
                this.if_then(inside, |this| {
                    let address = this.indexed(this.environment.input, index.value, element.bytes);
                    let value = this.load(element, address);
                    this.observe(value);
                });
                if this.one_in(3) {
                    this.body();
                }
            });
            this.frequency /= 4;
        });
    }

    /// A load at one end of the input, by just the threads whose index is inside. The others would
    /// fault, and their index may lie on the other side of a wrap.
    pub(super) fn guarded_load(&mut self) {
        let element = self.element();
        let length = INPUT_SIZE as u32 / element.bytes;
        let first = self.pick(&[0, 0, 1 << 31, (1 << 31) - length, length.wrapping_neg()]);
        let edge = first
            .wrapping_add(self.pick(&[0, length]))
            .wrapping_sub(self.below(20) as u32);
        let (along, edge) = (self.bounded(false, 1), self.opaque(edge));
        let along = match self.pick(&[1, 1, 1, 2, 3, 4, 8, -1]) {
            1 => along.value,
            stride => self
                .b
                .binary_imm(Binary::Mul, along.value, i64::cast_unsigned(stride)),
        };
        let index = self.b.add(along, edge);
        let distance = self.b.binary_imm(Binary::Sub, index, first.into());
        let inside = self.b.compare_imm(Compare::ULt, distance, length.into());
        self.if_then(inside, |this| {
            let (extend, first) = this.pick(&[
                (Convert::ZeroExtend, first.into()),
                (Convert::SignExtend, first as i32 as u64),
            ]);
            let wide = this.b.convert(extend, Type::I64, index);
            let wide = this.b.binary_imm(Binary::Sub, wide, first);
            let offset = this.b.binary_imm(Binary::Mul, wide, element.bytes.into());
            let address = this.b.ptr_add(this.environment.input, offset);
            let value = this.load(element, address);
            this.observe(value);
        });
    }

    /// Fills part of a private array, or copies into it from the input or from itself.
    pub(super) fn bulk_access(&mut self) {
        let Some(&array) = self.arrays.iter().find(|array| array.used == Use::Private) else {
            return self.assignment();
        };
        let (align, half) = (array.element.bytes, PRIVATE_LENGTH / 2);
        let [to, from, count] = [(); 3].map(|()| {
            let fixed = self.below(half.into()) as u32;
            if self.one_in(3) {
                self.any_index(half, false)
            } else {
                self.number(fixed)
            }
        });
        let to = self.address(array, to);
        let count = self.b.convert(Convert::ZeroExtend, Type::I64, count.value);
        let size = self.b.binary_imm(Binary::Mul, count, align.into());
        let (op, from) = match self.below(3) {
            0 => (Op::MemSet { align }, self.value(Type::I32)),
            1 => (Op::MemCopy { align }, self.address(array, from)),
            _ => (
                Op::MemCopy { align },
                self.indexed(self.environment.input, from.value, align),
            ),
        };
        self.b.push(op, Type::VOID, &[to, from, size]);
    }

    /// Stores each variable in a column of `results`, after folding in what only the kernel can see
    /// of its arrays.
    pub(super) fn write_results(&mut self, results: Value) {
        let hidden: Vec<_> = self
            .arrays
            .iter()
            .copied()
            .filter(|array| !array.divided && array.used != Use::OwnedInGrid)
            .collect();
        for array in hidden {
            let index = self.own_index(array);
            let address = self.address(array, index);
            let value = self.load(array.element, address);
            self.observe(value);
        }
        let (rank, column) = (
            self.grid_rank(),
            8 * u64::from(self.program.threads() * self.program.blocks()),
        );
        for (index, variable) in (0..).zip(self.variables.clone()) {
            let value = self.read(variable);
            let (bits, column) = (self.bits_of(value), self.b.offset(results, index * column));
            let address = self.indexed(column, rank.value, self.b.ty(bits).bytes());
            self.b.store(address, bits);
        }
    }
}

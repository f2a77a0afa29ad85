//! The idioms of kernels that were tuned for a GPU, for each of which the compiler has a fast path.

use super::expression::Bounded;
use super::memory::INPUT_SIZE;
use super::{Barriers, Company, Generator};
use crate::fuzz::choices::{Chooser, Weighted};
use kcc_ir::*;

const WORD: u32 = 4;
const INPUT_WORDS: u32 = INPUT_SIZE as u32 / WORD;

impl Generator<'_, '_> {
    /// Only for a kernel's own body.
    pub(super) fn tuned_idiom(&mut self) {
        let features = self.program.features;
        let has_full_warps = features.warps
            && !features.exits
            && self.path.company == Company::Block
            && self.program.threads().is_multiple_of(32);
        let has_whole_block = self.path.company == Company::Block
            && features.barriers == Barriers::Converged
            && !features.exits
            && self.program.threads() >= 16;
        let kinds: Weighted<fn(&mut Self)> = &[
            (3, Self::walk_own_row),
            (3, Self::move_runs),
            (3, Self::access_tile),
            (2, Self::read_wide_run),
            (3 * u32::from(features.floats), Self::map_half_pairs),
            (6 * u32::from(has_whole_block), Self::read_shared_window),
            (6, Self::meet_borders),
            (4, Self::split_flat_index),
            (2, Self::stride_near_wrap),
            (8 * u32::from(has_full_warps), Self::shuffle_ladder),
            (6 * u32::from(features.atomics), Self::add_and_look),
        ];
        self.weighted(kinds)(self);
    }

    /// Takes room for `words` more words in the kernel's `arrays` parameter, and returns its start.
    fn fresh_words(&mut self, words: u32) -> Value {
        let param = Op::Param {
            offset: 8,
            bytes: 8,
        };
        let arrays = self.b.push(param, Type::I64, &[]);
        let start = self.b.offset(arrays, self.program.arrays_size);
        self.program.arrays_size += u64::from(words * WORD).next_multiple_of(8);
        start
    }

    /// A fresh array with a row of `pitch` words for each thread, and the index of this thread's.
    fn own_row(&mut self, pitch: u32) -> (Value, Bounded) {
        let array = self.fresh_words(self.program.threads() * self.program.blocks() * pitch);
        let (rank, pitch) = (self.grid_rank(), self.opaque_number(pitch));
        (array, self.combine(Binary::Mul, rank, pitch))
    }

    fn opaque_number(&mut self, number: u32) -> Bounded {
        Bounded {
            value: self.opaque(number),
            ..self.number(number)
        }
    }

    fn word_address(&mut self, array: Value, start: Bounded, index: Bounded) -> Value {
        let index = self.combine(Binary::Add, start, index);
        self.indexed(array, index.value, WORD)
    }

    /// `for (c = 0; c < n; c++) row[c + to] = f(row[c + from])`, or only the loads.
    fn walk_own_row(&mut self) {
        const SHIFTS: [u32; 8] = [0, 0, 1, 3, 4, 15, 16, 17];
        let length = self.pick(&[1, 3, 4, 15, 16, 17, 32, 41]);
        let (array, row) = self.own_row(length + 17);
        let [from, to] = [(); 2].map(|()| {
            let shift = self.pick(&SHIFTS);
            let shift = self.opaque_number(shift);
            self.combine(Binary::Add, row, shift)
        });
        let range = (self.number(0), self.opaque_number(length), self.number(1));
        let stores = self.one_in(2);
        self.on_path(Some(Company::Alone), |this| {
            this.for_loop(range, true, |this, column| {
                let source = this.word_address(array, from, column);
                let value = this.b.load(Type::I32, source);
                this.observe(value);
                if stores {
                    let target = this.word_address(array, to, column);
                    let new = this.b.binary_imm(Binary::Mul, value, 5);
                    this.b.store(target, new);
                }
            });
        });
    }

    /// Copies a run of words from anywhere in the input to the thread's own row.
    fn move_runs(&mut self) {
        let (length, padding) = (self.pick(&[4, 5, 8, 12, 16, 19]), self.pick(&[0, 1, 9]));
        let start = self.any_index(INPUT_WORDS / 2, false);
        let source = self.indexed(self.environment.input, start.value, WORD);
        let (array, row) = self.own_row(length + padding);
        let target = self.indexed(array, row.value, WORD);
        let turn = self.below(length.into()) as u32;
        let offset = |field: u32| u64::from((field + turn) % length * WORD);
        let mut values = Vec::new();
        for field in 0..length {
            let address = self.b.offset(source, offset(field));
            values.push(self.b.load(Type::I32, address));
        }
        if self.one_in(2) {
            values.reverse();
        }
        for (field, value) in (0..).zip(values) {
            let address = self.b.offset(target, offset(field));
            self.b.store(address, value);
        }
    }

    /// Reads a run of 64-bit fields from anywhere in the input.
    fn read_wide_run(&mut self) {
        let start = self.any_index(INPUT_WORDS / 4, false);
        let source = self.indexed(self.environment.input, start.value, 2 * WORD);
        for field in 0..self.pick(&[2, 3, 4, 8]) {
            let address = self.b.offset(source, field * u64::from(2 * WORD));
            let value = self.b.load(Type::I64, address);
            self.observe(value);
        }
    }

    /// `out[i] = __hmul2(in[i], k)`. At times the two halves are treated differently.
    fn map_half_pairs(&mut self) {
        let threads = self.program.threads() * self.program.blocks();
        let (array, rank) = (self.fresh_words(threads), self.grid_rank());
        let index = if threads <= INPUT_WORDS && !self.one_in(4) {
            rank
        } else {
            self.any_index(INPUT_WORDS, false)
        };
        let source = self.indexed(self.environment.input, index.value, WORD);
        let pair = self.b.load(Type::I32, source);
        let mut halves = [pair, self.b.binary_imm(Binary::LShr, pair, 16)];
        if self.one_in(4) {
            halves.reverse();
        }
        let factor = self.b.f32(0.75);
        let [low, high] = halves.map(|half| {
            let float = self.b.convert(Convert::HalfToFloat, Type::F32, half);
            let scaled = self.b.binary(Binary::FMul, float, factor);
            self.b.convert(Convert::FloatToHalf, Type::I32, scaled)
        });
        let high = self.b.binary_imm(Binary::Shl, high, 16);
        let result = self.b.or(low, high);
        let target = self.indexed(array, rank.value, WORD);
        self.b.store(target, result);
    }

    /// Indexes by `rank / K` and `rank % K`, as a block that is cut into a tile does.
    fn access_tile(&mut self) {
        let (bits, padding) = (self.pick(&[2u32, 3, 4, 4]), self.pick(&[0, 1, 16]));
        let (rank, pitch) = (self.rank(), (1 << bits) + padding);
        let row = Bounded {
            value: self.b.binary_imm(Binary::LShr, rank.value, bits.into()),
            low: 0,
            high: rank.high >> bits,
        };
        let column = Bounded {
            value: self.b.binary_imm(Binary::And, rank.value, (1 << bits) - 1),
            low: 0,
            high: (1 << bits) - 1,
        };
        let opaque_pitch = self.opaque_number(pitch);
        let index = self.linear(row, opaque_pitch, column);
        let read = self.pick(&[row, column, index]);
        let read = if read.high < INPUT_WORDS.into() {
            read
        } else {
            row
        };
        let source = self.indexed(self.environment.input, read.value, WORD);
        let value = self.b.load(Type::I32, source);

        let tile_words = (row.high as u32 + 1) * pitch;
        let array = self.fresh_words(tile_words * self.program.blocks());
        let (block, tile_words) = (self.block_rank(), self.number(tile_words));
        let tile = self.combine(Binary::Mul, block, tile_words);
        let target = self.word_address(array, tile, index);
        self.b.store(target, value);
    }

    /// Reads a tile in shared memory at `threadIdx.x / K` or `% K`, times a small factor.
    fn read_shared_window(&mut self) {
        let threads = self.program.threads();
        let name = format!("tile{}", self.program.module.globals.len());
        let tile = Global::new(name, Space::Shared, (4 * threads * WORD).into(), WORD);
        let tile = self.program.module.globals.push(tile);
        let tile = self.b.push(Op::GlobalAddr(tile), Type::I64, &[]);
        let (rank, value) = (self.b.special(Special::ThreadRank), self.value(Type::I32));
        for quarter in 0..4 {
            let index = self
                .b
                .binary_imm(Binary::Add, rank, (quarter * threads).into());
            let (address, word) = (self.indexed(tile, index, WORD), self.b.xor(value, index));
            self.b.store(address, word);
        }
        self.barrier();
        let thread = self.b.special(Special::ThreadIdx(Axis::X));
        let (op, operand) = self.pick(&[
            (Binary::And, 3),
            (Binary::And, 7),
            (Binary::LShr, 1),
            (Binary::LShr, 3),
        ]);
        let part = self.b.binary_imm(op, thread, operand);
        let (factor, offset) = (self.pick(&[1, 2, 3, 4]), self.below(4));
        let index = self.b.binary_imm(Binary::Mul, part, factor);
        let index = self.b.binary_imm(Binary::Add, index, offset);
        let read = |this: &mut Self| {
            let address = this.indexed(tile, index, WORD);
            let word = this.b.load(Type::I32, address);
            this.observe(word);
        };
        if self.one_in(2) {
            read(self);
        } else {
            let condition = self.condition(false);
            self.if_then(condition, read);
        }
        self.barrier();
    }

    /// Tests and clamps a stencil's indices against borders that lie in or near the block's rows.
    fn meet_borders(&mut self) {
        let width = self.program.geometry.block[0];
        let origin = self.origin_near_wrap(width);
        let block = self.b.special(Special::BlockIdx(Axis::X));
        let block_start = self.b.binary_imm(Binary::Mul, block, width.into());
        let thread = self.b.special(Special::ThreadIdx(Axis::X));
        let x = self.b.add(block_start, thread);
        for _ in 0..self.pick(&[1, 2, 4]) {
            let shift = self.pick(&[0, 0, 1, -1, 2]);
            let start = self.opaque(origin.wrapping_add_signed(shift));
            let mut index = self.b.add(x, start);
            let place = self.pick(&[0, 1, width / 2, width - 1, width, 2 * width - 1]);
            let mut limit = self.opaque(origin.wrapping_add(place));
            if self.one_in(4) {
                let loaded = self.input(Type::I32, true);
                let jitter = self.b.binary_imm(Binary::And, loaded, 3);
                limit = self.b.add(limit, jitter);
            }
            if self.one_in(4) {
                let extension = self.pick(&[Convert::SignExtend, Convert::ZeroExtend]);
                [index, limit] = [index, limit].map(|it| self.b.convert(extension, Type::I64, it));
            }
            if self.one_in(3) {
                let clamp = self.pick(&[Binary::SMin, Binary::SMax, Binary::UMin, Binary::UMax]);
                let clamped = self.b.binary(clamp, index, limit);
                self.observe(clamped);
                continue;
            }
            let is_inside = self.compare(index, limit);
            self.if_then(is_inside, |this| {
                let value = this.input(Type::I32, false);
                this.observe(value);
                this.observe(index);
            });
        }
    }

    /// Divides an index by a width that the compiler cannot see, and tests the column.
    fn split_flat_index(&mut self) {
        let width = self.pick(&[0, 3, 63, 64, 65, 100, 128, 700, u32::MAX]);
        let span = self.program.geometry.block[0];
        let start = self
            .origin_near_wrap(span)
            .wrapping_add(self.pick(&[0, 0, 50]));
        let [start, mut width] = [start, width].map(|it| {
            let rest = it.wrapping_sub(self.program.hidden);
            self.b
                .binary_imm(Binary::Add, self.environment.hidden, rest.into())
        });
        let thread = self.b.special(Special::ThreadIdx(Axis::X));
        let mut index = self.b.add(start, thread);
        if self.one_in(3) {
            let extension = self.pick(&[Convert::SignExtend, Convert::ZeroExtend]);
            [index, width] = [index, width].map(|it| self.b.convert(extension, Type::I64, it));
        }
        let ops = self.pick(&[[Binary::SDiv, Binary::SRem], [Binary::UDiv, Binary::URem]]);
        let [row, column] = ops.map(|op| self.b.binary(op, index, width));
        self.observe(row);
        let last = self.b.binary_imm(Binary::Sub, width, 1);
        let is_inside = self.compare(column, last);
        self.if_then(is_inside, |this| this.observe(column));
    }

    /// A strided loop over the input, whose counter may pass where signed or unsigned numbers wrap.
    fn stride_near_wrap(&mut self) {
        let threads = self.program.threads();
        let origin = self.origin_near_wrap(threads);
        let length = self.below(u64::from(3 * threads)) as u32;
        let (start, end) = (
            self.opaque(origin),
            self.opaque(origin.wrapping_add(length)),
        );
        let less = self.pick(&[Compare::SLt, Compare::ULt]);
        let rank = self.b.special(Special::ThreadRank);
        let first = self.b.add(start, rank);
        let [head, after] = [&[Type::I32; 2][..], &[]].map(|params| self.b.add_block(params));
        let no_turns = self.b.i32(0);
        self.b.jump(head, &[first, no_turns]);
        self.b.block = head;
        let (index, turns) = (self.b.param(0), self.b.param(1));
        let offset = self.b.sub(index, start);
        // The longest block makes six turns, which stay within the input as bytes.
        let address = self.indexed(self.environment.input, offset, 1);
        let byte = self
            .b
            .push(Op::Load(Access::plain(1)), Type::I32, &[address]);
        self.observe(byte);
        let next = self.b.binary_imm(Binary::Add, index, threads.into());
        let turns = self.b.binary_imm(Binary::Add, turns, 1);
        let is_below = self.b.compare(less, next, end);
        let has_turns = self.b.compare_imm(Compare::SLt, turns, 6);
        let again = self.b.and(is_below, has_turns);
        self.b.branch(
            again,
            Edge::new(head, &[next, turns]),
            Edge::new(after, &[]),
        );
        self.b.block = after;
    }

    /// The first of some indices, which at times wrap within `span`.
    fn origin_near_wrap(&mut self, span: u32) -> u32 {
        let wrap = self.weighted(&[(4, 1000), (4, 0), (1, 1u32 << 31)]);
        wrap.wrapping_sub(self.pick(&[0, 0, 1, span / 2, span]))
    }

    /// Combines a warp's values by `__shfl_xor_sync` or `__shfl_down_sync`, perhaps in part.
    fn shuffle_ladder(&mut self) {
        let (is_butterfly, op) = (
            self.one_in(2),
            self.pick(&[Binary::Add, Binary::SMax, Binary::Sub]),
        );
        let gaps = self.pick(&[
            &[16, 8, 4, 2, 1][..],
            &[16, 8, 4, 2, 1],
            &[1, 2, 4, 8, 16],
            &[8, 4, 2, 1],
        ]);
        let (members, rank) = (self.b.i32(u32::MAX), self.b.special(Special::ThreadRank));
        let lane = self.b.binary_imm(Binary::And, rank, 31);
        let mut value = self.value(Type::I32);
        for &gap in gaps {
            let source = if is_butterfly {
                self.b.binary_imm(Binary::Xor, lane, gap)
            } else {
                let ahead = self.b.binary_imm(Binary::Add, lane, gap);
                let is_inside = self.b.compare_imm(Compare::SLe, ahead, 31);
                self.b.select(is_inside, ahead, lane)
            };
            let args = [members, value, source];
            let other = self.b.push(Op::Warp(Warp::Shuffle), Type::I32, &args);
            value = self.b.binary(op, value, other);
        }
        if self.one_in(3) {
            self.publish_from_one_thread(value);
        }
        if !is_butterfly {
            let args = [members, value, self.b.i32(0)];
            value = self.b.push(Op::Warp(Warp::Shuffle), Type::I32, &args);
        }
        self.observe(value);
    }

    /// `if (rank == k) out[block] = value`
    fn publish_from_one_thread(&mut self, value: Value) {
        let (array, block) = (self.fresh_words(self.program.blocks()), self.block_rank());
        let target = self.indexed(array, block.value, WORD);
        let (rank, chosen) = (
            self.b.special(Special::ThreadRank),
            self.pick(&[0, 0, 17, 31, 37]),
        );
        let is_chosen = self.b.compare_imm(Compare::Eq, rank, chosen);
        self.if_then(is_chosen, |this| {
            this.b.store(target, value);
        });
    }

    /// Updates words of the thread's own with atomics whose results are unused. It may clear one
    /// first, and read one back. Sums of floats must round as they do one by one.
    fn add_and_look(&mut self) {
        const LENGTH: u32 = 4;
        let (array, row) = self.own_row(LENGTH);
        let is_float = self.program.features.floats && self.one_in(2);
        if self.one_in(2) {
            let index = self.any_index(LENGTH, false);
            let (address, zero) = (self.word_address(array, row, index), self.b.i32(0));
            self.b.store(address, zero);
        }
        for _ in 0..self.pick(&[1, 2, 3]) {
            let index = self.any_index(LENGTH, false);
            let address = self.word_address(array, row, index);
            let (op, ty) = if is_float {
                (self.pick(&[Atomic::FAdd, Atomic::FAddFlushing]), Type::F32)
            } else {
                (
                    self.pick(&[Atomic::Add, Atomic::UMin, Atomic::Xor]),
                    Type::I32,
                )
            };
            let access = Access {
                order: self.pick(&[Order::Relaxed, Order::Acquire, Order::Ordered]),
                ..Access::of(ty)
            };
            let operand = self.value(ty);
            self.b.push(Op::Atomic(op, access), ty, &[address, operand]);
        }
        if self.one_in(2) {
            let index = self.any_index(LENGTH, false);
            let address = self.word_address(array, row, index);
            let value = self.b.load(Type::I32, address);
            self.observe(value);
        }
    }
}

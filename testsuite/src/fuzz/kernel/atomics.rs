//! Atomics and spin locks whose outcome does not depend on the order of threads.

use super::Generator;
use super::memory::Element;
use crate::fuzz::choices::Chooser;
use kcc_ir::*;

/// A row of eight 8-byte counters for each commutative operation at each of three widths.
pub const COUNTERS_SIZE: u64 = 64 * 3 * COMMUTATIVE.len() as u64;
/// Room for a ticket, a sum of tickets, a float, a lock and what it guards, and a counter for
/// compare-and-swap.
pub const ZEROS_SIZE: u64 = 32;

pub const COMMUTATIVE: [Atomic; 8] = [
    Atomic::Add,
    Atomic::And,
    Atomic::Or,
    Atomic::Xor,
    Atomic::UMin,
    Atomic::UMax,
    Atomic::SMin,
    Atomic::SMax,
];

impl Generator<'_, '_> {
    fn atomic_access(&mut self, bytes: u32) -> Access {
        Access {
            order: self.pick(&[Order::Relaxed, Order::Ordered]),
            ..Access::plain(bytes)
        }
    }

    fn narrow(&mut self, value: Value, bytes: u32) -> Value {
        if bytes < 4 {
            self.b
                .binary_imm(Binary::And, value, (1 << (8 * bytes)) - 1)
        } else {
            value
        }
    }

    pub(super) fn combine_atomically(
        &mut self,
        op: Atomic,
        bytes: u32,
        address: Value,
        operand: Value,
    ) -> Value {
        let (access, operand) = (self.atomic_access(bytes), self.narrow(operand, bytes));
        self.b.push(
            Op::Atomic(op, access),
            self.b.ty(operand),
            &[address, operand],
        )
    }

    /// On an element that no other thread touches, so that any operation will do and its result is
    /// certain.
    pub(super) fn any_atomic(&mut self, element: Element, address: Value) {
        let others = [
            Atomic::Exchange,
            Atomic::Nand,
            Atomic::Increment,
            Atomic::Decrement,
        ];
        let ops = [
            &others[..],
            &COMMUTATIVE[..if element.bytes < 4 { 6 } else { 8 }],
        ]
        .concat();
        let operand = self.value(element.ty);
        let old = if self.one_in(5) {
            let (old, miss) = (self.load(element, address), self.condition(false));
            let other = self.b.binary_imm(Binary::Xor, old, 1);
            let args = [
                address,
                self.b.select(miss, other, old),
                self.narrow(operand, element.bytes),
            ];
            let access = self.atomic_access(element.bytes);
            self.b.push(Op::CompareSwap(access), element.ty, &args)
        } else {
            let op = self.pick(&ops);
            self.combine_atomically(op, element.bytes, address, operand)
        };
        self.observe(old);
    }

    /// On memory that the whole grid contends for.
    pub(super) fn atomic(&mut self) {
        let zeros = self.environment.zeros;
        match self.below(6) {
            0..4 => {
                let (width, ty, bytes) = self.pick(&[
                    (0, Type::I32, 4),
                    (0, Type::I32, 4),
                    (1, Type::I64, 8),
                    (2, Type::I32, 2),
                ]);
                let op = self.below(if bytes < 4 { 6 } else { 8 });
                let row = self
                    .b
                    .offset(self.environment.counters, 64 * (3 * op + width));
                let uniform = self.one_in(2);
                let index = self.any_index(8, uniform);
                let (address, operand) = (self.indexed(row, index.value, bytes), self.value(ty));
                self.combine_atomically(COMMUTATIVE[op as usize], bytes, address, operand);
            }
            // Who gets which ticket is open, but each is given out once.
            4 => {
                let (one, sum) = (self.b.i32(1), self.b.offset(zeros, 4));
                let ticket = self.combine_atomically(Atomic::Add, 4, zeros, one);
                let square = self.b.mul(ticket, ticket);
                self.combine_atomically(Atomic::Add, 4, sum, square);
            }
            // Sums of small whole numbers are exact in any order.
            _ => {
                let (term, sum) = (self.any_index(4, false), self.b.offset(zeros, 8));
                let term = self
                    .b
                    .convert(Convert::SignedToFloat, Type::F32, term.value);
                self.combine_atomically(Atomic::FAdd, 4, sum, term);
            }
        }
    }

    /// Adds to a counter of the whole grid, under a spin lock or by retrying a compare-and-swap.
    pub(super) fn polling_loop(&mut self) {
        let [lock, guarded, counter] =
            [12, 16, 20].map(|offset| self.b.offset(self.environment.zeros, offset));
        let (term, rank, locks) = (self.value(Type::I32), self.rank(), self.one_in(2));
        let ordered = Access {
            order: Order::Ordered,
            ..Access::plain(4)
        };
        // Contention takes time with the square of the threads.
        let contends = self.b.compare_imm(Compare::ULt, rank.value, 40);
        self.if_then(contends, |this| {
            let [retry, done] = [(); 2].map(|()| this.b.add_block(&[]));
            this.b.jump(retry, &[]);
            this.b.block = retry;
            let [address, expected, new] = if locks {
                [lock, this.b.i32(0), this.b.i32(1)]
            } else {
                let old = this.b.push(Op::Load(ordered), Type::I32, &[counter]);
                [counter, old, this.b.add(old, term)]
            };
            let found = this.b.push(
                Op::CompareSwap(ordered),
                Type::I32,
                &[address, expected, new],
            );
            let won = this.b.compare(Compare::Eq, found, expected);
            this.branch(won, done, retry);
            this.b.block = done;
            if locks {
                let old = this.b.load(Type::I32, guarded);
                let sum = this.b.add(old, term);
                this.b.store(guarded, sum);
                this.b.push(Op::Fence(Scope::System), Type::VOID, &[]);
                this.b.push(
                    Op::Atomic(Atomic::Exchange, ordered),
                    Type::I32,
                    &[lock, expected],
                );
            }
        });
    }
}

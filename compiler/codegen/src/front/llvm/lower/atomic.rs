//! Atomic updates. Those that our IR lacks become loops of compare-and-swap.

use super::integer::{self, bits_of, from_bits};
use super::memory::Location;
use super::value::{Num, Pieces};
use super::*;
use crate::front::gpu::nvvm;
use crate::front::library::sign::Sign;
use crate::front::llvm::syntax::{Inst, Update};
use crate::ir::{Atomic, Binary, Compare, Edge, Flags, Op, Order, Unary};
use crate::options::Limits;

impl Body<'_, '_> {
    /// As on a GPU, each element of a vector is updated on its own.
    pub(super) fn update_instruction(&mut self, inst: &Inst, update: Update) -> Result<Pieces> {
        let mut target = self.location(inst, inst.ty)?;
        // Clang gives `atomicInc` and `atomicDec` the strongest order, though they release nothing.
        let is_wrapping = matches!(update, Update::Increment | Update::Decrement);
        let is_cuda = self.cx.options.of_source(self.item.unit).limits == Limits::Gpu;
        if inst.flags.contains(syntax::Flags::ACQUIRE) || is_wrapping && is_cuda {
            target.order = Order::Acquire;
        }
        let mut pieces = Pieces::new();
        for (index, operand) in (0..).zip(self.elements(inst.args[1])?) {
            let element = target.at(&mut self.b, index * u64::from(operand.bits() / 8));
            pieces.push(self.update(element, update, &operand)?.low());
        }
        Ok(pieces)
    }

    pub(super) fn compare_exchange(&mut self, inst: &Inst) -> Result<Pieces> {
        let target = self.location(inst, self.type_of(inst.args[1]))?;
        let (expected, new) = (self.scalar(inst.args[1])?, self.scalar(inst.args[2])?);
        let old = self.compare_swap(target, &expected, &new).low();
        Ok(Pieces::from_slice(&[
            old,
            self.b.compare(Compare::Eq, old, expected.low()),
        ]))
    }

    pub(super) fn compare_swap(&mut self, target: Location, expected: &Num, new: &Num) -> Num {
        let op = Op::CompareSwap(target.access(new.bits() / 8));
        Num::new(
            new.kind,
            self.b.push(
                op,
                new.kind.piece_type(),
                &[target.address, expected.low(), new.low()],
            ),
        )
    }

    /// Gives the old value. The operand has 1, 2, 4 or 8 bytes.
    pub(super) fn update(&mut self, target: Location, update: Update, x: &Num) -> Result<Num> {
        let full_width = x.bits() >= 32;
        let (op, operand) = match update {
            Update::Exchange => (Atomic::Exchange, bits_of(&mut self.b, x)),
            Update::Int(Binary::Sub) => {
                let zero = integer::constant(&mut self.b, x.bits(), 0);
                (
                    Atomic::Add,
                    integer::binary(&mut self.b, Binary::Sub, &zero, x),
                )
            }
            Update::Float(Binary::FSub) if full_width => {
                (Atomic::FAdd, self.float_unary(Unary::FNeg, x)?)
            }
            _ => match native(update, x.bits()) {
                Some(op) => (op, x.clone()),
                None => return self.update_by_swapping(target, update, x),
            },
        };
        let access = target.access(x.bits() / 8);
        let old = match op {
            Atomic::FAdd => {
                nvvm::atomic_float_add(&mut self.b, access, target.address, operand.low())
            }
            _ => self.b.push(
                Op::Atomic(op, access),
                operand.kind.piece_type(),
                &[target.address, operand.low()],
            ),
        };
        let old = Num::new(operand.kind, old);
        Ok(if old.kind == x.kind {
            old
        } else {
            from_bits(&mut self.b, x.kind, old)
        })
    }

    fn update_by_swapping(&mut self, target: Location, update: Update, x: &Num) -> Result<Num> {
        let ty = value::Kind::Int(x.bits()).piece_type();
        let first_look = Location {
            order: Order::Relaxed,
            ..target
        }
        .access(x.bits() / 8);
        let seen = self.b.push(Op::Load(first_look), ty, &[target.address]);
        let (attempt, done) = (self.b.add_block(&[ty]), self.b.add_block(&[]));
        self.b.jump(attempt, &[seen]);

        self.b.block = attempt;
        let expected = Num::int(x.bits(), self.b.param(0));
        let old = from_bits(&mut self.b, x.kind, expected.clone());
        let new = match update {
            Update::Float(op) => self.float_binary(op, &old, x, Flags::empty())?,
            Update::Extremum(op) => self.extremum(op, &old, x)?,
            Update::Int(op) => integer::binary(&mut self.b, op, &old, x),
            Update::SubSaturating => {
                integer::saturating(&mut self.b, Binary::Sub, Sign::Unsigned, &old, x)
            }
            Update::SubIfEnough => {
                let (difference, short) =
                    integer::overflowing(&mut self.b, Binary::Sub, Sign::Unsigned, &old, x);
                Num::select(&mut self.b, short, &old, &difference)
            }
            _ => unreachable!("our IR has {update:?}"),
        };
        let new = bits_of(&mut self.b, &new);
        let seen = self.compare_swap(target, &expected, &new).low();
        let swapped = self.b.compare(Compare::Eq, seen, expected.low());
        self.b
            .branch(swapped, Edge::new(done, &[]), Edge::new(attempt, &[seen]));
        self.b.block = done;
        Ok(old)
    }
}

/// Our IR's own form of `update` for an operand of `bits` bits, if it has one.
fn native(update: Update, bits: u32) -> Option<Atomic> {
    let full_width = bits >= 32;
    Some(match update {
        Update::Int(Binary::Add) => Atomic::Add,
        Update::Int(Binary::And) => Atomic::And,
        Update::Int(Binary::Or) => Atomic::Or,
        Update::Int(Binary::Xor) => Atomic::Xor,
        Update::Int(Binary::UMin) => Atomic::UMin,
        Update::Int(Binary::UMax) => Atomic::UMax,
        Update::Nand => Atomic::Nand,
        Update::Increment => Atomic::Increment,
        Update::Decrement => Atomic::Decrement,
        Update::Int(Binary::SMin) if full_width => Atomic::SMin,
        Update::Int(Binary::SMax) if full_width => Atomic::SMax,
        Update::Float(Binary::FAdd) if full_width => Atomic::FAdd,
        Update::Float(Binary::FMin) if full_width => Atomic::FMin,
        Update::Float(Binary::FMax) if full_width => Atomic::FMax,
        _ => return None,
    })
}

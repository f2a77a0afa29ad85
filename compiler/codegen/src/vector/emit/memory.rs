//! Loads and stores for a gang, by the pattern that `plan/access.rs` has found for the address. A
//! stride that is not proved is tested at run time, with a gather or scatter to fall back on.
//!
//! Invariant: an inactive lane never stores, and never reads a page that no active lane touches,
//! except in the frame.

use super::address::Scattered;
use super::{Mask, Widener};
use crate::analysis::Shape;
use crate::ir::*;
use crate::vector::plan::access::{Pattern, is_reversed};
use crate::vector::plan::prefetch::lines_of_gang;

/// One access of a gang: a load of this type, or a store of this value of the region.
#[derive(Clone, Copy)]
pub enum Transfer {
    Load(Type),
    Store(Value),
}

impl Transfer {
    /// The type of its result, if it has one.
    pub fn result_types(self) -> Vec<Type> {
        match self {
            Transfer::Load(ty) => vec![ty],
            Transfer::Store(_) => Vec::new(),
        }
    }
}

impl Widener<'_, '_> {
    pub fn load(&mut self, load: Value, mut access: Access, mask: Mask) -> Option<Value> {
        // Only an active lane shows that the vector lies in the frame.
        access.in_frame &= !self.body.mask_tests.may_lack_lanes(load);
        let address = self.region[load].args[0];
        let ty = self.region.ty(load);
        if let Some(id) = self.body.groups.of(load) {
            // This is the first member to be emitted, since it defines the others.
            self.load_group(id, load, mask);
            self.emitted[load].expand()
        } else if self.shapes.of(load) != Shape::Varying {
            let address = self.scalar(address);
            Some(self.b.push(Op::Load(access), ty, &[address]))
        } else if let Some(window) = self.body.windows.get(&load)
            && access.in_frame
        {
            Some(self.load_window(load, window, access, mask))
        } else if access.order >= Order::Relaxed {
            self.lane_by_lane(load, mask)
        } else {
            Some(self.transfer(
                Transfer::Load(ty.with_lanes(self.lanes)),
                load,
                access,
                mask,
            ))
        }
    }

    pub fn store(&mut self, store: Value, access: Access, mask: Mask) {
        if let Some(id) = self.body.groups.of(store) {
            if self.body.groups.all[id].leader == store {
                self.store_group(id, mask);
            }
        } else if access.order >= Order::Relaxed {
            self.lane_by_lane(store, mask);
        } else if let Some(lane) = self.body.mask_tests.only_lane(store)
            && let &[address, value] = &self.region[store].args[..]
            && self.shapes.is_uniform(address)
            && self.shapes.of(value) == Shape::Varying
            && self.keeps_alignment
        {
            let vector = self.vector(value);
            let args = [self.scalar(address), self.extract(vector, lane)];
            self.b.push(Op::Store(access), Type::VOID, &args);
        } else {
            self.transfer(
                Transfer::Store(self.region[store].args[1]),
                store,
                access,
                mask,
            );
        }
    }

    fn transfer(&mut self, transfer: Transfer, inst: Value, access: Access, mask: Mask) -> Value {
        let address = self.region[inst].args[0];
        if let Some(&pieces) = self.body.piecewise.get(&inst) {
            let at = self.scattered(address, access);
            return self.transfer_pieces(transfer, inst, at, pieces, access, mask);
        }
        let (stride, first, holds, at) = match self.pattern(address, access) {
            Pattern::Strided(stride) | Pattern::UnlessWrapped(stride) => {
                match self.first_address(address, access) {
                    (first, None) => {
                        self.prefetch(inst, first, stride);
                        return self.transfer_strided(transfer, first, stride, access, mask);
                    }
                    (first, Some(holds)) => (stride, first, holds, None),
                }
            }
            pattern => {
                let at = self.scattered(address, access);
                let Pattern::Likely(stride) = pattern else {
                    return self.transfer_scattered(transfer, at, access, mask);
                };
                let Some((first, holds)) = self.test_stride(at, stride, mask) else {
                    return self.transfer_scattered(transfer, at, access, mask);
                };
                (stride, first, holds, Some(at))
            }
        };

        let result = transfer.result_types();
        let regular = self.add_block(&[]);
        let irregular = self.add_block(&[]);
        let after = self.add_block(&result);
        self.b
            .branch(holds, Edge::new(regular, &[]), Edge::new(irregular, &[]));
        self.b.block = regular;
        self.prefetch(inst, first, stride);
        let value = self.transfer_strided(transfer, first, stride, access, mask);
        self.b.jump(after, &[value][..result.len()]);
        self.b.block = irregular;
        self.b.func[irregular].cold |= at.is_none();
        let at = at.unwrap_or_else(|| self.scattered(address, access));
        let value = self.transfer_scattered(transfer, at, access, mask);
        self.b.jump(after, &[value][..result.len()]);
        self.enter(after).pop().unwrap_or(value)
    }

    pub fn prefetch(&mut self, inst: Value, first: Value, stride: i64) {
        for offset in self.body.prefetches.offsets(inst, stride, self.lanes) {
            let address = self.b.offset(first, offset);
            self.b.push(Op::Prefetch, Type::VOID, &[address]);
        }
    }

    /// Emits a prefetch that the region itself asks for, if its lanes are close together.
    pub fn prefetch_lanes(&mut self, address: Value) {
        let access = Access::of(Type::I32);
        if let Pattern::Strided(stride) | Pattern::UnlessWrapped(stride) =
            self.pattern(address, access)
        {
            let (first, _) = self.first_address(address, access);
            for offset in lines_of_gang(stride, self.lanes) {
                let address = self.b.offset(first, offset);
                self.b.push(Op::Prefetch, Type::VOID, &[address]);
            }
        }
    }

    fn transfer_strided(
        &mut self,
        transfer: Transfer,
        first: Value,
        stride: i64,
        access: Access,
        mask: Mask,
    ) -> Value {
        match transfer {
            Transfer::Load(ty) if stride == 0 => {
                let value = self.b.push(Op::Load(access), ty.lane(), &[first]);
                self.splat(value)
            }
            Transfer::Store(value) if stride == 0 => {
                let value = self.last_active(value, mask);
                self.b.push(Op::Store(access), Type::VOID, &[first, value])
            }
            _ if is_reversed(stride, access) => {
                let lowest = self
                    .b
                    .offset(first, (stride * i64::from(self.lanes - 1)) as u64);
                let mask = mask.map(|mask| {
                    let lanes = self.b.bool_to_int(mask);
                    let reversed = self.reverse(lanes);
                    self.b.compare_imm(Compare::Ne, reversed, 0)
                });
                match transfer {
                    Transfer::Load(ty) => {
                        let loaded = self.load_consecutive(ty, lowest, access, mask);
                        self.reverse(loaded)
                    }
                    Transfer::Store(value) => {
                        let value = self.vector(value);
                        let value = self.reverse(value);
                        self.store_consecutive(value, lowest, access, mask)
                    }
                }
            }
            _ if stride != access.bytes.into() => {
                let at = self.strided(first, stride);
                self.transfer_scattered(transfer, at, access, mask)
            }
            Transfer::Load(ty) => self.load_consecutive(ty, first, access, mask),
            Transfer::Store(value) => {
                let value = self.vector(value);
                self.store_consecutive(value, first, access, mask)
            }
        }
    }

    pub fn load_consecutive(
        &mut self,
        ty: Type,
        first: Value,
        access: Access,
        mask: Mask,
    ) -> Value {
        match mask {
            Some(mask) => self.b.push(Op::MaskedLoad(access), ty, &[first, mask]),
            None => self.b.push(Op::Load(access), ty, &[first]),
        }
    }

    pub fn store_consecutive(
        &mut self,
        vector: Value,
        first: Value,
        access: Access,
        mask: Mask,
    ) -> Value {
        match mask {
            Some(mask) => self
                .b
                .push(Op::MaskedStore(access), Type::VOID, &[first, vector, mask]),
            None => self.b.push(Op::Store(access), Type::VOID, &[first, vector]),
        }
    }

    /// A vector of 32-bit lanes, last first.
    fn reverse(&mut self, vector: Value) -> Value {
        let ty = self.b.ty(vector);
        let int = Type::I32.with_lanes(self.lanes);
        let bits = self.bitcast(int, vector);
        let lanes = self
            .b
            .func
            .vector_constant(int, (0..self.lanes.into()).rev());
        let reversed = self.b.push(Op::Permute, int, &[bits, lanes]);
        self.bitcast(ty, reversed)
    }

    pub fn transfer_scattered(
        &mut self,
        transfer: Transfer,
        at: Scattered,
        access: Access,
        mask: Mask,
    ) -> Value {
        let Scattered {
            base,
            indices,
            scale,
        } = at;
        let (op, ty, value) = match transfer {
            Transfer::Load(ty) => (Op::Gather { access, scale }, ty, None),
            Transfer::Store(value) => (
                Op::Scatter { access, scale },
                Type::VOID,
                Some(self.vector(value)),
            ),
        };
        let args: Args = [Some(base), value, Some(indices), mask]
            .into_iter()
            .flatten()
            .collect();
        self.b.push(op, ty, &args)
    }

    /// The value that remains when the active lanes store to one address in order.
    fn last_active(&mut self, value: Value, mask: Mask) -> Value {
        if self.shapes.is_uniform(value) {
            return self.scalar(value);
        }
        let vector = self.vector(value);
        let bits = self.mask_bits(mask);
        let zeros = self.b.unary(Unary::LeadingZeros, bits);
        // The highest set bit is `31 - zeros`.
        let lane = self.b.binary_imm(Binary::Xor, zeros, 31);
        self.b
            .push(Op::Extract, self.region.ty(value), &[vector, lane])
    }
}

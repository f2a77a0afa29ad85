//! Loads and stores of consecutive elements. Those of 1 or 2 bytes lie in 32-bit lanes.
//!
//! ```text
//! x: i32x16 = masked_load p, m     =>     x0 = vmovups{m}{z} [p]              in AVX-512
//!
//!                                         x0 = vmaskmovps m0, [p]             in AVX2
//!                                         x1 = vmaskmovps m1, [p+32]
//! ```

use super::{Parts, Selector};
use crate::back::lower::Address;
use crate::back::vectors::RegisterBytes;
use crate::back::wide::form::Length;
use crate::back::wide::machine::{Inst, InstKind, Reg};
use crate::back::wide::opcodes::*;
use crate::ir::{Access, Op, Type, Value};

/// The access for one part of a vector.
struct PartAccess {
    address: Address,
    mask: Option<Reg>,
}

/// Whether a load has to happen even if its result is unused, and just where it stands.
pub fn has_side_effect(load: Access) -> bool {
    !Op::Load(load).is_plain_load()
}

impl Selector<'_, '_> {
    fn part_accesses(
        &mut self,
        access: Access,
        ty: Type,
        address: Value,
        mask: Option<Value>,
    ) -> Vec<PartAccess> {
        let masks = mask.map(|mask| self.masks_for(mask, ty));
        let start = self.cx.address(address);
        let part_bytes = self.lanes_per_part(ty) * usize::from(access.bytes);
        let mut accesses = Vec::new();
        for part in 0..self.part_count(ty) {
            accesses.push(PartAccess {
                address: start.plus(part * part_bytes),
                mask: masks.as_ref().map(|masks| masks[part]),
            });
        }
        accesses
    }

    /// Inactive lanes become 0.
    pub(super) fn load(
        &mut self,
        access: Access,
        ty: Type,
        address: Value,
        mask: Option<Value>,
    ) -> Parts {
        let opcode = match access.bytes {
            1 => VPMOVZXBD,
            2 => VPMOVZXWD,
            _ => VLOAD.of(ty),
        };
        let kind = if has_side_effect(access) {
            InstKind::Effect
        } else if access.bytes >= 4 && mask.is_none() {
            InstKind::Load
        } else {
            InstKind::Plain
        };
        let length = self.length(ty);
        let mut parts = Parts::new();
        for PartAccess { address, mask } in self.part_accesses(access, ty, address, mask) {
            let inst = match mask {
                None => Inst::unary(opcode, length, address),
                Some(mask) if self.is_avx512() => {
                    Inst::unary(opcode, length, address).with_zeroing_mask(mask)
                }
                Some(mask) => Inst::binary(VMASKLOAD.of(ty), length, mask, address),
            };
            let part = self.define(inst.with_kind(kind));
            if access.bytes == 2 && ty.is_vector() && mask.is_none() && !has_side_effect(access) {
                // This is dead code unless the elements are converted as halves, or stored as they are.
                let packed = Inst::unary(VLOAD_WHOLE, self.packed_length(), address);
                let packed = self.define(packed.with_kind(InstKind::Load));
                self.unit.packed.insert(part, packed);
            }
            parts.push(part);
        }
        parts
    }

    /// The length that holds 16 bits for each lane of a register.
    fn packed_length(&self) -> Length {
        if self.is_avx512() {
            Length::Ymm
        } else {
            Length::Xmm
        }
    }

    pub(super) fn store(
        &mut self,
        access: Access,
        address: Value,
        value: Value,
        mask: Option<Value>,
    ) {
        let ty = self.ty(value);
        let parts = self.parts(value);
        let accesses = self.part_accesses(access, ty, address, mask);
        for (part, PartAccess { address, mask }) in parts.into_iter().zip(accesses) {
            let inst = if access.bytes == 2
                && mask.is_none()
                && let Some(&packed) = self.unit.packed.get(&part)
            {
                Inst::unary(VSTORE_WHOLE, self.packed_length(), packed)
            } else if self.is_avx512() {
                self.avx512_store(access, ty, part, mask)
            } else {
                self.avx2_store(access, ty, part, mask)
            };
            self.store_to(address, inst);
        }
    }

    fn avx512_store(&self, access: Access, ty: Type, part: Reg, mask: Option<Reg>) -> Inst {
        let opcode = match access.bytes {
            1 => VPMOVDB,
            2 => VPMOVDW,
            _ => VSTORE.of(ty),
        };
        Inst {
            mask,
            ..Inst::unary(opcode, self.length(ty), part)
        }
    }

    fn avx2_store(&mut self, access: Access, ty: Type, part: Reg, mask: Option<Reg>) -> Inst {
        match (access.bytes, mask) {
            // The eight elements take up 8 or 16 bytes.
            (1, None) => Inst::unary(VSTORE.scalar.bits64, Length::Xmm, self.pack(part, 1)),
            (2, None) => Inst::unary(VSTORE_WHOLE, Length::Xmm, self.pack(part, 2)),
            (1 | 2, Some(_)) => unreachable!("a masked store of narrow elements is expanded"),
            (_, None) => Inst::unary(VSTORE.of(ty), self.length(ty), part),
            (_, Some(mask)) => Inst::binary(VMASKSTORE.of(ty), Length::Ymm, mask, part),
        }
    }

    /// Truncates the eight lanes of a `ymm` register to `element_bytes` each, and puts them side by
    /// side at its start.
    pub(super) fn pack(&mut self, part: Reg, element_bytes: usize) -> Reg {
        const LANE_BYTES: usize = 4;
        const LANES_IN_HALF: usize = 4;
        let half_bytes = Length::Xmm.bytes();

        // Bytes can move only within a half, so first each half is packed by itself.
        let mut byte_indices = RegisterBytes::new();
        for position in 0..Length::Ymm.bytes() {
            let element = (position % half_bytes) / element_bytes;
            let source = element * LANE_BYTES + position % element_bytes;
            byte_indices.push((source % half_bytes) as u8);
        }
        let byte_indices = self.constant(Length::Ymm, byte_indices);
        let packed_halves = self.emit_binary(VPSHUFB, Length::Ymm, part, byte_indices);

        // The four elements of a half now fill `element_bytes` of its lanes.
        let lane_indices = self.constant_lanes(|lane| {
            let half = (lane / element_bytes) % 2;
            half * LANES_IN_HALF + lane % element_bytes
        });
        self.emit_binary(VPERMD, Length::Ymm, lane_indices, packed_halves)
    }

    pub(super) fn prefetch(&mut self, address: Value) {
        let address = self.cx.address(address);
        // The address is its first operand, as that of a store is.
        self.store_to(address, Inst::nullary(PREFETCH, Length::Xmm));
    }
}

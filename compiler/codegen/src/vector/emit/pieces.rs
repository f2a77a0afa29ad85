//! Emits an access whose lanes fall into pieces (`plan/pieces.rs`), or into a window
//! (`plan/windows.rs`).
//!
//! ```text
//! load base[index]   =>   if all lanes are active, and no piece's indices wrap {
//!                             load each piece at base[the index of its first lane]
//!                         } else {
//!                             gather
//!                         }
//! ```

use super::address::{Scattered, fits_span};
use super::memory::Transfer;
use super::{Mask, Widener};
use crate::analysis::Extension;
use crate::ir::*;
use crate::vector::plan::pieces::Piecewise;
use crate::vector::plan::windows::Window;

/// How many operations deep one lane of an index is computed again in scalar code. That is cheaper
/// than to compute the whole vector and extract the lane.
const SCALAR_DEPTH: u32 = 7;

impl Widener<'_, '_> {
    pub fn transfer_pieces(
        &mut self,
        transfer: Transfer,
        inst: Value,
        at: Scattered,
        pieces: Piecewise,
        access: Access,
        mask: Mask,
    ) -> Value {
        let has_short_indices = self.b.ty(at.indices).lane() == Type::I32;
        let mut holds = match mask {
            Some(mask) => self.all(mask),
            None => self.b.bool(true),
        };
        let mut firsts = Args::new();
        for first_lane in (0..self.lanes).step_by(pieces.lanes.into()) {
            let first = self.lane_of(at.indices, first_lane, SCALAR_DEPTH);
            firsts.push(first);
            if pieces.is_proved {
                continue;
            }
            let span = i64::from(access.bytes) * i64::from(pieces.lanes - 1) / i64::from(at.scale);
            let fits = if has_short_indices {
                fits_span(self.b, first, span, Extension::Sign)
            } else {
                self.has_span(at, first, first_lane + pieces.lanes - 1, span)
            };
            holds = self.b.and(holds, fits);
        }

        let result_types = transfer.result_types();
        let regular = self.add_block(&[]);
        let irregular = self.add_block(&[]);
        let after = self.add_block(&result_types);
        self.b.func[irregular].cold |= mask.is_none();
        self.b
            .branch(holds, Edge::new(regular, &[]), Edge::new(irregular, &[]));
        self.b.block = regular;
        let prefetches = &self.body.prefetches;
        if pieces.is_consecutive
            && let Some(offset) = prefetches.offset_for_pieces(inst, access.bytes, pieces.lanes)
        {
            for &first in &firsts {
                let start = self.element_address(at.base, first, at.scale);
                let ahead = self.b.offset(start, offset);
                self.b.push(Op::Prefetch, Type::VOID, &[ahead]);
            }
        }
        let value = match transfer {
            Transfer::Load(ty) if pieces.is_consecutive => {
                self.gather_runs(ty, at, &firsts, access)
            }
            Transfer::Load(ty) => self.broadcast_pieces(ty, at, &firsts, access),
            Transfer::Store(value) => {
                let vector = self.vector(value);
                self.scatter_runs(vector, at, &firsts, access)
            }
        };
        self.b.jump(after, &[value][..result_types.len()]);
        self.b.block = irregular;
        let value = self.transfer_scattered(transfer, at, access, mask);
        self.b.jump(after, &[value][..result_types.len()]);
        self.enter(after).pop().unwrap_or(value)
    }

    /// Needs: some lane is active, which shows that the window lies in the frame.
    pub fn load_window(
        &mut self,
        load: Value,
        window: &Window,
        access: Access,
        mask: Mask,
    ) -> Value {
        let at = self.scattered(self.region[load].args[0], access);
        let index = self.lane_of(at.indices, 0, SCALAR_DEPTH);
        let mut first = self.element_address(at.base, index, at.scale);
        if mask.is_some() {
            first = self.within_frame(first);
        }
        let last = *window.elements.iter().max().expect("a gang has lanes");
        let mut vectors = Vec::new();
        for element in (0..=last).step_by(self.lanes.into()) {
            let offset = i64::from(window.start) + (element * size_of::<u32>()) as i64;
            let address = self.b.offset(first, offset as u64);
            vectors.push(
                self.b
                    .push(Op::Load(access), self.word_vector(), &[address]),
            );
        }
        let picked = self.pick(&vectors, |lane| window.elements[lane]);
        self.bitcast(self.region.ty(load).with_lanes(self.lanes), picked)
    }

    /// Tests that the 64-bit index in `last_lane` is `span` past `first`. A 32-bit term that wraps
    /// in between moves it by gigabytes.
    fn has_span(&mut self, at: Scattered, first: Value, last_lane: u8, span: i64) -> Value {
        let last = self.lane_of(at.indices, last_lane, SCALAR_DEPTH);
        let distance = self.b.sub(last, first);
        self.b.compare_imm(Compare::Eq, distance, span as u64)
    }

    /// Loads a run of consecutive elements from each of the scalar `indices`.
    pub fn gather_runs(
        &mut self,
        ty: Type,
        Scattered { base, scale, .. }: Scattered,
        indices: &[Value],
        access: Access,
    ) -> Value {
        let args = [&[base], indices].concat();
        self.b.push(Op::GatherRuns { access, scale }, ty, &args)
    }

    /// Stores a run of `vector` at each of the scalar `indices`.
    pub fn scatter_runs(
        &mut self,
        vector: Value,
        Scattered { base, scale, .. }: Scattered,
        indices: &[Value],
        access: Access,
    ) -> Value {
        let args = [&[base, vector], indices].concat();
        let op = Op::ScatterRuns { access, scale };
        self.b.push(op, Type::VOID, &args)
    }

    fn broadcast_pieces(
        &mut self,
        ty: Type,
        at: Scattered,
        indices: &[Value],
        access: Access,
    ) -> Value {
        let mut splats = Vec::new();
        for &index in indices {
            let address = self.element_address(at.base, index, at.scale);
            let element = self.b.push(Op::Load(access), ty.lane(), &[address]);
            let splat = self.splat(element);
            splats.push(self.as_integers(splat));
        }
        let lanes = usize::from(self.lanes);
        let piece_lanes = lanes / indices.len();
        let words = self.pick(&splats, |lane| lane / piece_lanes * lanes + lane);
        self.bitcast(ty, words)
    }

    /// One lane of a vector of the output, following at most `depth` operations.
    fn lane_of(&mut self, vector: Value, lane: u8, depth: u32) -> Value {
        let Inst { op, ty, args, .. } = self.b.func[vector].clone();
        if let Some(bits) = self.b.func.const_lane(vector, lane.into()) {
            return self.b.constant(ty.lane(), bits);
        }
        let is_index_arithmetic = matches!(op, Op::Binary(_) | Op::Convert(_))
            && args.iter().all(|&arg| self.b.ty(arg).is_int())
            && ty.is_int();
        if op == Op::Splat {
            args[0]
        } else if is_index_arithmetic && depth > 0 {
            let scalar = |&arg: &Value| self.lane_of(arg, lane, depth - 1);
            let scalars: Args = args.iter().map(scalar).collect();
            let flags = self.b.func[vector].flags;
            self.b.push_flagged(op, ty.lane(), &scalars, flags)
        } else {
            self.extract(vector, lane)
        }
    }
}

//! Permutations of 32-bit lanes, across all parts of a vector.
//!
//! AVX-512 permutes two registers at once. AVX2 permutes each, and blends the results:
//!
//! ```text
//! r = permute x, i     =>     a  = vpermd i0, x0
//!                             b  = vpermd i0, x1
//!                             r0 = vblendvps a, b, i0 << 28       and the same for i1
//! ```

use super::lanes::shuffle_of;
use super::{Parts, Selector};
use crate::back::vectors::picked_words;
use crate::back::wide::form::Length;
use crate::back::wide::machine::{Inst, Reg};
use crate::back::wide::opcodes::{VBLENDV, VPBLENDD, VPERMD, VPERMI2D, VPSHUFD, VPSLL, VSHUFPS};
use crate::ir::Value;

/// A lane of one of several registers.
#[derive(Clone, Copy)]
pub struct SourceLane {
    /// An index among the sources.
    pub source: usize,
    pub lane: usize,
}

impl Selector<'_, '_> {
    pub(super) fn permute(&mut self, vector: Value, indices: Value) -> Parts {
        let func = self.cx.func;
        if func.const_lane(indices, 0).is_none() {
            let sources = self.parts(vector);
            return self.for_each_part([indices], |s, [indices]| {
                s.permute_by_register(&sources, indices)
            });
        }

        self.pick(&[vector], indices)
    }

    /// Needs constant `indices`.
    pub(super) fn pick(&mut self, vectors: &[Value], indices: Value) -> Parts {
        let func = self.cx.func;
        let mut sources = Parts::new();
        for &vector in vectors {
            sources.extend(self.parts(vector));
        }
        let per_part = self.register_lanes();
        let mut wanted = Vec::new();
        for index in picked_words(func, vectors, indices) {
            wanted.push(SourceLane {
                source: index / per_part,
                lane: index % per_part,
            });
        }
        let mut results = Parts::new();
        for lanes_of_part in wanted.chunks(per_part) {
            results.push(self.pick_lanes(&sources, lanes_of_part));
        }
        results
    }

    /// Picks among the lanes of `low` and then those of `high`. Only AVX-512 has this.
    pub(super) fn permute_two(&mut self, indices: Reg, [low, high]: [Reg; 2]) -> Reg {
        self.define(Inst::binary(VPERMI2D, self.full, low, high).with_tied(indices))
    }

    /// Picks among the lanes of all sources, whose number is a power of two.
    fn permute_by_register(&mut self, sources: &[Reg], indices: Reg) -> Reg {
        match *sources {
            [only] => self.emit_binary(VPERMD, self.full, indices, only),
            [low, high] if self.is_avx512() => self.permute_two(indices, [low, high]),
            _ => {
                let (low, high) = sources.split_at(sources.len() / 2);
                let from_low = self.permute_by_register(low, indices);
                let from_high = self.permute_by_register(high, indices);
                // The top bit of an index tells the halves apart, and a blend looks at bit 31.
                let index_bits = (sources.len() * self.register_lanes()).ilog2();
                let is_high = self.shift(VPSLL.bits32, indices, (32 - index_bits) as u8);
                let blend = Inst::binary(VBLENDV.bits32, Length::Ymm, from_low, from_high);
                self.define(blend.with_mask(is_high))
            }
        }
    }

    /// A register whose lane `i` is `wanted[i]`.
    pub(super) fn pick_lanes(&mut self, sources: &[Reg], wanted: &[SourceLane]) -> Reg {
        if let Some(shuffled) = self.shuffle_two(sources, wanted) {
            return shuffled;
        }
        let mut used: Vec<usize> = wanted.iter().map(|from| from.source).collect();
        used.sort_unstable();
        used.dedup();
        if self.is_avx512() && used.len() > 1 {
            return self.pick_by_two_source_permutes(sources, &used, wanted);
        }

        let mut result = self.move_into_place(sources, used[0], wanted);
        for &source in &used[1..] {
            let moved = self.move_into_place(sources, source, wanted);
            let mut taken = 0;
            for (lane, from) in wanted.iter().enumerate() {
                taken |= u8::from(from.source == source) << lane;
            }
            result = self
                .define(Inst::binary(VPBLENDD, Length::Ymm, result, moved).with_immediate(taken));
        }
        result
    }

    /// One shuffle, if each 128 bits take the same two lanes of one source and then two of another.
    fn shuffle_two(&mut self, sources: &[Reg], wanted: &[SourceLane]) -> Option<Reg> {
        let [first, second] = [wanted[0].source, wanted[2].source];
        let fits = wanted.iter().enumerate().all(|(lane, from)| {
            from.source == wanted[lane & 2].source && stays_in_128_bits(wanted, lane)
        });
        (fits && first != second).then(|| {
            let shuffle = Inst::binary(VSHUFPS, self.full, sources[first], sources[second]);
            self.define(shuffle.with_immediate(first_four(wanted)))
        })
    }

    /// A register that is right in those lanes that come from `sources[source]`.
    fn move_into_place(&mut self, sources: &[Reg], source: usize, wanted: &[SourceLane]) -> Reg {
        let mut lanes = wanted.iter().enumerate();
        if lanes.all(|(lane, from)| from.source != source || from.lane == lane) {
            return sources[source];
        }
        // A shuffle within each 128 bits is quicker, and needs no constant.
        if (0..wanted.len()).all(|lane| stays_in_128_bits(wanted, lane)) {
            let order = first_four(wanted);
            return self
                .define(Inst::unary(VPSHUFD, self.full, sources[source]).with_immediate(order));
        }
        let indices = self.constant_lanes(|lane| wanted[lane].lane);
        self.emit_binary(VPERMD, self.full, indices, sources[source])
    }

    /// Starts with the first of the `used` sources, and brings in one more at each step.
    fn pick_by_two_source_permutes(
        &mut self,
        sources: &[Reg],
        used: &[usize],
        wanted: &[SourceLane],
    ) -> Reg {
        let first_of_second_input = self.register_lanes();
        let mut result = sources[used[0]];
        for &source in &used[1..] {
            let indices = self.constant_lanes(|lane| {
                let from = wanted[lane];
                if from.source == source {
                    first_of_second_input + from.lane
                } else if source == used[1] {
                    // The first step also moves the lanes of the first source into place.
                    from.lane
                } else {
                    lane
                }
            });
            result = self.permute_two(indices, [result, sources[source]]);
        }
        result
    }
}

/// Whether `lane` comes from its own 128 bits, and from the same place there as in the first 128.
fn stays_in_128_bits(wanted: &[SourceLane], lane: usize) -> bool {
    wanted[lane].lane == lane / 4 * 4 + wanted[lane % 4].lane % 4
}

/// The immediate of a shuffle that moves the first four lanes as wanted.
fn first_four(wanted: &[SourceLane]) -> u8 {
    shuffle_of([0, 1, 2, 3].map(|lane| wanted[lane].lane as u8))
}

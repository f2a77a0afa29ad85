//! Chooses the accesses that also prefetch for the blocks that come next.
//!
//! ```text
//! load a[i]   =>   prefetch a[i + distance]; load a[i]
//! ```
//!
//! A worker runs neighbouring blocks in order, and they access neighbouring memory. Hardware
//! prefetchers follow that badly: a tile is dozens of short streams, and some do not learn from
//! masked accesses at all.
//!
//! Needs: nothing, since a prefetch cannot fault.

use crate::analysis::{Control, Loop, Shapes, split_offset};
use crate::ir::*;
use crate::target::{CACHE_LINE, Tuning};
use crate::vector::LikelyRows;
use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

/// The largest stride, in bytes, of an access that prefetches: that of a `float4`. A gang needs
/// more prefetches as the stride grows.
const MAX_STRIDE: u64 = 16;

/// How much further ahead an access in a divergent loop prefetches. Such a loop usually strides by
/// a whole block, so the usual distance would be only an iteration or two.
const STRIDED_LOOP_FACTOR: u64 = 8;

/// With at most this many instructions, the CPU reaches the loads of several later gangs while it
/// waits for those of one.
const MAX_STREAMING_BODY: usize = 64;

#[derive(Default)]
pub struct Prefetches {
    /// How many elements ahead each access prefetches, or 0.
    distances: SecondaryMap<Value, u64>,
    /// The same for an access in pieces. Those are the rows of a tile, whatever the block's shape.
    piece_distance: u64,
}

impl Prefetches {
    /// Chooses the first access to each cache line of global memory, except in loops that seem to
    /// work from the cache.
    pub fn choose(
        func: &Function,
        control: &Control,
        shapes: &Shapes,
        rows: LikelyRows,
        tuning: &Tuning,
    ) -> Self {
        let distance = match rows {
            LikelyRows::One | LikelyRows::Whole if only_streams(func, control, shapes) => {
                return Prefetches::default();
            }
            LikelyRows::One | LikelyRows::Whole => tuning.prefetch_flat,
            LikelyRows::Long | LikelyRows::Short => tuning.prefetch_tiled,
        };
        let mut is_cached = SecondaryMap::new();
        for (id, data) in &control.loops.all {
            is_cached[id] = works_from_cache(func, shapes, data);
        }
        let mut distances = SecondaryMap::new();
        let mut seen_lines = FxHashSet::default();
        for &block in &control.cfg.order {
            let distance = match control.loops.innermost(block) {
                Some(id) if is_cached[id] => continue,
                Some(id) if shapes.diverges(control.loops.all[id].latches[0]) => {
                    STRIDED_LOOP_FACTOR * distance
                }
                _ => distance,
            };
            for &inst in &func[block].insts {
                if let Op::Load(access) | Op::Store(access) = func[inst].op
                    && !access.in_frame
                {
                    let (base, offset) = split_offset(func, func[inst].args[0]);
                    let is_new_line = seen_lines.insert((base, offset / CACHE_LINE as i64));
                    if is_new_line {
                        distances[inst] = distance;
                    }
                }
            }
        }
        if rows == LikelyRows::One {
            skip_own_tile(func, &mut distances);
        }
        Prefetches {
            distances,
            piece_distance: tuning.prefetch_tiled,
        }
    }

    /// What to prefetch when the `lanes` of `access` lie `stride` bytes apart, as offsets from lane
    /// 0's address: one for each cache line that a later gang will touch.
    pub fn offsets(&self, access: Value, stride: i64, lanes: u8) -> Vec<u64> {
        let distance = self.distances[access];
        let lines = lines_of_gang(stride, lanes).filter(|_| distance != 0);
        lines.map(|line| distance * stride as u64 + line).collect()
    }

    /// What to prefetch for each piece of `access`, which has `lanes` elements of `bytes` each, as an
    /// offset from its start. Short pieces are too many for that.
    pub fn offset_for_pieces(&self, access: Value, bytes: u8, lanes: u8) -> Option<u64> {
        let is_long = 2 * u64::from(bytes) * u64::from(lanes) >= CACHE_LINE;
        (is_long && self.distances[access] != 0).then_some(self.piece_distance * u64::from(bytes))
    }
}

/// The offset of each cache line that `lanes` touch which lie `stride` bytes apart, unless they
/// touch too many to prefetch.
pub fn lines_of_gang(stride: i64, lanes: u8) -> impl Iterator<Item = u64> {
    let stride = u64::try_from(stride).ok().filter(|&it| it <= MAX_STRIDE);
    (0..stride.unwrap_or(0) * u64::from(lanes)).step_by(CACHE_LINE as usize)
}

/// Where each thread accesses several parts of its block's tile, the next block's data starts only
/// after the last of them.
fn skip_own_tile(func: &Function, distances: &mut SecondaryMap<Value, u64>) {
    /// Accesses that are further apart are taken for different rows or arrays.
    const MAX_TILE: u64 = 32 << 10;
    let mut accesses = Vec::new();
    let mut extents = FxHashMap::default();
    for (inst, _) in distances.iter().filter(|&(_, &distance)| distance != 0) {
        let (base, offset) = split_offset(func, func[inst].args[0]);
        let (low, high) = extents.entry(base).or_insert((offset, offset));
        (*low, *high) = (offset.min(*low), offset.max(*high));
        accesses.push((inst, base));
    }
    for (inst, base) in accesses {
        let (low, high) = extents[&base];
        if let (Some(access), span @ ..MAX_TILE) = (func[inst].op.access(), high.abs_diff(low)) {
            distances[inst] += span / u64::from(access.bytes);
        }
    }
}

/// Whether the thread loop is a short loop over arrays, with no masks and nothing in the frame. The
/// hardware follows that well, and prefetches would only take the place of loads.
fn only_streams(func: &Function, control: &Control, shapes: &Shapes) -> bool {
    let is_plain = |inst: Value| match func[inst].op {
        Op::Load(access) | Op::Store(access) => !access.in_frame,
        op => op.is_pure(),
    };
    control.loops.all.is_empty()
        && func.insts().count() <= MAX_STREAMING_BODY
        && func.insts().all(is_plain)
        && !control.cfg.order.iter().any(|&it| shapes.diverges(it))
}

/// A uniform loop that only reads usually computes on data that is in the cache already.
fn works_from_cache(func: &Function, shapes: &Shapes, data: &Loop) -> bool {
    let mut insts = data.blocks.iter().flat_map(|&block| &func[block].insts);
    let writes = insts.any(|&inst| matches!(func[inst].op, Op::Store(_) | Op::Atomic(..)));
    !writes && !shapes.diverges(data.latches[0])
}

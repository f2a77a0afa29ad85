//! Finds addresses for allocations.
//!
//! Small ones are cut from slabs, and reused by size class. Large ones have a mapping each, and the latest few that
//! were freed are kept, because programs allocate temporaries in loops and fresh pages are slow. Both are padded, since
//! a GPU lets kernels read a little outside their arrays, and both lie on huge pages.

use std::collections::BTreeMap;

use crate::sys::Mapping;

const ALIGN: usize = 256;
/// Readable bytes on each side of a slab or a large allocation.
const PADDING: usize = 256 << 10;
const HUGE_PAGE: usize = 2 << 20;
const LARGE: usize = 1 << 20;
const SLAB: usize = 16 << 20;
/// Arrays of one size are usually walked in step. Starting each this much further into its page keeps them out of
/// each other's cache sets.
const STAGGER: usize = 37 * ALIGN;
const STAGGER_STEPS: usize = 16;
const KEPT_COUNT: usize = 8;
const KEPT_BYTES: usize = 512 << 20;

pub(super) struct Heap {
    /// What is left of the current slab. Slabs are never unmapped.
    slab: std::ops::Range<usize>,
    /// Freed small allocations, by size class.
    small: BTreeMap<usize, Vec<usize>>,
    large: BTreeMap<usize, Mapping>,
    /// Freed large allocations, oldest first, each with its size class.
    kept: Vec<(usize, usize, Mapping)>,
    stagger: usize,
}

/// Rounds up by at most an eighth.
fn size_class(size: usize) -> usize {
    size.max(1).next_multiple_of((size.next_power_of_two() / 16).max(ALIGN))
}

/// How many bytes on each side of an allocation belong to nothing else, if it was made `apart`.
pub(crate) fn margin(size: usize) -> usize {
    if size_class(size) < LARGE { size_class(size) } else { PADDING }
}

/// Maps `size` bytes that start at a huge page, with padding around them.
fn map_padded(size: usize) -> Option<(usize, Mapping)> {
    let size = size.next_multiple_of(HUGE_PAGE);
    let mapping = Mapping::dense(size + HUGE_PAGE + 2 * PADDING)?;
    let base = mapping.start().expose_provenance();
    let start = (base + PADDING).next_multiple_of(HUGE_PAGE);
    mapping.prefer_huge_pages(start - base..start - base + size);
    Some((start, mapping))
}

impl Heap {
    pub(super) const fn new() -> Heap {
        Heap { slab: 0..0, small: BTreeMap::new(), large: BTreeMap::new(), kept: Vec::new(), stagger: 0 }
    }

    /// With `apart`, an index that is wrong by less than the size does not reach a neighbour.
    pub(super) fn allocate(&mut self, size: usize, apart: bool) -> Option<*mut u8> {
        let class = size_class(size);
        let start = if class < LARGE { self.allocate_small(class, apart) } else { self.allocate_large(class) };
        start.map(std::ptr::with_exposed_provenance_mut)
    }

    fn allocate_small(&mut self, class: usize, apart: bool) -> Option<usize> {
        if let Some(start) = self.small.get_mut(&class).and_then(Vec::pop) {
            return Some(start);
        }
        let gap = match class {
            _ if apart => class,
            ..4096 => 0,
            _ => STAGGER % 4096,
        };
        if self.slab.len() < class + 2 * gap {
            let (start, mapping) = map_padded(SLAB)?;
            std::mem::forget(mapping);
            self.slab = start..start + SLAB;
        }
        let start = self.slab.start + if apart { gap } else { 0 };
        self.slab.start = start + class + gap;
        Some(start)
    }

    fn allocate_large(&mut self, class: usize) -> Option<usize> {
        let (start, mapping) = match self.kept.iter().rposition(|&(kept, ..)| kept == class) {
            Some(index) => {
                let (_, start, mapping) = self.kept.remove(index);
                (start, mapping)
            }
            None => {
                self.stagger = (self.stagger + 1) % STAGGER_STEPS;
                let offset = self.stagger * STAGGER;
                let (start, mapping) = map_padded(offset + class).or_else(|| {
                    self.kept.clear();
                    map_padded(offset + class)
                })?;
                (start + offset, mapping)
            }
        };
        self.large.insert(start, mapping);
        Some(start)
    }

    pub(super) fn free(&mut self, start: usize, size: usize) {
        let class = size_class(size);
        let Some(mapping) = self.large.remove(&start) else {
            return self.small.entry(class).or_default().push(start);
        };
        self.kept.push((class, start, mapping));
        while self.kept.len() > KEPT_COUNT || self.kept.iter().map(|&(class, ..)| class).sum::<usize>() > KEPT_BYTES {
            self.kept.remove(0);
        }
    }

    /// Frees an allocation whose addresses must never be handed out again.
    pub(super) fn retire(&mut self, start: usize) {
        if let Some(mapping) = self.large.get(&start) {
            mapping.discard();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn allocations_are_aligned_apart_and_padded() {
        let mut heap = Heap::new();
        let sizes = [1, 255, 257, 4096, 70_000, LARGE - 1, LARGE, 3 << 20].repeat(12);
        let mut spans: Vec<_> = sizes.iter().map(|&size| (heap.allocate(size, false).unwrap(), size)).collect();
        spans.sort();
        assert!(spans.windows(2).all(|pair| pair[0].0.addr() + pair[0].1 <= pair[1].0.addr()));
        for (start, size) in spans {
            assert_eq!(start.addr() % ALIGN, 0);
            // SAFETY: both addresses are in the padding, or in a neighbour that nothing writes.
            let outside =
                unsafe { [start.sub(PADDING).read_volatile(), start.add(size + PADDING - 1).read_volatile()] };
            assert_eq!(outside, [0, 0]);
        }
    }

    #[test]
    fn large_arrays_start_in_different_cache_sets() {
        let mut heap = Heap::new();
        let sets: std::collections::BTreeSet<_> =
            (0..8).map(|_| heap.allocate(4 << 20, false).unwrap().addr() % 4096).collect();
        assert_eq!(sets.len(), 8);
    }

    #[test]
    fn freed_memory_is_reused() {
        let mut heap = Heap::new();
        for size in [1000, 5 << 20] {
            let first = heap.allocate(size, false).unwrap();
            heap.free(first.addr(), size);
            assert_eq!(heap.allocate(size, false), Some(first));
        }
    }
}

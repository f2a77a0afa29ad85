//! Finds addresses for allocations.
//!
//! Small ones are cut from slabs, and large ones have a mapping each. Both are padded, since a GPU
//! lets kernels read a little outside their arrays, and both lie on huge pages.
//!
//! Programs allocate temporaries in loops and fresh pages are slow, so some freed memory stays
//! resident. At first that is little. It grows only when the program asks again for memory that has
//! just gone back to the system.

use std::collections::{BTreeMap, VecDeque};

use super::padded::{PADDING, Padded};
use super::slabs::Slabs;
use super::{MOST_SPARE, SPARE_AT_FIRST};

pub(crate) const ALIGN: usize = 256;
const LARGE: usize = 1 << 20;
/// Arrays of one size are usually walked in step. Starting each this much further into its page
/// keeps them out of each other's cache sets.
const STAGGER: usize = 37 * ALIGN;
const STAGGER_STEPS: usize = 16;
/// How many freed large allocations are kept, and how many that were not kept are remembered.
const KEPT_COUNT: usize = 8;
/// A large allocation that has been freed.
struct Kept {
    class: usize,
    memory: Padded,
}

pub(super) struct Heap {
    small: Slabs,
    /// The large allocations that are in use, by their start.
    large: BTreeMap<usize, Padded>,
    /// Oldest first.
    kept: VecDeque<Kept>,
    kept_bytes: usize,
    /// How many bytes may be kept.
    allowance: usize,
    /// The size classes of the latest large allocations that were unmapped.
    given_up: VecDeque<usize>,
    stagger: usize,
    /// The starts of the large allocations that have been retired, oldest first.
    retired: VecDeque<usize>,
}

/// Rounds up by at most an eighth.
pub(crate) fn size_class(size: usize) -> usize {
    size.max(1)
        .next_multiple_of((size.next_power_of_two() / 16).max(ALIGN))
}

/// How many bytes on each side of an allocation belong to nothing else, if it was made `apart`.
pub(crate) fn margin(size: usize) -> usize {
    if size_class(size) < LARGE {
        size_class(size)
    } else {
        PADDING
    }
}

/// What a small allocation takes from its slab.
fn footprint(class: usize) -> usize {
    const PAGE: usize = 4096;
    if class < PAGE {
        class
    } else {
        class + STAGGER % PAGE
    }
}

impl Heap {
    pub(super) const fn new() -> Heap {
        Heap {
            small: Slabs::new(),
            large: BTreeMap::new(),
            kept: VecDeque::new(),
            kept_bytes: 0,
            allowance: SPARE_AT_FIRST,
            given_up: VecDeque::new(),
            stagger: 0,
            retired: VecDeque::new(),
        }
    }

    /// With `apart`, an index that is wrong by less than the size does not reach a neighbour. Such
    /// an allocation is never passed to [`Heap::free`].
    pub(super) fn allocate(&mut self, size: usize, apart: bool) -> Option<*mut u8> {
        let class = size_class(size);
        let start = match class {
            LARGE.. => self.allocate_large(class)?,
            _ if apart => self.small.allocate(3 * class)? + class,
            _ => self.small.allocate(footprint(class))?,
        };
        Some(std::ptr::with_exposed_provenance_mut(start))
    }

    fn allocate_large(&mut self, class: usize) -> Option<usize> {
        let memory = match self.kept.iter().rposition(|kept| kept.class == class) {
            Some(index) => {
                self.kept_bytes -= class;
                self.kept.remove(index)?.memory
            }
            None => self.map_large(class)?,
        };
        let start = memory.start;
        self.large.insert(start, memory);
        Some(start)
    }

    fn map_large(&mut self, class: usize) -> Option<Padded> {
        if let Some(index) = self.given_up.iter().position(|&given_up| given_up == class) {
            self.given_up.remove(index);
            self.allowance = MOST_SPARE.min(self.allowance + class);
        }
        self.stagger = (self.stagger + 1) % STAGGER_STEPS;
        let offset = self.stagger * STAGGER;
        let mut memory = Padded::new(offset + class).or_else(|| {
            self.trim();
            Padded::new(offset + class)
        })?;
        memory.start += offset;
        Some(memory)
    }

    pub(super) fn free(&mut self, start: usize, size: usize) {
        let class = size_class(size);
        let Some(memory) = self.large.remove(&start) else {
            return self.small.free(start, footprint(class));
        };
        if class > self.allowance {
            return self.note_given_up(class);
        }
        self.kept.push_back(Kept { class, memory });
        self.kept_bytes += class;
        while (self.kept.len() > KEPT_COUNT || self.kept_bytes > self.allowance)
            && let Some(oldest) = self.kept.pop_front()
        {
            self.kept_bytes -= oldest.class;
            self.note_given_up(oldest.class);
        }
    }

    fn note_given_up(&mut self, class: usize) {
        self.given_up.push_front(class);
        self.given_up.truncate(KEPT_COUNT);
    }

    /// Gives an allocation's pages back to the system. Its addresses stay taken, and readable.
    pub(super) fn discard(&self, start: usize, size: usize) {
        match self.large.get(&start) {
            Some(memory) => memory.mapping.discard(),
            None => self.small.discard(start..start + size),
        }
    }

    /// Frees an allocation whose addresses must not be handed out again, so that a late access can
    /// be told from any other. Returns the start of an earlier one for which that no longer holds.
    pub(super) fn retire(&mut self, start: usize, size: usize, apart: bool) -> Option<usize> {
        /// Each takes several of the 65,530 mappings that Linux allows a process by default.
        const MOST_RETIRED: usize = 1024;
        let class = size_class(size);
        match class {
            LARGE.. => {
                self.discard(start, size);
                self.retired.push_back(start);
            }
            _ if apart => self.small.retire(start - class..start + 2 * class),
            _ => self.small.retire(start..start + footprint(class)),
        }
        let is_full = self.retired.len() > MOST_RETIRED;
        let oldest = self.retired.pop_front_if(|_| is_full)?;
        self.large.remove(&oldest);
        Some(oldest)
    }

    /// The bytes that are free and may be resident.
    pub(super) fn spare(&self) -> usize {
        self.kept_bytes + self.small.spare()
    }

    /// Gives back all that is free, and forgets what the program's habits were.
    pub(super) fn trim(&mut self) {
        self.small.trim();
        self.kept.clear();
        self.kept_bytes = 0;
        self.allowance = SPARE_AT_FIRST;
        self.given_up.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn allocations_are_aligned_apart_and_padded() {
        let mut heap = Heap::new();
        let sizes = [1, 255, 257, 4096, 70_000, LARGE - 1, LARGE, 3 << 20].repeat(12);
        let mut spans: Vec<_> = sizes
            .iter()
            .map(|&size| (heap.allocate(size, false).unwrap(), size))
            .collect();
        spans.sort();
        assert!(
            spans
                .windows(2)
                .all(|pair| pair[0].0.addr() + pair[0].1 <= pair[1].0.addr())
        );
        for (start, size) in spans {
            assert_eq!(start.addr() % ALIGN, 0);
            // SAFETY: both addresses are in the padding, or in a neighbour that nothing writes.
            let outside = unsafe {
                [
                    start.sub(PADDING).read_volatile(),
                    start.add(size + PADDING - 1).read_volatile(),
                ]
            };
            assert_eq!(outside, [0, 0]);
        }
    }

    #[test]
    fn large_arrays_start_in_different_cache_sets() {
        let mut heap = Heap::new();
        let sets: std::collections::BTreeSet<_> = (0..8)
            .map(|_| heap.allocate(4 << 20, false).unwrap().addr() % 4096)
            .collect();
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

    #[test]
    fn much_freed_memory_is_kept_only_for_a_program_that_comes_back_for_it() {
        for (size, count) in [(256 << 20, 1), (512 << 10, 160)] {
            let mut heap = Heap::new();
            let mut spare_after_round = || {
                let starts: Vec<_> = (0..count)
                    .map(|_| heap.allocate(size, false).unwrap())
                    .collect();
                starts
                    .into_iter()
                    .for_each(|start| heap.free(start.addr(), size));
                heap.spare()
            };
            assert!(spare_after_round() < 2 * SPARE_AT_FIRST);
            spare_after_round();
            assert!(spare_after_round() >= size * count);
        }
    }
}

//! Memory for `malloc` in device code.
//!
//! The C library keeps its bookkeeping between allocations, so a kernel that overran one would end
//! the process at some later `free`. Here nothing but other device allocations lies beside them.

use std::collections::BTreeMap;

use super::padded::Padded;
use super::slabs::Slabs;

/// From this size on, a piece has a mapping of its own.
const LARGE: usize = 1 << 20;

pub(crate) struct Pieces {
    small: Slabs,
    /// By their first address.
    large: BTreeMap<usize, Padded>,
}

impl Pieces {
    pub(crate) const fn new() -> Pieces {
        Pieces {
            small: Slabs::new(),
            large: BTreeMap::new(),
        }
    }

    /// A piece is aligned to any power of two that divides the sizes of all pieces.
    pub(crate) fn allocate(&mut self, size: usize) -> Option<usize> {
        if size < LARGE {
            return self.small.allocate(size);
        }
        let memory = Padded::new(size)?;
        let start = memory.start;
        self.large.insert(start, memory);
        Some(start)
    }

    pub(crate) fn free(&mut self, start: usize, size: usize) {
        if self.large.remove(&start).is_none() {
            self.small.free(start, size);
        }
    }

    /// Gives all that is free back to the system.
    pub(crate) fn trim(&mut self) {
        self.small.trim();
    }
}

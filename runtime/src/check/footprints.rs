//! Remembers which operations have touched a line of global memory, to find races between streams
//! and with the host.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::line::{AtomicBytes, Bytes};
use super::timeline::{self, Operation};

const SLOTS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usage {
    Read,
    Write,
    StrongWrite,
}

impl Usage {
    fn conflicts_with(self, other: Usage) -> bool {
        self != other || self == Usage::Write
    }
}

/// What one operation has done to a line in one way.
#[derive(Clone, Copy)]
pub(super) struct Footprint {
    pub(super) operation: Operation,
    pub(super) usage: Usage,
    /// The number of a place in the kernel that did so.
    pub(super) place: u16,
    pub(super) bytes: Bytes,
}

/// All zeros is a line without footprints. They are changed only under the line's lock.
#[repr(C)]
pub(super) struct Footprints {
    /// The [`key`] of each, and above it its place.
    heads: [AtomicU64; SLOTS],
    bytes: [AtomicBytes; SLOTS],
}

const USAGE_SHIFT: u32 = 32;
const PLACE_SHIFT: u32 = 48;
const KEY: u64 = (1 << PLACE_SHIFT) - 1;

fn key(operation: Operation, usage: Usage) -> u64 {
    u64::from(operation.0) | (usage as u64) << USAGE_SHIFT
}

/// An operation, with what it has learnt of the order of others.
#[derive(Clone)]
pub(super) struct Viewer {
    pub(super) operation: Operation,
    /// All operations before this one are ordered before it.
    horizon: Operation,
    /// The latest answers of the timeline.
    known: [(Operation, bool); SLOTS],
}

impl Viewer {
    pub(super) fn new(operation: Operation) -> Viewer {
        Viewer {
            operation,
            horizon: timeline::horizon(operation),
            known: [(Operation::NONE, true); _],
        }
    }

    #[inline(always)]
    fn may_be_concurrent(&self, other: Operation) -> bool {
        other >= self.horizon && other != self.operation
    }

    /// Whether `key` is that of a write which is not known to be ordered before the viewer.
    #[inline(always)]
    fn may_race_with_read(&self, key: u64) -> bool {
        key >> USAGE_SHIFT != Usage::Read as u64 && Operation(key as u32) >= self.horizon
    }

    #[cold]
    fn is_after(&mut self, other: Operation) -> bool {
        let known = &mut self.known[other.0 as usize % SLOTS];
        if known.0 != other {
            *known = (other, timeline::is_ordered(other, self.operation));
        }
        known.1
    }
}

impl Footprints {
    fn get(&self, slot: usize) -> Footprint {
        let head = self.heads[slot].load(Acquire);
        Footprint {
            operation: Operation(head as u32),
            usage: match (head >> USAGE_SHIFT) as u8 {
                0 => Usage::Read,
                1 => Usage::Write,
                _ => Usage::StrongWrite,
            },
            place: (head >> PLACE_SHIFT) as u16,
            bytes: self.bytes[slot].get(),
        }
    }

    /// Whether adding a read of `bytes` would neither change nor find anything. It needs no lock.
    #[inline(always)]
    pub(super) fn has_read(&self, viewer: &Viewer, bytes: Bytes) -> bool {
        let (own, mut found) = (key(viewer.operation, Usage::Read), None);
        for slot in 0..SLOTS {
            let head = self.heads[slot].load(Acquire) & KEY;
            if head == own {
                found = Some(slot);
            } else if viewer.may_race_with_read(head) {
                return false;
            }
        }
        found.is_some_and(|slot| bytes & !self.bytes[slot].get() == 0)
    }

    /// Whether an operation has written the line that may not be ordered before the viewer.
    #[inline(always)]
    pub(super) fn may_be_written(&self, viewer: &Viewer) -> bool {
        let mut keys = self.heads.iter().map(|head| head.load(Acquire) & KEY);
        keys.any(|key| viewer.may_race_with_read(key))
    }

    /// Adds to the viewer's footprint, and returns one that it races with.
    #[inline(always)]
    pub(super) fn add(
        &self,
        viewer: &mut Viewer,
        usage: Usage,
        place: u16,
        bytes: Bytes,
    ) -> Option<Footprint> {
        let own = key(viewer.operation, usage);
        let (mut found, mut rival) = (None, None);
        // The operation with the lowest number is the likeliest to be ordered before all others.
        let (mut oldest, mut oldest_slot) = (Operation(u32::MAX), 0);
        for slot in 0..SLOTS {
            let head = self.heads[slot].load(Relaxed);
            let operation = Operation(head as u32);
            if head & KEY == own {
                found = Some(slot);
            } else if viewer.may_be_concurrent(operation) {
                let other = self.get(slot);
                let conflicts = other.bytes & bytes != 0 && other.usage.conflicts_with(usage);
                if conflicts && !viewer.is_after(operation) {
                    rival = Some(other);
                }
            }
            if operation < oldest {
                (oldest, oldest_slot) = (operation, slot);
            }
        }
        let (slot, old) = found.map_or((oldest_slot, 0), |slot| (slot, self.bytes[slot].get()));
        if bytes & !old != 0 {
            self.bytes[slot].put(old | bytes);
            self.heads[slot].store(own | u64::from(place) << PLACE_SHIFT, Release);
        }
        rival
    }

    /// A footprint that the host races with if it uses `bytes` so.
    #[inline(always)]
    pub(super) fn rival_of_host(&self, usage: Usage, bytes: Bytes) -> Option<Footprint> {
        let first_pending = timeline::first_pending();
        let is_recent = |&slot: &usize| self.heads[slot].load(Relaxed) as u32 >= first_pending.0;
        (0..SLOTS)
            .filter(is_recent)
            .map(|slot| self.get(slot))
            .find(|it| {
                it.bytes & bytes != 0
                    && it.usage.conflicts_with(usage)
                    && timeline::is_pending(it.operation)
            })
    }
}

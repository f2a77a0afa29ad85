//! Remembers, for each four bytes of shared and global memory, the latest write and two reads.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64};

use crate::sys::{self, Mapping, fork::Global};

/// The bytes that one [`Word`] covers.
pub(super) const WORD: usize = 4;

/// One access to part of a word. All zeros is an access so long ago that it is ordered before any other.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Record(pub(super) u64);

impl Record {
    pub(super) const SYNCHRONIZING: u64 = 1 << 4;
    pub(super) const VOLATILE: u64 = 1 << 5;

    /// `kind` is a set of the constants above.
    pub(super) fn new(time: u32, site: u16, rank: usize, kind: u64, bytes: u8) -> Record {
        Record(u64::from(time) << 32 | u64::from(site) << 16 | (rank as u64) << 6 | kind | u64::from(bytes))
    }

    /// The block's time in shared memory, and an epoch in global memory.
    pub(super) fn time(self) -> u32 {
        (self.0 >> 32) as u32
    }

    pub(super) fn site(self) -> u16 {
        (self.0 >> 16) as u16
    }

    pub(super) fn rank(self) -> usize {
        usize::from(self.0 as u16 >> 6)
    }

    /// A bit for each byte of the word.
    pub(super) fn bytes(self) -> u8 {
        self.0 as u8 & 15
    }
}

/// Workers update words without locks. A lost update can hide a race, and cannot invent one.
#[derive(Clone, Copy)]
pub(super) struct Word<'a> {
    pub(super) write: &'a AtomicU64,
    /// The second is only for a read that is not ordered after the first.
    pub(super) reads: [&'a AtomicU64; 2],
}

#[derive(Default)]
pub(super) struct Shared {
    records: Vec<[AtomicU64; 3]>,
    /// The bytes of each word that this block has written.
    pub(super) written: Vec<u8>,
}

impl Shared {
    pub(super) fn begin(&mut self, size: usize) {
        let words = size.div_ceil(WORD);
        self.records.resize_with(words.max(self.records.len()), Default::default);
        self.written.clear();
        self.written.resize(words, 0);
    }

    pub(super) fn forget(&mut self) {
        self.records.clear();
    }

    pub(super) fn word(&self, index: usize) -> Word<'_> {
        let [write, first, second] = &self.records[index];
        Word { write, reads: [first, second] }
    }
}

/// Global memory is shadowed in sections of this many bytes, each mapped when it is first used.
const SECTION: usize = 16 << 20;
const SECTIONS: usize = (1 << 48) / SECTION;
/// A section has a plane for each of a word's records, so that an array which is only read or only written touches the
/// pages of one. The excess keeps the planes out of each other's cache sets.
const PLANE: usize = SECTION / WORD + 168;

static SECTION_MEMORY: Global<Vec<Mapping>> = Global::new(Vec::new());

/// Maps memory for the checker, or says once that it cannot.
pub(super) fn map(size: usize) -> Option<Mapping> {
    static WARNED: AtomicBool = AtomicBool::new(false);
    let mapping = Mapping::sparse(size);
    if mapping.is_none() && !WARNED.swap(true, Relaxed) {
        sys::say(format_args!("kcc: warning: --check is out of address space, and will miss races in global memory"));
    }
    mapping
}

#[inline]
fn sections() -> &'static [AtomicPtr<AtomicU64>] {
    static TABLE: OnceLock<Option<Mapping>> = OnceLock::new();
    match TABLE.get_or_init(|| map(SECTIONS * size_of::<usize>())) {
        // SAFETY: the mapping has this size and is never dropped, and zeros are valid atomics.
        Some(table) => unsafe { std::slice::from_raw_parts(table.start().cast(), SECTIONS) },
        None => &[],
    }
}

#[inline]
pub(super) fn global_word(address: usize) -> Option<Word<'static>> {
    let slot = sections().get(address / SECTION)?;
    let section = Some(slot.load(Acquire)).filter(|section| !section.is_null()).or_else(|| add_section(slot))?;
    // SAFETY: a section has three planes and is never unmapped, and zeros are valid atomics.
    let [write, first, second] =
        [0, 1, 2].map(|plane| unsafe { &*section.add(plane * PLANE + address % SECTION / WORD) });
    Some(Word { write, reads: [first, second] })
}

#[cold]
fn add_section(slot: &AtomicPtr<AtomicU64>) -> Option<*mut AtomicU64> {
    let memory = map(3 * PLANE * size_of::<AtomicU64>())?;
    let section = memory.start().cast();
    Some(match slot.compare_exchange(std::ptr::null_mut(), section, AcqRel, Acquire) {
        Ok(_) => {
            SECTION_MEMORY.lock().push(memory);
            section
        }
        Err(other) => other,
    })
}

pub(super) fn forget_global() {
    SECTION_MEMORY.lock().iter().for_each(Mapping::discard);
}

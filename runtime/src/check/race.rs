//! Compares the accesses to a line with the earlier ones of the same launch.
//!
//! A line starts out *compact*: it remembers one dense write and one dense read, each as a whole.
//! That serves most arrays. Any other access *expands* it into cells of a word or a byte. A cell
//! remembers its latest plain write, two reads and two strong writes. Two are enough, since a later
//! access that is ordered after both of two unordered ones has passed a barrier or a release.

use super::arena::Arena;
use super::gang::Part;
use super::line::{Bytes, LINE};
use super::order::{Order, Rival};
use crate::abi::check::access;
use crate::abi::{MAX_THREADS, WARP_SIZE};

/// One access by one thread. 0 is none.
#[derive(Clone, Copy, PartialEq, Default)]
#[repr(transparent)]
pub(super) struct Record(u64);

impl Record {
    const RANK: u64 = MAX_THREADS as u64 - 1;
    const STRONG: u64 = 1 << 10;
    const VOLATILE: u64 = 1 << 11;
    const PLACE_SHIFT: u32 = 12;
    const EPOCH_SHIFT: u32 = 28;

    /// `flags` are a site's, and `place` is its number. The rank is 0.
    #[inline(always)]
    pub(super) fn new(epoch: u64, place: u16, flags: u8) -> Record {
        let flag = |flag: u8, own: u64| u64::from(flags & flag != 0) * own;
        Record(
            epoch << Record::EPOCH_SHIFT
                | u64::from(place) << Record::PLACE_SHIFT
                | flag(access::STRONG, Record::STRONG)
                | flag(access::VOLATILE, Record::VOLATILE),
        )
    }

    #[inline(always)]
    fn by(self, rank: usize) -> Record {
        Record(self.0 & !Record::RANK | rank as u64 & Record::RANK)
    }

    pub(super) fn epoch(self) -> u64 {
        self.0 >> Record::EPOCH_SHIFT
    }

    pub(super) fn place(self) -> u16 {
        (self.0 >> Record::PLACE_SHIFT) as u16
    }

    pub(super) fn rank(self) -> usize {
        (self.0 & Record::RANK) as usize
    }

    fn warp(self) -> usize {
        self.rank() / WARP_SIZE
    }

    fn is(self, flag: u64) -> bool {
        self.0 & flag != 0
    }
}

/// A race that has been found.
pub(super) struct Conflict {
    pub(super) address: usize,
    /// The thread that makes the present access.
    pub(super) rank: usize,
    pub(super) earlier: Record,
    pub(super) earlier_writes: bool,
}

/// An access that a line is told of, but for its bytes.
pub(super) struct Visit<'a> {
    pub(super) record: Record,
    pub(super) writes: bool,
    /// What the line remembers from under another number is forgotten.
    pub(super) generation: u32,
    pub(super) order: &'a Order,
    /// It lasts as long as the generation.
    pub(super) arena: &'a mut Arena,
    pub(super) conflicts: &'a mut Vec<Conflict>,
    /// Whether the thread of a rank writes what the memory holds already.
    pub(super) stores_same_value: &'a dyn Fn(usize) -> bool,
}

/// The indices of the arrays of [`Races`].
const READ: usize = 0;
const WRITTEN: usize = 1;

/// All zeros is a line that nothing has touched.
#[repr(C)]
pub(super) struct Races {
    bytes: [Bytes; 2],
    /// While it is compact, these say who accessed the bytes, as the fields of a [`Part`] do.
    records: [Record; 2],
    /// Null while it is compact.
    cells: *mut Cells,
    generation: u32,
    shifts: [u8; 2],
}

/// The planes of [`Cells`]. Reads and strong writes have two each.
const READS: usize = 0;
const PLAIN_WRITE: usize = 2;
const STRONG_WRITES: usize = 3;
const PLANES: usize = 5;

/// The shift of cells that cover four bytes.
const WORDS: usize = 2;
const WORD_STARTS: Bytes = Bytes::MAX / 15;

struct Cells {
    /// Each has a record for each cell, or is null.
    planes: [*mut Record; PLANES],
    /// A cell covers `1 << shift` bytes.
    shift: usize,
}

/// Whether each word is accessed by one thread as a whole, or not at all.
#[inline(always)]
fn is_in_words(bytes: Bytes, shift: u8) -> bool {
    bytes == 0 || usize::from(shift) >= WORDS && (bytes & WORD_STARTS) * 15 == bytes
}

impl Races {
    pub(super) const NEW: Races = Races {
        bytes: [0; 2],
        records: [Record(0); 2],
        cells: std::ptr::null_mut(),
        generation: 0,
        shifts: [0; 2],
    };

    #[inline(always)]
    pub(super) fn has_writes(&self, generation: u32) -> bool {
        self.generation == generation && self.bytes[WRITTEN] != 0
    }

    /// Whether an atomic update of the word at `offset` by the thread of `rank` would race with
    /// nothing, and the records of two others can stand for it.
    #[inline(always)]
    pub(super) fn absorbs_atomic(&self, generation: u32, offset: usize, rank: usize) -> bool {
        if self.generation != generation {
            return false;
        }
        // SAFETY: the cells are in the arena of this generation.
        let cells = unsafe { self.cells.as_ref() }.filter(|cells| cells.shift == WORDS);
        let record = |plane| Some(cells?.existing(plane)?[offset >> WORDS]).filter(|it| it.0 != 0);
        let (Some(first), Some(second)) = (record(STRONG_WRITES), record(STRONG_WRITES + 1)) else {
            return false;
        };
        record(READS).or(record(PLAIN_WRITE)).is_none()
            && (first.warp() != second.warp() || first.warp() == rank / WARP_SIZE)
    }

    #[inline(always)]
    pub(super) fn visit(&mut self, visit: &mut Visit, part: &Part) {
        if self.generation != visit.generation {
            self.generation = visit.generation;
            self.bytes = [0; 2];
            self.cells = std::ptr::null_mut();
        }
        let suits = self.cells.is_null() && part.others == 0 && !visit.record.is(Record::STRONG);
        if !(suits && self.stays_compact(visit, part)) {
            self.visit_cells(visit, part);
        }
    }

    /// Records the access, if that is possible and it plainly races with nothing.
    #[inline(always)]
    fn stays_compact(&mut self, visit: &Visit, part: &Part) -> bool {
        let record = visit.record.by(part.rank.into());
        let is_before = |side: usize| {
            let earlier = self.records[side];
            let same_threads = earlier.rank() == record.rank() && self.shifts[side] == part.shift;
            (visit.order.own_time(earlier.epoch()))
                .is_some_and(|time| same_threads || visit.order.is_before_barrier(time))
        };
        let (own, other) = (usize::from(visit.writes), usize::from(!visit.writes));
        if self.bytes[other] & part.bytes != 0 && !is_before(other) {
            return false;
        }
        let fits = self.bytes[own] == 0
            || self.records[own] == record && self.shifts[own] == part.shift
            || self.bytes[own] & !part.bytes == 0 && is_before(own);
        if fits {
            self.bytes[own] |= part.bytes;
            self.records[own] = record;
            self.shifts[own] = part.shift;
        }
        fits
    }

    #[inline(never)]
    fn visit_cells(&mut self, visit: &mut Visit, part: &Part) {
        if self.cells.is_null() {
            self.expand(visit.arena);
        }
        // SAFETY: the cells are in the arena of this generation, and only the line refers to them.
        let cells = unsafe { &mut *self.cells };
        if cells.shift == WORDS && !is_in_words(part.bytes, part.shift) {
            cells.split(visit.arena);
        }
        cells.visit(visit, part, self.bytes);
        self.bytes[usize::from(visit.writes)] |= part.bytes;
        if part.others != 0 {
            // The first and the last thread stand for all.
            let rank = part.rank + u16::from(part.others);
            cells.visit(visit, &Part { rank, ..*part }, self.bytes);
        }
    }

    fn expand(&mut self, arena: &mut Arena) {
        let in_words = |side: usize| is_in_words(self.bytes[side], self.shifts[side]);
        let mut cells = Cells {
            planes: [std::ptr::null_mut(); PLANES],
            shift: usize::from(in_words(READ) && in_words(WRITTEN)) * WORDS,
        };
        for (side, plane) in [(READ, READS), (WRITTEN, PLAIN_WRITE)] {
            if self.bytes[side] != 0 {
                let (first, shift) = (self.records[side], cells.shift);
                let records = cells.plane(plane, arena);
                for_each_cell(self.bytes[side], shift, |offset| {
                    records[offset >> shift] =
                        first.by(first.rank() + (offset >> self.shifts[side]));
                });
            }
        }
        self.cells = arena.allocate(size_of::<Cells>() / size_of::<u64>()).cast();
        // SAFETY: the arena has given room for them, aligned to a word.
        unsafe { self.cells.write(cells) };
    }
}

/// Calls `visit` with the offset of each cell among `bytes`.
#[inline(always)]
fn for_each_cell(bytes: Bytes, shift: usize, mut visit: impl FnMut(usize)) {
    let starts = if shift == WORDS {
        bytes & WORD_STARTS
    } else {
        bytes
    };
    for half in [0, u64::BITS] {
        let mut rest = (starts >> half) as u64;
        while rest != 0 {
            visit((half + rest.trailing_zeros()) as usize);
            rest &= rest - 1;
        }
    }
}

impl Cells {
    #[inline(always)]
    fn existing<'a>(&self, plane: usize) -> Option<&'a mut [Record]> {
        let start = self.planes[plane];
        // SAFETY: a plane has a record for each cell. Each caller drops the result before it asks
        // for the same plane again.
        (!start.is_null())
            .then(|| unsafe { std::slice::from_raw_parts_mut(start, LINE >> self.shift) })
    }

    #[inline(always)]
    fn plane<'a>(&mut self, plane: usize, arena: &mut Arena) -> &'a mut [Record] {
        if self.planes[plane].is_null() {
            self.planes[plane] = arena.allocate(LINE >> self.shift).cast();
        }
        self.existing(plane).unwrap_or_default()
    }

    /// Turns cells of words into cells of bytes.
    #[cold]
    fn split(&mut self, arena: &mut Arena) {
        let mut bytes = Cells {
            planes: [std::ptr::null_mut(); PLANES],
            shift: 0,
        };
        for plane in 0..PLANES {
            if let Some(words) = self.existing(plane) {
                for (offset, record) in bytes.plane(plane, arena).iter_mut().enumerate() {
                    *record = words[offset >> WORDS];
                }
            }
        }
        *self = bytes;
    }

    /// `earlier` has the bytes that have been read and written so far.
    #[inline(always)]
    fn visit(&mut self, visit: &mut Visit, part: &Part, earlier: [Bytes; 2]) {
        let (shift, record) = (self.shift, visit.record);
        let record_at = |offset: usize| record.by(usize::from(part.rank) + (offset >> part.shift));
        let first_plane = if visit.writes { READS } else { PLAIN_WRITE };
        let is_atomic = record.is(Record::STRONG) && !record.is(Record::VOLATILE);
        for plane in first_plane..if is_atomic { STRONG_WRITES } else { PLANES } {
            let Some(records) = self.existing(plane) else {
                continue;
            };
            let bytes = part.bytes & earlier[usize::from(plane >= PLAIN_WRITE)];
            for_each_cell(bytes, shift, |offset| {
                let (old, new) = (records[offset >> shift], record_at(offset));
                if old != Record(0) && races(visit.order, old, new) {
                    visit.note(part.line + offset, old, new, plane);
                }
            });
        }

        if visit.writes && !record.is(Record::STRONG) {
            let records = self.plane(PLAIN_WRITE, visit.arena);
            return for_each_cell(part.bytes, shift, |offset| {
                records[offset >> shift] = record_at(offset);
            });
        }
        let plane = if visit.writes { STRONG_WRITES } else { READS };
        let firsts = self.plane(plane, visit.arena);
        for_each_cell(part.bytes, shift, |offset| {
            let (first, new) = (&mut firsts[offset >> shift], record_at(offset));
            let Some(first_rival) = outlasts(visit.order, *first, new) else {
                return *first = new;
            };
            let second = &mut self.plane(plane + 1, visit.arena)[offset >> shift];
            // Keep the two whose threads are furthest apart, and plain ones before strong ones.
            let is_better = match (first_rival, outlasts(visit.order, *second, new)) {
                (_, None) | (Rival::OtherBlock, Some(Rival::OtherBlock)) => true,
                _ if second.is(Record::STRONG) && !new.is(Record::STRONG) => true,
                (Rival::InBlock, Some(Rival::InBlock)) => {
                    first.warp() == second.warp() && first.warp() != new.warp()
                }
                _ => false,
            };
            if is_better {
                *second = new;
            }
        });
    }
}

#[inline(always)]
fn rival(order: &Order, old: Record, new: Record) -> Option<Rival> {
    let is_observable =
        old.is(Record::STRONG) && (order.has_volatile_flags || !old.is(Record::VOLATILE));
    order.rival(old.epoch(), old.rank(), is_observable, new.rank())
}

/// Why `new` cannot stand for `old` in later comparisons, if it cannot.
#[inline(always)]
fn outlasts(order: &Order, old: Record, new: Record) -> Option<Rival> {
    if old == Record(0) {
        return None;
    }
    let is_weaker = !old.is(Record::STRONG) && new.is(Record::STRONG);
    rival(order, old, new).or(is_weaker.then_some(Rival::InBlock))
}

/// Of two accesses to one cell, at least one of which writes.
#[inline(always)]
fn races(order: &Order, old: Record, new: Record) -> bool {
    let Some(rival) = rival(order, old, new) else {
        return false;
    };
    let (both, either) = (Record(old.0 & new.0), Record(old.0 | new.0));
    let is_one_warp = rival == Rival::InBlock && old.warp() == new.warp();
    if is_one_warp && either.is(Record::VOLATILE) {
        return false;
    }
    // A kernel that tests no volatile read has no volatile signals. Its volatile accesses are data,
    // and need a barrier or a fence like any other.
    let is_volatile_data = both.is(Record::VOLATILE) && !order.has_volatile_flags;
    is_volatile_data || !both.is(Record::STRONG)
}

impl Visit<'_> {
    #[cold]
    fn note(&mut self, address: usize, earlier: Record, new: Record, plane: usize) {
        let is_known = |it: &Conflict| it.earlier.place() == earlier.place();
        let is_harmless = match (earlier.is(Record::STRONG), new.is(Record::STRONG)) {
            _ if plane < PLAIN_WRITE || !self.writes => false,
            (true, true) => true,
            (false, false) => (self.stores_same_value)(new.rank()),
            _ => false,
        };
        if !is_harmless && !self.conflicts.iter().any(is_known) {
            self.conflicts.push(Conflict {
                address,
                rank: new.rank(),
                earlier,
                earlier_writes: plane >= PLAIN_WRITE,
            });
        }
    }
}

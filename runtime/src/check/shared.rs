//! Follows the accesses to a block's shared memory.
//!
//! Races are looked for within a *phase*, which lasts from one barrier to the next. Most reads are
//! of lines that their phase never writes, so a read is only listed, and its line hears of it if a
//! write comes after all.

use std::ops::Range;
use std::sync::Arc;

use super::arena::Arena;
use super::gang::{Gang, Part, Run};
use super::line::{Bytes, LINE};
use super::order::Order;
use super::race::{Races, Record, Visit};
use super::{Block, places};
use crate::abi::check::{access, space, tag};
use crate::lanes::{bits, lowest};

/// The most reads that are listed at a time.
const MAX_POSTPONED: usize = 1 << 15;
/// The bytes that share a tag.
const WORD: usize = 4;

struct Line {
    /// The bytes that have been given a value.
    set: Bytes,
    /// The present phase, if a read of the line is listed.
    read_in: u32,
    races: Races,
}

/// A read that its lines have not heard of.
struct Postponed {
    run: Run,
    /// The rank of the thread in lane 0.
    first: usize,
    record: Record,
}

pub(super) struct Memory {
    start: usize,
    lines: Vec<Line>,
    /// For each word that an unset value has been written to, its tag. Empty if there is none.
    tags: Vec<u32>,
    phase: u32,
    postponed: Vec<Postponed>,
    arena: Arena,
}

impl Memory {
    pub(super) fn new() -> Memory {
        Memory {
            start: 0,
            lines: Vec::new(),
            tags: Vec::new(),
            phase: 0,
            postponed: Vec::new(),
            arena: Arena::new(Arc::default()),
        }
    }

    /// A block starts, whose shared memory lies at `bytes`.
    pub(super) fn begin(&mut self, bytes: Range<usize>) {
        self.start = bytes.start;
        self.lines.resize_with(bytes.len().div_ceil(LINE), || Line {
            set: 0,
            read_in: 0,
            races: Races::NEW,
        });
        self.lines.iter_mut().for_each(|line| line.set = 0);
        self.tags.clear();
        self.begin_phase();
    }

    pub(super) fn begin_phase(&mut self) {
        self.postponed.clear();
        self.arena.rewind();
        self.phase = self.phase.checked_add(1).unwrap_or_else(|| {
            self.lines.iter_mut().for_each(|it| it.races = Races::NEW);
            1
        });
    }

    #[inline(always)]
    fn line(&mut self, part: &Part) -> &mut Line {
        &mut self.lines[(part.line - self.start) / LINE]
    }

    /// Tells the lines of the listed reads. No write has come before any of those.
    #[inline(never)]
    fn catch_up(&mut self, order: &Order) {
        for Postponed { run, first, record } in self.postponed.drain(..) {
            let visit = &mut Visit {
                record,
                writes: false,
                generation: self.phase,
                order,
                arena: &mut self.arena,
                conflicts: &mut Vec::new(),
                stores_same_value: &|_| false,
            };
            run.for_each_part(first, |part| {
                let line = &mut self.lines[(part.line - self.start) / LINE];
                line.read_in = 0;
                line.races.visit(visit, part);
            });
        }
    }

    /// A bit for each set byte, from `address` up to the next multiple of 64 at least.
    #[inline(always)]
    pub(super) fn set_from(&self, address: usize) -> u64 {
        let offset = address - self.start;
        (self.lines[offset / LINE].set >> (offset % LINE)) as u64
    }

    /// The first address in `bytes` that is not set, or else their end.
    fn first_unset(&self, bytes: Range<usize>) -> usize {
        let mut address = bytes.start;
        while address < bytes.end
            && let set @ 1.. = self.set_from(address).trailing_ones()
        {
            address += set as usize;
        }
        address.min(bytes.end)
    }

    fn tag_at(&mut self, address: usize) -> &mut u32 {
        self.tags.resize(self.lines.len() * LINE / WORD, 0);
        &mut self.tags[(address - self.start) / WORD]
    }
}

impl Block {
    /// The variable that a site names, or else dynamic shared memory.
    #[inline(always)]
    pub(super) fn shared_variable(&self, gang: &Gang) -> Range<usize> {
        // SAFETY: a site's object is null or in the same table.
        match unsafe { gang.site.object.as_ref() } {
            Some(object) if gang.site.space == space::SHARED => {
                let start = gang.origin(lowest(gang.lanes));
                start..start + object.size as usize
            }
            _ => self.dynamic_shared(),
        }
    }

    fn set_lengths(&mut self) -> &mut [u64] {
        // SAFETY: the frame is writable, and device code is not running while we are.
        unsafe { &mut (*self.frame.cast_mut()).set_lengths }
    }

    pub(super) fn forget_set_lengths(&mut self) {
        self.set_lengths().fill(0);
    }

    /// Lets device code make as many quiet reads of the gang's variable on its own as it can.
    pub(super) fn extend_set_length(&mut self, gang: &Gang) {
        let (bytes, index) = (self.shared_variable(gang), gang.site.quiet as usize);
        let known = bytes.start + self.set_lengths()[index] as usize;
        let end = self.shared.first_unset(known..bytes.end);
        self.set_lengths()[index] = (end - bytes.start) as u64;
    }

    #[inline(always)]
    pub(super) fn track_shared(&mut self, gang: &Gang, run: &Run) {
        if gang.is_quiet() {
            return self.read_shared(gang, run, None);
        }
        let place = places::number(gang.site);
        let record = Record::new(self.order.epoch(), place, gang.site.access);
        if gang.is(access::WRITE) {
            return self.write_shared(gang, run, record);
        }
        let shared = &mut self.shared;
        let offset = run.start - shared.start;
        let (mut is_written, mut is_set) = (shared.postponed.len() == MAX_POSTPONED, true);
        for line in &mut shared.lines[offset / LINE..(offset + run.length()).div_ceil(LINE)] {
            is_written |= line.races.has_writes(shared.phase);
            is_set &= line.set == Bytes::MAX;
            line.read_in = shared.phase;
        }
        if !is_written {
            let (run, first) = (*run, gang.first);
            shared.postponed.push(Postponed { run, first, record });
        }
        if is_written || !is_set {
            self.read_shared(gang, run, is_written.then_some(record));
        }
    }

    /// There is no `record` if the read is quiet, or has been listed.
    #[inline(never)]
    fn read_shared(&mut self, gang: &Gang, run: &Run, record: Option<Record>) {
        run.for_each_part(gang.first, |part| {
            if let Some(record) = record {
                let is_full = self.shared.postponed.len() == MAX_POSTPONED;
                self.visit_shared(gang, part, record, is_full);
            }
            if part.bytes & !self.shared.line(part).set != 0 {
                self.follow_unset_shared(gang, run, part);
            }
        });
    }

    /// The lanes of an atomic update of a word that need more than a glance. Most are of a bin that
    /// is set, and that only other atomics have touched in this phase.
    #[inline(never)]
    pub(super) fn notable_atomics(&self, gang: &Gang) -> u32 {
        let (shared, bytes) = (&self.shared, self.shared_variable(gang));
        let is_plain = |lane: usize| {
            let address = gang.address(lane);
            let offset = address.wrapping_sub(shared.start);
            address.is_multiple_of(WORD)
                && (bytes.start..bytes.end.saturating_sub(WORD - 1)).contains(&address)
                && gang.tag(lane) == 0
                && shared.lines.get(offset / LINE).is_some_and(|line| {
                    line.set.to_le_bytes()[offset % LINE / 8] >> (offset % 8) & 15 == 15
                        && (line.races).absorbs_atomic(
                            shared.phase,
                            offset % LINE,
                            gang.first + lane,
                        )
                })
        };
        bits(gang.lanes).fold(0, |notable, lane| {
            notable | u32::from(!is_plain(lane)) << lane
        })
    }

    #[inline(never)]
    fn write_shared(&mut self, gang: &Gang, run: &Run, record: Record) {
        let has_tags = gang.has_tags(run);
        // The threads of a single run write different bytes, and have done so before the next call.
        let stores_early = gang.is(access::HAS_VALUE) && run.lanes() != gang.lanes;
        run.for_each_part(
            gang.first,
            #[inline(always)]
            |part| {
                let phase = self.shared.phase;
                let has_listed_reads = self.shared.line(part).read_in == phase;
                self.visit_shared(gang, part, record, has_listed_reads);
                if stores_early {
                    gang.store_early(run, part);
                }
                let line = self.shared.line(part);
                if has_tags || gang.is(access::READ) && part.bytes & !line.set != 0 {
                    self.follow_unset_shared(gang, run, part);
                } else {
                    line.set |= part.bytes;
                }
            },
        );
    }

    #[inline(never)]
    fn visit_shared(&mut self, gang: &Gang, part: &Part, record: Record, catches_up: bool) {
        let shared = &mut self.shared;
        if catches_up {
            shared.catch_up(&self.order);
        }
        let visit = &mut Visit {
            record,
            writes: gang.is(access::WRITE),
            generation: shared.phase,
            order: &self.order,
            arena: &mut shared.arena,
            conflicts: &mut self.conflicts,
            stores_same_value: &|rank| gang.stores_same_value(rank),
        };
        let line = &mut shared.lines[(part.line - shared.start) / LINE];
        line.races.visit(visit, part);
    }

    /// Gives a tag to each thread that reads unset bytes, and keeps those of the values written.
    #[cold]
    fn follow_unset_shared(&mut self, gang: &Gang, run: &Run, part: &Part) {
        for (lane, bytes) in run.bytes_by_lane(part) {
            let (address, mut read) = (run.address_of(lane), 0);
            let is_whole = bytes.count_ones() as usize == run.size;
            if gang.is(access::READ) && is_whole && self.shared.line(part).set & bytes == 0 {
                read = match *self.shared.tag_at(address) {
                    0 => tag::of_site(gang.site.index) | tag::COPIED,
                    stored => stored,
                };
                self.set_verdict(lane, read);
            }
            if !gang.is(access::WRITE) {
                continue;
            }
            let written = match gang.is(access::COMBINES) {
                true => read.max(gang.tag(lane)) & !tag::COPIED,
                false => gang.tag(lane),
            };
            if written == 0 {
                self.shared.line(part).set |= bytes;
            } else {
                self.shared.line(part).set &= !bytes;
                self.forget_set_lengths();
                for word in (address..address + run.size).step_by(WORD) {
                    *self.shared.tag_at(word) = written;
                }
            }
        }
    }
}

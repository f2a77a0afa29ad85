//! Short ways for scattered reads of memory that nobody is writing.
//!
//! Each lane of such a read would be a run of its own. Nearly all are harmless, so a tight loop
//! picks out the *notable* lanes, and only those take the long way.
//!
//! A read of global memory must leave a footprint, for other streams and the host. A block gathers
//! those by *granule*, and adds them to the shadow when it ends or lets anyone know of its progress.

use super::bounds::Traits;
use super::footprints::Usage;
use super::gang::Gang;
use super::line::{Bytes, LINE};
use super::{Access, Block, places, shadow};
use crate::abi::check::{Site, space};

/// Half a line, so that a set of its bytes fits in a register.
const GRANULE: usize = u64::BITS as usize;
const SLOTS: usize = 1024;

#[derive(Clone, Copy)]
struct Granule {
    /// Its address over [`GRANULE`], or 0 in a free slot.
    number: usize,
    /// The bytes that are set, or none if another operation may be writing the line.
    harmless: u64,
    /// The bytes that the block has read, and the shadow has not heard of.
    read: u64,
    /// Who read first.
    site: Option<&'static Site>,
    rank: u16,
}

/// A direct-mapped cache of the granules that the running block has read.
pub(super) struct Reads {
    granules: Box<[Granule; SLOTS]>,
    used_slots: Vec<u16>,
}

impl Granule {
    const FREE: Granule = Granule {
        number: 0,
        harmless: 0,
        read: 0,
        site: None,
        rank: 0,
    };

    fn start(&self) -> usize {
        self.number * GRANULE
    }
}

impl Reads {
    pub(super) fn new() -> Reads {
        Reads {
            granules: Box::new([Granule::FREE; _]),
            used_slots: Vec::new(),
        }
    }
}

impl Block {
    /// The lanes of a plain read that need more than a glance.
    #[inline(never)]
    pub(super) fn notable_reads(&mut self, gang: &Gang) -> u32 {
        let (size, align) = (gang.site.size as usize, usize::from(gang.site.align));
        // Then no read crosses from one granule into the next.
        if !(1..=align).contains(&size) {
            return gang.lanes;
        }
        let own_bytes = u64::MAX >> (GRANULE - size);
        let is_placed = |address: usize, bytes: &std::ops::Range<usize>| {
            address & (align - 1) == 0
                && bytes.start <= address
                && address.saturating_add(size) <= bytes.end
        };
        if gang.is_quiet() {
            let bytes = self.shared_variable(gang);
            return gang.lanes_where(|_, address| {
                !is_placed(address, &bytes) || own_bytes & !self.shared.set_from(address) != 0
            });
        }

        let Some((bytes, extent)) = self.known.allocation_of(gang.site) else {
            return gang.lanes;
        };
        if extent.space != space::GLOBAL || extent.traits.has(Traits::MAY_BE_WRITTEN) {
            return gang.lanes;
        }
        gang.lanes_where(|lane, address| {
            if !is_placed(address, &bytes) {
                return true;
            }
            let (number, read) = (address / GRANULE, own_bytes << (address % GRANULE));
            if self.reads.granules[number % SLOTS].number != number {
                self.take_in(number, gang.site, gang.first + lane, extent.traits);
            }
            let granule = &mut self.reads.granules[number % SLOTS];
            granule.read |= read & granule.harmless;
            read & !granule.harmless != 0
        })
    }

    #[inline(never)]
    fn take_in(&mut self, number: usize, site: &'static Site, rank: usize, traits: Traits) {
        let (slot, start) = (number % SLOTS, number * GRANULE);
        let harmless = match shadow::of(start) {
            Some(shadow) if !shadow.line.footprints.may_be_written(&self.viewer) => {
                match traits.has(Traits::STARTS_UNSET) {
                    true => (shadow.line.set.get() >> (start % LINE)) as u64,
                    false => u64::MAX,
                }
            }
            _ => 0,
        };
        let granule = Granule {
            number,
            harmless,
            read: 0,
            site: Some(site),
            rank: rank as u16,
        };
        match std::mem::replace(&mut self.reads.granules[slot], granule) {
            Granule { number: 0, .. } => self.reads.used_slots.push(slot as u16),
            evicted => self.leave_footprint(&evicted),
        }
    }

    /// Tells the shadow of all reads that have been gathered.
    pub(super) fn settle_reads(&mut self) {
        while let Some(slot) = self.reads.used_slots.pop() {
            let granule = &mut self.reads.granules[usize::from(slot)];
            let granule = std::mem::replace(granule, Granule::FREE);
            self.leave_footprint(&granule);
        }
    }

    fn leave_footprint(&mut self, granule: &Granule) {
        let (Some(site), Some(shadow)) = (granule.site, shadow::existing(granule.start())) else {
            return;
        };
        let line_start = granule.start() / LINE * LINE;
        let bytes = Bytes::from(granule.read) << (granule.start() - line_start);
        let footprints = &shadow.line.footprints;
        if bytes == 0 || footprints.has_read(&self.viewer, bytes) {
            return;
        }
        let place = places::number(site);
        let rival = shadow.locked(|_| footprints.add(&mut self.viewer, Usage::Read, place, bytes));
        // The write has come since the granule was taken in.
        if let Some(rival) = rival {
            let address = line_start + (bytes & rival.bytes).trailing_zeros() as usize;
            let access = Access {
                site,
                rank: granule.rank.into(),
                address,
                origin: address,
                size: site.size as usize,
            };
            self.report_stream_race(&access, rival);
        }
    }
}

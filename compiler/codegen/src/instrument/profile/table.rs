//! Hands out a kernel's counters, and lays out the `abi::Table` that describes them.

use crate::ir::{Global, Loc, Locations, Space};
use kcc_abi::profile::{self as abi, Event, Request};
use rustc_hash::FxHashMap;
use std::mem::offset_of;

#[derive(Clone)]
pub struct Sites {
    all: Vec<Site>,
    pub counters_size: u32,
    pub needs_order: bool,
}

/// The like-named fields of [`abi::Site`].
#[derive(Clone, Copy)]
struct Site {
    event: Event,
    amount: u32,
    counter: u32,
    loc: Loc,
}

impl Sites {
    pub fn new() -> Sites {
        Sites {
            all: Vec::new(),
            counters_size: abi::RESERVED_COUNTER_BYTES,
            needs_order: false,
        }
    }

    /// Returns the offset of a new `abi::Tally`, each run of which stands for `work`.
    pub fn add_tally(&mut self, work: impl IntoIterator<Item = ((Loc, Event), u32)>) -> u32 {
        let counter = self.reserve::<abi::Tally>();
        for ((loc, event), amount) in work {
            self.all.push(Site {
                event,
                amount,
                counter,
                loc,
            });
        }
        counter
    }

    /// Returns the offset of a new `abi::Pattern`, for an access of `width` bytes.
    pub fn add_pattern(&mut self, loc: Loc, request: Request, width: u32) -> u32 {
        let counter = self.reserve::<abi::Pattern>();
        self.all.push(Site {
            event: Event::Access(request),
            amount: width,
            counter,
            loc,
        });
        counter
    }

    fn reserve<T>(&mut self) -> u32 {
        let start = self.counters_size.next_multiple_of(align_of::<T>() as u32);
        self.counters_size = start + size_of::<T>() as u32;
        start
    }

    pub fn table(&self, name: String, locations: &Locations) -> Global {
        let site_offset = |index| size_of::<abi::Table>() + index * size_of::<abi::Site>();
        let mut data = vec![0; site_offset(self.all.len())];
        let header = [
            (offset_of!(abi::Table, site_count), self.all.len() as u32),
            (offset_of!(abi::Table, counters_size), self.counters_size),
            (offset_of!(abi::Table, needs_order), self.needs_order.into()),
        ];
        write_fields(&mut data, &header);

        let mut files = FxHashMap::default();
        for (index, site) in self.all.iter().enumerate() {
            let place = locations.get(site.loc);
            let (file, line) = place.map_or(("", 0), |place| (&*place.file, place.line));
            let file = *files.entry(file).or_insert_with(|| {
                let start = data.len() as u32;
                data.extend(file.bytes().chain([0]));
                start
            });
            let fields = [
                (offset_of!(abi::Site, event), site.event.number()),
                (offset_of!(abi::Site, amount), site.amount),
                (offset_of!(abi::Site, counter), site.counter),
                (offset_of!(abi::Site, line), line),
                (offset_of!(abi::Site, file), file),
            ];
            write_fields(&mut data[site_offset(index)..], &fields);
        }
        let align = align_of::<abi::Table>() as u32;
        let zeros = Global::new(name, Space::Global, data.len() as u64, align);
        Global {
            data,
            read_only: true,
            ..zeros
        }
    }
}

/// Writes each number at its offset.
fn write_fields(structure: &mut [u8], fields: &[(usize, u32)]) {
    for &(offset, value) in fields {
        structure[offset..][..size_of::<u32>()].copy_from_slice(&value.to_le_bytes());
    }
}

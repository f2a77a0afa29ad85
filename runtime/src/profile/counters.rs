//! The counters of one worker while it runs some blocks. `abi::profile` has their layout.

use std::ffi::{CStr, CString};

use super::costs::{Costs, Requests};
use super::request::Shape;
use crate::abi::profile::{Event, NO_STRIDE, Pattern, Request, SECTOR_SIZE, Site, Table, Tally};
use crate::abi::{self, wait};
use crate::counting::Count;
use crate::lanes::{bits, equal, lowest};

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

pub(super) struct Counters<'a> {
    table: *const Table,
    sites: &'a [Site],
    /// Its reserved bytes point to the first of `accesses`.
    memory: Vec<CacheLine>,
    /// `Pattern::site` is an index into these.
    accesses: Vec<Access>,
}

/// How many shapes an access remembers. The warps of a block often take turns with a few.
const RECENT_SHAPES: usize = 64;

/// The requests of one access that have left its pattern.
pub(super) struct Access {
    pub(super) request: Request,
    width: u32,
    /// A direct-mapped cache of requests that are not priced yet, with their numbers. It is empty
    /// until the shape first changes.
    recent: Vec<Option<(Shape, u64)>>,
    sums: Requests,
    pub(super) examples: Examples,
}

/// One request for each amount of waste that has occurred. Which one does not depend on the order
/// in which they came.
#[derive(Default)]
pub(super) struct Examples(Vec<Example>);

struct Example {
    waste: u64,
    /// How many requests have wasted this much.
    count: u64,
    shape: Shape,
}

/// What one site has counted.
pub(super) struct Reading<'a> {
    pub(super) file: &'a CStr,
    pub(super) line: u32,
    pub(super) counted: Counted,
}

pub(super) enum Counted {
    Access(Access),
    Work {
        event: Event,
        amount: u64,
        tally: Tally,
    },
}

impl<'a> Counters<'a> {
    /// # Safety
    /// `table` is a kernel's profile, in an object that stays loaded for `'a`.
    pub(super) unsafe fn new(table: *const Table) -> Counters<'a> {
        // SAFETY: the caller's promise, and the sites follow the table.
        let (size, sites) = unsafe {
            let count = (*table).site_count as usize;
            let sites = std::slice::from_raw_parts(table.add(1).cast::<Site>(), count);
            ((*table).counters_size as usize, sites)
        };
        let mut counters = Counters {
            table,
            sites,
            memory: vec![CacheLine([0; _]); size.div_ceil(size_of::<CacheLine>())],
            accesses: Vec::new(),
        };
        for site in sites {
            if let Event::Access(request) = Event::ALL[site.event as usize] {
                let index = counters.accesses.len() as u64;
                // SAFETY: an access's counter is a pattern.
                unsafe { (*counters.counter::<Pattern>(site)).site = index };
                counters.accesses.push(Access {
                    request,
                    width: site.amount,
                    recent: Vec::new(),
                    sums: Requests::default(),
                    examples: Examples::default(),
                });
            }
        }
        counters
    }

    fn counter<T>(&mut self, site: &Site) -> *mut T {
        let start = self.memory.as_mut_ptr();
        start.wrapping_byte_add(site.counter as usize).cast()
    }

    /// The value for `Frame::counters`, which holds until [`Self::finish`].
    pub(super) fn start(&mut self) -> *mut u8 {
        let start = self.memory.as_mut_ptr().cast::<*mut Access>();
        // SAFETY: the first bytes are reserved for this.
        unsafe { start.write(self.accesses.as_mut_ptr()) };
        start.cast()
    }

    /// Returns the sites that have counted anything.
    pub(super) fn finish(mut self) -> Vec<Reading<'a>> {
        let mut accesses = std::mem::take(&mut self.accesses).into_iter();
        let mut readings = Vec::new();
        for site in self.sites {
            let counted = match Event::ALL[site.event as usize] {
                Event::Access(_) => accesses.next().and_then(|mut access| {
                    // SAFETY: an access's counter is a pattern, and the kernel has returned.
                    access.take_requests(unsafe { &mut *self.counter(site) }, Access::price);
                    for (shape, count) in std::mem::take(&mut access.recent).into_iter().flatten() {
                        access.price(shape, count);
                    }
                    (access.sums.requests > 0).then_some(Counted::Access(access))
                }),
                event => {
                    // SAFETY: any other counter is a tally.
                    let tally = unsafe { self.counter::<Tally>(site).read() };
                    let amount = site.amount.into();
                    (tally.runs > 0).then_some(Counted::Work {
                        event,
                        amount,
                        tally,
                    })
                }
            };
            readings.extend(counted.map(|counted| Reading {
                // SAFETY: a site's file is a C string in its table.
                file: unsafe { CStr::from_ptr(self.table.byte_add(site.file as usize).cast()) },
                line: site.line,
                counted,
            }));
        }
        readings
    }
}

/// The file of a kernel's first site. It is empty if the kernel has no table or no site.
///
/// # Safety
/// `table` is null or a kernel's profile.
pub(super) unsafe fn first_file(table: *const Table) -> CString {
    // SAFETY: the caller's promise. The sites follow the table, and a site's file is a C string in
    // it.
    unsafe {
        if table.as_ref().is_none_or(|table| table.site_count == 0) {
            return CString::default();
        }
        let site = &*table.add(1).cast::<Site>();
        CStr::from_ptr(table.byte_add(site.file as usize).cast()).into()
    }
}

impl Access {
    /// Passes each shape that `pattern` has gathered to `take`, with its number, and clears it.
    fn take_requests(&mut self, pattern: &mut Pattern, take: fn(&mut Access, Shape, u64)) {
        for (phase, repeats) in (0..).zip(&mut pattern.repeats) {
            if *repeats == 0 {
                continue;
            }
            let threads = pattern.key as u32;
            let mut shape = Shape {
                threads,
                width: self.width,
                addresses: pattern.offsets.map(|offset| offset.wrapping_add(phase)),
            };
            // Kernels that know a stride leave anything in the lanes that take no part.
            bits(!threads).for_each(|lane| shape.addresses[lane] = 0);
            take(self, shape, std::mem::take(repeats));
        }
    }

    fn remember(&mut self, shape: Shape, count: u64) {
        self.recent.resize(RECENT_SHAPES, None);
        match &mut self.recent[shape.slot_among(RECENT_SHAPES)] {
            Some((known, total)) if *known == shape => *total += count,
            slot => {
                if let Some((evicted, total)) = slot.replace((shape, count)) {
                    self.price(evicted, total);
                }
            }
        }
    }

    fn price(&mut self, shape: Shape, count: u64) {
        let price = shape.price(self.request);
        self.sums.add(&price, count);
        let waste = price.excess() + price.collisions;
        self.examples.add(waste, count, &shape);
    }
}

impl Examples {
    fn add(&mut self, waste: u64, count: u64, shape: &Shape) {
        let Some(known) = self.0.iter_mut().find(|known| known.waste == waste) else {
            let shape = shape.clone();
            return self.0.push(Example {
                waste,
                count,
                shape,
            });
        };
        known.count += count;
        // A full warp shows most.
        let (fullness, known_fullness) =
            (shape.threads.count_ones(), known.shape.threads.count_ones());
        if (known_fullness, shape) < (fullness, &known.shape) {
            known.shape = shape.clone();
        }
    }

    pub(super) fn merge(&mut self, other: &Examples) {
        for example in &other.0 {
            self.add(example.waste, example.count, &example.shape);
        }
    }

    /// A request of the kind that wastes most in all.
    pub(super) fn typical(&self) -> Option<&Shape> {
        let worst = self
            .0
            .iter()
            .max_by_key(|it| (it.waste * it.count, it.waste));
        worst.map(|example| &example.shape)
    }
}

impl Reading<'_> {
    pub(super) fn add_to(&self, costs: &mut Costs) {
        let (event, amount, tally) = match &self.counted {
            Counted::Access(access) => {
                return costs.requests[access.request as usize].add(&access.sums, 1);
            }
            Counted::Work {
                event,
                amount,
                tally,
            } => (*event, amount, tally),
        };
        let (by_warps, by_threads) = (amount * tally.runs, amount * tally.threads);
        match event {
            Event::Operation => {
                costs.operations += by_warps;
                costs.thread_operations += by_threads;
            }
            Event::Branch => {
                costs.branches += by_warps;
                costs.divergent_branches += tally.divergent;
            }
            Event::Barrier => costs.barriers += by_warps,
            Event::Float(precision, arithmetic) => {
                costs.floats[precision as usize][arithmetic as usize] += by_threads;
            }
            Event::Tensor => costs.tensor_fmas += by_threads,
            Event::Access(_) => unreachable!("an access has no tally"),
        }
    }
}

/// # Safety
/// `frame` is the running block's, and `pattern` is one of its counters.
pub(crate) unsafe extern "C" fn kcc1_profile_settle(
    frame: *const abi::Frame,
    pattern: *mut Pattern,
) {
    // SAFETY: the caller's promise. `Counters::start` has written the pointer, and `Counters::new`
    // the index.
    unsafe {
        let accesses = (*frame).counters.cast::<*mut Access>().read();
        let access = &mut *accesses.add((*pattern).site as usize);
        access.take_requests(&mut *pattern, Access::remember);
    }
}

/// Does for the run-time scheduler what vector code does in place.
///
/// # Safety
/// As for `Profiler::count`.
pub(super) unsafe fn count(frame: *const abi::Frame, count: Count) {
    let threads = count.threads;
    // SAFETY: the caller's promise.
    let counter = unsafe { (*frame).counters.add(count.counter as usize) };
    if count.wait == wait::COUNT_RUN {
        // SAFETY: the counter of a run is a tally.
        let tally = unsafe { &mut *counter.cast::<Tally>() };
        let staying = equal(count.value, 0) & threads;
        tally.runs += 1;
        tally.threads += u64::from(threads.count_ones());
        tally.divergent += u64::from(staying != 0 && staying != threads);
        return;
    }

    let address = |lane: usize| i64::from(count.operand[lane]) << 32 | i64::from(count.value[lane]);
    let first = address(lowest(threads));
    let offsets = std::array::from_fn(|lane| match threads >> lane & 1 {
        0 => 0,
        _ => address(lane).wrapping_sub(first),
    });
    let (pattern, key) = (counter.cast::<Pattern>(), Pattern::key(threads, NO_STRIDE));
    // SAFETY: the counter of an access is a pattern.
    unsafe {
        if (*pattern).key != key || (*pattern).offsets != offsets {
            kcc1_profile_settle(frame, pattern);
            ((*pattern).key, (*pattern).offsets) = (key, offsets);
        }
        (*pattern).repeats[first as usize % SECTOR_SIZE] += 1;
    }
}

//! Takes apart what a gang does: into *runs* of threads whose addresses have a stride, and those
//! into *parts* that each lie in one line.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU32};

use super::Access;
use super::line::{Bytes, LINE, byte_range};
use crate::abi::check::{NOT_QUIET, Operand, Site, access};
use crate::abi::{MAX_THREADS, WARP_SIZE};
use crate::lanes::{self, bits, lowest};

/// The positions of the operands.
const ADDRESS: usize = 0;
const ORIGIN: usize = 1;
const VALUE: usize = 2;
const TAG: usize = 3;

/// Up to 32 consecutive threads at one site.
pub(super) struct Gang {
    pub(super) site: &'static Site,
    /// The rank of the thread in lane 0.
    pub(super) first: usize,
    /// The lanes that take part. Never 0.
    pub(super) lanes: u32,
    operands: *const Operand,
}

/// Neighbouring lanes that access `size` bytes each, `stride` bytes apart. If there are several,
/// the stride is 0 or a power of two, and no access crosses a multiple of it.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub(super) lane: usize,
    pub(super) count: usize,
    pub(super) start: usize,
    pub(super) stride: usize,
    pub(super) size: usize,
}

/// The accesses of a run within one line. Byte `i` is accessed by the thread of rank
/// `rank + (i >> shift)`, modulo [`MAX_THREADS`].
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub(super) bytes: Bytes,
    /// The line's address.
    pub(super) line: usize,
    pub(super) rank: u16,
    pub(super) shift: u8,
    /// How many more threads, of the next ranks, access the same bytes.
    pub(super) others: u8,
}

impl Gang {
    /// # Safety
    /// The arguments are those of `kcc1_check_gang`.
    pub(super) unsafe fn new(
        site: &'static Site,
        first: u32,
        lanes: u32,
        operands: *const Operand,
    ) -> Gang {
        Gang {
            site,
            first: first as usize,
            lanes,
            operands,
        }
    }

    pub(super) fn is(&self, flag: u8) -> bool {
        self.site.access & flag != 0
    }

    /// Whether it reads shared memory in a phase that does not write the variable.
    pub(super) fn is_quiet(&self) -> bool {
        self.site.quiet != NOT_QUIET
    }

    /// Whether its addresses may be other than one run of several.
    #[inline(always)]
    pub(super) fn may_scatter(&self) -> bool {
        match self.operand(ADDRESS).stride {
            // The compiler has found no stride, but there often is one.
            Operand::LISTED => {
                let (first, last) = (lowest(self.lanes), self.lanes.ilog2() as usize);
                let span = self.address(last).wrapping_sub(self.address(first));
                span != (last - first) * self.site.size as usize || first == last
            }
            stride => !(stride as usize).is_power_of_two() || stride as usize > LINE,
        }
    }

    /// The lanes that pass a test of their number and address. If they all have one address, the
    /// first answers for all.
    #[inline(always)]
    pub(super) fn lanes_where(&self, mut test: impl FnMut(usize, usize) -> bool) -> u32 {
        let asked = self.lanes_with_own_address();
        let mut passing = 0;
        for lane in bits(asked) {
            passing |= u32::from(test(lane, self.address(lane))) << lane;
        }
        if passing == asked {
            self.lanes
        } else {
            passing
        }
    }

    /// Each warp that it has threads in, with their lanes in that warp.
    pub(super) fn warps(&self) -> impl Iterator<Item = (usize, u32)> + use<> {
        let (warp, spread) = (
            self.first / WARP_SIZE,
            u64::from(self.lanes) << (self.first % WARP_SIZE),
        );
        [
            (warp, spread as u32),
            (warp + 1, (spread >> WARP_SIZE) as u32),
        ]
        .into_iter()
        .filter(|&(_, lanes)| lanes != 0)
    }

    #[inline(always)]
    fn operand(&self, position: usize) -> Operand {
        // SAFETY: each accessor is used only for sites that define its operand.
        unsafe { *self.operands.add(position) }
    }

    #[inline(always)]
    fn lane_of<T: Copy + Into<u64>>(&self, position: usize, lane: usize) -> u64 {
        match self.operand(position) {
            Operand {
                base,
                stride: Operand::LISTED,
            } => {
                let list = std::ptr::with_exposed_provenance::<T>(base as usize);
                // SAFETY: the list has a value of the operand's type for each lane.
                unsafe { *list.add(lane) }.into()
            }
            Operand { base, stride } => {
                base.wrapping_add((stride as u64).wrapping_mul(lane as u64))
            }
        }
    }

    #[inline(always)]
    pub(super) fn address(&self, lane: usize) -> usize {
        self.lane_of::<u64>(ADDRESS, lane) as usize
    }

    #[inline(always)]
    pub(super) fn origin(&self, lane: usize) -> usize {
        self.lane_of::<u64>(ORIGIN, lane) as usize
    }

    #[inline(always)]
    fn value(&self, lane: usize) -> u64 {
        self.lane_of::<u64>(VALUE, lane)
    }

    #[inline(always)]
    pub(super) fn tag(&self, lane: usize) -> u32 {
        self.lane_of::<u32>(TAG, lane) as u32
    }

    /// Whether any thread of a run writes an unset value.
    #[inline(always)]
    pub(super) fn has_tags(&self, run: &Run) -> bool {
        let Operand { base, stride } = self.operand(TAG);
        if stride != Operand::LISTED {
            return base != 0 || stride != 0;
        }
        let list = std::ptr::with_exposed_provenance::<u32>(base as usize);
        // SAFETY: the list has a tag for each lane.
        let tags = unsafe { std::slice::from_raw_parts(list.add(run.lane), run.count) };
        tags.iter().fold(0, |all, tag| all | tag) != 0
    }

    pub(super) fn lanes_with_tag(&self, tag: u32) -> u32 {
        if self.operand(TAG).stride == 0 {
            return self.lanes;
        }
        let same = bits(self.lanes).filter(|&lane| self.tag(lane) == tag);
        same.fold(0, |lanes, lane| lanes | 1 << lane)
    }

    /// All lanes, or only the first if they have one address.
    pub(super) fn lanes_with_own_address(&self) -> u32 {
        match self.operand(ADDRESS).stride {
            0 => 1 << lowest(self.lanes),
            _ => self.lanes,
        }
    }

    #[inline(always)]
    fn size(&self, lane: usize) -> usize {
        match self.site.size {
            0 => self.value(lane) as usize,
            size => size as usize,
        }
    }

    pub(super) fn access_by(&self, lane: usize) -> Access {
        Access {
            origin: self.origin(lane),
            size: self.size(lane),
            ..self.free_by(lane)
        }
    }

    pub(super) fn free_by(&self, lane: usize) -> Access {
        Access {
            site: self.site,
            rank: self.first + lane,
            address: self.address(lane),
            origin: 0,
            size: 1,
        }
    }

    /// The longest run that starts with the first of `lanes`.
    #[inline(always)]
    pub(super) fn first_run(&self, lanes: u32) -> Run {
        let lane = lowest(lanes);
        let neighbours = (lanes >> lane).trailing_ones() as usize;
        let (start, size) = (self.address(lane), self.size(lane));
        let alone = Run {
            lane,
            count: 1,
            start,
            stride: 0,
            size,
        };
        if neighbours == 1 || self.site.size == 0 {
            return alone;
        }
        let stride = self.address(lane + 1).wrapping_sub(start);
        let suits = match stride {
            // Plain stores to one address are told apart by their values.
            0 => !self.is(access::WRITE) || self.is(access::STRONG),
            _ => {
                stride.is_power_of_two()
                    && (usize::from(self.site.align)..=LINE).contains(&stride)
                    && (start & (stride - 1)) + size <= stride
            }
        };
        if !suits {
            return alone;
        }
        let mut count = neighbours;
        if self.operand(ADDRESS).stride == Operand::LISTED {
            let follows =
                |&step: &usize| self.address(lane + step) == start.wrapping_add(step * stride);
            count = 2 + (2..neighbours).take_while(follows).count();
        }
        Run {
            count,
            stride,
            ..alone
        }
    }

    /// Makes the stores of a part before the threads do. The next thread that writes those bytes
    /// must be able to tell whether it writes the same value.
    #[inline(always)]
    pub(super) fn store_early(&self, run: &Run, part: &Part) {
        for lane in run.lanes_in(part) {
            let (address, value) = (run.address_of(lane), self.value(lane));
            if run.size == size_of::<u32>() && address.is_multiple_of(size_of::<u32>()) {
                let place = std::ptr::with_exposed_provenance_mut(address);
                // SAFETY: the word is aligned, and has been found to be inside an object. Other
                // workers may be racing for it.
                unsafe { AtomicU32::from_ptr(place) }.store(value as u32, Relaxed);
                continue;
            }
            for (index, byte) in value.to_le_bytes().into_iter().take(run.size).enumerate() {
                // SAFETY: the access has been found to be inside an object.
                unsafe { byte_at(address + index) }.store(byte, Relaxed);
            }
        }
    }

    /// Whether the thread of `rank` stores the value that the memory has. Threads that all store
    /// one value, as to a flag, leave the same result in any order.
    pub(super) fn stores_same_value(&self, rank: usize) -> bool {
        let lane = rank.wrapping_sub(self.first) % MAX_THREADS;
        self.is(access::HAS_VALUE) && {
            let (address, bytes) = (self.address(lane), self.value(lane).to_le_bytes());
            // SAFETY: the access has been found to be inside an object.
            (0..self.size(lane))
                .all(|at| unsafe { byte_at(address + at) }.load(Relaxed) == bytes[at])
        }
    }
}

/// # Safety
/// The byte is mapped. Other workers may be racing for it.
pub(super) unsafe fn byte_at<'a>(address: usize) -> &'a AtomicU8 {
    // SAFETY: the caller's promise.
    unsafe { AtomicU8::from_ptr(std::ptr::with_exposed_provenance_mut(address)) }
}

/// For each stride that is a power of two, a bit for every byte of a line that starts a stride.
const STRIDE_STARTS: [Bytes; 8] = {
    let (mut all, mut shift) = ([1; 8], 0);
    while shift < 7 {
        all[shift] = Bytes::MAX / ((1 << (1 << shift)) - 1);
        shift += 1;
    }
    all
};

impl Run {
    pub(super) fn lanes(&self) -> u32 {
        lanes::first(self.count) << self.lane
    }

    /// The bytes from its first to its last.
    pub(super) fn length(&self) -> usize {
        (self.count - 1) * self.stride + self.size
    }

    pub(super) fn address_of(&self, lane: usize) -> usize {
        self.start + (lane - self.lane) * self.stride
    }

    /// The lanes whose access touches a part.
    #[inline(always)]
    pub(super) fn lanes_in(&self, part: &Part) -> std::ops::Range<usize> {
        if self.stride == 0 {
            return self.lane..self.lane + self.count;
        }
        let step = |line: usize| (line >> part.shift).saturating_sub(self.start >> part.shift);
        self.lane + step(part.line)..self.lane + step(part.line + LINE).min(self.count)
    }

    /// Each lane that touches a part, with the bytes that it touches there.
    pub(super) fn bytes_by_lane(
        &self,
        part: &Part,
    ) -> impl Iterator<Item = (usize, Bytes)> + use<> {
        let (run, line) = (*self, part.line);
        self.lanes_in(part).map(move |lane| {
            let start = run.address_of(lane);
            (lane, byte_range(line, start..start + run.size))
        })
    }

    /// `first` is the rank of the thread in lane 0.
    #[inline(always)]
    pub(super) fn for_each_part(&self, first: usize, mut visit: impl FnMut(&Part)) {
        let (rank, end) = (first + self.lane, self.start + self.length());
        let shift = (self.stride | LINE).trailing_zeros() as usize;
        let pattern = match self.stride > self.size {
            true => {
                let one = byte_range(0, 0..self.size) << (self.start & (self.stride - 1));
                STRIDE_STARTS[shift].wrapping_mul(one)
            }
            false => Bytes::MAX,
        };
        let mut line = self.start & !(LINE - 1);
        while line < end {
            let (rank, others) = match self.stride {
                0 => (rank, self.count - 1),
                _ => (
                    (rank + (line >> shift)).wrapping_sub(self.start >> shift),
                    0,
                ),
            };
            visit(&Part {
                bytes: byte_range(line, self.start..end) & pattern,
                line,
                rank: (rank % MAX_THREADS) as u16,
                shift: shift as u8,
                others: others as u8,
            });
            line += LINE;
        }
    }
}

/// The ranks of a warp's `lanes`.
pub(super) fn ranks(warp: usize, lanes: u32) -> impl Iterator<Item = usize> + Clone {
    bits(lanes).map(move |lane| warp * WARP_SIZE + lane)
}

//! The allocations that the runtime has made or been told of, by address.

pub(crate) mod advice;
mod heap;
pub(crate) mod mapped;
mod padded;
pub(crate) mod pieces;
mod slabs;
mod transfer;
pub(crate) mod variables;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::context::{self, Context, Device, Devices, MAX_DEVICES};
use crate::module;
use crate::settings::settings;
use crate::sys::{fork::Global, trace::Trace};
use heap::Heap;
pub(crate) use heap::{ALIGN, margin, size_class};
pub(crate) use transfer::{Extent, Window, copy, fill};

/// The freed bytes that stay resident until the program has shown that it will want more of them
/// again.
pub(crate) const SPARE_AT_FIRST: usize = 16 << 20;
/// The most freed bytes that stay resident, for a program that keeps asking for them again.
pub(crate) const MOST_SPARE: usize = 512 << 20;

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Kind {
    Device,
    /// From `cudaMallocAsync`.
    Pooled,
    Managed,
    Pinned,
    /// The host program's own memory, from `cudaHostRegister`.
    Registered,
    /// From `malloc` in device code, under `--check`.
    DeviceHeap,
    /// The texels of a `cudaArray`.
    Array,
    /// Allocated by a node of a graph, which hands out the same address whenever it runs.
    Graph,
    /// A `__device__` or `__constant__` variable.
    Variable,
    /// Neighbouring mappings of `cuMemMap` that can be accessed.
    Mapped,
    /// Addresses from `cuMemAddressReserve` that cannot be accessed.
    Reserved,
}

impl Kind {
    /// Whether the program has chosen its addresses, so that any other memory may lie beside it.
    pub(crate) fn is_placed_by_program(self) -> bool {
        matches!(self, Kind::Registered | Kind::Mapped | Kind::Reserved)
    }

    /// Whether it is linear memory that the host must leave to copies.
    pub(crate) fn is_device_only(self) -> bool {
        matches!(
            self,
            Kind::Device | Kind::Pooled | Kind::Graph | Kind::DeviceHeap
        )
    }

    /// Whether the host, and so every device, may access such memory.
    pub(crate) fn is_shared_with_host(self) -> bool {
        matches!(self, Kind::Managed | Kind::Pinned | Kind::Registered)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Allocation {
    pub(crate) start: usize,
    pub(crate) size: usize,
    pub(crate) kind: Kind,
    /// The context that made it, and whose device's account it is on.
    pub(crate) context: Context,
    /// A number that no other allocation has had. That of a variable is 0.
    pub(crate) id: u64,
    /// For the memory of a pool or a mapping: the devices that have been given access to it.
    peers: Devices,
    /// `CU_POINTER_ATTRIBUTE_SYNC_MEMOPS`: every synchronous copy or fill waits until it is done.
    pub(crate) makes_transfers_wait: bool,
    /// Those of the call that made it.
    pub(crate) flags: u32,
    /// Under `--check` addresses are not reused, and freed allocations stay listed.
    pub(crate) freed: bool,
    /// It holds its addresses, but takes nothing from the device's total. So it is with memory that
    /// a stream is about to free, and with a graph's memory between launches.
    dormant: bool,
    /// It was made under `--check`, with a [`margin`] on each side.
    pub(crate) apart: bool,
    /// Under `--check`, the calls of the host that began and ended it.
    pub(crate) made_by: Trace,
    pub(crate) freed_by: Trace,
}

impl Allocation {
    fn new(start: usize, size: usize, kind: Kind, flags: u32) -> Allocation {
        Allocation {
            start,
            size,
            kind,
            context: context::current(),
            id: 0,
            peers: Devices::NONE,
            makes_transfers_wait: false,
            flags,
            freed: false,
            dormant: false,
            apart: false,
            made_by: Trace::default(),
            freed_by: Trace::default(),
        }
    }

    pub(crate) fn device(&self) -> Device {
        self.context.device()
    }

    /// Whether a GPU would let the kernels of `context` access it.
    pub(crate) fn is_open_to(&self, context: Context) -> bool {
        let is_own = self.device() == context.device();
        match self.kind {
            Kind::Managed | Kind::Pinned | Kind::Registered | Kind::Graph => true,
            Kind::Pooled => is_own || self.peers.contains(context.device()),
            Kind::Mapped | Kind::Reserved => self.peers.contains(context.device()),
            Kind::Device | Kind::DeviceHeap | Kind::Array | Kind::Variable => {
                is_own || context.peers().contains(self.device())
            }
        }
    }

    /// What it takes from the device's total.
    fn charge(&self) -> usize {
        if self.dormant || self.kind == Kind::Registered {
            0
        } else {
            self.size.next_multiple_of(heap::ALIGN)
        }
    }

    pub(crate) fn bytes(&self) -> Range<usize> {
        self.start..self.start + self.size
    }
}

struct Table {
    allocations: BTreeMap<usize, Allocation>,
    heap: Heap,
    /// The sum of their charges, for each device.
    allocated: [usize; MAX_DEVICES],
    /// The allocations that have begun or ended since the checker last asked.
    news: Vec<Allocation>,
}

static TABLE: Global<Table> = Global::new(Table {
    allocations: BTreeMap::new(),
    heap: Heap::new(),
    allocated: [0; _],
    news: Vec::new(),
});
static CHANGES: AtomicU64 = AtomicU64::new(0);

/// Counts a change, and returns a number that is new.
fn note_change() -> u64 {
    CHANGES.fetch_add(1, Ordering::Relaxed) + 1
}

/// Returns `size` bytes for the current context, aligned to 256, unless that is more than the
/// [`room`]. Reading tens of kilobytes before or after them does not fault.
pub(crate) fn allocate(size: usize, kind: Kind, flags: u32) -> Option<*mut u8> {
    add(Allocation::new(0, size, kind, flags))
}

/// Finds addresses for an allocation that is dormant until [`wake`] is called.
pub(crate) fn reserve(size: usize, kind: Kind) -> Option<usize> {
    add(Allocation {
        dormant: true,
        ..Allocation::new(0, size, kind, 0)
    })
    .map(|start| start.addr())
}

fn add(mut allocation: Allocation) -> Option<*mut u8> {
    let available = capacity().available;
    if allocation.size > available {
        return None;
    }
    allocation.made_by = caller(&[allocation.kind]);
    let mut table = TABLE.lock();
    let account = allocation.device().index();
    let room_after = available.checked_sub(table.allocated[account] + allocation.charge())?;
    allocation.apart = module::any_is_checked();
    let pointer = table.heap.allocate(allocation.size, allocation.apart)?;
    if table.heap.spare() > room_after {
        table.heap.trim();
    }
    allocation.start = pointer.expose_provenance();
    allocation.id = note_change();
    table.allocations.insert(allocation.start, allocation);
    table.allocated[account] += allocation.charge();
    table.news.extend(allocation.apart.then_some(allocation));
    Some(pointer)
}

/// For reports, the host's call that allocates or frees memory of these kinds.
fn caller(kinds: &[Kind]) -> Trace {
    match module::any_is_checked() && kinds != [Kind::DeviceHeap] {
        true => Trace::capture(),
        false => Trace::default(),
    }
}

/// The allocations that have begun or ended under `--check` since the last call.
pub(crate) fn take_news() -> Vec<Allocation> {
    std::mem::take(&mut TABLE.lock().news)
}

/// Makes an allocation dormant, and returns it. Fails unless one of these `kinds` starts at `start`
/// and is awake.
pub(crate) fn suspend(start: usize, kinds: &[Kind]) -> Option<Allocation> {
    let Table {
        allocations,
        allocated,
        ..
    } = &mut *TABLE.lock();
    let allocation = allocations
        .get_mut(&start)
        .filter(|it| !it.freed && !it.dormant && kinds.contains(&it.kind))?;
    allocated[allocation.device().index()] -= allocation.charge();
    allocation.dormant = true;
    Some(*allocation)
}

/// Puts a dormant allocation to use again, with a size of the same [`size_class`]. The caller has
/// seen to the [`room`].
pub(crate) fn wake(start: usize, size: usize) {
    let Table {
        allocations,
        allocated,
        ..
    } = &mut *TABLE.lock();
    if let Some(allocation) = allocations.get_mut(&start).filter(|it| it.dormant) {
        debug_assert_eq!(size_class(size), size_class(allocation.size));
        allocation.size = size;
        allocation.dormant = false;
        allocated[allocation.device().index()] += allocation.charge();
    }
}

/// Sets the other devices that may access the allocation of a pool that starts at `start`.
pub(crate) fn set_peers(start: usize, peers: Devices) {
    if let Some(allocation) = TABLE.lock().allocations.get_mut(&start) {
        allocation.peers = peers;
    }
}

/// Fails unless an allocation that is in the table starts at `start`.
pub(crate) fn make_transfers_wait(start: usize, waits: bool) -> Option<()> {
    TABLE
        .lock()
        .allocations
        .get_mut(&start)?
        .makes_transfers_wait = waits;
    Some(())
}

/// Gives an allocation's pages back to the system. It keeps its addresses, and loses its contents.
pub(crate) fn discard(start: usize) {
    let table = TABLE.lock();
    if let Some(allocation) = table.allocations.get(&start) {
        table.heap.discard(start, allocation.size);
    }
}

/// Gives all freed memory back to the system.
pub(crate) fn trim() {
    TABLE.lock().heap.trim();
}

/// Lists memory that is not ours. Fails if some of it is listed already.
pub(crate) fn register(start: usize, size: usize, flags: u32) -> bool {
    let mut table = TABLE.lock();
    let last_before_end = table
        .allocations
        .range(..start.saturating_add(size))
        .next_back();
    let vacant = last_before_end.is_none_or(|(_, other)| other.bytes().end <= start);
    if vacant {
        table.allocations.insert(
            start,
            Allocation {
                id: note_change(),
                ..Allocation::new(start, size, Kind::Registered, flags)
            },
        );
    }
    vacant
}

/// Ends the allocation that starts at `start`. Fails unless there is one of these `kinds`.
pub(crate) fn free(start: usize, kinds: &[Kind]) -> bool {
    let freed_by = caller(kinds);
    let mut table = TABLE.lock();
    let Some(&allocation) = table
        .allocations
        .get(&start)
        .filter(|it| !it.freed && kinds.contains(&it.kind))
    else {
        return false;
    };
    table.allocations.remove(&start);
    if allocation.kind == Kind::Managed {
        advice::forget(start);
    }
    note_change();
    if allocation.kind != Kind::Registered {
        table.allocated[allocation.device().index()] -= allocation.charge();
        if module::any_is_checked() {
            if let Some(forgotten) = table.heap.retire(start, allocation.size, allocation.apart) {
                table.allocations.remove(&forgotten);
            }
            let freed = Allocation {
                freed: true,
                freed_by,
                ..allocation
            };
            table.allocations.insert(start, freed);
            table.news.push(freed);
        } else {
            table.heap.free(start, allocation.size);
        }
    }
    true
}

/// Ends the allocations that pass the test.
pub(crate) fn free_all(test: impl Fn(&Allocation) -> bool) {
    let allocations: Vec<_> = TABLE
        .lock()
        .allocations
        .values()
        .filter(|it| test(it))
        .copied()
        .collect();
    for allocation in allocations {
        free(allocation.start, &[allocation.kind]);
    }
    trim();
}

/// Counts the allocations that have begun and ended, so that those who remember a lookup know when
/// to repeat it.
#[inline]
pub(crate) fn changes() -> u64 {
    CHANGES.load(Ordering::Relaxed)
}

/// The live allocation or variable that holds `address`.
pub(crate) fn find(address: usize) -> Option<Allocation> {
    let [below, _] = neighbours(address);
    below
        .filter(|it| !it.freed && it.bytes().contains(&address))
        .or_else(|| {
            let variables::Instance {
                variable,
                device,
                start,
            } = variables::find(address)?;
            let kind = if variable.is_managed() {
                Kind::Managed
            } else {
                Kind::Variable
            };
            Some(Allocation {
                context: Context::primary(Device::at(device)),
                ..Allocation::new(start, variable.size(), kind, 0)
            })
        })
}

/// The kind of the live allocation that starts at `start`.
pub(crate) fn kind_at(start: usize) -> Option<Kind> {
    TABLE
        .lock()
        .allocations
        .get(&start)
        .filter(|it| !it.freed)
        .map(|it| it.kind)
}

/// The last allocation that starts at or before `address`, and the first that starts after it.
pub(crate) fn neighbours(address: usize) -> [Option<Allocation>; 2] {
    let allocations = &TABLE.lock().allocations;
    let (mut below, mut above) = (
        allocations.range(..=address),
        allocations.range(address.saturating_add(1)..),
    );
    [below.next_back(), above.next()].map(|entry| entry.map(|(_, &allocation)| allocation))
}

/// How many more bytes can be allocated on the current device.
pub(crate) fn room() -> usize {
    room_on(context::current().device())
}

pub(crate) fn room_on(device: Device) -> usize {
    capacity()
        .available
        .saturating_sub(TABLE.lock().allocated[device.index()])
}

/// One device's share of the machine's memory, within the cgroup's limit.
pub(crate) struct Capacity {
    pub(crate) total: usize,
    /// What was not in use before the first allocation, and so what all allocations together may
    /// take.
    pub(crate) available: usize,
}

pub(crate) fn capacity() -> &'static Capacity {
    static CAPACITY: OnceLock<Capacity> = OnceLock::new();
    CAPACITY.get_or_init(|| {
        let read = |path| std::fs::read_to_string(path).unwrap_or_default();
        let info = read("/proc/meminfo");
        let field = |name| {
            let kilobytes = info
                .lines()
                .find_map(|line| line.strip_prefix(name))?
                .split_whitespace()
                .next()?;
            Some(kilobytes.parse::<usize>().ok()? << 10)
        };
        // SAFETY: `sysconf` has no preconditions.
        let machine =
            unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) * libc::sysconf(libc::_SC_PAGESIZE) }
                as usize;
        let total = read("/sys/fs/cgroup/memory.max")
            .trim()
            .parse()
            .map_or(machine, |limit| machine.min(limit));
        let available = field("MemAvailable:").map_or(total, |available| available.min(total));
        Capacity {
            total: total / settings().devices,
            available: available / settings().devices,
        }
    })
}

//! The allocations that the runtime has made or been told of, by address.

mod heap;
mod transfer;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::sys::fork::Global;
use crate::{check, module};
use heap::Heap;
pub(crate) use heap::margin;
pub(crate) use transfer::{Extent, Window, copy, fill};

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Kind {
    Device,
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
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Allocation {
    pub(crate) start: usize,
    pub(crate) size: usize,
    pub(crate) kind: Kind,
    /// Those of the call that made it.
    pub(crate) flags: u32,
    /// Under `--check` addresses are not reused, and freed allocations stay listed.
    pub(crate) freed: bool,
}

impl Allocation {
    pub(crate) fn bytes(&self) -> Range<usize> {
        self.start..self.start + self.size
    }
}

struct Table {
    allocations: BTreeMap<usize, Allocation>,
    heap: Heap,
    allocated: usize,
}

static TABLE: Global<Table> = Global::new(Table { allocations: BTreeMap::new(), heap: Heap::new(), allocated: 0 });
static CHANGES: AtomicU64 = AtomicU64::new(0);

/// Returns `size` bytes, aligned to 256. Reading tens of kilobytes before or after them does not fault.
pub(crate) fn allocate(size: usize, kind: Kind, flags: u32) -> Option<*mut u8> {
    let capacity = capacity().total;
    let mut table = TABLE.lock();
    if size > capacity {
        return None;
    }
    let pointer = table.heap.allocate(size, check::is_enabled())?;
    let start = pointer.expose_provenance();
    table.allocations.insert(start, Allocation { start, size, kind, flags, freed: false });
    table.allocated += size;
    CHANGES.fetch_add(1, Ordering::Relaxed);
    Some(pointer)
}

/// Lists memory that is not ours. Fails if some of it is listed already.
pub(crate) fn register(start: usize, size: usize, flags: u32) -> bool {
    let mut table = TABLE.lock();
    let last_before_end = table.allocations.range(..start.saturating_add(size)).next_back();
    let vacant = last_before_end.is_none_or(|(_, other)| other.bytes().end <= start);
    if vacant {
        table.allocations.insert(start, Allocation { start, size, kind: Kind::Registered, flags, freed: false });
    }
    vacant
}

/// Ends the allocation that starts at `start`. Fails unless there is one of these `kinds`.
pub(crate) fn free(start: usize, kinds: &[Kind]) -> bool {
    let mut table = TABLE.lock();
    let Some(&allocation) = table.allocations.get(&start).filter(|it| !it.freed && kinds.contains(&it.kind)) else {
        return false;
    };
    table.allocations.remove(&start);
    CHANGES.fetch_add(1, Ordering::Relaxed);
    if allocation.kind != Kind::Registered {
        table.allocated -= allocation.size;
        if check::is_enabled() {
            table.heap.retire(start);
            table.allocations.insert(start, Allocation { freed: true, ..allocation });
        } else {
            table.heap.free(start, allocation.size);
        }
    }
    true
}

pub(crate) fn free_all() {
    let allocations: Vec<_> = TABLE.lock().allocations.values().copied().collect();
    for allocation in allocations {
        free(allocation.start, &[allocation.kind]);
    }
}

/// Counts the allocations that have begun and ended, so that those who remember a lookup know when to repeat it.
#[inline]
pub(crate) fn changes() -> u64 {
    CHANGES.load(Ordering::Relaxed)
}

/// The live allocation or variable that holds `address`.
pub(crate) fn find(address: usize) -> Option<Allocation> {
    let [below, _] = neighbours(address);
    below.filter(|it| !it.freed && it.bytes().contains(&address)).or_else(|| {
        let (start, size) = module::variable_at(address).map(|it| (it.address().addr(), it.size()))?;
        Some(Allocation { start, size, kind: Kind::Variable, flags: 0, freed: false })
    })
}

/// The last allocation that starts at or before `address`, and the first that starts after it.
pub(crate) fn neighbours(address: usize) -> [Option<Allocation>; 2] {
    let allocations = &TABLE.lock().allocations;
    let (mut below, mut above) = (allocations.range(..=address), allocations.range(address.saturating_add(1)..));
    [below.next_back(), above.next()].map(|entry| entry.map(|(_, &allocation)| allocation))
}

/// The bytes in live allocations.
pub(crate) fn allocated() -> usize {
    TABLE.lock().allocated
}

/// The machine's memory, within the cgroup's limit.
pub(crate) struct Capacity {
    pub(crate) total: usize,
    /// What was not in use before the first allocation.
    pub(crate) available: usize,
}

pub(crate) fn capacity() -> &'static Capacity {
    static CAPACITY: OnceLock<Capacity> = OnceLock::new();
    CAPACITY.get_or_init(|| {
        let read = |path| std::fs::read_to_string(path).unwrap_or_default();
        let info = read("/proc/meminfo");
        let field = |name| {
            let kilobytes = info.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?;
            Some(kilobytes.parse::<usize>().ok()? << 10)
        };
        // SAFETY: `sysconf` has no preconditions.
        let machine = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) * libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        let total = read("/sys/fs/cgroup/memory.max").trim().parse().map_or(machine, |limit| machine.min(limit));
        Capacity { total, available: field("MemAvailable:").map_or(total, |available| available.min(total)) }
    })
}

//! `malloc` and `free` in device code. They give memory up to the limit that a CUDA program has
//! set for the current context.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use crate::abi;
use crate::check::hooks;
use crate::context::{self, Context};
use crate::memory::pieces::Pieces;
use crate::sys::escape::Shield;
use crate::sys::fork::Global;

const SHARDS: usize = 32;
/// Addresses that differ only in this many low bits are in one shard. Each thread has an arena of
/// its own as a rule, so workers seldom want the same lock.
const SHARD_BITS: u32 = 16;
/// The least alignment of an allocation, and so the least that one takes of the heap.
const GRANULE: usize = 16;

/// An allocation that has not been freed.
struct Live {
    context: Context,
    /// What it takes of that context's heap.
    taken: usize,
    /// `None` if the memory is the checker's.
    piece: Option<Piece>,
}

/// The memory that holds an allocation.
struct Piece {
    arena: &'static Global<Pieces>,
    bytes: Range<usize>,
}

static ARENAS: [Global<Pieces>; SHARDS] = [const { Global::new(Pieces::new()) }; SHARDS];

/// By their addresses.
static LIVE: [Global<BTreeMap<usize, Live>>; SHARDS] =
    [const { Global::new(BTreeMap::new()) }; SHARDS];
/// A host that uses only `kcc.h` has no limit.
static IS_LIMITED: AtomicBool = AtomicBool::new(false);

pub(crate) fn heap_has_been_used() -> bool {
    context::current().heap().has_been_used.load(Relaxed)
}

/// Sets the current context's limit, and has those of all contexts enforced.
pub(crate) fn limit_heap(bytes: usize) {
    context::current().heap().limit.store(bytes, Relaxed);
    IS_LIMITED.store(true, Relaxed);
}

fn shard(pointer: *mut c_void) -> &'static Global<BTreeMap<usize, Live>> {
    &LIVE[(pointer.addr() >> SHARD_BITS) % SHARDS]
}

/// Whether `pointer` came from `kcc1_malloc`, and has not been freed.
pub(crate) fn is_live(pointer: *mut c_void) -> bool {
    shard(pointer).lock().contains_key(&pointer.addr())
}

pub(crate) extern "C" fn kcc1_malloc(size: usize) -> *mut c_void {
    allocate(size, GRANULE)
}

/// `__nv_aligned_device_malloc`
pub(crate) extern "C" fn kcc1_aligned_malloc(
    _: *const abi::Frame,
    size: usize,
    alignment: usize,
) -> *mut c_void {
    if alignment.is_power_of_two() {
        allocate(size, alignment.max(GRANULE))
    } else {
        null_mut()
    }
}

fn allocate(size: usize, alignment: usize) -> *mut c_void {
    let context = context::current();
    let heap = context.heap();
    heap.has_been_used.store(true, Relaxed);
    let Some(taken) = size.max(1).checked_next_multiple_of(alignment) else {
        return null_mut();
    };
    let within_limit = |used: usize| {
        used.checked_add(taken)
            .filter(|&total| total <= heap.limit.load(Relaxed) || !IS_LIMITED.load(Relaxed))
    };
    if heap
        .used
        .fetch_update(Relaxed, Relaxed, within_limit)
        .is_err()
    {
        return null_mut();
    }
    let _shield = Shield::raise();
    let (pointer, piece) = match hooks::active() {
        Some(checker) => ((checker.allocate)(size, alignment), None),
        None => {
            let piece = Piece::new(taken.saturating_add(alignment - GRANULE));
            let start = piece.as_ref().map_or(0, |it| it.bytes.start);
            let address = start.next_multiple_of(alignment);
            (std::ptr::with_exposed_provenance_mut(address), piece)
        }
    };
    if pointer.is_null() {
        heap.used.fetch_sub(taken, Relaxed);
    } else {
        let live = Live {
            context,
            taken,
            piece,
        };
        shard(pointer).lock().insert(pointer.addr(), live);
    }
    pointer
}

impl Piece {
    fn new(size: usize) -> Option<Piece> {
        static NEXT_ARENA: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static ARENA: usize = NEXT_ARENA.fetch_add(1, Relaxed) % SHARDS);
        // Rounding a larger size up to whole pages could overflow.
        isize::try_from(size).ok()?;
        let arena = &ARENAS[ARENA.with(|&index| index)];
        let start = arena.lock().allocate(size)?;
        Some(Piece {
            arena,
            bytes: start..start + size,
        })
    }
}

/// # Safety
/// The memory at `pointer` is not used afterwards. One that is null or has been freed is ignored.
pub(crate) unsafe extern "C" fn kcc1_free(pointer: *mut c_void) {
    let _shield = Shield::raise();
    let live = shard(pointer).lock().remove(&pointer.addr());
    if let Some(live) = live {
        live.context.heap().used.fetch_sub(live.taken, Relaxed);
        release(pointer.addr(), live);
    }
}

fn release(address: usize, live: Live) {
    match live.piece {
        Some(Piece { arena, bytes }) => arena.lock().free(bytes.start, bytes.len()),
        None => _ = hooks::active().map(|checker| (checker.free)(address)),
    }
}

/// Frees all that device code has allocated in the current context.
///
/// # Safety
/// None of it is used or freed afterwards.
pub(crate) unsafe fn free_heap() {
    let context = context::current();
    let mut live = Vec::new();
    for shard in &LIVE {
        let mut shard = shard.lock();
        live.extend(shard.extract_if(.., |_, it| it.context == context));
    }
    context.heap().used.store(0, Relaxed);
    context.heap().has_been_used.store(false, Relaxed);
    for (address, live) in live {
        release(address, live);
    }
    ARENAS.iter().for_each(|arena| arena.lock().trim());
}

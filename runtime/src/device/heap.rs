//! `malloc` and `free` in device code. The memory is the host's, up to the limit that a CUDA
//! program has set for the current context.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::check::hooks;
use crate::context::{self, Context};
use crate::sys::escape::Shield;
use crate::sys::fork::Global;
use crate::{abi, module};

const SHARDS: usize = 32;
/// Addresses that differ only in this many low bits are in one shard. The C library gives each
/// thread its own pages, so workers seldom want the same lock.
const SHARD_BITS: u32 = 16;
/// The least alignment of an allocation, and so the least that one takes of the heap.
const GRANULE: usize = 16;

/// An allocation that has not been freed.
struct Live {
    context: Context,
    /// What it takes of that context's heap.
    taken: usize,
}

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
    let pointer = match hooks::active() {
        Some(checker) => (checker.allocate)(size, alignment),
        // SAFETY: the alignment is a power of two, and the size is a multiple of it.
        None => unsafe { libc::aligned_alloc(alignment, taken) },
    };
    if pointer.is_null() {
        heap.used.fetch_sub(taken, Relaxed);
    } else {
        shard(pointer)
            .lock()
            .insert(pointer.expose_provenance(), Live { context, taken });
    }
    pointer
}

/// # Safety
/// `pointer` is null, or came from `kcc1_malloc` and has not been freed.
pub(crate) unsafe extern "C" fn kcc1_free(pointer: *mut c_void) {
    let _shield = Shield::raise();
    match shard(pointer).lock().remove(&pointer.addr()) {
        Some(Live { context, taken }) => _ = context.heap().used.fetch_sub(taken, Relaxed),
        // A second `free` must not reach the C library, which would end the process.
        None if !module::any_is_checked() => return,
        None => {}
    }
    // SAFETY: the caller's promise.
    unsafe { release(pointer) }
}

/// # Safety
/// `pointer` is null, or came from `kcc1_malloc` and has not been released.
unsafe fn release(pointer: *mut c_void) {
    if !hooks::active().is_some_and(|checker| (checker.free)(pointer)) {
        // SAFETY: the caller's promise.
        unsafe { libc::free(pointer) }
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
        live.extend(
            shard
                .extract_if(.., |_, it| it.context == context)
                .map(|(address, _)| address),
        );
    }
    context.heap().used.store(0, Relaxed);
    context.heap().has_been_used.store(false, Relaxed);
    for &address in &live {
        // SAFETY: it came from `kcc1_malloc`, and the caller promises the rest.
        unsafe { release(std::ptr::with_exposed_provenance_mut(address)) }
    }
    #[cfg(target_env = "gnu")]
    if !live.is_empty() {
        // SAFETY: this only returns free pages to the system.
        unsafe { libc::malloc_trim(0) };
    }
}

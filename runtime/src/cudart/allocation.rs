//! Device, managed and pinned memory, memory pools, and the addresses of variables.

use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};

use super::copy::PitchedPointer;
use super::device::check_device;
use super::graph::{self, Action};
use super::queue::{self, StreamHandle};
use super::work::Work;
use super::{Code, Out, Status, call, new_handle, put, registry, require, required, stream};
use crate::memory::{self, Extent, Kind};
use crate::sys::fork::Global;

/// Rows start on cache lines. A larger alignment would put a column in few cache sets.
const PITCH_ALIGN: usize = 128;

pub(super) fn allocate(size: usize, kind: Kind, flags: u32) -> Status<usize> {
    match size {
        0 => Ok(0),
        _ => memory::allocate(size, kind, flags).map(|start| start.addr()).ok_or(Code::MemoryAllocation),
    }
}

fn allocate_into(pointer: Out<usize>, size: usize, kind: Kind, flags: u32) -> Status {
    let pointer = required(pointer)?.write(0);
    allocate(size, kind, flags).map(|start| *pointer = start)
}

/// As on a GPU, freeing waits for all earlier work.
fn free(start: usize, kinds: &[Kind]) -> Status {
    if start == 0 {
        return Ok(());
    }
    queue::wait_for_all()?;
    require(memory::free(start, kinds) || starts(start, &[Kind::Graph]), Code::InvalidValue)
}

pub(super) fn starts(address: usize, kinds: &[Kind]) -> bool {
    memory::find(address).is_some_and(|it| it.start == address && kinds.contains(&it.kind))
}

#[unsafe(no_mangle)]
extern "C" fn cudaMalloc(pointer: Out<usize>, size: usize) -> Code {
    call(|| allocate_into(pointer, size, Kind::Device, 0))
}

#[unsafe(no_mangle)]
extern "C" fn cudaMallocManaged(pointer: Out<usize>, size: usize, flags: u32) -> Code {
    call(|| {
        require(matches!(flags, 1 | 2), Code::InvalidValue)?;
        allocate_into(pointer, size, Kind::Managed, flags)
    })
}

fn allocate_pitched(extent: Extent) -> Status<PitchedPointer> {
    let pitch = extent.width.checked_next_multiple_of(PITCH_ALIGN).ok_or(Code::MemoryAllocation)?;
    let size = Extent { width: pitch, ..extent }.volume().ok_or(Code::MemoryAllocation)?;
    Ok(PitchedPointer { start: allocate(size, Kind::Device, 0)?, pitch, width: extent.width, height: extent.height })
}

#[unsafe(no_mangle)]
extern "C" fn cudaMallocPitch(pointer: Out<usize>, pitch: Out<usize>, width: usize, height: usize) -> Code {
    call(|| {
        require(pointer.is_some() && pitch.is_some(), Code::InvalidValue)?;
        let rows = allocate_pitched(Extent::flat(width, height))?;
        put(pointer, rows.start).and(put(pitch, rows.pitch))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaMalloc3D(pointer: Out<PitchedPointer>, extent: Extent) -> Code {
    call(|| put(Some(required(pointer)?), allocate_pitched(extent)?))
}

#[unsafe(no_mangle)]
extern "C" fn cudaFree(start: usize) -> Code {
    call(|| free(start, &[Kind::Device, Kind::Managed]))
}

#[unsafe(no_mangle)]
extern "C" fn cudaMallocHost(pointer: Out<usize>, size: usize) -> Code {
    cudaHostAlloc(pointer, size, 0)
}

#[unsafe(no_mangle)]
extern "C" fn cudaHostAlloc(pointer: Out<usize>, size: usize, flags: u32) -> Code {
    call(|| require(flags < 8, Code::InvalidValue).and_then(|()| allocate_into(pointer, size, Kind::Pinned, flags)))
}

#[unsafe(no_mangle)]
extern "C" fn cudaFreeHost(start: usize) -> Code {
    call(|| free(start, &[Kind::Pinned]))
}

#[unsafe(no_mangle)]
extern "C" fn cudaHostRegister(start: usize, size: usize, flags: u32) -> Code {
    call(|| {
        require(start != 0 && size != 0 && start.checked_add(size).is_some() && flags < 16, Code::InvalidValue)?;
        require(memory::register(start, size, flags), Code::HostMemoryAlreadyRegistered)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaHostUnregister(start: usize) -> Code {
    call(|| {
        require(starts(start, &[Kind::Registered]), Code::HostMemoryNotRegistered)?;
        free(start, &[Kind::Registered])
    })
}

fn find_pinned(address: usize) -> Status<memory::Allocation> {
    required(memory::find(address).filter(|it| matches!(it.kind, Kind::Pinned | Kind::Registered | Kind::Managed)))
}

#[unsafe(no_mangle)]
extern "C" fn cudaHostGetDevicePointer(device: Out<usize>, host: usize, _flags: u32) -> Code {
    call(|| find_pinned(host).and_then(|_| put(device, host)))
}

#[unsafe(no_mangle)]
extern "C" fn cudaHostGetFlags(flags: Out<u32>, host: usize) -> Code {
    call(|| put(flags, find_pinned(host)?.flags))
}

#[unsafe(no_mangle)]
extern "C" fn cudaMemGetInfo(available: Out<usize>, total: Out<usize>) -> Code {
    let capacity = memory::capacity();
    call(|| put(available, capacity.available.saturating_sub(memory::allocated())).and(put(total, capacity.total)))
}

/// `cudaPointerAttributes`
#[repr(C)]
struct PointerAttributes {
    kind: c_int,
    device: c_int,
    on_device: usize,
    on_host: usize,
}

#[unsafe(no_mangle)]
extern "C" fn cudaPointerGetAttributes(attributes: Out<PointerAttributes>, address: usize) -> Code {
    let (kind, device, on_device, on_host) = match memory::find(address).map(|it| it.kind) {
        None => (0, -2, 0, address),
        Some(Kind::Pinned | Kind::Registered) => (1, 0, address, address),
        Some(Kind::Managed) => (3, 0, address, address),
        Some(_) => (2, 0, address, 0),
    };
    call(|| put(attributes, PointerAttributes { kind, device, on_device, on_host }))
}

/// There is only one memory, so advice and prefetches do nothing.
#[unsafe(no_mangle)]
extern "C" fn cudaMemAdvise(address: usize, _size: usize, _advice: c_int, _device: c_int) -> Code {
    call(|| require(address != 0, Code::InvalidValue))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn cudaMemPrefetchAsync(address: usize, _: usize, device: c_int, stream: StreamHandle) -> Code {
    const HOST: c_int = -1;
    call(|| {
        require(address != 0, Code::InvalidValue)?;
        require(device == 0 || device == HOST, Code::InvalidDevice)?;
        stream::inspect(stream, |_| ())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaGetSymbolAddress(pointer: Out<*mut u8>, symbol: usize) -> Code {
    call(|| put(pointer, registry::variable(symbol)?.address()))
}

#[unsafe(no_mangle)]
extern "C" fn cudaGetSymbolSize(size: Out<usize>, symbol: usize) -> Code {
    call(|| put(size, registry::variable(symbol)?.size()))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn cudaMallocAsync(pointer: Out<usize>, size: usize, stream: StreamHandle) -> Code {
    call(|| {
        let capturing = stream::inspect(stream, |stream| stream.capture.is_some())?;
        allocate_into(pointer, size, if capturing { Kind::Graph } else { Kind::Device }, 0)?;
        graph::capture(stream, Action::Allocate).map(drop)
    })
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn cudaFreeAsync(start: usize, stream: StreamHandle) -> Code {
    call(|| {
        require(start == 0 || starts(start, &[Kind::Device, Kind::Managed, Kind::Graph]), Code::InvalidValue)?;
        queue::submit(stream, Work::Free(start))
    })
}

/// `cudaMemPool_t`. All pools draw on the one heap, and only remember their attributes.
type Pool = usize;
const DEFAULT_POOL: Pool = 0x10;

struct Pools {
    current: Pool,
    /// The three reuse policies and the release threshold.
    attributes: BTreeMap<Pool, [u64; 4]>,
}

const POOL_DEFAULTS: [u64; 4] = [1, 1, 1, 0];
static POOLS: Global<Pools> = Global::new(Pools { current: DEFAULT_POOL, attributes: BTreeMap::new() });

fn with_pool<T>(pool: Pool, visit: impl FnOnce(&mut [u64; 4]) -> T) -> Status<T> {
    let attributes = &mut POOLS.lock().attributes;
    attributes.entry(DEFAULT_POOL).or_insert(POOL_DEFAULTS);
    required(attributes.get_mut(&pool)).map(visit)
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn cudaMallocFromPoolAsync(
    out: Out<usize>,
    size: usize,
    pool: Pool,
    stream: StreamHandle,
) -> Code {
    match call(|| with_pool(pool, |_| ())) {
        Code::Success => cudaMallocAsync(out, size, stream),
        failure => failure,
    }
}

#[unsafe(no_mangle)]
extern "C" fn cudaDeviceGetDefaultMemPool(pool: Out<Pool>, device: c_int) -> Code {
    call(|| check_device(device).and_then(|()| put(pool, DEFAULT_POOL)))
}

#[unsafe(no_mangle)]
extern "C" fn cudaDeviceGetMemPool(pool: Out<Pool>, device: c_int) -> Code {
    call(|| check_device(device).and_then(|()| put(pool, POOLS.lock().current)))
}

#[unsafe(no_mangle)]
extern "C" fn cudaDeviceSetMemPool(device: c_int, pool: Pool) -> Code {
    call(|| check_device(device).and(with_pool(pool, |_| ())).map(|()| POOLS.lock().current = pool))
}

#[unsafe(no_mangle)]
extern "C" fn cudaMemPoolCreate(pool: Out<Pool>, properties: *const c_void) -> Code {
    call(|| {
        require(!properties.is_null(), Code::InvalidValue)?;
        let handle = *required(pool)?.write(new_handle());
        POOLS.lock().attributes.insert(handle, POOL_DEFAULTS);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaMemPoolDestroy(pool: Pool) -> Code {
    call(|| {
        let mut pools = POOLS.lock();
        require(pool != DEFAULT_POOL && pools.attributes.remove(&pool).is_some(), Code::InvalidValue)?;
        if pools.current == pool {
            pools.current = DEFAULT_POOL;
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cudaMemPoolGetAttribute(pool: Pool, attribute: u32, value: *mut c_void) -> Code {
    call(|| {
        let attributes = with_pool(pool, |attributes| *attributes)?;
        require(!value.is_null(), Code::InvalidValue)?;
        // SAFETY: CUDA's contract gives each attribute this type.
        unsafe {
            match attribute {
                1..=3 => value.cast::<c_int>().write(attributes[attribute as usize - 1] as c_int),
                4 => value.cast::<u64>().write(attributes[3]),
                5..=8 => value.cast::<u64>().write(memory::allocated() as u64),
                _ => return Err(Code::InvalidValue),
            }
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cudaMemPoolSetAttribute(pool: Pool, attribute: u32, value: *const c_void) -> Code {
    call(|| {
        require(!value.is_null(), Code::InvalidValue)?;
        // SAFETY: CUDA's contract gives each attribute this type.
        let value = unsafe {
            match attribute {
                1..=3 => value.cast::<c_int>().read() as u64,
                4 => value.cast::<u64>().read(),
                // The high-water marks can be reset.
                6 | 8 => return with_pool(pool, |_| ()),
                _ => return Err(Code::InvalidValue),
            }
        };
        with_pool(pool, |attributes| attributes[attribute as usize - 1] = value)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaMemPoolTrimTo(pool: Pool, _keep: usize) -> Code {
    call(|| with_pool(pool, |_| ()))
}

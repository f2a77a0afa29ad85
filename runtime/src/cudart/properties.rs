//! What the device says of itself: it has the limits of an sm_70 GPU, and a multiprocessor for each worker.

use std::ffi::c_int;
use std::sync::OnceLock;

use super::device::check_device;
use super::{Code, Out, error, put, require};
use crate::launch::{MAX_BLOCK, MAX_GRID};
use crate::settings::settings;
use crate::{abi, memory};

pub(super) const DEFAULT_SHARED: usize = 48 << 10;
pub(super) const MAX_SHARED: usize = 96 << 10;
pub(super) const THREADS_PER_PROCESSOR: usize = 2048;
pub(super) const BLOCKS_PER_PROCESSOR: usize = 32;

/// The size of `cudaDeviceProp` in CUDA 11, which is how CUDA 12's begins.
const OLD_SIZE: usize = 728;
const SIZE: usize = 1032;
/// The highest `cudaDeviceAttr`. Those that have no field are 0.
const LAST_ATTRIBUTE: c_int = 135;

pub(super) fn processors() -> usize {
    settings().workers
}

/// A field of `cudaDeviceProp`, with the `cudaDeviceAttr` that gives the same value, or 0.
enum Field {
    Int(c_int, usize),
    Size(c_int, usize),
}

/// The fields from `totalGlobalMem` on, in order.
#[rustfmt::skip]
fn fields() -> impl Iterator<Item = Field> {
    use Field::{Int, Size};
    const K: usize = 1024;
    let ([block_x, block_y, block_z], [grid_x, grid_y, grid_z]) = (MAX_BLOCK.map(|n| n as _), MAX_GRID.map(|n| n as _));
    [
        Size(0, memory::capacity().total),                         // totalGlobalMem
        Size(8, DEFAULT_SHARED),                                   // sharedMemPerBlock
        Int(12, 64 * K), Int(10, abi::WARP_SIZE),                  // regsPerBlock, warpSize
        Size(11, i32::MAX as usize),                               // memPitch
        Int(1, abi::MAX_THREADS),                                  // maxThreadsPerBlock
        Int(2, block_x), Int(3, block_y), Int(4, block_z),         // maxThreadsDim
        Int(5, grid_x), Int(6, grid_y), Int(7, grid_z),            // maxGridSize
        Int(13, 1_000_000),                                        // clockRate, in kHz: `clock` counts nanoseconds
        Size(9, 64 * K),                                           // totalConstMem
        Int(75, 7), Int(76, 0),                                    // major, minor
        Size(14, 256), Size(51, 32),                               // textureAlignment, texturePitchAlignment
        Int(15, 1), Int(16, processors()),                         // deviceOverlap, multiProcessorCount
        Int(17, 0), Int(18, 0),                                    // kernelExecTimeoutEnabled, integrated
        Int(19, 1), Int(20, 0),                                    // canMapHostMemory, computeMode
        Int(21, 128 * K), Int(77, 0), Int(69, 1 << 28),            // maxTexture1D, ...Mipmap, ...Linear
        Int(22, 128 * K), Int(23, 64 * K),                         // maxTexture2D
        Int(73, 0), Int(74, 0),                                    // maxTexture2DMipmap
        Int(70, 128 * K), Int(71, 64 * K), Int(72, 2048 * K),      // maxTexture2DLinear
        Int(45, 32 * K), Int(46, 32 * K),                          // maxTexture2DGather
        Int(24, 16 * K), Int(25, 16 * K), Int(26, 16 * K),         // maxTexture3D
        Int(47, 8 * K), Int(48, 8 * K), Int(49, 32 * K),           // maxTexture3DAlt
        Int(52, 32 * K),                                           // maxTextureCubemap
        Int(42, 32 * K), Int(43, 2 * K),                           // maxTexture1DLayered
        Int(27, 32 * K), Int(28, 32 * K), Int(29, 2 * K),          // maxTexture2DLayered
        Int(53, 32 * K), Int(54, 2046),                            // maxTextureCubemapLayered
        Int(55, 32 * K), Int(56, 128 * K), Int(57, 64 * K),        // maxSurface1D, maxSurface2D
        Int(58, 16 * K), Int(59, 16 * K), Int(60, 16 * K),         // maxSurface3D
        Int(61, 32 * K), Int(62, 2 * K),                           // maxSurface1DLayered
        Int(63, 32 * K), Int(64, 32 * K), Int(65, 2 * K),          // maxSurface2DLayered
        Int(66, 32 * K), Int(67, 32 * K), Int(68, 2046),           // maxSurfaceCubemap, ...Layered
        Size(30, 256),                                             // surfaceAlignment
        Int(31, 1), Int(32, 0),                                    // concurrentKernels, ECCEnabled
        Int(33, 0), Int(34, 0), Int(50, 0), Int(35, 0),            // pciBusID, pciDeviceID, pciDomainID, tccDriver
        Int(40, 2), Int(41, 1),                                    // asyncEngineCount, unifiedAddressing
        Int(36, 1_600_000), Int(37, 128),                          // memoryClockRate, memoryBusWidth
        Int(38, 4096 * K), Int(108, 0),                            // l2CacheSize, persistingL2CacheMaxSize
        Int(39, THREADS_PER_PROCESSOR), Int(78, 1),                // maxThreadsPer..., streamPrioritiesSupported
        Int(79, 1), Int(80, 1),                                    // globalL1CacheSupported, localL1CacheSupported
        Size(81, MAX_SHARED),                                      // sharedMemPerMultiprocessor
        Int(82, 64 * K), Int(83, 1),                               // regsPerMultiprocessor, managedMemory
        Int(84, 0), Int(85, 0),                                    // isMultiGpuBoard, multiGpuBoardGroupID
        Int(86, 1), Int(87, 2),                                    // hostNativeAtomicSupported, singleToDouble...
        Int(88, 0), Int(89, 1),                                    // pageableMemoryAccess, concurrentManagedAccess
        Int(90, 1), Int(91, 1),                                    // computePreemptionSupported, canUseHostPointer...
        Int(95, 1), Int(96, 0),                                    // cooperativeLaunch, cooperativeMultiDeviceLaunch
        Size(97, MAX_SHARED),                                      // sharedMemPerBlockOptin
        Int(100, 0), Int(101, 1),                                  // ...UsesHostPageTables, directManagedMemAccess...
        Int(106, BLOCKS_PER_PROCESSOR), Int(109, 0),               // maxBlocksPer..., accessPolicyMaxWindowSize
        Size(111, 0),                                              // reservedSharedMemPerBlock
        Int(99, 1), Int(112, 0), Int(113, 1),                      // hostRegisterSupported, sparse..., ...ReadOnly...
        Int(114, 0), Int(115, 1),                                  // timelineSemaphore..., memoryPoolsSupported
    ]
    .into_iter()
}

/// The bytes of `cudaDeviceProp`.
fn structure() -> &'static [u8] {
    static BYTES: OnceLock<Vec<u8>> = OnceLock::new();
    BYTES.get_or_init(|| {
        let cpus = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let model = cpus.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
        let mut bytes = format!("kcc on {}", model.map_or("the CPU", |(_, model)| model.trim())).into_bytes();
        bytes.truncate(255);
        bytes.resize(256, 0);
        bytes.extend(b"kcc CPU device 0");
        // luid and luidDeviceNodeMask
        bytes.extend([0; 12]);
        for field in fields() {
            match field {
                Field::Int(_, value) => bytes.extend((value as c_int).to_ne_bytes()),
                Field::Size(_, value) => {
                    bytes.resize(bytes.len().next_multiple_of(size_of::<usize>()), 0);
                    bytes.extend(value.to_ne_bytes());
                }
            }
        }
        bytes.resize(SIZE, 0);
        bytes
    })
}

fn get_properties<const N: usize>(properties: Out<[u8; N]>, device: c_int) -> Code {
    error::record(check_device(device).and_then(|()| put(properties, std::array::from_fn(|at| structure()[at]))))
}

#[unsafe(no_mangle)]
extern "C" fn cudaGetDeviceProperties(properties: Out<[u8; OLD_SIZE]>, device: c_int) -> Code {
    get_properties(properties, device)
}

#[unsafe(no_mangle)]
extern "C" fn cudaGetDeviceProperties_v2(properties: Out<[u8; SIZE]>, device: c_int) -> Code {
    get_properties(properties, device)
}

#[unsafe(no_mangle)]
extern "C" fn cudaDeviceGetAttribute(value: Out<c_int>, attribute: c_int, device: c_int) -> Code {
    error::record(check_device(device).and_then(|()| {
        require((1..=LAST_ATTRIBUTE).contains(&attribute), Code::InvalidValue)?;
        let found =
            fields().find_map(|(Field::Int(id, value) | Field::Size(id, value))| (id == attribute).then_some(value));
        put(value, found.unwrap_or(0) as c_int)
    }))
}

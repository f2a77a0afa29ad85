//! The contract between compiled objects and the runtime.
//!
//! Objects outlive the compiler that made them, so everything here is append-only: fields, flags
//! and enumerators are never removed, reordered or given a new meaning. Each table states the size
//! of its entries, and the runtime reads no field past that size: an appended field is 0 for an
//! older object, and 0 must be right for it. Every function that an object imports from the runtime
//! starts with [`IMPORT_PREFIX`].

pub mod cache;
pub mod check;
pub mod cpu;
pub mod jit;
pub mod matrix;
pub mod model;
pub mod profile;

use std::ffi::c_char;

/// The first eight bytes of a [`Module`].
pub const MAGIC: u64 = u64::from_le_bytes(*b"kcc\0obj\0");
/// Rises when a field is appended. The runtime refuses objects that are newer than itself.
pub const VERSION: u32 = 2;
/// Carries the ABI's major version.
pub const IMPORT_PREFIX: &str = "kcc1_";
/// Between [`IMPORT_PREFIX`] and its name, the symbol of a function of CUDA's runtime API for
/// device code. Each takes the frame first.
pub const DEVICE_API: &str = "device_";
/// Followed by its mangled name, the exported symbol of a [`Kernel`].
pub const KERNEL_PREFIX: &str = "kcc_kernel_";
/// Keeps the symbol of a variable apart from that of its stand-in in host code.
pub const VARIABLE_PREFIX: &str = "kcc_variable_";

/// The most threads that a block can have.
pub const MAX_THREADS: usize = 1024;
/// The threads in a warp.
pub const WARP_SIZE: usize = 32;
/// The most devices that a process can have.
pub const MAX_DEVICES: usize = 16;
/// The bits of every `f32` NaN that a GPU computes.
pub const GPU_NAN: u32 = 0x7fff_ffff;

/// Describes one object. Its constructor passes it to `kcc1_register_module`, and its destructor to
/// `kcc1_unregister_module`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Module {
    pub magic: u64,
    pub version: u32,
    /// The size of this structure as compiled.
    pub size: u32,
    /// The bits of the [`cpu::Features`] that its code needs.
    pub cpu_features: u64,
    pub kernels: *const Kernel,
    pub kernel_count: u32,
    pub kernel_size: u32,
    pub variables: *const Variable,
    pub variable_count: u32,
    pub variable_size: u32,
    /// A set of [`module_flags`].
    pub flags: u64,
    /// Since version 2. The latest architecture that any of its code was compiled for, such as 86.
    /// 0 stands for 70.
    pub architecture: u32,
    pub reserved: u32,
    /// For each device, how far its copies of the variables lie from device 0's. Code adds the
    /// entry for [`Frame::device`] to the address of each variable that is not managed. The runtime
    /// fills it in, with multiples of [`FRAME_ALIGN`]. Null if no code uses such a variable.
    pub displacements: *mut [usize; MAX_DEVICES],
    /// The *variant* of this module for the next newer CPU, or null. It has the same kernels in the
    /// same order, and the same variables. The runtime uses the last that the machine can run.
    pub newer: *const Module,
    /// What the runtime writes if it uses this variant.
    pub patches: *const Patch,
    pub patch_count: u64,
}

/// A pointer to a function in a variable's initial value, which the object has set for another
/// variant.
#[repr(C)]
pub struct Patch {
    /// It need not be aligned.
    pub slot: *mut *const u8,
    pub value: *const u8,
}

/// Bits of [`Module::flags`].
pub mod module_flags {
    /// Compiled with `--check`.
    pub const CHECKED: u64 = 1;
    /// Its code heeds [`Module::displacements`](super::Module), so each device can have its own
    /// variables.
    pub const VARIABLES_PER_DEVICE: u64 = 2;
    /// It imports functions of [`DEVICE_API`](super::DEVICE_API), so its kernels may launch others.
    pub const CALLS_DEVICE_API: u64 = 4;
}

/// Runs `count` blocks in rising order from the linear index `first_block`, and returns an
/// [`outcome`].
///
/// `frame` is aligned to [`FRAME_ALIGN`] and has [`Kernel::frame_size`] bytes, and then the call
/// stacks, if the kernel needs any. Only its header needs initializing.
pub type Run = unsafe extern "C" fn(
    launch: *const Launch,
    frame: *mut Frame,
    first_block: u64,
    count: u64,
) -> u32;

/// What [`Run`] returns. Unless it is `DONE`, [`Frame::block`] is the block that stopped and later
/// ones have not run.
pub mod outcome {
    pub const DONE: u32 = 0;
    /// The block waits for another. To go on, set [`Frame::resuming`](super::Frame) and run that
    /// one block again with the same frame.
    pub const YIELDED: u32 = 1;
    /// [`Frame::trap`](super::Frame) says why.
    pub const TRAPPED: u32 = 2;
}

/// Describes one kernel.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Kernel {
    pub module: *const Module,
    /// The symbol in the device IR, which is also the name that CUDA host code registers.
    pub name: *const c_char,
    /// The demangled name, for messages.
    pub display_name: *const c_char,
    pub run: Run,
    pub params: *const Param,
    pub param_count: u32,
    /// The size of the buffer that holds all parameters.
    pub params_size: u32,
    /// Mostly never touched: map it lazily.
    pub frame_size: u64,
    pub static_shared_size: u32,
    /// From `__launch_bounds__`, or else [`MAX_THREADS`].
    pub max_threads: u32,
    /// Private memory for each thread.
    pub private_size: u32,
    /// A rough count of the instructions that one thread runs, or 0 if it has loops of unknown
    /// length.
    pub cost: u32,

    // Since version 2.
    /// The architecture that it was compiled for, such as 86. 0 stands for 70, and exempts it from
    /// a GPU's limit on static shared memory.
    pub architecture: u32,
    /// The only `blockDim` that it may be launched with, or zeros.
    pub required_block: [u32; 3],
    /// The bytes of `__constant__` variables in its module.
    pub constant_size: u32,
    /// The part of `static_shared_size` that belongs to functions which it never calls, and that a
    /// GPU would not count.
    pub unused_shared_size: u32,
    /// If it recurses through barriers or warp operations, the bytes of call stack that a thread
    /// needs to enter each function once. Otherwise 0, and it gets no [`Frame::call_stacks`].
    pub call_stack_base: u32,
    /// The bytes of call stack that a thread needs besides, for each byte of stack that it would
    /// have on a GPU.
    pub call_stack_scale: u32,
    /// A set of [`kernel_flags`].
    pub flags: u64,
    /// If not 0, its blocks may be merged only if they are this wide.
    pub assumed_width: u32,
    /// The address that the kernel has in device code, or null if that never names it. Calling it
    /// launches the kernel, by `kcc1_device_launch(frame, device_stub, pointers to the arguments)`.
    pub device_stub: *const u8,
    /// Null unless it was compiled with `--profile`.
    pub profile: *const profile::Table,
}

/// Bits of [`Kernel::flags`].
pub mod kernel_flags {
    /// The kernel does the same if blocks that are neighbours along x are launched as one, as long
    /// as the grid is less than 2^31 threads wide.
    pub const MERGEABLE: u64 = 1;
    /// The kernel needs [`Frame::deferred_atomics`](super::Frame).
    pub const DEFERS_ATOMICS: u64 = 2;
    /// A mergeable kernel also does the same if its blocks are cut along y and z, and is faster
    /// with longer rows.
    pub const RESHAPABLE: u64 = 4;
    /// What `--check` finds in the kernel could depend on the order of its blocks, so one worker
    /// must run them all.
    pub const NEEDS_ONE_WORKER: u64 = 8;
}

/// Where a parameter lies in [`Launch::params`].
#[repr(C)]
pub struct Param {
    pub offset: u32,
    pub size: u32,
}

/// A `__device__` or `__constant__` variable. Unless it is managed, each device has a copy.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Variable {
    /// Empty if only device code can name it.
    pub name: *const c_char,
    /// Where device 0 has it.
    pub address: *mut u8,
    pub size: u64,

    // Since version 2.
    /// A set of [`variable_flags`].
    pub flags: u64,
    /// The offsets at which its initial value points into a variable that each device has a copy
    /// of. In a device's copy, these pointers are displaced too.
    pub pointers: *const u64,
    pub pointer_count: u64,
}

/// Bits of [`Variable::flags`].
pub mod variable_flags {
    /// Declared `__managed__`.
    pub const MANAGED: u64 = 1;
}

/// The start of what a texture object points to, since version 2.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct TextureHeader {
    pub direct: DirectTexels,
    pub sampler: Sampler,
}

/// Lets kernels convert and filter the texels inside a texture. Its sizes are 0 if they may not.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Sampler {
    /// The address of the first texel. All lie within 2^31 bytes, and are aligned to their size.
    pub start: u64,
    /// The texels along each axis: at most [`Self::MAX_SIZE`], if the texture is filtered.
    pub size: [u32; 3],
    /// The bytes from one texel to the next along each axis.
    pub stride: [u32; 3],
    /// What turns each coordinate into texels.
    pub scale: [f32; 3],
    /// Not 0 for linear filtering.
    pub is_filtered: u32,
    pub channels: u32,
    /// In bytes. The fields after this one are for channels of 1 or 2, which are integers.
    pub channel_size: u32,
    /// The bits that a channel has.
    pub channel_mask: u32,
    /// The highest of those if the channel is signed, and otherwise 0.
    pub sign_bit: u32,
    /// The integer that is read as 1.0, or 0 if channels are read as integers.
    pub divisor: f32,
}

impl Sampler {
    /// A filter's position is an `i32` with 9 bits after the point.
    pub const MAX_SIZE: usize = 1 << 21;
}

/// Lets kernels load the texels that need no conversion, filtering or addressing mode. For other
/// textures, the sizes are 0.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DirectTexels {
    /// The address of the first texel. Each channel takes 32 bits, and there are fewer than 2^31.
    pub start: u64,
    pub channels: u32,
    /// The texels that `tex1Dfetch` may load.
    pub elements: u32,
    /// The width and height within which `tex2D` may load.
    pub plane: [f32; 2],
    /// What turns each coordinate into texels.
    pub scale: [f32; 2],
    /// The texels from one row to the next.
    pub pitch: u32,
}

/// What all blocks of a launch share. No dimension is 0.
#[repr(C)]
pub struct Launch {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_size: u32,
    /// Not 0 if the order of warps is to be shuffled, so that the kernel should use the run-time
    /// scheduler if it can.
    pub shuffles: u32,
    /// Aligned to [`PARAMS_ALIGN`], and readable up to the next multiple of it.
    pub params: *const u8,

    // Since version 2.
    /// How many of the program's blocks along x each block stands for.
    pub merged_blocks: u32,
}

pub const PARAMS_ALIGN: usize = 128;
pub const FRAME_ALIGN: usize = 4096;
/// The room for a frame's header.
pub const HEADER_SIZE: usize = 1024;
/// Where shared memory starts in a frame: static, then dynamic. The bytes between it and the header
/// are unused, so that a store at a negative index does not derail the launch. Objects of version 1
/// have no such gap, and the runtime does not look at their shared memory.
pub const SHARED_OFFSET: usize = HEADER_SIZE + SHARED_GAP;
/// As much as a GPU has of shared memory, roughly.
const SHARED_GAP: usize = 64 << 10;
/// The room for static and dynamic shared memory together. The rest of the frame follows it.
pub const SHARED_CAPACITY: usize = 256 << 10;

/// The header of a block's frame. The bytes after it, up to [`HEADER_SIZE`], are reserved.
#[repr(C)]
pub struct Frame {
    /// Set by the runtime.
    pub launch: *const Launch,
    /// Set by the runtime, for its own use in the functions that kernels call.
    pub runtime: *mut u8,
    /// Set by the runtime to 0, or to 1 to go on with a block that yielded. The kernel clears it.
    pub resuming: u32,
    /// Set by the runtime to 0. A [`trap`] code once the block has failed.
    pub trap: u32,
    /// `blockIdx` of the running block.
    pub block: [u32; 3],
    /// `threadIdx` of the thread that calls. Set before each call of a function that is not pure.
    pub thread: [u32; 3],
    /// Where dynamic shared memory starts, for device functions that are not inlined.
    pub dynamic_shared: *mut u8,
    /// Set by the runtime since version 2, like the next two: where the threads' call stacks start,
    /// in order of rank.
    pub call_stacks: *mut u8,
    /// Where the last thread's call stack ends.
    pub call_stacks_end: *mut u8,
    /// The size of one thread's call stack, which is a multiple of [`FRAME_ALIGN`].
    pub call_stack_size: u64,
    /// Set by the runtime since version 2, if the kernel's flags ask for it.
    pub deferred_atomics: *mut DeferredAtomics,
    /// Set by the runtime since version 2: the device that runs the block, below [`MAX_DEVICES`].
    pub device: u64,
    /// Set by the runtime since version 2, if the kernel has a [`Kernel::profile`].
    pub counters: *mut u8,
    /// Kept by the checker, for the shared variables that [`check::Site::quiet`] numbers: this many
    /// bytes at the start of each are known to be set. A quiet read of those needs no call.
    pub set_lengths: [u64; check::SET_LENGTHS],
}

/// The atomics that one worker has combined, and not yet applied to memory. The runtime applies
/// them before the launch ends.
///
/// This is a direct-mapped cache. The *key* of an atomic is the address of its line of memory, plus
/// its [`deferred::op`]. If `keys` has that key, the kernel applies the operation to the element in
/// `lines`. Otherwise, unless the table is closed, `i32 kcc1_defer_line(table, key)` may bring the
/// line in. `kcc1_stop_deferring(table)` applies all that is pending, and closes the table.
#[repr(C)]
pub struct DeferredAtomics {
    /// The memory of all lines lies in the `size` bytes from here.
    pub start: u64,
    pub size: u64,
    /// Not 0 if no line will be brought in.
    pub is_closed: u64,
    pub reserved: [u64; 5],
    /// 0 for an empty line.
    pub keys: [u64; deferred::LINES],
    pub lines: [[u8; deferred::LINE_SIZE]; deferred::LINES],
}

/// The constants of [`DeferredAtomics`].
pub mod deferred {
    pub const LINE_SIZE: usize = 64;
    pub const LINES: usize = 4096;

    /// The operation of a line's atomics.
    pub mod op {
        pub const ADD: u64 = 1;
        pub const AND: u64 = 2;
        pub const OR: u64 = 3;
        pub const XOR: u64 = 4;
        pub const SMIN: u64 = 5;
        pub const SMAX: u64 = 6;
        pub const UMIN: u64 = 7;
        pub const UMAX: u64 = 8;
        pub const FLOAT_ADD: u64 = 9;
        /// Added to any other, for elements of 8 bytes and not 4.
        pub const WIDE: u64 = 32;
    }
}

/// Values of [`Frame::trap`].
pub mod trap {
    /// `__trap()`, or code that was declared unreachable.
    pub const TRAP: u32 = 1;
    pub const ASSERT: u32 = 2;
    /// Threads wait for each other, and none can run.
    pub const DEADLOCK: u32 = 3;
    /// A thread's stack of suspended calls is full.
    pub const STACK_OVERFLOW: u32 = 4;
}

/// The state of a block whose threads are scheduled at run time. It lies in the frame.
///
/// The kernel calls `kcc1_schedule_start(frame, schedule, points, point_count)` once for each
/// block, which puts all threads at point 0. Then it repeats `kcc1_schedule_next(frame, schedule)`,
/// which returns one of [`next`] or the index of a [`ResumePoint`]. It runs that point's region for
/// the threads in `spans`, and each of those threads leaves its next point, or [`EXITED`], in
/// `resume`, with what that point's [`wait`] needs. The arrays are indexed by the thread's rank in
/// the block, and have slack for vector accesses.
#[repr(C)]
pub struct Schedule {
    pub resume: [u32; SLOTS],
    /// The mask of a warp operation.
    pub members: [u32; SLOTS],
    /// What the thread contributes.
    pub value: [u32; SLOTS],
    /// A second operand.
    pub operand: [u32; SLOTS],
    /// What the thread gets back, written by the runtime.
    pub result: [u32; SLOTS],
    pub spans: [Span; MAX_THREADS],
    pub span_count: u32,
    /// The runtime's own. Not initialized before `kcc1_schedule_start`.
    pub private: [u64; 2048],
}

/// The length of an array that has an entry for each thread.
pub const SLOTS: usize = MAX_THREADS + 48;
/// In [`Schedule::resume`], a thread that has returned.
pub const EXITED: u32 = u32::MAX;

/// Results of `kcc1_schedule_next` other than a resume point. Each is `FIRST` plus the matching
/// [`outcome`].
pub mod next {
    pub const FIRST: u32 = 0xffff_ff00;
    pub const DONE: u32 = FIRST + super::outcome::DONE;
    pub const YIELDED: u32 = FIRST + super::outcome::YIELDED;
    pub const TRAPPED: u32 = FIRST + super::outcome::TRAPPED;
}

/// Up to 32 consecutive threads in one warp and one row of the block.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Span {
    /// Bit `i` is set if the thread `i` places after the first is to run. Never 0.
    pub threads: u32,
    /// The first thread's rank in the block.
    pub rank: u32,
    /// The first thread's `threadIdx`.
    pub index: [u32; 3],
}

/// A place where threads wait. Points are numbered in program order, and the lowest that can run in
/// a warp goes first, so that threads which parted meet again.
#[repr(C)]
pub struct ResumePoint {
    /// One of [`wait`].
    pub wait: u32,
    /// Not 0 for a barrier that the warps of a block may reach at different places.
    pub meets_any_barrier: u32,
    /// `file:line`, for reports.
    pub place: *const c_char,
}

/// When a thread may leave a [`ResumePoint`], and what it then finds in [`Schedule::result`].
pub mod wait {
    /// At once: the start, a join of paths, or a step of lock-step code.
    pub const READY: u32 = 0;
    /// At once, with the mask of the warp's threads that resume with it.
    pub const ACTIVE_MASK: u32 = 1;
    /// After the other threads have had a turn. If only such threads can run, the block yields
    /// first.
    pub const POLL: u32 = 2;
    /// When every thread that has not exited is at some barrier.
    pub const BARRIER: u32 = 3;
    /// Like [`BARRIER`], with the number of threads whose `value` is not 0.
    pub const BARRIER_COUNT: u32 = 4;
    /// This and all up to [`REDUCE_XOR`]: when the live threads in `members` wait with the same
    /// mask for the same operation, at any point. A thread counts as its own member.
    pub const WARP_SYNC: u32 = 5;
    /// The `value` of the lane in `operand`, or the thread's own if that lane takes no part.
    pub const SHUFFLE: u32 = 6;
    /// The mask of the members whose `value` is not 0.
    pub const BALLOT: u32 = 7;
    /// The mask of the members that have the same `value`.
    pub const MATCH: u32 = 8;
    /// This and the next six: the members' `value`s, combined.
    pub const REDUCE_ADD: u32 = 9;
    pub const REDUCE_SMIN: u32 = 10;
    pub const REDUCE_SMAX: u32 = 11;
    pub const REDUCE_UMIN: u32 = 12;
    pub const REDUCE_UMAX: u32 = 13;
    pub const REDUCE_AND: u32 = 14;
    pub const REDUCE_OR: u32 = 15;
    /// The exclusive or of the members' `value`s.
    pub const REDUCE_XOR: u32 = 16;
    /// Like [`ACTIVE_MASK`], with no result. The threads that resume together count as one run in
    /// the [`Tally`](super::profile::Tally) at the offset in `members`. `value` is 0 or 1, for the
    /// way that each takes.
    pub const COUNT_RUN: u32 = 17;
    /// Likewise, as one request in a [`Pattern`](super::profile::Pattern). `value` and `operand`
    /// are the low and the high half of each thread's address.
    pub const COUNT_ACCESS: u32 = 18;
}

/// A rounding direction of IEEE 754. Kernels pass it to the `kcc1_math_directed_*` functions as an
/// `i32`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Rounding {
    Nearest = 0,
    Zero = 1,
    Up = 2,
    Down = 3,
}

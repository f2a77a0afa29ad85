//! What an object compiled with `--profile` counts, and where.
//!
//! While a worker runs blocks of such a kernel, [`Frame::counters`](crate::Frame) points to zeroed
//! memory that is its own. That memory holds a [`Tally`] for each basic block and a [`Pattern`] for
//! each access. The kernel's [`Table`] says what each stands for in the source.
//!
//! The object registers itself with `kcc1_register_profiled_module`. A program that has no such
//! object therefore does not link the profiler.

use crate::WARP_SIZE;

/// Names a file to which the runtime appends a line for each launch, in place of its report at
/// exit. The fields are separated by tabs: the process, the kernel's symbol, the grid, the block,
/// the device, the architecture, and `NAME=NUMBER` for each count. A kernel that was compiled
/// without `--profile` has no counts.
pub const LOG_VARIABLE: &str = "KCC_PROFILE_LOG";
/// Names the files, with commas between them, that the runtime writes its report to.
pub const OUTPUT_VARIABLE: &str = "KCC_PROFILE_OUTPUT";

/// `(frame, pattern)`: the runtime takes the requests that a [`Pattern`] has gathered, and clears
/// its `repeats`.
pub const SETTLE: &str = "kcc1_profile_settle";

/// The unit in which global memory is read and written, in bytes.
pub const SECTOR_SIZE: usize = 32;
/// The bytes at the start of the counters that are the runtime's own.
pub const RESERVED_COUNTER_BYTES: u32 = 64;

/// A thread that waits to be counted gives the scheduler the offset of its counter, and from this
/// bit up the number of calls that it is in. The deepest threads of a warp go first, and of those
/// the ones with the lowest offset.
pub const DEPTH_SHIFT: u32 = 25;
/// Threads that are in more calls than this give this number.
pub const MAX_DEPTH: u32 = u32::MAX >> DEPTH_SHIFT;

/// Describes the counters of one kernel. Its [`Site`]s follow it, and then the names of their
/// files.
#[repr(C)]
pub struct Table {
    pub site_count: u32,
    /// The bytes that the counters take.
    pub counters_size: u32,
    /// Not 0 if the kernel's counts may depend on the order of its blocks, so that one worker must
    /// run them all.
    pub needs_order: u32,
}

/// Something that one line of the source does each time that a counter counts.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Site {
    /// The index of its [`Event`] in [`Event::ALL`].
    pub event: u32,
    /// For an access, its size in bytes. Otherwise how often each thread does it.
    pub amount: u32,
    /// Where its counter lies: a [`Pattern`] for an access, and otherwise a [`Tally`].
    pub counter: u32,
    /// 0 if it is not known.
    pub line: u32,
    /// The offset of a C string from the start of the [`Table`].
    pub file: u32,
}

/// Counts how a basic block ran.
#[repr(C)]
pub struct Tally {
    /// Once for each set of a warp's threads that ran it together.
    pub runs: u64,
    pub threads: u64,
    /// The runs in which the threads did not all take the same way out.
    pub divergent: u64,
}

/// The shape of the latest request that an access made, and how many in a row have had it.
///
/// Most accesses make the same shape again and again, so kernels only compare. If the shape is a
/// new one, they call [`SETTLE`] and write it here.
#[repr(C, align(64))]
pub struct Pattern {
    /// Each thread's address, less that of the first thread. 0 for one that takes no part.
    pub offsets: [i64; WARP_SIZE],
    /// The requests, by the first thread's address modulo [`SECTOR_SIZE`].
    pub repeats: [u64; SECTOR_SIZE],
    /// The low half is the mask of the threads. The high half is the stride between their addresses
    /// if the kernel knows one, and so need not compare the offsets. Otherwise it is [`NO_STRIDE`].
    pub key: u64,
    /// The runtime's own.
    pub site: u64,
}

pub const NO_STRIDE: i32 = i32::MIN;

impl Pattern {
    pub const fn key(threads: u32, stride: i32) -> u64 {
        ((stride as u64) << u32::BITS) | threads as u64
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Event {
    Access(Request),
    /// Any operation of kcc's IR. These weigh the share of active lanes.
    Operation,
    Branch,
    Barrier,
    Float(Precision, Arithmetic),
    /// A multiply-add within a tensor core's product.
    Tensor,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Request {
    GlobalLoad,
    GlobalStore,
    GlobalAtomic,
    /// An atomic whose result is unused.
    GlobalReduction,
    SharedLoad,
    SharedStore,
    SharedAtomic,
    ConstantLoad,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Precision {
    Single,
    Double,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Arithmetic {
    Add,
    Multiply,
    Fma,
    /// A division, a square root, or a call of a math function.
    Special,
}

impl Request {
    pub const ALL: [Request; 8] = [
        Request::GlobalLoad,
        Request::GlobalStore,
        Request::GlobalAtomic,
        Request::GlobalReduction,
        Request::SharedLoad,
        Request::SharedStore,
        Request::SharedAtomic,
        Request::ConstantLoad,
    ];

    pub fn is_atomic(self) -> bool {
        matches!(
            self,
            Request::GlobalAtomic | Request::GlobalReduction | Request::SharedAtomic
        )
    }
}

impl Event {
    pub const ALL: [Event; 20] = [
        Event::Access(Request::GlobalLoad),
        Event::Access(Request::GlobalStore),
        Event::Access(Request::GlobalAtomic),
        Event::Access(Request::GlobalReduction),
        Event::Access(Request::SharedLoad),
        Event::Access(Request::SharedStore),
        Event::Access(Request::SharedAtomic),
        Event::Access(Request::ConstantLoad),
        Event::Operation,
        Event::Branch,
        Event::Barrier,
        Event::Float(Precision::Single, Arithmetic::Add),
        Event::Float(Precision::Single, Arithmetic::Multiply),
        Event::Float(Precision::Single, Arithmetic::Fma),
        Event::Float(Precision::Single, Arithmetic::Special),
        Event::Float(Precision::Double, Arithmetic::Add),
        Event::Float(Precision::Double, Arithmetic::Multiply),
        Event::Float(Precision::Double, Arithmetic::Fma),
        Event::Float(Precision::Double, Arithmetic::Special),
        Event::Tensor,
    ];

    /// The value of [`Site::event`].
    pub fn number(self) -> u32 {
        let position = Event::ALL.iter().position(|&event| event == self);
        position.expect("all events are listed") as u32
    }
}

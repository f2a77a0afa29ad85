//! What an object that was compiled with `--check` tells the runtime.
//!
//! At each [`Site`], a thread calls `i32 kcc1_check_thread(frame, site, i32 rank, address, origin,
//! value, i32 tag)`. The site's [`event`] says which of the last four *operands* are defined. The
//! result is the thread's *verdict*: [`SKIP`], or the [`tag`] of what it is about to read.
//!
//! Vector code makes one call for up to 32 consecutive threads instead: `kcc1_check_gang(frame,
//! site, i32 first rank, i32 lanes, operands)`, with a bit for each thread that takes part, and an
//! array of four [`Operand`]s. It returns the address of 32 verdicts.

use std::ffi::c_char;
use std::sync::atomic::AtomicU32;

/// The environment variables that `docs/checking.md` describes.
pub mod variables {
    /// 1 turns the checker on from the start, and demands that all kernels be checked.
    pub const DEMAND: &str = "KCC_CHECK";
    pub const LEAKS: &str = "KCC_CHECK_LEAKS";
    pub const LOG: &str = "KCC_CHECK_LOG";
    pub const SARIF: &str = "KCC_CHECK_SARIF";
    pub const STATUS: &str = "KCC_CHECK_STATUS";
    pub const SUPPRESS: &str = "KCC_CHECK_SUPPRESS";
}

/// The type of the ELF note of a binary that was linked with `--check`. It does what
/// [`variables::DEMAND`] does.
pub const LINKED_NOTE: u32 = 4;
/// Followed by `load` or `store` and a size, the function that host code calls with the address of
/// each such access.
pub const HOST_PREFIX: &str = "kcc1_check_host_";

/// The entries of [`Frame::set_lengths`](crate::Frame).
pub const SET_LENGTHS: usize = 16;
pub const NOT_QUIET: u32 = u32::MAX;

/// The verdict on an access that must not be made.
pub const SKIP: u32 = 1;

/// A tag goes with each value that may be unset. It is 0 if the value is set. Otherwise it names
/// the site that read it, by one more than its index in [`Tables::sites`].
pub mod tag {
    /// The value has only been moved since it was read.
    pub const COPIED: u32 = 1;

    pub const fn of_site(index: u32) -> u32 {
        (index + 1) << 1
    }

    pub const fn site(tag: u32) -> usize {
        ((tag >> 1) as usize).wrapping_sub(1)
    }
}

/// The values that one operand has in the lanes of a gang: `base + lane * stride`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Operand {
    pub base: u64,
    pub stride: i64,
}

impl Operand {
    /// The stride which says that `base` is the address of an array with each lane's value.
    pub const LISTED: i64 = i64::MIN;
}

/// One place in the source, and what a thread does there.
#[repr(C)]
pub struct Site {
    /// The runtime's own. Starts as 0.
    pub state: [AtomicU32; 2],
    /// One of [`event`].
    pub event: u8,
    /// A set of [`access`].
    pub access: u8,
    /// One of [`space`].
    pub space: u8,
    /// What a GPU requires the address to be a multiple of.
    pub align: u8,
    /// The bytes that are accessed. If it is 0, the operand `value` has their number.
    pub size: u32,
    /// Its index in [`Tables::sites`].
    pub index: u32,
    /// For [`event::BARRIER`], a number that no other barrier of the kernel has. For an access,
    /// that of a barrier that a thread may have gone around to get here. Either may be 0, for none.
    pub barrier: u32,
    /// For a read of shared memory that can race with nothing, the index of its variable in
    /// [`Frame::set_lengths`](crate::Frame). Otherwise [`NOT_QUIET`].
    pub quiet: u32,
    /// `file:line`
    pub place: *const c_char,
    /// The places of the inlined calls that lead here, from the innermost out, each on a line.
    pub callers: *const c_char,
    /// The variable that is accessed, or null if it is not known.
    pub object: *const Object,
    pub tables: *const Tables,
    /// The place of a warp operation that a thread may have gone around to get here, or null.
    pub bypassed: *const c_char,
    /// For [`event::START`]: the offsets of the parameters through which the kernel writes, up to
    /// `u32::MAX`. Null if it may write through other pointers too.
    pub written_params: *const u32,
}

/// What the sites of one module share.
#[repr(C)]
pub struct Tables {
    /// The module's global variables, up to one whose name is null.
    pub variables: *const Object,
    pub sites: *const *const Site,
    pub site_count: u64,
}

/// A variable.
#[repr(C)]
pub struct Object {
    pub name: *const c_char,
    pub size: u64,
    /// Where device 0 has it. Null unless it is in global or constant memory.
    pub address: *const u8,
}

/// Values of [`Site::event`].
pub mod event {
    /// The thread is about to access `address`, which it computed from the pointer `origin`. That
    /// is the start of the variable if the site names one. A write has the `tag` of its value.
    pub const ACCESS: u8 = 0;
    /// It is about to pass `address` to `free`.
    pub const FREE: u8 = 1;
    /// It starts the kernel. The site is [`VOLATILE`](super::access::VOLATILE) if that branches on
    /// a volatile load.
    pub const START: u8 = 2;
    /// It has passed a barrier.
    pub const BARRIER: u8 = 3;
    /// It has made a warp operation, whose mask is in `tag`.
    pub const WARP_OPERATION: u8 = 4;
    pub const BLOCK_FENCE: u8 = 5;
    pub const DEVICE_FENCE: u8 = 6;
    /// It has read a value that another thread may have published.
    pub const ACQUIRE: u8 = 7;
    /// The site's shared or private variable is at `address`, and pointers to it may go anywhere.
    pub const VARIABLE: u8 = 8;
    /// The function of the private variable at `address` returns.
    pub const VARIABLE_ENDS: u8 = 9;
    /// An unset value with this `tag` decides a branch.
    pub const UNSET_BRANCH: u8 = 10;
    /// An unset value with this `tag` decides an address.
    pub const UNSET_ADDRESS: u8 = 11;
    /// No call names this site or the next, but tags do. A private variable is read.
    pub const LOCAL_READ: u8 = 12;
    /// A shuffle reads a lane that takes no part in it.
    pub const STRAY_SHUFFLE: u8 = 13;
}

/// Bits of [`Site::access`].
pub mod access {
    pub const READ: u8 = 1;
    pub const WRITE: u8 = 2;
    /// An atomic or volatile access, which PTX calls strong. It races with no other of its kind.
    pub const STRONG: u8 = 4;
    /// It may be a step of lock-step code.
    pub const VOLATILE: u8 = 8;
    /// An atomic write that orders the thread's earlier accesses before it.
    pub const RELEASE: u8 = 16;
    /// A plain store, whose operand `value` has the bits that it writes.
    pub const HAS_VALUE: u8 = 32;
    /// The site names a barrier or a warp operation that may have been gone around.
    pub const BYPASSES: u8 = 64;
    /// An atomic update, whose new value is computed from the old one.
    pub const COMBINES: u8 = 128;
}

/// Values of [`Site::space`].
pub mod space {
    /// Only the address can tell.
    pub const UNKNOWN: u8 = 0;
    /// This and the next three are in [`Site::object`](super::Site).
    pub const GLOBAL: u8 = 1;
    pub const CONSTANT: u8 = 2;
    pub const SHARED: u8 = 3;
    /// `address` is an offset, and `origin` is 0.
    pub const PRIVATE: u8 = 4;
    pub const DYNAMIC_SHARED: u8 = 5;
}

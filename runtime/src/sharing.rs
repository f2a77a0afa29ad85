//! Gives a process one runtime, however many of its binaries have linked one.
//!
//! Each binary that links the runtime has a whole *copy* of it. One copy *serves*: its allocations,
//! streams and workers are the process's device, and the exported functions of every copy jump to
//! it (see `exports`). Copies find each other by ELF notes, since symbols may be hidden or local.
//!
//! The copy that serves must never be unloaded, but a shared library should be. So a library also
//! carries an *image*: the file of a library that holds only the runtime. Where its copy would
//! serve, the image is loaded, and serves in its place.
//!
//! The notes, [`Runtime`], [`Function`] and the rule in [`elect`] are a contract between versions
//! of kcc. Like the object ABI, they may only be appended to.

use std::ffi::{CStr, CString, c_char};
use std::fs;
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStringExt;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::abi;
use crate::abi::jit::NOTE_OWNER;
use crate::sys::binaries::{self, Binary};
use crate::sys::{memory_file, say};

/// The type of the note that announces a copy. It holds the offset of a pointer to its [`Runtime`].
pub(crate) const COPY_NOTE: u32 = 1;
/// The type of the note that `exports/image.S` writes. It holds the offset of the image, and its
/// size.
const IMAGE_NOTE: u32 = 2;

/// One entry of the table in `exports`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Function {
    pub(crate) name: *const c_char,
    pub(crate) implementation: *const (),
}

// SAFETY: it points to a constant string and to code.
unsafe impl Sync for Function {}

/// What a copy tells the others about itself.
#[repr(C)]
pub(crate) struct Runtime {
    functions: *const Function,
    function_count: u32,
    abi_version: u32,
    serves: AtomicBool,
    /// Called once, before it serves.
    prepare: extern "C" fn(),
}

// SAFETY: it points to a constant table.
unsafe impl Sync for Runtime {}

impl Runtime {
    pub(crate) const fn new(functions: &'static [Function], prepare: extern "C" fn()) -> Runtime {
        Runtime {
            functions: functions.as_ptr(),
            function_count: functions.len() as u32,
            abi_version: abi::VERSION,
            serves: AtomicBool::new(false),
            prepare,
        }
    }

    /// Orders versions, since neither number ever falls.
    fn version(&self) -> (u32, u32) {
        (self.abi_version, self.function_count)
    }

    fn table(&self) -> &[Function] {
        // SAFETY: some version of `Runtime::new` took these from a table.
        unsafe { std::slice::from_raw_parts(self.functions, self.function_count as usize) }
    }

    /// Whether the function at `address` implements an exported one.
    pub(crate) fn exports(&self, address: usize) -> bool {
        (self.table().iter()).any(|function| function.implementation.addr() == address)
    }

    /// The implementation of the exported function `name`.
    pub(crate) fn find(&self, name: &CStr) -> Option<*const ()> {
        // SAFETY: the table's names are C strings.
        let is_named =
            |function: &&Function| unsafe { libc::strcmp(function.name, name.as_ptr()) } == 0;
        self.table()
            .iter()
            .find(is_named)
            .map(|function| function.implementation)
    }
}

/// A binary that has a copy. The references hold while it is loaded, which is for good if it
/// serves.
struct Candidate {
    runtime: &'static Runtime,
    image: Option<&'static [u8]>,
}

impl Candidate {
    fn of(binary: &Binary) -> Option<Candidate> {
        let pointer = target(binary.note(NOTE_OWNER, COPY_NOTE)?)?;
        // SAFETY: the note leads to such a pointer, which was relocated before any constructor ran.
        let runtime = unsafe { pointer.cast::<Option<&Runtime>>().read() }?;
        // A program is never unloaded, so it has no use for an image.
        let note = binary
            .note(NOTE_OWNER, IMAGE_NOTE)
            .filter(|_| !binary.is_program);
        let image = note.and_then(|note| {
            let size = u32::from_ne_bytes(*note.get(4..)?.first_chunk()?);
            // SAFETY: the note leads to that many constant bytes.
            Some(unsafe { std::slice::from_raw_parts(target(note)?, size as usize) })
        });
        Some(Candidate { runtime, image })
    }
}

/// Follows the offset with which a note starts. It counts from its own place, and so needs no
/// relocation.
fn target(note: &[u8]) -> Option<*const u8> {
    let offset = i32::from_ne_bytes(*note.first_chunk()?);
    let address = note.as_ptr().addr().wrapping_add_signed(offset as isize);
    Some(std::ptr::with_exposed_provenance(address))
}

/// The copy that serves this one. There is none if the linker has dropped our note, and no other
/// binary had one when ours was loaded. This copy then serves only itself.
pub(crate) fn server() -> Option<&'static Runtime> {
    static SERVER: OnceLock<Option<&Runtime>> = OnceLock::new();
    *SERVER.get_or_init(elect)
}

/// A copy that serves keeps doing so. The first to serve is the newest, and of those the earliest
/// that has no image, if there is one.
///
/// Every copy comes here in its constructor at the latest. `dlopen` runs constructors with the
/// dynamic linker locked, so those elect one at a time, and see only binaries that are relocated.
/// The binaries that start with the program are constructed without that lock, and no function
/// lets us hold it. So the manual forbids a second thread to load or call a runtime meanwhile.
fn elect() -> Option<&'static Runtime> {
    let candidates = binaries::collect(Candidate::of);
    if let Some(server) = serving(&candidates) {
        return Some(server);
    }
    // Of equal elements, `max_by_key` takes the last.
    let rank = |candidate: &&Candidate| (candidate.runtime.version(), candidate.image.is_none());
    let best = candidates.iter().rev().max_by_key(rank)?;
    match best.image.map(start_image) {
        Some(Ok(server)) => return Some(server),
        Some(Err(error)) => say(format_args!(
            "kcc: warning: dlclose will not unload the first library that uses kcc's runtime, \
             since the runtime cannot be loaded apart from it: {error}"
        )),
        None => {}
    }
    (best.runtime.prepare)();
    best.runtime.serves.store(true, Ordering::Release);
    Some(best.runtime)
}

fn serving(candidates: &[Candidate]) -> Option<&'static Runtime> {
    candidates
        .iter()
        .map(|candidate| candidate.runtime)
        .find(|runtime| runtime.serves.load(Ordering::Acquire))
}

/// Loads an image, whose constructor elects it, and returns its copy.
fn start_image(image: &[u8]) -> io::Result<&'static Runtime> {
    load(image)?;
    // If the program has loaded a library by the same path and then closed the descriptor, `dlopen`
    // succeeds with that library.
    serving(&binaries::collect(Candidate::of))
        .ok_or_else(|| io::Error::other("another library was loaded by the same path in /proc"))
}

/// Loads a shared library from memory, so that no folder need be writable or allow execution.
fn load(image: &[u8]) -> io::Result<()> {
    let mut file = memory_file(c"kcc_runtime")?;
    file.write_all(image)?;

    // A debugger opens the same path, and `/proc/self` would be the debugger itself.
    let path = fs::canonicalize("/proc/self")?.join(format!("fd/{}", file.as_raw_fd()));
    let path = CString::new(path.into_os_string().into_vec())?;
    // SAFETY: the image is a build of this crate. After a failure, `dlerror` gives a C string.
    unsafe {
        if libc::dlopen(path.as_ptr(), libc::RTLD_NOW).is_null() {
            return Err(io::Error::other(
                CStr::from_ptr(libc::dlerror()).to_string_lossy(),
            ));
        }
    }
    // The dynamic linker knows the library by its path, which must not come to mean another file.
    std::mem::forget(file);
    Ok(())
}

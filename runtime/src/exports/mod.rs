//! The symbols by which programs and objects call the runtime.
//!
//! Each is a stub that jumps to the function of the same name in the copy of the runtime that
//! serves the process (see [`sharing`]). Only functions without state are exported directly: those
//! of `math`, `matrix` and `device::wide`.

use std::arch::global_asm;
use std::ffi::CStr;
use std::sync::atomic::{AtomicPtr, Ordering};

use crate::sharing::{self, Function, Runtime};
use crate::sys::{self, binaries};

/// Makes the stubs, and `FUNCTIONS`, which lists the implementations by name.
///
/// Each row declares a function, which the module that heads its group implements under the same
/// name. `#[also SUFFIX]` adds a form in which the default stream is the calling thread's own. That
/// form gives a `Returned`, which the table defines.
macro_rules! exports {
    ($($module:path {
        $($(#[also $suffix:literal])? fn $name:ident $params:tt $(-> $result:ty)?;)*
    })*) => {
        pub(super) const FUNCTIONS: &[crate::sharing::Function] = &[$($(
            {
                use $module as module;
                export!(stringify!($name), module::$name, $params $(-> $result)?)
            },
            $({
                use $module as module;
                export_per_thread!(concat!(stringify!($name), $suffix), module::$name, $params -> Returned)
            },)?
        )*)*];
    };
}

/// Defines a stub, and evaluates to the table's entry.
macro_rules! export {
    ($name:expr, $implementation:path, ($($param:ident: $type:ty),* $(,)?) $(-> $result:ty)?) => {{
        use std::sync::atomic::{AtomicPtr, Ordering};

        type Signature = unsafe extern "C" fn($($type),*) $(-> $result)?;
        const OWN: Signature = $implementation;
        const NAME: &std::ffi::CStr = super::c_string(concat!($name, "\0"));
        static TARGET: AtomicPtr<()> = AtomicPtr::new(first_call as *mut ());

        #[unsafe(export_name = $name)]
        unsafe extern "C" fn stub($($param: $type),*) $(-> $result)? {
            let target = TARGET.load(Ordering::Relaxed);
            // SAFETY: a name has one signature and one contract in all versions of the runtime.
            unsafe { std::mem::transmute::<*mut (), Signature>(target)($($param),*) }
        }

        #[cold]
        unsafe extern "C" fn first_call($($param: $type),*) $(-> $result)? {
            if const { super::needs_whole_runtime(NAME) } {
                super::keep_note();
            }
            super::bind(&TARGET, NAME, OWN as *const ());
            // SAFETY: the caller meant to call the stub.
            unsafe { stub($($param),*) }
        }

        crate::sharing::Function { name: NAME.as_ptr(), implementation: OWN as *const () }
    }};
}

macro_rules! export_per_thread {
    ($name:expr, $plain:path, ($($param:ident: $type:ty),* $(,)?) -> $result:ty) => {{
        unsafe extern "C" fn per_thread($($param: $type),*) -> $result {
            let plain: unsafe extern "C" fn($($type),*) -> $result = $plain;
            // SAFETY: both forms have the same contract.
            crate::stream::queue::per_thread::as_default(|| unsafe { plain($($param),*) })
        }
        export!($name, per_thread, ($($param: $type),*) -> $result)
    }};
}

mod driver;
mod driver_graphs;
mod nvml;
mod refused;
mod table;

const TABLES: &[&[Function]] = &[
    table::FUNCTIONS,
    driver::FUNCTIONS,
    driver_graphs::FUNCTIONS,
    nvml::FUNCTIONS,
];

const FUNCTION_COUNT: usize = {
    let (mut count, mut table) = (0, 0);
    while table < TABLES.len() {
        count += TABLES[table].len();
        table += 1;
    }
    count
};

/// All the tables, one after another.
static FUNCTIONS: [Function; FUNCTION_COUNT] = {
    let mut functions = [TABLES[0][0]; _];
    let (mut start, mut table) = (0, 0);
    while table < TABLES.len() {
        let (_, rest) = functions.split_at_mut(start);
        rest.split_at_mut(TABLES[table].len())
            .0
            .copy_from_slice(TABLES[table]);
        start += TABLES[table].len();
        table += 1;
    }
    functions
};

static RUNTIME: Runtime = Runtime::new(&FUNCTIONS, crate::loading::link_optional_parts);

// The note that announces this copy. The flag `o` lets `--gc-sections` drop it with the pointer,
// and so with the table and all that only the table refers to.
global_asm!(
    ".pushsection .data.rel.ro.kcc_runtime_copy, \"aw\"",
    ".balign 8",
    ".globl kcc_runtime_copy",
    ".hidden kcc_runtime_copy",
    "kcc_runtime_copy: .quad {runtime}",
    ".popsection",
    ".pushsection .note.kcc.copy, \"ao\", %note, kcc_runtime_copy",
    ".balign 4",
    ".long 4, 4, {kind}",
    ".asciz \"kcc\"",
    ".long kcc_runtime_copy - .",
    ".popsection",
    runtime = sym RUNTIME,
    kind = const sharing::COPY_NOTE,
);

/// Whether the export `name` belongs to CUDA's APIs, to the checker, or to launches from kernels.
const fn needs_whole_runtime(name: &CStr) -> bool {
    const fn starts_with(name: &[u8], prefix: &[u8]) -> bool {
        match (name, prefix) {
            (_, []) => true,
            ([a, name @ ..], [b, prefix @ ..]) => *a == *b && starts_with(name, prefix),
            _ => false,
        }
    }
    let name = name.to_bytes();
    !starts_with(name, b"kcc")
        || starts_with(name, b"kcc1_check_")
        || starts_with(name, b"kcc1_device_")
}

/// Refers to the note. Each stub that needs the whole runtime does, so that only a program without
/// any of them can be linked without most of it.
#[inline(never)]
fn keep_note() {
    unsafe extern "C" {
        static kcc_runtime_copy: u8;
    }
    std::hint::black_box(&raw const kcc_runtime_copy);
}

const fn c_string(text: &str) -> &CStr {
    match CStr::from_bytes_with_nul(text.as_bytes()) {
        Ok(text) => text,
        Err(_) => panic!("a name has one NUL, at its end"),
    }
}

/// Points a stub at its function. `own` is the one in this copy.
#[inline(never)]
fn bind(target: &AtomicPtr<()>, name: &CStr, own: *const ()) {
    /// The exit status with which the dynamic linker ends a program that lacks a symbol.
    const MISSING_SYMBOL: libc::c_int = 127;

    let Some(function) = sharing::server().map_or(Some(own), |server| server.find(name)) else {
        sys::say(format_args!(
            "kcc: error: cannot call {}: this process already uses the runtime of an older kcc, \
             which lacks it; link the program and its libraries with one version of kcc, or put \
             the library that makes this call in LD_PRELOAD",
            name.to_string_lossy()
        ));
        // SAFETY: flushing every stream and leaving have no preconditions.
        unsafe {
            libc::fflush(std::ptr::null_mut());
            libc::_exit(MISSING_SYMBOL)
        }
    };
    target.store(function.cast_mut(), Ordering::Relaxed);
}

// A linker runs the entries with the lowest number first when it loads, and last when it unloads.
// Objects register their modules at 100, and programs may use the numbers above that.
#[used]
#[unsafe(link_section = ".init_array.00099")]
static FIRST_CONSTRUCTOR: extern "C" fn() = join_process;

// The runtime is linked after the code that uses it, so its destructor runs before that code's.
#[used]
#[unsafe(link_section = ".fini_array")]
static FIRST_DESTRUCTOR: extern "C" fn() = announce_unloading;

#[used]
#[unsafe(link_section = ".fini_array.00099")]
static LAST_DESTRUCTOR: extern "C" fn() = announce_unloaded;

unsafe extern "C" {
    safe fn kcc1_await_library(address: usize);
    safe fn kcc1_forget_library(address: usize);
}

fn own_address() -> usize {
    (join_process as *const ()).addr()
}

/// Elects the server. If that is this copy, threads and signal handlers will run its code for good.
extern "C" fn join_process() {
    // Unit tests call the implementations, and no stubs.
    if cfg!(test) {
        keep_note();
    }
    let server =
        sharing::server().map_or(own_address(), |server| std::ptr::from_ref(server).addr());
    let is_serving_library =
        |own: &binaries::Binary| !own.is_program && own.addresses().contains(&server);
    if binaries::inspect(own_address(), is_serving_library) == Some(true) {
        sys::stay_loaded();
    }
}

extern "C" fn announce_unloading() {
    kcc1_await_library(own_address());
}

extern "C" fn announce_unloaded() {
    kcc1_forget_library(own_address());
}

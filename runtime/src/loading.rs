//! What objects and libraries call when they are loaded and unloaded.

use std::ops::Range;
use std::sync::OnceLock;

use crate::api::common::unloading;
use crate::api::cudart;
use crate::module::{self, Module};
use crate::settings::settings;
use crate::stream::queue::unload;
use crate::sys::{binaries, say};
use crate::{abi, check, launch, memory};

/// What CUDA's APIs and the checker do when objects come and go.
struct Hooks {
    remember_module: fn(Module),
    forget_module: fn(Module),
    wait_for_users: fn(&Range<usize>),
    forget_addresses: fn(&Range<usize>),
}

static HOOKS: OnceLock<Hooks> = OnceLock::new();

/// Connects the parts that a program which uses only `kcc.h` can do without. Only this copy's note
/// leads here, so the linker drops those parts with it.
pub(crate) extern "C" fn link_optional_parts() {
    check::hooks::link();
    launch::link_families();
    HOOKS.get_or_init(|| Hooks {
        remember_module,
        forget_module,
        wait_for_users: unload::wait_for_users_of,
        forget_addresses,
    });
}

/// # Safety
/// `module` is a descriptor written by kcc, and stays valid until it is unregistered.
pub(crate) unsafe extern "C" fn kcc1_register_module(module: *const abi::Module) {
    // SAFETY: the caller's promise.
    let module = unsafe { Module::new(module) };
    // SAFETY: this runs before the object's other constructors.
    unsafe { module.apply_patches() };
    match HOOKS.get() {
        Some(hooks) => (hooks.remember_module)(module),
        None if settings().check => refuse_to_run_unchecked(),
        None => {}
    }
    module::add(module);
}

fn remember_module(module: Module) {
    memory::variables::remember(module);
    check::notice_module(module);
}

fn refuse_to_run_unchecked() -> ! {
    say(format_args!(
        "kcc: error: this program cannot be checked: it was not compiled with --check"
    ));
    std::process::exit(1)
}

/// # Safety
/// `module` has been registered.
pub(crate) unsafe extern "C" fn kcc1_unregister_module(module: *const abi::Module) {
    // The library's last destructor comes too late for this module, and one that names the shared
    // runtime without `kcc.pc` has none.
    kcc1_forget_library(module.addr());
    // SAFETY: the caller's promise.
    let module = unsafe { Module::new(module) };
    match HOOKS.get() {
        Some(hooks) => (hooks.forget_module)(module),
        None => module::remove(module),
    }
}

fn forget_module(module: Module) {
    for copies in memory::variables::forget(module) {
        if unload::is_exiting() {
            // Kernels may still be running.
            std::mem::forget(copies);
        } else {
            forget_addresses(&copies.addresses());
        }
    }
    module::remove(module);
    check::forget_variables();
}

/// The addresses of the library that is being unloaded, given one of them. If that is the program
/// instead, the process is ending, and nothing will be unmapped.
fn departing_library(address: usize) -> Option<Range<usize>> {
    let (is_program, addresses) =
        binaries::inspect(address, |binary| (binary.is_program, binary.addresses()))?;
    if is_program {
        unload::note_exit();
        return None;
    }
    Some(addresses)
}

/// Called before the destructors of the library that holds `address`, since its queued host
/// functions may use what those destroy.
pub(crate) extern "C" fn kcc1_await_library(address: usize) {
    if let Some((library, hooks)) = departing_library(address).zip(HOOKS.get()) {
        (hooks.wait_for_users)(&library);
    }
}

/// Called after the destructors of the library that holds `address`, which may have queued more
/// work.
pub(crate) extern "C" fn kcc1_forget_library(address: usize) {
    if let Some((library, hooks)) = departing_library(address).zip(HOOKS.get()) {
        (hooks.forget_addresses)(&library);
    }
}

/// Waits for the work that uses memory which is about to be unmapped, and drops all that refers to
/// it.
fn forget_addresses(addresses: &Range<usize>) {
    unloading::release(addresses);
    cudart::forget_library(addresses);
}

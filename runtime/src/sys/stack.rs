//! The stack that device code runs on.
//!
//! A host thread's own stack may be tiny, and its floating-point modes may be unusual. Kernels see neither.

use std::arch::{asm, naked_asm};
use std::ops::Range;

use super::Mapping;

const SIZE: usize = 64 << 20;
/// Larger than any function's frame: a thread has at most 512 KiB of private memory.
const GUARD: usize = 1 << 20;

pub(crate) struct Stack(Mapping);

impl Stack {
    pub(crate) fn new() -> Option<Stack> {
        let mapping = Mapping::sparse(SIZE)?;
        mapping.guard(GUARD);
        Some(Stack(mapping))
    }

    /// The addresses at which an overflow faults.
    pub(crate) fn guard(&self) -> Range<usize> {
        self.0.start().addr()..self.0.start().addr() + GUARD
    }

    pub(crate) fn addresses(&self) -> Range<usize> {
        self.guard().end..self.0.start().addr() + SIZE
    }

    /// Calls `work` on this stack, with IEEE 754's default rounding, subnormals and no floating-point traps.
    pub(crate) fn run<F: FnMut()>(&mut self, mut work: F) {
        extern "C" fn enter<F: FnMut()>(work: *mut u8) {
            // SAFETY: `run` passes its own `work`, which it does not touch until this returns.
            unsafe { (*work.cast::<F>())() }
        }
        let modes = float_modes();
        let unusual = modes & MODE_BITS != DEFAULT_MODES;
        if unusual {
            set_float_modes(DEFAULT_MODES);
        }
        // SAFETY: the end of the mapping is an aligned stack top, and `&mut self` says that nothing else is on it.
        unsafe { call_on((&raw mut work).cast(), enter::<F>, self.0.start().add(SIZE)) };
        if unusual {
            set_float_modes(modes);
        }
    }
}

#[cfg(target_arch = "x86_64")]
use x86_64::*;
#[cfg(target_arch = "x86_64")]
mod x86_64 {
    use super::{asm, naked_asm};

    /// MXCSR without its exception flags.
    pub(super) const MODE_BITS: u32 = !0x3f;
    pub(super) const DEFAULT_MODES: u32 = 0x1f80;

    pub(super) fn float_modes() -> u32 {
        let mut modes = 0;
        // SAFETY: stores four bytes to a local.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut modes, options(nostack, preserves_flags)) };
        modes
    }

    pub(super) fn set_float_modes(modes: u32) {
        // SAFETY: the value is the default, or one that the register held before.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const modes, options(nostack)) };
    }

    /// Calls `function(argument)` on another stack. The frame pointer lets debuggers find their way back.
    #[unsafe(naked)]
    pub(super) unsafe extern "C" fn call_on(argument: *mut u8, function: extern "C" fn(*mut u8), top: *mut u8) {
        naked_asm!(
            ".cfi_startproc",
            // Tells gdb not to stop where the stack pointer jumps.
            ".cfi_signal_frame",
            "push rbp",
            ".cfi_def_cfa_offset 16",
            ".cfi_offset rbp, -16",
            "mov rbp, rsp",
            ".cfi_def_cfa_register rbp",
            "mov rsp, rdx",
            "call rsi",
            "leave",
            ".cfi_def_cfa rsp, 8",
            "ret",
            ".cfi_endproc",
        )
    }
}

#[cfg(target_arch = "aarch64")]
use aarch64::*;
#[cfg(target_arch = "aarch64")]
mod aarch64 {
    use super::{asm, naked_asm};

    pub(super) const MODE_BITS: u64 = !0;
    pub(super) const DEFAULT_MODES: u64 = 0;

    pub(super) fn float_modes() -> u64 {
        let modes;
        // SAFETY: reads a register.
        unsafe { asm!("mrs {}, fpcr", out(reg) modes, options(nostack, preserves_flags)) };
        modes
    }

    pub(super) fn set_float_modes(modes: u64) {
        // SAFETY: the value is the default, or one that the register held before.
        unsafe { asm!("msr fpcr, {}", in(reg) modes, options(nostack)) };
    }

    /// Calls `function(argument)` on another stack. The frame pointer lets debuggers find their way back.
    #[unsafe(naked)]
    pub(super) unsafe extern "C" fn call_on(argument: *mut u8, function: extern "C" fn(*mut u8), top: *mut u8) {
        naked_asm!(
            ".cfi_startproc",
            ".cfi_signal_frame",
            "stp x29, x30, [sp, #-16]!",
            "mov x29, sp",
            ".cfi_def_cfa x29, 16",
            ".cfi_offset x29, -16",
            ".cfi_offset x30, -8",
            "mov sp, x2",
            "blr x1",
            "mov sp, x29",
            "ldp x29, x30, [sp], #16",
            ".cfi_def_cfa sp, 0",
            ".cfi_restore x29",
            ".cfi_restore x30",
            "ret",
            ".cfi_endproc",
        )
    }
}

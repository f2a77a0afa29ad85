//! The `kcc` command.

fn main() -> std::process::ExitCode {
    // Growing and trimming the heaps in small steps takes a twentieth of a short compilation.
    #[cfg(target_env = "gnu")]
    // SAFETY: this only tunes the allocator, and there is no other thread yet.
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, 16 << 20);
    }
    kcc::driver::main(std::env::args_os().skip(1).collect())
}

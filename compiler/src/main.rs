//! The `kcc` command.

fn main() -> std::process::ExitCode {
    kcc::driver::main(std::env::args_os().skip(1).collect())
}

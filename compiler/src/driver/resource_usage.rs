//! What `-Xptxas -v` prints. Scripts look for the wording of a GPU's assembler, so the lines keep
//! that. Registers and spills are that assembler's decisions, and are left out.

use kcc_codegen::Options;
use kcc_ir::Kernel;

pub(super) fn describe(kernels: &[Kernel], options: &Options) -> String {
    let mut text = String::new();
    for kernel in kernels {
        let Kernel {
            name,
            resources,
            gpu,
            ..
        } = kernel;
        let architecture = gpu.source.architecture;
        let shared = resources.static_shared_size - resources.unused_shared_size;
        let param_ends = kernel.params.iter().map(|param| param.offset + param.size);
        // The checker and the debugger keep data of their own among a thread's arrays.
        let local = match options.check || options.debug {
            true => String::new(),
            false => format!("{} bytes lmem, ", resources.private_size),
        };
        text += &format!(
            "ptxas info    : Compiling entry function '{name}' for '{architecture}'\n\
             ptxas info    : Used {shared} bytes smem, {local}{} bytes cmem[3], {} bytes of \
             parameters; kcc does not know a GPU's registers\n",
            gpu.constant_size,
            param_ends.max().unwrap_or(0),
        );
    }
    text
}

//! Reads LLVM IR into our own. LLVM's syntax stops here.

mod nvvm;

/// One input file.
pub struct Source {
    /// What messages call it.
    pub name: String,
    pub bytes: Vec<u8>,
}

//! What the user asks of one run of the driver.

use crate::options::Options;
use crate::pipeline::Emit;
use std::ffi::OsString;
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub(super) enum Goal {
    #[default]
    Link,
    Compile,
    DeviceLink,
    Archive,
    Preprocess,
    Dependencies,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Language {
    Cuda,
    Cxx,
    C,
}

/// A file, or an argument whose place among the files matters to the linker.
#[derive(Clone, PartialEq, Debug)]
pub(super) enum Operand {
    File(PathBuf),
    Library(OsString),
    Linker(OsString),
}

/// The `-M` family.
#[derive(Clone, Default, Debug)]
pub(super) struct Dependencies {
    /// `-MD`: write a rule while compiling.
    pub(super) as_side_effect: bool,
    pub(super) skip_system_headers: bool,
    pub(super) phony_targets: bool,
    pub(super) file: Option<PathBuf>,
    pub(super) target: Option<OsString>,
}

#[derive(Clone, Default)]
pub(super) struct Request {
    pub(super) help: bool,
    pub(super) version: bool,
    pub(super) cflags: bool,
    pub(super) libs: bool,
    pub(super) list_architectures: Option<&'static str>,

    pub(super) goal: Goal,
    pub(super) operands: Vec<Operand>,
    /// `-x`
    pub(super) language: Option<Language>,
    pub(super) output: Option<PathBuf>,
    pub(super) output_folder: Option<PathBuf>,
    pub(super) header: Option<PathBuf>,
    pub(super) dependencies: Dependencies,
    pub(super) keep: bool,
    pub(super) keep_folder: Option<PathBuf>,
    pub(super) verbose: bool,
    pub(super) run: bool,
    pub(super) run_arguments: Vec<OsString>,

    pub(super) options: Options,
    pub(super) emit: Option<Emit>,
    pub(super) remarks: bool,
    /// `-rdc=true`: device code is linked across files, and so compiled only at link time.
    pub(super) relocatable: bool,

    /// What follows `-O`.
    pub(super) optimization: Option<String>,
    pub(super) standard: Option<String>,
    pub(super) include_folders: Vec<PathBuf>,
    /// Flags for every compilation: macros, forced includes and the like.
    pub(super) common_flags: Vec<OsString>,
    pub(super) device_flags: Vec<OsString>,
    pub(super) host_flags: Vec<OsString>,
    /// `-ccbin`
    pub(super) host_compiler: Option<PathBuf>,

    pub(super) shared: bool,
    pub(super) library_folders: Vec<PathBuf>,
    /// `-cudart none`
    pub(super) without_runtime: bool,
}

impl Request {
    pub(super) fn has_host_flag(&self, prefix: &str) -> bool {
        self.host_flags.iter().any(|flag| flag.as_encoded_bytes().starts_with(prefix.as_bytes()))
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.operands.iter().filter_map(|operand| match operand {
            Operand::File(path) => Some(path),
            _ => None,
        })
    }
}

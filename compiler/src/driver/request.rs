//! What the user asks of one run of the driver.

use super::architecture::{FeatureSet, Gpu};
use kcc_codegen::options::Emit;
use kcc_codegen::options::Options;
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

impl Goal {
    /// `-c` does not undo `-M` or `-E`.
    pub(super) fn or_compile(self) -> Goal {
        if self == Goal::Link {
            Goal::Compile
        } else {
            self
        }
    }
}

/// The kind of file that nvcc would make for a GPU. kcc makes an image for each.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum GpuFile {
    Ptx,
    Cubin,
    Fatbin,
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
    /// A flag that we do not know, for the compiler that runs the linker.
    Forwarded(OsString),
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
    pub(super) cuda_home: bool,
    /// The prefixes, `compute` or `sm`, with which to list the architectures.
    pub(super) list_architectures: Vec<&'static str>,
    /// The files that parts of the command line came from.
    pub(super) options_files: Vec<PathBuf>,
    pub(super) forward_unknown_to_compiler: bool,
    pub(super) forward_unknown_to_linker: bool,

    pub(super) goal: Goal,
    /// `-ptx`, `-cubin` or `-fatbin`
    pub(super) gpu_file: Option<GpuFile>,
    /// The source is for NVRTC, and so gets no C or C++ library.
    pub(super) is_for_nvrtc: bool,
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
    /// `-Xptxas -v`
    pub(super) resource_usage: bool,
    /// Whether a fallback to narrow vectors is an error, and not just a warning.
    pub(super) deny_fallback: bool,
    pub(super) through_ptx: bool,
    pub(super) time_passes: bool,
    /// `--expt-relaxed-constexpr`
    pub(super) relaxed_constexpr: bool,
    /// `-rdc=true`: device code is linked across files, and so compiled only at link time.
    pub(super) relocatable: bool,
    /// `-static-global-template-stub=true`: each file launches its own instances of template
    /// kernels.
    pub(super) static_template_stubs: bool,
    /// `-device-entity-has-hidden-visibility=true`: a shared library does not export its kernels
    /// and device variables.
    pub(super) hidden_device_entities: bool,
    /// The lowest that `-arch` and `-gencode` name, and that `-code` does. `options.architecture`
    /// is the outcome.
    pub(super) lowest_arch: Option<Gpu>,
    pub(super) lowest_code: Option<Gpu>,
    pub(super) gpu_features: FeatureSet,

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
        self.host_flags
            .iter()
            .any(|flag| flag.as_encoded_bytes().starts_with(prefix.as_bytes()))
    }

    /// `-fopenmp-simd` needs no library.
    pub(super) fn uses_openmp(&self) -> bool {
        self.has_host_flag("-fopenmp=") || self.host_flags.iter().any(|flag| flag == "-fopenmp")
    }

    pub(super) fn has_link_flag(&self, prefix: &str) -> bool {
        self.has_host_flag(prefix)
            || self
                .forwarded_flags()
                .any(|flag| flag.as_encoded_bytes().starts_with(prefix.as_bytes()))
    }

    pub(super) fn forwarded_flags(&self) -> impl Iterator<Item = &OsString> {
        self.operands.iter().filter_map(|operand| match operand {
            Operand::Forwarded(flag) => Some(flag),
            _ => None,
        })
    }

    /// All that is passed on to the host's compiler or to the linker.
    pub(super) fn flags_for_other_tools(&self) -> impl Iterator<Item = &OsString> {
        let for_linker = self.operands.iter().filter_map(|operand| match operand {
            Operand::Linker(flag) | Operand::Forwarded(flag) => Some(flag),
            Operand::File(_) | Operand::Library(_) => None,
        });
        self.host_flags.iter().chain(for_linker)
    }

    pub(super) fn gpu(&self) -> Gpu {
        Gpu {
            architecture: self.options.architecture,
            features: self.gpu_features,
        }
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.operands.iter().filter_map(|operand| match operand {
            Operand::File(path) => Some(path),
            _ => None,
        })
    }
}

//! The commands that compile sources: each side of a CUDA file without NVIDIA's toolkit, and host
//! code.

use super::clang::Side;
use super::dialect::Repairs;
use super::gcc_flags;
use super::request::{Goal, Language};
use super::session::Session;
use super::toolkit::CUDA_VERSION;
use super::words::join;
use crate::Result;
use kcc_codegen::options::Contraction;
use kcc_codegen::target::{Arch, Target};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

/// What nvcc and GCC accept, and clang by default does not.
const LENIENT: &str = "-Wno-unknown-warning-option -Wno-unused-command-line-argument -Wno-ignored-optimization-argument \
    -Wno-unknown-cuda-version -Wno-c++11-narrowing -Wno-register -Wno-reserved-user-defined-literal \
    -Wno-vla-cxx-extension -Wno-missing-template-arg-list-after-template-kw -Wno-enum-constexpr-conversion \
    -Wno-invalid-constexpr -Wno-pass-failed -Wno-error=address-of-temporary -fno-strict-return";
const LENIENT_C: &str = "-Wno-error=implicit-function-declaration -Wno-error=implicit-int -Wno-error=int-conversion \
    -Wno-error=incompatible-function-pointer-types -Wno-error=incompatible-pointer-types -Wno-error=return-mismatch \
    -Wno-error=return-type";

/// SDK version 11.0 selects launches through `cudaLaunchKernel` in every clang.
const CUDA: &str = "--cuda-path=/dev/null -nocudainc -nocudalib -Xclang -target-sdk-version=11.0";
/// No pass of LLVM's runs on device code, since they assume things of C++ that nvcc does not
/// (`docs/architecture.md` lists them). Clang itself would fold a cast of a constant that is out of
/// range to poison, unless told that casts saturate. Lines are always wanted, for messages.
const DEVICE: &str = "--cuda-device-only -O0 -Xclang -disable-llvm-passes -fno-strict-float-cast-overflow \
    -gline-tables-only -fno-discard-value-names -w";

/// The choices with which clang reads the device side of a file. `binding/device.rs` says when each
/// is needed.
#[derive(Clone, Copy, Default)]
pub(super) struct Reading {
    pub(super) long_double: LongDouble,
    pub(super) variables: Variables,
    pub(super) debug_info: DebugInfo,
}

/// What the type is on the device.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum LongDouble {
    #[default]
    AsOnHost,
    AsDouble,
}

/// Which variables clang puts in the IR.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum Variables {
    /// It leaves out constant and static ones that device code does not use, although the host may.
    #[default]
    Used,
    All,
}

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum DebugInfo {
    #[default]
    Lines,
    /// Also the variables, the layout of each type, and where it is declared.
    Types,
}

impl DebugInfo {
    pub(super) fn flags(self) -> &'static [&'static str] {
        match self {
            DebugInfo::Lines => &[],
            DebugInfo::Types => &[
                "-g",
                "-fstandalone-debug",
                "-Xclang",
                "-debug-forward-template-params",
            ],
        }
    }
}

impl Session<'_> {
    /// Clang for the target, without further flags.
    pub(super) fn bare_clang(&self) -> Result<Command> {
        let mut command = Command::new(&self.clang()?.path);
        command.args(
            self.cross_target()
                .map(|target| format!("--target={target}")),
        );
        Ok(command)
    }

    /// Whether LLVM's OpenMP library is installed.
    pub(super) fn clang_has_openmp(&self) -> bool {
        self.clang().is_ok_and(|clang| clang.has_openmp())
    }

    /// The program that `-ccbin` names, as itself or by its folder.
    pub(super) fn named_host_compiler(&self) -> Option<Command> {
        let path = self.request.host_compiler.as_ref()?;
        Some(Command::new(if path.is_dir() {
            path.join("g++")
        } else {
            path.clone()
        }))
    }

    /// For `--check`: the host's code gets lines, and calls a function before each load and store.
    pub(super) fn host_check_flags(&self) -> Vec<&'static str> {
        const TRACES: &str = "-Xclang -fsanitize-coverage-type=1 -Xclang -fsanitize-coverage-trace-loads \
            -Xclang -fsanitize-coverage-trace-stores";
        let mut flags = Vec::from_iter(TRACES.split_whitespace());
        // Otherwise a loop may become a call of one of these, whose accesses nothing sees.
        flags.extend([
            "-fno-builtin-memset",
            "-fno-builtin-memcpy",
            "-fno-builtin-memmove",
        ]);
        let mut own = self.request.host_flags.iter();
        if !own.any(|flag| flag.as_bytes().starts_with(b"-g")) {
            flags.extend(["-gdwarf-4", "-gline-tables-only"]);
        }
        flags
    }

    /// The command for one side of a CUDA file, all but the input and what to make of it.
    pub(super) fn cuda_compiler(
        &self,
        side: Side,
        source: &Path,
        repairs: &Repairs,
    ) -> Result<Command> {
        match side {
            Side::Host => self.with_prelude(self.cuda_without_prelude(side)?, source, repairs),
            Side::Device => self.device_compiler(source, Reading::default(), repairs),
        }
    }

    pub(super) fn device_compiler(
        &self,
        source: &Path,
        reading: Reading,
        repairs: &Repairs,
    ) -> Result<Command> {
        let mut plain = self.cuda_without_prelude(Side::Device)?;
        match reading.long_double {
            LongDouble::AsOnHost => plain.arg("-Xclang").arg(self.host_long_double()?),
            LongDouble::AsDouble => plain.arg("-D__KCC_NARROW_LONG_DOUBLE"),
        };
        let mut command = self.with_prelude(plain, source, repairs)?;
        let debug_info = if self.request.options.debug {
            DebugInfo::Types
        } else {
            reading.debug_info
        };
        command.args(debug_info.flags());
        if reading.variables == Variables::All {
            command.arg("-fkeep-static-consts");
            command.args(
                (self.clang()?.version >= 18).then_some("-fkeep-persistent-storage-variables"),
            );
        }
        Ok(command)
    }

    /// The flag that gives `long double` the size that it has on the host, and the format too if
    /// clang can.
    fn host_long_double(&self) -> Result<&OsStr> {
        let asked = self
            .request
            .host_flags
            .iter()
            .rfind(|flag| flag.as_bytes().starts_with(b"-mlong-double-"));
        let is_x87 = Target::new(&self.request.options)?.arch != Arch::Aarch64
            && self.clang()?.version >= 16;
        let usual = if is_x87 {
            "-mlong-double-80"
        } else {
            "-mlong-double-128"
        };
        Ok(asked
            .filter(|&flag| flag != "-mlong-double-80")
            .map_or(usual.as_ref(), OsString::as_os_str))
    }

    fn with_prelude(
        &self,
        mut plain: Command,
        source: &Path,
        repairs: &Repairs,
    ) -> Result<Command> {
        plain.args(&repairs.flags);
        let ours = self.toolkit()?.include().join("kcc");
        let prelude = if self.request.is_for_nvrtc {
            plain
                .args(["-nostdlibinc", "-idirafter"])
                .arg(ours.join("nvrtc"));
            ours.join("nvrtc_prelude.h")
        } else {
            ours.join("prelude.h")
        };
        let only_preprocesses = matches!(self.request.goal, Goal::Preprocess | Goal::Dependencies);
        let mut command = Command::new(plain.get_program());
        match (!only_preprocesses)
            .then(|| self.precompiled(&plain, &prelude))
            .flatten()
        {
            Some(precompiled) => command
                .args(["-Xclang", "-include-pch", "-Xclang"])
                .arg(precompiled),
            None => command.arg("-include").arg(prelude),
        };
        command.args(plain.get_args());
        if !only_preprocesses {
            command.args(self.dialect_flags(source, repairs)?);
        }
        Ok(command)
    }

    fn cuda_without_prelude(&self, side: Side) -> Result<Command> {
        let request = self.request;
        let mut command = self.bare_clang()?;
        command
            .args(CUDA.split(' '))
            .args(self.clang()?.gpu_flags(request.options.architecture, side));
        if self.clang()?.version < 22 {
            // Template libraries declare such functions for overload resolution. Later clangs
            // always allow them.
            command.args(["-Xclang", "-fcuda-allow-variadic-functions"]);
        }
        command.args(self.clang()?.gcc_mangling_flag());
        command.arg("-D__CUDACC_RELAXED_CONSTEXPR__");
        command.args(request.relocatable.then_some("-D__CUDACC_RDC__"));
        command.args(request.options.debug.then_some("-D__CUDACC_DEBUG__"));
        command.args(self.source_flags(Language::Cuda)?);
        match side {
            Side::Host => {
                command.args([
                    "--cuda-host-only",
                    "-Xclang",
                    "-fcuda-include-gpubinary",
                    "-Xclang",
                ]);
                command
                    .arg(self.toolkit()?.fat_binary())
                    .args(self.host_flags_for_clang())
                    .args(["-fno-lto", "-fno-addrsig"]);
                // The driver edits the object, and needs each variable in a section of its own for
                // that.
                command.arg("-fdata-sections");
                command.args(
                    (Target::new(&request.options)?.arch == Arch::Aarch64)
                        .then_some("-mno-global-merge"),
                );
            }
            Side::Device => {
                command.args(DEVICE.split_whitespace());
                // Clang's own value is wrong for an architecture that it does not know.
                command.args(["-U__CUDA_ARCH__", "-DCUDA_DOUBLE_MATH_FUNCTIONS"]);
                command.args(
                    request
                        .gpu()
                        .device_macros()
                        .iter()
                        .map(|definition| join("-D", definition)),
                );
                command.args(
                    (request.options.contraction == Contraction::Forbidden)
                        .then_some("-ffp-contract=off"),
                );
                command
                    .args(language_flags(&request.host_flags))
                    .args(&request.device_flags);
            }
        }
        command
            .args(LENIENT.split(' '))
            .args(gcc_flags::NO_WARNINGS_OF_CLANGS_OWN.split_whitespace())
            .args(["-Wno-unknown-pragmas", "-x", "cuda"]);
        Ok(command)
    }

    /// The command that compiles C or C++. The system's compiler will do if clang is missing, or
    /// lacks OpenMP.
    pub(super) fn host_compiler(&self, language: Language) -> Result<Command> {
        let mut flags: Vec<_> = self.host_flags().collect();
        let mut command = match (self.named_host_compiler(), self.bare_clang()) {
            (Some(named), _) => named,
            (None, Ok(mut clang)) if !self.request.uses_openmp() || self.clang_has_openmp() => {
                flags = self.host_flags_for_clang().collect();
                flags.extend(
                    gcc_flags::NO_WARNINGS_OF_CLANGS_OWN
                        .split_whitespace()
                        .map(OsString::from),
                );
                clang
                    .args(self.clang()?.gcc_mangling_flag())
                    .args(LENIENT.split(' '))
                    .args(LENIENT_C.split(' ').filter(|_| language == Language::C));
                clang
            }
            (None, _) => self.system_compiler(),
        };
        command.args(self.source_flags(language)?);
        let is_for_cxx = |flag: &OsString| {
            flag.as_bytes().starts_with(b"-std=") && flag.as_bytes().contains(&b'+')
        };
        command.args(
            flags
                .iter()
                .filter(|flag| language != Language::C || !is_for_cxx(flag)),
        );
        command.args(["-x", if language == Language::C { "c" } else { "c++" }]);
        Ok(command)
    }

    pub(super) fn host_flags(&self) -> impl Iterator<Item = OsString> {
        let level = self
            .request
            .optimization
            .iter()
            .map(|level| join("-O", level));
        level
            .chain(["-fPIC".into()])
            .chain(self.request.host_flags.iter().cloned())
    }

    pub(super) fn host_flags_for_clang(&self) -> impl Iterator<Item = OsString> {
        // Valgrind 3.19 reads GCC's DWARF 5, but not clang's.
        let debug_version = "-fdebug-default-version=4";
        // GCC's library for this sanitizer watches `memcpy` itself, and has no `__tsan_memcpy`.
        let is_sanitizer = |flag: &OsString| flag.as_bytes().starts_with(b"-fsanitize=thread");
        let plain_copies = ["-mllvm", "-tsan-instrument-memintrinsics=0"]
            .into_iter()
            .filter(move |_| self.request.host_flags.iter().any(is_sanitizer));
        plain_copies
            .chain([debug_version])
            .map(OsString::from)
            .chain(
                self.host_flags()
                    .filter(|flag| !gcc_flags::is_only_for_gcc(flag)),
            )
    }

    pub(super) fn system_compiler(&self) -> Command {
        self.gnu_tool(if self.cross_target().is_some() {
            "gcc"
        } else {
            "cc"
        })
    }

    /// The flags that make `<omp.h>` GCC's, if that is installed.
    fn openmp_header_flags(&self) -> Result<Vec<OsString>> {
        let answer = self
            .system_compiler()
            .arg("-print-file-name=include/omp.h")
            .output();
        let answer = answer.map(|it| it.stdout).unwrap_or_default();
        let header = Path::new(OsStr::from_bytes(answer.trim_ascii_end()));
        if !header.is_absolute() {
            return Ok(Vec::new());
        }
        let mut definition = join("-D__KCC_OMP_HEADER=\"", header);
        definition.push("\"");
        Ok(vec![
            definition,
            "-isystem".into(),
            self.toolkit()?.include().join("kcc/openmp").into(),
        ])
    }

    /// The standard, the macros and the search path.
    fn source_flags(&self, language: Language) -> Result<Vec<OsString>> {
        let request = self.request;
        let is_cxx = language != Language::C;
        let standard = match request
            .standard
            .as_deref()
            .filter(|standard| standard.contains("++") == is_cxx)
        {
            Some("c++98" | "c++03") if language == Language::Cuda => Some("c++11"),
            standard => standard.or(is_cxx.then_some("gnu++17")),
        };
        let mut flags: Vec<OsString> = standard
            .map(|standard| join("-std=", standard))
            .into_iter()
            .collect();
        flags.extend(
            [
                "-D__NVCC__",
                "-D__NVCC_DIAG_PRAGMA_SUPPORT__",
                "-U__CUDA_ARCH_LIST__",
            ]
            .map(OsString::from),
        );
        flags.push(
            format!(
                "-D__CUDA_ARCH_LIST__={}",
                request.options.architecture.cuda_arch()
            )
            .into(),
        );
        for (part, number) in ["MAJOR", "MINOR"].into_iter().zip(CUDA_VERSION) {
            flags.push(format!("-D__CUDA_API_VER_{part}__={number}").into());
        }
        for (part, number) in ["MAJOR", "MINOR", "BUILD"].into_iter().zip(CUDA_VERSION) {
            flags.push(format!("-D__CUDACC_VER_{part}__={number}").into());
        }
        for folder in &request.include_folders {
            // Another toolkit's runtime headers must not hide ours, but the libraries beside them
            // are of use.
            let is_toolkit = ["crt/host_defines.h", "kcc/prelude.h"]
                .iter()
                .any(|name| folder.join(name).is_file());
            flags.extend([
                if is_toolkit { "-idirafter" } else { "-I" }.into(),
                folder.into(),
            ]);
        }
        flags.extend(["-isystem".into(), self.toolkit()?.include().into()]);
        if request.uses_openmp() {
            flags.extend(self.openmp_header_flags()?);
        } else {
            flags.extend([
                "-idirafter".into(),
                self.toolkit()?.include().join("kcc/fallback").into(),
            ]);
        }
        flags.extend(request.common_flags.iter().cloned());
        // To name the system's own folder would put it before the C++ library, which includes from
        // it.
        if let Some(cccl) = self.cccl()?.filter(|&it| it != Path::new("/usr/include")) {
            flags.extend(["-isystem".into(), cccl.into()]);
        }
        Ok(flags)
    }
}

/// Those of the host compiler's flags that decide what the source means, on which both sides must
/// agree.
fn language_flags(flags: &[OsString]) -> Vec<&OsString> {
    const WITH_VALUE: [&str; 10] = [
        "-D",
        "-U",
        "-I",
        "-isystem",
        "-iquote",
        "-idirafter",
        "-include",
        "-imacros",
        "-Xpreprocessor",
        "--sysroot",
    ];
    const LANGUAGE: &str = "-std= --std= -stdlib= --gcc- -nostdinc -Wp,-D -Wp,-U -pthread -fopenmp -fexceptions \
        -fno-exceptions -frtti -fno-rtti -fchar8_t -fno-char8_t -fwrapv -fno-strict-aliasing -fms- -fno-ms- -ftemplate- \
        -fconstexpr- -fbracket- -ffile-prefix-map -fdebug-prefix-map -fmacro-prefix-map -Wno-";
    /// Libraries choose alignments by the macros of the CPU's features.
    const LAYOUT: &str = "-fsigned-char -fno-signed-char -funsigned-char -fno-unsigned-char -fshort- -fno-short- \
        -fpack-struct -fno-pack-struct -mms-bitfields -mno-ms-bitfields -malign-double -fclang-abi-compat= -march= -mcpu= \
        -mavx -mno-avx -msse -mno-sse -mfma -mno-fma";
    let mut is_value = false;
    let is_kept = |flag: &&OsString| {
        let mut prefixes = WITH_VALUE
            .into_iter()
            .chain(LANGUAGE.split(' '))
            .chain(LAYOUT.split(' '));
        let is_listed = prefixes.any(|prefix| flag.as_bytes().starts_with(prefix.as_bytes()));
        // Clang takes that one for a request to offload.
        let kept = is_value || is_listed && *flag != "-fopenmp-simd";
        is_value = !is_value && WITH_VALUE.iter().any(|name| flag == name);
        kept
    };
    flags.iter().filter(is_kept).collect()
}

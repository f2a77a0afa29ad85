//! Every flag that kcc knows: its names, and what it does to the `Request`.

use super::Result;
use super::missing::Takes;
use super::value::Value;
use crate::driver::architecture::Gpu;
use crate::driver::request::{Goal, GpuFile, Language, Operand, Request};
use crate::driver::words;
use kcc_codegen::options::{Contraction, Emit, Simd, Transformations};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

pub(super) struct Flag {
    /// Parted by spaces.
    names: &'static str,
    pub(super) action: Action,
    pub(super) takes: Takes,
    pub(super) optional: Option<Optional>,
}

#[derive(Clone, Copy)]
pub(super) enum Action {
    Switch(fn(&mut Request)),
    Value(fn(&mut Request, Value) -> Result<()>),
    /// The value names files that hold more of the command line.
    OptionsFiles,
    /// With the reason.
    Refused(&'static str),
}

/// A value that may be left out.
pub(super) struct Optional {
    /// Whether the next word is the value.
    pub(super) is_value: fn(&OsStr) -> bool,
    pub(super) default: &'static str,
}

/// The flags whose value may follow with nothing in between, as in `-Iinclude`.
pub(super) const JOINED: [&str; 8] = ["-I", "-D", "-U", "-L", "-l", "-O", "-t", "-isystem"];

/// The flag of this name, and the table's copy of the name.
pub(super) fn find(name: &[u8]) -> Option<(&'static Flag, &'static str)> {
    all().find(|(_, known)| known.as_bytes() == name)
}

pub(super) fn all() -> impl Iterator<Item = (&'static Flag, &'static str)> {
    let flags = [
        OURS,
        DRIVER,
        GOALS,
        DEPENDENCIES,
        SOURCE,
        CODE,
        OTHER_TOOLS,
        IGNORED,
        REFUSED,
    ]
    .into_iter()
    .flatten();
    flags.flat_map(|flag| flag.names.split(' ').map(move |name| (flag, name)))
}

const OURS: &[Flag] = &[
    switch("--cflags", |r| r.cflags = true),
    switch("--libs", |r| r.libs = true),
    switch("--cuda-home", |r| r.cuda_home = true),
    switch("--check", |r| {
        (r.options.check, r.options.line_tables) = (true, true)
    }),
    switch("--profile", |r| r.options.profile = true),
    switch("--remarks", |r| r.remarks = true),
    option("--header", |r, v| set(&mut r.header, v.path())).takes(Takes::Output),
    option("--target", |r, v| set(&mut r.options.target, v.string())),
    option("--cpu", |r, v| set(&mut r.options.cpu, v.string())),
    option("--simd", |r, v| set(&mut r.options.simd, v.choice(WIDTHS)?)),
    option("--emit", |r, v| {
        set(
            &mut r.emit,
            v.choice(&[("ir", Emit::Ir), ("clif", Emit::Clif)])?,
        )
    }),
    option("--print-after", |r, v| {
        add(
            &mut r.options.print_after,
            [v.one_of(&kcc_codegen::pass_names())?],
        )
    }),
    switch("--time-passes", |r| r.time_passes = true),
    option("--disable", |r, v| {
        let all: Vec<_> = Transformations::named().collect();
        let choices: Vec<_> = all
            .iter()
            .map(|(name, flag)| (name.as_str(), *flag))
            .collect();
        r.options.disabled.extend(v.choices(&choices)?);
        Ok(())
    }),
    // These are for testing the compiler.
    switch("--deny-fallback", |r| r.deny_fallback = true),
    switch("--general-scheduler", |r| {
        r.options.general_scheduler = true
    }),
    switch("--through-ptx", |r| r.through_ptx = true),
    switch("--verify", |r| r.options.verify = true),
];

const DRIVER: &[Flag] = &[
    switch("-h --help", |r| r.help = true),
    switch("-V --version", |r| r.version = true),
    switch("-v --verbose", |r| r.verbose = true),
    switch("-arch-ls --list-gpu-arch", |r| {
        r.list_architectures.push("compute")
    }),
    switch("-code-ls --list-gpu-code", |r| {
        r.list_architectures.push("sm")
    }),
    switch("-keep --keep -save-temps --save-temps", |r| r.keep = true),
    option("-keep-dir --keep-dir", |r, v| {
        set(&mut r.keep_folder, v.path())
    })
    .takes(Takes::Folder),
    flag("-optf --options-file", Action::OptionsFiles).takes(Takes::File),
];

const GOALS: &[Flag] = &[
    option("-o --output-file", |r, v| set(&mut r.output, v.path())).takes(Takes::Output),
    option("-odir --output-directory", |r, v| {
        set(&mut r.output_folder, v.path())
    })
    .takes(Takes::Folder),
    switch("-c --compile", |r| r.goal = r.goal.or_compile()),
    switch("-dc --device-c", |r| {
        (r.goal, r.relocatable) = (r.goal.or_compile(), true)
    }),
    switch("-dw --device-w", |r| {
        (r.goal, r.relocatable) = (r.goal.or_compile(), false)
    }),
    option("-rdc --relocatable-device-code", |r, v| {
        set(&mut r.relocatable, v.boolean()?)
    }),
    option(
        "-static-global-template-stub --static-global-template-stub",
        |r, v| set(&mut r.static_template_stubs, v.boolean()?),
    ),
    option(
        "-device-entity-has-hidden-visibility --device-entity-has-hidden-visibility",
        |r, v| set(&mut r.hidden_device_entities, v.boolean()?),
    ),
    switch("-dlink --device-link", |r| r.goal = Goal::DeviceLink),
    switch("-ptx --ptx", |r| r.gpu_file = Some(GpuFile::Ptx)),
    switch("-cubin --cubin", |r| r.gpu_file = Some(GpuFile::Cubin)),
    switch("-fatbin --fatbin", |r| r.gpu_file = Some(GpuFile::Fatbin)),
    switch("-lib --lib", |r| r.goal = Goal::Archive),
    switch("-shared --shared", |r| r.shared = true),
    switch("-E --preprocess", |r| r.goal = Goal::Preprocess),
    switch("-run --run", |r| r.run = true),
    option("-run-args --run-args", |r, v| {
        set(&mut r.run_arguments, v.flags())
    })
    .takes(Takes::Arguments),
];

const DEPENDENCIES: &[Flag] = &[
    switch("-M --generate-dependencies", |r| {
        r.goal = Goal::Dependencies
    }),
    switch("-MM --generate-nonsystem-dependencies", |r| {
        r.goal = Goal::Dependencies;
        r.dependencies.skip_system_headers = true;
    }),
    switch("-MD --generate-dependencies-with-compile", |r| {
        r.dependencies.as_side_effect = true
    }),
    switch("-MMD --generate-nonsystem-dependencies-with-compile", |r| {
        r.dependencies.as_side_effect = true;
        r.dependencies.skip_system_headers = true;
    }),
    switch("-MP --generate-dependency-targets", |r| {
        r.dependencies.phony_targets = true
    }),
    option("-MF --dependency-output", |r, v| {
        set(&mut r.dependencies.file, v.path())
    })
    .takes(Takes::File),
    option("-MT --dependency-target-name", |r, v| {
        set(&mut r.dependencies.target, v.text)
    })
    .takes(Takes::Target),
];

const SOURCE: &[Flag] = &[
    option("-x --x", |r, v| set(&mut r.language, v.choice(LANGUAGES)?)),
    option("-std --std", |r, v| set(&mut r.standard, v.standard()?)),
    option("-I --include-path", |r, v| {
        add(&mut r.include_folders, v.paths())
    })
    .takes(Takes::Folder),
    option("-isystem --system-include", |r, v| {
        pass_each(r, "-isystem", v.paths())
    })
    .takes(Takes::Folder),
    option("-include --pre-include", |r, v| {
        pass_each(r, "-include", v.paths())
    })
    .takes(Takes::Header),
    option("-D --define-macro", |r, v| {
        add(
            &mut r.common_flags,
            v.definitions().iter().map(|d| words::join("-D", d)),
        )
    }),
    option("-U --undefine-macro", |r, v| pass_each(r, "-U", v.list())),
    option("-ftemplate-depth --ftemplate-depth", pass_limit),
    option(
        "-ftemplate-backtrace-limit --ftemplate-backtrace-limit",
        pass_limit,
    ),
    switch("-w --disable-warnings", |r| {
        r.common_flags.push("-w".into())
    }),
    switch(
        "-Wno-deprecated-declarations --Wno-deprecated-declarations",
        |r| {
            r.common_flags.push("-Wno-deprecated-declarations".into());
        },
    ),
    switch("-noeh --no-exceptions", |r| {
        r.common_flags.push("-fno-exceptions".into())
    }),
    switch("-expt-relaxed-constexpr --expt-relaxed-constexpr", |r| {
        r.relaxed_constexpr = true
    }),
    switch(
        "-extended-lambda --extended-lambda -expt-extended-lambda --expt-extended-lambda",
        |r| {
            r.common_flags.push("-D__CUDACC_EXTENDED_LAMBDA__".into());
        },
    ),
    option("-default-stream --default-stream", |r, v| {
        let is_per_thread = v.one_of(&["legacy", "null", "per-thread"])? == "per-thread";
        add(
            &mut r.common_flags,
            is_per_thread.then_some("-DCUDA_API_PER_THREAD_DEFAULT_STREAM"),
        )
    }),
];

const CODE: &[Flag] = &[
    option("-arch --gpu-architecture", |r, v| {
        v.lower(&mut r.lowest_arch, Gpu::of_arch)
    }),
    option("-gencode --generate-code", |r, v| {
        v.lower(&mut r.lowest_arch, Gpu::of_gencode)
    }),
    option("-code --gpu-code", |r, v| {
        v.lower(&mut r.lowest_code, Gpu::of_code)
    }),
    option("-O --optimize", |r, v| {
        set(&mut r.optimization, v.optimization_level()?)
    })
    .optional(Optional {
        is_value: |next| next.as_bytes().iter().all(u8::is_ascii_digit),
        default: "1",
    }),
    switch("-g --debug", |r| {
        r.options.line_tables = true;
        r.host_flags.push("-g".into());
    }),
    switch("-G --device-debug", |r| {
        (r.options.debug, r.options.line_tables) = (true, true)
    }),
    switch("-lineinfo --generate-line-info", |r| {
        r.options.line_tables = true
    }),
    switch("-res-usage --resource-usage", |r| r.resource_usage = true),
    switch("-pg", |r| r.host_flags.push("-pg".into())),
    switch("-use_fast_math --use_fast_math", |r| {
        r.device_flags.push("-fcuda-approx-transcendentals".into())
    }),
    option("-fmad --fmad", |r, v| {
        set(&mut r.options.contraction, v.choice(CONTRACTIONS)?)
    }),
    option("-m --machine", |_, v| v.one_of(&["64"]).map(drop)),
];

const OTHER_TOOLS: &[Flag] = &[
    option("-ccbin --compiler-bindir", |r, v| {
        set(&mut r.host_compiler, v.path())
    })
    .takes(Takes::File),
    option("-Xcompiler --compiler-options", |r, v| {
        add(&mut r.host_flags, v.flags())
    })
    .takes(Takes::HostArguments),
    option("-Xlinker --linker-options", |r, v| {
        let flags = words::split(v.text.as_bytes());
        add(
            &mut r.operands,
            flags
                .iter()
                .flat_map(|flag| words::list(flag))
                .map(Operand::Linker),
        )
    })
    .takes(Takes::HostArguments),
    option("-Xptxas --ptxas-options", assembler_flags).takes(Takes::Arguments),
    option("-L --library-path", |r, v| {
        add(&mut r.library_folders, v.paths())
    })
    .takes(Takes::Folder),
    option("-l --library", |r, v| {
        add(&mut r.operands, v.list().into_iter().map(Operand::Library))
    }),
    option("-cudart --cudart", |r, v| {
        set(&mut r.without_runtime, v.one_of(LINKAGES)? == "none")
    }),
    switch(
        "-forward-unknown-to-host-compiler --forward-unknown-to-host-compiler",
        |r| {
            r.forward_unknown_to_compiler = true;
        },
    ),
    switch(
        "-forward-unknown-to-host-linker --forward-unknown-to-host-linker",
        |r| r.forward_unknown_to_linker = true,
    ),
    switch("-forward-unknown-opts --forward-unknown-opts", |r| {
        r.forward_unknown_to_compiler = true
    }),
];

/// These tune a GPU or nvcc itself, or ask for what kcc always does. Their values are checked all
/// the same.
const IGNORED: &[Flag] = &[
    ignored_switch("-m64 --m64"),
    ignored_switch("-link --link"),
    ignored_switch("-nodlink --no-device-link"),
    ignored_switch("-restrict --restrict"),
    ignored_switch("-dlto --dlink-time-opt -lto --lto"),
    ignored_switch("-extra-device-vectorization --extra-device-vectorization"),
    ignored_switch("-keep-device-functions --keep-device-functions"),
    ignored_switch("-src-in-ptx --source-in-ptx"),
    ignored_switch("-no-compress --no-compress"),
    ignored_switch("-allow-unsupported-compiler --allow-unsupported-compiler"),
    ignored_switch("-noprof --dont-use-profile"),
    ignored_switch("-objtemp --objdir-as-tempdir"),
    ignored_switch("-err-no --display-error-number -no-err-no --no-display-error-number"),
    ignored_switch("-Wno-deprecated-gpu-targets --Wno-deprecated-gpu-targets"),
    ignored_switch("-Wreorder --Wreorder"),
    ignored_switch("-Wdefault-stream-launch --Wdefault-stream-launch"),
    ignored_switch("-Wext-lambda-captures-this --Wext-lambda-captures-this"),
    ignored_switch("-Wmissing-launch-bounds --Wmissing-launch-bounds"),
    ignored_switch("-nohdinitlist --no-host-device-initializer-list"),
    ignored_switch("-nohdmoveforward --no-host-device-move-forward"),
    ignored_switch("-gen-opt-lto --gen-opt-lto -reloc-ptx --relocatable-ptx"),
    ignored_switch("-jobserver --jobserver -skip-ptx-semantics-check --skip-ptx-semantics-check"),
    option(
        "-time --time -fdevice-time-trace --fdevice-time-trace",
        ignore_text,
    )
    .takes(Takes::Target),
    option("-frandom-seed --frandom-seed", ignore_text),
    option(
        "-split-compile-extended --split-compile-extended -jtd --jump-table-density",
        ignore_number,
    ),
    option(
        "-brief-diag --brief-diagnostics -device-stack-protector --device-stack-protector",
        ignore_boolean,
    ),
    // Clang's warnings are not nvcc's, so a build that is clean there must not fail here.
    option("-Werror --Werror", ignore_text).optional(Optional {
        is_value: |next| !next.as_bytes().starts_with(b"-"),
        default: "all-warnings",
    }),
    option(
        "-diag-suppress --diag-suppress -diag-warn --diag-warn -diag-error --diag-error",
        ignore_text,
    ),
    option("-maxrregcount --maxrregcount", ignore_number),
    option("-t --threads", ignore_number),
    option("-split-compile --split-compile", ignore_number),
    option("-ftz --ftz", ignore_boolean),
    option("-prec-div --prec-div", ignore_boolean),
    option("-prec-sqrt --prec-sqrt", ignore_boolean),
    option("-cudadevrt --cudadevrt", |_, v| {
        v.one_of(LINKAGES).map(drop)
    }),
    option("-dopt --dopt", |_, v| v.one_of(&["on"]).map(drop)),
    option("-Ofc --Ofast-compile", |_, v| {
        v.one_of(&["0", "min", "mid", "max"]).map(drop)
    }),
    option("-opt-info --optimization-info", |_, v| {
        v.each_one_of(&["inline"])
    }),
    option("-compress-mode --compress-mode", |_, v| {
        v.one_of(COMPRESSION_MODES).map(drop)
    }),
    option("-ldir --libdevice-directory", ignore_text).takes(Takes::Folder),
    option("-target-dir --target-directory", ignore_text).takes(Takes::Folder),
    option(
        "-Xnvlink --nvlink-options -Xfatbin --fatbin-options -Xarchive --archive-options",
        ignore_text,
    )
    .takes(Takes::Arguments),
    option("-Xcudafe -Xcicc", ignore_text).takes(Takes::Arguments),
];

const REFUSED: &[Flag] = &[
    flag(
        "-optix-ir --optix-ir -ltoir --ltoir",
        Action::Refused("kcc makes no code for GPUs"),
    ),
    flag(
        "-cuda --cuda",
        Action::Refused("kcc does not translate CUDA to C++"),
    ),
    flag(
        "--exec",
        Action::Refused("it must be the first argument, and a command must follow"),
    ),
    flag(
        "-dryrun --dryrun -clean --clean-targets",
        Action::Refused("kcc's steps depend on each other's results; -v shows them"),
    ),
    flag(
        "-r --relocatable-link -e --entries -ewp --extensible-whole-program -hls --gen-host-linker-script -aug-hls --augment-host-linker-script",
        Action::Refused("kcc links device code in its own way"),
    ),
    flag(
        "-arbin --archiver-binary",
        Action::Refused("kcc runs the ar on the path"),
    ),
    flag(
        "-fdevice-syntax-only --fdevice-syntax-only",
        Action::Refused("kcc always compiles both sides"),
    ),
    flag(
        "-no-align-double --no-align-double",
        Action::Refused("kcc makes 64-bit code"),
    ),
    flag("-m32", Action::Refused("kcc makes 64-bit code")),
];

const WIDTHS: &[(&str, Simd)] = &[
    ("off", Simd::Off),
    ("128", Simd::Bits128),
    ("256", Simd::Bits256),
    ("512", Simd::Bits512),
];
const LANGUAGES: &[(&str, Language)] = &[
    ("cu", Language::Cuda),
    ("c++", Language::Cxx),
    ("c", Language::C),
];
const CONTRACTIONS: &[(&str, Contraction)] = &[
    ("true", Contraction::Allowed),
    ("false", Contraction::Forbidden),
];
const LINKAGES: &[&str] = &["static", "shared", "none"];
const COMPRESSION_MODES: &[&str] = &["default", "size", "speed", "balance", "none"];

const fn flag(names: &'static str, action: Action) -> Flag {
    Flag {
        names,
        action,
        takes: Takes::Text,
        optional: None,
    }
}

const fn switch(names: &'static str, apply: fn(&mut Request)) -> Flag {
    flag(names, Action::Switch(apply))
}

const fn ignored_switch(names: &'static str) -> Flag {
    switch(names, |_| {})
}

const fn option(names: &'static str, apply: fn(&mut Request, Value) -> Result<()>) -> Flag {
    flag(names, Action::Value(apply))
}

impl Flag {
    const fn takes(self, takes: Takes) -> Flag {
        Flag { takes, ..self }
    }

    const fn optional(self, optional: Optional) -> Flag {
        Flag {
            optional: Some(optional),
            ..self
        }
    }
}

fn set<T>(field: &mut T, value: impl Into<T>) -> Result<()> {
    *field = value.into();
    Ok(())
}

fn add<T>(list: &mut Vec<T>, items: impl IntoIterator<Item: Into<T>>) -> Result<()> {
    list.extend(items.into_iter().map(Into::into));
    Ok(())
}

/// Passes `flag` to every compilation, once for each of `items`.
fn pass_each(request: &mut Request, flag: &str, items: Vec<impl AsRef<OsStr>>) -> Result<()> {
    add(
        &mut request.common_flags,
        items.iter().flat_map(|item| [flag.as_ref(), item.as_ref()]),
    )
}

/// Passes a numeric limit on to every compilation, under the flag's short name.
fn pass_limit(request: &mut Request, value: Value) -> Result<()> {
    add(
        &mut request.common_flags,
        [format!(
            "-{}={}",
            value.flag.trim_start_matches('-'),
            value.number()?
        )],
    )
}

/// Of the flags for NVIDIA's assembler, only `--fmad false` changes results.
fn assembler_flags(request: &mut Request, value: Value) -> Result<()> {
    let text = value.string();
    let parts: Vec<_> = text.split([' ', ',', '=']).collect();
    if parts
        .windows(2)
        .any(|pair| matches!(pair, ["-fmad" | "--fmad", "false"]))
    {
        request.options.contraction = Contraction::Forbidden;
    }
    request.resource_usage |= parts.iter().any(|part| matches!(*part, "-v" | "--verbose"));
    Ok(())
}

fn ignore_text(_: &mut Request, _: Value) -> Result<()> {
    Ok(())
}

fn ignore_number(_: &mut Request, value: Value) -> Result<()> {
    value.number().map(drop)
}

fn ignore_boolean(_: &mut Request, value: Value) -> Result<()> {
    value.boolean().map(drop)
}

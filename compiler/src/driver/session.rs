//! What the steps of one run share. Each part is made on first use, so that compiling device IR
//! needs none of them.

use super::cccl;
use super::clang::Clang;
use super::files::{self, Temporary, cannot};
use super::leftovers::leftovers;
use super::request::Request;
use super::toolkit::Toolkit;
use super::words;
use crate::{Error, Result};
use kcc_codegen::{Compiled, Options, PassTime, Source};
use std::cmp::Reverse;
use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

pub(super) struct Session<'a> {
    pub(super) request: &'a Request,
    toolkit: OnceLock<Result<Toolkit>>,
    clang: OnceLock<Result<Clang>>,
    cccl: OnceLock<Result<Option<PathBuf>>>,
    scratch: OnceLock<Result<Temporary>>,
    scratch_files: AtomicU32,
}

impl Session<'_> {
    pub(super) fn new(request: &Request) -> Session<'_> {
        let (toolkit, clang, cccl, scratch, scratch_files) = Default::default();
        Session {
            request,
            toolkit,
            clang,
            cccl,
            scratch,
            scratch_files,
        }
    }

    pub(super) fn toolkit(&self) -> Result<&Toolkit> {
        self.toolkit
            .get_or_init(Toolkit::unpacked)
            .as_ref()
            .map_err(Error::clone)
    }

    pub(super) fn clang(&self) -> Result<&Clang> {
        self.clang
            .get_or_init(Clang::find)
            .as_ref()
            .map_err(Error::clone)
    }

    pub(super) fn cccl(&self) -> Result<Option<&Path>> {
        let found = self.cccl.get_or_init(cccl::find).as_ref();
        found.map(Option::as_deref).map_err(Error::clone)
    }

    /// A new name for an intermediate file, which ends in `name`.
    pub(super) fn scratch(&self, name: &str) -> Result<PathBuf> {
        let folder = self.scratch.get_or_init(|| {
            let parent = env::temp_dir();
            Temporary::folder(&parent).map_err(cannot("make a temporary folder in", &parent))
        });
        let number = self.scratch_files.fetch_add(1, Ordering::Relaxed);
        Ok(folder
            .as_ref()
            .map_err(Error::clone)?
            .path()
            .join(format!("{number}-{name}")))
    }

    pub(super) fn scratch_file(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.scratch(name)?;
        files::store(&path, bytes)?;
        Ok(path)
    }

    /// The GNU name of the target, such as `aarch64-linux-gnu`, unless it is this machine.
    pub(super) fn cross_target(&self) -> Option<String> {
        let architecture = self.request.options.target.as_ref()?.split('-').next()?;
        (architecture != env::consts::ARCH).then(|| format!("{architecture}-linux-gnu"))
    }

    /// A program of GCC or binutils for the target.
    pub(super) fn gnu_tool(&self, name: &str) -> Command {
        Command::new(
            self.cross_target()
                .map_or_else(|| name.into(), |target| format!("{target}-{name}")),
        )
    }

    pub(super) fn run(&self, command: &mut Command) -> Result<()> {
        let status = self.wait_for(command)?;
        let failure = || {
            Error::new(format!(
                "{} failed ({status})",
                command.get_program().display()
            ))
        };
        status.success().then_some(()).ok_or_else(failure)
    }

    fn wait_for(&self, command: &mut Command) -> Result<ExitStatus> {
        if self.request.verbose {
            let line: Vec<_> = [command.get_program()]
                .into_iter()
                .chain(command.get_args())
                .map(words::quote)
                .collect();
            files::report(format!("#$ {}\n", line.join(" ")));
        }
        let program = PathBuf::from(command.get_program());
        let mut child = {
            let mut leftovers = leftovers();
            let child = command
                .stdin(Stdio::null())
                .spawn()
                .map_err(cannot("run", &program))?;
            leftovers.children.push(child.id());
            child
        };
        let status = child.wait();
        leftovers().children.retain(|&id| id != child.id());
        status.map_err(cannot("wait for", &program))
    }

    /// Links and compiles device IR, and prints the remarks and dumps that were asked for.
    pub(super) fn compile(&self, sources: &[Source], options: &Options) -> Result<Compiled> {
        let options = Options {
            emit: self.request.emit.unwrap_or_default(),
            threads: std::thread::available_parallelism().ok(),
            ..options.clone()
        };
        let as_ptx: Vec<_>;
        let mut sources = sources;
        if self.request.through_ptx {
            as_ptx =
                (sources.iter().map(|source| self.through_ptx(source))).collect::<Result<_>>()?;
            sources = &as_ptx;
        }
        let compiled =
            kcc_codegen::compile(sources, &options).map_err(super::quote::with_line_from_file)?;
        files::report(&compiled.dumps);
        for remark in &compiled.remarks {
            if remark.is_warning() && self.request.deny_fallback {
                return Err(Error::new(remark.to_string()));
            } else if remark.is_warning() {
                files::report(format!("kcc: warning: {remark}\n"));
            } else if self.request.remarks {
                files::report(format!("{remark}\n"));
            }
        }
        if self.request.resource_usage {
            files::report(super::resource_usage::describe(
                &compiled.kernels,
                &self.request.options,
            ));
        }
        if self.request.time_passes {
            files::report(time_table(compiled.times.clone()));
        }
        Ok(compiled)
    }
}

/// What `--time-passes` prints: the slowest pass first.
fn time_table(mut times: Vec<PassTime>) -> String {
    times.sort_by_key(|pass| Reverse(pass.time));
    let row =
        |pass: &PassTime| format!("{:9.2} ms  {}\n", pass.time.as_secs_f64() * 1e3, pass.name);
    times.iter().map(row).collect()
}

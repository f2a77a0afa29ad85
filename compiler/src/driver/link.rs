//! Links programs and libraries with the system's tools.

use super::clang::{Clang, find_program};
use super::request::Operand;
use super::session::Session;
use super::toolkit::{IMAGE_SOURCE, LIBRARIES_THAT_COMPILE, REPLACED_LIBRARIES, RUNTIME};
use super::words::join;
use super::{files, gcc_flags, libraries, note};
use crate::{Error, Result};
use kcc_codegen::target::{Arch, Target};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::process::Command;

/// What the runtime needs. From glibc 2.34 on, only the last is a library of its own.
const SYSTEM_LIBRARIES: [&str; 4] = ["-lrt", "-lpthread", "-ldl", "-lm"];

impl Session<'_> {
    /// The flags that link the runtime. We carry it for this machine only; for another, it is the
    /// user's to provide.
    pub(super) fn runtime_flags(&self) -> Result<Vec<OsString>> {
        let mut flags = self.toolkit_folder_flags()?;
        flags.push(format!("-l{RUNTIME}").into());
        flags.extend(SYSTEM_LIBRARIES.map(OsString::from));
        Ok(flags)
    }

    /// The `-L` flags for the runtime and the math libraries.
    pub(super) fn toolkit_folder_flags(&self) -> Result<Vec<OsString>> {
        if self.cross_target().is_some() {
            return Ok(Vec::new());
        }
        let folders = [self.toolkit()?.lib()]
            .into_iter()
            .chain(libraries::folder());
        Ok(folders.map(|folder| join("-L", folder)).collect())
    }

    /// `operands` has objects in the place of sources. Returns the program or the shared library.
    pub(super) fn link(&self, operands: &[Operand]) -> Result<Vec<u8>> {
        let request = self.request;
        let output = self.scratch("linked")?;
        let mut linker = self.linker();
        let host_flags = request
            .host_flags
            .iter()
            .filter(|flag| !gcc_flags::is_only_for_gcc(flag))
            .filter(|flag| !flag.as_bytes().starts_with(b"-fclang-abi-compat="));
        linker.args(host_flags).arg("-o").arg(&output);
        linker.arg("-Wl,--gc-sections");
        if request.shared {
            linker.arg("-shared");
        }
        linker.args(
            request
                .library_folders
                .iter()
                .map(|folder| join("-L", folder)),
        );
        // As under nvcc, libraries may come in any order. Not every linker lets groups nest.
        let is_grouped = !request
            .flags_for_other_tools()
            .any(|flag| starts_group(flag));
        linker.args(is_grouped.then_some("-Wl,--start-group"));
        for operand in operands {
            match operand {
                Operand::File(path) => linker.arg(path),
                Operand::Library(name)
                    if REPLACED_LIBRARIES.iter().any(|replaced| name == replaced) =>
                {
                    continue;
                }
                Operand::Library(name) => linker.arg(self.library_argument(name)?),
                Operand::Linker(flag) => linker.arg("-Xlinker").arg(flag),
                Operand::Forwarded(flag) => linker.arg(flag),
            };
        }
        linker.args(is_grouped.then_some("-Wl,--end-group"));
        let wants_runtime = |operand: &Operand| matches!(operand, Operand::Library(name) if name == "cudart" || name == "cudart_static");
        if !request.without_runtime || operands.iter().any(wants_runtime) {
            if request.shared {
                linker.args(self.foreign_image()?);
            }
            linker.args(self.runtime_flags()?);
        }
        linker.args(self.compiler_note(operands)?);
        if request.options.check {
            // The checker must be there to report the objects that were compiled without it.
            linker.arg("-Wl,-u,kcc_runtime_copy");
            linker.arg(self.scratch_file("checked.o", note::demanding_checks(self.arch()?)?)?);
        }
        self.run(&mut linker).map_err(|error| match self.cross_target() {
            Some(target) if self.find_archive(RUNTIME.as_ref()).is_none() => Error::new(format!(
                "linking failed: give -L the folder of a lib{RUNTIME}.a that was built for {target}"
            )),
            _ => error,
        })?;
        files::load(&output)
    }

    fn arch(&self) -> Result<Arch> {
        Ok(Target::new(&self.request.options)?.arch)
    }

    /// What the linker gets for `-l name`. A math library becomes our archive, so that the program
    /// needs no file of ours to run, unless the user has their own outside a CUDA toolkit.
    fn library_argument(&self, name: &OsStr) -> Result<OsString> {
        let is_in_toolkit = |path: &PathBuf| path.with_file_name("libcudart_static.a").exists();
        let has_own = || {
            self.find_library(name)
                .is_some_and(|it| !is_in_toolkit(&it))
        };
        match libraries::named(name) {
            Some(library) if self.cross_target().is_none() && !has_own() => {
                Ok(libraries::archive(library)?.into())
            }
            _ => Ok(join("-l", name)),
        }
    }

    /// A program that may load modules gets an object with a note, which names this kcc as their
    /// compiler. So it runs without kcc on the path.
    fn compiler_note(&self, operands: &[Operand]) -> Result<Option<PathBuf>> {
        let loads_modules = operands.iter().any(|operand| {
            matches!(operand, Operand::Library(name) if LIBRARIES_THAT_COMPILE.iter().any(|it| name == it))
        });
        if !loads_modules || self.cross_target().is_some() {
            return Ok(None);
        }
        let object = note::naming_compiler(&files::own_path()?, self.arch()?)?;
        self.scratch_file("compiler.o", object).map(Some)
    }

    /// A shared library embeds an image of the runtime, which lets it be unloaded (see the
    /// runtime's `sharing.rs`). Our own archive has an object for that. This makes one from the
    /// archive that the user has built for another machine.
    fn foreign_image(&self) -> Result<Option<PathBuf>> {
        let archive = self
            .cross_target()
            .and_then(|_| self.find_archive(RUNTIME.as_ref()));
        let Some(archive) = archive else {
            return Ok(None);
        };
        let image = self.scratch("image.so")?;
        let mut linker = self.linker();
        linker.args(["-shared", "-o"]).arg(&image);
        linker.arg("-Wl,-u,kcc_runtime_copy,--exclude-libs,ALL,--gc-sections,--strip-debug,-z,now");
        // An image must not have an image of its own, as `image.S` would give it.
        linker.arg("-Wl,--defsym,_IO_stdin_used=0");
        self.run(linker.arg(archive).args(SYSTEM_LIBRARIES))?;

        // The assembler takes any byte of a path as an octal escape.
        let bytes = image.as_os_str().as_bytes().iter();
        let path: String = bytes.map(|byte| format!("\\{byte:03o}")).collect();
        let source = self.scratch_file("image.S", IMAGE_SOURCE)?;
        let object = self.scratch("image.o")?;
        let mut assembler = self.linker();
        assembler
            .arg(format!("-DIMAGE=\"{path}\""))
            .arg("-c")
            .arg(source);
        self.run(assembler.arg("-o").arg(&object))?;
        Ok(Some(object))
    }

    /// A compiler that links C++ if there is one, since any object may hold some.
    fn linker(&self) -> Command {
        // Only clang knows the libraries that its code calls for these. Its OpenMP library goes
        // first, and so serves all calls.
        let request = self.request;
        let wants_openmp = request.has_link_flag("-fopenmp")
            || request.operands.contains(&Operand::Library("gomp".into()));
        let has_openmp = wants_openmp && self.clang_has_openmp();
        let needs_clang = has_openmp
            || ["-flto", "-stdlib"]
                .iter()
                .any(|flag| request.has_link_flag(flag))
            || request.has_link_flag("-fsanitize")
                && self.clang().is_ok_and(Clang::has_runtime_libraries);
        let installed = |name| {
            Some(self.gnu_tool(name)).filter(|tool| find_program(tool.get_program()).is_some())
        };
        let clang = || {
            let mut clang = self.bare_clang().ok()?;
            clang
                .args(["--driver-mode=g++", "-Wno-unused-command-line-argument"])
                .args(["-fopenmp", "-lomp"].into_iter().filter(|_| has_openmp));
            Some(clang)
        };
        let preferred = if needs_clang { clang() } else { None };
        let found = preferred
            .or_else(|| self.named_host_compiler())
            .or_else(|| installed("c++"))
            .or_else(|| installed("g++"));
        found
            .or_else(|| installed("cc"))
            .or_else(clang)
            .unwrap_or_else(|| self.gnu_tool("gcc"))
    }

    pub(super) fn archive(&self, objects: &[PathBuf]) -> Result<Vec<u8>> {
        let output = self.scratch("library.a")?;
        self.run(self.gnu_tool("ar").arg("qcsD").arg(&output).args(objects))?;
        files::load(&output)
    }

    /// The files among `operands`, and the archives in the user's folders that they name.
    pub(super) fn binaries(&self, operands: &[Operand]) -> Vec<PathBuf> {
        let binary = |operand: &Operand| match operand {
            Operand::File(path) => Some(path.clone()),
            Operand::Library(name)
                if REPLACED_LIBRARIES.iter().any(|replaced| name == replaced) =>
            {
                None
            }
            Operand::Library(name) => self.find_archive(name),
            Operand::Linker(_) | Operand::Forwarded(_) => None,
        };
        operands.iter().filter_map(binary).collect()
    }

    /// The archive that `-l name` picks, unless it picks a shared library.
    fn find_archive(&self, name: &OsStr) -> Option<PathBuf> {
        self.find_library(name)
            .filter(|path| path.extension() == Some("a".as_ref()))
    }

    /// The library in the user's folders that `-l name` picks.
    pub(super) fn find_library(&self, name: &OsStr) -> Option<PathBuf> {
        let folders = self.request.library_folders.iter();
        if let Some(file_name) = name.as_bytes().strip_prefix(b":") {
            return folders
                .map(|folder| folder.join(OsStr::from_bytes(file_name)))
                .find(|path| path.is_file());
        }
        let mut candidates = folders.flat_map(|folder| {
            ["so", "a"].map(|kind| folder.join(join("lib", name)).with_added_extension(kind))
        });
        candidates.find(|path| path.is_file())
    }
}

fn starts_group(flag: &OsStr) -> bool {
    let mut parts = flag.as_bytes().split(|&byte| byte == b',');
    parts.any(|part| matches!(part, b"--start-group" | b"-start-group" | b"-("))
}

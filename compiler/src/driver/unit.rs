//! Compiles one input to one object.

use super::binding::Bindings;
use super::clang::Side;
use super::input::{Input, Kind};
use super::request::{Goal, Language};
use super::session::{Job, Session};
use super::{depend, files, relocatable};
use crate::options::Options;
use crate::{Result, front, ir};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// How host code names its device code, as `kcc/registration.h` has it.
pub(super) const MODULE_SYMBOL: &str = "__kcc_module";

#[derive(Default)]
pub(super) struct Unit {
    /// In the scratch folder, unless the input was an object.
    pub(super) object: PathBuf,
    pub(super) kernels: Vec<ir::Kernel>,
    /// The files that were read, if a rule for make was asked for.
    pub(super) prerequisites: Vec<PathBuf>,
    /// What clang made of the device side.
    pub(super) device_ir: Option<Vec<u8>>,
}

/// A compiler at work on a source file.
pub(super) struct Compilation {
    job: Job,
    output: PathBuf,
    rule: Option<PathBuf>,
}

impl Compilation {
    /// Returns the output's path.
    pub(super) fn finish(self, prerequisites: &mut Vec<PathBuf>) -> Result<PathBuf> {
        self.job.finish()?;
        if let Some(rule) = self.rule {
            prerequisites.extend(depend::prerequisites(&files::load(&rule)?));
        }
        Ok(self.output)
    }
}

impl Session<'_> {
    pub(super) fn unit(&self, input: &Input) -> Result<Unit> {
        let mut unit = Unit::default();
        unit.object = match input.kind {
            Kind::Source(Language::Cuda) => return self.cuda_unit(&input.path),
            Kind::DeviceIr(_) => return self.device_unit(&Vec::from_iter(input.device_ir())),
            Kind::Source(language) => self
                .compilation(self.host_compiler(language)?, &input.path, &["-c"])?
                .finish(&mut unit.prerequisites)?,
            Kind::HostIr | Kind::Assembly => {
                let object = self.scratch("host.o")?;
                let mut clang = self.bare_clang()?;
                clang.args(self.host_flags()).args(["-Wno-override-module", "-Wno-unused-command-line-argument", "-c"]);
                self.run(clang.arg(&input.path).arg("-o").arg(&object))?;
                object
            }
            Kind::Binary => input.path.clone(),
        };
        Ok(unit)
    }

    /// Device IR becomes an object that exports its kernels.
    pub(super) fn device_unit(&self, sources: &[front::Source]) -> Result<Unit> {
        let compiled = self.compile(sources, &self.request.options)?;
        Ok(Unit {
            object: self.scratch_file("device.o", compiled.bytes)?,
            kernels: compiled.kernels,
            ..Unit::default()
        })
    }

    /// The device side of a CUDA file, as IR.
    pub(super) fn device_side(&self, source: &Path, prerequisites: &mut Vec<PathBuf>) -> Result<front::Source> {
        let compilation = self.compilation(self.cuda_compiler(Side::Device)?, source, &["-S", "-emit-llvm"])?;
        Ok(front::Source { name: ir_name(source), bytes: files::load(&compilation.finish(prerequisites)?)? })
    }

    fn cuda_unit(&self, source: &Path) -> Result<Unit> {
        let mut unit = Unit::default();
        let host = self.compilation(self.cuda_compiler(Side::Host)?, source, &["-c"])?;
        let mut clang = self.cuda_compiler(Side::Device)?;
        clang.stderr(Stdio::piped());
        let device = self.compilation(clang, source, &["-S", "-emit-llvm"])?;
        // Both sides find most errors, so the device's are shown only if the host has none.
        let mut host_object = host.finish(&mut unit.prerequisites)?;
        let ir = files::load(&device.finish(&mut unit.prerequisites)?)?;
        let text = String::from_utf8_lossy(&ir);

        let suffix = self.request.relocatable.then(|| relocatable::suffix(&ir, self.request.output.as_deref()));
        let bindings = Bindings::new(&text, suffix.as_deref());
        if !bindings.is_empty() {
            host_object = self.bound_host_side(source, &bindings)?;
        }
        unit.object = match suffix {
            Some(suffix) => self.carry_device_ir(&host_object, ir_name(source), &suffix, &bindings, &text)?,
            None => {
                let options = Options {
                    module_symbol: Some(MODULE_SYMBOL.into()),
                    export_kernels: self.request.header.is_some(),
                    ..self.request.options.clone()
                };
                let compiled = self.compile(&[front::Source { name: ir_name(source), bytes: ir.clone() }], &options)?;
                unit.kernels = compiled.kernels;
                self.merge(&host_object, &self.scratch_file("device.o", compiled.bytes)?, &bindings)?
            }
        };
        unit.device_ir = Some(ir);
        Ok(unit)
    }

    fn bound_host_side(&self, source: &Path, bindings: &Bindings) -> Result<PathBuf> {
        let compilation = self.compilation(self.cuda_compiler(Side::Host)?, source, &["-S", "-w"])?;
        let assembly = files::load(&compilation.finish(&mut Vec::new())?)?;
        let assembly = self.scratch_file("host.s", bindings.edit_host(&String::from_utf8_lossy(&assembly)))?;
        let object = self.scratch("host.o")?;
        self.run(self.bare_clang()?.arg("-c").arg(assembly).arg("-o").arg(&object))?;
        Ok(object)
    }

    /// Joins both sides. The symbols between them become local, so every file can use the same names.
    fn merge(&self, host: &Path, device: &Path, bindings: &Bindings) -> Result<PathBuf> {
        let managed: Vec<_> = bindings.managed_symbols().collect();
        if !managed.is_empty() {
            self.edit_symbols(device, "--globalize-symbol", &managed)?;
        }
        let object = self.scratch("unit.o")?;
        self.run(self.gnu_tool("ld").arg("-r").args([device, host]).arg("-o").arg(&object))?;
        self.edit_symbols(&object, "--localize-symbol", &[managed, vec![MODULE_SYMBOL.into()]].concat())?;
        Ok(object)
    }

    pub(super) fn edit_symbols(&self, object: &Path, edit: &str, symbols: &[String]) -> Result<()> {
        self.run(self.gnu_tool("objcopy").args(symbols.iter().map(|symbol| format!("{edit}={symbol}"))).arg(object))
    }

    /// Starts `compiler`, with flags that say what to make of `source`.
    pub(super) fn compilation(&self, mut compiler: Command, source: &Path, goal: &[&str]) -> Result<Compilation> {
        let dependencies = &self.request.dependencies;
        let output = self.scratch(&source.file_stem().unwrap_or_default().to_string_lossy())?.with_added_extension("o");
        let wants_rule = dependencies.as_side_effect || self.request.goal == Goal::Dependencies;
        let rule = wants_rule.then(|| output.with_extension("d"));
        if let Some(rule) = &rule {
            compiler.args([if dependencies.skip_system_headers { "-MMD" } else { "-MD" }, "-MT", "x", "-MF"]).arg(rule);
        }
        Ok(Compilation { job: self.start(compiler.args(goal).arg(source).arg("-o").arg(&output))?, output, rule })
    }
}

/// What messages call the device side, which is also the file that `--keep` writes.
pub(super) fn ir_name(source: &Path) -> String {
    format!("{}.device.ll", source.file_stem().unwrap_or_default().display())
}

//! Compiles one input to one object.

use super::binding::{self, Bindings};
use super::clang::Side;
use super::input::{Input, Kind};
use super::request::{Goal, Language};
use super::session::Session;
use super::{depend, files, relocatable};
use crate::options::Options;
use crate::pipeline::Compiled;
use crate::{Result, front, ir};
use std::fs::File;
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

impl Session<'_> {
    pub(super) fn unit(&self, input: &Input) -> Result<Unit> {
        let mut unit = Unit::default();
        unit.object = match input.kind {
            Kind::Source(Language::Cuda) => return self.cuda_unit(&input.path),
            Kind::DeviceIr(_) => return self.device_unit(&Vec::from_iter(input.device_ir())),
            Kind::Source(language) => {
                self.translate(self.host_compiler(language)?, &input.path, &["-c"], &mut unit.prerequisites)?
            }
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
    pub(super) fn device_side(
        &self,
        source: &Path,
        messages: Stdio,
        prerequisites: &mut Vec<PathBuf>,
    ) -> Result<front::Source> {
        let mut clang = self.cuda_compiler(Side::Device, source)?;
        clang.stderr(messages);
        let ir = self.translate(clang, source, &["-S", "-emit-llvm"], prerequisites)?;
        Ok(front::Source { name: ir_name(source), bytes: files::load(&ir)? })
    }

    fn cuda_unit(&self, source: &Path) -> Result<Unit> {
        let mut unit = Unit::default();
        if self.request.has_host_flag("-fopenmp")
            && String::from_utf8_lossy(&files::load(source)?).contains("pragma omp")
            && self.clang().is_ok()
            && !self.clang_has_openmp()
        {
            let advice = "OpenMP regions will have one thread until clang's libomp is installed";
            files::report(format!("{}: warning: {advice}\n", source.display()));
        }
        let mut of_host = Vec::new();
        let log = self.scratch("messages")?;
        let messages = File::create(&log).map_err(files::cannot("write", &log))?;
        let (host, device) = std::thread::scope(|scope| {
            let host =
                scope.spawn(|| self.translate(self.cuda_compiler(Side::Host, source)?, source, &["-c"], &mut of_host));
            let device = self.device_side(source, messages.into(), &mut unit.prerequisites).and_then(|ir| {
                let compiled = (!self.request.relocatable).then(|| self.compile_for_host(&ir)).transpose()?;
                Ok((ir, compiled))
            });
            (host.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), device)
        });
        // Both sides find most errors, so the device's are shown only if the host has none.
        let mut host = host?;
        files::report(files::load(&log)?);
        let (ir, compiled) = device?;
        unit.prerequisites.append(&mut of_host);

        let text = String::from_utf8_lossy(&ir.bytes);
        let suffix = relocatable::suffix(&ir.bytes, self.request.output.as_deref());
        let bindings = Bindings::new(&text, self.request.relocatable.then_some(&suffix));
        if !bindings.is_empty() {
            host = self.bound_host_side(source, &bindings)?;
        }
        let mut object = files::load(&host)?;
        if binding::register_first(&mut object).is_some() {
            files::store(&host, object)?;
        }
        unit.object = match compiled {
            Some(compiled) => {
                unit.kernels = compiled.kernels;
                self.merge(&host, &self.scratch_file("device.o", compiled.bytes)?, &bindings)?
            }
            None => self.carry_device_ir(&host, ir.name, &suffix, &bindings, &text)?,
        };
        unit.device_ir = Some(ir.bytes);
        Ok(unit)
    }

    fn compile_for_host(&self, ir: &front::Source) -> Result<Compiled> {
        let options = Options {
            module_symbol: Some(MODULE_SYMBOL.into()),
            export_kernels: self.request.header.is_some(),
            ..self.request.options.clone()
        };
        self.compile(std::slice::from_ref(ir), &options)
    }

    fn bound_host_side(&self, source: &Path, bindings: &Bindings) -> Result<PathBuf> {
        let assembly =
            self.translate(self.cuda_compiler(Side::Host, source)?, source, &["-S", "-w"], &mut Vec::new())?;
        let assembly = files::load(&assembly)?;
        let assembly = self.scratch_file("host.s", bindings.edit_host(&String::from_utf8_lossy(&assembly)))?;
        let object = self.scratch("host.o")?;
        self.run(self.bare_clang()?.arg("-c").arg(assembly).arg("-o").arg(&object))?;
        self.edit_symbols(&object, "--redefine-sym", &bindings.redirections())?;
        Ok(object)
    }

    /// Joins both sides. The symbols between them become local, so every file can use the same names.
    fn merge(&self, host: &Path, device: &Path, bindings: &Bindings) -> Result<PathBuf> {
        let managed: Vec<_> = bindings.managed_symbols().collect();
        self.edit_symbols(device, "--globalize-symbol", &managed)?;
        let object = self.scratch("unit.o")?;
        self.run(self.gnu_tool("ld").arg("-r").args([device, host]).arg("-o").arg(&object))?;
        self.edit_symbols(&object, "--localize-symbol", &[managed, vec![MODULE_SYMBOL.into()]].concat())?;
        Ok(object)
    }

    pub(super) fn edit_symbols(&self, object: &Path, edit: &str, symbols: &[String]) -> Result<()> {
        if symbols.is_empty() {
            return Ok(());
        }
        self.run(self.gnu_tool("objcopy").args(symbols.iter().map(|symbol| format!("{edit}={symbol}"))).arg(object))
    }

    /// Runs `compiler`, with flags that say what to make of `source`. Returns the output's path.
    pub(super) fn translate(
        &self,
        mut compiler: Command,
        source: &Path,
        goal: &[&str],
        prerequisites: &mut Vec<PathBuf>,
    ) -> Result<PathBuf> {
        let dependencies = &self.request.dependencies;
        let output = self.scratch(&source.file_stem().unwrap_or_default().to_string_lossy())?.with_added_extension("o");
        let wants_rule = dependencies.as_side_effect || self.request.goal == Goal::Dependencies;
        let rule = wants_rule.then(|| output.with_extension("d"));
        if let Some(rule) = &rule {
            compiler.args([if dependencies.skip_system_headers { "-MMD" } else { "-MD" }, "-MT", "x", "-MF"]).arg(rule);
        }
        self.run(compiler.args(goal).arg(source).arg("-o").arg(&output))?;
        if let Some(rule) = rule {
            // A rule that named files in the cache would break the build once that is cleaned.
            let cache = &self.toolkit()?.root;
            prerequisites.push(source.into());
            prerequisites.extend(depend::prerequisites(&files::load(&rule)?).filter(|path| !path.starts_with(cache)));
        }
        Ok(output)
    }
}

/// What messages call the device side, which is also the file that `--keep` writes.
pub(super) fn ir_name(source: &Path) -> String {
    format!("{}.device.ll", source.file_stem().unwrap_or_default().display())
}

//! Reads the command line: nvcc's, with a few flags of our own.
//!
//! A value follows its flag as the next word or after `=`, and may be joined to a flag of one letter.

use super::request::{Goal, Language, Operand, Request};
use super::words;
use crate::options::Simd;
use crate::pipeline::{self, Emit};
use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

/// What is wrong with the command line.
type Result<T> = std::result::Result<T, String>;

/// Flags without a value that tune a GPU or nvcc itself, or that ask for what kcc always does.
const IGNORED_SWITCHES: &str = "-m64 --m64 -expt-relaxed-constexpr --expt-relaxed-constexpr -res-usage \
    --resource-usage -Wno-deprecated-gpu-targets --Wno-deprecated-gpu-targets -restrict --restrict -dlto --dlink-time-opt \
    -lto --lto -extra-device-vectorization --extra-device-vectorization -src-in-ptx --source-in-ptx \
    -allow-unsupported-compiler --allow-unsupported-compiler -no-compress --no-compress -err-no --display-error-number \
    -no-err-no --no-display-error-number -Wreorder --Wreorder -Wdefault-stream-launch --Wdefault-stream-launch \
    -Wext-lambda-captures-this --Wext-lambda-captures-this -Wmissing-launch-bounds --Wmissing-launch-bounds \
    -keep-device-functions --keep-device-functions -noprof --dont-use-profile -nodlink --no-device-link -link --link \
    -objtemp --objdir-as-tempdir -forward-unknown-to-host-linker --forward-unknown-to-host-linker";

/// The same for flags with a value.
const IGNORED_OPTIONS: &str = "-arch --gpu-architecture -code --gpu-code -gencode --generate-code -maxrregcount \
    --maxrregcount -Xptxas --ptxas-options -Xnvlink --nvlink-options -Xfatbin --fatbin-options -Xcudafe -Xcicc -ftz --ftz \
    -prec-div --prec-div -prec-sqrt --prec-sqrt -t --threads -split-compile --split-compile -diag-suppress \
    --diag-suppress -diag-warn --diag-warn -diag-error --diag-error -cudadevrt --cudadevrt -dopt --dopt -ldir \
    --libdevice-directory -opt-info --optimization-info -compress-mode --compress-mode -Xarchive --archive-options \
    -static-global-template-stub --static-global-template-stub -device-entity-has-hidden-visibility \
    --device-entity-has-hidden-visibility -target-dir --target-directory -Ofc --Ofast-compile";

/// Options files may name each other, but not without end.
const MAX_OPTIONS_FILES: usize = 1000;

pub(super) fn parse(arguments: Vec<OsString>) -> Result<Request> {
    let mut parser = Parser { words: arguments.into(), ..Parser::default() };
    while let Some(word) = parser.words.pop_front() {
        parser.word(word)?;
    }
    match parser.unknown.first() {
        Some(flag) if !parser.forward_unknown => Err(format!("unknown option {}", words::quote(flag))),
        _ => {
            parser.request.host_flags.append(&mut parser.unknown);
            Ok(parser.request)
        }
    }
}

#[derive(Default)]
struct Parser {
    request: Request,
    words: VecDeque<OsString>,
    /// The flag being read, and the value that is part of its word.
    name: String,
    attached: Option<OsString>,
    unknown: Vec<OsString>,
    forward_unknown: bool,
    options_files: usize,
}

impl Parser {
    fn word(&mut self, word: OsString) -> Result<()> {
        let bytes = word.as_bytes();
        if let Some(file) = bytes.strip_prefix(b"@") {
            return self.options_file(OsStr::from_bytes(file));
        }
        if bytes.len() < 2 || bytes[0] != b'-' {
            self.request.operands.push(Operand::File(word.into()));
            return Ok(());
        }
        let known = match bytes.iter().position(|&byte| byte == b'=') {
            Some(at) => self.flag(&bytes[..at], Some(&bytes[at + 1..]))?,
            None => self.flag(bytes, None)?,
        };
        let joined = ["-I", "-D", "-U", "-L", "-l", "-O", "-t", "-isystem"].into_iter().find_map(|name| {
            let value = bytes.strip_prefix(name.as_bytes())?;
            (name != "-t" || value.iter().all(u8::is_ascii_digit)).then_some((name, value))
        });
        match joined {
            _ if known => {}
            Some((name, value)) => _ = self.flag(name.as_bytes(), Some(value))?,
            None => self.unknown.push(word),
        }
        Ok(())
    }

    /// Returns whether `name` is a flag.
    fn flag(&mut self, name: &[u8], attached: Option<&[u8]>) -> Result<bool> {
        let name = String::from_utf8_lossy(name);
        self.name = name.to_string();
        self.attached = attached.map(|value| OsStr::from_bytes(value).into());
        if self.switch(&name)? {
            return if attached.is_none() { Ok(true) } else { Err(format!("{name} takes no value")) };
        }
        self.option(&name)
    }

    fn switch(&mut self, name: &str) -> Result<bool> {
        let request = &mut self.request;
        match name {
            "-h" | "--help" => request.help = true,
            "-V" | "--version" => request.version = true,
            "--cflags" => request.cflags = true,
            "--libs" => request.libs = true,
            "--check" => (request.options.check, request.options.line_tables) = (true, true),
            "--remarks" => request.remarks = true,
            // These two are for testing the compiler.
            "--general-scheduler" => request.options.general_scheduler = true,
            "--verify" => request.options.verify = true,

            "-arch-ls" | "--list-gpu-arch" => request.list_architectures = Some("compute_70"),
            "-code-ls" | "--list-gpu-code" => request.list_architectures = Some("sm_70"),
            "-v" | "--verbose" => request.verbose = true,
            "-c" | "--compile" => request.goal = request.goal.or_compile(),
            "-dc" | "--device-c" => (request.goal, request.relocatable) = (request.goal.or_compile(), true),
            "-dw" | "--device-w" => (request.goal, request.relocatable) = (request.goal.or_compile(), false),
            "-dlink" | "--device-link" => request.goal = Goal::DeviceLink,
            "-lib" | "--lib" => request.goal = Goal::Archive,
            "-E" | "--preprocess" => request.goal = Goal::Preprocess,
            "-run" | "--run" => request.run = true,
            "-shared" | "--shared" => request.shared = true,
            "-keep" | "--keep" | "-save-temps" | "--save-temps" => request.keep = true,

            "-M" | "--generate-dependencies" => request.goal = Goal::Dependencies,
            "-MM" | "--generate-nonsystem-dependencies" => {
                (request.goal, request.dependencies.skip_system_headers) = (Goal::Dependencies, true);
            }
            "-MD" | "--generate-dependencies-with-compile" => request.dependencies.as_side_effect = true,
            "-MMD" | "--generate-nonsystem-dependencies-with-compile" => {
                (request.dependencies.as_side_effect, request.dependencies.skip_system_headers) = (true, true);
            }
            "-MP" | "--generate-dependency-targets" => request.dependencies.phony_targets = true,

            "-g" | "--debug" => {
                request.options.line_tables = true;
                request.host_flags.push("-g".into());
            }
            "-G" | "--device-debug" | "-lineinfo" | "--generate-line-info" => request.options.line_tables = true,
            "-pg" | "--profile" => request.host_flags.push("-pg".into()),
            "-w" | "--disable-warnings" => request.common_flags.push("-w".into()),
            "-Wno-deprecated-declarations" | "--Wno-deprecated-declarations" => {
                request.common_flags.push("-Wno-deprecated-declarations".into());
            }
            "-noeh" | "--no-exceptions" => request.common_flags.push("-fno-exceptions".into()),
            "-use_fast_math" | "--use_fast_math" => request.device_flags.push("-fcuda-approx-transcendentals".into()),
            "-extended-lambda" | "--extended-lambda" | "-expt-extended-lambda" | "--expt-extended-lambda" => {
                request.common_flags.push("-D__CUDACC_EXTENDED_LAMBDA__".into());
            }
            "-forward-unknown-to-host-compiler"
            | "--forward-unknown-to-host-compiler"
            | "-forward-unknown-opts"
            | "--forward-unknown-opts" => self.forward_unknown = true,
            "-ptx" | "--ptx" | "-cubin" | "--cubin" | "-fatbin" | "--fatbin" | "-optix-ir" | "--optix-ir" => {
                return Err(format!("{name} is not supported: kcc makes no code for GPUs"));
            }
            "-cuda" | "--cuda" => return Err(format!("{name} is not supported: kcc does not translate CUDA to C++")),
            "-m32" => return Err("-m32 is not supported: kcc makes 64-bit code".into()),
            _ => return Ok(IGNORED_SWITCHES.split(' ').any(|ignored| ignored == name)),
        }
        Ok(true)
    }

    fn option(&mut self, name: &str) -> Result<bool> {
        match name {
            "--header" => self.request.header = Some(self.path()?),
            "--simd" => {
                let widths =
                    [("off", Simd::Off), ("128", Simd::Bits128), ("256", Simd::Bits256), ("512", Simd::Bits512)];
                self.request.options.simd = Some(self.choice(&widths)?);
            }
            "--target" => self.request.options.target = Some(self.text()?),
            "--cpu" => self.request.options.cpu = Some(self.text()?),
            "--emit" => self.request.emit = Some(self.choice(&[("ir", Emit::Ir), ("clif", Emit::Clif)])?),
            "--print-after" => {
                let passes: Vec<_> = pipeline::passes().into_iter().map(|pass| (pass, pass)).collect();
                let pass = self.choice(&passes)?;
                self.request.options.print_after.push(pass.into());
            }

            "-o" | "--output-file" => self.request.output = Some(self.path()?),
            "-odir" | "--output-directory" => self.request.output_folder = Some(self.path()?),
            "-keep-dir" | "--keep-dir" => self.request.keep_folder = Some(self.path()?),
            "-MF" | "--dependency-output" => self.request.dependencies.file = Some(self.path()?),
            "-MT" | "--dependency-target-name" => self.request.dependencies.target = Some(self.value()?),
            "-optf" | "--options-file" => {
                for file in words::list(&self.value()?).iter().rev() {
                    self.options_file(file)?;
                }
            }
            "-x" | "--x" => {
                let languages = [("cu", Language::Cuda), ("c++", Language::Cxx), ("c", Language::C)];
                self.request.language = Some(self.choice(&languages)?);
            }
            "-rdc" | "--relocatable-device-code" => self.request.relocatable = self.boolean()?,
            "-run-args" | "--run-args" => self.request.run_arguments = words::forwarded(&self.value()?),

            "-O" | "--optimize" => self.request.optimization = Some(self.optimization()?),
            "-std" | "--std" => self.request.standard = Some(self.text()?),
            "-I" | "--include-path" => {
                let folders = self.folders()?;
                self.request.include_folders.extend(folders);
            }
            "-isystem" | "--system-include" => self.each_to_all("-isystem")?,
            "-include" | "--pre-include" => self.each_to_all("-include")?,
            "-U" | "--undefine-macro" => self.each_to_all("-U")?,
            "-D" | "--define-macro" => {
                let value = self.value()?;
                let has_body = value.as_bytes().contains(&b'=');
                let macros = if has_body { vec![unescape_commas(&value)] } else { words::list(&value) };
                self.request.common_flags.extend(macros.iter().map(|definition| words::join("-D", definition)));
            }
            "-ftemplate-depth" | "--ftemplate-depth" | "-ftemplate-backtrace-limit" | "--ftemplate-backtrace-limit" => {
                let flag = format!("-{}={}", name.trim_start_matches('-'), self.text()?);
                self.request.common_flags.push(flag.into());
            }
            "-fmad" | "--fmad" => {
                let contraction = if self.boolean()? { "-ffp-contract=fast" } else { "-ffp-contract=off" };
                self.request.device_flags.push(contraction.into());
            }
            "-default-stream" | "--default-stream" => {
                if self.choice(&[("legacy", false), ("null", false), ("per-thread", true)])? {
                    self.request.common_flags.push("-DCUDA_API_PER_THREAD_DEFAULT_STREAM".into());
                }
            }
            // Clang's warnings are not nvcc's, so a build that is clean there must not fail here.
            "-Werror" | "--Werror" => match self.words.front() {
                Some(next) if self.attached.is_none() && next.as_bytes().starts_with(b"-") => {}
                _ => _ = self.value()?,
            },
            "-m" | "--machine" => self.choice(&[("64", ())])?,

            "-ccbin" | "--compiler-bindir" => self.request.host_compiler = Some(self.path()?),
            "-Xcompiler" | "--compiler-options" => {
                let flags = words::forwarded(&self.value()?);
                self.request.host_flags.extend(flags);
            }
            "-Xlinker" | "--linker-options" => {
                let flags = words::split(self.value()?.as_bytes());
                self.request.operands.extend(flags.iter().flat_map(|flag| words::list(flag)).map(Operand::Linker));
            }
            "-L" | "--library-path" => {
                let folders = self.folders()?;
                self.request.library_folders.extend(folders);
            }
            "-l" | "--library" => {
                let libraries = words::list(&self.value()?);
                self.request.operands.extend(libraries.into_iter().map(Operand::Library));
            }
            "-cudart" | "--cudart" => {
                self.request.without_runtime = self.choice(&[("static", false), ("shared", false), ("none", true)])?;
            }
            _ if IGNORED_OPTIONS.split(' ').any(|ignored| ignored == name) => _ = self.value()?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn value(&mut self) -> Result<OsString> {
        let value = self.attached.take().or_else(|| self.words.pop_front());
        value
            .filter(|value| !value.is_empty() || self.name.starts_with("-X"))
            .ok_or(format!("{} needs a value", self.name))
    }

    fn path(&mut self) -> Result<PathBuf> {
        self.value().map(PathBuf::from)
    }

    fn text(&mut self) -> Result<String> {
        Ok(self.value()?.to_string_lossy().into_owned())
    }

    /// A list of folders, or one whose name has a comma.
    fn folders(&mut self) -> Result<Vec<PathBuf>> {
        let path = self.path()?;
        Ok(if path.is_dir() { vec![path] } else { words::list(path.as_ref()).into_iter().map(Into::into).collect() })
    }

    fn choice<T: Copy>(&mut self, choices: &[(&str, T)]) -> Result<T> {
        let text = self.text()?;
        choices.iter().find(|(name, _)| *name == text).map(|&(_, choice)| choice).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
            format!("{} takes {}, not '{text}'", self.name, names.join("|"))
        })
    }

    fn boolean(&mut self) -> Result<bool> {
        self.choice(&[("true", true), ("false", false)])
    }

    fn optimization(&mut self) -> Result<String> {
        let is_level = |text: &OsStr| text.to_str().is_some_and(|text| text.parse::<u8>().is_ok());
        if self.attached.is_none() && !self.words.front().is_some_and(|next| is_level(next)) {
            return Ok("1".into());
        }
        let level = self.text()?;
        match level.parse::<u8>() {
            Ok(number) => Ok(number.min(3).to_string()),
            Err(_) if ["s", "z", "g", "fast"].contains(&level.as_str()) => Ok(level),
            Err(_) => Err(format!("-O takes a level from 0 to 3, not '{level}'")),
        }
    }

    /// Passes `flag` to every compilation, once for each item in the value.
    fn each_to_all(&mut self, flag: &str) -> Result<()> {
        for item in self.folders()? {
            self.request.common_flags.extend([flag.into(), item.into()]);
        }
        Ok(())
    }

    fn options_file(&mut self, path: &OsStr) -> Result<()> {
        self.options_files += 1;
        if self.options_files > MAX_OPTIONS_FILES {
            return Err(format!("the options file {} includes itself", path.display()));
        }
        let text = super::files::read(path.as_ref())
            .map_err(|error| format!("cannot read the options file {}: {error}", path.display()))?;
        words::split(&text).into_iter().rev().for_each(|word| self.words.push_front(word));
        Ok(())
    }
}

impl Goal {
    /// `-c` does not undo `-M` or `-E`.
    fn or_compile(self) -> Goal {
        if self == Goal::Link { Goal::Compile } else { self }
    }
}

/// nvcc wants a backslash before each comma in a macro's body.
fn unescape_commas(definition: &OsStr) -> OsString {
    definition.to_str().map_or_else(|| definition.into(), |text| text.replace(r"\,", ",").into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(line: &str) -> Result<Request> {
        parse(words::split(line.as_bytes()))
    }

    #[test]
    fn values_are_joined_attached_or_apart() {
        let request = parsed("-Ia -I b,c --include-path=d -DX=1,2 -D Y,Z -O 2 -lineinfo -lm x.cu -t0 -o=y").unwrap();
        assert_eq!(request.include_folders, ["a", "b", "c", "d"].map(PathBuf::from));
        assert_eq!(request.common_flags, ["-DX=1,2", "-DY", "-DZ"]);
        assert_eq!(request.optimization.as_deref(), Some("2"));
        assert_eq!(request.operands, [Operand::Library("m".into()), Operand::File("x.cu".into())]);
        assert_eq!(request.output, Some("y".into()));
    }

    #[test]
    fn flags_for_gpus_are_accepted_with_their_values() {
        let request = parsed("-arch sm_80 -gencode arch=compute_70,code=sm_70 -Xptxas -v --maxrregcount=32").unwrap();
        assert!(request.operands.is_empty() && !request.verbose);
    }

    #[test]
    fn unknown_flags_are_errors_unless_forwarded() {
        assert_eq!(parsed("-fPIC").err().unwrap(), "unknown option -fPIC");
        assert_eq!(parsed("-fPIC -forward-unknown-to-host-compiler").unwrap().host_flags, ["-fPIC"]);
        assert_eq!(parsed("--simd 64").err().unwrap(), "--simd takes off|128|256|512, not '64'");
        assert_eq!(parsed("-o").err().unwrap(), "-o needs a value");
        assert_eq!(parsed("--check=no").err().unwrap(), "--check takes no value");
    }
}

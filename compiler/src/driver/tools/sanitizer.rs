//! `compute-sanitizer`: the command line of NVIDIA's checker, for programs built with `--check`.
//!
//! The runtime of each process appends its reports to a log. Once the program has ended, this
//! prints those of the tool that was asked for, and a summary.

use crate::driver::files;
use crate::{Error, Result};
use kcc_abi::check::variables;
use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::{env, fs};

const USAGE: &str = "\
usage: compute-sanitizer [OPTION]... PROGRAM [ARGUMENT]...

Runs a program that was built with kcc --check, and prints what one tool finds in it.

  --tool NAME               memcheck (the default), racecheck, initcheck or synccheck
  --error-exitcode N        the exit status if there is a report (default: 0)
  --leak-check full         also report device memory that is never freed
  --report-api-errors no    leave out the errors that the program never collects
  --log-file FILE           write to FILE, and not to standard output
  --print-limit N           print at most N reports, or all for 0 (default: 100)
  --quiet                   print nothing if there is no report
  --prefix TEXT             what each line starts with

Options that only tune NVIDIA's tool have no effect. Any other is refused.
";

/// Each tool, with the kinds of report that it prints.
const TOOLS: [(&str, &str); 4] = [
    (
        "memcheck",
        "bounds alignment freed host-memory peer host-access direction api leak",
    ),
    ("racecheck", "race"),
    ("initcheck", "uninitialized"),
    ("synccheck", "barrier mask"),
];

/// The options that take a value and have no effect.
const WITHOUT_EFFECT: &str = "target-processes launch-timeout kill show-backtrace demangle language \
    strip-paths print-level racecheck-report racecheck-detect-level racecheck-memcpy-async \
    racecheck-num-workers check-device-heap check-api-memory-access check-exit-code padding \
    force-blocking-launches force-synchronization-limit destroy-on-device-error require-cuda-init \
    track-stream-ordered-races num-callers-host num-callers-device num-cuda-barriers max-connections \
    port binary-patching check-warpgroup-mma";

/// What starts each report in the log, and what marks a kernel that nothing has checked.
const REPORT: &str = "kcc: error: ";
const UNCHECKED: &str = " runs unchecked";
/// A shell adds this to the number of a signal that has ended a program.
const SIGNAL_STATUS: i32 = 128;

struct Options {
    tool: String,
    error_status: u8,
    finds_leaks: bool,
    finds_api_errors: bool,
    log_file: Option<PathBuf>,
    print_limit: usize,
    prefix: String,
    is_quiet: bool,
}

pub(super) fn main(mut arguments: &[OsString]) -> Result<ExitCode> {
    let mut options = Options {
        tool: "memcheck".into(),
        error_status: 0,
        finds_leaks: false,
        finds_api_errors: true,
        log_file: None,
        print_limit: 100,
        prefix: "=========".into(),
        is_quiet: false,
    };
    while let Some(word) = arguments.first().and_then(|word| word.to_str())
        && word.starts_with('-')
    {
        arguments = &arguments[1..];
        let (name, value) = match word.trim_start_matches('-').split_once('=') {
            Some((name, value)) => (name, Some(value.into())),
            None => (word.trim_start_matches('-'), None),
        };
        let version = format!("compute-sanitizer of kcc {}\n", env!("CARGO_PKG_VERSION"));
        match name {
            "" => break,
            "help" | "h" => return files::print(USAGE).map(|()| ExitCode::SUCCESS),
            "quiet" | "q" => {
                options.is_quiet = true;
                continue;
            }
            "version" | "v" => return files::print(version).map(|()| ExitCode::SUCCESS),
            _ => {}
        }
        let value = value.or_else(|| Some(arguments.split_off_first()?.to_string_lossy()));
        options.set(name, &value.unwrap_or_default())?;
    }
    if arguments.is_empty() {
        return Err(Error::new(
            "compute-sanitizer needs a program to run; see its --help",
        ));
    }
    run(&options, arguments)
}

impl Options {
    fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let wrong = || Error::new(format!("compute-sanitizer's --{name} cannot be `{value}`"));
        match (name, value) {
            ("tool", _) if TOOLS.iter().any(|it| it.0 == value) => self.tool = value.into(),
            ("error-exitcode", _) => self.error_status = value.parse().map_err(|_| wrong())?,
            ("print-limit", _) => self.print_limit = value.parse().map_err(|_| wrong())?,
            ("leak-check", "full" | "no") => self.finds_leaks = value == "full",
            ("report-api-errors", "all" | "explicit" | "no") => {
                self.finds_api_errors = value != "no"
            }
            ("log-file", _) => self.log_file = Some(expand_path(value).ok_or_else(wrong)?),
            ("prefix", _) => self.prefix = value.into(),
            ("track-unused-memory", "no") => {}
            ("tool" | "leak-check" | "report-api-errors", _) => return Err(wrong()),
            _ if WITHOUT_EFFECT.split_whitespace().any(|known| known == name) => {}
            _ => {
                return Err(Error::new(format!(
                    "kcc's compute-sanitizer does not support --{name}"
                )));
            }
        }
        Ok(())
    }

    /// The user's own suppressions, and one for each kind that the tool leaves out.
    fn suppressions(&self) -> Result<Vec<u8>> {
        let own = env::var_os(variables::SUPPRESS).filter(|path| !path.is_empty());
        let mut text = own.map_or(Ok(Vec::new()), |path| files::load(path.as_ref()))?;
        for (tool, kinds) in TOOLS {
            for kind in kinds.split(' ') {
                if tool != self.tool || (kind == "api" && !self.finds_api_errors) {
                    text.extend(format!("\n{kind}:*").bytes());
                }
            }
        }
        Ok(text)
    }

    fn render(&self, reports: &[&str]) -> String {
        if self.is_quiet && reports.is_empty() {
            return String::new();
        }
        let limit = Some(self.print_limit).filter(|&it| it != 0);
        let shown = reports.iter().take(limit.unwrap_or(usize::MAX));
        let is_summary = |line: &&str| line.starts_with("kcc: --check found");
        let lines = shown.flat_map(|report| report.lines().filter(|line| !is_summary(line)));
        let (count, plural) = (reports.len(), if reports.len() == 1 { "" } else { "s" });
        // Scripts search for these.
        let summary = match &*self.tool {
            "racecheck" => format!(
                "RACECHECK SUMMARY: {count} hazard{plural} displayed ({count} error{plural}, 0 warnings)"
            ),
            _ => format!("ERROR SUMMARY: {count} error{plural}"),
        };
        let all = ["COMPUTE-SANITIZER"]
            .into_iter()
            .chain(lines)
            .chain([&*summary]);
        all.map(|line| format!("{} {line}\n", self.prefix))
            .collect()
    }
}

/// `%p` stands for the number of the process, `%q{NAME}` for a variable that is set, and `%%` for
/// `%`.
fn expand_path(mut pattern: &str) -> Option<PathBuf> {
    let mut path = OsString::new();
    while let Some((before, after)) = pattern.split_once('%') {
        path.push(before);
        let text;
        (text, pattern) = match after.split_at_checked(1)? {
            ("p", rest) => (std::process::id().to_string().into(), rest),
            ("%", rest) => ("%".into(), rest),
            ("q", rest) => {
                let (name, rest) = rest.strip_prefix('{')?.split_once('}')?;
                (env::var_os(name)?, rest)
            }
            _ => return None,
        };
        path.push(text);
    }
    path.push(pattern);
    Some(path.into())
}

fn run(options: &Options, command: &[OsString]) -> Result<ExitCode> {
    let failure = |error| Error::new(format!("cannot keep the log of reports: {error}"));
    let folder = tempfile::tempdir().map_err(failure)?;
    let [log, suppressions] = ["log", "suppressions"].map(|name| folder.path().join(name));
    fs::write(&log, "").map_err(failure)?;
    fs::write(&suppressions, options.suppressions()?).map_err(failure)?;
    let kcc = files::own_path()?;
    let status = Command::new(&kcc)
        .args(["--check", "--exec"])
        .args(command)
        .env(variables::LOG, &log)
        .env(variables::SUPPRESS, &suppressions)
        .env(variables::STATUS, "0")
        .envs(options.finds_leaks.then_some((variables::LEAKS, "1")))
        .status()
        .map_err(files::cannot("run", &kcc))?;

    let log = String::from_utf8_lossy(&files::load(&log)?).into_owned();
    let reports: Vec<_> = log.split(REPORT).skip(1).collect();
    match &options.log_file {
        Some(path) => files::store(path, options.render(&reports))?,
        None => files::print(options.render(&reports))?,
    }
    if reports.iter().any(|report| report.contains(UNCHECKED)) {
        return Err(Error::new(
            "the program has kernels that cannot be checked; build it with `kcc --check`, or run \
             its build under `kcc --check --exec`",
        ));
    }
    let own = status
        .code()
        .or(status.signal().map(|it| SIGNAL_STATUS + it));
    Ok(ExitCode::from(match own {
        Some(0) if !reports.is_empty() => options.error_status,
        own => own.unwrap_or(1) as u8,
    }))
}

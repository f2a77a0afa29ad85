//! `ncu`: Nsight Compute's command line, for the metrics that `--profile` counts.
//!
//! The program's runtime appends each launch to a log. Once the program has ended, this prints the
//! launches and the metrics that were asked for.

mod launches;
mod metrics;
mod options;
mod output;
mod pattern;

use crate::driver::files;
use crate::{Error, Result};
use kcc_abi::profile::{LOG_VARIABLE, OUTPUT_VARIABLE};
use launches::Launch;
use options::{Job, Options};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::Read;
use std::os::fd::AsRawFd;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitCode, ExitStatus};

/// A shell adds this to the number of a signal that has ended a program.
const SIGNAL_STATUS: i32 = 128;

pub(super) fn main(arguments: &[OsString]) -> Result<ExitCode> {
    let options = match options::parse(arguments)? {
        Job::Print(text) => return files::print(text).map(|()| ExitCode::SUCCESS),
        Job::Profile(options) => options,
    };
    // The program would find out only at its exit, and could not make this command fail.
    if let Some(name) = &options.export {
        if name.contains(',') {
            return Err(Error::new("the name after ncu's -o cannot have a comma"));
        }
        let folder = Path::new(name).parent().filter(|it| *it != Path::new(""));
        tempfile::tempfile_in(folder.unwrap_or(".".as_ref()))
            .map_err(files::cannot("write", name.as_ref()))?;
    }
    let (status, log) = run_program(&options)?;
    let mut launches = launches::parse(&log)?;
    let has_launches = !launches.is_empty();
    launches.retain(|launch| options.selects(launch));
    let chosen = launches.iter().skip(options.skip).take(options.count);
    let (counted, uncounted): (Vec<&Launch>, Vec<_>) = chosen.partition(|it| it.is_counted());

    let text = output::render(&options, &counted);
    match &options.log_file {
        Some(path) => files::store(path, text)?,
        None => files::print(text)?,
    }
    if !uncounted.is_empty() {
        let names = BTreeSet::from_iter(uncounted.iter().map(|it| it.function_name()));
        let names = Vec::from_iter(names).join(", ");
        files::report(format!(
            "kcc: warning: compiled without --profile, and so not counted: {names}\n"
        ));
    }
    if !status.success() {
        let by_signal = status.signal().map(|signal| SIGNAL_STATUS + signal);
        files::report(format!("kcc: error: the program ended with {status}\n"));
        return Ok(ExitCode::from(
            status.code().or(by_signal).unwrap_or(1) as u8
        ));
    }
    if !has_launches || (counted.is_empty() && !uncounted.is_empty()) {
        return Err(Error::new(
            "no kernel was profiled; build the program with `kcc --profile`, or run its build \
             under `kcc --profile --exec`",
        ));
    }
    if counted.is_empty() {
        files::report("kcc: warning: no launch matches the options\n");
    }
    Ok(ExitCode::SUCCESS)
}

/// Returns the log too. It is a file without a name, so nothing is left if this process is killed.
fn run_program(options: &Options) -> Result<(ExitStatus, String)> {
    let failure = |error| Error::new(format!("cannot keep the log of launches: {error}"));
    let mut file = tempfile::tempfile().map_err(failure)?;
    let own_folder = std::fs::canonicalize("/proc/self").map_err(failure)?;
    let kcc = files::own_path()?;
    let mut command = Command::new(&kcc);
    command
        .args(["--profile", "--exec"])
        .args(&options.command)
        .env(
            LOG_VARIABLE,
            own_folder.join(format!("fd/{}", file.as_raw_fd())),
        )
        .envs(options.export.iter().map(|name| (OUTPUT_VARIABLE, name)));
    let status = command.status().map_err(files::cannot("run", &kcc))?;
    let mut log = String::new();
    file.read_to_string(&mut log).map_err(failure)?;
    Ok((status, log))
}

//! Prints each report once, unless it is suppressed, and makes the program fail at exit.

mod sarif;

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::io::Write as _;
use std::path::PathBuf;
use std::sync::{Once, OnceLock};
use std::{env, fmt, fs};

use super::places::Place;
use crate::abi::check::variables;
use crate::sys::{self, fork::Global};

/// What users suppress by, and what SARIF calls a rule.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Bounds,
    Alignment,
    Freed,
    HostMemory,
    Peer,
    Uninitialized,
    Race,
    Barrier,
    Mask,
    HostAccess,
    Direction,
    Api,
    Leak,
    Unchecked,
}

impl Kind {
    const NAMES: [&str; 14] = [
        "bounds",
        "alignment",
        "freed",
        "host-memory",
        "peer",
        "uninitialized",
        "race",
        "barrier",
        "mask",
        "host-access",
        "direction",
        "api",
        "leak",
        "unchecked",
    ];

    pub(super) fn name(self) -> &'static str {
        Kind::NAMES[self as usize]
    }
}

pub(super) struct Report {
    pub(super) kind: Kind,
    pub(super) title: String,
    kernel: Option<String>,
    pub(super) notes: Vec<Note>,
}

/// One line under the title.
pub(super) struct Note {
    pub(super) text: String,
    pub(super) place: Option<Place>,
    /// Whether the fault itself lies at the place. There is one report for each set of those.
    pub(super) is_at_fault: bool,
}

impl Note {
    pub(super) fn new(text: impl Into<String>, place: Option<Place>) -> Note {
        Note {
            text: text.into(),
            place,
            is_at_fault: false,
        }
    }
}

impl Report {
    pub(super) fn new(kind: Kind, title: impl Into<String>) -> Report {
        Report {
            kind,
            title: title.into(),
            kernel: None,
            notes: Vec::new(),
        }
    }

    pub(super) fn of_kernel(mut self, name: String) -> Report {
        self.kernel = Some(name);
        self
    }

    /// Adds a place at which the fault lies.
    pub(super) fn at(self, text: String, place: Place) -> Report {
        let note = Note::new(text, Some(place));
        self.notes([Note {
            is_at_fault: true,
            ..note
        }])
    }

    pub(super) fn note(self, text: impl Into<String>) -> Report {
        self.notes([Note::new(text, None)])
    }

    pub(super) fn notes(mut self, notes: impl IntoIterator<Item = Note>) -> Report {
        self.notes.extend(notes);
        self
    }

    fn places(&self) -> impl Iterator<Item = &Place> {
        let at_fault = self.notes.iter().filter(|note| note.is_at_fault);
        at_fault.filter_map(|note| note.place.as_ref())
    }

    /// What tells it from other reports of its kind.
    fn identity(&self) -> BTreeSet<String> {
        let known = self.places().filter(|place| place.is_known());
        let mut lines: BTreeSet<_> = known.map(|place| place.line.clone()).collect();
        if lines.is_empty() {
            lines.insert(self.title.clone());
        }
        lines
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.title)?;
        for note in &self.notes {
            write!(f, "\n  {}", note.text)?;
            for caller in note.place.iter().flat_map(|place| &place.callers) {
                write!(f, "\n    called from {caller}")?;
            }
        }
        Ok(())
    }
}

struct Log {
    /// The process that the rest is about. A child of it starts with a clean sheet.
    process: u32,
    seen: BTreeSet<(Kind, BTreeSet<String>)>,
    reports: Vec<Report>,
    suppressed: usize,
}

static LOG: Global<Log> = Global::new(Log::new(0));

impl Log {
    const fn new(process: u32) -> Log {
        Log {
            process,
            seen: BTreeSet::new(),
            reports: Vec::new(),
            suppressed: 0,
        }
    }

    fn lock() -> std::sync::MutexGuard<'static, Log> {
        let mut log = LOG.lock();
        if log.process != std::process::id() {
            *log = Log::new(std::process::id());
        }
        log
    }
}

fn add_to_sarif(reports: &[Report]) {
    if let Some(path) = path_in(variables::SARIF)
        && let Err(error) = sarif::add_to(&path, reports)
    {
        let path = path.display();
        sys::say(format_args!("kcc: error: cannot write {path}: {error}"));
    }
}

/// The file that a variable names, with the number of the process in the place of `%p`.
fn path_in(variable: &str) -> Option<PathBuf> {
    let path = env::var(variable).ok().filter(|path| !path.is_empty())?;
    Some(path.replace("%p", &std::process::id().to_string()).into())
}

/// Writes to the log's file, or else to standard error.
fn say(message: fmt::Arguments) {
    let append = |path| {
        fs::File::options()
            .append(true)
            .create(true)
            .open(path)
            .ok()
    };
    let mut file = path_in(variables::LOG).and_then(append);
    let line = format!("{message}\n");
    if (file.as_mut()).is_none_or(|file| file.write_all(line.as_bytes()).is_err()) {
        sys::say(message);
    }
}

pub(super) fn file(report: Report) {
    conclude_at_exit();
    let is_suppressed = suppressions().iter().any(|it| it.covers(&report));
    let mut identity = report.identity();
    if is_suppressed {
        // The same line may also be reached from code that is not suppressed.
        identity.insert(String::new());
    }
    let mut log = Log::lock();
    if !log.seen.insert((report.kind, identity)) {
        return;
    }
    if is_suppressed {
        log.suppressed += 1;
        return;
    }
    say(format_args!("kcc: error: {report}"));
    // The program may not live to see its exit.
    add_to_sarif(std::slice::from_ref(&report));
    log.reports.push(report);
}

static LAST_REPORTS: OnceLock<fn()> = OnceLock::new();

/// Has `file_them` called at exit, for the faults that only show then.
pub(super) fn before_conclusion(file_them: fn()) {
    _ = LAST_REPORTS.set(file_them);
}

/// As a rule this is called when the first checked object is loaded, so the conclusion comes after
/// the program's own exit handlers.
pub(super) fn conclude_at_exit() {
    extern "C" fn conclude() {
        LAST_REPORTS.get().inspect(|file_them| file_them());
        let log = Log::lock();
        // A run without reports leaves a file too.
        add_to_sarif(&[]);
        if log.reports.is_empty() {
            return;
        }
        let mut summary = format!("kcc: --check found {}", count(log.reports.len(), "error"));
        if log.suppressed != 0 {
            _ = write!(summary, ", and suppressed {}", log.suppressed);
        }
        say(format_args!("{summary}"));
        let status = env::var(variables::STATUS)
            .ok()
            .and_then(|it| it.parse().ok());
        if status != Some(0) {
            // SAFETY: flushing every stream and leaving is what `exit` would do next.
            unsafe {
                libc::fflush(std::ptr::null_mut());
                libc::_exit(status.unwrap_or(1));
            }
        }
    }
    static WATCHING: Once = Once::new();
    // SAFETY: `conclude` stays loaded, as does all of a runtime that is in use.
    WATCHING.call_once(|| _ = unsafe { libc::atexit(conclude) });
}

pub(super) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// One line of the file of suppressions.
struct Suppression {
    /// The name of a kind, or `*`.
    kind: String,
    pattern: String,
}

impl Suppression {
    fn covers(&self, report: &Report) -> bool {
        let lines = report
            .places()
            .flat_map(|it| [&it.line].into_iter().chain(&it.callers));
        [report.kind.name(), "*"].contains(&&*self.kind)
            && (self.pattern == "*"
                || lines
                    .chain(&report.kernel)
                    .any(|it| matches(&self.pattern, it)))
    }
}

/// Whether `text` has the pieces that the stars of `pattern` leave, in their order. A pattern that
/// ends in a digit does not match the start of a longer number.
fn matches(pattern: &str, text: &str) -> bool {
    let (head, last) = pattern.rsplit_once('*').unwrap_or(("", pattern));
    let after = |text: &'_ str, piece: &str| Some(text.find(piece)? + piece.len());
    let start = head
        .split('*')
        .try_fold(0, |at, piece| Some(at + after(&text[at..], piece)?));
    let is_digit = |it: char| it.is_ascii_digit();
    start.is_some_and(|start| {
        let rest = &text[start..];
        rest.match_indices(last).any(|(at, _)| {
            !(last.ends_with(is_digit) && rest[at + last.len()..].starts_with(is_digit))
        })
    })
}

fn suppressions() -> &'static [Suppression] {
    static ALL: OnceLock<Vec<Suppression>> = OnceLock::new();
    ALL.get_or_init(|| {
        let Some(path) = path_in(variables::SUPPRESS) else {
            return Vec::new();
        };
        let name = path.display();
        let text = fs::read_to_string(&path).unwrap_or_else(|error| {
            sys::say(format_args!("kcc: warning: cannot read {name}: {error}"));
            String::new()
        });
        let mut all = Vec::new();
        for (index, line) in text.lines().map(str::trim).enumerate() {
            match line.split_once(':').map(|(kind, pattern)| (kind.trim(), pattern.trim())) {
                _ if line.is_empty() || line.starts_with('#') => {}
                Some((kind, pattern))
                    if (kind == "*" || Kind::NAMES.contains(&kind)) && !pattern.is_empty() =>
                {
                    all.push(Suppression {
                        kind: kind.into(),
                        pattern: pattern.into(),
                    })
                }
                _ => sys::say(format_args!(
                    "kcc: warning: ignoring {name}:{}, which is not KIND:PATTERN; the kinds are *, {}",
                    index + 1,
                    Kind::NAMES.join(", ")
                )),
            }
        }
        all
    })
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn patterns_match_pieces_in_order() {
        assert!(matches("Kokkos_*.hpp", "/opt/Kokkos_Cuda.hpp:12"));
        assert!(matches("a.cu:1", "/src/a.cu:1"));
        assert!(matches("scan*", "scan_kernel"));
        assert!(!matches("a.cu:1", "/src/a.cu:12"));
        assert!(!matches("b*a", "ab"));
    }
}

//! The long run of the fuzzers.

use clap::{Parser, ValueEnum};
use kcc_testsuite::{files, fuzz, process};
use std::io::Write;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Compiles random programs, and saves those that go wrong, shrunk, in target/fuzz.
#[derive(Parser)]
struct Arguments {
    what: Programs,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    first: u64,
    /// How many seeds to try
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// The number of threads [default: one for each CPU]
    #[arg(long)]
    jobs: Option<usize>,
    /// Stop after this many failures
    #[arg(long, default_value_t = 5)]
    failures: u64,
    /// The most runs to spend on shrinking a failure [default: 2000 for a kernel, 100 for a source]
    #[arg(long)]
    shrink: Option<usize>,
    /// Print the kernel or the mutant of the first seed, and run nothing
    #[arg(long)]
    print: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Programs {
    /// Kernels in kcc's IR, against the interpreter
    Kernels,
    /// CUDA functions, against the same source compiled for the host
    Sources,
    /// Mutated LLVM text, which must be refused or give valid IR
    Text,
    /// Mutated LLVM bitcode, likewise
    Bitcode,
    /// Mutated inline PTX, likewise
    Ptx,
}

impl Programs {
    fn language(self) -> Option<fuzz::Language> {
        match self {
            Programs::Text => Some(fuzz::Language::Text),
            Programs::Bitcode => Some(fuzz::Language::Bitcode),
            Programs::Ptx => Some(fuzz::Language::Ptx),
            Programs::Kernels | Programs::Sources => None,
        }
    }
}

/// Starting clang costs more than compiling this many functions.
const SOURCES_A_PROGRAM: u64 = 25;

#[derive(Default)]
struct Tally {
    started: AtomicU64,
    passed: AtomicU64,
    too_long: AtomicU64,
    failed: AtomicU64,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    if arguments.print {
        let bytes = match arguments.what.language() {
            Some(language) => {
                fuzz::mutant(language, arguments.first).into_iter().flat_map(|source| source.bytes).collect()
            }
            None => fuzz::kernel(arguments.first).to_string().into_bytes(),
        };
        return ExitCode::from(u8::from(std::io::stdout().write_all(&bytes).is_err()));
    }
    // Shrinking repeats a panic hundreds of times, and the finding has its message.
    std::panic::set_hook(Box::new(|_| {}));
    let tally = Tally::default();
    let jobs = arguments.jobs.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
    std::thread::scope(|scope| (0..jobs).for_each(|_| drop(scope.spawn(|| work(&arguments, &tally)))));
    tally.report();
    ExitCode::from(u8::from(tally.failed.into_inner() > 0))
}

fn work(arguments: &Arguments, tally: &Tally) {
    let batch = if arguments.what == Programs::Sources { SOURCES_A_PROGRAM } else { 1 };
    let language = arguments.what.language();
    while tally.failed.load(Relaxed) < arguments.failures {
        let number = tally.started.fetch_add(batch, Relaxed);
        if number >= arguments.count {
            return;
        }
        let (seed, count) = (arguments.first + number, batch.min(arguments.count - number));
        let (outcome, extension) = match (arguments.what, language) {
            (_, Some(language)) => (fuzz::check_parser(language, seed).map(|_| true), "ll"),
            (Programs::Kernels, None) => (fuzz::check_kernel(seed, arguments.shrink.unwrap_or(2000)), "kir"),
            (_, None) => {
                let (turn, widths) = ((seed / batch) as usize, process::simd_widths());
                let flags = [["-O2", "-O0", "-O2"][turn % 3], "--simd", widths[turn / 3 % widths.len()]];
                (fuzz::check_sources(seed..seed + count, &flags, arguments.shrink.unwrap_or(100)).map(|()| true), "cu")
            }
        };
        match outcome {
            Ok(true) => tally.passed.fetch_add(count, Relaxed),
            Ok(false) => tally.too_long.fetch_add(count, Relaxed),
            Err(finding) => {
                save(&finding, extension);
                tally.failed.fetch_add(1, Relaxed)
            }
        };
        if (number + batch).is_multiple_of(if language.is_some() { 100_000 } else { 1000 }) {
            tally.report();
        }
    }
}

fn save(finding: &fuzz::Finding, extension: &str) {
    let folder = files::repository("target/fuzz");
    let path = folder.join(format!("{}.{extension}", finding.seed));
    let summary = finding.text.lines().next().unwrap_or_default();
    match std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&path, &finding.text)) {
        Ok(()) => println!("{} {summary}", path.display()),
        Err(error) => println!("cannot write {}: {error}\n{}", path.display(), finding.text),
    }
}

impl Tally {
    fn report(&self) {
        let [passed, too_long, failed] = [&self.passed, &self.too_long, &self.failed].map(|count| count.load(Relaxed));
        println!("{passed} passed, {failed} failed, {too_long} ran too long to compare");
    }
}

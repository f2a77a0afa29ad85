//! The long run of the fuzzers.

use clap::{Parser, Subcommand, ValueEnum};
use kcc_testsuite::fuzz::{self, Finding, Language};
use kcc_testsuite::{files, process};
use std::cell::Cell;
use std::io::Write;
use std::ops::Range;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

/// Tries random inputs, and saves those that go wrong in target/fuzz.
#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    what: What,
    /// The first seed
    #[arg(long, global = true, default_value_t = 0)]
    first: u64,
    /// How many seeds to try [default: 1000, unless there is --minutes]
    #[arg(long, global = true)]
    count: Option<u64>,
    /// Stop after this time, for each parser anew
    #[arg(long, global = true)]
    minutes: Option<u64>,
    /// The number of threads [default: one for each CPU]
    #[arg(long, global = true)]
    jobs: Option<usize>,
    /// Stop after this many failures
    #[arg(long, global = true, default_value_t = 5)]
    failures: u64,
}

#[derive(Subcommand)]
enum What {
    /// Kernels in kcc's IR, against the interpreter
    Kernels {
        /// The most runs to spend on shrinking a failure
        #[arg(long, default_value_t = 2000)]
        shrink: usize,
    },
    /// CUDA functions, against the same source compiled for the host
    Sources {
        /// The most runs to spend on shrinking a failure
        #[arg(long, default_value_t = 100)]
        shrink: usize,
    },
    /// Mutated input, for these parsers or else for all
    Parsers { languages: Vec<Language> },
    /// Writes the first seed's mutant, or without a language its kernel
    Print { language: Option<Language> },
}

/// One fuzzer.
struct Campaign<'a> {
    name: String,
    /// Of a saved finding.
    extension: &'static str,
    seeds_a_step: u64,
    /// Whether a step that outlasts a whole `TICK` hangs. Other steps have limits of their own.
    is_quick: bool,
    /// Gives `false` if the input ran too long to be compared.
    step: &'a (dyn Fn(Range<u64>) -> Result<bool, Finding> + Sync),
}

#[derive(Default)]
struct Tally {
    started: AtomicU64,
    passed: AtomicU64,
    too_long: AtomicU64,
    failed: AtomicU64,
}

const TICK: Duration = Duration::from_secs(10);
/// In place of the seed of a job that has ended.
const IDLE: u64 = u64::MAX;
const PARSER_ADDRESS_SPACE: libc::rlim_t = 4 << 30;

thread_local!(static SEED: Cell<u64> = const { Cell::new(0) });

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    // Shrinking repeats a panic hundreds of times, and the finding has its message.
    std::panic::set_hook(Box::new(|_| {}));
    // SAFETY: the handler allocates nothing, and the process ends after it.
    unsafe { libc::signal(libc::SIGABRT, name_the_seed as *const () as libc::sighandler_t) };
    let passed = match arguments.what {
        What::Kernels { shrink } => {
            let step = &|seeds: Range<u64>| fuzz::check_kernel(seeds.start, shrink);
            Campaign { name: "kernels".into(), extension: "kir", seeds_a_step: 1, is_quick: false, step }
                .run(&arguments)
        }
        What::Sources { shrink } => {
            // Starting clang costs more than compiling this many functions.
            let seeds_a_step = 25;
            let step = &|seeds: Range<u64>| {
                let (turn, widths) = ((seeds.start / seeds_a_step) as usize, process::simd_widths());
                let flags = [["-O2", "-O0", "-O2"][turn % 3], "--simd", widths[turn / 3 % widths.len()]];
                fuzz::check_sources(seeds, &flags, shrink).map(|()| true)
            };
            Campaign { name: "sources".into(), extension: "cu", seeds_a_step, is_quick: false, step }.run(&arguments)
        }
        What::Parsers { ref languages } => {
            let languages = if languages.is_empty() { Language::value_variants() } else { languages };
            languages.iter().filter(|&&language| !fuzz_parser(language, &arguments)).count() == 0
        }
        What::Print { language } => {
            let bytes = match language {
                Some(language) => fuzz::mutant(language, arguments.first).into_iter().flat_map(|it| it.bytes).collect(),
                None => fuzz::kernel(arguments.first).to_string().into_bytes(),
            };
            std::io::stdout().write_all(&bytes).is_ok()
        }
    };
    ExitCode::from(u8::from(!passed))
}

/// Rust aborts when the stack or the memory runs out.
extern "C" fn name_the_seed(_: libc::c_int) {
    eprintln!("seed {} ends the process", SEED.get());
}

fn fuzz_parser(language: Language, arguments: &Arguments) -> bool {
    let limit = libc::rlimit { rlim_cur: PARSER_ADDRESS_SPACE, rlim_max: PARSER_ADDRESS_SPACE };
    // SAFETY: the pointer is valid. It fails only if the limit is lower already.
    unsafe { libc::setrlimit(libc::RLIMIT_AS, &limit) };
    let step = &|seeds: Range<u64>| fuzz::check_parser(language, seeds.start).map(|_| true);
    let name = format!("{language:?}").to_lowercase();
    Campaign { name, extension: "txt", seeds_a_step: 1, is_quick: true, step }.run(arguments)
}

impl Campaign<'_> {
    /// Gives whether nothing failed.
    fn run(&self, arguments: &Arguments) -> bool {
        let jobs = arguments.jobs.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        let (tally, seeds) = (&Tally::default(), Vec::from_iter((0..jobs).map(|_| AtomicU64::new(0))));
        std::thread::scope(|scope| {
            // Nothing is sent. The channel closes when the last job ends.
            let (alive, ended) = mpsc::channel::<()>();
            for (seed, alive) in seeds.iter().zip(vec![alive; jobs]) {
                scope.spawn(move || {
                    self.work(arguments, tally, seed);
                    drop(alive);
                });
            }
            let mut before = Vec::new();
            for tick in (1..).take_while(|_| ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout)) {
                let now: Vec<_> = seeds.iter().map(|seed| seed.load(Relaxed)).filter(|&seed| seed != IDLE).collect();
                if let Some(seed) = now.iter().find(|seed| self.is_quick && before.contains(*seed)) {
                    println!("{}: seed {seed} hangs", self.name);
                    std::process::exit(1);
                }
                if tick % 6 == 0 {
                    self.report(tally);
                }
                before = now;
            }
        });
        self.report(tally);
        tally.failed.load(Relaxed) == 0
    }

    fn work(&self, arguments: &Arguments, tally: &Tally, current: &AtomicU64) {
        let count = arguments.count.unwrap_or(if arguments.minutes.is_some() { u64::MAX / 2 } else { 1000 });
        let deadline = arguments.minutes.map(|minutes| Instant::now() + Duration::from_secs(60 * minutes));
        while tally.failed.load(Relaxed) < arguments.failures && deadline.is_none_or(|end| Instant::now() < end) {
            let number = tally.started.fetch_add(self.seeds_a_step, Relaxed);
            if number >= count {
                break;
            }
            let (seed, seeds) = (arguments.first + number, self.seeds_a_step.min(count - number));
            current.store(seed, Relaxed);
            SEED.set(seed);
            match (self.step)(seed..seed + seeds) {
                Ok(true) => tally.passed.fetch_add(seeds, Relaxed),
                Ok(false) => tally.too_long.fetch_add(seeds, Relaxed),
                Err(finding) => {
                    self.save(&finding);
                    tally.failed.fetch_add(1, Relaxed)
                }
            };
        }
        current.store(IDLE, Relaxed);
    }

    fn save(&self, finding: &Finding) {
        let folder = files::repository("target/fuzz");
        let path = folder.join(format!("{}_{}.{}", self.name, finding.seed, self.extension));
        let summary = finding.text.lines().next().unwrap_or_default();
        match std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&path, &finding.text)) {
            Ok(()) => println!("{} {summary}", path.display()),
            Err(error) => println!("cannot write {}: {error}\n{}", path.display(), finding.text),
        }
    }

    fn report(&self, tally: &Tally) {
        let [passed, too_long, failed] = [&tally.passed, &tally.too_long, &tally.failed].map(|it| it.load(Relaxed));
        let uncompared = if too_long > 0 { format!(", {too_long} ran too long to compare") } else { String::new() };
        println!("{}: {passed} passed, {failed} failed{uncompared}", self.name);
    }
}

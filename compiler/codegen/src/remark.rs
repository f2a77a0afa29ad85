//! What the compiler has to say about its decisions. `--remarks` prints these.

use crate::ir::Loc;
use crate::short_names;
use std::fmt;

#[derive(Clone, Debug)]
pub struct Remark {
    /// A kernel, or one of its further forms such as `NAME.general`.
    pub function: String,
    pub decision: Decision,
}

/// A place is `file:line`.
#[derive(Clone, Debug)]
pub enum Decision {
    /// How the threads of one region run.
    Region {
        number: u32,
        place: Option<String>,
        plan: RegionPlan,
    },
    /// The costliest of what the region before it does lane by lane.
    Slow {
        place: String,
        cause: Slowness,
    },
    Interchanged {
        place: String,
    },
    /// The loop with this access takes several elements of each thread's row at once.
    UnrolledAlongRows {
        place: String,
    },
    /// This form exists for blocks whose rows are this long.
    ServesShortRows(u32),
    /// Gangs run along `threadIdx.y`.
    Transposed,
    /// The runtime may run neighbouring blocks as one.
    Mergeable,
    /// This form exists for the blocks whose rows are not whole warps.
    ServesSplitWarps,
    ScheduledAtRunTime(Obstacle),
    /// Only the code between two barriers is scheduled at run time.
    StretchAtRunTime(Obstacle),
    /// Each worker combines this atomic, and the kernel's others like it, in a table of its own.
    DeferredAtomics {
        place: String,
    },
    /// The back end could not make wide code, which is a fault of kcc.
    NarrowFallback {
        reason: String,
    },
}

/// Why an operation is no single vector instruction.
#[derive(Clone, Copy, Debug)]
pub enum Slowness {
    /// Neighbouring threads access memory this many bytes apart.
    Strided(i64),
    Scattered,
    Atomic,
    LongDivision,
    Call,
}

/// Why a kernel's threads cannot be scheduled at compile time.
#[derive(Clone, Debug)]
pub enum Obstacle {
    Requested,
    PollingLoop { place: String },
    WarpsWithoutVectors,
    DeepNesting,
    DividedWarp { place: String },
    DivergentBarrier { place: String },
}

#[derive(Clone, Copy, Debug)]
pub struct RegionPlan {
    pub code: Code,
    pub order: Option<Order>,
    /// Whether the thread loop visits only the threads that pass a guard.
    pub is_narrowed: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Code {
    Scalar(ScalarReason),
    Vector {
        lanes: u8,
        register_bits: u32,
        census: Census,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum ScalarReason {
    VectorsOff,
    DeepNesting,
    OneThreadPerRow,
    RedundantThreads,
    /// Vector code would be slower.
    Unprofitable(Census),
}

/// An order of threads other than row by row.
#[derive(Clone, Copy, Debug)]
pub enum Order {
    AcrossRows,
    Columns,
    FirstRowOnly,
}

/// What a region's vector code is made of. The first four count memory accesses.
#[derive(Clone, Copy, Default, Debug)]
pub struct Census {
    pub contiguous: u32,
    pub uniform: u32,
    /// Those that move several runs of consecutive elements.
    pub in_runs: u32,
    pub scattered: u32,
    /// The operations that a gang runs one lane at a time.
    pub lane_by_lane: u32,
    pub divergent_branches: u32,
    /// The costliest of the scattered and the lane-by-lane operations, if they dominate the region.
    pub bottleneck: Option<(Loc, Slowness)>,
}

impl RegionPlan {
    pub fn bottleneck(&self) -> Option<(Loc, Slowness)> {
        match self.code {
            Code::Vector { census, .. } | Code::Scalar(ScalarReason::Unprofitable(census)) => {
                census.bottleneck
            }
            Code::Scalar(_) => None,
        }
    }
}

impl Remark {
    /// Whether the user must hear of it without asking.
    pub fn is_warning(&self) -> bool {
        matches!(self.decision, Decision::NarrowFallback { .. })
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: ", short_names::of_symbol(&self.function))?;
        match &self.decision {
            Decision::Region {
                number,
                place: Some(place),
                plan,
            } => write!(f, "region {number} ({place}): {plan}"),
            Decision::Region { number, plan, .. } => write!(f, "region {number}: {plan}"),
            Decision::Slow { place, cause } => write!(f, "slow at {place}: {cause}"),
            Decision::Interchanged { place } => write!(
                f,
                "the strided loop at {place} runs outside the thread loop"
            ),
            Decision::UnrolledAlongRows { place } => write!(
                f,
                "the loop at {place} takes several elements of each thread's row at once"
            ),
            Decision::ServesShortRows(1) => write!(f, "runs the blocks of one column"),
            Decision::ServesShortRows(length) => {
                write!(f, "runs the blocks whose rows have {length} threads")
            }
            Decision::Transposed => write!(f, "gangs run along threadIdx.y"),
            Decision::Mergeable => write!(f, "neighbouring blocks may run as one"),
            Decision::ServesSplitWarps => {
                write!(f, "runs the blocks whose rows are not whole warps")
            }
            Decision::ScheduledAtRunTime(obstacle) => {
                write!(f, "threads are scheduled at run time, since {obstacle}")
            }
            Decision::StretchAtRunTime(obstacle) => write!(
                f,
                "up to the next barrier, threads are scheduled at run time, since {obstacle}"
            ),
            Decision::DeferredAtomics { place } => {
                write!(f, "each worker combines the atomics from {place} on")
            }
            Decision::NarrowFallback { reason } => write!(
                f,
                "falls back to slow 128-bit vectors, by a fault of kcc: {reason}"
            ),
        }
    }
}

impl fmt::Display for Slowness {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Slowness::Strided(bytes) => write!(
                f,
                "neighbouring threads access memory {} bytes apart. Give each field an array of its own",
                bytes.unsigned_abs()
            ),
            Slowness::Scattered => f.write_str(
                "neighbouring threads access unrelated addresses. If you can, let threadIdx.x be the last index",
            ),
            Slowness::Atomic => f.write_str(
                "each thread makes this atomic by itself. Combine values within the thread or the warp first",
            ),
            Slowness::LongDivision => f.write_str(
                "each thread divides in 64 bits by itself. Use 32 bits if they are enough",
            ),
            Slowness::Call => f.write_str(
                "each thread makes this call by itself. Keep recursion, pointers to functions and calls such as printf out of hot code",
            ),
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Obstacle::Requested => write!(f, "that was asked for"),
            Obstacle::PollingLoop { place } => {
                write!(f, "the loop at {place} may wait for another thread")
            }
            Obstacle::WarpsWithoutVectors => write!(f, "warps need vector code, which is off"),
            Obstacle::DeepNesting => write!(f, "branches are nested too deep for vector code"),
            Obstacle::DividedWarp { place } => write!(f, "the warp may be divided at {place}"),
            Obstacle::DivergentBarrier { place } => {
                write!(f, "a barrier depends on the divergent branch at {place}")
            }
        }
    }
}

impl fmt::Display for RegionPlan {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.code {
            Code::Scalar(reason) => write!(f, "scalar: {reason}")?,
            Code::Vector {
                lanes,
                register_bits,
                census,
            } => write!(
                f,
                "vector, {lanes} lanes of {register_bits}-bit registers ({census})"
            )?,
        }
        match self.order {
            Some(Order::AcrossRows) => write!(f, "; across rows")?,
            Some(Order::Columns) => write!(f, "; by columns")?,
            Some(Order::FirstRowOnly) => write!(f, "; one row stands for all")?,
            None => {}
        }
        if self.is_narrowed {
            write!(f, "; narrowed to its guard")?;
        }
        Ok(())
    }
}

impl fmt::Display for ScalarReason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            ScalarReason::VectorsOff => write!(f, "vector code is off"),
            ScalarReason::DeepNesting => write!(f, "branches are nested too deep"),
            ScalarReason::OneThreadPerRow => write!(f, "one thread of a row runs"),
            ScalarReason::RedundantThreads => {
                write!(f, "one thread stands for all that do the same")
            }
            ScalarReason::Unprofitable(census) => {
                write!(f, "bound by what lanes do one at a time ({census})")
            }
        }
    }
}

impl fmt::Display for Census {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "accesses: {} contiguous, ", self.contiguous)?;
        if self.in_runs > 0 {
            write!(f, "{} in runs, ", self.in_runs)?;
        }
        write!(
            f,
            "{} uniform, {} scattered; ",
            self.uniform, self.scattered
        )?;
        write!(
            f,
            "{} lane by lane; {} divergent branches",
            self.lane_by_lane, self.divergent_branches
        )
    }
}

//! Runs the blocks of a grid.
//!
//! A launch starts out on the bet that no block waits for another: the workers run contiguous
//! chunks, and share nothing. The first block that yields ends that phase, and what is left of the
//! grid goes on as a [`Backlog`].

use std::ops::Range;
use std::sync::Mutex;

use super::backlog::{Backlog, Patience};
use super::profile;
use super::worker::{self, Frames, Parked};
use crate::error::{Error, Result};
use crate::grid::Grid;
use crate::pool::{self, Size};
use crate::random::Random;
use crate::settings::settings;
use crate::sys::lock;
use crate::{check, counting, device};

/// A grid of fewer instructions than this, over all threads, is done in the few microseconds that
/// help would cost.
const TINY_COST: u64 = 100_000;
/// With more threads than this, even a kernel that does next to nothing is worth sharing at once.
const FEW_THREADS: u64 = 8192;
/// `KCC_SEED` shuffles this many blocks at a time.
const SHUFFLED_BLOCKS: u64 = 1 << 16;

/// Runs a grid. Returns what is left of it if it seems to be waiting for something outside, and
/// `patience` runs out.
pub(super) fn start(grid: &Grid, patience: Patience) -> Result<Option<Backlog>> {
    let _timer = profile::Timer::start(grid, 1);
    grid.renumber();
    if let Some(checker) = check::hooks::active() {
        (checker.begin_launch)(grid);
    }
    if let Some(profiler) = counting::profiler() {
        (profiler.begin_launch)(grid);
    }
    let result = match run_until_yield(grid) {
        Ok(Some(backlog)) => backlog.run(grid, patience),
        finished => finished,
    };
    end_turn(grid, &result);
    result
}

/// Goes on with what [`start`] left.
pub(super) fn resume(grid: &Grid, backlog: Backlog, patience: Patience) -> Result<Option<Backlog>> {
    let _timer = profile::Timer::start(grid, 0);
    let result = backlog.run(grid, patience);
    end_turn(grid, &result);
    result
}

fn end_turn(grid: &Grid, result: &Result<Option<Backlog>>) {
    device::flush_output();
    if matches!(result, Ok(Some(_))) {
        return;
    }
    if let Some(checker) = check::hooks::active() {
        (checker.end_launch)(grid);
    }
    if let Some(profiler) = counting::profiler() {
        (profiler.end_launch)(grid);
    }
}

fn run_until_yield(grid: &Grid) -> Result<Option<Backlog>> {
    let blocks = grid.blocks();
    if let Some(seed) = settings().seed {
        return worker::enter(grid, |frames| run_shuffled(grid, frames, Random::new(seed)));
    }
    let threads = blocks.saturating_mul(grid.threads_per_block());
    let cost = u64::from(grid.kernel.cost());
    if (cost != 0 && threads.saturating_mul(cost) < TINY_COST) || grid.runs_alone() {
        let parked = worker::enter(grid, |frames| frames.start(grid, 0..blocks))?;
        return Ok(parked.map(|parked| {
            let unstarted = parked.block + 1..blocks;
            Backlog::new([parked], [unstarted])
        }));
    }
    run_spread(
        grid,
        if cost == 0 && threads <= FEW_THREADS {
            Size::Unknown
        } else {
            Size::Large
        },
    )
}

fn run_spread(grid: &Grid, size: Size) -> Result<Option<Backlog>> {
    #[derive(Default)]
    struct Stops {
        parked: Vec<Parked>,
        unstarted: Vec<Range<u64>>,
        failure: Option<Error>,
    }

    let stops = Mutex::new(Stops::default());
    let unclaimed = pool::spread(grid.blocks(), size, &|claims| {
        let stop = worker::enter(grid, |frames| {
            for blocks in &mut *claims {
                if let Some(parked) = frames.start(grid, blocks.clone())? {
                    return Ok(Some((parked.block + 1..blocks.end, parked)));
                }
            }
            Ok(None)
        });
        let Some(stop) = stop.transpose() else { return };
        claims.stop();
        let mut stops = lock(&stops);
        match stop {
            Ok((unstarted, parked)) => {
                stops.unstarted.push(unstarted);
                stops.parked.push(parked);
            }
            Err(error) => _ = stops.failure.get_or_insert(error),
        }
    });
    let Stops {
        parked,
        unstarted,
        failure,
    } = stops
        .into_inner()
        .unwrap_or_else(|poisoned| poisoned.into_inner());
    match failure {
        Some(error) => Err(error),
        None => Ok((!parked.is_empty())
            .then(|| Backlog::new(parked, unstarted.into_iter().chain(unclaimed)))),
    }
}

fn run_shuffled(grid: &Grid, frames: &mut Frames, mut random: Random) -> Result<Option<Backlog>> {
    let blocks = grid.blocks();
    for first in (0..blocks).step_by(SHUFFLED_BLOCKS as usize) {
        let end = blocks.min(first + SHUFFLED_BLOCKS);
        let mut order: Vec<u64> = (first..end).collect();
        random.shuffle(&mut order);
        while let Some(block) = order.pop() {
            if let Some(parked) = frames.start(grid, block..block + 1)? {
                let unstarted = order
                    .iter()
                    .map(|&block| block..block + 1)
                    .chain(std::iter::once(end..blocks));
                return Ok(Some(Backlog::new([parked], unstarted)));
            }
        }
    }
    Ok(None)
}

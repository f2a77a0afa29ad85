//! Runs a grid, and what its threads launch.

mod backlog;
mod blocks;
mod descendants;
mod fault;
mod profile;
pub(crate) mod routine;
#[cfg(test)]
mod tests;
mod worker;

use std::sync::OnceLock;

use crate::error::Result;
use crate::grid::Grid;
use backlog::Backlog;
pub(crate) use backlog::Patience;
use descendants::Descendants;

/// What is left of a launch.
pub(crate) enum Unfinished {
    Blocks(Backlog),
    /// Runs the grid's descendants to their end.
    Family(Box<dyn FnOnce() -> Result<()> + Send>),
}

type Start = fn(&Grid, Patience) -> Result<Option<Unfinished>>;

/// Starts a grid whose threads may launch others. A pointer lets the linker leave all that out of a
/// program without such kernels.
static START_FAMILY: OnceLock<Start> = OnceLock::new();

pub(crate) fn link_families() {
    START_FAMILY.get_or_init(|| {
        |grid, patience| {
            let rest = Descendants::start(grid)?.run(patience)?;
            let finish = |rest: Descendants| move || rest.run(Patience::Endless).map(drop);
            Ok(rest.map(|rest| Unfinished::Family(Box::new(finish(rest)))))
        }
    });
}

/// Runs a grid to its end.
pub(crate) fn run(grid: &Grid) -> Result<()> {
    start(grid, Patience::Endless).map(drop)
}

/// Runs a grid. Returns what is left of it if it seems to be waiting for something outside, and
/// `patience` runs out.
pub(crate) fn start(grid: &Grid, patience: Patience) -> Result<Option<Unfinished>> {
    match START_FAMILY.get() {
        Some(start_family) if grid.kernel.module().calls_device_api() => {
            start_family(grid, patience)
        }
        _ => Ok(blocks::start(grid, patience)?.map(Unfinished::Blocks)),
    }
}

/// Runs what [`start`] left to its end.
pub(crate) fn finish(grid: &Grid, rest: Unfinished) -> Result<()> {
    match rest {
        Unfinished::Blocks(backlog) => blocks::resume(grid, backlog, Patience::Endless).map(drop),
        Unfinished::Family(finish) => finish(),
    }
}

//! What the blocks of a checked launch share, and what happens when a kernel is not checked.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::sync::{Arc, Mutex, OnceLock};

use super::arena::Chunks;
use super::footprints::Viewer;
use super::log::{self, Kind, Report};
use super::order::Batches;
use super::{report, shadow, timeline};
use crate::abi::check::{LINKED_NOTE, Site};
use crate::abi::jit::NOTE_OWNER;
use crate::grid::Grid;
use crate::memory::{self, Allocation};
use crate::module::{self, Module};
use crate::settings::settings;
use crate::sys::{binaries, lock};

pub(super) struct Launch {
    /// No other launch that may still run has it, and it is not 0.
    pub(super) number: u32,
    pub(super) viewer: Viewer,
    pub(super) batches: Arc<Batches>,
    pub(super) chunks: Arc<Chunks>,
    /// The starts of the allocations that the kernel may write, if they are known.
    written: OnceLock<Option<Vec<usize>>>,
    /// By the index of each site that has read unset global memory, the first such address.
    unset_reads: Mutex<BTreeMap<u32, usize>>,
    has_signalled: AtomicBool,
    has_signalled_host: AtomicBool,
}

/// Whether a binary of the process was linked with `--check`.
static IS_DEMANDED: AtomicBool = AtomicBool::new(false);
/// Whether a module that was compiled without it has been loaded, and no report has said so.
static HAS_UNCHECKED_MODULE: AtomicBool = AtomicBool::new(false);
/// The allocations with an `id` up to this may have been written by code that is not checked.
static SET_UP_TO: AtomicU64 = AtomicU64::new(0);

/// Turns the checker on if a module that is being loaded, or the program, asks for that.
pub(crate) fn notice_module(module: Module) {
    let linked = binaries::collect(|binary| binary.note(NOTE_OWNER, LINKED_NOTE).map(drop));
    if !linked.is_empty() {
        IS_DEMANDED.store(true, Relaxed);
        HAS_UNCHECKED_MODULE.fetch_or(!module.is_checked(), Relaxed);
    }
    if module.is_checked() || !linked.is_empty() || settings().check {
        module::start_checking();
        log::conclude_at_exit();
        log::before_conclusion(|| {
            report_unchecked_modules();
            super::report_at_exit();
        });
    }
}

const RECOMPILE: &str =
    "compile its file again with --check; a cache such as ccache may hold an older object";

/// The host code of a CUDA file is unchecked too, even if none of its kernels has run.
fn report_unchecked_modules() {
    if HAS_UNCHECKED_MODULE.load(Relaxed) {
        let title = "some host code runs unchecked: a CUDA object was not compiled with --check";
        log::file(Report::new(Kind::Unchecked, title).note(RECOMPILE));
    }
}

/// Code is about to run that writes device memory unseen.
pub(crate) fn take_all_as_set() {
    if module::any_is_checked() {
        SET_UP_TO.fetch_max(memory::changes(), Relaxed);
    }
}

/// Whether we know which bytes of an allocation are set. The host's writes are not all seen.
pub(super) fn starts_unset(allocation: &Allocation) -> bool {
    allocation.kind.is_device_only() && allocation.apart && allocation.id > SET_UP_TO.load(Relaxed)
}

pub(crate) fn begin_launch(grid: &Grid) {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    let name = report::short_name(&grid.kernel.name());
    if !grid.kernel.module().is_checked() {
        take_all_as_set();
        if IS_DEMANDED.load(Relaxed) || settings().check {
            let title = format!("kernel {name} runs unchecked: it was not compiled with --check");
            HAS_UNCHECKED_MODULE.store(false, Relaxed);
            log::file(
                Report::new(Kind::Unchecked, title)
                    .of_kernel(name)
                    .note(RECOMPILE),
            );
        }
        return;
    }
    shadow::catch_up();
    timeline::name_kernel(timeline::running(), name);
    *lock(&grid.check) = Some(Arc::new(Launch {
        number: NEXT.fetch_add(1, Relaxed) % u32::MAX + 1,
        viewer: Viewer::new(timeline::running()),
        batches: Arc::default(),
        chunks: Arc::default(),
        written: OnceLock::new(),
        unset_reads: Mutex::default(),
        has_signalled: AtomicBool::new(false),
        has_signalled_host: AtomicBool::new(false),
    }));
}

/// No block of the grid will run again.
pub(crate) fn end_launch(grid: &Grid) {
    if let Some(launch) = Launch::of(grid) {
        launch.chunks.release();
    }
}

impl Launch {
    pub(super) fn of(grid: &Grid) -> Option<Arc<Launch>> {
        if !grid.kernel.module().is_checked() {
            return None;
        }
        lock(&grid.check).clone()?.downcast().ok()
    }

    /// `start` is the site at which the kernel starts.
    pub(super) fn note_written(&self, grid: &Grid, start: &Site) {
        self.written.get_or_init(|| {
            let list = Some(start.written_params).filter(|list| !list.is_null())?;
            // SAFETY: the list is not read past the entry that ends it.
            let offsets = (0..).map(|index| unsafe { *list.add(index) });
            let allocation = |offset: u32| {
                let pointer = grid
                    .argument_words()
                    .nth(offset as usize / size_of::<usize>())?;
                // A null pointer stands for an output that is not wanted.
                (pointer == 0)
                    .then_some(0)
                    .or_else(|| Some(memory::find(pointer)?.start))
            };
            offsets
                .take_while(|&it| it != u32::MAX)
                .map(allocation)
                .collect()
        });
    }

    pub(super) fn may_write(&self, allocation: &Allocation) -> bool {
        let known = self.written.get().and_then(Option::as_ref);
        known.is_none_or(|starts| starts.contains(&allocation.start))
    }

    pub(super) fn note_unset_read(&self, site: &Site, address: usize) {
        lock(&self.unset_reads).entry(site.index).or_insert(address);
    }

    pub(super) fn unset_read(&self, site: &Site) -> Option<usize> {
        lock(&self.unset_reads).get(&site.index).copied()
    }

    pub(super) fn note_signal(&self) {
        if !self.has_signalled.load(Relaxed) {
            self.has_signalled.store(true, Relaxed);
            timeline::note_signal(self.viewer.operation);
        }
    }

    /// The host may be polling for what the kernel has written, and we may not see it do so.
    pub(super) fn note_signal_to_host(&self) {
        if !self.has_signalled_host.load(Relaxed) {
            self.has_signalled_host.store(true, Relaxed);
            timeline::settle_operation(self.viewer.operation);
        }
    }
}

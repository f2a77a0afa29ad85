//! The sums over all launches so far. They hold no pointer into an object, which may be unloaded
//! before the report.

use std::collections::BTreeMap;
use std::ffi::CString;

use super::costs::Costs;
use super::counters::{self, Counted, Examples, Reading};
use crate::abi::profile::Request;
use crate::module::Kernel;

pub(super) struct Totals {
    /// By symbol and source file, since each file may have a private kernel of one name.
    kernels: BTreeMap<(CString, CString), KernelTotals>,
}

pub(super) struct KernelTotals {
    pub(super) name: String,
    pub(super) symbol: String,
    pub(super) launches: u64,
    /// Whether it was compiled without `--profile`.
    pub(super) is_uncounted: bool,
    pub(super) costs: Costs,
    /// By file and line. Both are empty or 0 for code that has no line information.
    files: BTreeMap<CString, BTreeMap<u32, Line>>,
}

#[derive(Default)]
pub(super) struct Line {
    pub(super) costs: Costs,
    /// Indexed by [`Request`].
    pub(super) examples: [Examples; Request::ALL.len()],
}

impl Totals {
    pub(super) const fn new() -> Totals {
        Totals {
            kernels: BTreeMap::new(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.kernels.is_empty()
    }

    pub(super) fn of(&mut self, kernel: Kernel) -> &mut KernelTotals {
        // SAFETY: a kernel's profile is null or a table, and its object is loaded.
        let file = unsafe { counters::first_file(kernel.profile()) };
        let entry = self.kernels.entry((kernel.symbol().into(), file));
        entry.or_insert_with(|| KernelTotals {
            name: kernel.name(),
            symbol: kernel.symbol().to_string_lossy().into(),
            launches: 0,
            is_uncounted: kernel.profile().is_null(),
            costs: Costs::default(),
            files: BTreeMap::new(),
        })
    }

    /// Those that have counts, by name.
    pub(super) fn counted(&self) -> Vec<&KernelTotals> {
        let mut kernels = Vec::from_iter(self.kernels.values());
        kernels.retain(|kernel| !kernel.is_uncounted);
        kernels.sort_by_key(|kernel| &kernel.name);
        kernels
    }

    pub(super) fn uncounted_names(&self) -> Vec<&str> {
        let uncounted = self.kernels.values().filter(|kernel| kernel.is_uncounted);
        uncounted.map(|kernel| &*kernel.name).collect()
    }
}

impl KernelTotals {
    pub(super) fn add(&mut self, reading: &Reading) {
        reading.add_to(&mut self.costs);
        let lines = match self.files.get_mut(reading.file) {
            Some(lines) => lines,
            None => self.files.entry(reading.file.into()).or_default(),
        };
        let line = lines.entry(reading.line).or_default();
        reading.add_to(&mut line.costs);
        if let Counted::Access(access) = &reading.counted {
            line.examples[access.request as usize].merge(&access.examples);
        }
    }

    pub(super) fn files(&self) -> impl Iterator<Item = (String, &BTreeMap<u32, Line>)> {
        let files = self.files.iter();
        files.map(|(file, lines)| (file.to_string_lossy().into(), lines))
    }
}

//! Nsight Compute's metrics that follow from the runtime's counts.

use super::launches::Launch;
use super::pattern::Pattern;
use crate::{Error, Result};
use kcc_abi::WARP_SIZE;
use kcc_abi::profile::SECTOR_SIZE;

/// The bytes that all banks of shared memory serve in one pass.
const PASS_BYTES: f64 = 128.0;
const PERCENT: f64 = 100.0;

#[derive(Clone)]
pub(super) struct Metric {
    pub(super) name: String,
    pub(super) unit: &'static str,
    /// The names of the counts whose sum it is, with spaces between them.
    terms: String,
    form: Form,
}

#[derive(Clone)]
enum Form {
    Times(u64),
    /// The sum over that of `divisor`, times `scale`. It is 0 if nothing was counted.
    Quotient {
        divisor: String,
        scale: f64,
    },
    /// The percentage of the count `whole` that the sum leaves. It is 100 if nothing was counted.
    Remainder {
        whole: &'static str,
    },
}

impl Metric {
    /// As it is printed.
    pub(super) fn value(&self, launch: &Launch) -> String {
        let quotient = |part: u64, whole: u64, scale: f64| match whole {
            0 => "0".into(),
            _ => format!("{:.2}", scale * part as f64 / whole as f64),
        };
        let value = sum(launch, &self.terms).and_then(|total| {
            Some(match &self.form {
                Form::Times(factor) => (total * factor).to_string(),
                Form::Quotient { divisor, scale } => quotient(total, sum(launch, divisor)?, *scale),
                Form::Remainder { whole } => {
                    let whole = sum(launch, whole)?.max(1);
                    quotient(whole.checked_sub(total)?, whole, PERCENT)
                }
            })
        });
        value.unwrap_or_else(|| "n/a".into())
    }
}

fn sum(launch: &Launch, terms: &str) -> Option<u64> {
    terms.split(' ').map(|name| launch.count(name)).sum()
}

/// The metrics that one name in `--metrics` stands for. A name without its suffix stands for each
/// suffix that is counted.
pub(super) fn named(name: &str) -> Result<Vec<Metric>> {
    let mut found = all();
    match name.strip_prefix("regex:") {
        Some(pattern) => {
            let pattern = Pattern::new(pattern)?;
            found.retain(|metric| pattern.is_found_in(&metric.name));
        }
        None => found.retain(|it| it.name == name || it.name.split('.').next() == Some(name)),
    }
    if found.is_empty() {
        return Err(Error::new(format!(
            "kcc does not count the metric {name}. It knows no GPU's time, cache hits or \
             registers; `ncu --query-metrics` lists what it counts"
        )));
    }
    Ok(found)
}

/// Sorted by name.
pub(super) fn all() -> Vec<Metric> {
    let mut table = Table(Vec::new());
    table.global_memory();
    table.shared_memory();
    table.arithmetic();
    table.control();
    table.0.sort_by(|a, b| a.name.cmp(&b.name));
    table.0
}

struct Table(Vec<Metric>);

impl Table {
    fn add(&mut self, name: &str, unit: &'static str, terms: &str, form: Form) {
        self.0.push(Metric {
            name: name.into(),
            unit,
            terms: terms.into(),
            form,
        });
    }

    fn sum(&mut self, name: &str, unit: &'static str, terms: &str) {
        self.add(&format!("{name}.sum"), unit, terms, Form::Times(1));
    }

    fn global_memory(&mut self) {
        let operations = [
            ("ld", "load"),
            ("st", "store"),
            ("atom", "atomic"),
            ("red", "reduction"),
        ];
        for (op, kind) in operations {
            let [requests, sectors, bytes] =
                ["requests", "sectors", "bytes"].map(|count| format!("global_{kind}_{count}"));
            let path = format!("pipe_lsu_mem_global_op_{op}");
            self.sum(&format!("l1tex__t_requests_{path}"), "request", &requests);
            self.sum(&format!("l1tex__t_sectors_{path}"), "sector", &sectors);
            let name = format!("l1tex__t_bytes_{path}.sum");
            self.add(&name, "byte", &sectors, Form::Times(SECTOR_SIZE as u64));
            let name = format!("l1tex__average_t_sectors_per_request_{path}.ratio");
            self.add(&name, "sector/request", &sectors, over(&requests, 1.0));
            for prefix in ["smsp__", "smsp__sass_", "sm__sass_"] {
                let name = format!("{prefix}inst_executed_op_global_{op}");
                self.sum(&name, "inst", &requests);
            }
            if matches!(op, "ld" | "st") {
                let name = format!("smsp__sass_average_data_bytes_per_sector_mem_global_op_{op}");
                let used_share = over(&sectors, PERCENT / SECTOR_SIZE as f64);
                self.add(&format!("{name}.pct"), "%", &bytes, used_share);
                let name = format!("{name}.ratio");
                self.add(&name, "byte/sector", &bytes, over(&sectors, 1.0));
            }
        }
    }

    fn shared_memory(&mut self) {
        const KINDS: [&str; 3] = ["load", "store", "atomic"];
        let of_all = |count| KINDS.map(|kind| format!("shared_{kind}_{count}")).join(" ");
        let passes = "l1tex__data_pipe_lsu_wavefronts_mem_shared";
        let conflicts = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared";
        self.sum(passes, "", &of_all("passes"));
        self.sum(conflicts, "", &of_all("conflicts"));
        for (op, kind) in ["ld", "st", "atom"].into_iter().zip(KINDS) {
            let count = |count| format!("shared_{kind}_{count}");
            self.sum(&format!("{passes}_op_{op}"), "", &count("passes"));
            self.sum(&format!("{conflicts}_op_{op}"), "", &count("conflicts"));
            for prefix in ["smsp__", "smsp__sass_", "sm__sass_"] {
                let name = format!("{prefix}inst_executed_op_shared_{op}");
                self.sum(&name, "inst", &count("requests"));
            }
        }
        let name = "smsp__sass_average_data_bytes_per_wavefront_mem_shared.pct";
        let used_share = over(&of_all("passes"), PERCENT / PASS_BYTES);
        self.add(name, "%", &of_all("bytes"), used_share);
    }

    fn arithmetic(&mut self) {
        for unit in ["sm", "smsp"] {
            for (letter, precision) in [("f", "fp32"), ("d", "fp64")] {
                for op in ["add", "mul", "fma"] {
                    let name = format!("{unit}__sass_thread_inst_executed_op_{letter}{op}_pred_on");
                    self.sum(&name, "inst", &format!("{precision}_{op}"));
                }
            }
        }
    }

    fn control(&mut self) {
        let targets = "smsp__sass_branch_targets_threads_divergent";
        self.sum(targets, "", "divergent_branches");
        let name = "smsp__sass_average_branch_targets_threads_uniform.pct";
        let uniform = Form::Remainder { whole: "branches" };
        self.add(name, "%", "divergent_branches", uniform);
        let name = "smsp__thread_inst_executed_per_inst_executed";
        for (suffix, unit, scale) in [("ratio", "", 1.0), ("pct", "%", PERCENT / WARP_SIZE as f64)]
        {
            let active = over("warp_operations", scale);
            self.add(
                &format!("{name}.{suffix}"),
                unit,
                "thread_operations",
                active,
            );
        }
    }
}

fn over(divisor: &str, scale: f64) -> Form {
    let divisor = divisor.into();
    Form::Quotient { divisor, scale }
}

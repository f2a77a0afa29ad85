//! Checks the host's side: the accesses of its code in CUDA files, and its calls of the API.

use std::sync::atomic::Ordering::Relaxed;

use super::footprints::Usage;
use super::line::{LINE, byte_range};
use super::log::{self, Kind, Report};
use super::objects::{Object, whereabouts};
use super::places::Place;
use super::{report, shadow, timeline};
use crate::abi::check::variables;
use crate::memory;
use crate::module::any_is_checked;
use crate::sharing;
use crate::sys::{fork::Global, returned, trace::Trace};

#[inline(always)]
fn check(address: usize, size: usize, usage: Usage) {
    shadow::catch_up();
    let Some(shadow) = shadow::existing(address) else {
        return;
    };
    if shadow.line.is_device_only.load(Relaxed) {
        return touch_device_memory(address, usage);
    }
    let bytes = byte_range(address & !(LINE - 1), address..address + size);
    if let Some(rival) = shadow.line.footprints.rival_of_host(usage, bytes) {
        let is_flag = rival.usage == Usage::StrongWrite && timeline::has_signalled(rival.operation);
        if !is_flag {
            report::host_race(usage, address, rival);
        }
        // One report is enough for one missing wait.
        timeline::settle_operation(rival.operation);
    }
}

#[cold]
fn touch_device_memory(address: usize, usage: Usage) {
    // A program that goes through an array would otherwise spend its time here.
    if let [Some(allocation), _] = memory::neighbours(address) {
        shadow::mark_device_only(&allocation, false);
    }
    let place = Place::of_trace(Trace::capture());
    let what = format!("{} at {place} by the host", report::verb(usage));
    let report = Report::new(Kind::HostAccess, "host access to device memory");
    log::file(report.at(what, place).notes(whereabouts(address)));
}

macro_rules! accesses {
    ($($name:ident $size:literal $usage:ident,)*) => {$(
        pub(crate) extern "C" fn $name(address: usize) {
            check(address, $size, Usage::$usage);
        }
    )*};
}

accesses! {
    kcc1_check_host_load1 1 Read,
    kcc1_check_host_load2 2 Read,
    kcc1_check_host_load4 4 Read,
    kcc1_check_host_load8 8 Read,
    kcc1_check_host_load16 16 Read,
    kcc1_check_host_store1 1 Write,
    kcc1_check_host_store2 2 Write,
    kcc1_check_host_store4 4 Write,
    kcc1_check_host_store8 8 Write,
    kcc1_check_host_store16 16 Write,
}

/// The memory that a call says one of its pointers is to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Claim {
    Host,
    Device,
    Either,
}

/// Checks the pointer that is the `role` of a copy or a fill, such as its source.
pub(crate) fn check_pointer(role: &str, address: usize, claim: Claim) {
    if !any_is_checked() {
        return;
    }
    let [below, _] = memory::neighbours(address);
    let is_freed = below.is_some_and(|it| it.freed && it.bytes().contains(&address));
    let (kind, title, problem) = match (memory::find(address), claim) {
        _ if is_freed => (Kind::Freed, "use after free", "has been freed"),
        (None, Claim::Device) => (
            Kind::Direction,
            "copy or fill in the wrong direction",
            "is said to be on the device, but is ordinary host memory",
        ),
        (Some(allocation), Claim::Host) if !allocation.kind.is_shared_with_host() => (
            Kind::Direction,
            "copy or fill in the wrong direction",
            "is said to be on the host, but is device memory",
        ),
        _ => return,
    };
    let place = Place::of_trace(Trace::capture());
    let what = format!("the {role} of the call at {place} {problem}");
    log::file(
        Report::new(kind, title)
            .at(what, place)
            .notes(whereabouts(address)),
    );
}

/// The calls that have failed and whose result was dropped, each with its error's description.
static IGNORED: Global<Vec<(Trace, String)>> = Global::new(Vec::new());

/// The running function of the API is about to return an error.
pub(crate) fn note_error(description: impl FnOnce() -> String) {
    let Some(runtime) = sharing::server().filter(|_| any_is_checked()) else {
        return;
    };
    let trace = Trace::capture();
    let callers = trace.outside(|function| runtime.exports(function));
    // SAFETY: those calls are in progress.
    if callers.is_some_and(|callers| unsafe { returned::is_dropped(callers) }) {
        let mut ignored = IGNORED.lock();
        if ignored.iter().all(|(known, _)| *known != trace) {
            ignored.push((trace, description()));
        }
    }
}

/// The program has asked for the latest error.
pub(crate) fn collect_errors() {
    if any_is_checked() {
        IGNORED.lock().clear();
    }
}

/// Reports the faults that only show when the program ends.
pub(super) fn report_at_exit() {
    report_ignored_errors();
    if std::env::var_os(variables::LEAKS).is_some_and(|it| it == "1") {
        report_leaks();
    }
}

fn report_leaks() {
    let next = |address| memory::neighbours(address)[1];
    for allocation in std::iter::successors(next(0), |it| next(it.start)) {
        let kind = allocation.kind;
        if !allocation.freed
            && matches!(
                kind,
                memory::Kind::Device | memory::Kind::Pooled | memory::Kind::Managed
            )
        {
            let place = Place::of_trace(allocation.made_by);
            let what = format!("{} was made at {place}", Object::from(allocation));
            log::file(Report::new(Kind::Leak, "memory that is never freed").at(what, place));
        }
    }
}

fn report_ignored_errors() {
    let ignored = std::mem::take(&mut *IGNORED.lock());
    for (call, description) in ignored {
        let place = Place::of_trace(call);
        let what = format!("the call at {place} failed with {description}");
        let title = "API error that the program never collects";
        log::file(Report::new(Kind::Api, title).at(what, place));
    }
}

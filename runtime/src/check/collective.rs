//! Follows barriers and warp operations, and checks who takes part in them.
//!
//! Device code tells us when it has passed one. Where threads are scheduled at run time, the
//! scheduler also shows us who waits where.

use std::ffi::{CStr, c_char};

use super::Block;
use super::gang::{Gang, ranks};
use super::hooks::Listener;
use super::log::{self, Kind};
use super::places::Place;
use crate::abi::check::Site;
use crate::abi::{self, EXITED, MAX_THREADS, ResumePoint, WARP_SIZE, wait};
use crate::dim3::Dim3;
use crate::lanes::{self, bits, describe_threads, lowest};
use crate::module::text;

const WARPS: usize = MAX_THREADS / WARP_SIZE;

/// A warp operation that not the whole warp took part in.
#[derive(Clone, Copy)]
struct Partial {
    place: *const c_char,
    mask: u32,
    /// The lanes that took part.
    group: u32,
}

#[derive(Default)]
pub(super) struct Collectives {
    is_scheduled: bool,
    /// For each warp, the lanes that have not been seen to pass the latest barrier.
    behind: [u32; WARPS],
    /// For each thread, its latest access that may have gone around a barrier or a warp operation.
    /// Empty if no thread has made one.
    bypasses: Vec<Option<&'static Site>>,
    /// For each thread, its latest partial operation. Empty likewise.
    partial: Vec<Option<Partial>>,
    /// For each warp, its latest operation if that named lanes which did not come.
    missed: [Option<Partial>; WARPS],
    /// The pairs of places that have been reported. A faulty one tends to be reached very often.
    reported: Vec<[*const c_char; 2]>,
}

impl Collectives {
    pub(super) fn begin(&mut self) {
        self.is_scheduled = false;
        self.behind = [0; _];
        self.bypasses.clear();
        self.partial.clear();
        self.missed = [None; _];
    }

    /// Those of some threads whose latest bypass passes the test, and the first one's.
    fn bypassers(
        &self,
        threads: impl Iterator<Item = usize>,
        test: impl Fn(&Site) -> bool,
    ) -> Option<(Vec<usize>, &'static Site)> {
        if self.bypasses.is_empty() {
            return None;
        }
        let went_around = |&rank: &usize| self.bypasses[rank].is_some_and(&test);
        let ranks: Vec<_> = threads.filter(went_around).collect();
        let site = self.bypasses[*ranks.first()?]?;
        Some((ranks, site))
    }
}

/// Whether a thread may have gone around the warp operation at `here` to get to `site`.
fn lies_after(site: &Site, here: *const c_char) -> bool {
    // SAFETY: the places of sites and of resume points are C strings.
    !site.bypassed.is_null() && unsafe { CStr::from_ptr(site.bypassed) == CStr::from_ptr(here) }
}

fn place(text_in_object: *const c_char) -> Place {
    // SAFETY: the places of sites and of resume points are C strings.
    Place::new(unsafe { text(text_in_object) })
}

fn describe(threads: impl Iterator<Item = usize>) -> String {
    describe_threads(&threads.collect::<Vec<_>>())
}

impl Listener for Block {
    fn begin_scheduled(&mut self, frame: *const abi::Frame, points: &[ResumePoint]) {
        self.begin(frame);
        self.collectives.is_scheduled = true;
        self.order.polls = points.iter().any(|point| point.wait == wait::POLL);
    }

    fn barrier(&mut self, resume: &[u32], points: &[ResumePoint]) {
        let resume = &resume[..self.threads()];
        let is_strict =
            |point: &u32| *point != EXITED && points[*point as usize].meets_any_barrier == 0;
        let mut strict = resume.iter().copied().filter(is_strict);
        let Some(point) = strict.next() else { return };
        let Some(other) = strict.find(|&other| other != point) else {
            return;
        };
        let places = [point, other].map(|point| points[point as usize].place);
        let at = |point: u32| {
            let threads = describe((0..resume.len()).filter(|&rank| resume[rank] == point));
            format!(
                "{threads} at the barrier at {}",
                place(points[point as usize].place)
            )
        };
        self.report_collective(Kind::Barrier, "divergent barrier", places, || {
            [at(point), at(other)]
        });
    }

    fn warp_operation(&mut self, warp: usize, group: u32, mask: u32, here: *const c_char) {
        let present = lanes::first(self.threads() - warp * WARP_SIZE);
        self.collectives.missed[warp] = None;
        if group == present && group & !mask == 0 {
            return self.order.sync_warp(warp);
        }
        self.order.sync_lanes(warp, group);
        let operation = Partial {
            place: here,
            mask,
            group,
        };
        self.note_partial(warp, operation);
        let absent = ranks(warp, mask & present & !group);
        let other_mask = |rank: usize| {
            let other = self.collectives.partial[rank]?;
            (other.place == here && other.mask != mask).then_some((rank, other.mask))
        };
        if group & !mask != 0 {
            let problem = || {
                format!(
                    "the mask leaves out {}",
                    describe(ranks(warp, group & !mask))
                )
            };
            self.report_mask(warp, operation, problem);
        } else if let Some((rank, other)) = absent.clone().find_map(other_mask) {
            let problem =
                || format!("the mask names thread {rank}, which came with mask {other:#010x}");
            self.report_mask(warp, operation, problem);
        } else if let Some((ranks, site)) = self
            .collectives
            .bypassers(absent, |it| lies_after(it, here))
        {
            self.report_warp_bypass(warp, operation, &ranks, site);
        } else if mask & present & !group != 0 {
            self.collectives.missed[warp] = Some(operation);
        }
    }

    fn deadlock(&self, point: &ResumePoint, at_barrier: bool, waits: &str) {
        let (kind, what) = match at_barrier {
            true => (Kind::Barrier, "divergent barrier or wrong warp mask"),
            false => (Kind::Mask, "wrong warp mask"),
        };
        let text = format!("threads wait for each other, and none can run{waits}");
        log::file(
            self.new_collective_report(kind, what)
                .at(text, place(point.place)),
        );
    }
}

/// What device code tells us.
impl Block {
    /// The first thread to pass a barrier ends the phase. Any thread that comes again has passed
    /// the next one.
    pub(super) fn pass_barrier(&mut self, gang: &Gang) {
        for (warp, lanes) in gang.warps() {
            if lanes & !self.collectives.behind[warp] != 0 {
                self.collectives.behind = [u32::MAX; _];
                self.order.pass_barrier();
                self.shared.begin_phase();
                self.look_for_bypassers(gang.site);
            }
            self.collectives.behind[warp] &= !lanes;
        }
    }

    /// A thread that is past a barrier before it opens has gone around it.
    fn look_for_bypassers(&mut self, barrier: &Site) {
        let (threads, here) = (0..self.threads(), barrier.place);
        let is_past = |site: &Site| site.barrier == barrier.barrier && site.barrier != 0;
        let Some((ranks, site)) = self.collectives.bypassers(threads.clone(), is_past) else {
            return;
        };
        self.report_collective(Kind::Barrier, "divergent barrier", [here; 2], || {
            let others = describe(threads.filter(|rank| !ranks.contains(rank)));
            let (ranks, next) = (describe_threads(&ranks), place(site.place));
            [
                format!("{others} at the barrier at {}", place(here)),
                format!("{ranks} went around it, and on to {next}"),
            ]
        });
    }

    /// Unless the scheduler has told us already, the gang is a warp.
    pub(super) fn pass_warp_operation(&mut self, gang: &Gang) {
        if self.collectives.is_scheduled {
            return;
        }
        let (warp, place) = (gang.first / WARP_SIZE, gang.site.place);
        let group_of = |lanes: u32| {
            let mask = gang.tag(lowest(lanes));
            let group = gang.lanes_with_tag(mask);
            Partial { place, mask, group }
        };
        let rest_after = |&rest: &u32| Some(rest & !group_of(rest).group).filter(|&rest| rest != 0);
        let groups = || std::iter::successors(Some(gang.lanes), rest_after).map(group_of);
        let first = group_of(gang.lanes);
        if first.group == gang.lanes {
            return self.warp_operation(warp, first.group, first.mask, place);
        }
        groups().for_each(|it| self.note_partial(warp, it));
        groups().for_each(|it| self.warp_operation(warp, it.group, it.mask, place));
    }

    fn note_partial(&mut self, warp: usize, operation: Partial) {
        self.collectives.partial.resize(self.threads(), None);
        for rank in ranks(warp, operation.group) {
            self.collectives.partial[rank] = Some(operation);
        }
    }

    #[inline(never)]
    pub(super) fn note_bypass(&mut self, gang: &Gang) {
        self.collectives.bypasses.resize(self.threads(), None);
        for lane in bits(gang.lanes) {
            self.collectives.bypasses[gang.first + lane] = Some(gang.site);
        }
        for (warp, lanes) in gang.warps() {
            if let Some(missed) = self.collectives.missed[warp]
                && let late @ 1.. = lanes & missed.mask & !missed.group
                && lies_after(gang.site, missed.place)
            {
                let ranks: Vec<_> = ranks(warp, late).collect();
                self.report_warp_bypass(warp, missed, &ranks, gang.site);
            }
        }
    }

    fn report_warp_bypass(
        &mut self,
        warp: usize,
        operation: Partial,
        ranks: &[usize],
        site: &Site,
    ) {
        self.report_mask(warp, operation, || {
            let (ranks, next) = (describe_threads(ranks), place(site.place));
            format!("the mask names {ranks}, which went around it, and on to {next}")
        });
    }

    fn report_mask(&mut self, warp: usize, operation: Partial, problem: impl FnOnce() -> String) {
        let Partial {
            place: here,
            mask,
            group,
        } = operation;
        self.report_collective(Kind::Mask, "wrong warp mask", [here; 2], || {
            let threads = describe(ranks(warp, group));
            [
                format!("{threads} at {} with mask {mask:#010x}", place(here)),
                problem(),
            ]
        });
    }

    fn new_collective_report(&self, kind: Kind, what: &str) -> log::Report {
        let mut report = self.new_report(kind, what);
        report.title += &format!(", block {}", Dim3::from(self.frame().block));
        report
    }

    /// `lines` gives a line for each place.
    fn report_collective(
        &mut self,
        kind: Kind,
        what: &str,
        places: [*const c_char; 2],
        lines: impl FnOnce() -> [String; 2],
    ) {
        if !self.collectives.reported.contains(&places) {
            self.collectives.reported.push(places);
            let ([first, second], report) = (lines(), self.new_collective_report(kind, what));
            log::file(
                report
                    .at(first, place(places[0]))
                    .at(second, place(places[1])),
            );
        }
    }
}

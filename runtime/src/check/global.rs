//! Follows a kernel's accesses to global memory.

use std::sync::atomic::Ordering::Relaxed;

use super::bounds::{Extent, Traits};
use super::footprints::{Footprint, Usage};
use super::gang::{Gang, Part, Run, byte_at};
use super::line::Bytes;
use super::race::{Record, Visit};
use super::report::UnsetUse;
use super::shadow::{self, Shadow};
use super::{Block, places, timeline};
use crate::abi::check::{access, tag};

impl Block {
    #[inline(always)]
    pub(super) fn track_global(&mut self, gang: &Gang, run: &Run, extent: Extent) {
        let traits = extent.traits;
        let only_reads = !gang.is(access::WRITE) && !traits.has(Traits::MAY_BE_WRITTEN);
        run.for_each_part(
            gang.first,
            #[inline(always)]
            |part| {
                let Some(shadow) = shadow::of(part.line) else {
                    return;
                };
                // Many blocks may read one line, and this way none has to write to its shadow.
                let is_known = only_reads
                    && shadow.line.footprints.has_read(&self.viewer, part.bytes)
                    && (part.bytes & !shadow.line.set.get() == 0
                        || !traits.has(Traits::STARTS_UNSET));
                if !is_known {
                    self.visit_global(gang, run, part, shadow, traits);
                }
            },
        );
    }

    #[inline(never)]
    fn visit_global(
        &mut self,
        gang: &Gang,
        run: &Run,
        part: &Part,
        shadow: Shadow,
        traits: Traits,
    ) {
        let (writes, line) = (gang.is(access::WRITE), shadow.line);
        let place = places::number(gang.site);
        let usage = match (writes, gang.is(access::STRONG)) {
            (false, false) => Some(Usage::Read),
            // It may be waiting for the very write that it would race with.
            (false, true) => None,
            (true, false) => Some(Usage::Write),
            (true, true) => Some(Usage::StrongWrite),
        };
        if gang.is(access::HAS_VALUE) && traits.has(Traits::MAY_FAULT) {
            // SAFETY: the thread is about to write there, and faults here if it cannot.
            unsafe { byte_at(part.line.max(run.start)) }.fetch_or(0, Relaxed);
        }
        let follows_unset = traits.has(Traits::STARTS_UNSET);
        let has_tags = writes && gang.has_tags(run);
        if run.count > 1 {
            shadow.prefetch_after(part.line, traits.has(Traits::MAY_BE_WRITTEN));
        }

        let (rival, mut unset) = shadow.locked(|races| {
            let footprints = &line.footprints;
            let rival =
                usage.and_then(|it| footprints.add(&mut self.viewer, it, place, part.bytes));
            if writes || traits.has(Traits::MAY_BE_WRITTEN) {
                let visit = &mut Visit {
                    record: Record::new(self.order.epoch(), place, gang.site.access),
                    writes,
                    generation: self.launch.number,
                    order: &self.order,
                    arena: &mut self.arena,
                    conflicts: &mut self.conflicts,
                    stores_same_value: &|rank| gang.stores_same_value(rank),
                };
                races.visit(visit, part);
            }
            let set = line.set.get();
            if writes {
                line.set.put(set | part.bytes);
                if gang.is(access::HAS_VALUE) {
                    gang.store_early(run, part);
                }
            }
            (rival, part.bytes & !set)
        });

        if writes && traits.has(Traits::DEVICE_ONLY) && unset != 0 {
            line.is_device_only.store(true, Relaxed);
        }
        if !follows_unset || !gang.is(access::READ) {
            unset = 0;
        }
        if unset != 0 || has_tags {
            self.follow_unset_global(gang, run, part, shadow, unset);
        }
        if let Some(rival) = rival {
            self.judge_rival(gang, run, part, rival);
        }
        if writes && gang.is(access::STRONG) {
            self.note_strong_write(gang, traits);
        }
    }

    /// Gives a tag to each thread that reads only `unset` bytes, and judges the values written.
    #[cold]
    fn follow_unset_global(
        &mut self,
        gang: &Gang,
        run: &Run,
        part: &Part,
        shadow: Shadow,
        unset: Bytes,
    ) {
        for (lane, bytes) in run.bytes_by_lane(part) {
            let (address, mut read) = (run.address_of(lane), 0);
            // New memory holds zeros. Any other value comes from a writer that we do not see.
            // SAFETY: the access has been found to be inside an object.
            let is_zero = |at| unsafe { byte_at(at) }.load(Relaxed) == 0;
            if (bytes & unset).count_ones() as usize == run.size
                && (address..address + run.size).all(is_zero)
            {
                read = tag::of_site(gang.site.index) | tag::COPIED;
                self.launch.note_unset_read(gang.site, address);
                self.set_verdict(lane, read);
            }
            if !gang.is(access::WRITE) {
                continue;
            }
            let written = match gang.is(access::COMBINES) {
                true => read.max(gang.tag(lane)) & !tag::COPIED,
                false => gang.tag(lane),
            };
            if written & tag::COPIED != 0 {
                shadow.locked(|_| shadow.line.set.put(shadow.line.set.get() & !bytes));
            } else if written != 0 {
                self.report_unset(gang.site, gang.first + lane, written, UnsetUse::Store);
            }
        }
    }

    /// Kernels that run at once may order their accesses as the blocks of one kernel do.
    #[cold]
    fn judge_rival(&self, gang: &Gang, run: &Run, part: &Part, rival: Footprint) {
        let may_have_waited = self.order.has_acquired
            && (self.order.polls || timeline::has_signalled(rival.operation));
        let mut lanes = run.bytes_by_lane(part);
        if !may_have_waited && let Some((lane, _)) = lanes.find(|it| it.1 & rival.bytes != 0) {
            self.report_stream_race(&gang.access_by(lane), rival);
        }
    }

    /// Such a write may tell another kernel or the host how far this one has come. An atomic
    /// update that releases nothing is taken for a sum.
    #[inline(never)]
    fn note_strong_write(&self, gang: &Gang, traits: Traits) {
        let is_store = !gang.is(access::READ);
        if is_store {
            self.launch.note_signal();
        }
        let releases = self.order.has_fenced || gang.is(access::RELEASE);
        if traits.has(Traits::SHARED_WITH_HOST) && (is_store || releases) {
            self.launch.note_signal_to_host();
        }
    }
}

//! Words the reports on accesses.

use std::sync::atomic::Ordering::Relaxed;

use super::footprints::{Footprint, Usage};
use super::gang::Gang;
use super::log::{self, Kind, Note, Report, count};
use super::objects::{self, Object};
use super::places::Place;
use super::timeline::{self, Activity, Operation, Role};
use super::{Access, Block};
use crate::abi::check::{Site, access, event, space, tag};
use crate::dim3::Dim3;
use crate::sys::trace::Trace;

/// The index in [`Site::state`] of what has been reported: a bit for each [`Fault`], and above them
/// the number of the place of its latest rival.
const REPORTED: usize = 1;
const RIVAL_SHIFT: u32 = 16;

#[derive(Clone, Copy)]
pub(super) enum Fault {
    OutOfBounds,
    Misaligned,
    UseAfterFree,
    UseAfterReturn,
    InvalidFree,
    HostMemory,
    NoPeerAccess,
    Uninitialized,
    RaceWithTransfer,
}

/// What an unset value has done that is a fault.
#[derive(Clone, Copy)]
pub(super) enum UnsetUse {
    Branch,
    Address,
    Store,
}

/// Whether this is the site's first such fault. A faulty site tends to be reached very often.
fn is_new(site: &Site, fault: Fault) -> bool {
    let (state, bit) = (&site.state[REPORTED], 1 << fault as u32);
    state.load(Relaxed) & bit == 0 && state.fetch_or(bit, Relaxed) & bit == 0
}

/// The same for a race with the place of this number.
fn is_new_rival(site: &Site, place: u16) -> bool {
    let change = |state: u32| {
        let faults = state & ((1 << RIVAL_SHIFT) - 1);
        Some(faults | u32::from(place) << RIVAL_SHIFT).filter(|&new| new != state)
    };
    (site.state[REPORTED].fetch_update(Relaxed, Relaxed, change)).is_ok()
}

fn space_name(space: u8) -> &'static str {
    match space {
        space::SHARED | space::DYNAMIC_SHARED => "shared",
        space::PRIVATE => "private",
        space::CONSTANT => "constant",
        _ => "global",
    }
}

pub(super) fn verb(usage: Usage) -> &'static str {
    match usage {
        Usage::Read => "read",
        Usage::Write | Usage::StrongWrite => "write",
    }
}

/// A kernel's name, without the arguments of its templates if they make it long, and without the
/// ABI tags that Numba appends.
pub(super) fn short_name(name: &str) -> String {
    const LONGEST: usize = 60;
    let name = name.split_once("[abi:").map_or(name, |(before, _)| before);
    if name.len() <= LONGEST {
        return name.into();
    }
    let (mut short, mut depth) = (String::new(), 0usize);
    for character in name.chars() {
        match (character, depth) {
            ('<', 0) => short.push_str("<...>"),
            (_, 0) => short.push(character),
            _ => {}
        }
        depth = (depth + usize::from(character == '<')).saturating_sub((character == '>').into());
    }
    short
}

/// The index of the `linear`th thread of a block, or block of a grid, of this shape.
fn index_in(shape: [u32; 3], linear: u64) -> Dim3 {
    let [width, height, _] = shape.map(u64::from);
    [
        linear % width,
        linear / width % height,
        linear / width / height,
    ]
    .map(|index| index as u32)
    .into()
}

fn stream_name(stream: timeline::Stream) -> String {
    match stream.role {
        Role::Legacy => "the default stream".into(),
        _ => format!("stream {:#x}", stream.handle),
    }
}

/// Says what a pending operation has done, and where. `place` is the number of a kernel's place.
fn deed(operation: Operation, usage: Usage, place: u16) -> Option<(String, Place)> {
    let (activity, stream) = timeline::describe(operation)?;
    let (who, place) = match activity {
        Activity::Launch(kernel) => (format!("kernel {kernel}"), Place::numbered(place)),
        Activity::Transfer(call) => ("a copy or fill".into(), Place::of_trace(call)),
    };
    let (verb, stream) = (verb(usage), stream_name(stream));
    Some((format!("{verb} at {place} by {who} in {stream}"), place))
}

/// Files a report that names one side of a race, after adding the other.
fn file_race(report: Report, rival: Footprint, notes: Vec<Note>) {
    if let Some((text, place)) = deed(rival.operation, rival.usage, rival.place) {
        log::file(report.at(format!("earlier {text}"), place).notes(notes));
    }
}

/// The running copy or fill races with another stream.
pub(super) fn transfer_race(usage: Usage, address: usize, rival: Footprint) {
    if let Some((text, place)) = deed(timeline::running(), usage, 0) {
        let report = Report::new(Kind::Race, "data race between streams").at(text, place);
        file_race(report, rival, objects::whereabouts(address));
    }
}

#[cold]
pub(super) fn host_race(usage: Usage, address: usize, rival: Footprint) {
    let place = Place::of_trace(Trace::capture());
    let title = "data race between the host and work that it has not synchronized with";
    let text = format!("{} at {place} by the host", verb(usage));
    let report = Report::new(Kind::Race, title).at(text, place);
    file_race(report, rival, objects::whereabouts(address));
}

impl Block {
    /// A report whose title ends in the kernel's name.
    pub(super) fn new_report(&self, kind: Kind, what: &str) -> Report {
        let kernel = short_name(&self.grid().kernel.name());
        Report::new(kind, format!("{what} in kernel {kernel}")).of_kernel(kernel)
    }

    fn who(&self, rank: usize, block: Option<u64>) -> String {
        let launch = &self.grid().launch;
        let block = block.map_or(self.index.unwrap_or(self.frame().block).into(), |block| {
            index_in(launch.grid, block)
        });
        format!(
            "block {block}, thread {}",
            index_in(launch.block, rank as u64)
        )
    }

    fn report_on(&self, kind: Kind, title: &str, access: &Access) -> Report {
        let size = count(access.size, "byte");
        let is = |flag| access.site.access & flag != 0;
        let what = match (is(access::READ), is(access::WRITE)) {
            (true, true) => format!("atomic update of {size}"),
            (true, false) => format!("read of {size}"),
            (false, true) => format!("write of {size}"),
            (false, false) => "free".into(),
        };
        let (place, who) = (Place::of_site(access.site), self.who(access.rank, None));
        let text = format!("{what} at {place} by {who}");
        self.new_report(kind, title).at(text, place)
    }

    /// Says which object holds `address`, which the access touches.
    pub(super) fn whereabouts(&self, access: &Access, address: usize) -> Vec<Note> {
        // SAFETY: a site's object is null or in the same table.
        let own = unsafe { access.site.object.as_ref() };
        let own = own.map(|it| Object::variable(it, access.origin, access.site.space));
        match own.or_else(|| self.object_at(access.site, address)) {
            Some(object) => object.explain(address, 1),
            None => vec![Note::new(format!("the address is {address:#x}"), None)],
        }
    }

    #[cold]
    pub(super) fn report(
        &self,
        fault: Fault,
        access: &Access,
        space: u8,
        details: impl FnOnce() -> Vec<Note>,
    ) {
        if !is_new(access.site, fault) {
            return;
        }
        let space = space_name(space);
        let (kind, title) = match fault {
            Fault::Misaligned => (
                Kind::Alignment,
                format!("misaligned access to {space} memory"),
            ),
            Fault::UseAfterFree => (Kind::Freed, "use after free".into()),
            Fault::UseAfterReturn => (Kind::Freed, "use of a local variable that has ended".into()),
            Fault::InvalidFree => (Kind::Freed, "free of what malloc did not return".into()),
            Fault::HostMemory => (Kind::HostMemory, "ordinary host memory used".into()),
            Fault::NoPeerAccess => (Kind::Peer, "access to another device's memory".into()),
            _ => (
                Kind::Bounds,
                format!("out-of-bounds access to {space} memory"),
            ),
        };
        log::file(self.report_on(kind, &title, access).notes(details()));
    }

    #[cold]
    pub(super) fn report_misaligned(&self, access: &Access, space: u8) {
        self.report(Fault::Misaligned, access, space, || {
            let mut notes = self.whereabouts(access, access.address);
            notes[0].text += &format!(", but must be a multiple of {}", access.site.align);
            notes
        });
    }

    /// Reports the conflicts that the gang's access has just been found to have.
    #[cold]
    pub(super) fn report_races(&mut self, gang: &Gang, space: u8) {
        while let Some(conflict) = self.conflicts.pop() {
            let earlier = conflict.earlier;
            if !is_new_rival(gang.site, earlier.place()) {
                continue;
            }
            let access = gang.access_by(conflict.rank - gang.first);
            let block = self.launch.batches.block_of(earlier.epoch());
            let (place, who) = (
                Place::numbered(earlier.place()),
                self.who(earlier.rank(), Some(block)),
            );
            let verb = if conflict.earlier_writes {
                "write"
            } else {
                "read"
            };
            let title = format!("data race in {} memory", space_name(space));
            let report = self.report_on(Kind::Race, &title, &access);
            let report = report.at(format!("earlier {verb} at {place} by {who}"), place);
            log::file(report.notes(self.whereabouts(&access, conflict.address)));
        }
    }

    #[cold]
    pub(super) fn report_stream_race(&self, access: &Access, rival: Footprint) {
        let is_first = match rival.place {
            0 => is_new(access.site, Fault::RaceWithTransfer),
            place => is_new_rival(access.site, place),
        };
        let Some((_, stream)) = is_first
            .then(|| timeline::describe(self.viewer.operation))
            .flatten()
        else {
            return;
        };
        let mut report = self.report_on(Kind::Race, "data race between streams", access);
        report.notes[0].text += &format!(" in {}", stream_name(stream));
        file_race(report, rival, self.whereabouts(access, access.address));
    }

    /// The thread of `rank` has used a value with this `tag` at `site`.
    #[cold]
    pub(super) fn report_unset(&self, site: &Site, rank: usize, tag: u32, how: UnsetUse) {
        // SAFETY: a site points to its tables, which list this many sites.
        let sites = unsafe {
            let tables = &*site.tables;
            std::slice::from_raw_parts(tables.sites, tables.site_count as usize)
        };
        // SAFETY: the listed sites are in the same table.
        let reader = sites
            .get(tag::site(tag))
            .map_or(site, |&it| unsafe { &*it });
        if !is_new(reader, Fault::Uninitialized) {
            return;
        }
        let (source, address) = (Place::of_site(reader), self.launch.unset_read(reader));
        let (kind, title, origin) = match reader.event {
            event::STRAY_SHUFFLE => (
                Kind::Mask,
                "shuffle from a lane that is outside its mask or has exited",
                "shuffle",
            ),
            event::LOCAL_READ => (
                Kind::Uninitialized,
                "use of an uninitialized local variable",
                "read",
            ),
            _ if address.is_some() => (
                Kind::Uninitialized,
                "use of uninitialized global memory",
                "read",
            ),
            _ => (
                Kind::Uninitialized,
                "use of uninitialized shared memory",
                "read",
            ),
        };
        let how = match how {
            UnsetUse::Branch => "decides a branch",
            UnsetUse::Address => "decides an address",
            UnsetUse::Store => "goes into what is stored to global memory",
        };
        let (place, who) = (Place::of_site(site), self.who(rank, None));
        let usage = Note::new(format!("its value {how} at {place} in {who}"), Some(place));
        // SAFETY: a site's object is null or in the same table.
        let variable = unsafe { reader.object.as_ref() }.filter(|_| address.is_none());
        let variable = variable.map(|it| Object::variable(it, 0, reader.space));
        let report = self.new_report(kind, title);
        let report = report
            .at(format!("{origin} at {source}"), source)
            .notes([usage]);
        let report =
            report.notes(variable.map(|it| Note::new(format!("the memory is {it}"), None)));
        log::file(report.notes(address.into_iter().flat_map(objects::whereabouts)));
    }
}

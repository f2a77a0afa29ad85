//! Finds the object that an access is in, and reports the access if there is none.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};
use std::ops::Range;

use super::gang::{Gang, Run};
use super::log::Note;
use super::objects::Object;
use super::report::Fault;
use super::{Access, Block, launch};
use crate::abi::check::{Site, event, space};
use crate::abi::{self, check};
use crate::memory::{self, Allocation, Kind};
use crate::settings::settings;
use crate::sys::{self, fork::Global};

/// No memory is mapped this low, so such an address came from a null pointer.
const NULL_PAGES: usize = 32 << 10;

/// The [`check::Tables::variables`] of the objects that have been seen to run.
static VARIABLES: Global<Vec<usize>> = Global::new(Vec::new());

/// An object is being unloaded. The others are listed again when they next need it.
pub(crate) fn forget_variables() {
    VARIABLES.lock().clear();
}

/// The texts of the runtime that device code has been given: the end of each, by its start.
static LENT_TEXTS: Global<BTreeMap<usize, usize>> = Global::new(BTreeMap::new());

/// Lets device code read `text`.
pub(crate) fn lend_text(text: &'static CStr) -> *const c_char {
    let _shield = sys::escape::Shield::raise();
    let start = text.as_ptr().addr();
    let end = start + text.to_bytes_with_nul().len();
    LENT_TEXTS.lock().insert(start, end);
    text.as_ptr()
}

/// The last lent text that starts at or before `address`.
fn lent_text_before(address: usize) -> Option<Range<usize>> {
    let texts = LENT_TEXTS.lock();
    let (&start, &end) = texts.range(..=address).next_back()?;
    Some(start..end)
}

/// A shared or private variable whose address has escaped.
pub(super) struct Variable {
    object: &'static check::Object,
    /// Whether its function has returned.
    has_ended: bool,
}

impl Variable {
    fn at(&self, start: usize, space: u8) -> Object {
        let mut object = Object::variable(self.object, start, space);
        object.is_freed = self.has_ended;
        object
    }
}

/// What is known of some global memory.
#[derive(Clone, Copy)]
pub(super) struct Traits(u8);

impl Traits {
    /// By this launch.
    pub(super) const MAY_BE_WRITTEN: u8 = 1;
    pub(super) const STARTS_UNSET: u8 = 2;
    pub(super) const DEVICE_ONLY: u8 = 4;
    pub(super) const SHARED_WITH_HOST: u8 = 8;
    /// It may be unmapped, or be mapped only for reading.
    pub(super) const MAY_FAULT: u8 = 16;

    pub(super) fn has(self, flag: u8) -> bool {
        self.0 & flag != 0
    }
}

/// The kind of memory that an access is in. Races are looked for in `GLOBAL` and `SHARED` only.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub(super) space: u8,
    pub(super) traits: Traits,
}

impl Extent {
    /// For anything but an allocation.
    const fn plain(space: u8) -> Extent {
        Extent {
            space,
            traits: Traits(Traits::MAY_BE_WRITTEN | Traits::MAY_FAULT),
        }
    }
}

const CACHED_SITES: usize = 128;

/// For each site, the addresses around its latest access that are known to be fine.
pub(super) struct Cache {
    entries: [(Range<usize>, Extent); CACHED_SITES],
    /// The value of [`memory::changes`] that the entries hold for.
    changes: u64,
}

impl Cache {
    pub(super) fn new() -> Cache {
        Cache {
            entries: [const { (0..0, Extent::plain(space::UNKNOWN)) }; _],
            changes: 0,
        }
    }

    pub(super) fn clear(&mut self) {
        self.entries.iter_mut().for_each(|entry| entry.0 = 0..0);
    }

    /// What the latest access of a site lay in, unless it names a variable.
    #[inline(always)]
    pub(super) fn allocation_of(&self, site: &Site) -> Option<(Range<usize>, Extent)> {
        let holds = site.space == space::UNKNOWN && self.changes == memory::changes();
        holds.then(|| self.entries[site.index as usize % CACHED_SITES].clone())
    }

    /// The entry for a lookup that was made after `changes`.
    fn entry(&mut self, site: &Site, changes: u64) -> &mut (Range<usize>, Extent) {
        if std::mem::replace(&mut self.changes, changes) != changes {
            self.clear();
        }
        &mut self.entries[site.index as usize % CACHED_SITES]
    }
}

impl Block {
    /// What a run lies in, if it is in bounds and that takes no search to tell.
    #[inline(always)]
    pub(super) fn known_extent(&self, gang: &Gang, run: &Run) -> Option<Extent> {
        let is_in = |start: usize, size: usize| {
            let end = run.start.wrapping_sub(start).checked_add(run.length());
            end.is_some_and(|end| end <= size) && run.size != 0
        };
        // SAFETY: a site's object is null or in the same table.
        match (gang.site.space, unsafe { gang.site.object.as_ref() }) {
            (space::DYNAMIC_SHARED, _) => {
                let bytes = self.dynamic_shared();
                is_in(bytes.start, bytes.end - bytes.start).then_some(Extent::plain(space::SHARED))
            }
            (space, Some(object)) => {
                is_in(gang.origin(run.lane), object.size as usize).then_some(Extent::plain(space))
            }
            _ => {
                let (bytes, extent) = &self.known.entries[gang.site.index as usize % CACHED_SITES];
                let is_from_there = |lane| (bytes.start..=bytes.end).contains(&gang.origin(lane));
                let fits = is_in(bytes.start, bytes.end - bytes.start)
                    && (extent.space != space::SHARED || is_from_there(run.lane));
                (fits && self.known.changes == memory::changes()).then_some(*extent)
            }
        }
    }

    /// Finds what an access lies in that has no [known extent](Block::known_extent), or reports it.
    pub(super) fn locate(&mut self, access: &Access) -> Option<Extent> {
        // SAFETY: a site's object is null or in the same table.
        let object = match (access.site.space, unsafe { access.site.object.as_ref() }) {
            (space::DYNAMIC_SHARED, _) => Object::dynamic_shared(self.dynamic_shared()),
            (space, Some(object)) => Object::variable(object, access.origin, space),
            _ => return self.search(access),
        };
        self.outside(access, object)
    }

    /// The variable of `site` begins or ends at `start`.
    pub(super) fn announce(&mut self, site: &Site, start: usize) {
        // SAFETY: a site's object is null or in the same table.
        let Some(object) = (unsafe { site.object.as_ref() }) else {
            return;
        };
        let has_ended = site.event == event::VARIABLE_ENDS;
        if let Some(known) = self.variables.get_mut(&start)
            && std::ptr::eq(known.object, object)
        {
            return known.has_ended = has_ended;
        }
        // What it overlaps belonged to calls that have returned.
        while let Some((&other, _)) = (self.variables.range(..start + object.size as usize))
            .next_back()
            .filter(|(at, it)| *at + it.object.size as usize > start)
        {
            self.variables.remove(&other);
        }
        self.variables.insert(start, Variable { object, has_ended });
    }

    #[cold]
    fn outside(&self, access: &Access, object: Object) -> Option<Extent> {
        let is_inside = access.is_in(object.bytes.start, object.bytes.len());
        let fault = match (object.is_freed, object.space) {
            (true, space::GLOBAL) => Fault::UseAfterFree,
            (true, _) if is_inside => Fault::UseAfterReturn,
            _ => Fault::OutOfBounds,
        };
        self.report(fault, access, object.space, || {
            object.explain(access.address, access.size)
        });
        None
    }

    /// The object that holds `address`, be it live or freed.
    pub(super) fn object_at(&self, site: &Site, address: usize) -> Option<Object> {
        if let Some(space) = self.local_space(address) {
            let before = self.variables.range(..=address).next_back();
            let variable = before.map(|(&start, variable)| variable.at(start, space));
            let dynamic = Object::dynamic_shared(self.dynamic_shared());
            return variable
                .into_iter()
                .chain([dynamic])
                .find(|it| it.bytes.contains(&address));
        }
        let [below, _] = memory::neighbours(address);
        let allocation = below.filter(|it| it.bytes().contains(&address));
        allocation
            .map(Object::from)
            .or_else(|| variable_at(site, address))
            .or_else(|| memory::find(address).map(Object::from))
    }

    /// Whether `address` is in the frame or on the stack, and in which part.
    pub(super) fn local_space(&self, address: usize) -> Option<u8> {
        match address.wrapping_sub(self.frame.addr()) {
            offset if offset < abi::SHARED_OFFSET + abi::SHARED_CAPACITY => Some(space::SHARED),
            offset if offset < self.grid().frame_size() => Some(space::PRIVATE),
            _ => self.stack.contains(&address).then_some(space::PRIVATE),
        }
    }

    #[inline(never)]
    fn search(&mut self, access: &Access) -> Option<Extent> {
        let (origin, changes) = (access.origin, memory::changes());
        let target = self.object_at(access.site, access.address);
        // A pointer to the end of one object may also point to the start of the next. A pointer
        // that is biased, so that indices need not start at 0, may point anywhere but to its
        // allocation.
        let is_from_target = target.as_ref().is_some_and(|it| {
            (it.bytes.start..=it.bytes.end).contains(&origin) || it.allocation().is_some()
        });
        let source = if is_from_target {
            None
        } else {
            self.object_at(access.site, origin)
        };
        let (bytes, extent) = match source.or(target) {
            Some(object)
                if object.is_freed
                    || object
                        .allocation()
                        .is_some_and(|it| it.kind == Kind::Reserved)
                    || !access.is_in(object.bytes.start, object.bytes.len()) =>
            {
                return self.outside(access, object);
            }
            // Local variables come and go.
            Some(object) if object.space == space::PRIVATE => {
                return Some(Extent::plain(space::PRIVATE));
            }
            Some(object) => {
                self.check_device(access);
                let extent = object.allocation().map(|it| self.extent_of(it));
                (object.bytes, extent.unwrap_or(Extent::plain(object.space)))
            }
            None => {
                let (bytes, space) = self.without_object(access)?;
                (bytes, Extent::plain(space))
            }
        };
        *self.known.entry(access.site, changes) = (bytes.start..bytes.end.max(bytes.start), extent);
        Some(extent)
    }

    fn extent_of(&self, allocation: &Allocation) -> Extent {
        let kind = allocation.kind;
        let traits = [
            (Traits::MAY_BE_WRITTEN, self.launch.may_write(allocation)),
            (Traits::STARTS_UNSET, launch::starts_unset(allocation)),
            (Traits::DEVICE_ONLY, kind.is_device_only()),
            (Traits::SHARED_WITH_HOST, kind.is_shared_with_host()),
            (
                Traits::MAY_FAULT,
                kind.is_placed_by_program() || kind == Kind::Variable,
            ),
        ];
        Extent {
            space: space::GLOBAL,
            traits: Traits(
                traits
                    .map(|(flag, holds)| flag * u8::from(holds))
                    .iter()
                    .sum(),
            ),
        }
    }

    /// Reports an access to memory that a GPU would not have mapped for the kernel's device.
    fn check_device(&self, access: &Access) {
        let grid = self.grid();
        if grid.device_memory_only
            && settings().devices > 1
            && let Some(allocation) = memory::find(access.address)
            && !allocation.is_open_to(grid.context)
        {
            let function = match allocation.kind {
                Kind::Pooled => "cudaMemPoolSetAccess",
                Kind::Mapped => "cuMemSetAccess",
                _ => "cudaDeviceEnablePeerAccess",
            };
            self.report(Fault::NoPeerAccess, access, space::GLOBAL, || {
                let (owner, own) = (allocation.device().index(), grid.context.device().index());
                only(format!("the memory is on device {owner}, and {function} has not given device {own} access to it"))
            });
        }
    }

    /// Judges an access that is in no object, and gives the addresses that are as good as its own.
    fn without_object(&self, access: &Access) -> Option<(Range<usize>, u8)> {
        let (
            &Access {
                address, origin, ..
            },
            grid,
        ) = (access, self.grid());
        let before = |address: usize| self.variables.range(..=address).next_back();
        match self.local_space(address) {
            // A variable of an unchecked function, or a slot that the compiler made.
            Some(space::PRIVATE)
                if before(origin)
                    .is_none_or(|(start, it)| start + it.object.size as usize != origin) =>
            {
                return Some((0..0, space::PRIVATE));
            }
            Some(space) => {
                let nearest = before(address).map(|(&start, variable)| variable.at(start, space));
                let dynamic = Object::dynamic_shared(self.dynamic_shared());
                let is_dynamic = space == space::SHARED
                    && address >= dynamic.bytes.start
                    && !dynamic.bytes.is_empty();
                self.outside(access, nearest.filter(|_| !is_dynamic).unwrap_or(dynamic));
                return None;
            }
            None => {}
        }
        if let Some(bytes) = grid
            .own_memory()
            .into_iter()
            .chain(lent_text_before(address))
            .find(|bytes| access.is_in(bytes.start, bytes.len()))
        {
            return Some((bytes, space::CONSTANT));
        }
        let [below, above] = memory::neighbours(address);
        let distance = |it: &Allocation| {
            it.start
                .saturating_sub(address)
                .max(address.saturating_sub(it.bytes().end))
        };
        let margin = |it: &Allocation| {
            if it.kind.is_placed_by_program() {
                0
            } else {
                memory::margin(it.size)
            }
        };
        if let Some(nearest) = below
            .into_iter()
            .chain(above)
            .filter(|it| distance(it) < margin(it))
            .min_by_key(distance)
        {
            self.outside(access, nearest.into());
            return None;
        }
        if address < NULL_PAGES || grid.device_memory_only && !sys::is_mapped(address) {
            let why = if address < NULL_PAGES {
                "comes from a null pointer"
            } else {
                "is not mapped"
            };
            self.report(Fault::OutOfBounds, access, space::GLOBAL, || {
                only(format!("the address {address:#x} {why}"))
            });
            return None;
        }
        if grid.device_memory_only {
            let advice = || {
                only(format!(
                    "the address {address:#x} is not in anything that the CUDA API allocated or registered"
                ))
            };
            self.report(Fault::HostMemory, access, space::UNKNOWN, advice);
            return Some((0..0, space::UNKNOWN));
        }
        // Any host memory may be passed to `kcc_launch`. The range stays clear of the frame and the
        // stack.
        let start = below.map_or(NULL_PAGES, |it| it.bytes().end + margin(&it));
        let end = above.map_or(usize::MAX, |it| it.start - margin(&it));
        let local = [
            self.frame.addr()..self.frame.addr() + grid.frame_size(),
            self.stack.clone(),
        ];
        let bytes = local.into_iter().fold(start..end, |bytes, local| {
            if local.start > address {
                bytes.start..bytes.end.min(local.start)
            } else {
                bytes.start.max(local.end)..bytes.end
            }
        });
        Some((bytes, space::GLOBAL))
    }
}

fn only(text: String) -> Vec<Note> {
    vec![Note::new(text, None)]
}

fn variable_at(site: &Site, address: usize) -> Option<Object> {
    // The lists have the addresses on device 0.
    let displacement = memory::variables::find(address)
        .map_or(0, |it| it.start.wrapping_sub(it.variable.address().addr()));
    // SAFETY: a site points to its tables.
    let own = unsafe { (*site.tables).variables }.expose_provenance();
    let mut lists = VARIABLES.lock();
    if !lists.contains(&own) {
        lists.push(own);
    }
    let variables = lists.iter().flat_map(|&list| {
        // SAFETY: the list is in a loaded object, and is not read past the entry that ends it.
        let entries = (0..).map(move |index| unsafe {
            &*std::ptr::with_exposed_provenance::<check::Object>(list).add(index)
        });
        entries.take_while(|variable| !variable.name.is_null())
    });
    variables
        .map(|it| {
            let start = it.address.addr().wrapping_add(displacement);
            Object::variable(it, start, space::GLOBAL)
        })
        .find(|it| it.bytes.contains(&address))
}

//! Lays out the [`abi::Site`]s, the [`abi::Object`]s and their text, all in one variable, and emits
//! the calls that name them.

use crate::analysis::Base;
use crate::ir::*;
use kcc_abi::check::{self as abi, access, space};
use rustc_hash::FxHashMap;
use std::mem::offset_of;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Object {
    Global(GlobalId),
    Private { size: u32 },
}

impl Object {
    pub fn size(self, module: &Module) -> u64 {
        match self {
            Object::Global(id) => module.globals[id].size,
            Object::Private { size } => size.into(),
        }
    }
}

/// The variable that `base` stands for, and its address.
pub fn variable(b: &mut Builder, base: Base) -> Option<(Object, Value)> {
    match base {
        Base::Global(id) => {
            let start = b.push(Op::GlobalAddr(id), Type::I64, &[]);
            Some((Object::Global(id), start))
        }
        Base::Alloca(alloca) if let Op::Alloca { size, .. } = b.func[alloca].op => {
            Some((Object::Private { size }, alloca))
        }
        _ => None,
    }
}

/// The like-named fields of [`abi::Site`].
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Site {
    pub event: u8,
    pub access: u8,
    pub space: u8,
    pub align: u32,
    pub size: u32,
    pub loc: Loc,
    pub object: Option<Object>,
    pub barrier: u32,
    pub quiet: Option<usize>,
    pub bypassed: Option<Loc>,
    pub written_params: Option<Vec<u32>>,
}

impl Site {
    pub fn new(event: u8, loc: Loc) -> Site {
        Site {
            event,
            access: 0,
            space: space::UNKNOWN,
            align: 1,
            size: 0,
            loc,
            object: None,
            barrier: 0,
            quiet: None,
            bypassed: None,
            written_params: None,
        }
    }
}

/// The operands that a site's event defines.
#[derive(Clone, Copy, Default)]
pub struct Operands {
    pub address: Option<Value>,
    pub origin: Option<Value>,
    pub value: Option<Value>,
    pub tag: Option<Value>,
}

impl Operands {
    pub fn address(address: Value) -> Operands {
        Operands {
            address: Some(address),
            ..Operands::default()
        }
    }

    pub fn tag(tag: Value) -> Operands {
        Operands {
            tag: Some(tag),
            ..Operands::default()
        }
    }
}

/// Where something lies in the tables.
#[derive(Clone, Copy)]
struct Entry(usize);

pub struct Tables {
    id: GlobalId,
    check_thread: FuncId,
    data: Vec<u8>,
    relocations: Vec<Relocation>,
    texts: FxHashMap<String, Entry>,
    objects: FxHashMap<Object, Entry>,
    sites: Vec<Entry>,
    site_indices: FxHashMap<Site, u32>,
}

/// The [`abi::Tables`] come first.
const HEADER: Entry = Entry(0);
const POINTER_SIZE: usize = size_of::<u64>();

impl Tables {
    pub fn new(module: &mut Module) -> Tables {
        let [long, int] = [Type::I64, Type::I32];
        let params = [long, long, int, long, long, long, int];
        let check_thread = module.import("kcc1_check_thread", &params, int, Effects::Any);
        let params = [long, long, int, int, long];
        let check_gang = module.import("kcc1_check_gang", &params, long, Effects::Any);
        module.gang_forms.insert(check_thread, check_gang);
        let variable = Global::new(Global::CHECK_TABLES, Space::Global, 0, 8);
        Tables {
            id: module.globals.push(variable),
            check_thread,
            data: vec![0; size_of::<abi::Tables>()],
            relocations: Vec::new(),
            texts: FxHashMap::default(),
            objects: FxHashMap::default(),
            sites: Vec::new(),
            site_indices: FxHashMap::default(),
        }
    }

    pub fn finish(mut self, module: &mut Module) {
        self.list_variables(module);
        let count = self.sites.len();
        let list = self.reserve(count * POINTER_SIZE);
        for index in 0..count {
            self.point(list, index * POINTER_SIZE, self.sites[index]);
        }
        self.point(HEADER, offset_of!(abi::Tables, sites), list);
        let count = (count as u64).to_le_bytes();
        self.write(HEADER, offset_of!(abi::Tables, site_count), &count);

        self.relocations.sort_by_key(|relocation| relocation.offset);
        let table = &mut module.globals[self.id];
        table.size = self.data.len() as u64;
        table.data = self.data;
        table.relocations = self.relocations;
    }

    fn list_variables(&mut self, module: &Module) {
        let in_memory = module.globals.iter().filter(|&(id, global)| {
            id != self.id && matches!(global.space, Space::Global | Space::Constant)
        });
        let variables: Vec<_> = in_memory.map(|(id, _)| id).collect();
        let list = self.reserve((variables.len() + 1) * size_of::<abi::Object>());
        self.point(HEADER, offset_of!(abi::Tables, variables), list);
        for (index, id) in variables.into_iter().enumerate() {
            let entry = Entry(list.0 + index * size_of::<abi::Object>());
            self.describe(module, entry, Object::Global(id));
            self.relocations.push(Relocation {
                offset: (entry.0 + offset_of!(abi::Object, address)) as u64,
                target: Symbol::Global(id),
                addend: 0,
            });
        }
    }

    /// Tells the runtime that the thread is at `site`, and gives its verdict.
    pub fn call(
        &mut self,
        module: &Module,
        b: &mut Builder,
        site: Site,
        operands: Operands,
    ) -> Value {
        let index = self.site(module, site);
        let start = b.push(Op::GlobalAddr(self.id), Type::I64, &[]);
        let (no_long, no_int) = (b.func.undef(Type::I64), b.func.undef(Type::I32));
        let args = [
            b.special(Special::Frame),
            b.offset(start, self.sites[index as usize].0 as u64),
            b.special(Special::ThreadRank),
            operands.address.unwrap_or(no_long),
            operands.origin.unwrap_or(no_long),
            operands.value.unwrap_or(no_long),
            operands.tag.unwrap_or(no_int),
        ];
        b.call(self.check_thread, Type::I32, &args)
    }

    /// The tag of an unset value that `site` has read.
    pub fn tag(&mut self, module: &Module, site: Site) -> u32 {
        abi::tag::of_site(self.site(module, site))
    }

    fn site(&mut self, module: &Module, site: Site) -> u32 {
        if let Some(&index) = self.site_indices.get(&site) {
            return index;
        }
        let (entry, index) = (
            self.reserve(size_of::<abi::Site>()),
            self.sites.len() as u32,
        );
        let bypasses = u8::from(site.barrier != 0 || site.bypassed.is_some()) * access::BYPASSES;
        let quiet = site.quiet.map_or(abi::NOT_QUIET, |index| index as u32);
        for (field, bytes) in [
            (offset_of!(abi::Site, event), &[site.event][..]),
            (offset_of!(abi::Site, access), &[site.access | bypasses]),
            (offset_of!(abi::Site, space), &[site.space]),
            (offset_of!(abi::Site, align), &[site.align as u8]),
            (offset_of!(abi::Site, size), &site.size.to_le_bytes()),
            (offset_of!(abi::Site, barrier), &site.barrier.to_le_bytes()),
            (offset_of!(abi::Site, quiet), &quiet.to_le_bytes()),
            (offset_of!(abi::Site, index), &index.to_le_bytes()),
        ] {
            self.write(entry, field, bytes);
        }
        self.point(entry, offset_of!(abi::Site, tables), HEADER);
        if let Some(object) = site.object.map(|object| self.object(module, object)) {
            self.point(entry, offset_of!(abi::Site, object), object);
        }
        let describe = |loc| module.locations.describe(loc);
        let callers = module.locations.callers(site.loc);
        let callers = callers.map(|loc| describe(loc) + "\n").collect();
        for (field, text) in [
            (offset_of!(abi::Site, place), Some(describe(site.loc))),
            (offset_of!(abi::Site, callers), Some(callers)),
            (offset_of!(abi::Site, bypassed), site.bypassed.map(describe)),
        ] {
            if let Some(text) = text.map(|text| self.text(text)) {
                self.point(entry, field, text);
            }
        }
        if let Some(offsets) = &site.written_params {
            let ended = offsets.iter().chain(&[u32::MAX]);
            let bytes: Vec<_> = ended.flat_map(|offset| offset.to_le_bytes()).collect();
            let list = self.reserve(bytes.len());
            self.write(list, 0, &bytes);
            self.point(entry, offset_of!(abi::Site, written_params), list);
        }
        self.sites.push(entry);
        self.site_indices.insert(site, index);
        index
    }

    fn object(&mut self, module: &Module, object: Object) -> Entry {
        self.objects.get(&object).copied().unwrap_or_else(|| {
            let entry = self.reserve(size_of::<abi::Object>());
            self.describe(module, entry, object);
            entry
        })
    }

    fn describe(&mut self, module: &Module, entry: Entry, object: Object) {
        let name = self.text(if let Object::Global(id) = object {
            short_name(&module.globals[id].name)
        } else {
            String::new()
        });
        self.point(entry, offset_of!(abi::Object, name), name);
        self.write(
            entry,
            offset_of!(abi::Object, size),
            &object.size(module).to_le_bytes(),
        );
        self.objects.insert(object, entry);
    }

    fn text(&mut self, text: String) -> Entry {
        *self.texts.entry(text).or_insert_with_key(|text| {
            let entry = Entry(self.data.len());
            self.data.extend(text.bytes().chain([0]));
            entry
        })
    }

    fn reserve(&mut self, size: usize) -> Entry {
        let start = self.data.len().next_multiple_of(8);
        self.data.resize(start + size, 0);
        Entry(start)
    }

    fn write(&mut self, entry: Entry, field: usize, bytes: &[u8]) {
        self.data[entry.0 + field..][..bytes.len()].copy_from_slice(bytes);
    }

    fn point(&mut self, entry: Entry, field: usize, to: Entry) {
        let (offset, target) = ((entry.0 + field) as u64, Symbol::Global(self.id));
        self.relocations.push(Relocation {
            offset,
            target,
            addend: to.0 as i64,
        });
    }
}

/// A variable's name without the function or namespace around it.
fn short_name(symbol: &str) -> String {
    let demangled = cpp_demangle::Symbol::new(symbol)
        .ok()
        .filter(|_| symbol.starts_with("_Z"));
    let name = demangled
        .and_then(|symbol| symbol.demangle().ok())
        .unwrap_or_else(|| symbol.into());
    name.rsplit("::").next().unwrap_or(symbol).into()
}

//! A module: functions, variables, kernels and the source locations that they refer to.

use super::{FuncId, Function, GlobalId, Op, Space, Type, Value};
use crate::debug::DebugInfo;
use crate::error::Error;
use crate::location::{Loc, Locations};
use cranelift_entity::{EntitySet, PrimaryMap};
use kcc_abi::model::Architecture;
use rustc_hash::FxHashMap;

#[derive(Clone, Default, Debug)]
pub struct Module {
    pub functions: PrimaryMap<FuncId, FuncDecl>,
    pub globals: PrimaryMap<GlobalId, Global>,
    pub kernels: Vec<Kernel>,
    pub locations: Locations,
    pub debug: DebugInfo,
    /// The imports that stand in for what the front end could not translate. Each is an error only
    /// if a call of it survives optimization.
    pub unsupported: FxHashMap<FuncId, Error>,
    /// Whether some code came from a PTX module, which computes addresses and moves floats as
    /// integers.
    pub has_ptx: bool,
    /// The imports that vector code calls once for a gang, each with the function that it then
    /// calls. `vector/emit/gang_call.rs` has their signatures.
    pub gang_forms: FxHashMap<FuncId, FuncId>,
}

/// What a call of an imported function may do besides returning its result.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Effects {
    /// The function is pure: its result depends on its arguments alone.
    None,
    Any,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Signature {
    pub params: Vec<Type>,
    /// At most one value. More come back through a pointer parameter.
    pub result: Type,
}

#[derive(Clone, Debug)]
pub struct FuncDecl {
    /// Unique in the module. An import's name is its symbol.
    pub name: String,
    pub signature: Signature,
    /// `None` for a C function of the runtime, and for a function that has become unused.
    pub body: Option<Function>,
    /// An import whose result depends only on its arguments, and which touches no memory.
    pub pure: bool,
    pub loc: Loc,
}

#[derive(Clone, Debug)]
pub struct Global {
    /// Unique in the module.
    pub name: String,
    /// Each thread has its own copy of a `Private` variable, of at most eight bytes. Inlining
    /// removes these.
    pub space: Space,
    pub size: u64,
    pub align: u32,
    /// The first bytes of its value; the rest are zeros. Empty for shared memory.
    pub data: Vec<u8>,
    pub relocations: Vec<Relocation>,
    /// An `extern __shared__` array: the start of dynamic shared memory.
    pub dynamic: bool,
    /// Nothing ever writes it, the host included, so loads of it may be folded.
    pub read_only: bool,
    /// Listed in the object's descriptor, where the host finds it by name.
    pub host_visible: bool,
    /// Declared `__managed__`.
    pub managed: bool,
}

impl Global {
    /// The name of the variable in which `--check` keeps its sites. It is the checker's own, so
    /// `cudaDeviceReset` leaves it alone.
    pub const CHECK_TABLES: &str = "check.tables";
    /// The name of the variable that `abi::Module::displacements` points to.
    pub const DISPLACEMENTS: &str = "__kcc_displacements";

    /// Zeros that only device code can reach.
    pub fn new(name: impl Into<String>, space: Space, size: u64, align: u32) -> Global {
        Global {
            name: name.into(),
            space,
            size,
            align,
            data: Vec::new(),
            relocations: Vec::new(),
            dynamic: false,
            read_only: false,
            host_visible: false,
            managed: false,
        }
    }
}

/// Eight bytes of a variable that hold an address.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Relocation {
    pub offset: u64,
    pub target: Symbol,
    pub addend: i64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Symbol {
    Function(FuncId),
    Global(GlobalId),
}

#[derive(Clone, Debug)]
pub struct Kernel {
    /// The symbol in the device IR.
    pub name: String,
    /// What one thread runs: it takes and returns nothing, and reads its parameters with
    /// `Op::Param` or through `Special::Params`. Scheduling replaces it by the kernel's `abi::Run`.
    pub function: FuncId,
    pub params: Vec<KernelParam>,
    /// From `__launch_bounds__`.
    pub max_threads: Option<u32>,
    /// Whether several objects may define it, as with an instance of a template.
    pub weak: bool,
    /// `abi::kernel_flags::NEEDS_ONE_WORKER`
    pub needs_one_worker: bool,
    pub gpu: GpuFacts,
    /// All zeros until the kernel is scheduled.
    pub resources: Resources,
}

impl Kernel {
    /// The name of the function that `abi::Kernel::device_stub` points to, if there is one.
    pub fn stub_name(&self) -> String {
        format!("{}.stub", self.name)
    }

    /// The name of the variable that `abi::Kernel::profile` points to, if there is one.
    pub fn profile_name(&self) -> String {
        format!("{}.profile", self.name)
    }

    /// The symbol of its descriptor. C can spell it: other bytes than those of identifiers are
    /// written as `_XX`.
    pub fn symbol(&self) -> String {
        let spell = |byte: u8| match byte {
            b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'_' => char::from(byte).to_string(),
            _ => format!("_{byte:02X}"),
        };
        kcc_abi::KERNEL_PREFIX.to_string() + &self.name.bytes().map(spell).collect::<String>()
    }
}

/// Which limits on shared memory, constants and parameters apply.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub enum Limits {
    /// kcc's own, for bare IR. The runtime applies a GPU's if the kernel is launched through the
    /// CUDA API.
    #[default]
    Wide,
    /// A GPU's, so that a CUDA program that does not build there does not build here.
    Gpu,
    /// kcc's own, even under the CUDA API: for the `-dc` objects of a compiler that applied no
    /// others.
    Exempt,
}

/// What may differ between the sources that are linked into one object.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub struct SourceOptions {
    pub architecture: Architecture,
    pub limits: Limits,
}

/// What a GPU's driver would know of a kernel. The runtime reports and enforces it, and no code
/// depends on it.
#[derive(Clone, Copy, Default, PartialEq, Debug)]
pub struct GpuFacts {
    pub source: SourceOptions,
    /// From `reqntid`: the only `blockDim` that it may be launched with.
    pub required_block: Option<[u32; 3]>,
    /// The bytes of `__constant__` variables in the module.
    pub constant_size: u32,
}

/// The like-named fields of `abi::Kernel`.
#[derive(Clone, Copy, Default, PartialEq, Debug)]
pub struct Resources {
    pub frame_size: u64,
    pub static_shared_size: u32,
    pub private_size: u32,
    pub cost: u32,
    pub unused_shared_size: u32,
    pub call_stack_base: u32,
    pub call_stack_scale: u32,
    pub is_mergeable: bool,
    pub is_reshapable: bool,
    pub assumed_width: u32,
    pub defers_atomics: bool,
}

#[derive(Clone, PartialEq, Debug)]
pub struct KernelParam {
    /// As the source has it, if the IR kept it.
    pub name: Option<String>,
    pub offset: u32,
    pub size: u32,
    pub align: u32,
    pub kind: ParamKind,
}

/// As much of a parameter's type as the IR shows. The kernel's mangled name may tell more.
#[derive(Clone, PartialEq, Debug)]
pub enum ParamKind {
    Bool,
    Int {
        bytes: u8,
    },
    Float {
        bytes: u8,
    },
    /// With what it points to, if the IR has typed pointers.
    Pointer(Option<Box<ParamKind>>),
    /// A struct, array or vector.
    Aggregate,
}

impl Module {
    /// Declares a C function of the runtime, once.
    pub fn import(
        &mut self,
        name: &str,
        params: &[Type],
        result: Type,
        effects: Effects,
    ) -> FuncId {
        self.find_function(name).unwrap_or_else(|| {
            let signature = Signature {
                params: params.into(),
                result,
            };
            self.functions.push(FuncDecl {
                name: name.into(),
                signature,
                body: None,
                pure: effects == Effects::None,
                loc: Loc::NONE,
            })
        })
    }

    /// Adds a function, with the parameters of `body`'s entry.
    pub fn define(&mut self, name: impl Into<String>, body: Function, result: Type) -> FuncId {
        let signature = Signature {
            params: body.params().iter().map(|&param| body.ty(param)).collect(),
            result,
        };
        self.functions.push(FuncDecl {
            name: name.into(),
            signature,
            body: Some(body),
            pure: false,
            loc: Loc::NONE,
        })
    }

    /// An error at an instruction or a function of this module.
    pub fn error_at(&self, loc: Loc, message: impl Into<String>) -> Error {
        Error::located(self.locations.get(loc).cloned(), message)
    }

    pub fn find_function(&self, name: &str) -> Option<FuncId> {
        self.functions
            .iter()
            .find_map(|(id, function)| (function.name == name).then_some(id))
    }

    pub fn find_global(&self, name: &str) -> Option<GlobalId> {
        self.globals
            .iter()
            .find_map(|(id, global)| (global.name == name).then_some(id))
    }

    /// The variables of which each device has its own copy: those that the program may write,
    /// unless they are managed, and the constants that point to such variables.
    pub fn per_device_variables(&self) -> EntitySet<GlobalId> {
        let mut work = Vec::new();
        let mut pointing_to = FxHashMap::<GlobalId, Vec<GlobalId>>::default();
        for (id, global) in &self.globals {
            let is_own_table =
                [Global::CHECK_TABLES, Global::DISPLACEMENTS].contains(&&*global.name);
            let is_in_object = matches!(global.space, Space::Global | Space::Constant);
            if is_own_table || !is_in_object || global.managed {
                continue;
            }
            if !global.read_only {
                work.push(id);
            }
            for relocation in &global.relocations {
                if let Symbol::Global(target) = relocation.target {
                    pointing_to.entry(target).or_default().push(id);
                }
            }
        }
        let mut per_device = EntitySet::new();
        while let Some(id) = work.pop() {
            per_device.insert(id);
            work.extend(pointing_to.remove(&id).unwrap_or_default());
        }
        per_device
    }

    /// Lends each body in turn to `visit`, which sees that one function of the module without its
    /// body.
    pub fn for_each_body(&mut self, mut visit: impl FnMut(&mut Module, FuncId, &mut Function)) {
        for id in self.functions.keys() {
            if let Some(mut body) = self.functions[id].body.take() {
                visit(self, id, &mut body);
                self.functions[id].body = Some(body);
            }
        }
    }

    /// Whether `function` has notes for a debugger.
    pub fn is_debugged(&self, function: &Function) -> bool {
        let is_note = |inst: Value| matches!(function[inst].op, Op::Debug(_));
        !self.debug.scopes.is_empty() && function.insts().any(is_note)
    }

    /// Whether an instruction must run even if its result is unused.
    pub fn has_effect(&self, function: &Function, inst: Value) -> bool {
        match function[inst].op {
            Op::Call(callee) => !self.functions[callee].pure,
            Op::Alloca { .. } | Op::BlockParam => false,
            op => !op.is_pure() && !op.is_plain_load(),
        }
    }

    /// As [`Module::has_effect`], but for hints to the CPU, which no thread can observe.
    pub fn has_visible_effect(&self, function: &Function, inst: Value) -> bool {
        function[inst].op != Op::Prefetch && self.has_effect(function, inst)
    }

    /// Whether an instruction calls a function that is defined here, or one that is not known.
    pub fn calls_device_code(&self, function: &Function, inst: Value) -> bool {
        match function[inst].op {
            Op::Call(callee) => self.functions[callee].body.is_some(),
            op => op == Op::CallIndirect,
        }
    }

    /// The functions that are defined here.
    pub fn bodies(&self) -> impl Iterator<Item = &Function> {
        self.functions.values().flat_map(|decl| &decl.body)
    }
}

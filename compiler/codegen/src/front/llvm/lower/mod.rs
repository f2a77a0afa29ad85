//! Translates what the kernels and the host's variables reach into our IR.
//!
//! Every LLVM value becomes a list of scalar *pieces* (see `value`), and every address space
//! becomes generic addresses. A function takes the pieces of its arguments. If its result has
//! several, it takes the address of a buffer for them first. If it is variadic, it takes the
//! address of the other arguments last, packed as for `vprintf`.

mod annotation;
mod atomic;
mod builtin;
mod call;
mod control;
mod debug;
mod device_runtime;
mod float;
mod function;
mod gpu;
mod instruction;
mod integer;
mod intrinsic;
mod kernel;
mod location;
mod memory;
mod missing_return;
mod nvvm_ir;
mod opencl;
mod ptx_body;
mod ptx_call;
mod rust;
mod shared_tables;
mod short_pointer;
mod site;
mod tensor;
mod unsupported;
mod value;
mod variable;

use super::link::{Item, Program};
use super::syntax::{self, Function, Linkage, SymbolKind};
use super::text::EntityReader;
use super::{display_name, limits};
use crate::Result;
use crate::ir::{self, FuncId, GlobalId};
use crate::options::Options;
use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;
use value::Pieces;

pub(super) fn program(program: &Program, options: &Options) -> Result<ir::Module> {
    let mut lowering = Lowering::new(program, options);
    lowering.run()?;
    if !lowering.module.unsupported.is_empty() && lowering.ptx_registers.has_lasting() {
        // A function may use a register of inline PTX that one of its callees declares, which is
        // translated later.
        lowering = Lowering {
            ptx_registers: lowering.ptx_registers.for_new_module(),
            ..Lowering::new(program, options)
        };
        lowering.run()?;
    }
    Ok(lowering.module)
}

/// Something that is declared in our module, and still lacks its body or its value.
enum Job {
    Kernel(Item, usize),
    Function(Item, FuncId),
    LaunchStub(Item, FuncId),
    /// A function that no module defines, whose address `user` takes.
    Builtin {
        item: Item,
        id: FuncId,
        user: Item,
    },
    Variable(Item, GlobalId),
}

struct Lowering<'p> {
    program: &'p Program<'p>,
    options: &'p Options,
    module: ir::Module,
    pending: VecDeque<Job>,
    /// Each kernel's index in the module.
    kernels: FxHashMap<Item, usize>,
    functions: FxHashMap<Item, FuncId>,
    variables: FxHashMap<Item, GlobalId>,
    library: FxHashMap<String, Option<FuncId>>,
    names: FxHashSet<String>,
    debug_places: location::Cache,
    /// For each unit whose variables are described to a debugger.
    entity_readers: Vec<Option<EntityReader<'p>>>,
    /// For each unit, whether it is clang's translation of CUDA source.
    is_cuda_source: Vec<bool>,
    ptx_registers: crate::front::ptx::Registers,
    pointers_in_ptx: ptx_call::PointerUses,
    pointers_in_llvm: ptx_call::PointerUses,
    /// The constants that hold addresses of shared memory.
    shared_tables: Vec<GlobalId>,
    spent: Spent,
}

/// The state of one function's translation. Each child module adds the methods for its
/// instructions.
struct Body<'l, 'p> {
    cx: &'l mut Lowering<'p>,
    b: ir::Builder<'l>,
    item: Item,
    source: &'p syntax::Module,
    types: &'p syntax::Types,
    code: &'l syntax::Body,
    locals: SecondaryMap<syntax::LocalId, Pieces>,
    /// Of the instruction being translated.
    offset: syntax::Offset,
    /// Where a result of several pieces goes.
    result_buffer: Option<ir::Value>,
    variadic_arguments: Option<ir::Value>,
    /// Added to the entry at the end.
    allocas: Vec<ir::Value>,
    private_bytes: u64,
    /// If the function is described to a debugger.
    notes: Option<debug::Notes>,
}

/// What counts against the limits.
#[derive(Default)]
struct Spent {
    values: usize,
    variable_bytes: u64,
    initializer_bytes: u64,
}

impl<'p> Lowering<'p> {
    fn new(program: &'p Program<'p>, options: &'p Options) -> Lowering<'p> {
        Lowering {
            program,
            options,
            module: ir::Module::default(),
            pending: VecDeque::new(),
            kernels: FxHashMap::default(),
            functions: FxHashMap::default(),
            variables: FxHashMap::default(),
            library: FxHashMap::default(),
            names: FxHashSet::default(),
            debug_places: location::Cache::default(),
            entity_readers: debug::readers(program, options),
            is_cuda_source: program
                .units
                .iter()
                .map(|unit| unit.module.is_cuda_source())
                .collect(),
            ptx_registers: Default::default(),
            pointers_in_ptx: Default::default(),
            pointers_in_llvm: Default::default(),
            shared_tables: Vec::new(),
            spent: Spent::default(),
        }
    }

    fn run(&mut self) -> Result<()> {
        self.find_roots()?;
        self.measure_constants()?;
        while let Some(job) = self.pending.pop_front() {
            match job {
                Job::Kernel(item, index) => function::kernel(self, item, index)?,
                Job::Function(item, id) => function::device_function(self, item, id)?,
                Job::LaunchStub(item, id) => function::launch_stub(self, item, id)?,
                Job::Builtin { item, id, user } => function::builtin(self, item, id, user)?,
                Job::Variable(item, id) => self.initialize(item, id)?,
            }
        }
        if self.options.profile {
            self.move_const_variables();
        }
        self.describe_statics();
        self.module.has_ptx = self.program.units.iter().any(|unit| unit.ptx.is_some());
        self.check_pointer_uses()?;
        self.check_shared_tables()?;
        shared_tables::build_at_run_time(&mut self.module, &self.shared_tables);
        Ok(())
    }

    /// Roots get their names first, since the host looks them up.
    fn find_roots(&mut self) -> Result<()> {
        let program = self.program;
        let is_marked = |&item: &Item| matches!(&program.symbol(item).kind, SymbolKind::Function(f) if f.kernel);
        let kernels: FxHashSet<_> = program
            .items()
            .filter(is_marked)
            .map(|item| program.resolve(item))
            .collect();
        for item in program.items() {
            let symbol = program.symbol(item);
            if !symbol.is_definition() {
                continue;
            }
            match &symbol.kind {
                SymbolKind::Function(function)
                    if kernels.contains(&item)
                        && symbol.linkage != Linkage::AvailableExternally =>
                {
                    self.declare_kernel(item, function)?;
                }
                SymbolKind::Variable(variable) => self.visit_variable(item, variable)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// The name itself if it is free, and else with a number. The library finds its own functions
    /// by name.
    fn unique_name(&mut self, name: &str, unit: usize) -> String {
        let reserved = ["__nv_", "__kcc_", "kcc1_", "llvm."]
            .iter()
            .any(|prefix| name.starts_with(prefix));
        let numbered = (unit..).map(|number| format!("{name}.{number}"));
        let mut candidates = (!reserved)
            .then(|| name.to_owned())
            .into_iter()
            .chain(numbered);
        let name = candidates
            .find(|name| !self.names.contains(name))
            .expect("there are more numbers than names");
        self.names.insert(name.clone());
        name
    }

    fn declare(&mut self, item: Item, function: &Function, signature: ir::Signature) -> FuncId {
        let symbol = self.program.symbol(item);
        let name = self.unique_name(&symbol.name, item.unit);
        let loc = self
            .debug_loc(item.unit, function.debug_scope)
            .unwrap_or_else(|| self.input_loc(item.unit, symbol.offset));
        self.module.functions.push(ir::FuncDecl {
            name,
            signature,
            body: None,
            pure: false,
            loc,
        })
    }

    /// Our function for a resolved item.
    fn function(&mut self, item: Item, function: &Function, user: Item) -> Result<FuncId> {
        if let Some(&id) = self.functions.get(&item) {
            return Ok(id);
        }
        let types = &self.program.units[item.unit].module.types;
        let signature = call::signature(types, function.ty)
            .map_err(|message| self.program.error(item, message))?;
        let id = self.declare(item, function, signature);
        self.functions.insert(item, id);
        // In other IR than CUDA's, a kernel may also be called like any function.
        if let Some(&index) = self.kernels.get(&item)
            && self.is_cuda_source[item.unit]
        {
            self.module.functions[id].name = self.module.kernels[index].stub_name();
            self.pending.push_back(Job::LaunchStub(item, id));
            return Ok(id);
        }
        let defined = function.body.is_some();
        self.pending.push_back(if defined {
            Job::Function(item, id)
        } else {
            Job::Builtin { item, id, user }
        });
        Ok(id)
    }

    fn library(&mut self, name: &str) -> Option<FuncId> {
        if let Some(&known) = self.library.get(name) {
            return known;
        }
        let id = crate::front::library::define(&mut self.module, name);
        self.library.insert(name.to_owned(), id);
        id
    }

    /// The message for a symbol that no module defines.
    fn undefined(&self, name: &str) -> String {
        if name.starts_with("llvm.") {
            format!("the intrinsic `{name}` is not supported")
        } else if let Some(message) = device_runtime::refusal(name) {
            message
        } else {
            format!("undefined symbol {}", display_name(name))
        }
    }
}

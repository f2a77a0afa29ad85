//! Two of CUDA's specifiers that clang's IR does not show, and that `host_defines.h` therefore
//! spells as annotations.
//!
//! - `__constant__`: clang also puts every `const` variable into the constant address space, where
//!   a GPU does not.
//! - `__grid_constant__`: most clangs do not know it.

use super::value::layout;
use super::*;
use crate::analysis::split_offset;
use crate::front::llvm::syntax::{
    self, ConstId, ConstKind, Inst, LocalId, Opcode, Operand, SymbolId, space,
};
use crate::ir::{KernelParam, Op, Special, Type};
use crate::options::Limits;
use cranelift_entity::EntityRef;
use kcc_abi::model::CONSTANT_MEMORY;

const CONSTANT: &[u8] = b"kcc.constant\0";
const GRID_CONSTANT: &[u8] = b"kcc.grid_constant\0";

impl Lowering<'_> {
    /// Tells each kernel the size of the `__constant__` variables, and refuses more than a GPU
    /// holds.
    pub(super) fn measure_constants(&mut self) -> Result<()> {
        let program = self.program;
        let annotated: Vec<_> = program
            .units
            .iter()
            .map(|unit| annotated_constants(&unit.module))
            .collect();
        let mut total = 0_u64;
        let mut limited = 0_u64;
        for item in program
            .items()
            .filter(|&item| program.resolve(item) == item)
        {
            let symbol = program.symbol(item);
            let SymbolKind::Variable(variable) = &symbol.kind else {
                continue;
            };
            let limits = self.options.of_source(item.unit).limits;
            let is_declared_constant = match limits {
                Limits::Gpu => annotated[item.unit].contains(&item.symbol),
                Limits::Wide | Limits::Exempt => {
                    variable.space == space::CONSTANT && variable.externally_initialized
                }
            };
            if !is_declared_constant || !symbol.is_definition() {
                continue;
            }
            let size = layout(&program.units[item.unit].module.types, variable.ty).size;
            total = total.saturating_add(size);
            if limits == Limits::Gpu {
                limited += size;
            }
            if limited > CONSTANT_MEMORY as u64 {
                let name = display_name(&symbol.name);
                let message = format!(
                    "with {name}, the `__constant__` variables take {limited} bytes, and a GPU has {CONSTANT_MEMORY}; \
                     declare the large ones `__device__`"
                );
                return Err(program.error(item, message));
            }
        }
        for kernel in &mut self.module.kernels {
            kernel.gpu.constant_size = u32::try_from(total).unwrap_or(u32::MAX);
        }
        Ok(())
    }

    /// Gives the `const` variables of CUDA sources the space that they have on a GPU. Only
    /// `--profile` can tell, and other builds gain from knowing that they never change.
    pub(super) fn move_const_variables(&mut self) {
        let units = self.program.units.iter();
        let annotated = Vec::from_iter(units.map(|unit| annotated_constants(&unit.module)));
        for (item, &id) in &self.variables {
            let global = &mut self.module.globals[id];
            if global.space == ir::Space::Constant
                && self.options.of_source(item.unit).limits == Limits::Gpu
                && !annotated[item.unit].contains(&item.symbol)
            {
                global.space = ir::Space::Global;
            }
        }
    }
}

/// The symbols that `llvm.global.annotations` marks as `__constant__`.
fn annotated_constants(module: &syntax::Module) -> FxHashSet<SymbolId> {
    let members = |constant: ConstId| match &module.constants[constant].kind {
        ConstKind::Aggregate(members) => &members[..],
        _ => &[],
    };
    let list = module
        .symbols
        .values()
        .find_map(|symbol| match &symbol.kind {
            SymbolKind::Variable(variable) if symbol.name == "llvm.global.annotations" => {
                variable.initializer
            }
            _ => None,
        });
    let marked = |&entry: &ConstId| match *members(entry) {
        [target, text, ..] if points_to_text(module, text, CONSTANT) => {
            module.symbol_under_casts(target)
        }
        _ => None,
    };
    list.map_or(&[][..], members)
        .iter()
        .filter_map(marked)
        .collect()
}

/// Whether `address` is that of a variable whose value is `text`.
fn points_to_text(module: &syntax::Module, mut address: ConstId, text: &[u8]) -> bool {
    // With typed pointers, it is the address of the array's first element.
    if let ConstKind::Expression(inst) = &module.constants[address].kind
        && let (Opcode::GetElementPtr(_), &[Operand::Const(array), ..]) = (&inst.op, &inst.args[..])
    {
        address = array;
    }
    let value =
        module
            .symbol_under_casts(address)
            .and_then(|symbol| match &module.symbols[symbol].kind {
                SymbolKind::Variable(variable) => variable.initializer,
                _ => None,
            });
    value.is_some_and(
        |value| matches!(&module.constants[value].kind, ConstKind::Data(bytes) if **bytes == *text),
    )
}

impl Body<'_, '_> {
    /// Replaces the thread's copy of each `__grid_constant__` parameter by the grid's one object.
    /// The body has been translated.
    pub(super) fn share_grid_constants(&mut self, params: &[KernelParam]) {
        let Some(entry) = self.code.blocks.values().next() else {
            return;
        };
        for inst in entry {
            let Some(local) = self
                .annotated_grid_constant(inst)
                .map(|local| under_casts(entry, local))
            else {
                continue;
            };
            // A structure is the parameter itself. A scalar is an `alloca` that the parameter is
            // stored to.
            let stored = entry
                .iter()
                .find_map(|inst| match (&inst.op, &inst.args[..]) {
                    (Opcode::Store, &[Operand::Local(to), Operand::Local(value)])
                        if to == local =>
                    {
                        Some(value)
                    }
                    _ => None,
                });
            let origin = stored.map_or(local, |value| under_casts(entry, value));
            if let (Some(param), &[copy]) = (params.get(origin.index()), &self.locals[local][..]) {
                self.redirect_copy(copy, param.offset);
            }
        }
    }

    fn annotated_grid_constant(&self, inst: &Inst) -> Option<LocalId> {
        let (
            Opcode::Call(_),
            &[
                Operand::Const(callee),
                Operand::Local(local),
                Operand::Const(text),
                ..,
            ],
        ) = (&inst.op, &inst.args[..])
        else {
            return None;
        };
        let callee = &self.source.symbols[self.source.symbol_under_casts(callee)?].name;
        (callee.starts_with("llvm.var.annotation")
            && points_to_text(self.source, text, GRID_CONSTANT))
        .then_some(local)
    }

    /// Turns the alloca `copy` into the address of the parameter at `offset`.
    fn redirect_copy(&mut self, copy: ir::Value, offset: u32) {
        let Some(position) = self.allocas.iter().position(|&alloca| alloca == copy) else {
            return;
        };
        let func = &mut *self.b.func;
        if !matches!(func[copy].op, Op::Alloca { .. }) {
            return;
        }
        // The parameter is `const`, so only its initialization writes to it.
        let entry = func.entry;
        let mut insts = std::mem::take(&mut func[entry].insts);
        insts.retain(|&inst| {
            !matches!(func[inst].op, Op::Store(_) | Op::MemCopy { .. })
                || split_offset(func, func[inst].args[0]).0 != copy
        });
        func[entry].insts = insts;

        let params = func.create(Op::Special(Special::Params), Type::I64, &[], func[copy].loc);
        let offset = func.constant(Type::I64, offset.into());
        func[copy].op = Op::PtrAdd;
        func[copy].args = [params, offset].into_iter().collect();
        self.allocas.insert(position, params);
    }
}

/// The value that `local` was cast from in `block`, or else `local`.
fn under_casts(block: &[Inst], local: LocalId) -> LocalId {
    block
        .iter()
        .rev()
        .fold(local, |local, inst| match (&inst.op, &inst.args[..]) {
            (Opcode::Cast(_), &[Operand::Local(from)]) if inst.result == Some(local) => from,
            _ => local,
        })
}

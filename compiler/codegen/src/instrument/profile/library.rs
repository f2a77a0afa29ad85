//! Hides the bodies of kcc's math functions while the rest of the code is instrumented.
//!
//! A GPU computes `expf` with other instructions than kcc does, so the arithmetic and the branches
//! inside it would be invented figures. A call counts as one operation.
//!
//! The same goes for code in kcc's headers that stands for something else on a GPU, such as a loop
//! that emulates an atomic. It lies between calls of two *markers*, which are hidden too, so that
//! they outlast inlining.

use super::{float_event, precision};
use crate::analysis::Control;
use crate::ir::*;
use crate::opt;
use cranelift_entity::EntitySet;
use kcc_abi::profile::{Arithmetic, Event, Precision};
use rustc_hash::FxHashMap;

/// What the names of the functions in `front/library` start with.
const PREFIXES: [&str; 3] = ["__nv_", "llvm.nvvm.", "__kcc_"];

pub struct HiddenLibrary {
    functions: FxHashMap<FuncId, Hidden>,
}

struct Hidden {
    body: Function,
    event: Option<Event>,
    marker: Option<Marker>,
}

/// The functions that `specifiers.h` defines for this.
#[derive(Clone, Copy, PartialEq)]
pub enum Marker {
    Begin,
    /// `(address, bytes, result)`: returns `result`. Unless `bytes` is 0, the code stands for an
    /// atomic of that size.
    End,
}

const MARKERS: [(&str, Marker); 2] = [
    ("__kcc_begin_uncounted", Marker::Begin),
    ("__kcc_end_uncounted", Marker::End),
];

impl HiddenLibrary {
    /// Makes an import of each marker, and a pure one of each formula.
    pub fn hide(module: &mut Module) -> HiddenLibrary {
        let is_library = |decl: &FuncDecl| PREFIXES.iter().any(|it| decl.name.starts_with(it));
        for id in module.functions.keys() {
            if is_library(&module.functions[id]) {
                separate_stores(module, id);
            }
        }
        let mut functions = FxHashMap::default();
        for id in module.functions.keys() {
            let decl = &module.functions[id];
            let marker = MARKERS.iter().find(|(name, _)| decl.name.starts_with(name));
            let marker = marker.map(|&(_, marker)| marker);
            if marker.is_some() || is_library(decl) && is_formula(module, decl) {
                let event = event_of(decl);
                let decl = &mut module.functions[id];
                decl.pure = marker.is_none();
                let hidden = |body| Hidden {
                    body,
                    event,
                    marker,
                };
                functions.extend(decl.body.take().map(|body| (id, hidden(body))));
            }
        }
        HiddenLibrary { functions }
    }

    pub(super) fn marker(&self, func: &Function, inst: Value) -> Option<Marker> {
        match func[inst].op {
            Op::Call(callee) => self.functions.get(&callee)?.marker,
            _ => None,
        }
    }

    /// The basic blocks that start between two markers. Those do not nest.
    ///
    /// Needs: `order` is a reverse postorder, and each call ends its basic block.
    pub(super) fn uncounted_blocks(&self, func: &Function, order: &[Block]) -> EntitySet<Block> {
        let mut uncounted = EntitySet::new();
        for &block in order {
            let last = func[block].insts.last();
            let marker = last.and_then(|&last| self.marker(func, last));
            if marker.map_or(uncounted.contains(block), |it| it == Marker::Begin) {
                uncounted.extend(func[block].terminator.successors());
            }
        }
        uncounted
    }

    /// What a call of `callee` counts as.
    pub(super) fn event_of(&self, callee: FuncId) -> Option<Event> {
        self.functions.get(&callee)?.event
    }

    pub fn restore(self, module: &mut Module) {
        for (id, hidden) in self.functions {
            module.functions[id].body = Some(hidden.body);
            module.functions[id].pure = false;
        }
    }
}

fn is_pure(module: &Module, func: &Function, inst: Value) -> bool {
    let op = func[inst].op;
    op.is_pure() || (matches!(op, Op::Call(_)) && !module.has_effect(func, inst))
}

/// Whether a function is pure, and more than a wrapper of one floating-point operation on its
/// parameters.
fn is_formula(module: &Module, decl: &FuncDecl) -> bool {
    let Some(func) = &decl.body else {
        return false;
    };
    let Signature { params, result } = &decl.signature;
    let is_wrapped = |inst: Value| {
        let is_widened = func.ty(inst) == Type::F64 && *result != Type::F64;
        func[inst].args.len() == params.len() && !is_widened
    };
    let mut float_operations = func.insts().filter(|&it| float_event(&func[it]).is_some());
    let is_long = !float_operations.next().is_none_or(is_wrapped)
        || float_operations.next().is_some()
        || func.blocks.len() > 1
        || func.insts().any(|it| matches!(func[it].op, Op::Call(_)));
    is_long && func.insts().all(|inst| is_pure(module, func, inst))
}

/// Makes a pure function of each result, if the function `id` stores some through its parameters.
///
/// ```text
/// sincos(x, s, c) { ..; *s = a; *c = b }   =>   { *s = sincos.a(x, s, c); *c = sincos.b(x, s, c) }
/// ```
fn separate_stores(module: &mut Module, id: FuncId) {
    let decl = &module.functions[id];
    let Some(func) = &decl.body else { return };
    let is_return = |&block: &Block| matches!(func[block].terminator, Terminator::Return(_));
    let [last] = Vec::from_iter(func.reverse_postorder().into_iter().filter(is_return))[..] else {
        return;
    };
    let stores = Vec::from_iter(func.insts().filter(|&it| !is_pure(module, func, it)));
    let position = |address: Value| func.params().iter().position(|&it| it == address);
    let control = Control::new(func);
    let homes = control.cfg.homes(func);
    let always_runs = |inst| {
        homes[inst]
            .expand()
            .is_some_and(|it| control.dominators.dominates(it, last))
    };
    let target = |&store: &Value| match func[store].op {
        Op::Store(_) if always_runs(store) => position(func[store].args[0]),
        _ => None,
    };
    let targets = Vec::from_iter(stores.iter().filter_map(target));
    if stores.is_empty() || targets.len() < stores.len() {
        return;
    }

    let (name, original) = (decl.name.clone(), func.clone());
    let mut wrapper = Function::new(&decl.signature.params);
    let params = wrapper.params().to_vec();
    let b = &mut Builder::at_entry(&mut wrapper);
    let mut compute = |b: &mut Builder, result: Value| {
        let mut part = original.clone();
        for &block in &control.cfg.order {
            part[block].insts.retain(|inst| !stores.contains(inst));
        }
        part[last].terminator = Terminator::Return(Some(result));
        opt::remove_dead(module, &mut part);
        let ty = original.ty(result);
        let callee = module.define(format!("{name}.{}", result.as_u32()), part, ty);
        b.call(callee, ty, &params)
    };
    for (&store, &target) in stores.iter().zip(&targets) {
        let value = compute(b, original[store].args[1]);
        b.push(original[store].op, Type::VOID, &[params[target], value]);
    }
    let result = original[last].terminator.operand().map(|it| compute(b, it));
    b.ret(result);
    module.functions[id].body = Some(wrapper);
}

fn event_of(decl: &FuncDecl) -> Option<Event> {
    let Signature { params, result } = &decl.signature;
    if matches!(&*decl.name, "__kcc_half_fma" | "__kcc_bfloat_fma") {
        return Some(Event::Float(Precision::Single, Arithmetic::Fma));
    }
    // Any other signature is that of a conversion or a test.
    (result.is_float() && params.contains(result))
        .then(|| Event::Float(precision(*result), Arithmetic::Special))
}

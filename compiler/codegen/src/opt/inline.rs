//! Bottom-up inlining of every call to a function that is not recursive, as far as a budget allows.
//!
//! ```text
//! r = call f(a);  rest    =>    jump entry(a);  entry(p): ..  jump after(x);  after(r): rest
//! ```
//!
//! A callee with several callers has its own calls inlined and is cleaned up once, before it is
//! copied. A callee with one caller is left as it is until that caller is processed, so that a deep
//! chain of calls is copied only once.
//!
//! Keeps: the bodies of only those functions that a kernel or the host can still reach, each
//! cleaned up, with all of its allocas in its entry.

use super::call_graph::CallGraph;
use super::edit::{Replacements, copy_body, size};
use super::indirect_calls::promote_calls_on_shared_memory;
use super::inlined_scopes::ScopeCopier;
use super::thread_variables;
use crate::analysis::StatementsInForce;
use crate::ir::debug::Note;
use crate::ir::{Block, Edge, FuncId, Function, Locations, Module, Op, Terminator, Type, Value};
use cranelift_entity::{EntityRef, SecondaryMap};

/// A callee of this size is about as large as a call, and is always inlined. Sizes are in
/// instructions.
const SMALL: usize = 24;
/// The largest callee that is copied to several places.
const MAX_CALLEE: usize = 20_000;
/// The size up to which such copies may grow a caller.
const MAX_CALLER: usize = 150_000;
/// The module may grow by this many instructions, and by `GROWTH_FACTOR` times its size.
const GROWTH: usize = 300_000;
const GROWTH_FACTOR: usize = 16;
/// Cleaning up can make an indirect call direct, and inlining that can uncover the next.
const MAX_ROUNDS: usize = 6;

pub fn inline(module: &mut Module, mut clean_up: impl FnMut(&Module, FuncId, &mut Function)) {
    let module_size: usize = module.bodies().map(body_size).sum();
    let mut inliner = Inliner {
        graph: CallGraph::prune(module),
        sizes: SecondaryMap::new(),
        budget: GROWTH + GROWTH_FACTOR * module_size,
    };
    for _ in 0..MAX_ROUNDS {
        inliner.run_round(module, &mut clean_up);
        let had_indirect_calls = inliner.graph.has_indirect_calls;
        inliner.graph = CallGraph::prune(module);
        if !had_indirect_calls || !inliner.graph.has_inlinable_calls() {
            break;
        }
    }
    if inliner.graph.has_indirect_calls && promote_calls_on_shared_memory(module) {
        inliner.graph = CallGraph::prune(module);
        inliner.run_round(module, &mut clean_up);
        inliner.graph = CallGraph::prune(module);
    }
    let changed = thread_variables::localize(module, &inliner.graph.entry_points);
    module.for_each_body(|module, id, body| {
        if changed.contains(id) {
            clean_up(module, id, body);
        }
    });
}

/// Drops the bodies of the functions that neither a kernel nor the host can reach.
pub(super) fn drop_unreached(module: &mut Module) {
    CallGraph::prune(module);
}

fn body_size(body: &Function) -> usize {
    size(body, &body.reverse_postorder())
}

struct Inliner {
    graph: CallGraph,
    /// The size of each function that the current round has passed.
    sizes: SecondaryMap<FuncId, usize>,
    /// The instructions that copies may still add to the module.
    budget: usize,
}

impl Inliner {
    fn run_round(
        &mut self,
        module: &mut Module,
        clean_up: &mut impl FnMut(&Module, FuncId, &mut Function),
    ) {
        self.sizes.clear();
        for id in self.graph.bottom_up.clone() {
            let Some(mut body) = module.functions[id].body.take() else {
                continue;
            };
            if !self.graph.has_one_caller(id) {
                self.inline_calls_in(module, &mut body);
                clean_up(module, id, &mut body);
            }
            self.sizes[id] = body_size(&body);
            module.functions[id].body = Some(body);
        }
    }

    fn should_inline(&self, callee: FuncId, caller_size: usize) -> bool {
        let size = self.sizes[callee];
        let is_affordable = size <= MAX_CALLEE.min(self.budget) && caller_size + size <= MAX_CALLER;
        !self.graph.recursive.contains(callee)
            && (self.graph.has_one_caller(callee) || size <= SMALL || is_affordable)
    }

    fn inline_calls_in(&mut self, module: &mut Module, func: &mut Function) {
        let mut worklist = func.reverse_postorder();
        let mut caller_size = size(func, &worklist);
        let has_scopes = !module.debug.scopes.is_empty();
        let mut in_force = StatementsInForce::default();
        if has_scopes {
            in_force.extend(func, &worklist, None);
        }
        worklist.reverse();
        let mut allocas = Vec::new();
        let mut results = Replacements::default();
        while let Some(mut block) = worklist.pop() {
            let terminator = std::mem::take(&mut func[block].terminator);
            let mut statement = in_force.at_start(block);
            for inst in std::mem::take(&mut func[block].insts) {
                if let Op::Debug(Note::Statement(scope, _)) = func[inst].op {
                    statement = Some((scope, func[inst].loc));
                }
                if is_alloca(func, inst) {
                    allocas.push(inst);
                } else if let Op::Call(id) = func[inst].op
                    && let Some(callee) = &module.functions[id].body
                    && self.should_inline(id, caller_size)
                {
                    caller_size += self.sizes[id];
                    let caller = statement.map(|(scope, _)| scope);
                    let scopes = ScopeCopier::new(&mut module.debug, caller, func[inst].loc);
                    let locations = &mut module.locations;
                    let copy = splice(func, block, inst, callee, locations, scopes, &mut results);
                    if self.graph.has_one_caller(id) {
                        if has_scopes {
                            in_force.extend(func, &copy.blocks, statement);
                        }
                        worklist.extend(copy.blocks.iter().rev());
                    } else {
                        // The calls that this callee still has were already judged not to pay.
                        self.budget = self.budget.saturating_sub(self.sizes[id]);
                        take_allocas(func, copy.blocks[0], &mut allocas);
                    }
                    block = copy.continuation;
                } else {
                    func[block].insts.push(inst);
                }
            }
            func[block].terminator = terminator;
        }
        let entry = func.entry;
        func[entry].insts.splice(..0, allocas);
        results.apply(func);
    }
}

fn is_alloca(func: &Function, inst: Value) -> bool {
    matches!(func[inst].op, Op::Alloca { .. })
}

fn take_allocas(func: &mut Function, block: Block, allocas: &mut Vec<Value>) {
    let mut insts = std::mem::take(&mut func[block].insts);
    allocas.extend(insts.extract_if(.., |inst| is_alloca(func, *inst)));
    func[block].insts = insts;
}

/// A callee's body inside its caller.
struct InlinedCopy {
    /// In reverse postorder.
    blocks: Vec<Block>,
    /// The empty basic block that its returns jump to.
    continuation: Block,
}

/// Ends `block` with a jump to a copy of `callee`, and notes in `results` what stands for `call`.
fn splice(
    func: &mut Function,
    block: Block,
    call: Value,
    callee: &Function,
    locations: &mut Locations,
    mut scopes: ScopeCopier,
    results: &mut Replacements,
) -> InlinedCopy {
    let entry = func.add_block();
    let continuation = func.add_block();
    let is_cold = func[block].cold;
    for &param in callee.params() {
        func.add_param(entry, callee.ty(param));
    }
    func[block].terminator = Terminator::Jump(Edge::new(entry, &func[call].args));
    func[continuation].cold = is_cold;
    let ty = func.ty(call);
    if ty != Type::VOID {
        results.insert(call, func.add_param(continuation, ty));
    }

    let first_copied_value = func.values.len();
    let blocks = copy_body(callee, func, entry);
    for &copy in &blocks {
        func[copy].cold |= is_cold;
        if let Terminator::Return(value) = func[copy].terminator {
            func[copy].terminator = Terminator::Jump(Edge::new(continuation, value.as_slice()));
        }
    }
    let call_loc = func[call].loc;
    for inst in (first_copied_value..func.values.len()).map(Value::new) {
        if !func[inst].op.is_constant() {
            func[inst].loc = locations.inlined(func[inst].loc, call_loc);
            scopes.update(&mut func[inst].op);
        }
    }
    InlinedCopy {
        blocks,
        continuation,
    }
}

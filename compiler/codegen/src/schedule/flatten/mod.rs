//! Merges into a kernel the functions that may wait but could not be inlined, because they are
//! recursive, called indirectly or too large.
//!
//! Each such function is copied once. A call becomes a jump that passes a *return point*, which is
//! the number of its call site, and a return becomes a switch on that number:
//!
//! ```text
//! kernel: f(); A; f(); B        kernel: jump f(0);  r0: A; jump f(1);  r1: B
//! f: barrier; return       =>   f(point): push point; barrier; switch pop() { r0, r1 }
//! ```
//!
//! The scheduler then sees one function, and needs no other mechanism.
//!
//! Without recursion the stack is an alloca with room for each function's record. With recursion
//! its size depends on `cudaLimitStackSize`, so the runtime provides it.
//!
//! Keeps: SSA form and a reducible control-flow graph, but not the normal form of loops.

mod depth;
mod spill;
mod stack;
mod waiters;

pub use depth::counts_by_depth;
pub use waiters::Waiters;

use super::switch::switch;
use super::{calls, debug};
use crate::ir::*;
use crate::opt;
use depth::Depth;
use stack::{CallStack, RETURN_POINT_SIZE, RecordLayout, Storage};
use std::collections::{BTreeMap, BTreeSet};

/// A GPU's compiler may keep local variables in registers, or overlap them, where we do not. We
/// allow for it to need this many times less stack for them.
const LOCALS_SLACK: u64 = 4;
/// Stands for a size that does not fit a `u32`. It is too large for any frame, so the kernel is
/// refused later.
const TOO_LARGE: u32 = 1 << 31;

/// A kernel with no call of a waiting function left.
pub struct Flattened {
    pub func: Function,
    pub call_stack: StackRequest,
}

/// How much call stack the runtime must provide. Both are 0 for a kernel that does not recurse.
#[derive(Default)]
pub struct StackRequest {
    /// See `abi::Kernel::call_stack_base`.
    pub base: u32,
    /// See `abi::Kernel::call_stack_scale`.
    pub scale: u32,
}

/// A waiting function that a kernel reaches, ready to be merged.
struct Callee {
    /// All that it keeps across calls is in allocas.
    body: Function,
    /// The waiting functions that it calls.
    calls: BTreeSet<FuncId>,
    /// The bytes of its allocas before spilling, which a GPU may keep on its stack too.
    locals_size: u64,
}

pub fn flatten(module: &Module, waiters: &Waiters, kernel: &Function) -> Flattened {
    let mut func = waiters.devirtualize(module, kernel);
    let callees = prepare_callees(module, waiters, &func);
    if callees.is_empty() {
        return Flattened {
            func,
            call_stack: StackRequest::default(),
        };
    }
    let record_align = record_align(&callees);
    let needed = measure_stack(&callees, record_align);
    let (storage, call_stack) = if is_recursive(&callees) {
        (Storage::Runtime, needed)
    } else {
        (Storage::Fixed(needed.base), StackRequest::default())
    };

    let is_profiled = func.insts().any(|inst| func[inst].op.is_count());
    let body = func.push_entry();
    let b = &mut Builder::at_entry(&mut func);
    let stack = CallStack::new(b, storage, record_align);
    let depth = is_profiled.then(|| Depth::new(b));
    b.jump(body, &[]);

    replace_calls(&mut func, waiters, &callees, &stack, depth);
    depth.inspect(|it| it.pass_to_counts(&mut func));
    opt::ssa::repair(&mut func);
    opt::promote_allocas(&mut func);
    opt::make_reducible(&mut func);
    Flattened { func, call_stack }
}

/// Collects the waiting functions that `kernel` reaches. Its calls of them must be direct.
fn prepare_callees(
    module: &Module,
    waiters: &Waiters,
    kernel: &Function,
) -> BTreeMap<FuncId, Callee> {
    let mut callees = BTreeMap::new();
    let mut worklist = Vec::from_iter(waiters.direct_callees(kernel));
    while let Some(id) = worklist.pop() {
        if callees.contains_key(&id) {
            continue;
        }
        let mut body = waiters.devirtualize(module, calls::body(module, id));
        let mut locals = stack::allocas(&body, body.entry);
        // A program must not need a larger `cudaLimitStackSize` under `-G`.
        locals.retain(|alloca| !debug::is_record(&body, alloca.inst));
        spill::spill_across_calls(&mut body, waiters);
        let callee = Callee {
            calls: waiters.direct_callees(&body),
            locals_size: locals.iter().map(|alloca| alloca.size).sum(),
            body,
        };
        worklist.extend(&callee.calls);
        callees.insert(id, callee);
    }
    callees
}

/// An alignment that suits every record, so that any may follow any other.
fn record_align(callees: &BTreeMap<FuncId, Callee>) -> u64 {
    let mut align = RETURN_POINT_SIZE;
    for Callee { body, .. } in callees.values() {
        for alloca in stack::allocas(body, body.entry) {
            align = align.max(alloca.align);
        }
    }
    align
}

/// Finds the room for one record of each callee, and the most by which a record may exceed what a
/// GPU needs for the same call.
fn measure_stack(callees: &BTreeMap<FuncId, Callee>, record_align: u64) -> StackRequest {
    let mut total_size = 0;
    let mut scale = 1;
    for callee in callees.values() {
        let size = RecordLayout::new(&callee.body, callee.body.entry, record_align).size;
        let least_on_gpu = RETURN_POINT_SIZE + callee.locals_size / LOCALS_SLACK;
        total_size += size;
        scale = scale.max(size.div_ceil(least_on_gpu));
    }
    StackRequest {
        base: u32::try_from(total_size).unwrap_or(TOO_LARGE),
        scale: u32::try_from(scale).unwrap_or(TOO_LARGE),
    }
}

/// Whether the call graph has a cycle, which is what remains when leaves are removed repeatedly.
fn is_recursive(callees: &BTreeMap<FuncId, Callee>) -> bool {
    let mut remaining: BTreeSet<_> = callees.keys().copied().collect();
    loop {
        let mut non_leaves = remaining.clone();
        non_leaves.retain(|id| !callees[id].calls.is_disjoint(&remaining));
        if non_leaves.len() == remaining.len() {
            return !remaining.is_empty();
        }
        remaining = non_leaves;
    }
}

/// A function's one copy in the kernel.
struct MergedFunction {
    /// Takes the return point and the arguments.
    entry: Block,
    /// Takes the return point and the result, if there is one.
    exit: Block,
    /// For each return point, the basic block after its call, which takes the result.
    continuations: Vec<Block>,
}

/// Turns each call of a waiting function into a jump to its one copy.
fn replace_calls(
    func: &mut Function,
    waiters: &Waiters,
    callees: &BTreeMap<FuncId, Callee>,
    stack: &CallStack,
    depth: Option<Depth>,
) {
    let mut copies = BTreeMap::<FuncId, MergedFunction>::new();
    let mut worklist = func.reverse_postorder();
    while let Some(block) = worklist.pop() {
        let Some((position, callee)) = first_call(func, waiters, block) else {
            continue;
        };
        let mut continuation = func.split_block(block, position + 1);
        worklist.push(continuation);
        let call = func[block].insts.remove(position);
        if let Some(depth) = depth {
            depth.add(&mut Builder::new(func, block), 1);
            let rest = std::mem::replace(&mut continuation, func.add_block());
            let b = &mut Builder::new(func, continuation);
            depth.add(b, -1);
            b.jump(rest, &[]);
        }
        let result = func.ty(call);
        let copy = copies
            .entry(callee)
            .or_insert_with(|| merge(func, &callees[&callee].body, result, stack, &mut worklist));

        let return_point = func.constant(Type::I32, copy.continuations.len() as u64);
        copy.continuations.push(continuation);
        let mut edge = Edge::new(copy.entry, &func[call].args);
        edge.args.insert(0, return_point);
        func[block].terminator = Terminator::Jump(edge);
        if result != Type::VOID {
            // The call's value becomes the continuation's parameter, so its uses stay as they are.
            func[call].op = Op::BlockParam;
            func[call].args.clear();
            func[continuation].params.push(call);
        }
    }
    for copy in copies.values() {
        switch_on_return_point(func, copy);
    }
}

/// The position in `block` of the first call of a waiting function, and that function.
fn first_call(func: &Function, waiters: &Waiters, block: Block) -> Option<(usize, FuncId)> {
    for (position, &inst) in func[block].insts.iter().enumerate() {
        if let Some(callee) = waiters.direct_callee(func, inst) {
            return Some((position, callee));
        }
    }
    None
}

/// Fills in the exit of a merged function, once all of its calls are known.
fn switch_on_return_point(func: &mut Function, copy: &MergedFunction) {
    let return_point = func[copy.exit].params[0];
    let result = func[copy.exit].params[1..].to_vec();
    let mut cases = Vec::new();
    for &continuation in &copy.continuations {
        let case = func.add_block();
        Builder::new(func, case).jump(continuation, &result);
        cases.push(case);
    }
    switch(&mut Builder::new(func, copy.exit), return_point, &cases);
}

/// Copies `body` into `func`, with its allocas on the call stack. The new basic blocks may hold
/// further calls, so they are added to `worklist`.
fn merge(
    func: &mut Function,
    body: &Function,
    result: Type,
    stack: &CallStack,
    worklist: &mut Vec<Block>,
) -> MergedFunction {
    let param_types: Vec<_> = body.params().iter().map(|&param| body.ty(param)).collect();
    let entry = Builder::at_entry(func).add_block(&param_types);
    let blocks = opt::edit::copy_body(body, func, entry);
    let record = RecordLayout::new(func, entry, stack.record_align);
    let exit = Builder::at_entry(func).add_block(&[Type::I32]);
    if result != Type::VOID {
        func.add_param(exit, result);
    }

    // An alloca's address is computed anew at each use: as a value it would not survive a call.
    let relocate = |b: &mut Builder, value: Value| match record.offsets.get(&value) {
        Some(&offset) => stack.address_in_top(b, &record, offset),
        None => value,
    };
    for block in blocks {
        let mut insts = std::mem::take(&mut func[block].insts);
        insts.retain(|inst| !record.offsets.contains_key(inst));
        let mut terminator = std::mem::take(&mut func[block].terminator);
        let b = &mut Builder::new(func, block);
        if block == entry {
            let return_point = b.func.create(Op::BlockParam, Type::I32, &[], Loc::NONE);
            b.func[entry].params.insert(0, return_point);
            stack.push(b, &record, return_point);
        }
        for inst in insts {
            for index in 0..b.func[inst].args.len() {
                let arg = b.func[inst].args[index];
                b.func[inst].args[index] = relocate(b, arg);
            }
            b.func[b.block].insts.push(inst);
        }
        terminator.map_uses(|value| relocate(b, value));
        if let Terminator::Return(value) = terminator {
            let mut edge = Edge::new(exit, &[stack.pop(b, &record)]);
            edge.args.extend(value);
            terminator = Terminator::Jump(edge);
        }
        b.func[b.block].terminator = terminator;
        worklist.push(b.block);
    }
    MergedFunction {
        entry,
        exit,
        continuations: Vec::new(),
    }
}

//! Instruments device code for `--profile`. `kcc_abi::profile` states what it tells the runtime.
//!
//! ```text
//! x = load p                 count_access #1, p;  x = load p
//! branch c, a, b      =>     count_run #2, c;     branch c, a, b
//! ```
//!
//! Both are warp operations. So the scheduler keeps each warp together at them, whatever the CPU's
//! vector width, and no later pass moves, merges or drops one. Counters are handed out in program
//! order, which is how the run-time scheduler knows which threads of a warp are behind.
//!
//! Needs: the code of one thread, optimized only in ways that a GPU's compiler would, with the math
//! library hidden by [`HiddenLibrary`], and after [`split_after_calls`].
//! Keeps: all that the code does.

mod library;
mod requests;
mod table;

pub use library::HiddenLibrary;

use crate::Result;
use crate::analysis::{Control, Provenance};
use crate::ir::*;
use crate::opt::{edit::count_uses, loop_form};
use kcc_abi::matrix::{self, Product};
use kcc_abi::profile::{self as abi, Arithmetic, Event, Precision, Request};
use requests::{Direction, Extent, Transfer};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use table::Sites;

pub fn instrument(module: &mut Module, library: &HiddenLibrary) -> Result<()> {
    module.import(abi::SETTLE, &[Type::I64; 2], Type::VOID, Effects::Any);
    for global in module.globals.values_mut() {
        // The sectors of a variable must not depend on where the linker puts it.
        if global.space == Space::Global {
            global.align = global.align.max(abi::SECTOR_SIZE as u32);
        }
    }

    // A device function is compiled once for all kernels, so its counters come first in each.
    let kernels = module.kernels.iter().map(|it| it.function).collect_set();
    let mut common = Sites::new();
    module.for_each_body(|module, id, func| {
        if !kernels.contains(id) {
            Instrumenter::new(module, library, &mut common).run(func);
        }
    });
    for kernel in module.kernels.clone() {
        let body = module.functions[kernel.function].body.take();
        let mut func = body.expect("a kernel has a body");
        let calls_device_function = func
            .insts()
            .any(|inst| module.calls_device_code(&func, inst));
        let mut sites = if calls_device_function {
            common.clone()
        } else {
            Sites::new()
        };
        Instrumenter::new(module, library, &mut sites).run(&mut func);
        module.functions[kernel.function].body = Some(func);
        let table = sites.table(kernel.profile_name(), &module.locations);
        module.globals.push(table);
        if sites.counters_size >= 1 << abi::DEPTH_SHIFT {
            let message = format!("kernel `{}` is too large for --profile", kernel.name);
            return Err(module.error_at(module.functions[kernel.function].loc, message));
        }
    }
    Ok(())
}

/// Ends a basic block after each call in which a thread may exit. The threads that begin a basic
/// block then do all of its work.
pub fn split_after_calls(module: &Module, func: &mut Function) {
    func.rewrite(|b, inst| {
        if !may_exit_in(module, b.func, inst) {
            return Rewrite::Keep;
        }
        b.func[b.block].insts.push(inst);
        let rest = b.add_block(&[]);
        b.jump(rest, &[]);
        b.block = rest;
        Rewrite::Remove
    });
}

fn may_exit_in(module: &Module, func: &Function, inst: Value) -> bool {
    matches!(func[inst].op, Op::Call(_) | Op::CallIndirect) && module.has_effect(func, inst)
}

/// How often each line does each kind of thing.
type Work = BTreeMap<(Loc, Event), u32>;

/// What is to be counted for each run of a basic block.
struct Tally {
    work: Work,
    /// The run is divergent if its threads disagree on this.
    condition: Value,
    /// The index of the instruction that it is counted before.
    position: usize,
}

struct Instrumenter<'a> {
    module: &'a Module,
    library: &'a HiddenLibrary,
    sites: &'a mut Sites,
}

impl<'a> Instrumenter<'a> {
    fn new(module: &'a Module, library: &'a HiddenLibrary, sites: &'a mut Sites) -> Self {
        Instrumenter {
            module,
            library,
            sites,
        }
    }

    fn run(&mut self, func: &mut Function) {
        loop_form::normalize(func);
        // Counting may branch, and allocas must stay in the entry.
        let body = func.push_entry();
        Builder::at_entry(func).jump(body, &[]);

        let control = Control::new(func);
        let order = control.program_order();
        let provenance = Provenance::new(self.module, func);
        let uses = count_uses(func, &order);
        let uncounted = self.library.uncounted_blocks(func, &order);
        let mut transfers = FxHashMap::<Value, Vec<Transfer>>::default();
        let mut tallies = Vec::new();
        for &block in &order {
            let is_counted = !uncounted.contains(block);
            let found = match is_counted {
                true => requests::find(self.module, func, &provenance, &uses, block),
                false => requests::of_marker(self.library, func, &provenance, &uses, block),
            };
            for transfer in found {
                // What an atomic returns may decide what the thread does next.
                self.sites.needs_order |= transfer.direction == Direction::Atomic;
                transfers.entry(transfer.before).or_default().push(transfer);
            }
            let is_latch = |id| control.loops.all[id].latches.contains(&block);
            let is_latch = control.loops.around(block).next().is_some_and(is_latch);
            let tally = is_counted.then(|| self.plan_tally(func, block));
            // A warp gathers at the end of each iteration, even if there is nothing to count.
            tallies.push(tally.filter(|it| is_latch || !it.work.is_empty()));
        }

        for (&block, mut tally) in order.iter().zip(tallies) {
            let insts = std::mem::take(&mut func[block].insts);
            let terminator = std::mem::take(&mut func[block].terminator);
            let b = &mut Builder::new(func, block);
            for (position, inst) in insts.into_iter().enumerate() {
                b.loc = b.func[inst].loc;
                for transfer in transfers.remove(&inst).unwrap_or_default() {
                    self.count_transfer(b, &transfer);
                }
                if b.func[inst].op == Op::Warp(Warp::ActiveMask) {
                    let never = b.bool(false);
                    self.count_run(b, Work::new(), never);
                }
                if let Some(tally) = tally.take_if(|it| it.position == position) {
                    self.count_run(b, tally.work, tally.condition);
                }
                b.func[b.block].insts.push(inst);
            }
            if let Some(tally) = tally {
                self.count_run(b, tally.work, tally.condition);
            }
            b.func[b.block].terminator = terminator;
        }
    }

    fn plan_tally(&self, func: &mut Function, block: Block) -> Tally {
        let insts = &func[block].insts;
        let ending = (insts.iter()).position(|&it| matches!(func[it].op, Op::Exit | Op::Trap(_)));
        let end = ending.unwrap_or(insts.len());
        let mut work = Work::new();
        let mut add = |loc, event, amount| *work.entry((loc, event)).or_default() += amount;
        for &inst in &insts[..end] {
            let Inst { op, loc, .. } = func[inst];
            // What has no operands, such as `threadIdx.x`, is as good as a constant.
            if !func[inst].args.is_empty() || op == Op::Barrier {
                add(loc, Event::Operation, 1);
            }
            if let Some((event, amount)) = self.event_of(func, inst) {
                add(loc, event, amount);
            }
        }
        let last = insts[..end].last();
        let ends_in_call = last.is_some_and(|&last| may_exit_in(self.module, func, last));
        let condition = match func[block].terminator {
            Terminator::Branch(condition, _) if ending.is_none() => {
                let loc = branch_loc(func, block, condition);
                add(loc, Event::Operation, 1);
                add(loc, Event::Branch, 1);
                condition
            }
            _ => func.constant(Type::BOOL, 0),
        };
        Tally {
            work,
            condition,
            position: end - usize::from(ends_in_call),
        }
    }

    fn count_run(&mut self, b: &mut Builder, work: Work, condition: Value) {
        let counter = b.i32(self.sites.add_tally(work));
        b.push(Op::Warp(Warp::CountRun), Type::VOID, &[counter, condition]);
    }

    /// What an instruction counts as besides an operation, and how many times.
    fn event_of(&self, func: &Function, inst: Value) -> Option<(Event, u32)> {
        match func[inst].op {
            Op::Barrier | Op::BarrierCount => Some((Event::Barrier, 1)),
            Op::Warp(Warp::Product(product)) => Some((Event::Tensor, multiply_adds(product)?)),
            Op::Call(callee) => Some((self.library.event_of(callee)?, 1)),
            _ => Some((float_event(&func[inst])?, 1)),
        }
    }

    fn count_transfer(&mut self, b: &mut Builder, transfer: &Transfer) {
        let start = b.offset(transfer.root, transfer.offset as u64);
        let Extent::Range(size) = transfer.extent else {
            return self.count_request(b, transfer, start);
        };
        // for (done = 0; done < size; done += width) count(start + done)
        let [head, body, after] = [&[Type::I64][..], &[], &[]].map(|types| b.add_block(types));
        let zero = b.i64(0);
        b.jump(head, &[zero]);
        b.block = head;
        let done = b.param(0);
        let has_more = b.compare(Compare::ULt, done, size);
        b.branch(has_more, Edge::new(body, &[]), Edge::new(after, &[]));
        b.block = body;
        let address = b.ptr_add(start, done);
        self.count_request(b, transfer, address);
        let next = b.binary_imm(Binary::Add, done, transfer.width.into());
        b.jump(head, &[next]);
        b.block = after;
    }

    /// A pointer of unknown origin may lead each thread into another space, and the threads in each
    /// space then make a request of their own.
    fn count_request(&mut self, b: &mut Builder, transfer: &Transfer, address: Value) {
        if let Some(space) = transfer.space {
            return self.count_request_in(b, transfer, address, space);
        }
        let mut globals = self.module.globals.values();
        let may_be_constant = globals.any(|global| global.space == Space::Constant)
            && transfer.direction == Direction::Load;
        let mut is_global = b.push(Op::InSpace(Space::Global), Type::BOOL, &[address]);
        for space in [Space::Shared, Space::Constant] {
            if space == Space::Shared || may_be_constant {
                let is_here = b.push(Op::InSpace(space), Type::BOOL, &[address]);
                b.if_then(is_here, |b| {
                    self.count_request_in(b, transfer, address, space)
                });
                let is_elsewhere = b.not(is_here);
                is_global = b.and(is_global, is_elsewhere);
            }
        }
        b.if_then(is_global, |b| {
            self.count_request_in(b, transfer, address, Space::Global)
        });
    }

    fn count_request_in(&mut self, b: &mut Builder, transfer: &Transfer, at: Value, space: Space) {
        let request = match (space, transfer.direction) {
            (Space::Private, _) => return,
            (Space::Shared, Direction::Load) => Request::SharedLoad,
            (Space::Shared, Direction::Store) => Request::SharedStore,
            (Space::Shared, _) => Request::SharedAtomic,
            (Space::Constant, Direction::Load) => Request::ConstantLoad,
            (_, Direction::Load) => Request::GlobalLoad,
            (_, Direction::Store) => Request::GlobalStore,
            (_, Direction::Atomic) => Request::GlobalAtomic,
            (_, Direction::Reduction) => Request::GlobalReduction,
        };
        let counter = self.sites.add_pattern(b.loc, request, transfer.width);
        let counter = b.i32(counter);
        b.push(Op::Warp(Warp::CountAccess), Type::VOID, &[counter, at]);
    }
}

/// A terminator has no place of its own. A condition that is a parameter has none either, and the
/// nearest instruction then stands in.
fn branch_loc(func: &Function, block: Block, condition: Value) -> Loc {
    let before = func[block].insts.iter().rev();
    let after = (func[block].terminator.successors()).flat_map(|to| &func[to].insts);
    let nearest = [&condition].into_iter().chain(before).chain(after);
    let mut locs = nearest.map(|&inst| func[inst].loc);
    locs.find(|&loc| loc != Loc::NONE).unwrap_or_default()
}

/// Comparisons, conversions and changes of sign are no floating-point operations in this sense.
fn float_event(inst: &Inst) -> Option<Event> {
    let arithmetic = match inst.op {
        Op::Binary(Binary::FAdd | Binary::FAddToOdd | Binary::FSub) => Arithmetic::Add,
        Op::Binary(Binary::FMul) => Arithmetic::Multiply,
        Op::Fma => Arithmetic::Fma,
        Op::Binary(Binary::FDiv) | Op::Unary(Unary::Sqrt | Unary::Rsqrt) => Arithmetic::Special,
        _ => return None,
    };
    Some(Event::Float(precision(inst.ty), arithmetic))
}

fn precision(ty: Type) -> Precision {
    if ty == Type::F64 {
        Precision::Double
    } else {
        Precision::Single
    }
}

/// One thread's share of the multiply-adds in a product of floats.
fn multiply_adds(product: Product) -> Option<u32> {
    let [.., sums] = product.registers();
    let terms = match product {
        Product::Tiled(tiled) => matrix::QUAD * usize::from(tiled.depth),
        Product::Volta(_) => matrix::QUAD,
    };
    (product_element(product).is_float()).then_some((sums * terms) as u32)
}

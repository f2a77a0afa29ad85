//! Tells the runtime of each access, fence, barrier and warp operation.

use super::bypass::Bypasses;
use super::locals::{Locals, offset_in};
use super::tables::{self, Operands, Site, Tables};
use super::unset::{Outcome, Tags};
use super::uses::Uses;
use crate::analysis::{Base, Provenance};
use crate::ir::*;
use kcc_abi::Frame;
use kcc_abi::check::{SKIP, access, event, space};
use rustc_hash::FxHashMap;
use std::mem::offset_of;

/// The runtime's functions that access memory for a thread.
pub struct OtherCalls {
    free: Option<FuncId>,
    load_16: Option<FuncId>,
    store_16: Option<FuncId>,
}

impl OtherCalls {
    pub fn find(module: &Module) -> OtherCalls {
        OtherCalls {
            free: module.find_function("kcc1_free"),
            load_16: module.find_function("kcc1_load_16"),
            store_16: module.find_function("kcc1_store_16"),
        }
    }

    /// Where `inst` writes, if it is an instruction that does or one of these calls.
    pub fn written_address(&self, func: &Function, inst: Value) -> Option<Value> {
        let writes = match func[inst].op {
            Op::Store(_) | Op::Atomic(..) | Op::CompareSwap(_) => true,
            Op::MemCopy { .. } | Op::MemSet { .. } => true,
            Op::Call(callee) => Some(callee) == self.store_16,
            _ => false,
        };
        writes.then(|| func[inst].args[0])
    }
}

pub struct Accesses<'a> {
    pub module: &'a Module,
    pub provenance: &'a Provenance,
    pub uses: &'a Uses,
    pub locals: &'a Locals,
    pub alignments: FxHashMap<Value, u32>,
    pub bypasses: Bypasses,
    /// What [`quiet_reads`](super::phases::quiet_reads) gives.
    pub quiet_reads: FxHashMap<Value, usize>,
    pub is_kernel: bool,
    pub other_calls: OtherCalls,
    /// Whether an [`event::ACQUIRE`] has been added.
    pub acquires: bool,
}

/// One range of bytes that an instruction touches.
struct Touch {
    address: Value,
    /// An `i64`.
    size: Value,
    align: u32,
    access: u8,
    /// What is written.
    value: Option<Value>,
}

/// The widest access of a GPU, in bytes.
pub const WIDEST: u32 = 16;

impl Accesses<'_> {
    /// Instruments `inst`, unless it only computes.
    pub fn visit(
        &mut self,
        tables: &mut Tables,
        tags: &mut Tags,
        b: &mut Builder,
        inst: Value,
    ) -> Option<Outcome> {
        let Inst { op, ty, args, .. } = b.func[inst].clone();
        let (kind, operands) = match op {
            Op::Fence(Scope::Block) => (event::BLOCK_FENCE, Operands::default()),
            Op::Fence(Scope::System) => (event::DEVICE_FENCE, Operands::default()),
            Op::Barrier | Op::BarrierCount => (event::BARRIER, Operands::default()),
            Op::Warp(Warp::ActiveMask | Warp::Product(_)) => return None,
            Op::Warp(_) => (event::WARP_OPERATION, Operands::tag(args[0])),
            Op::Call(callee) if Some(callee) == self.other_calls.free => {
                let site = Site::new(event::FREE, b.loc);
                let verdict = tables.call(self.module, b, site, Operands::address(args[0]));
                let allowed = b.compare_imm(Compare::Ne, verdict, SKIP.into());
                b.if_then(allowed, |b| _ = b.push(op, ty, &args));
                return Some(Outcome::default());
            }
            _ => return self.access(tables, tags, b, inst),
        };
        let result = b.push_flagged(op, ty, &args, b.func[inst].flags);
        let tag =
            (op == Op::Warp(Warp::Shuffle)).then(|| tags.shuffle(self.module, tables, b, &args));
        let mut site = Site::new(kind, b.loc);
        if kind == event::BARRIER && self.is_kernel {
            site.barrier = barrier_number(inst);
        }
        tables.call(self.module, b, site, operands);
        Some(Outcome {
            result: (ty != Type::VOID).then_some(result),
            tag,
        })
    }

    fn access(
        &mut self,
        tables: &mut Tables,
        tags: &mut Tags,
        b: &mut Builder,
        inst: Value,
    ) -> Option<Outcome> {
        let Inst { op, ty, args, .. } = b.func[inst].clone();
        let touches = self.touches(b, inst);
        let address = touches.last()?.address;
        let order = op.access().map_or(Order::Plain, |access| access.order);
        let may_be_shared = matches!(self.provenance.space(address), Some(Space::Shared) | None);
        if order == Order::Volatile && may_be_shared {
            // Such accesses run in lock step, and so must their checks.
            b.push(Op::Fence(Scope::Block), Type::VOID, &[]);
        }
        let mut written_tag = None;
        let (mut allowed, mut read_tag) = (b.bool(true), None);
        for touch in touches {
            tags.require_set(self.module, tables, b, touch.address, event::UNSET_ADDRESS);
            written_tag = touch
                .value
                .and_then(|it| tags.stored(self.module, tables, b, it));
            if let Some(verdict) = self.check(tables, b, inst, touch, written_tag) {
                let is_right = b.compare_imm(Compare::Ne, verdict, SKIP.into());
                allowed = b.and(allowed, is_right);
                read_tag = Some(verdict);
            }
        }

        let local = self.locals.shadow_of(self.provenance.base(address));
        let is_sure = read_tag.is_none();
        if ty == Type::VOID {
            let write = |b: &mut Builder| {
                b.push(op, ty, &args);
                local.inspect(|it| it.write(b, op, address, written_tag));
            };
            match is_sure {
                true => write(b),
                false => b.if_then(allowed, write),
            }
            return Some(Outcome::default());
        }
        let if_allowed = |b: &mut Builder, ty, read: &dyn Fn(&mut Builder) -> Value| match is_sure {
            true => read(b),
            false => b.if_else(allowed, read, |b| b.constant(ty, 0)),
        };
        let result = if_allowed(b, ty, &|b| b.push(op, ty, &args));
        if order > Order::Plain && self.uses.is_used(inst) {
            self.acquires = true;
            let site = Site::new(event::ACQUIRE, b.loc);
            tables.call(self.module, b, site, Operands::default());
        }
        let tag = match local {
            Some(local) => {
                let stored = if_allowed(b, Type::I32, &|b| local.read(b, op, address));
                Some(Tags::name_reader(
                    self.module,
                    tables,
                    b,
                    stored,
                    event::LOCAL_READ,
                ))
            }
            None => read_tag.map(|verdict| {
                let set = b.i32(0);
                b.select(allowed, verdict, set)
            }),
        };
        Some(Outcome {
            result: Some(result),
            tag,
        })
    }

    fn touches(&self, b: &mut Builder, inst: Value) -> Vec<Touch> {
        let Inst { op, args, .. } = b.func[inst].clone();
        let range = |address, access, align: u32| Touch {
            address,
            size: args[2],
            align: align.clamp(1, WIDEST),
            access,
            value: None,
        };
        let (kind, how) = match op {
            Op::MemCopy { align } => {
                return vec![
                    range(args[1], access::READ, align),
                    range(args[0], access::WRITE, align),
                ];
            }
            Op::MemSet { align } => return vec![range(args[0], access::WRITE, align)],
            Op::Call(callee) => {
                let access = match Some(callee) {
                    callee if callee == self.other_calls.load_16 => access::READ,
                    callee if callee == self.other_calls.store_16 => access::WRITE,
                    _ => return Vec::new(),
                };
                return vec![Touch {
                    address: args[0],
                    size: b.i64(WIDEST.into()),
                    align: WIDEST,
                    access: access | access::STRONG,
                    value: None,
                }];
            }
            // A compare-and-swap finds out if its first guess was stale.
            Op::Load(how) if self.uses.is_guess(inst) => (access::READ | access::STRONG, how),
            Op::Load(how) => (access::READ, how),
            Op::Store(how) if how.order == Order::Plain => (access::WRITE | access::HAS_VALUE, how),
            Op::Store(how) => (access::WRITE, how),
            Op::Atomic(Atomic::Exchange, how) if !self.uses.is_used(inst) => (access::WRITE, how),
            Op::Atomic(Atomic::Exchange, how) => (access::READ | access::WRITE, how),
            Op::Atomic(_, how) | Op::CompareSwap(how) => {
                (access::READ | access::WRITE | access::COMBINES, how)
            }
            _ => return Vec::new(),
        };
        let order = match (how.order, op) {
            (Order::Ordered, _) if kind & access::WRITE != 0 => access::STRONG | access::RELEASE,
            (Order::Volatile, _) => access::STRONG | access::VOLATILE,
            (Order::Invariant | Order::Plain, Op::Load(_) | Op::Store(_)) => 0,
            _ => access::STRONG,
        };
        vec![Touch {
            address: args[0],
            size: b.i64(how.bytes.into()),
            align: self.alignments[&inst],
            access: kind | order,
            value: args[1..].last().copied(),
        }]
    }

    /// Gives the verdict, or `None` if the access is known to be right.
    fn check(
        &self,
        tables: &mut Tables,
        b: &mut Builder,
        inst: Value,
        touch: Touch,
        tag: Option<Value>,
    ) -> Option<Value> {
        let base = self.provenance.base(touch.address);
        let space = match base {
            Base::Params => return None,
            // Inline PTX reaches shared memory from the frame.
            Base::Argument | Base::Frame | Base::Unknown => space::UNKNOWN,
            Base::DynamicShared => space::DYNAMIC_SHARED,
            Base::Alloca(_) => space::PRIVATE,
            Base::Global(id) => match self.module.globals[id].space {
                Space::Shared => space::SHARED,
                Space::Constant => space::CONSTANT,
                _ if self.module.globals[id].read_only => space::CONSTANT,
                _ => space::GLOBAL,
            },
        };
        let (object, start) = tables::variable(b, base).unzip();
        let size = b.func.as_const(touch.size);
        let size = size.and_then(|size| u32::try_from(size).ok()).unwrap_or(0);
        let [barrier, warp_operation] = self.bypasses.of(inst);
        let site = Site {
            access: touch.access,
            space,
            align: touch.align,
            size,
            object,
            barrier: barrier.map_or(0, barrier_number),
            bypassed: warp_operation.map(|it| b.func[it].loc),
            ..Site::new(event::ACCESS, b.loc)
        };
        let has_value = touch.access & access::HAS_VALUE != 0;
        let mut operands = Operands {
            address: Some(touch.address),
            origin: start.or(Some(self.uses.origin(touch.address))),
            value: (size == 0).then_some(touch.size),
            tag: (touch.access & access::WRITE != 0).then(|| b.i32(0)),
        };
        // The runtime must hear of each thread that has gone around something.
        if let Some(&index) = self.quiet_reads.get(&inst)
            && (barrier, warp_operation) == (None, None)
        {
            let start = start.unwrap_or_else(|| self.dynamic_shared(b));
            let is_set = is_in_set_part(b, &touch, start, index);
            let site = Site {
                quiet: Some(index),
                ..site
            };
            let ask = |b: &mut Builder| tables.call(self.module, b, site, operands);
            return Some(b.if_else(is_set, |b| b.i32(0), ask));
        }
        let Base::Alloca(alloca) = base else {
            if let Some(value) = touch.value.filter(|_| has_value) {
                operands.value = Some(bits(b, value));
            }
            operands.tag = tag.or(operands.tag);
            return Some(tables.call(self.module, b, site, operands));
        };

        // Private memory has no races, so the runtime hears only of what looks wrong.
        let last = object?.size(self.module).checked_sub(size.into());
        let offset = offset_in(b, touch.address, alloca);
        let misaligned = u64::from(touch.align) - 1;
        (operands.address, operands.origin) = (Some(offset), Some(b.i64(0)));
        let site = Site {
            access: touch.access & !access::HAS_VALUE,
            ..site
        };
        let ask = |b: &mut Builder| tables.call(self.module, b, site, operands);
        match (last.filter(|_| size != 0), b.func.as_const(offset)) {
            (Some(last), Some(offset)) if offset <= last && offset & misaligned == 0 => None,
            (Some(last), None) => {
                let low_bits = b.binary_imm(Binary::And, offset, misaligned);
                let inside = b.compare_imm(Compare::ULe, offset, last);
                let aligned = b.compare_imm(Compare::Eq, low_bits, 0);
                let is_right = b.and(inside, aligned);
                Some(b.if_else(is_right, |b| b.i32(0), ask))
            }
            _ => Some(ask(b)),
        }
    }

    fn dynamic_shared(&self, b: &mut Builder) -> Value {
        let found = self
            .module
            .globals
            .iter()
            .find(|(_, global)| global.dynamic);
        let (id, _) = found.expect("an address has been traced to one");
        b.push(Op::GlobalAddr(id), Type::I64, &[])
    }
}

/// Whether a read is aligned, and within the first `Frame::set_lengths[index]` bytes from `start`.
fn is_in_set_part(b: &mut Builder, touch: &Touch, start: Value, index: usize) -> Value {
    let frame = b.special(Special::Frame);
    let field = offset_of!(Frame, set_lengths) + index * size_of::<u64>();
    let field = b.offset(frame, field as u64);
    let length = b.load(Type::I64, field);
    // The number of offsets at which the read fits.
    let slack = b.binary_imm(Binary::Sub, touch.size, 1);
    let length = b.binary(Binary::UMax, length, slack);
    let room = b.sub(length, slack);
    let offset = offset_in(b, touch.address, start);
    let is_inside = b.compare(Compare::ULt, offset, room);
    let low_bits = b.binary_imm(Binary::And, touch.address, u64::from(touch.align) - 1);
    let is_aligned = b.compare_imm(Compare::Eq, low_bits, 0);
    b.and(is_inside, is_aligned)
}

fn barrier_number(barrier: Value) -> u32 {
    barrier.as_u32() + 1
}

/// The bits of a scalar, as an `i64`.
fn bits(b: &mut Builder, value: Value) -> Value {
    match b.ty(value) {
        Type::I64 => value,
        Type::F64 => b.convert(Convert::Bitcast, Type::I64, value),
        ty => {
            let low = if ty == Type::F32 {
                b.convert(Convert::Bitcast, Type::I32, value)
            } else {
                value
            };
            b.convert(Convert::ZeroExtend, Type::I64, low)
        }
    }
}

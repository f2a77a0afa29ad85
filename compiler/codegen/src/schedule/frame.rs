//! The layout of a block's frame, and the code that accesses it.
//!
//! ```text
//! | header | gap | static shared | dynamic shared ... | per-thread arrays, private memory, ... |
//! 0              SHARED_OFFSET                        SHARED_OFFSET + SHARED_CAPACITY
//! ```
//!
//! A *slot* is one thread's element of a per-thread array. Arrays are indexed by the thread's rank,
//! so a gang accesses its slots as one vector.

use crate::Result;
use crate::analysis::Provenance;
use crate::ir::*;
use crate::short_names;
use crate::target::CACHE_LINE;
use kcc_abi as abi;
use rustc_hash::FxHashMap;

const SHARED_START: u64 = abi::SHARED_OFFSET as u64;
/// Where the room for static and dynamic shared memory ends.
pub const SHARED_END: u64 = SHARED_START + abi::SHARED_CAPACITY as u64;
const DYNAMIC_SHARED_ALIGN: u64 = 1024;
/// How far a vector access may reach past the element of its last active lane.
const OVERHANG: u64 = 512;
/// Offsets into the frame must fit an `i32`.
const MAX_SIZE: u64 = 1 << 30;

/// Where the shared variables lie, as offsets from the frame.
#[derive(Clone, Default)]
pub struct SharedLayout {
    offsets: FxHashMap<GlobalId, u64>,
    /// The bytes that the variables take, with the padding between them.
    extent: u64,
    /// The sum of the variables' sizes.
    pub size: u64,
}

impl SharedLayout {
    /// Places each static shared variable that `func` uses and that has no place yet.
    pub fn add_variables_of(&mut self, module: &Module, func: &Function) -> Result<()> {
        for inst in func.insts() {
            let Op::GlobalAddr(id) = func[inst].op else {
                continue;
            };
            let global = &module.globals[id];
            if global.space != Space::Shared || global.dynamic || self.offsets.contains_key(&id) {
                continue;
            }
            self.add(id, global);
            if self.extent > abi::SHARED_CAPACITY as u64 {
                let message = format!(
                    "`{}` does not fit in {} KiB of shared memory",
                    short_names::of_symbol(&global.name),
                    abi::SHARED_CAPACITY >> 10
                );
                return Err(module.error_at(func[inst].loc, message));
            }
        }
        Ok(())
    }

    fn add(&mut self, id: GlobalId, global: &Global) {
        let mut align = u64::from(global.align).max(1);
        if global.size >= CACHE_LINE {
            // Keeps vector accesses to an array from straddling cache lines.
            align = align.max(CACHE_LINE);
        }
        let offset = (SHARED_START + self.extent).next_multiple_of(align);
        self.offsets.insert(id, offset);
        self.extent = offset + global.size - SHARED_START;
        self.size += global.size;
    }

    pub fn offset(&self, id: GlobalId) -> u64 {
        self.offsets[&id]
    }

    /// The offset of a variable, if it has one.
    pub fn find(&self, id: GlobalId) -> Option<u64> {
        self.offsets.get(&id).copied()
    }

    /// Where dynamic shared memory starts.
    pub fn dynamic_offset(&self) -> u64 {
        SHARED_START + self.extent.next_multiple_of(DYNAMIC_SHARED_ALIGN)
    }
}

/// A bump allocator for the part of the frame that follows shared memory.
pub struct FrameLayout {
    end: u64,
}

impl FrameLayout {
    pub fn new() -> FrameLayout {
        FrameLayout {
            end: SHARED_END + OVERHANG,
        }
    }

    /// Returns the offset of `size` new bytes.
    pub fn allocate(&mut self, size: u64, align: u64) -> u64 {
        let offset = self.end.next_multiple_of(align.max(CACHE_LINE));
        self.end = offset + size;
        offset
    }

    /// Returns the offset of a new per-thread array. Its length is no power of two, so arrays fall
    /// in different cache sets.
    pub fn allocate_slots(&mut self, slot_size: u32) -> u64 {
        self.allocate(u64::from(slot_size) * abi::SLOTS as u64, CACHE_LINE)
    }

    /// Returns the offset of room for one scalar of any type, which the whole block shares.
    pub fn allocate_variable(&mut self) -> u64 {
        let size = Type::I64.bytes().into();
        let offset = self.end.next_multiple_of(size);
        self.end = offset + size;
        offset
    }

    /// The size of the frame, unless it is too large.
    pub fn size(&self) -> Option<u64> {
        let size = self.end + OVERHANG;
        (size <= MAX_SIZE).then_some(size)
    }
}

/// The type that a value has in memory, where a `bool` is an `i32` that is 0 or 1.
pub fn stored_type(ty: Type) -> Type {
    if ty.is_bool() { Type::I32 } else { ty }
}

/// Converts `value` to its [`stored_type`].
pub fn to_stored(b: &mut Builder, value: Value) -> Value {
    if b.ty(value).is_bool() {
        b.bool_to_int(value)
    } else {
        value
    }
}

/// Converts a value of `stored_type(ty)` back to `ty`.
fn from_stored(b: &mut Builder, stored: Value, ty: Type) -> Value {
    if ty.is_bool() {
        b.compare_imm(Compare::Ne, stored, 0)
    } else {
        stored
    }
}

/// Loads a value of any type, `bool` included, that was stored as [`to_stored`] returned it.
pub fn load_stored(b: &mut Builder, ty: Type, address: Value) -> Value {
    let stored = b.load(stored_type(ty), address);
    from_stored(b, stored, ty)
}

/// Loads the field at `offset` of the structure at `base`.
pub fn load_field(b: &mut Builder, ty: Type, base: Value, offset: usize) -> Value {
    let address = b.offset(base, offset as u64);
    b.load(ty, address)
}

/// The address of what lies at `offset` in the frame.
pub fn variable_address(b: &mut Builder, offset: u64) -> Value {
    let frame = b.special(Special::Frame);
    b.offset(frame, offset)
}

pub fn load_variable(b: &mut Builder, offset: u64, ty: Type) -> Value {
    let address = variable_address(b, offset);
    load_stored(b, ty, address)
}

pub fn store_variable(b: &mut Builder, offset: u64, value: Value) {
    let address = variable_address(b, offset);
    let stored = to_stored(b, value);
    b.store(address, stored);
}

/// The address of an element of the array at the offset `array` in the frame.
pub fn element_address(b: &mut Builder, array: u64, index: Value, stride: u32) -> Value {
    let frame = b.special(Special::Slots);
    let index = b.convert(Convert::ZeroExtend, Type::I64, index);
    let scaled = b.binary_imm(Binary::Mul, index, stride.into());
    let address = b.ptr_add(frame, scaled);
    b.offset(address, array)
}

/// The bytes in a slot for a value of this type.
pub fn slot_size(ty: Type) -> u32 {
    stored_type(ty).bytes()
}

fn slot_address(b: &mut Builder, array: u64, ty: Type) -> Value {
    let rank = b.special(Special::ThreadRank);
    element_address(b, array, rank, slot_size(ty))
}

fn slot_access(ty: Type) -> Access {
    Access {
        in_frame: true,
        ..Access::plain(slot_size(ty))
    }
}

/// Reads this thread's slot of the per-thread array at the offset `array`.
pub fn load_slot(b: &mut Builder, array: u64, ty: Type) -> Value {
    let address = slot_address(b, array, ty);
    let stored = b.push(Op::Load(slot_access(ty)), stored_type(ty), &[address]);
    from_stored(b, stored, ty)
}

/// Writes this thread's slot of the per-thread array at the offset `array`.
pub fn store_slot(b: &mut Builder, array: u64, value: Value) {
    let ty = b.ty(value);
    let address = slot_address(b, array, ty);
    let stored = to_stored(b, value);
    b.push(Op::Store(slot_access(ty)), Type::VOID, &[address, stored]);
}

/// Sets `Access::in_frame` on a kernel's accesses to shared and private memory.
pub fn mark_accesses(module: &Module, func: &mut Function) {
    let provenance = Provenance::new(module, func);
    for inst in func.insts().collect::<Vec<_>>() {
        let Inst { op, args, .. } = &mut func[inst];
        if let Op::Load(access)
        | Op::Store(access)
        | Op::Atomic(_, access)
        | Op::CompareSwap(access) = op
        {
            let space = provenance.space(args[0]);
            access.in_frame = matches!(space, Some(Space::Shared | Space::Private));
        }
    }
}

/// Makes atomics in the frame plain operations, and drops fences within the block. A block runs on
/// one core at a time, so nothing can come between the load and the store.
///
/// ```text
/// old = atomic.add p, x   =>   old = load p; store p, old + x
/// ```
///
/// Needs: scheduled code, in which each atomic is for a single lane.
pub fn relax_atomics(func: &mut Function) {
    func.rewrite(|b, inst| match b.func[inst].op {
        Op::Fence(Scope::Thread | Scope::Block) => Rewrite::Remove,
        Op::Atomic(_, access) | Op::CompareSwap(access) if access.in_frame => {
            Rewrite::Replace(load_modify_store(b, inst, access))
        }
        _ => Rewrite::Keep,
    });
}

/// Emits the plain equivalent of `atomic`, and returns the old value.
fn load_modify_store(b: &mut Builder, atomic: Value, access: Access) -> Value {
    let Inst { op, ty, args, .. } = b.func[atomic].clone();
    let address = args[0];
    let access = Access {
        order: Order::Plain,
        ..access
    };
    let old = b.push(Op::Load(access), ty, &[address]);
    let new = if let Op::Atomic(operation, _) = op {
        b.apply_atomic(operation, old, args[1])
    } else {
        let is_expected = b.compare(Compare::Eq, old, args[1]);
        b.select(is_expected, args[2], old)
    };
    b.push(Op::Store(access), Type::VOID, &[address, new]);
    old
}

//! Keeps the tags of the private variables that stay in memory, such as arrays.
//!
//! Each gets a *shadow*: a private array with a tag for each of its smallest elements. A variable
//! whose address escapes has none, and counts as set.

use super::unset::UNREAD;
use crate::analysis::{Base, Provenance};
use crate::ir::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

const TAG_SIZE: u32 = 4;
/// A larger shadow would take too long to clear in each thread.
const MAX_SHADOW: u32 = 16 << 10;

pub struct Locals(BTreeMap<Value, Shadow>);

#[derive(Clone, Copy)]
pub struct Shadow {
    variable: Value,
    tags: Value,
    size: u32,
    /// The bytes of the variable that share a tag.
    granule: u32,
}

impl Locals {
    pub fn new(func: &mut Function, provenance: &Provenance) -> Locals {
        // `None` for a variable that an atomic operation touches.
        let mut granules = FxHashMap::<Value, Option<u32>>::default();
        for inst in func.insts() {
            let op = func[inst].op;
            if let Some(access) = op.access()
                && let Base::Alloca(alloca) = provenance.base(func[inst].args[0])
            {
                let own = u32::from(access.bytes).min(1 << access.align_log2.min(3));
                let is_plain = matches!(op, Op::Load(_) | Op::Store(_));
                let granule = granules.entry(alloca).or_insert(Some(own));
                *granule = granule.filter(|_| is_plain).map(|it| it.min(own));
            }
        }
        let mut shadows = BTreeMap::new();
        for variable in func[func.entry].insts.clone() {
            if let Op::Alloca { size, .. } = func[variable].op
                && let Some(&Some(granule)) = granules.get(&variable)
                && !provenance.escapes(variable)
                && size.div_ceil(granule) <= MAX_SHADOW / TAG_SIZE
            {
                let size = size.div_ceil(granule) * TAG_SIZE;
                let tags = Builder::at_entry(func).alloca(size, TAG_SIZE);
                let shadow = Shadow {
                    variable,
                    tags,
                    size,
                    granule,
                };
                shadows.insert(variable, shadow);
            }
        }
        Locals(shadows)
    }

    /// Marks all variables as unset.
    pub fn clear(&self, b: &mut Builder) {
        self.0.values().for_each(|it| it.fill(b, UNREAD as u8));
    }

    pub fn shadow_of(&self, base: Base) -> Option<Shadow> {
        match base {
            Base::Alloca(alloca) => self.0.get(&alloca).copied(),
            _ => None,
        }
    }
}

impl Shadow {
    fn fill(&self, b: &mut Builder, byte: u8) {
        let args = [self.tags, b.i32(byte.into()), b.i64(self.size.into())];
        b.push(Op::MemSet { align: TAG_SIZE }, Type::VOID, &args);
    }

    /// The addresses of the tags of the bytes that `access` touches.
    fn slots(&self, b: &mut Builder, access: Access, address: Value) -> Vec<Value> {
        let offset = offset_in(b, address, self.variable);
        let index = b.binary_imm(Binary::LShr, offset, self.granule.ilog2().into());
        let offset = b.binary_imm(Binary::Mul, index, TAG_SIZE.into());
        let first = b.ptr_add(self.tags, offset);
        (0..u32::from(access.bytes) / self.granule)
            .map(|index| b.offset(first, (index * TAG_SIZE).into()))
            .collect()
    }

    /// Follows `op`, which writes to `address`. A copy or a fill sets the whole variable.
    pub fn write(&self, b: &mut Builder, op: Op, address: Value, tag: Option<Value>) {
        let Some(access) = op.access() else {
            return self.fill(b, 0);
        };
        let tag = tag.unwrap_or_else(|| b.i32(0));
        for slot in self.slots(b, access, address) {
            b.store(slot, tag);
        }
    }

    /// The tag of what the load `op` reads. That is set if any of its bytes is.
    pub fn read(&self, b: &mut Builder, op: Op, address: Value) -> Value {
        let access = op
            .access()
            .expect("only loads read a variable with a shadow");
        let mut least = b.i32(UNREAD);
        for slot in self.slots(b, access, address) {
            let tag = b.load(Type::I32, slot);
            least = b.binary(Binary::UMin, least, tag);
        }
        least
    }
}

/// `address - variable`, if possible without using either, since that would keep an alloca in
/// memory.
pub fn offset_in(b: &mut Builder, mut address: Value, variable: Value) -> Value {
    /// Keeps the pass linear on long chains.
    const MAX_STEPS: usize = 16;
    let (mut constant, mut terms) = (0u64, Vec::new());
    for _ in 0..MAX_STEPS {
        let (Op::PtrAdd, &[inner, step]) = (b.func[address].op, &b.func[address].args[..]) else {
            break;
        };
        match b.func.as_const(step) {
            Some(step) => constant = constant.wrapping_add(step),
            None => terms.push(step),
        }
        address = inner;
    }
    terms.extend((address != variable).then(|| b.sub(address, variable)));
    let constant = b.i64(constant);
    terms
        .into_iter()
        .fold(constant, |sum, term| b.add(term, sum))
}

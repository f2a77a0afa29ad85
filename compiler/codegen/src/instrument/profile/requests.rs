//! Finds the memory instructions that a GPU would have for a basic block.
//!
//! kcc's IR accesses at most eight bytes at once, at any address. A GPU accesses up to 16, at a
//! multiple of their size. So neighbouring accesses become one where the source promises the
//! alignment, and an access that is promised less than its size becomes several:
//!
//! ```text
//! load p align 16;  load p + 4;  load p + 8;  load p + 12    =>    one load of 16 bytes
//! load p align 4;   load p + 4;  load p + 8                  =>    three loads of 4 bytes
//! ```

use super::library::{HiddenLibrary, Marker};
use crate::analysis::{Base, Place, Provenance, Writes, split_offset};
use crate::ir::*;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

/// The most bytes that a thread accesses with one instruction.
const WIDEST: u32 = 16;
/// The most instructions between the first and the last part of a wide access. This keeps the pass
/// linear.
const MAX_DISTANCE: usize = 512;
/// What clang calls the initial value of a local array, which kcc may read in place of the array.
const INITIALIZER_PREFIX: &str = "__const.";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Direction {
    Load,
    Store,
    Atomic,
    /// An atomic whose result is unused.
    Reduction,
}

#[derive(Clone, Copy)]
pub enum Extent {
    /// One access.
    Single,
    /// As many accesses in a row as cover this `i64` number of bytes.
    Range(Value),
}

/// One memory instruction of a GPU, or a loop around one.
#[derive(Clone, Copy)]
pub struct Transfer {
    /// The instruction that it is counted before.
    pub before: Value,
    pub direction: Direction,
    /// The address is this plus `offset`.
    pub root: Value,
    pub offset: i64,
    pub width: u32,
    pub extent: Extent,
    /// `None` if only the address can tell.
    pub space: Option<Space>,
}

/// A load or a store that may become a part of a wider one.
#[derive(Clone, Copy)]
struct Part {
    /// Its index in the basic block.
    position: usize,
    place: Place,
    transfer: Transfer,
}

/// An address is a multiple of `align` at `offset` from its root.
#[derive(Clone, Copy)]
struct Alignment {
    align: u32,
    offset: i64,
}

pub fn find(
    module: &Module,
    func: &Function,
    provenance: &Provenance,
    uses: &SecondaryMap<Value, u32>,
    block: Block,
) -> Vec<Transfer> {
    let mut finder = Finder {
        module,
        func,
        provenance,
        insts: &func[block].insts,
        transfers: Vec::new(),
        parts: Vec::new(),
        alignments: FxHashMap::default(),
    };
    for (position, &inst) in func[block].insts.iter().enumerate() {
        finder.visit(position, uses[inst] > 0);
    }
    finder.join_parts();
    finder.transfers
}

/// The atomic that some uncounted code stands for, if `block` ends that code and it names one.
pub fn of_marker(
    library: &HiddenLibrary,
    func: &Function,
    provenance: &Provenance,
    uses: &SecondaryMap<Value, u32>,
    block: Block,
) -> Vec<Transfer> {
    let ends = func[block].insts.iter().copied();
    let ends = ends.filter(|&inst| library.marker(func, inst) == Some(Marker::End));
    let atomic = |end: Value| {
        let (address, width) = (func[end].args[0], func.as_const(func[end].args[1])? as u32);
        (width != 0).then(|| Transfer {
            before: end,
            direction: match uses[end] {
                0 => Direction::Reduction,
                _ => Direction::Atomic,
            },
            root: address,
            offset: 0,
            width,
            extent: Extent::Single,
            space: provenance.space(address),
        })
    };
    ends.filter_map(atomic).collect()
}

struct Finder<'a> {
    module: &'a Module,
    func: &'a Function,
    provenance: &'a Provenance,
    insts: &'a [Value],
    transfers: Vec<Transfer>,
    parts: Vec<Part>,
    /// The greatest that an access promises of each root.
    alignments: FxHashMap<Value, Alignment>,
}

impl Finder<'_> {
    fn visit(&mut self, position: usize, is_used: bool) {
        let inst = self.insts[position];
        let Inst { op, ref args, .. } = self.func[inst];
        match op {
            Op::Load(access) => self.load_or_store(position, Direction::Load, access),
            Op::Store(access) => self.load_or_store(position, Direction::Store, access),
            Op::Atomic(atomic, access) if !is_used && atomic != Atomic::Exchange => {
                self.add(inst, Direction::Reduction, args[0], access.bytes.into());
            }
            Op::Atomic(_, access) | Op::CompareSwap(access) => {
                self.add(inst, Direction::Atomic, args[0], access.bytes.into());
            }
            Op::MemCopy { align } => {
                self.add_range(inst, Direction::Load, args[1], align);
                self.add_range(inst, Direction::Store, args[0], align);
            }
            Op::MemSet { align } => self.add_range(inst, Direction::Store, args[0], align),
            Op::Call(callee) => match &*self.module.functions[callee].name {
                "kcc1_load_16" => {
                    // `ir::wide::load` has loaded the first half too, only to inform the scheduler.
                    let start = split_offset(self.func, args[0]);
                    let is_half = |it: &mut Transfer| (it.root, it.offset) == start;
                    if self.parts.pop_if(|it| is_half(&mut it.transfer)).is_none() {
                        self.transfers.pop_if(is_half);
                    }
                    self.add(inst, Direction::Load, args[0], WIDEST);
                }
                "kcc1_store_16" => self.add(inst, Direction::Store, args[0], WIDEST),
                _ => {}
            },
            _ => {}
        }
    }

    /// Returns `None` for what a GPU keeps in registers, in local memory or among the parameters.
    fn transfer(
        &self,
        inst: Value,
        direction: Direction,
        address: Value,
        width: u32,
    ) -> Option<Transfer> {
        let space = self.provenance.space(address);
        let is_threads_own = match self.provenance.base(address) {
            Base::Params => true,
            Base::Global(id) => self.module.globals[id].name.starts_with(INITIALIZER_PREFIX),
            _ => false,
        };
        let (root, offset) = split_offset(self.func, address);
        (!is_threads_own && space != Some(Space::Private)).then_some(Transfer {
            before: inst,
            direction,
            root,
            offset,
            width,
            extent: Extent::Single,
            space,
        })
    }

    fn add(&mut self, inst: Value, direction: Direction, address: Value, width: u32) {
        let transfer = self.transfer(inst, direction, address, width);
        self.transfers.extend(transfer);
    }

    /// A copy or a fill is a loop, with the widest access that its alignment and its size allow.
    fn add_range(&mut self, inst: Value, direction: Direction, address: Value, align: u32) {
        let size = self.func[inst].args[2];
        let known_size = self.func.as_const(size).unwrap_or(1);
        // The lowest bit that is set in any of the three is the greatest power of two that divides
        // all of them.
        let width = 1 << (known_size | u64::from(align.max(1) | WIDEST)).trailing_zeros();
        if let Some(transfer) = self.transfer(inst, direction, address, width) {
            let extent = Extent::Range(size);
            self.transfers.push(Transfer { extent, ..transfer });
        }
    }

    fn load_or_store(&mut self, position: usize, direction: Direction, access: Access) {
        let inst = self.insts[position];
        let address = self.func[inst].args[0];
        let bytes = u32::from(access.bytes);
        let align = 1 << u32::from(access.align_log2).min(WIDEST.ilog2());
        let Some(whole) = self.transfer(inst, direction, address, bytes) else {
            return;
        };
        if access.order > Order::Cached {
            return self.transfers.push(whole);
        }
        let promised = Alignment {
            align,
            offset: whole.offset,
        };
        let known = self.alignments.entry(whole.root).or_insert(promised);
        if known.align < align {
            *known = promised;
        }
        let width = bytes.min(align);
        for start in (0..bytes).step_by(width as usize) {
            let offset = whole.offset.wrapping_add(start.into());
            self.parts.push(Part {
                position,
                place: self.provenance.place(self.func, address, Some(bytes)),
                transfer: Transfer {
                    offset,
                    width,
                    ..whole
                },
            });
        }
    }

    /// Gathers the parts that lie in one aligned window and may be made at one moment.
    fn join_parts(&mut self) {
        struct Group {
            start: i64,
            size: u32,
            parts: Vec<Part>,
        }
        let mut groups = Vec::<Group>::new();
        let mut latest = FxHashMap::<(Value, i64, Direction), usize>::default();
        for part in std::mem::take(&mut self.parts) {
            let Transfer { root, offset, .. } = part.transfer;
            let known = self.alignments[&root];
            let within = offset.wrapping_sub(known.offset) & i64::from(known.align - 1);
            let start = offset.wrapping_sub(within);
            // The source has made promises that contradict each other.
            if within % i64::from(part.transfer.width) != 0 {
                self.transfers.push(part.transfer);
                continue;
            }
            let key = (root, start, part.transfer.direction);
            match latest.get(&key) {
                Some(&index) if self.may_join(&groups[index].parts, &part) => {
                    groups[index].parts.push(part);
                }
                _ => {
                    latest.insert(key, groups.len());
                    groups.push(Group {
                        start,
                        size: known.align,
                        parts: vec![part],
                    });
                }
            }
        }
        for group in groups {
            self.cover(&group.parts, group.start, group.size);
        }
    }

    /// Whether a load may move up to the first of `group`, or the stores of `group` down to a
    /// later one.
    fn may_join(&self, group: &[Part], part: &Part) -> bool {
        let first = group[0].position;
        if part.position == first {
            return true;
        }
        let is_repeated = |it: &Part| {
            it.position != part.position && self.provenance.may_overlap(&it.place, &part.place)
        };
        if part.position - first > MAX_DISTANCE || group.iter().any(is_repeated) {
            return false;
        }
        (first + 1..part.position).all(|position| {
            let inst = self.insts[position];
            let writes = self.provenance.writes(self.module, self.func, inst);
            if part.transfer.direction == Direction::Load {
                return !self.provenance.clobbers(&writes, &part.place);
            }
            // A store passes neither a write nor a read of its place.
            let touches = match (self.func[inst].op, writes) {
                (Op::MemCopy { .. }, _) => Writes::Anything,
                (_, Writes::Nothing) => {
                    let read = self.provenance.accessed(self.func, inst);
                    read.map_or(Writes::Nothing, Writes::Place)
                }
                _ => writes,
            };
            let mut moved = group.iter().filter(|it| it.position < position);
            !moved.any(|it| self.provenance.clobbers(&touches, &it.place))
        })
    }

    /// Adds the transfers for those of `parts` that lie in the `size` bytes from `start`. A store
    /// must fill its window. A load may leave less than half of it unused, as when it reads `x`,
    /// `y` and `z` of a `float4`.
    fn cover(&mut self, parts: &[Part], start: i64, size: u32) {
        let is_inside = |it: &&Part| (it.transfer.offset.wrapping_sub(start) as u64) < size.into();
        let mut inside = parts.iter().filter(is_inside);
        let used: u32 = inside.clone().map(|it| it.transfer.width).sum();
        let Some(first) = inside.next() else {
            return;
        };
        if used >= size || (first.transfer.direction == Direction::Load && used > size / 2) {
            self.transfers.push(Transfer {
                offset: start,
                width: size,
                ..first.transfer
            });
        } else {
            let half = size / 2;
            self.cover(parts, start, half);
            self.cover(parts, start.wrapping_add(half.into()), half);
        }
    }
}

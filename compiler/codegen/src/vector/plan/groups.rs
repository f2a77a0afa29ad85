//! Finds the accesses that together cover consecutive records, as the fields of a `float4` do.
//!
//! ```text
//! x = a[tid].x       lanes 16 bytes apart        a group of four loads, which a gang makes as
//! y = a[tid].y  ...  at offsets 0, 4, 8 and 12   four loads of whole vectors
//! ```
//!
//! `runs.rs` finds the groups whose records lie apart. A group of loads happens where its first one
//! stands, and a group of stores where its last one does. So nothing that might conflict may lie
//! between its members.

use super::access::{GangFacts, Pattern};
use crate::analysis::{Provenance, split_offset};
use crate::ir::*;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl, packed_option::PackedOption};
use smallvec::SmallVec;

/// The most fields of any record, and of those that are consecutive.
const MAX_FIELDS: usize = 16;
const MAX_CONSECUTIVE_FIELDS: usize = 8;
/// The most groups that are being collected at once. It bounds compile time.
const MAX_OPEN: usize = 16;

/// One thing for each field of a record.
pub type Fields<T> = SmallVec<[T; MAX_FIELDS]>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct GroupId(u32);
entity_impl!(GroupId);

pub struct Group {
    /// In the order of their addresses.
    pub members: Fields<Value>,
    /// The member at whose place all of them happen.
    pub leader: Value,
    pub access: Access,
    pub layout: Layout,
}

impl Group {
    /// The bytes from the start of a record to a member's field.
    pub fn offset_of(&self, member: Value) -> u64 {
        let field = self.members.iter().position(|&other| other == member);
        field.expect("it is a member") as u64 * u64::from(self.access.bytes)
    }
}

/// Where the records of neighbouring threads lie.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// One after another.
    Consecutive,
    /// Anywhere. Each is a run of elements, whose number is a power of two.
    Runs,
}

#[derive(Default)]
pub struct Groups {
    pub all: PrimaryMap<GroupId, Group>,
    of: SecondaryMap<Value, PackedOption<GroupId>>,
}

/// Accesses of one kind with a common base, which might become a group.
struct Candidate {
    is_store: bool,
    base: Value,
    access: Access,
    field_count: usize,
    /// In program order, each with its offset from the base.
    members: Vec<(Value, i64)>,
}

impl Groups {
    pub fn find(facts: GangFacts) -> Groups {
        let GangFacts {
            module,
            func,
            control,
            ..
        } = facts;
        let candidate = |inst| Candidate::of(facts, inst);
        let mut groups = Groups::default();
        if !func.insts().any(|inst| candidate(inst).is_some()) {
            return groups;
        }
        let provenance = Provenance::with_cfg(module, func, &control.cfg);
        for &block in &control.cfg.order {
            let mut open: Vec<Candidate> = Vec::new();
            for &inst in &func[block].insts {
                let new = candidate(inst);
                open.retain(|other| {
                    new.as_ref().is_some_and(|new| new.matches(other))
                        || other.members.first().is_some_and(|&(member, _)| {
                            !conflicts(module, func, &provenance, member, inst)
                        })
                });
                if let Some(new) = new {
                    groups.extend(&mut open, new);
                }
            }
        }
        groups
    }

    pub fn of(&self, access: Value) -> Option<GroupId> {
        self.of[access].expand()
    }

    /// Adds an access to its candidate among `open`, and makes a group if that completes a record.
    fn extend(&mut self, open: &mut Vec<Candidate>, new: Candidate) {
        let Some(index) = open.iter().position(|other| new.matches(other)) else {
            if open.len() == MAX_OPEN {
                open.remove(0);
            }
            return open.push(new);
        };
        let candidate = &mut open[index];
        let (_, offset) = new.members[0];
        // A store may pass the other fields of its own record, and nothing else of the same base.
        if candidate.members.len() == 2 * MAX_CONSECUTIVE_FIELDS
            || (candidate.is_store && !candidate.has_room_for(offset))
        {
            candidate.members.clear();
        }
        candidate.members.push(new.members[0]);
        if let Some(group) = candidate.take_record() {
            self.add(group);
        }
    }

    pub(super) fn add(&mut self, group: Group) {
        let id = self.all.push(group);
        for &member in &self.all[id].members {
            self.of[member] = id.into();
        }
    }
}

/// Whether the load or store `member` may not move past `inst`.
pub(super) fn conflicts(
    module: &Module,
    func: &Function,
    provenance: &Provenance,
    member: Value,
    inst: Value,
) -> bool {
    match func[inst].op {
        Op::Load(access) if access.order <= Order::Plain => {
            matches!(func[member].op, Op::Store(_)) && provenance.may_alias(func, inst, member)
        }
        Op::Store(access) if access.order <= Order::Plain => {
            provenance.may_alias(func, inst, member)
        }
        _ => module.has_visible_effect(func, inst),
    }
}

impl Candidate {
    /// The candidate that has only `inst`, if that accesses one field of consecutive records.
    fn of(facts: GangFacts, inst: Value) -> Option<Candidate> {
        let func = facts.func;
        let (Op::Load(access) | Op::Store(access)) = func[inst].op else {
            return None;
        };
        if access.order > Order::Plain {
            return None;
        }
        let address = func[inst].args[0];
        let (Pattern::Strided(stride) | Pattern::UnlessWrapped(stride)) = facts.pattern_of(inst)?
        else {
            return None;
        };
        let bytes = i64::from(access.bytes);
        let field_count = usize::try_from(stride / bytes).ok()?;
        let (base, offset) = split_offset(func, address);
        (stride % bytes == 0 && (2..=MAX_CONSECUTIVE_FIELDS).contains(&field_count)).then(|| {
            Candidate {
                is_store: matches!(func[inst].op, Op::Store(_)),
                base,
                // The first field is often more aligned than the others.
                access: Access {
                    align_log2: 0,
                    ..access
                },
                field_count,
                members: vec![(inst, offset)],
            }
        })
    }

    fn matches(&self, other: &Candidate) -> bool {
        self.is_store == other.is_store
            && self.base == other.base
            && self.access == other.access
            && self.field_count == other.field_count
    }

    /// Whether a field at `offset` could be a further one of the members' record.
    fn has_room_for(&self, offset: i64) -> bool {
        let bytes = u64::from(self.access.bytes);
        self.members.iter().all(|&(_, other)| {
            let distance = offset.abs_diff(other);
            distance != 0 && distance % bytes == 0 && distance / bytes < self.field_count as u64
        })
    }

    /// Removes members that are all fields of one record, if there are such.
    fn take_record(&mut self) -> Option<Group> {
        let bytes = i64::from(self.access.bytes);
        let record_at = |start: i64| -> Option<Fields<Value>> {
            let field = |index: usize| {
                let wanted = start.wrapping_add(index as i64 * bytes);
                let member = self.members.iter().find(|&&(_, offset)| offset == wanted);
                member.map(|&(inst, _)| inst)
            };
            (0..self.field_count).map(field).collect()
        };
        let members = self
            .members
            .iter()
            .find_map(|&(_, start)| record_at(start))?;
        let mut in_program_order = self
            .members
            .iter()
            .map(|&(inst, _)| inst)
            .filter(|inst| members.contains(inst));
        let leader = if self.is_store {
            in_program_order.next_back()
        } else {
            in_program_order.next()
        }?;
        self.members.retain(|(inst, _)| !members.contains(inst));
        Some(Group {
            members,
            leader,
            access: self.access,
            layout: Layout::Consecutive,
        })
    }
}

//! Emits a group of accesses (`plan/groups.rs`) as whole vectors, and transposes between the two
//! orders that the gang's elements can be in. For four threads with records of two fields:
//!
//! ```text
//! by records, as in memory:   [x0 y0 x1 y1]  [x2 y2 x3 y3]
//! by fields, as threads do:   [x0 x1 x2 x3]  [y0 y1 y2 y3]
//! ```
//!
//! A load or a transposition that nothing uses is left for dead-code elimination.

use super::address::Scattered;
use super::memory::Transfer;
use super::{Mask, Widener};
use crate::ir::*;
use crate::vector::plan::flat::Step;
use crate::vector::plan::groups::{Fields, Group, GroupId, Layout};
use crate::vector::plan::runs::SHORTEST_RUN;

impl Widener<'_, '_> {
    /// Emits all loads of a group, and defines their results.
    pub fn load_group(&mut self, id: GroupId, at: Value, mask: Mask) {
        let group = &self.body.groups.all[id];
        let (fields, records) = match group.layout {
            Layout::Consecutive => {
                let records = self.load_consecutive_records(group, at, mask);
                (self.deinterleave(&records), records)
            }
            Layout::Runs => {
                let mut record = self.record_addresses(group, at);
                // An inactive lane reads the record of an active one.
                if let Some(mask) = mask {
                    record.indices = self.fill_inactive(record.indices, mask);
                }
                // Later code uses one of these orders as a rule, and the other is dead.
                (
                    self.load_fields_of_runs(group, record),
                    self.load_runs(group, record),
                )
            }
        };
        for (&load, field) in group.members.iter().zip(fields) {
            let ty = self.region.ty(load).with_lanes(self.lanes);
            self.emitted[load] = self.bitcast(ty, field).into();
        }
        self.loaded_records.insert(id, records);
    }

    /// Emits all stores of a group.
    pub fn store_group(&mut self, id: GroupId, mask: Mask) {
        let group = &self.body.groups.all[id];
        let records = match self.body.flat.get(&id) {
            Some(code) => self.flat_code(code, group.members.len()),
            None => {
                let stored: Fields<_> = group
                    .members
                    .iter()
                    .map(|&store| self.region[store].args[1])
                    .collect();
                self.interleave_values(&stored)
            }
        };
        let records: Fields<_> = records
            .into_iter()
            .map(|vector| self.as_integers(vector))
            .collect();
        match group.layout {
            Layout::Consecutive => self.store_consecutive_records(group, &records, mask),
            Layout::Runs => self.store_runs(group, &records, mask),
        }
    }

    fn load_consecutive_records(&mut self, group: &Group, at: Value, mask: Mask) -> Fields<Value> {
        let ty = self.record_vector(group);
        self.unless_wrapped(
            group,
            at,
            |this, start| {
                let mut records = Fields::new();
                for (address, mask) in this.vectors_from(group, start, mask) {
                    records.push(this.load_consecutive(ty, address, group.access, mask));
                }
                records
            },
            |this, record| {
                let mut fields = Fields::new();
                for field in 0..group.members.len() {
                    let at = this.field_of(record, group, field);
                    fields.push(this.transfer_scattered(
                        Transfer::Load(ty),
                        at,
                        group.access,
                        mask,
                    ));
                }
                this.interleave(&fields)
            },
        )
    }

    fn store_consecutive_records(&mut self, group: &Group, records: &[Value], mask: Mask) {
        self.unless_wrapped(
            group,
            group.leader,
            |this, start| {
                let targets = this.vectors_from(group, start, mask);
                for ((address, mask), &vector) in targets.into_iter().zip(records) {
                    this.store_consecutive(vector, address, group.access, mask);
                }
                Fields::new()
            },
            |this, record| {
                this.scatter_fields(group, record, records, mask);
                Fields::new()
            },
        );
    }

    /// Loads the runs by fields. Each load puts a *chunk* of 16 bytes into the 128 bits that hold its
    /// thread's lane, so no permutation has to cross those. On every CPU that is the cheap kind.
    ///
    /// ```text
    /// [x0 y0 | x2 y2]  [x1 y1 | x3 y3]   =>   [x0 x1 | x2 x3]  [y0 y1 | y2 y3]
    /// ```
    fn load_fields_of_runs(&mut self, group: &Group, record: Scattered) -> Fields<Value> {
        let side = SHORTEST_RUN / usize::from(group.access.bytes);
        let ty = self.record_vector(group);
        let mut chunks = vec![Fields::new(); group.members.len() / side];
        for first_lane in 0..side {
            let lanes = (first_lane..self.lanes.into()).step_by(side);
            let indices = self.indices_of_lanes(record, lanes);
            for (chunk, rows) in chunks.iter_mut().enumerate() {
                let at = self.field_of(record, group, chunk * side);
                rows.push(self.gather_runs(ty, at, &indices, group.access));
            }
        }
        let transposed = chunks.iter().map(|rows| self.transpose_squares(rows));
        transposed.flatten().collect()
    }

    /// Transposes each square of 128 bits in `rows`, of which there are two or four.
    fn transpose_squares(&mut self, rows: &[Value]) -> Fields<Value> {
        let (lanes, side) = (usize::from(self.lanes), rows.len());
        // In each 128 bits, the lanes `chosen` of `a`, and then the same of `b`.
        let mut shuffle = |a, b, chosen: &[usize]| {
            self.pick(&[a, b], |lane| {
                let source = lane % side / chosen.len();
                source * lanes + lane / side * side + chosen[lane % chosen.len()]
            })
        };
        match *rows {
            [a, b] => [[0], [1]]
                .map(|it| shuffle(a, b, &it))
                .into_iter()
                .collect(),
            [a, b, c, d] => {
                let mut columns = Fields::new();
                for half in [[0, 1], [2, 3]] {
                    let (top, bottom) = (shuffle(a, b, &half), shuffle(c, d, &half));
                    columns.extend([[0, 2], [1, 3]].map(|it| shuffle(top, bottom, &it)));
                }
                columns
            }
            _ => unreachable!("elements of a run have 4 or 8 bytes"),
        }
    }

    /// Loads the runs by records.
    fn load_runs(&mut self, group: &Group, record: Scattered) -> Fields<Value> {
        let mut records = Fields::new();
        for vector in 0..group.members.len() {
            let indices = self.indices_of_runs(group, record, vector);
            records.push(self.gather_runs(
                self.record_vector(group),
                record,
                &indices,
                group.access,
            ));
        }
        records
    }

    /// An inactive lane repeats the store of an active one.
    fn store_runs(&mut self, group: &Group, records: &[Value], mask: Mask) {
        let mut record = self.record_addresses(group, group.leader);
        let mut records = Fields::from_slice(records);
        let after = self.add_block(&[]);
        if let Some(mask) = mask {
            let [partial, fill] = [(); 2].map(|()| self.add_block(&[]));
            let mut vectors = [&records[..], &[record.indices]].concat();
            let store = self.add_block_for(&vectors);
            let is_full = self.all(mask);
            self.b
                .branch(is_full, Edge::new(store, &vectors), Edge::new(partial, &[]));
            self.b.block = partial;
            let has_lanes = self.any(mask);
            self.b
                .branch(has_lanes, Edge::new(fill, &[]), Edge::new(after, &[]));

            self.b.block = fill;
            let mut fields = self.deinterleave(&records);
            for field in &mut fields {
                *field = self.fill_inactive(*field, mask);
            }
            vectors = self.interleave(&fields).to_vec();
            vectors.push(self.fill_inactive(record.indices, mask));
            self.b.jump(store, &vectors);
            records = self.enter(store).into();
            record.indices = records.pop().expect("the indices come last");
        }
        for (vector, &value) in records.iter().enumerate() {
            let indices = self.indices_of_runs(group, record, vector);
            self.scatter_runs(value, record, &indices, group.access);
        }
        self.b.jump(after, &[]);
        self.b.block = after;
    }

    /// `vector`, with the value of its first active lane in the inactive ones.
    fn fill_inactive(&mut self, vector: Value, mask: Value) -> Value {
        let bits = self.mask_bits(Some(mask));
        let lane = self.b.unary(Unary::TrailingZeros, bits);
        let ty = self.b.ty(vector).lane();
        let first = self.b.push(Op::Extract, ty, &[vector, lane]);
        let first = self.splat(first);
        self.b.select(mask, vector, first)
    }

    /// The index of each lane whose record lies in the given one of the gang's vectors.
    fn indices_of_runs(&mut self, group: &Group, record: Scattered, vector: usize) -> Args {
        let count = usize::from(self.lanes) / group.members.len();
        self.indices_of_lanes(record, vector * count..(vector + 1) * count)
    }

    fn indices_of_lanes(&mut self, record: Scattered, lanes: impl Iterator<Item = usize>) -> Args {
        let index = |lane: usize| {
            let index = self.extract(record.indices, lane as u8);
            match self.b.ty(index) {
                // The back end can then load the lane and extend it in one instruction.
                Type::I32 => self.b.convert(Convert::SignExtend, Type::I64, index),
                _ => index,
            }
        };
        lanes.map(index).collect()
    }

    fn scatter_fields(&mut self, group: &Group, record: Scattered, records: &[Value], mask: Mask) {
        for (field, vector) in self.deinterleave(records).into_iter().enumerate() {
            let at = self.field_of(record, group, field);
            let mut args = Args::from_slice(&[at.base, vector, at.indices]);
            args.extend(mask);
            let op = Op::Scatter {
                access: group.access,
                scale: at.scale,
            };
            self.b.push(op, Type::VOID, &args);
        }
    }

    /// Where each lane's record starts. The address of the member `at` has been computed, and
    /// perhaps no other's.
    fn record_addresses(&mut self, group: &Group, at: Value) -> Scattered {
        let own = self.scattered(self.region[at].args[0], group.access);
        let base = self.b.offset(own.base, group.offset_of(at).wrapping_neg());
        Scattered { base, ..own }
    }

    fn field_of(&mut self, record: Scattered, group: &Group, field: usize) -> Scattered {
        let offset = field as u64 * u64::from(group.access.bytes);
        let base = self.b.offset(record.base, offset);
        Scattered { base, ..record }
    }

    /// Emits `consecutive` with the address of lane 0's record. If an index may wrap within the
    /// gang, a cold path runs `scattered` with each lane's. `at` is that of
    /// [`Self::record_addresses`].
    fn unless_wrapped(
        &mut self,
        group: &Group,
        at: Value,
        consecutive: impl FnOnce(&mut Self, Value) -> Fields<Value>,
        scattered: impl FnOnce(&mut Self, Scattered) -> Fields<Value>,
    ) -> Fields<Value> {
        let address = self.region[at].args[0];
        let bytes = u64::from(group.access.bytes);
        let to_record = group.offset_of(at).wrapping_neg();

        let (first, no_wrap) = self.first_address(address, group.access);
        let start = self.b.offset(first, to_record);
        self.prefetch(
            group.members[0],
            start,
            (group.members.len() as u64 * bytes) as i64,
        );
        let Some(no_wrap) = no_wrap else {
            return consecutive(self, start);
        };

        let regular = self.add_block(&[]);
        let wrapped = self.add_block(&[]);
        self.b.func[wrapped].cold = true;
        self.b
            .branch(no_wrap, Edge::new(regular, &[]), Edge::new(wrapped, &[]));
        self.b.block = regular;
        let results = consecutive(self, start);
        let after = self.add_block_for(&results);
        self.b.jump(after, &results);

        self.b.block = wrapped;
        let record = self.record_addresses(group, at);
        let results = scattered(self, record);
        self.b.jump(after, &results);
        self.enter(after).into()
    }

    /// The address and the mask of each vector that the gang's records take up.
    fn vectors_from(&mut self, group: &Group, start: Value, mask: Mask) -> Fields<(Value, Mask)> {
        let field_count = group.members.len();
        let lanes = usize::from(self.lanes);
        let active = mask.map(|mask| self.b.bool_to_int(mask));
        let mut vectors = Fields::new();
        for vector in 0..field_count {
            let offset = vector * lanes * usize::from(group.access.bytes);
            let mask = active.map(|active| {
                let spread = self.pick(&[active], |lane| (vector * lanes + lane) / field_count);
                self.b.compare_imm(Compare::Ne, spread, 0)
            });
            vectors.push((self.b.offset(start, offset as u64), mask));
        }
        vectors
    }

    /// Runs the code of `plan/flat.rs`, and returns the last step's vectors.
    fn flat_code(&mut self, code: &[Step], field_count: usize) -> Fields<Value> {
        let mut results: Vec<Fields<Value>> = Vec::new();
        for step in code {
            let vectors = match step {
                Step::Uniform(value) => Fields::from_elem(self.vector(*value), field_count),
                Step::Loaded(id) => {
                    let loads = &self.body.groups.all[*id].members;
                    // A sweep by columns has made some loads before this widener began.
                    let words = match self.loaded_records.get(id) {
                        Some(records) => records.clone(),
                        None => self.interleave_values(loads),
                    };
                    self.typed_like(loads[0], words)
                }
                Step::Interleaved(values) => {
                    let words = self.interleave_values(values);
                    self.typed_like(values[0], words)
                }
                Step::Operation { insts, operands } => {
                    let Inst { op, ty, .. } = self.region[insts[0]];
                    let flags = insts.iter().fold(Flags::all(), |flags, &inst| {
                        flags & self.flags_for_any_lane(inst)
                    });
                    let emit = |vector: usize| {
                        let args: Args =
                            operands.iter().map(|&step| results[step][vector]).collect();
                        self.b
                            .push_flagged(op, ty.with_lanes(self.lanes), &args, flags)
                    };
                    (0..field_count).map(emit).collect()
                }
            };
            results.push(vectors);
        }
        results.pop().expect("code has a step")
    }

    /// The type of the vectors in which a group's records are moved.
    fn record_vector(&self, group: &Group) -> Type {
        let lane = if group.access.bytes == 8 {
            Type::I64
        } else {
            Type::I32
        };
        lane.with_lanes(self.lanes)
    }

    fn typed_like(&mut self, value: Value, words: Fields<Value>) -> Fields<Value> {
        let ty = self.region.ty(value).with_lanes(self.lanes);
        words
            .into_iter()
            .map(|vector| self.bitcast(ty, vector))
            .collect()
    }

    /// [`Self::interleave`] for values of the region.
    fn interleave_values(&mut self, values: &[Value]) -> Fields<Value> {
        let mut fields = Fields::new();
        for &value in values {
            let vector = self.vector(value);
            fields.push(self.as_integers(vector));
        }
        self.interleave(&fields)
    }

    /// From the order by fields to the order by records. An even number of fields is merged in two
    /// halves, so that each step has only two sources.
    fn interleave(&mut self, fields: &[Value]) -> Fields<Value> {
        let count = fields.len();
        let lanes = usize::from(self.lanes);
        if count > 2 && count.is_multiple_of(2) {
            let [even, odd] = [0, 1].map(|parity| {
                let half: Fields<_> = fields[parity..].iter().copied().step_by(2).collect();
                self.interleave(&half)
            });
            return even
                .into_iter()
                .zip(odd)
                .flat_map(|(even, odd)| self.interleave(&[even, odd]))
                .collect();
        }
        let vector = |vector: usize| {
            self.pick(fields, |lane| {
                let element = vector * lanes + lane;
                (element % count) * lanes + element / count
            })
        };
        (0..count).map(vector).collect()
    }

    /// The reverse of [`Self::interleave`].
    fn deinterleave(&mut self, records: &[Value]) -> Fields<Value> {
        let count = records.len();
        if count > 2 && count.is_multiple_of(2) {
            let pairs: Vec<_> = records
                .chunks(2)
                .map(|pair| self.deinterleave(pair))
                .collect();
            let [even, odd] = [0, 1].map(|parity| {
                let half: Fields<_> = pairs.iter().map(|pair| pair[parity]).collect();
                self.deinterleave(&half)
            });
            return even
                .into_iter()
                .zip(odd)
                .flat_map(|(even, odd)| [even, odd])
                .collect();
        }
        (0..count)
            .map(|field| self.pick(records, |lane| lane * count + field))
            .collect()
    }

    /// The vector whose lane `i` is lane `source_of(i)` of `sources`, laid end to end.
    pub fn pick(&mut self, sources: &[Value], source_of: impl Fn(usize) -> usize) -> Value {
        let lanes = (0..self.lanes.into()).map(|lane| source_of(lane) as u64);
        let mut args = Args::from_slice(sources);
        args.push(self.b.func.vector_constant(self.word_vector(), lanes));
        self.b.push(Op::Pick, self.b.ty(sources[0]), &args)
    }
}

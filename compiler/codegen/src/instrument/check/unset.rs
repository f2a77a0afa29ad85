//! Follows unset values from where they are read to where they matter.
//!
//! Each value that may be unset gets an `i32` beside it, its [`tag`]. A tag that is not 0 is
//! reported where its value decides a branch or an address. The runtime hears of it at a store,
//! too.
//!
//! ```text
//! x = load p;  y = x + z       tag(x) = the load's verdict;  tag(y) = max(tag(x), tag(z))
//! branch y < 0                 if tag(y) != 0 { check(UNSET_BRANCH, tag(y)) }
//! ```
//!
//! A tag speaks of a whole value. One that is partly set, such as a word of packed fields, counts
//! as set. Tags do not pass through calls that were not inlined.

use super::tables::{Operands, Site, Tables};
use crate::analysis::Cfg;
use crate::ir::*;
use crate::opt;
use cranelift_entity::{EntitySet, SecondaryMap};
use kcc_abi::check::{event, tag};
use rustc_hash::FxHashMap;

/// The tag of an unset value that no instruction has read yet. The first that does puts its own
/// site there.
pub const UNREAD: u32 = u32::MAX;

/// What has taken the place of an instruction.
#[derive(Default)]
pub struct Outcome {
    pub result: Option<Value>,
    pub tag: Option<Value>,
}

pub struct Tags {
    /// A value without an entry is set.
    of: FxHashMap<Value, Value>,
    /// The values whose tag may be [`UNREAD`].
    unread: EntitySet<Value>,
    /// The values whose tag is known to lack [`tag::COPIED`].
    computed: EntitySet<Value>,
    /// The results of `x & constant` that go nowhere but into other words, as when a bit field is
    /// cleared.
    only_packed: EntitySet<Value>,
    /// For each basic block, the positions of the parameters that have a tag.
    tagged_params: SecondaryMap<Block, Vec<usize>>,
}

impl Tags {
    /// Gives each parameter of a basic block that may be unset another for its tag.
    pub fn new(func: &mut Function) -> Tags {
        let cfg = Cfg::new(func);
        let mut users = SecondaryMap::<Value, Vec<Value>>::new();
        let (mut markers, mut reads) = (Vec::new(), Vec::new());
        for &block in &cfg.order {
            for &inst in &func[block].insts {
                let op = func[inst].op;
                if opt::is_unset_marker(func, inst) {
                    markers.push(inst);
                } else if op.access().is_some() || op == Op::Warp(Warp::Shuffle) {
                    reads.push(inst);
                }
                func[inst]
                    .args
                    .iter()
                    .for_each(|&arg| users[arg].push(inst));
            }
            for edge in func[block].terminator.edges() {
                for (&arg, &param) in edge.args.iter().zip(&func[edge.to].params) {
                    users[arg].push(param);
                }
            }
        }
        let reached = |mut work: Vec<Value>, passes: &dyn Fn(Value) -> bool| {
            let mut found = EntitySet::new();
            while let Some(value) = work.pop() {
                if found.insert(value) {
                    work.extend(users[value].iter().filter(|&&user| passes(user)));
                }
            }
            found
        };
        let may_be_unset = reached([&markers[..], &reads].concat(), &|_| true);
        let is_packed = |&inst: &Value| {
            func[inst].op == Op::Binary(Binary::And)
                && users[inst].iter().all(|&user| moves_bits(&func[user]))
        };
        let mut tags = Tags {
            only_packed: func.insts().filter(is_packed).collect_set(),
            of: FxHashMap::default(),
            unread: reached(markers, &|user| {
                matches!(func[user].op, Op::BlockParam | Op::Select)
            }),
            computed: EntitySet::new(),
            tagged_params: SecondaryMap::new(),
        };
        for &block in &cfg.order {
            for (position, param) in func[block].params.clone().into_iter().enumerate() {
                if may_be_unset.contains(param) {
                    tags.of.insert(param, func.add_param(block, Type::I32));
                    tags.tagged_params[block].push(position);
                }
            }
        }
        tags
    }

    /// Computes all tags. `visit` sees each instruction first, and may emit something in its place.
    pub fn rewrite(
        &mut self,
        module: &Module,
        tables: &mut Tables,
        func: &mut Function,
        mut visit: impl FnMut(&mut Tables, &mut Tags, &mut Builder, Value) -> Option<Outcome>,
    ) {
        let mut replaced = FxHashMap::default();
        for block in func.reverse_postorder() {
            let insts = std::mem::take(&mut func[block].insts);
            let mut terminator = std::mem::take(&mut func[block].terminator);
            let b = &mut Builder::new(func, block);
            for inst in insts {
                b.loc = b.func[inst].loc;
                let outcome = if opt::is_unset_marker(b.func, inst) {
                    Outcome {
                        result: Some(b.constant(b.ty(inst), 0)),
                        tag: Some(b.i32(UNREAD)),
                    }
                } else if let Some(outcome) = visit(tables, self, b, inst) {
                    outcome
                } else {
                    b.func[b.block].insts.push(inst);
                    Outcome {
                        result: None,
                        tag: self.propagate(module, tables, b, inst),
                    }
                };
                replaced.extend(outcome.result.map(|result| (inst, result)));
                self.of.extend(outcome.tag.map(|tag| (inst, tag)));
            }
            if let Terminator::Branch(condition, _) = terminator {
                if b.func[condition].op != Op::BlockParam {
                    b.loc = b.func[condition].loc;
                }
                self.require_set(module, tables, b, condition, event::UNSET_BRANCH);
            }
            for edge in terminator.edges_mut() {
                for &position in &self.tagged_params[edge.to] {
                    let tag = self.of.get(&edge.args[position]).copied();
                    edge.args.push(tag.unwrap_or_else(|| b.i32(0)));
                }
            }
            b.func[b.block].terminator = terminator;
        }
        func.replace_uses(&replaced);
    }

    /// The tag of an operand of the instruction that the builder is at.
    fn read(
        &self,
        module: &Module,
        tables: &mut Tables,
        b: &mut Builder,
        value: Value,
    ) -> Option<Value> {
        let tag = *self.of.get(&value)?;
        Some(match self.unread.contains(value) {
            true => Tags::name_reader(module, tables, b, tag, event::LOCAL_READ),
            false => tag,
        })
    }

    /// Replaces [`UNREAD`] by a tag for the builder's place.
    pub fn name_reader(
        module: &Module,
        tables: &mut Tables,
        b: &mut Builder,
        old: Value,
        event: u8,
    ) -> Value {
        let own = tables.tag(module, Site::new(event, b.loc));
        // What a stray shuffle gives is no copy of anything, so storing it is a fault.
        let own = b.i32(own | (u32::from(event == event::LOCAL_READ) * tag::COPIED));
        let is_unread = b.compare_imm(Compare::Eq, old, UNREAD.into());
        b.select(is_unread, own, old)
    }

    /// The tag of a value that is written to memory.
    pub fn stored(
        &self,
        module: &Module,
        tables: &mut Tables,
        b: &mut Builder,
        value: Value,
    ) -> Option<Value> {
        // Clearing a bit field sets a part of its word.
        let Inst { op, ref args, .. } = b.func[value];
        let clears_bits = op == Op::Binary(Binary::And) && b.func.as_const(args[1]).is_some();
        let of_memory = clears_bits && matches!(b.func[args[0]].op, Op::Load(_));
        self.read(module, tables, b, value).filter(|_| !of_memory)
    }

    /// Reports `value` as the `event` says, if it is unset.
    pub fn require_set(
        &self,
        module: &Module,
        tables: &mut Tables,
        b: &mut Builder,
        value: Value,
        event: u8,
    ) {
        if let Some(tag) = self.read(module, tables, b, value) {
            let is_unset = b.compare_imm(Compare::Ne, tag, 0);
            b.if_then(is_unset, |b| {
                b.func[b.block].cold = true;
                tables.call(module, b, Site::new(event, b.loc), Operands::tag(tag));
            });
        }
    }

    /// The tag of the result of a shuffle with these operands.
    pub fn shuffle(
        &self,
        module: &Module,
        tables: &mut Tables,
        b: &mut Builder,
        args: &[Value],
    ) -> Value {
        let (members, lane) = (args[0], args[2]);
        let own = self.read(module, tables, b, args[1]).unwrap_or(b.i32(0));
        // A lane that takes no part gives 0, whose complement is `UNREAD`.
        let sent = b.not(own);
        let received = b.push(Op::Warp(Warp::Shuffle), Type::I32, &[members, sent, lane]);
        let tag = b.not(received);
        let bit = b.binary(Binary::LShr, members, lane);
        let bit = b.binary_imm(Binary::And, bit, 1);
        let is_outside = b.compare_imm(Compare::Eq, bit, 0);
        let unread = b.i32(UNREAD);
        let tag = b.select(is_outside, unread, tag);
        Tags::name_reader(module, tables, b, tag, event::STRAY_SHUFFLE)
    }

    /// The tag of an instruction that touches no memory.
    fn propagate(
        &mut self,
        module: &Module,
        tables: &mut Tables,
        b: &mut Builder,
        inst: Value,
    ) -> Option<Value> {
        let Inst { op, ty, args, .. } = b.func[inst].clone();
        if module.has_effect(b.func, inst) || !args.iter().any(|arg| self.of.contains_key(arg)) {
            return None;
        }
        let tags: Vec<_> = (args.iter())
            .map(|&arg| self.read(module, tables, b, arg))
            .collect();
        let set = b.i32(0);
        let tag_of = |position: usize| tags[position].unwrap_or(set);
        let constant = args.get(1).and_then(|&arg| b.func.as_const(arg));
        // Words are taken apart into fields and put together again, often while some fields are
        // unset. A field that is taken out keeps the tag. A word that gets a set field loses it.
        match (op, constant) {
            (Op::Convert(Convert::Bitcast | Convert::Truncate), _)
            | (Op::Convert(Convert::ZeroExtend | Convert::SignExtend), _)
            | (Op::Binary(Binary::Shl | Binary::LShr | Binary::AShr), Some(_)) => {
                self.inherit(inst, args[0]);
                return tags[0];
            }
            (Op::Binary(Binary::And), Some(mask)) if ty.is_int() => {
                self.inherit(inst, args[0]);
                let takes_low_bits = mask & mask.wrapping_add(1) == 0;
                let clears_field = !takes_low_bits && self.only_packed.contains(inst);
                return tags[0].filter(|_| mask != 0 && !clears_field);
            }
            (Op::Binary(Binary::Or), _)
                if ty.is_int() && args.iter().any(|&it| is_field(b.func, it)) =>
            {
                return Some(b.binary(Binary::UMin, tags[0]?, tags[1]?));
            }
            (Op::Select, _) => {
                // A choice stands for an assignment in an arm, which reads nothing.
                let [first, second] =
                    [1, 2].map(|it| self.of.get(&args[it]).map_or(set, |&tag| tag));
                let chosen = b.select(args[0], first, second);
                let choice = b.binary_imm(Binary::And, tag_of(0), (!tag::COPIED).into());
                return Some(b.binary(Binary::UMax, chosen, choice));
            }
            _ => {}
        }

        let mut tag = set;
        for &other in tags.iter().flatten() {
            tag = b.binary(Binary::UMax, tag, other);
        }
        // One operand may decide the result alone, as 0 does that of a product.
        let decisive = match op {
            Op::Binary(Binary::And | Binary::Mul) => Some(0),
            Op::Binary(Binary::Or) if ty.is_bool() => Some(1),
            _ => None,
        };
        for position in 0..args.len() {
            if let Some(decisive) = decisive.filter(|_| tags[1 - position].is_some()) {
                let operand = match ty.is_bool() {
                    true => b.bool_to_int(args[position]),
                    false => args[position],
                };
                let decides = b.compare_imm(Compare::Eq, operand, decisive);
                tag = b.select(decides, tag_of(position), tag);
            }
        }
        // An exclusive scan of integers takes a thread's own item out of the inclusive one again.
        if let (Op::Binary(Binary::Sub), &[Some(left), Some(right)]) = (op, &tags[..]) {
            let difference = b.binary(Binary::Xor, left, right);
            let may_cancel = b.compare_imm(Compare::ULe, difference, tag::COPIED.into());
            tag = b.select(may_cancel, set, tag);
        }
        let may_be_copy = |arg: &Value| self.of.contains_key(arg) && !self.computed.contains(*arg);
        if args.iter().any(may_be_copy) {
            tag = b.binary_imm(Binary::And, tag, (!tag::COPIED).into());
        }
        self.computed.insert(inst);
        Some(tag)
    }

    fn inherit(&mut self, copy: Value, original: Value) {
        if self.computed.contains(original) {
            self.computed.insert(copy);
        }
    }
}

/// Whether an instruction passes the bits of its operands on, without computing with them.
fn moves_bits(inst: &Inst) -> bool {
    use Binary::*;
    matches!(
        inst.op,
        Op::Binary(And | Or | Shl | LShr | AShr) | Op::Store(_) | Op::BlockParam
    )
}

/// Whether a value has been shifted or masked by a constant, as the parts of a packed word are.
fn is_field(func: &Function, value: Value) -> bool {
    let Inst { op, ref args, .. } = func[value];
    matches!(op, Op::Binary(Binary::And | Binary::Shl | Binary::LShr))
        && func.as_const(args[1]).is_some()
}

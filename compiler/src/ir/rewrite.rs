//! Editing helpers: replacing instructions by new code, and copying basic blocks between functions.

use super::*;
use rustc_hash::FxHashMap;

/// What becomes of an instruction in [`Function::rewrite`].
pub enum Rewrite {
    Keep,
    Remove,
    Replace(Value),
}

impl Function {
    /// Shows each instruction to `visit`, with a builder placed just before it. The builder may add basic blocks.
    pub fn rewrite(&mut self, mut visit: impl FnMut(&mut Builder, Value) -> Rewrite) {
        let mut replaced = FxHashMap::default();
        for block in self.reverse_postorder() {
            let insts = std::mem::take(&mut self[block].insts);
            let terminator = std::mem::take(&mut self[block].terminator);
            let mut b = Builder::new(self, block);
            for inst in insts {
                b.loc = b.func[inst].loc;
                match visit(&mut b, inst) {
                    Rewrite::Keep => b.func[b.block].insts.push(inst),
                    Rewrite::Remove => {}
                    Rewrite::Replace(value) => drop(replaced.insert(inst, value)),
                }
            }
            b.func[b.block].terminator = terminator;
        }
        self.replace_uses(&replaced);
    }

    /// Puts a new entry before the old one, and moves the parameters and allocas to it. It has no terminator yet.
    pub fn push_entry(&mut self) -> Block {
        let (old, new) = (self.entry, self.add_block());
        let insts = std::mem::take(&mut self[old].insts);
        (self[new].insts, self[old].insts) =
            insts.into_iter().partition(|&inst| matches!(self[inst].op, Op::Alloca { .. }));
        self[new].params = std::mem::take(&mut self[old].params);
        self.entry = new;
        old
    }

    /// Copies the whole of `other` into this function, unconnected. Gives its basic blocks, entry first.
    pub fn absorb(&mut self, other: &Function) -> Vec<Block> {
        let order = other.reverse_postorder();
        let blocks: FxHashMap<_, _> = order.iter().map(|&block| (block, self.add_block())).collect();
        let mut values = FxHashMap::default();
        for block in &order {
            let mut data = other[*block].clone();
            for value in data.params.iter_mut().chain(&mut data.insts) {
                let copy = self.values.push(other[*value].clone());
                values.insert(std::mem::replace(value, copy), copy);
            }
            data.terminator.edges_mut().iter_mut().for_each(|edge| edge.to = blocks[&edge.to]);
            self[blocks[block]] = data;
        }
        for value in other.values.keys() {
            values.extend(self.import_constant(other, value).map(|constant| (value, constant)));
        }
        let copies: Vec<_> = order.iter().map(|block| blocks[block]).collect();
        for &block in &copies {
            self.map_uses_in(block, |value| values[&value]);
        }
        copies
    }
}

//! Splits a per-thread counter of a loop around barriers into its start and a uniform distance.
//!
//! `for (i = tid; ...; i += n)` would keep `i` in the frame, where its stride is forgotten. As `tid + distance` it is
//! recomputed in each region, and addresses made from it stay contiguous.

use crate::analysis::{Control, Shapes};
use crate::ir::*;
use cranelift_entity::EntitySet;

/// `shapes` are among the block. Needs loops in normal form.
pub fn split(func: &mut Function, control: &Control, shapes: &Shapes, resumes: &EntitySet<Block>) {
    let known = func.values.len();
    for (id, data) in control.loops.all.iter() {
        let Some(&(entry, _)) =
            control.cfg.incoming(data.header).iter().find(|edge| !control.loops.contains(id, edge.0))
        else {
            continue;
        };
        let Some(&(latch, back)) = control.cfg.incoming(data.header).iter().find(|edge| edge.0 != entry) else {
            continue;
        };
        if !data.blocks.iter().any(|&block| resumes.contains(block)) {
            continue;
        }
        for index in 0..func[data.header].params.len() {
            let counter = func[data.header].params[index];
            let Inst { op, ty, ref args, loc, .. } = func[func[latch].terminator.edges()[back].args[index]];
            let step = match (op, &args[..]) {
                (Op::PtrAdd | Op::Binary(Binary::Add | Binary::Sub), &[own, step]) if own == counter => step,
                (Op::Binary(Binary::Add), &[step, own]) if own == counter => step,
                _ => continue,
            };
            if shapes.is_uniform(counter) || !shapes.is_uniform(step) || step.as_u32() as usize >= known {
                continue;
            }
            let (distance, zero) = (func.create(Op::BlockParam, ty, &[], loc), func.constant(ty, 0));
            let start = std::mem::replace(&mut func[entry].terminator.edges_mut()[0].args[index], zero);
            let further = Builder { func, block: latch, loc }.push(
                if op == Op::PtrAdd { Op::Binary(Binary::Add) } else { op },
                ty,
                &[distance, step],
            );
            func[latch].terminator.edges_mut()[back].args[index] = further;
            func[data.header].params[index] = distance;
            let sum = if op == Op::PtrAdd { op } else { Op::Binary(Binary::Add) };
            func[counter] = Inst { op: sum, ty, args: [start, distance][..].into(), flags: Flags::empty(), loc };
            func[data.header].insts.insert(0, counter);
        }
    }
}

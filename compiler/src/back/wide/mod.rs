//! AVX2 and AVX-512 code, for which Cranelift has neither types nor instructions.
//!
//! Cranelift compiles the function's integer skeleton: control flow, addresses, calls and the frame. Vectors, masks and
//! floats never become its values, so it cannot misuse them. They get instructions and registers of their own here, and
//! the two meet at **carriers**: tagged Cranelift instructions that mark a place in its code, and that bring an address
//! or an integer register there. Once Cranelift is done, each carrier is replaced by the instructions that it stands for.

mod allocate;
mod carriers;
mod encode;
mod fold;
mod machine;
mod opcodes;
mod select;
mod splice;

use super::isa::Vectors;
use super::{Code, Context};
use crate::ir::FuncId;
use carriers::Carriers;
use cranelift_codegen::ir as clif;

/// Why a function cannot be compiled this way.
pub(super) type Refusal = String;

pub(super) struct Skeleton {
    function: clif::Function,
    carriers: Carriers,
}

pub(super) fn lower(context: &Context, id: FuncId, vectors: Vectors) -> Result<Skeleton, Refusal> {
    let mut unit = select::Wide::new(vectors);
    let mut function = context.lower(id, vectors, &mut unit).map_err(|error| error.to_string())?;
    let mut machine = unit.finish();
    fold::fold(&mut machine);
    let allocation = allocate::allocate(&machine)?;
    let carriers = carriers::place(&mut function, machine, allocation);
    Ok(Skeleton { function, carriers })
}

impl Skeleton {
    pub fn assemble(self, context: &Context) -> Result<Code, Refusal> {
        let (code, compiled) = context.assemble(self.function)?;
        splice::splice(&code, &compiled, &self.carriers)
    }
}

impl std::fmt::Display for Skeleton {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.function, self.carriers)
    }
}

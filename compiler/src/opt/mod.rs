//! The optimizer. Cranelift only selects instructions and registers, so all else is done here.
//!
//! The code is SIMT. No pass copies or merges a collective operation or a volatile access across control paths, or
//! changes what one is control dependent on. None adds a store or reassociates floats.

mod copies;
mod dead;
mod edit;
mod fold;
mod hoist;
mod inline;
pub mod loop_form;
mod memory;
mod number;
mod promote;
mod reducible;
mod simplify_cfg;
pub mod ssa;

pub use copies::{expand_small_copies, read_in_place};
pub use dead::remove_dead;
pub use edit::compact;
pub use fold::fold;
pub use hoist::hoist;
pub use inline::inline;
pub use number::number_values;
pub use promote::promote_allocas;
pub use reducible::make_reducible;
pub use simplify_cfg::simplify_cfg;

use crate::ir::{Function, Module};

/// The passes that make a function smaller, and so show what the others have to work with.
pub fn clean_up(module: &Module, func: &mut Function) {
    simplify_cfg(func);
    promote::promote_scalars(func);
    read_in_place(module, func);
    promote_allocas(func);
    for _ in 0..2 {
        number_values(module, func);
        remove_dead(module, func);
        simplify_cfg(func);
        promote_allocas(func);
    }
    compact(func);
}

/// All that is done to a function while it is what one thread runs, after `inline`. Cycles end up as natural loops.
pub fn optimize(module: &Module, func: &mut Function, _has_fma: bool) {
    make_reducible(func);
    expand_small_copies(func);
    clean_up(module, func);
    hoist(module, func);
    simplify_cfg(func);
}

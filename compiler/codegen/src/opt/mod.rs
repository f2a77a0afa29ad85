//! The optimizer. Cranelift only selects instructions and registers, so all else is done here.
//!
//! The code is SIMT. No pass copies or merges a collective operation or a volatile access across
//! control paths, or changes what one is control dependent on. None adds a store or reassociates
//! floats.
//!
//! `pipeline/mod.rs` has the order of the passes. These are the ones with a usual name:
//!
//! | known as | here |
//! | --- | --- |
//! | SROA, mem2reg | `promote/` |
//! | constant folding, instruction combining | `fold/` |
//! | GVN, redundant load elimination | `number.rs` |
//! | dead code, store and loop elimination | `dead.rs`, `dead_stores.rs`, `dead_loops.rs` |
//! | LICM | `hoist.rs` |
//! | loop simplify form, loop-closed SSA | `loop_form.rs` |
//! | jump threading | `thread_jumps.rs` |
//! | list scheduling | `interleave.rs` |
//!
//! `call_graph.rs`, `cost.rs`, `edit.rs`, `indirect_calls.rs`, `inlined_scopes.rs`, `memory.rs` and
//! `ssa.rs` are not passes, but serve them.

mod call_graph;
mod combine_loads;
mod contract;
mod copies;
mod cost;
mod count_from_zero;
mod dead;
mod dead_loops;
mod dead_stores;
mod demanded_lanes;
mod divide;
pub(crate) mod edit;
mod fold;
mod hoist;
mod if_convert;
mod in_range;
pub mod indirect_calls;
mod inline;
mod inlined_scopes;
mod interleave;
pub mod loop_form;
mod memory;
mod nan_bits;
mod narrow;
mod nesting;
mod number;
mod pressure;
mod promote;
mod read_in_place;
mod reassociate;
mod recover_addresses;
mod recover_floats;
mod reducible;
mod restrict;
mod rotate;
mod scalar_replacement;
mod simplify_cfg;
mod sink;
mod split_accesses;
mod split_extremes;
pub mod ssa;
mod textures;
mod thread_jumps;
mod thread_variables;
mod unroll;
mod unsupported;
mod warp_tails;
mod widen_counters;
mod wrap_shared;

pub use combine_loads::combine_loads;
pub use contract::contract;
pub use copies::expand_small_copies;
pub use count_from_zero::count_from_zero;
pub use dead::remove_dead;
pub use dead_loops::remove_dead_loops;
pub use dead_stores::remove_dead_stores;
pub use demanded_lanes::drop_undemanded_lanes;
pub use divide::divide_by_constants;
pub use edit::compact;
pub use fold::fold;
pub use hoist::hoist;
pub use if_convert::convert_branches;
pub use in_range::mark_in_range;
pub use inline::inline;
pub use interleave::interleave;
pub use nan_bits::{mend_nan_bits, store_before_nan_test};
pub use narrow::narrow_parameters;
pub use nesting::limit_nesting;
pub use number::number_values;
pub use pressure::relieve_pressure;
pub use promote::{is_unset_marker, promote_allocas, promote_marking_unset, promote_scalars};
pub use read_in_place::read_in_place;
pub use reassociate::reassociate;
pub use recover_addresses::recover_addresses;
pub use recover_floats::recover_floats;
pub use reducible::make_reducible;
pub use restrict::forget_restrict;
pub use rotate::rotate_loops;
pub use scalar_replacement::replace_with_scalars;
pub use simplify_cfg::simplify_cfg;
pub use sink::sink;
pub use split_accesses::split_accesses;
pub use split_extremes::split_extremes;
pub use textures::{inline_texture_fetches, is_texture_fetch};
pub use thread_jumps::thread_jumps;
pub use unroll::{unroll_level, unrolling_budget};
pub use unsupported::{hide_unsupported, refuse_unsupported};
pub use warp_tails::mark_warp_tails;
pub use widen_counters::widen_counters;
pub use wrap_shared::wrap_shared_offsets;

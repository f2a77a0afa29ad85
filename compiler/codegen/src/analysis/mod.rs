//! Facts about functions. Nothing here changes the IR.
//!
//! | question | analysis |
//! | --- | --- |
//! | What are the loops, and how do they count? | [`Loops`], [`Counters`] |
//! | What values can an integer have? | [`Ranges`] |
//! | Can two accesses touch the same memory? | [`Provenance`] |
//! | Where do threads that part at a branch reconverge? | [`Control`] |
//! | Which code is meant for a few threads? | [`Threads`] |
//! | How does a value differ between threads? | [`Shapes`], [`RowSteps`] |
//!
//! No result is cached. A pass computes what it needs, and knows which of its edits outdate that.

mod budget;
mod components;
mod counters;
mod divergence;
mod loops;
mod origins;
mod post_dominators;
mod provenance;
mod ranges;
mod row_steps;
mod shapes;
mod statements;
mod thread_guards;

pub use budget::Budget;
pub use components::components;
pub use counters::{Counter, Counters, LatchTest};
pub use divergence::Control;
pub use kcc_ir::cfg::{Cfg, Dominators};
pub use loops::{Homes, Loop, LoopId, Loops, has_back_edge, is_back_edge};
pub use origins::Base;
pub use provenance::{Place, Provenance, Writes, split_offset};
pub use ranges::Ranges;
pub use row_steps::RowSteps;
pub use shapes::{Among, Extension, Shape, Shapes, Warps};
pub use statements::StatementsInForce;
pub use thread_guards::Threads;

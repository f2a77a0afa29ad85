//! Facts about functions. Nothing here changes the IR.

mod cfg;
mod components;
mod loops;
mod provenance;
mod ranges;

pub use cfg::{Cfg, Dominators};
pub use components::components;
pub use loops::{Loop, LoopId, Loops};
pub use provenance::{Base, Place, Provenance, Writes, split_offset};
pub use ranges::Ranges;

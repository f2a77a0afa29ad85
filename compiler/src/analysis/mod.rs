//! Facts about functions. Nothing here changes the IR.

mod cfg;
mod loops;

pub use cfg::{Cfg, Dominators};
pub use loops::{Loop, LoopId, Loops};

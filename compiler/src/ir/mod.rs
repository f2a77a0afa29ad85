//! kcc's own IR, which every stage between the front end and the back end reads and writes.
//!
//! Until scheduling, a function is what one thread does. After it, a kernel's function runs whole blocks, with
//! explicit thread loops, vectors and masks.

mod builder;
pub mod eval;
mod function;
mod module;
mod names;
mod op;
pub mod parse;
pub mod print;
mod types;
pub mod verify;

pub use builder::Builder;
pub use function::*;
pub use module::*;
pub use op::*;
pub use types::{Scalar, Type};

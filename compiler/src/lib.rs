//! An ahead-of-time compiler that runs CUDA kernels on CPUs.
//!
//! The library is for Cargo build scripts: see [`Build`].

#[doc(hidden)]
pub mod analysis;
#[doc(hidden)]
pub mod back;
mod check;
#[doc(hidden)]
pub mod driver;
mod error;
#[doc(hidden)]
pub mod front;
#[doc(hidden)]
pub mod interpret;
#[doc(hidden)]
pub mod ir;
#[doc(hidden)]
pub mod library;
#[doc(hidden)]
pub mod opt;
#[doc(hidden)]
pub mod options;
mod parallel;
#[doc(hidden)]
pub mod pipeline;
mod schedule;
#[doc(hidden)]
pub mod target;
mod vector;

pub use driver::cargo::Build;
pub use error::{Error, Result};

//! Launches kernels compiled by kcc.

#[doc(hidden)]
pub mod abi;
#[doc(hidden)]
pub mod math;

//! The error that bad or unsupported input gets.

use crate::ir::{Loc, Location, Module};
use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;

/// Why a compilation failed. It prints as `file:line:column: error: ...`, followed by the source line.
#[derive(Clone, Debug)]
pub struct Error {
    message: String,
    place: Option<Location>,
    source_line: Option<String>,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Error {
        Error { message: message.into(), place: None, source_line: None }
    }

    /// An error at an instruction or a function of `module`.
    pub(crate) fn at(module: &Module, loc: Loc, message: impl Into<String>) -> Error {
        Error { place: module.locations.get(loc).cloned(), ..Error::new(message) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Some(at) => write!(f, "{}:{}:{}: error: {}", at.file, at.line, at.column, self.message)?,
            None => write!(f, "kcc: error: {}", self.message)?,
        }
        self.source_line.iter().try_for_each(|line| write!(f, "\n{line}"))
    }
}

impl std::error::Error for Error {}

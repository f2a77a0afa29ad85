//! Reads the log of launches, whose format `kcc_abi::profile::LOG_VARIABLE` states.

use crate::{Error, Result};
use cpp_demangle::{DemangleOptions, Symbol};
use rustc_hash::FxHashMap;

pub(super) struct Launch<'a> {
    pub(super) process: &'a str,
    pub(super) symbol: &'a str,
    pub(super) grid: &'a str,
    pub(super) block: &'a str,
    pub(super) device: &'a str,
    /// Such as 86.
    pub(super) architecture: u32,
    counts: FxHashMap<&'a str, u64>,
}

pub(super) fn parse(log: &str) -> Result<Vec<Launch<'_>>> {
    let damaged = || Error::new("the program's log of launches is damaged");
    log.lines()
        .map(|line| parse_line(line).ok_or_else(damaged))
        .collect()
}

fn parse_line(line: &str) -> Option<Launch<'_>> {
    let mut fields = line.split('\t');
    Some(Launch {
        process: fields.next()?,
        symbol: fields.next()?,
        grid: fields.next()?,
        block: fields.next()?,
        device: fields.next()?,
        architecture: fields.next()?.parse().ok()?,
        counts: fields.map(parse_count).collect::<Option<_>>()?,
    })
}

fn parse_count(field: &str) -> Option<(&str, u64)> {
    let (name, count) = field.split_once('=')?;
    Some((name, count.parse().ok()?))
}

impl Launch<'_> {
    pub(super) fn is_counted(&self) -> bool {
        !self.counts.is_empty()
    }

    /// `None` if the program's runtime lacks that count.
    pub(super) fn count(&self, name: &str) -> Option<u64> {
        self.counts.get(name).copied()
    }

    pub(super) fn demangled_name(&self) -> String {
        self.demangle(&DemangleOptions::new())
    }

    /// Without its namespaces, ABI tags, template arguments and parameters.
    pub(super) fn function_name(&self) -> String {
        let name = self.demangle(&DemangleOptions::new().no_params().no_return_type());
        let mut depth = 0;
        let mut outside = String::new();
        for c in name.chars() {
            match c {
                '<' | '[' => depth += 1,
                '>' | ']' => depth -= 1,
                _ if depth == 0 => outside.push(c),
                _ => {}
            }
        }
        outside.rsplit("::").next().unwrap_or_default().into()
    }

    fn demangle(&self, options: &DemangleOptions) -> String {
        // The demangler would take a C name such as `f` for a type.
        // With `-dc`, a private kernel has a suffix after a dot.
        let symbol = Symbol::new(self.symbol.split('.').next().unwrap_or_default()).ok();
        let symbol = symbol.filter(|_| self.symbol.starts_with("_Z"));
        let name = symbol.and_then(|symbol| symbol.demangle_with_options(options).ok());
        name.unwrap_or_else(|| self.symbol.into())
    }
}

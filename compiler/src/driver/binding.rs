//! Ties the host side of a CUDA file to its device side in the ways that clang does not.
//!
//! - A `__managed__` variable is one object: the host's references go to the device's copy.
//! - With relocatable device code, other files can name a variable's shadow on the host. Static kernels and variables,
//!   to which clang gives external linkage, get a suffix that keeps them apart from those of other files.
//!
//! Both work on text that clang has just written: the device's IR and the host's assembly.

use crate::back::VARIABLE_PREFIX;
use crate::front::has_local_mangling;
use object::{Object, ObjectSection};
use rustc_hash::FxHashMap;
use std::fmt::Write;

/// How `__managed__` shows in the IR.
const MANAGED: &str = "section \".kcc.managed\"";

#[derive(Default)]
pub(super) struct Bindings {
    renamed: FxHashMap<String, String>,
    managed: Vec<String>,
    exported: Vec<String>,
}

impl Bindings {
    /// `suffix` is unique to the file, if its device code is relocatable.
    pub(super) fn new(ir: &str, suffix: Option<&str>) -> Bindings {
        let mut bindings = Bindings::default();
        for line in ir.lines().filter(|line| line.starts_with('@') || line.starts_with("define ")) {
            let Some((before, name, after)) = split_at_name(line) else { continue };
            let is_variable = before.is_empty();
            let mut keywords = if is_variable { after } else { before }.split(' ').take(4);
            if keywords.clone().any(|word| word == "internal" || word == "private") {
                continue;
            }
            let is_managed = is_variable && line.contains(MANAGED);
            if is_managed {
                bindings.managed.push(name.into());
            }
            let Some(suffix) = suffix else { continue };
            let is_unique = !keywords.any(|word| ["external", "weak", "weak_odr", "linkonce_odr"].contains(&word));
            if has_local_mangling(name) {
                bindings.renamed.insert(name.into(), format!("{name}.{suffix}"));
            } else if is_variable && is_unique && !is_managed && after.contains(" externally_initialized ") {
                bindings.exported.push(name.into());
            }
        }
        bindings
    }

    pub(super) fn is_empty(&self) -> bool {
        self.renamed.is_empty() && self.managed.is_empty() && self.exported.is_empty()
    }

    /// The symbols of the device's object that the host refers to.
    pub(super) fn managed_symbols(&self) -> impl Iterator<Item = String> {
        self.managed.iter().map(|name| format!("{VARIABLE_PREFIX}{}", self.renamed.get(name).unwrap_or(name)))
    }

    /// `name=symbol` for each managed variable, which [`edit_host`](Self::edit_host) leaves undefined.
    pub(super) fn redirections(&self) -> Vec<String> {
        self.managed.iter().zip(self.managed_symbols()).map(|(name, symbol)| format!("{name}={symbol}")).collect()
    }

    pub(super) fn edit_device(&self, ir: &str) -> String {
        let mut edited = String::with_capacity(ir.len());
        for mut line in ir.split_inclusive('\n') {
            while let Some((before, name, after)) = split_at_name(line) {
                edited += before;
                match self.renamed.get(name) {
                    Some(renamed) => _ = write!(edited, "@\"{renamed}\""),
                    None => edited += &line[before.len()..line.len() - after.len()],
                }
                line = after;
            }
            edited += line;
        }
        edited
    }

    pub(super) fn edit_host(&self, assembly: &str) -> String {
        let is_managed = |name: &str| self.managed.iter().any(|managed| managed == name.trim_matches('"'));
        let mut edited = String::with_capacity(assembly.len());
        for name in &self.managed {
            _ = writeln!(edited, ".hidden \"{name}\"");
        }
        for line in assembly.lines() {
            let mut words = line.split([' ', '\t', ',']).filter(|word| !word.is_empty());
            match (words.next().unwrap_or(""), words.next().unwrap_or("")) {
                (".type" | ".size", name) if is_managed(name) => {}
                (label, _) if label.strip_suffix(':').is_some_and(is_managed) => {}
                (".local", name) if self.exported.iter().any(|exported| exported == name) => {}
                (".asciz", name) if let Some(renamed) = self.renamed.get(name.trim_matches('"')) => {
                    _ = writeln!(edited, ".asciz \"{renamed}\"");
                }
                _ => _ = writeln!(edited, "{line}"),
            }
        }
        for name in &self.exported {
            _ = writeln!(edited, ".globl \"{name}\"");
        }
        edited
    }
}

/// Clang lists the constructor that registers the kernels last, after those of static objects, which may launch them.
/// This puts it first in the host's object, where nvcc has it.
pub(super) fn register_first(object: &mut [u8]) -> Option<()> {
    let file = object::File::parse(&*object).ok()?;
    file.symbol_by_name("__cuda_module_ctor")?;
    let (start, size) = file.section_by_name(".rela.init_array")?.file_range()?;
    let (relocations, _) = object.get_mut(start as usize..(start + size) as usize)?.as_chunks_mut::<24>();
    // Each is a place in the array, which stays, and then what goes there.
    let places: Vec<_> = relocations.iter().map(|relocation| relocation[..8].to_vec()).collect();
    relocations.rotate_right(places.len().min(1));
    relocations.iter_mut().zip(places).for_each(|(relocation, place)| relocation[..8].copy_from_slice(&place));
    Some(())
}

/// The text before the first global name in a line of IR, the name, and the text after it.
fn split_at_name(line: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = line.split_once('@')?;
    let (name, after) = rest.strip_prefix('"').and_then(|quoted| quoted.split_once('"')).unwrap_or_else(|| {
        rest.split_at(rest.find(|c: char| !c.is_ascii_alphanumeric() && !"_.$-".contains(c)).unwrap_or(rest.len()))
    });
    Some((before, name, after))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statics_get_the_suffix_on_both_sides() {
        let ir = "@_ZN1nL1xE = addrspace(1) externally_initialized global i32 0\n\
                  @y = addrspace(1) externally_initialized global ptr @_ZN1nL1xE\n\
                  define void @_ZL1kv() {\ndefine void @_Z1Lv() {\n";
        let bindings = Bindings::new(ir, Some("7"));
        assert_eq!(
            bindings.edit_device(ir),
            ir.replace("@_ZN1nL1xE", "@\"_ZN1nL1xE.7\"").replace("@_ZL1kv", "@\"_ZL1kv.7\"")
        );
        assert_eq!(bindings.edit_host("\t.asciz\t\"_ZL1kv\"\n\t.local\ty\n"), ".asciz \"_ZL1kv.7\"\n.globl \"y\"\n");
        assert!(Bindings::new(ir, None).is_empty());
    }
}

//! Rules for make that list what a source file includes.

use super::request::Dependencies;
use super::words;
use rustc_hash::FxHashSet;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// The prerequisites of a rule that clang or GCC wrote for a target of one plain word.
pub(super) fn prerequisites(rule: &[u8]) -> impl Iterator<Item = PathBuf> {
    // Make has no quotes, and doubles its dollars.
    let mut text = Vec::new();
    let mut bytes = rule.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\'' | b'"' => text.push(b'\\'),
            b'$' => _ = bytes.next_if_eq(&b'$'),
            _ => {}
        }
        text.push(byte);
    }
    words::split(&text).into_iter().skip(1).map(PathBuf::from)
}

/// The first of `files` is the source.
pub(super) fn rule(options: &Dependencies, object: &Path, files: &[PathBuf]) -> Vec<u8> {
    let mut seen = FxHashSet::default();
    let files: Vec<_> = files.iter().filter(|file| seen.insert(*file)).map(|file| escape(file)).collect();
    let mut rule = options.target.as_ref().map_or_else(|| escape(object), |target| target.as_bytes().into());
    rule.extend(b": ");
    rule.extend(files.join(&b" \\\n    "[..]));
    rule.push(b'\n');
    for header in files.iter().skip(1).filter(|_| options.phony_targets) {
        rule.extend([b"\n", &header[..], b":\n"].concat());
    }
    rule
}

fn escape(path: &Path) -> Vec<u8> {
    let mut text = Vec::new();
    for &byte in path.as_os_str().as_bytes() {
        match byte {
            b' ' | b'\t' | b'\n' | b'#' => text.push(b'\\'),
            b'$' => text.push(b'$'),
            _ => {}
        }
        text.push(byte);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_merge_and_keep_odd_names() {
        let files: Vec<_> = prerequisites(b"x: a.cu it's\\ $$5.h \\\n  a.cu\n").collect();
        assert_eq!(files[1], Path::new("it's $5.h"));
        let options = Dependencies { phony_targets: true, ..Dependencies::default() };
        assert_eq!(rule(&options, "a.o".as_ref(), &files), b"a.o: a.cu \\\n    it's\\ $$5.h\n\nit's\\ $$5.h:\n");
    }
}

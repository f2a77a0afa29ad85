//! Tells the kinds of input apart.

use super::files::{self, cannot};
use super::request::Language;
use crate::{Error, Result, front};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub(super) struct Input {
    /// Never mistaken for a flag.
    pub(super) path: PathBuf,
    pub(super) kind: Kind,
}

pub(super) enum Kind {
    Source(Language),
    DeviceIr(front::Source),
    HostIr,
    Assembly,
    /// An object or a library.
    Binary,
}

impl Input {
    pub(super) fn open(path: &Path, language: Option<Language>) -> Result<Input> {
        let is_folder = std::fs::metadata(path).map_err(cannot("read", path))?.is_dir();
        if is_folder {
            return Err(cannot("read", path)(std::io::ErrorKind::IsADirectory.into()));
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let kind = match (name.rsplit_once('.').map_or("", |(_, extension)| extension), language) {
            ("o" | "obj" | "a" | "so" | "lo", _) => Kind::Binary,
            ("ll" | "bc", _) => {
                let source = front::Source { name: path.display().to_string(), bytes: files::load(path)? };
                if front::is_host_ir(&source) { Kind::HostIr } else { Kind::DeviceIr(source) }
            }
            (_, Some(language)) => Kind::Source(language),
            ("cu", _) => Kind::Source(Language::Cuda),
            ("cpp" | "cc" | "cxx" | "c++" | "C", _) => Kind::Source(Language::Cxx),
            ("c", _) => Kind::Source(Language::C),
            ("s" | "S", _) => Kind::Assembly,
            _ if name.contains(".so.") || name.ends_with("_o") => Kind::Binary,
            ("ptx" | "cubin" | "fatbin", _) => {
                return Err(Error::new(format!(
                    "{} is code for a GPU; kcc needs its source or its LLVM IR",
                    path.display()
                )));
            }
            _ => return Err(Error::new(format!("{} is of no known kind; name its language with -x", path.display()))),
        };
        let looks_like_flag = matches!(path.as_os_str().as_bytes().first(), Some(b'-' | b'@'));
        Ok(Input { path: if looks_like_flag { Path::new(".").join(path) } else { path.into() }, kind })
    }

    pub(super) fn refuse(&self, why: &str) -> Error {
        Error::new(format!("{} {why}", self.path.display()))
    }

    pub(super) fn device_ir(&self) -> Option<front::Source> {
        match &self.kind {
            Kind::DeviceIr(source) => Some(source.clone()),
            _ => None,
        }
    }
}

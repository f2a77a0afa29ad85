//! The headers and the runtime's archive, which the binary carries and unpacks into a cache.
//!
//! The folder is named after its content and appears by one rename, so any number of compilers may race to make it.
//! It is laid out like a CUDA toolkit, since build systems look for one.

use super::files::{Temporary, cannot};
use super::words;
use crate::{Error, Result};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

include!(concat!(env!("OUT_DIR"), "/toolkit.rs"));

/// The version of CUDA whose interface we offer: major, minor, build.
pub(super) const CUDA_VERSION: [u32; 3] = [12, 6, 0];
pub(super) const RUNTIME: &str = "kcc_runtime";
/// NVIDIA's libraries that the runtime or the headers stand in for.
pub(super) const REPLACED_LIBRARIES: [&str; 6] =
    ["cudart", "cudart_static", "cudadevrt", "cuda", "culibos", "nvToolsExt"];

pub(super) struct Toolkit {
    pub(super) root: PathBuf,
}

impl Toolkit {
    pub(super) fn unpacked() -> Result<Toolkit> {
        let variable = |name| env::var_os(name).map(PathBuf::from);
        let caches = [variable("XDG_CACHE_HOME"), variable("HOME").map(|home| home.join(".cache"))];
        // SAFETY: `geteuid` has no preconditions.
        let user = unsafe { libc::geteuid() };
        let private = [env::temp_dir(), "/tmp".into()].map(|folder| folder.join(format!("kcc-cache-{user}")));

        let mut failure = Error::new("there is no folder for kcc's headers; set XDG_CACHE_HOME");
        for cache in caches.into_iter().flatten().map(|cache| cache.join("kcc")).chain(private.clone()) {
            // The path must survive `$(kcc --cflags)`.
            if !cache.is_absolute() || !words::is_plain(cache.as_ref()) {
                continue;
            }
            let claimed = if private.contains(&cache) { claim(&cache, user) } else { fs::create_dir_all(&cache) };
            match claimed.and_then(|()| unpack(&cache)) {
                Ok(root) => return Ok(Toolkit { root }),
                Err(error) => failure = cannot("unpack kcc's headers into", &cache)(error),
            }
        }
        Err(failure)
    }

    pub(super) fn include(&self) -> PathBuf {
        self.root.join("include")
    }

    pub(super) fn lib(&self) -> PathBuf {
        self.root.join("lib")
    }

    /// Clang registers kernels only if it is given a fat binary to embed. Nothing reads this one.
    pub(super) fn fat_binary(&self) -> PathBuf {
        self.root.join("lib/libcudadevrt.a")
    }
}

/// Makes sure that a folder in a place where anyone may write is ours alone.
fn claim(folder: &Path, user: u32) -> io::Result<()> {
    fs::DirBuilder::new().mode(0o700).recursive(true).create(folder)?;
    let found = fs::symlink_metadata(folder)?;
    let ours = found.is_dir() && found.uid() == user && found.mode() & 0o022 == 0;
    if ours { Ok(()) } else { Err(io::Error::other("others can write to it")) }
}

fn unpack(cache: &Path) -> io::Result<PathBuf> {
    let root = cache.join(KEY);
    if !is_whole(&root) {
        let staging = Temporary::folder(cache)?;
        let fresh = staging.path().join(KEY);
        write(&fresh)?;
        if fs::rename(&fresh, &root).is_err() && !is_whole(&root) {
            // Something has cleaned the cache halfway.
            fs::rename(&root, staging.path().join("damaged"))?;
            fs::rename(&fresh, &root).or_else(|error| if is_whole(&root) { Ok(()) } else { Err(error) })?;
        }
    }
    Ok(root)
}

fn is_whole(root: &Path) -> bool {
    FILES.iter().all(|(name, bytes)| fs::metadata(root.join(name)).is_ok_and(|file| file.len() == bytes.len() as u64))
}

fn write(root: &Path) -> io::Result<()> {
    for folder in ["bin", "lib", "nvvm/libdevice"] {
        fs::create_dir_all(root.join(folder))?;
    }
    for (name, bytes) in FILES {
        let path = root.join(name);
        fs::create_dir_all(path.parent().unwrap_or(root))?;
        fs::write(path, bytes)?;
    }
    for library in REPLACED_LIBRARIES {
        let path = root.join(format!("lib/lib{library}.a"));
        if library.starts_with("cudart") {
            symlink(format!("lib{RUNTIME}.a"), path)?;
        } else {
            fs::write(path, "!<arch>\n")?;
        }
    }
    symlink("lib", root.join("lib64"))
}

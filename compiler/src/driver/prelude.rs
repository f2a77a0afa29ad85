//! Precompiles the prelude, which otherwise takes most of the time that clang spends on a small file.
//!
//! One is kept for each clang and each set of flags that could change its meaning. It is used only while the files that
//! went into it are unchanged and no folder on the search path hides one. In any doubt, clang reads the text.

use super::depend;
use super::files::{self, Temporary};
use super::session::Session;
use rustc_hash::FxHashSet;
use std::ffi::OsStr;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

/// Bounds the cache, which gets two files of a few megabytes for each set of flags.
const MAX_FILES: usize = 128;

/// The flags of a compilation, sorted by what they mean to the prelude.
#[derive(Default)]
struct Flags<'a> {
    relevant: Vec<&'a OsStr>,
    folders: Vec<&'a Path>,
}

impl<'a> Flags<'a> {
    fn of(clang: &'a Command, ours: &Path) -> Flags<'a> {
        let mut flags = Flags::default();
        let mut words = clang.get_args();
        while let Some(word) = words.next() {
            match word.as_bytes() {
                b"-I" | b"-isystem" => match words.next() {
                    Some(folder) if folder == ours => flags.relevant.extend([word, folder]),
                    folder => flags.folders.extend(folder.map(Path::new)),
                },
                [b'-', b'I', folder @ ..] => flags.folders.push(OsStr::from_bytes(folder).as_ref()),
                // These come after the prelude.
                b"-include" => _ = words.next(),
                [b'-', b'D', definition @ ..] if is_programs_own(definition) => {}
                _ => flags.relevant.push(word),
            }
        }
        flags
    }
}

/// Whether a macro is none of those that the system's headers or ours look at.
fn is_programs_own(definition: &[u8]) -> bool {
    let name = definition.split(|byte| b"=(".contains(byte)).next().unwrap_or_default();
    let is_known = ["_", "CUDA", "NV", "NDEBUG", "M_"].iter().any(|prefix| name.starts_with(prefix.as_bytes()));
    !name.is_empty() && !is_known && !name.iter().any(u8::is_ascii_lowercase)
}

impl Session<'_> {
    /// The precompiled form of `prelude` for a command that has all its flags but the input and the output.
    pub(super) fn precompiled(&self, clang: &Command, prelude: &Path) -> Option<PathBuf> {
        let toolkit = self.toolkit().ok()?;
        let flags = Flags::of(clang, &toolkit.include());
        let folder = toolkit.root.join("precompiled");
        let search_paths = ["CPATH", "CPLUS_INCLUDE_PATH"].map(env::var_os);
        let key = digest((stamp(clang.get_program().as_ref())?, &flags.relevant, search_paths));
        let rule = folder.join(key).with_extension("d");
        // The name covers the state of every file that the rule lists.
        let current = || {
            let inputs: Vec<_> = depend::prerequisites(&files::read(&rule).ok()?).collect();
            let stamps = inputs.iter().map(|input| stamp(input)).collect::<Option<Vec<_>>>()?;
            Some((folder.join(digest((&rule, stamps))).with_extension("pch"), inputs))
        };
        let (path, inputs) = current().filter(|(path, _)| path.is_file()).or_else(|| {
            fs::create_dir_all(&folder).ok()?;
            (fs::read_dir(&folder).ok()?.count() < MAX_FILES).then_some(())?;
            let staging = Temporary::folder(&folder).ok()?;
            let [new, new_rule] = ["pch", "d"].map(|name| staging.path().join(name));
            let mut command = Command::new(clang.get_program());
            command.args(&flags.relevant).args(["-S", "-Xclang", "-emit-pch", "-MD", "-MT", "x", "-MF"]).arg(&new_rule);
            // As the main file, the prelude would not count as a system header.
            command.arg("-include").arg(prelude).arg(prelude.with_file_name("specifiers.h")).arg("-o").arg(&new);
            self.run(command.stderr(Stdio::null())).ok()?;
            fs::rename(new_rule, &rule).ok()?;
            // Whoever is first stays, since another compiler may be reading it.
            current().filter(|(path, _)| fs::hard_link(&new, path).is_ok() || path.is_file())
        })?;

        let system_headers = inputs.iter().filter(|input| !input.starts_with(&toolkit.root));
        let names: FxHashSet<_> = system_headers.flat_map(|input| input.iter().rev().take(2)).collect();
        let mut entries = flags.folders.iter().filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten();
        let hides_one = entries.any(|entry| entry.file_name() != "include" && names.contains(&*entry.file_name()));
        (!hides_one).then_some(path)
    }
}

fn stamp(path: &Path) -> Option<impl Hash + use<>> {
    let file = fs::metadata(path).ok()?;
    Some((path.to_owned(), file.len(), file.modified().ok()?))
}

fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

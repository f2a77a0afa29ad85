//! Accepts what nvcc does and clang does not.
//!
//! Headers and clang's options go as far as they can. Beyond that, clang is handed a copy of a file
//! in which single tokens are edited. [`spelling`] finds edits before clang runs. If it then fails,
//! [`repairs`] finds more in its errors, and it runs once again.

mod diagnostics;
mod launches;
mod outline;
mod overloads;
mod repairs;
mod shared;
mod spelling;
mod templates;
mod text;
mod texture;

pub(super) use repairs::Repairs;
pub(super) use text::tokens;

use super::clang::Side;
use super::files::{self, cannot};
use super::session::Session;
use crate::{Error, Result};
use repairs::DeviceConstexpr;
use rustc_hash::FxHashSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::IsTerminal;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use text::{Edit, Text, is_line_end};
use texture::TextureUses;

/// The reading of one side of a CUDA file, over all the times that clang runs on it.
#[derive(Default)]
pub(super) struct Attempts {
    /// Set once an attempt has failed.
    repairs: Option<Repairs>,
    /// What clang has said, for the caller to show or not.
    pub(super) messages: Vec<u8>,
    /// The files that were read, if a rule for make was asked for.
    pub(super) prerequisites: Vec<PathBuf>,
}

/// Part of clang's message for device code that computes with the host's `long double`.
const WIDE_FLOAT_REFUSED: &str = "type support, but target";

impl Attempts {
    /// The cure for this error is the caller's.
    pub(super) fn refused_wide_float(&self) -> bool {
        String::from_utf8_lossy(&self.messages).contains(WIDE_FLOAT_REFUSED)
    }
}

impl Session<'_> {
    /// As [`Session::translate`], for the command that `compiler` makes.
    pub(super) fn translate_cuda(
        &self,
        side: Side,
        compiler: impl Fn(&Repairs) -> Result<Command>,
        source: &Path,
        goal: &[&str],
        attempts: &mut Attempts,
    ) -> Result<PathBuf> {
        let Attempts {
            repairs,
            messages,
            prerequisites,
        } = attempts;
        let mut attempt = |repairs: &Repairs| -> Result<_> {
            let mut clang = compiler(repairs)?;
            let log = self.scratch("messages")?;
            clang.stderr(File::create(&log).map_err(cannot("write", &log))?);
            clang.arg("-ferror-limit=0");
            let output = self.translate(clang, source, goal, prerequisites);
            Ok((output, files::load(&log)?))
        };
        let mut output;
        (output, *messages) = attempt(repairs.as_ref().unwrap_or(&Repairs::default()))?;
        if output.is_err()
            && repairs.is_none()
            && !String::from_utf8_lossy(messages).contains(WIDE_FLOAT_REFUSED)
            && let errors @ [_, ..] = &diagnostics::errors(messages)[..]
        {
            let repairs = repairs.insert(Repairs::of(errors, side));
            let (second_output, second_messages) = attempt(repairs)?;
            // Options alone may have made the errors harder to read, and have cured none for sure.
            let is_clearer = repairs.files.values().any(|it| !it.edits.is_empty())
                && !String::from_utf8_lossy(&second_messages).contains(templates::BODY_IS_NEEDED);
            if second_output.is_ok() || is_clearer {
                (output, *messages) = (second_output, second_messages);
            }
        }
        diagnostics::shorten(messages);
        output
    }

    /// The flags that `source` and the project's files that it includes call for, and those that
    /// bring in the repaired files.
    pub(super) fn dialect_flags(&self, source: &Path, repairs: &Repairs) -> Result<Vec<OsString>> {
        let mut flags = Vec::new();
        // Clang's messages reach the terminal by way of a file.
        if std::io::stderr().is_terminal() {
            flags.push("-fcolor-diagnostics".into());
        }
        let edits = |text: &Text, for_errors: &[Edit]| {
            let mut edits = [&spelling::edits(text), &launches::edits(text), for_errors].concat();
            let shares_constexpr = match repairs.device_constexpr {
                DeviceConstexpr::AsAsked => self.request.relaxed_constexpr,
                DeviceConstexpr::Shared => true,
                DeviceConstexpr::KeptApart => false,
            };
            if shares_constexpr {
                edits.extend(repairs::constexpr_for_both_sides(text));
            }
            edits
        };
        for file in repairs.files.values() {
            flags.extend(self.edited_file(
                &file.path,
                &file.text,
                edits(&file.text, &file.edits),
            )?);
        }
        // Libraries that are written for clang too are large, and need no edits.
        let is_library = |folder: &Path| folder.join("cub/version.cuh").is_file();
        let folders = self.request.include_folders.iter().map(AsRef::as_ref);
        let search_path: Vec<&Path> = folders.filter(|it| !is_library(it)).collect();
        let (mut seen, mut work) = (FxHashSet::default(), vec![source.to_owned()]);
        let mut textures = TextureUses::default();
        while let Some(path) = work.pop() {
            // What cannot be read is clang's to report.
            let Some(real) = fs::canonicalize(&path).ok().filter(|it| it.is_file()) else {
                continue;
            };
            let is_repaired = repairs.files.contains_key(&real);
            let Some(bytes) = seen.insert(real).then(|| fs::read(&path).ok()).flatten() else {
                continue;
            };
            if path == source {
                refuse_end_of_file_mark(source, &bytes)?;
            }
            let text = Text::new(bytes);
            work.extend(includes(&text).filter_map(|include| include.find(&path, &search_path)));
            textures.scan(&Vec::from_iter(
                (0..text.tokens.len()).map(|token| text.word(token)),
            ));
            if !is_repaired {
                flags.extend(self.edited_file(&path, &text, edits(&text, &[]))?);
            }
        }
        if textures.are_references() {
            flags.extend(["-include".into(), "texture_references.h".into()]);
        }
        Ok(flags)
    }

    /// The flags that replace a file by an edited copy.
    fn edited_file(&self, path: &Path, text: &Text, edits: Vec<Edit>) -> Result<Vec<OsString>> {
        if edits.is_empty() {
            return Ok(Vec::new());
        }
        let paths = [
            self.without_semicolon(path.into())?,
            self.scratch_file("edited.cu", text.edited(edits))?,
        ];
        let pair = paths.map(OsString::from).join(OsStr::new(";"));
        Ok(vec![
            "-Xclang".into(),
            "-remap-file".into(),
            "-Xclang".into(),
            pair,
        ])
    }

    /// Another path to the same file, if need be: clang parts the two paths of `-remap-file` at the
    /// first semicolon.
    fn without_semicolon(&self, path: PathBuf) -> Result<PathBuf> {
        let has_semicolon = |name: &OsStr| name.as_bytes().contains(&b';');
        if !has_semicolon(path.as_ref()) {
            return Ok(path);
        }
        let (link, path) = (
            self.scratch("link")?,
            std::path::absolute(&path).map_err(cannot("read", &path))?,
        );
        // Older clangs look for a file's includes beside the path by which they first met it.
        let (target, alias) = match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) if !has_semicolon(name) => (folder, link.join(name)),
            _ => (path.as_path(), link.clone()),
        };
        symlink(target, &link).map_err(cannot("write", &link))?;
        Ok(alias)
    }
}

/// DOS ended files with Ctrl-Z. GCC refuses that too, and clang would only say that it expected
/// something else.
fn refuse_end_of_file_mark(source: &Path, text: &[u8]) -> Result<()> {
    const CONTROL_Z: u8 = 0x1a;
    let last_line = text
        .trim_ascii_end()
        .rsplit(|&byte| is_line_end(byte))
        .next();
    if last_line != Some(&[CONTROL_Z]) {
        return Ok(());
    }
    Err(Error::in_file(
        &source.display().to_string(),
        "the file ends with a Ctrl-Z (byte 0x1a); remove it",
    ))
}

struct Include<'a> {
    name: &'a OsStr,
    is_quoted: bool,
}

fn includes(text: &Text) -> impl Iterator<Item = Include<'_>> {
    let includes = text.directives.iter();
    let includes = includes.filter(|it| it.len() > 2 && text.directive_name(it) == b"include");
    includes.filter_map(|directive| {
        let operand = text.tokens[directive.start + 2].start..text.tokens[directive.end - 1].end;
        match &text.bytes[operand] {
            [first @ (b'"' | b'<'), name @ .., b'"' | b'>'] => Some(Include {
                name: OsStr::from_bytes(name),
                is_quoted: *first == b'"',
            }),
            _ => None,
        }
    })
}

impl Include<'_> {
    fn find(&self, includer: &Path, search_path: &[&Path]) -> Option<PathBuf> {
        let beside = includer.parent().filter(|_| self.is_quoted);
        let folders = beside.iter().chain(search_path);
        folders
            .map(|folder| folder.join(self.name))
            .find(|path| path.is_file())
    }
}

/// What to tell the user if each side has errors that the other has not.
pub(super) fn advice_on_sides(host: &Attempts, device: &Attempts) -> Option<Error> {
    let [host, device] = [host, device].map(|side| diagnostics::errors(&side.messages));
    let (of_host, of_device) = (&host.first()?.error.place, &device.first()?.error.place);
    let is_in_both = device.iter().any(|it| it.error.place == *of_host);
    (!is_in_both).then(|| {
        Error::new(format!(
            "this error is only there without __CUDA_ARCH__, and one at {}:{} only with it. Clang \
             reads every function for both sides. If these lines use a function or an operator \
             that is __device__ on one side only, declare it __host__ __device__ on both",
            of_device.file.display(),
            of_device.line
        ))
    })
}

/// The text that clang is first handed for a file.
pub(super) fn mend(bytes: &[u8]) -> Vec<u8> {
    let text = Text::new(bytes.into());
    text.edited(spelling::edits(&text))
}

//! Reads the errors that clang has printed.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

/// As many errors as clang shows unless it is told otherwise.
const ERRORS_TO_SHOW: usize = 20;

#[derive(Clone, PartialEq)]
pub(super) struct Place {
    pub(super) file: PathBuf,
    pub(super) line: usize,
    pub(super) column: usize,
}

pub(super) struct Message {
    pub(super) place: Place,
    pub(super) text: String,
}

pub(super) struct Diagnostic {
    pub(super) error: Message,
    pub(super) notes: Vec<Message>,
}

#[derive(PartialEq)]
enum Level {
    Error,
    Warning,
    Note,
}

impl Diagnostic {
    pub(super) fn says(&self, words: &str) -> bool {
        self.error.text.contains(words)
    }

    /// The last note that has these words.
    pub(super) fn note(&self, words: &str) -> Option<&Message> {
        self.notes.iter().rfind(|note| note.text.contains(words))
    }

    /// Where the token is written that the error is about, which may be in a macro.
    pub(super) fn spelling(&self) -> &Place {
        spelling(&self.error, &self.notes)
    }

    /// Each note that has these words, with the place where its token is written.
    pub(super) fn spelled_notes(&self, words: &str) -> impl Iterator<Item = (&str, &Place)> {
        let notes = self.notes.iter().enumerate();
        notes
            .filter(move |(_, note)| note.text.contains(words))
            .map(|(index, note)| (&*note.text, spelling(note, &self.notes[index + 1..])))
    }

    /// The name of the warning that `-Werror` has made this error of.
    pub(super) fn warning_name(&self) -> Option<&str> {
        let (_, name) = self.error.text.rsplit_once("[-Werror,-W")?;
        name.strip_suffix(']')
    }
}

fn spelling<'a>(message: &'a Message, later_notes: &'a [Message]) -> &'a Place {
    let expansions = later_notes.iter();
    let innermost = expansions.take_while(|note| note.text.starts_with("expanded from macro"));
    &innermost.last().unwrap_or(message).place
}

pub(super) fn errors(output: &[u8]) -> Vec<Diagnostic> {
    let (mut errors, mut is_in_error) = (Vec::<Diagnostic>::new(), false);
    for (level, message) in output.split(|&byte| byte == b'\n').filter_map(parse) {
        match (level, errors.last_mut()) {
            (Level::Error, _) => {
                errors.push(Diagnostic {
                    error: message,
                    notes: Vec::new(),
                });
                is_in_error = true;
            }
            (Level::Note, Some(latest)) if is_in_error => latest.notes.push(message),
            _ => is_in_error = false,
        }
    }
    errors
}

/// Cuts the output of a clang that had no limit on its errors down to what people read.
pub(super) fn shorten(output: &mut Vec<u8>) {
    let mut errors = 0;
    let lines = output.split_inclusive(|&byte| byte == b'\n');
    let shown = lines.take_while(|line| {
        errors += usize::from(parse(line).is_some_and(|(level, _)| level == Level::Error));
        errors <= ERRORS_TO_SHOW
    });
    output.truncate(shown.map(<[u8]>::len).sum());
}

/// Reads a line of the form `file:line:column: level: text`.
fn parse(line: &[u8]) -> Option<(Level, Message)> {
    const LEVELS: [(&[u8], Level); 3] = [
        (b": error: ", Level::Error),
        (b": warning: ", Level::Warning),
        (b": note: ", Level::Note),
    ];
    let line = without_colours(line);
    let found = LEVELS.into_iter().filter_map(|(mark, level)| {
        let start = line.windows(mark.len()).position(|it| it == mark)?;
        Some((start, mark.len(), level))
    });
    let (start, length, level) = found.min_by_key(|&(start, ..)| start)?;
    let mut fields = line[..start].rsplitn(3, |&byte| byte == b':');
    let mut number = || str::from_utf8(fields.next()?).ok()?.parse().ok();
    let place = Place {
        column: number()?,
        line: number()?,
        file: OsStr::from_bytes(fields.next()?).into(),
    };
    let text = String::from_utf8_lossy(&line[start + length..]).into_owned();
    Some((level, Message { place, text }))
}

fn without_colours(line: &[u8]) -> Vec<u8> {
    const ESCAPE: u8 = 0x1b;
    let mut is_in_sequence = false;
    let is_text = |byte: &&u8| {
        let is_text = !is_in_sequence && **byte != ESCAPE;
        is_in_sequence = !is_text && **byte != b'm';
        is_text
    };
    line.iter().filter(is_text).copied().collect()
}

//! Writes reports as SARIF 2.1.0, which CI services show beside the source.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs::File;
use std::io;
use std::path::Path;

use super::{Note, Report};

/// What each result starts with. It has a line of its own.
const RESULT_START: &str = r#"{"ruleId":""#;

/// Adds reports to the file. The processes of a test run share it, so none may erase another's.
pub(super) fn add_to(path: &Path, reports: &[Report]) -> io::Result<()> {
    let mut options = File::options();
    let mut file = options.read(true).append(true).create(true).open(path)?;
    file.lock()?;
    let old = io::read_to_string(&file)?;
    let old = old.lines().filter(|line| line.starts_with(RESULT_START));
    let mut results = Vec::from_iter(old.map(|line| line.trim_end_matches(',').to_owned()));
    results.extend(reports.iter().map(result));
    file.set_len(0)?;
    io::Write::write_all(&mut file, document(&results).as_bytes())
}

fn document(results: &[String]) -> String {
    let kinds = results
        .iter()
        .filter_map(|it| it[RESULT_START.len()..].split('"').next());
    let kinds = BTreeSet::from_iter(kinds);
    let rules = list(kinds.iter().map(|kind| format!(r#"{{"id":"{kind}"}}"#)));
    let version = env!("CARGO_PKG_VERSION");
    let tool = format!(r#"{{"driver":{{"name":"kcc","version":"{version}","rules":{rules}}}}}"#);
    let results = format!("[\n{}\n]", results.join(",\n"));
    format!(r#"{{"version":"2.1.0","runs":[{{"tool":{tool},"results":{results}}}]}}"#) + "\n"
}

fn result(report: &Report) -> String {
    let mut locations = report.notes.iter().filter_map(location);
    format!(
        r#"{RESULT_START}{}","level":"error","message":{{"text":{}}},"locations":{},"relatedLocations":{}}}"#,
        report.kind.name(),
        quoted(&report.to_string()),
        list(locations.next().into_iter()),
        list(locations),
    )
}

fn location(note: &Note) -> Option<String> {
    let (file, line) = note.place.as_ref()?.line.rsplit_once(':')?;
    let (uri, line) = (uri(file), line.parse::<u32>().ok()?);
    let physical =
        format!(r#"{{"artifactLocation":{{"uri":"{uri}"}},"region":{{"startLine":{line}}}}}"#);
    let text = quoted(&note.text);
    Some(format!(
        r#"{{"physicalLocation":{physical},"message":{{"text":{text}}}}}"#
    ))
}

/// A file under the working directory gets a relative URI, which a service finds in the repository.
fn uri(file: &str) -> String {
    let folder = std::env::current_dir().unwrap_or_default();
    let path = Path::new(file)
        .strip_prefix(folder)
        .unwrap_or(file.as_ref());
    let mut uri = String::from(if path.is_absolute() { "file://" } else { "" });
    for &byte in path.as_os_str().as_encoded_bytes() {
        match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            true => uri.push(byte.into()),
            false => _ = write!(uri, "%{byte:02X}"),
        }
    }
    uri
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(","))
}

fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' | ..' ' => _ = write!(quoted, "\\u{:04x}", u32::from(character)),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

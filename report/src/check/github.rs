//! `check --github`: the workflow commands with which GitHub Actions marks lines of a pull request.

use loopcheck_api::Entry;
use loopcheck_api::oracle::Class;

use super::remarks::remarks;
use crate::Describe;
use crate::errors::as_diagnostic;
use crate::terminal::printable;

/// A line end or a `%` in a user's text must not end the command, or start another.
fn escaped(text: &str) -> String {
    text.lines().map(|line| printable(line).replace('%', "%25")).collect::<Vec<_>>().join("%0A")
}

fn property(text: &str) -> String {
    escaped(text).replace(':', "%3A").replace(',', "%2C")
}

/// A finding is an error, and so is a result without a judgement unless those are allowed.
pub(super) fn annotation(file: &str, entry: &Entry, allows_inconclusive: bool) -> Option<String> {
    let (level, file, line, title, message) = match entry {
        Entry::Function(result) if result.class != Class::Clean && result.excuse.is_none() => {
            let level = if result.class == Class::Inconclusive && allows_inconclusive { "notice" } else { "error" };
            let name = result.name.as_ref().map_or(String::new(), |name| format!(" in @{name}"));
            let title = format!("{}{name}", result.checked.judgement.verdict());
            (level, file, result.line, title, remarks(result, true).join("\n"))
        }
        Entry::Error(error) => match as_diagnostic(error) {
            Some((diagnostic, text)) => {
                let line = diagnostic.location().line as usize;
                let message = [vec![diagnostic.message], diagnostic.notes].concat().join("\n");
                ("error", text.name.as_str(), line.max(1), "cannot be read".into(), message)
            }
            None => ("error", file, 1, "cannot be checked".into(), error.describe()),
        },
        _ => return None,
    };
    let (file, title) = (property(file.trim_start_matches("./")), property(&format!("loopcheck: {title}")));
    Some(format!("::{level} file={file},line={line},title={title}::{}", escaped(&message)))
}

//! Results go to standard output; progress and diagnostics to standard error.

use std::io::{self, Write};
use std::path::Path;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use loopcheck_oracle::Class;

/// Something that ends a command with exit code 2.
pub enum Error {
    Message(String),
    /// It has been shown already.
    Reported,
}

impl<E: std::error::Error> From<E> for Error {
    fn from(error: E) -> Self {
        Self::Message(error.to_string())
    }
}

impl Error {
    pub fn unwritable(path: &Path, why: impl std::fmt::Display) -> Self {
        Self::Message(format!("cannot write {}: {why}", path.display()))
    }

    pub fn report(&self) {
        if let Self::Message(message) = self {
            say(&format!("{}: {message}", paint(Class::Finding, "error")));
        }
    }
}

/// `text` in the colour of `class`. The colour is dropped on the way to anything but a terminal.
pub fn paint(class: Class, text: impl std::fmt::Display) -> String {
    let colour = match class {
        Class::Clean => AnsiColor::Green,
        Class::Inconclusive => AnsiColor::Yellow,
        Class::Finding => AnsiColor::Red,
    };
    let style = Style::new().bold().fg_color(Some(colour.into()));
    format!("{style}{text}{style:#}")
}

/// A reader that has seen enough is no error, and the exit code still tells the result.
fn written(result: io::Result<()>) -> Result<(), Error> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::Message(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes `text` as it is.
pub fn emit(text: &str) -> Result<(), Error> {
    let mut stdout = io::stdout().lock();
    written(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()))
}

/// Writes a line of results that may be painted.
pub fn emit_line(line: &str) -> Result<(), Error> {
    written(writeln!(anstream::stdout(), "{line}"))
}

/// Writes a line to standard error.
pub fn say(line: &str) {
    let _ = writeln!(anstream::stderr(), "{line}");
}

pub fn warn(message: &str) {
    say(&format!("{}: {message}", paint(Class::Inconclusive, "warning")));
}

pub fn diagnostics_have_colour() -> bool {
    AutoStream::choice(&io::stderr()) != ColorChoice::Never
}

/// Reads `1 case` or `2 cases`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `text` without the control characters with which a file's name or contents could steer a terminal.
pub fn printable(text: &str) -> String {
    let shown = |letter: char| if letter.is_control() { letter.escape_default().to_string() } else { letter.into() };
    text.chars().map(shown).collect()
}

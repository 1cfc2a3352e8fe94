//! Writes to the terminal. Results go to standard output, and progress and diagnostics to standard error.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};
use loopcheck_api::ir::Diagnostic;
use loopcheck_api::oracle::Class;
use loopcheck_api::{Error, Source, Text};

pub(crate) const BAR_STEPS: u64 = 1000;

/// A bar on standard error, which is hidden unless that is a terminal.
pub(crate) fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:24} {elapsed:>3}  {wide_msg}").expect("a valid template");
    let bar = ProgressBar::new(BAR_STEPS).with_style(style);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(250));
    }
    bar
}

/// `text` in the colour of `class`. The colour is dropped on the way to anything but a terminal.
pub(crate) fn paint(class: Class, text: impl std::fmt::Display) -> String {
    let colour = match class {
        Class::Clean => AnsiColor::Green,
        Class::Inconclusive => AnsiColor::Yellow,
        Class::Finding => AnsiColor::Red,
    };
    let style = Style::new().bold().fg_color(Some(colour.into()));
    format!("{style}{text}{style:#}")
}

/// A closed pipe is no error, since `head` closes one. The exit code still tells the result.
fn written(result: io::Result<()>) -> Result<(), Error> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::Write(PathBuf::from("to standard output"), error))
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
pub(crate) fn emit_line(line: &str) -> Result<(), Error> {
    written(writeln!(anstream::stdout(), "{line}"))
}

/// Writes a line to standard error.
pub(crate) fn say(line: &str) {
    let _ = writeln!(anstream::stderr(), "{line}");
}

pub(crate) fn warn(message: &str) {
    say(&format!("{}: {message}", paint(Class::Inconclusive, "warning")));
}

/// The diagnostic with the lines of `text` that it points at.
pub(crate) fn render(diagnostic: &Diagnostic, text: &Text, has_colour: bool) -> String {
    let name = if text.name == "-" { "<stdin>" } else { &text.name };
    let form = if text.is_converted { ", in generic form" } else { "" };
    diagnostic.render_chunk(&format!("{name}{form}"), &text.text, text.first_line, has_colour)
}

pub(crate) fn show_diagnostic(diagnostic: &Diagnostic, text: &Text) {
    say(&render(diagnostic, text, AutoStream::choice(&io::stderr()) != ColorChoice::Never));
}

/// Shows what the parser had to assume about a file.
pub fn show_parser_warnings(source: &Source) {
    source.module.warnings.iter().for_each(|warning| show_diagnostic(warning, &source.text));
}

/// `text` without the control characters with which a file's name or contents could steer a terminal.
pub(crate) fn printable(text: &str) -> String {
    let shown = |letter: char| if letter.is_control() { letter.escape_default().to_string() } else { letter.into() };
    text.chars().map(shown).collect()
}

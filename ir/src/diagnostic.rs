//! Errors, warnings and remarks that point at a location in a source text.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::Location;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Severity {
    Error,
    Warning,
    Remark,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// The locations to mark, each with its label. The first is the primary one.
    pub labels: Vec<(Location, String)>,
    pub notes: Vec<String>,
}

impl Diagnostic {
    pub fn new(severity: Severity, location: Location, message: impl Into<String>) -> Self {
        Self { severity, message: message.into(), labels: vec![(location, String::new())], notes: Vec::new() }
    }

    pub fn error(location: Location, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, location, message)
    }

    pub fn label(mut self, location: Location, text: impl Into<String>) -> Self {
        self.labels.push((location, text.into()));
        self
    }

    pub fn note(mut self, text: impl Into<String>) -> Self {
        self.notes.push(text.into());
        self
    }

    pub fn location(&self) -> Location {
        self.labels.first().map_or(Location::UNKNOWN, |(location, _)| *location)
    }

    /// Renders the message with its file, line, column and source lines. A label with an unknown location becomes a
    /// note.
    pub fn render(&self, file: &str, source: &str, colour: bool) -> String {
        self.render_chunk(file, source, 1, colour)
    }

    /// As [`Self::render`], for a `source` that starts at `first_line` of its file.
    pub fn render_chunk(&self, file: &str, source: &str, first_line: u32, colour: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Remark => Level::NOTE.with_name("remark"),
        };
        let mut annotations = Vec::new();
        let mut notes = Vec::new();
        for (location, text) in &self.labels {
            let kind = if annotations.is_empty() { AnnotationKind::Primary } else { AnnotationKind::Context };
            match token_at(source, first_line, *location) {
                Some(span) => annotations.push(kind.span(span).label((!text.is_empty()).then_some(text))),
                None => notes.extend((!text.is_empty()).then_some(text)),
            }
        }
        let mut group = Group::with_title(level.primary_title(&self.message));
        if !annotations.is_empty() {
            group = group
                .element(Snippet::source(source).line_start(first_line as usize).path(file).annotations(annotations));
        }
        let group = group.elements(notes.into_iter().chain(&self.notes).map(|note| Level::NOTE.message(note)));
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

/// The bytes of the word that starts at `location`, whose column counts bytes.
fn token_at(source: &str, first_line: u32, location: Location) -> Option<std::ops::Range<usize>> {
    let earlier_lines = source.split_inclusive('\n').take(location.line.checked_sub(first_line)? as usize);
    let mut start = earlier_lines.map(str::len).sum::<usize>() + location.column.saturating_sub(1) as usize;
    start = start.min(source.len());
    while !source.is_char_boundary(start) {
        start -= 1;
    }
    let word = source[start..].bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_.%@\"#!^".contains(byte));
    Some(start..start + word.take(60).count())
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.location() {
            Location::UNKNOWN => write!(f, "{}", self.message),
            Location { line, column } => write!(f, "{line}:{column}: {}", self.message),
        }
    }
}

impl std::error::Error for Diagnostic {}

/// Truncates a message, which may quote a name or a type of any length.
pub(crate) fn shortened(mut message: String) -> String {
    if let Some((end, _)) = message.char_indices().nth(600) {
        message.replace_range(end.., "...");
    }
    message
}

//! Reads and parses MLIR files, with the help of the user's tool where our parser does not know the syntax.

use std::path::Path;
use std::sync::Arc;

use loopcheck_driver::files::{DEFAULT_MAX_FILE_BYTES, read_file};
use loopcheck_driver::lit::Chunk;
use loopcheck_driver::{Tool, ToolFailure};
use loopcheck_ir::{Module, ParseOptions, decode, parse_each_function, parse_with};
use loopcheck_oracle::SourceFile;

use crate::{Context, Error};

/// A text that diagnostics point into.
#[derive(Debug)]
pub struct Text {
    /// The name of the file, as the user gave it.
    pub name: String,
    pub text: String,
    /// The line of the file at which the text starts.
    pub first_line: u32,
    /// Whether the tool printed this text in generic form. Then its lines are not those of the user's file.
    pub is_converted: bool,
}

impl Text {
    /// A whole file, as the user wrote it.
    pub fn new(name: &str, text: String) -> Self {
        Self { name: name.into(), text, first_line: 1, is_converted: false }
    }
}

pub struct Source {
    pub text: Arc<Text>,
    pub module: Module,
}

impl Source {
    pub(crate) fn as_file(&self) -> SourceFile<'_> {
        SourceFile { module: &self.module, text: &self.text.text }
    }
}

impl Context {
    /// Reads and parses a file. The path `-` is standard input.
    pub fn read(&self, path: &Path) -> Result<Source, Error> {
        self.parse(&path.display().to_string(), self.read_text(path, None)?)
    }

    /// Reads a file whose chunks are to be parsed one by one.
    pub fn read_unparsed(&self, path: &Path) -> Result<Text, Error> {
        Ok(Text::new(&path.display().to_string(), self.read_text(path, None)?))
    }

    pub fn parse(&self, name: &str, text: String) -> Result<Source, Error> {
        self.parse_text(Text::new(name, text))
    }

    pub(crate) fn parse_chunk(&self, name: &str, chunk: Chunk) -> Result<Source, Error> {
        self.parse_text(Text { first_line: chunk.line as u32, ..Text::new(name, chunk.text.into()) })
    }

    fn parse_text(&self, text: Text) -> Result<Source, Error> {
        // A file may have been printed by any release, whichever the tool is.
        let options =
            ParseOptions { release: None, max_nesting: self.options.max_nesting, first_line: text.first_line };
        let (parsed, text) = (parse_with(&text.text, &options), Arc::new(text));
        match parsed {
            Ok(module) => Ok(Source { text, module }),
            Err(diagnostic) => Err(Error::Invalid { text, diagnostic: diagnostic.into(), tool: None }),
        }
    }

    /// The text of `error`, if only some of its functions are at fault, with an error for each of those.
    pub(crate) fn readable_functions(&self, error: &Error) -> Option<(Source, Vec<Error>)> {
        let Error::Invalid { text, tool: None, .. } = error else { return None };
        let options =
            ParseOptions { release: None, max_nesting: self.options.max_nesting, first_line: text.first_line };
        let (module, errors) = parse_each_function(&text.text, &options).ok()?;
        module.defined_functions().iter().find(|function| module.why_unreadable(function.0).is_none())?;
        let invalid = |diagnostic| Error::Invalid { text: text.clone(), diagnostic: Box::new(diagnostic), tool: None };
        Some((Source { text: text.clone(), module }, errors.into_iter().map(invalid).collect()))
    }

    /// The text of a file. `tool` turns bytecode into text.
    pub(crate) fn read_text(&self, path: &Path, tool: Option<&Tool>) -> Result<String, Error> {
        let limit = self.options.max_file_bytes;
        let bytes = match self.texts.iter().find(|(name, _)| name == path) {
            Some((_, text)) => Ok(text.clone().into_bytes()),
            None => read_file(path, limit.unwrap_or(DEFAULT_MAX_FILE_BYTES)),
        };
        let bytes =
            bytes.map_err(|error| Error::Read { path: path.into(), error, can_raise_limit: limit.is_some() })?;
        decode(&bytes).or_else(|diagnostic| {
            let converted = tool.map(|tool| tool.generic_form(&bytes)).transpose()?;
            let error = |tool| Error::Bytecode { path: path.into(), diagnostic: diagnostic.into(), tool };
            converted.ok_or(None).and_then(|converted| converted.map_err(Some)).map_err(error)
        })
    }

    /// As [`Self::parse_chunk`], but text that our parser refuses is converted to generic form by `tool`. The inner error
    /// says that our parser cannot read that either, which is no fault of the user's.
    pub(crate) fn parse_with_tool(
        &self,
        name: &str,
        chunk: Chunk,
        tool: Option<&Tool>,
    ) -> Result<Result<Source, ToolFailure>, Error> {
        let (text, diagnostic, tool) = match (self.parse_chunk(name, chunk), tool) {
            (Err(Error::Invalid { text, diagnostic, .. }), Some(tool)) => (text, diagnostic, tool),
            (parsed, _) => return parsed.map(Ok),
        };
        let converted = tool.generic_form(text.text.as_bytes())?;
        let converted = converted.map_err(|failure| Error::Invalid { text, diagnostic, tool: Some(failure) })?;
        let module = tool.read(&converted);
        Ok(module
            .map(|module| Source { text: Arc::new(Text { is_converted: true, ..Text::new(name, converted) }), module }))
    }
}

//! Reads an MLIR file, and shows diagnostics in its text.

use std::path::Path;

use loopcheck_ir::{Diagnostic, Module, decode, parse};
use loopcheck_oracle::suite::{DEFAULT_MAX_FILE_BYTES, read_file};

use crate::terminal::{Error, diagnostics_have_colour, say};

pub struct Source {
    /// As the user gave it.
    pub name: String,
    pub text: String,
    pub module: Module,
}

pub fn show(diagnostic: &Diagnostic, name: &str, text: &str) {
    say(&diagnostic.render(if name == "-" { "<stdin>" } else { name }, text, diagnostics_have_colour()));
}

impl Source {
    /// `-` is standard input.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::of(path, read_file(path, DEFAULT_MAX_FILE_BYTES).map_err(|error| error.to_string()))
    }

    /// `max_bytes` is what `--max-file-size` gave.
    pub fn read_within(path: &Path, max_bytes: u64) -> Result<Self, Error> {
        Self::of(path, read_file(path, max_bytes).map_err(|error| error.naming_flag()))
    }

    fn of(path: &Path, bytes: Result<Vec<u8>, String>) -> Result<Self, Error> {
        let name = path.display().to_string();
        let text = bytes.and_then(|bytes| decode(&bytes).map_err(|diagnostic| diagnostic.to_string()));
        let text = text.map_err(|why| Error::Message(format!("cannot read {name}: {why}")))?;
        match parse(&text) {
            Ok(module) => {
                module.warnings.iter().for_each(|warning| show(warning, &name, &text));
                Ok(Self { name, text, module })
            }
            Err(diagnostic) => {
                show(&diagnostic, &name, &text);
                Err(Error::Reported)
            }
        }
    }

    pub fn show(&self, diagnostic: &Diagnostic) {
        show(diagnostic, &self.name, &self.text);
    }
}

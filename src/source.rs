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
        Self::read_within(path, DEFAULT_MAX_FILE_BYTES)
    }

    pub fn read_within(path: &Path, max_bytes: u64) -> Result<Self, Error> {
        let name = path.display().to_string();
        let bytes = read_file(path, max_bytes).map_err(Error::Message)?;
        let text = decode(&bytes).map_err(|diagnostic| Error::Message(format!("cannot read {name}: {diagnostic}")))?;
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

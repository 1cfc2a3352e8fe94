//! Reads an MLIR file, and shows diagnostics in its text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use loopcheck_ir::{Diagnostic, Module, decode, parse};

use crate::terminal::{Error, diagnostics_have_colour, say};

const MAX_BYTES: u64 = 1 << 30;

pub struct Source {
    /// As the user gave it.
    pub name: String,
    pub text: String,
    pub module: Module,
}

fn show(diagnostic: &Diagnostic, name: &str, text: &str) {
    say(&diagnostic.render(if name == "-" { "<stdin>" } else { name }, text, diagnostics_have_colour()));
}

impl Source {
    /// `-` is standard input.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        let unreadable = |why: &dyn std::fmt::Display| Error::Message(format!("cannot read {name}: {why}"));
        let mut bytes = Vec::new();
        let read = match name.as_str() {
            "-" => io::stdin().take(MAX_BYTES + 1).read_to_end(&mut bytes),
            _ => File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)),
        };
        if read.map_err(|error| unreadable(&error))? as u64 > MAX_BYTES {
            return Err(unreadable(&"it is larger than 1 GiB"));
        }
        let text = decode(&bytes).map_err(|diagnostic| unreadable(&diagnostic))?;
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

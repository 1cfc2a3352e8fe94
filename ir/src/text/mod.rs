//! Parses MLIR text into a [`Module`] and prints it back. The syntax of each op is in [`crate::ops`].

pub(crate) mod affine;
mod attributes;
pub(crate) mod display;
mod lexer;
mod numbers;
pub(crate) mod parser;
mod print_op;
pub(crate) mod printer;
mod releases;
mod types;

use crate::{Diagnostic, Location, Module, OpId, Release};
pub use lexer::{DEFAULT_MAX_NESTING, set_max_nesting};
use parser::Parser;
use printer::Printer;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct PrintOptions {
    pub generic: bool,
    pub release: Release,
}

pub fn is_bytecode(bytes: &[u8]) -> bool {
    bytes.starts_with(b"ML\xefR")
}

/// The text of a file as people save it: UTF-8 or UTF-16, with or without a byte-order mark, with any line ends.
/// Invalid bytes become U+FFFD, which the parser refuses outside comments and strings.
pub fn decode(bytes: &[u8]) -> Result<String, Diagnostic> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.chunks_exact(2).map(|pair| unit([pair[0], pair[1]])).collect::<Vec<_>>())
    };
    let text = match bytes {
        _ if is_bytecode(bytes) => {
            let error = Diagnostic::error(Location::UNKNOWN, "this is MLIR bytecode, and only MLIR text can be read");
            return Err(error.note("`mlir-opt FILE` prints it as text"));
        }
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [1..=127, 0, 1..=127, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=127, 0, 1..=127, ..] => utf16(bytes, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    };
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

/// Parses and verifies.
pub fn parse(text: &str) -> Result<Module, Diagnostic> {
    let module = parse_unverified(text, None)?;
    crate::verify(&module)?;
    Ok(module)
}

/// Parses without verifying. `release` is the MLIR release that printed the text, if it is known. Warnings about
/// ambiguous text are left in [`Module::warnings`].
pub fn parse_unverified(text: &str, release: Option<Release>) -> Result<Module, Diagnostic> {
    Parser::new(text, release).file().map_err(|error| *error)
}

/// Prints the whole module. An op that does not verify comes out in generic form.
pub fn print(module: &Module, options: &PrintOptions) -> String {
    let mut text = print_op(module, module.root(), options);
    if let Some(resources) = &module.resources {
        text.extend(["\n", resources, "\n"]);
    }
    text
}

/// Prints one top-level op and a newline. The text uses no aliases, so texts can be concatenated.
pub fn print_op(module: &Module, op: OpId, options: &PrintOptions) -> String {
    let mut printer = Printer::new(module, *options);
    printer.op(op);
    printer.out.push('\n');
    printer.out
}

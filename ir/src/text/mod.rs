//! Parses MLIR text into a [`Module`] and prints it back. The syntax of each op is in [`crate::ops`].

pub(crate) mod affine;
mod attributes;
pub(crate) mod display;
mod elements;
mod lexer;
pub(crate) mod llvm_types;
mod numbers;
mod options;
pub(crate) mod parser;
pub(crate) mod parts;
mod print_op;
pub(crate) mod printer;
mod readable;
mod releases;
mod types;

use crate::{Diagnostic, Location, Module, OpId, Release};
pub use options::{DEFAULT_MAX_NESTING, ParseOptions};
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

/// The text of a file, with `\n` for every line end. It is UTF-8, unless a byte-order mark says that it is UTF-16.
/// Invalid bytes become U+FFFD, which the parser refuses outside comments and strings.
pub fn decode(bytes: &[u8]) -> Result<String, Diagnostic> {
    if is_bytecode(bytes) {
        let error = Diagnostic::error(Location::UNKNOWN, "this is MLIR bytecode, and only MLIR text can be read");
        return Err(error.note("`mlir-opt FILE` prints it as text"));
    }
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Parses and verifies, with the default options.
pub fn parse(text: &str) -> Result<Module, Diagnostic> {
    parse_with(text, &ParseOptions::default())
}

/// `None` unless all of `text` is one type.
pub fn parse_type(text: &str) -> Option<crate::Type> {
    let mut parser = Parser::new(text, &ParseOptions::default());
    parser.ty().ok().filter(|_| parser.rest().is_empty())
}

/// Parses and verifies.
pub fn parse_with(text: &str, options: &ParseOptions) -> Result<Module, Diagnostic> {
    let module = parse_unverified(text, options)?;
    crate::verify(&module)?;
    Ok(module)
}

/// As [`parse_with`], but an error in the body of a function only makes that function
/// [unreadable](Module::why_unreadable). Those errors are returned with the module, in the order of the text.
pub fn parse_each_function(text: &str, options: &ParseOptions) -> Result<(Module, Vec<Diagnostic>), Diagnostic> {
    let (mut module, mut errors) = Parser::new(text, options).file_with_errors().map_err(|error| *error)?;
    elements::expand_constants(&mut module, options)?;
    errors.extend(crate::verify::verify_each_function(&mut module)?);
    errors.sort_by_key(Diagnostic::location);
    Ok((module, errors))
}

pub fn parse_unverified(text: &str, options: &ParseOptions) -> Result<Module, Diagnostic> {
    let mut module = Parser::new(text, options).file().map_err(|error| match text.contains('\0') {
        true => Diagnostic { notes: Vec::new(), ..*error }
            .note("the text holds NUL bytes; save it as UTF-8, or as UTF-16 with a byte-order mark"),
        false => *error,
    })?;
    elements::expand_constants(&mut module, options).map(|()| module)
}

/// Prints the whole module. An op that does not verify comes out in generic form.
pub fn print(module: &Module, options: &PrintOptions) -> String {
    with_resources(module, print_op(module, module.root(), options))
}

/// As [`print`], with names such as `%A`, `%i` and `%acc` in place of numbers.
pub fn print_readable(module: &Module, options: &PrintOptions) -> String {
    with_resources(module, print_op_readable(module, module.root(), options))
}

fn with_resources(module: &Module, mut text: String) -> String {
    if let Some(resources) = &module.resources {
        text.extend(["\n", resources, "\n"]);
    }
    text
}

/// Prints one top-level op and a newline. The text uses no aliases, so texts can be concatenated.
pub fn print_op(module: &Module, op: OpId, options: &PrintOptions) -> String {
    print_one(module, op, options, false)
}

/// As [`print_op`], with the names of [`print_readable`].
pub fn print_op_readable(module: &Module, op: OpId, options: &PrintOptions) -> String {
    print_one(module, op, options, true)
}

fn print_one(module: &Module, op: OpId, options: &PrintOptions, is_readable: bool) -> String {
    let copy = (options.release == Release::V19).then(|| releases::converted_copy(module, op)).flatten();
    let (module, op) = copy.as_ref().map_or((module, op), |(module, op)| (module, *op));
    let mut printer = Printer::new(module, *options, is_readable);
    printer.op(op);
    printer.out.push('\n');
    printer.out
}

//! Turns the text of a file into a module, with the help of the user's tool where our parser does not know the syntax.

use std::sync::Arc;

use loopcheck_ir::{Diagnostic, Module, decode, is_bytecode, parse_unverified, verify};

use crate::{SourceFile, Tool, ToolError};

/// A text that diagnostics point into.
#[derive(Debug)]
pub struct Text {
    pub name: String,
    pub text: String,
    /// The tool printed it, so its lines are not those of the user's file.
    pub is_converted: bool,
}

pub struct Document {
    pub text: Arc<Text>,
    pub module: Module,
}

/// Why a text gave no module.
pub(super) enum Unread {
    Invalid(Arc<Text>, Box<Diagnostic>),
    /// The tool reads it, so the gap is ours.
    Beyond(String),
    Tool(ToolError),
}

pub(super) fn text_of(bytes: Vec<u8>, tool: Option<&Tool>) -> Result<String, String> {
    match tool.filter(|_| is_bytecode(&bytes)) {
        Some(tool) => {
            let converted = tool.generic_form(bytes).map_err(|error| error.to_string())?;
            converted.map_err(|why| format!("this is MLIR bytecode, and the tool cannot read it: {why}"))
        }
        None => decode(&bytes)
            .map_err(|error| [error.message].into_iter().chain(error.notes).collect::<Vec<_>>().join("; ")),
    }
}

impl Document {
    pub(super) fn parse(name: &str, text: String, tool: Option<&Tool>) -> Result<Self, Unread> {
        // A file may have been printed by any release, whichever the tool is.
        let parsed = parse_unverified(&text, None).and_then(|module| verify(&module).map(|()| module));
        let text = Arc::new(Text { name: name.into(), text, is_converted: false });
        let error = match parsed {
            Ok(module) => return Ok(Self { text, module }),
            Err(error) => error,
        };
        let converted =
            tool.map(|tool| tool.generic_form(text.text.clone().into())).transpose().map_err(Unread::Tool)?;
        let (Some(tool), Some(converted)) = (tool, converted) else { return Err(Unread::Invalid(text, error.into())) };
        match converted {
            Ok(converted) => {
                let module = tool.read(&converted).map_err(Unread::Beyond)?;
                let name = format!("{name}, in generic form");
                Ok(Self { text: Arc::new(Text { name, text: converted, is_converted: true }), module })
            }
            Err(why) => {
                let error = Diagnostic { notes: vec![format!("the tool cannot read it either: {why}")], ..error };
                Err(Unread::Invalid(text, error.into()))
            }
        }
    }

    pub(super) fn as_source(&self) -> SourceFile<'_> {
        SourceFile { module: &self.module, text: &self.text.text }
    }
}

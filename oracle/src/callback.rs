//! A transform from text to text that runs in this process: a function of a Python program.

use loopcheck_ir::{Module, ParseOptions, PrintOptions, parse_unverified, print, same_op, verify};

use crate::outcome::{Exception, TransformFailure};

type Function = dyn Fn(&str) -> Result<String, Exception> + Send + Sync;

pub struct Callback {
    /// Findings give this as the name of the pass.
    pub name: String,
    /// Whether the function gets the generic form in the place of the user's text.
    pub wants_generic: bool,
    pub max_nesting: u32,
    /// It must do the same each time for the same text.
    pub function: Box<Function>,
}

impl Callback {
    /// What stands for the tool in a finding and in a campaign's state. No shell can run it.
    pub fn program(&self) -> String {
        format!("python:{}", self.name)
    }

    /// There is no tool to ask whether it can read its own output. So text that does not parse is taken for a gap of
    /// ours, and only text that parses and does not verify is the function's fault.
    pub(crate) fn apply(&self, source: &Module, text: &str) -> Result<Module, TransformFailure> {
        let generic = self.wants_generic.then(|| print(source, &PrintOptions { generic: true, ..Default::default() }));
        let text = generic.as_deref().unwrap_or(text);
        let output = (self.function)(text).map_err(TransformFailure::Raised)?;
        let options = ParseOptions { release: None, max_nesting: self.max_nesting, first_line: 1 };
        let target = parse_unverified(&output, &options).map_err(|it| TransformFailure::UnknownSyntax(it.into()))?;
        verify(&target).map_err(|diagnostic| TransformFailure::InvalidIr(diagnostic.message))?;
        // A generated program may differ from what its text parses to, and that is no change by the function.
        let given = parse_unverified(text, &options);
        let is_unchanged = given.is_ok_and(|given| same_op(&given, given.root(), &target, target.root()));
        Ok(if is_unchanged { source.clone() } else { target })
    }
}

//! A failing program in the form that is stored: one `.mlir` file that upstream's tools alone reproduce.

use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Module, parse, print};
use loopcheck_oracle::{CheckError, Input, Oracle, SourceFile, Subject, Symptom, ToolError, Verdict};

use crate::harness;

/// The version of a finding's header and of a campaign's folder. It changes when a reader would misread them.
pub(crate) const FORMAT: u32 = 1;

/// A function, the input on which it fails, and what makes it fail.
pub(crate) struct Finding<'a> {
    pub module: &'a Module,
    pub function: Func,
    pub input: &'a Input,
    pub subject: &'a Subject,
    pub symptom: &'a Symptom,
    /// Where it came from, such as a seed and a case.
    pub origin: String,
}

/// A finding's file.
pub(crate) struct Reproducer {
    pub text: String,
    /// Whether this very text, given to the subject alone, fails in the finding's way.
    pub is_confirmed: bool,
}

impl Finding<'_> {
    fn header(&self) -> String {
        let tool = if let Subject::Tool(tool) = self.subject { tool.version() } else { None };
        let fields = [
            ("RUN", self.subject.run_line()),
            ("VERDICT", self.symptom.verdict.to_string()),
            ("CAUSE", self.symptom.cause.clone()),
            ("DETAIL", self.symptom.detail.clone()),
            ("FUNCTION", self.function.name(self.module).into()),
            ("TOOL", tool.unwrap_or_default().into()),
            ("FOUND-BY", format!("loopcheck {}, {}", env!("CARGO_PKG_VERSION"), self.origin)),
            ("FORMAT", FORMAT.to_string()),
        ];
        // A line break in a tool's message or in a flag would end the comment.
        let line = |(name, value): &(&str, String)| format!("// {name}: {}\n", value.replace(char::is_control, " "));
        fields.iter().filter(|(_, value)| !value.is_empty()).map(line).collect()
    }

    /// Writes the file, and checks it as `loopcheck check` would.
    pub fn reproducer(&self, oracle: &Oracle) -> Result<Reproducer, ToolError> {
        let mut module = self.module.clone();
        let has_main = harness::add_main(&mut module, [(self.function, self.input)].into_iter()).is_ok();
        let program = print(if has_main { &module } else { self.module }, &self.subject.print_options());
        let text = format!("{}\n{program}", self.header());
        Ok(Reproducer { is_confirmed: self.is_shown_by(&text, oracle)?, text })
    }

    fn is_shown_by(&self, text: &str, oracle: &Oracle) -> Result<bool, ToolError> {
        let Ok(module) = parse(text) else { return Ok(false) };
        let fails_alike = match oracle.check(SourceFile { module: &module, text }, self.subject, Some("main")) {
            Ok(checked) => checked.iter().any(|it| self.symptom.is_shown_by(&it.judgement.symptom)),
            Err(CheckError::NoEntry(_)) => false,
            Err(CheckError::Tool(error)) => return Err(error),
        };
        match (self.subject, self.symptom.verdict) {
            (Subject::Tool(tool), Verdict::Crash | Verdict::InvalidIr) if fails_alike => tool.fails_as_typed(text),
            _ => Ok(fails_alike),
        }
    }
}

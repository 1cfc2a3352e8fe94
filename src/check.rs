use std::path::{Path, PathBuf};

use loopcheck_oracle::{CheckError, Checked, Class, Oracle, SourceFile, Subject, Verdict, describe_input};
use serde_json::{Value, json};

use crate::options::{LimitOptions, OracleOptions, SubjectOptions};
use crate::source::Source;
use crate::terminal::{Error, counted, emit, emit_line, paint, warn};

/// Check that passes keep the meaning of your files
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("what").required(true).args(["passes", "tool", "against"]),
    after_help = "Examples:\n  loopcheck check gemm.mlir -- mlir-opt --affine-loop-tile=tile-size=4\n  \
                  loopcheck check before.mlir --against after.mlir"
)]
pub struct Check {
    /// MLIR files, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The function to run [default: @main, or else every function, on generated inputs]
    #[arg(long, value_name = "FUNCTION")]
    entry: Option<String>,
    /// Print one JSON object for each function
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    oracle: OracleOptions,
    #[command(flatten)]
    limits: LimitOptions,
    #[command(flatten)]
    subject: SubjectOptions,
    /// Compare FILE with this file, which has been transformed already
    #[arg(long, value_name = "TARGET")]
    against: Option<PathBuf>,
}

enum Against {
    Subject(Subject),
    File(Box<Source>),
}

struct Checker {
    oracle: Oracle,
    against: Against,
    entry: Option<String>,
    json: bool,
}

impl Check {
    pub fn execute(self) -> Result<Class, Error> {
        let against = match (self.subject.start()?, &self.against, &self.files[..]) {
            (Some(subject), ..) => Against::Subject(subject),
            (None, Some(target), [file]) if target != file || file != Path::new("-") => {
                Against::File(Source::read(target)?.into())
            }
            _ => return Err(Error::Message("--against compares one file with one other".into())),
        };
        let oracle = self.oracle.oracle(self.limits.limits())?;
        let checker = Checker { oracle, against, entry: self.entry, json: self.json };
        let mut worst = Some(Class::Clean);
        for file in &self.files {
            // A file that cannot be checked does not keep the others from it.
            let class = match Source::read(file) {
                Ok(source) => checker.check(&source)?,
                Err(error) => {
                    error.report();
                    None
                }
            };
            worst = worst.zip(class).map(|(worst, class)| worst.max(class));
        }
        worst.ok_or(Error::Reported)
    }
}

impl Checker {
    /// `None` if the file lacks the entry.
    fn check(&self, source: &Source) -> Result<Option<Class>, Error> {
        let (module, entry) = (&source.module, self.entry.as_deref());
        let checked = match &self.against {
            Against::Subject(subject) => self.oracle.check(SourceFile { module, text: &source.text }, subject, entry),
            Against::File(target) => self.oracle.check_pair(module, &target.module, entry),
        };
        let checked = match checked {
            Err(error @ CheckError::NoEntry(_)) => {
                Error::Message(format!("{}: {error}", source.name)).report();
                return Ok(None);
            }
            checked => checked?,
        };
        checked.iter().try_for_each(|checked| self.show(source, checked))?;
        Ok(checked.iter().map(|checked| self.oracle.class(checked.judgement.symptom.verdict)).max())
    }

    fn show(&self, source: &Source, Checked { function, judgement }: &Checked) -> Result<(), Error> {
        let (module, symptom) = (&source.module, &judgement.symptom);
        let name = function.map(|function| function.name(module));
        let input = judgement.input.as_ref().filter(|input| !input.is_empty()).zip(*function);
        let input = input.map(|(input, function)| describe_input(input, &function.signature(module).inputs));
        let backends: Vec<_> = judgement.backends.iter().map(|backend| backend.name()).collect();
        let place = name.map_or(source.name.clone(), |name| format!("{} @{name}", source.name));
        for (backend, reason) in &judgement.left_out {
            warn(&format!("{place}: the {backend} backend was left out: {reason}"));
        }
        judgement.warnings.iter().for_each(|warning| warn(&format!("{place}: {warning}")));
        if self.json {
            let left_out = judgement.left_out.iter().map(|(it, why)| json!({ "backend": it.name(), "reason": why }));
            let object = json!({
                "file": source.name,
                "function": name,
                "verdict": symptom.verdict.name(),
                "changed": judgement.changed,
                "detail": (!symptom.detail.is_empty()).then_some(&symptom.detail),
                "input": input,
                "inputs_tried": judgement.inputs_tried,
                "inputs_defined": judgement.inputs_defined,
                "backends": backends,
                "left_out": Value::from_iter(left_out),
            });
            return emit(&format!("{object}\n"));
        }
        let mut text =
            format!("{} {place}", paint(self.oracle.class(symptom.verdict), format!("{:12}", symptom.verdict)));
        if symptom.verdict == Verdict::Agrees {
            text += &format!(" ({} on {}", counted(judgement.inputs_defined, "input"), backends.join(", "));
            text += &match judgement.inputs_tried - judgement.inputs_defined {
                0 => ")".into(),
                dropped => format!("; {dropped} more dropped, on which the source did not finish)"),
            };
        }
        let lines = [Some(symptom.detail.clone()).filter(|it| !it.is_empty()), input.map(|it| format!("input: {it}"))];
        lines.into_iter().flatten().for_each(|line| text += &format!("\n    {line}"));
        emit_line(&text)?;
        judgement.in_source.iter().for_each(|diagnostic| source.show(diagnostic));
        Ok(())
    }
}

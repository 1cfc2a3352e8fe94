//! Writes and reads the comments at the top of a finding. `docs/formats.md` lists the fields.

use std::collections::BTreeMap;

use loopcheck_oracle::{Subject, Symptom, Verdict, describe_input};

use super::Failure;
use crate::explain::{Effect, Explanation, Needs};
use crate::reduce::Failing;
use crate::survey;

/// The version of a finding's header and of a campaign's folder. It changes when a reader would misread them.
pub(crate) const FORMAT: u32 = 1;

const NOTHING: &str = "nothing";

/// A line break in a tool's message or in a flag would end a comment.
pub(super) fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

pub(super) fn header(failing: &Failing, symptom: &Symptom, explanation: &Explanation, needs: Option<&Needs>) -> String {
    let Failing { specimen, origin, .. } = failing;
    let words =
        |needs: &Needs| if needs.0.is_empty() { NOTHING.into() } else { Vec::from_iter(needs.0.clone()).join(" ") };
    let tool = if let Some(Subject::Tool(tool)) = &specimen.subject { tool.version() } else { None };
    let signature = specimen.entry.map(|entry| entry.signature(&specimen.module));
    let mut fields = vec![
        ("RUN", specimen.subject.as_ref().map(Subject::run_line).unwrap_or_default()),
        ("VERDICT", symptom.verdict.to_string()),
        ("DETAIL", symptom.detail.clone()),
    ];
    fields.extend(explanation.lines.iter().map(|line| ("WHY", line.clone())));
    fields.extend([
        ("PASS", specimen.pass_name()),
        ("LABEL", survey::label(specimen).unwrap_or_default().into()),
        ("CAUSE", symptom.cause.clone()),
        ("EFFECT", explanation.effect.map(Effect::name).unwrap_or_default().into()),
        ("NEEDS", needs.map(words).unwrap_or_default()),
        ("FUNCTION", specimen.entry.map(|entry| entry.name(&specimen.module)).unwrap_or_default().into()),
        ("INPUT", signature.map(|it| describe_input(&specimen.input, &it.inputs)).unwrap_or_default()),
        ("TOOL", tool.unwrap_or_default().into()),
        ("FOUND-BY", format!("loopcheck {}, {origin}", env!("CARGO_PKG_VERSION"))),
        ("FORMAT", FORMAT.to_string()),
    ]);
    let line = |(name, value): &(&str, String)| format!("// {name}: {}\n", one_line(value));
    fields.iter().filter(|(_, value)| !value.is_empty()).map(line).collect()
}

/// The fields of the comments at the top of a file.
pub struct Header<'t>(BTreeMap<&'t str, Vec<&'t str>>);

impl<'t> Header<'t> {
    pub fn of(text: &'t str) -> Self {
        let mut fields: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (name, value) in
            text.lines().map_while(|line| line.strip_prefix("// ")).filter_map(|it| it.split_once(": "))
        {
            fields.entry(name).or_default().push(value.trim());
        }
        Self(fields)
    }

    /// Empty if the field is absent.
    pub fn get(&self, name: &str) -> &'t str {
        self.all(name).first().copied().unwrap_or_default()
    }

    pub fn all(&self, name: &str) -> &[&'t str] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn verdict(&self) -> Option<Verdict> {
        Verdict::from_name(self.get("VERDICT").split(' ').next()?).filter(|_| !self.get("RUN").is_empty())
    }

    /// Whether a later release wrote it, in a format that this one would misread.
    pub(crate) fn is_too_new(&self) -> bool {
        self.get("FORMAT").parse().is_ok_and(|format: u32| format > FORMAT)
    }

    pub(crate) fn failure(&self) -> Option<Failure> {
        let effect = Effect::ALL.into_iter().find(|effect| effect.name() == self.get("EFFECT"));
        Some(Failure {
            pass: self.get("PASS").into(),
            verdict: self.verdict()?,
            cause: self.get("CAUSE").into(),
            effect,
        })
    }

    /// `None` if the program was not reduced.
    pub(crate) fn needs(&self) -> Option<Needs> {
        let words = self.all("NEEDS").first()?.split_whitespace();
        Some(Needs(words.filter(|&word| word != NOTHING).map(Into::into).collect()))
    }
}

//! Writes and reads the comments of a finding. `docs/formats.md` lists the fields.

use std::collections::BTreeMap;
use std::fmt;

use loopcheck_oracle::explain::Effect;
use loopcheck_oracle::{Cause, Rewrite, Rewriter, Verdict};

use super::{Failure, Feature, Native, Needs, Reading};

/// The version of a finding's header and of a campaign's folder. It changes when a reader would misread them.
pub const FORMAT: u32 = 1;

/// The value of `NEEDS` for a reduced program that needs no feature.
const NOTHING: &str = "nothing";

/// What `PATTERN` has for a pattern without a name.
const UNNAMED: &str = "(unnamed)";

/// What a reader should know of a pass before reporting its failure.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Label {
    pub is_test_pass: bool,
    pub trusts_caller: bool,
}

impl Label {
    /// The stored value, or `None` if there is nothing to say.
    pub fn key(self) -> Option<&'static str> {
        match (self.is_test_pass, self.trusts_caller) {
            (true, true) => Some("test pass; trusts its caller"),
            (true, false) => Some("test pass"),
            (false, true) => Some("trusts its caller"),
            (false, false) => None,
        }
    }
}

/// Where a failing program came from.
#[derive(Clone, Copy, Debug)]
pub enum Origin {
    Case { seed: u64, number: u64 },
    Reduce,
    LibFuzzer,
}

impl Origin {
    /// The value of `FOUND-BY`.
    pub(crate) fn key(self) -> String {
        let origin = match self {
            Self::Case { seed, number } => format!("seed {seed}, case {number}"),
            Self::Reduce => "reduce".into(),
            Self::LibFuzzer => "libFuzzer".into(),
        };
        format!("loopcheck {}, {origin}", env!("CARGO_PKG_VERSION"))
    }
}

/// A field that is absent is empty or `None`.
#[derive(Default)]
pub struct Header<'t> {
    pub run: &'t str,
    /// `None` if the text is no finding.
    pub failure: Option<Failure>,
    /// Whether the text has a `VERDICT` line, even one that cannot be read.
    pub has_verdict: bool,
    pub detail: &'t str,
    pub why: Vec<&'t str>,
    pub label: Option<&'t str>,
    /// `None` if the program was not reduced.
    pub needs: Option<Needs>,
    pub rewriter: Option<Rewriter>,
    pub reading: Option<Reading>,
    /// These two are for a person, and are not read back.
    pub native: Option<&'t Native>,
    pub stack: &'t [String],
    pub function: &'t str,
    pub input: &'t str,
    pub tool: &'t str,
    pub found_by: &'t str,
    pub format: Option<u32>,
}

impl<'t> Header<'t> {
    pub fn parse(text: &'t str) -> Self {
        let mut fields: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        // Users put a licence or notes around the header, so its fields count wherever they stand.
        let comments = text.lines().filter_map(|line| line.trim_start().strip_prefix("//"));
        for (name, value) in comments.filter_map(|comment| comment.split_once(':')) {
            fields.entry(name.trim_start_matches('/').trim_start()).or_default().push(value.trim());
        }
        let first = |name: &str| fields.get(name).map(|values| values[0]);
        let text = |name: &str| first(name).unwrap_or_default();
        let verdict =
            text("VERDICT").split(' ').next().and_then(Verdict::from_name).filter(|_| !text("RUN").is_empty());
        let failure = verdict.map(|verdict| Failure {
            pass: text("PASS").into(),
            verdict,
            cause: Cause::from_key(text("CAUSE")),
            effect: Effect::from_name(text("EFFECT")),
        });
        let needs =
            |words: &str| words.split_whitespace().filter(|&word| word != NOTHING).map(Feature::from_key).collect();
        let pattern = text("PATTERN").rsplit_once(" on ").map(|(name, op)| Rewriter::Pattern {
            name: if name == UNNAMED { "" } else { name }.into(),
            op: op.into(),
        });
        Self {
            run: text("RUN"),
            failure,
            has_verdict: first("VERDICT").is_some(),
            detail: text("DETAIL"),
            why: fields.get("WHY").cloned().unwrap_or_default(),
            label: first("LABEL"),
            needs: first("NEEDS").map(|words| Needs(needs(words))),
            rewriter: pattern.or(first("FOLDER").map(|op| Rewriter::Folder { op: op.into() })),
            reading: Reading::ALL.into_iter().find(|reading| reading.key() == text("READING")),
            native: None,
            stack: &[],
            function: text("FUNCTION"),
            input: text("INPUT"),
            tool: text("TOOL"),
            found_by: text("FOUND-BY"),
            format: text("FORMAT").parse().ok(),
        }
    }

    pub fn verdict(&self) -> Option<Verdict> {
        self.failure.as_ref().map(|failure| failure.verdict)
    }
}

impl fmt::Display for Header<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let failure = self.failure.as_ref();
        let cause = failure.map(|it| it.cause.key()).unwrap_or_default();
        let needs = self.needs.as_ref().map(|it| if it.0.is_empty() { NOTHING.into() } else { Feature::join(&it.0) });
        let format = self.format.map(|format| format.to_string()).unwrap_or_default();
        let start = [("RUN", self.run), ("VERDICT", self.verdict().map_or("", Verdict::name)), ("DETAIL", self.detail)];
        let rewriter = match &self.rewriter {
            Some(it @ Rewriter::Pattern { op, .. }) => {
                ("PATTERN", format!("{} on {op}", it.pattern_name().unwrap_or(UNNAMED)))
            }
            Some(Rewriter::Folder { op }) => ("FOLDER", op.clone()),
            None => ("", String::new()),
        };
        let native = |part: fn(&Native) -> &str| self.native.map_or("", part);
        let rest = [
            ("PASS", failure.map_or("", |it| it.pass.as_str())),
            (rewriter.0, &rewriter.1),
            ("LABEL", self.label.unwrap_or_default()),
            ("READING", self.reading.map_or("", Reading::key)),
            ("CAUSE", &cause),
            ("EFFECT", failure.and_then(|it| it.effect).map_or("", Effect::name)),
            ("NEEDS", needs.as_deref().unwrap_or_default()),
            ("FUNCTION", self.function),
            ("INPUT", self.input),
            ("NATIVE", native(|it| it.result.key())),
            ("NATIVE-SOURCE", native(|it| &it.source)),
            ("NATIVE-TARGET", native(|it| &it.target)),
            ("NATIVE-COMMAND", native(|it| &it.command)),
            ("TOOL", self.tool),
            ("FOUND-BY", self.found_by),
            ("FORMAT", &format),
        ];
        let why = self.why.iter().map(|&line| ("WHY", line));
        let stack = self.stack.iter().map(|frame| ("STACK", frame.as_str()));
        let fields = start.into_iter().chain(why).chain(stack).chain(rest);
        // A line break in a tool's message or in a flag would end the comment.
        fields
            .filter(|(_, value)| !value.is_empty())
            .try_for_each(|(name, value)| writeln!(f, "// {name}: {}", value.replace(char::is_control, " ")))
    }
}

/// The comments at the end of a finding, with the program just before and just after the bad rewrite.
pub(crate) fn footer(Rewrite { before, after, .. }: &Rewrite) -> String {
    let commented = |name: &str, text: &str| -> String {
        text.lines().map(|line| format!("// {name}: {}\n", line.replace(char::is_control, " "))).collect()
    };
    [commented("BEFORE", before), commented("AFTER", after)]
        .iter()
        .filter(|it| !it.is_empty())
        .map(|it| format!("\n{it}"))
        .collect()
}

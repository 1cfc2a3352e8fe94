//! Takes a subject's passes apart, and puts others in their place.
//!
//! A tool's passes are read off its flags: bare ones such as `--cse`, and `--pass-pipeline`. A flag that is not known
//! to be a setting counts as a pass.

use std::fmt;
use std::time::Duration;

use loopcheck_transforms::Pipeline;

use crate::{Subject, Tool, ToolLimits};

/// The starts of flags that are no passes. Erasing a transform script only tidies up after the pass that ran it.
const SETTINGS: &[&str] = &[
    "mlir-",
    "allow-unregistered",
    "verify-",
    "split-input-file",
    "load-",
    "debug",
    "test-transform-dialect-erase-schedule",
    "transform-preload-library",
];

/// One pass with its options.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub struct PassStep {
    pub name: String,
    /// Each as it was written: `name` or `name=value`.
    pub options: Vec<String>,
    /// The ops that a `--pass-pipeline` nests it in, outermost first. Empty for a bare flag.
    pub anchors: Vec<String>,
}

/// Splits `text` at each separator that no bracket or quote encloses.
fn split(text: &str, is_separator: fn(char) -> bool) -> Vec<&str> {
    let (mut depth, mut quote) = (0usize, None);
    let is_outermost = |letter: char| {
        match letter {
            _ if quote == Some(letter) => quote = None,
            _ if quote.is_some() => {}
            '"' | '\'' => quote = Some(letter),
            '(' | '{' | '[' => depth += 1,
            ')' | '}' | ']' => depth = depth.saturating_sub(1),
            _ => return depth == 0 && is_separator(letter),
        }
        false
    };
    text.split(is_outermost).map(str::trim).filter(|part| !part.is_empty()).collect()
}

impl PassStep {
    fn new(name: &str, options: &str, anchors: &[String]) -> Self {
        let options = split(options, char::is_whitespace).into_iter().map(Into::into).collect();
        Self { name: name.trim().into(), options, anchors: anchors.to_vec() }
    }

    /// Reads MLIR's textual form of a pipeline.
    fn parse_all(pipeline: &str) -> Vec<Self> {
        let mut steps = Vec::new();
        let mut pending = vec![(pipeline, Vec::new())];
        while let Some((text, mut anchors)) = pending.pop() {
            match split(text, |letter| letter == ',')[..] {
                [one] => match one.find(['(', '{']).map(|at| one.split_at(at)) {
                    Some((anchor, rest)) if rest.starts_with('(') => {
                        anchors.push(anchor.trim().to_owned());
                        pending.push((rest[1..].strip_suffix(')').unwrap_or(&rest[1..]), anchors));
                    }
                    Some((name, rest)) => {
                        steps.push(Self::new(name, rest[1..].strip_suffix('}').unwrap_or(&rest[1..]), &anchors));
                    }
                    None => steps.push(Self::new(one, "", &anchors)),
                },
                ref several => pending.extend(several.iter().rev().map(|part| (*part, anchors.clone()))),
            }
        }
        steps
    }

    /// The flags that make a tool run `steps`.
    pub fn to_flags(steps: &[Self]) -> Vec<String> {
        if steps.iter().all(|step| step.anchors.is_empty()) {
            let flag = |step: &Self| match step.options.is_empty() {
                true => format!("--{}", step.name),
                false => format!("--{}={}", step.name, step.options.join(" ")),
            };
            return steps.iter().map(flag).collect();
        }
        let nested = |step: &Self| {
            step.anchors.iter().skip(1).rev().fold(step.to_string(), |inner, anchor| format!("{anchor}({inner})"))
        };
        let root = steps.iter().find_map(|step| step.anchors.first()).expect("some step has an anchor");
        vec![format!("--pass-pipeline={root}({})", steps.iter().map(nested).collect::<Vec<_>>().join(","))]
    }
}

/// Reads `name{a=1 b}`.
impl fmt::Display for PassStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        if self.options.is_empty() { Ok(()) } else { write!(f, "{{{}}}", self.options.join(" ")) }
    }
}

/// The passes that `flags` name; and the other flags, those before the first pass and those after it.
fn read(flags: &[String]) -> (Vec<PassStep>, [Vec<String>; 2]) {
    let (mut steps, mut settings) = (Vec::new(), [Vec::new(), Vec::new()]);
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        let text = flag.trim_start_matches('-');
        let (name, value) = text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
        let is_flag = flag.starts_with('-') && name.len() > 1;
        if flag.starts_with('-') && matches!(name, "pass-pipeline" | "p") {
            steps.extend(PassStep::parse_all(value.or_else(|| flags.next().map(String::as_str)).unwrap_or("")));
        } else if is_flag && !SETTINGS.iter().any(|start| name.starts_with(start)) {
            steps.push(PassStep::new(name, value.unwrap_or(""), &[]));
        } else {
            settings[usize::from(!steps.is_empty())].push(flag.clone());
        }
    }
    (steps, settings)
}

impl Tool {
    pub fn program(&self) -> &str {
        &self.program
    }

    pub fn flags(&self) -> &[String] {
        &self.flags
    }

    pub fn with_flags(&self, flags: Vec<String>) -> Self {
        Self { flags, ..self.clone() }
    }

    /// The same tool, under a time limit of at most `timeout`.
    pub fn hurried(&self, timeout: Duration) -> Self {
        Self { limits: ToolLimits { time: timeout.min(self.limits.time), ..self.limits }, ..self.clone() }
    }
}

impl Subject {
    pub fn steps(&self) -> Vec<PassStep> {
        match self {
            Self::BuiltIn(pipeline) => PassStep::parse_all(&pipeline.to_string()),
            Self::Tool(tool) => read(&tool.flags).0,
        }
    }

    /// The subject with `steps` in the place of its own. `None` if a built-in pass does not take those options.
    pub fn with_steps(&self, steps: &[PassStep]) -> Option<Self> {
        match self {
            Self::BuiltIn(_) => {
                let text = steps.iter().map(PassStep::to_string).collect::<Vec<_>>().join(",");
                Pipeline::parse(&text).ok().map(Self::BuiltIn)
            }
            Self::Tool(tool) => {
                let (_, [before, after]) = read(&tool.flags);
                Some(Self::Tool(tool.with_flags([before, PassStep::to_flags(steps), after].concat())))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passes_are_told_from_settings_and_written_back() {
        let flags = ["--allow-unregistered-dialect", "-cse", "--tile=sizes=2,3 separate", "--mlir-timing"];
        let (steps, settings) = read(&flags.map(String::from));
        assert_eq!(PassStep::to_flags(&steps), ["--cse", "--tile=sizes=2,3 separate"]);
        assert_eq!(steps[1].options, ["sizes=2,3", "separate"]);
        assert_eq!(settings, [[flags[0]], [flags[3]]]);
    }

    #[test]
    fn each_pass_of_a_pipeline_keeps_its_nesting() {
        let flags = ["--pass-pipeline", "builtin.module(func.func(a{x={1, 2} y='p q'}, b), c)"];
        let (steps, _) = read(&flags.map(String::from));
        assert_eq!(steps[0].options, ["x={1, 2}", "y='p q'"]);
        assert_eq!(PassStep::to_flags(&steps[1..]), ["--pass-pipeline=builtin.module(func.func(b),c)"]);
    }
}

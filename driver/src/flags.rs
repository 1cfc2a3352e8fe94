//! Tells the passes among a tool's flags from its settings, and writes passes back as flags.
//!
//! Passes are bare flags such as `--cse`, or the contents of `--pass-pipeline`. The tool's `--help` says which bare
//! flags are settings. One that it does not list counts as a pass, since a wrapper script may add passes of its own.

use loopcheck_ir::pipeline::{PassOption, PassSpec, parse_options, parse_pipeline, print_pipeline};

use crate::help::Vocabulary;
use crate::spelling::PASSES;

/// The pass that runs the transform script in a file.
pub const TRANSFORM_INTERPRETER: &str = "transform-interpreter";

/// This pass only removes a script after it has run, so it counts as a setting.
pub const ERASE_SCRIPT: &str = "test-transform-dialect-erase-schedule";

/// MLIR's and LLVM's settings that only change how a tool reads, prints or reports. A release build lacks some of them.
const PRESENTATION: &[&str] = &[
    "debug",
    "debug-only",
    "dump-pass-pipeline",
    "emit-bytecode",
    "emit-bytecode-version",
    "output-split-marker",
    "split-input-file",
    "stats",
    "stats-json",
    "time-passes",
    "verify-diagnostics",
    "verify-each",
    "verify-roundtrip",
];

/// The same in a tool that takes its passes as one list, beside those that start with `print-`.
const OTHER_PRESENTATION: &[&str] = &["parsing-diagnostics", "syntax-highlight", "t", "target"];

/// The settings that decide which ops a tool accepts. They stay when the tool is run without its passes.
pub(crate) const DIALECT_SETTINGS: &[&str] = &["allow-unregistered-dialect", "load-dialect-plugin", "irdl-file"];

const OTHER_SETTINGS: &[&str] = &["load-pass-plugin", "no-implicit-module", ERASE_SCRIPT, "transform-preload-library"];

/// These are passes in any tool that has them, which saves starting it to ask.
const COMMON_PASSES: &[&str] = &["canonicalize", "cse"];

pub(crate) fn is_presentation(name: &str, vocabulary: &dyn Vocabulary) -> bool {
    let is_other = OTHER_PRESENTATION.contains(&name) || name.starts_with("print-");
    PRESENTATION.contains(&name)
        || name.starts_with("mlir-") && !vocabulary.lists_pass(name)
        || is_other && vocabulary.spelling().lists_passes
}

pub(crate) fn is_pipeline(name: &str) -> bool {
    matches!(name, "pass-pipeline" | "p" | PASSES)
}

pub(crate) fn is_pass(name: &str, vocabulary: &dyn Vocabulary) -> bool {
    if name == "o" || DIALECT_SETTINGS.contains(&name) || OTHER_SETTINGS.contains(&name) {
        return false;
    }
    let is_listed = || COMMON_PASSES.contains(&name) || vocabulary.lists_pass(name);
    !name.is_empty() && !is_presentation(name, vocabulary) && (is_listed() || vocabulary.setting(name).is_none())
}

/// The flags without `-o FILE`, since the target is read from standard output. Where the tool is itself an argument, as
/// of `ssh`, the flags before it are left alone.
pub(crate) fn without_output(flags: Vec<String>) -> Vec<String> {
    let is_tool = |word: &String| !word.starts_with('-') && is_opt(word);
    let is_output = |word: &String| word.starts_with('-') && name_and_value(word).0 == "o";
    let tool = (0..flags.len()).find(|&at| is_tool(&flags[at]) && (at == 0 || !is_output(&flags[at - 1])));
    let mut words = flags.into_iter();
    let mut kept: Vec<_> = words.by_ref().take(tool.unwrap_or(0)).collect();
    while let Some(word) = words.next() {
        if !is_output(&word) {
            kept.push(word);
        } else if !word.contains('=') {
            words.next();
        }
    }
    kept
}

/// A tool's flags, taken apart.
#[derive(Default)]
pub(crate) struct SplitFlags {
    pub passes: Vec<PassSpec>,
    /// The settings before the first pass.
    pub before: Vec<String>,
    /// The other settings.
    pub after: Vec<String>,
}

/// A flag without its dashes, split at the first `=`.
pub(crate) fn name_and_value(flag: &str) -> (&str, Option<&str>) {
    let text = flag.trim_start_matches('-');
    text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)))
}

/// A value that we cannot read is kept as one option, so that the tool gets it back unchanged and gives its own error.
fn bare_pass(name: &str, value: &str) -> PassSpec {
    let options = parse_options(value).unwrap_or_else(|_| vec![PassOption::new(value, None)]);
    PassSpec { options, ..PassSpec::named(name) }
}

pub(crate) fn split(flags: &[String], vocabulary: &dyn Vocabulary) -> SplitFlags {
    let (mut split, mut flags) = (SplitFlags::default(), flags.iter());
    while let Some(flag) = flags.next() {
        let (name, value) = name_and_value(flag);
        if flag.starts_with('-') && is_pipeline(name) {
            let text = value.or_else(|| flags.next().map(String::as_str)).unwrap_or("");
            split.passes.extend(parse_pipeline(text).unwrap_or_else(|_| vec![bare_pass(name, text)]));
        } else if flag.starts_with('-') && is_pass(name, vocabulary) {
            split.passes.push(bare_pass(name, value.unwrap_or("")));
        } else if split.passes.is_empty() {
            split.before.push(flag.clone());
        } else {
            split.after.push(flag.clone());
        }
    }
    split
}

/// The flags that make a tool run `passes`.
pub(crate) fn of_passes(passes: &[PassSpec], vocabulary: &dyn Vocabulary) -> Vec<String> {
    if !passes.is_empty() && vocabulary.spelling().lists_passes {
        let bare: Vec<_> = passes.iter().map(|pass| PassSpec { anchors: Vec::new(), ..pass.clone() }).collect();
        return vec![format!("--{PASSES}={}", print_pipeline(&bare))];
    }
    if passes.iter().any(|pass| !pass.anchors.is_empty()) {
        return vec![format!("--pass-pipeline={}", print_pipeline(passes))];
    }
    let flag = |pass: &PassSpec| match pass.options.is_empty() {
        true => format!("--{}", pass.name),
        false => format!("--{}={}", pass.name, pass.options_text()),
    };
    passes.iter().map(flag).collect()
}

/// The words as one line for a shell. Findings store this line, so a word that needs no quotes must never get any.
pub fn shell_line<'w>(words: impl IntoIterator<Item = &'w str>) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_=./+:,".contains(letter);
    let quoted = |word: &'w str| match !word.is_empty() && word.chars().all(is_plain) {
        true => word.into(),
        false => shlex::try_quote(word).unwrap_or(word.into()),
    };
    words.into_iter().map(quoted).collect::<Vec<_>>().join(" ")
}

/// Whether `program` is called like `mlir-opt`, `my-opt-22` or `%my_opt`.
pub fn is_opt(program: &str) -> bool {
    let name = program.rsplit('/').next().unwrap_or(program).trim_end_matches(".exe");
    name.trim_end_matches(|letter: char| letter.is_ascii_digit() || "-}".contains(letter)).ends_with("opt")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::help::Help;

    fn split(flags: &[String]) -> SplitFlags {
        super::split(flags, &Help::default())
    }

    fn of_passes(passes: &[PassSpec]) -> Vec<String> {
        super::of_passes(passes, &Help::default())
    }

    #[test]
    fn a_tool_may_take_its_passes_as_one_list() {
        let help =
            "usage: o\n  -h, --help  Help\n  -p LIST, --passes LIST\n    One of: cse,for-\n    unroll\n  --zeal  Z\n";
        let help = Help::parse(help);
        assert_eq!(Vec::from_iter(help.passes.keys()), ["cse", "for-unroll"]);
        let split = super::split(&["--zeal", "-p", "cse,for-unroll{by=2}"].map(String::from), &help);
        assert_eq!(super::of_passes(&split.passes[1..], &help), ["--passes=for-unroll{by=2}"]);
        assert_eq!(split.before, ["--zeal"]);
    }

    #[test]
    fn the_help_decides_what_is_a_setting() {
        let help = Help::parse("  --target=<string>\n    Passes:\n      --debug-info\n  --zeal\n    --O1\n");
        let flags = ["--target=gfx942", "--debug-info", "--unlisted", "--zeal", "--O1"].map(String::from);
        assert_eq!(of_passes(&super::split(&flags, &help).passes), ["--debug-info", "--unlisted"]);
    }

    #[test]
    fn only_the_tool_loses_its_output_file() {
        let without = |line: &str| without_output(line.split(' ').map(String::from).collect()).join(" ");
        assert_eq!(without("-a -o out.opt -b --o=x"), "-a -b");
        assert_eq!(without("-o Port=1 host my-opt -o x -a"), "-o Port=1 host my-opt -a");
    }

    #[test]
    fn passes_are_told_from_settings_and_written_back() {
        let flags = ["--allow-unregistered-dialect", "-cse", "--tile=sizes=2,3 separate", "--mlir-timing"];
        let SplitFlags { passes, before, after } = split(&flags.map(String::from));
        assert_eq!(of_passes(&passes), ["--cse", "--tile=sizes=2,3 separate"]);
        assert_eq!(passes[1].options, [PassOption::new("sizes", Some("2,3")), PassOption::new("separate", None)]);
        assert_eq!([before, after], [[flags[0]], [flags[3]]]);
    }

    #[test]
    fn each_pass_of_a_pipeline_keeps_its_nesting() {
        let passes = split(&["--pass-pipeline", "builtin.module(func.func(a, b), c)"].map(String::from)).passes;
        assert_eq!(of_passes(&passes[1..]), ["--pass-pipeline=builtin.module(func.func(b),c)"]);
    }

    #[test]
    fn a_value_that_cannot_be_read_reaches_the_tool_unchanged() {
        for flag in ["--pass-pipeline=builtin.module(a{", "--sizes=2,3"] {
            assert_eq!(of_passes(&split(&[flag.into()]).passes), [flag]);
        }
    }
}

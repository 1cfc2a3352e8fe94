//! Tells the passes among a tool's flags from its settings, and writes passes back as flags.
//!
//! Passes are bare flags such as `--cse`, or the contents of `--pass-pipeline`. A flag that is not known to be a
//! setting counts as a pass.

use loopcheck_ir::pipeline::{PassOption, PassSpec, parse_options, parse_pipeline, print_pipeline};

/// The pass that runs the transform script in a file.
pub const TRANSFORM_INTERPRETER: &str = "transform-interpreter";

/// This pass only removes a script after it has run, so it counts as a setting.
pub const ERASE_SCRIPT: &str = "test-transform-dialect-erase-schedule";

/// A flag whose name starts with one of these is a setting.
const SETTINGS: &[&str] = &[
    "mlir-",
    "allow-unregistered",
    "verify-",
    "split-input-file",
    "load-",
    "debug",
    ERASE_SCRIPT,
    "transform-preload-library",
];

/// A flag or a pass option with one of these among the words of its name may load code, start a program or write a file.
const UNSAFE_WORDS: &[&str] = &[
    "load",
    "plugin",
    "plugins",
    "file",
    "filename",
    "dir",
    "output",
    "dump",
    "reproducer",
    "toolkit",
    "exec",
    "command",
    "linker",
    "path",
    "opts",
];

/// Passes that do one of those things whatever their options.
const UNSAFE_PASSES: &[&str] = &["snapshot-op-locations", "gpu-module-to-binary", "-actions-to"];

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

pub(crate) fn split(flags: &[String]) -> SplitFlags {
    let (mut split, mut flags) = (SplitFlags::default(), flags.iter());
    while let Some(flag) = flags.next() {
        let (name, value) = name_and_value(flag);
        if flag.starts_with('-') && matches!(name, "pass-pipeline" | "p") {
            let text = value.or_else(|| flags.next().map(String::as_str)).unwrap_or("");
            split.passes.extend(parse_pipeline(text).unwrap_or_else(|_| vec![bare_pass(name, text)]));
        } else if flag.starts_with('-') && name.len() > 1 && !SETTINGS.iter().any(|start| name.starts_with(start)) {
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
pub fn of_passes(passes: &[PassSpec]) -> Vec<String> {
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

/// The name in `flag` that could make the tool load code, start a program or write a file. A flag that comes from a
/// file, and not from the user, is refused if it has one.
pub fn unsafe_part(flag: &str) -> Option<&str> {
    let (name, rest) = flag.trim_start_matches('-').split_once('=').unwrap_or((flag.trim_start_matches('-'), ""));
    let has_word = |name: &str| name.split(['-', '_']).any(|word| UNSAFE_WORDS.contains(&word));
    // In the middle of a bare name, such a word is part of the name of a pass. At either end it marks a setting,
    // which would take the next flag as its value.
    let has_it_at_an_end = name.split('-').next().into_iter().chain(name.rsplit('-').next()).any(has_word);
    let is_setting = has_it_at_an_end || !rest.is_empty() && has_word(name);
    let is_name = |letter: char| letter.is_alphanumeric() || "-_".contains(letter);
    let mut options =
        rest.split_inclusive('=').filter_map(|part| part.strip_suffix('=')?.rsplit(|it| !is_name(it)).next());
    let pass = UNSAFE_PASSES.iter().copied().find(|pass| flag.contains(pass));
    is_setting.then_some(name).or(options.find(|option| has_word(option))).or(pass)
}

#[cfg(test)]
mod tests {
    use super::*;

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

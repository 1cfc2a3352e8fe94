//! Takes flags from the RUN lines of a lit test.
//!
//! Nothing in a file is executed. The program that a line names is only looked at, and a flag that would make the
//! user's tool load code, start a program or write a file never reaches it.

use std::path::Path;

use crate::flags::{is_opt, unsafe_part};

/// Flags that only change how the tool prints or reports, by the start of their names.
const PRESENTATION: &[&str] = &[
    "mlir-",
    "verify-",
    "split-input-file",
    "output-split-marker",
    "debug",
    "emit-bytecode",
    "dump-pass-pipeline",
    "stats",
    "time-",
];

/// Why the flags of a RUN line cannot be given to the user's tool. Each holds the word at fault.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum UnusableFlags {
    NoFlag(String),
    /// It could make the tool load code, start a program or write a file.
    Unsafe(String),
    /// It has a substitution that only lit knows.
    Substitution(String),
}

/// The text after each of `keys`, with continued lines joined.
fn directives<'k>(text: &str, keys: &[&'k str]) -> Vec<(&'k str, String)> {
    let (mut found, mut is_continued): (Vec<(&str, String)>, _) = (Vec::new(), false);
    for comment in text.lines().filter_map(|line| line.trim_start().strip_prefix("//")) {
        let Some((key, rest)) =
            keys.iter().find_map(|&key| Some((key, comment.trim_start().strip_prefix(key)?.trim())))
        else {
            continue;
        };
        let piece = rest.strip_suffix('\\');
        match found.last_mut().filter(|_| is_continued) {
            Some((_, open)) => open.extend([" ", piece.unwrap_or(rest)]),
            None => found.push((key, piece.unwrap_or(rest).into())),
        }
        is_continued = piece.is_some();
    }
    found
}

/// The commands of the RUN lines, with what DEFINE and REDEFINE give put in.
fn commands(text: &str) -> Vec<String> {
    /// Definitions that refer to each other can double the text at each step.
    const MAX_BYTES: usize = 1 << 16;
    let (mut definitions, mut commands): (Vec<(String, String)>, _) = (Vec::new(), Vec::new());
    for (key, body) in directives(text, &["RUN:", "DEFINE:", "REDEFINE:"]) {
        if key == "RUN:" {
            let substitute = |line: String, (name, value): &(String, String)| {
                let is_bounded = line.len() + line.matches(name).count() * value.len() < MAX_BYTES;
                if is_bounded { line.replace(name, value) } else { line }
            };
            commands.push(definitions.iter().rev().fold(body, substitute));
        } else if let Some((name, value)) = body.split_once('=').filter(|(name, _)| name.starts_with("%{")) {
            match definitions.iter_mut().find(|(known, _)| known == name.trim()) {
                Some((_, known)) => *known = value.trim().into(),
                None => definitions.push((name.trim().into(), value.trim().into())),
            }
        }
    }
    commands
}

/// The words of each simple command in a line of shell.
fn simple_commands(line: &str) -> Vec<Vec<String>> {
    let mut quote = None;
    let mut previous = ' ';
    let separates = |letter: char| {
        let follows_redirection = std::mem::replace(&mut previous, letter) == '>';
        match letter {
            _ if quote == Some(letter) => quote = None,
            _ if quote.is_some() => {}
            '"' | '\'' => quote = Some(letter),
            _ => return "|;&".contains(letter) && !follows_redirection,
        }
        false
    };
    line.split(separates).filter_map(shlex::split).collect()
}

/// The flags in `words`, which follow the name of the tool.
fn flags(words: &[String], folder: &str) -> Result<Vec<String>, UnusableFlags> {
    let mut flags: Vec<String> = Vec::new();
    let mut words = words.iter().map(String::as_str).peekable();
    while let Some(word) = words.next() {
        let is_value = |next: &&str| !next.starts_with(['-', '<', '>']) && !next.starts_with("2>") && *next != "%s";
        match word {
            "<" | ">" | ">>" | "2>" | "-o" | "--o" => drop(words.next()),
            _ if word.starts_with("-o=") || word.starts_with("--o=") || word == "-" || word == "--" => {}
            _ if word.starts_with('-') && !word.contains('=') => {
                flags.push(words.next_if(is_value).map_or(word.into(), |value| format!("{word}={value}")));
            }
            _ if word.starts_with('-') => flags.push(word.into()),
            _ if is_value(&word) => return Err(UnusableFlags::NoFlag(word.into())),
            _ => {}
        }
    }
    flags.retain(|flag| !PRESENTATION.iter().any(|start| flag.trim_start_matches('-').starts_with(start)));
    for flag in &mut flags {
        if let Some(name) = unsafe_part(flag) {
            return Err(UnusableFlags::Unsafe(name.into()));
        }
        if flag.replace("%S", "").replace("%p", "").contains('%') {
            return Err(UnusableFlags::Substitution(flag.clone()));
        }
        *flag = flag.replace("%p", "%S").replace("%S", folder);
    }
    Ok(flags)
}

/// For each different command that gives the file to an `*-opt` tool: its flags, or why they cannot be used. Later
/// stages of a shell pipeline are left out, and so is a command that is expected to fail.
pub fn flag_sets(text: &str, file: &Path) -> Vec<Result<Vec<String>, UnusableFlags>> {
    let folder = file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new(".")).to_string_lossy();
    let mut sets = Vec::new();
    for words in commands(text).iter().flat_map(|line| simple_commands(line)) {
        let Some((program, rest)) = words.split_first() else { continue };
        if is_opt(program) && rest.iter().any(|word| word == "%s" || word == "<%s") {
            let set = flags(rest, &folder);
            sets.extend((!sets.contains(&set)).then_some(set));
        }
    }
    sets
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<String> {
        let sets = flag_sets(text, Path::new("test/a.mlir"));
        sets.into_iter().map(|set| set.unwrap().join(" | ")).collect()
    }

    #[test]
    fn flags_come_from_the_command_that_reads_the_file() {
        for (text, expected) in [
            ("// RUN: mlir-opt %s -cse -split-input-file | FileCheck %s --check-prefix=A", &["-cse"][..]),
            ("// RUN: my-opt -a=\"x=1 y=2\" \\\n// RUN:  -b %s -o %t 2>&1 && rm -r ~", &["-a=x=1 y=2 | -b"]),
            ("//RUN: mlir-opt-22 < %s -p 'builtin.module(a{b|c})'|mlir-opt -d", &["-p=builtin.module(a{b|c})"]),
            (
                "// RUN: mlir-opt %s -a --mlir-print-debuginfo\n// RUN: mlir-opt -a %s > %t\n// RUN: mlir-opt %s -b",
                &["-a", "-b"],
            ),
            (
                "// DEFINE: %{n} = 2\n// DEFINE: %{go} = mlir-opt %s -a=%{n}\n// RUN: %{go}\n// REDEFINE: %{n} = 3\n// RUN: %{go}",
                &["-a=2", "-a=3"],
            ),
            ("// RUN: mlir-opt %s -a=transform-library-paths=%p/b.mlir", &["-a=transform-library-paths=test/b.mlir"]),
            ("// RUN: not mlir-opt %s -a\n// RUN: mlir-translate %s -b\n// CHECK: RUN: mlir-opt %s -c", &[]),
        ] {
            assert_eq!(read(text), expected, "{text}");
        }
    }

    #[test]
    fn an_unsafe_flag_is_refused() {
        for flags in [
            "--load-pass-plugin=./x.so",
            "-load x.so",
            "--load-pass-plugin -x/y.so",
            "-load-dialect-plugin x.so",
            "@more-flags",
            "-cse @more-flags=1 @yet-more",
            "--run-reproducer",
            "--log-actions-to=x",
            "--info-output-file=x",
            "-snapshot-op-locations",
            "-p 'builtin.module(gpu-module-to-binary{toolkit=x})'",
            "-a='b=1 dump-file=x'",
            "-a=%t",
        ] {
            assert!(flag_sets(&format!("// RUN: mlir-opt %s {flags}"), Path::new("a.mlir"))[0].is_err(), "{flags}");
        }
    }
}

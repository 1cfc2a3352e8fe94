//! Recognises flags that could make a tool load code, start a program or write a file.
//!
//! A flag that comes from a file, and not from the user, is refused if it is one of these. They are told by the words in
//! their names, and by what the tool's `--help` says of them.

use crate::flags::{is_pipeline, name_and_value};
use crate::help::{Takes, Vocabulary};

/// A name with one of these words is unsafe, unless it is that of a pass or of an option that takes a number.
const ACTIONS: &[&str] = &["plugin", "plugins", "file", "filename", "dump", "reproducer", "exec"];

/// These words are as unsafe, except in an option that takes no value. Then they mean an op or a part of one.
const PLACES: &[&str] = &["load", "dir", "output", "toolkit", "command", "linker", "path", "opts"];

/// These are unsafe whatever their options.
const ALWAYS: &[&str] = &["snapshot-op-locations", "gpu-module-to-binary", "-actions-to"];

fn has_word(name: &str, lists: &[&[&str]]) -> bool {
    name.split(['-', '_']).any(|word| lists.iter().any(|list| list.contains(&word)))
}

fn is_unsafe_setting(name: &str, has_value: bool, vocabulary: &dyn Vocabulary) -> bool {
    let has_any = |name: &str| has_word(name, &[ACTIONS, PLACES]);
    // In the middle of an unlisted bare name, such a word is part of the name of a pass. At either end it marks a
    // setting, which would take the next flag as its value.
    let has_it_at_an_end = name.split('-').next().into_iter().chain(name.rsplit('-').next()).any(has_any);
    match vocabulary.setting(name) {
        Some(Takes::Path) => true,
        Some(Takes::Number) => false,
        Some(Takes::Nothing) => has_word(name, &[ACTIONS]),
        Some(Takes::Text) => has_any(name),
        None => has_it_at_an_end || has_value && has_any(name),
    }
}

fn is_unsafe_option(name: &str, vocabulary: &dyn Vocabulary) -> bool {
    match vocabulary.help().options.get(name) {
        Some(Takes::Path) => true,
        Some(Takes::Number) => false,
        Some(Takes::Nothing) => has_word(name, &[ACTIONS]),
        Some(Takes::Text) | None => has_word(name, &[ACTIONS, PLACES]),
    }
}

/// The name in `flag` that makes it unsafe.
pub(crate) fn unsafe_part<'f>(flag: &'f str, vocabulary: &dyn Vocabulary) -> Option<&'f str> {
    let (name, value) = name_and_value(flag);
    let value = value.unwrap_or_default();
    let is_pass = is_pipeline(name) || vocabulary.lists_pass(name);
    let setting = (!is_pass && is_unsafe_setting(name, !value.is_empty(), vocabulary)).then_some(name);
    // An option may hold a pipeline of its own, so every name before a `=` is looked at.
    let is_name = |letter: char| letter.is_alphanumeric() || "-_".contains(letter);
    let before_signs = value.split_inclusive('=').filter_map(|part| part.strip_suffix('='));
    let mut options = before_signs.filter_map(|part| part.trim_end().rsplit(|it| !is_name(it)).next());
    let option = options.find(|option| is_unsafe_option(option, vocabulary));
    setting.or(option).or(ALWAYS.iter().copied().find(|pass| flag.contains(pass)))
}

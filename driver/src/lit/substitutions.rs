//! Expands `%if`, and the names that `DEFINE` and `REDEFINE` give, in the text of a RUN line.

use super::{Features, Malformed};

/// Definitions that refer to each other can double the text at each step.
const MAX_BYTES: usize = 1 << 16;

/// Stands for `%%` until all substitutions are made. No argument of a program can hold this character.
pub(super) const PERCENT: &str = "\0";

/// The other spellings of the file and of its folder.
const SPELLINGS: [(&str, &str); 9] = [
    ("%/s", "%s"),
    ("%{s:real}", "%s"),
    ("%{/s:real}", "%s"),
    ("%p", "%S"),
    ("%/p", "%S"),
    ("%/S", "%S"),
    ("%{S:real}", "%S"),
    ("%{/S:real}", "%S"),
    ("%{fs-sep}", "/"),
];

#[derive(Default)]
pub(super) struct Definitions(Vec<(String, String)>);

impl Definitions {
    /// Takes the text of a `DEFINE` or a `REDEFINE`. The latter may name a substitution of lit's configuration.
    pub fn add(&mut self, text: &str) -> Result<(), Malformed> {
        let (name, value) = text.split_once('=').ok_or(Malformed::Definition)?;
        let (name, value) = (name.trim(), value.trim().replace("%%", PERCENT));
        if !name.starts_with("%{") || !name.ends_with('}') {
            return Err(Malformed::Definition);
        }
        match self.0.iter_mut().find(|(known, _)| known == name) {
            Some((_, known)) => *known = value,
            None => self.0.push((name.into(), value)),
        }
        Ok(())
    }

    /// `command`, in which the file is `%s` and its folder is `%S`.
    pub fn expand(&self, command: &str, features: &Features) -> Result<String, Malformed> {
        let mut command = take_branches(&command.replace("%%", PERCENT), features)?;
        // The latest definition goes first, so that it may use the earlier ones.
        for (name, value) in self.0.iter().rev() {
            if command.len() + command.matches(name).count() * value.len() > MAX_BYTES {
                return Err(Malformed::TooLong);
            }
            command = command.replace(name, value);
        }
        Ok(SPELLINGS.iter().fold(take_branches(&command, features)?, |text, (from, to)| replace_whole(&text, from, to)))
    }
}

/// Replaces `name`, except where it starts a longer one, as `%p` starts `%python`.
fn replace_whole(text: &str, name: &str, value: &str) -> String {
    let mut parts = text.split(name);
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| {
        let goes_on = !name.ends_with('}') && part.starts_with(char::is_alphanumeric);
        text + if goes_on { name } else { value } + part
    })
}

/// Replaces each `%if CONDITION %{ A %} %else %{ B %}` by the branch that is taken.
fn take_branches(mut rest: &str, features: &Features) -> Result<String, Malformed> {
    struct Branch {
        holds: bool,
        is_else: bool,
        /// The length of the text before the branch.
        start: usize,
    }
    let (mut text, mut open) = (String::new(), Vec::<Branch>::new());
    while let Some(at) = rest.find('%') {
        text += &rest[..at];
        rest = &rest[at..];
        if let Some(after) = rest.strip_prefix("%if ") {
            let (condition, after) = after.split_once("%{").ok_or(Malformed::If)?;
            let holds = features.satisfy(condition).ok_or(Malformed::Condition)?;
            open.push(Branch { holds, is_else: false, start: text.len() });
            rest = after;
        } else if let Some(after) = rest.strip_prefix("%}")
            && let Some(branch) = open.pop()
        {
            if !branch.holds {
                text.truncate(branch.start);
            }
            rest = after;
            if let Some(after) = rest.trim_start().strip_prefix("%else").filter(|_| !branch.is_else) {
                rest = after.trim_start().strip_prefix("%{").ok_or(Malformed::If)?;
                open.push(Branch { holds: !branch.holds, is_else: true, start: text.len() });
            }
        } else {
            text.push('%');
            rest = &rest[1..];
        }
    }
    if open.is_empty() { Ok(text + rest) } else { Err(Malformed::If) }
}

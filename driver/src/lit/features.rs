//! Evaluates the conditions of `REQUIRES`, `UNSUPPORTED`, `XFAIL` and `%if`.
//!
//! lit takes its features from a configuration written in Python, which we do not run. So only those of the host, those
//! of the tool and those that the user names are present.

use std::env::consts::{ARCH, OS};

use regex_lite::Regex;

use crate::Tool;

/// Parentheses and `!` may nest this deep.
const MAX_DEPTH: usize = 100;

#[derive(Clone, Debug)]
pub struct Features(Vec<String>);

impl Features {
    pub fn new(tool: &Tool, named: &[String]) -> Self {
        let mut features = Self::of_host();
        features.0.extend(tool.has_assertions().then(|| "asserts".into()));
        features.0.extend_from_slice(named);
        features
    }

    pub(super) fn of_host() -> Self {
        let (system, rest_of_triple) = match OS {
            "macos" => ("darwin", "apple-darwin".into()),
            "windows" => (OS, "pc-windows-msvc".into()),
            "linux" => (OS, "unknown-linux-gnu".into()),
            _ => (OS, format!("unknown-{OS}")),
        };
        let mut features = vec!["true".into(), format!("system-{system}"), format!("target={ARCH}-{rest_of_triple}")];
        features.extend(cfg!(unix).then(|| "shell".into()));
        Self(features)
    }

    /// `None` if `condition` is malformed.
    pub(super) fn satisfy(&self, condition: &str) -> Option<bool> {
        let mut reader = Reader { features: self, rest: condition };
        reader.any(0).filter(|_| reader.rest.trim().is_empty())
    }
}

struct Reader<'a> {
    features: &'a Features,
    rest: &'a str,
}

impl Reader<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn any(&mut self, depth: usize) -> Option<bool> {
        let mut holds = self.all(depth)?;
        while self.eat("||") {
            holds |= self.all(depth)?;
        }
        Some(holds)
    }

    fn all(&mut self, depth: usize) -> Option<bool> {
        let mut holds = self.operand(depth)?;
        while self.eat("&&") {
            holds &= self.operand(depth)?;
        }
        Some(holds)
    }

    fn operand(&mut self, depth: usize) -> Option<bool> {
        if depth > MAX_DEPTH {
            None
        } else if self.eat("!") {
            self.operand(depth + 1).map(|holds| !holds)
        } else if self.eat("(") {
            self.any(depth + 1).filter(|_| self.eat(")"))
        } else {
            self.feature()
        }
    }

    /// Reads a name, in which `{{` and `}}` enclose regular expressions.
    fn feature(&mut self) -> Option<bool> {
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-+=._".contains(letter);
        let (mut pattern, mut rest) = (String::new(), self.rest.trim_start());
        loop {
            let (plain, after) = rest.split_at(rest.find(|letter| !is_plain(letter)).unwrap_or(rest.len()));
            pattern += &regex_lite::escape(plain);
            let Some(inside) = after.strip_prefix("{{") else {
                self.rest = after;
                break;
            };
            let (expression, after) = inside.split_once("}}")?;
            pattern += &format!("(?:{expression})");
            rest = after;
        }
        let name = Regex::new(&format!("^{pattern}$")).ok().filter(|_| !pattern.is_empty())?;
        Some(self.features.0.iter().any(|feature| name.is_match(feature)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conditions_have_the_usual_precedence_and_match_whole_names() {
        let features = Features(["true", "a", "target=x86_64-linux"].map(String::from).into());
        for (condition, expected) in [
            ("a || b && c", Some(true)),
            ("(a || b) && c", Some(false)),
            ("!b && !!true", Some(true)),
            ("target={{.*}}-linux", Some(true)),
            ("target={{x86|arm}}", Some(false)),
            ("a b", None),
            ("(a", None),
            ("", None),
            ("{{(}}", None),
            (&"(".repeat(100_000), None),
        ] {
            assert_eq!(features.satisfy(condition), expected, "{condition:.20}");
        }
    }
}

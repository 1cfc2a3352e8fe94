//! MLIR's textual form of a pass pipeline: `builtin.module(func.func(a{x=1 y=2,3}), b)`.
//!
//! Only the syntax is known here. Whether a pass or an option exists is up to whoever runs the pipeline.

use std::fmt;

/// One pass of a pipeline.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub struct PassSpec {
    pub name: String,
    pub options: Vec<PassOption>,
    /// The ops that the pipeline nests the pass in, outermost first.
    pub anchors: Vec<String>,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct PassOption {
    pub name: String,
    /// The text after `=`, with any quotes or braces around it. `None` for a bare name.
    pub value: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Expected {
    PassName,
    OptionOrClosingBrace,
    Character(char),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct SyntaxError {
    pub expected: Expected,
    /// Counted in characters, from 1.
    pub column: usize,
}

impl PassSpec {
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Whether it converts the ops of functions to SPIR-V, with an `index` of 32 bits. Kernels show their width themselves.
    pub fn narrows_index_for_spirv(&self) -> bool {
        let is_wide = |option: &PassOption| {
            option.name == "use-64bit-index" && !matches!(option.value.as_deref(), Some("false" | "0"))
        };
        self.name.ends_with("-to-spirv") && self.name != "convert-gpu-to-spirv" && !self.options.iter().any(is_wide)
    }

    /// Upstream registers the passes that exist only for its own tests under the prefix `test-`.
    pub fn is_test_pass(&self) -> bool {
        self.name.starts_with("test-")
    }

    /// The options as they stand between the braces of a pipeline, or after the `=` of a flag.
    pub fn options_text(&self) -> String {
        self.options.iter().map(PassOption::to_string).collect::<Vec<_>>().join(" ")
    }
}

impl PassOption {
    pub fn new(name: &str, value: Option<&str>) -> Self {
        Self { name: name.into(), value: value.map(Into::into) }
    }

    /// An option whose value may hold spaces. To give a list such a value, repeat the option.
    pub fn quoted(name: &str, value: &str) -> Self {
        Self::new(name, Some(&format!("\"{value}\"")))
    }

    /// The value without the braces that MLIR prints around a list, or the quotes that it accepts around anything.
    pub fn unquoted_value(&self) -> Option<&str> {
        let value = self.value.as_deref()?;
        let inside = |(open, close)| value.strip_prefix(open)?.strip_suffix(close);
        Some([('{', '}'), ('"', '"'), ('\'', '\'')].into_iter().find_map(inside).unwrap_or(value))
    }
}

/// The passes of a pipeline, in the order in which they run.
pub fn parse_pipeline(text: &str) -> Result<Vec<PassSpec>, SyntaxError> {
    let mut cursor = Cursor { text, rest: text };
    let (mut passes, mut anchors) = (Vec::new(), Vec::<String>::new());
    while !cursor.at_end() {
        let name = cursor.word();
        if name.is_empty() {
            return Err(cursor.error(Expected::PassName));
        } else if cursor.eat('(') {
            anchors.push(name.into());
            if !cursor.rest.trim_start().starts_with(')') {
                continue;
            }
        } else {
            let options = if cursor.eat('{') { cursor.options(|cursor| cursor.eat('}'))? } else { Vec::new() };
            passes.push(PassSpec { name: name.into(), options, anchors: anchors.clone() });
        }
        while !anchors.is_empty() && cursor.eat(')') {
            anchors.pop();
        }
        if cursor.at_end() {
            break;
        } else if !cursor.eat(',') {
            return Err(cursor.error(Expected::Character(',')));
        } else if cursor.at_end() {
            return Err(cursor.error(Expected::PassName));
        }
    }
    if anchors.is_empty() { Ok(passes) } else { Err(cursor.error(Expected::Character(')'))) }
}

/// Reads what follows the `=` of a flag such as `--affine-loop-tile=tile-size=4 separate`.
pub fn parse_options(text: &str) -> Result<Vec<PassOption>, SyntaxError> {
    Cursor { text, rest: text }.options(|cursor| cursor.at_end())
}

/// The text of a pipeline. The outermost anchor is written once, around all the passes.
pub fn print_pipeline(passes: &[PassSpec]) -> String {
    let nested = |pass: &PassSpec| {
        pass.anchors.iter().skip(1).rev().fold(pass.to_string(), |inner, anchor| format!("{anchor}({inner})"))
    };
    let list = passes.iter().map(nested).collect::<Vec<_>>().join(",");
    match passes.iter().find_map(|pass| pass.anchors.first()) {
        Some(root) => format!("{root}({list})"),
        None => list,
    }
}

struct Cursor<'t> {
    text: &'t str,
    rest: &'t str,
}

impl<'t> Cursor<'t> {
    fn at_end(&self) -> bool {
        self.rest.trim_start().is_empty()
    }

    fn eat(&mut self, token: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn take_until(&mut self, stop: impl FnMut(char) -> bool) -> &'t str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(stop).unwrap_or(self.rest.len()));
        taken
    }

    fn word(&mut self) -> &'t str {
        self.rest = self.rest.trim_start();
        self.take_until(|next| next.is_whitespace() || "{}(),=".contains(next))
    }

    fn error(&self, expected: Expected) -> SyntaxError {
        SyntaxError { expected, column: self.text[..self.text.len() - self.rest.len()].chars().count() + 1 }
    }

    fn options(&mut self, ends: fn(&mut Self) -> bool) -> Result<Vec<PassOption>, SyntaxError> {
        let mut options = Vec::new();
        while !ends(self) {
            let name = self.word();
            if name.is_empty() {
                return Err(self.error(Expected::OptionOrClosingBrace));
            }
            let value = if self.eat('=') { Some(self.value()?) } else { None };
            options.push(PassOption::new(name, value));
        }
        Ok(options)
    }

    /// A value ends at the first space or `}` that no bracket or quote encloses.
    fn value(&mut self) -> Result<&'t str, SyntaxError> {
        // MLIR prints an empty value as `name= next=1`, so a word after a space is the next option.
        if !self.rest.trim_start().starts_with(char::is_alphabetic) {
            self.rest = self.rest.trim_start();
        }
        let mut closers = Vec::new();
        let value = self.take_until(|next| {
            match (next, closers.last()) {
                (_, Some(&closer)) if next == closer => drop(closers.pop()),
                (_, Some('"' | '\'')) => {}
                ('"' | '\'', _) => closers.push(next),
                ('(', _) => closers.push(')'),
                ('[', _) => closers.push(']'),
                ('{', _) => closers.push('}'),
                _ => return closers.is_empty() && (next.is_whitespace() || next == '}'),
            }
            false
        });
        closers.last().map_or(Ok(value), |&closer| Err(self.error(Expected::Character(closer))))
    }
}

/// Writes `name` or `name=value`.
impl fmt::Display for PassOption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.value.iter().try_for_each(|value| write!(f, "={value}"))
    }
}

/// Writes `name{a=1 b}`, without the anchors.
impl fmt::Display for PassSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        if self.options.is_empty() { Ok(()) } else { write!(f, "{{{}}}", self.options_text()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pass_keeps_its_anchors_and_its_options_as_written() {
        let passes = parse_pipeline("builtin.module(func.func(a{x={1, 2} y='p }' z= w}, b), gpu.module(), c)").unwrap();
        let values: Vec<_> = passes[0].options.iter().map(PassOption::unquoted_value).collect();
        assert_eq!(values, [Some("1, 2"), Some("p }"), Some(""), None]);
        assert_eq!(print_pipeline(&passes), "builtin.module(func.func(a{x={1, 2} y='p }' z= w}),func.func(b),c)");
    }

    #[test]
    fn an_error_names_its_column() {
        for (text, expected, column) in [
            ("a b", Expected::Character(','), 3),
            ("a,", Expected::PassName, 3),
            ("f(a", Expected::Character(')'), 4),
            ("a{x=1", Expected::OptionOrClosingBrace, 6),
            ("a{x='1}", Expected::Character('\''), 8),
        ] {
            assert_eq!(parse_pipeline(text), Err(SyntaxError { expected, column }), "{text}");
        }
    }
}

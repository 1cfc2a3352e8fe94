//! The parser's token-level methods.
//!
//! There is no separate token stream: each method reads the bytes at the cursor. Blanks and comments are skipped after
//! each token, so the cursor is always at the start of the next one.

use std::borrow::Cow;
use std::fmt::Display;

use super::parser::{Cursor, Parsed, Parser};
use crate::{Diagnostic, Location};

/// The limit on the dimensions of a shape and on the inputs of a map. Some checks take quadratic time in these.
const MAX_RANK: usize = 1024;
/// How many bytes the aliases in one attribute or type may stand for.
const MAX_EXPANSION: usize = 64 << 20;

#[inline]
pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$')
}

impl<'t> Parser<'t> {
    /// The byte at an offset in the text; 0 past its end.
    #[inline]
    pub(super) fn byte(&self, position: usize) -> u8 {
        self.text.as_bytes().get(position).copied().unwrap_or(0)
    }

    #[inline]
    pub fn peek(&self) -> u8 {
        self.byte(self.cursor.position)
    }

    #[inline]
    pub(super) fn rest(&self) -> &'t [u8] {
        &self.text.as_bytes()[self.cursor.position..]
    }

    /// Consumes `length` bytes, which must not hold a newline, and then any blanks and comments.
    #[inline]
    pub(super) fn advance(&mut self, length: usize) {
        let mut position = self.cursor.position + length;
        self.cursor.end = position;
        loop {
            match self.byte(position) {
                b' ' | b'\t' | b'\r' => position += 1,
                b'\n' => {
                    position += 1;
                    self.cursor.line += 1;
                    self.cursor.line_start = position;
                }
                b'/' if self.byte(position + 1) == b'/' => {
                    position = self.text[position..].find('\n').map_or(self.text.len(), |end| position + end);
                }
                _ => break,
            }
        }
        self.cursor.position = position;
    }

    #[inline]
    pub(super) fn take(&mut self, length: usize) -> &'t str {
        let token = &self.text[self.cursor.position..][..length];
        self.advance(length);
        token
    }

    /// The end of the run of bytes from `from` that pass `test`.
    #[inline]
    pub(super) fn scan(&self, from: usize, test: impl Fn(u8) -> bool) -> usize {
        from + self.text.as_bytes().get(from..).map_or(0, |rest| rest.iter().take_while(|&&byte| test(byte)).count())
    }

    /// Whether this punctuation or whole keyword comes next.
    #[inline]
    pub fn at(&self, token: &str) -> bool {
        let bytes = token.as_bytes();
        self.peek() == bytes[0]
            && (bytes.len() == 1 || self.rest().starts_with(bytes))
            && !(bytes[0].is_ascii_alphabetic() && is_word_byte(self.byte(self.cursor.position + bytes.len())))
    }

    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.at(token);
        if found {
            self.advance(token.len());
        }
        found
    }

    #[inline]
    pub fn expect(&mut self, token: &str) -> Parsed {
        if self.eat(token) { Ok(()) } else { self.expected(format_args!("`{token}`")) }
    }

    /// Whether a new line starts here with the results of an op, as in `%a, %b:2 =`. Without this test, a
    /// `vector.print` with no operand would take `%a` for one.
    pub fn at_results(&self) -> bool {
        let end = || self.scan(self.cursor.position, |byte| is_word_byte(byte) || b"%-:, ".contains(&byte));
        self.cursor.line_start > self.cursor.end && self.byte(end()) == b'='
    }

    /// Expects each of the space-separated `tokens` in turn.
    pub fn expect_all(&mut self, tokens: &str) -> Parsed {
        tokens.split(' ').try_for_each(|token| self.expect(token))
    }

    /// The bare identifier that comes next; empty if there is none.
    #[inline]
    pub fn peek_word(&self) -> &'t str {
        if !(self.peek().is_ascii_alphabetic() || self.peek() == b'_') {
            return "";
        }
        &self.text[self.cursor.position..self.scan(self.cursor.position, is_word_byte)]
    }

    pub fn word(&mut self) -> Parsed<&'t str> {
        match self.peek_word().len() {
            0 => self.expected("a name"),
            length => Ok(self.take(length)),
        }
    }

    /// The length of the `%name`, `^name`, `#name` or `!name` that comes next.
    #[inline]
    pub(super) fn sigil_length(&self) -> usize {
        let start = self.cursor.position + 1;
        let end = match self.byte(start) {
            b'0'..=b'9' => self.scan(start, |byte| byte.is_ascii_digit()),
            _ => self.scan(start, |byte| is_word_byte(byte) || byte == b'-'),
        };
        end - self.cursor.position
    }

    /// A name that starts with `sigil`, which it includes.
    #[inline]
    pub(super) fn sigil_name(&mut self, sigil: u8, what: &str) -> Parsed<&'t str> {
        match self.sigil_length() {
            length @ 2.. if self.peek() == sigil => Ok(self.take(length)),
            _ => self.expected(what),
        }
    }

    /// The length of the string literal that comes next, with its quotes.
    fn string_length(&self) -> Parsed<usize> {
        let (rest, mut length) = (self.rest(), 1);
        loop {
            match rest.get(length) {
                Some(b'"') => return Ok(length + 1),
                Some(b'\\') if rest.get(length + 1) != Some(&b'\n') => length += 2,
                None | Some(b'\n') => return self.fail("this string does not end"),
                _ => length += 1,
            }
        }
    }

    /// The bytes of a string literal.
    pub(super) fn string_bytes(&mut self) -> Parsed<Cow<'t, [u8]>> {
        if self.peek() != b'"' {
            return self.expected("a string");
        }
        let length = self.string_length()?;
        let mut rest = &self.rest()[1..length - 1];
        let mut bytes = Cow::Borrowed(rest);
        if rest.contains(&b'\\') {
            let mut unescaped = Vec::new();
            while !rest.is_empty() {
                let (byte, used) = match *rest {
                    [b'\\', b'n', ..] => (b'\n', 2),
                    [b'\\', b't', ..] => (b'\t', 2),
                    [b'\\', quoted @ (b'"' | b'\\'), ..] => (quoted, 2),
                    [b'\\', ..] => match rest.get(1..3).and_then(hex_byte) {
                        Some(byte) => (byte, 3),
                        None => return self.fail("unknown escape in this string"),
                    },
                    _ => (rest[0], 1),
                };
                unescaped.push(byte);
                rest = &rest[used..];
            }
            bytes = Cow::Owned(unescaped);
        }
        self.advance(length);
        Ok(bytes)
    }

    pub fn string(&mut self) -> Parsed<Cow<'t, str>> {
        let start = self.cursor.position;
        match self.string_bytes()? {
            Cow::Borrowed(bytes) => Ok(Cow::Borrowed(&self.text[start + 1..][..bytes.len()])),
            Cow::Owned(bytes) => String::from_utf8(bytes).map(Cow::Owned).or_else(|_| self.fail_at(start, "not UTF-8")),
        }
    }

    /// Parses a comma-separated list, up to and including `close`.
    #[inline]
    pub fn list_until(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        if self.eat(close) {
            return Ok(());
        }
        self.commas(&mut item)?;
        self.expect(close)
    }

    /// Parses a comma-separated list of at least one item.
    #[inline]
    pub fn commas(&mut self, mut item: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        loop {
            item(self)?;
            if !self.eat(",") {
                return Ok(());
            }
        }
    }

    /// Copies one token, or one bracketed group with its contents, to `out`. Aliases are expanded and comments are
    /// dropped. If `code` is set, line breaks are kept and angle brackets need not be balanced.
    pub(super) fn copy_group(&mut self, out: &mut String, code: bool) -> Parsed {
        let (start, mut depth) = (self.cursor.position, 0usize);
        loop {
            let line = self.cursor.line;
            let length = match self.peek() {
                0 => return self.fail_at(start, "this bracket is not closed"),
                b'"' => self.string_length()?,
                b'-' if self.at("->") => 2,
                b'>' if self.at(">=") && depth > 1 => 2,
                b'<' if self.at("<=") => 2,
                b'<' | b'>' if code => 1,
                b'(' | b'[' | b'{' | b'<' => {
                    depth += 1;
                    1
                }
                b')' | b']' | b'}' | b'>' if depth == 0 => return self.fail("this bracket closes nothing"),
                b')' | b']' | b'}' | b'>' => {
                    depth -= 1;
                    1
                }
                b'#' | b'!' | b'%' => self.sigil_length(),
                _ => (self.scan(self.cursor.position, |byte| is_word_byte(byte) || byte > 127) - self.cursor.position)
                    .max(1),
            };
            let token = self.take(length);
            match self.alias(token)? {
                Some(value) => super::display::write_attr(out, &value),
                None => out.push_str(token),
            }
            if depth == 0 {
                return Ok(());
            }
            if code && self.cursor.line > line {
                out.extend(["\n", &self.text[self.cursor.line_start..self.cursor.position]]);
            } else if self.cursor.position > self.cursor.end {
                out.push(' ');
            }
        }
    }

    /// Expands the alias `name`, which has just been consumed. A type alias gives an [`Attr::Type`](crate::Attr::Type).
    pub(super) fn alias(&mut self, name: &str) -> Parsed<Option<crate::Attr>> {
        let Some(alias) = self.aliases.get(name).filter(|_| self.byte(self.cursor.end) != b'<') else {
            return Ok(None);
        };
        self.expansion += alias.size;
        self.deepest = self.deepest.max(self.nesting + alias.depth);
        if self.expansion > MAX_EXPANSION || self.deepest > self.max_nesting {
            return self.fail_at(self.cursor.end - name.len(), "the aliases here expand to more than can be read");
        }
        Ok(Some(alias.value.clone()))
    }

    pub(super) fn limit_rank(&self, count: usize) -> Parsed {
        if count > MAX_RANK { self.fail(format_args!("this has more than {MAX_RANK} dimensions")) } else { Ok(()) }
    }

    /// Runs `rule` one level deeper, and fails if that exceeds the limit on nesting.
    #[inline]
    pub(super) fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting >= self.max_nesting {
            return self.fail(format_args!("this is nested more than {} deep", self.max_nesting));
        }
        self.nesting += 1;
        self.deepest = self.deepest.max(self.nesting);
        let result = rule(self);
        self.nesting -= 1;
        result
    }

    /// Passes over a `loc(...)`, if one comes next.
    #[inline]
    pub fn skip_location(&mut self) -> Parsed {
        if self.eat("loc") { self.copy_group(&mut String::new(), false) } else { Ok(()) }
    }

    pub fn location(&self) -> Location {
        Location { line: self.cursor.line, column: (self.cursor.position - self.cursor.line_start) as u32 + 1 }
    }

    #[cold]
    pub fn fail_at<T>(&self, position: usize, message: impl Display) -> Parsed<T> {
        Err(self.error(position, &message))
    }

    fn error(&self, position: usize, message: &dyn Display) -> Box<Diagnostic> {
        // The line is counted back from the cursor, not from the start of the text. Some errors come from speculative
        // parsing and are discarded, so this has to be cheap.
        let (bytes, Cursor { line, line_start, .. }) = (self.text.as_bytes(), self.cursor);
        let (line, line_start) = match bytes.get(position..line_start) {
            None => (line, line_start),
            Some(passed) => {
                let start = bytes[..position].iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
                (line - passed.iter().filter(|&&byte| byte == b'\n').count() as u32, start)
            }
        };
        let column = (position - line_start) as u32 + 1;
        Box::new(Diagnostic::error(Location { line, column }, crate::diagnostic::shortened(message.to_string())))
    }

    #[cold]
    pub fn fail<T>(&self, message: impl Display) -> Parsed<T> {
        self.fail_at(self.cursor.position, message)
    }

    /// Fails with "expected `what`". If the previous token ended its line, the error points there rather than at the
    /// next line.
    #[cold]
    pub fn expected<T>(&self, what: impl Display) -> Parsed<T> {
        let Cursor { position, end, line_start, .. } = self.cursor;
        let ending = if self.rest().is_empty() { ", but the text ends" } else { "" };
        let on_new_line = line_start > end && end > 0 && (!ending.is_empty() || self.byte(end - 1) != b'{');
        self.fail_at(if on_new_line { end } else { position }, format_args!("expected {what}{ending}"))
    }
}

pub(super) fn hex_byte(digits: &[u8]) -> Option<u8> {
    digits.iter().try_fold(0, |byte, &digit| Some(byte << 4 | char::from(digit).to_digit(16)? as u8))
}

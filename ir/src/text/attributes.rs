//! Parses attributes. An attribute of an unknown kind is kept as text, in [`Attr::Opaque`].

use std::sync::Arc;

use smallvec::SmallVec;

use super::parser::{Parsed, Parser};
use crate::ops::keywords::Keywords;
use crate::{Attr, NamedAttr, OpState, Type, intern};

impl<'t> Parser<'t> {
    pub fn attr(&mut self) -> Parsed<Attr> {
        self.nested(|parser| match parser.peek() {
            b'0'..=b'9' | b'-' => parser.number_attr(),
            b'#' => parser.dialect_attr(),
            b'"' => parser.string_attr(),
            b'@' => parser.symbol_attr(),
            b'(' => parser.function_type().map(|(inputs, results)| Attr::signature(&inputs, &results)),
            b'[' => {
                let mut items = Vec::new();
                parser.advance(1);
                parser.list_until("]", |parser| parser.attr().map(|item| items.push(item)))?;
                Ok(Attr::array(items))
            }
            b'{' => {
                let mut entries = SmallVec::new();
                parser.dictionary(&mut entries)?;
                entries.sort_by_key(|entry| entry.name);
                Ok(Attr::Dict(entries.into_iter().collect()))
            }
            _ => parser.keyword_attr(),
        })
    }

    fn keyword_attr(&mut self) -> Parsed<Attr> {
        let word = self.peek_word();
        let rule: fn(&mut Self, &str) -> Parsed<Attr> = match word {
            "true" | "false" => |_, word| Ok(Attr::bool(word == "true")),
            "unit" => |_, _| Ok(Attr::Unit),
            "affine_map" => |parser, _| parser.affine_map().map(Attr::Map),
            "affine_set" => |parser, _| parser.integer_set().map(Attr::Set),
            "array" => |parser, _| parser.dense_array(),
            "dense" => |parser, _| parser.dense(None),
            "dense_resource" | "sparse" | "strided" | "loc" => |parser, word| parser.opaque_attr(word.into()),
            "distinct" => |parser, word| {
                let mut text = word.into();
                parser.copy_group(&mut text, false)?;
                parser.opaque_attr(text)
            },
            "" if self.peek() != b'!' => return self.expected("an attribute"),
            _ => {
                return Ok(match self.ty()? {
                    Type::Function(function) => Attr::signature(&function.inputs, &function.results),
                    ty => Attr::Type(ty),
                });
            }
        };
        self.advance(word.len());
        rule(self, word)
    }

    /// Parses the rest of an opaque attribute that starts with `text`: its bracketed body and its optional type.
    fn opaque_attr(&mut self, mut text: String) -> Parsed<Attr> {
        if self.at("<") || text == "loc" {
            self.copy_group(&mut text, false)?;
        }
        if self.eat(":") {
            let ty = self.ty()?;
            self.attr_type = Some(ty);
            text = format!("{text} : {ty}");
        }
        Ok(Attr::Opaque(text.into()))
    }

    fn string_attr(&mut self) -> Parsed<Attr> {
        let start = self.cursor.position;
        let bytes = self.string_bytes()?;
        match std::str::from_utf8(&bytes) {
            Ok(text) if !self.at(":") => Ok(Attr::string(text)),
            _ => self.opaque_attr(self.text[start..self.cursor.end].into()),
        }
    }

    /// `@name` or `@"name"`.
    pub fn symbol_name(&mut self) -> Parsed<Arc<str>> {
        self.expect("@")?;
        Ok(if self.peek() == b'"' { self.string()?.into() } else { self.word()?.into() })
    }

    pub fn symbol_attr(&mut self) -> Parsed<Attr> {
        let mut path = vec![self.symbol_name()?];
        while self.eat("::") {
            path.push(self.symbol_name()?);
        }
        Ok(Attr::Symbol(path.into()))
    }

    fn dense_array(&mut self) -> Parsed<Attr> {
        let start = self.cursor;
        self.expect("<")?;
        let ty @ Type::Int(width @ 1..=64) = self.ty()? else {
            self.cursor = start;
            return self.opaque_attr("array".into());
        };
        let mut values = SmallVec::<[i64; 16]>::new();
        if self.eat(":") {
            self.commas(|parser| {
                parser.integer_of(ty).map(|value| values.push(if width == 1 { -value } else { value }))
            })?;
        }
        self.expect(">")?;
        Ok(Attr::IntArray(width, values.as_slice().into()))
    }

    fn dialect_attr(&mut self) -> Parsed<Attr> {
        let start = self.cursor.position;
        let name = self.sigil_name(b'#', "an attribute")?;
        if let Some(value) = self.alias(name)? {
            self.attr_type = self.alias_types.get(name).copied();
            return Ok(value);
        }
        let body = self.cursor;
        if self.eat("<") {
            let keywords = match name.contains('.') {
                true => Keywords::named(&name[1..]),
                false => Keywords::named(&format!("{}.{}", &name[1..], self.take(self.peek_word().len()))),
            };
            if let Some(value) = keywords.and_then(|keywords| self.keywords(keywords).ok()).filter(|_| self.eat(">")) {
                return Ok(value);
            }
            self.cursor = body;
        } else if !name.contains('.') {
            return self.fail_at(start, format_args!("the alias `{name}` is not defined"));
        }
        self.opaque_attr(name.into())
    }

    /// Parses a member of an enum, or a comma-separated list of flags.
    pub fn keywords(&mut self, keywords: &Keywords) -> Parsed<Attr> {
        let member = |parser: &mut Self| parser.member(keywords.members).map(|index| keywords.members[index]);
        let mut body = member(self)?;
        while keywords.are_flags() && self.eat(",") {
            body = intern(&format!("{body}, {}", member(self)?));
        }
        Ok(Attr::Enum(keywords.name, body))
    }

    /// The position in `members` of the keyword that comes next, which may be quoted.
    pub fn member(&mut self, members: &[&str]) -> Parsed<usize> {
        let start = self.cursor;
        let word = if self.peek() == b'"' { self.string()? } else { self.take(self.peek_word().len()).into() };
        let Some(position) = members.iter().position(|member| *member == word) else {
            self.cursor = start;
            return self.fail(format_args!("expected one of: {}", members.join(", ")));
        };
        Ok(position)
    }

    pub(super) fn dictionary(&mut self, entries: &mut SmallVec<[NamedAttr; 1]>) -> Parsed {
        self.expect("{")?;
        let start = self.cursor.position;
        self.list_until("}", |parser| {
            let name = if parser.peek() == b'"' {
                intern(&parser.string()?)
            } else {
                let word = parser.word()?;
                *parser.attr_names.entry(word).or_insert_with(|| intern(word))
            };
            let value = if parser.eat("=") { parser.attr()? } else { Attr::Unit };
            entries.push(NamedAttr { name, value });
            Ok(())
        })?;
        let mut names: SmallVec<[&str; 8]> = entries.iter().map(|entry| entry.name).collect();
        names.sort_unstable();
        match names.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => self.fail_at(start, format_args!("the attribute `{}` is given twice", pair[0])),
            None => Ok(()),
        }
    }

    /// An optional `{name = value, ...}`.
    #[inline]
    pub fn attrs(&mut self, state: &mut OpState) -> Parsed {
        if self.peek() == b'{' { self.dictionary(&mut state.attrs) } else { Ok(()) }
    }

    /// An optional `attributes {name = value, ...}`.
    pub fn keyword_attrs(&mut self, state: &mut OpState) -> Parsed {
        if self.eat("attributes") { self.dictionary(&mut state.attrs) } else { Ok(()) }
    }
}

//! Parses types. A type of an unknown kind is kept as text, in [`Type::Opaque`].

use smallvec::SmallVec;

use super::parser::{Parsed, Parser};
use crate::{Attr, DYNAMIC, FloatKind, Layout, MemRefType, TensorType, Type, VectorType};

pub(crate) type Types = SmallVec<[Type; 6]>;

fn scalar(word: &str) -> Option<Type> {
    let width = |prefix| word.strip_prefix(prefix)?.parse().ok().filter(|&width: &u32| width < 1 << 24);
    match word {
        "index" => Some(Type::Index),
        _ if word.starts_with('i') => width("i").map(Type::Int),
        _ if word.starts_with("si") => width("si").map(Type::SignedInt),
        _ if word.starts_with("ui") => width("ui").map(Type::UnsignedInt),
        _ => (FloatKind::ALL.into_iter().find(|kind| kind.name() == word).map(Type::Float))
            .or_else(|| (word == "none" || crate::ops::opaque_float_width(word).is_some()).then(|| Type::opaque(word))),
    }
}

impl<'t> Parser<'t> {
    pub fn ty(&mut self) -> Parsed<Type> {
        let word = self.peek_word();
        if let Some(ty) = scalar(word) {
            self.advance(word.len());
            return Ok(ty);
        }
        match word {
            "memref" | "tensor" | "vector" => {
                // Interning takes a lock, so a spelling that was seen before is looked up instead.
                let start = self.cursor.position;
                let end = self.scan(start, |byte| byte != b'>' && byte != b'\n') + 1;
                let spelling = self.text.get(start..end).unwrap_or("");
                if let Some(&ty) = self.shaped_types.get(spelling) {
                    self.advance(spelling.len());
                    return Ok(ty);
                }
                let ty = self.nested(Self::shaped_type)?;
                if self.cursor.end == end {
                    self.shaped_types.insert(spelling, ty);
                }
                Ok(ty)
            }
            "complex" => {
                self.expect_all("complex <")?;
                let (start, part) = (self.cursor.position, self.nested(Self::ty)?);
                if part == Type::Index || !(part.is_scalar() || matches!(part, Type::Opaque(_))) {
                    return self.fail_at(start, "a complex type has integer or float parts");
                }
                self.expect(">").map(|()| Type::complex(part))
            }
            "tuple" => self.opaque_type(word.len()),
            _ if self.rest().starts_with(b"!llvm.") => self.llvm_or_opaque_type(),
            _ if self.peek() == b'!' => self.opaque_type(self.sigil_length()),
            _ if self.peek() == b'(' => {
                let (inputs, results) = self.nested(Self::function_type)?;
                Ok(Type::function(&inputs, &results))
            }
            _ => self.expected("a type"),
        }
    }

    pub(super) fn opaque_type(&mut self, length: usize) -> Parsed<Type> {
        let start = self.cursor.position;
        let name = self.take(length);
        if let Some(Attr::Type(ty)) = self.alias(name)? {
            return Ok(ty);
        }
        let mut text = name.to_owned();
        if self.at("<") {
            self.copy_group(&mut text, false)?;
        } else if !name.contains('.') {
            return self.fail_at(start, format_args!("the type `{name}` is not defined"));
        }
        Ok(Type::opaque(&text))
    }

    /// Parses the sizes of a shape, each followed by `x`. Returns them, or `None` if unranked, and a bit mask of the
    /// scalable ones.
    fn dimensions(&mut self) -> Parsed<(Option<Vec<i64>>, u64)> {
        let (mut shape, mut scalable, unranked) = (Vec::new(), 0, self.eat("*"));
        loop {
            self.limit_rank(shape.len())?;
            if !unranked {
                let bracket = shape.len() < 64 && self.eat("[");
                let length = self.scan(self.cursor.position, |byte| byte.is_ascii_digit()) - self.cursor.position;
                if length > 0 {
                    let start = self.cursor.position;
                    shape.push(self.take(length).parse().or_else(|_| self.fail_at(start, "this size is too large"))?);
                } else if bracket {
                    return self.expected("a size");
                } else if self.eat("?") {
                    shape.push(DYNAMIC);
                } else {
                    return Ok((Some(shape), scalable));
                }
                if bracket {
                    scalable |= 1 << (shape.len() - 1);
                    self.expect("]")?;
                }
            }
            if self.peek() != b'x' {
                return self.expected("`x`");
            }
            self.advance(1);
            if unranked {
                return Ok((None, 0));
            }
        }
    }

    fn shaped_type(&mut self) -> Parsed<Type> {
        let start = self.cursor.position;
        let word = self.word()?;
        self.expect("<")?;
        let (shape, scalable) = self.dimensions()?;
        let element = self.ty()?;
        let ty = match word {
            "vector" => {
                let shape = shape.filter(|shape| shape.iter().all(|&size| size > 0) && element.element() == element);
                let Some(shape) = shape else {
                    return self.fail_at(start, "a vector has positive sizes and scalar elements");
                };
                VectorType { shape, element, scalable }.into()
            }
            _ if scalable != 0 => return self.fail_at(start, "only a vector has scalable sizes"),
            _ if matches!(element, Type::Tensor(_) | Type::Function(_)) => {
                return self.fail_at(start, format_args!("a {word} cannot hold {element}"));
            }
            "tensor" => TensorType { element, encoding: self.eat(",").then(|| self.attr()).transpose()? }
                .shaped(shape.as_deref()),
            _ => self.memref_tail(element, shape.as_ref().map(Vec::len))?.shaped(shape.as_deref()),
        };
        self.expect(">")?;
        Ok(ty)
    }

    fn memref_tail(&mut self, element: Type, rank: Option<usize>) -> Parsed<MemRefType> {
        let mut ty = MemRefType { element, layout: Layout::Identity, space: None };
        while self.eat(",") {
            let start = self.cursor.position;
            let layout = match self.at("strided") {
                true => self.strided()?,
                false => match self.attr()? {
                    Attr::Opaque(text) if text.starts_with("strided") => {
                        Parser::new(&text, &Default::default()).strided()?
                    }
                    attr if attr.as_map().is_some() || self.at(",") => Layout::Other(attr),
                    space => {
                        ty.space = (space.as_int() != Some(0)).then_some(space);
                        break;
                    }
                },
            };
            let layout_rank = match &layout {
                Layout::Strided { strides, .. } => Some(strides.len()),
                Layout::Other(Attr::Map(map)) => Some(map.dims as usize),
                _ => rank,
            };
            if layout_rank != rank {
                return self.fail_at(start, "the layout and the memref differ in rank");
            }
            if !matches!(&layout, Layout::Other(Attr::Map(map)) if map.is_identity() ) {
                ty.layout = layout;
            }
        }
        Ok(ty)
    }

    fn strided(&mut self) -> Parsed<Layout> {
        let entry = |parser: &mut Self| if parser.eat("?") { Ok(DYNAMIC) } else { parser.integer() };
        let mut strides = Vec::new();
        self.expect_all("strided < [")?;
        self.list_until("]", |parser| entry(parser).map(|stride| strides.push(stride)))?;
        let offset = if self.eat(",") { self.expect_all("offset :").and_then(|()| entry(self))? } else { 0 };
        self.expect(">")?;
        Ok(Layout::Strided { strides, offset })
    }

    /// One type or more, with commas between them.
    pub fn types(&mut self) -> Parsed<Types> {
        let mut types = Types::new();
        self.commas(|parser| parser.ty().map(|ty| types.push(ty)))?;
        Ok(types)
    }

    /// `(a, b)`, `()` or one type without parentheses.
    pub fn result_types(&mut self) -> Parsed<Types> {
        let mut types = Types::new();
        match self.eat("(") {
            true => self.list_until(")", |parser| parser.ty().map(|ty| types.push(ty)))?,
            false => types.push(self.ty()?),
        }
        Ok(types)
    }

    /// An optional `-> types`.
    pub fn arrow_types(&mut self) -> Parsed<Types> {
        if self.eat("->") { self.result_types() } else { Ok(Types::new()) }
    }

    pub fn function_type(&mut self) -> Parsed<(Types, Types)> {
        if !self.at("(") {
            return self.expected("a function type");
        }
        let inputs = self.result_types()?;
        self.expect("->")?;
        Ok((inputs, self.result_types()?))
    }
}

//! Parses the types of the `llvm` dialect. Inside one of them, the others are written without the dialect's prefix.

use super::parser::{Parsed, Parser};
use crate::{AggregateType, Attr, Type, VectorType, intern};

/// The signature in `!llvm.func<result (inputs)>`, and whether the inputs end in `...`.
pub(crate) fn llvm_signature(ty: Type) -> Option<(Attr, bool)> {
    let Type::Opaque(text) = ty else { return None };
    let mut parser = Parser::new(text.strip_prefix("!llvm.func<")?, &Default::default());
    let result = (!parser.eat("void")).then(|| parser.llvm_type()).transpose().ok()?;
    let (mut inputs, mut is_variadic) = (Vec::new(), false);
    let input = |parser: &mut Parser| {
        is_variadic = parser.eat("...");
        if is_variadic { Ok(()) } else { parser.llvm_type().map(|ty| inputs.push(ty)) }
    };
    parser.expect("(").and_then(|()| parser.list_until(")", input)).ok()?;
    Some((Attr::signature(&inputs, result.as_slice()), is_variadic))
}

impl Attr {
    /// The bytes of a string, which need not be UTF-8.
    pub fn to_bytes(&self) -> Option<Vec<u8>> {
        match self {
            Self::String(text) => Some(text.as_bytes().to_vec()),
            Self::Opaque(text) => Parser::new(text, &Default::default()).string_bytes().ok().map(|it| it.to_vec()),
            _ => None,
        }
    }
}

impl Parser<'_> {
    /// A type that starts with `!llvm.`. One that has no meaning here, such as an opaque struct, is kept as text.
    pub(super) fn llvm_or_opaque_type(&mut self) -> Parsed<Type> {
        let start = self.cursor;
        self.advance("!llvm.".len());
        self.nested(Self::bare_llvm_type).or_else(|_| {
            self.cursor = start;
            self.opaque_type(self.sigil_length())
        })
    }

    /// A type in a place where the prefix `!llvm.` may be left out.
    pub fn llvm_type(&mut self) -> Parsed<Type> {
        match self.peek_word() {
            "ptr" | "array" | "struct" | "vec" => self.nested(Self::bare_llvm_type),
            _ => self.ty(),
        }
    }

    /// `4 x f32`.
    fn repeated_type(&mut self) -> Parsed<(i64, Type)> {
        let (start, length) = (self.cursor.position, self.integer()?);
        if length < 0 {
            return self.fail_at(start, "a length cannot be negative");
        }
        self.expect("x")?;
        Ok((length, self.llvm_type()?))
    }

    fn bare_llvm_type(&mut self) -> Parsed<Type> {
        let word = self.word()?;
        if word == "ptr" && !self.at("<") {
            return Ok(Type::POINTER);
        }
        self.expect("<")?;
        let ty = match word {
            "ptr" => Type::Pointer(self.integer_of(Type::I32)? as u32),
            "array" => self.repeated_type().map(|(length, element)| AggregateType::Array(length, element))?.into(),
            // MLIR 19 writes a vector of pointers in this way.
            "vec" => match self.repeated_type()? {
                (length @ 1.., element @ Type::Pointer(_)) => {
                    VectorType { shape: vec![length], element, scalable: 0 }.into()
                }
                _ => return self.expected("a vector of pointers"),
            },
            "struct" => {
                let name = (self.peek() == b'"').then(|| self.string().map(|name| intern(&name))).transpose()?;
                name.map_or(Ok(()), |_| self.expect(","))?;
                let (is_packed, mut fields) = (self.eat("packed"), Vec::new());
                self.expect("(")?;
                self.list_until(")", |parser| parser.llvm_type().map(|field| fields.push(field)))?;
                AggregateType::Struct { name, is_packed, fields }.into()
            }
            _ => return self.expected("a type of the llvm dialect"),
        };
        self.expect(">").map(|()| ty)
    }
}

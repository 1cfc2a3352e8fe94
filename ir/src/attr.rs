//! Attributes.
//!
//! Large attributes share their data through an `Arc`, and are freed with their module. They are not interned, because
//! a campaign keeps making new constants and an interner never frees anything.

use std::sync::Arc;

use crate::{AffineMap, FloatKind, FunctionType, IntegerSet, Type};

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Attr {
    Unit,
    /// At most 64 bits wide and sign-extended from its width, so `true` is -1.
    Int(i64, Type),
    /// The bit pattern.
    Float(u64, FloatKind),
    String(Arc<str>),
    /// `@a::@b`, outermost first.
    Symbol(Arc<[Arc<str>]>),
    /// Any type but a function type.
    Type(Type),
    /// A function type. It is not interned as a [`Type`], because nearly every generated function has a new one.
    Signature(Arc<FunctionType>),
    Map(AffineMap),
    Set(IntegerSet),
    Array(Arc<[Attr]>),
    /// `array<iN: ...>`, with its element width. Elements of `i1` are 0 or 1.
    IntArray(u32, Arc<[i64]>),
    Dense(Arc<DenseElements>),
    Dict(Arc<[NamedAttr]>),
    /// A dialect's enum or set of flags: the attribute's name and its body. `#gpu<dim x>` is
    /// `("gpu.dim", "x")`, and `#arith.overflow<nsw, nuw>` is `("arith.overflow", "nsw, nuw")`.
    Enum(&'static str, &'static str),
    /// Any other attribute, as its text with aliases expanded.
    Opaque(Arc<str>),
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct NamedAttr {
    pub name: &'static str,
    pub value: Attr,
}

/// `dense<...>` over integers, `index` or floats of at most 64 bits.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct DenseElements {
    pub ty: Type,
    /// Row-major, encoded as in [`Attr::Int`] and [`Attr::Float`]. A splat has one entry.
    pub bits: Vec<u64>,
    /// The `sparse<...>` or `dense_resource<...>` that the text had. It is printed again, since passes treat those otherwise.
    pub spelling: Option<Arc<str>>,
}

impl DenseElements {
    /// Equal elements become a splat, so that equal attributes compare and print alike.
    pub fn new(ty: Type, mut bits: Vec<u64>) -> Self {
        if bits.iter().all(|&element| element == bits[0]) {
            bits.truncate(1);
        }
        Self { ty, bits, spelling: None }
    }

    /// The element at a row-major position.
    pub fn at(&self, position: usize) -> u64 {
        self.bits[if self.bits.len() == 1 { 0 } else { position }]
    }
}

impl Attr {
    /// An integer of type `ty`, wrapped to its width.
    pub fn int(value: i64, ty: Type) -> Self {
        let unused = 64 - ty.int_width().unwrap_or(64).clamp(1, 64);
        Self::Int(value << unused >> unused, ty)
    }

    pub fn index(value: i64) -> Self {
        Self::Int(value, Type::Index)
    }

    pub fn i64(value: i64) -> Self {
        Self::Int(value, Type::I64)
    }

    pub fn bool(value: bool) -> Self {
        Self::Int(-i64::from(value), Type::I1)
    }

    pub fn float(value: f64, kind: FloatKind) -> Self {
        Self::Float(kind.round(value), kind)
    }

    pub fn string(text: &str) -> Self {
        Self::String(text.into())
    }

    pub fn symbol(name: &str) -> Self {
        Self::Symbol(Arc::new([name.into()]))
    }

    pub fn signature(inputs: &[Type], results: &[Type]) -> Self {
        Self::Signature(Arc::new(FunctionType { inputs: inputs.to_vec(), results: results.to_vec() }))
    }

    pub fn array(items: impl IntoIterator<Item = Attr>) -> Self {
        Self::Array(items.into_iter().collect())
    }

    /// `array<i64: ...>`.
    pub fn i64_array(values: &[i64]) -> Self {
        Self::IntArray(64, values.into())
    }

    /// `dense<...>`.
    pub fn dense(ty: Type, bits: Vec<u64>) -> Self {
        Self::Dense(Arc::new(DenseElements::new(ty, bits)))
    }

    pub fn as_int(&self) -> Option<i64> {
        match self {
            Self::Int(value, _) => Some(*value),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_symbol(&self) -> Option<&[Arc<str>]> {
        match self {
            Self::Symbol(path) => Some(path),
            _ => None,
        }
    }

    pub fn as_type(&self) -> Option<Type> {
        match self {
            Self::Type(ty) => Some(*ty),
            _ => None,
        }
    }

    pub fn as_signature(&self) -> Option<&Arc<FunctionType>> {
        match self {
            Self::Signature(signature) => Some(signature),
            _ => None,
        }
    }

    pub fn as_map(&self) -> Option<&AffineMap> {
        match self {
            Self::Map(map) => Some(map),
            _ => None,
        }
    }

    pub fn as_set(&self) -> Option<&IntegerSet> {
        match self {
            Self::Set(set) => Some(set),
            _ => None,
        }
    }

    pub fn as_array(&self) -> Option<&[Attr]> {
        match self {
            Self::Array(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_int_array(&self) -> Option<&[i64]> {
        match self {
            Self::IntArray(_, values) => Some(values),
            _ => None,
        }
    }

    pub fn as_dense(&self) -> Option<&DenseElements> {
        match self {
            Self::Dense(elements) => Some(elements),
            _ => None,
        }
    }

    /// The body of an [`Attr::Enum`].
    pub fn as_keyword(&self) -> Option<&'static str> {
        match self {
            Self::Enum(_, body) => Some(body),
            _ => None,
        }
    }

    /// Whether a set of flags such as `#arith.overflow<nsw, nuw>` holds `flag`.
    pub fn has_flag(&self, flag: &str) -> bool {
        self.as_keyword().is_some_and(|body| body.split(',').any(|part| part.trim() == flag))
    }

    /// A list of integers in any of MLIR's three spellings: `array<i64: 1>`, `[1]` or `dense<1>`.
    pub fn to_ints(&self) -> Option<Vec<i64>> {
        match self {
            Self::IntArray(_, values) => Some(values.to_vec()),
            Self::Array(items) => items.iter().map(Self::as_int).collect(),
            Self::Dense(elements) => {
                elements.ty.element().int_width()?;
                let &[length] = elements.ty.shape()? else { return None };
                // The limit keeps a huge splat from being expanded. No op has a list that long.
                let length = u16::try_from(length).ok()?;
                Some((0..usize::from(length)).map(|position| elements.at(position) as i64).collect())
            }
            _ => None,
        }
    }

    /// The type of a constant.
    pub fn ty(&self) -> Option<Type> {
        match self {
            Self::Int(_, ty) => Some(*ty),
            Self::Float(_, kind) => Some(Type::Float(*kind)),
            Self::Dense(elements) => Some(elements.ty),
            _ => None,
        }
    }
}

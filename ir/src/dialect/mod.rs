//! One module per dialect: its families of ops, typed views over the generic form, and builders.
//!
//! A view wraps an [`OpId`]. Its accessors expect an op that verifies, and panic otherwise.

/// Defines an enum whose members each have a name in MLIR's text. A member's number is its position.
macro_rules! named_enum {
    ($(#[$doc:meta])* $name:ident { $($member:ident $text:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum $name {
            $($member,)*
        }

        impl $name {
            pub const ALL: &'static [Self] = &[$(Self::$member,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$member => $text,)*
                }
            }

            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|member| member.name() == name)
            }

            /// Reads the member from its number or from a keyword attribute.
            pub fn from_attr(attr: &$crate::Attr) -> Option<Self> {
                match attr.as_int() {
                    Some(number) => Self::ALL.get(usize::try_from(number).ok()?).copied(),
                    None => Self::from_name(attr.as_keyword()?),
                }
            }

            /// The member's number, as an `i64` attribute.
            pub fn attr(self) -> $crate::Attr {
                $crate::Attr::i64(self as i64)
            }
        }
    };
}

/// Defines a typed wrapper around the id of an op of the given kinds.
macro_rules! op_view {
    ($(#[$doc:meta])* $name:ident: $kinds:pat) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub struct $name(pub $crate::OpId);

        impl $name {
            #[inline]
            pub fn of(module: &$crate::Module, op: $crate::OpId) -> Option<Self> {
                matches!(module.kind(op), $kinds).then_some(Self(op))
            }
        }
    };
}

pub mod affine;
pub mod arith;
pub mod complex;
pub(crate) mod families;
pub mod func;
pub mod gpu;
pub mod index;
pub mod linalg;
pub mod llvm;
pub(crate) mod llvm_ops;
pub mod math;
pub mod memref;
pub mod scf;
pub mod spirv;
pub mod tosa;
pub mod vector;

use crate::{Attr, DYNAMIC, Module, OpId, ValueId};

/// A bound, offset, size or stride: a literal in an attribute, or an operand.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Mixed {
    Static(i64),
    Dynamic(ValueId),
}

impl Mixed {
    /// Reads a list from the attribute `name`, taking one of `dynamic` for each entry marked [`DYNAMIC`].
    pub fn list(module: &Module, op: OpId, name: &str, dynamic: &[ValueId]) -> Vec<Self> {
        let mut dynamic = dynamic.iter();
        let entries = module.attr(op, name).and_then(Attr::as_int_array).unwrap_or(&[]);
        let entry = |&entry| match entry {
            DYNAMIC => Self::Dynamic(*dynamic.next().expect("an operand for each dynamic entry")),
            literal => Self::Static(literal),
        };
        entries.iter().map(entry).collect()
    }

    /// Splits a list into the attribute that holds its literals and the operands that hold its dynamic entries.
    pub fn split(list: &[Self]) -> (Attr, Vec<ValueId>) {
        let mut dynamic = Vec::new();
        let entry = |mixed: &Self| match *mixed {
            Self::Static(literal) => literal,
            Self::Dynamic(value) => {
                dynamic.push(value);
                DYNAMIC
            }
        };
        (Attr::IntArray(64, list.iter().map(entry).collect()), dynamic)
    }

    /// The literal, or the value of a constant operand.
    pub fn as_const(self, module: &Module) -> Option<i64> {
        match self {
            Self::Static(literal) => Some(literal),
            Self::Dynamic(value) => module.constant_int(value),
        }
    }
}

/// The offsets, sizes and strides of a subview, a reinterpreting cast or a tensor slice.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Slice {
    pub offsets: Vec<Mixed>,
    pub sizes: Vec<Mixed>,
    pub strides: Vec<Mixed>,
}

impl Slice {
    /// Reads the last three operand groups of `op`.
    pub fn of(module: &Module, op: OpId) -> Self {
        let groups = module.attr(op, "operandSegmentSizes").and_then(Attr::as_int_array).map_or(3, <[i64]>::len);
        let list = |name, from_end| Mixed::list(module, op, name, module.segment(op, groups - from_end));
        Self { offsets: list("static_offsets", 3), sizes: list("static_sizes", 2), strides: list("static_strides", 1) }
    }

    /// The parts of a new op that takes this slice. `leading` holds its first operands: the source, and the destination
    /// if there is one.
    pub fn state(&self, kind: crate::OpKind, leading: &[ValueId]) -> crate::OpState {
        let [offsets, sizes, strides] = [&self.offsets, &self.sizes, &self.strides].map(|list| Mixed::split(list));
        let segments: Vec<&[ValueId]> = leading.chunks(1).chain([&*offsets.1, &*sizes.1, &*strides.1]).collect();
        let state = crate::OpState::new(kind).segments(&segments);
        state.attr("static_offsets", offsets.0).attr("static_sizes", sizes.0).attr("static_strides", strides.0)
    }
}

//! MLIR's IR with its parser, printer and verifier.
//!
//! An op is held in its generic form, with the attribute names and operand order of MLIR 22, whichever
//! release printed it. [`dialect`] has typed views and builders over that form.
//!
//! Internal to loopcheck and unstable: any item may change in any release.

mod affine_map;
mod attr;
mod builder;
mod compare;
mod diagnostic;
pub mod dialect;
mod edit;
mod float;
mod ids;
mod module;
mod op;
mod op_kind;
mod ops;
pub mod pipeline;
pub mod program;
mod release;
mod scalable;
mod symbols;
mod text;
mod types;
mod unreadable;
mod verify;

pub use affine_map::{AffineExpr, AffineMap, AffineOp, IntegerSet};
pub use attr::{Attr, DenseElements, NamedAttr};
pub use builder::{Builder, OpState};
pub use compare::{same_head, same_op};
pub use diagnostic::{Diagnostic, Severity};
pub use edit::Mapping;
pub use float::FloatKind;
pub use ids::{BlockId, OpId, RegionId, ValueId};
pub use module::{Location, Module, Point, ValueDef};
pub use op_kind::{Effects, OpKind};
pub use release::Release;
pub use scalable::MAX_VSCALE;
pub use symbols::SymbolTable;
pub use text::parse_each_function;
pub use text::parts::wide_parts;
pub use text::{
    DEFAULT_MAX_NESTING, ParseOptions, PrintOptions, decode, is_bytecode, parse, parse_unverified, parse_with, print,
    print_op,
};
pub use types::{AggregateType, MAX_INT_WIDTH};
pub use types::{DYNAMIC, FunctionType, Layout, MemRefType, Shaped, TensorType, Type, VectorType, intern};
pub use verify::verify;

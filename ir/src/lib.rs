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
mod foreign;
mod ids;
pub mod lowered_kernels;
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
pub use foreign::{ASSUMPTION_MESSAGE, PURE_OP};
pub use ids::{BlockId, OpId, RegionId, ValueId};
pub use module::{Location, Module, Point, ValueDef};
pub use op_kind::{Effects, OpKind};
pub use release::Release;
pub use scalable::MAX_VSCALE;
pub use symbols::SymbolTable;
pub use text::parse_each_function;
pub use text::parts::wide_parts;
pub use text::{
    DEFAULT_MAX_NESTING, ParseOptions, PrintOptions, decode, is_bytecode, parse, parse_type, parse_unverified,
    parse_with, print, print_op, print_op_readable, print_readable,
};
pub use types::{AggregateType, MAX_INT_WIDTH};
pub use types::{DYNAMIC, FunctionType, Layout, MemRefType, Shaped, TensorType, Type, VectorType, intern};
pub use unreadable::UNSUPPORTED_OP;
pub use verify::{is_well_formed, verify, verify_each_function};

//! The syntax and the verifier rules of each op, in one table that the parser, the printer and the verifier share.
//!
//! A row describes one op or one family. It has a [`signature`], and either a [`format`] or its own parse and print
//! functions. A print function is called only for ops that pass the row's checks. It returns `None` if custom form
//! cannot express the op, which is then printed in generic form.

/// Fails a check with a message.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

mod affine;
mod arith;
mod complex;
mod control;
pub(crate) mod format;
mod gpu;
mod gpu_warp;
pub(crate) mod keywords;
mod linalg;
mod linalg_pack;
mod llvm;
mod lowered;
mod memref;
mod payload;
mod row;
mod scf;
mod shapes;
mod signature;
mod tensor;
mod tosa;
mod vector;
mod vector_memory;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use self::row::{Row, custom, family, row};
use crate::{OpKind, Type};

pub(crate) use self::row::Syntax;
pub(crate) use crate::op::{Checked, Op, PROPERTIES, SEGMENTS, VERBATIM};
pub(crate) use affine::reduction_fits;
pub(crate) use arith::opaque_float_width;
pub(crate) use llvm::generic_llvm_attrs;
pub(crate) use shapes::element_count;
pub(crate) use signature::{Blocks, Spec};

pub(crate) use linalg::{default_maps, ignores_cast};

static TABLE: LazyLock<FxHashMap<OpKind, Spec>> = LazyLock::new(|| {
    let dialects = [
        control::rows,
        arith::rows,
        affine::rows,
        scf::rows,
        memref::rows,
        tensor::rows,
        vector::rows,
        vector_memory::rows,
        linalg::rows,
        gpu::rows,
        gpu_warp::rows,
        tosa::rows,
        complex::rows,
        llvm::rows,
        lowered::rows,
    ];
    let mut specs = FxHashMap::default();
    for Row(names, spec) in dialects.into_iter().flat_map(|rows| rows()) {
        for kind in names.split_whitespace().map(OpKind::from_name) {
            specs.entry(kind).or_insert_with(|| Spec { kind, ..spec.clone() });
        }
    }
    specs
});

#[inline]
pub(crate) fn of(kind: OpKind) -> Option<&'static Spec> {
    TABLE.get(&kind)
}

impl OpKind {
    /// The names of the attributes that the op's row declares.
    pub fn attribute_names(self) -> Vec<&'static str> {
        let declared = |spec: &'static Spec| spec.attrs.iter().map(|attr| attr.name).filter(|name| spec.declares(name));
        of(self).into_iter().flat_map(declared).collect()
    }
}

/// Finds an op by its name, its name without a default dialect, or its name in MLIR 19.
pub(crate) fn named(name: &str) -> Option<&'static Spec> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Spec>> = LazyLock::new(|| {
        let full = TABLE.values().map(|spec| (spec.kind.name(), spec));
        let short = full
            .clone()
            .filter_map(|(name, spec)| Some((name.strip_prefix("func.").or(name.strip_prefix("builtin."))?, spec)));
        let old = [("bufferization.to_memref", "bufferization.to_buffer"), ("tosa.reduce_prod", "tosa.reduce_product")];
        let old = old.into_iter().chain([("tensor.pack", "linalg.pack"), ("tensor.unpack", "linalg.unpack")]);
        let old = old.filter_map(|(old, new)| Some((old, of(OpKind::from_name(new))?)));
        full.chain(short).chain(old).collect()
    });
    BY_NAME.get(name).copied()
}

/// The type `index`, repeated `count` times.
fn indices(count: usize) -> impl Iterator<Item = Type> + Clone {
    std::iter::repeat_n(Type::Index, count)
}

/// Whether releases after MLIR 22 may spell the op's custom form differently. They are moving the attributes that an op
/// defines out of its dictionary, each to a syntax of its own.
pub(crate) fn may_change_form(op: Op) -> bool {
    let Some(spec) = of(op.kind()) else { return false };
    let mut own = spec.attrs.iter().filter(|attr| op.attr(attr.name).is_some_and(|value| !attr.is_implied(value)));
    match (&spec.syntax, op.kind()) {
        (Syntax::Format(_), _) => own.any(|attr| !attr.in_format),
        (_, OpKind::LinalgNamed(named)) => named.row().operands.is_empty(),
        (_, kind) => kind.name().starts_with("tosa."),
    }
}

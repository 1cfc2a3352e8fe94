//! The predicates, reduction kinds and builders of the `arith` dialect.
//!
//! The flag attributes `overflowFlags`, `fastmath` and `isExact` may be absent, which means that no flag is set.

pub use super::families::{Cast, FloatBinary, IntBinary};
use crate::{Attr, Builder, Module, OpKind, OpState, Type, ValueId};

named_enum! {
    /// A predicate of `arith.cmpi` or `index.cmp`, in the order of MLIR's numbers.
    IntPredicate {
        Eq "eq",
        Ne "ne",
        Slt "slt",
        Sle "sle",
        Sgt "sgt",
        Sge "sge",
        Ult "ult",
        Ule "ule",
        Ugt "ugt",
        Uge "uge",
    }
}

named_enum! {
    /// A predicate of `arith.cmpf`, in the order of MLIR's numbers.
    FloatPredicate {
        False "false",
        Oeq "oeq",
        Ogt "ogt",
        Oge "oge",
        Olt "olt",
        Ole "ole",
        One "one",
        Ord "ord",
        Ueq "ueq",
        Ugt "ugt",
        Uge "uge",
        Ult "ult",
        Ule "ule",
        Une "une",
        Uno "uno",
        True "true",
    }
}

named_enum! {
    /// A reduction kind of `affine.parallel` or `memref.atomic_rmw`. The order is that of MLIR 22's numbers.
    AtomicKind {
        AddF "addf",
        AddI "addi",
        AndI "andi",
        Assign "assign",
        MaximumF "maximumf",
        MaxNumF "maxnumf",
        MaxS "maxs",
        MaxU "maxu",
        MinimumF "minimumf",
        MinNumF "minnumf",
        MinS "mins",
        MinU "minu",
        MulF "mulf",
        MulI "muli",
        OrI "ori",
        XOrI "xori",
    }
}

impl IntBinary {
    /// Whether the op has UB for some operands, in which case a transform must not speculate it.
    pub fn may_trap(self) -> bool {
        use IntBinary::*;
        matches!(self, DivSI | DivUI | CeilDivSI | CeilDivUI | FloorDivSI | RemSI | RemUI | IPowI)
    }
}

impl AtomicKind {
    /// The op that combines two values; `None` for `assign`.
    pub fn combiner(self) -> Option<OpKind> {
        Some(match self {
            Self::Assign => return None,
            Self::AddF => FloatBinary::AddF.into(),
            Self::MulF => FloatBinary::MulF.into(),
            Self::MaximumF => FloatBinary::MaximumF.into(),
            Self::MinimumF => FloatBinary::MinimumF.into(),
            Self::MaxNumF => FloatBinary::MaxNumF.into(),
            Self::MinNumF => FloatBinary::MinNumF.into(),
            Self::AddI => IntBinary::AddI.into(),
            Self::MulI => IntBinary::MulI.into(),
            Self::AndI => IntBinary::AndI.into(),
            Self::OrI => IntBinary::OrI.into(),
            Self::XOrI => IntBinary::XOrI.into(),
            Self::MaxS => IntBinary::MaxSI.into(),
            Self::MinS => IntBinary::MinSI.into(),
            Self::MaxU => IntBinary::MaxUI.into(),
            Self::MinU => IntBinary::MinUI.into(),
        })
    }

    pub fn of_combiner(kind: OpKind) -> Option<Self> {
        Self::ALL.iter().copied().find(|atomic| atomic.combiner() == Some(kind))
    }

    /// The kind that a `#vector.kind` or `#gpu<all_reduce_op>` keyword means for elements of type `element`.
    pub fn of_keyword(keyword: &str, element: Type) -> Option<Self> {
        let float = element.float_kind().is_some();
        Some(match (keyword, float) {
            ("add", true) => Self::AddF,
            ("mul", true) => Self::MulF,
            ("minnumf" | "maxnumf" | "minimumf" | "maximumf", true) => Self::from_name(keyword)?,
            ("add", false) => Self::AddI,
            ("mul", false) => Self::MulI,
            ("and", false) => Self::AndI,
            ("or", false) => Self::OrI,
            ("xor", false) => Self::XOrI,
            ("minsi", false) => Self::MinS,
            ("maxsi", false) => Self::MaxS,
            ("minui", false) => Self::MinU,
            ("maxui", false) => Self::MaxU,
            _ => return None,
        })
    }

    /// The inverse of [`Self::of_keyword`]; `None` for `assign`.
    pub fn keyword(self) -> Option<&'static str> {
        Some(match self {
            Self::Assign => return None,
            Self::AddF | Self::AddI => "add",
            Self::MulF | Self::MulI => "mul",
            Self::AndI => "and",
            Self::OrI => "or",
            Self::XOrI => "xor",
            Self::MinS => "minsi",
            Self::MaxS => "maxsi",
            Self::MinU => "minui",
            Self::MaxU => "maxui",
            Self::MinNumF | Self::MaxNumF | Self::MinimumF | Self::MaximumF => self.name(),
        })
    }
}

impl Module {
    /// The constant attribute of `value`, if a constant op defines it.
    pub fn constant_attr(&self, value: ValueId) -> Option<&Attr> {
        let op = self.defining_op(value)?;
        matches!(self.kind(op), OpKind::Constant | OpKind::IndexConstant).then(|| self.attr(op, "value"))?
    }

    pub fn constant_int(&self, value: ValueId) -> Option<i64> {
        self.constant_attr(value)?.as_int()
    }
}

impl Builder<'_> {
    /// An `arith.constant` of an integer, float or dense attribute.
    pub fn constant(&mut self, value: Attr) -> ValueId {
        let ty = value.ty().expect("a typed attribute");
        self.value(OpState::new(OpKind::Constant).attr("value", value).result(ty))
    }

    pub fn const_index(&mut self, value: i64) -> ValueId {
        self.constant(Attr::index(value))
    }

    pub fn const_int(&mut self, value: i64, ty: Type) -> ValueId {
        self.constant(Attr::int(value, ty))
    }

    /// Any op whose two operands and result have one type.
    pub fn binary(&mut self, kind: impl Into<OpKind>, lhs: ValueId, rhs: ValueId) -> ValueId {
        self.value(OpState::new(kind).operands(&[lhs, rhs]).result(self.type_of(lhs)))
    }

    /// Any op whose operand and result have one type.
    pub fn unary(&mut self, kind: impl Into<OpKind>, operand: ValueId) -> ValueId {
        self.cast(kind, operand, self.type_of(operand))
    }

    /// Any op with one operand and a result of type `to`.
    pub fn cast(&mut self, kind: impl Into<OpKind>, operand: ValueId, to: Type) -> ValueId {
        self.value(OpState::new(kind).operands(&[operand]).result(to))
    }

    pub fn cmpi(&mut self, predicate: IntPredicate, lhs: ValueId, rhs: ValueId) -> ValueId {
        self.compare(OpKind::CmpI, predicate.attr(), lhs, rhs)
    }

    pub fn cmpf(&mut self, predicate: FloatPredicate, lhs: ValueId, rhs: ValueId) -> ValueId {
        self.compare(OpKind::CmpF, predicate.attr(), lhs, rhs)
    }

    fn compare(&mut self, kind: OpKind, predicate: Attr, lhs: ValueId, rhs: ValueId) -> ValueId {
        let ty = self.type_of(lhs).with_element(Type::I1);
        self.value(OpState::new(kind).operands(&[lhs, rhs]).attr("predicate", predicate).result(ty))
    }

    pub fn select(&mut self, condition: ValueId, if_true: ValueId, if_false: ValueId) -> ValueId {
        let ty = self.type_of(if_true);
        self.value(OpState::new(OpKind::Select).operands(&[condition, if_true, if_false]).result(ty))
    }
}

/// Whether an elementwise op has a rounding mode or `nneg` where only releases after MLIR 22 allow one.
#[inline]
pub fn has_later_attribute(module: &crate::Module, op: crate::OpId) -> bool {
    match module.kind(op) {
        OpKind::Cast(_) => module.attr(op, "nonNeg").is_some(),
        OpKind::FloatBinary(_) | OpKind::MathFma => module.attr(op, "roundingmode").is_some(),
        _ => false,
    }
}

//! The `spirv` ops that build vectors and take them apart, and those that give a pair of results in a struct.

use loopcheck_ir::dialect::arith::{Cast, FloatBinary, IntBinary, IntPredicate};
use loopcheck_ir::{Attr, Builder, DYNAMIC, OpKind, OpState, Type, ValueId};

use super::{Rewrite, convert, short_name};

/// The ops whose result is a struct of two values.
pub(super) const PAIRS: [&str; 4] = ["IAddCarry", "ISubBorrow", "SMulExtended", "UMulExtended"];

pub(super) fn extract(builder: &mut Builder, vector: ValueId, position: &[i64]) -> ValueId {
    let element = builder.type_of(vector).element();
    let state = OpState::new(OpKind::VectorExtract).operands(&[vector]);
    builder.value(state.attr("static_position", Attr::i64_array(position)).result(element))
}

impl Rewrite<'_> {
    fn integers(&self, name: &str) -> Option<Vec<i64>> {
        self.builder.attr_or_property(self.op, name)?.as_array()?.iter().map(Attr::as_int).collect()
    }

    fn member_of_pair(&mut self, name: &str, [lhs, rhs]: [ValueId; 2], position: i64) -> Option<ValueId> {
        let (builder, ty) = (&mut self.builder, self.ty?);
        let overflows = match (name, position) {
            ("IAddCarry", 0) => return Some(builder.binary(IntBinary::AddI, lhs, rhs)),
            ("ISubBorrow", 0) => return Some(builder.binary(IntBinary::SubI, lhs, rhs)),
            ("IAddCarry", 1) => {
                let sum = builder.binary(IntBinary::AddI, lhs, rhs);
                builder.cmpi(IntPredicate::Ult, sum, lhs)
            }
            ("ISubBorrow", 1) => builder.cmpi(IntPredicate::Ult, lhs, rhs),
            ("SMulExtended" | "UMulExtended", 0 | 1) => {
                let kind = if name == "SMulExtended" { OpKind::MulSIExtended } else { OpKind::MulUIExtended };
                let product = builder.build(OpState::new(kind).operands(&[lhs, rhs]).results(&[ty; 2]));
                return Some(builder.results(product)[position as usize]);
            }
            _ => return None,
        };
        Some(builder.cast(Cast::ExtUI, overflows, ty))
    }

    fn member(&mut self, composite: ValueId) -> Option<ValueId> {
        let (&[position], module) = (&self.integers("indices")?[..], &*self.builder) else { return None };
        match module.defining_op(composite).map(|op| (module.kind(op), short_name(module, op), module.operands(op))) {
            Some((OpKind::VectorFromElements, _, elements)) => elements.get(position as usize).copied(),
            Some((_, Some(name), &[lhs, rhs])) if PAIRS.contains(&name) => {
                self.member_of_pair(name, [lhs, rhs], position)
            }
            _ => module
                .type_of(composite)
                .as_vector()
                .is_some()
                .then(|| extract(&mut self.builder, composite, &[position])),
        }
    }

    fn construct(&mut self, ty: Type) -> Option<ValueId> {
        let mut elements = Vec::new();
        for &part in &self.operands {
            match self.builder.type_of(part).shape() {
                Some(&[size]) => elements.extend((0..size.min(16)).map(|at| extract(&mut self.builder, part, &[at]))),
                _ => elements.push(part),
            }
        }
        ty.as_vector()
            .map(|_| self.builder.value(OpState::new(OpKind::VectorFromElements).operands(&elements).result(ty)))
    }

    fn bitcast(&mut self, value: ValueId, ty: Type) -> Option<ValueId> {
        let from = self.builder.type_of(value);
        from.element().bit_width().and(ty.element().bit_width())?;
        if from.shape() == ty.shape() {
            return Some(self.builder.cast(Cast::Bitcast, value, ty));
        }
        let as_vector = |ty: Type| if ty.is_scalar() { Type::vector(&[1], ty) } else { ty };
        let vector = convert(&mut self.builder, value, as_vector(from))?;
        let cast = self.builder.cast(OpKind::VectorBitcast, vector, as_vector(ty));
        convert(&mut self.builder, cast, ty)
    }

    pub(super) fn composite_op(&mut self) -> Option<ValueId> {
        let (ty, dynamic) = (self.ty?, Attr::i64_array(&[DYNAMIC]));
        let state = match (self.name, &self.operands[..]) {
            ("CompositeExtract", &[composite]) => return self.member(composite),
            ("CompositeConstruct", _) => return self.construct(ty),
            ("Bitcast", &[value]) => return self.bitcast(value, ty),
            ("CompositeInsert", &[_, _]) => OpState::new(OpKind::VectorInsert)
                .operands(&self.operands)
                .attr("static_position", Attr::i64_array(&self.integers("indices")?)),
            ("VectorExtractDynamic", &[vector, position]) => {
                let position = self.builder.cast(Cast::IndexCast, position, Type::Index);
                OpState::new(OpKind::VectorExtract).operands(&[vector, position]).attr("static_position", dynamic)
            }
            ("VectorInsertDynamic", &[vector, value, position]) => {
                let position = self.builder.cast(Cast::IndexCast, position, Type::Index);
                OpState::new(OpKind::VectorInsert).operands(&[value, vector, position]).attr("static_position", dynamic)
            }
            ("VectorShuffle", &[_, _]) => OpState::new(OpKind::VectorShuffle)
                .operands(&self.operands)
                .attr("mask", Attr::i64_array(&self.integers("components")?)),
            ("Dot", &[lhs, rhs]) => OpState::new(OpKind::VectorReduction)
                .operands(&[self.builder.binary(FloatBinary::MulF, lhs, rhs)])
                .attr("kind", Attr::Enum("vector.kind", "add")),
            _ => return None,
        };
        Some(self.builder.value(state.result(ty)))
    }
}

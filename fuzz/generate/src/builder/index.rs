//! Subscripts and bounds, as affine expressions of values whose ranges are known.

use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::dialect::affine::Applied;
use loopcheck_ir::dialect::arith::IntBinary;
use loopcheck_ir::{AffineExpr, AffineMap, AffineOp, OpKind, Type, ValueDef, ValueId};
use smallvec::SmallVec;

use super::Generator;
use crate::range::{INPUTS, Interval, Range, Size, per_input};

/// A sum of multiples of values, which may be multiplied or divided once, plus a constant.
#[derive(Clone, PartialEq, Debug, Default)]
pub(crate) struct Index {
    pub terms: SmallVec<[(ValueId, i64); 2]>,
    /// The op, its right operand, and a constant that is added before it.
    pub scaling: Option<(AffineOp, Mixed, i64)>,
    pub constant: i64,
}

pub(crate) type Indices = SmallVec<[Index; 2]>;

pub(crate) type Operands = SmallVec<[ValueId; 6]>;

impl Index {
    pub fn constant(constant: i64) -> Self {
        Self { constant, ..Self::default() }
    }

    pub fn of(value: ValueId) -> Self {
        Self::default().with(value, 1)
    }

    /// Adds a term, unless the value already has one.
    pub fn with(mut self, value: ValueId, factor: i64) -> Self {
        if self.terms.iter().all(|&(other, _)| other != value) {
            self.terms.push((value, factor));
        }
        self
    }

    pub fn plus(mut self, constant: i64) -> Self {
        self.constant += constant;
        self
    }

    pub fn scaled(self, op: AffineOp, by: Mixed) -> Self {
        Self { scaling: Some((op, by, self.constant)), constant: 0, ..self }
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn values(&self) -> impl Iterator<Item = ValueId> + Clone {
        let scale = if let Some((_, Mixed::Dynamic(value), _)) = self.scaling { Some(value) } else { None };
        self.terms.iter().map(|term| term.0).chain(scale)
    }

    fn expression(&self, leaf: impl Fn(ValueId) -> AffineExpr) -> AffineExpr {
        let term = |&(value, factor): &(ValueId, i64)| if factor == 1 { leaf(value) } else { leaf(value) * factor };
        let plus = |sum: AffineExpr, constant: i64| if constant == 0 { sum } else { sum + constant };
        let Some(sum) = self.terms.iter().map(term).reduce(|sum, term| sum + term) else {
            return AffineExpr::Const(self.constant);
        };
        let scaled = match self.scaling {
            Some((op, Mixed::Static(by), inner)) => AffineExpr::binary(op, plus(sum, inner), by),
            Some((op, Mixed::Dynamic(by), inner)) => AffineExpr::binary(op, plus(sum, inner), leaf(by)),
            None => sum,
        };
        plus(scaled, self.constant)
    }
}

impl Generator<'_, '_> {
    /// Whether the value may stand as a symbol of an affine map.
    pub fn is_symbol(&self, value: ValueId) -> bool {
        let owner = self.defining_block(value).and_then(|block| self.block_owner(block));
        owner.is_some_and(|op| self.kind(op) == OpKind::Func) || self.constant_attr(value).is_some()
    }

    /// Whether the value may stand as a dimension of an affine map.
    pub fn is_dimension(&self, value: ValueId) -> bool {
        let is_variable = match self.def(value) {
            ValueDef::Argument(block, position) => match self.block_owner(block).map(|op| self.kind(op)) {
                Some(OpKind::AffineFor) => position == 0,
                owner => owner == Some(OpKind::AffineParallel),
            },
            ValueDef::Result(op, _) => {
                self.kind(op) == OpKind::AffineApply && self.operands(op).iter().all(|&it| self.is_dimension(it))
            }
        };
        is_variable || self.is_symbol(value)
    }

    pub fn are_affine(&self, indices: &[Index]) -> bool {
        indices.iter().flat_map(Index::values).all(|value| self.is_dimension(value))
    }

    /// The range of an index, whose values must be too small to overflow.
    pub fn index_range(&self, index: &Index) -> Range {
        // A value has no known range on an input where its region does not run.
        let step = |lhs: Interval, op, rhs| lhs.affine(op, rhs).unwrap_or(Interval::exact(0));
        let mut sum = [Interval::exact(index.scaling.map_or(index.constant, |scaling| scaling.2)); INPUTS];
        for &(value, factor) in &index.terms {
            let range = self.range(value);
            let term = |input: usize| match factor {
                1 => range[input],
                _ => step(range[input], AffineOp::Mul, Interval::exact(factor)),
            };
            sum = per_input(|input| step(sum[input], AffineOp::Add, term(input)));
        }
        let Some((op, by, _)) = index.scaling else { return sum };
        let by = match by {
            Mixed::Static(by) => [Interval::exact(by); INPUTS],
            Mixed::Dynamic(by) => self.range(by),
        };
        per_input(|input| step(step(sum[input], op, by[input]), AffineOp::Add, Interval::exact(index.constant)))
    }

    /// A map with one result for each index, and its operands.
    pub fn affine_map(&self, indices: &[Index]) -> (AffineMap, Operands) {
        let (mut dimensions, mut symbols) = (Operands::new(), Operands::new());
        for value in indices.iter().flat_map(Index::values) {
            if !dimensions.contains(&value) && !symbols.contains(&value) {
                if self.is_symbol(value) { &mut symbols } else { &mut dimensions }.push(value);
            }
        }
        let leaf = |value| match dimensions.iter().position(|&known| known == value) {
            Some(position) => AffineExpr::Dim(position as u32),
            None => AffineExpr::Symbol(symbols.iter().position(|&known| known == value).expect("it was added") as u32),
        };
        let results = indices.iter().map(|index| index.expression(leaf));
        let map = AffineMap::new(dimensions.len() as u32, symbols.len() as u32, results);
        dimensions.extend(symbols);
        (map, dimensions)
    }

    /// Builds an `affine.apply`, `affine.min` or `affine.max`.
    pub fn applied(&mut self, kind: OpKind, indices: &[Index]) -> ValueId {
        let (map, operands) = self.affine_map(indices);
        let choose = if kind == OpKind::AffineMin { i64::min } else { i64::max };
        let join = |all: Range, one: Range| {
            per_input(|at| Interval::new(choose(all[at].low, one[at].low), choose(all[at].high, one[at].high)))
        };
        let range = indices.iter().map(|index| self.index_range(index)).reduce(join).expect("a map has a result");
        let value = self.affine_value(kind, Applied::new(&map, &operands));
        self.with_range(value, range)
    }

    pub fn uses_affine_arithmetic(&mut self) -> bool {
        self.wants(|odds| odds.affine_arithmetic) && self.has(OpKind::AffineApply)
    }

    /// Computes the index.
    pub fn index_value(&mut self, index: &Index) -> ValueId {
        match (&*index.terms, index.scaling, index.constant) {
            ([], ..) => return self.index(index.constant),
            (&[(value, 1)], None, 0) => return value,
            _ if self.uses_affine_arithmetic() => {
                return self.applied(OpKind::AffineApply, std::slice::from_ref(index));
            }
            _ => {}
        }
        let plus = |this: &mut Self, sum, constant| match constant {
            0 => sum,
            _ => this.compute_with(IntBinary::AddI, sum, constant),
        };
        let mut sum = None;
        for &(value, factor) in &index.terms {
            let term = if factor == 1 { value } else { self.compute_with(IntBinary::MulI, value, factor) };
            sum = Some(sum.map_or(term, |sum| self.compute(IntBinary::AddI, sum, term)));
        }
        let mut sum = sum.expect("the index has a term");
        if let Some((op, by, inner)) = index.scaling {
            let (lhs, rhs) = (plus(self, sum, inner), self.mixed_value(by));
            let is_positive = self.is_within(lhs, Interval::new(0, i64::MAX));
            sum = match op {
                AffineOp::Add => self.compute(IntBinary::AddI, lhs, rhs),
                AffineOp::Mul => self.compute(IntBinary::MulI, lhs, rhs),
                AffineOp::CeilDiv => self.compute(IntBinary::CeilDivSI, lhs, rhs),
                AffineOp::FloorDiv if is_positive => self.compute(IntBinary::DivUI, lhs, rhs),
                AffineOp::FloorDiv => self.compute(IntBinary::FloorDivSI, lhs, rhs),
                AffineOp::Mod if is_positive => self.compute(IntBinary::RemUI, lhs, rhs),
                AffineOp::Mod => {
                    let remainder = self.compute(IntBinary::RemSI, lhs, rhs);
                    let raised = self.compute(IntBinary::AddI, remainder, rhs);
                    self.compute(IntBinary::RemUI, raised, rhs)
                }
            };
        }
        let (value, range) = (plus(self, sum, index.constant), self.index_range(index));
        self.with_range(value, range)
    }

    pub fn index_values(&mut self, indices: &[Index]) -> Operands {
        indices.iter().map(|index| self.index_value(index)).collect()
    }

    pub fn mixed_value(&mut self, mixed: Mixed) -> ValueId {
        match mixed {
            Mixed::Static(value) => self.index(value),
            Mixed::Dynamic(value) => value,
        }
    }

    /// The index as an entry of a list that may hold literals.
    pub fn mixed_index(&mut self, index: &Index) -> Mixed {
        match index.as_constant() {
            Some(literal) if !self.wants(|odds| odds.dynamic_position / 2) => Mixed::Static(literal),
            _ => Mixed::Dynamic(self.index_value(index)),
        }
    }

    /// The index, moved as little as is needed for `extent` elements from it to lie within `size`.
    pub fn fitted(&self, index: Index, size: Size, extent: Size) -> Option<Index> {
        let range = self.index_range(&index);
        let (mut least, mut most) = (i64::MIN, i64::MAX);
        for input in self.running_inputs() {
            least = least.max(-range[input].low);
            most = most.min(size.values[input] - extent.values[input] - range[input].high);
        }
        // The verifier checks literals against static sizes, even in code that never runs.
        if let Some((literal, room)) =
            index.as_constant().zip(size.zip(extent, |size, extent| size - extent).as_static())
        {
            (least, most) = (-literal, room - literal);
        }
        (least <= most).then(|| index.plus(0.clamp(least, most)))
    }

    /// Whether the value is an `index` that is small enough for subscripts and bounds.
    pub fn is_small_index(&self, value: ValueId) -> bool {
        self.type_of(value) == Type::Index && self.is_within(value, Interval::new(-64, 64))
    }

    /// Any position from which `extent` elements lie within `size`. `None` if there is none on some input.
    pub fn position(&mut self, size: Size, extent: Size) -> Option<Index> {
        let room = size.zip(extent, |size, extent| size - extent);
        let least_room = self.running_inputs().map(|input| room.values[input]).min().unwrap_or(room.smallest());
        (least_room >= 0 && (room.is_dynamic || room.smallest() >= 0)).then_some(())?;
        let literal = match self.below(4) {
            0 | 1 => 0,
            2 => least_room,
            _ => self.between(0, least_room),
        };
        if let Some(variable) = self.any_variable().filter(|_| self.chance(65)) {
            let wrapped = || Index::of(variable).scaled(AffineOp::Mod, Mixed::Static(least_room + 1));
            return self.fitted(Index::of(variable), size, extent).or_else(|| Some(wrapped()));
        }
        if !self.wants(|odds| odds.dynamic_position) {
            return Some(Index::constant(literal));
        }
        Some(Index::of(match self.chained(|this, value| this.type_of(value) == Type::Index) {
            Some(value) => self.bounded(value, Interval::new(0, least_room)),
            None => {
                let within = room.values.map(|room| Interval::new(0, room.max(0)));
                self.argument_within(Type::Index, &[], within, size.largest())
            }
        }))
    }

    /// The subscripts of any one element of an array of this shape.
    pub fn positions(&mut self, shape: &[Size]) -> Option<Indices> {
        shape.iter().map(|&size| self.position(size, Size::ONE)).collect()
    }
}

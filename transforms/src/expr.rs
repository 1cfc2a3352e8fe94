//! The transforms' affine simplifier.
//!
//! An [`Expr`] is a linear combination of atoms plus a constant. An atom is an SSA value, or a product, quotient or
//! remainder that is not linear. Terms are kept sorted, so equal sums compare equal. All arithmetic is checked for
//! overflow. Identities that relate different atoms, such as `floordiv` and `mod` of one value, are not used.

use std::rc::Rc;

use loopcheck_ir::dialect::affine::Applied;
use loopcheck_ir::{AffineExpr, AffineMap, AffineOp, Builder, IntegerSet, Module, OpKind, ValueId};
use smallvec::{SmallVec, smallvec};

/// A coefficient or constant does not fit in 64 bits.
#[derive(Clone, Copy, Debug)]
pub struct Overflow;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Atom {
    Value(ValueId),
    /// A product, quotient or remainder. Its right operand holds only symbols.
    Binary(AffineOp, Rc<[Expr; 2]>),
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub struct Expr {
    terms: SmallVec<[(Atom, i64); 2]>,
    pub constant: i64,
}

pub type Exprs = SmallVec<[Expr; 2]>;

/// The most `affine.apply` ops that are composed into one expression. Without a limit, the expression could double in
/// size with each op of a chain.
const APPLY_LIMIT: u32 = 24;

impl From<i64> for Expr {
    fn from(constant: i64) -> Self {
        Self { terms: SmallVec::new(), constant }
    }
}

impl From<ValueId> for Expr {
    fn from(value: ValueId) -> Self {
        Self::offset(value, 0)
    }
}

impl Atom {
    pub fn binary(op: AffineOp, lhs: Expr, rhs: Expr) -> Self {
        Self::Binary(op, Rc::new([lhs, rhs]))
    }

    pub fn any_value(&self, test: &mut impl FnMut(ValueId) -> bool) -> bool {
        match self {
            Self::Value(value) => test(*value),
            Self::Binary(_, sides) => sides.iter().any(|side| side.any_value(test)),
        }
    }
}

impl Expr {
    pub fn offset(value: ValueId, constant: i64) -> Self {
        Self { terms: smallvec![(Atom::Value(value), 1)], constant }
    }

    /// Returns an index value as an expression, folding constants and composing `affine.apply` ops.
    pub fn of(module: &Module, value: ValueId) -> Self {
        Composer { module, applies_left: APPLY_LIMIT }.value(value)
    }

    /// Returns one of the results of `applied` as an expression.
    pub fn read(module: &Module, applied: Applied, result: &AffineExpr) -> Result<Self, Overflow> {
        Composer { module, applies_left: APPLY_LIMIT }.expr(applied, result)
    }

    pub fn results(module: &Module, applied: Applied) -> Result<Exprs, Overflow> {
        let mut results = Exprs::new();
        for result in applied.map.results.iter() {
            results.push(Self::read(module, applied, result)?);
        }
        Ok(results)
    }

    pub fn terms(&self) -> &[(Atom, i64)] {
        &self.terms
    }

    pub fn as_const(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// Returns `self - other` if that is a constant.
    pub fn constant_difference(&self, other: &Self) -> Option<i64> {
        (self.terms == other.terms).then(|| self.constant.checked_sub(other.constant))?
    }

    pub fn any_value(&self, test: &mut impl FnMut(ValueId) -> bool) -> bool {
        self.terms.iter().any(|(atom, _)| atom.any_value(test))
    }

    /// Adds a multiple of an atom. The atom must not occur in the expression yet, so this cannot overflow.
    pub fn with_new_term(mut self, atom: Atom, coefficient: i64) -> Self {
        let position = self.terms.partition_point(|(other, _)| *other < atom);
        self.terms.insert(position, (atom, coefficient));
        self
    }

    pub fn plus(mut self, constant: i64) -> Result<Self, Overflow> {
        self.constant = self.constant.checked_add(constant).ok_or(Overflow)?;
        Ok(self)
    }

    /// `self + other * factor`.
    pub fn add_scaled(self, other: &Self, factor: i64) -> Result<Self, Overflow> {
        let mut sum = self.plus(other.constant.checked_mul(factor).ok_or(Overflow)?)?;
        for (atom, coefficient) in &other.terms {
            let added = coefficient.checked_mul(factor).ok_or(Overflow)?;
            match sum.terms.binary_search_by(|(other, _)| other.cmp(atom)) {
                Ok(position) => sum.terms[position].1 = sum.terms[position].1.checked_add(added).ok_or(Overflow)?,
                Err(position) => sum.terms.insert(position, (atom.clone(), added)),
            }
        }
        sum.terms.retain(|(_, coefficient)| *coefficient != 0);
        Ok(sum)
    }

    pub fn minus(&self, other: &Self) -> Result<Self, Overflow> {
        self.clone().add_scaled(other, -1)
    }

    pub fn times(&self, factor: i64) -> Result<Self, Overflow> {
        Self::default().add_scaled(self, factor)
    }

    /// `self floordiv divisor`, `self ceildiv divisor` or `self mod divisor`, for a positive divisor.
    pub fn divide(&self, op: AffineOp, divisor: i64) -> Result<Self, Overflow> {
        let mut whole = Self::default();
        let mut rest = Self::from(self.constant);
        for (atom, coefficient) in &self.terms {
            match coefficient % divisor {
                0 if op == AffineOp::Mod => {}
                0 => whole.terms.push((atom.clone(), coefficient / divisor)),
                _ => rest.terms.push((atom.clone(), *coefficient)),
            }
        }
        match rest.as_const() {
            Some(constant) => whole.plus(divide(op, constant, divisor)),
            None => whole.add_scaled(&Self::default().with_new_term(Atom::binary(op, rest, divisor.into()), 1), 1),
        }
    }

    /// Returns the expression as an SSA value: a constant, an existing value, or a new `affine.apply`.
    pub fn materialize(&self, builder: &mut Builder) -> ValueId {
        match (&*self.terms, self.constant) {
            ([], constant) => builder.const_index(constant),
            ([(Atom::Value(value), 1)], 0) => *value,
            _ => min_or_max(builder, OpKind::AffineApply, std::slice::from_ref(self)),
        }
    }
}

/// Division and remainder as affine maps define them. The divisor is positive.
pub fn divide(op: AffineOp, dividend: i64, divisor: i64) -> i64 {
    let remainder = dividend.rem_euclid(divisor);
    match op {
        AffineOp::Mod => remainder,
        _ => dividend.div_euclid(divisor) + i64::from(op == AffineOp::CeilDiv && remainder != 0),
    }
}

/// Emits the `affine.min` or `affine.max` of `exprs`, according to `kind`. A single expression needs neither op.
pub fn min_or_max(builder: &mut Builder, kind: OpKind, exprs: &[Expr]) -> ValueId {
    match exprs {
        [only] if kind != OpKind::AffineApply => only.materialize(builder),
        _ => {
            let value_map = ValueMap::new(builder, exprs);
            builder.affine_value(kind, value_map.applied())
        }
    }
}

struct Composer<'m> {
    module: &'m Module,
    applies_left: u32,
}

impl Composer<'_> {
    fn value(&mut self, value: ValueId) -> Expr {
        let Some(op) = self.module.defining_op(value) else { return value.into() };
        if self.module.kind(op) == OpKind::AffineApply && self.applies_left > 0 {
            self.applies_left -= 1;
            let applied = Applied::of(self.module, op, "map", 0);
            return self.expr(applied, &applied.map.results[0]).unwrap_or_else(|_| value.into());
        }
        self.module.constant_int(value).map_or_else(|| value.into(), Expr::from)
    }

    fn expr(&mut self, applied: Applied, expr: &AffineExpr) -> Result<Expr, Overflow> {
        let (op, [lhs, rhs]) = match expr {
            AffineExpr::Const(constant) => return Ok((*constant).into()),
            AffineExpr::Binary(op, sides) => (*op, &**sides),
            leaf => return Ok(self.value(applied.operand(leaf).expect("a dimension or symbol"))),
        };
        if op == AffineOp::Add {
            return self.expr(applied, lhs)?.add_scaled(&self.expr(applied, rhs)?, 1);
        }
        let swapped = op == AffineOp::Mul && rhs.any(&mut |part| matches!(part, AffineExpr::Dim(_)));
        let (lhs, rhs) = if swapped { (rhs, lhs) } else { (lhs, rhs) };
        let lhs = self.expr(applied, lhs)?;
        // The right operand must remain a symbol. An `affine.apply` that defines it is not composed, because the
        // operands of that op need not be symbols.
        let rhs = Composer { module: self.module, applies_left: 0 }.expr(applied, rhs)?;
        match (op, lhs.as_const(), rhs.as_const()) {
            (AffineOp::Mul, _, Some(factor)) => lhs.times(factor),
            (AffineOp::Mul, Some(factor), _) => rhs.times(factor),
            (_, _, Some(divisor @ 1..)) => lhs.divide(op, divisor),
            _ => Ok(Expr::default().with_new_term(Atom::binary(op, lhs, rhs), 1)),
        }
    }
}

/// An affine map together with its operands, like upstream's `AffineValueMap`.
#[derive(Clone, Debug)]
pub struct ValueMap {
    pub map: AffineMap,
    pub operands: SmallVec<[ValueId; 4]>,
}

impl ValueMap {
    /// Builds the map whose results are `exprs`. A value becomes a symbol if it is a divisor or a right factor, or if
    /// it is defined at the top level of the function. Other values become dimensions.
    pub fn new(module: &Module, exprs: &[Expr]) -> Self {
        let mut builder = MapBuilder::default();
        exprs.iter().for_each(|expr| builder.collect(module, expr, false));
        builder.dims.retain(|dim| !builder.symbols.contains(dim));
        let results = exprs.iter().map(|expr| builder.write(expr));
        let map = AffineMap::new(builder.dims.len() as u32, builder.symbols.len() as u32, results);
        builder.dims.extend_from_slice(&builder.symbols);
        Self { map, operands: builder.dims }
    }

    pub fn copy_of(applied: Applied) -> Self {
        Self { map: applied.map.clone(), operands: applied.operands.into() }
    }

    pub fn applied(&self) -> Applied<'_> {
        Applied::new(&self.map, &self.operands)
    }

    /// Returns the integer set in which every result is at least zero.
    pub fn non_negative(&self) -> IntegerSet {
        IntegerSet { constraints: self.map.clone(), equalities: self.map.results.iter().map(|_| false).collect() }
    }
}

/// Whether `value` is defined directly in a function's body, which makes it a valid symbol throughout that function.
pub fn is_top_level(module: &Module, value: ValueId) -> bool {
    let owner = module.defining_block(value).and_then(|block| module.block_owner(block));
    owner.is_some_and(|owner| module.kind(owner) == OpKind::Func)
}

#[derive(Default)]
struct MapBuilder {
    dims: SmallVec<[ValueId; 4]>,
    symbols: SmallVec<[ValueId; 4]>,
}

impl MapBuilder {
    fn collect(&mut self, module: &Module, expr: &Expr, symbolic: bool) {
        for (atom, _) in &expr.terms {
            match atom {
                Atom::Value(value) => {
                    let list =
                        if symbolic || is_top_level(module, *value) { &mut self.symbols } else { &mut self.dims };
                    if !list.contains(value) {
                        list.push(*value);
                    }
                }
                Atom::Binary(_, sides) => {
                    self.collect(module, &sides[0], symbolic);
                    self.collect(module, &sides[1], true);
                }
            }
        }
    }

    fn write(&self, expr: &Expr) -> AffineExpr {
        let added = expr.terms.iter().filter(|(_, coefficient)| *coefficient > 0);
        let subtracted = expr.terms.iter().filter(|(_, coefficient)| *coefficient < 0);
        let terms = added.chain(subtracted).map(|(atom, coefficient)| self.atom(atom) * *coefficient);
        terms.fold(AffineExpr::Const(0), |sum, term| sum + term) + expr.constant
    }

    fn atom(&self, atom: &Atom) -> AffineExpr {
        match atom {
            Atom::Binary(op, sides) => AffineExpr::binary(*op, self.write(&sides[0]), self.write(&sides[1])),
            Atom::Value(value) => {
                let position = |list: &[ValueId]| list.iter().position(|other| other == value).map(|at| at as u32);
                let symbol = || position(&self.symbols).map(AffineExpr::Symbol);
                position(&self.dims).map(AffineExpr::Dim).or_else(symbol).expect("every value was collected")
            }
        }
    }
}

//! Builds a [`Nest`] from IR values and scalar ops. Each method gives `None` for what a nest cannot express.

use loopcheck_ir::dialect::affine::{AffineAccess, Applied};
use loopcheck_ir::dialect::arith::IntBinary;
use loopcheck_ir::{AffineExpr, AffineOp, Module, OpId, OpKind, Type, ValueId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::form::{
    Access, AccessId, Column, ColumnId, Extent, Index, IndexId, Level, MAX_LOOPS, Nest, Operand, Output, Source,
};
use crate::Scalar;
use crate::attributes::unsupported_attribute;
use crate::code::{Code, Reg, RegClass};
use crate::dense::has_kernel;
use crate::lower::is_supported;
use crate::scalar::int::IntFlags;
use crate::scalar::{FastMath, ScalarOp, ScalarType};

/// A body with more ops runs on the plain path. This bounds the time to build a nest, and the memory of its columns.
pub(super) const MAX_OPS: usize = 200;

/// What a value of the body is in the nest.
#[derive(Clone, Copy)]
pub(super) enum Term {
    Index(IndexId),
    Column(ColumnId),
}

pub(super) type Terms = SmallVec<[Term; 4]>;

pub(super) struct Builder<'c> {
    pub module: &'c Module,
    pub code: &'c Code<'c>,
    /// The op that the nest stands for.
    op: OpId,
    pub nest: Nest,
    pub terms: FxHashMap<ValueId, Term>,
    /// For each index, whether it depends on a loop.
    varies: Vec<bool>,
}

/// Adds `item` unless the list has it, and returns its position.
fn intern<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

impl<'c> Builder<'c> {
    pub fn new(code: &'c Code<'c>, op: OpId) -> Self {
        Self { module: code.module, code, op, nest: Nest::default(), terms: FxHashMap::default(), varies: Vec::new() }
    }

    pub fn reg(&self, value: ValueId) -> Reg {
        self.code.registers[value.index()]
    }

    /// Adds a loop inside those so far, and returns its level.
    pub fn level(&mut self, extent: Extent, must_be_parallel: bool) -> Option<usize> {
        self.nest.levels.push(Level { extent, fuel: 0, must_be_parallel, body: None });
        Some(self.nest.levels.len() - 1).filter(|&level| level < MAX_LOOPS)
    }

    pub fn index(&mut self, index: Index) -> IndexId {
        let varies = match index {
            Index::Constant(_) | Index::Register(_) | Index::Invariant(..) => false,
            Index::Loop(_) | Index::InductionVariable { .. } => true,
            Index::Add(a, b) | Index::Sub(a, b) | Index::Mul(a, b) => self.varies[a] || self.varies[b],
        };
        let id = intern(&mut self.nest.indices, index);
        self.varies.resize(self.nest.indices.len(), varies);
        id
    }

    pub fn counter(&mut self, level: usize) -> Term {
        Term::Index(self.index(Index::Loop(level)))
    }

    pub fn invariant(&self, term: Term) -> Option<IndexId> {
        if let Term::Index(index) = term { (!self.varies[index]).then_some(index) } else { None }
    }

    pub fn add_column(&mut self, num: ScalarType, source: Source) -> ColumnId {
        self.nest.columns.iter().position(|known| known.source == source).unwrap_or_else(|| {
            self.nest.columns.push(Column { num, source });
            self.nest.columns.len() - 1
        })
    }

    pub fn column(&mut self, term: Term) -> ColumnId {
        match term {
            Term::Index(index) => self.add_column(ScalarType::INDEX, Source::Index(index)),
            Term::Column(column) => column,
        }
    }

    /// A value that is in its register before the nest starts, with the type of its scalars.
    pub fn operand(&self, value: ValueId) -> Option<(Operand, ScalarType)> {
        let (module, ty) = (self.module, self.module.type_of(value));
        let is_constant = ty.is_scalar()
            && module
                .defining_op(value)
                .is_some_and(|op| matches!(module.kind(op), OpKind::Constant | OpKind::IndexConstant));
        (is_supported(ty) && (is_constant || !module.defined_inside(value, self.op))).then_some(())?;
        self.in_register(value)
    }

    pub fn in_register(&self, value: ValueId) -> Option<(Operand, ScalarType)> {
        let ty = self.module.type_of(value);
        let operand = match RegClass::of(ty) {
            RegClass::Scalar => Operand::Scalar,
            RegClass::View => Operand::Buffer,
            RegClass::Array => Operand::Array,
        };
        Some((operand(self.reg(value)), ScalarType::of(ty.element())?))
    }

    /// A scalar value of the body, or one from outside it.
    pub fn term(&mut self, value: ValueId) -> Option<Term> {
        if let Some(&term) = self.terms.get(&value) {
            return Some(term);
        }
        match self.operand(value)? {
            (Operand::Scalar(reg), _) if self.module.type_of(value) == Type::Index => {
                Some(Term::Index(self.index(Index::Register(reg))))
            }
            scalar @ (Operand::Scalar(_), _) => Some(self.read(scalar, &[])),
            _ => None,
        }
    }

    pub fn all_terms(&mut self, values: &[ValueId]) -> Option<Terms> {
        values.iter().map(|&value| self.term(value)).collect()
    }

    /// `None` unless all subscripts are linear.
    pub fn access(&mut self, (operand, num): (Operand, ScalarType), subscripts: &[Term]) -> Option<AccessId> {
        let linear = |term: &Term| if let Term::Index(index) = *term { Some(index) } else { None };
        let subscripts = subscripts.iter().map(linear).collect::<Option<_>>()?;
        Some(intern(&mut self.nest.accesses, Access { operand, num, subscripts }))
    }

    pub fn read(&mut self, (operand, num): (Operand, ScalarType), subscripts: &[Term]) -> Term {
        let source = match self.access((operand, num), subscripts) {
            Some(access) => Source::Read(access),
            None => Source::Lookup(operand, subscripts.iter().map(|&term| self.column(term)).collect()),
        };
        Term::Column(self.add_column(num, source))
    }

    /// Adds an output. `total` is the column that stands for its old value, if the body reads that.
    pub fn output(&mut self, access: AccessId, total: Option<ColumnId>, value: Term, result: Option<Reg>) {
        let value = self.column(value);
        self.nest.outputs.push(Output {
            access,
            value,
            total,
            result,
            is_overwritten: false,
            is_read: total.is_some(),
        });
    }

    /// A column for the old value of the output with this access. Two outputs may start from the same array.
    pub fn total(&mut self, access: AccessId) -> ColumnId {
        self.nest.columns.push(Column { num: self.nest.accesses[access].num, source: Source::Total(access) });
        self.nest.columns.len() - 1
    }

    /// Applies `op` to one to three operands. Its result has the type `num`.
    pub fn apply(&mut self, op: (ScalarOp, FastMath), operands: &[Term], num: ScalarType) -> Term {
        let operands = [0, 1, 2].map(|at| self.column(operands[at.min(operands.len() - 1)]));
        Term::Column(self.add_column(num, Source::Apply(op, operands)))
    }

    /// Applies a binary op to `index` values. The result is linear where it can be.
    pub fn on_indices(&mut self, op: ScalarOp, lhs: Term, rhs: Term) -> Term {
        // A nest runs only if no index overflows, so `nsw` holds.
        let is = |wanted| matches!(op, ScalarOp::Int(op, _, flags) if op == wanted && !flags.nuw());
        let index = match (lhs, rhs) {
            (Term::Index(a), Term::Index(b)) => match (self.varies[a], self.varies[b]) {
                (false, false) => Some(Index::Invariant(op, a, b)),
                _ if is(IntBinary::AddI) || op == ScalarOp::Affine(AffineOp::Add) => Some(Index::Add(a, b)),
                _ if is(IntBinary::SubI) => Some(Index::Sub(a, b)),
                _ if !is(IntBinary::MulI) && op != ScalarOp::Affine(AffineOp::Mul) => None,
                (true, false) => Some(Index::Mul(a, b)),
                (false, true) => Some(Index::Mul(b, a)),
                (true, true) => None,
            },
            _ => None,
        };
        match index {
            Some(index) => Term::Index(self.index(index)),
            None => self.apply((op, FastMath::NONE), &[lhs, rhs], ScalarType::INDEX),
        }
    }

    /// `leaf` gives the value of each dimension and symbol.
    pub fn expr(&mut self, expr: &AffineExpr, leaf: &dyn Fn(&mut Self, &AffineExpr) -> Option<Term>) -> Option<Term> {
        (self.nest.indices.len() + self.nest.columns.len() < 4 * MAX_OPS).then_some(())?;
        match expr {
            AffineExpr::Const(value) => Some(Term::Index(self.index(Index::Constant(*value)))),
            AffineExpr::Dim(_) | AffineExpr::Symbol(_) => leaf(self, expr),
            AffineExpr::Binary(op, sides) => {
                let (lhs, rhs) = (self.expr(&sides[0], leaf)?, self.expr(&sides[1], leaf)?);
                Some(self.on_indices(ScalarOp::Affine(*op), lhs, rhs))
            }
        }
    }

    pub fn applied(&mut self, applied: Applied) -> Option<Terms> {
        let leaf = |builder: &mut Self, leaf: &AffineExpr| builder.term(applied.operand(leaf)?);
        applied.map.results.iter().map(|expr| self.expr(expr, &leaf)).collect()
    }

    pub fn min_or_max(&mut self, applied: Applied, pick: IntBinary) -> Option<Term> {
        let op = ScalarOp::Int(pick, 64, IntFlags::NONE);
        self.applied(applied)?.into_iter().reduce(|best, next| self.on_indices(op, best, next))
    }

    /// The array and the subscripts of a load, a store or a `tensor.extract`.
    pub fn place(&mut self, op: OpId, is_store: bool) -> Option<((Operand, ScalarType), Terms)> {
        let (module, operands) = (self.module, &self.module.operands(op)[usize::from(is_store)..]);
        module.attr(op, "alignment").is_none().then_some(())?;
        let subscripts = match AffineAccess::of(module, op) {
            Some(access) => self.applied(access.subscripts(module))?,
            None => self.all_terms(&operands[1..])?,
        };
        Some((self.operand(operands[0])?, subscripts))
    }

    /// Whether the plain path would get past the attributes of `op`.
    pub fn accepts(&self, op: OpId) -> Option<()> {
        unsupported_attribute(self.module, op).is_none().then_some(())
    }

    /// Adds an op that computes scalars or reads one.
    pub fn scalar_op(&mut self, op: OpId) -> Option<()> {
        let (module, results) = (self.module, self.module.results(op));
        let ty = module.type_of(*results.first()?);
        ScalarType::of(ty)?;
        let term = match module.kind(op) {
            OpKind::Constant | OpKind::IndexConstant => return self.operand(results[0]).map(drop),
            OpKind::UbPoison => self.read((Operand::Constant(Scalar::POISON), ScalarType::of(ty)?), &[]),
            OpKind::AffineApply | OpKind::AffineMax => {
                self.min_or_max(Applied::of(module, op, "map", 0), IntBinary::MaxSI)?
            }
            OpKind::AffineMin => self.min_or_max(Applied::of(module, op, "map", 0), IntBinary::MinSI)?,
            OpKind::AffineLoad | OpKind::MemRefLoad | OpKind::TensorExtract => {
                let (operand, subscripts) = self.place(op, false)?;
                self.read(operand, &subscripts)
            }
            _ => {
                let operands = self.all_terms(module.operands(op))?;
                return self.elementwise(op, &operands);
            }
        };
        self.terms.insert(results[0], term);
        Some(())
    }

    pub fn elementwise(&mut self, op: OpId, operands: &[Term]) -> Option<()> {
        let module = self.module;
        for (number, &result) in module.results(op).iter().enumerate() {
            let (scalar_op, ty) = (ScalarOp::of(module, op, number)?, module.type_of(result));
            let term = match (scalar_op, operands) {
                (ScalarOp::Int(..), &[lhs, rhs]) if ty == Type::Index => self.on_indices(scalar_op, lhs, rhs),
                _ => self.apply((scalar_op, FastMath::of(module, op)), operands, ScalarType::of(ty.element())?),
            };
            self.terms.insert(result, term);
        }
        Some(())
    }

    pub fn finish(self) -> Option<Nest> {
        let mut nest = self.nest;
        (!nest.has_parallel_loop || nest.outputs.iter().all(|output| output.result.is_none())).then_some(())?;
        // For each column, whether it depends on a total.
        let mut depends = Vec::with_capacity(nest.columns.len());
        for column in &nest.columns {
            let (operands, is_slow): (&[ColumnId], _) = match &column.source {
                &Source::Apply((op, fast_math), ref operands) => {
                    (operands, !has_kernel(op, fast_math, nest.columns[operands[2]].num))
                }
                Source::Lookup(_, subscripts) => (subscripts, true),
                _ => (&[], false),
            };
            depends.push(matches!(column.source, Source::Total(_)) || operands.iter().any(|&at| depends[at]));
            nest.slow_columns += u64::from(is_slow);
        }
        let folds = |output: &Output| match (&nest.columns[output.value].source, output.total) {
            (&Source::Apply((ScalarOp::Int(..) | ScalarOp::Float(..), _), [a, b, _]), Some(total)) => {
                (a == total && !depends[b]) || (b == total && !depends[a])
            }
            _ => false,
        };
        let dependent = depends.iter().filter(|&&depends| depends).count();
        nest.only_folds = nest.outputs.iter().all(folds) && dependent == 2 * nest.outputs.len();
        // The totals are updated one after another, so none may be the new value of another.
        let swaps =
            |output: &Output| nest.outputs.iter().any(|it| it.total == Some(output.value) && it.total != output.total);
        let shares_buffer = |output: &Output| {
            output.result.is_none() && nest.outputs.iter().filter(|it| it.access == output.access).count() > 1
        };
        (!nest.outputs.is_empty() && !nest.outputs.iter().any(|it| swaps(it) || shares_buffer(it))).then_some(nest)
    }
}

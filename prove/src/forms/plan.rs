//! Decides which forms that of a term is made from. A whole tree of sums, or of one op on sets, is taken at once, so that
//! a long chain does not get a form for each of its links.

use std::collections::BTreeMap;

use loopcheck_interp::Scalar;
use loopcheck_interp::symbolic::{Conversion, IntFlags, Node, Operation, ScalarOp, ScalarType, Term};
use loopcheck_ir::AffineOp;
use loopcheck_ir::dialect::arith::{Cast, FloatBinary, IntBinary};
use loopcheck_ir::dialect::math::FloatUnary;

use super::number::Number;
use super::{Forms, Mode, Shape};

pub(super) type Operand = (Term, Mode);

#[derive(Clone, Copy)]
pub(super) enum Factor {
    One,
    Times(Operand),
    Over(Operand),
}

/// One part of a sum: a coefficient, a term, and what that is multiplied by.
pub(super) type Part = (Number, Operand, Factor);

pub(super) enum Plan {
    Is(Shape),
    Sum(ScalarType, Vec<Part>),
    Set(ScalarOp, Vec<Operand>),
    /// With the type of the result.
    Apply(ScalarOp, [Operand; 3], ScalarType),
    Traps(ScalarOp, [Operand; 3]),
}

impl Plan {
    pub fn operands(&self) -> Vec<Operand> {
        let of_part = |&(_, first, factor): &Part| match factor {
            Factor::One => [first; 2],
            Factor::Times(second) | Factor::Over(second) => [first, second],
        };
        match self {
            Self::Is(_) => Vec::new(),
            Self::Sum(_, parts) => parts.iter().flat_map(of_part).collect(),
            Self::Set(_, operands) => operands.clone(),
            Self::Apply(_, operands, _) | Self::Traps(_, operands) => operands.to_vec(),
        }
    }
}

/// Whether the result can show which NaN an operand is.
pub(crate) fn exposes_bits(op: ScalarOp) -> bool {
    matches!(
        op,
        ScalarOp::Float(FloatBinary::CopySign, _)
            | ScalarOp::Cast(Conversion { op: Cast::Bitcast, from: ScalarType::Float(_), .. })
    )
}

/// The op without its flags, and in one spelling. Where two spellings differ, one of them has UB.
pub(super) fn plain(op: ScalarOp) -> ScalarOp {
    let on_index = |op| ScalarOp::Int(op, 64, IntFlags::NONE);
    match op {
        ScalarOp::Int(op, width, _) => ScalarOp::Int(op, width, IntFlags::NONE),
        ScalarOp::Affine(AffineOp::Add) => on_index(IntBinary::AddI),
        ScalarOp::Affine(AffineOp::Mul) => on_index(IntBinary::MulI),
        ScalarOp::Affine(AffineOp::FloorDiv) => on_index(IntBinary::FloorDivSI),
        ScalarOp::Affine(AffineOp::CeilDiv) => on_index(IntBinary::CeilDivSI),
        ScalarOp::Cast(cast) => {
            let op = match cast.op {
                Cast::IndexCast | Cast::IndexCastUI if cast.to.width() < cast.from.width() => Cast::TruncI,
                Cast::IndexCast => Cast::ExtSI,
                Cast::IndexCastUI if cast.to == cast.from => Cast::ExtSI,
                Cast::IndexCastUI => Cast::ExtUI,
                other => other,
            };
            ScalarOp::Cast(Conversion { op, flags: IntFlags::NONE, ..cast })
        }
        other => other,
    }
}

/// Whether the op is one of `+ - * /`, negation and `fma`.
pub(super) fn is_rational(op: ScalarOp) -> bool {
    use FloatBinary::*;
    match op {
        ScalarOp::Float(AddF | SubF | MulF | DivF, kind)
        | ScalarOp::FloatUnary(FloatUnary::NegF, kind)
        | ScalarOp::Fma(kind) => kind.is_closed(),
        _ => false,
    }
}

/// The modes of the operands. Real numbers reach only through continuous functions, and through the arms of a select.
pub(super) fn modes(operation: Operation, mode: Mode) -> [Mode; 3] {
    use {FloatBinary::*, FloatUnary::*};
    match operation.op {
        ScalarOp::Select => [Mode::Exact, mode, mode],
        ScalarOp::FloatUnary(Ceil | Floor | Round | RoundEven | Trunc, _)
        | ScalarOp::Float(RemF | Atan2 | CopySign | PowF, _) => [Mode::Exact; 3],
        ScalarOp::Float(_, kind) | ScalarOp::FloatUnary(_, kind) | ScalarOp::Fma(kind) if kind.is_closed() => [mode; 3],
        _ => [Mode::Exact; 3],
    }
}

fn forms_sets(op: ScalarOp) -> bool {
    use {FloatBinary::*, IntBinary::*};
    matches!(
        op,
        ScalarOp::Int(AndI | OrI | XOrI | MinSI | MaxSI | MinUI | MaxUI, ..)
            | ScalarOp::Float(MinimumF | MaximumF | MinNumF | MaxNumF, _)
    )
}

/// A term as a sum of at most two parts.
type Linear = [Option<(Number, Term, Factor)>; 2];

impl Forms<'_> {
    pub(super) fn plan(&mut self, term: Term, mode: Mode) -> Option<Plan> {
        self.spend(1)?;
        let (operation, operands) = match self.terms.node(term) {
            Node::Constant(value) if !value.is_poison() => return Some(Plan::Is(Shape::Constant(value.bits()))),
            Node::Apply(operation, operands) => (operation, operands),
            _ => return Some(Plan::Is(Shape::Term(term))),
        };
        let (op, modes) = (plain(operation.op), modes(operation, mode));
        let with_modes = [0, 1, 2].map(|at| (operands[at], modes[at]));
        let ty = self.terms.type_of(term).unwrap_or(ScalarType::INDEX);
        // Whether an op traps also depends on poison, and the bits of a NaN on how it was made.
        let sees_poison = operation.is_trap && operands.iter().any(|&operand| self.terms.may_be_poison(operand));
        Some(if sees_poison || exposes_bits(op) {
            Plan::Is(Shape::Term(term))
        } else if operation.is_trap {
            Plan::Traps(operation.op, with_modes)
        } else if self.linear(term, ty, mode).is_some() {
            Plan::Sum(ty, self.parts(term, ty, mode)?)
        } else if forms_sets(op) {
            Plan::Set(op, self.members(term, op)?.into_iter().map(|member| (member, modes[0])).collect())
        } else {
            Plan::Apply(op, with_modes, ty)
        })
    }

    fn linear(&self, term: Term, ty: ScalarType, mode: Mode) -> Option<Linear> {
        let Node::Apply(operation, operands @ [a, b, c]) = self.terms.node(term) else { return None };
        let (op, constant) = (plain(operation.op), |term| self.terms.as_constant(term).filter(|it| !it.is_poison()));
        let number = |term| Number::of(constant(term)?, ty);
        let is_finite = |&operand: &Term| constant(operand).is_none() || number(operand).is_some();
        let is_real = mode == Mode::Real && is_rational(op) && operands.iter().all(is_finite);
        (!operation.is_trap && self.terms.type_of(term) == Some(ty) && (is_real || op.floats().1.is_none()))
            .then_some(())?;
        let alone = |sign, term| Some((Number::whole(sign, ty), term, Factor::One));
        let product = || match (number(a), number(b)) {
            (Some(factor), _) => Some((factor, b, Factor::One)),
            (_, Some(factor)) => Some((factor, a, Factor::One)),
            _ => Some((Number::whole(1, ty), a, Factor::Times((b, mode)))),
        };
        Some(match op {
            ScalarOp::Int(IntBinary::AddI, ..) | ScalarOp::Float(FloatBinary::AddF, _) => [alone(1, a), alone(1, b)],
            ScalarOp::Int(IntBinary::SubI, ..) | ScalarOp::Float(FloatBinary::SubF, _) => [alone(1, a), alone(-1, b)],
            ScalarOp::Int(IntBinary::MulI, ..) | ScalarOp::Float(FloatBinary::MulF, _) => [product(), None],
            ScalarOp::Int(IntBinary::ShLI, width, _) => {
                let amount = constant(b).map(Scalar::bits).filter(|&amount| amount < width.into())?;
                [alone(1 << amount, a), None]
            }
            ScalarOp::FloatUnary(FloatUnary::NegF, _) => [alone(-1, a), None],
            ScalarOp::Fma(_) => [product(), alone(1, c)],
            ScalarOp::Float(FloatBinary::DivF, _) => match number(b) {
                Some(divisor) => [Some((divisor.reciprocal()?, a, Factor::One)), None],
                None => [Some((Number::whole(1, ty), a, Factor::Over((b, mode)))), None],
            },
            _ => return None,
        })
    }

    /// Takes users before their operands, so that a term which several sums share is expanded once.
    fn parts(&mut self, root: Term, ty: ScalarType, mode: Mode) -> Option<Vec<Part>> {
        let (mut pending, mut parts) = (BTreeMap::from([(root, Number::whole(1, ty))]), Vec::new());
        while let Some((term, weight)) = pending.pop_last() {
            self.spend(weight.cost())?;
            let Some(linear) = self.linear(term, ty, mode) else {
                parts.push((weight, (term, mode), Factor::One));
                continue;
            };
            for (coefficient, operand, factor) in linear.into_iter().flatten() {
                let coefficient = coefficient.times(&weight, ty);
                match factor {
                    Factor::One => {
                        let known = pending.entry(operand).or_insert(Number::ZERO);
                        *known = if *known == Number::ZERO { coefficient } else { known.plus(&coefficient, ty) };
                    }
                    _ => parts.push((coefficient, (operand, mode), factor)),
                }
            }
        }
        Some(parts)
    }

    /// The operands of a tree of `op`. One that a tree of `xori` has an even number of times is there twice.
    fn members(&mut self, root: Term, op: ScalarOp) -> Option<Vec<Term>> {
        let (mut pending, mut members) = (BTreeMap::from([(root, true)]), Vec::new());
        while let Some((term, is_odd)) = pending.pop_last() {
            self.spend(1)?;
            match self.terms.node(term) {
                Node::Apply(operation, [a, b, _]) if plain(operation.op) == op => {
                    [a, b].into_iter().for_each(|operand| *pending.entry(operand).or_default() ^= is_odd);
                }
                _ => members.extend(std::iter::repeat_n(term, if is_odd { 1 } else { 2 })),
            }
        }
        Some(members)
    }
}

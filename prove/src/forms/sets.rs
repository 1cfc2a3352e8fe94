//! The forms of ops on sets, of comparisons and selects, and of all other ops that are no sum.
//!
//! An integer is held sign-extended, so comparisons, minima and bitwise ops are the same at every width.

use loopcheck_interp::Scalar;
use loopcheck_interp::symbolic::{Conversion, IntFlags, Operation, ScalarOp, ScalarType};
use loopcheck_ir::dialect::arith::{AtomicKind, Cast, IntBinary, IntPredicate};

use super::{Form, Forms, Shape};

const XOR: ScalarOp = at_any_width(IntBinary::XOrI);

const fn at_any_width(op: IntBinary) -> ScalarOp {
    ScalarOp::Int(op, 64, IntFlags::NONE)
}

impl Forms<'_> {
    pub(super) fn set(&mut self, op: ScalarOp, operands: Vec<Form>) -> Option<Form> {
        let (op, identity) = match op {
            ScalarOp::Int(op, width, _) => {
                (at_any_width(op), AtomicKind::of_combiner(op.into()).map(|kind| ScalarType::Int(width).identity(kind)))
            }
            ScalarOp::Float(binary, kind) => {
                // A type without infinities or without NaN has no identity for some of these.
                let combiner = AtomicKind::of_combiner(binary.into()).filter(|_| kind.highest().is_infinite());
                (op, combiner.map(|combiner| ScalarType::Float(kind).identity(combiner)))
            }
            _ => (op, None),
        };
        let (mut members, mut constant) = (Vec::new(), None);
        for operand in operands {
            match self.shape(operand) {
                Shape::Set(own, inner) if *own == op => members.extend(inner),
                _ => members.push(operand),
            }
        }
        self.spend(members.len())?;
        for value in members.iter().filter_map(|&member| self.as_constant(member)) {
            constant = Some(constant.map_or(value, |all| Operation::from(op).evaluate([all, value, value])));
        }
        members.retain(|&member| self.as_constant(member).is_none());
        members.extend(constant.filter(|&it| Some(it) != identity || members.is_empty()).map(|it| self.constant(it)));
        members.sort_unstable();
        let kept = members.chunk_by(Form::eq).filter(|same| op != XOR || same.len() % 2 == 1).map(|same| same[0]);
        Some(match Vec::from_iter(kept)[..] {
            [] => self.constant(Scalar::default()),
            [only] => only,
            ref members => self.intern(Shape::Set(op, members.into())),
        })
    }

    /// The condition that `form` negates.
    fn negated(&self, form: Form) -> Option<Form> {
        let Shape::Set(XOR, members) = self.shape(form) else { return None };
        let is_true = |member: Form| self.as_constant(member) == Some(Scalar::bool(true));
        match members[..] {
            [a, b] if is_true(a) => Some(b),
            [a, b] if is_true(b) => Some(a),
            _ => None,
        }
    }

    /// Each comparison becomes `eq`, `slt` or `ult`, or the negation of one.
    fn comparison(&mut self, predicate: IntPredicate, a: Form, b: Form) -> Option<Form> {
        use IntPredicate::*;
        let (basic, a, b) = match predicate {
            Eq | Ne => (Eq, a.min(b), a.max(b)),
            Slt | Sge => (Slt, a, b),
            Sgt | Sle => (Slt, b, a),
            Ult | Uge => (Ult, a, b),
            Ugt | Ule => (Ult, b, a),
        };
        let shape = Shape::Apply(ScalarOp::CmpI(basic), [a, b, b]);
        let form = if a == b { self.constant(Scalar::bool(basic == Eq)) } else { self.intern(shape) };
        let negation = self.constant(Scalar::bool(matches!(predicate, Ne | Sge | Sle | Uge | Ule)));
        self.set(XOR, vec![form, negation])
    }

    fn select(&mut self, [condition, a, b]: [Form; 3], width: u8) -> Option<Form> {
        let [condition, a, b] = self.negated(condition).map_or([condition, a, b], |positive| [positive, b, a]);
        let extremum = |least, greatest, [x, y, _]: [Form; 3]| match [a, b] {
            arms if arms == [x, y] => Some(least),
            arms => (arms == [y, x]).then_some(greatest),
        };
        let extremum = match *self.shape(condition) {
            Shape::Constant(bits) => return Some(if bits != 0 { a } else { b }),
            _ if a == b => return Some(a),
            Shape::Apply(ScalarOp::CmpI(IntPredicate::Slt), it) => extremum(IntBinary::MinSI, IntBinary::MaxSI, it),
            Shape::Apply(ScalarOp::CmpI(IntPredicate::Ult), it) => extremum(IntBinary::MinUI, IntBinary::MaxUI, it),
            _ => None,
        };
        match extremum {
            Some(op) => self.set(ScalarOp::Int(op, width, IntFlags::NONE), vec![a, b]),
            None => Some(self.intern(Shape::Apply(ScalarOp::Select, [condition, a, b]))),
        }
    }

    /// `width` is that of the result.
    pub(super) fn apply(&mut self, op: ScalarOp, mut operands: [Form; 3], width: u8) -> Option<Form> {
        let operation = Operation::from(op);
        if let [Some(a), Some(b), Some(c)] = operands.map(|operand| self.as_constant(operand))
            && op.floats() == (None, None)
            && !operation.may_trap()
            && !operation.evaluate([a, b, c]).is_poison()
        {
            return Some(self.constant(operation.evaluate([a, b, c])));
        }
        match op {
            ScalarOp::Select => return self.select(operands, width),
            ScalarOp::CmpI(predicate) => return self.comparison(predicate, operands[0], operands[1]),
            ScalarOp::Cast(Conversion { op: Cast::ExtSI, .. }) => return Some(operands[0]),
            _ if operation.commutes() => operands[..2].sort_unstable(),
            _ => {}
        }
        operands[2] = operands[operation.arity() - 1];
        Some(self.intern(Shape::Apply(op, operands)))
    }
}

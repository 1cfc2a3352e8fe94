//! The rule for the ops of the `complex` dialect.
//!
//! No complex number enters the pool, since a program could not print one that it returns. Its two parts are offered
//! instead, and a later op finds the number as their operand.

use loopcheck_ir::dialect::complex::{Complex, Form};
use loopcheck_ir::dialect::linalg::LinalgNamed;
use loopcheck_ir::{Attr, FloatKind, OpKind, OpState, Type, ValueId};

use super::shared::state;
use crate::builder::{Class, Container, Generator};

/// The complex number that `part` was taken from.
fn whole(g: &Generator, part: ValueId) -> Option<ValueId> {
    let op = g.defining_op(part).filter(|&op| matches!(g.kind(op), OpKind::Complex(Complex::Re | Complex::Im)))?;
    Some(g.operands(op)[0])
}

fn offer_parts(g: &mut Generator, number: ValueId) -> Option<()> {
    let part = g.type_of(number).part();
    [Complex::Re, Complex::Im].into_iter().try_for_each(|kind| {
        let value = g.value(state(kind, &[number], part));
        g.offer(value)
    })
}

/// Mostly a number that a fold looks for: a zero, a one or a minus one, with a zero of either sign in each part.
fn constant(g: &mut Generator, kind: FloatKind) -> ValueId {
    let mut parts =
        [&[0.0, 0.0, -0.0, -0.0, 1.0, 1.0, -1.0][..], &[0.0, 0.0, -0.0]].map(|special| match g.chance(75) {
            true => Attr::float(g.pick(special), kind),
            false => Attr::Float(g.draw_scalar(Type::Float(kind)).bits(), kind),
        });
    if g.chance(15) {
        parts.reverse();
    }
    g.complex_constant(parts, Type::Float(kind))
}

fn created(g: &mut Generator, kind: FloatKind) -> ValueId {
    let ty = Type::Float(kind);
    let (real, imaginary) = (g.source(Container::Scalar, Class::Exactly(ty), 0..=0), g.scalar(ty));
    if g.chance(50) { g.complex_create(real, imaginary) } else { g.complex_create(imaginary, real) }
}

/// An earlier number with parts of this kind, or a new one.
fn operand(g: &mut Generator, kind: FloatKind) -> ValueId {
    let fits = |g: &Generator, part| g.type_of(part) == Type::Float(kind) && whole(g, part).is_some();
    match g.chance(60).then(|| g.existing(fits)).flatten().and_then(|part| whole(g, part)) {
        Some(number) => number,
        None if g.wants(|odds| odds.constant_operand) => constant(g, kind),
        None => created(g, kind),
    }
}

/// Two operands. One may be an operand of the other's op, which gives pairs such as `(a - b) + b`.
fn pair(g: &mut Generator, kind: FloatKind) -> [ValueId; 2] {
    let first = operand(g, kind);
    let earlier = g.defining_op(first).and_then(|op| g.operands(op).last().copied());
    let second = match earlier.filter(|&it| g.type_of(it) == g.type_of(first)) {
        Some(earlier) if g.chance(35) => earlier,
        _ if g.chance(40) => constant(g, kind),
        _ => operand(g, kind),
    };
    if g.chance(75) { [first, second] } else { [second, first] }
}

/// A round trip through an integer, or a number that is made from one.
fn bitcast(g: &mut Generator, kind: FloatKind) -> Option<ValueId> {
    let bits = Some(2 * kind.width()).filter(|&width| width <= 64).map(Type::Int)?;
    let integer = match g.chance(50) {
        true => {
            let number = operand(g, kind);
            g.value(state(Complex::Bitcast, &[number], bits))
        }
        false => g.scalar(bits),
    };
    Some(g.value(state(Complex::Bitcast, &[integer], Type::complex(Type::Float(kind)))))
}

/// One element of the result of a named linalg op on tensors of complex numbers.
fn through_linalg(g: &mut Generator, named: LinalgNamed, kind: FloatKind) -> Option<ValueId> {
    let (element, size) = (Type::complex(Type::Float(kind)), g.between(1, 2));
    let tensor = |subscripts: &&str| {
        let shape = vec![size; subscripts.len()];
        let elements = Vec::from_iter((0..shape.iter().product()).map(|_: i64| operand(g, kind)));
        g.value(state(OpKind::TensorFromElements, &elements, Type::tensor(&shape, element)))
    };
    let operands = Vec::from_iter(named.row().operands.iter().map(tensor));
    let (inputs, output) = operands.split_at(operands.len() - 1);
    let ty = g.type_of(output[0]);
    let op = g.with_implied_payload(OpState::new(named).segments(&[inputs, output]).result(ty))?;
    let mut extracted = vec![g.value(op)];
    for _ in 0..ty.rank()? {
        let subscript = g.between(0, size - 1);
        extracted.push(g.index(subscript));
    }
    Some(g.value(state(OpKind::TensorExtract, &extracted, element)))
}

/// The named op that applies `member`, if it is to stand for it here.
fn draw_named(g: &mut Generator, member: Complex) -> Option<LinalgNamed> {
    use LinalgNamed::*;
    (g.has_tensors() && !g.scope.has_only_scalars && g.wants(|odds| odds.tensor_operand)).then_some(())?;
    let named = match member {
        Complex::Add => Add,
        Complex::Sub => Sub,
        Complex::Mul => g.pick(&[Mul, Dot, Matvec, Matmul]),
        _ => return None,
    };
    Some(named).filter(|&named| g.has(named.into()))
}

fn with_flags(g: &mut Generator, state: OpState) -> OpState {
    if !g.wants(|odds| odds.fastmath) {
        return state;
    }
    state.attr("fastmath", Attr::Enum("arith.fastmath", g.pick(&["nsz", "contract", "reassoc", "afn", "nnan", "ninf"])))
}

pub(super) fn rule(g: &mut Generator, kind: OpKind) -> Option<()> {
    use FloatKind::{BF16, F16, F32, F64};
    let OpKind::Complex(member) = kind else { return None };
    g.is_on_host().then_some(())?;
    let float = g.draw_element(Class::Float).float_kind().filter(|it| [F16, BF16, F32, F64].contains(it))?;
    let (part, ty) = (Type::Float(float), Type::complex(Type::Float(float)));
    if let Some(named) = draw_named(g, member) {
        return through_linalg(g, named, float).and_then(|number| offer_parts(g, number));
    }
    let (operands, result) = match (member, member.form()) {
        (Complex::Constant, _) => return offer_new(g, |g| Some(constant(g, float))),
        (Complex::Create, _) => return offer_new(g, |g| Some(created(g, float))),
        (Complex::Bitcast, _) => return offer_new(g, |g| bitcast(g, float)),
        (_, Form::Unary) => (vec![operand(g, float)], ty),
        (_, Form::ToReal) => (vec![operand(g, float)], part),
        (_, Form::Binary) => (pair(g, float).to_vec(), ty),
        (_, Form::Comparison) => (pair(g, float).to_vec(), Type::I1),
        (_, Form::Other) => {
            let power = g.between(-3, 4);
            let power = if g.chance(50) { g.number(power, Type::I32) } else { g.scalar(Type::I8) };
            (vec![operand(g, float), power], ty)
        }
    };
    let op = state(member, &operands, result);
    let op = if member.form() == Form::Comparison { op } else { with_flags(g, op) };
    let value = g.value(op);
    if result == ty { offer_parts(g, value) } else { g.offer(value) }
}

fn offer_new(g: &mut Generator, make: impl FnOnce(&mut Generator) -> Option<ValueId>) -> Option<()> {
    make(g).and_then(|number| offer_parts(g, number))
}

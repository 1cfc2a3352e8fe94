//! Builds the payload region of a `linalg` op whose custom form leaves it out.
//!
//! The op's row in [`NamedOp::ALL`] says what it computes, and the operand types decide which `arith` and `math` ops do
//! that. The region must equal upstream's op for op, so that generic form is the same as upstream prints.

use super::Op;
use super::arith::float_width;
use crate::dialect::arith::Cast;
use crate::dialect::complex::Complex;
use crate::dialect::linalg::{Computation, Function, NamedOp};
use crate::{Attr, Builder, FloatKind, Location, Module, NamedAttr, OpKind, OpState, Point, RegionId, Type};

/// The type of the block argument for an operand of type `ty`. A vector operand is passed whole.
pub(super) fn payload_type(ty: Type) -> Type {
    if ty.as_vector().is_some() { ty } else { ty.element() }
}

/// A payload that is not yet in a module. Its values are numbered: first the arguments, then the result of each step.
pub(super) struct Payload {
    types: Vec<Type>,
    steps: Vec<(OpKind, Vec<usize>, Vec<NamedAttr>)>,
    yielded: usize,
}

impl Module {
    /// Gives a named `linalg` op, a transposition or a broadcast what its custom form implies: its payload, and its
    /// default maps. Returns `None` if the operands do not fit the op.
    pub fn with_implied_payload(&mut self, mut state: OpState) -> Option<OpState> {
        let payload = Payload::of(state.kind, &state.attrs, &self.types_of(&state.operands))?;
        super::of(state.kind)?.complete(self, &mut state);
        Some(state.region(payload.build(self, Location::default())))
    }
}

impl Payload {
    fn new(operands: &[Type]) -> Self {
        Self { types: operands.iter().copied().map(payload_type).collect(), steps: Vec::new(), yielded: 0 }
    }

    /// The payload of an op of this kind. Returns `None` if the operands do not fit the op.
    pub fn of(kind: OpKind, attrs: &[NamedAttr], operands: &[Type]) -> Option<Self> {
        let (mut payload, output) = (Self::new(operands), operands.len().checked_sub(1)?);
        // `linalg.transpose` and `linalg.broadcast` have no row. They yield their input, which is value 0.
        let Some(row) = NamedOp::from_name(kind.name()) else { return Some(payload) };
        let keyword = |name| attrs.iter().find(|attr| attr.name == name).and_then(|attr| attr.value.as_keyword());
        let unsigned = row.payload_follows_cast() && keyword("cast") == Some("cast_unsigned");
        let (to, inputs) = (payload.types[output], Vec::from_iter(0..output));
        payload.yielded = match (row.payload, inputs.len()) {
            (Computation::Cast, 1) => payload.cast(0, to, unsigned),
            (Computation::Apply(function), _) => payload.apply(function, &inputs)?,
            (Computation::ApplyKind, _) => payload.apply(Function::from_name(keyword("kind")?)?, &inputs)?,
            (Computation::CastAndApply(default), _) => {
                let function = keyword("fun").map_or(Some(default), Function::from_name)?;
                let operands = Vec::from_iter(inputs.iter().map(|&input| payload.cast(input, to, unsigned)));
                payload.apply(function, &operands)?
            }
            (Computation::Random, 3) => payload.random(to)?,
            (Computation::Pool(function), 2) => {
                let unsigned = unsigned || matches!(function, Function::MaxUnsigned | Function::MinUnsigned);
                let input = payload.cast(0, to, unsigned);
                payload.apply(function, &[output, input])?
            }
            (Computation::MultiplyAdd, 2 | 4) => {
                let mut factor = |input| {
                    let value = payload.cast(input, to, unsigned);
                    let zero_point = (inputs.len() == 4).then(|| payload.cast(input + 2, to, false));
                    zero_point.map_or(Some(value), |zero_point| payload.apply(Function::Sub, &[value, zero_point]))
                };
                let factors = [factor(0)?, factor(1)?];
                let product = payload.apply(Function::Mul, &factors)?;
                payload.apply(Function::Add, &[output, product])?
            }
            (Computation::Cast | Computation::Random | Computation::Pool(_) | Computation::MultiplyAdd, _) => {
                return None;
            }
        };
        Some(payload)
    }

    /// The payload of the short form of `linalg.map` or `linalg.reduce`, which is the single op `inner`.
    pub fn single(module: &mut Module, mut inner: OpState, operands: &[Type], output_first: bool) -> Option<Self> {
        let (mut payload, output) = (Self::new(operands), operands.len().checked_sub(1)?);
        if let Some(spec) = super::of(inner.kind) {
            spec.complete(module, &mut inner);
        }
        payload.yielded = payload.push(
            inner.kind,
            output_first.then_some(output).into_iter().chain(0..output).collect(),
            payload.types[output],
        );
        payload.steps[0].2.extend(inner.attrs);
        Some(payload)
    }

    fn push(&mut self, kind: OpKind, operands: Vec<usize>, ty: Type) -> usize {
        self.steps.push((kind, operands, Vec::new()));
        self.types.push(ty);
        self.types.len() - 1
    }

    /// An op without operands.
    fn leaf(&mut self, kind: OpKind, name: &'static str, value: Attr, ty: Type) -> usize {
        self.steps.push((kind, Vec::new(), vec![NamedAttr { name, value }]));
        self.types.push(ty);
        self.types.len() - 1
    }

    fn integer(&mut self, value: i64, to: Type) -> usize {
        let constant = self.leaf(OpKind::Constant, "value", Attr::i64(value), Type::I64);
        self.cast(constant, to, false)
    }

    /// The payload of `linalg.fill_rng_2d`: a step of a linear congruential generator for each subscript, whose
    /// result is scaled from the range of `i32` to that between the inputs.
    fn random(&mut self, to: Type) -> Option<usize> {
        use Function::{Add, Mul, Sub};
        let (least, greatest, mut state) = (0, 1, 2);
        let offset = self.integer(i32::MAX.into(), Type::F64);
        let [column, row] = [1, 0].map(|dimension| {
            let index = self.leaf(OpKind::LinalgIndex, "dim", Attr::i64(dimension), Type::Index);
            self.cast(index, Type::I32, false)
        });
        for subscript in [row, column] {
            state = self.apply(Add, &[subscript, state])?;
            for (function, constant) in [(Mul, 1_103_515_245), (Add, 12_345)] {
                let constant = self.integer(constant, Type::I32);
                state = self.apply(function, &[state, constant])?;
            }
        }
        let state = self.cast(state, Type::F64, false);
        let (shifted, range) = (self.apply(Add, &[offset, state])?, self.apply(Sub, &[greatest, least])?);
        let step = self.leaf(OpKind::Constant, "value", Attr::float(2.328_306_4e-10, FloatKind::F64), Type::F64);
        let scale = self.apply(Mul, &[range, step])?;
        let scaled = self.apply(Mul, &[shifted, scale])?;
        let result = self.apply(Add, &[scaled, least])?;
        Some(self.cast(result, to, false))
    }

    fn cast(&mut self, value: usize, to: Type, unsigned: bool) -> usize {
        let from = self.types[value];
        if let Some(part) = to.as_complex().filter(|_| from != to) {
            return self.cast_to_complex(value, part, unsigned).unwrap_or(value);
        }
        let by_sign = |signed, other| if unsigned { other } else { signed };
        let cast = match (from, to, float_width(from), float_width(to)) {
            (Type::Index, Type::Int(_), ..) => Cast::IndexCast,
            (Type::Int(from), Type::Int(to), ..) if from < to => by_sign(Cast::ExtSI, Cast::ExtUI),
            (Type::Int(from), Type::Int(to), ..) if from > to => Cast::TruncI,
            (Type::Int(_), _, _, Some(_)) => by_sign(Cast::SIToFP, Cast::UIToFP),
            (_, Type::Int(_), Some(_), _) => by_sign(Cast::FPToSI, Cast::FPToUI),
            (.., Some(from), Some(to)) if from < to => Cast::ExtF,
            (.., Some(from), Some(to)) if from > to => Cast::TruncF,
            _ => return value,
        };
        self.push(cast.into(), vec![value], to)
    }

    fn cast_to_complex(&mut self, value: usize, part: Type, unsigned: bool) -> Option<usize> {
        let zero = Attr::float(0.0, part.float_kind()?);
        let parts = match self.types[value].as_complex() {
            Some(from) => {
                let parts = [Complex::Re, Complex::Im].map(|kind| self.push(kind.into(), vec![value], from));
                parts.map(|value| self.cast(value, part, unsigned))
            }
            None => [self.cast(value, part, unsigned), self.leaf(OpKind::Constant, "value", zero, part)],
        };
        Some(self.push(Complex::Create.into(), parts.to_vec(), Type::complex(part)))
    }

    fn apply(&mut self, function: Function, operands: &[usize]) -> Option<usize> {
        use Function::*;
        (operands.len() == function.arity()).then_some(())?;
        let (last, mut operands) = (*operands.last()?, operands.to_vec());
        let ty = self.types[last];
        let (float, bit) = (float_width(ty).is_some(), ty == Type::I1);
        let word = function.name();
        let name = match function {
            Add | Sub | Mul | Div if ty.as_complex().is_some() => format!("complex.{word}"),
            Add | Sub | Mul | Div if float => format!("arith.{word}f"),
            Negf if float => "arith.negf".into(),
            Add if bit => "arith.ori".into(),
            Mul if bit => "arith.andi".into(),
            Add | Sub | Mul => format!("arith.{word}i"),
            Div => "arith.divsi".into(),
            DivUnsigned => "arith.divui".into(),
            MaxSigned | MaxUnsigned if float => "arith.maximumf".into(),
            MinSigned | MinUnsigned if float => "arith.minimumf".into(),
            MaxSigned => "arith.maxsi".into(),
            MaxUnsigned => "arith.maxui".into(),
            MinSigned => "arith.minsi".into(),
            MinUnsigned => "arith.minui".into(),
            Select => "arith.select".into(),
            Abs => "math.absf".into(),
            Square => return self.apply(Mul, &[last, last]),
            Reciprocal => {
                operands.insert(0, self.leaf(OpKind::Constant, "value", Attr::float(1.0, ty.float_kind()?), ty));
                "arith.divf".into()
            }
            Negf | Exp | Log | Ceil | Floor | Round | Sqrt | Rsqrt | Tanh | Erf | Powf => format!("math.{word}"),
        };
        Some(self.push(OpKind::from_name(&name), operands, ty))
    }

    pub fn build(self, module: &mut Module, location: Location) -> RegionId {
        let (arguments, results) = self.types.split_at(self.types.len() - self.steps.len());
        let region = module.new_region();
        let block = module.add_block(region, arguments);
        let mut values = module.arguments(block).to_vec();
        let mut builder = Builder::new(module, Point::End(block));
        builder.location = location;
        for ((kind, operands, attrs), &ty) in self.steps.into_iter().zip(results) {
            let mut state = OpState::new(kind).result(ty);
            state.operands.extend(operands.into_iter().map(|number| values[number]));
            state.attrs.extend(attrs);
            values.push(builder.value(state));
        }
        builder.simple(OpKind::LinalgYield, &[values[self.yielded]]);
        region
    }

    /// Whether the region of `op` is exactly this payload.
    pub fn is_body_of(&self, op: Op) -> bool {
        let (module, mut values) = (op.module, op.arguments(0).to_vec());
        let mut body = module.ops(module.body(op.id)).map(|inner| Op::new(module, inner));
        let steps_match = self.steps.iter().all(|(kind, operands, attrs)| {
            let Some(inner) = body.next().filter(|inner| inner.kind() == *kind && inner.results.len() == 1) else {
                return false;
            };
            values.push(inner.results[0]);
            inner.attrs() == attrs && inner.operands.iter().copied().eq(operands.iter().map(|&number| values[number]))
        });
        steps_match
            && body
                .next()
                .is_some_and(|last| last.kind() == OpKind::LinalgYield && last.operands == [values[self.yielded]])
            && values.iter().map(|&value| module.type_of(value)).eq(self.types.iter().copied())
    }
}

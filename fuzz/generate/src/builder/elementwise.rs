//! Applies any op of `arith`, `math` or `index` that works element by element, and mends it if it would be undefined.

use loopcheck_ir::dialect::arith::{Cast, FloatPredicate, IntBinary, IntPredicate};
use loopcheck_ir::{Attr, OpId, OpKind, OpState, Type, ValueId};
use smallvec::SmallVec;

use super::compute::converts;
use super::{Class, Container, Generator};
use crate::range::Interval;

/// The elements that the first data operand of `kind` may have. `None` if the op is not elementwise.
fn operand_class(kind: OpKind) -> Option<Class> {
    use OpKind::*;
    Some(match kind {
        IntBinary(self::IntBinary::IPowI) | AddUIExtended | MulSIExtended | MulUIExtended | IntUnary(_) => {
            Class::Signless
        }
        IntBinary(_) | CmpI | IndexCastS | IndexCastU => Class::Integer,
        IndexBinary(_) | IndexCmp => Class::Exactly(Type::Index),
        FloatBinary(_) | FloatUnary(_) | FloatClass(_) | CmpF | MathFma | MathFPowI | MathClampF => Class::Float,
        Select => Class::Any,
        Cast(self::Cast::IndexCast | self::Cast::IndexCastUI) => Class::Integer,
        Cast(self::Cast::ExtF | self::Cast::TruncF | self::Cast::FPToSI | self::Cast::FPToUI) => Class::Float,
        Cast(self::Cast::Bitcast) => Class::Sized,
        Cast(_) => Class::Signless,
        _ => return None,
    })
}

pub(crate) fn is_elementwise(kind: OpKind) -> bool {
    operand_class(kind).is_some()
}

impl Generator<'_, '_> {
    fn cast_target(&mut self, kind: OpKind, source: ValueId) -> Option<Type> {
        let from = self.type_of(source).scalar();
        let earlier = self.origin(source).map(|origin| self.type_of(origin).scalar());
        if let Some(back) = earlier.filter(|&to| converts(kind, from, to) && self.chance(50)) {
            return Some(back);
        }
        let halves = [loopcheck_ir::FloatKind::F16, loopcheck_ir::FloatKind::BF16].map(Type::Float);
        let usual =
            [Type::I32, Type::I64, Type::I8, Type::I16, Type::Index, Type::F32, Type::F64, Type::I32, Type::F32];
        let rare = halves.into_iter().filter(|_| self.odds.half > 0).chain((self.odds.narrow > 0).then_some(Type::I1));
        let targets: SmallVec<[Type; 8]> =
            usual.into_iter().chain(rare).filter(|&to| converts(kind, from, to)).collect();
        targets.get(self.below(targets.len())).copied()
    }

    /// A flag or a mode that the op may have. Each narrows where the op is defined, or how it rounds.
    fn draw_flags(&mut self, kind: OpKind) -> Option<(&'static str, Attr)> {
        use IntBinary::*;
        let has_fastmath = matches!(
            kind,
            OpKind::FloatBinary(_) | OpKind::FloatUnary(_) | OpKind::CmpF | OpKind::MathFma | OpKind::MathFPowI
        ) || matches!(kind, OpKind::Cast(Cast::ExtF | Cast::TruncF) | OpKind::MathClampF);
        if has_fastmath && self.wants(|odds| odds.fastmath) {
            let flags = self.pick(&["nnan", "ninf", "nsz", "contract", "reassoc", "arcp", "afn", "nnan,ninf", "fast"]);
            return Some(("fastmath", Attr::Enum("arith.fastmath", flags)));
        }
        self.wants(|odds| odds.flags).then_some(())?;
        let overflow = ("overflowFlags", Attr::Enum("arith.overflow", self.pick(&["nsw", "nsw", "nuw", "nsw, nuw"])));
        match kind {
            OpKind::IntBinary(AddI | SubI | MulI | ShLI) => Some(overflow),
            OpKind::Cast(Cast::TruncI) if self.is_recent() => Some(overflow),
            OpKind::IntBinary(DivSI | DivUI | ShRSI | ShRUI) if self.is_recent() => Some(("isExact", Attr::Unit)),
            OpKind::Cast(Cast::TruncF) => Some(("roundingmode", Attr::int(self.between(0, 4), Type::I32))),
            _ => None,
        }
    }

    /// The operands, results and required attributes of `kind` applied to `source`.
    fn elementwise_state(&mut self, kind: OpKind, source: ValueId) -> Option<OpState> {
        let (ty, shape) = (self.type_of(source), self.shape(source));
        let of = |element| if ty.is_scalar() { element } else { ty.with_element(element) };
        let state = OpState::new(kind);
        let mut pair = || {
            let other = match self.below(10) {
                0 => source,
                1..4 if !shape.iter().any(|size| size.is_dynamic || size.largest() == 0) => self.draw_constant(ty),
                _ => self.operand(ty, &shape),
            };
            if self.chance(25) { [other, source] } else { [source, other] }
        };
        Some(match kind {
            OpKind::IntUnary(_) | OpKind::FloatUnary(_) => state.operands(&[source]).result(ty),
            OpKind::FloatClass(_) => state.operands(&[source]).result(of(Type::I1)),
            OpKind::Cast(_) | OpKind::IndexCastS | OpKind::IndexCastU => {
                state.operands(&[source]).result(of(self.cast_target(kind, source)?))
            }
            OpKind::AddUIExtended => state.operands(&pair()).results(&[ty, of(Type::I1)]),
            OpKind::MulSIExtended | OpKind::MulUIExtended => state.operands(&pair()).results(&[ty, ty]),
            OpKind::CmpI => {
                state.operands(&pair()).attr("predicate", self.pick(IntPredicate::ALL).attr()).result(of(Type::I1))
            }
            OpKind::CmpF => {
                state.operands(&pair()).attr("predicate", self.pick(FloatPredicate::ALL).attr()).result(of(Type::I1))
            }
            OpKind::IndexCmp => {
                let state = state.operands(&pair()).result(Type::I1);
                state.attr("pred", Attr::Enum("index.cmp_predicate", self.pick(IntPredicate::ALL).name()))
            }
            OpKind::Select => {
                let pair = pair();
                let condition = match self.below(3) {
                    0 => self.comparison(pair[0], pair[1]),
                    1 => self.condition(),
                    _ => self.operand(of(Type::I1), &shape),
                };
                state.operands(&[condition]).operands(&pair).result(ty)
            }
            OpKind::MathFma => state.operands(&pair()).operands(&[self.operand(ty, &shape)]).result(ty),
            OpKind::MathClampF => {
                let kind = ty.scalar().float_kind()?;
                let mut bounds = [(); 2].map(|()| self.draw_scalar(ty.scalar()));
                bounds.sort_by(|lhs, rhs| kind.to_f64(lhs.bits()).total_cmp(&kind.to_f64(rhs.bits())));
                state.operands(&[source]).operands(&bounds.map(|bound| self.splat_like(source, bound))).result(ty)
            }
            OpKind::MathFPowI => {
                let power = self.operand(of(Type::I32), &shape);
                state.operands(&[source, self.operand_within(power, Interval::new(-4, 9), 0)]).result(ty)
            }
            _ => state.operands(&pair()).result(ty),
        })
    }

    /// Compares two values of one type by any predicate.
    pub fn comparison(&mut self, lhs: ValueId, rhs: ValueId) -> ValueId {
        let ty = self.type_of(lhs);
        let state = match ty.scalar() {
            Type::Float(_) => {
                OpState::new(OpKind::CmpF).attr("predicate", self.pick(&FloatPredicate::ALL[1..15]).attr())
            }
            _ => OpState::new(OpKind::CmpI).attr("predicate", self.pick(IntPredicate::ALL).attr()),
        };
        let result = if ty.is_scalar() { Type::I1 } else { ty.with_element(Type::I1) };
        let op = self.checked(state.operands(&[lhs, rhs]).result(result)).expect("a comparison is total");
        self.result(op)
    }

    /// Whether `kind` can be applied to a value of this type.
    pub fn takes(&self, kind: OpKind, ty: Type) -> bool {
        let is_of_index = kind.name().starts_with("index.");
        let fits = match Container::of(ty) {
            Container::Scalar => true,
            Container::MemRef => false,
            _ => !is_of_index && !self.scope.has_only_scalars && ty.shape().is_some(),
        };
        fits && operand_class(kind).is_some_and(|class| class.holds(ty.element()))
    }

    /// A value that `kind` can be applied to.
    pub fn elementwise_source(&mut self, kind: OpKind) -> Option<ValueId> {
        let class = operand_class(kind)?;
        self.chained(|this, value| this.takes(kind, this.type_of(value))).or_else(|| {
            let container = if kind.name().starts_with("index.") { Container::Scalar } else { self.draw_container() };
            let (rank, element) = (self.draw_rank(), self.draw_element(class));
            if container == Container::Scalar && !self.loops.is_empty() && self.wants(|odds| odds.load) {
                return self.load_any(element).or_else(|| Some(self.scalar(element)));
            }
            let shape = self.draw_shape(container, rank);
            Some(self.fresh(container.with(&shape, element), &shape))
        })
    }

    /// Applies `kind` to `source` and to further operands. If that would be undefined, the op first loses its flag, and
    /// then gets operands on which it is defined.
    pub fn elementwise(&mut self, kind: OpKind, source: ValueId) -> Option<OpId> {
        use IntBinary::*;
        if self.odds.narrow_float > 0
            && let Some(op) = self.cast_through_narrow_float(kind, source)
        {
            return Some(op);
        }
        let mut state = self.elementwise_state(kind, source)?;
        if let Some((name, flags)) = self.draw_flags(kind)
            && let Some(op) = self.checked(state.clone().attr(name, flags))
        {
            return Some(op);
        }
        if let Some(op) = self.checked(state.clone()) {
            return Some(op);
        }
        let (ty, largest) = (self.type_of(source).scalar(), Interval::of(self.type_of(source)).high);
        let within = match kind {
            OpKind::Cast(_) => {
                return self.clamped_to_integer(kind, source, state.results[0]).and_then(|it| self.defining_op(it));
            }
            OpKind::IntBinary(binary) => binary,
            OpKind::IndexBinary(binary) => binary.as_arith(),
            _ => return None,
        };
        let (within, unsafe_value) = match within {
            ShLI | ShRSI | ShRUI => (Interval::new(0, i64::from(ty.int_width()?) - 1), -1),
            IPowI => (Interval::new(0, largest.min(7)), 0),
            _ if largest > 8 && self.chance(25) => (Interval::new(-9, -2), 0),
            _ => (Interval::new(1, largest.min(16)), 0),
        };
        (within.low <= within.high).then_some(())?;
        state.operands[1] = self.operand_within(state.operands[1], within, unsafe_value);
        self.checked(state)
    }
}

//! How simple a program is. A step of a reduction lowers this or makes the failure less obscure, so a reduction ends.

use loopcheck_interp::{Argument, Value};
use loopcheck_ir::dialect::arith::{FloatBinary, IntBinary};
use loopcheck_ir::{AffineExpr, AffineOp, Attr, DYNAMIC, FloatKind, IntegerSet, Module, OpId, OpKind, Type, ValueId};

use loopcheck_ir::program::walk_program;

use crate::TestCase;
use crate::edits::{has_placement, is_counting, is_empty_loop, is_optional, rarity, script};
use crate::flaws::Flaws;

/// A program with fewer flaws is simpler, whatever its size. Then fewer parts win, then commoner element types, and then
/// smaller numbers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Debug)]
pub(crate) struct Cost {
    flaws: usize,
    pub parts: u64,
    rare_types: u64,
    numbers: u64,
}

/// Commonplace ops weigh least, so that an unusual one remains only where the failure needs it.
fn weight(kind: OpKind) -> u64 {
    use OpKind::*;
    match kind {
        Constant => 2,
        IntBinary(self::IntBinary::AddI) | FloatBinary(self::FloatBinary::AddF) => 10,
        AffineLoad | AffineStore | AffineApply => 10,
        IntBinary(_) | FloatBinary(_) | Cast(_) => 11,
        MemRefLoad | MemRefStore => 15,
        // Inlining a call must lower the cost, even though the callee's body stays until its last call goes.
        Call | Func => 40,
        _ if kind.is_terminator() => 1,
        _ => 20,
    }
}

/// This outweighs any one smaller number, so no loop loses its last iteration only to get a smaller bound.
const EMPTY_LOOP: u64 = 1000;

impl Cost {
    pub fn of(case: &TestCase) -> Self {
        let (module, mut cost) = (&case.module, Self { flaws: Flaws::of(case).total(), ..Self::default() });
        walk_program(module, &mut |op| cost.op(module, op));
        let types = case.entry.map_or(&[][..], |entry| &entry.signature(module).inputs);
        for (position, (argument, &ty)) in case.input.iter().zip(types).enumerate() {
            match (argument, ty) {
                (Argument::Value(Value::Scalar(scalar)), Type::Float(kind)) => cost.float(scalar.bits(), kind),
                (Argument::Value(Value::Scalar(scalar)), _) => cost.number(scalar.signed()),
                (Argument::Value(Value::Array(array)), _) => {
                    cost.numbers += 2 * array.len() as u64;
                    cost.numbers += u64::from(!is_counting(array, ty.part(), position));
                }
                _ => {}
            }
        }
        for (_, _, text) in script::texts(module) {
            cost.parts += text.lines().count() as u64;
            script::sizes(text).into_iter().for_each(|(_, size)| cost.number(size));
        }
        for pass in &case.passes {
            cost.parts += 10 + pass.options.len() as u64;
            let words = pass.options.iter().filter_map(|option| option.value.as_deref()).flat_map(|it| it.split(','));
            words.filter_map(|word| word.parse().ok()).for_each(|number| cost.number(number));
        }
        cost
    }

    /// Past 32 only the number of bits counts. Otherwise a large constant would shrink by one at a time.
    fn number(&mut self, value: i64) {
        let size = value.unsigned_abs();
        self.numbers += 2 * if size <= 32 { size } else { 27 + u64::from(size.ilog2()) + 1 } + u64::from(value < 0);
    }

    fn float(&mut self, bits: u64, kind: FloatKind) {
        self.numbers += [0.0, 1.0, 2.0].into_iter().position(|it| kind.round(it) == bits).unwrap_or(3) as u64;
    }

    fn value(&mut self, module: &Module, value: ValueId) {
        self.parts += u64::from(has_placement(module.type_of(value)));
        self.rare_types += rarity(module.type_of(value).element());
        for &size in module.type_of(value).shape().unwrap_or_default() {
            self.parts += 1 + u64::from(size == DYNAMIC);
            self.numbers += size.clamp(0, 1 << 32) as u64;
        }
    }

    fn op(&mut self, module: &Module, op: OpId) {
        self.parts += weight(module.kind(op));
        self.numbers += if is_empty_loop(module, op) { EMPTY_LOOP } else { 0 };
        for &operand in module.operands(op) {
            let is_computed = module.defining_op(operand).is_some();
            self.parts += if module.constant_attr(operand).is_some() { 1 } else { 2 + u64::from(is_computed) };
            module.constant_int(operand).into_iter().for_each(|value| self.number(value));
        }
        module.results(op).iter().for_each(|&result| self.value(module, result));
        for &block in module.regions(op).iter().flat_map(|&region| module.blocks(region)) {
            self.parts += 5 + 3 * module.arguments(block).len() as u64;
            module.arguments(block).iter().for_each(|&argument| self.value(module, argument));
        }
        for attr in module.attrs(op) {
            self.parts += u64::from(is_optional(attr.name, &attr.value));
            match &attr.value {
                Attr::Int(value, _) => self.number(*value),
                Attr::Float(bits, kind) => self.float(*bits, *kind),
                Attr::IntArray(64, values) => values.iter().for_each(|&value| self.number(value)),
                Attr::Dense(_) if matches!(attr.name, "strides" | "dilations") => {
                    attr.value.to_ints().unwrap_or_default().into_iter().for_each(|value| self.number(value));
                }
                Attr::Dense(dense) => {
                    self.numbers += dense.bits.len() as u64 + u64::from(dense.bits.first() > Some(&0))
                }
                Attr::Map(map) | Attr::Set(IntegerSet { constraints: map, .. }) => {
                    map.results.iter().for_each(|expr| self.expr(expr));
                }
                _ => {}
            }
        }
    }

    fn expr(&mut self, expr: &AffineExpr) {
        self.parts += 1;
        match expr {
            AffineExpr::Const(value) => self.number(*value),
            AffineExpr::Dim(_) | AffineExpr::Symbol(_) => self.parts += 1,
            AffineExpr::Binary(op, sides) => {
                self.parts += u64::from(*op != AffineOp::Add);
                sides.iter().for_each(|side| self.expr(side));
            }
        }
    }
}

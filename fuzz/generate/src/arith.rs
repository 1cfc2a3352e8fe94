//! Generates straight-line integer, index and affine arithmetic, with operands at the edges of their types.
//!
//! Values are clamped by ops that integer range analysis understands. Clamping also keeps divisions and shifts defined.

use loopcheck_ir::Type;

use super::text::{Feed, Size, Text, Value, op};
use super::{Family, Profile};

pub(super) static FAMILY: Family = Family {
    name: "arith",
    profiles: &[
        Profile::new("arith", |request| Text::program(request, integers)),
        Profile::new("affine-expressions", |request| Text::program(request, expressions)),
    ],
};

const PREDICATES: [&str; 10] = ["slt", "ult", "sgt", "ugt", "sle", "ule", "sge", "uge", "eq", "ne"];

struct Integers<'t, 'r, 'b> {
    text: &'t mut Text<'r, 'b>,
    ty: Type,
    width: i64,
    /// The results so far, oldest first.
    values: Vec<Value>,
}

impl Integers<'_, '_, '_> {
    fn number(&mut self) -> i64 {
        let smallest = i64::MIN >> (64 - self.width);
        match self.text.choices().below(8) {
            0..4 => self.text.between(0, 9),
            4 => self.text.between(-9, -1),
            5 => self.text.pick(&[127, 100, 40, 31, 32]),
            _ => self.text.pick(&[smallest, smallest, !smallest, smallest + 1]),
        }
    }

    fn constant(&mut self, value: i64) -> Value {
        self.text.constant(value, self.ty)
    }

    fn any_constant(&mut self) -> Value {
        let number = self.number();
        self.constant(number)
    }

    fn argument(&mut self) -> Value {
        let numbers = [(); 3].map(|()| self.number());
        self.text.scalar(self.ty, Feed::Exactly(numbers))
    }

    fn binary(&mut self, name: &str, lhs: Value, rhs: Value) -> Value {
        op!(self.text, self.ty, "arith.{name} {lhs}, {rhs} : {}", self.ty)
    }

    fn select_either(&mut self, lhs: Value, rhs: Value) -> Value {
        let flags = [0, 1, self.text.between(0, 1)];
        let flag = self.text.scalar(Type::I1, Feed::Exactly(flags));
        op!(self.text, self.ty, "arith.select {flag}, {lhs}, {rhs} : {}", self.ty)
    }

    fn operand(&mut self) -> Value {
        match self.text.choices().below(8) {
            0..3 if !self.values.is_empty() => self.values[self.values.len() - 1],
            3 if !self.values.is_empty() => self.text.pick(&self.values),
            4 | 5 => self.any_constant(),
            6 => self.argument(),
            _ => self.clamped(),
        }
    }

    fn clamped(&mut self) -> Value {
        let (value, limit) = (self.argument(), self.any_constant());
        let name = self.text.pick(&["minui", "minui", "minui", "andi", "minsi", "maxsi", "maxui"]);
        self.binary(name, value, limit)
    }

    /// A value that is neither 0 nor -1, so that dividing by it is always defined.
    fn divisor(&mut self) -> Value {
        let sign = self.text.pick(&[1, 1, -1]);
        let [near, far] = [self.text.between(2, 5), self.text.between(2, 9)].map(|size| self.constant(size * sign));
        match self.text.choices().below(3) {
            0 => near,
            1 => self.select_either(near, far),
            _ => {
                let value = self.operand();
                self.binary(if sign > 0 { "maxsi" } else { "minsi" }, value, near)
            }
        }
    }

    fn random_op(&mut self) -> Value {
        let (lhs, ty) = (self.operand(), self.ty);
        let (names, rhs): (&[&str], _) = match self.text.choices().below(10) {
            0..4 => (&["addi", "subi", "muli", "xori", "xori", "ori", "andi", "minsi", "maxui"], self.operand()),
            4..7 => (
                &["ceildivsi", "ceildivsi", "floordivsi", "divsi", "remsi", "divui", "ceildivui", "remui"],
                self.divisor(),
            ),
            7 | 8 => {
                let most = self.text.between(1, self.width - 1);
                let (amount, most) = (self.argument(), self.constant(most));
                (&["shrui", "shrsi", "shli"], self.binary("minui", amount, most))
            }
            _ if self.width > 8 && ty != Type::Index => {
                let narrow = op!(self.text, Type::I8, "arith.trunci {lhs} : {ty} to i8");
                let name = self.text.pick(&["extsi", "extui"]);
                return op!(self.text, ty, "arith.{name} {narrow} : i8 to {ty}");
            }
            _ => {
                // The masked sum cannot overflow, so the overflow flags never make it poison.
                let mask = self.constant(31);
                let small = self.binary("andi", lhs, mask);
                return op!(self.text, ty, "arith.addi {small}, {mask} overflow<nsw, nuw> : {ty}");
            }
        };
        let name = self.text.pick(names);
        self.binary(name, lhs, rhs)
    }
}

fn integers(text: &mut Text) {
    let ty = text.pick(&[Type::I32, Type::I32, Type::I64, Type::I64, Type::I16, Type::I8, Type::Index]);
    let op_count = text.between(3, 10);
    let mut integers = Integers { text, ty, width: ty.int_width().unwrap_or(64).into(), values: Vec::new() };
    for _ in 0..op_count {
        let value = integers.random_op();
        integers.values.push(value);
        if integers.text.chance(50) {
            let (predicate, limit) = (integers.text.pick(&PREDICATES), integers.any_constant());
            let holds = op!(integers.text, Type::I1, "arith.cmpi {predicate}, {value}, {limit} : {ty}");
            integers.text.results.push(holds);
        }
    }
    integers.text.results.extend(integers.values);
}

/// An expression over two small dimensions and a positive symbol.
fn expression(text: &mut Text, depth: u32) -> String {
    if depth == 0 {
        return text.pick(&["d0", "d1", "s0", "d0", "s0", "3", "-5"]).into();
    }
    let (lhs, positive) = (expression(text, depth - 1), text.pick(&["2", "3", "4", "7", "s0", "s0"]));
    match text.choices().below(7) {
        0 | 1 => format!("({lhs} + {})", expression(text, depth - 1)),
        2 => format!("({lhs} - {})", expression(text, depth / 2)),
        3 => format!("({lhs} * {positive})"),
        which => format!("({lhs} {} {positive})", ["floordiv", "ceildiv", "mod"][which - 4]),
    }
}

fn expressions(text: &mut Text) {
    let mut argument = |low, high| {
        let values = Size([(); 3].map(|()| text.between(low, high)));
        text.index(values)
    };
    let (mut first, second, symbol) = (argument(-20, 20), argument(-20, 20), argument(1, 6));
    for _ in 0..text.between(1, 4) {
        let depth = text.between(1, 4) as u32;
        let (name, results) = match text.pick(&["apply", "apply", "apply", "min", "max"]) {
            "apply" => ("apply", expression(text, depth)),
            name => (name, format!("{}, {}", expression(text, depth), expression(text, 1))),
        };
        let value = op!(
            text,
            Type::Index,
            "affine.{name} affine_map<(d0, d1)[s0] -> ({results})>({first}, {second})[{symbol}]"
        );
        text.results.push(value);
        if text.chance(30) {
            first = value;
        }
    }
    // A single division by a positive constant cannot overflow, so its dividend may be any value.
    if text.chance(30) {
        let (dividend, name, divisor) =
            (text.scalar(Type::Index, Feed::Any), text.pick(&["ceildiv", "floordiv", "mod"]), text.between(2, 8));
        let value = op!(text, Type::Index, "affine.apply affine_map<(d0) -> (d0 {name} {divisor})>({dividend})");
        text.results.push(value);
    }
}

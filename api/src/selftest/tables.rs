//! Kernels that apply one op to every pair of some awkward values, with a thread for each pair.

use loopcheck_gpu_check::is_approximated;
use loopcheck_ir::dialect::arith::{FloatBinary, FloatPredicate, IntBinary, IntPredicate};
use loopcheck_ir::dialect::math::{FloatClass, FloatUnary, IntUnary};
use loopcheck_ir::{FloatKind, OpKind, Type};

pub(super) struct Table {
    pub name: String,
    /// The op, with the operands `%a` and `%b`.
    op: String,
    operand: Type,
    result: Type,
    values: [Vec<String>; 2],
}

fn integers(width: u32) -> Vec<i64> {
    let least = i64::MIN >> (64 - width);
    let all = [0, 1, -1, 2, 3, -5, 7, 100, least, least + 1, !least, 0x0123_4567_89ab_cdef, -0x7edc_ba98_7654_3211];
    all.map(|value| value << (64 - width) >> (64 - width)).into()
}

const ORDINARY: [f64; 12] = [1.0, -1.0, 0.1, 0.5, -0.7, 1.5, 2.5, -3.5, 3.0, 100.25, 1000.0, 16_777_217.0];
const SPECIAL: [f64; 7] = [0.0, -0.0, 1.0, -2.5, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];

fn floats(kind: FloatKind, values: &[f64]) -> Vec<String> {
    values.iter().map(|&value| format!("{:#x}", kind.round(value))).collect()
}

fn texts(values: &[i64]) -> Vec<String> {
    values.iter().map(i64::to_string).collect()
}

/// The kernels for one type of operand and one list of values.
struct Family<'a> {
    all: &'a mut Vec<Table>,
    ty: Type,
    values: Vec<String>,
    /// The end of each kernel's name.
    suffix: &'a str,
}

impl Family<'_> {
    fn add(&mut self, name: &str, op: String, result: Type, right: Vec<String>) {
        let name = format!("{name}.{}{}", self.ty, self.suffix);
        self.all.push(Table { name, op, operand: self.ty, result, values: [self.values.clone(), right] });
    }

    fn binary(&mut self, name: &str, right: Vec<String>) {
        self.add(name, format!("{name} %a, %b : {}", self.ty), self.ty, right);
    }

    fn unary(&mut self, name: &str, result: Type) {
        self.add(name, format!("{name} %a : {}", self.ty), result, self.values[..1].to_vec());
    }

    fn compare(&mut self, name: &str, predicate: &str) {
        let op = format!("{name} {predicate}, %a, %b : {}", self.ty);
        self.add(&format!("{name}-{predicate}"), op, Type::Int(1), self.values.clone());
    }

    fn cast(&mut self, name: &str, to: Type) {
        self.add(&format!("{name}-{to}"), format!("{name} %a : {} to {to}", self.ty), to, self.values[..1].to_vec());
    }
}

fn add_integers(all: &mut Vec<Table>, width: u32) {
    let values = integers(width);
    let mut family = Family { all, ty: Type::Int(width), values: texts(&values), suffix: "" };
    for op in IntBinary::ALL {
        let right = match op {
            IntBinary::ShLI | IntBinary::ShRSI | IntBinary::ShRUI | IntBinary::IPowI => {
                vec![0, 1, 5, i64::from(width) - 1]
            }
            _ => values.iter().copied().filter(|it| !op.may_trap() || ![0, -1].contains(it)).collect(),
        };
        family.binary(op.name(), texts(&right));
    }
    IntUnary::ALL.iter().for_each(|op| family.unary(op.name(), Type::Int(width)));
    if width < 32 {
        return;
    }
    IntPredicate::ALL.iter().for_each(|predicate| family.compare("arith.cmpi", predicate.name()));
    for kind in [FloatKind::F32, FloatKind::F64] {
        ["arith.sitofp", "arith.uitofp"].into_iter().for_each(|name| family.cast(name, Type::Float(kind)));
    }
    family.cast("arith.trunci", Type::Int(width / 2));
    if width == 32 {
        ["arith.extsi", "arith.extui"].into_iter().for_each(|name| family.cast(name, Type::Int(64)));
    }
}

fn add_floats(all: &mut Vec<Table>, kind: FloatKind) {
    let ty = Type::Float(kind);
    let tiny = kind.to_f64(kind.smallest_normal());
    let denormal = [tiny / 4.0, -tiny / 2.0, tiny, -tiny * 1.5, 0.5, 4.0];
    for (suffix, values) in [("", &ORDINARY[..]), (".special", &SPECIAL), (".denormal", &denormal)] {
        let values = floats(kind, values);
        let mut family = Family { all, ty, values: values.clone(), suffix };
        let arithmetic = [FloatBinary::AddF, FloatBinary::SubF, FloatBinary::MulF, FloatBinary::DivF];
        let is_wide = kind.width() >= 32;
        let has_all_ops = is_wide && suffix != ".denormal";
        let binary = FloatBinary::ALL.iter().filter(|op| has_all_ops || arithmetic.contains(op));
        binary.filter(|&&op| !is_approximated(op.into())).for_each(|op| family.binary(op.name(), values.clone()));
        for other in [FloatKind::F32, FloatKind::F64].into_iter().filter(|&other| other != kind) {
            family.cast(if other.width() > kind.width() { "arith.extf" } else { "arith.truncf" }, Type::Float(other));
        }
        if has_all_ops {
            let exact = FloatUnary::ALL.iter().filter(|&&op| !is_approximated(op.into()));
            exact.for_each(|op| family.unary(op.name(), ty));
        }
        match suffix {
            "" if is_wide => ["arith.fptosi", "arith.fptoui"].into_iter().for_each(|name| family.cast(name, Type::I32)),
            ".special" if kind == FloatKind::F32 => {
                FloatPredicate::ALL.iter().for_each(|predicate| family.compare("arith.cmpf", predicate.name()));
                FloatClass::ALL.iter().for_each(|op| family.unary(op.name(), Type::Int(1)));
            }
            _ => {}
        }
    }
}

/// WGSL states the accuracy of a math function only within its domain, and one value outside it leaves no result.
fn add_math_functions(all: &mut Vec<Table>) {
    let kinds = FloatUnary::ALL.iter().map(|&op| op.into()).chain(FloatBinary::ALL.iter().map(|&op| op.into()));
    for op in kinds.filter(|&op: &OpKind| is_approximated(op)) {
        let start = if op == FloatUnary::Acosh.into() { 1.0 } else { 0.0 };
        let values = floats(FloatKind::F32, &[0.01, 0.1, 0.25, 0.4, 0.5, 0.7, 0.9].map(|fraction| start + fraction));
        let mut family = Family { all, ty: Type::Float(FloatKind::F32), values: values.clone(), suffix: "" };
        match op {
            OpKind::FloatBinary(_) => family.binary(op.name(), values),
            _ => family.unary(op.name(), family.ty),
        }
    }
}

pub(super) fn all() -> Vec<Table> {
    let mut all = Vec::new();
    [8, 16, 32, 64].into_iter().for_each(|width| add_integers(&mut all, width));
    [FloatKind::F16, FloatKind::BF16, FloatKind::F32, FloatKind::F64]
        .into_iter()
        .for_each(|it| add_floats(&mut all, it));
    add_math_functions(&mut all);
    all
}

impl Table {
    /// A `@main` that returns the op's result for each left value in a row, and each right value in a column.
    pub fn program(&self) -> String {
        let Self { op, operand, result, values: [left, right], .. } = self;
        let (rows, columns) = (left.len(), right.len());
        let [lefts, rights] = [rows, columns].map(|count| Type::memref(&[count as i64], *operand));
        let (table, left, right) =
            (Type::memref(&[rows as i64, columns as i64], *result), left.join(", "), right.join(", "));
        format!(
            "memref.global constant @left : {lefts} = dense<[{left}]>
             memref.global constant @right : {rights} = dense<[{right}]>
             func.func @main() -> {table} {{
               %c1 = arith.constant 1 : index
               %rows = arith.constant {rows} : index
               %columns = arith.constant {columns} : index
               %left = memref.get_global @left : {lefts}
               %right = memref.get_global @right : {rights}
               %table = memref.alloc() : {table}
               gpu.launch blocks(%row, %by, %bz) in (%gx = %rows, %gy = %c1, %gz = %c1)
                          threads(%column, %ty, %tz) in (%sx = %columns, %sy = %c1, %sz = %c1) {{
                 %a = memref.load %left[%row] : {lefts}
                 %b = memref.load %right[%column] : {rights}
                 %result = {op}
                 memref.store %result, %table[%row, %column] : {table}
                 gpu.terminator
               }}
               return %table : {table}
             }}"
        )
    }
}

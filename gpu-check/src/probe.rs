//! Tests whether an adapter follows IEEE 754 where WGSL does not require it to.
//!
//! A probe runs float ops on a fixed sample of operands, and compares the bits with the host's. It can therefore show that
//! an adapter is inexact, but not that it is exact. All probes of arithmetic on one type share a shader, so the driver
//! compiles only one.

use loopcheck_ir::{FloatKind, OpKind, Type, parse};

use crate::wgsl::{FloatProperty, FloatRequirement, Word};
use crate::{Buffer, CannotTell, Input, Launch};

const SAMPLES: usize = 4096;

/// What a probe computes from its operands `%a` and `%b`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Formula {
    Sum,
    Difference,
    Product,
    Quotient,
    Root,
    Floor,
    Ceil,
    /// `a * b + a`.
    SumOfProduct,
    Signed,
    Unsigned,
}

use Formula::*;

const ARITHMETIC: [Formula; 8] = [Sum, Difference, Product, Quotient, Root, Floor, Ceil, SumOfProduct];
const CONVERSIONS: [Formula; 2] = [Signed, Unsigned];

impl Formula {
    /// The op without its types. `%r2` is the product, by its position in [`ARITHMETIC`].
    fn op(self) -> &'static str {
        match self {
            Sum => "arith.addf %a, %b",
            Difference => "arith.subf %a, %b",
            Product => "arith.mulf %a, %b",
            Quotient => "arith.divf %a, %b",
            Root => "math.sqrt %a",
            Floor => "math.floor %a",
            Ceil => "math.ceil %a",
            SumOfProduct => "arith.addf %r2, %a",
            Signed => "arith.sitofp %a",
            Unsigned => "arith.uitofp %a",
        }
    }

    /// The result that IEEE 754 defines. An integer operand is `operand_bits` wide.
    fn expected(self, kind: FloatKind, operand_bits: u32, [left, right]: [u64; 2]) -> u64 {
        let (a, b, unsigned) = (kind.to_f64(left), kind.to_f64(right), left & u64::MAX >> (64 - operand_bits));
        kind.round(match self {
            Sum => a + b,
            Difference => a - b,
            Product => a * b,
            Quotient => a / b,
            Root => a.sqrt(),
            Floor => a.floor(),
            Ceil => a.ceil(),
            SumOfProduct => kind.to_f64(kind.round(a * b)) + a,
            Signed if kind == FloatKind::F32 => (left as i64 as f32).into(),
            Signed => left as i64 as f64,
            Unsigned if kind == FloatKind::F32 => (unsigned as f32).into(),
            Unsigned => unsigned as f64,
        })
    }
}

/// Multiples of 2^64 divided by the golden ratio are spread evenly over the 64-bit integers.
fn spread(number: usize) -> u64 {
    (number as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Returns the operands of the sample with this number.
fn sample(property: FloatProperty, kind: FloatKind, number: usize) -> [u64; 2] {
    use FloatProperty::*;
    let bits = [spread(number), spread(SAMPLES + number * number)];
    let signed = |magnitude: u64, bits: u64| magnitude | (kind.sign_bit() * (bits >> 20 & 1));
    let ordinary = |bits: u64| kind.round(bits as f64 / 1e18);
    // Half of these are denormal, and the others lie just above.
    let tiny = |bits: u64| signed(bits >> (63 - kind.mantissa_bits()), bits);
    let pair_from = |values: &[f64]| [number, number / values.len()].map(|at| kind.round(values[at % values.len()]));
    let (infinity, largest) = (f64::INFINITY, kind.to_f64(kind.largest()));
    match property {
        Rounding | NoContraction | Division => bits.map(|bits| signed(ordinary(bits), bits)),
        Sqrt => bits.map(ordinary),
        IntToFloat(word) => {
            // Some are cut off after the digit that decides the rounding, which makes ties.
            let (value, width) = (bits[0] as i64 >> (64 - word.bits()), word.bits() as usize);
            let value = value >> (number % 16 * width / 32);
            [(value & -1 << (number / 16 % (width - kind.mantissa_bits() as usize))) as u64, 0]
        }
        Denormals => bits.map(tiny),
        DenormalProducts | DenormalQuotients => [tiny(bits[0]), signed(ordinary(bits[1] >> 3), bits[1])],
        Nan => pair_from(&[f64::NAN, 1.0, -1.0, 0.0, infinity, -infinity]),
        Infinity => pair_from(&[infinity, -infinity, 1.0, -4.0, 0.0, largest, -largest]),
        NegativeZero => pair_from(&[0.0, -0.0, 1.0, -1.0, -4.0]),
    }
}

/// Returns whether the result of `formula` on these operands depends on `property`.
fn is_test_of(property: FloatProperty, formula: Formula, [a, b]: [f64; 2], expected: f64) -> bool {
    use FloatProperty::*;
    let values = [a, if formula == Root { a } else { b }, expected];
    let is_basic = matches!(formula, Sum | Difference | Product | Quotient | Root);
    match property {
        Rounding => matches!(formula, Sum | Difference | Product),
        NoContraction => formula == SumOfProduct,
        Division => formula == Quotient,
        Sqrt => formula == Root,
        IntToFloat(_) => true,
        Denormals => matches!(formula, Sum | Difference | Floor | Ceil),
        DenormalProducts => formula == Product,
        DenormalQuotients => matches!(formula, Quotient | Root) && !expected.is_nan(),
        Nan => is_basic && expected.is_nan(),
        Infinity => is_basic && !expected.is_nan() && values.iter().any(|value| value.is_infinite()),
        NegativeZero => is_basic && expected.is_finite() && values.contains(&0.0),
    }
}

/// Returns a kernel that stores the result of each formula for each pair of operands.
fn kernel_text(formulas: &[Formula], operands: Type, results: Type) -> String {
    let (from, to) = (operands.element(), results.element());
    let types = if from == to { to.to_string() } else { format!("{from} to {to}") };
    let step = |(row, formula): (usize, &Formula)| {
        format!(
            "%r{row} = {} : {types}
             affine.store %r{row}, %results[{row}, symbol(%at)] : {results}\n",
            formula.op()
        )
    };
    let steps: String = formulas.iter().enumerate().map(step).collect();
    format!(
        "gpu.module @probe {{ gpu.func @probe(%operands: {operands}, %results: {results}) kernel {{
           %at = gpu.global_id x
           %a = affine.load %operands[symbol(%at), 0] : {operands}
           %b = affine.load %operands[symbol(%at), 1] : {operands}
           {steps}
           gpu.return
         }} }}"
    )
}

/// Runs the probe for `requirement` through `run`, and returns whether every result has the bits that IEEE 754 defines.
pub(crate) fn is_met(
    FloatRequirement { property, word }: FloatRequirement,
    run: impl FnOnce(&mut Launch) -> Result<(), CannotTell>,
) -> Result<bool, CannotTell> {
    let (kind, to) = (word.float(), Type::Float(word.float()));
    let (formulas, from, operand_word): (&[Formula], _, Word) = match property {
        FloatProperty::IntToFloat(source) => (&CONVERSIONS, Type::Int(source.bits()), source),
        _ => (&ARITHMETIC, to, word),
    };
    let shapes = [[SAMPLES as i64, 2], [formulas.len() as i64, SAMPLES as i64]];
    let text = kernel_text(formulas, Type::memref(&shapes[0], from), Type::memref(&shapes[1], to));
    let module = &parse(&text).expect("a valid probe");
    let kernel = module.find_all(module.root(), |op| module.kind(op) == OpKind::GpuFunc)[0];

    let samples: Vec<_> = (0..SAMPLES).map(|number| sample(property, kind, number)).collect();
    let (mut operands, mut results) = (samples.concat(), vec![0; formulas.len() * SAMPLES]);
    let strides = shapes.map(|[_, columns]| [columns, 1]);
    let view = |buffer: usize| Input::MemRef { buffer, offset: 0, sizes: &shapes[buffer], strides: &strides[buffer] };
    let inputs = module.arguments(module.body(kernel)).iter().copied().zip([0, 1].map(view)).collect();
    let buffers = vec![Buffer { element: from, cells: &mut operands }, Buffer { element: to, cells: &mut results }];
    run(&mut Launch { module, kernel, grid: [SAMPLES as u64 / 64, 1, 1], block: [64, 1, 1], inputs, buffers })?;

    let is_right = |formula: Formula, operands: [u64; 2], result: u64| {
        let expected = formula.expected(kind, operand_word.bits(), operands);
        let value = |bits| kind.to_f64(bits);
        result == expected
            || value(result).is_nan() && value(expected).is_nan()
            || !is_test_of(property, formula, operands.map(value), value(expected))
    };
    let mut rows = formulas.iter().zip(results.chunks(SAMPLES));
    Ok(rows
        .all(|(&formula, row)| samples.iter().zip(row).all(|(&operands, &result)| is_right(formula, operands, result))))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the titles of the `f32` probes that fail on an adapter whose results `fault` changes. It gets the formula,
    /// the operands and the right result.
    fn failing(fault: impl Fn(Formula, [u64; 2], f32) -> f32) -> Vec<String> {
        let run = |launch: &mut Launch| {
            let [operands, results] = &mut launch.buffers[..] else { panic!("a probe has two buffers") };
            let formulas: &[Formula] = if operands.element == results.element { &ARITHMETIC } else { &CONVERSIONS };
            let width = operands.element.bit_width().unwrap();
            for (&formula, row) in formulas.iter().zip(results.cells.chunks_mut(SAMPLES)) {
                for (result, &pair) in row.iter_mut().zip(operands.cells.as_chunks().0) {
                    let right = f32::from_bits(formula.expected(FloatKind::F32, width, pair) as u32);
                    *result = fault(formula, pair, right).to_bits().into();
                }
            }
            Ok(())
        };
        let fails =
            |requirement: &FloatRequirement| requirement.word == Word::I32 && !is_met(*requirement, run).unwrap();
        FloatRequirement::all().filter(fails).map(|it| it.title().replace(" (f32)", "")).collect()
    }

    #[test]
    fn each_fault_of_an_adapter_fails_its_own_probe() {
        let float = |bits: u64| f32::from_bits(bits as u32);
        assert_eq!(failing(|_, _, right| right), [""; 0]);
        assert_eq!(failing(|_, _, right| if right.is_nan() { 0.0 } else { right }), ["NaNs"]);
        assert_eq!(failing(|_, _, right| right.clamp(f32::MIN, f32::MAX)), ["infinities"]);
        let loses_sign =
            |formula, [a, _]: [u64; 2], right| if formula == Sum && a == 1 << 31 { right + 0.0 } else { right };
        assert_eq!(failing(loses_sign), ["negative zeros"]);
        let fuses = |formula, [a, b]: [u64; 2], right| match formula {
            SumOfProduct => float(a).mul_add(float(b), float(a)),
            _ => right,
        };
        assert_eq!(failing(fuses), ["sums of products, without contraction"]);
        let flushes =
            |wanted| move |formula, _, right: f32| if formula == wanted && right.is_subnormal() { 0.0 } else { right };
        assert_eq!(failing(flushes(Product)), ["denormal products"]);
        assert_eq!(failing(flushes(Sum)), ["denormal floats"]);
        assert_eq!(failing(flushes(Quotient)), ["denormal quotients and roots"]);
        let breaks_ties_upward = |formula, [a, _]: [u64; 2], right: f32| {
            let is_tie = formula == Signed && 2 * (a as i64 as i128) == right as i128 + right.next_up() as i128;
            if is_tie && right.abs() > 1e8 { right.next_up() } else { right }
        };
        assert_eq!(failing(breaks_ties_upward), ["conversions from i32", "conversions from i64"]);
    }
}

//! Compares the integer ops with a model in `i128`. The model shares no code with them, and wraps only its final
//! result.

use loopcheck_interp::{Options, Program, Scalar, Value};
use loopcheck_ir::parse;
use proptest::prelude::*;
use proptest::sample::select;

#[derive(PartialEq, Debug)]
enum Outcome {
    /// A defined result, read as unsigned.
    Is(i128),
    Poison,
    Undefined,
}

/// The ops to test, separated by `|`, each with its flag or predicate.
const OPS: &str = "addi|addi overflow<nsw>|addi overflow<nuw>|subi|subi overflow<nsw>|subi overflow<nuw>|muli|\
    muli overflow<nsw>|muli overflow<nuw>|andi|ori|xori|minsi|maxsi|minui|maxui|shli|shli overflow<nsw>|\
    shli overflow<nuw>|shrsi|shrsi exact|shrui|shrui exact|divsi|divsi exact|divui|divui exact|remsi|remui|ceildivsi|\
    ceildivui|floordivsi|cmpi eq|cmpi ne|cmpi slt|cmpi sle|cmpi sgt|cmpi sge|cmpi ult|cmpi ule|cmpi ugt|cmpi uge|\
    mulsi_extended|mului_extended|addui_extended|extsi|extui|trunci|trunci overflow<nsw>|trunci overflow<nuw>|\
    absi|ctlz|cttz|ctpop";

/// Returns the text of the op, with operands `%a` and `%b` and result `%r`, and the width of the result.
fn text(op: &str, width: u32) -> (String, u32) {
    let (name, flag) = op.split_once(' ').unwrap_or((op, ""));
    match name {
        "cmpi" => (format!("%r = arith.cmpi {flag}, %a, %b : i{width}"), 1),
        "mulsi_extended" | "mului_extended" => (format!("%low, %r = arith.{name} %a, %b : i{width}"), width),
        "addui_extended" => (format!("%low, %r = arith.{name} %a, %b : i{width}, i1"), 1),
        "extsi" | "extui" => (format!("%r = arith.{name} %a : i{width} to i64"), 64),
        "trunci" => (format!("%r = arith.trunci %a {flag} : i{width} to i{}", width / 2), width / 2),
        "absi" | "ctlz" | "cttz" | "ctpop" => (format!("%r = math.{name} %a : i{width}"), width),
        _ => (format!("%r = arith.{name} %a, %b {flag} : i{width}"), width),
    }
}

/// `ua` and `ub` are the operands read as unsigned.
fn model(op: &str, width: u32, result_width: u32, ua: i128, ub: i128) -> Outcome {
    let (name, flag) = op.split_once(' ').unwrap_or((op, ""));
    let (modulus, result_modulus) = (1i128 << width, 1i128 << result_width);
    let [a, b] = [ua, ub].map(|value| if value >= modulus / 2 { value - modulus } else { value });
    let is_shift = name.starts_with("sh");
    if name.contains("div") || name.contains("rem") {
        if b == 0 || name.ends_with("si") && a == -modulus / 2 && b == -1 {
            return Outcome::Undefined;
        }
    } else if is_shift && ub >= width.into() {
        return Outcome::Poison;
    }
    let power = if is_shift { 1i128 << ub } else { 1 };
    let floor = |a: i128, b: i128| if b > 0 { a.div_euclid(b) } else { (-a).div_euclid(-b) };
    let bits = || (0..width).map(|bit| ua >> bit & 1);
    // The wrapped result of the next five ops is the same for signed and unsigned operands. The flag decides which
    // reading must not overflow.
    let (x, y) = if flag.contains("nuw") { (ua, ub) } else { (a, b) };
    let exact = match name {
        "addi" => x + y,
        "subi" => x - y,
        "muli" => x.saturating_mul(y),
        "shli" => x * power,
        "trunci" => x,
        "andi" => ua & ub,
        "ori" => ua | ub,
        "xori" => ua ^ ub,
        "minsi" => a.min(b),
        "maxsi" => a.max(b),
        "minui" => ua.min(ub),
        "maxui" => ua.max(ub),
        "shrsi" => floor(a, power),
        "shrui" => ua / power,
        "divsi" => a / b,
        "divui" => ua / ub,
        "remsi" => a - a / b * b,
        "remui" => ua - ua / ub * ub,
        "floordivsi" => floor(a, b),
        "ceildivsi" => -floor(-a, b),
        "ceildivui" => (ua + ub - 1) / ub,
        "mulsi_extended" => floor(a * b, modulus),
        "mului_extended" => (ua as u128 * ub as u128 / modulus as u128) as i128,
        "addui_extended" => (ua + ub) / modulus,
        "extsi" => a,
        "extui" => ua,
        "absi" => a.abs(),
        "ctlz" => bits().rev().take_while(|&bit| bit == 0).count() as i128,
        "cttz" => bits().take_while(|&bit| bit == 0).count() as i128,
        "ctpop" => bits().sum(),
        _ => {
            let order = if flag.starts_with('u') { ua.cmp(&ub) } else { a.cmp(&b) };
            let relation = &flag[flag.len() - 2..];
            let holding = [
                ("eq", order.is_eq()),
                ("ne", order.is_ne()),
                ("lt", order.is_lt()),
                ("le", order.is_le()),
                ("gt", order.is_gt()),
                ("ge", order.is_ge()),
            ];
            holding.contains(&(relation, true)).into()
        }
    };
    let satisfies_flag = match flag {
        "overflow<nsw>" => (-result_modulus / 2..result_modulus / 2).contains(&exact),
        "overflow<nuw>" => (0..result_modulus).contains(&exact),
        "exact" => {
            exact
                * if is_shift {
                    power
                } else if name == "divsi" {
                    b
                } else {
                    ub
                }
                == if name.ends_with("si") { a } else { ua }
        }
        _ => true,
    };
    if satisfies_flag { Outcome::Is(exact.rem_euclid(result_modulus)) } else { Outcome::Poison }
}

fn agrees_on(op: &str, width: u32, extra: u64) -> Result<(), TestCaseError> {
    let (body, result_width) = text(op, width);
    if result_width == 0 || op.starts_with("ext") && width == 64 {
        return Ok(());
    }
    let text = format!(
        "func.func @f(%a: i{width}, %b: i{width}) -> i{result_width} {{\n{body}\nreturn %r : i{result_width}\n}}"
    );
    let module = parse(&text).unwrap();
    let (program, half) = (Program::new(&module), 1i128 << (width - 1));
    let edges = [
        0,
        1,
        2,
        3,
        -1,
        -2,
        half,
        half - 1,
        half + 1,
        (width - 1).into(),
        width.into(),
        extra.into(),
        (extra >> 40).into(),
    ];
    let edges = edges.map(|edge: i128| edge.rem_euclid(2 * half));
    for (a, b, exact_floats) in
        edges.iter().flat_map(|&a| edges.iter().flat_map(move |&b| [(a, b, false), (a, b, true)]))
    {
        let arguments = [a, b].map(|value| Scalar::int(value as i64, width).into());
        let execution = program.run(module.functions()[0], &arguments, &Options { exact_floats, ..Options::default() });
        let outcome = match (&execution.stop, &execution.results[..]) {
            (Some(stop), _) if stop.is_undefined() => Outcome::Undefined,
            (None, [Value::Scalar(result)]) if result.is_poison() => Outcome::Poison,
            (None, [Value::Scalar(result)]) => Outcome::Is(result.unsigned(result_width).into()),
            _ => panic!("{execution:?}"),
        };
        prop_assert_eq!(outcome, model(op, width, result_width, a, b), "{} on {} and {}", body, a, b);
    }
    Ok(())
}

proptest! {
    #![proptest_config(super::seeded(24))]

    #[test]
    fn integer_ops_agree_with_the_model(width in prop_oneof![select(&[1, 8, 32, 63, 64][..]), 1u32..=64], extra: u64) {
        OPS.split('|').try_for_each(|op| agrees_on(op, width, extra))?;
    }
}

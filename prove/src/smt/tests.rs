//! Compares the encoding of every op with the interpreter: on all values of `i4` and `i1`, and on special values of wider
//! types. z3 only has to fold constants here.

use std::io::Write;
use std::process::{Command, Stdio};

use loopcheck_interp::Scalar;
use loopcheck_interp::symbolic::{Conversion, FastMath, IntFlags, Operation, Rounding, ScalarOp, ScalarType, Terms};
use loopcheck_ir::dialect::arith::{Cast, FloatBinary, FloatPredicate, IntBinary, IntPredicate};
use loopcheck_ir::dialect::math::{FloatClass, FloatUnary, IntUnary};
use loopcheck_ir::{AffineOp, FloatKind};
use rustc_hash::FxHashSet;

use super::Writer;
use crate::values::special_floats;
use crate::{Goal, Output, Variable};

/// `None` if z3 is not installed.
fn z3(script: String) -> Option<String> {
    let Ok(mut child) = Command::new("z3").arg("-in").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn() else {
        assert!(std::env::var_os("LOOPCHECK_NO_SKIP").is_none(), "z3 is not installed");
        _ = writeln!(std::io::stderr(), "skipped: z3 is not installed");
        return None;
    };
    let mut input = child.stdin.take().unwrap();
    std::thread::spawn(move || input.write_all(script.as_bytes()));
    Some(String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap())
}

fn values(ty: ScalarType, is_third: bool) -> Vec<Scalar> {
    let all: Vec<_> = match ty {
        ScalarType::Int(width @ ..=4) => (0..1 << width).map(|bits| ty.with_bits(bits)).collect(),
        ScalarType::Int(width) => {
            let least = i64::MIN >> (64 - width);
            [0, 1, -1, 3, -7, least, least + 1, !least, (1 << 24) + 1, 1 << 32]
                .map(|it| Scalar::int(it, width.into()))
                .into()
        }
        ScalarType::Float(kind) => {
            let near_integers = [7.9, 8.0, -8.9, -9.0, 15.9, 16.0, 0.1, 65519.0].map(|it| Scalar::float(it, kind));
            special_floats(kind).into_iter().chain(near_integers).collect()
        }
    };
    all.into_iter().step_by(if is_third { 3 } else { 1 }).chain([Scalar::POISON]).collect()
}

/// Requires that the solver gives each op, on each choice of operands, the value and the poison that the interpreter does.
fn compare(operations: Vec<(Operation, Vec<ScalarType>)>) {
    let mut script = String::new();
    for (operation, types) in &operations {
        let (mut terms, mut choices) = (Terms::new(usize::MAX), vec![Vec::new()]);
        for &ty in types {
            let longer = |start: &Vec<_>| {
                Vec::from_iter(values(ty, types.len() > 2).iter().map(|&it| [&start[..], &[it]].concat()))
            };
            choices = choices.iter().flat_map(longer).collect();
        }
        let mut case = |operands: Vec<Scalar>| {
            let expected = operation.evaluate([0, 1, 2].map(|at| operands[at.min(operands.len() - 1)]));
            let traps = Operation { is_trap: true, ..*operation }
                .evaluate([0, 1, 1].map(|at| operands[at.min(operands.len() - 1)]));
            let operands: Vec<_> = operands.into_iter().map(|operand| terms.constant(operand)).collect();
            let (term, expected) = (terms.apply(*operation, &operands), terms.constant(expected));
            (operation.is_trap || !operation.may_trap() || traps.bits() == 0).then_some((term, expected))
        };
        let cases: Vec<_> = choices.into_iter().filter_map(&mut case).collect();
        let (mut writer, ty) = (Writer::new(&terms), operation.result_type().unwrap_or_else(|| types[1]));
        writer.define(&Vec::from_iter(cases.iter().map(|case| case.0)), &[], &FxHashSet::default()).unwrap();
        let both_ways = cases.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
        let wrong =
            both_ways.map(|(source, target)| writer.contradicts(Goal::Refines(Output { source, target, ty })).unwrap());
        let wrong = super::any(&Vec::from_iter(wrong));
        script += &format!(
            "(push)\n{}(assert {wrong})\n(check-sat)\n(pop)\n",
            writer.query.script.replace("(set-logic ALL)", "")
        );
    }
    let Some(answers) = z3(script) else { return };
    let wrong = operations.iter().zip(answers.lines()).filter(|&(_, answer)| answer != "unsat");
    assert_eq!(Vec::from_iter(wrong), []);
    assert_eq!(answers.lines().count(), operations.len());
}

#[test]
fn integer_ops_mean_what_they_do_in_the_interpreter() {
    use IntBinary::*;
    let mut all = Vec::new();
    for width in [4, 1] {
        let (ty, mut ops) = (ScalarType::Int(width), Vec::new());
        for &op in IntBinary::ALL {
            let flags: &[_] = match op {
                AddI | SubI | MulI | ShLI => &[(true, false, false), (false, true, false)],
                ShRSI | ShRUI | DivSI | DivUI => &[(false, false, true)],
                _ => &[],
            };
            let flags = flags.iter().map(|&(nsw, nuw, exact)| IntFlags::new(nsw, nuw, exact)).chain([IntFlags::NONE]);
            ops.extend(flags.map(|flags| ScalarOp::Int(op, width, flags)));
        }
        ops.extend(IntUnary::ALL.iter().map(|&op| ScalarOp::IntUnary(op, width)));
        ops.extend(IntPredicate::ALL.iter().map(|&predicate| ScalarOp::CmpI(predicate)));
        ops.extend([true, false].map(|signed| ScalarOp::HighProduct { signed, width }));
        all.extend(ops.into_iter().chain([ScalarOp::Carry(width)]).map(|op| (op, ty)));
    }
    let affine = [AffineOp::Add, AffineOp::Mul, AffineOp::Mod, AffineOp::FloorDiv, AffineOp::CeilDiv];
    all.extend(affine.map(|op| (ScalarOp::Affine(op), ScalarType::INDEX)));
    let mut operations = vec![(ScalarOp::Select.into(), [1, 4, 4].map(ScalarType::Int).into())];
    for (op, ty) in all {
        let operation = Operation::from(op);
        let traps = operation.may_trap().then_some(Operation { is_trap: true, ..operation });
        let value = Some(operation).filter(|_| !matches!(op, ScalarOp::Int(IPowI, ..)));
        operations.extend(value.into_iter().chain(traps).map(|it| (it, vec![ty; it.arity()])));
    }
    compare(operations);
}

#[test]
fn float_ops_mean_what_they_do_in_the_interpreter() {
    use {FloatBinary::*, FloatUnary::*};
    let mut operations = Vec::new();
    for kind in [FloatKind::F32, FloatKind::F64, FloatKind::BF16] {
        let binary = [AddF, SubF, MulF, DivF, MinimumF, MaximumF, MinNumF, MaxNumF, CopySign];
        let mut ops: Vec<_> =
            [NegF, AbsF, Ceil, Floor, Round, RoundEven, Trunc, Sqrt].map(|op| ScalarOp::FloatUnary(op, kind)).into();
        ops.extend(FloatClass::ALL.iter().map(|&class| ScalarOp::Class(class, kind)));
        ops.extend(binary[..if kind == FloatKind::F32 { 9 } else { 4 }].iter().map(|&op| ScalarOp::Float(op, kind)));
        if kind == FloatKind::F32 {
            // A symbolic run folds the two constant predicates.
            let predicates = &FloatPredicate::ALL[1..FloatPredicate::ALL.len() - 1];
            ops.extend(predicates.iter().map(|&predicate| ScalarOp::CmpF(predicate, kind)));
            ops.extend([ScalarOp::Fma(kind), ScalarOp::ClampF(kind)]);
        }
        operations
            .extend(ops.into_iter().map(Operation::from).map(|it| (it, vec![ScalarType::Float(kind); it.arity()])));
    }
    for flag in [FastMath::NO_NANS, FastMath::NO_INFINITIES] {
        let ops = [ScalarOp::Float(DivF, FloatKind::F32), ScalarOp::CmpF(FloatPredicate::Olt, FloatKind::F32)];
        let types = vec![ScalarType::Float(FloatKind::F32); 2];
        operations.extend(ops.map(|op| (Operation { fast_math: FastMath(flag), ..op.into() }, types.clone())));
    }
    compare(operations);
}

#[test]
fn casts_mean_what_they_do_in_the_interpreter() {
    use ScalarType::{Float, Int};
    use {Cast::*, FloatKind::*};
    let mut casts = Vec::new();
    for (op, from, to) in [(ExtSI, 4, 7), (ExtUI, 4, 7), (ExtSI, 1, 4), (IndexCast, 64, 4), (IndexCastUI, 4, 64)] {
        casts.push(Conversion::new(op, Int(from), Int(to)));
    }
    for flags in [IntFlags::NONE, IntFlags::new(true, false, false), IntFlags::new(false, true, false)] {
        casts.push(Conversion { flags, ..Conversion::new(TruncI, Int(4), Int(2)) });
    }
    for (kind, width) in [F16, F32, F64].into_iter().flat_map(|kind| [1, 4, 32, 64].map(|width| (kind, width))) {
        casts.extend([SIToFP, UIToFP].map(|op| Conversion::new(op, Int(width), Float(kind))));
        casts.extend([FPToSI, FPToUI].map(|op| Conversion::new(op, Float(kind), Int(width))));
    }
    for (rounding, to) in Rounding::ALL.into_iter().flat_map(|rounding| [F16, BF16, F8E5M2].map(|to| (rounding, to))) {
        casts.push(Conversion { rounding, ..Conversion::new(TruncF, Float(F32), Float(to)) });
    }
    casts.push(Conversion::new(ExtF, Float(F16), Float(F64)));
    casts.extend([(Float(F32), Int(32)), (Int(32), Float(F32))].map(|(from, to)| Conversion::new(Bitcast, from, to)));
    compare(casts.into_iter().map(|cast| (ScalarOp::Cast(cast).into(), vec![cast.from])).collect());
}

/// `x * 1.0` is `x`, but need not have its bits.
#[test]
fn a_nan_that_an_op_makes_may_have_any_bits() {
    let (mut terms, ty) = (Terms::new(usize::MAX), ScalarType::Float(FloatKind::F16));
    let (x, one) = (terms.variable(ty, true), terms.constant(Scalar::float(1.0, FloatKind::F16)));
    let product = terms.apply(ScalarOp::Float(FloatBinary::MulF, FloatKind::F16), &[x, one]);
    let bitcast = ScalarOp::Cast(Conversion::new(Cast::Bitcast, ty, ScalarType::Int(16)));
    let [source, target] = [x, product].map(|float| terms.apply(bitcast, &[float]));
    let outputs = [Output { source: x, target: product, ty }, Output { source, target, ty: ScalarType::Int(16) }];
    for (output, expected) in outputs.into_iter().zip(["unsat\n", "sat\n"]) {
        let variables = [Variable { ty, is_index: false, ordinary: Scalar::default(), range: None }];
        let query = super::Query::new(&terms, &variables, Goal::Refines(output), &[]).unwrap();
        assert!(z3(query.script).is_none_or(|answer| answer == expected));
    }
}

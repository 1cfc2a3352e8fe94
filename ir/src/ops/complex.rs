//! Syntax and verifier rules of the `complex` dialect.

use super::arith::{BINARY, CAST, float_width};
use super::{Checked, Op, Row, family, row};
use crate::dialect::complex::{Complex, Form};
use crate::{Attr, Type};

const UNARY: &str = "%x { fastmath #fastmath } attrs : !x";

fn of_form(form: Form) -> String {
    family(&Vec::from_iter(Complex::ALL.iter().copied().filter(|member| member.form() == form)))
}

pub(super) fn rows() -> Vec<Row> {
    vec![
        row("complex.constant", "-> result #value:array", "#value attrs : !result").check(|op| {
            let part = op.result(0).as_complex();
            let fits = |number: &Attr| match number {
                Attr::Opaque(text) => part.is_some_and(|part| text.ends_with(&format!(": {part}"))),
                _ => part.is_some() && number.ty() == part,
            };
            let numbers = op.array("value");
            ensure!(numbers.len() == 2 && numbers.iter().all(fits), "needs the two parts of a {}", op.result(0));
            Ok(())
        }),
        row("complex.create", "real imaginary=real -> result", "%real , %imaginary attrs : !result")
            .check(|op| check_part(op.result(0), op.operand(0))),
        row("complex.bitcast", "source -> result", CAST).check(|op| {
            let (from, to) = (op.operand(0), op.result(0));
            let changes_kind = from.as_complex().is_some() != to.as_complex().is_some();
            ensure!(
                from == to || changes_kind && width(from).is_some() && width(from) == width(to),
                "cannot cast {from} to {to}"
            );
            Ok(())
        }),
        row(of_form(Form::Unary), "x -> result=x #fastmath:angled/arith.fastmath~none", UNARY).check(check_first),
        row(of_form(Form::ToReal), "x -> result #fastmath:angled/arith.fastmath~none", UNARY)
            .infer(|module, state| {
                let part = module.type_of(*state.operands.first()?).as_complex()?;
                state.results.is_empty().then(|| state.results.push(part))
            })
            .check(|op| check_part(op.operand(0), op.result(0))),
        row(
            of_form(Form::Binary),
            "lhs rhs=lhs -> result=lhs #fastmath:angled/arith.fastmath~none",
            "%lhs , %rhs { fastmath #fastmath } attrs : !lhs",
        )
        .check(check_first),
        row(of_form(Form::Comparison), "lhs rhs=lhs -> result:i1", BINARY).check(check_first),
        row(
            "complex.powi",
            "x power:counter -> result=x #fastmath:angled/arith.fastmath~none",
            "%x , %power { fastmath #fastmath } attrs : !x , !power",
        )
        .check(check_first),
    ]
}

/// The bits of a number, real or complex.
fn width(ty: Type) -> Option<u32> {
    match ty.as_complex() {
        Some(part) => width(part).map(|width| 2 * width),
        None => ty.int_width().filter(|_| ty != Type::Index).or(float_width(ty)),
    }
}

fn check_part(complex: Type, part: Type) -> Checked {
    ensure!(
        complex.as_complex() == Some(part) && float_width(part).is_some(),
        "needs a float and a complex number of such floats, not {part} and {complex}"
    );
    Ok(())
}

fn check_first(op: Op) -> Checked {
    ensure!(
        op.operand(0).as_complex().and_then(float_width).is_some(),
        "needs a complex number of floats, not {}",
        op.operand(0)
    );
    Ok(())
}

//! Evaluates the terms of symbolic runs on fresh inputs. They must give what the interpreter does, poison and UB included.

use loopcheck_api::generate::{Choices, Profile, Request, random_bytes};
use loopcheck_api::interp::symbolic::{ScalarType, Term, Terms};
use loopcheck_api::interp::{Argument, Execution, Input, Options, Program, Scalar, Stop, Ub, Value};
use loopcheck_api::ir::dialect::func::Func;
use loopcheck_api::ir::{Module, PrintOptions, Type, parse, print};
use loopcheck_api::oracle::Oracle;
use loopcheck_prove::evaluate;

use crate::scaled;

/// A run that needs the values of more terms than this is not followed to its end.
const MOST_ASSUMED: usize = 40;

/// Calls `visit` on each scalar of `input` that can be symbolic.
fn for_each_scalar(input: &mut Input, types: &[Type], mut visit: impl FnMut(&mut Scalar, ScalarType, bool)) {
    for (argument, (ty, num)) in input.iter_mut().zip(types.iter().map(|ty| (ty, ScalarType::of(ty.scalar())))) {
        match (argument, num) {
            (Argument::Value(Value::Scalar(scalar)), Some(num)) => visit(scalar, num, ty.int_width().is_none()),
            (Argument::Value(Value::Array(cells)), Some(num)) => cells.iter_mut().for_each(|it| visit(it, num, true)),
            _ => {}
        }
    }
}

fn outputs(execution: &Execution, module: &Module, function: Func) -> Vec<(Scalar, Type)> {
    let (signature, mut all) = (function.signature(module), Vec::new());
    for (result, ty) in execution.results.iter().zip(&signature.results) {
        match result {
            Value::Scalar(scalar) => all.push((*scalar, ty.part())),
            Value::Array(cells) => all.extend(cells.iter().map(|&cell| (cell, ty.part()))),
        }
    }
    for (cells, ty) in execution.buffers.iter().zip(&signature.inputs) {
        all.extend(cells.iter().flatten().map(|&cell| (cell, ty.part())));
    }
    all.extend(execution.globals.iter().flat_map(|it| it.contents.iter().map(|&cell| (cell, it.element))));
    all.extend(execution.output.iter().flat_map(|it| it.values.iter().map(|&value| (value, it.element))));
    all
}

#[derive(Default, Debug)]
struct Counts {
    defined: u64,
    undefined: u64,
    poison: u64,
    not_followed: u64,
}

impl Counts {
    fn replay(&mut self, program: &Program, function: Func, input: &Input) -> Result<(), String> {
        let (module, options) = (program.module(), Options { fuel: 300_000, ..Options::default() });
        let (types, mut terms, mut values, mut variables) =
            (&function.signature(module).inputs, Terms::new(1 << 22), vec![], vec![]);
        for_each_scalar(&mut input.clone(), types, |scalar, ty, is_cell| {
            values.push(Scalar::from_bits(scalar.bits()));
            variables.push(terms.variable(ty, is_cell));
        });
        let with = |scalars: &mut dyn Iterator<Item = Scalar>| {
            let mut input = input.clone();
            for_each_scalar(&mut input, types, |scalar, _, _| *scalar = scalars.next().unwrap());
            input
        };
        // Only a run with exact floats notices that the bits of a NaN were used.
        let real = program.run(
            function,
            &with(&mut values.iter().copied()),
            &Options { exact_floats: true, ..options.clone() },
        );
        let mut assumed: Vec<(Term, Scalar)> = Vec::new();
        let (execution, trace) = loop {
            terms.assume(&assumed);
            let symbolic = with(&mut variables.iter().map(|&variable| terms.scalar(variable)));
            let (execution, trace) = program.run_symbolic(function, &symbolic, &options, &mut terms);
            let Some(term) = trace.obstacle.and_then(|it| it.term).filter(|_| assumed.len() < MOST_ASSUMED) else {
                break (execution, trace);
            };
            assumed.push((term, evaluate(&terms, &[term], &values)[0]));
        };
        let is_followed = |it: &Execution| matches!(it.stop, None | Some(Stop::Ub(_)));
        let pairs =
            Vec::from_iter(outputs(&execution, module, function).into_iter().zip(outputs(&real, module, function)));
        let roots: Option<Vec<_>> = pairs.iter().map(|&((scalar, _), _)| terms.of(scalar)).collect();
        if matches!(real.stop, Some(Stop::Race(_))) && execution.stop.is_none() && trace.undefined.is_empty() {
            return Err("a race was missed".into());
        }
        let Some(roots) = roots.filter(|_| is_followed(&execution) && is_followed(&real) && real.unspecified.is_none())
        else {
            self.not_followed += 1;
            return Ok(());
        };
        let holds = |all: &[Term]| evaluate(&terms, all, &values).iter().any(|it| it.is_poison() || it.bits() != 0);
        let is_assertion =
            real.stop.as_ref().map(|it| matches!(it, Stop::Ub(it) if matches!(it.ub, Ub::AssertionFailed(_))));
        let predicted =
            if holds(&trace.undefined) { Some(false) } else { holds(trace.fails_assertion.as_slice()).then_some(true) };
        if predicted != is_assertion {
            return Err(format!("the terms say {predicted:?}, and the run {:?}", real.stop));
        } else if real.stop.is_some() {
            self.undefined += 1;
            return Ok(());
        }
        self.defined += 1;
        for (position, (found, ((symbolic, _), (expected, ty)))) in
            evaluate(&terms, &roots, &values).into_iter().zip(pairs).enumerate()
        {
            self.poison += u64::from(symbolic.is_symbolic() && expected.is_poison());
            let key = |it: Scalar| match ty.float_kind() {
                _ if it.is_poison() => Err(true),
                Some(kind) if kind.to_f64(it.bits()).is_nan() => Err(false),
                _ => Ok(it.bits()),
            };
            let is_open = expected.has_unspecified_sign() || symbolic.is_order_dependent();
            if !is_open && (key(found) != key(expected) || expected.is_order_dependent()) {
                return Err(format!("output {position} is {found:?} by its term, and {expected:?} in the run"));
            }
        }
        Ok(())
    }

    /// Replays on `input`, and with some or all of its data changed.
    fn replay_near(&mut self, module: &Module, function: Func, input: &Input, choices: &mut Choices, variants: usize) {
        let program = Program::new(module);
        for variant in 0..variants {
            let (mut input, mut state) = (input.clone(), choices.below(256) as u64);
            for_each_scalar(&mut input, &function.signature(module).inputs, |scalar, ty, is_cell| {
                state = state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(0x1405_7b7e_f767_814f);
                let sign = 1 << (ty.width() - 1);
                let awkward = [0, 1, 2, 3, u64::MAX, sign, sign - 1, state >> 7][(state >> 61) as usize];
                if variant > 0 && is_cell && (variant % 2 == 0 || state >> 40 & 7 == 0) {
                    *scalar = ty.with_bits(if variant % 3 == 0 { state >> 62 } else { awkward });
                }
            });
            if let Err(error) = self.replay(&program, function, &input) {
                panic!("{error}\n{}\n{input:?}", print(module, &PrintOptions::default()));
            }
        }
    }
}

#[test]
fn terms_of_generated_programs_give_what_the_interpreter_does() {
    let mut counts = Counts::default();
    for (profile, number) in Profile::all().flat_map(|profile| (0..scaled(6)).map(move |number| (profile, number))) {
        let (bytes, mut module) = (random_bytes(profile.name.len() as u64, number), Module::new());
        let generated = profile.generate(Request::new(&mut Choices::new(&bytes), &mut module, "case"));
        counts.replay_near(&module, generated.entry, &generated.inputs[0], &mut Choices::new(&bytes), 4);
    }
    eprintln!("{counts:?}");
    assert!(counts.defined > 3 * counts.not_followed && counts.undefined > 5 && counts.poison > 5, "{counts:?}");
}

/// These have the branches, subscripts and masks that depend on data.
#[test]
fn terms_of_the_pairs_give_what_the_interpreter_does() {
    let mut counts = Counts::default();
    for path in std::fs::read_dir("tests/prove/pairs").unwrap().map(|entry| entry.unwrap().path()) {
        for chunk in std::fs::read_to_string(path).unwrap().split("// -----\n") {
            let module = parse(chunk).unwrap();
            let function = module.defined_functions()[0];
            let (input, _) = Oracle::default().best_input(&module, function).unwrap();
            counts.replay_near(&module, function, &input, &mut Choices::new(&random_bytes(1, 1)), 24);
        }
    }
    assert!(counts.defined > 500 && counts.undefined > 50, "{counts:?}");
}

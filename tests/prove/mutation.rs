//! Breaks the targets of generated programs, by `force` or by a small change. None that testing refutes may be proved.

use std::collections::BTreeMap;
use std::time::Duration;

use loopcheck_api::campaign::catalogue;
use loopcheck_api::generate::{Choices, Generated, Request, random_bytes};
use loopcheck_api::interp::{Argument, Input, Scalar, Value};
use loopcheck_api::ir::dialect::arith::{FloatBinary, IntBinary, IntPredicate};
use loopcheck_api::ir::{
    AffineExpr, AffineMap, AffineOp, Attr, Builder, Module, OpId, OpKind, PrintOptions, print, verify,
};
use loopcheck_api::oracle::{Inputs, Oracle, Side, transform_in_process};
use loopcheck_api::transforms::{Pipeline, registry};
use loopcheck_report::Describe;

use crate::{is_proved, prover, scaled};

/// No constant of a generated program is near this, and it fits 16 bits.
const RARE: i64 = 0x5a3d;

struct Case {
    source: Module,
    target: Module,
    program: Generated,
}

impl Case {
    fn new(pass: &str, options: &str, choices: &mut Choices) -> Option<Self> {
        let (pipeline, mut source): (Pipeline, _) = (format!("{pass}{{{options}}}").parse().unwrap(), Module::new());
        let profile = catalogue::built_in().find(|entry| entry.name == pass).unwrap().mix.draw(choices, false);
        let request =
            Request { steps: pipeline.passes(), legal_only: false, ..Request::new(choices, &mut source, "case") };
        let program = profile.generate(request);
        let target = transform_in_process(&source, |module| drop(pipeline.run(module))).ok()?;
        Some(Self { source, target, program })
    }

    /// The generated inputs, and the same with [`RARE`] in each cell of an integer type that holds it.
    fn inputs(&self) -> Vec<Input> {
        let types = &self.program.entry.signature(&self.source).inputs;
        let with_rare = |input: &Input| {
            let mut input = input.clone();
            for (argument, ty) in input.iter_mut().zip(types).filter(|(_, ty)| ty.scalar().int_width() >= Some(16)) {
                if let (Argument::Value(Value::Array(cells)), None) = (argument, ty.scalar().parts()) {
                    cells.fill(Scalar::index(RARE));
                }
            }
            input
        };
        self.program.inputs.iter().flat_map(|input| [input.clone(), with_rare(input)]).collect()
    }
}

/// Makes the result of a load one larger where it is [`RARE`].
fn spoil_rare_value(module: &mut Module, op: OpId) -> Option<()> {
    let (value, next) = (module.result(op), module.next_op(op)?);
    let ty = Some(module.type_of(value)).filter(|ty| ty.int_width().is_some_and(|width| (16..=64).contains(&width)))?;
    let users: Vec<_> = module.uses(value).collect();
    let builder = &mut Builder::before(module, next);
    let (rare, other) = (builder.const_int(RARE, ty), builder.const_int(RARE + 1, ty));
    let is_rare = builder.cmpi(IntPredicate::Eq, value, rare);
    let spoiled = builder.select(is_rare, other, value);
    users.into_iter().for_each(|(user, position)| module.set_operand(user, position, spoiled));
    Some(())
}

/// Changes a bound or a subscript.
fn shift_map(module: &mut Module, op: OpId, choices: &mut Choices) -> Option<()> {
    let maps = Vec::from_iter(module.attrs(op).iter().filter_map(|it| Some((it.name, it.value.as_map()?.clone()))));
    let (name, map) = maps.get(choices.below(maps.len().max(1)))?;
    let (mut results, position) = (map.results.to_vec(), choices.below(map.results.len().max(1)));
    let result = results.get_mut(position)?;
    *result = AffineExpr::binary(AffineOp::Add, result.clone(), AffineExpr::Const(choices.pick(&[1, -1])));
    module.set_attr(op, name, Attr::Map(AffineMap::new(map.dims, map.symbols, results)));
    Some(())
}

fn mutate(module: &mut Module, op: OpId, kind: usize, choices: &mut Choices) -> Option<()> {
    use {FloatBinary::*, IntBinary::*};
    match (kind, module.kind(op), module.attr(op, "value").cloned()) {
        (0, OpKind::AffineLoad | OpKind::MemRefLoad, _) => return spoil_rare_value(module, op),
        (1, ..) => return shift_map(module, op, choices),
        (2, _, Some(Attr::Int(value, ty))) => {
            module.set_attr(op, "value", Attr::int(value ^ 1 << choices.below(3), ty))
        }
        (2, _, Some(Attr::Float(bits, kind))) => module.set_attr(op, "value", Attr::Float(bits ^ 1, kind)),
        (3, OpKind::IntBinary(AddI | SubI | MulI), _) => {
            let flag = format!(
                "func.func private @f() attributes {{flags = #arith.overflow<{}>}}",
                choices.pick(&["nsw", "nuw"])
            );
            let holder = loopcheck_api::ir::parse(&flag).unwrap();
            module.set_attr(op, "overflowFlags", holder.attr(holder.functions()[0].0, "flags")?.clone())
        }
        (4, OpKind::IntBinary(_), _) => {
            module.set_kind(op, choices.pick(&[AddI, SubI, OrI, XOrI, MinSI, MaxUI, DivUI]).into())
        }
        (4, OpKind::FloatBinary(_), _) => module.set_kind(op, choices.pick(&[AddF, SubF, MaximumF, MaxNumF]).into()),
        (5, OpKind::CmpI, _) => module.set_attr(op, "predicate", choices.pick(IntPredicate::ALL).attr()),
        (6, OpKind::AffineStore | OpKind::MemRefStore | OpKind::GpuBarrier, _) => module.erase(op),
        _ => return None,
    }
    Some(())
}

/// What the prover said of the targets that testing refutes, and of the others.
#[derive(Default, Debug)]
struct Tally {
    refuted: BTreeMap<&'static str, u64>,
    others: BTreeMap<&'static str, u64>,
    false_proofs: Vec<String>,
}

impl Tally {
    /// A campaign proves at the sizes of its inputs, and `check` chooses its own. So each is compared with its own tests.
    fn add(&mut self, case: &Case, prover: &Oracle, name: &str) {
        let (source, target, inputs) = (Side::new(&case.source), Side::new(&case.target), case.inputs());
        let modes = [
            (Inputs::Given(&inputs, None), Inputs::Given(&case.program.inputs, None)),
            (Inputs::FromSignature, Inputs::FromSignature),
        ];
        for (tested, proved) in modes {
            let tested = Oracle::default().judge(&source, &target, case.program.entry, tested).outcome;
            let proved = prover.judge(&source, &target, case.program.entry, proved).outcome;
            let is_refuted = prover.is_finding(&tested);
            *if is_refuted { &mut self.refuted } else { &mut self.others }
                .entry(proved.verdict().name())
                .or_default() += 1;
            if is_refuted && is_proved(proved.verdict()) {
                let [source, target] = [&case.source, &case.target].map(|it| print(it, &PrintOptions::default()));
                self.false_proofs.push(format!(
                    "{name}: {}\n{}\n{source}\n{target}",
                    tested.describe(),
                    proved.describe()
                ));
            }
        }
    }

    fn require_no_false_proof(&self, least_refuted: u64) {
        eprintln!("refuted by testing: {:?}\nnot refuted: {:?}", self.refuted, self.others);
        assert!(self.false_proofs.is_empty(), "{}", self.false_proofs.join("\n"));
        assert!(self.refuted.values().sum::<u64>() >= least_refuted);
        assert!(self.others.contains_key("proved"));
    }
}

#[test]
fn no_miscompile_of_a_forced_pass_is_proved() {
    let (mut tally, prover) = (Tally::default(), prover(Some(Duration::from_millis(500))));
    let passes = registry().iter().filter(|pass| pass.checks_legality).cycle();
    for (number, pass) in (0..scaled(20)).zip(passes) {
        if let Some(case) = Case::new(pass.name, "force", &mut Choices::new(&random_bytes(22, number))) {
            tally.add(&case, &prover, &format!("{} {number}", pass.name));
        }
    }
    tally.require_no_false_proof(scaled(2));
}

#[test]
fn no_mutant_with_a_counterexample_is_proved() {
    let (mut tally, prover) = (Tally::default(), prover(Some(Duration::from_millis(500))));
    let mutant = |(number, pass): (u64, &str)| {
        let bytes = [23, 24].map(|seed| random_bytes(seed, number));
        let (mut case, choices) = (Case::new(pass, "", &mut Choices::new(&bytes[0]))?, &mut Choices::new(&bytes[1]));
        let (mut ops, kind) = (case.target.find_all(case.target.root(), |_| true), choices.below(7));
        let first = (choices.below(256) * 256 + choices.below(256)) % ops.len();
        ops.rotate_left(first);
        ops.into_iter().find_map(|op| mutate(&mut case.target, op, kind, choices))?;
        verify(&case.target).is_ok().then(|| (case, format!("{pass} {number}")))
    };
    let passes = registry().iter().map(|pass| pass.name).cycle();
    for (case, name) in (0..).zip(passes).filter_map(mutant).take(scaled(40) as usize) {
        tally.add(&case, &prover, &name);
    }
    tally.require_no_false_proof(scaled(20));
}

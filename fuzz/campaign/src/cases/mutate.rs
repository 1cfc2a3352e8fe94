//! Random changes that turn a user's own functions into new cases.

use loopcheck_interp::{Argument, Value};
use loopcheck_ir::dialect::arith::{FloatBinary, IntBinary};
use loopcheck_ir::{AffineOp, Attr, Mapping, Module, OpId, OpKind, Point, Release};

use loopcheck_generate::{Choices, Request, grow};
use loopcheck_ir::program::program_ops;
use loopcheck_reduce::edits::{Term, in_reach, slots, whole_number};
use loopcheck_reduce::{Stage, TestCase};

/// Which ops a mutation should add, and which it must not. The fields are those of [`Request`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Wishes<'a> {
    pub favoured: &'a [OpKind],
    pub lacking: &'a [OpKind],
    pub release: Release,
}

const OFFSETS: [i64; 6] = [1, -1, 2, -2, 3, -5];

/// Draws one of `items`. It takes two bytes, since there may be more than 256.
fn any<T>(choices: &mut Choices, mut items: Vec<T>) -> Option<T> {
    let position = (choices.below(256) * 256 + choices.below(256)).checked_rem(items.len())?;
    Some(items.swap_remove(position))
}

fn change_map(module: &mut Module, op: OpId, choices: &mut Choices) -> Option<()> {
    let slot = any(choices, slots(module, op))?;
    let mut terms = slot.terms(module);
    let [first, second] = [(); 2].map(|()| choices.below(terms.len()));
    let (term, other) = (terms.get(first)?.clone(), terms[second].clone());
    match choices.below(8) {
        0..4 => terms[first] = Term::binary(AffineOp::Add, term, Term::Const(choices.pick(&OFFSETS))),
        4 => terms.swap(first, second),
        5 => terms[first] = Term::binary(AffineOp::Add, term, other),
        _ => {
            let op = choices.pick(&[AffineOp::Mul, AffineOp::Mod, AffineOp::FloorDiv]);
            terms[first] = Term::binary(op, term, Term::Const(choices.between(2, 3)));
        }
    }
    slot.set(module, &terms);
    Some(())
}

fn change_number(module: &mut Module, op: OpId, choices: &mut Choices) -> Option<()> {
    let name = if module.kind(op) == OpKind::AffineFor { "step" } else { "value" };
    let &Attr::Int(value, ty) = module.attr(op, name)? else { return None };
    module.set_attr(op, name, Attr::int(value.wrapping_add(choices.pick(&OFFSETS)), ty));
    Some(())
}

fn change_kind(module: &mut Module, op: OpId, choices: &mut Choices) -> Option<()> {
    use {FloatBinary::*, IntBinary::*};
    let kind = match module.kind(op) {
        OpKind::IntBinary(_) => choices.pick(&[AddI, SubI, MulI, XOrI, MinSI, MaxSI]).into(),
        OpKind::FloatBinary(_) => choices.pick(&[AddF, SubF, MulF, MaximumF]).into(),
        _ => return None,
    };
    module.set_kind(op, kind);
    Some(())
}

fn change_operand(module: &mut Module, op: OpId, choices: &mut Choices) -> Option<()> {
    let position = choices.below(module.operands(op).len());
    let ty = module.type_of(*module.operands(op).get(position)?);
    let other = any(choices, in_reach(module, op, ty).concat())?;
    module.set_operand(op, position, other);
    Some(())
}

fn repeat(module: &mut Module, op: OpId, _: &mut Choices) -> Option<()> {
    let is_statement = module.results(op).is_empty() && module.symbol_name(op).is_none();
    is_statement.then(|| _ = module.clone_op(op, Point::Before(op), &mut Mapping::default()))
}

fn move_up(module: &mut Module, op: OpId, _: &mut Choices) -> Option<()> {
    module.previous_op(op).map(|earlier| module.insert(op, Point::Before(earlier)))
}

fn change_input(case: &mut TestCase, choices: &mut Choices) -> Option<()> {
    let position = choices.below(case.input.len());
    let ty = *case.entry?.signature(&case.module).inputs.get(position)?;
    matches!(case.input[position], Argument::Value(Value::Scalar(_))).then_some(())?;
    whole_number(choices.between(-3, 9), ty).map(|scalar| case.input[position] = scalar.into())
}

/// Adds statements from the generator's rules before some op of the entry function.
fn add_statements(case: &mut TestCase, choices: &mut Choices, wishes: Wishes) -> Option<()> {
    let (entry, module) = (case.entry?, &mut case.module);
    let before = any(choices, module.find_all(entry.0, |op| op != entry.0))?;
    let mut values = Vec::new();
    for op in std::iter::once(before).chain(module.ancestors(before)).take_while(|&op| op != entry.0) {
        let earlier = std::iter::successors(module.previous_op(op), |&op| module.previous_op(op));
        values.extend(earlier.flat_map(|op| module.results(op)).chain(module.arguments(module.parent_block(op)?)));
    }
    values.reverse();
    let Wishes { favoured, lacking, release } = wishes;
    let request = Request { favoured, lacking, release, ..Request::new(choices, module, "") };
    case.input.extend(grow(request, entry, before, &values)?);
    Some(())
}

/// The test case with one thing changed. `None` if the drawn change does not apply or gives an invalid program.
pub(super) fn mutate(case: &TestCase, choices: &mut Choices, wishes: Wishes) -> Option<TestCase> {
    type Mutation = fn(&mut Module, OpId, &mut Choices) -> Option<()>;
    let mutations: [Mutation; 6] = [change_map, change_number, change_operand, change_kind, repeat, move_up];
    let mut mutant = case.clone();
    match choices.weighted(&[8, 4, 4, 1, 2, 2, 3, 3, 9]) {
        8 => add_statements(&mut mutant, choices, wishes)?,
        6 => change_input(&mut mutant, choices)?,
        7 => {
            let stage = choices.pick(&[Stage::Statements, Stage::Values, Stage::Expressions]);
            return any(choices, stage.edits(case))?.apply(case);
        }
        kind => {
            let ops = program_ops(&case.module);
            let start = any(choices, (0..ops.len()).collect())?;
            let mut ops = ops[start..].iter().chain(&ops[..start]);
            ops.find_map(|&op| mutations[kind](&mut mutant.module, op, choices))?;
        }
    }
    loopcheck_ir::verify(&mutant.module).is_ok().then_some(mutant)
}

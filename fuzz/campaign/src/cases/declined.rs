//! Finds out which forms of op a tool declines, so that few cases are spent on them.
//!
//! A tool may have an op and lack one of its attributes, and a pass may fail on every loop whose bounds are not
//! constant. Programs of the campaign's own kind are tried, and a form is given up if the tool rejected nearly all that
//! have it. The programs are the same for every seed, so every job and shard learns the same.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use loopcheck_driver::{Tool, ToolError, ToolFailure};
use loopcheck_ir::program::{print_top_level, program_ops};
use loopcheck_ir::{AffineExpr, AffineOp, Attr, Module, Type};

const TRIALS_PER_ROUND: u64 = 160;
const ROUNDS: u64 = 4;

/// Nothing more is learned once at most one program in this many is declined.
const TOLERATED: usize = 25;

/// A form is given up if the tool rejected this many programs with it for each one that it accepted.
const ODDS: usize = 4;

/// An op, or something that the tool may not support in an op.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Form {
    Op(&'static str),
    /// A product or a quotient of two variables in an affine map.
    SemiAffine,
    /// A scalar type of this name, or a container of it.
    Scalar(&'static str),
    /// An op with an attribute of this name.
    With(&'static str, &'static str),
    Without(&'static str, &'static str),
    /// An op whose affine map of this name is not one constant.
    Variable(&'static str, &'static str),
    /// An op with an operand or a result of this kind of type.
    On(&'static str, &'static str),
}

fn is_semi_affine(expr: &AffineExpr) -> bool {
    expr.any(&mut |expr| match expr {
        AffineExpr::Binary(op, sides) if *op != AffineOp::Add => {
            sides[1].as_const().is_none() && (*op != AffineOp::Mul || sides[0].as_const().is_none())
        }
        _ => false,
    })
}

fn kind_of(ty: Type) -> &'static str {
    match ty {
        Type::Vector(_) if ty.is_scalable() => "scalable vectors",
        Type::Vector(_) => "vectors",
        Type::Tensor(_) => "tensors",
        Type::MemRef(_) => "memrefs",
        Type::Index => "index",
        Type::Float(_) => "floats",
        Type::Int(_) => "integers",
        _ => "other types",
    }
}

fn forms(module: &Module) -> BTreeSet<Form> {
    let mut forms = BTreeSet::new();
    for op in program_ops(module) {
        let (kind, name) = (module.kind(op), module.kind(op).name());
        forms.insert(Form::Op(name));
        let absent = kind.attribute_names().into_iter().filter(|attr| module.attr(op, attr).is_none());
        forms.extend(absent.map(|attr| Form::Without(name, attr)));
        for attr in module.attrs(op) {
            forms.insert(Form::With(name, attr.name));
            let exprs = match &attr.value {
                Attr::Map(map) => {
                    forms.extend(map.as_const().is_none().then_some(Form::Variable(name, attr.name)));
                    map.results.to_vec()
                }
                Attr::Set(set) => set.constraints.results.to_vec(),
                _ => continue,
            };
            forms.extend(exprs.iter().any(is_semi_affine).then_some(Form::SemiAffine));
        }
        for ty in module.operands(op).iter().chain(module.results(op)).map(|&value| module.type_of(value)) {
            forms.insert(Form::On(name, kind_of(ty)));
            forms.extend(ty.scalar().float_kind().map(|float| Form::Scalar(float.name())));
            forms.extend(ty.scalar().as_complex().map(|_| Form::Scalar("complex")));
        }
    }
    forms
}

/// The forms that a tool declines. By default there are none.
#[derive(Clone, Default)]
pub(crate) struct Declined(pub BTreeSet<Form>);

impl Declined {
    pub fn are_in(&self, module: &Module) -> bool {
        !self.0.is_empty() && !self.0.is_disjoint(&forms(module))
    }

    /// Adds the forms that explain the most rejections, one at a time, and drops the trials that have them. One program
    /// explains nothing, since any of its rare forms may be at fault.
    fn explain(&mut self, trials: &mut Vec<(BTreeSet<Form>, bool)>) {
        loop {
            let mut counts = BTreeMap::<Form, [usize; 2]>::new();
            for (forms, is_rejected) in trials.iter() {
                forms.iter().for_each(|&form| counts.entry(form).or_default()[usize::from(*is_rejected)] += 1);
            }
            let likely = counts.into_iter().filter(|(_, [accepted, rejected])| *rejected >= 2.max(ODDS * accepted));
            // Of forms that explain as much, the first is the most general.
            let Some((form, _)) = likely.rev().max_by_key(|(_, [accepted, rejected])| rejected - accepted) else {
                return;
            };
            self.0.insert(form);
            trials.retain(|(forms, _)| !forms.contains(&form));
        }
    }

    /// `draw` gives the program of a number, without the forms that are known so far.
    pub fn learn(tool: &Tool, draw: impl Fn(&Self, u64) -> Module) -> Result<Self, ToolError> {
        let (mut declined, mut trials, has_hung) = (Self::default(), Vec::new(), Cell::new(false));
        for round in 0..ROUNDS {
            let numbers = round * TRIALS_PER_ROUND..(round + 1) * TRIALS_PER_ROUND;
            let programs: Vec<_> = numbers.map(|number| draw(&declined, number)).collect();
            let texts: Vec<_> = programs.iter().map(|it| print_top_level(it, &tool.print_options())).collect();
            let mut rejected = 0;
            // Failures are diagnosed, since a form on which the passes leave invalid IR must stay.
            let crashes = tool.without_frames().transform_all(&texts, &|| !has_hung.get(), &mut |range, result| {
                let is_rejected = matches!(result, Err(ToolFailure::Rejected(_)));
                rejected += usize::from(is_rejected) * range.len();
                trials.extend(programs[range].iter().map(|it| (forms(it), is_rejected)));
                has_hung.set(has_hung.get() || matches!(result, Err(ToolFailure::OverLimit(_))));
            })?;
            tool.keep_crashes(crashes);
            if has_hung.get() || rejected == texts.len() || rejected * TOLERATED <= texts.len() {
                break;
            }
            declined.explain(&mut trials);
        }
        Ok(declined)
    }
}

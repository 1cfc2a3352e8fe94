//! Decides which parts of an input are data, and puts variables in their place.
//!
//! A mutable global is data too, and its final contents are an output. By induction, a proof of one call then holds for
//! any sequence of calls.

use std::sync::Arc;

use loopcheck_dialects::assumes_small_indices;
use loopcheck_interp::symbolic::{ScalarType, Term, Terms};
use loopcheck_interp::{Argument, Global, GlobalValues, Input, Scalar, Value};
use loopcheck_ir::{DYNAMIC, Layout, OpId, Type};
use loopcheck_prove::Variable;

use crate::globals::{Declared, names_among, shared_globals};
use crate::inputs::Allowed;
use crate::judge::{Comparison, Inputs};
use crate::proof::{Bound, Instance, NotProved, Premise};
use crate::side::Side;

/// A real input, from which an instance takes all that is not data.
pub(super) struct Sample {
    pub input: Arc<Input>,
    pub globals: Option<Arc<GlobalValues>>,
    pub seed: u64,
    /// What the source executes on it.
    pub ops: u64,
}

impl Sample {
    pub fn cells(&self) -> u64 {
        let cells =
            |argument: &Argument| if let Argument::Value(Value::Array(cells)) = argument { cells.len() } else { 1 };
        self.input.iter().map(cells).sum::<usize>() as u64
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Data,
    Pinned,
    /// The user gave its value.
    Fixed,
    /// Neither side uses it, or it has a type that ops can only pass on.
    Ignored,
}

struct State {
    name: String,
    /// `None` for an external global, whose contents each sample has.
    declared: Option<Global>,
    /// Whether a caller can set it, so that a counterexample may.
    is_shared: bool,
    allowed: Allowed,
}

pub(super) struct Data {
    arguments: Vec<(Type, Role)>,
    /// By argument.
    allowed: Vec<Allowed>,
    /// The positions of the arguments that the user gave.
    fixed: Vec<usize>,
    state: Vec<State>,
    has_declared_globals: bool,
    has_small_indices: bool,
    may_alias: bool,
}

/// Where one scalar of the data stands.
#[derive(Clone, Copy)]
pub(super) struct Slot<'d> {
    pub ty: Type,
    pub allowed: &'d Allowed,
    /// The position of the argument, if the scalar is an integer one.
    argument: Option<usize>,
}

/// The variables of one instance.
#[derive(Default)]
pub(super) struct Variables {
    pub all: Vec<Variable>,
    pub terms: Vec<Term>,
    /// For each, the position of the argument if it is an integer one.
    pub arguments: Vec<Option<usize>>,
}

fn has_dynamic_layout(ty: Type) -> bool {
    let is_dynamic = |layout: &Layout| match layout {
        Layout::Identity => false,
        Layout::Strided { strides, offset } => *offset == DYNAMIC || strides.contains(&DYNAMIC),
        Layout::Other(_) => true,
    };
    ty.as_memref().is_some_and(|memref| is_dynamic(&memref.layout))
}

fn state(source: (&Side, &[OpId]), target: (&Side, &[OpId]), comparison: &Comparison) -> Result<Vec<State>, NotProved> {
    let shared = shared_globals(source, target);
    let mut names =
        Vec::from_iter(names_among(source.0.module, source.1).chain(names_among(target.0.module, target.1)));
    names.sort_unstable();
    names.dedup();
    let mut all = Vec::new();
    for name in names {
        let both = [source.0.globals(), target.0.globals()].map(|globals| globals.get(name).copied());
        if !both.iter().flatten().any(|it| it.is_mutable && (it.is_public || it.is_read)) {
            continue;
        }
        let [ours, theirs] =
            [&comparison.pair.source, &comparison.pair.target].map(|it| it.program.initial_global(name));
        let is_shared = shared.iter().any(|global| global.name == name);
        let is_mutable = |declared: &Option<Declared>| declared.is_some_and(|it| it.is_mutable);
        if !is_shared && (!both.iter().all(is_mutable) || ours.is_none() || ours != theirs) {
            return Err(NotProved::Global(name.into()));
        }
        let ty = both[0].and_then(|it| source.0.module.global_type(it.op)).ok_or(NotProved::Global(name.into()))?;
        ScalarType::of(ty.scalar()).ok_or(NotProved::Type(ty))?;
        let (domain, function) = (&comparison.oracle.inputs.domain, comparison.pair.source.function);
        let allowed = if is_shared { domain.of(source.0.module, function, usize::MAX, ty) } else { Allowed::default() };
        all.push(State { name: name.into(), declared: ours, is_shared, allowed });
    }
    Ok(all)
}

impl Data {
    /// Each side comes with the symbols that its function reaches.
    pub fn new(
        comparison: &Comparison,
        source: (&Side, &[OpId]),
        target: (&Side, &[OpId]),
        inputs: Inputs,
    ) -> Result<Self, NotProved> {
        let (pair, options) = (&comparison.pair, &comparison.oracle.inputs);
        let (module, is_searched) = (pair.source.module, matches!(inputs, Inputs::FromSignature));
        let fixed = if is_searched { options.fixed_positions(module, pair.source.function) } else { Vec::new() };
        let mut arguments = Vec::new();
        for (position, &ty) in pair.source.function.signature(module).inputs.iter().enumerate() {
            let is_used = [&pair.source, &pair.target].iter().any(|entry| {
                entry.module.is_used(entry.module.arguments(entry.module.body(entry.function.0))[position])
            });
            arguments.push(match ScalarType::of(ty.scalar()) {
                _ if !is_used => (ty, Role::Ignored),
                _ if fixed.contains(&position) => {
                    (ty, if ty.int_width().is_some() { Role::Pinned } else { Role::Fixed })
                }
                Some(_) => (ty, Role::Data),
                None if matches!(ty, Type::Opaque(_)) && ty.scalar_count() == 1 => (ty, Role::Ignored),
                None => return Err(NotProved::Type(ty)),
            });
        }
        // A `@main` runs first, and so does the one call of a campaign's case.
        let is_first_call = !is_searched || pair.source.function.name(module) == "main";
        let is_mutable = |name| source.0.globals().get(name).is_some_and(|it| it.is_mutable);
        let allowed = |(at, &(ty, _)): (usize, &(Type, Role))| options.domain.of(module, pair.source.function, at, ty);
        Ok(Self {
            allowed: arguments.iter().enumerate().map(allowed).collect(),
            arguments,
            fixed,
            state: if is_first_call { Vec::new() } else { state(source, target, comparison)? },
            has_declared_globals: is_first_call && names_among(module, source.1).any(is_mutable),
            has_small_indices: source.1.iter().any(|&op| assumes_small_indices(module, op)),
            may_alias: options.may_alias,
        })
    }

    fn used(&self) -> impl Iterator<Item = (usize, Type, Role)> {
        let all = self.arguments.iter().enumerate().map(|(position, &(ty, role))| (position, ty, role));
        all.filter(|&(.., role)| role != Role::Ignored)
    }

    pub fn pin(&mut self, positions: &[usize]) {
        positions.iter().for_each(|&position| self.arguments[position].1 = Role::Pinned);
    }

    pub fn pinned(&self) -> Vec<usize> {
        self.used().filter(|&(.., role)| role == Role::Pinned).map(|(position, ..)| position).collect()
    }

    /// Copies of `input` in which one pinned argument is 0, 1, 2 or 3.
    pub fn with_small_arguments(&self, input: &Input) -> Vec<Input> {
        let variation = |(position, value): (usize, i64)| {
            let ty = self.arguments[position].0;
            let value = self.allowed[position].fit_scalar(Scalar::int(value, ty.int_width()?), ty)?;
            let mut input = input.clone();
            input[position] = Argument::Value(Value::Scalar(value));
            Some(input)
        };
        let free = self.pinned().into_iter().filter(|position| !self.fixed.contains(position));
        let pairs = free.flat_map(|position| (0..4).map(move |value| (position, value)));
        pairs.filter_map(variation).collect()
    }

    pub fn has_layouts(&self) -> bool {
        self.used().any(|(_, ty, _)| has_dynamic_layout(ty))
    }

    /// Whether there may be more than one instance.
    pub fn can_vary(&self) -> bool {
        let is_dynamic = |ty: Type| ty.element() != ty && ty.shape().is_none_or(|shape| shape.contains(&DYNAMIC));
        self.may_alias || self.has_layouts() || self.used().any(|(_, ty, role)| role == Role::Pinned || is_dynamic(ty))
    }

    pub fn is_state(&self, global: &str) -> bool {
        self.state.iter().any(|state| state.name == global)
    }

    pub fn premises(&self) -> impl Iterator<Item = Premise> {
        let buffers = self.used().filter(|(_, ty, _)| ty.as_memref().is_some()).count();
        let general = [
            (buffers > 1, Premise::DistinctBuffers),
            (self.used().any(|(.., role)| role == Role::Data), Premise::DefinedArguments),
            (self.has_declared_globals, Premise::DeclaredGlobals),
            (!self.state.is_empty(), Premise::EqualGlobals),
            (self.has_small_indices, Premise::SmallIndices),
        ];
        let fixed = self.used().filter(|&(.., role)| role == Role::Fixed).map(|(at, ..)| Premise::FixedArgument(at));
        general.into_iter().filter(|&(holds, _)| holds).map(|(_, premise)| premise).chain(fixed)
    }

    pub fn instance(&self, sample: &Sample) -> Instance {
        let mut bounds = Instance::new();
        for (position, argument) in sample.input.iter().enumerate() {
            match (argument, self.arguments[position]) {
                (&Argument::SameBuffer(earlier), _) => bounds.push((Bound::SameBuffer(position), earlier as i64)),
                (Argument::Value(Value::Scalar(value)), (_, Role::Pinned)) => {
                    bounds.push((Bound::Value(position), value.signed()))
                }
                (Argument::Value(Value::Array(cells)), (ty, _)) if self.has_variables(position, sample) => {
                    bounds.extend(ty.shape().is_none().then_some((Bound::Rank(position), cells.ndim() as i64)));
                    let is_dynamic = |&(at, _): &(usize, _)| ty.shape().is_none_or(|it| it.get(at) == Some(&DYNAMIC));
                    let sizes = cells.shape().iter().enumerate().filter(is_dynamic);
                    bounds.extend(sizes.map(|(at, &size)| (Bound::Size(position, at), size as i64)));
                }
                _ => {}
            }
        }
        bounds.extend(self.has_layouts().then_some((Bound::Gaps, (sample.seed % 2) as i64)));
        bounds
    }

    /// An argument that is not used itself may be the buffer of one that is.
    fn has_variables(&self, position: usize, sample: &Sample) -> bool {
        match self.arguments[position] {
            (ty, Role::Ignored) => {
                sample.input.contains(&Argument::SameBuffer(position)) && ScalarType::of(ty.scalar()).is_some()
            }
            (_, role) => role == Role::Data,
        }
    }

    /// `sample` with what `replace` gives for each scalar of its data, in one fixed order.
    /// Private globals are set only `with_private`.
    pub fn fill(
        &self,
        sample: &Sample,
        with_private: bool,
        mut replace: impl FnMut(Scalar, Slot) -> Scalar,
    ) -> (Input, Option<Arc<GlobalValues>>) {
        let mut input = Input::clone(&sample.input);
        for (position, argument) in input.iter_mut().enumerate().filter(|&(at, _)| self.has_variables(at, sample)) {
            let slot =
                Slot { ty: self.arguments[position].0.scalar(), allowed: &self.allowed[position], argument: None };
            match argument {
                Argument::Value(Value::Scalar(it)) => {
                    *it = replace(*it, Slot { argument: slot.ty.int_width().map(|_| position), ..slot })
                }
                Argument::Value(Value::Array(cells)) => cells.iter_mut().for_each(|it| *it = replace(*it, slot)),
                Argument::SameBuffer(_) => {}
            }
        }
        let mut globals = GlobalValues::default();
        for state in &self.state {
            let given = sample.globals.as_ref().and_then(|globals| globals.get(&state.name));
            if let Some(mut global) = given.or(state.declared.as_ref()).cloned() {
                let slot = Slot { ty: global.element, allowed: &state.allowed, argument: None };
                global.contents.iter_mut().for_each(|cell| *cell = replace(*cell, slot));
                globals.extend((with_private || state.is_shared).then(|| (state.name.clone(), global)));
            }
        }
        (input, (!globals.is_empty()).then(|| globals.into()))
    }

    pub fn variables(&self, sample: &Sample, terms: &mut Terms) -> Variables {
        let mut variables = Variables::default();
        self.fill(sample, false, |value, Slot { ty, allowed, argument }| {
            let (is_index, range, ty) = (ty == Type::Index, allowed.ends(ty), ScalarType::stored(ty));
            variables.all.push(Variable { ty, is_index, ordinary: ty.with_bits(value.bits()), range });
            variables.terms.push(terms.variable(ty, argument.is_none()));
            variables.arguments.push(argument);
            value
        });
        variables
    }
}

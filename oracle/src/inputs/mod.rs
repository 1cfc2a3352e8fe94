//! Inputs for a function, made from its signature and from how it ran on earlier ones.
//!
//! The first trials set the integer arguments to patterns that loop bounds are sensitive to. If a loop or a branch is
//! still unreached after those, variations of the inputs that got furthest are tried on the source alone.

mod coverage;
mod fixed;
mod npy;
mod recipe;
mod sizes;

use loopcheck_interp::{Argument, Array, Cells, Execution, Input, Options, Scalar, Stop, Ub, Value};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{DYNAMIC, FunctionType, Module, Type};

use self::coverage::Coverage;
pub use self::coverage::{RegionRole, Unreached};
use self::fixed::Given;
pub use self::fixed::{ArgumentError, FixedArgument, SyntaxError};
pub use self::npy::{NpyError, Number};
use self::recipe::{EXTREMES, Recipe, STYLES};
use self::sizes::{Sizes, declared_shape};
use crate::side::{Runner, Side};

/// Why no input can be made for a function.
#[derive(Clone, Debug)]
pub enum InputError {
    UnsupportedType(Type),
    OverMemoryLimit,
    /// An `--arg` names an argument that no function to check has.
    NoSuchArgument(String),
    BadArgument {
        function: String,
        argument: String,
        error: ArgumentError,
    },
}

/// One argument of an input, with what a report needs to show it.
#[derive(Clone, Debug)]
pub struct NamedArgument {
    /// The name of the block argument, without its `%`, if the text gave it one.
    pub name: Option<String>,
    pub ty: Type,
    pub value: Argument,
}

impl NamedArgument {
    pub fn all(module: &Module, function: Func, input: &Input) -> Vec<Self> {
        let parameters = function.body(module).map_or(&[][..], |body| module.arguments(body));
        let named = |(&parameter, value): (&_, &Argument)| Self {
            name: module.value_name(parameter).map(Into::into),
            ty: module.type_of(parameter),
            value: value.clone(),
        };
        parameters.iter().zip(input).map(named).collect()
    }
}

/// What the user has said about inputs.
#[derive(Clone, Debug, Default)]
pub struct InputOptions {
    pub fixed: Vec<FixedArgument>,
    /// Memref arguments of one type are also tried as one buffer.
    pub may_alias: bool,
}

/// The number of planned inputs for a function whose control flow depends on its arguments.
const TRIALS: u64 = 32;

/// The most inputs that are tried on the source in search of an unreached block.
const VARIATIONS: u64 = 600;

/// No further input is tried once the source has executed this many ops in all. The larger limit holds until each
/// style of cells has been tried once.
const EFFORT: u64 = 20_000_000;
const FIRST_EFFORT: u64 = 200_000_000;

/// After the first defined input, another may take eight times as many ops, plus these.
const SPARE_FUEL: u64 = 2_000_000;

/// One input, with the source's run on it.
pub(crate) struct Trial {
    pub input: Input,
    /// For [`Options::seed`].
    pub seed: u64,
    pub execution: Execution,
}

pub(crate) struct Search<'a> {
    program: &'a dyn Runner,
    function: Func,
    types: &'a [Type],
    given: Vec<Given>,
    may_alias: bool,
    options: Options,
    /// The recipes still to be tried in any case, the next one last.
    planned: Vec<Recipe>,
    /// The recipes that entered a block which no earlier one had.
    parents: Vec<Recipe>,
    coverage: Coverage<'a>,
    /// Whether anything is left to vary: an input, or the results of events.
    can_vary: bool,
    tried: u64,
    spent: u64,
    is_any_defined: bool,
}

impl InputOptions {
    /// Checks that the fixed arguments suit `functions`. With `must_apply`, each must name an argument of one of them.
    pub fn validate(&self, module: &Module, functions: &[Func], must_apply: bool) -> Result<(), InputError> {
        let applies = |fixed: &FixedArgument| functions.iter().any(|&it| fixed.position_in(module, it).is_some());
        if let Some(fixed) = self.fixed.iter().find(|fixed| must_apply && !applies(fixed)) {
            return Err(InputError::NoSuchArgument(fixed.which.clone()));
        }
        functions.iter().try_for_each(|&function| self.resolve(module, function).map(drop))
    }

    /// What is fixed about each argument of `function`.
    fn resolve(&self, module: &Module, function: Func) -> Result<Vec<Given>, InputError> {
        let mut given = vec![Given::Nothing; function.signature(module).inputs.len()];
        for (fixed, at) in self.fixed.iter().filter_map(|it| Some((it, it.position_in(module, function)?))) {
            given[at] = fixed.given(module, function, at).map_err(|error| InputError::BadArgument {
                function: function.name(module).into(),
                argument: fixed.which.clone(),
                error,
            })?;
        }
        Ok(given)
    }
}

fn is_array(ty: Type) -> bool {
    ty.element() != ty
}

impl<'a> Search<'a> {
    pub fn new(side: &'a Side, function: Func, inputs: &InputOptions, options: &Options) -> Result<Self, InputError> {
        let module = side.module;
        let types = &function.signature(module).inputs;
        for &ty in types.iter().filter(|&&ty| is_array(ty)) {
            let has_values = ty.scalar().bit_width().is_some_and(|width| (1..=64).contains(&width));
            if !has_values || ty.as_vector().is_some_and(|vector| vector.scalable != 0) {
                return Err(InputError::UnsupportedType(ty));
            }
        }
        let given = inputs.resolve(module, function)?;
        let parameters = function.body(module).map_or(&[][..], |body| module.arguments(body));
        let is_free =
            |&(&parameter, given): &(&_, &Given)| module.is_used(parameter) && !matches!(given, Given::Argument(_));
        let free: Vec<Type> =
            parameters.iter().zip(&given).filter(is_free).map(|(&it, _)| module.type_of(it)).collect();
        let steers = |&ty: &Type| ty.int_width().is_some() || declared_shape(ty, 1).contains(&DYNAMIC);
        let trials = match () {
            _ if free.iter().any(steers) || inputs.may_alias && !free.is_empty() => TRIALS,
            _ if free.is_empty() => 1,
            _ => STYLES.len() as u64,
        };
        let mut planned: Vec<_> = (0..trials).map(|seed| Recipe::numbered(types, seed)).collect();
        if free.iter().any(|ty| ty.int_width().is_none()) {
            let extreme = EXTREMES.map(|style| Recipe { style, ..planned[0].clone() });
            planned.splice(STYLES.len()..STYLES.len(), extreme);
        }
        planned.reverse();
        let search = Self {
            program: side.program(),
            function,
            types,
            given,
            may_alias: inputs.may_alias,
            options: options.clone(),
            planned,
            parents: Vec::new(),
            coverage: Coverage::new(module, &side.reachable_symbols(function.0)),
            can_vary: !free.is_empty(),
            tried: 0,
            spent: 0,
            is_any_defined: false,
        };
        match search.sizes(1, 1).cells() > options.max_elements / 8 {
            true => Err(InputError::OverMemoryLimit),
            false => Ok(search),
        }
    }

    pub fn unreached(&self) -> Vec<Unreached> {
        self.coverage.unreached()
    }

    pub fn loops_never_finished(&self) -> bool {
        self.coverage.loops_never_finished()
    }

    fn sizes(&self, start: usize, rank: usize) -> Sizes {
        let shape = |given: &Given| match given {
            Given::Shape(shape) => Some(shape.clone()),
            Given::Argument(_) => Some(Vec::new()),
            Given::Nothing => None,
        };
        Sizes::new(self.types, &self.given.iter().map(shape).collect::<Vec<_>>(), start, rank)
    }

    /// An earlier buffer that can stand in for argument `position` under this seed.
    fn alias_of(&self, position: usize, seed: u64) -> Option<usize> {
        let ty = self.types[position];
        let candidates: Vec<_> =
            (0..position).filter(|&other| self.types[other] == ty && ty.as_memref().is_some()).collect();
        // The first trials keep buffers apart, so that a fault that needs no aliasing is shown without it.
        let choice = seed.checked_sub(STYLES.len() as u64)?.wrapping_mul(0x9e37_79b9) >> position.min(24);
        candidates.get(choice as usize % (candidates.len() + 1)).copied().filter(|_| self.may_alias)
    }

    fn input(&self, recipe: &Recipe, sizes: &Sizes) -> Input {
        let mut cells = Cells::new(recipe.style, sizes.cells(), recipe.seed);
        let argument =
            |(position, (&ty, given)): (usize, (&Type, &Given))| match (given, self.alias_of(position, recipe.seed)) {
                (Given::Argument(argument), _) => argument.clone(),
                (Given::Nothing, Some(alias_of)) => Argument::SameBuffer(alias_of),
                _ if is_array(ty) => cells.array(&sizes.of(position), ty.scalar()).into(),
                _ if ty.float_kind().is_some() => cells.scalar(ty).into(),
                _ => match ty.int_width().filter(|width| (1..=64).contains(width)) {
                    Some(width) => Scalar::int(recipe.integers[position], width).into(),
                    // A value of a type without semantics can only be told from the others.
                    None => Scalar::from_bits(position as u64).into(),
                },
            };
        self.types.iter().zip(&self.given).enumerate().map(argument).collect()
    }

    /// Runs the source, and repeats the run with other sizes for as long as those may make it defined.
    fn attempt(&mut self, recipe: &Recipe) -> Trial {
        let mut sizes = self.sizes(recipe.start, [2, 1, 3, 0, 4][recipe.seed as usize % 5]);
        let options = Options { seed: recipe.seed, ..self.options.clone() };
        // Shapes that do not match are mended in two ways: all alike, or one argument at a time.
        let adjust = |sizes: &mut Sizes, ub: &Ub| match ub {
            Ub::ShapeMismatch(found, expected) if recipe.seed % 2 == 1 && sizes.fit(found, expected) => true,
            _ => sizes.adjust(ub),
        };
        let mut attempts_left = 8 + 8 * self.types.len();
        loop {
            let input = self.input(recipe, &sizes);
            let execution = self.program.run_covering(self.function, &input, &options);
            let cost = execution.ops_executed + sizes.cells() as u64;
            self.spent += cost;
            attempts_left -= 1;
            match &execution.stop {
                Some(Stop::Ub(report)) if attempts_left > 0 && adjust(&mut sizes, &report.ub) => continue,
                // Later trials only vary the first, and a huge bound among them must not take long.
                None if !self.is_any_defined => self.options.fuel = self.options.fuel.min(cost * 8 + SPARE_FUEL),
                Some(Stop::OutOf(..)) => self.options.fuel = self.options.fuel.min(SPARE_FUEL),
                _ => {}
            }
            return Trial { input, seed: recipe.seed, execution };
        }
    }
}

impl Iterator for Search<'_> {
    type Item = Trial;

    fn next(&mut self) -> Option<Trial> {
        while self.spent <= if self.tried < STYLES.len() as u64 { FIRST_EFFORT } else { EFFORT } {
            let planned = self.planned.pop();
            let is_lacking = !self.is_any_defined || !self.coverage.is_complete();
            let recipe = match &planned {
                Some(recipe) => recipe.clone(),
                None if self.can_vary && is_lacking && self.tried < VARIATIONS => {
                    Recipe::varied(&self.parents, self.types, &self.coverage.constants, TRIALS + self.tried)
                }
                None => return None,
            };
            let trial = self.attempt(&recipe);
            self.tried += 1;
            let (saw_more, reached_more) = self.coverage.add(&trial.execution);
            let is_first_defined = trial.execution.stop.is_none() && !std::mem::replace(&mut self.is_any_defined, true);
            if saw_more || reached_more || is_first_defined || self.parents.is_empty() {
                self.parents.push(recipe);
            }
            if !self.can_vary && trial.execution.output.iter().any(|printed| printed.is_event) {
                self.can_vary = true;
                self.planned.extend((1..TRIALS / 2).rev().map(|seed| Recipe::numbered(self.types, seed)));
            }
            // One such input settles that the function cannot be cleared.
            let is_unsupported = matches!(trial.execution.stop, Some(Stop::Unsupported(..)));
            self.tried = if is_unsupported { self.tried.max(VARIATIONS) } else { self.tried };
            if planned.is_some() || reached_more || is_first_defined || is_unsupported {
                return Some(trial);
            }
        }
        None
    }
}

/// Whether nearly all the floats that the run wrote or returned, or all of one argument, are NaN or infinite. Such a run would agree
/// with almost any other.
pub(crate) fn is_degenerate(types: &FunctionType, input: &Input, execution: &Execution) -> bool {
    let is_all_extreme = |(argument, &ty): (&Argument, &Type)| match (argument, ty.scalar().float_kind()) {
        (Argument::Value(Value::Array(cells)), Some(kind)) => {
            !cells.is_empty() && cells.iter().all(|cell| !kind.to_f64(cell.bits()).is_finite())
        }
        _ => false,
    };
    if input.iter().zip(&types.inputs).any(is_all_extreme) {
        return true;
    }
    let (mut produced, mut finite) = (0usize, 0usize);
    let mut count = |ty: Type, after: &Array, before: Option<&Array>| {
        let Some(kind) = ty.scalar().float_kind() else { return };
        let mut before = before.into_iter().flatten();
        for cell in after.iter().filter(|&cell| before.next() != Some(cell) && !cell.is_poison()) {
            produced += 1;
            finite += usize::from(kind.to_f64(cell.bits()).is_finite());
        }
    };
    for ((&ty, before), after) in types.inputs.iter().zip(input).zip(&execution.buffers) {
        if let (Argument::Value(Value::Array(before)), Some(after)) = (before, after) {
            count(ty, after, Some(before));
        }
    }
    for (&ty, result) in types.results.iter().zip(&execution.results) {
        if let Value::Array(result) = result {
            count(ty, result, None);
        }
    }
    !input.is_empty() && produced >= 8 && finite * 10 < produced
}

//! Inputs for a function, made from its signature and from how it ran on earlier ones.
//!
//! The first trials set the integer arguments to patterns that loop bounds are sensitive to. If a loop or a branch is
//! still unreached after those, variations of the inputs that got furthest are tried on the source alone.

mod cells;
mod coverage;
mod fixed;
mod recipe;
mod sizes;

use loopcheck_interp::{Argument, Array, Execution, Options, Scalar, Stop, Ub, Value};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{DYNAMIC, FunctionType, Module, Type};

pub use self::cells::{Cells, Style};
use self::coverage::Coverage;
pub use self::coverage::Unreached;
pub use self::fixed::FixedArgument;
use self::fixed::Given;
use self::recipe::{EXTREMES, Recipe, STYLES};
use self::sizes::{Sizes, declared_shape};
use crate::Side;
use crate::compare::{scalar_type, show};
use crate::side::Runner;

/// The arguments of one call.
pub type Input = Vec<Argument>;

/// What the user has said about inputs.
#[derive(Clone, Debug, Default)]
pub struct InputOptions {
    pub fixed: Vec<FixedArgument>,
    /// Memref arguments of one type are also tried as one buffer.
    pub may_alias: bool,
}

/// For a function whose control flow an input can steer.
const TRIALS: u64 = 32;
const VARIATIONS: u64 = 600;

/// Trials stop when the source has executed this many ops in all; later, if some style has not had its turn.
const EFFORT: u64 = 20_000_000;
const FIRST_EFFORT: u64 = 200_000_000;

/// A trial after the first may take this much beyond eight times what that took.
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
    /// Those that got further than all before them.
    parents: Vec<Recipe>,
    coverage: Coverage<'a>,
    /// Whether anything is left to vary: an input, or the results of events.
    can_vary: bool,
    tried: u64,
    spent: u64,
    is_any_defined: bool,
}

/// Says why the arguments that the user fixed do not suit `function`, if they do not.
pub(crate) fn validate(module: &Module, function: Func, options: &InputOptions) -> Result<(), String> {
    fixed::resolve(module, function, &options.fixed).map(drop)
}

fn is_array(ty: Type) -> bool {
    ty.element() != ty
}

impl<'a> Search<'a> {
    /// Fails, with the reason, if some argument cannot be given a value.
    pub fn new(side: &'a Side, function: Func, inputs: &InputOptions, options: &Options) -> Result<Self, String> {
        let module = side.module;
        let types = &function.signature(module).inputs;
        for &ty in types.iter().filter(|&&ty| is_array(ty)) {
            let has_values = scalar_type(ty).bit_width().is_some_and(|width| (1..=64).contains(&width));
            if !has_values || ty.as_vector().is_some_and(|vector| vector.scalable != 0) {
                return Err(format!("no input can be made for an argument of type {ty}"));
            }
        }
        let given = fixed::resolve(module, function, &inputs.fixed)?;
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
            coverage: Coverage::new(module, &side.leads_to(function.0)),
            can_vary: !free.is_empty(),
            tried: 0,
            spent: 0,
            is_any_defined: false,
        };
        match search.sizes(1, 1).cells() > options.max_elements / 8 {
            true => Err("the arguments are over the limit on memory".into()),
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
    fn twin(&self, position: usize, seed: u64) -> Option<usize> {
        let ty = self.types[position];
        let twins: Vec<_> =
            (0..position).filter(|&other| self.types[other] == ty && ty.as_memref().is_some()).collect();
        // The first trials keep buffers apart, so that a fault that needs no aliasing is shown without it.
        let choice = seed.checked_sub(STYLES.len() as u64)?.wrapping_mul(0x9e37_79b9) >> position.min(24);
        twins.get(choice as usize % (twins.len() + 1)).copied().filter(|_| self.may_alias)
    }

    fn input(&self, recipe: &Recipe, sizes: &Sizes) -> Input {
        let mut cells = Cells::new(recipe.style, sizes.cells(), recipe.seed);
        let argument =
            |(position, (&ty, given)): (usize, (&Type, &Given))| match (given, self.twin(position, recipe.seed)) {
                (Given::Argument(argument), _) => argument.clone(),
                (Given::Nothing, Some(twin)) => Argument::SameBuffer(twin),
                _ if is_array(ty) => cells.array(&sizes.of(position), scalar_type(ty)).into(),
                _ if ty.float_kind().is_some() => cells.scalar(ty).into(),
                _ => match ty.int_width().filter(|width| (1..=64).contains(width)) {
                    Some(width) => Scalar::int(recipe.integers[position], width).into(),
                    // A value of a type without semantics can only be told from the others.
                    None => Scalar::from_bits(position as u64).into(),
                },
            };
        self.types.iter().zip(&self.given).enumerate().map(argument).collect()
    }

    /// Runs the source, again and again for as long as other sizes may keep it defined.
    fn attempt(&mut self, recipe: &Recipe) -> Trial {
        let mut sizes = self.sizes(recipe.start, [2, 1, 3, 0, 4][recipe.seed as usize % 5]);
        let options = Options { seed: recipe.seed, ..self.options.clone() };
        // Shapes that do not match are mended in two ways: all alike, or one argument at a time.
        let mend = |sizes: &mut Sizes, ub: &Ub| match ub {
            Ub::ShapeMismatch(found, expected) if recipe.seed % 2 == 1 && sizes.fit(found, expected) => true,
            _ => sizes.mend(ub),
        };
        let mut attempts_left = 8 + 8 * self.types.len();
        loop {
            let input = self.input(recipe, &sizes);
            let execution = self.program.run_covering(self.function, &input, &options);
            let cost = execution.ops_executed + sizes.cells() as u64;
            self.spent += cost;
            attempts_left -= 1;
            match &execution.stop {
                Some(Stop::Ub(report)) if attempts_left > 0 && mend(&mut sizes, &report.ub) => continue,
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
    let is_all_extreme = |(argument, &ty): (&Argument, &Type)| match (argument, scalar_type(ty).float_kind()) {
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
        let Some(kind) = scalar_type(ty).float_kind() else { return };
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

/// Reads `(7, 0.5, [14x25])`: scalars by their value, arrays by their shape and, if they hold one value, that.
pub fn describe_input(input: &Input, types: &[Type]) -> String {
    let describe = |(argument, &ty): (&Argument, &Type)| match argument {
        Argument::Value(Value::Scalar(_)) if !ty.is_scalar() => ty.to_string(),
        Argument::Value(Value::Scalar(scalar)) => show(*scalar, ty),
        Argument::Value(Value::Array(array)) => {
            let shape = array.shape().iter().map(usize::to_string).collect::<Vec<_>>().join("x");
            match array.first().filter(|first| array.iter().all(|cell| cell == *first)) {
                Some(&only) => format!("[{shape} of {}]", show(only, scalar_type(ty))),
                None => format!("[{shape}]"),
            }
        }
        Argument::SameBuffer(position) => format!("argument {position} again"),
    };
    format!("({})", input.iter().zip(types).map(describe).collect::<Vec<_>>().join(", "))
}

/// Every element of an array of type `ty`, in nested brackets.
pub fn describe_array(array: &Array, ty: Type) -> String {
    // The alternate form leaves nothing out.
    format!("{:#}", array.mapv(|cell| show(cell, scalar_type(ty))))
}

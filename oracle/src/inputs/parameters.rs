//! What a caller of a function can choose, and the input that a recipe gives for it.

use std::sync::Arc;

use loopcheck_interp::{Argument, Array, Cells, Global, GlobalValues, Input, Scalar, Style, Value};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{DYNAMIC, Module, Type};

use super::constants::Constants;
use super::domain::Allowed;
use super::fixed::Given;
use super::mixture::Mixture;
use super::recipe::{Filling, Recipe, STYLES};
use super::sizes::{Sizes, declared_shape};
use super::{InputError, InputOptions};
use crate::globals::SharedGlobal;

/// The ranks that an unranked argument gets in turn.
const RANKS: [usize; 5] = [2, 1, 3, 0, 4];

/// A number that may decide how long a loop runs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Extent {
    /// An integer argument, by position.
    Argument(usize),
    /// A dynamic dimension, counted through all arguments.
    Dimension(usize),
}

/// The arguments of a function, followed by the globals that another module may have written.
pub(super) struct Parameters {
    pub types: Vec<Type>,
    given: Vec<Given>,
    allowed: Vec<Allowed>,
    globals: Vec<SharedGlobal>,
    /// The positions of those that the function uses and the user has left open.
    pub free: Vec<usize>,
    pub dynamic_dimensions: usize,
    pub extents: Vec<Extent>,
    pub may_alias: bool,
}

pub(super) fn is_array(ty: Type) -> bool {
    ty.part() != ty
}

fn has_values(ty: Type) -> bool {
    ty.part().bit_width().is_some_and(|width| (1..=64).contains(&width))
}

impl Parameters {
    /// `is_used` says whether either side uses the argument at a position.
    pub fn new(
        module: &Module,
        function: Func,
        is_used: impl Fn(usize) -> bool,
        mut globals: Vec<SharedGlobal>,
        options: &InputOptions,
    ) -> Result<Self, InputError> {
        let mut types = function.signature(module).inputs.clone();
        if let Some(&ty) = types.iter().find(|&&ty| is_array(ty) && !has_values(ty)) {
            return Err(InputError::UnsupportedType(ty));
        }
        let (arguments, mut given) = (types.len(), options.resolve(module, function)?);
        globals.retain(|global| has_values(global.ty));
        types.extend(globals.iter().map(|global| global.ty));
        given.resize(types.len(), Given::Nothing);
        let is_free = |&at: &usize| (at >= arguments || is_used(at)) && !matches!(given[at], Given::Argument(_));
        let free: Vec<usize> = (0..types.len()).filter(is_free).collect();
        let integers = free.iter().filter(|&&at| types[at].int_width().is_some_and(|width| (2..=64).contains(&width)));
        let mut extents: Vec<_> = integers.map(|&at| Extent::Argument(at)).collect();
        let mut dynamic_dimensions = 0;
        for at in (0..types.len()).filter(|&at| matches!(given[at], Given::Nothing)) {
            let count = declared_shape(types[at], RANKS[0]).iter().filter(|&&size| size == DYNAMIC).count();
            let numbers = dynamic_dimensions..dynamic_dimensions + count;
            extents.extend(numbers.filter(|_| free.contains(&at)).map(Extent::Dimension));
            dynamic_dimensions += count;
        }
        let allowed: Vec<_> =
            types.iter().enumerate().map(|(at, &ty)| options.domain.of(module, function, at, ty)).collect();
        if let Some(&at) =
            free.iter().find(|&&at| allowed[at].fit_scalar(Scalar::from_bits(0), types[at].part()).is_none())
        {
            return Err(InputError::EmptyRange(types[at].part()));
        }
        Ok(Self { types, given, allowed, globals, free, dynamic_dimensions, extents, may_alias: options.may_alias })
    }

    /// Whether an argument may steer the function other than through the contents of cells.
    pub fn may_steer(&self) -> bool {
        let is_integer = |&at: &usize| self.types[at].int_width().is_some();
        !self.extents.is_empty() || self.free.iter().any(is_integer) || self.may_alias && !self.free.is_empty()
    }

    pub fn sizes(&self, starts: &[usize], seed: u64) -> Sizes {
        let shape = |given: &Given| match given {
            Given::Shape(shape) => Some(shape.clone()),
            Given::Argument(_) => Some(Vec::new()),
            Given::Nothing => None,
        };
        let given: Vec<_> = self.given.iter().map(shape).collect();
        Sizes::new(&self.types, &given, starts, RANKS[seed as usize % RANKS.len()])
    }

    /// An earlier buffer that can stand in for argument `position` under this seed.
    fn alias_of(&self, position: usize, seed: u64) -> Option<usize> {
        if !self.may_alias || position >= self.types.len() - self.globals.len() {
            return None;
        }
        let ty = self.types[position];
        let candidates: Vec<_> =
            (0..position).filter(|&other| self.types[other] == ty && ty.as_memref().is_some()).collect();
        // The first trials keep buffers apart, so that a fault that needs no aliasing is shown without it.
        let choice = seed.checked_sub(STYLES.len() as u64)?.wrapping_mul(0x9e37_79b9) >> position.min(24);
        candidates.get(choice as usize % (candidates.len() + 1)).copied()
    }

    /// The arguments, and the contents that globals start with.
    pub fn input(&self, recipe: &Recipe, sizes: &Sizes, constants: &Constants) -> (Input, Option<Arc<GlobalValues>>) {
        let style = if let Filling::Styled(style) = recipe.filling { style } else { Style::Fractions };
        let mut cells = Cells::new(style, sizes.cells(), recipe.seed);
        let mut mixture = match recipe.filling {
            Filling::Mixed { floats, is_dense, ref integers, large_index } => {
                Some((Mixture::new(floats, is_dense, constants, sizes.cells(), recipe.seed), integers, large_index))
            }
            _ => None,
        };
        let mut generated = |position: usize, ty: Type| -> Argument {
            match (&mut mixture, &recipe.filling) {
                (Some((mixture, _, large)), _) if is_array(ty) => {
                    mixture.array(&sizes.of(position), ty.part(), *large == Some(position)).into()
                }
                (Some((mixture, integers, large)), _) if ty.float_kind().is_some() || integers.contains(&position) => {
                    mixture.scalar(ty, *large == Some(position)).into()
                }
                (_, Filling::Deciding(cell)) if cell.argument == position => {
                    cell.array(&mut cells, &sizes.of(position), ty.part()).into()
                }
                _ if is_array(ty) => cells.array(&sizes.of(position), ty.part()).into(),
                _ if ty.float_kind().is_some() => cells.scalar(ty).into(),
                _ => match ty.int_width().filter(|width| (1..=64).contains(width)) {
                    Some(width) => Scalar::int(recipe.integers[position], width).into(),
                    // A value of a type without semantics can only be told from the others.
                    None => Scalar::from_bits(position as u64).into(),
                },
            }
        };
        let argument = |position: usize| match (&self.given[position], self.alias_of(position, recipe.seed)) {
            (Given::Argument(argument), _) => argument.clone(),
            (Given::Nothing, Some(earlier)) => Argument::SameBuffer(earlier),
            _ => {
                let mut argument = generated(position, self.types[position]);
                self.allowed[position].fit(&mut argument, self.types[position]);
                argument
            }
        };
        let mut input: Input = (0..self.types.len()).map(argument).collect();
        let contents = input.split_off(self.types.len() - self.globals.len());
        (input, self.global_values(contents, recipe.seed))
    }

    fn global_values(&self, contents: Input, seed: u64) -> Option<Arc<GlobalValues>> {
        // The first trials keep the declared contents, so that a fault that needs no others is shown without them.
        let keeps_declared = seed < STYLES.len() as u64 || seed % 8 == 7;
        let named = |(global, contents): (&SharedGlobal, Argument)| {
            let Argument::Value(Value::Array(contents)) = contents else { return None };
            let (name, contents): (String, Array) = (global.name.clone(), contents);
            let value = Global { name: name.clone(), element: global.ty.part(), contents };
            (global.is_external || !keeps_declared).then_some((name, value))
        };
        let values: GlobalValues = self.globals.iter().zip(contents).filter_map(named).collect();
        (!values.is_empty()).then(|| Arc::new(values))
    }
}

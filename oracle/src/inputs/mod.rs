//! Inputs for a function, made from its signature, from the constants of both sides, and from how they ran so far.

mod boundaries;
mod constants;
mod coverage;
mod deciding;
mod domain;
mod fixed;
mod mixture;
mod npy;
mod parameters;
mod random;
mod recipe;
mod search;
mod sizes;

use loopcheck_interp::{Argument, Input};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Module, Type};

pub(crate) use self::coverage::Coverage;
pub use self::coverage::{RegionRole, Unreached};
pub(crate) use self::domain::Allowed;
pub use self::domain::{Domain, ValueRange};
use self::fixed::Given;
pub use self::fixed::{ArgumentError, FixedArgument, SyntaxError};
pub use self::npy::{NpyError, Number};
pub(crate) use self::random::Random;
pub(crate) use self::search::{RunsAhead, Search, Stage, Trial};

/// Why no input can be made for a function.
#[derive(Clone, Debug)]
pub enum InputError {
    UnsupportedType(Type),
    OverMemoryLimit,
    /// The range that the user allows holds no value of this type.
    EmptyRange(Type),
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
    /// The only value of `vscale` to try.
    pub vscale: Option<u32>,
    pub domain: Domain,
    /// Whether a costly function gets fewer inputs, since it is one of very many.
    pub is_brief: bool,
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

    /// For each argument of `function`, its value if that is fixed.
    pub fn fixed_values(&self, module: &Module, function: Func) -> Result<Vec<Option<Argument>>, InputError> {
        let value = |given| if let Given::Argument(value) = given { Some(value) } else { None };
        Ok(self.resolve(module, function)?.into_iter().map(value).collect())
    }

    /// Whether some input of `function` may have two arguments that are one buffer.
    pub(crate) fn has_aliases(&self, module: &Module, function: Func) -> bool {
        let types = &function.signature(module).inputs;
        let is_repeated = |(at, ty): (usize, &Type)| ty.as_memref().is_some() && types[..at].contains(ty);
        let is_alias = |given: &Given| matches!(given, Given::Argument(Argument::SameBuffer(_)));
        self.may_alias && types.iter().enumerate().any(is_repeated)
            || self.resolve(module, function).is_ok_and(|given| given.iter().any(is_alias))
    }

    /// The positions of the arguments of `function` whose values are fixed.
    pub(crate) fn fixed_positions(&self, module: &Module, function: Func) -> Vec<usize> {
        let given = self.resolve(module, function).unwrap_or_default();
        (0..given.len()).filter(|&at| matches!(given[at], Given::Argument(Argument::Value(_)))).collect()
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

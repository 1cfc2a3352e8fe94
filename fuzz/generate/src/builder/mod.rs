//! The state that all rules share while one function is built.

mod accesses;
mod arguments;
mod buffers;
mod compute;
mod constants;
mod elementwise;
mod expressions;
mod index;
mod layouts;
mod loads;
mod narrow_floats;
mod observe;
mod palette;
mod pool;
mod races;
mod regions;
mod subscripts;
mod types;

use std::ops::{Deref, DerefMut};

use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Attr, Builder, OpId, OpKind, OpState, Point, Release, Type, ValueId};
use loopcheck_transforms::Step;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rustc_hash::FxHashMap;

pub(crate) use self::accesses::Access;
use self::accesses::Dependences;
use self::arguments::Parameter;
use self::buffers::Buffers;
pub(crate) use self::buffers::{Roots, Storage, strided, strides_of};
pub(crate) use self::elementwise::is_elementwise;
pub(crate) use self::index::{Index, Indices};
pub(crate) use self::layouts::with_map_layout;
use self::palette::Palette;
pub(crate) use self::races::{Claims, Effect};
pub(crate) use self::regions::{Kernel, Loop, Scope};
pub(crate) use self::types::{Class, Container};
use crate::profile::{Odds, Profile};
use crate::range::{Range, Shape};
use crate::{Choices, Request};

/// Adds an op of the given kind at the insertion point. `None` means that the op cannot stand there.
pub(crate) type Rule = fn(&mut Generator, OpKind) -> Option<()>;

/// The bounds of one loop. It runs from the greatest lower bound to the least upper bound.
#[derive(Clone, Debug)]
pub(crate) struct Bounds {
    pub lower: Indices,
    pub upper: Indices,
    pub step: i64,
}

/// A builder that knows which values there are, and what they hold. It dereferences to the plain builder.
pub(crate) struct Generator<'r, 'b> {
    builder: Builder<'r>,
    pub choices: &'r mut Choices<'b>,
    /// The source of the values in arrays, which would take too many choices.
    data: Xoshiro256PlusPlus,
    rules: fn(OpKind) -> Rule,
    pub entry: Func,
    pub steps: &'r [Step],
    lacking: &'r [OpKind],
    pub release: Release,
    pub option_values: &'r [i64],
    pub legal_only: bool,
    pub wants_script: bool,
    pub odds: Odds,
    pub depths: [u8; 4],
    palette: Palette,
    /// The element type of most values.
    pub element: Type,

    /// The results and block arguments that are in scope, oldest first.
    pool: Vec<ValueId>,
    parameters: Vec<Parameter>,
    /// The constants at the top of the function.
    constants: Vec<ValueId>,
    hoists_constants: bool,
    /// A value that is not here may be anything.
    ranges: FxHashMap<ValueId, Range>,
    /// A value that is not here has the static shape of its type.
    shapes: FxHashMap<ValueId, Shape>,
    buffers: Buffers,
    dependences: Dependences,
    pub scope: Scope,
    /// The enclosing loops, outermost first.
    pub loops: Vec<Loop>,
    /// For each depth, the bounds of the latest loop there that could stand in another nest.
    pub latest_bounds: Vec<Bounds>,

    /// The number of statements that may still be added.
    budget: u32,
    /// Whether the inputs differ in more than the data of their arrays.
    inputs_differ: bool,
    pub largest_size: i64,
    /// The loops and launches that become OpenMP loops and kernels once the function is complete.
    pub to_convert: Vec<OpId>,
    pub script: Option<String>,
}

impl<'r> Deref for Generator<'r, '_> {
    type Target = Builder<'r>;

    fn deref(&self) -> &Builder<'r> {
        &self.builder
    }
}

impl<'r> DerefMut for Generator<'r, '_> {
    fn deref_mut(&mut self) -> &mut Builder<'r> {
        &mut self.builder
    }
}

impl<'r, 'b> Generator<'r, 'b> {
    /// A generator that adds to the function `entry` at `point`.
    pub fn new(
        request: Request<'r, 'b>,
        profile: &Profile,
        entry: Func,
        point: Point,
        rules: fn(OpKind) -> Rule,
    ) -> Self {
        let Request { choices, module, steps, favoured, lacking, release, option_values, .. } = request;
        let (data, odds) = (Xoshiro256PlusPlus::seed_from_u64(choices.seed()), profile.odds.swarm(choices));
        let mut generator = Self {
            builder: Builder::new(module, point),
            hoists_constants: choices.chance(odds.hoisted_constants),
            choices,
            data,
            rules,
            entry,
            steps,
            lacking,
            release,
            option_values,
            legal_only: request.legal_only,
            wants_script: request.wants_script,
            odds,
            depths: profile.depths,
            palette: Palette::default(),
            element: Type::I32,
            pool: Vec::with_capacity(32),
            parameters: Vec::with_capacity(12),
            constants: Vec::new(),
            ranges: FxHashMap::default(),
            shapes: FxHashMap::default(),
            buffers: Buffers::default(),
            dependences: Dependences::default(),
            scope: Scope::FUNCTION,
            loops: Vec::with_capacity(4),
            latest_bounds: Vec::new(),
            budget: 3 * u32::from(profile.statements[1]) + 20,
            inputs_differ: false,
            largest_size: 0,
            to_convert: Vec::new(),
            script: None,
        };
        generator.element = generator.new_element(Class::Storable);
        generator.palette = generator.draw_palette(profile, favoured);
        generator
    }

    /// Draws whether a feature appears here.
    pub fn wants(&mut self, feature: impl FnOnce(&Odds) -> u8) -> bool {
        self.choices.chance(feature(&self.odds))
    }

    pub fn chance(&mut self, percent: u8) -> bool {
        self.choices.chance(percent)
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        self.choices.pick(items)
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.choices.below(limit)
    }

    pub fn between(&mut self, low: i64, high: i64) -> i64 {
        self.choices.between(low, high)
    }

    /// Whether the tool can read the forms that came after MLIR 19.
    pub fn is_recent(&self) -> bool {
        self.release != Release::V19
    }

    /// Adds a symbol to the module, with a name that starts with that of the entry function, so that programs can share
    /// a module.
    pub fn add_symbol(&mut self, state: OpState, suffix: &str) -> (OpId, String) {
        let name = format!("{}_{suffix}_{}", self.entry.name(self), self.op_capacity() - self.entry.0.index());
        let top = self.top();
        let op = self.at_end(top).build(state.attr("sym_name", Attr::string(&name)));
        (op, name)
    }
}

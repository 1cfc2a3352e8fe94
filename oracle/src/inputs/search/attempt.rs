//! All that decides one run of the source in a search. Equal attempts give equal runs.

use std::sync::Arc;

use loopcheck_interp::{Execution, GlobalValues, Input, Options};

use crate::inputs::constants::Constants;
use crate::inputs::parameters::Parameters;
use crate::inputs::recipe::Recipe;
use crate::inputs::sizes::Sizes;
use crate::side::Entry;

/// The arguments, and the contents that globals start with.
pub(super) type Generated = (Arc<Input>, Option<Arc<GlobalValues>>);

#[derive(Clone, PartialEq)]
pub(super) struct Attempt {
    pub recipe: Recipe,
    pub sizes: Sizes,
    pub fuel: u64,
}

impl Attempt {
    pub fn input(&self, parameters: &Parameters, constants: &Constants) -> Generated {
        let (input, globals) = parameters.input(&self.recipe, &self.sizes, constants);
        (Arc::new(input), globals)
    }

    /// Runs either side on the input of this attempt.
    pub fn run(&self, entry: &Entry, (input, globals): &Generated, options: &Options, fuel: u64) -> Execution {
        let options = Options { seed: self.recipe.seed, globals: globals.clone(), fuel, ..options.clone() };
        entry.program.run_covering(entry.function, input, &options)
    }

    /// The recipe to go on with if the source ran to its end. It starts from the sizes of this attempt.
    pub fn defined_recipe(&self) -> Recipe {
        let sizes = Some(self.sizes.dynamic()).filter(|sizes| sizes.len() == self.recipe.sizes.len());
        Recipe { sizes: sizes.unwrap_or_else(|| self.recipe.sizes.clone()), ..self.recipe.clone() }
    }
}

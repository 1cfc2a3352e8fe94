//! Nests of `affine.for` over memrefs.

mod access;
mod draw;
mod lower;
mod plan;
mod profiles;
mod values;

use loopcheck_interp::{Argument, Scalar};
use loopcheck_oracle::{Cells, Input, Style};

use self::plan::{Interval, Plan};
pub(super) use self::profiles::FAMILY;
use self::profiles::Shape;
use super::{Generated, Request};

fn program(Request { choices, module, name, .. }: Request, shape: &Shape) -> Generated {
    let seed = choices.seed();
    let shape = Shape { odds: shape.odds.mixed(choices), ..*shape };
    let plan = draw::plan(choices, &shape);
    let entry = lower::function(&plan, name, module);
    let mut inputs = vec![input(&plan, seed, |symbol| symbol.busiest)];
    if !plan.symbols.is_empty() {
        let mut between = |range: Interval| choices.between(range.low, range.high);
        inputs.push(input(&plan, seed + 1, |symbol| between(symbol.range)));
        // Each symbol at one of its ends: empty and reversed loops, alone and together.
        inputs.push(input(&plan, seed + 2, |symbol| match choices.chance(30) {
            true => symbol.busiest,
            false => symbol.range.low + symbol.range.high - symbol.busiest,
        }));
    }
    Generated { entry, inputs, script: None }
}

/// The arguments in the order of the signature: buffers, symbols, scalars.
fn input(plan: &Plan, seed: u64, mut value_of: impl FnMut(&plan::Symbol) -> i64) -> Input {
    let buffers = plan.buffers.iter().filter(|buffer| !buffer.is_local);
    let count = buffers.clone().map(|buffer| buffer.shape().iter().product::<usize>()).sum::<usize>();
    let mut cells = Cells::new(Style::Signed, count + plan.scalars, seed);
    let mut arguments: Input = buffers.map(|buffer| cells.array(&buffer.shape(), plan.element).into()).collect();
    arguments.extend(plan.symbols.iter().map(|symbol| Argument::from(Scalar::index(value_of(symbol)))));
    arguments.extend((0..plan.scalars).map(|_| Argument::from(cells.scalar(plan.element))));
    arguments
}

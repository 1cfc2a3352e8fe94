//! Generates nests of `affine.for` over memrefs. It draws a plan, which is a small syntax tree, lowers the plan to IR,
//! and makes inputs for it.

mod access;
mod draw;
mod legal;
mod lower;
mod memory;
mod plan;
mod profiles;
mod values;

use loopcheck_interp::{Argument, Scalar};
use loopcheck_interp::{Cells, Input, Style};

use self::plan::{Interval, Plan, Storage};
pub(super) use self::profiles::FAMILY;
use self::profiles::Shape;
use super::{Generated, Request};

fn program(
    Request { choices, module, name, steps, legal_only, wants_script, .. }: Request,
    shape: &Shape,
) -> Generated {
    let seed = choices.seed();
    let shape = Shape { odds: shape.odds.swarm(choices), ..shape.adapted_to(steps) };
    let plan = match shape.legality.filter(|_| legal_only) {
        Some(is_legal) => legal::plan(choices, &shape, is_legal),
        None => draw::plan(choices, &shape),
    };
    let entry = lower::function(&plan, name, module);
    let mut inputs = vec![input(&plan, seed, |symbol| symbol.longest)];
    if !plan.symbols.is_empty() {
        let mut between = |range: Interval| choices.between(range.low, range.high);
        inputs.push(input(&plan, seed + 1, |symbol| between(symbol.range)));
        // This input puts each symbol at an end of its range, mostly the one that makes loops empty or reversed.
        inputs.push(input(&plan, seed + 2, |symbol| match choices.chance(30) {
            true => symbol.longest,
            false => symbol.range.low + symbol.range.high - symbol.longest,
        }));
    }
    // Only the built-in pass defines tile sizes below 1, so an external tool does not get them.
    let sizes = &[2, 3, 2, 4, 1, 5, 50, 0, -2][..if steps.is_empty() { 7 } else { 9 }];
    for input in &mut inputs {
        input.splice(0..0, (0..plan.tile_sizes).map(|_| Scalar::index(choices.pick(sizes)).into()));
    }
    Generated {
        entry,
        inputs,
        largest_size: 64,
        script: shape.script.filter(|_| wants_script).map(|op| script(op, choices.between(2, 4))),
    }
}

/// A transform script that applies `op` to the first innermost loop. Unroll-and-jam is applied to that loop's parent
/// instead.
fn script(op: &str, factor: i64) -> String {
    const HANDLE: &str = "!transform.any_op";
    let mut script = format!(
        "%loops = transform.structured.match ops{{[\"affine.for\"]}} in %function : ({HANDLE}) -> {HANDLE}\n\
         %inner, %rest = transform.split_handle %loops {{overflow_result = 1, fail_on_payload_too_small = false}} \
         : ({HANDLE}) -> ({HANDLE}, {HANDLE})\n"
    );
    let mut target = "%inner";
    if op == profiles::JAM {
        script +=
            &format!("%outer = transform.get_parent_op %inner {{op_name = \"affine.for\"}} : ({HANDLE}) -> {HANDLE}\n");
        target = "%outer";
    }
    script + &format!("{op} {target} {{factor = {factor}}} : {HANDLE}\n")
}

/// Makes the arguments that follow the tile sizes: buffers, then symbols, then scalars.
fn input(plan: &Plan, seed: u64, mut value_of: impl FnMut(&plan::Symbol) -> i64) -> Input {
    let buffers = plan.buffers.iter().filter(|buffer| buffer.storage == Storage::Argument);
    let count = buffers.clone().map(|buffer| buffer.shape().iter().product::<usize>()).sum::<usize>();
    let mut cells = Cells::new(Style::Signed, count + plan.scalars, seed);
    let mut arguments: Input = buffers.map(|buffer| cells.array(&buffer.shape(), plan.element).into()).collect();
    arguments.extend(plan.symbols.iter().map(|symbol| Argument::from(Scalar::index(value_of(symbol)))));
    arguments.extend((0..plan.scalars).map(|_| Argument::from(cells.scalar(plan.element))));
    arguments
}

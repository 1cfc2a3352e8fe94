//! Builds a whole program, or adds to one that exists.

use loopcheck_interp::Input;
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::dialect::scf::ScfParallel;
use loopcheck_ir::program::rename_symbols;
use loopcheck_ir::{Attr, Builder, Module, OpId, OpKind, Point, Type, ValueId};
use loopcheck_transforms::gpu::outline;
use loopcheck_transforms::reductions::openmp;
use loopcheck_transforms::{Plan, Step};

use crate::builder::{Container, Generator};
use crate::range::per_input;
use crate::{Generated, Profile, Request, rules};

/// A rule may need an op that the tool lacks. The program is then drawn again, at most this often.
const ATTEMPTS: usize = 8;

/// The number of leading arguments that a program for parametric tiling has.
const TILE_SIZES: u8 = 5;

/// Makes the nests as deep as the options of the first pass need.
fn fit_depths(depths: &mut [u8; 4], first: &Step) {
    let mapped = ["gpu-block-dims", "gpu-thread-dims"].iter().filter_map(|name| first.int(name)).sum::<i64>();
    let depth = first.list("permutation-map").len().max(mapped as usize).min(depths.len());
    if depth > 2 {
        depths[..depth - 1].fill(0);
        depths[depth - 1] = 12;
    }
}

/// Turns the chosen loops into OpenMP loops, and the chosen launches into calls of kernels.
fn convert(module: &mut Module, entry: Func, ops: &[OpId]) {
    let symbols = module.ops(module.top()).filter_map(|op| Some(module.symbol_name(op)?.to_owned()));
    let (before, name): (Vec<String>, String) = (symbols.collect(), entry.name(module).into());
    for &op in ops {
        match ScfParallel::of(module, op) {
            Some(parallel) => openmp::check(module, parallel).into_iter().for_each(|plan| plan.apply(module)),
            None => outline::check(module, op).into_iter().for_each(|plan| plan.apply(module)),
        }
    }
    let is_new = |symbol: &str| !symbol.starts_with(&name) && !before.iter().any(|old| old == symbol);
    rename_symbols(module, |symbol| is_new(symbol).then(|| format!("{name}_{symbol}")));
}

impl Profile {
    /// Adds one program to the request's module.
    pub fn generate(&self, mut request: Request) -> Generated {
        let last_before = request.module.last_op(request.module.top());
        for _ in 0..ATTEMPTS {
            let generated = self.attempt(request.again(), self.statements);
            let module = &mut *request.module;
            let first = last_before.map_or(module.first_op(module.top()), |op| module.next_op(op));
            let added = || std::iter::successors(first, |&op| module.next_op(op));
            let holds_lacking = |op| !module.find_all(op, |op| request.lacking.contains(&module.kind(op))).is_empty();
            if request.lacking.is_empty() || !added().any(holds_lacking) {
                return generated;
            }
            added().collect::<Vec<_>>().into_iter().for_each(|op| module.erase(op));
        }
        self.attempt(request, [0, 0])
    }

    fn attempt(&self, request: Request, [least, most]: [u8; 2]) -> Generated {
        let top = Point::End(request.module.top());
        let entry = Builder::new(request.module, top).func(request.name, &[], &[]);
        let body = request.module.body(entry.0);
        let g = &mut Generator::new(request, self, entry, Point::End(body), rules::rule_for);
        g.steps.first().into_iter().for_each(|first| fit_depths(&mut g.depths, first));
        let is_parametric = g.steps.iter().any(|step| step.name() == "affine-loop-tile-parametric");
        // Only the built-in pass defines tile sizes below 1, so an external tool does not get them.
        let sizes = &[2, 3, 2, 4, 1, 5, 50, 0, -2][..if g.steps.is_empty() { 7 } else { 9 }];
        for _ in 0..if is_parametric { TILE_SIZES } else { self.tile_sizes[0] } {
            let values = per_input(|_| g.pick(sizes));
            g.symbol(Type::Index, values);
        }
        let count = g.between(least.into(), most.into());
        if count > 0 && g.wants(|odds| odds.enclosing_loop) && !g.legal_only {
            rules::repeat(g, count);
        } else {
            (0..count).for_each(|_| g.statement());
        }
        let (results, arguments) = (g.end_function(&[]), g.types_of(g.arguments(body)));
        g.set_attr(entry.0, "function_type", Attr::signature(&arguments, &results));
        let to_convert = std::mem::take(&mut g.to_convert);
        if !to_convert.is_empty() {
            convert(g, entry, &to_convert);
        }
        Generated { entry, inputs: g.inputs(), largest_size: g.largest_size, script: g.script.take() }
    }
}

/// Adds a few statements to a function of the user's, just before the op `before` in it. They use the values `in_reach`,
/// and their results are stored or take the place of an operand of `before`. Returns the values of the arguments that
/// this adds to the function, or `None` if it needed an op that the tool lacks.
///
/// Nothing is known about the user's values and loops, so the caller has to check that the function is still defined.
pub fn grow(request: Request, entry: Func, before: OpId, in_reach: &[ValueId]) -> Option<Input> {
    let lacking = request.lacking;
    let profile = Profile::named("mixed").expect("the table has this profile");
    let g = &mut Generator::new(request, profile, entry, Point::Before(before), rules::rule_for);
    let is_known = |ty: Type| {
        let is_static = ty.shape().is_some_and(|shape| shape.iter().all(|size| (0..=256).contains(size)));
        crate::builder::Class::Any.holds(ty.element()) && (ty.is_scalar() || is_static)
    };
    for &value in in_reach {
        if is_known(g.type_of(value)) {
            g.offer(value);
        }
    }
    g.start_region();
    (0..g.between(1, 3)).for_each(|_| g.statement());
    for position in 0..g.operands(before).len() {
        let ty = g.type_of(g.operands(before)[position]);
        let is_data = ty != Type::Index && Container::of(ty) != Container::MemRef || g.kind(before) == OpKind::Return;
        if let Some(new) = g.unused(|g, value| g.type_of(value) == ty).filter(|_| is_data && g.chance(70)) {
            g.set_operand(before, position, new);
        }
    }
    g.end_block(&[]);
    let (arguments, results) = (g.types_of(g.arguments(g.body(entry.0))), entry.signature(g).results.clone());
    g.set_attr(entry.0, "function_type", Attr::signature(&arguments, &results));
    g.find_all(g.root(), |op| lacking.contains(&g.kind(op))).is_empty().then(|| g.inputs().swap_remove(0))
}

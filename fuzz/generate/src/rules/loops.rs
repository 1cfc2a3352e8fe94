//! The rule for nests of `affine.for` and `scf.for`.

use loopcheck_ir::dialect::affine::Applied;
use loopcheck_ir::{Attr, OpId, OpKind, ValueId};

use super::bounds::{self, Nest, constant_bounds};
use super::carried::{self, Carried};
use super::counters::{Counter, convert_variables};
use super::shared::offer_all;
use crate::builder::{Bounds, Claims, Generator, Loop};

/// Builds one loop. `body` gets its `iter_args`, and returns the values to yield.
fn build(
    g: &mut Generator,
    kind: OpKind,
    bounds: Bounds,
    inits: &[ValueId],
    body: impl FnOnce(&mut Generator, &[ValueId]) -> Vec<ValueId>,
) -> OpId {
    // A pass that trusts its caller gets loops whose iterations are independent.
    let claims = g.legal_only.then(Claims::default);
    let (op, counter, terminator) = if kind == OpKind::AffineFor {
        let [lower, upper] = [&bounds.lower, &bounds.upper].map(|side| g.affine_map(side));
        let op = g.affine_for(Applied::new(&lower.0, &lower.1), Applied::new(&upper.0, &upper.1), bounds.step, inits);
        (op.0, Err(bounds), OpKind::AffineYield)
    } else {
        let counter = Counter::new(g, bounds);
        let op = g.scf_for(counter.values[0], counter.values[1], counter.values[2], inits).0;
        if counter.is_unsigned {
            g.set_attr(op, "unsignedCmp", Attr::Unit);
        }
        (op, Ok(counter), OpKind::ScfYield)
    };
    let block = g.body(op);
    let arguments = g.arguments(block).to_vec();
    g.inside(block, |g| {
        g.scope.nest = g.scope.nest.or(Some(op));
        match counter {
            Ok(counter) => counter.enter(g, arguments[0], claims),
            Err(bounds) => {
                let range = bounds::enter(g, &bounds);
                g.set_range(arguments[0], range);
                g.loops.push(Loop::new(arguments[0], bounds.step, claims));
            }
        }
        let next = body(g, &arguments[1..]);
        g.terminate(terminator, &next);
    });
    carried::shape_results(g, g.results(op).to_vec(), inits);
    op
}

/// Builds a loop with the rest of the nest inside it. It carries `forwarded`, or values of its own.
pub(super) fn level(g: &mut Generator, kind: OpKind, nest: Nest, forwarded: &[ValueId]) -> OpId {
    let may_carry = !g.legal_only || g.odds.trusted_reduction > 0;
    let inits = match forwarded {
        [] if may_carry && g.wants(|odds| odds.iter_args) => {
            let count = g.pick(&[1, 1, 1, 2, 2, 3]);
            carried::initial_values(g, count)
        }
        _ => forwarded.into(),
    };
    let bounds = nest.bounds(g, g.loops.len());
    build(g, kind, bounds, &inits, |g, arguments| {
        let (mut own, is_innermost) = (Carried::new(g, arguments, &inits, !g.legal_only), nest.remaining(g) == 0);
        own.offer(g, &inits, is_innermost);
        if is_innermost { carried::innermost_body(g, &own) } else { outer_body(g, kind, nest, &own) }
    })
}

/// Adds a statement next to an inner loop, if the nest is to be imperfect.
pub(super) fn maybe_statement(g: &mut Generator) {
    if g.wants(|odds| odds.imperfect) {
        convert_variables(g);
        g.statement();
    }
}

fn outer_body(g: &mut Generator, kind: OpKind, nest: Nest, own: &Carried) -> Vec<ValueId> {
    maybe_statement(g);
    let forwards = !own.values.is_empty() && g.chance(75);
    let inner = level(g, kind, nest, if forwards { &own.values } else { &[] });
    let mut results = g.results(inner).to_vec();
    if !forwards && !results.is_empty() {
        convert_variables(g);
        offer_all(g, inner);
    }
    maybe_statement(g);
    if nest.remaining(g) == 1 && g.wants(|odds| odds.imperfect / 2) {
        let sibling = level(g, kind, nest, &[]);
        convert_variables(g);
        offer_all(g, sibling);
    }
    if !forwards {
        if !own.values.is_empty() {
            convert_variables(g);
        }
        return carried::next_values(g, own);
    }
    // The nest looks perfect, but the outer loop yields the inner results at other positions.
    let are_alike = results.iter().all(|&it| g.is_like(it, g.type_of(results[0]), &g.shape(results[0])));
    if own.is_recurrence && are_alike && g.chance(30) {
        results.rotate_left(1);
    }
    results
}

pub(super) fn nest(g: &mut Generator, kind: OpKind) -> Option<()> {
    let nest = Nest::draw(g, kind).filter(|_| g.has(kind))?;
    let op = level(g, kind, nest, &[]);
    offer_all(g, op)
}

/// Puts `statements` statements of a function into one short loop, as the time loop of a stencil does.
pub(crate) fn repeat(g: &mut Generator, statements: i64) {
    let kind = if g.prefers_affine_access() { OpKind::AffineFor } else { OpKind::ScfFor };
    let bounds = constant_bounds(0, g.between(1, 3), 1);
    build(g, kind, bounds, &[], |g, _| {
        // The statements do not use the variable, and each nest among them is the outermost one for hoisting.
        let own = g.loops.pop();
        (g.scope.is_top, g.scope.nest) = (true, None);
        (0..statements).for_each(|_| g.statement());
        g.end_block(&[]);
        g.start_region();
        g.loops.extend(own);
        Vec::new()
    });
}

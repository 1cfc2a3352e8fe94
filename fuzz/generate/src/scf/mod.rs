//! Generates nests of `scf` loops over memrefs, views and tensors.
//!
//! Programs are written as text and parsed. The generator tracks the least and greatest value of each index over the
//! program's inputs, and uses that to keep subscripts in bounds. The iterations of a parallel loop write distinct
//! elements, so there are no data races.

mod loops;
mod memory;
mod ranges;
mod statements;
mod tensors;
mod writer;

use self::loops::MARK;
use self::writer::{Writer, program};
use super::{Choices, Family, Generated, Profile, Request};

macro_rules! features {
    ($($(#[$doc:meta])* $name:ident: $percent:literal,)*) => {
        /// The probability of each feature in percent. It applies at every place where the feature could appear.
        #[derive(Clone, Copy)]
        struct Odds {
            /// Weights for `scf.for`, `scf.while`, `scf.parallel` and `scf.forall`.
            loops: [u8; 4],
            /// Weights for nests of one, two and three loops.
            depths: [u8; 3],
            $($(#[$doc])* $name: u8,)*
        }

        const GENERAL: Odds = Odds { loops: [8, 2, 3, 2], depths: [6, 4, 1], $($name: $percent,)* };

        impl Odds {
            /// Swarm testing: turns each uncommon feature off or doubles its probability, so that programs differ in
            /// which features they have.
            fn swarm(self, choices: &mut Choices) -> Self {
                let mut mix = |percent: u8| if percent >= 45 { percent } else { percent * 2 * u8::from(choices.chance(50)) };
                Self { $($name: mix(self.$name),)* ..self }
            }
        }
    };
}

features! {
    /// A bound or a step is an argument, which some inputs set so that the loop is empty or reversed.
    symbolic_bound: 30,
    min_max_bound: 6,
    triangular_bound: 15,
    shifted_bound: 30,
    /// Constant bounds give one trip or none, or are reversed.
    short_loop: 8,
    step: 35,
    /// The induction variable is `i8`, `i32` or `i64`.
    integer_counter: 12,
    /// A loop with such an induction variable compares unsigned. MLIR releases before 22 cannot parse that.
    unsigned: 15,
    /// Neighbouring parallel loops have the same bounds.
    same_bounds: 20,
    /// The induction variable is multiplied or added to before anything else uses it.
    scaled_variable: 6,
    bound_in_body: 15,
    iter_args: 35,
    /// A loop-carried value is not a plain reduction: it is swapped with another, replaced, or set to the induction
    /// variable.
    recurrence: 20,
    reduction: 20,
    unused_result: 12,
    branch: 12,
    /// A statement in a loop body is another loop, which makes the nest imperfect.
    imperfect: 10,
    call: 4,
    view: 8,
    local_buffer: 6,
    /// An operand is a load. Upstream fuses parallel loops only if no load may alias a store.
    load: 55,
    vector_access: 3,
    dynamic_shape: 10,
    /// A subscript gets an offset even though it is in bounds without one.
    neighbour: 30,
    /// A subscript is strided, reversed, skewed or transposed.
    complex_subscript: 15,
    affine_arithmetic: 15,
}

const FOR: Odds = Odds { loops: [1, 0, 0, 0], ..GENERAL };
const STRIDED: Odds = Odds { depths: [7, 3, 0], step: 70, bound_in_body: 30, integer_counter: 18, ..FOR };
const UNROLLED: Odds =
    Odds { depths: [7, 3, 0], integer_counter: 30, unsigned: 25, iter_args: 50, symbolic_bound: 20, ..FOR };
const SCALED: Odds = Odds { scaled_variable: 60, bound_in_body: 4, recurrence: 5, ..FOR };
const CLAMPED: Odds = Odds { min_max_bound: 60, iter_args: 3, integer_counter: 0, imperfect: 4, ..FOR };
const PERFECT: Odds = Odds { depths: [0, 8, 2], imperfect: 3, min_max_bound: 3, ..FOR };
const WHILE: Odds = Odds { loops: [2, 8, 0, 0], scaled_variable: 2, ..GENERAL };
const PARALLEL: Odds = Odds { loops: [1, 0, 12, 0], depths: [5, 5, 1], ..GENERAL };
const CLAMPED_PARALLEL: Odds = Odds { min_max_bound: 70, reduction: 8, ..PARALLEL };
const FORALL: Odds = Odds { loops: [1, 0, 0, 12], short_loop: 15, ..PARALLEL };
const VIEWS: Odds = Odds { view: 70, dynamic_shape: 3, vector_access: 8, ..GENERAL };
const LOCALS: Odds = Odds { local_buffer: 50, branch: 20, loops: [8, 2, 1, 1], ..GENERAL };
const CALLS: Odds = Odds { call: 35, unused_result: 30, branch: 20, ..GENERAL };
const TENSORS: Odds = Odds { loops: [1, 0, 0, 1], short_loop: 25, dynamic_shape: 30, recurrence: 10, ..GENERAL };

const NEIGHBOURS: Odds = Odds {
    loops: [0, 0, 1, 0],
    depths: [6, 3, 0],
    same_bounds: 90,
    shifted_bound: 5,
    symbolic_bound: 10,
    min_max_bound: 0,
    neighbour: 8,
    complex_subscript: 6,
    load: 12,
    vector_access: 45,
    reduction: 6,
    imperfect: 2,
    local_buffer: 2,
    view: 4,
    call: 8,
    ..GENERAL
};

fn nests(writer: &mut Writer) -> Vec<(String, String)> {
    let mut shared = None;
    let tests_fusion = writer.odds.same_bounds >= 50;
    for _ in 0..writer.choices.pick(if tests_fusion { &[2, 2, 3] } else { &[1, 2, 2] }) {
        if writer.choices.chance(writer.odds.view) {
            writer.view();
        }
        if writer.choices.chance(writer.odds.local_buffer) {
            writer.allocate();
        }
        // Usually the results of earlier nests are kept for the `return`, so that this nest does not depend on them.
        let earlier = if writer.choices.chance(80) { std::mem::take(&mut writer.scope.pending) } else { Vec::new() };
        let depth = 1 + writer.choices.weighted(&writer.odds.depths);
        if writer.odds.loops[2] > 0 && writer.choices.chance(writer.odds.same_bounds) {
            let ranges = shared.get_or_insert_with(|| writer.parallel_ranges(depth));
            let results = writer.parallel_nest(ranges, false);
            writer.add_results(results);
        } else {
            writer.any_loop(depth);
        }
        writer.scope.pending.extend(earlier);
    }
    Vec::new()
}

fn memrefs(request: Request, odds: Odds) -> Generated {
    program(request, odds, nests)
}

/// A program with one marked loop, and a transform script that applies one of `ops` to it as `%loop`. In `ops`,
/// `NUMBER` stands for a small factor, and `FOR` and `ANY` for handle types.
fn scripted(request: Request, odds: Odds, fill: fn(&mut Writer) -> Vec<(String, String)>, ops: &[&str]) -> Generated {
    let (op, number) = (request.choices.pick(ops), request.choices.between(2, 4));
    let wants_script = request.wants_script;
    let generated = program(request, odds, |writer| {
        writer.marks_next_loop = wants_script;
        fill(writer)
    });
    let script = format!(
        "%loop = transform.structured.match attributes {{{MARK}}} in %function : (!transform.any_op) -> !transform.any_op\n{}",
        op.replace("NUMBER", &number.to_string())
            .replace("FOR", "!transform.op<\"scf.for\">")
            .replace("ANY", "!transform.any_op")
    );
    Generated { script: wants_script.then_some(script), ..generated }
}

const PEEL: &[&str] = &[
    "%for = transform.cast %loop : ANY to FOR\n%main, %rest = transform.loop.peel %for : (FOR) -> (ANY, ANY)",
    "%for = transform.cast %loop : ANY to FOR\n%first, %rest = transform.loop.peel %for {peel_front = true} : (FOR) -> (ANY, ANY)",
];

/// A nest with independent iterations, written with `scf.for`.
fn independent_nest(writer: &mut Writer) -> Vec<(String, String)> {
    let ranges = writer.parallel_ranges(2);
    writer.sequential_nest(&ranges);
    Vec::new()
}

/// Chooses the generator of the nests. A pass that does not check legality gets only nests whose loops may be
/// reordered.
fn reorderable(request: &Request) -> fn(&mut Writer) -> Vec<(String, String)> {
    if request.legal_only { independent_nest } else { nests }
}

pub(super) static FAMILY: Family = Family {
    name: "scf",
    profiles: &[
        Profile::new("scf", |request| memrefs(request, GENERAL)),
        Profile::new("scf-for", |request| memrefs(request, FOR)),
        Profile::new("scf-strided", |request| scripted(request, STRIDED, nests, PEEL)).driving("transform.loop.peel"),
        Profile::new("scf-unrolling", |request| {
            scripted(request, UNROLLED, nests, &["transform.loop.unroll %loop {factor = NUMBER} : ANY"])
        })
        .driving("transform.loop.unroll"),
        Profile::new("scf-jamming", |request| {
            let fill = reorderable(&request);
            scripted(
                request,
                Odds { symbolic_bound: 5, ..PERFECT },
                fill,
                &["transform.loop.unroll_and_jam %loop {factor = NUMBER} : ANY"],
            )
        })
        .driving("transform.loop.unroll_and_jam"),
        Profile::new("scf-scaled", |request| memrefs(request, SCALED)),
        Profile::new("scf-clamped", |request| memrefs(request, CLAMPED)),
        Profile::new("scf-perfect", |request| {
            scripted(request, PERFECT, nests, &["%one = transform.loop.coalesce %loop : (ANY) -> ANY"])
        })
        .driving("transform.loop.coalesce"),
        Profile::new("scf-while", |request| memrefs(request, WHILE)),
        Profile::new("scf-parallel", |request| memrefs(request, PARALLEL)),
        Profile::new("scf-parallel-pairs", |request| {
            memrefs(request, Odds { depths: [0, 1, 0], imperfect: 0, reduction: 2, ..PARALLEL })
        }),
        Profile::new("scf-parallel-clamped", |request| memrefs(request, CLAMPED_PARALLEL)),
        Profile::new("scf-neighbours", |request| memrefs(request, NEIGHBOURS)),
        Profile::new("scf-forall", |request| memrefs(request, FORALL)),
        Profile::new("scf-tensors", |request| program(request, TENSORS, |it| it.tensor_loops())),
        Profile::new("scf-views", |request| memrefs(request, VIEWS)),
        Profile::new("scf-locals", |request| memrefs(request, LOCALS)),
        Profile::new("scf-calls", |request| memrefs(request, CALLS)),
    ],
};

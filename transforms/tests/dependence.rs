//! Compares the dependence analysis with the accesses that really happen in small random nests.
//!
//! Each nest is printed as MLIR for the analysis, and is also enumerated here iteration by iteration. `--nocapture`
//! shows how often the analysis is exact.

use std::cell::RefCell;
use std::collections::HashMap;

use loopcheck_transforms::dependence::dependences;
use loopcheck_transforms::{Analysis, Interval, loops};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

const MEMREF: &str = "memref<200x200xi32>";
const VIEW: &str = "memref<90x200xi32, strided<[400, 1], offset: 200>>";

/// An offset that is added to each subscript to keep it inside its buffer.
const MARGIN: i64 = 40;

const SYMBOL_VALUES: std::ops::RangeInclusive<i64> = -4..=7;

/// A linear combination of the induction variables and the symbol, with an optional `mod`, `floordiv` or `ceildiv`.
#[derive(Clone, Debug)]
struct Sum {
    factors: Vec<i64>,
    symbol: i64,
    constant: i64,
    divided: Option<(&'static str, i64)>,
}

impl Sum {
    fn text(&self, name: impl Fn(usize) -> String, symbol: &str) -> String {
        let terms: String =
            self.factors.iter().enumerate().map(|(level, by)| format!("{} * {by} + ", name(level))).collect();
        let sum = format!("({terms}{symbol} * {} + {})", self.symbol, self.constant);
        self.divided.map_or(sum.clone(), |(op, divisor)| format!("{sum} {op} {divisor}"))
    }

    fn at(&self, ivs: &[i64], symbol: i64) -> i64 {
        let sum =
            self.factors.iter().zip(ivs).map(|(by, iv)| by * iv).sum::<i64>() + self.symbol * symbol + self.constant;
        match self.divided {
            None => sum,
            Some(("mod", divisor)) => sum.rem_euclid(divisor),
            Some(("floordiv", divisor)) => sum.div_euclid(divisor),
            Some((_, divisor)) => -(-sum).div_euclid(divisor),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum AccessKind {
    Affine,
    MemRef,
    /// A vector access to two cells.
    Vector,
    /// An access through a second `memref.get_global` of the same global.
    SecondGetGlobal,
    /// An access through a subview of the odd rows.
    View,
    Call,
}

#[derive(Clone, Debug)]
enum Statement {
    /// An access to the global or to the memref argument.
    Access {
        is_global: bool,
        writes: bool,
        kind: AccessKind,
        subscripts: [Sum; 2],
    },
    For {
        lower: Vec<Sum>,
        upper: Vec<Sum>,
        step: i64,
        body: Vec<Statement>,
    },
    If {
        constraints: Vec<Sum>,
        relation: &'static str,
        branches: [Vec<Statement>; 2],
    },
}

/// Generates a nest from random bytes. Shrinking moves the bytes towards zero, which gives the simplest nest.
struct Generator<'t> {
    bytes: std::slice::Iter<'t, u8>,
    has_symbol: bool,
}

impl Generator<'_> {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[usize::from(self.bytes.next().copied().unwrap_or(0)) * items.len() / 256]
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.pick(&(0..count).collect::<Vec<_>>()) == count - 1
    }

    fn sum(&mut self, depth: usize, factors: &[i64], constants: &[i64]) -> Sum {
        Sum {
            factors: (0..depth).map(|_| self.pick(factors)).collect(),
            symbol: i64::from(self.has_symbol && self.one_in(4)),
            constant: self.pick(constants),
            divided: self.one_in(7).then(|| (self.pick(&["mod", "floordiv", "ceildiv"]), self.pick(&[2, 3]))),
        }
    }

    fn general(&mut self, depth: usize) -> Sum {
        self.sum(depth, &[0, 0, 0, 1, 1, 1, -1, 2], &[0, 0, 1, -1, 2])
    }

    /// Most subscripts are one induction variable plus a small offset, so that accesses often conflict.
    fn subscript(&mut self, depth: usize, level: usize) -> Sum {
        let general = self.general(depth);
        if self.one_in(3) {
            general
        } else {
            Sum { factors: (0..depth).map(|it| (it == level).into()).collect(), ..general }
        }
    }

    fn for_loop(&mut self, depth: usize) -> Statement {
        let mut bounds =
            |constants| (0..self.pick(&[1, 1, 1, 2])).map(|_| self.sum(depth, &[0, 0, 0, 1], constants)).collect();
        let (lower, upper) = (bounds(&[0, 0, 1, -1]), bounds(&[3, 4, 5]));
        Statement::For {
            lower,
            upper,
            step: self.pick(&[1, 1, 1, 2, 3]),
            body: self.block(depth + 1, &[2, 2, 3], true),
        }
    }

    fn block(&mut self, depth: usize, lengths: &[usize], may_nest: bool) -> Vec<Statement> {
        let statement = |generator: &mut Self| match may_nest {
            true if depth < 3 && generator.one_in(depth + 1) => generator.for_loop(depth),
            true if generator.one_in(5) => Statement::If {
                constraints: (0..generator.pick(&[1, 1, 2])).map(|_| generator.general(depth)).collect(),
                relation: generator.pick(&[">=", ">=", "=="]),
                branches: [generator.block(depth, &[1], false), generator.block(depth, &[0, 1], false)],
            },
            _ => {
                let unusual = generator.one_in(3).then(|| {
                    generator.pick(&[
                        AccessKind::MemRef,
                        AccessKind::Vector,
                        AccessKind::SecondGetGlobal,
                        AccessKind::View,
                        AccessKind::View,
                        AccessKind::Call,
                    ])
                });
                let is_global = unusual == Some(AccessKind::SecondGetGlobal) || !generator.one_in(5);
                let (writes, subscripts) =
                    (!generator.one_in(2), [0, depth - 1].map(|level| generator.subscript(depth, level)));
                Statement::Access { is_global, writes, kind: unusual.unwrap_or(AccessKind::Affine), subscripts }
            }
        };
        (0..self.pick(lengths)).map(|_| statement(self)).collect()
    }
}

/// The text of a nest, and the line of each access in it.
#[derive(Default)]
struct Listing {
    lines: Vec<String>,
    line_of: HashMap<*const Statement, u32>,
}

impl Listing {
    fn of(nest: &Statement) -> Self {
        let mut listing = Self::default();
        let parameters = format!("%to: {MEMREF}, %i: index, %j: index, %x: i32");
        listing.lines = vec![
            format!("memref.global @global : {MEMREF} = uninitialized"),
            format!("func.func @store({parameters}) {{ memref.store %x, %to[%i, %j] : {MEMREF} func.return }}"),
            format!("func.func @load({parameters}) {{ %y = memref.load %to[%i, %j] : {MEMREF} func.return }}"),
            format!("func.func @nest(%argument: {MEMREF}, %n: index, %x: i32, %pair: vector<2xi32>) {{"),
        ];
        listing
            .lines
            .extend(["%global", "%handle"].map(|name| format!("{name} = memref.get_global @global : {MEMREF}")));
        let view = |of| format!("%{of}_rows = memref.subview %{of}[1, 0] [90, 200] [2, 1] : {MEMREF} to {VIEW}");
        listing.lines.extend(["global", "argument"].map(view));
        listing.statement(nest, 0);
        listing.lines.push("return }".into());
        listing
    }

    fn statement(&mut self, statement: &Statement, depth: usize) {
        let names = |prefix: &str| (0..depth).map(|level| format!("{prefix}{level}")).collect::<Vec<_>>().join(", ");
        let applied = |kind: &str, sums: &[Sum], suffix: &str| {
            let results: Vec<_> = sums.iter().map(|sum| sum.text(|level| format!("d{level}"), "s0") + suffix).collect();
            let arrow = if kind == "set" { ":" } else { "->" };
            format!("affine_{kind}<({})[s0] {arrow} ({})>({})[%n]", names("d"), results.join(", "), names("%i"))
        };
        match statement {
            Statement::For { lower, upper, step, body } => {
                let [lower, upper] = [lower, upper].map(|bound| applied("map", bound, ""));
                self.lines.push(format!("affine.for %i{depth} = max {lower} to min {upper} step {step} {{"));
                body.iter().for_each(|inner| self.statement(inner, depth + 1));
                self.lines.push("}".into());
            }
            Statement::If { constraints, relation, branches } => {
                self.lines.push(format!("affine.if {} {{", applied("set", constraints, &format!(" {relation} 0"))));
                for (branch, end) in branches.iter().zip(["} else {", "}"]) {
                    branch.iter().for_each(|inner| self.statement(inner, depth));
                    self.lines.push(end.into());
                }
            }
            Statement::Access { is_global, writes, kind, subscripts } => {
                let id = self.lines.len();
                for (name, sum) in ["row", "column"].iter().zip(subscripts) {
                    let map = applied("map", std::slice::from_ref(sum), &format!(" + {MARGIN}"));
                    self.lines.push(format!("%{name}{id} = affine.apply {map}"));
                }
                let (buffer, at) = (if *is_global { "%global" } else { "%argument" }, format!("%row{id}, %column{id}"));
                let (family, stored, place) = match kind {
                    AccessKind::MemRef => ("memref.", "%x", format!("{buffer}[{at}] : {MEMREF}")),
                    AccessKind::Vector => {
                        ("affine.vector_", "%pair", format!("{buffer}[{at}] : {MEMREF}, vector<2xi32>"))
                    }
                    AccessKind::SecondGetGlobal => ("affine.", "%x", format!("%handle[{at}] : {MEMREF}")),
                    AccessKind::View => ("affine.", "%x", format!("{buffer}_rows[{at}] : {VIEW}")),
                    AccessKind::Affine | AccessKind::Call => ("affine.", "%x", format!("{buffer}[{at}] : {MEMREF}")),
                };
                let callee = if *writes { "store" } else { "load" };
                self.lines.push(match (kind, writes) {
                    (AccessKind::Call, _) => {
                        format!("func.call @{callee}({buffer}, {at}, %x) : ({MEMREF}, index, index, i32) -> ()")
                    }
                    (_, true) => format!("{family}store {stored}, {place}"),
                    (_, false) => format!("%loaded{id} = {family}load {place}"),
                });
                self.line_of.insert(statement, self.lines.len() as u32);
            }
        }
    }
}

/// One execution of an access.
struct Event {
    line: u32,
    writes: bool,
    loops: Vec<*const Statement>,
    ivs: Vec<i64>,
}

struct Execution<'l> {
    listing: &'l Listing,
    symbol: i64,
    loops: Vec<*const Statement>,
    ivs: Vec<i64>,
    /// The events of each cell, in order.
    cells: HashMap<(bool, i64, i64), Vec<Event>>,
}

impl Execution<'_> {
    fn statement(&mut self, statement: &Statement) {
        let values = |sums: &[Sum]| sums.iter().map(|sum| sum.at(&self.ivs, self.symbol)).collect::<Vec<_>>();
        match statement {
            Statement::For { lower, upper, step, body } => {
                let range = values(lower).into_iter().max().unwrap()..values(upper).into_iter().min().unwrap();
                self.loops.push(statement);
                for iv in range.step_by(*step as usize) {
                    self.ivs.push(iv);
                    body.iter().for_each(|inner| self.statement(inner));
                    self.ivs.pop();
                }
                self.loops.pop();
            }
            Statement::If { constraints, relation, branches } => {
                let holds = values(constraints).into_iter().all(|value| value == 0 || value > 0 && *relation == ">=");
                branches[usize::from(!holds)].iter().for_each(|inner| self.statement(inner));
            }
            Statement::Access { is_global, writes, kind, subscripts } => {
                let [row, column] = [0, 1].map(|dimension| values(subscripts)[dimension] + MARGIN);
                let row = if *kind == AccessKind::View { 2 * row + 1 } else { row };
                for column in column..=column + i64::from(*kind == AccessKind::Vector) {
                    let line = self.listing.line_of[&std::ptr::from_ref(statement)];
                    let event = Event { line, writes: *writes, loops: self.loops.clone(), ivs: self.ivs.clone() };
                    self.cells.entry((*is_global, row, column)).or_default().push(event);
                }
            }
        }
    }
}

/// Distances, keyed by the lines of the two accesses and the loop that carries the dependence.
type Dependences = HashMap<(u32, u32, Option<usize>), Vec<Interval>>;

fn carrier(distances: &[Interval]) -> Option<usize> {
    distances.iter().position(|&distance| distance != Interval::ZERO)
}

/// Runs the nest, and widens the intervals in `found` to cover every distance that occurs.
fn observe(nest: &Statement, listing: &Listing, symbol: i64, found: &mut Dependences) {
    let mut run = Execution { listing, symbol, loops: Vec::new(), ivs: Vec::new(), cells: HashMap::new() };
    run.statement(nest);
    for events in run.cells.values() {
        for (position, to) in events.iter().enumerate() {
            for from in events[..position].iter().filter(|from| from.writes || to.writes) {
                let common = from.loops.iter().zip(&to.loops).take_while(|(a, b)| a == b).count();
                let distance =
                    |level: usize| Interval::new(to.ivs[level] - from.ivs[level], to.ivs[level] - from.ivs[level]);
                let distances: Vec<Interval> = (0..common).map(distance).collect();
                let hull = found.entry((from.line, to.line, carrier(&distances))).or_insert_with(|| distances.clone());
                for (hull, new) in hull.iter_mut().zip(distances) {
                    *hull = Interval::new(hull.low.min(new.low), hull.high.max(new.high));
                }
            }
        }
    }
}

fn predict(text: &str) -> Dependences {
    let module = loopcheck_ir::parse(text).unwrap_or_else(|error| panic!("{error:?}\n{text}"));
    let found = dependences(&module, &Analysis::new(&module), loops::outermost(&module, module.root())[0]).unwrap();
    let line = |op| module.location(op).line;
    found.into_iter().map(|it| ((line(it.from), line(it.to), carrier(&it.distances)), it.distances)).collect()
}

/// Counts the reported dependences, those that really occur, and those whose distance intervals are the tightest
/// possible.
#[derive(Default, Debug)]
struct Precision {
    reported: u32,
    real: u32,
    exact: u32,
}

#[test]
fn no_dependence_is_missed_and_most_are_exact() {
    let config = Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let precision = RefCell::new(Precision::default());
    let property = |(has_symbol, bytes): (bool, Vec<u8>)| {
        let nest = Generator { bytes: bytes.iter(), has_symbol }.for_loop(0);
        let listing = Listing::of(&nest);
        let (text, mut observed) = (listing.lines.join("\n"), Dependences::new());
        SYMBOL_VALUES
            .filter(|&value| has_symbol || value == 0)
            .for_each(|value| observe(&nest, &listing, value, &mut observed));
        let predicted = predict(&text);
        for (key, real) in &observed {
            let covers =
                |given: &Vec<Interval>| given.iter().zip(real).all(|(given, real)| given.intersect(*real) == *real);
            prop_assert!(predicted.get(key).is_some_and(covers), "missed {key:?} at {real:?} in\n{text}");
        }
        // Precision is not measured with a symbol, since only some of its values were tried, or with a call, which is
        // known to count as accessing its whole buffer.
        if !has_symbol && !text.contains("func.call") {
            let precision = &mut *precision.borrow_mut();
            precision.reported += predicted.len() as u32;
            precision.real += observed.len() as u32;
            precision.exact += predicted.iter().filter(|&(key, given)| observed.get(key) == Some(given)).count() as u32;
        }
        Ok(())
    };
    TestRunner::new(config).run(&(any::<bool>(), vec(any::<u8>(), 300)), property).unwrap();
    let Precision { reported, real, exact } = precision.into_inner();
    println!("of {reported} dependences reported, {real} happen and {exact} have the tightest distances");
    assert!(reported > 1000 && real * 100 >= reported * 85 && exact * 100 >= reported * 80);
}

#[test]
fn an_iter_arg_is_carried_by_one_step() {
    let found = predict(
        "func.func @f(%x: index) {
           %sum = affine.for %i = 0 to 9 step 3 iter_args(%so_far = %x) -> index {
             %next = arith.addi %so_far, %i : index
             affine.yield %next : index
           }
           return
         }",
    );
    assert_eq!(found, [((4, 3, Some(0)), vec![Interval::new(3, 3)])].into());
}

#[test]
fn subscripts_that_overflow_the_solver_may_depend() {
    let found = predict(
        "func.func @f(%A: memref<?xi32>, %x: i32, %n: index) {
           affine.for %i = 0 to %n {
             affine.store %x, %A[%i * 4611686018427387904 + %i * 4611686018427387904 + 1] : memref<?xi32>
           }
           return
         }",
    );
    assert_eq!(found, [((3, 3, Some(0)), vec![Interval::POSITIVE])].into());
}

//! Draws many small terms, and checks on every value of their variables whatever the forms and the ranges say of them.

use loopcheck_interp::Scalar;
use loopcheck_interp::symbolic::{Conversion, FastMath, IntFlags, Operation, ScalarOp, ScalarType, Term, Terms};
use loopcheck_ir::FloatKind;
use loopcheck_ir::dialect::arith::{Cast, FloatBinary, FloatPredicate, IntBinary, IntPredicate};
use loopcheck_ir::dialect::math::{FloatUnary, IntUnary};
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rustc_hash::FxHashMap;

use super::{Forms, Mode};
use crate::cone::Evaluation;
use crate::values::special_floats;
use crate::{Goal, Output};

const BOOL: ScalarType = ScalarType::Int(1);
const INT: ScalarType = ScalarType::Int(4);
const KIND: FloatKind = FloatKind::F32;
const FLOAT: ScalarType = ScalarType::Float(KIND);

struct Drawing {
    terms: Terms,
    random: ChaCha8Rng,
    ty: ScalarType,
    variables: [Term; 2],
}

impl Drawing {
    fn new(ty: ScalarType) -> Self {
        let mut terms = Terms::new(usize::MAX);
        let variables = [(); 2].map(|()| terms.variable(ty, true));
        Self { terms, random: ChaCha8Rng::seed_from_u64(1), ty, variables }
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        *items.choose(&mut self.random).unwrap()
    }

    fn apply(&mut self, operation: impl Into<Operation>, ty: ScalarType, depth: u32) -> Term {
        let operands = [(); 3].map(|()| self.term(ty, depth));
        self.terms.apply(operation, &operands)
    }

    fn leaf(&mut self, ty: ScalarType) -> Term {
        let constant = match ty {
            _ if ty == self.ty && self.random.random_ratio(3, 4) => return self.pick(&{ self.variables }),
            _ if self.random.random_ratio(1, 20) => Scalar::POISON,
            FLOAT => Scalar::float(self.pick(&[0.0, -0.0, 1.0, 2.0, f64::INFINITY, f64::NAN]), KIND),
            _ => ty.with_bits(self.pick(&[0, 1, 2, 7, 8, 15])),
        };
        self.terms.constant(constant)
    }

    fn integer(&mut self, width: u8, depth: u32) -> Term {
        use IntBinary::*;
        let (ty, other) = (ScalarType::Int(width), if width == 1 { INT } else { BOOL });
        let op = match self.random.random_range(0..10) {
            0 => ScalarOp::IntUnary(self.pick(IntUnary::ALL), width),
            1 => {
                let cast = if width == 1 { Cast::TruncI } else { self.pick(&[Cast::ExtSI, Cast::ExtUI]) };
                return self.apply(ScalarOp::Cast(Conversion::new(cast, other, ty)), other, depth);
            }
            2..5 => ScalarOp::Int(self.pick(IntBinary::ALL), width, IntFlags::NONE),
            5 | 6 => {
                let (nsw, nuw) = self.pick(&[(true, false), (false, true), (true, true)]);
                ScalarOp::Int(self.pick(&[AddI, SubI, MulI, ShLI]), width, IntFlags::new(nsw, nuw, false))
            }
            _ => ScalarOp::Int(self.pick(&[AddI, SubI, MulI, XOrI, MinSI]), width, IntFlags::NONE),
        };
        let operation = Operation::from(op);
        // The value of an op with UB is arbitrary, so that of its condition is compared.
        match operation.may_trap() {
            true if width == 1 => {
                let ScalarOp::Int(op, ..) = op else { unreachable!() };
                self.apply(Operation { is_trap: true, ..ScalarOp::Int(op, 4, IntFlags::NONE).into() }, INT, depth)
            }
            _ => self.apply(operation, ty, depth),
        }
    }

    fn term(&mut self, ty: ScalarType, depth: u32) -> Term {
        let Some(depth) = depth.checked_sub(1).filter(|_| self.random.random_ratio(4, 5)) else { return self.leaf(ty) };
        let op = match ty {
            _ if self.random.random_ratio(1, 6) => {
                let operands = [self.term(BOOL, depth + 1), self.term(ty, depth), self.term(ty, depth)];
                return self.terms.apply(ScalarOp::Select, &operands);
            }
            BOOL if self.ty == FLOAT => ScalarOp::CmpF(self.pick(&FloatPredicate::ALL[1..15]), KIND),
            BOOL if self.random.random_ratio(2, 3) => ScalarOp::CmpI(self.pick(IntPredicate::ALL)),
            ScalarType::Int(width) => return self.integer(width, depth),
            _ if self.random.random_ratio(1, 8) => ScalarOp::FloatUnary(FloatUnary::NegF, KIND),
            _ => ScalarOp::Float(self.pick(FloatBinary::ALL), KIND),
        };
        let flags = if op.floats().0.is_some() { self.pick(&[0, 0, 0, 1, 2]) } else { 0 };
        self.apply(Operation { fast_math: FastMath(flags), ..op.into() }, self.ty, depth)
    }

    /// Distinct terms, each with its results on all pairs of `values`.
    fn table(&mut self, count: usize, values: &[Scalar]) -> Vec<(Term, Vec<Scalar>)> {
        let mut roots: Vec<_> = (0..count).map(|number| self.term(self.ty, 2 + (number % 3 / 2) as u32)).collect();
        roots.sort_unstable();
        roots.dedup();
        let (mut evaluation, mut table) = (Evaluation::new(&self.terms, roots.clone()), vec![Vec::new(); roots.len()]);
        for (&x, &y) in values.iter().flat_map(|x| values.iter().map(move |y| (x, y))) {
            evaluation.run(&[x, y]);
            roots.iter().zip(&mut table).for_each(|(&root, results)| results.push(evaluation.get(root)));
        }
        roots.into_iter().zip(table).collect()
    }
}

/// Returns how many pairs of different terms the forms settled, and how many with equal forms they did not.
fn check_forms(drawing: &Drawing, table: &[(Term, Vec<Scalar>)]) -> (usize, usize) {
    let (mut forms, mut classes) = (Forms::new(&drawing.terms, &[]), FxHashMap::<_, Vec<_>>::default());
    table.iter().for_each(|row| classes.entry(forms.form(row.0, Mode::Exact).unwrap()).or_default().push(row));
    let (mut settled, mut refused) = (0, 0);
    for class in classes.values() {
        let neighbours =
            class.windows(2).map(|pair| (pair[0], pair[1])).chain(class[1..].iter().map(|&it| (class[0], it)));
        for ((source, ours), (target, theirs)) in neighbours.flat_map(|(a, b)| [(a, b), (b, a)]) {
            let goal = Goal::Refines(Output { source: *source, target: *target, ty: drawing.ty });
            forms.renew_budget();
            if !forms.settles(goal, Mode::Exact) {
                refused += 1;
                continue;
            }
            settled += 1;
            let wrong = ours.iter().zip(theirs).position(|(&ours, &theirs)| goal.fails_on([ours, theirs]));
            assert_eq!(wrong, None, "{:?} and {:?}", drawing.terms.node(*source), drawing.terms.node(*target));
        }
    }
    (settled, refused)
}

#[test]
fn forms_and_ranges_of_integers_hold_for_all_values() {
    let drawing = &mut Drawing::new(INT);
    let table = drawing.table(30_000, &Vec::from_iter((0..16).map(|bits| INT.with_bits(bits))));
    let (settled, refused) = check_forms(drawing, &table);
    assert!(settled > 5000 && refused > 1000, "{settled} and {refused}");
    let mut narrowed = 0;
    for (term, results) in &table {
        let range = drawing.terms.range(*term);
        narrowed += usize::from(range.end().abs_diff(*range.start()) < 15);
        let fits = |it: &Scalar| {
            if it.is_poison() { drawing.terms.may_be_poison(*term) } else { range.contains(&it.signed()) }
        };
        assert!(results.iter().all(fits), "{:?}", drawing.terms.node(*term));
    }
    assert!(narrowed > 2000, "{narrowed}");
}

#[test]
fn exact_forms_of_floats_hold_for_special_values() {
    let drawing = &mut Drawing::new(FLOAT);
    let table = drawing.table(15_000, &special_floats(KIND));
    let (settled, refused) = check_forms(drawing, &table);
    assert!(settled > 500 && refused > 500, "{settled} and {refused}");
}

/// Sums and products of these values are exact, so floats are real numbers on them.
#[test]
fn forms_of_reals_hold_where_nothing_rounds() {
    let drawing = &mut Drawing::new(FLOAT);
    let table = drawing.table(30_000, &[-2.0, -0.5, 1.0, 4.0].map(|value| Scalar::float(value, KIND)));
    let (mut forms, mut first, mut compared) = (Forms::new(&drawing.terms, &[]), FxHashMap::default(), 0);
    for (term, results) in &table {
        let others = *first.entry(forms.form(*term, Mode::Real).unwrap()).or_insert(results);
        for (a, b) in results.iter().zip(others).filter(|(a, b)| !a.is_poison() && !b.is_poison()) {
            let [a, b] = [a, b].map(|value| KIND.to_f64(value.bits()));
            compared += usize::from(!std::ptr::eq(results, others));
            assert!(!(a - b).is_finite() || (a - b).abs() <= 1e-5 * a.abs(), "{:?}", drawing.terms.node(*term));
        }
    }
    assert!(compared > 20_000, "{compared}");
}

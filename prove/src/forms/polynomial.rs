//! Adds and multiplies polynomials over forms.
//!
//! A polynomial of floats keeps a product whose coefficient has become zero. So `x - x` is not 0, which it is not for an
//! infinity either.

use loopcheck_interp::Scalar;
use loopcheck_interp::symbolic::ScalarType;

use super::number::Number;
use super::plan::{Factor, Part};
use super::{Form, Forms, Shape};

/// A product of two sums that would have more parts than this is not multiplied out.
const MOST_PARTS: usize = 1024;

/// Repeated squaring doubles the factors each time.
const MOST_FACTORS: usize = 2048;

type Polynomial = Vec<(Form, Number)>;

impl Forms<'_> {
    fn product(&mut self, ty: ScalarType, mut factors: Vec<Form>) -> Form {
        factors.sort_unstable();
        if let [only] = factors[..] { only } else { self.intern(Shape::Product(ty, factors.into())) }
    }

    fn factors(&self, form: Form, ty: ScalarType) -> Vec<Form> {
        match self.shape(form) {
            Shape::Product(own, factors) if *own == ty && factors.len() <= MOST_FACTORS => factors.to_vec(),
            _ => vec![form],
        }
    }

    fn polynomial(&mut self, form: Form, ty: ScalarType) -> Polynomial {
        match (self.shape(form), self.as_constant(form).and_then(|value| Number::of(value, ty))) {
            (Shape::Sum(own, parts), _) if *own == ty => parts.to_vec(),
            (_, Some(number)) => vec![(self.product(ty, Vec::new()), number)],
            _ => vec![(form, Number::whole(1, ty))],
        }
    }

    fn reciprocal(&mut self, form: Form, ty: ScalarType) -> Polynomial {
        let (product, coefficient) = match &self.polynomial(form, ty)[..] {
            [(product, coefficient)] if *coefficient != Number::ZERO => (*product, coefficient.reciprocal()),
            _ => (form, None),
        };
        let factors = self.factors(product, ty).into_iter().map(|it| self.intern(Shape::Reciprocal(it))).collect();
        vec![(self.product(ty, factors), coefficient.unwrap_or(Number::Whole(1)))]
    }

    pub(super) fn sum(&mut self, ty: ScalarType, parts: Vec<Part>) -> Option<Form> {
        let (mut all, one) = (Polynomial::new(), self.product(ty, Vec::new()));
        for (weight, first, factor) in parts {
            let mut left = self.polynomial(self.known[&first], ty);
            let mut right = match factor {
                Factor::One => vec![(one, Number::whole(1, ty))],
                Factor::Times(second) => self.polynomial(self.known[&second], ty),
                Factor::Over(second) => self.reciprocal(self.known[&second], ty),
            };
            if let (Factor::Times(second), true) = (factor, left.len() * right.len() > MOST_PARTS) {
                [left, right] = [first, second].map(|it| vec![(self.known[&it], Number::whole(1, ty))]);
            }
            for ((a, x), (b, y)) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b))) {
                let factors =
                    if *b == one { Vec::new() } else { [self.factors(*a, ty), self.factors(*b, ty)].concat() };
                let coefficient = x.times(y, ty).times(&weight, ty);
                self.spend(coefficient.cost() + factors.len() / 2)?;
                all.push((if *b == one { *a } else { self.product(ty, factors) }, coefficient));
            }
        }
        all.sort_by_key(|&(product, _)| product);
        all.dedup_by(|next, kept| (next.0 == kept.0).then(|| kept.1 = kept.1.plus(&next.1, ty)).is_some());
        let is_int = matches!(ty, ScalarType::Int(_));
        all.retain(|(product, coefficient)| *coefficient != Number::ZERO || !is_int && *product != one);
        Some(match all[..] {
            [] => self.constant(Scalar::default()),
            [(product, Number::Whole(value))] if product == one && is_int => self.constant(Scalar::index(value)),
            [(product, ref coefficient)] if *coefficient == Number::whole(1, ty) => product,
            _ => self.intern(Shape::Sum(ty, all.into())),
        })
    }
}

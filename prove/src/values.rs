//! Draws the awkward values on which two terms are most likely to differ.

use loopcheck_interp::Scalar;
use loopcheck_interp::symbolic::{Node, ScalarType, Term, Terms};
use loopcheck_ir::FloatKind;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rustc_hash::FxHashMap;

use crate::Variable;

/// So many of the constants in the terms are tried, each with its neighbours.
const MOST_CONSTANTS: usize = 32;

/// The first rounds give all variables the same special value in turn, so these start with the most telling.
pub(crate) fn special_floats(kind: FloatKind) -> Vec<Scalar> {
    let (largest, tiny) = (kind.to_f64(kind.largest()), kind.to_f64(1));
    let halfway = 2f64.powi(kind.mantissa_bits() as i32 - 1) + 0.5;
    let magnitudes =
        [0.0, f64::NAN, f64::INFINITY, 1.0, largest, tiny, 0.5, 2.5, halfway, kind.to_f64(kind.smallest_normal())];
    let all = magnitudes.into_iter().flat_map(|magnitude| [-magnitude, magnitude]);
    all.filter(|&value| kind.can_round(value)).map(|value| Scalar::float(value, kind)).collect()
}

fn special(variable: &Variable, constants: &[Scalar]) -> Vec<Scalar> {
    let near = constants.iter().flat_map(|it| [0, 1, u64::MAX].map(|step| it.bits().wrapping_add(step)));
    let near = near.map(|bits| variable.ty.with_bits(bits));
    match variable.ty {
        ScalarType::Float(kind) => special_floats(kind).into_iter().chain(near).collect(),
        ScalarType::Int(width) => {
            let least = i64::MIN >> (64 - if variable.is_index { 21 } else { width });
            let ends = [0, -1, 1, least, !least, 2, -2, least + 1, width.into(), 3];
            let fits = |&value: &Scalar| !variable.is_huge(value);
            ends.into_iter().map(|value| Scalar::int(value, width.into())).chain(near.filter(fits)).collect()
        }
    }
}

pub(crate) struct AwkwardValues<'a> {
    variables: &'a [Variable],
    /// The numbers of the variables that vary.
    used: Vec<usize>,
    special: FxHashMap<(ScalarType, bool), Vec<Scalar>>,
    random: ChaCha8Rng,
}

impl<'a> AwkwardValues<'a> {
    /// Only the variables of `cone` vary, unless `varies_all`.
    pub fn new(terms: &Terms, cone: &[Term], variables: &'a [Variable], varies_all: bool) -> Self {
        let number = |&term: &Term| if let Node::Variable(number) = terms.node(term) { Some(number) } else { None };
        let used: Vec<_> =
            if varies_all { (0..variables.len()).collect() } else { cone.iter().filter_map(number).collect() };
        // The target's own constants were made last.
        let constants = cone.iter().rev().filter_map(|&term| terms.as_constant(term)).filter(|it| !it.is_poison());
        let (constants, mut pools) = (Vec::from_iter(constants.take(MOST_CONSTANTS)), FxHashMap::default());
        for variable in used.iter().map(|&number| &variables[number]) {
            pools.entry((variable.ty, variable.is_index)).or_insert_with(|| special(variable, &constants));
        }
        Self { variables, used, special: pools, random: ChaCha8Rng::seed_from_u64(0) }
    }

    /// A value with all digits in use.
    fn any(&mut self, variable: Variable) -> Scalar {
        match variable.ty {
            ScalarType::Float(kind) => {
                let value = self.random.random_range(-4.0..4.0f64);
                Scalar::float(if kind.has_sign() { value } else { value.abs() }, kind)
            }
            _ if variable.is_index => Scalar::int(self.random.random(), self.random.random_range(2..20)),
            ScalarType::Int(width) => {
                Scalar::int(self.random.random::<i64>() >> (self.random.random_range(0..4) * 20), width.into())
            }
        }
    }

    /// A value for each variable. Round 0 has the ordinary ones.
    pub fn draw(&mut self, round: usize) -> Vec<Scalar> {
        let mut values: Vec<_> = self.variables.iter().map(|variable| variable.ordinary).collect();
        let few = self.used.len().max(2) as u32 / 2;
        for position in (0..self.used.len()).filter(|_| round > 0) {
            let (number, variable) = (self.used[position], self.variables[self.used[position]]);
            let pool = &self.special[&(variable.ty, variable.is_index)];
            let special = pool[self.random.random_range(0..pool.len())];
            let value = match round % 6 {
                1 => self.any(variable),
                2 => pool[round / 6 % pool.len()],
                3 => special,
                // One special value can hide all others, as a NaN does in a sum or a zero among divisors.
                4 if self.random.random_ratio(1, few) => special,
                4 => variable.ordinary,
                5 => pool[self.random.random_range(0..pool.len().min(2 + round / 6))],
                _ if self.random.random_ratio(1, 4) => special,
                _ => self.any(variable),
            };
            values[number] = match variable.range {
                Some([low, high]) if !variable.allows(value) => {
                    [low, high, variable.ordinary][self.random.random_range(0..3)]
                }
                _ => value,
            };
        }
        values
    }
}

//! Proves that linear constraints have no integer solution.
//!
//! Equalities are eliminated exactly, by unimodular changes of variables. Inequalities go through Fourier-Motzkin
//! elimination, and each is tightened by dividing it by the GCD of its coefficients.
//!
//! The test is incomplete: a system with only rational solutions may pass it, and the solver gives up on overflow or
//! with too many rows. In those cases the answer is that there may be a solution.

use smallvec::SmallVec;

use crate::Interval;

/// A constant followed by one coefficient per variable.
pub type Row = SmallVec<[i64; 12]>;

const ROW_LIMIT: usize = 256;

enum Stop {
    NoSolution,
    GaveUp,
}

#[derive(Clone, Default)]
pub struct System {
    /// Rows that must equal zero.
    pub equalities: Vec<Row>,
    /// Rows that must be at least zero.
    pub inequalities: Vec<Row>,
    /// The linear forms that queries put bounds on. Each change of variables is applied to them too.
    pub forms: Vec<Row>,
}

/// A system whose equalities have been eliminated, so that several queries can share that work.
pub enum Prepared {
    NoSolution,
    Unknown,
    Reduced(System),
}

fn gcd(coefficients: &[i64]) -> Result<i64, Stop> {
    let mut divisor = 0;
    for coefficient in coefficients {
        let mut other = coefficient.unsigned_abs();
        while other != 0 && divisor != 1 {
            (divisor, other) = (other, if other == 1 { 0 } else { divisor % other });
        }
    }
    i64::try_from(divisor).map_err(|_| Stop::GaveUp)
}

/// `row = row * scale + other * other_scale`.
fn combine(row: &mut [i64], scale: i64, other: &[i64], other_scale: i64) -> Result<(), Stop> {
    for (entry, other) in row.iter_mut().zip(other) {
        let sum = i128::from(*entry) * i128::from(scale) + i128::from(*other) * i128::from(other_scale);
        // `i64::MIN` is rejected, so that no later negation can overflow.
        *entry = i64::try_from(sum).ok().filter(|&sum| sum != i64::MIN).ok_or(Stop::GaveUp)?;
    }
    Ok(())
}

impl System {
    /// Eliminates the equalities. `width` is the length of the longest row.
    pub fn prepare(mut self, width: usize) -> Prepared {
        for row in self.rows() {
            if row.contains(&i64::MIN) {
                return Prepared::Unknown;
            }
            row.resize(width, 0);
        }
        match self.remove_equalities() {
            Ok(()) => Prepared::Reduced(self),
            Err(Stop::NoSolution) => Prepared::NoSolution,
            Err(Stop::GaveUp) => Prepared::Unknown,
        }
    }

    fn rows(&mut self) -> impl Iterator<Item = &mut Row> {
        self.equalities.iter_mut().chain(&mut self.inequalities).chain(&mut self.forms)
    }

    /// Eliminates all equalities, leaving inequalities that are tightened and free of duplicates.
    fn remove_equalities(&mut self) -> Result<(), Stop> {
        loop {
            while let Some(equality) = self.equalities.pop() {
                self.substitute(equality)?;
            }
            let rows = std::mem::take(&mut self.inequalities);
            self.inequalities.reserve(rows.len());
            rows.into_iter().try_for_each(|row| self.require(row))?;
            if self.equalities.is_empty() {
                return Ok(());
            }
        }
    }

    fn substitute(&mut self, mut equality: Row) -> Result<(), Stop> {
        match gcd(&equality[1..])? {
            0 if equality[0] == 0 => return Ok(()),
            1 => {}
            divisor if divisor == 0 || equality[0] % divisor != 0 => return Err(Stop::NoSolution),
            divisor => equality.iter_mut().for_each(|entry| *entry /= divisor),
        }
        loop {
            let columns = (1..equality.len()).filter(|&column| equality[column] != 0);
            let pivot = columns.min_by_key(|&column| equality[column].abs()).ok_or(Stop::GaveUp)?;
            let coefficient = equality[pivot];
            if coefficient.abs() == 1 {
                return self.add_multiples(pivot, &equality, -coefficient);
            }
            // This is one step of Euclid's algorithm on the columns. It makes every other coefficient smaller than the
            // pivot's.
            let mut quotients: Row = equality.iter().map(|entry| entry / coefficient).collect();
            quotients[pivot] = 0;
            self.add_multiples(pivot, &quotients, -1)?;
            combine(&mut equality, 1, &quotients, -coefficient)?;
        }
    }

    /// Adds `other * sign * row[pivot]` to each row.
    fn add_multiples(&mut self, pivot: usize, other: &[i64], sign: i64) -> Result<(), Stop> {
        self.rows().try_for_each(|row| match row[pivot] {
            0 => Ok(()),
            entry => combine(row, 1, other, entry * sign),
        })
    }

    /// Adds `row >= 0`.
    fn require(&mut self, mut row: Row) -> Result<(), Stop> {
        match gcd(&row[1..])? {
            0 => return if row[0] < 0 { Err(Stop::NoSolution) } else { Ok(()) },
            1 => {}
            divisor => row.iter_mut().for_each(|entry| *entry = entry.div_euclid(divisor)),
        }
        let (constant, coefficients) = (row[0], &row[1..]);
        let mut parallel = None;
        for (position, other) in self.inequalities.iter().enumerate() {
            let pairs = || other[1..].iter().zip(coefficients);
            if pairs().all(|(a, b)| a == b) {
                parallel = Some(position);
            } else if pairs().all(|(a, b)| *a == -b) {
                match other[0].saturating_add(constant) {
                    ..0 => return Err(Stop::NoSolution),
                    0 => self.equalities.push(row.clone()),
                    _ => {}
                }
            }
        }
        match parallel {
            Some(position) => self.inequalities[position][0] = constant.min(self.inequalities[position][0]),
            None if self.inequalities.len() == ROW_LIMIT => return Err(Stop::GaveUp),
            None => self.inequalities.push(row),
        }
        Ok(())
    }

    /// Chooses the next variable to eliminate. It prefers one whose elimination is exact over the integers, and then
    /// the one that makes the fewest new rows.
    fn cheapest_variable(&self) -> Option<usize> {
        let mut sides =
            SmallVec::<[[(u32, bool); 2]; 16]>::from_elem([(0, false); 2], self.inequalities.first()?.len());
        for row in &self.inequalities {
            for (entry, sides) in row.iter().zip(&mut sides).filter(|(entry, _)| **entry != 0) {
                let (count, scaled) = &mut sides[usize::from(*entry < 0)];
                (*count, *scaled) = (*count + 1, *scaled || entry.abs() != 1);
            }
        }
        let cost = |(column, [below, above]): (usize, [(u32, bool); 2])| {
            (below.0 + above.0 > 0).then_some((below.1 && above.1, below.0 * above.0, column))
        };
        sides.into_iter().enumerate().skip(1).filter_map(cost).min().map(|(.., column)| column)
    }

    fn eliminate_all(&mut self) -> Result<(), Stop> {
        let mut bounds = Vec::new();
        loop {
            if !self.equalities.is_empty() {
                self.remove_equalities()?;
            }
            let Some(column) = self.cheapest_variable() else { return Ok(()) };
            bounds.clear();
            bounds.extend(self.inequalities.extract_if(.., |row| row[column] != 0));
            for below in bounds.iter().filter(|row| row[column] > 0) {
                for above in bounds.iter().filter(|row| row[column] < 0) {
                    let mut row = Row::from_slice(below);
                    combine(&mut row, -above[column], above, below[column])?;
                    self.require(row)?;
                }
            }
        }
    }

    fn add_bounds(&mut self, form: &Row, interval: Interval) -> Result<(), Stop> {
        for (limit, sign, missing) in [(interval.low, 1, i64::MIN), (interval.high, -1, i64::MAX)] {
            if limit != missing {
                let mut row: Row = form.iter().map(|entry| entry * sign).collect();
                combine(&mut row[..1], 1, &[limit], -sign)?;
                self.require(row)?;
            }
        }
        Ok(())
    }
}

impl Prepared {
    /// Returns false only if it is proven that no solution puts every form in its interval.
    pub fn may_hold(&self, intervals: &[Interval]) -> bool {
        let Self::Reduced(base) = self else { return matches!(self, Self::Unknown) };
        let mut system = System::default();
        system.inequalities.reserve(base.inequalities.len() + 2 * intervals.len());
        system.inequalities.extend(base.inequalities.iter().map(|row| Row::from_slice(row)));
        let bounded =
            base.forms.iter().zip(intervals).try_for_each(|(form, interval)| system.add_bounds(form, *interval));
        !matches!(bounded.and_then(|()| system.eliminate_all()), Err(Stop::NoSolution))
    }
}

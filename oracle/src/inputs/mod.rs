//! Inputs for a function, made from its signature and from how it ran on earlier ones.
//!
//! Each trial sets the integer arguments to a pattern that loop bounds are sensitive to. Dynamic sizes start
//! small and grow for as long as the source runs off their end. Nothing steers towards a branch that was not
//! taken, and buffers never alias.

mod cells;

use loopcheck_interp::{Argument, Array, BufferName, Execution, Options, Scalar, Stop, Ub, Value};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{DYNAMIC, FunctionType, Module, Type};
use rand::rngs::ChaCha8Rng;
use rand::{Rng, SeedableRng};

pub use self::cells::{Cells, Style};
use crate::compare::{scalar_type, show};
use crate::side::Runner;

/// The arguments of one call.
pub type Input = Vec<Argument>;

/// Per trial, what the integer arguments get in turn, and where dynamic sizes start.
const PATTERNS: &[(&[i64], usize)] = &[
    (&[7, 5, 6, 3], 7),
    (&[1, 11, 2, 13], 5),
    (&[8], 8),
    (&[2], 13),
    (&[0], 1),
    (&[1], 4),
    (&[0, 9, 1], 3),
    (&[5, 2, 3], 2),
    (&[-3, 4, 2], 6),
    (&[-2, -5], 0),
    (&[37, 3], 37),
    (&[0, 1, 2, 3, 4, 5], 16),
];

/// What later trials draw from. An `iN` argument may also get the ends of its range. An `index` does not: near
/// them any rewriting of a bound overflows, and no buffer is that large.
const POOL: &[i64] = &[0, 0, 1, 1, 2, 3, 4, 5, 6, 7, 9, 10, 16, 17, -1, -2, -7];

const STYLES: [Style; 4] = [Style::Fractions, Style::Signed, Style::Dominant, Style::Tiny];
const TRIALS: usize = 32;

/// Once each style has had its turn, trials stop when the source has executed this many ops in all.
const EFFORT: u64 = 20_000_000;

/// The cells of one input in all. Sizes that are static may go past it, up to the interpreter's limit.
const MAX_GROWN_CELLS: usize = 1 << 20;

pub(crate) struct Search<'a> {
    program: &'a dyn Runner,
    function: Func,
    types: &'a [Type],
    options: Options,
    trial: usize,
    trials: usize,
    spent: u64,
}

/// The sizes of an array argument, with `start` for each dynamic one. Empty for a scalar.
fn shape_of(ty: Type, start: usize) -> Option<Vec<usize>> {
    let size = |&size: &i64| if size == DYNAMIC { start } else { size as usize };
    let outer = if ty.is_scalar() { &[] } else { ty.shape()? };
    let inner = if ty.as_memref().is_some() { ty.element().shape().unwrap_or(&[]) } else { &[] };
    Some(outer.iter().chain(inner).map(size).collect())
}

fn cell_count(shapes: &[Vec<usize>]) -> usize {
    let cells = |shape: &Vec<usize>| shape.iter().fold(1usize, |cells, &size| cells.saturating_mul(size));
    shapes.iter().map(cells).fold(0, usize::saturating_add)
}

impl<'a> Search<'a> {
    /// Fails, with the reason, if some argument cannot be given a value.
    pub fn new(module: &'a Module, program: &'a dyn Runner, function: Func, options: &Options) -> Result<Self, String> {
        let types = &function.signature(module).inputs;
        let mut shapes = Vec::new();
        for &ty in types {
            let has_values = scalar_type(ty).bit_width().is_some_and(|width| (1..=64).contains(&width));
            let is_scalable = ty.as_vector().is_some_and(|vector| vector.scalable != 0);
            let shape = shape_of(ty, 1).filter(|_| has_values && !is_scalable);
            shapes.push(shape.ok_or_else(|| format!("no input can be made for an argument of type {ty}"))?);
        }
        if cell_count(&shapes) > options.max_elements / 8 {
            return Err("the arguments are over the limit on memory".into());
        }
        let steers = |&argument| {
            let ty = module.type_of(argument);
            module.is_used(argument) && (ty.int_width().is_some() || ty.shape().is_some_and(|it| it.contains(&DYNAMIC)))
        };
        let trials = match function.body(module).map_or(&[][..], |body| module.arguments(body)) {
            [] => 1,
            arguments if arguments.iter().any(steers) => TRIALS,
            _ => STYLES.len(),
        };
        Ok(Self { program, function, types, options: options.clone(), trial: 0, trials, spent: 0 })
    }

    fn integers(&self) -> (Vec<i64>, usize) {
        let widths = self.types.iter().map(|&ty| (ty != Type::Index).then(|| ty.int_width()).flatten());
        if let Some(&(pattern, start)) = PATTERNS.get(self.trial) {
            let mut values = pattern.iter().copied().cycle();
            let value = |ty: &Type| ty.int_width().and_then(|_| values.next()).unwrap_or(0);
            return (self.types.iter().map(value).collect(), start);
        }
        let mut random = ChaCha8Rng::seed_from_u64(self.trial as u64);
        let mut below = |limit: usize| random.next_u32() as usize % limit;
        let start = 1 + below(12);
        let value = |width: Option<u32>| match width.map(|width| (i64::MIN >> (64 - width), below(8))) {
            Some((smallest, 0)) => smallest,
            Some((smallest, 1)) => !smallest,
            _ => POOL[below(POOL.len())],
        };
        (widths.map(value).collect(), start)
    }

    fn input(&self, integers: &[i64], shapes: &[Vec<usize>]) -> Input {
        let mut cells = Cells::new(STYLES[self.trial % STYLES.len()], cell_count(shapes), self.trial as u64);
        let argument = |((&ty, &integer), shape): ((&Type, &i64), &Vec<usize>)| match ty.int_width() {
            Some(width) => Scalar::int(integer, width).into(),
            None if ty.is_scalar() => cells.scalar(ty).into(),
            None => cells.array(shape, scalar_type(ty)).into(),
        };
        self.types.iter().zip(integers).zip(shapes).map(argument).collect()
    }

    /// Grows the sizes that may have caused `ub`. Returns whether there was one.
    fn grow(&self, shapes: &mut [Vec<usize>], ub: &Ub) -> bool {
        let is_dynamic = |position: usize, dimension| {
            self.types[position].shape().and_then(|it| it.get(dimension)) == Some(&DYNAMIC)
        };
        let mut grew = false;
        match ub {
            Ub::OutOfBounds { index, .. } | Ub::ElementOutOfBounds { index, .. } if index.iter().any(|&at| at < 0) => {}
            Ub::OutOfBounds { buffer: BufferName::Argument(position), index, shape }
                if shapes[*position].iter().take(shape.len()).map(|&size| size as i64).eq(shape.iter().copied()) =>
            {
                for (dimension, (size, &at)) in shapes[*position].iter_mut().zip(index).enumerate() {
                    if is_dynamic(*position, dimension) && at as usize >= *size {
                        (*size, grew) = ((at as usize + 1).max(*size * 2), true);
                    }
                }
            }
            // Seen through a view or a value, the fault names no dimension of an argument.
            Ub::OutOfBounds { .. }
            | Ub::OutsideAllocation(_)
            | Ub::ElementOutOfBounds { .. }
            | Ub::SliceOutOfBounds { .. } => self.each_dynamic(shapes, |size| (*size, grew) = (*size * 2 + 1, true)),
            Ub::ShapeMismatch(first, second) => {
                for (&first, &second) in first.iter().zip(second).filter(|(first, second)| first != second) {
                    let (small, large) = (first.min(second) as usize, first.max(second) as usize);
                    let mut equalise = |from, to| {
                        self.each_dynamic(shapes, |size| {
                            (*size, grew) = if *size == from { (to, true) } else { (*size, grew) }
                        });
                        grew
                    };
                    let _ = equalise(small, large) || equalise(large, small);
                }
            }
            _ => {}
        }
        grew && cell_count(shapes) <= MAX_GROWN_CELLS
    }

    fn each_dynamic(&self, shapes: &mut [Vec<usize>], mut visit: impl FnMut(&mut usize)) {
        for (ty, shape) in self.types.iter().zip(shapes) {
            let sizes = ty.shape().unwrap_or(&[]).iter().zip(shape);
            sizes.filter(|(declared, _)| **declared == DYNAMIC).for_each(|(_, size)| visit(size));
        }
    }
}

/// Each input, with the source's run on it.
impl Iterator for Search<'_> {
    type Item = (Input, Execution);

    fn next(&mut self) -> Option<Self::Item> {
        if self.trial >= self.trials || self.trial >= STYLES.len() && self.spent > EFFORT {
            return None;
        }
        let (integers, mut start) = self.integers();
        let shapes_from = |start| self.types.iter().flat_map(|&ty| shape_of(ty, start)).collect::<Vec<_>>();
        while start > 1 && cell_count(&shapes_from(start)) > MAX_GROWN_CELLS {
            start /= 2;
        }
        let mut shapes = shapes_from(start);
        let mut attempts_left = 8 + 8 * self.types.len();
        loop {
            let input = self.input(&integers, &shapes);
            let execution = self.program.run(self.function, &input, &self.options);
            let cost = execution.ops_executed + cell_count(&shapes) as u64;
            self.spent += cost;
            attempts_left -= 1;
            match &execution.stop {
                Some(Stop::Ub(report)) if attempts_left > 0 && self.grow(&mut shapes, &report.ub) => continue,
                // Later trials only vary the first, and a huge bound among them must not take long.
                None if self.trial == 0 => self.options.fuel = self.options.fuel.min(cost * 8 + 2_000_000),
                Some(Stop::OutOf(..)) => self.options.fuel = self.options.fuel.min(2_000_000),
                _ => {}
            }
            self.trial += 1;
            return Some((input, execution));
        }
    }
}

/// Whether nearly all the floats that the run wrote or returned are NaN or infinite. Such a run would agree
/// with almost any other.
pub(crate) fn is_degenerate(types: &FunctionType, input: &Input, execution: &Execution) -> bool {
    let (mut produced, mut finite) = (0usize, 0usize);
    let mut count = |ty: Type, after: &Array, before: Option<&Array>| {
        let Some(kind) = scalar_type(ty).float_kind() else { return };
        let mut before = before.into_iter().flatten();
        for cell in after.iter().filter(|&cell| before.next() != Some(cell) && !cell.is_poison()) {
            produced += 1;
            finite += usize::from(kind.to_f64(cell.bits()).is_finite());
        }
    };
    for ((&ty, before), after) in types.inputs.iter().zip(input).zip(&execution.buffers) {
        if let (Argument::Value(Value::Array(before)), Some(after)) = (before, after) {
            count(ty, after, Some(before));
        }
    }
    for (&ty, result) in types.results.iter().zip(&execution.results) {
        if let Value::Array(result) = result {
            count(ty, result, None);
        }
    }
    !input.is_empty() && produced >= 8 && finite * 10 < produced
}

/// Reads `(7, 0.5, [14x25])`: scalars by their value, arrays by their shape.
pub fn describe_input(input: &Input, types: &[Type]) -> String {
    let describe = |(argument, &ty): (&Argument, &Type)| match argument {
        Argument::Value(Value::Scalar(scalar)) => show(*scalar, ty),
        Argument::Value(Value::Array(array)) => {
            format!("[{}]", array.shape().iter().map(usize::to_string).collect::<Vec<_>>().join("x"))
        }
        Argument::SameBuffer(position) => format!("argument {position} again"),
    };
    format!("({})", input.iter().zip(types).map(describe).collect::<Vec<_>>().join(", "))
}

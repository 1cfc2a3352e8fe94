//! Finds the first value that differs between two runs, and copies the cells around it.

use loopcheck_interp::{Array, Scalar, Value};
use loopcheck_ir::Type;
use ndarray::Dimension;

use super::trace::{Buffer, BufferLabel, Cell, Trace, is_same};
use crate::compare::is_nan;

/// An excerpt has at most this many rows, and as many columns.
const WINDOW: usize = 16;

/// Part of an array, in which the last dimension runs along the rows.
#[derive(Clone, Debug)]
pub struct Excerpt {
    pub buffer: BufferLabel,
    pub element: Type,
    pub shape: Vec<usize>,
    /// The number of cells that differ in the whole array.
    pub differing: usize,
    pub first_column: usize,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug)]
pub struct Row {
    /// Every subscript but the last.
    pub index: Vec<usize>,
    /// The source's value, and the target's if that differs.
    pub cells: Vec<(Scalar, Option<Scalar>)>,
}

pub(super) struct FirstDifference {
    /// `None` for a result.
    pub cell: Option<Cell>,
    pub excerpt: Excerpt,
}

fn differs(source: Scalar, target: Scalar, ty: Type) -> bool {
    !(is_same(source, target) || is_nan(source, ty) && is_nan(target, ty) && !target.is_poison())
}

/// The subscripts of the first cell that differs, and the excerpt.
fn compare(buffer: BufferLabel, source: &Array, target: &Array, ty: Type) -> Option<(Vec<i64>, Excerpt)> {
    let pairs = (source.shape() == target.shape()).then(|| source.indexed_iter().zip(target).enumerate())?;
    let mut wrong = pairs.filter(|&(_, ((_, &ours), &theirs))| differs(ours, theirs, ty));
    let (first, ((index, _), _)) = wrong.next()?;
    let width = source.shape().last().copied().unwrap_or(1);
    let window = |at: usize, size: usize| at.saturating_sub(WINDOW / 4).min(size.saturating_sub(WINDOW));
    let (first_row, first_column) = (window(first / width, source.len() / width), window(first % width, width));
    let mut rows: Vec<Row> = Vec::new();
    let shown = source.indexed_iter().zip(target).enumerate().skip(first_row * width).take(WINDOW * width);
    for (position, ((index, &ours), &theirs)) in shown {
        let index = &index.slice()[..index.ndim().saturating_sub(1)];
        rows.extend((position % width == 0).then(|| Row { index: index.to_vec(), cells: Vec::new() }));
        if (first_column..first_column + WINDOW).contains(&(position % width)) {
            let cell = (ours, differs(ours, theirs, ty).then_some(theirs));
            rows.last_mut()?.cells.push(cell);
        }
    }
    let excerpt = Excerpt {
        buffer,
        element: ty,
        shape: source.shape().to_vec(),
        differing: 1 + wrong.count(),
        first_column,
        rows,
    };
    Some((index.slice().iter().map(|&subscript| subscript as i64).collect(), excerpt))
}

impl FirstDifference {
    /// Results come first, then arguments, then globals, as they do for the verdict.
    pub fn between(source: &Trace, target: &Trace) -> Option<Self> {
        let (ours, theirs) = (&source.execution, &target.execution);
        let types = source.entry.signature(source.module).results.iter().map(|ty| ty.part());
        let in_result = |(position, (pair, ty))| match pair {
            (&Value::Scalar(ours), &Value::Scalar(theirs)) => {
                let [ours, theirs] = [ours, theirs].map(|scalar| Array::from_elem(Vec::new(), scalar));
                compare(BufferLabel::Result(position), &ours, &theirs, ty)
            }
            (Value::Array(ours), Value::Array(theirs)) => compare(BufferLabel::Result(position), ours, theirs, ty),
            _ => None,
        };
        if let Some((_, excerpt)) = ours.results.iter().zip(&theirs.results).zip(types).enumerate().find_map(in_result)
        {
            return Some(Self { cell: None, excerpt });
        }
        let arguments = ours.buffers.iter().zip(&theirs.buffers).enumerate();
        let arguments =
            arguments.filter_map(|(at, (ours, theirs))| Some((Buffer::Argument(at), ours.as_ref()?, theirs.as_ref()?)));
        let by_name = rustc_hash::FxHashMap::from_iter(theirs.globals.iter().map(|global| (&global.name, global)));
        let globals = ours.globals.iter().filter_map(|ours| {
            let theirs = by_name.get(&ours.name)?;
            Some((Buffer::Global(ours.name.clone()), &ours.contents, &theirs.contents))
        });
        arguments.chain(globals).find_map(|(buffer, ours, theirs)| {
            let (index, excerpt) = compare(source.label(&buffer), ours, theirs, source.element(&buffer))?;
            Some(Self { cell: Some((buffer, index.into())), excerpt })
        })
    }
}

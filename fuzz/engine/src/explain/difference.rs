//! The first value that differs between two runs, and a picture of the cells around it.

use loopcheck_interp::{Array, Scalar, Value};
use loopcheck_ir::Type;
use loopcheck_oracle::show_scalar;
use ndarray::Dimension;
use serde::{Deserialize, Serialize};

use super::trace::{Buffer, Cell, Trace, is_same};

/// A picture has at most this many rows, and as many columns.
const WINDOW: usize = 16;

/// Part of an array, in which the last dimension runs along the rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Picture {
    pub name: String,
    pub shape: Vec<usize>,
    /// In the whole array.
    pub differing: usize,
    pub first_column: usize,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row {
    /// Every subscript but the last.
    pub index: Vec<usize>,
    /// The source's value, and the target's if that differs.
    pub cells: Vec<(String, Option<String>)>,
}

pub(super) struct Difference {
    /// `None` for a result.
    pub cell: Option<Cell>,
    pub picture: Option<Picture>,
}

fn differs(source: Scalar, target: Scalar, ty: Type) -> bool {
    let is_nan = |scalar: Scalar| ty.float_kind().is_some_and(|kind| kind.to_f64(scalar.bits()).is_nan());
    !(is_same(source, target) || is_nan(source) && is_nan(target) && !target.is_poison())
}

/// The subscripts of the first cell that differs, and the picture.
fn compare(name: String, source: &Array, target: &Array, ty: Type) -> Option<(Vec<i64>, Picture)> {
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
            let cell = (show_scalar(ours, ty), differs(ours, theirs, ty).then(|| show_scalar(theirs, ty)));
            rows.last_mut()?.cells.push(cell);
        }
    }
    let picture = Picture { name, shape: source.shape().to_vec(), differing: 1 + wrong.count(), first_column, rows };
    Some((index.slice().iter().map(|&subscript| subscript as i64).collect(), picture))
}

impl Difference {
    /// Results come first, then arguments, then globals, as for the oracle.
    pub fn first(source: &Trace, target: &Trace) -> Option<Self> {
        let (ours, theirs) = (&source.execution, &target.execution);
        let types = source.entry.signature(source.module).results.iter().map(|ty| ty.element().element());
        let in_result = |(position, (pair, ty))| match pair {
            (&Value::Scalar(ours), &Value::Scalar(theirs)) => differs(ours, theirs, ty).then_some(None),
            (Value::Array(ours), Value::Array(theirs)) => {
                compare(format!("result {position}"), ours, theirs, ty).map(|(_, picture)| Some(picture))
            }
            _ => None,
        };
        if let Some(picture) = ours.results.iter().zip(&theirs.results).zip(types).enumerate().find_map(in_result) {
            return Some(Self { cell: None, picture });
        }
        let arguments = ours.buffers.iter().zip(&theirs.buffers).enumerate();
        let arguments =
            arguments.filter_map(|(at, (ours, theirs))| Some((Buffer::Argument(at), ours.as_ref()?, theirs.as_ref()?)));
        let globals = ours.globals.iter().filter_map(|ours| {
            let theirs = theirs.globals.iter().find(|theirs| theirs.name == ours.name)?;
            Some((Buffer::Global(ours.name.clone()), &ours.contents, &theirs.contents))
        });
        arguments.chain(globals).find_map(|(buffer, ours, theirs)| {
            let (index, picture) = compare(source.buffer_name(&buffer), ours, theirs, source.element(&buffer))?;
            Some(Self { cell: Some((buffer, index.into())), picture: Some(picture) })
        })
    }
}

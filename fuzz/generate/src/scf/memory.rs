//! Generates buffers, views of them, and subscripts that stay in bounds.

use loopcheck_ir::{AffineExpr, AffineMap, Attr, DYNAMIC, Layout, MemRefType, Type};

use super::writer::{Bounded, Writer};

/// The shape of a buffer argument, by rank. It is larger than most loops need, so that an iteration that should not run
/// changes the result.
const SHAPES: [&[i64]; 4] = [&[], &[48], &[24, 24], &[8, 8, 8]];

#[derive(Clone)]
pub(super) struct Buffer {
    pub name: String,
    /// The name of the buffer that this one is a view of, or its own name if it is no view.
    pub root: String,
    pub ty: Type,
    pub shape: Vec<i64>,
    /// The number of parallel loops around the allocation. The iterations of any deeper parallel loop share the buffer,
    /// so they must not write it freely.
    pub parallel_depth: usize,
}

#[derive(Clone)]
pub(super) struct Element {
    pub buffer: Buffer,
    pub subscripts: Vec<String>,
}

impl std::fmt::Display for Element {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}[{}] : {}", self.buffer.name, self.subscripts.join(", "), self.buffer.ty)
    }
}

fn list(numbers: &[i64]) -> String {
    format!("{numbers:?}")
}

fn row_major(shape: &[i64]) -> Vec<i64> {
    (0..shape.len()).map(|dimension| shape[dimension + 1..].iter().product()).collect()
}

impl Writer<'_, '_> {
    fn new_argument(&mut self, rank: usize) -> Buffer {
        let shape = SHAPES[rank].to_vec();
        let is_dynamic = self.choices.chance(self.odds.dynamic_shape);
        let ty = Type::memref(&if is_dynamic { vec![DYNAMIC; rank] } else { shape.clone() }, self.element);
        let name = self.array(ty, &shape);
        self.arguments.push(Buffer { root: name.clone(), name, ty, shape, parallel_depth: 0 });
        self.arguments[self.arguments.len() - 1].clone()
    }

    /// Picks or adds a buffer whose elements may all be read here, and written too if `is_written`. Newer buffers are
    /// more likely.
    pub fn buffer(&mut self, rank: Option<usize>, is_written: bool) -> Option<Buffer> {
        let scope = &self.scope;
        let fits = |buffer: &&Buffer| {
            let is_free =
                !scope.partitioned.contains(&buffer.root) && rank.is_none_or(|rank| rank == buffer.shape.len());
            is_free && (!is_written || buffer.parallel_depth == scope.parallel_depth)
        };
        let fitting: Vec<_> = self.arguments.iter().chain(&scope.buffers).filter(fits).cloned().collect();
        let may_add = !is_written || scope.parallel_depth == 0;
        if may_add && (fitting.is_empty() || fitting.len() < 3 && self.choices.chance(if is_written { 45 } else { 25 }))
        {
            let rank = rank.unwrap_or_else(|| self.scope.loop_depth.clamp(1, 2));
            return Some(self.new_argument(rank));
        }
        fitting.get(self.choices.below(fitting.len()).max(self.choices.below(fitting.len()))).cloned()
    }

    /// `lhs * factor + rhs + offset`, by `arith` or by `affine.apply`.
    fn linear(&mut self, lhs: &Bounded, factor: i64, rhs: Option<&Bounded>, offset: i64) -> Bounded {
        let ends = [lhs.low * factor, lhs.high * factor];
        let low = ends[0].min(ends[1]) + rhs.map_or(0, |it| it.low) + offset;
        let high = ends[0].max(ends[1]) + rhs.map_or(0, |it| it.high) + offset;
        let mut name = lhs.name.clone();
        if (factor, rhs.is_some(), offset) != (1, false, 0) && self.choices.chance(self.odds.affine_arithmetic) {
            let (dims, other) = rhs.map_or((1, String::new()), |rhs| (2, format!(", {}", rhs.name)));
            let sum =
                rhs.map_or(AffineExpr::Dim(0) * factor, |_| AffineExpr::Dim(0) * factor + AffineExpr::Dim(1)) + offset;
            let map = Attr::Map(AffineMap::new(dims, 0, [sum]));
            return Bounded { name: self.op(format_args!("affine.apply {map}({name}{other})")), low, high };
        }
        let scaled = (factor != 1).then(|| ("muli", self.constant(factor, Type::Index).name));
        let shifted = (offset != 0).then(|| ("addi", self.constant(offset, Type::Index).name));
        for (op, operand) in [scaled, rhs.map(|rhs| ("addi", rhs.name.clone())), shifted].into_iter().flatten() {
            name = self.op(format_args!("arith.{op} {name}, {operand} : index"));
        }
        Bounded { name, low, high }
    }

    /// Adds an offset to `index` so that all its values lie in `0..size`. Returns `None` if its range is too wide for
    /// that.
    pub fn shift_into_bounds(&mut self, index: &Bounded, size: i64) -> Option<String> {
        let room = Some(size - 1 - (index.high - index.low)).filter(|&room| room >= 0)?;
        let is_inside = index.low >= 0 && index.high < size && !self.choices.chance(self.odds.neighbour);
        let offset = if is_inside { 0 } else { self.choices.between(0, room.min(3)) - index.low };
        Some(self.linear(index, 1, None, offset).name)
    }

    fn subscript(&mut self, size: i64, from_innermost: usize) -> String {
        let indices = self.scope.indices.clone();
        let Some(plain) = indices.iter().rev().nth(from_innermost) else {
            let fixed = self.choices.between(0, size.min(4) - 1);
            return self.constant(fixed, Type::Index).name;
        };
        let mut index = plain.clone();
        if self.choices.chance(self.odds.complex_subscript) {
            let (lhs, rhs, factor) = (self.one_of(&indices), self.one_of(&indices), self.choices.pick(&[1, 2, -1, 3]));
            let rhs = self.choices.chance(40).then_some(&rhs);
            index = self.linear(&lhs, factor, rhs, 0);
        }
        self.shift_into_bounds(&index, size).unwrap_or_else(|| {
            let size = self.constant(size, Type::Index).name;
            self.op(format_args!("arith.remui {}, {size} : index", index.name))
        })
    }

    /// Picks an element of `buffer` that has at least `spare` more elements after it in the last dimension.
    fn cell_of(&mut self, buffer: Buffer, spare: i64) -> Element {
        let rank = buffer.shape.len();
        let size = |dimension: usize| buffer.shape[dimension] - if dimension + 1 == rank { spare } else { 0 };
        let subscripts = (0..rank).map(|dimension| self.subscript(size(dimension), rank - 1 - dimension)).collect();
        Element { buffer, subscripts }
    }

    /// Picks an element to load or store. Returns `None` if there is none that may be written here.
    pub fn cell(&mut self, is_written: bool) -> Option<Element> {
        let own = self.scope.private_element.clone().filter(|_| self.choices.chance(if is_written { 90 } else { 20 }));
        own.or_else(|| self.buffer(None, is_written).map(|it| self.cell_of(it, 0)))
            .or(self.scope.private_element.clone())
    }

    pub fn load(&mut self) -> String {
        let is_wide = self.choices.chance(self.odds.vector_access) && self.element != Type::Index;
        let is_contiguous = |it: &Buffer| it.ty.as_memref().is_some_and(|ty| ty.layout == Layout::Identity);
        let row = is_wide.then(|| self.buffer(None, false)).flatten();
        if let Some(buffer) = row.filter(|it| is_contiguous(it) && it.shape.last() > Some(&2)) {
            let (cell, element) = (self.cell_of(buffer, 1), self.element);
            let pair = self.op(format_args!("vector.load {cell}, vector<2x{element}>"));
            return self.op(format_args!("vector.reduction <add>, {pair} : vector<2x{element}> into {element}"));
        }
        let cell = self.cell(false).expect("an argument can always be added for reading");
        self.op(format_args!("memref.load {cell}"))
    }

    /// Allocates a small buffer and initialises all its elements.
    pub fn allocate(&mut self) {
        let shape = self.one_of(&[vec![], vec![1], vec![2], vec![4]]);
        let (ty, op) = (Type::memref(&shape, self.element), self.choices.pick(&["alloca", "alloc"]));
        let name = self.op(format_args!("memref.{op}() : {ty}"));
        let buffer = Buffer { root: name.clone(), name, ty, shape, parallel_depth: self.scope.parallel_depth };
        for position in 0..buffer.shape.first().copied().unwrap_or(1) {
            let subscripts = buffer.shape.iter().map(|_| self.constant(position, Type::Index).name).collect();
            let value = self.operand();
            self.line(format_args!("memref.store {value}, {}", Element { buffer: buffer.clone(), subscripts }));
        }
        self.scope.buffers.push(buffer);
    }

    fn strided(&self, shape: &[i64], strides: Vec<i64>, offset: i64) -> Type {
        let layout = Layout::Strided { strides, offset };
        MemRefType { element: self.element, layout, space: None }.shaped(Some(shape))
    }

    /// Draws a `memref.subview`. Returns its text without the result type, the result type, and the result's shape.
    fn subview(&mut self, of: &Buffer, strides: &[i64], offset: i64) -> (String, Type, Vec<i64>) {
        let steps: Vec<_> =
            of.shape.iter().map(|&size| if size > 4 { self.choices.pick(&[1, 1, 2]) } else { 1 }).collect();
        let starts: Vec<_> = of.shape.iter().map(|&size| self.choices.between(0, 3).min(size / 4)).collect();
        let mut sizes: Vec<_> = (0..steps.len()).map(|at| (of.shape[at] - of.shape[at] / 4) / steps[at]).collect();
        let dropped = (sizes.len() > 1 && self.choices.chance(35)).then(|| self.choices.below(sizes.len()));
        dropped.into_iter().for_each(|dimension| sizes[dimension] = 1);
        let mut offsets: Vec<_> = starts.iter().map(i64::to_string).collect();
        let skipped: i64 = starts.iter().zip(strides).map(|(start, stride)| start * stride).sum();
        let mut offset = if offset == DYNAMIC { DYNAMIC } else { offset + skipped };
        if self.choices.chance(30) {
            (offsets[0], offset) = (self.symbol(Type::Index, starts[0], 0).name, DYNAMIC);
        }
        let text = format!(
            "memref.subview {}[{}] {} {} : {} to",
            of.name,
            offsets.join(", "),
            list(&sizes),
            list(&steps),
            of.ty
        );
        let kept = (0..sizes.len()).filter(|&dimension| Some(dimension) != dropped);
        let (shape, strides): (Vec<_>, Vec<_>) = kept.map(|at| (sizes[at], strides[at] * steps[at])).unzip();
        (text, self.strided(&shape, strides, offset), shape)
    }

    /// Adds a view of an existing buffer.
    pub fn view(&mut self) {
        let is_static = |it: &Buffer| it.ty.shape() == Some(&it.shape) && it.shape.iter().product::<i64>() > 4;
        let Some(of) = self.buffer(None, false).filter(is_static) else { return };
        let (Buffer { name, ty, .. }, element) = (&of, self.element);
        let (strides, offset, is_dense) = match ty.as_memref().map(|ty| &ty.layout) {
            Some(Layout::Strided { strides, offset }) => (strides.clone(), *offset, false),
            _ => (row_major(&of.shape), 0, true),
        };
        let dense = |text: String, shape: Vec<i64>| (text, Type::memref(&shape, element), shape);
        let (text, ty, shape) = match (self.choices.weighted(&[5, 2, 3, 1, 1]), &of.shape[..]) {
            (1, _) if is_dense => (
                format!("memref.cast {name} : {ty} to"),
                Type::memref(&vec![DYNAMIC; strides.len()], element),
                of.shape.clone(),
            ),
            (2, &[rows, columns]) if is_dense => {
                dense(format!("memref.collapse_shape {name} [[0, 1]] : {ty} into"), vec![rows * columns])
            }
            (2, &[cells]) if is_dense && cells % 6 == 0 => {
                let shape = vec![cells / 6, 6];
                dense(format!("memref.expand_shape {name} [[0, 1]] output_shape {} : {ty} into", list(&shape)), shape)
            }
            (3, &[rows, columns]) => {
                let swapped = self.strided(&[columns, rows], vec![strides[1], strides[0]], offset);
                (format!("memref.transpose {name} (d0, d1) -> (d1, d0) : {ty} to"), swapped, vec![columns, rows])
            }
            (4, _) if is_dense => {
                let (start, step) = (self.choices.between(0, 3), self.choices.between(1, 2));
                let text = format!(
                    "memref.reinterpret_cast {name} to offset: [{start}], sizes: [22], strides: [{step}] : {ty} to"
                );
                (text, self.strided(&[22], vec![step], start), vec![22])
            }
            _ => self.subview(&of, &strides, offset),
        };
        let name = self.op(format_args!("{text} {ty}"));
        self.scope.buffers.push(Buffer { name, ty, shape, ..of });
    }
}

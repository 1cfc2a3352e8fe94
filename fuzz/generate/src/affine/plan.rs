//! The syntax tree of a function of affine nests, in a form that cannot have undefined behaviour.
//!
//! Every variable has a known interval, and each buffer is sized afterwards to hold all subscripts that are used on it.
//! Integers wrap, every divisor is positive, and local buffers are initialised first.

use loopcheck_ir::{AffineOp, OpKind, Type};
use smallvec::SmallVec;

pub(super) struct Plan {
    /// The type of every buffer element and computed value.
    pub element: Type,
    /// The number of leading `index` arguments, which only parametric tiling uses.
    pub tile_sizes: usize,
    pub buffers: Vec<Buffer>,
    pub symbols: Vec<Symbol>,
    /// The number of scalar arguments. They are the first values in scope.
    pub scalars: usize,
    pub hoists_constants: bool,
    /// The top-level statements. The function returns every value that they define.
    pub body: Vec<Statement>,
}

/// Both ends are included.
#[derive(Clone, Copy, Debug)]
pub(super) struct Interval {
    pub low: i64,
    pub high: i64,
}

/// An `index` argument.
pub(super) struct Symbol {
    pub range: Interval,
    /// The end of the range at which loops run longest.
    pub longest: i64,
}

pub(super) struct Buffer {
    /// For each dimension, the range of the subscripts that are used. Lowering shifts it to start at 0.
    pub accessed: SmallVec<[Option<Interval>; 4]>,
    /// The number of unused elements at the end of the last dimension.
    pub padding: usize,
    pub storage: Storage,
    pub is_dynamic: bool,
    pub alias: Option<Alias>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Storage {
    Argument,
    Local,
    Global,
}

/// A second memref value for the same memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Alias {
    Cast,
    /// A subview that skips the first row. The buffer gets an extra row for that.
    Offset,
    /// A `memref.transpose` that reverses the dimensions.
    Transposed,
    /// A `memref.collapse_shape` to one dimension.
    Collapsed,
    /// A `memref.expand_shape` that splits the last dimension into pairs.
    Expanded,
    /// A subview with an extra leading dimension of size 1.
    UnitDim,
    /// A second `memref.get_global` of the same global.
    SecondGetGlobal,
}

impl Buffer {
    pub fn shape(&self) -> SmallVec<[usize; 4]> {
        let size =
            |accessed: &Option<Interval>| accessed.map_or(1, |accessed| (accessed.high - accessed.low + 1) as usize);
        let mut shape: SmallVec<[usize; 4]> = self.accessed.iter().map(size).collect();
        shape.last_mut().into_iter().for_each(|last| *last += self.padding);
        match (self.alias, &mut *shape) {
            (Some(Alias::Offset), [first, ..]) => *first += 1,
            (Some(Alias::Expanded), [.., last]) => *last += *last % 2,
            _ => {}
        }
        shape
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Variable {
    /// The induction variable of the enclosing loop at this depth.
    Loop(u8),
    Symbol(u8),
}

/// An affine expression: a constant plus multiples of distinct variables. The sum may be divided by a positive
/// constant, or else multiplied or divided by a positive symbol.
#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    pub terms: SmallVec<[(Variable, i8); 4]>,
    pub constant: i64,
    pub divided: Option<(AffineOp, i64)>,
    pub by_symbol: Option<(AffineOp, u8)>,
}

impl Index {
    pub fn constant(constant: i64) -> Self {
        Self { constant, ..Self::default() }
    }

    pub fn of(variable: Variable) -> Self {
        Self::default().with(variable, 1)
    }

    /// Adds a term, unless the variable already has one.
    pub fn with(mut self, variable: Variable, factor: i8) -> Self {
        if self.terms.iter().all(|&(other, _)| other != variable) {
            self.terms.push((variable, factor));
        }
        self
    }

    pub fn plus(mut self, constant: i64) -> Self {
        self.constant += constant;
        self
    }

    pub fn interval(&self, range_of: impl Fn(Variable) -> Interval) -> Interval {
        let (mut low, mut high) = (self.constant, self.constant);
        for &(variable, factor) in &self.terms {
            let range = range_of(variable);
            let ends = [range.low, range.high].map(|end| end * i64::from(factor));
            low += ends[0].min(ends[1]);
            high += ends[0].max(ends[1]);
        }
        if let Some((op, symbol)) = self.by_symbol {
            let largest = range_of(Variable::Symbol(symbol)).high;
            let scale = if op == AffineOp::Mul { largest } else { 1 };
            return match op {
                AffineOp::Mod => Interval { low: 0, high: largest - 1 },
                _ => Interval { low: low.min(0) * scale, high: high.max(0) * scale },
            };
        }
        match self.divided {
            None => Interval { low, high },
            Some((AffineOp::Mod, divisor)) => Interval { low: 0, high: divisor - 1 },
            Some((op, divisor)) => {
                let bias = if op == AffineOp::CeilDiv { divisor - 1 } else { 0 };
                Interval { low: (low + bias).div_euclid(divisor), high: (high + bias).div_euclid(divisor) }
            }
        }
    }
}

pub(super) type Indices = SmallVec<[Index; 2]>;

#[derive(Clone, Debug)]
pub(super) struct Access {
    pub buffer: usize,
    pub subscripts: Indices,
    pub form: Form,
    pub through_alias: bool,
}

/// The ops that an access is lowered to.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Form {
    Affine,
    /// An affine load or store with an `affine.apply` for each subscript.
    Applied,
    /// A `memref.load` or `memref.store`, which affine analyses tend to overlook.
    MemRef,
    /// A `memref.copy` between a subview of the one element and a buffer on the stack.
    Copied,
    /// A call of a function that does the access.
    Call,
    /// A vector access of `lanes` adjacent elements, by the load op `kind` or the matching store op.
    Vector {
        kind: OpKind,
        lanes: u8,
    },
    /// A DMA transfer through a buffer of `lanes` elements in fast memory.
    Dma {
        lanes: u8,
        is_dynamic: bool,
    },
}

impl Form {
    /// The number of elements that the access touches along the last dimension.
    pub fn lanes(self) -> i64 {
        match self {
            Self::Vector { lanes, .. } | Self::Dma { lanes, .. } => lanes.into(),
            _ => 1,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Expression {
    /// `i64::MIN` and `i64::MAX` stand for the limits of an integer element type, or the infinities of a float type.
    Constant(i64),
    /// The value at this position in the scope: scalar arguments, then `iter_args` and results, outermost first.
    Value(usize),
    Index(Index),
    /// An `affine.min` or `affine.max`.
    MinMax(OpKind, Box<[Index; 2]>),
    Load(Box<Access>),
    Binary(OpKind, Box<[Expression; 2]>),
    /// The third operand if the first is less than the second, otherwise the first.
    Select(Box<[Expression; 3]>),
    /// The value is stored to a new buffer of one element and loaded again.
    Spilled(Box<Expression>),
}

#[derive(Clone, Debug)]
pub(super) struct Bounds {
    pub lower: Indices,
    pub upper: Indices,
    pub step: i64,
}

#[derive(Default)]
pub(super) struct Block {
    pub statements: Vec<Statement>,
    pub yields: Vec<Expression>,
}

/// A loop or a branch brings one value into scope for each that its blocks yield.
pub(super) enum Statement {
    Store(Box<Access>, Expression),
    For {
        bounds: Box<Bounds>,
        inits: Vec<Expression>,
        body: Block,
    },
    /// An `affine.parallel`. Its results are the sums of what its iterations yield.
    Parallel {
        bounds: Box<Bounds>,
        body: Block,
    },
    If {
        condition: Condition,
        then: Block,
        otherwise: Option<Block>,
    },
    /// An `affine.for` or `scf.for` whose body does not use the induction variable, and defines no value.
    Repeat {
        kind: OpKind,
        trips: i64,
        body: Block,
    },
    /// Brings a value into scope.
    Let(Expression),
    Print(Expression),
}

pub(super) enum Condition {
    Set {
        constraints: Vec<Index>,
        is_equality: bool,
    },
    /// Whether the first value is less than the second. It is lowered to an `scf.if`.
    Less(Box<[Expression; 2]>),
}

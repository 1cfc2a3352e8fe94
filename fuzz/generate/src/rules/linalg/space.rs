//! The iteration space of a structured op, and operands that fit it.

use loopcheck_ir::dialect::linalg::LinalgNamed;
use loopcheck_ir::{AffineExpr, AffineMap, OpId, OpKind, OpState, Type, ValueId};

use crate::builder::{Class, Container, Effect, Generator, Roots};
use crate::range::{Interval, Shape, Size, per_input};
use crate::rules::shared::{offer_all, state};

/// One op that is being drawn.
pub(super) struct Space {
    pub container: Container,
    /// The size of each loop.
    pub loops: Shape,
    /// The latest value, which an operand takes if it fits.
    latest: Option<ValueId>,
    /// The buffers that the op's operands point into so far.
    roots: Roots,
}

fn largest(expression: &AffineExpr, loops: &[Size], input: usize) -> Option<Interval> {
    match expression {
        AffineExpr::Const(constant) => Some(Interval::exact(*constant)),
        AffineExpr::Dim(position) => Some(Interval::new(0, loops[*position as usize].values[input] - 1)),
        AffineExpr::Binary(op, sides) => {
            largest(&sides[0], loops, input)?.affine(*op, largest(&sides[1], loops, input)?)
        }
        AffineExpr::Symbol(_) => None,
    }
}

impl Space {
    /// Chooses between tensors and memrefs, and finds a value of this class for the op to consume.
    pub fn start(g: &mut Generator, class: Class) -> Option<Self> {
        let on_memrefs = g.wants(|odds| odds.linalg_on_memrefs) && !g.is_parallel() || !g.has_tensors();
        (g.is_on_host() && g.scope.repeats <= 150).then_some(())?;
        let container = if on_memrefs { Container::MemRef } else { Container::Tensor };
        let fits = |g: &Generator, value| {
            Container::of(g.type_of(value)) == container && class.holds(g.type_of(value).element())
        };
        let latest = g.chained(|g, value| fits(g, value) && g.type_of(value).rank() <= Some(4));
        Some(Self { container, loops: Shape::new(), latest, roots: 0 })
    }

    /// A space over the elements of a tensor.
    pub fn over(g: &Generator, tensor: ValueId) -> Self {
        Self { container: Container::Tensor, loops: g.shape(tensor), latest: None, roots: 0 }
    }

    pub fn element(&self, g: &mut Generator, class: Class) -> Type {
        self.latest.map(|value| g.type_of(value).element()).unwrap_or_else(|| g.draw_element(class))
    }

    pub fn rank(&self, g: &mut Generator) -> usize {
        self.latest.and_then(|value| g.type_of(value).rank()).unwrap_or_else(|| g.draw_rank())
    }

    /// Draws the sizes of the loops of `maps`, such that the latest value fits one of them if it can.
    pub fn draw_loops(&mut self, g: &mut Generator, maps: &[AffineMap]) {
        let is_plain = |map: &AffineMap| map.results.iter().all(|it| matches!(it, AffineExpr::Dim(_)));
        let least = i64::from(!maps.iter().all(is_plain));
        self.loops = g.draw_sizes(maps[0].dims as usize, least);
        // A built-in vectoriser refuses a loop that is longer than its vector.
        let limits = g.steps.iter().map(|step| step.list("vector-sizes")).find(|sizes| !sizes.is_empty());
        for (size, limit) in self.loops.iter_mut().zip(limits.filter(|_| g.chance(90)).unwrap_or_default()) {
            size.values = size.values.map(|value| value.min(limit.max(1)));
        }
        let Some(shape) = self.latest.map(|value| g.shape(value)).filter(|it| Size::product(it).smallest() >= least)
        else {
            return;
        };
        let fitting: Vec<&AffineMap> =
            maps.iter().filter(|map| is_plain(map) && map.results.len() == shape.len()).collect();
        let Some(map) = fitting.get(g.below(fitting.len()).min(g.below(fitting.len()))) else { return };
        let mut loops = self.loops.clone();
        for (result, &size) in map.results.iter().zip(&shape) {
            if let AffineExpr::Dim(position) = *result {
                loops[position as usize] = size;
            }
        }
        if Size::product(&loops).largest() * g.scope.repeats <= 4000 {
            self.loops = loops;
        }
    }

    /// The least shape that holds all that `map` selects.
    pub fn shape(&self, map: &AffineMap) -> Shape {
        let size = |result: &AffineExpr| match *result {
            AffineExpr::Dim(position) => self.loops[position as usize],
            _ => Size {
                values: per_input(|input| largest(result, &self.loops, input).map_or(0, |it| it.high + 1)),
                is_dynamic: result
                    .any(&mut |it| matches!(*it, AffineExpr::Dim(at) if self.loops[at as usize].is_dynamic)),
            },
        };
        map.results.iter().map(size).collect()
    }

    /// A buffer of this shape that shares no cell with those in `apart`, and that may be accessed in this way.
    fn buffer(
        &mut self,
        g: &mut Generator,
        shape: &[Size],
        element: Type,
        apart: Roots,
        effect: Effect,
    ) -> Option<ValueId> {
        let fits = |g: &Generator, it| {
            g.type_of(it).as_memref().is_some_and(|it| it.element == element)
                && *g.shape(it) == *shape
                && g.roots(it) & apart == 0
        };
        let known = self.latest.take_if(|it| fits(g, *it)).or_else(|| g.chance(40).then(|| g.existing(fits))?);
        let buffer = known.filter(|&it| g.claim_whole(it, effect).is_some()).or_else(|| {
            let new = g.new_buffer(shape, element, crate::builder::Storage::Argument);
            g.claim_whole(new, effect).map(|()| new)
        })?;
        self.roots |= g.roots(buffer);
        Some(buffer)
    }

    pub fn input(&mut self, g: &mut Generator, map: &AffineMap, element: Type) -> Option<ValueId> {
        let shape = self.shape(map);
        if self.container == Container::MemRef {
            return self.buffer(g, &shape, element, 0, Effect::Read);
        }
        let ty = Container::Tensor.with(&shape, element);
        Some(self.latest.take_if(|it| g.is_like(*it, ty, &shape)).unwrap_or_else(|| g.operand(ty, &shape)))
    }

    /// An output, which is drawn after all inputs. If the op writes all of it and reads none, it may be empty.
    pub fn output(&mut self, g: &mut Generator, map: &AffineMap, element: Type, is_read: bool) -> Option<ValueId> {
        let shape = self.shape(map);
        if self.container == Container::MemRef {
            return self.buffer(g, &shape, element, self.roots, Effect::Write);
        }
        match g.below(if is_read { 3 } else { 8 }) {
            0 => {
                let value = if g.chance(60) { g.number(0, element) } else { g.scalar(element) };
                filled(g, value, &shape)
            }
            1 | 2 => self.input(g, map, element),
            _ => Some(empty(g, &shape, element)),
        }
    }
}

pub(super) fn empty(g: &mut Generator, shape: &[Size], element: Type) -> ValueId {
    let sizes = g.dynamic_sizes(shape);
    let tensor = g.value(state(OpKind::TensorEmpty, &sizes, Container::Tensor.with(shape, element)));
    g.set_shape(tensor, shape);
    tensor
}

/// A `linalg.fill` of an empty tensor.
pub(super) fn filled(g: &mut Generator, value: ValueId, shape: &[Size]) -> Option<ValueId> {
    let output = empty(g, shape, g.type_of(value));
    let fill = OpState::new(LinalgNamed::Fill).segments(&[&[value], &[output]]).result(g.type_of(output));
    let fill = g.with_implied_payload(fill)?;
    Some(g.moved(fill, shape, &[value]))
}

/// Builds a structured op, with a result for each tensor among `outputs`.
pub(super) fn build(g: &mut Generator, mut state: OpState, outputs: &[ValueId]) -> OpId {
    state.results.extend(outputs.iter().map(|&output| g.type_of(output)).filter(|ty| ty.as_tensor().is_some()));
    let op = g.build(state);
    for (position, &output) in outputs.iter().enumerate().take(g.results(op).len()) {
        let (result, shape) = (g.results(op)[position], g.shape(output));
        g.set_shape(result, &shape);
    }
    op
}

pub(super) fn finish(g: &mut Generator, state: OpState, outputs: &[ValueId]) -> Option<()> {
    let op = build(g, state, outputs);
    offer_all(g, op)
}

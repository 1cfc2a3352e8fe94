//! The rule for every named op, which reads the op's row in the table of `ir`.

use loopcheck_ir::dialect::linalg::{Computation, Function, LinalgNamed};
use loopcheck_ir::{AffineMap, Attr, OpKind, OpState, Type, ValueId};

use super::space::{Space, finish};
use crate::builder::{Class, Container, Generator};
use crate::range::{INPUTS, Interval};

/// A named op before it is built, so that a `linalg.generic` can be made of it instead.
pub(super) struct Named {
    pub state: OpState,
    pub maps: Vec<AffineMap>,
    pub is_reduced: Vec<bool>,
    pub output: ValueId,
}

fn class_of(computation: Computation) -> Class {
    use Function::*;
    match computation {
        Computation::Apply(DivUnsigned) => Class::Signless,
        Computation::Apply(Add | Sub | Mul | Div | MaxSigned | MinSigned | Select) => Class::Sized,
        Computation::Apply(_) => Class::Float,
        _ => Class::Sized,
    }
}

/// The element type of the output of an op that casts its inputs. No such cast can give poison.
fn widened(g: &mut Generator, element: Type) -> Type {
    match element {
        _ if !g.chance(20) => element,
        Type::Int(_) => g.pick(&[Type::I32, Type::I64, Type::F32]),
        _ => g.pick(&[Type::F32, Type::F64]),
    }
}

/// Draws the op. With `is_transposed`, one input has its last two subscripts swapped.
pub(super) fn draw(g: &mut Generator, kind: LinalgNamed, is_transposed: bool) -> Option<Named> {
    let (row, mut state) = (kind.row(), OpState::new(kind));
    let class = class_of(row.payload);
    let mut space = Space::start(g, class)?;
    let element = Some(space.element(g, class)).filter(|&it| Class::Sized.holds(it))?;
    for name in ["strides", "dilations"].into_iter().filter(|name| row.has_attribute(name)) {
        let factors = (0..row.window_rank()).map(|_| g.pick(&[1, 1, 1, 2, 3])).collect();
        state = state.attr(name, Attr::dense(Type::tensor(&[row.window_rank() as i64], Type::I64), factors));
    }
    if row.payload_follows_cast() && g.chance(20) {
        state = state.attr("cast", Attr::Enum("linalg.type_fn", "cast_unsigned"));
    }
    let rank = space.rank(g);
    let ranks: Vec<usize> = row.operands.iter().map(|&it| if it == "*" { rank } else { it.len() }).collect();
    let mut maps = row.indexing_maps(&state.attrs, &ranks)?;
    if is_transposed {
        transpose_input(g, &mut maps);
    }
    space.draw_loops(g, &maps);
    let (output_map, input_maps) = maps.split_last()?;
    let mut inputs = Vec::new();
    for (position, map) in input_maps.iter().enumerate() {
        let is_divisor =
            position == 1 && matches!(row.payload, Computation::Apply(Function::Div | Function::DivUnsigned));
        inputs.push(match row.payload {
            _ if kind == LinalgNamed::Fill => g.source(Container::Scalar, Class::Exactly(element), 0..=0),
            Computation::Apply(Function::Select) if position == 0 => space.input(g, map, Type::I1)?,
            _ if is_divisor && element.float_kind().is_none() => {
                let shape = space.shape(map);
                let divisor =
                    g.argument_within(space.container.with(&shape, element), &shape, [Interval::new(1, 9); INPUTS], 1);
                if space.container == Container::MemRef {
                    g.add_root(divisor, crate::builder::Storage::Argument);
                    g.make_constant(divisor);
                }
                divisor
            }
            _ => space.input(g, map, element)?,
        });
    }
    let casts = !matches!(row.payload, Computation::Apply(_)) && kind != LinalgNamed::Fill;
    // MLIR 19 builds an invalid payload for this op if it has to cast.
    let casts = casts && (g.is_recent() || kind != LinalgNamed::BatchReduceMatmul);
    let result = if casts { widened(g, element) } else { element };
    let output = space.output(g, output_map, result, !row.is_elementwise())?;
    let state = g.with_implied_payload(state.segments(&[&inputs, &[output]]))?;
    let is_reduced = if row.is_elementwise() { vec![false; rank] } else { row.reduction_loops().collect() };
    Some(Named { state, maps, is_reduced, output })
}

/// Swaps two subscripts of one input.
fn transpose_input(g: &mut Generator, maps: &mut [AffineMap]) {
    let map = &mut maps[g.below(maps.len() - 1)];
    let mut results = map.results.to_vec();
    if let [.., second_last, last] = &mut results[..] {
        std::mem::swap(second_last, last);
    }
    map.results = results.into();
}

pub(crate) fn named(g: &mut Generator, kind: OpKind) -> Option<()> {
    let OpKind::LinalgNamed(kind) = kind else { return None };
    let has_own_maps = kind.row().has_attribute("indexing_maps") && g.is_recent() && g.chance(25);
    let Named { mut state, maps, output, .. } = draw(g, kind, has_own_maps)?;
    if has_own_maps {
        state.attrs.retain(|attr| attr.name != "indexing_maps");
        state = state.attr("indexing_maps", Attr::array(maps.into_iter().map(Attr::Map)));
    }
    finish(g, state, &[output])
}

//! The rule for every named op, which reads the op's row in the table of `ir`.

use loopcheck_ir::dialect::linalg::{Computation, Function, LinalgNamed, NamedOp};
use loopcheck_ir::{AffineExpr, AffineMap, Attr, NamedAttr, OpKind, OpState, Type, ValueId};

use super::space::{Space, finish};
use crate::builder::{Class, Container, Generator};
use crate::range::{INPUTS, Interval};
use crate::rules::shared::{order, projection};

/// A named op before it is built, so that a `linalg.generic` can be made of it instead.
pub(super) struct Named {
    pub state: OpState,
    pub maps: Vec<AffineMap>,
    pub is_reduced: Vec<bool>,
    pub output: ValueId,
}

fn class_of(function: Function) -> Class {
    use Function::*;
    match function {
        DivUnsigned | MaxUnsigned | MinUnsigned => Class::Signless,
        Add | Sub | Mul | Div | MaxSigned | MinSigned | Select => Class::Sized,
        _ => Class::Float,
    }
}

/// The function that the op applies, which is drawn if an attribute names it.
fn draw_function(g: &mut Generator, row: &NamedOp, state: &mut OpState) -> Option<Function> {
    let (function, name, family) = match row.payload {
        Computation::Apply(function) | Computation::Pool(function) => return Some(function),
        Computation::Cast | Computation::MultiplyAdd | Computation::Random => return None,
        Computation::CastAndApply(default) if g.chance(15) => return Some(default),
        Computation::CastAndApply(default) => {
            let alike = Vec::from_iter(Function::ALL.iter().copied().filter(|it| it.arity() == default.arity()));
            (g.pick(&alike), "fun", if default.arity() == 1 { "linalg.unary_fn" } else { "linalg.binary_fn" })
        }
        Computation::ApplyKind => (g.pick(Function::ALL), "kind", "linalg.elementwise_kind"),
    };
    state.attrs.push(NamedAttr { name, value: Attr::Enum(family, function.name()) });
    Some(function)
}

/// The maps of `linalg.elementwise`. An input may be transposed or broadcast.
fn elementwise_maps(g: &mut Generator, rank: usize, inputs: usize) -> Vec<AffineMap> {
    let mut input = |_| {
        let (order, is_whole) = (order(g, rank, 25), g.chance(75));
        projection(rank, &Vec::from_iter(order.into_iter().filter(|_| is_whole || g.chance(60))))
    };
    let mut maps = Vec::from_iter((0..inputs).map(&mut input));
    maps.push(projection(rank, &order(g, rank, 10)));
    maps
}

/// The maps of `linalg.contract`. A reduction indexes both inputs, and any other loop the output and some input.
fn contraction_maps(g: &mut Generator) -> Vec<AffineMap> {
    const REDUCTION: [bool; 3] = [true, true, false];
    const ROLES: [[bool; 3]; 4] = [[true, false, true], [false, true, true], [true; 3], REDUCTION];
    let mut roles = Vec::from_iter((0..g.pick(&[2, 2, 3, 1, 4, 0])).map(|_| g.pick(&ROLES)));
    roles.insert(g.below(roles.len() + 1), REDUCTION);
    let map = |operand: usize| {
        let loops = order(g, roles.len(), 50).into_iter().filter(|&level| roles[level][operand]);
        projection(roles.len(), &Vec::from_iter(loops))
    };
    (0..3).map(map).collect()
}

/// A divisor between 1 and 9.
fn divisor(g: &mut Generator, space: &Space, map: &AffineMap, element: Type) -> ValueId {
    let shape = space.shape(map);
    let divisor = g.argument_within(space.container.with(&shape, element), &shape, [Interval::new(1, 9); INPUTS], 1);
    if space.container == Container::MemRef {
        g.add_root(divisor, crate::builder::Storage::Argument);
        g.make_constant(divisor);
    }
    divisor
}

/// The element type of the output of an op that casts its inputs. No such cast can give poison.
fn widened(g: &mut Generator, element: Type, class: Class) -> Type {
    match element {
        _ if !g.chance(20) => element,
        _ if class == Class::Signless => g.pick(&[Type::I32, Type::I64]),
        Type::Int(_) => g.pick(&[Type::I32, Type::I64, Type::F32]),
        _ => g.pick(&[Type::F32, Type::F64]),
    }
}

/// Draws the op. With `is_transposed`, one input has its last two subscripts swapped.
pub(super) fn draw(g: &mut Generator, kind: LinalgNamed, is_transposed: bool) -> Option<Named> {
    let (row, mut state) = (kind.row(), OpState::new(kind));
    let function = draw_function(g, row, &mut state);
    let class = match function {
        _ if row.payload == Computation::Random => Class::Float,
        _ if row.is_quantized() => Class::Signless,
        _ => function.map_or(Class::Sized, class_of),
    };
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
    let mut maps = match kind {
        LinalgNamed::Elementwise => elementwise_maps(g, rank, function?.arity()),
        LinalgNamed::Contract => contraction_maps(g),
        _ => row.indexing_maps(&state.attrs, &ranks)?,
    };
    if is_transposed {
        transpose_input(g, &mut maps);
    }
    space.draw_loops(g, &maps);
    let (output_map, input_maps) = maps.split_last()?;
    let mut inputs = Vec::new();
    for (position, map) in input_maps.iter().enumerate() {
        let is_divisor = position == 1 && matches!(function, Some(Function::Div | Function::DivUnsigned));
        inputs.push(match function {
            _ if kind == LinalgNamed::Fill => g.source(Container::Scalar, Class::Exactly(element), 0..=0),
            _ if row.payload == Computation::Random => g.scalar(if position == 2 { Type::I32 } else { Type::F64 }),
            _ if row.is_quantized() && position >= 2 => g.scalar(Type::I32),
            Some(Function::Select) if position == 0 => space.input(g, map, Type::I1)?,
            _ if is_divisor && element.float_kind().is_none() => divisor(g, &space, map, element),
            _ => space.input(g, map, element)?,
        });
    }
    let casts = !matches!(row.payload, Computation::Apply(_) | Computation::ApplyKind) && kind != LinalgNamed::Fill;
    // MLIR 19 builds an invalid payload for this op if it has to cast.
    let casts = casts && (g.is_recent() || kind != LinalgNamed::BatchReduceMatmul);
    let result = match casts {
        true if row.is_quantized() && g.chance(70) => Type::I32,
        true => widened(g, element, class),
        false => element,
    };
    let is_reduced =
        Vec::from_iter((0..output_map.dims).map(|level| !output_map.results.contains(&AffineExpr::Dim(level))));
    let is_read = matches!(row.payload, Computation::MultiplyAdd | Computation::Pool(_));
    let output = space.output(g, output_map, result, is_read)?;
    let state = g.with_implied_payload(state.segments(&[&inputs, &[output]]))?;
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
    if has_own_maps || kind.row().operands.is_empty() {
        state.attrs.retain(|attr| attr.name != "indexing_maps");
        state = state.attr("indexing_maps", Attr::array(maps.into_iter().map(Attr::Map)));
    }
    finish(g, state, &[output])
}

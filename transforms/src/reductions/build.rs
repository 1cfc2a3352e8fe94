//! Builders for the `tensor`, `linalg` and `vector` ops that these lowerings emit.

use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::{Attr, Builder, DYNAMIC, Module, OpId, OpKind, OpState, RegionId, Type, ValueId};

use crate::loops::Values;

pub fn value_of(builder: &mut Builder, mixed: Mixed) -> ValueId {
    match mixed {
        Mixed::Static(literal) => builder.const_index(literal),
        Mixed::Dynamic(value) => value,
    }
}

/// Returns the size of one dimension of a ranked tensor or memref, emitting a `dim` op if it is dynamic.
pub fn size(builder: &mut Builder, shaped: ValueId, dimension: usize) -> Mixed {
    let ty = builder.type_of(shaped);
    match ty.shape().map_or(DYNAMIC, |shape| shape[dimension]) {
        DYNAMIC => {
            let kind = if ty.as_tensor().is_some() { OpKind::TensorDim } else { OpKind::MemRefDim };
            let dimension = builder.const_index(dimension as i64);
            Mixed::Dynamic(builder.value(OpState::new(kind).operands(&[shaped, dimension]).result(Type::Index)))
        }
        literal => Mixed::Static(literal),
    }
}

pub fn tensor_type(sizes: &[Mixed], element: Type) -> Type {
    Type::tensor(Mixed::split(sizes).0.as_int_array().unwrap_or(&[]), element)
}

pub fn empty(builder: &mut Builder, sizes: &[Mixed], element: Type) -> ValueId {
    builder
        .value(OpState::new(OpKind::TensorEmpty).operands(&Mixed::split(sizes).1).result(tensor_type(sizes, element)))
}

/// Builds a region with one block. `body` fills it from the block's arguments and returns the value that `terminator`
/// yields.
pub fn region(
    builder: &mut Builder,
    arguments: &[Type],
    terminator: OpKind,
    body: impl FnOnce(&mut Builder, &[ValueId]) -> ValueId,
) -> RegionId {
    let region = builder.region_with(arguments);
    let block = builder.blocks(region)[0];
    let (arguments, inside) = (Values::from_slice(builder.arguments(block)), &mut builder.at_end(block));
    let yielded = body(inside, &arguments);
    inside.simple(terminator, &[yielded]);
    region
}

/// Builds a linalg op on tensors with the payload `body`. `state` must have one input and one output as its operands.
pub fn linalg(
    builder: &mut Builder,
    state: OpState,
    body: impl FnOnce(&mut Builder, &[ValueId]) -> ValueId,
) -> ValueId {
    let [input, output] = [0, 1].map(|position| builder.type_of(state.operands[position]));
    let payload = region(builder, &[input.element(), output.element()], OpKind::LinalgYield, body);
    builder.value(state.region(payload).result(output))
}

pub fn extract(builder: &mut Builder, vector: ValueId, position: &[i64]) -> ValueId {
    let state =
        OpState::new(OpKind::VectorExtract).operands(&[vector]).attr("static_position", Attr::i64_array(position));
    builder.value(state.result(builder.type_of(vector).element()))
}

/// The `vector.mask` around `op`, if there is one.
pub fn masking(module: &Module, op: OpId) -> Option<OpId> {
    module.parent_op(op).filter(|&parent| module.kind(parent) == OpKind::VectorMask)
}

/// Returns every index into `shape`, in row-major order.
pub fn indices(shape: &[i64]) -> impl Iterator<Item = Vec<i64>> + '_ {
    (0..shape.iter().product()).map(move |mut number: i64| {
        let mut index = vec![0; shape.len()];
        for (digit, size) in index.iter_mut().zip(shape).rev() {
            (number, *digit) = (number / size, number % size);
        }
        index
    })
}

/// Returns the product of `sizes`, saturating on overflow.
pub fn count(sizes: impl IntoIterator<Item = i64>) -> i64 {
    sizes.into_iter().fold(1, i64::saturating_mul)
}

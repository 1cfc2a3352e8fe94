//! The types that a function has after lowering to the LLVM dialect, and the ops that convert to and from them.

use loopcheck_ir::dialect::arith::Cast;
use loopcheck_ir::dialect::llvm::LlvmValue;
use loopcheck_ir::{AggregateType, Attr, Builder, DYNAMIC, Layout, OpKind, OpState, Type, ValueId};

#[derive(Clone, Copy)]
pub(super) enum LlvmForm {
    /// One value of the corresponding LLVM type.
    Whole,
    /// The fields of a memref's descriptor, one by one.
    Fields,
    /// The pointer to a memref's first cell.
    BarePointer,
}

fn array(size: i64, element: Type) -> Type {
    AggregateType::Array(size, element).into()
}

/// The fields of a struct in which a function may return several results.
pub(super) fn packed_results(ty: Type) -> Option<Vec<Type>> {
    let AggregateType::Struct { fields, .. } = ty.as_aggregate()? else { return None };
    (fields.len() > 1).then(|| fields.clone())
}

fn pointer(memref: Type) -> Option<Type> {
    let space = memref.as_memref()?.space.as_ref().map_or(Some(0), Attr::as_int)?;
    space.try_into().ok().map(Type::Pointer)
}

fn descriptor(memref: Type) -> Option<Type> {
    Some(Type::descriptor(memref.rank(), memref.rank().map_or(Some(Type::POINTER), |_| pointer(memref))?))
}

/// The positions in a descriptor of the fields that a function takes.
fn field_positions(memref: Type) -> Vec<Vec<i64>> {
    let Some(rank) = memref.rank() else { return vec![vec![0], vec![1]] };
    let lists = [3, 4].into_iter().flat_map(|list| (0..rank as i64).map(move |dimension| vec![list, dimension]));
    (0..3).map(|field| vec![field]).chain(lists).collect()
}

/// The offset, the sizes and the strides of a memref, if all are static.
fn static_numbers(memref: Type) -> Option<Vec<i64>> {
    let shape = memref.shape().filter(|shape| !shape.contains(&DYNAMIC))?;
    let (offset, strides) = match &memref.as_memref()?.layout {
        Layout::Strided { strides, offset } => (*offset, strides.clone()),
        _ => {
            let stride = |at: usize| shape[at + 1..].iter().try_fold(1i64, |all, &size| all.checked_mul(size));
            (0, (0..shape.len()).map(stride).collect::<Option<_>>()?)
        }
    };
    Some([&[offset], shape, &strides].concat()).filter(|numbers| !numbers.contains(&DYNAMIC))
}

/// The LLVM type of anything but a memref.
fn value_type(ty: Type) -> Option<Type> {
    match ty {
        Type::Index | Type::Int(_) | Type::SignedInt(_) | Type::UnsignedInt(_) => ty.int_width().map(Type::Int),
        Type::Float(kind) if kind.width() <= 8 => Some(Type::Int(kind.width())),
        Type::Vector(vector) => {
            let (&last, outer) = vector.shape.split_last().unwrap_or((&1, &[]));
            let row = Type::vector(&[last], value_type(vector.element)?);
            Some(outer.iter().rev().fold(row, |inner, &size| array(size, inner)))
        }
        Type::Complex(part) => Some(Type::structure(&[value_type(*part)?; 2])),
        Type::MemRef(_) | Type::Tensor(_) | Type::Function(_) => None,
        _ => Some(ty),
    }
}

/// The types that stand for `ty` among the arguments of an `llvm.func`, or among its results.
pub(super) fn lowered(ty: Type, is_bare: bool, is_result: bool) -> Option<(LlvmForm, Vec<Type>)> {
    let Some(memref) = ty.as_memref() else { return Some((LlvmForm::Whole, vec![value_type(ty)?])) };
    // A pointer does not say whether an earlier pass has normalised such a layout, or packed such elements.
    if matches!(memref.layout, Layout::Other(_)) || ty.scalar().bit_width().is_some_and(|it| (2..8).contains(&it)) {
        return None;
    }
    Some(match ty.rank() {
        _ if is_bare => static_numbers(ty).and(Some((LlvmForm::BarePointer, vec![pointer(ty)?])))?,
        _ if is_result => (LlvmForm::Whole, vec![descriptor(ty)?]),
        None => (LlvmForm::Fields, vec![Type::I64, Type::POINTER]),
        Some(rank) => (LlvmForm::Fields, [vec![pointer(ty)?; 2], vec![Type::I64; 1 + 2 * rank]].concat()),
    })
}

fn cast(builder: &mut Builder, value: ValueId, to: Type) -> ValueId {
    // The integers that hold the bits of narrow floats.
    let as_bits = |ty: Type| match ty.element() {
        Type::Float(kind) if kind.width() <= 8 && ty.as_memref().is_none() => ty.with_element(Type::Int(kind.width())),
        _ => ty,
    };
    let from = builder.type_of(value);
    let steps = [
        (Cast::Bitcast.into(), as_bits(from)),
        (OpKind::UnrealizedConversionCast, as_bits(to)),
        (Cast::Bitcast.into(), to),
    ];
    steps.into_iter().fold(
        value,
        |value, (kind, to)| if builder.type_of(value) == to { value } else { builder.cast(kind, value, to) },
    )
}

fn extract(builder: &mut Builder, from: ValueId, position: &[i64], ty: Type) -> ValueId {
    builder.value(
        OpState::new(LlvmValue::ExtractValue).operands(&[from]).attr("position", Attr::i64_array(position)).result(ty),
    )
}

pub(super) fn pass(builder: &mut Builder, form: LlvmForm, value: ValueId, types: &[Type]) -> Vec<ValueId> {
    let ty = builder.type_of(value);
    let positions = match form {
        LlvmForm::Whole => return vec![cast(builder, value, types[0])],
        LlvmForm::Fields => field_positions(ty),
        LlvmForm::BarePointer => vec![vec![1]],
    };
    let descriptor = cast(builder, value, descriptor(ty).expect("the plan has checked the type"));
    positions.iter().zip(types).map(|(position, &ty)| extract(builder, descriptor, position, ty)).collect()
}

pub(super) fn receive(builder: &mut Builder, form: LlvmForm, value: ValueId, ty: Type) -> ValueId {
    let LlvmForm::BarePointer = form else { return cast(builder, value, ty) };
    let (numbers, whole) = static_numbers(ty).zip(descriptor(ty)).expect("the plan has checked the type");
    let mut fields = vec![value; 2];
    fields.extend(numbers.into_iter().map(|number| builder.const_int(number, Type::I64)));
    let mut descriptor = builder.value(OpState::new(OpKind::LlvmPoison).result(whole));
    for (position, field) in field_positions(ty).iter().zip(fields) {
        let state = OpState::new(LlvmValue::InsertValue).operands(&[descriptor, field]);
        descriptor = builder.value(state.attr("position", Attr::i64_array(position)).result(whole));
    }
    cast(builder, descriptor, ty)
}

/// Calls a function that has `results`, and gives values of the types `unpacked`.
pub(super) fn call(
    builder: &mut Builder,
    callee: &str,
    arguments: &[ValueId],
    results: &[Type],
    unpacked: &[Type],
) -> Vec<ValueId> {
    let state = OpState::new(OpKind::LlvmCall).segments(&[arguments, &[]]).attr("callee", Attr::symbol(callee));
    let call = builder.build(state.attr("op_bundle_sizes", Attr::IntArray(32, [].into())).results(results));
    let given = builder.results(call).to_vec();
    if unpacked.len() < 2 {
        return given;
    }
    (0..).zip(unpacked).map(|(field, &ty)| extract(builder, given[0], &[field], ty)).collect()
}

//! Rules for the matrix products, convolutions, pools and Fourier transforms of `tosa`.

use loopcheck_ir::dialect::tosa::{Tosa, quantization_info};
use loopcheck_ir::{Attr, FloatKind, Type, ValueId};

use super::operands::*;
use crate::builder::{Container, Generator};
use crate::range::{Interval, Size, fixed_shape};
use crate::rules::shared::offer_results;

/// The types that these ops have in TOSA. No sum of the products of a tensor of `i8` here can overflow.
const FACTORS: Elements = |ty| matches!(ty, Type::I8 | Type::Float(FloatKind::F16 | FloatKind::BF16 | FloatKind::F32));

/// The type in which elements are added.
fn accumulator(g: &mut Generator, element: Type) -> Type {
    match element {
        Type::I8 => Type::I32,
        Type::Float(FloatKind::F16) if g.chance(50) => element,
        _ => Type::F32,
    }
}

fn sum_type(element: Type) -> Type {
    if element == Type::I8 { Type::I32 } else { element }
}

fn bias(g: &mut Generator, size: Size, element: Type) -> ValueId {
    match element {
        Type::I8 => fresh_within(g, &[size], Type::I32, Interval::new(-1 << 29, 1 << 29)),
        _ => operand(g, &[size], element),
    }
}

pub(super) fn matrix_product(g: &mut Generator, member: Tosa) -> Option<ValueId> {
    let rank = if member == Tosa::MatMul { 3 } else { (!g.is_recent()).then_some(2)? };
    let (input, shape) = source(g, FACTORS, rank..=rank);
    let (element, columns) = (element_of(g, input), g.draw_size(1));
    if member == Tosa::MatMul {
        let operands = [
            input,
            operand(g, &[shape[0], shape[2], columns], element),
            zero_point(g, element),
            zero_point(g, element),
        ];
        let result = accumulator(g, element);
        return Some(build(g, op(member, &operands), &[shape[0], shape[1], columns], result));
    }
    let mut state = op(member, &[input, operand(g, &[columns, shape[1]], element), bias(g, columns, element)]);
    if element == Type::I8 {
        let points = ["input_zp", "weight_zp"].map(|name| (name, g.draw_scalar(element).signed()));
        state = state.attr("quantization_info", quantization_info("conv", &points));
    }
    Some(build(g, state, &[shape[0], columns], sum_type(element)))
}

/// The attributes of a window, as lists over the spatial dimensions.
#[derive(Default)]
struct Window {
    kernel: Vec<i64>,
    pad: Vec<i64>,
    stride: Vec<i64>,
    dilation: Vec<i64>,
}

impl Window {
    /// Draws a window whose last position ends with the padded input. `sizes` become those of the result.
    fn draw(g: &mut Generator, sizes: &mut [Size], member: Tosa) -> Self {
        let is_pool = matches!(member, Tosa::AvgPool2d | Tosa::MaxPool2d);
        let (mut window, is_pointwise) = (Self::default(), g.wants(|odds| odds.unit_dimension));
        for size in sizes {
            let taps = if is_pointwise { 1 } else { g.between(1, size.smallest().min(2) + 1) };
            let stride = if is_pointwise && g.chance(70) { 1 } else { g.pick(&[1, 1, 2, 3]) };
            let dilation = if is_pool { 1 } else { g.pick(&[1, 1, 2]) };
            let [before, after] = [(); 2].map(|()| g.pick(&[0, 0, 1, 2]).min(if is_pool { taps - 1 } else { 2 }));
            window.kernel.push(taps);
            if member == Tosa::TransposeConv2d {
                let before = if size.smallest() > 1 && g.chance(20) { 1 - taps } else { before };
                size.values = size.values.map(|size| (size - 1) * stride + before + after + taps);
                window.pad.extend([before, after]);
                window.stride.push(stride);
                continue;
            }
            let reach = (taps - 1) * dilation + 1;
            let after = after.max(reach - size.smallest() - before);
            let rooms = size.values.map(|size| size + before + after - reach);
            let stride = (1..=stride).rfind(|stride| rooms.iter().all(|room| room % stride == 0)).unwrap_or(1);
            size.values = rooms.map(|room| room / stride + 1);
            window.pad.extend([before, after]);
            window.stride.push(stride);
            window.dilation.push(dilation);
        }
        window
    }
}

pub(super) fn pool(g: &mut Generator, member: Tosa) -> Option<ValueId> {
    let (input, mut shape) = source(g, FACTORS, 4..=4);
    let (element, window) = (element_of(g, input), Window::draw(g, &mut shape[1..3], member));
    let mut state = op(member, &[input]).attr("kernel", Attr::i64_array(&window.kernel));
    state = state.attr("pad", Attr::i64_array(&window.pad)).attr("stride", Attr::i64_array(&window.stride));
    state = match member {
        Tosa::MaxPool2d => state.attr("nan_mode", nan_mode(draws_ignore(g, input))),
        _ => state
            .operands(&[zero_point(g, element), zero_point(g, element)])
            .attr("acc_type", Attr::Type(accumulator(g, element))),
    };
    Some(build(g, state, &shape, element))
}

pub(super) fn convolution(g: &mut Generator, member: Tosa) -> Option<ValueId> {
    let last = if member == Tosa::Conv3d { 4 } else { 3 };
    let (input, mut shape) = source(g, FACTORS, last + 1..=last + 1);
    let (element, window) = (element_of(g, input), Window::draw(g, &mut shape[1..last], member));
    let (mut weights, channels, count) = (fixed_shape(&window.kernel), shape[last], Size::fixed(g.pick(&[1, 2, 3])));
    weights.push(channels);
    if member == Tosa::DepthwiseConv2d {
        weights.push(count);
        shape[last] = channels.zip(count, |channels, count| channels * count);
    } else {
        weights.insert(0, count);
        shape[last] = count;
    }
    let biases = if g.chance(15) { Size::ONE } else { shape[last] };
    let mut state = op(member, &[input, operand(g, &weights, element), bias(g, biases, element)]);
    state = state
        .operands(&[zero_point(g, element), zero_point(g, element)])
        .attr("stride", Attr::i64_array(&window.stride));
    state = match member {
        Tosa::TransposeConv2d => state.attr("out_pad", Attr::i64_array(&window.pad)),
        _ => state.attr("pad", Attr::i64_array(&window.pad)).attr("dilation", Attr::i64_array(&window.dilation)),
    };
    state = state.attr("acc_type", Attr::Type(accumulator(g, element)));
    Some(build(g, state, &shape, sum_type(element)))
}

pub(super) fn fourier_transform(g: &mut Generator, member: Tosa) -> Option<()> {
    let mut shape = fixed_shape(&[g.pick(&[1, 2]), g.pick(&[2, 1, 4]), g.pick(&[2, 1, 4])]);
    let mut state = op(member, &[operand(g, &shape, Type::F32)]);
    match member {
        Tosa::Fft2d => {
            state = state.operands(&[operand(g, &shape, Type::F32)]).attr("inverse", Attr::bool(g.chance(50)))
        }
        _ => shape[2] = Size::fixed(shape[2].largest() / 2 + 1),
    }
    offer_results(g, state.results(&[Container::Tensor.with(&shape, Type::F32); 2]))
}

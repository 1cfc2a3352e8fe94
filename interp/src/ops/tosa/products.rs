//! Runs the `tosa` ops whose elements are dot products: matrix products and convolutions.

use loopcheck_ir::Attr;
use loopcheck_ir::dialect::tosa::zero_point;

use super::accuracy::has_non_finite;
use super::layout::insert;
use super::operands::{TosaOp, size, sizes};
use super::windows::{Sliding, Tapped};
use crate::Scalar;
use crate::fault::{Fallible, require, unsupported};
use crate::memory::Memory;
use crate::scalar::{ScalarOp, ScalarType};
use crate::shape::{Dims, Elements, Window, for_each_index, require_shape, row_major_strides};

impl<M: Memory> TosaOp<'_, '_, M> {
    /// The type in which the op adds.
    pub fn accumulator(&mut self) -> Fallible<ScalarType> {
        let num = self.attr("acc_type").and_then(Attr::as_type).map_or(Ok(self.result_num()), ScalarType::within)?;
        // The result may then be rounded once or after any step.
        if matches!(num, ScalarType::Float(_)) && num != self.result_num() {
            self.note_error_bound();
        }
        Ok(num)
    }

    /// An operand in the type of the accumulator, less its zero point.
    pub fn centred(&mut self, position: usize, zero_point: i64) -> Fallible<Elements> {
        let num = self.accumulator()?;
        let converted = self.convert(&self.tensor(position), num)?;
        if zero_point == 0 {
            return Ok(converted);
        }
        let offset = self.splat_like(&converted, num.with_bits(zero_point as u64))?;
        self.subtract(&converted, &offset)
    }

    /// The first two operands as [`Self::centred`] gives them. Their zero points are the last two operands.
    fn factors(&mut self) -> Fallible<[Elements; 2]> {
        let first = self.operands().len() - 2;
        let (lhs, rhs) = (self.zero_point(first, self.num(0))?, self.zero_point(first + 1, self.num(1))?);
        Ok([self.centred(0, lhs)?, self.centred(1, rhs)?])
    }

    fn dot_products(&mut self, shape: &[i64], taps: &[i64], lhs: &Tapped, rhs: &Tapped) -> Fallible<Elements> {
        let num = lhs.tensor.data.num();
        // The error bound is then infinite. So an implementation may add products with zeros of its own, and get NaN.
        if self.machine.options.exact_floats && (has_non_finite(&lhs.tensor) || has_non_finite(&rhs.tensor)) {
            self.note_error_bound();
        }
        let mut sums = self.machine.filled(shape, num, Scalar::default())?;
        for_each_index(taps, |tap| {
            let (lhs, rhs) = (self.at_tap(lhs, shape, tap)?, self.at_tap(rhs, shape, tap)?);
            let products = self.apply(ScalarOp::multiplier(num), &[&lhs, &rhs])?;
            self.add(&sums, &products).map(|next| sums = next)
        })?;
        Ok(sums)
    }

    /// Adds the third operand along the last dimension, and converts to the type of the result.
    fn with_bias(&mut self, sums: &Elements) -> Fallible<Elements> {
        let bias = self.convert(&self.tensor(2), sums.data.num())?;
        if bias.shape[..] != [1] {
            require_shape(&bias.shape, &sums.shape[sums.shape.len() - 1..])?;
        }
        let bias = self.broadcast(bias.into(), &sums.shape)?;
        let total = self.add(sums, &bias)?;
        self.convert(&total, self.result_num())
    }

    pub fn matmul(&mut self) -> Fallible<Elements> {
        let [a, b] = self.factors()?;
        let ([batches, rows, depth], [_, _, columns]) = (sizes(&a)?, sizes(&b)?);
        require_shape(&b.shape, &[batches, depth, columns])?;
        let (a, b) =
            (Tapped::new(a, &[rows * depth, depth, 0], &[1]), Tapped::new(b, &[depth * columns, 0, 1], &[columns]));
        self.dot_products(&[batches, rows, columns], &[depth], &a, &b)
    }

    /// Only MLIR 19 has this op, so its zero points are in an attribute.
    pub fn fully_connected(&mut self) -> Fallible<Elements> {
        let info = self.attr("quantization_info");
        let mut factor = |position, name| {
            let point = info.map_or(Some(0), |info| zero_point(info, name));
            let point = point.ok_or_else(|| unsupported("this quantization_info"))?;
            require(
                point == 0 || self.num(position) == ScalarType::Int(8),
                "only i8 may have a zero point other than 0",
            )?;
            self.centred(position, point)
        };
        let (input, weights) = (factor(0, "input_zp")?, factor(1, "weight_zp")?);
        let ([rows, depth], [columns, _]) = (sizes(&input)?, sizes(&weights)?);
        require_shape(&weights.shape, &[columns, depth])?;
        let (input, weights) = (Tapped::new(input, &[depth, 0], &[1]), Tapped::new(weights, &[0, depth], &[1]));
        let sums = self.dot_products(&[rows, columns], &[depth], &input, &weights)?;
        self.with_bias(&sums)
    }

    fn sliding_windows(&mut self, input: &Elements, kernel: &[i64]) -> Fallible<(Tapped, Dims)> {
        let sliding =
            Sliding { kernel, pad: self.ints("pad"), stride: self.ints("stride"), dilation: self.ints("dilation") };
        self.windows(input, &sliding, Scalar::default())
    }

    /// `weights` has the output channel first. Its other dimensions are the taps, of which the last is the input channel.
    fn convolve(&mut self, (mut windows, mut shape): (Tapped, Dims), weights: &Tapped) -> Fallible<Elements> {
        let (last, taps) = (shape.len() - 1, &weights.tensor.shape[1..]);
        require(taps.last() == shape.last(), "the input and the weights differ in their number of channels")?;
        (shape[last], windows.result_strides[last]) = (weights.tensor.shape[0], 0);
        windows.tap_strides.push(1);
        let sums = self.dot_products(&shape, taps, &windows, weights)?;
        self.with_bias(&sums)
    }

    pub fn convolution(&mut self, dimensions: usize) -> Fallible<Elements> {
        let [input, weights] = self.factors()?;
        require(weights.shape.len() == dimensions + 2, "an operand has the wrong rank")?;
        let windows = self.sliding_windows(&input, &weights.shape[1..=dimensions])?;
        let (strides, mut by_channel) = (row_major_strides(&weights.shape), Dims::from_elem(0, dimensions + 1));
        by_channel.push(strides[0]);
        self.convolve(windows, &Tapped::new(weights, &by_channel, &strides[1..]))
    }

    pub fn depthwise_convolution(&mut self) -> Fallible<Elements> {
        let [input, weights] = self.factors()?;
        let [height, width, channels, multiplier] = sizes(&weights)?;
        let (mut windows, mut shape) = self.sliding_windows(&input, &[height, width])?;
        require(shape[3] == channels, "the input and the weights differ in their number of channels")?;
        // Each input channel gives several output channels, which have a dimension of their own until the end.
        shape.push(multiplier);
        windows.result_strides.push(0);
        let strides = row_major_strides(&weights.shape);
        let weights = Tapped::new(weights, &[0, 0, 0, multiplier, 1], &strides[..2]);
        let mut sums = self.dot_products(&shape, &[height, width], &windows, &weights)?;
        sums.shape = [shape[0], shape[1], shape[2], channels * multiplier].into();
        self.with_bias(&sums)
    }

    /// Spreads the input out by the stride, and slides the window over that with its taps reversed.
    pub fn transposed_convolution(&mut self) -> Fallible<Elements> {
        let ([input, weights], pad, stride) = (self.factors()?, self.ints("out_pad"), self.ints("stride"));
        let (mut shape, [_, height, width, _]) = (sizes::<4>(&input)?, sizes(&weights)?);
        let mut window = Window::contiguous(&[0; 4], &shape);
        for (axis, taps) in [height, width].into_iter().enumerate() {
            let [before, after] = [0, 1].map(|side| i128::from(pad[2 * axis + side]) + i128::from(taps - 1));
            require(before >= 0 && after >= 0, "the padding removes a whole kernel or more")?;
            shape[axis + 1] = size(before + i128::from(shape[axis + 1] - 1) * i128::from(stride[axis]) + 1 + after)?;
            (window.offsets[axis + 1], window.strides[axis + 1]) = (before as i64, stride[axis]);
        }
        let mut spread = self.machine.filled(&shape, input.data.num(), Scalar::default())?;
        insert(&mut spread, &window, &input)?;
        let sliding = Sliding { kernel: &[height, width], pad: &[0; 4], stride: &[1; 2], dilation: &[1; 2] };
        let (mut windows, shape) = self.windows(&spread, &sliding, Scalar::default())?;
        windows.first = (height - 1) * windows.tap_strides[0] + (width - 1) * windows.tap_strides[1];
        windows.tap_strides.iter_mut().for_each(|stride| *stride = -*stride);
        let strides = row_major_strides(&weights.shape);
        self.convolve((windows, shape), &Tapped::new(weights, &[0, 0, 0, strides[0]], &strides[1..]))
    }
}

//! The windows that convolutions and pools slide over their input.
//!
//! A *tap* is one position in the window, or in any other dimensions that an op reduces. These ops take one tap at a time
//! for all elements of the result, so each step is an op on whole tensors and each element gets its terms in order.

use super::operands::{TosaOp, size};
use crate::Scalar;
use crate::fault::{Fallible, require};
use crate::memory::Memory;
use crate::shape::{Dims, Elements, row_major_strides};

/// A tensor whose position is a linear function of an index of the result and of a tap.
pub(super) struct Tapped {
    pub tensor: Elements,
    pub first: i64,
    pub result_strides: Dims,
    pub tap_strides: Dims,
}

impl Tapped {
    pub fn new(tensor: Elements, result_strides: &[i64], tap_strides: &[i64]) -> Self {
        Self { tensor, first: 0, result_strides: result_strides.into(), tap_strides: tap_strides.into() }
    }
}

/// The attributes of a window. `pad` has two entries for each spatial dimension, and the others have one.
pub(super) struct Sliding<'a> {
    pub kernel: &'a [i64],
    pub pad: &'a [i64],
    pub stride: &'a [i64],
    pub dilation: &'a [i64],
}

impl<M: Memory> TosaOp<'_, '_, M> {
    /// The element of `source` for each index of `shape`, at one tap.
    pub fn at_tap(&mut self, source: &Tapped, shape: &[i64], tap: &[i64]) -> Fallible<Elements> {
        self.machine.charge(1)?;
        let offset: i64 = tap.iter().zip(&source.tap_strides).map(|(step, stride)| step * stride).sum();
        self.strided(&source.tensor, source.first + offset, shape, &source.result_strides)
    }

    /// Pads an input whose dimensions are the batch, the spatial ones and the channel. Returns it with one tap for each
    /// position in the window, and the shape that has one element for each window and channel.
    pub fn windows(&mut self, input: &Elements, sliding: &Sliding, fill: Scalar) -> Fallible<(Tapped, Dims)> {
        require(input.shape.len() == sliding.kernel.len() + 2, "an operand has the wrong rank")?;
        let padded = self.padded(input, &[&[0, 0], sliding.pad, &[0, 0]].concat(), fill)?;
        let (mut shape, strides) = (padded.shape.clone(), row_major_strides(&padded.shape));
        let mut windows = Tapped::new(padded, &strides, &[]);
        for (axis, &taps) in sliding.kernel.iter().enumerate() {
            let (extent, stride, dilation) = (shape[axis + 1], sliding.stride[axis], sliding.dilation[axis]);
            let room = size(i128::from(extent) - i128::from(taps - 1) * i128::from(dilation))? - 1;
            require(room % stride == 0, "the last window does not end where the padded input does")?;
            shape[axis + 1] = room / stride + 1;
            // A step beyond the extent is never taken, and must not overflow.
            windows.result_strides[axis + 1] *= stride.min(extent);
            windows.tap_strides.push(strides[axis + 1] * dilation.min(extent));
        }
        Ok((windows, shape))
    }
}

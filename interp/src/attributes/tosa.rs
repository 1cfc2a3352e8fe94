//! The attributes of the `tosa` dialect, and what the interpreter does about them.

use super::Treatment::{Meaningless, Read};
use super::table::Row;

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    ("tosa.reduce_all reduce_any reduce_max reduce_min reduce_product reduce_sum argmax concat dim reverse", "axis", Read),
    ("tosa.reduce_max reduce_min argmax clamp max_pool2d maximum minimum", "nan_mode", Read),
    ("tosa.arithmetic_right_shift", "round", Read),
    ("tosa.clamp", "min_val max_val", Read),
    ("tosa.rescale", "scale32 per_channel input_unsigned output_unsigned", Read),
    ("tosa.rescale apply_scale", "rounding_mode", Read),
    ("tosa.const const_shape", "values", Read),
    ("tosa.transpose", "perms", Read),
    ("tosa.resize", "mode", Read),
    ("tosa.fully_connected", "quantization_info", Read),
    ("tosa.conv2d conv3d depthwise_conv2d", "pad stride dilation acc_type", Read),
    ("tosa.transpose_conv2d", "out_pad stride acc_type", Read),
    ("tosa.avg_pool2d max_pool2d", "kernel pad stride", Read),
    ("tosa.avg_pool2d", "acc_type", Read),
    ("tosa.fft2d", "inverse", Read),
    ("tosa.conv2d conv3d depthwise_conv2d transpose_conv2d fft2d rfft2d", "local_bound",
        Meaningless("It chooses between two error bounds, and the plain sum lies within both.")),
];

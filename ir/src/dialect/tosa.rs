//! The ops of the `tosa` dialect, its shape type, and its constants.

use crate::{Attr, Builder, DenseElements, Module, OpKind, OpState, Release, Type, ValueId};

named_enum! {
    /// An op that reduces a tensor along the dimension in its `axis` attribute.
    TosaReduce {
        Sum "tosa.reduce_sum",
        Product "tosa.reduce_product",
        Min "tosa.reduce_min",
        Max "tosa.reduce_max",
        All "tosa.reduce_all",
        Any "tosa.reduce_any",
    }
}

named_enum! {
    /// Any other op on tensors or shapes.
    Tosa {
        Abs "tosa.abs",
        Add "tosa.add",
        ApplyScale "tosa.apply_scale",
        ArgMax "tosa.argmax",
        ArithmeticRightShift "tosa.arithmetic_right_shift",
        AvgPool2d "tosa.avg_pool2d",
        BitwiseAnd "tosa.bitwise_and",
        BitwiseNot "tosa.bitwise_not",
        BitwiseOr "tosa.bitwise_or",
        BitwiseXor "tosa.bitwise_xor",
        Cast "tosa.cast",
        Ceil "tosa.ceil",
        Clamp "tosa.clamp",
        Clz "tosa.clz",
        Concat "tosa.concat",
        Const "tosa.const",
        Conv2d "tosa.conv2d",
        Conv3d "tosa.conv3d",
        Cos "tosa.cos",
        DepthwiseConv2d "tosa.depthwise_conv2d",
        Equal "tosa.equal",
        Erf "tosa.erf",
        Exp "tosa.exp",
        Fft2d "tosa.fft2d",
        Floor "tosa.floor",
        FullyConnected "tosa.fully_connected",
        Gather "tosa.gather",
        Greater "tosa.greater",
        GreaterEqual "tosa.greater_equal",
        Identity "tosa.identity",
        IntDiv "tosa.intdiv",
        Log "tosa.log",
        LogicalAnd "tosa.logical_and",
        LogicalLeftShift "tosa.logical_left_shift",
        LogicalNot "tosa.logical_not",
        LogicalOr "tosa.logical_or",
        LogicalRightShift "tosa.logical_right_shift",
        LogicalXor "tosa.logical_xor",
        MatMul "tosa.matmul",
        MaxPool2d "tosa.max_pool2d",
        Maximum "tosa.maximum",
        Minimum "tosa.minimum",
        Mul "tosa.mul",
        Negate "tosa.negate",
        Pad "tosa.pad",
        Pow "tosa.pow",
        Reciprocal "tosa.reciprocal",
        Rescale "tosa.rescale",
        Reshape "tosa.reshape",
        Resize "tosa.resize",
        Reverse "tosa.reverse",
        Rfft2d "tosa.rfft2d",
        Rsqrt "tosa.rsqrt",
        Scatter "tosa.scatter",
        Select "tosa.select",
        Sigmoid "tosa.sigmoid",
        Sin "tosa.sin",
        Slice "tosa.slice",
        Sub "tosa.sub",
        Table "tosa.table",
        Tanh "tosa.tanh",
        Tile "tosa.tile",
        Transpose "tosa.transpose",
        TransposeConv2d "tosa.transpose_conv2d",
        AddShape "tosa.add_shape",
        ConcatShape "tosa.concat_shape",
        ConstShape "tosa.const_shape",
        Dim "tosa.dim",
        DivCeilShape "tosa.div_ceil_shape",
        DivFloorShape "tosa.div_floor_shape",
        Exp2Shape "tosa.exp2_shape",
        Log2CeilShape "tosa.log2_ceil_shape",
        Log2FloorShape "tosa.log2_floor_shape",
        MaxShape "tosa.max_shape",
        MinShape "tosa.min_shape",
        ModShape "tosa.mod_shape",
        MulShape "tosa.mul_shape",
        SliceShape "tosa.slice_shape",
        SubShape "tosa.sub_shape",
    }
}

/// The type `!tosa.shape<length>`.
pub fn shape_type(length: usize) -> Type {
    Type::opaque(&format!("!tosa.shape<{length}>"))
}

/// The number of entries, if `ty` is a `!tosa.shape`.
pub fn shape_length(ty: Type) -> Option<usize> {
    let Type::Opaque(text) = ty else { return None };
    text.strip_prefix("!tosa.shape<")?.strip_suffix('>')?.trim().parse().ok()
}

/// The name of the op that stands for `kind` in the text of `release`.
pub fn name_in(release: Release, kind: OpKind) -> &'static str {
    match (release, kind) {
        (Release::V19, OpKind::TosaReduce(TosaReduce::Product)) => "tosa.reduce_prod",
        (Release::V19, OpKind::Tosa(Tosa::IntDiv)) => "tosa.int_div",
        // A constant shape is printed as an attribute or a constant tensor.
        (Release::V19, OpKind::Tosa(Tosa::ConstShape)) => "tosa.const",
        _ => kind.name(),
    }
}

/// The zero point `name` in a `quantization_info` of MLIR 19, such as `#tosa.conv_quant<input_zp = 1, weight_zp = 0>`.
pub fn zero_point(quantization: &Attr, name: &str) -> Option<i64> {
    let Attr::Opaque(text) = quantization else { return None };
    let mut fields = text.split_once('<')?.1.strip_suffix('>')?.split(',').filter_map(|field| field.split_once('='));
    fields.find(|field| field.0.trim() == name)?.1.trim().parse().ok()
}

/// The attribute that [`zero_point`] reads. `kind` is a word such as `conv`.
pub fn quantization_info(kind: &str, zero_points: &[(&str, i64)]) -> Attr {
    let fields: Vec<_> = zero_points.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    Attr::Opaque(format!("#tosa.{kind}_quant<{}>", fields.join(", ")).into())
}

/// The elements of `value`, if it is a constant tensor or shape.
pub fn constant_elements(module: &Module, value: ValueId) -> Option<&DenseElements> {
    let op = module.defining_op(value)?;
    match module.kind(op) {
        OpKind::Tosa(Tosa::Const | Tosa::ConstShape) => module.attr(op, "values")?.as_dense(),
        _ => module.constant_attr(value)?.as_dense(),
    }
}

impl Builder<'_> {
    /// `bits` holds the elements in row-major order, or one for all of them.
    pub fn tosa_const(&mut self, ty: Type, bits: Vec<u64>) -> ValueId {
        self.value(OpState::new(Tosa::Const).attr("values", Attr::dense(ty, bits)).result(ty))
    }

    pub fn tosa_const_shape(&mut self, entries: &[i64]) -> ValueId {
        let ty = Type::tensor(&[entries.len() as i64], Type::Index);
        let values = Attr::dense(ty, entries.iter().map(|&entry| entry as u64).collect());
        self.value(OpState::new(Tosa::ConstShape).attr("values", values).result(shape_type(entries.len())))
    }
}

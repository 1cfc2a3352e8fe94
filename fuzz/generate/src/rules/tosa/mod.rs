//! Rules for the `tosa` dialect.
//!
//! Upstream calls these ops pure, so a pass may run one where the source does not. They are therefore defined on every
//! input, and not only on those that reach them.

mod control;
mod elementwise;
mod layout;
mod operands;
mod products;
mod quantized;
mod reductions;
mod shapes;

use loopcheck_ir::OpKind;
use loopcheck_ir::dialect::tosa::Tosa;

use crate::builder::Generator;

pub(super) fn rule(g: &mut Generator, kind: OpKind) -> Option<()> {
    use Tosa::*;
    if kind == OpKind::Tosa(ApplyScale) {
        return quantized::apply_scale(g).and_then(|result| g.offer(result));
    }
    (g.has_tensors() && !g.scope.has_only_scalars).then_some(())?;
    let member = match kind {
        OpKind::Tosa(member) => member,
        OpKind::TosaReduce(reduction) => return reductions::reduce(g, reduction).and_then(|result| g.offer(result)),
        OpKind::TosaWhileLoop => return control::while_loop(g),
        _ => return control::cond_if(g),
    };
    let result = match member {
        Abs | Add | ArithmeticRightShift | BitwiseAnd | BitwiseNot | BitwiseOr | BitwiseXor | Cast | Ceil | Clamp
        | Clz | Cos | Equal | Erf | Exp | Floor | Greater | GreaterEqual | Identity | IntDiv | Log | LogicalAnd
        | LogicalLeftShift | LogicalNot | LogicalOr | LogicalRightShift | LogicalXor | Maximum | Minimum | Mul
        | Negate | Pow | Reciprocal | Rsqrt | Select | Sigmoid | Sin | Sub | Tanh => elementwise::any(g, member),
        Table => quantized::table(g),
        Rescale => quantized::rescale(g),
        ApplyScale => None,
        Const => operands::any_constant(g),
        Concat => layout::concat(g),
        Pad => layout::pad(g),
        Reshape | ConstShape => layout::reshape(g),
        Reverse => layout::reverse(g),
        Slice => layout::slice(g),
        Tile => layout::tile(g),
        Transpose => layout::transpose(g),
        Gather => layout::gather(g),
        Scatter => layout::scatter(g),
        Resize => layout::resize(g),
        ArgMax => reductions::argmax(g),
        AvgPool2d | MaxPool2d => products::pool(g, member),
        MatMul | FullyConnected => products::matrix_product(g, member),
        Conv2d | Conv3d | DepthwiseConv2d | TransposeConv2d => products::convolution(g, member),
        Fft2d | Rfft2d => return products::fourier_transform(g, member),
        AddShape | ConcatShape | Dim | DivCeilShape | DivFloorShape | Exp2Shape | Log2CeilShape | Log2FloorShape
        | MaxShape | MinShape | ModShape | MulShape | SliceShape | SubShape => shapes::computed_multiples(g, member),
    }?;
    g.offer(result)
}

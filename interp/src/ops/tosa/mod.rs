//! Runs the `tosa` ops, by version 1.0 of the TOSA specification.
//!
//! Where the specification has a requirement or an error condition that the verifier cannot decide, breaking it is UB.
//! An element that is poison breaks none, and gives poison.

mod accuracy;
mod cast;
mod control;
mod elementwise;
mod fft;
mod layout;
mod operands;
mod pools;
mod products;
mod quantized;
mod reduce;
mod resize;
mod shapes;
mod windows;

use loopcheck_ir::dialect::tosa::{Tosa, TosaReduce};
use loopcheck_ir::{OpId, Type};

use self::operands::TosaOp;
use crate::fault::Fallible;
use crate::machine::Machine;
use crate::memory::Memory;

/// Whether the op only moves elements, so that their bits stay as they are.
fn only_moves(member: Tosa) -> bool {
    use Tosa::*;
    matches!(
        member,
        Concat
            | Const
            | Dim
            | Gather
            | Identity
            | Pad
            | Reshape
            | Reverse
            | Scatter
            | Select
            | Slice
            | Tile
            | Transpose
    )
}

/// TOSA has no unsigned types. These are the ops on which upstream gives them a meaning, or which need none.
fn takes_unsigned(member: Tosa) -> bool {
    use Tosa::*;
    only_moves(member)
        || matches!(member, BitwiseAnd | BitwiseNot | BitwiseOr | BitwiseXor | Cast | Clamp | Equal | Rescale)
}

impl<M: Memory> Machine<'_, M> {
    pub(super) fn tosa_reduce(&mut self, op: OpId, reduction: TosaReduce) -> Fallible {
        let mut op = TosaOp::new(self, op)?;
        let result = op.reduce(reduction)?;
        op.set_computed(0, result)
    }

    pub(super) fn tosa(&mut self, op: OpId, member: Tosa) -> Fallible {
        use Tosa::*;
        let module = self.module;
        let mut types = module.operands(op).iter().chain(module.results(op)).map(|&value| module.type_of(value));
        let mut op = TosaOp::new(self, op)?;
        if !takes_unsigned(member) && types.any(|ty| matches!(ty.element(), Type::UnsignedInt(_))) {
            return Err(op.unsupported_types());
        }
        let result = match member {
            Abs | BitwiseNot | Ceil | Clz | Cos | Erf | Exp | Floor | Log | LogicalNot | Reciprocal | Rsqrt
            | Sigmoid | Sin | Tanh => op.unary(member)?,
            Add | ArithmeticRightShift | BitwiseAnd | BitwiseOr | BitwiseXor | Equal | Greater | GreaterEqual
            | IntDiv | LogicalAnd | LogicalLeftShift | LogicalOr | LogicalRightShift | LogicalXor | Maximum
            | Minimum | Pow | Sub => op.binary(member)?,
            Select => op.select()?,
            Clamp => op.clamp()?,
            Cast => op.cast()?,
            Mul => op.mul()?,
            Negate => op.negate()?,
            Table => op.table()?,
            Rescale => op.rescale()?,
            ApplyScale => op.apply_scale()?,

            Const => op.constant()?,
            Identity => op.identity()?,
            Concat => op.concat()?,
            Pad => op.pad()?,
            Reshape => op.reshape()?,
            Reverse => op.reverse()?,
            Slice => op.slice()?,
            Tile => op.tile()?,
            Transpose => op.transpose()?,
            Gather => op.gather()?,
            Scatter => op.scatter()?,

            ArgMax => op.argmax()?,
            Resize => op.resize()?,
            MatMul => op.matmul()?,
            FullyConnected => op.fully_connected()?,
            Conv2d => op.convolution(2)?,
            Conv3d => op.convolution(3)?,
            DepthwiseConv2d => op.depthwise_convolution()?,
            TransposeConv2d => op.transposed_convolution()?,
            AvgPool2d => op.average_pool()?,
            MaxPool2d => op.max_pool()?,
            Fft2d | Rfft2d => {
                let [real, imaginary] = op.fourier_transform(member == Rfft2d)?;
                op.set_computed(1, imaginary)?;
                real
            }

            AddShape | ConcatShape | ConstShape | Dim | DivCeilShape | DivFloorShape | Exp2Shape | Log2CeilShape
            | Log2FloorShape | MaxShape | MinShape | ModShape | MulShape | SliceShape | SubShape => {
                op.shape_op(member)?
            }
        };
        if only_moves(member) { op.set_result(0, result) } else { op.set_computed(0, result) }
    }
}

//! The `complex` dialect.

use crate::{Attr, Builder, OpState, Type, ValueId};

named_enum! {
    /// An op on complex numbers.
    Complex {
        Constant "complex.constant",
        Create "complex.create",
        Bitcast "complex.bitcast",
        Re "complex.re",
        Im "complex.im",
        Abs "complex.abs",
        Angle "complex.angle",
        Eq "complex.eq",
        Neq "complex.neq",
        Neg "complex.neg",
        Conj "complex.conj",
        Sign "complex.sign",
        Sqrt "complex.sqrt",
        Rsqrt "complex.rsqrt",
        Exp "complex.exp",
        ExpM1 "complex.expm1",
        Log "complex.log",
        Log1p "complex.log1p",
        Sin "complex.sin",
        Cos "complex.cos",
        Tan "complex.tan",
        Tanh "complex.tanh",
        Add "complex.add",
        Sub "complex.sub",
        Mul "complex.mul",
        Div "complex.div",
        Pow "complex.pow",
        Atan2 "complex.atan2",
        PowI "complex.powi",
    }
}

/// What an op takes and gives.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Form {
    /// From a complex number to one of the same type.
    Unary,
    /// From two complex numbers to a third.
    Binary,
    /// From a complex number to a float.
    ToReal,
    /// From two complex numbers to an `i1`.
    Comparison,
    /// The op has a signature of its own.
    Other,
}

impl Complex {
    pub fn form(self) -> Form {
        use Complex::*;
        match self {
            Neg | Conj | Sign | Sqrt | Rsqrt | Exp | ExpM1 | Log | Log1p | Sin | Cos | Tan | Tanh => Form::Unary,
            Add | Sub | Mul | Div | Pow | Atan2 => Form::Binary,
            Re | Im | Abs | Angle => Form::ToReal,
            Eq | Neq => Form::Comparison,
            Constant | Create | Bitcast | PowI => Form::Other,
        }
    }
}

impl Builder<'_> {
    /// `parts` are two numbers of the type `part`.
    pub fn complex_constant(&mut self, parts: [Attr; 2], part: Type) -> ValueId {
        self.value(OpState::new(Complex::Constant).attr("value", Attr::array(parts)).result(Type::complex(part)))
    }

    pub fn complex_create(&mut self, real: ValueId, imaginary: ValueId) -> ValueId {
        let ty = Type::complex(self.type_of(real));
        self.value(OpState::new(Complex::Create).operands(&[real, imaginary]).result(ty))
    }
}

//! The ops of the `tosa` dialect, its shape type, and its constants.

mod families;

pub use self::families::{Tosa, TosaReduce};
use crate::{Attr, Builder, DenseElements, Module, OpKind, OpState, Type, ValueId};

/// The type `!tosa.shape<length>`.
pub fn shape_type(length: usize) -> Type {
    Type::opaque(&format!("!tosa.shape<{length}>"))
}

/// The number of entries, if `ty` is a `!tosa.shape`.
pub fn shape_length(ty: Type) -> Option<usize> {
    let Type::Opaque(text) = ty else { return None };
    text.strip_prefix("!tosa.shape<")?.strip_suffix('>')?.trim().parse().ok()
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

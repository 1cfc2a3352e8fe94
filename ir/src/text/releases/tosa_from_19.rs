//! Converts the `tosa` ops of MLIR 19 to those of 22, which has constant operands where 19 has attributes.
//!
//! An op that 22 cannot express, such as a transpose by a permutation that is not constant, becomes an unknown op.

use crate::dialect::tosa::{Tosa, constant_elements, shape_length, zero_point};
use crate::ops::PROPERTIES;
use crate::{Attr, Builder, FloatKind, Module, NamedAttr, OpId, OpKind, Type, ValueId};

/// The attributes that only MLIR 19's form of the op has, if an op with these operands and attributes is in that form.
pub(super) fn old_attributes(
    member: Tosa,
    operands: &[Type],
    has: impl Fn(&str) -> bool,
) -> Option<&'static [&'static str]> {
    use Tosa::*;
    Some(match (member, operands) {
        (Const, []) if has("value") => &["value"],
        (Clamp, [_]) if has("min_int") => &["min_int", "max_int", "min_fp", "max_fp"],
        (ApplyScale, _) if has("double_round") => &["double_round"],
        (Mul, [_, _]) if has("shift") => &["shift"],
        (Negate | AvgPool2d, [_]) | (MatMul, [_, _]) | (Conv2d | Conv3d | DepthwiseConv2d, [_, _, _]) => {
            &["quantization_info"]
        }
        (TransposeConv2d, [_, _, _]) => &["quantization_info", "out_shape"],
        (Pad, [_, padding] | [_, padding, _]) if shape_length(*padding).is_none() => &["quantization_info"],
        (Rescale, [_]) => &["input_zp", "output_zp", "multiplier", "shift", "double_round"],
        (Reshape, [_]) if has("new_shape") => &["new_shape"],
        (Slice, [_]) if has("start") => &["start", "size"],
        (Tile, [_]) if has("multiples") => &["multiples"],
        (Resize, [_]) if has("scale") => &["scale", "offset", "border"],
        (Transpose, [_, _]) => &[],
        _ => return None,
    })
}

/// Converts every op of the module that is in 19's form.
pub(super) fn convert(module: &mut Module) {
    for op in module.find_all(module.root(), |op| matches!(module.kind(op), OpKind::Tosa(_))) {
        let OpKind::Tosa(member) = module.kind(op) else { continue };
        let attrs: Vec<_> = module.attrs(op).iter().chain(module.unknown_properties(op)).cloned().collect();
        let has = |name: &str| attrs.iter().any(|attr| attr.name == name);
        let old = old_attributes(member, &module.types_of(module.operands(op)), has);
        let Some(old) = old.filter(|_| module.results(op).len() == 1) else { continue };
        let (operands, previous) = (module.operands(op).to_vec(), module.previous_op(op));
        let mut converter = Converter { builder: Builder::before(module, op), op, attrs, operands: operands.clone() };
        if converter.convert(member).is_none() {
            while let Some(added) = module.previous_op(op).filter(|&added| Some(added) != previous) {
                module.erase(added);
            }
            module.set_kind(op, OpKind::Other(module.kind(op).name().into()));
            continue;
        }
        let converted = converter.operands;
        module.set_operands(op, &converted);
        remove_attributes(module, op, old);
        erase_unused_constants(module, &operands);
    }
}

fn remove_attributes(module: &mut Module, op: OpId, names: &[&str]) {
    let unknown: Vec<_> =
        module.unknown_properties(op).iter().filter(|it| !names.contains(&it.name)).cloned().collect();
    names.iter().chain(&[PROPERTIES]).for_each(|name| module.remove_attr(op, name));
    if !unknown.is_empty() {
        module.set_attr(op, PROPERTIES, Attr::Dict(unknown.into()));
    }
}

/// Erases the constants among `values` that a conversion has left without a user.
pub(super) fn erase_unused_constants(module: &mut Module, values: &[ValueId]) {
    for &value in values {
        let is_unused = !module.is_used(value) && constant_elements(module, value).is_some();
        if let Some(op) = module.defining_op(value).filter(|&op| is_unused && module.parent_block(op).is_some()) {
            module.erase(op);
        }
    }
}

/// The least and the greatest value of an integer type. Only `uiN` is read as unsigned.
fn limits(ty: Type) -> Option<(i128, i128)> {
    let count = 1i128 << ty.int_width().filter(|width| (1..=64).contains(width))?;
    Some(if matches!(ty, Type::UnsignedInt(_)) { (0, count - 1) } else { (-count / 2, count / 2 - 1) })
}

/// The integers of a constant, unless there are too many for any op to need them.
pub(super) fn constant_ints(module: &Module, value: ValueId) -> Option<Vec<i64>> {
    let elements = constant_elements(module, value)?;
    let count = shape_length(module.type_of(value)).or(usize::try_from(crate::ops::element_count(elements.ty)?).ok())?;
    let width = elements.ty.element().int_width().filter(|_| count <= 1 << 16)?;
    let mask = if matches!(elements.ty.element(), Type::UnsignedInt(1..64)) { (1 << width) - 1 } else { u64::MAX };
    (0..count)
        .map(|at| elements.bits.get(if elements.bits.len() == 1 { 0 } else { at }).map(|it| (it & mask) as i64))
        .collect()
}

struct Converter<'m> {
    builder: Builder<'m>,
    op: OpId,
    /// With the unknown properties.
    attrs: Vec<NamedAttr>,
    operands: Vec<ValueId>,
}

impl Converter<'_> {
    fn attr(&self, name: &str) -> Option<&Attr> {
        self.attrs.iter().find(|attr| attr.name == name).map(|attr| &attr.value)
    }

    fn set(&mut self, name: &'static str, value: Attr) {
        self.builder.set_attr(self.op, name, value);
    }

    fn element(&self, position: usize) -> Type {
        self.builder.type_of(self.operands[position]).element()
    }

    /// Adds a constant operand. `None` if `element` cannot hold one of the values.
    fn push_tensor(&mut self, values: &[i64], element: Type) -> Option<()> {
        let bits = |&value: &i64| match limits(element) {
            Some((low, high)) => {
                (low..=high).contains(&value.into()).then_some(Attr::int(value, element).as_int()? as u64)
            }
            None => (value == 0 && element.float_kind().is_some()).then_some(0),
        };
        let bits = values.iter().map(bits).collect::<Option<_>>().filter(|_| !values.is_empty())?;
        let constant = self.builder.tosa_const(Type::tensor(&[values.len() as i64], element), bits);
        self.operands.push(constant);
        Some(())
    }

    fn push_zero_point(&mut self, name: &str, element: Type) -> Option<()> {
        let value = self.attr("quantization_info").map_or(Some(0), |info| zero_point(info, name))?;
        self.push_tensor(&[value], element)
    }

    fn push_shapes(&mut self, names: &[&str]) -> Option<()> {
        for name in names {
            let entries = self.attr(name)?.to_ints()?;
            self.operands.push(self.builder.tosa_const_shape(&entries));
        }
        Some(())
    }

    fn set_rounding_mode(&mut self) -> Option<()> {
        let mode = if self.attr("double_round")?.as_int()? == 0 { "SINGLE_ROUND" } else { "DOUBLE_ROUND" };
        self.set("rounding_mode", Attr::Enum("tosa.rounding_mode", mode));
        Some(())
    }

    /// MLIR 19 has bounds for integers and for floats, and either may be wider than the elements.
    fn bound(&self, int: &str, float: &str) -> Option<Attr> {
        match (self.element(0), self.attr(float)?) {
            (Type::Float(to), &Attr::Float(bits, from)) => Some(Attr::float(from.to_f64(bits), to)),
            (element, _) => {
                let (low, high) = limits(element)?;
                Some(Attr::int(i128::from(self.attr(int)?.as_int()?).clamp(low, high) as i64, element))
            }
        }
    }

    fn convert(&mut self, member: Tosa) -> Option<()> {
        use Tosa::*;
        let result = self.builder.type_of(self.builder.result(self.op)).element();
        match member {
            Const => self.set("values", self.attr("value")?.clone()),
            Clamp => {
                let (min, max) = (self.bound("min_int", "min_fp")?, self.bound("max_int", "max_fp")?);
                self.set("min_val", min);
                self.set("max_val", max);
            }
            ApplyScale => self.set_rounding_mode()?,
            Mul => self.push_tensor(&[self.attr("shift")?.as_int()?], Type::I8)?,
            Negate | AvgPool2d => {
                self.push_zero_point("input_zp", self.element(0))?;
                self.push_zero_point("output_zp", result)?;
            }
            MatMul => {
                self.push_zero_point("a_zp", self.element(0))?;
                self.push_zero_point("b_zp", self.element(1))?;
            }
            Conv2d | Conv3d | DepthwiseConv2d | TransposeConv2d => {
                self.push_zero_point("input_zp", self.element(0))?;
                self.push_zero_point("weight_zp", self.element(1))?;
                if self.attr("acc_type").is_none() {
                    self.set(
                        "acc_type",
                        Attr::Type(if result == Type::Float(FloatKind::BF16) { Type::F32 } else { result }),
                    );
                }
            }
            Pad => {
                let padding = constant_ints(&self.builder, self.operands[1])?;
                self.operands[1] = self.builder.tosa_const_shape(&padding);
                if self.operands.len() == 2 {
                    self.push_zero_point("input_zp", result)?;
                } else if let Some(fill) =
                    constant_elements(&self.builder, self.operands[2]).filter(|it| it.bits.len() == 1)
                {
                    let (ty, bits) = (fill.ty.with_shape(&[1]), fill.bits.clone());
                    self.operands[2] = self.builder.tosa_const(ty, bits);
                }
            }
            Rescale => {
                let multiplier = if self.attr("scale32")?.as_int()? == 0 { Type::I16 } else { Type::I32 };
                self.push_tensor(&self.attr("multiplier")?.to_ints()?, multiplier)?;
                self.push_tensor(&self.attr("shift")?.to_ints()?, Type::I8)?;
                self.push_tensor(&[self.attr("input_zp")?.as_int()?], self.element(0))?;
                self.push_tensor(&[self.attr("output_zp")?.as_int()?], result)?;
                self.set_rounding_mode()?;
                for (name, element) in [("input_unsigned", self.element(0)), ("output_unsigned", result)] {
                    if self.attr(name).is_none() {
                        self.set(name, Attr::bool(matches!(element, Type::UnsignedInt(_))));
                    }
                }
            }
            Reshape => self.push_shapes(&["new_shape"])?,
            Slice => self.push_shapes(&["start", "size"])?,
            Tile => self.push_shapes(&["multiples"])?,
            Resize => self.push_shapes(&["scale", "offset", "border"])?,
            Transpose => {
                let perms = constant_ints(&self.builder, self.operands.pop()?)?;
                self.set("perms", Attr::IntArray(32, perms.into()));
            }
            _ => return None,
        }
        Some(())
    }
}

//! The inputs and buffers that a function gets through ops, and not as arguments. Each becomes a further argument.

use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Attr, DYNAMIC, Layout, Module, OpId, OpKind, Type, ValueId};
use rustc_hash::FxHashMap;

use crate::description::{Meaning, OpDescription};
use crate::ops::Operands;
use crate::registry::Dialects;
use crate::types::Types;

/// What tells one input or buffer from another.
#[derive(Clone, PartialEq)]
struct Key {
    op: OpKind,
    attrs: Vec<(String, Option<Attr>)>,
}

#[derive(Clone)]
struct Slot {
    key: Key,
    /// A buffer is a flat memref, since passes change its shape.
    ty: Type,
    layout: Option<Attr>,
}

/// All that the two sides must agree on, beyond the described signature.
#[derive(Clone, Default)]
pub(crate) struct Interface {
    slots: Vec<Slot>,
    /// The layout attributes of the arguments and results, each with its position.
    layouts: Vec<(usize, Attr)>,
}

/// The strides of a buffer of type `ty`. Those that are not known are row-major where the sizes allow it.
pub(crate) fn static_strides(ty: Type) -> Option<Vec<i64>> {
    let (shape, mut next) = (ty.shape()?, Some(1));
    let mut strides = match &ty.as_memref()?.layout {
        Layout::Identity => vec![DYNAMIC; shape.len()],
        Layout::Strided { strides, .. } => strides.clone(),
        Layout::Other(_) => return None,
    };
    for (stride, &size) in strides.iter_mut().zip(shape).rev() {
        *stride = if *stride == DYNAMIC { next.unwrap_or(DYNAMIC) } else { *stride };
        next = stride.checked_mul(size).filter(|_| *stride != DYNAMIC && size != DYNAMIC);
    }
    Some(strides)
}

pub(crate) fn element_bits(ty: Type) -> Option<i64> {
    let lanes: i64 = ty.element().shape().map_or(1, |shape| shape.iter().product());
    Some(lanes.checked_mul(ty.scalar().bit_width()?.into())?).filter(|&bits| bits > 0)
}

/// How many elements the buffer of `op` must have, if that is known without a run.
fn extent(module: &Module, op: OpId, description: &OpDescription) -> Option<i64> {
    let ty = module.type_of(module.result(op));
    let offset = description.offset.and_then(|group| Operands::of(module, op).group(group).first().copied());
    let start = offset.map_or(Some(0), |it| module.constant_int(it))?.checked_mul(8)? / element_bits(ty)?;
    let span = |end: i64, (&size, stride): (&i64, i64)| {
        (size >= 0 && stride >= 0).then(|| end.checked_add(stride.checked_mul((size - 1).max(0))?))?
    };
    ty.shape()?.iter().zip(static_strides(ty)?).try_fold(start.checked_add(1)?, span).filter(|&end| end > 0)
}

/// `module` has its described types, and `original` those that were written.
pub(crate) struct Reader<'a> {
    pub original: &'a Module,
    pub dialects: &'a Dialects,
    pub types: &'a Types<'a>,
}

impl Reader<'_> {
    fn slot(&self, module: &Module, op: OpId) -> Option<Slot> {
        let (kind @ OpKind::Other(name), &[result]) = (module.kind(op), module.results(op)) else { return None };
        let description = self.dialects.of_op(&name).iter().find(|it| crate::ops::applies(it, module, op))?;
        let ty = match (&description.meaning, module.type_of(result)) {
            (Meaning::Input, ty) => ty,
            (Meaning::Buffer, ty @ Type::MemRef(_)) => {
                Type::memref(&[extent(module, op, description).unwrap_or(DYNAMIC)], ty.element())
            }
            _ => return None,
        };
        let attrs = description.key.iter().map(|name| (name.clone(), module.attr_or_property(op, name).cloned()));
        Some(Slot {
            key: Key { op: kind, attrs: attrs.collect() },
            ty,
            layout: self.types.layout(self.original.type_of(result)),
        })
    }

    fn layouts(&self, function: Func) -> Vec<(usize, Attr)> {
        let (module, signature) = (self.original, function.signature(self.original));
        let types = signature.inputs.iter().chain(&signature.results);
        let mut layouts: Vec<_> =
            types.enumerate().filter_map(|(at, &ty)| Some((at, self.types.layout(ty)?))).collect();
        for (name, first) in [("arg_attrs", 0), ("res_attrs", signature.inputs.len())] {
            for (at, attrs) in
                (first..).zip(module.attr_or_property(function.0, name).and_then(Attr::as_array).unwrap_or(&[]))
            {
                let Attr::Dict(attrs) = attrs else { continue };
                layouts
                    .extend(attrs.iter().filter(|it| self.types.is_layout(&it.value)).map(|it| (at, it.value.clone())));
            }
        }
        layouts
    }

    pub fn interface(&self, module: &Module, function: Func) -> Interface {
        let mut slots = Vec::<Slot>::new();
        module.walk(function.0, &mut |op| {
            let Some(slot) = self.slot(module, op) else { return };
            match slots.iter_mut().find(|it| it.key == slot.key) {
                None => slots.push(slot),
                Some(known) => {
                    if let (Some(&[first]), Some(&[second])) =
                        (known.ty.shape(), slot.ty.shape().filter(|_| known.fits(&slot)))
                    {
                        let is_dynamic = first == DYNAMIC || second == DYNAMIC;
                        known.ty = known.ty.with_shape(&[if is_dynamic { DYNAMIC } else { first.max(second) }]);
                    }
                }
            }
        });
        Interface { slots, layouts: self.layouts(function) }
    }

    /// Gives `function` an argument for each slot of `interface`, and notes which ops stand for which.
    pub fn add_arguments(
        &self,
        module: &mut Module,
        function: Func,
        interface: &Interface,
        arguments: &mut FxHashMap<OpId, ValueId>,
    ) {
        let Some(body) = function.body(module).filter(|_| !interface.slots.is_empty()) else { return };
        let users: Vec<_> = module
            .find_all(function.0, |_| true)
            .into_iter()
            .filter_map(|op| Some((op, self.slot(module, op)?)))
            .collect();
        let mut signature = (**function.signature(module)).clone();
        for slot in &interface.slots {
            let argument = module.add_argument(body, slot.ty);
            module.set_value_name(argument, &slot.name());
            signature.inputs.push(slot.ty);
            arguments.extend(users.iter().filter(|(_, used)| slot.fits(used)).map(|&(op, _)| (op, argument)));
        }
        module.set_attr(function.0, "function_type", Attr::Signature(signature.into()));
        if let Some(attrs) = module.attr(function.0, "arg_attrs").and_then(Attr::as_array) {
            let added = interface.slots.iter().map(|_| Attr::Dict([].into()));
            module.set_attr(function.0, "arg_attrs", Attr::array(attrs.iter().cloned().chain(added)));
        }
    }
}

impl Slot {
    fn fits(&self, other: &Self) -> bool {
        let is_alike =
            self.ty == other.ty || self.ty.as_memref().is_some() && self.ty.as_memref() == other.ty.as_memref();
        self.key == other.key && self.layout == other.layout && is_alike
    }

    /// Such as `binding0`.
    fn name(&self) -> String {
        let part = |(name, value): &(String, Option<Attr>)| match value {
            Some(Attr::Int(number, _)) => format!("{name}{number}"),
            Some(Attr::String(text)) => text.to_string(),
            _ => name.clone(),
        };
        let name = self.key.attrs.iter().map(part).collect::<Vec<_>>().join("_");
        if name.is_empty() { self.key.op.name().into() } else { name }
    }
}

impl Interface {
    /// Whether a target with this interface can run on the inputs of a source with the other.
    pub fn fits_into(&self, source: &Self) -> bool {
        self.layouts == source.layouts && self.slots.iter().all(|slot| source.slots.iter().any(|it| it.fits(slot)))
    }
}

//! Replaces described types, wherever a module has them.

use loopcheck_ir::{Attr, DYNAMIC, DenseElements, Layout, MemRefType, Module, NamedAttr, TensorType, Type, parse_type};
use rustc_hash::FxHashMap;

use crate::description::TypeDescription;
use crate::registry::Dialects;

/// A type inside more wrappers than this stays as it is.
const MAX_WRAPPERS: u32 = 16;

/// A memref with any strides and any offset.
pub(crate) fn strided(shape: &[i64], element: Type) -> Type {
    let layout = Layout::Strided { strides: vec![DYNAMIC; shape.len()], offset: DYNAMIC };
    MemRefType { element, layout, space: None }.shaped(Some(shape))
}

/// Whether `ty` is a memref in the storage class that SPIR-V gives the default memory space.
pub(crate) fn is_storage_buffer(ty: Type) -> bool {
    let space = ty.as_memref().and_then(|it| it.space.as_ref());
    matches!(space, Some(Attr::Opaque(text)) if &**text == "#spirv.storage_class<StorageBuffer>")
}

/// The type that ends the parameters of `!dialect.name<...>`.
pub(crate) fn wrapped(text: &str) -> Option<Type> {
    let parameters = text.split_once('<')?.1.strip_suffix('>')?;
    let starts = parameters.match_indices([':', ',']).map(|(at, _)| at + 1).take(8);
    std::iter::once(0).chain(starts).find_map(|start| parse_type(&parameters[start..]))
}

pub(crate) struct Types<'d> {
    dialects: &'d Dialects,
    known: FxHashMap<Type, Type>,
}

impl<'d> Types<'d> {
    pub fn new(dialects: &'d Dialects) -> Self {
        Self { dialects, known: FxHashMap::default() }
    }

    pub fn is_layout(&self, attr: &Attr) -> bool {
        matches!(attr, Attr::Opaque(text) if self.dialects.of_type(text) == TypeDescription::Layout)
    }

    /// The layout attribute that describing `ty` takes away.
    pub fn layout(&self, ty: Type) -> Option<Attr> {
        let inner = |ty: &Type| if let Type::Opaque(text) = ty { wrapped(text) } else { None };
        let innermost = std::iter::successors(Some(ty), inner).take(MAX_WRAPPERS as usize).last()?;
        innermost.as_tensor()?.encoding.clone().filter(|it| self.is_layout(it))
    }

    fn described(&self, ty: Type, depth: u32) -> Option<Type> {
        let inner = |ty| self.described(ty, depth + 1).unwrap_or(ty);
        match ty {
            _ if depth > MAX_WRAPPERS => None,
            Type::Opaque(text) => match self.dialects.of_type(&text) {
                TypeDescription::Is(ty) => Some(ty),
                TypeDescription::Wrapper => wrapped(&text).map(inner),
                TypeDescription::Buffer => match inner(wrapped(&text)?) {
                    scalar if scalar.is_scalar() => Some(strided(&[], scalar)),
                    tensor => tensor
                        .as_tensor()
                        .filter(|it| it.encoding.is_none())
                        .and(tensor.shape())
                        .map(|shape| strided(shape, tensor.element())),
                },
                TypeDescription::Layout | TypeDescription::Unknown => None,
            },
            Type::MemRef(memref) if is_storage_buffer(ty) => {
                Some(MemRefType { space: None, ..(*memref).clone() }.shaped(ty.shape()))
            }
            Type::Tensor(_) | Type::MemRef(_) => {
                let element = Some(inner(ty.element())).filter(|it| it.element() == *it).unwrap_or(ty.element());
                let is_plain = ty.as_tensor().and_then(|it| it.encoding.as_ref()).is_some_and(|it| self.is_layout(it));
                Some(if is_plain {
                    TensorType { element, encoding: None }.shaped(ty.shape())
                } else {
                    ty.with_element(element)
                })
            }
            _ => None,
        }
    }

    pub fn of(&mut self, ty: Type) -> Type {
        if let Some(&known) = self.known.get(&ty) {
            return known;
        }
        let described = self.described(ty, 0).unwrap_or(ty);
        self.known.insert(ty, described);
        described
    }

    /// `None` for an attribute that holds no type.
    fn in_attr(&mut self, attr: &Attr) -> Option<Attr> {
        Some(match attr {
            Attr::Type(ty) => Attr::Type(self.of(*ty)),
            Attr::Signature(signature) => {
                let [inputs, results] = [&signature.inputs, &signature.results]
                    .map(|types| Vec::from_iter(types.iter().map(|&it| self.of(it))));
                Attr::signature(&inputs, &results)
            }
            Attr::Dense(dense) if self.of(dense.ty) != dense.ty => {
                Attr::Dense(DenseElements { ty: self.of(dense.ty), bits: dense.bits.clone(), spelling: None }.into())
            }
            Attr::Dict(entries) => {
                let entry = |it: &NamedAttr| NamedAttr {
                    name: it.name,
                    value: self.in_attr(&it.value).unwrap_or_else(|| it.value.clone()),
                };
                Attr::Dict(entries.iter().map(entry).collect())
            }
            _ => return None,
        })
    }

    /// Gives each value and attribute of `module` its described type. It must be a copy of `original`.
    pub fn replace(&mut self, original: &Module, module: &mut Module) {
        original.walk(original.root(), &mut |op| {
            let blocks = original.regions(op).iter().flat_map(|&region| original.blocks(region));
            for &value in blocks.flat_map(|&block| original.arguments(block)).chain(original.results(op)) {
                module.set_type(value, self.of(original.type_of(value)));
            }
            for attr in original.attrs(op) {
                self.in_attr(&attr.value).into_iter().for_each(|value| module.set_attr(op, attr.name, value));
            }
        });
    }
}

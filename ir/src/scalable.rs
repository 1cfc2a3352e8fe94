//! Gives a module with scalable vectors one value of `vscale`.
//!
//! The interpreter takes `vscale` to be 1. For another value it gets a module in which every scalable size is fixed.

use crate::dialect::vector::Scalable;
use crate::{AggregateType, Attr, Diagnostic, FunctionType, Module, OpId, OpKind, Type, ValueId, VectorType, verify};

/// The largest `vscale` that can be asked for. Arm's SVE goes up to 16, and RISC-V's vectors up to this.
pub const MAX_VSCALE: u32 = 1024;

impl Type {
    /// Whether this is a scalable vector, or holds one.
    pub fn is_scalable(self) -> bool {
        match self {
            Self::Vector(vector) => vector.scalable != 0,
            Self::MemRef(_) | Self::Tensor(_) => self.element().is_scalable(),
            Self::Aggregate(aggregate) => match &*aggregate {
                AggregateType::Struct { fields, .. } => fields.iter().any(|it| it.is_scalable()),
                AggregateType::Array(_, element) => element.is_scalable(),
            },
            _ => false,
        }
    }

    /// The same type with each scalable size multiplied by `vscale`, and fixed.
    pub fn with_vscale(self, vscale: u32) -> Type {
        match self {
            _ if !self.is_scalable() => self,
            Self::Vector(vector) => {
                VectorType { shape: scaled(&vector.shape, self, vscale), element: vector.element, scalable: 0 }.into()
            }
            Self::Aggregate(aggregate) => match (*aggregate).clone() {
                AggregateType::Struct { name, is_packed, fields } => {
                    AggregateType::Struct { name, is_packed, fields: types(&fields, vscale) }.into()
                }
                AggregateType::Array(length, element) => {
                    AggregateType::Array(length, element.with_vscale(vscale)).into()
                }
            },
            _ => self.with_element(self.element().with_vscale(vscale)),
        }
    }
}

fn types(list: &[Type], vscale: u32) -> Vec<Type> {
    list.iter().map(|ty| ty.with_vscale(vscale)).collect()
}

/// `sizes`, in which those that belong to a scalable dimension of `ty` are multiplied by `vscale`.
fn scaled(sizes: &[i64], ty: Type, vscale: u32) -> Vec<i64> {
    let scalable = ty.as_vector().map_or(0, |vector| vector.scalable);
    let factor = |dimension| if scalable.unbounded_shr(dimension) & 1 == 1 { vscale.into() } else { 1 };
    (0..).zip(sizes).map(|(dimension, size)| size.saturating_mul(factor(dimension))).collect()
}

fn is_vscale(kind: OpKind) -> bool {
    matches!(kind.name(), "vector.vscale" | "llvm.intr.vscale")
}

/// The values that `op` defines, in its results and in the arguments of its blocks.
fn defined_values(module: &Module, op: OpId) -> impl Iterator<Item = ValueId> {
    let blocks = module.regions(op).iter().flat_map(|&region| module.blocks(region));
    module.results(op).iter().chain(blocks.flat_map(|&block| module.arguments(block))).copied()
}

/// The attribute with its types fixed, if it has a scalable one.
fn fixed_attr(attr: &Attr, vscale: u32) -> Option<Attr> {
    match attr {
        Attr::Type(ty) if ty.is_scalable() => Some(Attr::Type(ty.with_vscale(vscale))),
        Attr::Signature(it) if it.inputs.iter().chain(&it.results).any(|ty| ty.is_scalable()) => {
            let (inputs, results) = (types(&it.inputs, vscale), types(&it.results, vscale));
            Some(Attr::Signature(FunctionType { inputs, results }.into()))
        }
        // MLIR has only splats of such a type. Any other keeps its type, and so does not verify afterwards.
        Attr::Dense(dense) if dense.ty.is_scalable() && dense.bits.len() == 1 => {
            Some(Attr::dense(dense.ty.with_vscale(vscale), dense.bits.clone()))
        }
        _ => None,
    }
}

/// An attribute of `op` that counts lanes in multiples of `vscale`, with its new value.
fn scaled_attr(module: &Module, op: OpId, vscale: u32) -> Option<(&'static str, Attr)> {
    let result = module.type_of(*module.results(op).first()?);
    let list = |name| Some(scaled(&module.attr(op, name)?.to_ints()?, result, vscale));
    let position = |part: Type| {
        let position = module.attr(op, "pos")?.as_int().filter(|_| part.is_scalable())?;
        Some(("pos", Attr::i64(position.saturating_mul(vscale.into()))))
    };
    let operand = |at: usize| Some(module.type_of(*module.operands(op).get(at)?));
    match module.kind(op) {
        OpKind::VectorConstantMask => Some(("mask_dim_sizes", Attr::i64_array(&list("mask_dim_sizes")?))),
        OpKind::VectorExtractStridedSlice => Some(("sizes", Attr::array(list("sizes")?.into_iter().map(Attr::i64)))),
        OpKind::Scalable(Scalable::Extract) => position(result),
        OpKind::Scalable(Scalable::Insert) => position(operand(0)?),
        kind => match kind.name() {
            "llvm.intr.vector.extract" => position(result),
            "llvm.intr.vector.insert" => position(operand(1)?),
            // The mask of a scalable shuffle is a splat.
            "llvm.shufflevector" if result.is_scalable() => {
                let mask = module.attr(op, "mask")?.as_int_array()?;
                Some(("mask", Attr::IntArray(32, mask.repeat(vscale as usize).into())))
            }
            _ => None,
        },
    }
}

impl Module {
    /// Whether anything in `op` may depend on `vscale`.
    pub fn depends_on_vscale(&self, op: OpId) -> bool {
        let mut depends = false;
        self.walk(op, &mut |op| {
            depends |= is_vscale(self.kind(op)) || defined_values(self, op).any(|it| self.type_of(it).is_scalable());
        });
        depends
    }

    /// A copy in which all that depends on `vscale` is fixed. Ids and locations stay. It is an error if an op then mixes
    /// sizes that do not fit, which it does if it takes a scalable size for a fixed one.
    pub fn with_vscale(&self, vscale: u32) -> Result<Module, Diagnostic> {
        let mut module = self.clone();
        for op in self.find_all(self.root(), |_| true) {
            for value in defined_values(self, op) {
                module.set_type(value, self.type_of(value).with_vscale(vscale));
            }
            let typed = self.attrs(op).iter().filter_map(|it| Some((it.name, fixed_attr(&it.value, vscale)?)));
            typed.chain(scaled_attr(self, op, vscale)).for_each(|(name, value)| module.set_attr(op, name, value));
            if let (true, &[result]) = (is_vscale(self.kind(op)), self.results(op)) {
                module.set_kind(op, OpKind::Constant);
                module.set_attr(op, "value", Attr::int(vscale.into(), self.type_of(result)));
            }
        }
        verify(&module).map(|()| module)
    }
}

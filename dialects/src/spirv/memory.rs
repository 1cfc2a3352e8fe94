//! Reads pointers as positions in flat memrefs.
//!
//! Logical SPIR-V cannot choose a pointer at run time. So each access follows its pointer back to a cast of a memref.

use loopcheck_ir::dialect::arith::{AtomicKind, Cast, IntBinary, IntPredicate};
use loopcheck_ir::{Attr, Builder, DYNAMIC, Layout, MemRefType, OpKind, OpState, Type, ValueId, parse_type};

use super::{Rewrite, convert, short_name};

/// What a pointer points to: a scalar or a vector, perhaps in an array, perhaps in structs of one member.
#[derive(Clone, Copy)]
pub(super) struct Pointee {
    structs: usize,
    /// The length of the array. That of a runtime array is `DYNAMIC`.
    length: Option<i64>,
    pub element: Type,
}

impl Pointee {
    pub fn of(pointer: Type) -> Option<Self> {
        let Type::Opaque(text) = pointer else { return None };
        let (mut text, mut structs) = (text.strip_prefix("!spirv.ptr<")?.rsplit_once(',')?.0, 0);
        while let Some(member) = text.strip_prefix("!spirv.struct<(") {
            let member = member.rsplit_once(')')?.0;
            (text, structs) = (member.strip_suffix(" [0]").unwrap_or(member), structs + 1);
        }
        let (length, text) = match (text.strip_prefix("!spirv.array<"), text.strip_prefix("!spirv.rtarray<")) {
            (Some(rest), _) => {
                rest.split_once(" x ").and_then(|(length, rest)| Some((Some(length.parse().ok()?), rest)))?
            }
            (_, Some(rest)) => (Some(DYNAMIC), rest),
            _ => (None, text),
        };
        let text = if length.is_some() { text.strip_suffix('>')?.split(", stride").next()? } else { text };
        let element = parse_type(text).filter(|it| it.element().bit_width().is_some())?;
        Some(Self { structs, length, element })
    }

    /// The type of a buffer that holds a variable of this type.
    pub fn buffer(self, space: Option<Attr>) -> Option<Type> {
        let (length, element) = match (self.length, self.element.shape()) {
            (Some(DYNAMIC), _) => return None,
            // A vector of `i1` is stored otherwise than its elements are.
            (None, Some(&[length])) if self.element.element() != Type::I1 => (length, self.element.element()),
            (length, _) => (length.unwrap_or(1), self.element),
        };
        Some(MemRefType { space, ..Type::memref(&[length], element).as_memref()?.clone() }.shaped(Some(&[length])))
    }
}

/// Whether a cast from `from` to `to` views a memref of `index` as one of 32-bit integers.
pub(super) fn holds_narrow_indices(from: Type, to: Type) -> bool {
    from.as_memref().is_some()
        && from.element() == Type::Index
        && Pointee::of(to).is_some_and(|it| it.element == Type::I32)
}

/// A view of type `ty` from the start of the allocation of `memref`.
fn view(
    builder: &mut Builder,
    memref: ValueId,
    dynamic: &[ValueId],
    [sizes, strides]: [&[i64]; 2],
    ty: Type,
) -> ValueId {
    let mut state = OpState::new(OpKind::MemRefReinterpretCast).segments(&[&[memref], &[], dynamic, &[]]);
    for (name, entries) in [("static_offsets", &[0][..]), ("static_sizes", sizes), ("static_strides", strides)] {
        state = state.attr(name, Attr::i64_array(entries));
    }
    builder.value(state.result(ty))
}

/// A view of all cells from the start of the allocation to the last element of `memref`, and of at most `length`.
fn flatten(builder: &mut Builder, memref: ValueId, length: i64) -> Option<ValueId> {
    let ty = builder.type_of(memref);
    let (plain, shape) = (MemRefType { layout: Layout::Identity, ..ty.as_memref()?.clone() }, ty.shape()?);
    if shape.len() == 1
        && plain.clone().shaped(Some(shape)) == ty
        && (length == DYNAMIC || (0..=length).contains(&shape[0]))
    {
        return Some(memref);
    }
    let types = [vec![plain.clone().shaped(Some(&[]))], vec![Type::Index; 1 + 2 * shape.len()]].concat();
    let metadata =
        builder.build(OpState::new(OpKind::MemRefExtractStridedMetadata).operands(&[memref]).results(&types));
    let (numbers, [zero, one]) = (builder.results(metadata)[1..].to_vec(), [0, 1].map(|it| builder.const_index(it)));
    let mut end = builder.binary(IntBinary::AddI, numbers[0], one);
    let mut smallest = one;
    for (&size, &stride) in numbers[1..].iter().zip(&numbers[1 + shape.len()..]) {
        let last = builder.binary(IntBinary::SubI, size, one);
        let span = builder.binary(IntBinary::MulI, last, stride);
        let span = builder.binary(IntBinary::MaxSI, span, zero);
        (end, smallest) =
            (builder.binary(IntBinary::AddI, end, span), builder.binary(IntBinary::MinSI, smallest, size));
    }
    end = builder.binary(IntBinary::MulI, end, smallest);
    if length != DYNAMIC {
        let length = builder.const_index(length);
        end = builder.binary(IntBinary::MinSI, end, length);
    }
    Some(view(builder, memref, &[end], [&[DYNAMIC], &[1]], plain.shaped(Some(&[DYNAMIC]))))
}

/// A pointer to a new private variable, which holds `initial` if there is such a value.
pub(super) fn variable(builder: &mut Builder, pointer: Type, initial: Option<ValueId>) -> Option<ValueId> {
    let buffer = builder.alloc(OpKind::MemRefAlloca, Pointee::of(pointer)?.buffer(None)?, &[]);
    if let Some(value) = initial {
        let position = builder.const_index(0);
        Cell { memref: buffer, position }.store(builder, value)?;
    }
    Some(builder.cast(OpKind::UnrealizedConversionCast, buffer, pointer))
}

#[derive(Clone, Copy)]
struct Cell {
    memref: ValueId,
    position: ValueId,
}

impl Cell {
    fn of(builder: &mut Builder, mut pointer: ValueId) -> Option<Self> {
        let mut position = None;
        loop {
            let op = builder.defining_op(pointer)?;
            let (&source, indices) = builder.operands(op).split_first()?;
            match short_name(builder, op) {
                Some("Bitcast") if position.is_none() => {}
                Some("AccessChain" | "InBoundsAccessChain") => {
                    let Pointee { structs, length, .. } = Pointee::of(builder.type_of(source))?;
                    (indices.len() <= structs + usize::from(length.is_some())).then_some(())?;
                    position = position.or(indices.get(structs).copied());
                }
                None if builder.kind(op) == OpKind::UnrealizedConversionCast => {
                    let Pointee { length, element, .. } = Pointee::of(builder.type_of(pointer))?;
                    // Narrow elements that are packed into words are not read.
                    let own = builder.type_of(source).as_memref()?.element;
                    let is_stored_wider =
                        matches!((own, element), (Type::Index, Type::Int(32 | 64)) | (Type::I1, Type::Int(8)));
                    (own == element || is_stored_wider || length.is_none() && own == element.element()).then_some(())?;
                    let memref = flatten(builder, source, length.unwrap_or(DYNAMIC))?;
                    let position = match position {
                        Some(integer) => builder.cast(Cast::IndexCast, integer, Type::Index),
                        None => builder.const_index(0),
                    };
                    return Some(Self { memref, position });
                }
                _ => return None,
            }
            pointer = source;
        }
    }

    fn element(self, builder: &Builder) -> Option<Type> {
        Some(builder.type_of(self.memref).as_memref()?.element)
    }

    fn load(self, builder: &mut Builder, ty: Type) -> Option<ValueId> {
        let element = self.element(builder)?;
        if ty.as_vector().is_some() && element.is_scalar() {
            let state = OpState::new(OpKind::VectorLoad).operands(&[self.memref, self.position]);
            let vector = builder.value(state.result(ty.with_element(element)));
            return convert(builder, vector, ty);
        }
        let value = builder.load(self.memref, &[self.position]);
        if (element, ty) == (Type::I1, Type::Int(8)) {
            Some(builder.cast(Cast::ExtUI, value, ty))
        } else {
            convert(builder, value, ty)
        }
    }

    fn store(self, builder: &mut Builder, mut value: ValueId) -> Option<()> {
        let (element, ty) = (self.element(builder)?, builder.type_of(value));
        if ty.as_vector().is_some() && element.is_scalar() {
            let vector = convert(builder, value, ty.with_element(element))?;
            builder.simple(OpKind::VectorStore, &[vector, self.memref, self.position]);
            return Some(());
        }
        if (element, ty) == (Type::I1, Type::Int(8)) {
            let zero = builder.const_int(0, ty);
            value = builder.cmpi(IntPredicate::Ne, value, zero);
        }
        let value = convert(builder, value, element)?;
        builder.store(value, self.memref, &[self.position]);
        Some(())
    }
}

/// The memref of type `ty` that starts where `pointer` points. It must have a static shape and the identity layout.
pub(super) fn as_memref(builder: &mut Builder, pointer: ValueId, ty: Type) -> Option<ValueId> {
    let wanted = ty.as_memref().filter(|it| it.layout == Layout::Identity)?;
    let shape = ty.shape().filter(|it| !it.contains(&DYNAMIC))?;
    let cell = Cell::of(builder, pointer).filter(|it| builder.constant_int(it.position) == Some(0))?;
    let flat = wanted.clone().shaped(builder.type_of(cell.memref).shape());
    let moved = builder.cast(OpKind::MemRefMemorySpaceCast, cell.memref, flat);
    let strides =
        Vec::from_iter((1..=shape.len()).map(|at| shape[at..].iter().fold(1i64, |all, &it| all.saturating_mul(it))));
    Some(view(builder, moved, &[], [shape, &strides], ty))
}

impl Rewrite<'_> {
    /// A conversion makes a global of each `memref.alloc` in workgroup memory. Outside a kernel, nothing shares it.
    pub(super) fn unshared_global(&mut self) -> Option<ValueId> {
        let (module, ty) = (&*self.builder, self.ty.filter(|ty| ty.to_string().ends_with("Workgroup>"))?);
        let name = module.attr_or_property(self.op, "variable");
        let users = module.find_all(module.root(), |op| module.attr_or_property(op, "variable") == name);
        let is_in_kernel =
            module.ancestors(self.op).any(|it| matches!(module.kind(it), OpKind::GpuModule | OpKind::GpuLaunch));
        (users.len() == 1 && !is_in_kernel).then(|| variable(&mut self.builder, ty, None))?
    }

    pub(super) fn memory_op(&mut self) -> Option<Vec<ValueId>> {
        let builder = &mut self.builder;
        match (self.name, &self.operands[..]) {
            ("Variable", initial) => variable(builder, self.ty?, initial.first().copied()).map(|it| vec![it]),
            ("Load", &[pointer]) => Cell::of(builder, pointer)?.load(builder, self.ty?).map(|it| vec![it]),
            ("Store", &[pointer, value]) => Cell::of(builder, pointer)?.store(builder, value).map(|()| Vec::new()),
            _ => None,
        }
    }

    pub(super) fn atomic(&mut self) -> Option<ValueId> {
        let kind = match self.name {
            "AtomicIAdd" => AtomicKind::AddI,
            "EXT.AtomicFAdd" => AtomicKind::AddF,
            "AtomicAnd" => AtomicKind::AndI,
            "AtomicOr" => AtomicKind::OrI,
            "AtomicXor" => AtomicKind::XOrI,
            "AtomicSMax" => AtomicKind::MaxS,
            "AtomicSMin" => AtomicKind::MinS,
            "AtomicUMax" => AtomicKind::MaxU,
            "AtomicUMin" => AtomicKind::MinU,
            "AtomicExchange" => AtomicKind::Assign,
            _ => return None,
        };
        let &[pointer, value] = &self.operands[..] else { return None };
        let Cell { memref, position } = Cell::of(&mut self.builder, pointer)?;
        let state = OpState::new(OpKind::MemRefAtomicRmw).operands(&[value, memref, position]);
        Some(self.builder.value(state.attr("kind", kind.attr()).result(self.ty?)))
    }
}

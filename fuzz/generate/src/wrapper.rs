//! Hides a generated function behind a new entry, for passes that change signatures.
//!
//! The function becomes a private kernel, and the entry calls it with a signature that the pass leaves alone. So the pass
//! must also rewrite a call, and may change the kernel's signature in ways that the oracle could not follow.

use loopcheck_interp::{Argument, Input, Scalar, Value};
use loopcheck_ir::dialect::affine::Applied;
use loopcheck_ir::dialect::arith::{Cast, IntBinary};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{
    AffineMap, Attr, Builder, DYNAMIC, Layout, MemRefType, Module, OpId, OpKind, OpState, Point, Type, ValueId,
};

use crate::builder::with_map_layout;
use crate::{Choices, Generated};

const WIDE: Type = Type::Int(64);
const HALF: Type = Type::Int(32);

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Wrapper {
    /// The entry returns tensors where the kernel returns memrefs.
    Results,
    /// The entry has two `i32` for each `i64` of the kernel.
    WideIntegers,
    /// The same with the kernel inlined, for a pass that rewrites `i64` in ops and refuses it in signatures.
    InlinedWideIntegers,
    /// The kernel's memrefs get other layouts, and the entry copies its own to those and back.
    Layouts,
}

/// What the entry does about one parameter of the kernel.
#[derive(Clone, Copy)]
enum Passing {
    Unchanged,
    Halves,
    /// The kernel gets a copy of this type.
    Copy(Type),
}

fn is_static(ty: Type) -> bool {
    ty.shape().is_some_and(|shape| !shape.contains(&DYNAMIC))
}

fn has_halves(ty: Type) -> bool {
    let is_plain = |memref: &MemRefType| memref.layout == Layout::Identity && is_static(ty);
    ty.element() == WIDE && ty.as_tensor().is_none() && ty.as_memref().is_none_or(is_plain)
}

/// Whether `buffer` has the identity layout, and none of its users needs that or names it in a result.
fn takes_any_layout(module: &Module, buffer: ValueId) -> bool {
    use OpKind::*;
    let is_access =
        |(user, _)| matches!(module.kind(user), AffineLoad | AffineStore | MemRefLoad | MemRefStore | MemRefDealloc);
    module.type_of(buffer).as_memref().is_some_and(|it| it.layout == Layout::Identity)
        && module.uses(buffer).all(is_access)
}

/// Gives layouts to some of the buffers that `function` allocates.
fn lay_out_allocations(module: &mut Module, function: Func, choices: &mut Choices) {
    for op in module.find_all(function.0, |op| matches!(module.kind(op), OpKind::MemRefAlloc | OpKind::MemRefAlloca)) {
        let buffer = module.result(op);
        let is_wanted = takes_any_layout(module, buffer) && choices.chance(80);
        if let Some((ty, symbols)) = is_wanted.then(|| with_map_layout(module.type_of(buffer), true, choices)).flatten()
        {
            let sizes = module.segment(op, 0).to_vec();
            let symbols: Vec<_> =
                (0..symbols).map(|_| Builder::before(module, op).const_index(choices.between(0, 3))).collect();
            module.set_segments(op, &[&sizes, &symbols]);
            module.set_type(buffer, ty);
        }
    }
}

/// An affine map; or column-major or row-major strides, perhaps with gaps.
fn with_layout(module: &Module, buffer: ValueId, choices: &mut Choices) -> Option<Type> {
    let ty = module.type_of(buffer);
    let (memref, shape) = (ty.as_memref()?, ty.shape().filter(|shape| !shape.is_empty() && is_static(ty))?);
    takes_any_layout(module, buffer).then_some(())?;
    if choices.chance(65) {
        return with_map_layout(ty, false, choices).map(|(ty, _)| ty);
    }
    let (mut strides, mut stride) = (vec![0; shape.len()], choices.between(1, 2));
    let is_column_major = choices.chance(50);
    for step in 0..shape.len() {
        let dimension = if is_column_major { step } else { shape.len() - 1 - step };
        strides[dimension] = stride;
        stride *= shape[dimension].max(1) + choices.between(0, 1);
    }
    let layout = Layout::Strided { strides, offset: choices.between(0, 2) };
    Some(MemRefType { layout, ..memref.clone() }.shaped(Some(shape)))
}

fn shift(builder: &mut Builder, ty: Type) -> ValueId {
    builder.constant(if ty.is_scalar() { Attr::int(32, ty) } else { Attr::dense(ty, vec![32]) })
}

fn join(builder: &mut Builder, halves: &[ValueId]) -> ValueId {
    let ty = builder.type_of(halves[0]).with_element(WIDE);
    let [low, high] = [0, 1].map(|half| builder.cast(Cast::ExtUI, halves[half], ty));
    let shift = shift(builder, ty);
    let high = builder.binary(IntBinary::ShLI, high, shift);
    builder.binary(IntBinary::OrI, low, high)
}

fn split(builder: &mut Builder, wide: ValueId) -> Vec<ValueId> {
    let ty = builder.type_of(wide);
    let shift = shift(builder, ty);
    let high = builder.binary(IntBinary::ShRUI, wide, shift);
    [wide, high].map(|half| builder.cast(Cast::TruncI, half, ty.with_element(HALF))).into()
}

/// Writes to each cell of the buffers `to` what `convert` makes of that cell of the buffers `from`.
fn copy(
    builder: &mut Builder,
    from: &[ValueId],
    to: &[ValueId],
    convert: fn(&mut Builder, &[ValueId]) -> Vec<ValueId>,
) {
    let (after, mut indices) = (builder.point, Vec::new());
    for &size in builder.type_of(from[0]).shape().unwrap_or_default() {
        let [lower, upper] = [0, size].map(AffineMap::constant);
        let each = builder.affine_for(Applied::new(&lower, &[]), Applied::new(&upper, &[]), 1, &[]);
        indices.push(each.iv(builder));
        let body = builder.body(each.0);
        builder.point = Point::Before(builder.at_end(body).simple(OpKind::AffineYield, &[]));
    }
    let cells: Vec<_> = from.iter().map(|&buffer| builder.load(buffer, &indices)).collect();
    for (cell, &buffer) in convert(builder, &cells).into_iter().zip(to) {
        builder.store(cell, buffer, &indices);
    }
    builder.point = after;
}

fn halves_of(argument: &Argument) -> Vec<Argument> {
    let half = |shift: u32| {
        let half = |it: Scalar| Scalar::int((it.bits() >> shift) as i64, 32);
        match argument {
            Argument::Value(Value::Scalar(scalar)) => half(*scalar).into(),
            Argument::Value(Value::Array(array)) => array.mapv(half).into(),
            Argument::SameBuffer(_) => argument.clone(),
        }
    };
    vec![half(0), half(32)]
}

/// Puts the body of `kernel` in the place of its only call, unless it has several blocks.
fn inline(module: &mut Module, call: OpId, kernel: Func) {
    let &[body] = module.blocks(module.regions(kernel.0)[0]) else { return };
    let Some(end) = module.last_op(body) else { return };
    for (parameter, argument) in module.arguments(body).to_vec().into_iter().zip(module.operands(call).to_vec()) {
        module.replace_all_uses(parameter, argument);
    }
    let results = module.operands(end).to_vec();
    for op in Vec::from_iter(module.ops(body).filter(|&op| op != end)) {
        module.detach(op);
        module.insert(op, Point::Before(call));
    }
    module.replace_op(call, &results);
    module.erase(kernel.0);
}

impl Wrapper {
    fn passing(self, module: &Module, parameter: ValueId, choices: &mut Choices) -> Passing {
        match self {
            Self::WideIntegers | Self::InlinedWideIntegers if has_halves(module.type_of(parameter)) => Passing::Halves,
            Self::Layouts => with_layout(module, parameter, choices).map_or(Passing::Unchanged, Passing::Copy),
            _ => Passing::Unchanged,
        }
    }

    fn results(self, builder: &mut Builder, result: ValueId) -> Vec<ValueId> {
        let ty = builder.type_of(result);
        match (self, ty.as_memref().and(ty.shape())) {
            (Self::WideIntegers | Self::InlinedWideIntegers, None) if has_halves(ty) => split(builder, result),
            (Self::Results, Some(shape)) => {
                let state = OpState::new(OpKind::BufferizationToTensor).operands(&[result]);
                vec![builder.value(state.attr("restrict", Attr::Unit).result(Type::tensor(shape, ty.element())))]
            }
            _ => vec![result],
        }
    }

    /// Gives `program` a new entry of the same name. Copies of two arguments that are one buffer would come apart, so
    /// such inputs are dropped, and if there is no other the program is left as it is.
    pub fn wrap(self, module: &mut Module, program: &mut Generated, choices: &mut Choices) {
        let is_usable = |input: &Input| !input.iter().any(|it| matches!(it, Argument::SameBuffer(_)));
        let Some(body) = program.entry.body(module).filter(|_| program.inputs.iter().any(is_usable)) else { return };
        program.inputs.retain(is_usable);
        let (kernel, name) = (program.entry, program.entry.name(module).to_owned());
        let (parameters, results) = (module.arguments(body).to_vec(), kernel.signature(module).results.clone());
        let passings: Vec<_> = parameters.iter().map(|&it| self.passing(module, it, choices)).collect();

        if self == Self::Layouts {
            lay_out_allocations(module, kernel, choices);
        }

        let kernel_name = format!("{name}_kernel");
        module.set_attr(kernel.0, "sym_name", Attr::string(&kernel_name));
        module.set_attr(kernel.0, "sym_visibility", Attr::string("private"));
        let entry = Builder::before(module, kernel.0).func(&name, &[], &[]);
        let block = module.body(entry.0);
        let builder = &mut Builder::new(module, Point::End(block));
        let (mut arguments, mut copies) = (Vec::new(), Vec::new());
        for (&parameter, &passing) in parameters.iter().zip(&passings) {
            let ty = builder.type_of(parameter);
            let (own, inner): (Vec<_>, _) = match passing {
                Passing::Unchanged => (vec![ty], ty),
                Passing::Halves => (vec![ty.with_element(HALF); 2], ty),
                Passing::Copy(strided) => (vec![ty], strided),
            };
            let own: Vec<_> = own.into_iter().map(|ty| builder.add_argument(block, ty)).collect();
            builder.set_type(parameter, inner);
            arguments.push(match passing {
                Passing::Unchanged => own[0],
                _ if ty.as_memref().is_none() => join(builder, &own),
                _ => {
                    let buffer = builder.alloc(OpKind::MemRefAlloc, inner, &[]);
                    copy(builder, &own, &[buffer], |it, cells| {
                        vec![if let [cell] = *cells { cell } else { join(it, cells) }]
                    });
                    copies.push((buffer, own));
                    buffer
                }
            });
        }
        let call = builder.call(&kernel_name, &arguments, &results);
        for (buffer, own) in copies {
            match own.len() {
                1 => copy(builder, &[buffer], &own, |_, cells| cells.into()),
                _ => copy(builder, &[buffer], &own, |it, cells| split(it, cells[0])),
            }
        }
        let given = builder.results(call).to_vec();
        let returned: Vec<_> = given.into_iter().flat_map(|result| self.results(builder, result)).collect();
        builder.simple(OpKind::Return, &returned);

        module.set_attr(kernel.0, "function_type", Attr::signature(&module.types_of(&parameters), &results));
        let signature = Attr::signature(&module.types_of(module.arguments(block)), &module.types_of(&returned));
        module.set_attr(entry.0, "function_type", signature);
        let passed = |(argument, passing): (&Argument, &Passing)| match passing {
            Passing::Halves => halves_of(argument),
            _ => vec![argument.clone()],
        };
        program.inputs.iter_mut().for_each(|input| *input = input.iter().zip(&passings).flat_map(passed).collect());
        program.entry = entry;
        if self == Self::InlinedWideIntegers {
            inline(module, call, kernel);
        }
    }
}

//! Makes the `spirv.func` that a kernel was lowered to the body of that kernel.
//!
//! `convert-gpu-to-spirv` leaves each `gpu.func` as it was. To run that would compare the source with itself.

use loopcheck_ir::dialect::gpu::{Dimension, GpuId, Launch, attributions};
use loopcheck_ir::lowered_kernels::{holds_kernels, lowered_kernel, lowered_module, symbol_in};
use loopcheck_ir::{Attr, Builder, DYNAMIC, Module, OpId, OpKind, OpState, Point, SymbolTable, Type, ValueId};
use rustc_hash::FxHashMap;

use super::memory::{Pointee, variable};
use super::{control, convert, emulation, short_name};

/// The most calls that are inlined into one kernel. Inlining can make a small program exponentially larger.
const MAX_CALLS: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum IndexWidth {
    Narrow,
    Full,
}

/// The integers that follow `name = [` in the text of an attribute.
fn listed(attr: &Attr, name: &str) -> Option<Vec<i64>> {
    let Attr::Opaque(text) = attr else { return None };
    text.split_once(&format!("{name} = ["))?.1.split_once(']')?.0.split(',').map(|it| it.trim().parse().ok()).collect()
}

fn workgroup_size(module: &Module, container: OpId, function: OpId) -> Option<Vec<i64>> {
    let of_mode = |op: OpId| {
        let is_its =
            module.attr_or_property(op, "fn")?.as_symbol()?.first().map(|it| &**it) == module.symbol_name(function);
        (is_its && super::keyword(module, op, "execution_mode")? == "LocalSize").then_some(())?;
        module.attr_or_property(op, "values")?.as_array()?.iter().map(Attr::as_int).collect()
    };
    let declared = module.attr(function, "spirv.entry_point_abi").and_then(|abi| listed(abi, "workgroup_size"));
    declared.or_else(|| module.ops(module.body(container)).find_map(of_mode))
}

/// Whether some launch of `kernel` may have blocks of another size than `size`.
fn has_other_launch(module: &Module, kernel: OpId, size: &[i64]) -> bool {
    let symbols = SymbolTable::new(module);
    let is_its = |op| module.kind(op) == OpKind::GpuLaunchFunc && symbols.resolve_attr(op, "kernel") == Some(kernel);
    let fits = |launch| {
        let sizes = Launch(launch).block_size(module).into_iter().zip(size.iter().chain(std::iter::repeat(&1)));
        sizes.into_iter().all(|(value, &size)| module.constant_int(value) == Some(size))
    };
    !module.find_all(module.root(), is_its).into_iter().all(fits)
}

/// Why the lowered kernel need not behave as `kernel` does, through no fault of the pass.
fn why_incomparable(module: &Module, kernel: OpId, container: OpId, function: OpId) -> Option<String> {
    if workgroup_size(module, container, function).is_none_or(|size| has_other_launch(module, kernel, &size)) {
        return Some("a SPIR-V entry point whose workgroup size is not the constant block size of its launch".into());
    }
    emulation(module, function, (module, kernel))
}

/// Adds a buffer in workgroup memory to a kernel that has no private buffers.
fn add_attribution(module: &mut Module, kernel: OpId, ty: Type) -> ValueId {
    let count = attributions(module, kernel).0.len();
    module.set_attr(kernel, "workgroup_attributions", Attr::i64(count as i64 + 1));
    module.add_argument(module.body(kernel), ty)
}

fn built_in(builder: &mut Builder, name: &str, ty: Type) -> Option<ValueId> {
    let id = match name {
        "LocalInvocationId" => GpuId::ThreadId,
        "WorkgroupId" => GpuId::BlockId,
        "NumWorkgroups" => GpuId::GridDim,
        "WorkgroupSize" => GpuId::BlockDim,
        "GlobalInvocationId" => GpuId::GlobalId,
        "SubgroupLocalInvocationId" => GpuId::LaneId,
        "SubgroupId" => GpuId::SubgroupId,
        "NumSubgroups" => GpuId::NumSubgroups,
        "SubgroupSize" => GpuId::SubgroupSize,
        _ => return None,
    };
    if !id.has_dimension() {
        let value = builder.value(OpState::new(id).result(Type::Index));
        return convert(builder, value, ty);
    }
    let along = |&dimension: &Dimension| {
        let value = builder.gpu_id(id, dimension);
        convert(builder, value, ty.element())
    };
    let elements: Vec<_> = Dimension::ALL.iter().map(along).collect::<Option<_>>()?;
    Some(builder.value(OpState::new(OpKind::VectorFromElements).operands(&elements).result(ty)))
}

/// What the host passes for a parameter or a global of type `ty`, given the kernel's `argument`.
fn bind(builder: &mut Builder, argument: ValueId, ty: Type) -> Option<ValueId> {
    match Pointee::of(ty) {
        _ if builder.type_of(argument).as_memref().is_some() => {
            Some(builder.cast(OpKind::UnrealizedConversionCast, argument, ty))
        }
        Some(pointee) => {
            let value = convert(builder, argument, pointee.element)?;
            variable(builder, ty, Some(value))
        }
        None => convert(builder, argument, ty),
    }
}

struct Kernel<'m> {
    module: &'m mut Module,
    op: OpId,
    container: OpId,
    function: OpId,
    arguments: Vec<ValueId>,
    /// The pointer to each global that has been used.
    globals: FxHashMap<OpId, ValueId>,
}

impl Kernel<'_> {
    fn symbol(&self, user: OpId, attr: &str) -> Option<OpId> {
        symbol_in(self.module, self.container, self.module.attr_or_property(user, attr)?.as_symbol()?.first()?)
    }

    fn build_body(&mut self) -> Option<()> {
        let body = self.module.body(self.op);
        let parameters = self.module.types_of(self.module.arguments(self.module.entry_block(self.function, 0)?));
        let builder = &mut Builder::new(self.module, Point::End(body));
        let bound = self.arguments.iter().zip(parameters).map(|(&argument, ty)| bind(builder, argument, ty));
        let bound: Vec<_> = bound.collect::<Option<_>>()?;
        control::inline(builder, self.function, &bound)?;
        builder.simple(OpKind::GpuReturn, &[]);
        self.inline_calls()?;
        for op in self.find("mlir.addressof") {
            self.replace_address(op);
        }
        Some(())
    }

    fn find(&self, name: &str) -> Vec<OpId> {
        self.module.find_all(self.op, |op| short_name(self.module, op) == Some(name))
    }

    fn inline_calls(&mut self) -> Option<()> {
        for _ in 0..MAX_CALLS {
            let Some(&call) = self.find("FunctionCall").first() else { return Some(()) };
            let (callee, arguments) = (self.symbol(call, "callee")?, self.module.operands(call).to_vec());
            let results = control::inline(&mut Builder::before(self.module, call), callee, &arguments)?;
            (results.len() == self.module.results(call).len()).then(|| self.module.replace_op(call, &results))?;
        }
        None
    }

    fn pointer_to(&mut self, global: OpId, ty: Type) -> Option<ValueId> {
        // `spirv-lower-abi-attrs` names the global of an argument after the function and the argument's position.
        let start = format!("{}_arg_", self.module.symbol_name(self.function)?);
        let position = self.module.symbol_name(global)?.strip_prefix(&start).and_then(|it| it.parse::<usize>().ok());
        let source = match position {
            Some(position) => *self.arguments.get(position)?,
            None if ty.to_string().ends_with("Workgroup>") => {
                let buffer = Pointee::of(ty)?.buffer(Some(Attr::Enum("gpu.address_space", "workgroup")))?;
                add_attribution(self.module, self.op, buffer)
            }
            None => return None,
        };
        let point = self.module.start_of(self.module.body(self.op));
        bind(&mut Builder::new(self.module, point), source, ty)
    }

    fn replace_address(&mut self, op: OpId) -> Option<()> {
        let (global, &pointer) = (self.symbol(op, "variable")?, self.module.results(op).first()?);
        if let Some(name) = self.module.attr_or_property(global, "built_in").and_then(Attr::as_str).map(str::to_owned) {
            for (load, _) in self.module.uses(pointer).collect::<Vec<_>>() {
                let &result =
                    self.module.results(load).first().filter(|_| short_name(self.module, load) == Some("Load"))?;
                let ty = self.module.type_of(result);
                super::try_replace(self.module, load, |module| {
                    built_in(&mut Builder::before(module, load), &name, ty).map(|it| vec![it])
                });
            }
            return Some(());
        }
        let known = self.globals.get(&global).copied();
        let value = known.or_else(|| self.pointer_to(global, self.module.type_of(pointer)))?;
        self.globals.insert(global, value);
        self.module.replace_op(op, &[value]);
        Some(())
    }
}

/// Whether the SPIR-V holds an `index` in 64 bits. The ids show that, and without any the answer is no.
fn has_wide_ids(module: &Module, container: OpId) -> bool {
    let is_id = |op| module.attr_or_property(op, "built_in").is_some();
    let widens = |op: OpId| {
        let source = || module.defining_op(*module.operands(op).first()?).and_then(|it| module.operands(it).first());
        let is_from_ids = source().is_some_and(|&it| module.type_of(it) == Type::vector(&[3], Type::I32));
        short_name(module, op) == Some("UConvert") && is_from_ids
    };
    !module.find_all(container, is_id).is_empty() && !module.find_all(container, widens).is_empty()
}

/// Whether `op` is a `gpu.func` whose module has been converted.
fn is_lowered(module: &Module, op: OpId) -> bool {
    module.kind(op) == OpKind::GpuFunc && module.parent_op(op).and_then(|outer| lowered_module(module, outer)).is_some()
}

fn refuse(module: &mut Module, kernel: OpId, what: &str) {
    module.make_unsupported(kernel, what, module.location(kernel));
}

/// Replaces the body of `kernel` by that of its `spirv.func`. `None` if it has not been lowered.
pub(super) fn take_lowered_body(module: &mut Module, kernel: OpId) -> Option<IndexWidth> {
    let Some((container, function)) = lowered_kernel(module, kernel) else {
        is_lowered(module, kernel).then(|| refuse(module, kernel, "a kernel that is missing from its `spirv.module`"));
        return None;
    };
    let reason = why_incomparable(module, kernel, container, function);
    let body = module.clear_body(kernel)?;
    let arguments = module.arguments(body).to_vec();
    let reason = reason.or_else(|| {
        let built =
            Kernel { module, op: kernel, container, function, arguments, globals: FxHashMap::default() }.build_body();
        built.is_none().then(|| "SPIR-V whose parameters or calls have an unknown form".to_owned())
    });
    if let Some(reason) = reason {
        refuse(module, kernel, &reason);
    }
    Some(if has_wide_ids(module, container) { IndexWidth::Full } else { IndexWidth::Narrow })
}

/// Keeps each kernel that has been lowered from running in the place of its SPIR-V.
pub(crate) fn refuse_kernels(module: &mut Module) {
    for kernel in module.find_all(module.root(), |op| is_lowered(module, op)) {
        refuse(module, kernel, "SPIR-V in a module that does not verify");
    }
}

/// Upstream's conversion takes a `memref.alloc` in workgroup memory for one buffer that the whole block shares. This gives
/// the kernels of `module` that meaning, if `target` has been through that conversion.
pub(crate) fn share_workgroup_allocations(module: &mut Module, target: &Module) {
    if target.find_all(target.root(), |op| holds_kernels(target, op)).is_empty() {
        return;
    }
    let is_shared = |space: &Attr| match space {
        Attr::Opaque(text) => text.ends_with("<Workgroup>"),
        _ => space.as_int() == Some(3) || space.as_keyword() == Some("workgroup"),
    };
    for op in module.find_all(module.root(), |op| module.kind(op) == OpKind::MemRefAlloc) {
        let (buffer, ty) = (module.result(op), module.type_of(module.result(op)));
        let kernel = module.ancestors(op).find(|&it| matches!(module.kind(it), OpKind::GpuFunc | OpKind::GpuLaunch));
        let Some(kernel) = kernel.filter(|&it| attributions(module, it).1.is_empty()) else { continue };
        if ty.as_memref().and_then(|it| it.space.as_ref()).is_some_and(is_shared)
            && ty.shape().is_some_and(|it| !it.contains(&DYNAMIC))
        {
            let frees =
                module.uses(buffer).map(|(user, _)| user).filter(|&it| module.kind(it) == OpKind::MemRefDealloc);
            frees.collect::<Vec<_>>().into_iter().for_each(|it| module.erase(it));
            let shared = add_attribution(module, kernel, ty);
            module.replace_op(op, &[shared]);
        }
    }
}

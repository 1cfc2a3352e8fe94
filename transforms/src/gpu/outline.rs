//! Moves the body of a `gpu.launch` into a `gpu.func` in a `gpu.module` of its own.
//!
//! The kernel gets copies of the constants that it uses and of the functions that it calls. Every other value becomes
//! an argument. That includes globals, because a copy of a global would be separate memory.

use loopcheck_ir::dialect::gpu::{Dimension, GpuId, Launch, attributions};
use loopcheck_ir::{Attr, Builder, Mapping, Module, OpId, OpKind, OpState, Point, ValueId};
use rustc_hash::FxHashSet;

use super::kernel::callees;
use crate::pass::Context;
use crate::{Plan, Refusal};

#[derive(Debug)]
pub struct Outlining {
    launch: Launch,
    function: OpId,
    callees: Vec<OpId>,
}

/// Checks outlining the `gpu.launch` `launch`.
///
/// ```
/// # use loopcheck_ir::OpKind;
/// # use loopcheck_transforms::{Plan, gpu::outline};
/// let mut module = loopcheck_ir::parse(
///     "func.func @f(%A: memref<8xindex>, %n: index) {
///        gpu.launch blocks(%i, %j, %k) in (%a = %n, %b = %n, %c = %n) threads(%x, %y, %z) in (%d = %n, %e = %n, %f = %n) {
///          memref.store %x, %A[%x] : memref<8xindex>
///          gpu.terminator
///        }
///        return
///      }",
/// )?;
/// let launch = module.find_all(module.root(), |op| module.kind(op) == OpKind::GpuLaunch)[0];
/// outline::check(&module, launch).unwrap().apply(&mut module);
/// assert_eq!(module.find_all(module.root(), |op| module.kind(op) == OpKind::GpuFunc).len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(module: &Module, launch: OpId) -> Result<Outlining, Refusal> {
    let refuse = |op, reason| Err(Refusal::unsuitable(module, op, reason));
    let function = module.ancestors(launch).find(|&op| module.kind(op) == OpKind::Func);
    let Some(function) =
        function.filter(|&it| module.parent_op(it).is_some_and(|table| module.kind(table) == OpKind::Module))
    else {
        return refuse(launch, "is not in a host function");
    };
    if !module.segment(launch, 7).is_empty() {
        return refuse(launch, "has clusters");
    }
    let callees = callees(module, launch)?;
    let names_symbol = |op| module.attrs(op).iter().any(|attr| attr.value.as_symbol().is_some());
    let cannot_move = |op| match module.kind(op) {
        OpKind::GpuLaunch | OpKind::GpuLaunchFunc => op != launch,
        OpKind::Call => false,
        OpKind::MemRefGetGlobal => !module.contains(launch, op),
        _ => names_symbol(op),
    };
    match [launch].iter().chain(&callees).find_map(|&root| module.find_all(root, cannot_move).pop()) {
        Some(op) => refuse(op, "launches a kernel, or uses a host symbol that a gpu.module cannot reach"),
        None => Ok(Outlining { launch: Launch(launch), function, callees }),
    }
}

impl Outlining {
    fn unused_name(&self, module: &Module, table: OpId) -> String {
        let stem = format!("{}_kernel", module.symbol_name(self.function).expect("a function has a name"));
        let taken: FxHashSet<_> = module.ops(module.body(table)).filter_map(|op| module.symbol_name(op)).collect();
        let mut names = std::iter::once(stem.clone()).chain((0..).map(|number| format!("{stem}_{number}")));
        names.find(|name| !taken.contains(name.as_str())).expect("an endless list")
    }

    /// Returns the values from outside the launch that its body uses, in the order of their first use.
    fn captured(&self, module: &Module) -> Vec<ValueId> {
        let (launch, mut captured) = (self.launch.0, Vec::new());
        for &operand in module.find_all(launch, |op| op != launch).into_iter().flat_map(|op| module.operands(op)) {
            if !module.defined_inside(operand, launch) && !captured.contains(&operand) {
                captured.push(operand);
            }
        }
        captured
    }

    /// Builds the `gpu.func` at the builder's insertion point. It takes `arguments`, and has a copy of each of
    /// `constants`.
    fn build_kernel(&self, builder: &mut Builder, name: &str, arguments: &[ValueId], constants: &[ValueId]) {
        let (launch, body) = (self.launch, builder.body(self.launch.0));
        let (old, shared) = (builder.arguments(body).to_vec(), attributions(builder, launch.0).0.len());
        let (config, buffers) = old.split_at(Launch::CONFIG_ARGUMENTS);
        let mut state = OpState::new(OpKind::GpuFunc)
            .attr("sym_name", Attr::string(name))
            .attr("function_type", Attr::signature(&builder.types_of(arguments), &[]))
            .attr("gpu.kernel", Attr::Unit)
            .attr("workgroup_attributions", Attr::i64(shared as i64));
        for (attribute, sizes) in
            [("known_grid_size", launch.grid_size(builder)), ("known_block_size", launch.block_size(builder))]
        {
            let known = sizes
                .iter()
                .map(|&size| builder.constant_int(size).filter(|size| (1..=i32::MAX.into()).contains(size)));
            if let Some(known) = known.collect() {
                state = state.attr(attribute, Attr::IntArray(32, known));
            }
        }
        let parameters = [arguments, buffers].concat();
        let region = builder.region_with(&builder.types_of(&parameters));
        let (kernel, entry) = (builder.build(state.region(region)), builder.blocks(region)[0]);
        for (position, block) in builder.blocks(builder.regions(launch.0)[0]).to_vec().into_iter().enumerate() {
            let end = builder.last_op(block).expect("a block has a terminator");
            if builder.kind(end) == OpKind::GpuTerminator {
                builder.set_kind(end, OpKind::GpuReturn);
            }
            if position == 0 {
                builder.move_body(block, Point::End(entry));
                builder.insert(end, Point::End(entry));
            } else {
                builder.append_block(region, block);
            }
        }
        let builder = &mut builder.at(builder.start_of(entry));
        let mut replacements: Vec<_> = parameters.into_iter().zip(builder.arguments(entry).iter().copied()).collect();
        let ids = [GpuId::BlockId, GpuId::ThreadId, GpuId::GridDim, GpuId::BlockDim];
        for (position, &argument) in config.iter().enumerate() {
            if builder.is_used(argument) {
                replacements.push((argument, builder.gpu_id(ids[position / 3], Dimension::ALL[position % 3])));
            }
        }
        for &constant in constants {
            let (op, point) = (builder.defining_op(constant).expect("a constant op"), builder.point);
            let copy = builder.clone_op(op, point, &mut Mapping::default());
            replacements.push((constant, builder.result(copy)));
        }
        for (old, new) in replacements {
            builder.replace_uses_if(old, new, |module, user| module.contains(kernel, user));
        }
    }
}

impl Plan for Outlining {
    fn apply(self, module: &mut Module) {
        let (launch, table) = (self.launch.0, module.parent_op(self.function).expect("a function of a module"));
        for global in module.find_all(launch, |op| module.kind(op) == OpKind::MemRefGetGlobal) {
            module.insert(global, Point::Before(launch));
        }
        let (constants, arguments): (Vec<_>, Vec<_>) =
            self.captured(module).into_iter().partition(|&value| module.constant_attr(value).is_some());
        let (name, place) = (self.unused_name(module, table), module.after(self.function));
        module.set_attr(table, "gpu.container_module", Attr::Unit);
        let mut builder = Builder::before(module, launch);
        let region = builder.region_with(&[]);
        builder.at(place).build(OpState::new(OpKind::GpuModule).attr("sym_name", Attr::string(&name)).region(region));
        let inside = Point::End(builder.blocks(region)[0]);
        self.callees.iter().for_each(|&callee| _ = builder.clone_op(callee, inside, &mut Mapping::default()));
        self.build_kernel(&mut builder.at(inside), &name, &arguments, &constants);

        let segments: Vec<_> =
            (0..11).map(|group| builder.segment(launch, group)).chain([&arguments[..], &[]]).collect();
        let state =
            OpState::new(OpKind::GpuLaunchFunc).segments(&segments).results(&builder.types_of(builder.results(launch)));
        let call =
            builder.build(state.attr("kernel", Attr::Symbol([name.as_str().into(), name.as_str().into()].into())));
        let tokens = module.results(call).to_vec();
        module.replace_op(launch, &tokens);
    }
}

pub(crate) fn run(context: &mut Context) {
    let module = &*context.module;
    for launch in module.find_all(module.root(), |op| module.kind(op) == OpKind::GpuLaunch) {
        context.attempt(launch, |module, _| check(module, launch));
    }
}

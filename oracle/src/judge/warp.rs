//! Judges a function that is written for the lanes of a warp, and so cannot be called from the host.
//!
//! Each side gets one more function, the *launcher*. It starts one warp whose lanes all call the function, and returns
//! each result with the lanes as a first dimension. Only the source decides how the arguments are passed, since a pass
//! may remove every `gpu.warp_execute_on_lane_0`.

use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::dialect::gpu::{Dimension, GpuId};
use loopcheck_ir::program::unused_symbol;
use loopcheck_ir::{Attr, Builder, Module, OpId, OpKind, Type, ValueId};

use super::{Inputs, Oracle};
use crate::outcome::{Judgement, Setup};
use crate::side::Side;

/// No device has larger blocks.
const MAX_LANES: i64 = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Passing {
    /// Each lane gets its own id.
    LaneId,
    /// Each lane gets its own part of an input that has one more dimension.
    Distributed,
    Uniform,
}

/// How a warp calls a function.
struct Warp {
    lanes: i64,
    arguments: Vec<Passing>,
    /// Whether `gpu.thread_id x` is a lane id, so that a block cannot be wider than the warp.
    fills_block: bool,
}

fn is_thread_id_x(module: &Module, op: OpId) -> bool {
    module.kind(op) == GpuId::ThreadId.into()
        && module.attr(op, "dimension").and_then(Dimension::from_attr) == Some(Dimension::X)
}

impl Warp {
    /// `None` unless the warp ops of `function` stand outside any launch, and say what its lanes are.
    fn of(module: &Module, function: Func) -> Option<Self> {
        let ops =
            module.find_all(function.0, |op| matches!(module.kind(op), OpKind::GpuWarpExecute | OpKind::GpuLaunch));
        let size = |&op: &OpId| module.attr(op, "warp_size").and_then(Attr::as_int);
        let lanes = size(ops.first()?).filter(|lanes| (1..=MAX_LANES).contains(lanes))?;
        let parameters = module.arguments(function.body(module)?);
        let position = |value: ValueId| parameters.iter().position(|&parameter| parameter == value);
        let mut warp = Self { lanes, arguments: vec![Passing::Uniform; parameters.len()], fills_block: false };
        for op in ops {
            (size(&op) == Some(lanes)).then_some(())?;
            let (&lane, parts) = module.operands(op).split_first()?;
            match module.defining_op(lane) {
                None => warp.arguments[position(lane)?] = Passing::LaneId,
                Some(id) if is_thread_id_x(module, id) => warp.fills_block = true,
                Some(id) => (module.kind(id) == GpuId::LaneId.into()).then_some(())?,
            }
            for (&part, &whole) in parts.iter().zip(module.arguments(module.body(op))) {
                if let Some(position) = position(part).filter(|_| module.type_of(part) != module.type_of(whole)) {
                    warp.arguments[position] = Passing::Distributed;
                }
            }
        }
        let can_be_stored = |ty: &Type| ty.is_scalar() || ty.as_vector().is_some();
        function.signature(module).results.iter().all(can_be_stored).then_some(warp)
    }

    /// Whether one warp shows all that `function` can do. That is not so if it depends on the rest of its launch.
    fn is_enough_for(&self, side: &Side, function: Func) -> bool {
        let module = side.module;
        let depends_on_launch = |op| match module.kind(op) {
            OpKind::GpuId(GpuId::LaneId | GpuId::SubgroupSize) => false,
            OpKind::GpuId(_) => !(self.fills_block && is_thread_id_x(module, op)),
            OpKind::GpuAllReduce => true,
            _ => module.attr(op, "gpu.known_block_size").or(module.attr(op, "gpu.known_grid_size")).is_some(),
        };
        module.kind(function.0) == OpKind::Func
            && side
                .reachable_symbols(function.0)
                .into_iter()
                .all(|it| module.find_all(it, depends_on_launch).is_empty())
    }

    /// A copy of the module of `side` with a launcher for `function`. Its other ops keep their ids.
    fn launcher(&self, side: &Side, function: Func) -> (Module, Func) {
        let (callee, signature) = (function.name(side.module), function.signature(side.module));
        let mut module = side.module_for(function);
        let name = unused_symbol(&module, &format!("{callee}.launcher"));
        let per_lane = |&ty: &Type| Type::memref(&[self.lanes], ty);
        let input = |(ty, &passing): (&Type, _)| if passing == Passing::Distributed { per_lane(ty) } else { *ty };
        let inputs: Vec<_> = signature.inputs.iter().zip(&self.arguments).map(input).collect();
        let results: Vec<_> = signature.results.iter().map(per_lane).collect();

        let builder = &mut Builder::before(&mut module, function.0);
        let launcher = builder.func(&name, &inputs, &results);
        let body = builder.body(launcher.0);
        // `--arg` finds an argument by its name.
        for (&theirs, ours) in
            side.module.arguments(side.module.body(function.0)).iter().zip(builder.arguments(body).to_vec())
        {
            side.module.value_name(theirs).into_iter().for_each(|name| builder.set_value_name(ours, name));
        }
        let host = &mut builder.at_end(body);
        let buffers: Vec<_> = results.iter().map(|&ty| host.alloc(OpKind::MemRefAlloc, ty, &[])).collect();
        let (one, lanes) = (host.const_index(1), host.const_index(self.lanes));
        let launch = host.gpu_launch([one; 3], [lanes, one, one]);
        host.simple(OpKind::Return, &buffers);

        let (given, kernel) = (host.arguments(body).to_vec(), host.body(launch.0));
        let thread = &mut host.at_end(kernel);
        let lane = thread.gpu_id(GpuId::ThreadId, Dimension::X);
        let pass = |(value, passing): (ValueId, &Passing)| match passing {
            Passing::LaneId => lane,
            Passing::Distributed => thread.load(value, &[lane]),
            Passing::Uniform => value,
        };
        let arguments: Vec<_> = given.into_iter().zip(&self.arguments).map(pass).collect();
        let call = thread.call(callee, &arguments, &signature.results);
        for (result, buffer) in thread.results(call).to_vec().into_iter().zip(buffers) {
            thread.store(result, buffer, &[lane]);
        }
        thread.simple(OpKind::GpuTerminator, &[]);
        (module, launcher)
    }
}

impl Oracle {
    /// `None` if the source is no function for a warp. The two functions take and give the same.
    pub(super) fn judge_in_warp(
        &self,
        (source, function): (&Side, Func),
        (target, transformed): (&Side, Func),
        inputs: Inputs,
    ) -> Option<Judgement> {
        let warp = Warp::of(source.module, function)?;
        let is_alike = function.signature(source.module) == transformed.signature(target.module);
        (is_alike && warp.is_enough_for(source, function) && warp.is_enough_for(target, transformed)).then_some(())?;
        let ((before, launcher), (after, target_launcher)) =
            (warp.launcher(source, function), warp.launcher(target, transformed));
        let (mut before, after) = (Side::new(&before), Side::new(&after));
        before.unregistered.clone_from(&source.unregistered);
        let mut judgement = self.compare((&before, launcher), (&after, target_launcher), inputs);
        // The launcher is not in the module that the caller has.
        if let Setup::Calls(calls) = &mut judgement.setup {
            calls.iter_mut().filter(|call| call.function == launcher).for_each(|call| call.function = function);
        }
        Some(judgement)
    }
}

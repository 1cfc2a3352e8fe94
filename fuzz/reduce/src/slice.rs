//! The ops of a function that one of its outputs depends on.
//!
//! The slice follows operands, the terminators that give a region's results, and the writes to each buffer that is
//! read. It does not enter callees, and takes distinct arguments for distinct buffers, so it is a guess that has to be
//! tried.

use std::collections::BTreeSet;

use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Attr, Effects, Module, OpId, OpKind, Type, ValueDef, ValueId};
use rustc_hash::FxHashSet;

/// Something that the caller of a function can observe.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Observed {
    Result(usize),
    Argument(usize),
    Global(String),
    Prints,
}

struct Slicer<'m> {
    module: &'m Module,
    function: OpId,
    ops: BTreeSet<OpId>,
    values: FxHashSet<ValueId>,
    pending: Vec<ValueId>,
}

impl Slicer<'_> {
    fn add_op(&mut self, op: OpId) {
        let module = self.module;
        if op != self.function && self.ops.insert(op) {
            self.pending.extend(module.operands(op));
            // Whether an op in a region runs depends on the ops around it, and on their branches and conditions.
            if let Some(parent) = module.parent_op(op) {
                self.add_op(parent);
                self.add_terminators(parent, |end| {
                    !module.successors(end).is_empty() || module.kind(end) == OpKind::ScfCondition
                });
            }
            if module.kind(op).effects() != Effects::Nested {
                self.add_terminators(op, |_| true);
            }
        }
    }

    fn add_terminators(&mut self, op: OpId, is_wanted: impl Fn(OpId) -> bool) {
        let module = self.module;
        let blocks = module.regions(op).iter().flat_map(|&region| module.blocks(region));
        for end in blocks.filter_map(|&block| module.last_op(block)).filter(|&end| is_wanted(end)) {
            module.walk(end, &mut |inner| self.add_op(inner));
        }
    }

    fn add_value(&mut self, value: ValueId) {
        let module = self.module;
        let is_buffer = |value: ValueId| module.type_of(value).as_memref().is_some();
        match module.def(value) {
            ValueDef::Argument(block, _) => {
                let carrier = module.block_owner(block).filter(|_| module.type_of(value) != Type::Index);
                carrier.filter(|&op| op != self.function).into_iter().for_each(|op| self.add_terminators(op, |_| true));
            }
            _ => module.defining_op(value).into_iter().for_each(|op| {
                self.add_op(op);
                self.add_terminators(op, |_| true);
            }),
        }
        for (user, _) in module.uses(value).filter(|_| is_buffer(value)) {
            self.pending.extend(module.results(user).iter().filter(|&&result| is_buffer(result)));
            if matches!(module.kind(user).effects(), Effects::Write | Effects::ReadWrite | Effects::Unknown) {
                self.add_op(user);
            }
        }
    }
}

/// The ops in `function` that `observed` depends on.
pub fn slice(module: &Module, function: Func, observed: &Observed) -> BTreeSet<OpId> {
    let ops = |kinds: &[OpKind]| module.find_all(function.0, |op| kinds.contains(&module.kind(op)));
    let mut slicer = Slicer {
        module,
        function: function.0,
        ops: BTreeSet::new(),
        values: FxHashSet::default(),
        pending: Vec::new(),
    };
    match observed {
        Observed::Result(position) => {
            slicer
                .pending
                .extend(ops(&[OpKind::Return]).into_iter().filter_map(|op| module.operands(op).get(*position)));
        }
        Observed::Argument(position) => {
            slicer.pending.extend(function.body(module).and_then(|body| module.arguments(body).get(*position)));
        }
        Observed::Global(name) => {
            let is_it =
                |&op: &OpId| module.attr(op, "name").and_then(Attr::as_symbol).is_some_and(|it| *it[0] == **name);
            slicer
                .pending
                .extend(ops(&[OpKind::MemRefGetGlobal]).into_iter().filter(is_it).map(|op| module.result(op)));
        }
        Observed::Prints => {
            ops(&[OpKind::VectorPrint, OpKind::GpuPrintf, OpKind::Call]).into_iter().for_each(|op| slicer.add_op(op));
        }
    }
    while let Some(value) = slicer.pending.pop() {
        if slicer.values.insert(value) {
            slicer.add_value(value);
        }
    }
    slicer.ops
}

/// Whether any output of `function` depends on `op`. An op of another function counts if a call or a launch does.
pub fn reaches_output(module: &Module, function: Func, op: OpId) -> bool {
    let (signature, own) = (function.signature(module), module.find_all(function.0, |_| true));
    let global = |&op: &OpId| module.attr(op, "name")?.as_symbol().map(|path| Observed::Global(path[0].to_string()));
    let outputs = (0..signature.results.len()).map(Observed::Result);
    let outputs = outputs.chain((0..signature.inputs.len()).map(Observed::Argument));
    let mut needed = outputs
        .chain(own.iter().filter_map(global))
        .chain([Observed::Prints])
        .flat_map(|it| slice(module, function, &it));
    match own.contains(&op) {
        true => needed.any(|it| it == op),
        false => needed.any(|it| module.kind(it).effects() == Effects::Unknown),
    }
}

#[cfg(test)]
mod tests {
    use loopcheck_interp::Options;
    use loopcheck_ir::program::program_ops;

    use super::*;
    use crate::{Search, Stage, TestCase};

    #[test]
    fn the_first_candidate_holds_only_what_the_output_needs() {
        let module = loopcheck_ir::parse(
            "func.func @f() -> (f32, f32, f32) {
               %x = arith.constant 2.0 : f32
               %kept = memref.alloca() : memref<f32>
               %other = memref.alloca() : memref<f32>
               %a = math.exp %x : f32
               %b = math.sin %x : f32
               memref.store %a, %kept[] : memref<f32>
               memref.store %b, %other[] : memref<f32>
               %c = memref.load %kept[] : memref<f32>
               %d = memref.load %other[] : memref<f32>
               vector.print %c : f32
               return %d, %c, %b : f32, f32, f32
             }",
        )
        .unwrap();
        let case = TestCase { entry: module.function("f"), ..TestCase::of(&module) };
        let mut search = Search::new(case, (), &Options::default(), 32, Stage::Inputs);
        search.try_slice_first(Observed::Result(1));
        let [candidate] = &search.candidates()[..] else { panic!("not one candidate") };
        let sliced = &candidate.case.module;
        let names: Vec<_> = program_ops(sliced).into_iter().map(|op| sliced.kind(op).name()).collect();
        let expected = "func.func arith.constant memref.alloca math.exp memref.store memref.load func.return";
        assert_eq!(names.join(" "), expected);
    }
}

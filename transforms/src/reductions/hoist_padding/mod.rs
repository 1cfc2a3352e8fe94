//! Hoists a `tensor.pad` out of the `scf.for` loops around it.
//!
//! There are two strategies. If the padded tensor comes from outside the loops, `pack` computes all the padded tiles
//! before them. If it is an `iter_arg`, `carry` makes the loop carry the padded tensor instead, and removes the padding
//! once after the loop. The padded shape must be static.

mod carry;
mod limits;
mod pack;

use loopcheck_ir::dialect::scf::ScfFor;
use loopcheck_ir::{DYNAMIC, Module, OpId, OpKind, Type, ValueId};

use self::carry::Carrying;
use self::pack::Packing;
use crate::bounds::Bounds;
use crate::pass::Context;
use crate::range::Ranges;
use crate::{Analysis, Plan, Refusal, loops};

#[derive(Debug)]
pub struct Hoisting(Strategy);

#[derive(Debug)]
enum Strategy {
    Packed(Packing),
    Carried(Carrying),
}

/// Checks hoisting `pad` out of at most `depth` of the loops directly around it. If `permutation` is not empty, packed
/// tiles are stored transposed by it, as `linalg.transpose` defines that.
///
/// ```
/// # use loopcheck_ir::OpKind;
/// # use loopcheck_transforms::{Analysis, Plan, reductions::hoist_padding};
/// let mut module = loopcheck_ir::parse(
///     "func.func @f(%x: tensor<10xi32>, %zero: i32) {
///        %c0 = arith.constant 0 : index
///        %c4 = arith.constant 4 : index
///        %c10 = arith.constant 10 : index
///        scf.for %i = %c0 to %c10 step %c4 {
///          %size = affine.min affine_map<(i) -> (10 - i, 4)>(%i)
///          %rest = arith.subi %c4, %size : index
///          %slice = tensor.extract_slice %x[%i] [%size] [1] : tensor<10xi32> to tensor<?xi32>
///          %tile = tensor.pad %slice low[0] high[%rest] {
///          ^bb0(%at: index):
///            tensor.yield %zero : i32
///          } : tensor<?xi32> to tensor<4xi32>
///          %last = tensor.extract %tile[%c0] : tensor<4xi32>
///          vector.print %last : i32
///        }
///        return
///      }",
/// )?;
/// let pad = module.find_all(module.root(), |op| module.kind(op) == OpKind::TensorPad)[0];
/// hoist_padding::check(&module, &Analysis::new(&module), pad, 1, &[]).unwrap().apply(&mut module);
/// let packed = module.find_all(module.root(), |op| module.kind(op) == OpKind::TensorEmpty)[0];
/// assert_eq!(module.type_of(module.result(packed)).to_string(), "tensor<3x4xi32>");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(
    module: &Module,
    analysis: &Analysis,
    pad: OpId,
    depth: usize,
    permutation: &[usize],
) -> Result<Hoisting, Refusal> {
    let unsuitable = |reason| Err(Refusal::unsuitable(module, pad, reason));
    let is_signed_index_loop = |target: &ScfFor| {
        module.type_of(target.iv(module)) == Type::Index && module.attr(target.0, "unsignedCmp").is_none()
    };
    let mut nest: Vec<ScfFor> = module
        .ancestors(pad)
        .map_while(|around| ScfFor::of(module, around).filter(is_signed_index_loop))
        .take(depth)
        .collect();
    nest.reverse();
    let tile = (module.kind(pad) == OpKind::TensorPad).then(|| module.type_of(module.result(pad)));
    let shape =
        tile.filter(|tile| tile.as_tensor().is_some_and(|it| it.encoding.is_none())).and_then(|tile| tile.shape());
    let Some(shape) = shape.filter(|shape| !shape.contains(&DYNAMIC)) else {
        return unsuitable("does not give a tensor of static shape");
    };
    let is_permutation = permutation.len() == shape.len() && (0..shape.len()).all(|it| permutation.contains(&it));
    if depth == 0 {
        return Err(Refusal::NothingToDo);
    } else if nest.is_empty() {
        return unsuitable("is not directly inside a signed `scf.for` over `index`");
    } else if !permutation.is_empty() && !is_permutation {
        return unsuitable("has a rank that differs from the length of `transpose`");
    } else if !loops::statements(module, module.body(pad)).into_iter().all(|op| loops::is_pure(module, op)) {
        return unsuitable("computes its padding with a side effect or a region");
    }
    if let Some(carrying) = carry::check(module, analysis, pad, nest[nest.len() - 1])? {
        return Ok(Hoisting(Strategy::Carried(carrying)));
    }
    // A pad that cannot leave an outer loop may still be hoisted out of the inner ones.
    let mut attempts = (0..nest.len()).map(|outer| pack::check(module, pad, &nest[outer..], permutation));
    let first = attempts.next().expect("a loop");
    first
        .or_else(|refusal| attempts.find_map(Result::ok).ok_or(refusal))
        .map(|packing| Hoisting(Strategy::Packed(packing)))
}

/// Returns the operands of `op`, and the values from outside that its regions use.
fn inputs(module: &Module, op: OpId) -> Vec<ValueId> {
    let used = module.find_all(op, |_| true).into_iter().flat_map(|inner| module.operands(inner));
    used.copied().filter(|&value| !module.defined_inside(value, op)).collect()
}

fn always_runs(module: &Module, target: ScfFor) -> bool {
    Bounds::of_iv(module, target.iv(module)).is_some_and(|bounds| Ranges::new(module).always_runs(&bounds))
}

impl Plan for Hoisting {
    fn apply(self, module: &mut Module) {
        match self.0 {
            Strategy::Packed(packing) => packing.apply(module),
            Strategy::Carried(carrying) => carrying.apply(module),
        }
    }
}

pub(crate) fn run(context: &mut Context) {
    let depth = context.step.int("loops").unwrap_or(1) as usize;
    let permutation: Vec<usize> = context.step.list("transpose").into_iter().map(|it| it as usize).collect();
    context.on_ops(
        |kind| kind == OpKind::TensorPad,
        |module, analysis, pad| check(module, analysis, pad, depth, &permutation),
    );
}

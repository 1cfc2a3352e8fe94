//! Computes all the padded tiles of a loop nest before the nest, and stores them in one packed tensor.
//!
//! The *packing loops* are those whose induction variable the tile depends on. Each is copied, and adds a leading
//! dimension to the packed tensor. Any other loop becomes a test that it has an iteration, so that no tile is computed
//! that the original nest would not have computed.

use loopcheck_ir::dialect::arith::{IntBinary, IntPredicate};
use loopcheck_ir::dialect::scf::ScfFor;
use loopcheck_ir::dialect::{Mixed, Slice};
use loopcheck_ir::{Attr, Builder, Mapping, Module, OpId, OpKind, OpState, Point, ValueId};

use super::limits::MaxTripCount;
use super::{always_runs, inputs};
use crate::reductions::build;
use crate::{Plan, Refusal, loops};

#[derive(Debug)]
enum Role {
    /// The tile depends on the loop's induction variable.
    Packing(MaxTripCount),
    /// The tile does not depend on the loop, but the loop may be empty.
    Guarded,
    /// The tile does not depend on the loop, and the loop always has an iteration.
    Skipped,
}

#[derive(Debug)]
pub struct Packing {
    pad: OpId,
    /// The loops, outermost first.
    nest: Vec<(ScfFor, Role)>,
    /// The backward slice: the ops in the nest that compute the pad's inputs and the bounds, definitions first.
    slice: Vec<OpId>,
    permutation: Vec<usize>,
}

pub fn check(module: &Module, pad: OpId, nest: &[ScfFor], permutation: &[usize]) -> Result<Packing, Refusal> {
    let (root, mut slice, mut roles) = (nest[0].0, Vec::new(), Vec::new());
    let is_iv = |value| nest.iter().any(|target| target.iv(module) == value);
    let mut needed = inputs(module, pad);
    if !needed.iter().all(|&value| loops::pure_slice(module, root, value, &is_iv, &mut slice)) {
        return Err(Refusal::unsuitable(
            module,
            pad,
            "needs a value that the loops carry, load or compute in a region",
        ));
    }
    for &target in nest.iter().rev() {
        let iv = target.iv(module);
        let is_packing = needed.contains(&iv) || slice.iter().any(|&op| module.operands(op).contains(&iv));
        if !is_packing && always_runs(module, target) {
            roles.push(Role::Skipped);
            continue;
        }
        let bounds = &module.operands(target.0)[..if is_packing { 3 } else { 2 }];
        let unbounded =
            || Refusal::unsuitable(module, target.0, "has a trip count that cannot be bounded before the nest");
        if !bounds.iter().all(|&bound| loops::pure_slice(module, root, bound, &is_iv, &mut slice)) {
            return Err(unbounded());
        }
        needed.extend(bounds);
        roles.push(if is_packing {
            Role::Packing(MaxTripCount::of(module, root, target).ok_or_else(unbounded)?)
        } else {
            Role::Guarded
        });
    }
    let nest = nest.iter().copied().zip(roles.into_iter().rev()).collect();
    Ok(Packing { pad, nest, slice, permutation: permutation.to_vec() })
}

/// Emits the zero-based number of the current iteration of `target`, which is its index in the packed tensor.
fn slot(builder: &mut Builder, target: ScfFor) -> Mixed {
    let (lower, step) = (target.lower_bound(builder), target.step(builder));
    let mut slot = target.iv(builder);
    if builder.constant_int(lower) != Some(0) {
        slot = builder.binary(IntBinary::SubI, slot, lower);
    }
    if builder.constant_int(step) != Some(1) {
        slot = builder.binary(IntBinary::DivUI, slot, step);
    }
    Mixed::Dynamic(slot)
}

/// Returns the slice of the packed tensor that holds one tile of this shape.
fn tile_slice(slots: &[Mixed], shape: &[Mixed]) -> Slice {
    Slice {
        offsets: slots.iter().copied().chain(shape.iter().map(|_| Mixed::Static(0))).collect(),
        sizes: slots.iter().map(|_| Mixed::Static(1)).chain(shape.iter().copied()).collect(),
        strides: vec![Mixed::Static(1); slots.len() + shape.len()],
    }
}

fn permuted(builder: &Builder, tile: ValueId, permutation: &[usize]) -> Vec<Mixed> {
    let shape = builder.type_of(tile).shape().unwrap_or(&[]);
    (0..shape.len())
        .map(|dimension| Mixed::Static(shape[permutation.get(dimension).copied().unwrap_or(dimension)]))
        .collect()
}

fn transposed(builder: &mut Builder, tile: ValueId, permutation: &[usize]) -> ValueId {
    if permutation.is_sorted() {
        return tile;
    }
    let (shape, element) = (permuted(builder, tile, permutation), builder.type_of(tile).element());
    let empty = build::empty(builder, &shape, element);
    let permutation = Attr::IntArray(64, permutation.iter().map(|&dimension| dimension as i64).collect());
    let state = OpState::new(OpKind::LinalgTranspose).operands(&[tile, empty]).attr("permutation", permutation);
    build::linalg(builder, state, |_, cells| cells[0])
}

impl Packing {
    /// Builds the packing code for the loop at `level` and those inside it, and returns `packed` with their tiles
    /// inserted.
    fn fill(
        &self,
        builder: &mut Builder,
        level: usize,
        mut packed: ValueId,
        slots: &mut Vec<Mixed>,
        mapping: &mut Mapping,
    ) -> ValueId {
        let Some((target, role)) = self.nest.get(level) else {
            let point = builder.point;
            let pad = builder.clone_op(self.pad, point, mapping);
            let tile = transposed(builder, builder.result(pad), &self.permutation);
            if slots.is_empty() {
                return tile;
            }
            let insert =
                tile_slice(slots, &permuted(builder, tile, &[])).state(OpKind::TensorInsertSlice, &[tile, packed]);
            return builder.value(insert.result(builder.type_of(packed)));
        };
        let [lower, upper, step] = [0, 1, 2].map(|operand| mapping.get(builder.operands(target.0)[operand]));
        let wrapper = match role {
            Role::Skipped => None,
            Role::Guarded => {
                let (runs, ty) = (builder.cmpi(IntPredicate::Slt, lower, upper), builder.type_of(packed));
                let branch = builder.scf_if(runs, &[ty], true);
                let otherwise = builder.entry_block(branch, 1).expect("built with an else branch");
                builder.at_end(otherwise).simple(OpKind::ScfYield, &[packed]);
                Some(branch)
            }
            Role::Packing(_) => {
                let copy = builder.scf_for(lower, upper, step, &[packed]);
                mapping.insert(target.iv(builder), copy.iv(builder));
                packed = copy.iter_args(builder)[0];
                let body = builder.body(copy.0);
                slots.push(slot(&mut builder.at_end(body), copy));
                Some(copy.0)
            }
        };
        let point = wrapper.map_or(builder.point, |wrapper| Point::End(builder.body(wrapper)));
        for &op in &self.slice {
            if builder.parent_op(op) == Some(target.0) {
                builder.clone_op(op, point, mapping);
            }
        }
        let filled = self.fill(&mut builder.at(point), level + 1, packed, slots, mapping);
        wrapper.map_or(filled, |wrapper| {
            builder.at(point).simple(OpKind::ScfYield, &[filled]);
            builder.result(wrapper)
        })
    }
}

impl Plan for Packing {
    fn apply(self, module: &mut Module) {
        let (padded, builder) = (module.result(self.pad), &mut Builder::before(module, self.nest[0].0.0));
        let (shape, element) = (permuted(builder, padded, &self.permutation), builder.type_of(padded).element());
        let packing = || {
            self.nest.iter().filter_map(|(target, role)| {
                if let Role::Packing(max_trips) = role { Some((*target, max_trips)) } else { None }
            })
        };
        let sizes: Vec<Mixed> =
            packing().map(|(_, max_trips)| max_trips.emit(builder)).chain(shape.iter().copied()).collect();
        let empty = build::empty(builder, &sizes, element);
        let mut tile = self.fill(builder, 0, empty, &mut Vec::new(), &mut Mapping::default());

        builder.point = Point::Before(self.pad);
        let slots: Vec<Mixed> = packing().map(|(target, _)| slot(builder, target)).collect();
        if !slots.is_empty() {
            let extract = tile_slice(&slots, &shape).state(OpKind::TensorExtractSlice, &[tile]);
            tile = builder.value(extract.result(build::tensor_type(&shape, element)));
        }
        let mut inverse = self.permutation.clone();
        self.permutation.iter().enumerate().for_each(|(position, &dimension)| inverse[dimension] = position);
        let tile = transposed(builder, tile, &inverse);
        module.replace_op(self.pad, &[tile]);
        loops::erase_unused(module, &[module.defining_op(empty).as_slice(), &self.slice].concat());
    }
}

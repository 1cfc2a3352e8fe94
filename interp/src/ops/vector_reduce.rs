//! Runs vector reductions, contractions, outer products and scans.
//!
//! Upstream leaves the order of a reduction unspecified. Here it starts from the accumulator and proceeds in row-major
//! order.

use loopcheck_ir::dialect::arith::{AtomicKind, Cast};
use loopcheck_ir::{AffineExpr, AffineMap, Attr, Module, OpId, OpKind, ValueId};
use triomphe::Arc;

use crate::Scalar;
use crate::dense::DenseArray;
use crate::fault::{Fallible, require, unsupported};
use crate::machine::Machine;
use crate::memory::Memory;
use crate::scalar::cast::Conversion;
use crate::scalar::{FastMath, ScalarOp, ScalarType, sign};
use crate::shape::{Dims, Elements, element_count, for_each_index};

/// The position of the lane that a projected permutation picks for `point`.
#[inline(always)]
fn project(lanes: &Elements, map: &AffineMap, point: &[i64]) -> Fallible<usize> {
    let subscript = |expr: &AffineExpr| if let AffineExpr::Dim(at) = *expr { point[at as usize] } else { 0 };
    lanes.position_of(map.results.iter().map(subscript))
}

/// The mask's lane at `index`, or true if there is no mask.
fn lane_of(mask: Option<&Elements>, index: &[i64]) -> Fallible<Scalar> {
    mask.map_or(Ok(Scalar::bool(true)), |mask| mask.get(index))
}

/// The op's `kind`, and the type of its result's lanes.
pub(crate) fn combining_kind(module: &Module, op: OpId) -> Fallible<(AtomicKind, ScalarType)> {
    let element = module.type_of(module.result(op)).element();
    let keyword = module.attr(op, "kind").and_then(Attr::as_keyword).unwrap_or("add");
    let kind = AtomicKind::of_keyword(keyword, element)
        .ok_or_else(|| unsupported(format!("combining {element} by {keyword}")))?;
    Ok((kind, ScalarType::within(element)?))
}

/// The cast, if any, that extends an operand of a contraction to the type of its accumulator.
pub(crate) fn promotion(from: ScalarType, to: ScalarType) -> Fallible<Option<ScalarOp>> {
    let cast = match (from, to) {
        _ if from == to => return Ok(None),
        (ScalarType::Int(_), ScalarType::Int(_)) => Cast::ExtSI,
        (ScalarType::Float(_), ScalarType::Float(_)) if from.width() < to.width() => Cast::ExtF,
        _ => return Err(unsupported("a contraction whose accumulator type is not an extension of its operands' type")),
    };
    Ok(Some(ScalarOp::Cast(Conversion::new(cast, from, to))))
}

impl<M: Memory> Machine<'_, M> {
    pub(super) fn vector_reduction(&mut self, op: OpId) -> Fallible {
        let (operands, mask) = (self.module.operands(op), self.mask.take());
        let (source, (kind, num)) = (self.array(operands[0]), combining_kind(self.module, op)?);
        let (combiner, fast_math) = (ScalarOp::combiner(kind, num)?, FastMath::of(self.module, op));
        let reduced =
            if self.module.kind(op) == OpKind::VectorReduction { vec![0] } else { self.ints(op, "reduction_dims") };
        // With no dimension to reduce, upstream returns the source and ignores the accumulator.
        if reduced.is_empty() {
            return self.set_array(self.module.result(op), source);
        }
        let mut result = match operands.get(1) {
            Some(&accumulator) => (*self.array(accumulator)).clone(),
            None => self.filled(&[], num, num.identity(kind))?,
        };
        self.charge(source.data.len())?;
        for_each_index(&source.shape, |index| {
            let kept: Dims =
                (0..).zip(index).filter(|(dimension, _)| !reduced.contains(dimension)).map(|(_, &at)| at).collect();
            let (old, lane) = (result.get(&kept)?, source.get(index)?);
            let new = self.progress.arithmetic.apply(combiner, fast_math, [old, lane, lane])?;
            result.set(&kept, self.choose(lane_of(mask.as_deref(), index)?, new, old)?)
        })?;
        if operands.len() == 1 {
            result.data.update(|sum| self.note_zero_sign_of_sum(kind, num, sum));
        }
        self.set_array(self.module.result(op), result)
    }

    /// Records that the sign of a zero result is unspecified, for a float sum with no accumulator. Some of upstream's
    /// lowerings start such a sum from +0.0, and others from its first term.
    pub fn note_zero_sign_of_sum(&mut self, kind: AtomicKind, num: ScalarType, sum: Scalar) -> Scalar {
        let is_free = kind == AtomicKind::AddF && sum.unsigned(num.width() - 1) == 0;
        self.progress.arithmetic.zero_sign_is_free |= is_free;
        if is_free && self.options.exact_floats { sign::unspecified(sum) } else { sum }
    }

    /// The lanes of `value`, extended to the type `to`.
    fn promoted(&mut self, value: ValueId, to: ScalarType) -> Fallible<Arc<Elements>> {
        let lanes = self.array(value);
        let Some(cast) = promotion(ScalarType::within(self.module.type_of(value))?, to)? else { return Ok(lanes) };
        let mut extended = DenseArray::zeros(to, 0);
        extended.map(&mut self.progress.arithmetic, (cast, FastMath::NONE), [&lanes.data; 3])?;
        Ok(Arc::new(Elements::new(&lanes.shape, extended)))
    }

    pub(super) fn contract(&mut self, op: OpId) -> Fallible {
        let (operands, mask) = (self.module.operands(op), self.mask.take());
        let (kind, num) = combining_kind(self.module, op)?;
        let (combiner, multiply) = (ScalarOp::combiner(kind, num)?, ScalarOp::multiplier(num));
        let maps = self.module.attr(op, "indexing_maps").and_then(Attr::as_array).unwrap_or(&[]);
        let maps: Vec<&AffineMap> = maps.iter().filter_map(Attr::as_map).collect();
        let (lhs, rhs) = (self.promoted(operands[0], num)?, self.promoted(operands[1], num)?);
        let mut result = (*self.array(operands[2])).clone();
        let mut space = Dims::from_elem(1, maps[0].dims as usize);
        for (expr, &size) in maps[0].results.iter().zip(&lhs.shape).chain(maps[1].results.iter().zip(&rhs.shape)) {
            if let AffineExpr::Dim(at) = *expr {
                space[at as usize] = size;
            }
        }
        let iterators = self.module.attr(op, "iterator_types").and_then(Attr::as_array).unwrap_or(&[]);
        for (at, iterator) in (0..).zip(iterators) {
            let combines = space[at as usize] > 1 && !maps[2].results.contains(&AffineExpr::Dim(at));
            require(
                !combines || iterator.as_keyword() == Some("reduction"),
                "a parallel dimension of the contraction is missing from its result",
            )?;
        }
        // Each point costs as much fuel as it would in a loop nest: three loads, two arithmetic ops and a store.
        self.charge(element_count(&space)?.saturating_mul(6))?;
        for_each_index(&space, |point| {
            let (a, b) = (lhs.data.get(project(&lhs, maps[0], point)?), rhs.data.get(project(&rhs, maps[1], point)?));
            let (product, at) = (self.combine(multiply, a, b)?, project(&result, maps[2], point)?);
            let old = result.data.get(at);
            let new = self.combine(combiner, old, product)?;
            result.data.set(at, self.choose(lane_of(mask.as_deref(), point)?, new, old)?);
            Ok(())
        })?;
        self.set_array(self.module.result(op), result)
    }

    pub(super) fn outer_product(&mut self, op: OpId) -> Fallible {
        let (operands, mask) = (self.module.operands(op), self.mask.take());
        let (lhs, rhs, (kind, num)) =
            (self.array(operands[0]), self.array(operands[1]), combining_kind(self.module, op)?);
        let accumulator = operands.get(2).map(|&accumulator| self.array(accumulator));
        self.lanewise(op, |machine, index| {
            let (a, b) = (lhs.get(&index[..1])?, rhs.get(&index[1..])?);
            let product = machine.combine(ScalarOp::multiplier(num), a, b)?;
            let Some(accumulator) = &accumulator else { return Ok(product) };
            let old = accumulator.get(index)?;
            let new = match (kind, num) {
                // The op is defined to use a fused multiply-add.
                (AtomicKind::AddF, ScalarType::Float(float)) => {
                    machine.progress.arithmetic.apply(ScalarOp::Fma(float), FastMath::NONE, [a, b, old])?
                }
                _ => machine.combine(ScalarOp::combiner(kind, num)?, old, product)?,
            };
            machine.choose(lane_of(mask.as_deref(), index)?, new, old)
        })
    }

    pub(super) fn scan(&mut self, op: OpId) -> Fallible {
        let (operands, results) = (self.module.operands(op), self.module.results(op));
        let (source, mut running, (kind, num)) =
            (self.array(operands[0]), (*self.array(operands[1])).clone(), combining_kind(self.module, op)?);
        let (combiner, along) =
            (ScalarOp::combiner(kind, num)?, self.int_attr(op, "reduction_dim").unwrap_or(0) as usize);
        let inclusive = self.int_attr(op, "inclusive").is_some_and(|set| set != 0);
        self.lanewise(op, |machine, index| {
            let (mut kept, mut taken) = (Dims::from_slice(index), Dims::from_slice(index));
            kept.remove(along);
            taken[along] -= i64::from(!inclusive);
            let value = match (index[along], inclusive) {
                (0, true) => source.get(index)?,
                (0, false) => running.get(&kept)?,
                _ => machine.combine(combiner, running.get(&kept)?, source.get(&taken)?)?,
            };
            running.set(&kept, value).map(|()| value)
        })?;
        self.set_array(results[1], running)
    }
}

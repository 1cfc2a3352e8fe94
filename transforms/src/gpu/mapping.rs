//! Reads the `mapping` attribute of an `scf.forall`, and replaces such a loop by its body under a predicate.
//!
//! The induction variables are computed from block or thread ids, and the predicate turns off the ids that have no
//! iteration. The loop must count from 0 in steps of 1, with constant trip counts.

use loopcheck_ir::dialect::arith::{IntBinary, IntPredicate};
use loopcheck_ir::dialect::gpu::Dimension;
use loopcheck_ir::dialect::math::IntUnary;
use loopcheck_ir::dialect::scf::ScfForall;
use loopcheck_ir::{Attr, Builder, Module, OpId, Point, ValueId, intern};

use super::kernel::{build_if, product};
use crate::Refusal;

pub(super) const MAX_LINEAR_IDS: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Level {
    Block,
    Warpgroup,
    Warp,
    Thread,
    Lane,
}

impl Level {
    const ALL: [Self; 5] = [Self::Block, Self::Warpgroup, Self::Warp, Self::Thread, Self::Lane];

    fn name(self) -> &'static str {
        ["gpu.block", "gpu.warpgroup", "gpu.warp", "gpu.thread", "gpu.lane"][self as usize]
    }

    /// Returns a `mapping` for `rank` induction variables, in which the last gets the id that varies fastest.
    pub fn row_major(self, rank: usize) -> Attr {
        let id = |id: usize| if rank > 3 { intern(&format!("linear_dim_{id}")) } else { Dimension::ALL[id].name() };
        Attr::array((0..rank).rev().map(|position| Attr::Enum(self.name(), id(position))))
    }
}

enum Entry {
    Id { level: Level, is_linear: bool, id: usize },
    Mask(u64),
}

impl Entry {
    fn read(attr: &Attr) -> Option<Self> {
        let &Attr::Enum(name, body) = attr else {
            let Attr::Opaque(text) = attr else { return None };
            let bits = text.strip_prefix("#gpu.mask<")?.strip_suffix('>')?.trim();
            let decimal = || bits.parse().ok().or(bits.parse::<i64>().ok().map(|bits| bits as u64));
            return bits
                .strip_prefix("0x")
                .map_or_else(decimal, |hex| u64::from_str_radix(hex, 16).ok())
                .map(Self::Mask);
        };
        let level = Level::ALL.into_iter().find(|level| level.name() == name)?;
        Some(match body.strip_prefix("linear_dim_") {
            Some(id) => Self::Id { level, is_linear: true, id: id.parse().ok()? },
            None => Self::Id { level, is_linear: false, id: Dimension::from_name(body)? as usize },
        })
    }
}

/// Returns the level of the first id in a loop's mapping.
pub(super) fn level_of(module: &Module, op: OpId) -> Option<Level> {
    let entries = module.attr(op, "mapping")?.as_array()?.iter();
    entries
        .filter_map(Entry::read)
        .find_map(|entry| if let Entry::Id { level, .. } = entry { Some(level) } else { None })
}

#[derive(Clone, Debug)]
pub(super) struct Mapping {
    pub forall: ScfForall,
    pub level: Level,
    is_linear: bool,
    mask: Option<u64>,
    /// The id, induction variable and trip count of each dimension, in the order of the ids.
    dimensions: Vec<(usize, ValueId, i64)>,
}

/// The blocks or threads that a loop is distributed over.
#[derive(Clone, Copy, Debug)]
pub(super) struct ProcessorGrid {
    /// The size of the grid or of the block.
    pub sizes: [i64; 3],
    pub warp_size: i64,
}

impl Mapping {
    pub fn read(module: &Module, forall: ScfForall) -> Result<Self, Refusal> {
        let refuse = |reason| Err(Refusal::unsuitable(module, forall.0, reason));
        let (mut ids, mut masks) = (Vec::new(), Vec::new());
        for attr in module.attr(forall.0, "mapping").and_then(Attr::as_array).unwrap_or(&[]) {
            match Entry::read(attr) {
                Some(Entry::Id { level, is_linear, id }) => ids.push((level, is_linear, id)),
                Some(Entry::Mask(bits)) => masks.push(bits),
                None => return refuse("has a mapping that is not of the gpu dialect"),
            }
        }
        let Some(&(level, is_linear, _)) = ids.first() else { return refuse("has no `mapping`") };
        let repeats = |position: usize| ids[..position].iter().any(|earlier| earlier.2 == ids[position].2);
        let starts = forall.lower_bounds(module).into_iter().map(|lower| lower.as_const(module));
        let mut starts_and_steps = starts.zip(forall.steps(module).into_iter().map(|step| step.as_const(module)));
        if ids.iter().any(|id| id.0 != level) {
            return refuse("mixes mappings of different levels");
        } else if ids.iter().any(|id| id.1 != is_linear) {
            return refuse("mixes linear ids with x, y or z");
        } else if ids.len() > if is_linear { MAX_LINEAR_IDS } else { 3 } {
            return refuse("has more dimensions than there are ids (3, or 10 linear ids)");
        } else if (0..ids.len()).any(repeats) || masks.len() > 1 {
            return refuse("uses one id or mask twice");
        } else if !is_linear && !masks.is_empty() {
            return refuse("has a mask, which needs linear ids");
        } else if !is_linear && level == Level::Lane {
            return refuse("maps to lanes, which needs linear ids");
        } else if starts_and_steps.any(|pair| pair != (Some(0), Some(1))) {
            return refuse("does not count from 0 in steps of 1");
        } else if !module.results(forall.0).is_empty() {
            return refuse("has `shared_outs`; bufferize it first");
        }
        let mut dimensions = Vec::new();
        for ((&(_, _, id), &iv), upper) in ids.iter().zip(forall.ivs(module)).zip(forall.upper_bounds(module)) {
            match upper.as_const(module).ok_or(Refusal::UnknownTripCount)? {
                ..=0 => return Err(Refusal::TooFewIterations { trips: 0, needed: 1 }),
                trips => dimensions.push((id, iv, trips)),
            }
        }
        dimensions.sort_unstable();
        Ok(Self { forall, level, is_linear, mask: masks.pop(), dimensions })
    }

    pub fn iterations(&self) -> i64 {
        self.dimensions.iter().fold(1, |product, &(_, _, trips)| product.saturating_mul(trips))
    }

    /// Returns how many consecutive ids share one iteration, such as the threads of a warp. Such a group is a *unit*.
    pub fn unit(&self, warp_size: i64) -> i64 {
        match self.level {
            Level::Warpgroup => 4 * warp_size,
            Level::Warp => warp_size,
            Level::Block | Level::Thread | Level::Lane => 1,
        }
    }

    /// The trip counts along x, y and z.
    fn extents(&self) -> [i64; 3] {
        [0, 1, 2].map(|axis| self.dimensions.iter().find(|it| it.0 == axis).map_or(1, |it| it.2))
    }

    /// Returns the smallest grid or block size that fits all `mappings`.
    pub fn sizes_for(mappings: &[Self], warp_size: i64) -> [i64; 3] {
        let (mut sizes, mut multiple, mut total) = ([1; 3], 1, 1);
        for mapping in mappings {
            let unit = mapping.unit(warp_size);
            if mapping.is_linear {
                let mut set_bits = (0..64).filter(|bit| mapping.mask.is_some_and(|mask| mask >> bit & 1 == 1));
                let units = set_bits.nth(mapping.iterations() as usize - 1).map_or(mapping.iterations(), |bit| bit + 1);
                total = total.max(units.saturating_mul(unit));
            } else {
                let [x, y, z] = mapping.extents();
                sizes = [sizes[0].max(x.saturating_mul(unit)), sizes[1].max(y), sizes[2].max(z)];
                multiple = multiple.max(unit);
            }
        }
        let width = sizes[0].max((total - 1) / product(&sizes[1..]) + 1);
        [((width - 1) / multiple + 1).saturating_mul(multiple), sizes[1], sizes[2]]
    }

    /// Returns the number of complete units that linear ids can select.
    fn units(&self, space: ProcessorGrid) -> i64 {
        let total = product(&space.sizes);
        if self.level == Level::Lane { total.min(space.warp_size) } else { total / self.unit(space.warp_size) }
    }

    /// Returns the mask without the bits of units that do not exist.
    fn mask_in(&self, space: ProcessorGrid) -> Option<u64> {
        let units = self.units(space).min(64) as u32;
        self.mask.map(|mask| mask & u64::MAX.checked_shr(64 - units).unwrap_or(0))
    }

    pub fn require_fit(&self, module: &Module, space: ProcessorGrid) -> Result<(), Refusal> {
        let (unit, [x, y, z]) = (self.unit(space.warp_size), space.sizes);
        let ids = if self.level == Level::Lane { self.units(space) } else { product(&space.sizes) };
        let reason = if !self.is_linear && x % unit != 0 {
            "needs a block whose x is a multiple of its warps or warpgroups"
        } else if !self.is_linear && self.extents().into_iter().zip([x / unit, y, z]).any(|(trips, ids)| trips > ids) {
            "has more iterations along a dimension than there are ids"
        } else if self.level == Level::Lane && self.iterations() > space.warp_size {
            "has more iterations than a warp has lanes"
        } else if self.iterations() > self.units(space) {
            "has more iterations than there are linear ids"
        } else if self.mask.is_some() && ids > 64 * unit {
            "has a mask of 64 bits for more than 64 ids"
        } else if self.mask_in(space).is_some_and(|mask| i64::from(mask.count_ones()) < self.iterations()) {
            "has more iterations than its mask has bits set"
        } else {
            return Ok(());
        };
        Err(Refusal::unsuitable(module, self.forall.0, reason))
    }

    /// Whether every id has an iteration.
    pub fn uses_every_id(&self, space: ProcessorGrid) -> bool {
        let ids = if self.level == Level::Lane { self.units(space) } else { product(&space.sizes) };
        self.iterations() * self.unit(space.warp_size) == ids
    }

    /// Replaces the loop by its body, which runs where `condition` holds and the ids correspond to an iteration.
    pub fn distribute(&self, module: &mut Module, ids: [ValueId; 3], space: ProcessorGrid, condition: Option<ValueId>) {
        let builder = &mut Builder::before(module, self.forall.0);
        let mut conditions = Vec::from_iter(condition);
        if self.is_linear {
            self.bind_linear(builder, ids, space, &mut conditions);
        } else {
            let units = [self.unit(space.warp_size), 1, 1];
            for (axis, trips) in self.extents().into_iter().enumerate() {
                if trips * units[axis] < space.sizes[axis] {
                    conditions.push(compare(builder, IntPredicate::Ult, ids[axis], trips * units[axis]));
                }
            }
            for &(axis, iv, _) in &self.dimensions {
                let index = by_constant(builder, IntBinary::DivUI, ids[axis], units[axis]);
                builder.replace_all_uses(iv, index);
            }
        }
        let predicate = conditions.into_iter().reduce(|a, b| builder.binary(IntBinary::AndI, a, b));
        let point = predicate.map_or(Point::Before(self.forall.0), |predicate| build_if(builder, predicate));
        module.move_body(module.body(self.forall.0), point);
        module.erase(self.forall.0);
    }

    fn bind_linear(
        &self,
        builder: &mut Builder,
        ids: [ValueId; 3],
        space: ProcessorGrid,
        conditions: &mut Vec<ValueId>,
    ) {
        let linear = linear_id(builder, ids, space.sizes);
        let mut number = match self.level {
            Level::Lane => by_constant(builder, IntBinary::RemUI, linear, space.warp_size),
            _ => by_constant(builder, IntBinary::DivUI, linear, self.unit(space.warp_size)),
        };
        if let Some(mask) = self.mask_in(space).filter(|_| !self.uses_every_id(space)) {
            // A unit is active if its bit is set, and its iteration is the number of set bits below that one.
            let [one, mask] = [1, mask as i64].map(|constant| builder.const_index(constant));
            let bit = builder.binary(IntBinary::ShLI, one, number);
            let own = builder.binary(IntBinary::AndI, mask, bit);
            conditions.push(compare(builder, IntPredicate::Ne, own, 0));
            let below = builder.binary(IntBinary::SubI, bit, one);
            let below = builder.binary(IntBinary::AndI, mask, below);
            number = builder.unary(IntUnary::Ctpop, below);
        }
        if !self.uses_every_id(space) {
            conditions.push(compare(builder, IntPredicate::Ult, number, self.iterations()));
        }
        let (&(_, last, _), faster) = self.dimensions.split_last().expect("a mapping has an id");
        for &(_, iv, trips) in faster {
            let index = by_constant(builder, IntBinary::RemUI, number, trips);
            builder.replace_all_uses(iv, index);
            number = by_constant(builder, IntBinary::DivUI, number, trips);
        }
        builder.replace_all_uses(last, number);
    }
}

pub(super) fn by_constant(builder: &mut Builder, op: IntBinary, value: ValueId, constant: i64) -> ValueId {
    if constant == 1 && matches!(op, IntBinary::MulI | IntBinary::DivUI) {
        return value;
    }
    let constant = builder.const_int(constant, builder.type_of(value));
    builder.binary(op, value, constant)
}

pub(super) fn compare(builder: &mut Builder, predicate: IntPredicate, value: ValueId, constant: i64) -> ValueId {
    let constant = builder.const_int(constant, builder.type_of(value));
    builder.cmpi(predicate, value, constant)
}

/// Emits the linear id, in which x varies fastest.
pub(super) fn linear_id(builder: &mut Builder, ids: [ValueId; 3], sizes: [i64; 3]) -> ValueId {
    (1..3).filter(|&axis| sizes[axis] > 1).fold(ids[0], |sum, axis| {
        let term = by_constant(builder, IntBinary::MulI, ids[axis], product(&sizes[..axis]));
        builder.binary(IntBinary::AddI, sum, term)
    })
}

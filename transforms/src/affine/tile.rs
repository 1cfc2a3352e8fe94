//! Tiling of a band, and separation of full tiles from partial ones.
//!
//! The band's loops become the tile loops: they keep their bounds and take larger steps. New *point loops* inside them
//! run from the start of a tile to its end or to the original upper bound, whichever comes first.
//!
//! The band must be rectangular, and tiling it with the given sizes must reverse no dependence.

use loopcheck_ir::dialect::affine::AffineFor;
use loopcheck_ir::{Builder, Mapping, Module, OpKind, Point};
use smallvec::{SmallVec, smallvec};

use crate::bounds::Bounds;
use crate::dependence::require_blockable;
use crate::expr::{Expr, Exprs};
use crate::loops::{self, Band, Uses, Values};
use crate::pass::Context;
use crate::range::Ranges;
use crate::reduction::{self, Reduction};
use crate::{Analysis, Plan, Refusal};

/// The tile size of a loop for which the options give none.
pub(crate) const DEFAULT_SIZE: i64 = 4;

/// The largest step of a tile loop whose trip count is unknown.
const SPAN_LIMIT: i64 = 1 << 32;

/// One strip-mined loop.
#[derive(Clone, Debug)]
pub(crate) struct Strip {
    pub target: AffineFor,
    /// The step from strip to strip.
    pub span: i64,
    /// The bounds of the point loop, which starts at the induction variable of `target`.
    pub points: Bounds,
}

impl Strip {
    pub fn new(module: &Module, target: AffineFor, size: i64) -> Result<Self, Refusal> {
        let bounds = Bounds::of(module, target)?;
        let trips = bounds.trip_count();
        let size = size.min(trips.unwrap_or(size)).max(1);
        let span = size.checked_mul(bounds.step).filter(|&span| trips.is_some() || size == 1 || span <= SPAN_LIMIT);
        let span = span.filter(|&span| Ranges::new(module).can_add_to_iv(&bounds, span)).ok_or(Refusal::Overflow)?;
        let mut upper: Exprs = smallvec![Expr::offset(target.iv(module), span)];
        if !bounds.trips_divide_by(size) {
            upper.extend(bounds.upper);
        }
        Ok(Self {
            target,
            span,
            points: Bounds { lower: smallvec![target.iv(module).into()], upper, step: bounds.step },
        })
    }

    /// The largest distance between two iterations of one strip.
    pub fn max_distance(&self) -> i64 {
        self.span - self.points.step
    }

    /// Returns expressions that are all at least zero exactly when the strip is full.
    fn full_when(&self) -> impl Iterator<Item = Result<Expr, Refusal>> + '_ {
        let room = |upper: &Expr| Ok(upper.minus(&self.points.lower[0])?.plus(-self.max_distance() - 1)?);
        self.points.upper[1..].iter().map(room)
    }
}

#[derive(Debug)]
pub struct Tiling {
    strips: SmallVec<[Strip; 2]>,
    /// A tile is full where all of these are at least zero. The list is empty if full tiles are not separated, or if
    /// every tile is full.
    full_when: Vec<Expr>,
    reductions: Vec<Reduction>,
}

/// Checks tiling `band` with one size, in iterations, for each of its loops.
///
/// ```
/// # use loopcheck_transforms::{Analysis, Plan, affine::tile, loops};
/// let mut module = loopcheck_ir::parse(
///     "func.func @f(%A: memref<8x9xf32>, %x: f32) {
///        affine.for %i = 0 to 8 {
///          affine.for %j = 0 to 9 {
///            affine.store %x, %A[%i, %j] : memref<8x9xf32>
///          }
///        }
///        return
///      }",
/// )?;
/// let band = loops::band(&module, loops::outermost(&module, module.root())[0]);
/// tile::check(&module, &Analysis::new(&module), &band, &[2, 4]).unwrap().apply(&mut module);
/// let steps: Vec<_> = loops::all(&module, module.root()).iter().map(|each| each.step(&module)).collect();
/// assert_eq!(steps, [2, 4, 1, 1]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(module: &Module, analysis: &Analysis, band: &[AffineFor], sizes: &[i64]) -> Result<Tiling, Refusal> {
    let band = loops::leading(module, band, sizes.len())?;
    loops::require_rectangular(module, band)?;
    let strips = band.iter().zip(sizes).map(|(&target, &size)| Strip::new(module, target, size));
    let strips: SmallVec<[Strip; 2]> = strips.collect::<Result<_, _>>()?;
    let blocked: SmallVec<[_; 4]> = strips.iter().map(|strip| (strip.target, strip.max_distance())).collect();
    let reductions = require_tileable(module, analysis, &blocked)?;
    Ok(Tiling { strips, full_when: Vec::new(), reductions })
}

/// Checks a band's dependences through memory and through `iter_args`, and returns the reductions that tiling reorders.
pub(crate) fn require_tileable(
    module: &Module,
    analysis: &Analysis,
    blocked: &[(AffineFor, i64)],
) -> Result<Vec<Reduction>, Refusal> {
    require_blockable(module, analysis, blocked)?;
    let reorders = blocked[..blocked.len() - 1].iter().any(|&(_, max_distance)| max_distance > 0);
    if reorders && !analysis.is_forced() {
        reduction::require_reorderable(module, blocked[0].0)
    } else {
        Ok(Vec::new())
    }
}

/// Wraps the body of `band` in one point loop for each of `points`. The body then uses their induction variables
/// instead of the band's.
pub(crate) fn insert_point_loops<'b>(
    module: &mut Module,
    band: &[AffineFor],
    points: impl Iterator<Item = &'b Bounds>,
) -> Band {
    let uses: SmallVec<[Uses; 4]> = band.iter().map(|target| Uses::of(module, target.iv(module))).collect();
    let mut innermost = band[band.len() - 1];
    let wrap = |(bounds, uses): (&Bounds, Uses)| {
        innermost = loops::wrap_body(module, innermost, bounds);
        uses.assign(module, innermost.iv(module));
        innermost
    };
    points.zip(uses).map(wrap).collect()
}

impl Tiling {
    /// Plans strip-mining without interchange, which keeps the order of iterations and so is always legal.
    pub(crate) fn in_place(strip: Strip) -> Self {
        Self { strips: smallvec![strip], full_when: Vec::new(), reductions: Vec::new() }
    }

    /// Also separates full tiles: an `affine.if` chooses between point loops with constant trip counts and general
    /// ones.
    pub fn separated(mut self) -> Result<Self, Refusal> {
        self.full_when = self.strips.iter().flat_map(Strip::full_when).collect::<Result<_, _>>()?;
        Ok(self)
    }

    /// Applies the tiling and returns the outermost point loop. After separation, that is the one for full tiles.
    pub(crate) fn apply_and_find_points(mut self, module: &mut Module) -> AffineFor {
        self.reductions.iter().for_each(|reduction| reduction.drop_flags(module));
        let band: Band = self.strips.iter().map(|strip| strip.target).collect();
        let points = insert_point_loops(module, &band, self.strips.iter().map(|strip| &strip.points));
        self.strips.iter().for_each(|strip| strip.target.set_step(module, strip.span));
        if !self.full_when.is_empty() {
            let outer = points[0].0;
            let mut builder = Builder::before(module, outer);
            let results = Values::from_slice(builder.results(outer));
            let branch = loops::build_if(&mut builder, &self.full_when, &results, true);
            let otherwise = builder.entry_block(branch, 1).expect("built with an else branch");
            let partial = builder.clone_op(outer, Point::End(otherwise), &mut Mapping::default());
            loops::yield_results(&mut builder.at_end(otherwise), OpKind::AffineYield, partial);
            loops::move_into(module, outer, branch, module.body(branch), OpKind::AffineYield);
            for (strip, &full) in self.strips.iter_mut().zip(&points) {
                strip.points.upper.truncate(1);
                strip.points.assign_to(module, full);
            }
        }
        points[0]
    }
}

impl Plan for Tiling {
    fn apply(self, module: &mut Module) {
        self.apply_and_find_points(module);
    }
}

pub(crate) fn run(context: &mut Context) {
    let step = context.step;
    let (size, sizes, separate) = (step.int("tile-size"), step.list("tile-sizes"), step.flag("separate"));
    context.on_loops(loops::outermost, |module, analysis, root| {
        let band = loops::band(module, root);
        let size_of = |level| size.or(sizes.get(level).copied()).unwrap_or(DEFAULT_SIZE);
        let tiling = check(module, analysis, &band, &(0..band.len()).map(size_of).collect::<SmallVec<[_; 4]>>())?;
        if separate { tiling.separated() } else { Ok(tiling) }
    });
}

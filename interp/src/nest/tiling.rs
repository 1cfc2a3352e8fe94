//! Cuts the points of a nest into tiles, each of which fills the columns once.
//!
//! A loop is *parallel* if it moves through every output, and a *reduction* if it moves through none. Parallel loops are
//! reordered freely. Reductions keep their order, so each element of an output gets its terms as on the plain path.

use smallvec::SmallVec;

use super::form::{Nest, Source};
use super::places::{Linear, PerLoop, Places};
use crate::dense::Walk;
use crate::shape::has_distinct_positions;

/// The most points of a tile. The columns of a small body then fit the first-level cache.
const TILE_POINTS: i64 = 1024;

/// The most elements of an output in a tile whose other points are steps of the reductions.
const FOLDED_WIDTH: i64 = 128;

/// The loops of one kind, cut into tiles. Loops of one iteration are left out.
#[derive(Default)]
pub(super) struct Cut {
    /// The loops that a tile spans whole, from the inside out.
    whole: SmallVec<[usize; 8]>,
    /// The others, from the inside out. A tile spans `step` iterations of the first, and one of each other.
    rest: SmallVec<[usize; 8]>,
    step: i64,
    /// The points in `whole`.
    volume: i64,
}

impl Cut {
    /// `levels` go from the inside out.
    fn new(levels: &[usize], sizes: &[i64], most: i64) -> Self {
        let mut cut = Self { step: 1, volume: 1, ..Self::default() };
        for &level in levels {
            if cut.rest.is_empty() && sizes[level] <= most / cut.volume {
                cut.volume *= sizes[level];
                cut.whole.push(level);
            } else {
                cut.rest.push(level);
            }
        }
        if let Some(&level) = cut.rest.first() {
            let size = sizes[level] as u64;
            cut.step = size.div_ceil(size.div_ceil((most / cut.volume) as u64)) as i64;
        }
        cut
    }

    pub fn points(&self) -> usize {
        (self.volume * self.step) as usize
    }

    /// The size and level of each loop of a tile, from the inside out.
    fn loops(&self, sizes: &[i64], step: i64) -> impl Iterator<Item = (i64, usize)> {
        self.whole.iter().map(|&level| (sizes[level], level)).chain(self.rest.first().map(|&level| (step, level)))
    }

    /// Moves `point` to the start of the next tile. After the last, it goes back to the first and returns false. With
    /// `overlaps`, a tile that would pass the end starts earlier instead.
    #[inline]
    pub fn advance(&self, point: &mut PerLoop, sizes: &[i64], overlaps: bool) -> bool {
        let mut step = self.step;
        for &level in &self.rest {
            if step < sizes[level] - point[level] {
                point[level] =
                    if overlaps { (point[level] + step).min(sizes[level] - step) } else { point[level] + step };
                return true;
            }
            (point[level], step) = (0, 1);
        }
        false
    }

    /// Whether the tile at `point` passes the end.
    #[inline]
    pub fn is_partial(&self, point: &PerLoop, sizes: &[i64]) -> bool {
        self.rest.first().is_some_and(|&level| self.step > sizes[level] - point[level])
    }
}

/// How the columns are filled for tiles of one shape.
pub(super) struct Tile {
    pub points: usize,
    /// By column. One that is computed from others has none.
    pub walks: Vec<Option<Walk>>,
}

pub(super) struct Tiling {
    /// The sizes and the strides that this was made for.
    key: Vec<i64>,
    pub parallel: Cut,
    pub reductions: Cut,
    /// Whether a tile holds several steps of the reductions.
    pub folds: bool,
    pub full: Tile,
    pub partial: Option<Tile>,
    /// The number of elements that each output gets, and where each point puts its own among them.
    pub elements: usize,
    pub result: Linear,
    /// By output, the walk from those elements to their places.
    pub scatters: Vec<Walk>,
}

/// The numbers that a tiling depends on.
fn key<'p>(nest: &'p Nest, places: &'p Places) -> impl Iterator<Item = &'p [i64]> {
    let index = |source: &Source| if let Source::Index(index) = *source { Some(&places.indices[index]) } else { None };
    let linear = places.accesses.iter().chain(nest.columns.iter().filter_map(move |column| index(&column.source)));
    linear.map(|it| &it.strides[..nest.levels.len()]).chain([places.sizes()])
}

/// The walk that gathers `loops` of an array with `strides`.
fn gather(loops: impl Iterator<Item = (i64, usize)>, strides: &PerLoop) -> Walk {
    let mut dense = 1;
    Walk::from_innermost(loops.map(|(size, level)| {
        dense *= size;
        (size, dense / size, strides[level])
    }))
}

impl Tiling {
    pub fn fits(&self, nest: &Nest, places: &Places) -> bool {
        key(nest, places).flatten().eq(&self.key)
    }

    /// Returns `None` if a loop is neither parallel nor a reduction, or if two points of the parallel loops write one
    /// element.
    pub fn new(nest: &Nest, places: &Places) -> Option<Self> {
        let sizes = places.sizes();
        let outputs = || nest.outputs.iter().map(|output| &places.accesses[output.access].strides);
        let (mut parallel, mut reductions) = (SmallVec::<[usize; 8]>::new(), SmallVec::<[usize; 8]>::new());
        for level in (0..sizes.len()).rev().filter(|&level| sizes[level] > 1) {
            match outputs().filter(|strides| strides[level] != 0).count() {
                0 if !nest.levels[level].must_be_parallel => reductions.push(level),
                moved if moved == nest.outputs.len() => parallel.push(level),
                _ => return None,
            }
        }
        let is_distinct =
            |strides: &PerLoop| has_distinct_positions(parallel.iter().map(|&it| (sizes[it], strides[it])));
        let first = outputs().next().filter(|_| outputs().all(is_distinct))?;
        parallel.sort_by_key(|&level| first[level].unsigned_abs());
        let (mut result, mut elements) = (Linear::default(), 1i64);
        for &level in &parallel {
            result.strides[level] = elements;
            elements = elements.checked_mul(sizes[level])?;
        }
        let scatter = |strides| gather(parallel.iter().map(|&level| (sizes[level], level)), strides).reversed();
        let scatters = outputs().map(scatter).collect();

        let folds = nest.only_folds && !reductions.is_empty();
        let parallel = Cut::new(&parallel, sizes, if folds { FOLDED_WIDTH } else { TILE_POINTS });
        let reductions = Cut::new(&reductions, sizes, if folds { TILE_POINTS / parallel.points() as i64 } else { 1 });
        let tile = |step: i64| {
            let across = || parallel.loops(sizes, parallel.step);
            let all = || across().chain(reductions.loops(sizes, step));
            let walk = |source: &Source| match *source {
                Source::Read(access) => Some(gather(all(), &places.accesses[access].strides)),
                Source::Total(access) => Some(gather(across(), &places.accesses[access].strides)),
                Source::Index(index) => Some(gather(all(), &places.indices[index].strides)),
                Source::Apply(..) | Source::Lookup(..) => None,
            };
            let points = parallel.points() * (reductions.volume * step) as usize;
            Tile { points, walks: nest.columns.iter().map(|column| walk(&column.source)).collect() }
        };
        let remainder = reductions.rest.first().map_or(0, |&level| sizes[level] % reductions.step);
        let (full, partial) = (tile(reductions.step), (remainder > 0).then(|| tile(remainder)));
        let (key, elements) = (key(nest, places).flatten().copied().collect(), elements as usize);
        Some(Self { key, parallel, reductions, folds, full, partial, elements, result, scatters })
    }

    pub fn has_reductions(&self) -> bool {
        self.reductions.volume > 1 || !self.reductions.rest.is_empty()
    }
}

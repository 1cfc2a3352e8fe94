//! A chunk that is ready to be checked: its functions, where they stand, and what is assumed of each.

use loopcheck_driver::lit::Chunk;
use loopcheck_ir::dialect::func::Func;
use loopcheck_oracle::Oracle;
use rustc_hash::FxHashMap;

use super::comments::{Comments, Waiver};
use super::lines::Lines;
use crate::settings::Assumed;
use crate::source::Source;

/// Functions that follow each other, and are checked under the same assumptions.
pub(super) struct Alike {
    pub oracle: Oracle,
    pub assumed: Vec<Assumed>,
    pub functions: Vec<Func>,
}

pub(super) struct Parsed {
    pub source: Source,
    pub line: usize,
    /// There is at least one, which may have no functions.
    pub parts: Vec<Alike>,
    /// The line and the waivers of each function, and of the chunk as a whole.
    places: FxHashMap<Option<Func>, (usize, Vec<Waiver>)>,
}

impl Parsed {
    pub fn new(
        source: Source,
        chunk: Chunk,
        functions: &[Func],
        comments: &Comments,
        oracle: &Oracle,
        assumed: &[Assumed],
    ) -> Self {
        let (module, text) = (&source.module, Lines::of(chunk));
        let lines = |function: Func| {
            let start = match source.text.is_converted {
                true => text.start_of(function.name(module))?,
                false => module.location(function.0).line as usize,
            };
            Some(if comments.is_empty() { start..=start } else { text.function_at(start) })
        };
        let every = if comments.is_empty() { Vec::new() } else { module.all_defined_functions() };
        let general = comments.general(&text.all(), &Vec::from_iter(every.into_iter().filter_map(lines)));
        let (mut parts, mut places) = (Vec::<Alike>::new(), FxHashMap::default());
        for function in functions.iter().copied().map(Some).chain([None]) {
            let (own, mut assumed) = (function.and_then(lines), assumed.to_vec());
            let waivers = comments.apply(&general, own.as_ref(), &mut assumed);
            places.insert(function, (own.map_or(chunk.line, |own| *own.start()), waivers));
            match parts.last_mut() {
                Some(last) if last.assumed == assumed || function.is_none() => last.functions.extend(function),
                _ => {
                    let mut oracle = oracle.clone();
                    assumed.iter().for_each(|it| oracle.assume(&it.assumption));
                    parts.push(Alike { oracle, assumed, functions: Vec::from_iter(function) });
                }
            }
        }
        Self { source, line: chunk.line, parts, places }
    }

    pub fn place(&self, function: Option<Func>) -> &(usize, Vec<Waiver>) {
        self.places.get(&function).unwrap_or(&self.places[&None])
    }
}

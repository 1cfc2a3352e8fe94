//! Decides which parts of a file are checked alone, and which part of a transformed file belongs to each.

use loopcheck_driver::lit::{Chunk, SPLIT_MARKER};
use loopcheck_ir::Module;

use crate::context::Context;
use crate::error::Error;
use crate::source::Text;

impl Context {
    fn module_of(&self, chunk: Chunk) -> Option<Module> {
        self.parse_chunk("", chunk).ok().map(|source| source.module)
    }

    /// The chunks of `text` that hold code. There is at least one.
    pub(super) fn chunks<'t>(&self, text: &'t str, marker: &str) -> Vec<Chunk<'t>> {
        let (mut chunks, whole) = (Chunk::split(text, marker), Chunk::whole(text));
        let is_split = chunks.len() > 1;
        chunks.retain(|chunk| chunk.has_code());
        let parses = |chunk: &Chunk| self.module_of(*chunk).is_some();
        // A row of dashes may be only decoration, between ops that refer to each other.
        if !is_split || chunks.is_empty() || !chunks.iter().all(parses) && parses(&whole) {
            vec![whole]
        } else {
            chunks
        }
    }

    /// Each chunk of `source` with the chunk of `target` that was made of it.
    pub(super) fn paired_chunks<'t>(
        &self,
        source: &'t str,
        target: &'t Text,
    ) -> Result<Vec<(Chunk<'t>, Chunk<'t>)>, Error> {
        let texts = [source, &target.text];
        let [sources, targets] = texts.map(|text| self.chunks(text, SPLIT_MARKER));
        // A tool keeps every marker. It prints nothing for a chunk with an error, and a module for one without code.
        let [all_sources, all_targets] = texts.map(|text| Chunk::split(text, SPLIT_MARKER));
        let is_cut_at_markers = all_sources.iter().filter(|chunk| chunk.has_code()).count() == sources.len();
        let pairs = || all_sources.iter().copied().zip(all_targets.iter().copied()).filter(|pair| pair.0.has_code());
        let has_partner = |(source, target): (Chunk, Chunk)| target.has_code() || source.expects_errors();
        if all_sources.len() == all_targets.len() && is_cut_at_markers && sources.len() > 1 && pairs().all(has_partner)
        {
            Ok(pairs().collect())
        } else if sources.len() == targets.len() {
            Ok(sources.into_iter().zip(targets).collect())
        } else if targets.len() == 1 && self.was_transformed_whole(source, targets[0]) {
            Ok(vec![(Chunk::whole(source), targets[0])])
        } else {
            Err(Error::ChunkCounts { source: sources.len(), target: targets.len(), target_name: target.name.clone() })
        }
    }

    /// Whether `target` has the public functions of all of `source`, as after a run without `--split-input-file`.
    fn was_transformed_whole(&self, source: &str, target: Chunk) -> bool {
        let public_names = |module: Module| {
            let functions = module.all_defined_functions().into_iter().filter(|function| module.is_public(function.0));
            functions.map(|function| function.name(&module).to_owned()).collect::<std::collections::BTreeSet<_>>()
        };
        let [source, target] = [Chunk::whole(source), target].map(|chunk| self.module_of(chunk).map(public_names));
        source.zip(target).is_some_and(|(source, target)| source.is_subset(&target))
    }
}

//! Joins the folders of campaigns. No tool is run: each folder holds the findings of its samples.

use std::path::{Path, PathBuf};

use super::folder::{Folder, read_state};
use super::known::Known;
use crate::error::{CampaignError, CannotMerge};
use crate::renderer::Renderer;
use crate::results::{FORMAT, Run, Shard, State, Summary};

fn add(runs: &mut Vec<Run>, run: Run) -> Result<(), CannotMerge> {
    let Some(sum) = runs.iter_mut().find(|sum| sum.settings == run.settings) else {
        runs.push(run);
        return Ok(());
    };
    let (seed, count) = (run.settings.seed, run.shard_count);
    if sum.shard_count != count {
        return Err(CannotMerge::OtherShardCount { seed, here: count, elsewhere: sum.shard_count });
    } else if let Some(&index) = run.shards.keys().find(|index| sum.shards.contains_key(index)) {
        return Err(CannotMerge::RepeatedShard { seed, shard: Shard { index, count } });
    }
    sum.shards.extend(run.shards);
    sum.tally.add(run.tally);
    sum.earlier_buckets.extend(run.earlier_buckets);
    Ok(())
}

/// Writes the sum of `folders` to `out`, which must hold no campaign.
pub fn merge(folders: &[PathBuf], known: Known, out: &Path, renderer: &dyn Renderer) -> Result<Summary, CampaignError> {
    let mut sum = State { format: FORMAT, runs: Vec::new(), known: known.0, files: <_>::default() };
    for folder in folders {
        let state =
            read_state(folder)?.ok_or_else(|| CampaignError::CannotMerge(folder.clone(), CannotMerge::NoCampaign))?;
        sum.known.extend(state.known);
        let added = state.runs.into_iter().try_for_each(|run| add(&mut sum.runs, run));
        added.map_err(|why| CampaignError::CannotMerge(folder.clone(), why))?;
    }
    sum.runs.sort_by(|first, second| first.settings.cmp(&second.settings));
    let mut summary = Summary::of(&sum);
    for Run { settings, shard_count: count, shards, .. } in &sum.runs {
        let missing = (0..*count).filter(|index| !shards.contains_key(index));
        summary.missing.extend(missing.map(|index| (settings.seed, Shard { index, count: *count })));
    }
    Folder::claim(Some(out))?.store(&mut sum, &summary, renderer)?;
    Ok(summary)
}

//! Joins the folders of campaigns. No tool is run: each folder holds its samples, reduced.

use std::path::{Path, PathBuf};

use super::folder::read_state;
use super::state::{Run, Shard, State};
use super::{CampaignError, Folder, Known, Summary};
use crate::finding::FORMAT;

fn add(runs: &mut Vec<Run>, run: Run) -> Result<(), String> {
    let Some(sum) = runs.iter_mut().find(|sum| sum.settings == run.settings) else {
        runs.push(run);
        return Ok(());
    };
    let (seed, count) = (run.settings.seed, run.shard_count);
    if sum.shard_count != count {
        return Err(format!("it splits seed {seed} into {count}, and another folder into {}", sum.shard_count));
    } else if let Some(&index) = run.shards.keys().find(|index| sum.shards.contains_key(index)) {
        return Err(format!("another folder has shard {} of seed {seed} too", Shard { index, count }));
    }
    sum.shards.extend(run.shards);
    sum.tally.add(run.tally);
    Ok(())
}

/// Writes the sum of `folders` to `out`, which must hold no campaign.
pub fn merge(folders: &[PathBuf], known: Known, out: &Path) -> Result<Summary, CampaignError> {
    let mut sum = State { format: FORMAT, runs: Vec::new(), known: known.0, files: <_>::default() };
    for folder in folders {
        let state = read_state(folder)?
            .ok_or_else(|| CampaignError::CannotMerge(folder.clone(), "it holds no campaign".into()))?;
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
    Folder::claim(Some(out))?.store(&mut sum, &summary)?;
    Ok(summary)
}

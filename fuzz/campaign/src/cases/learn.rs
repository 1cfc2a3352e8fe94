//! Finds the ops that an unknown pass rewrites, and the profiles whose programs have them, by trying it.
//!
//! There are two rounds: some programs of every profile, and then programs that favour the ops which the first round
//! hardly had. They are the same for every seed, so every job and shard of a campaign learns the same.

use std::cell::Cell;
use std::collections::BTreeMap;

use loopcheck_driver::{Tool, ToolError, ToolFailure};
use loopcheck_generate::{Choices, Profile, Request, random_bytes};
use loopcheck_ir::pipeline::{PassSpec, parse_pipeline};
use loopcheck_ir::program::{extract_function_with, print_top_level};
use loopcheck_ir::{Module, OpKind, SymbolTable};

use super::aim::Aim;
use super::tool_ops::ToolOps;
use crate::catalogue::ProfileMix;
use crate::changes::Changes;

const TRIES_PER_PROFILE: usize = 6;

/// An op is tried again if fewer programs than this had it.
const TRIES_PER_OP: usize = 2;

/// How often the profile or op that does best is listed. One that does much worse is listed less, or not at all.
const TOP_WEIGHT: usize = 4;

/// The profile that can hold every op.
const EVERY_OP: &str = "mixed";

/// With no pattern enabled, this pass only folds and drops dead ops, as any pass that applies patterns does besides.
const FOLDING: &str = "canonicalize{enable-patterns=none}";

/// What the passes did to one program.
struct Trial {
    profile: &'static Profile,
    /// Whether they changed it or failed on it.
    has_fired: bool,
    /// Each kind of op in it that folding leaves alone, and whether they changed one.
    kinds: Vec<(OpKind, bool)>,
}

/// Each item is listed in proportion to its score. A list is drawn from with one byte, so it has at most 256 entries.
fn weighted<T: Copy>(scores: &[(T, usize)]) -> Vec<T> {
    let most = scores.iter().map(|&(_, score)| score).max().unwrap_or(0).max(1);
    let listed = |top: usize| {
        Vec::from_iter(
            scores.iter().flat_map(|&(item, score)| std::iter::repeat_n(item, (top * score + most / 2) / most)),
        )
    };
    let mut listed = (1..=TOP_WEIGHT).rev().map(listed).find(|list| list.len() <= 256).unwrap_or_else(|| listed(1));
    listed.truncate(256);
    listed
}

struct Learner<'a> {
    tool: &'a Tool,
    lacking: &'a [OpKind],
    option_values: &'a [i64],
    trials: Vec<Trial>,
}

impl Learner<'_> {
    /// Tries one program for each profile and the op that it favours, if any.
    fn round(&mut self, wanted: &[(&'static Profile, Option<OpKind>)]) -> Result<(), ToolError> {
        let Self { tool, lacking, option_values, .. } = *self;
        let (first, options) = (self.trials.len(), tool.print_options());
        let name = |position: usize| format!("trial_{}", first + position);
        let program = |(position, (profile, op)): (usize, &(&Profile, Option<OpKind>))| {
            let (bytes, name, mut module) = (random_bytes(0, (first + position) as u64), name(position), Module::new());
            let choices = &mut Choices::new(&bytes);
            let (favoured, release) = (op.as_slice(), options.release);
            profile.generate(Request {
                favoured,
                lacking,
                release,
                option_values,
                ..Request::new(choices, &mut module, &name)
            });
            print_top_level(&module, &options)
        };
        let texts: Vec<_> = wanted.iter().enumerate().map(program).collect();
        let targets_of = |passes: &[PassSpec]| {
            let mut targets = Vec::new();
            tool.with_passes(passes).without_diagnosis().transform_all(
                &texts,
                &|| true,
                &mut |positions, result| {
                    let all = result.ok().map(|module| (module, SymbolTable::new(module)));
                    let target = |at| all.as_ref().map(|(it, symbols)| extract_function_with(it, symbols, &name(at)));
                    targets.extend(positions.map(target));
                },
            )?;
            Ok::<_, ToolError>(targets)
        };
        // The tool's parser already simplifies a program, so each target is compared with the output of no passes.
        let untouched = targets_of(&[])?;
        let folded = match tool.listed_passes().get("canonicalize").is_some_and(|it| it.contains("enable-patterns")) {
            true => targets_of(&parse_pipeline(FOLDING).expect("a valid pipeline"))?,
            false => Vec::new(),
        };
        let (has_hung, trials) = (Cell::new(false), &mut self.trials);
        let unrepeated =
            tool.without_diagnosis().transform_all(&texts, &|| !has_hung.get(), &mut |positions, result| {
                let targets = result.map(|module| (module, SymbolTable::new(module)));
                for (position, source) in positions.filter_map(|at| Some((at, untouched[at].as_ref()?))) {
                    let (has_fired, kinds) = match &targets {
                        Ok((module, symbols)) => {
                            let changes =
                                Changes::between(source, &extract_function_with(module, symbols, &name(position)));
                            let folded = folded.get(position).and_then(Option::as_ref);
                            let by_folding = folded.map(|it| Changes::between(source, it).kinds()).unwrap_or_default();
                            let mut kinds = changes.kinds();
                            kinds.retain(|&(kind, _)| !by_folding.contains(&(kind, true)));
                            (changes.is_any, kinds)
                        }
                        Err(failure) => (!matches!(failure, ToolFailure::Rejected(_)), Vec::new()),
                    };
                    trials.push(Trial { profile: wanted[position].0, has_fired, kinds });
                }
                has_hung.set(matches!(result, Err(ToolFailure::OverLimit(_))));
            })?;
        tool.keep_crashes(unrepeated);
        Ok(())
    }

    /// For each kind of op, by name: how many programs had it, and in how many the passes changed one.
    fn counts(&self) -> BTreeMap<&'static str, (usize, usize)> {
        let mut counts = BTreeMap::<_, (usize, usize)>::new();
        for &(kind, is_changed) in self.trials.iter().flat_map(|trial| &trial.kinds) {
            let (programs, changed) = counts.entry(kind.name()).or_default();
            (*programs, *changed) = (*programs + 1, *changed + usize::from(is_changed));
        }
        counts
    }
}

/// What to draw for the tool's passes. It is `known` if they fire on none of the programs.
pub(super) fn aim(tool: &Tool, ops: &ToolOps, option_values: &[i64], known: Aim) -> Result<Aim, ToolError> {
    let lacking = &[&ops.lacking[..], &known.refused].concat();
    let mut learner = Learner { tool, lacking, option_values, trials: Vec::new() };
    learner.round(&Vec::from_iter(Profile::all().flat_map(|profile| [(profile, None); TRIES_PER_PROFILE])))?;
    let (first_round, counts) = (learner.trials.len(), learner.counts());

    let every_op = Profile::named(EVERY_OP).expect("a profile of the generator");
    let is_rare = |kind: &OpKind| counts.get(kind.name()).is_none_or(|&(programs, _)| programs < TRIES_PER_OP);
    let rare =
        OpKind::all().into_iter().filter(|kind| !kind.is_terminator() && !lacking.contains(kind)).filter(is_rare);
    learner.round(&Vec::from_iter(rare.flat_map(|kind| [(every_op, Some(kind)); TRIES_PER_OP])))?;

    // A pass may change an op of any kind along with another, so an op counts by the share of its programs in which it
    // changed. Dividing by one program more makes little of an op that was seen once.
    let share = |(name, (programs, changed))| (OpKind::from_name(name), 100 * changed / (programs + 1));
    let shares: Vec<_> = learner.counts().into_iter().map(share).filter(|it| it.0 != OpKind::Constant).collect();
    let top = shares.iter().map(|&(_, share)| share).max().unwrap_or(0);
    let favoured = weighted(&Vec::from_iter(shares.into_iter().filter(|&(_, share)| 2 * share > top)));

    let is_hit = |trial: &&Trial| match &trial.kinds[..] {
        kinds if kinds.is_empty() || favoured.is_empty() => trial.has_fired,
        kinds => kinds.iter().any(|(kind, is_changed)| *is_changed && favoured.contains(kind)),
    };
    let (by_profile, by_op) = learner.trials.split_at(first_round);
    let hits = |profile: &'static Profile| {
        let hits = by_profile.iter().filter(|trial| trial.profile.name == profile.name).filter(is_hit).count();
        let later = if profile.name == EVERY_OP { by_op.iter().filter(is_hit).count() } else { 0 };
        (profile, TRIES_PER_PROFILE.min(hits + later))
    };
    let profiles = weighted(&Vec::from_iter(Profile::all().map(hits)));
    Ok(if profiles.is_empty() { known } else { Aim { mix: ProfileMix::of(profiles), favoured, ..known } })
}

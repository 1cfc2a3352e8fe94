//! Makes failing programs small.
//!
//! `edits` proposes candidates, `search` chooses among them by their `cost`, and `trial` tests them. A candidate is kept
//! only if it verifies, is defined, and fails as the original does. Nothing depends on the clock or on chance.

mod cost;
mod edits;
mod file;
mod passes;
mod search;
mod trial;

use std::collections::BTreeMap;

use loopcheck_oracle::{Subject, Symptom, ToolError, Verdict};

use self::edits::Stage;
pub(crate) use self::edits::mutate;
pub use self::file::{Predicate, ReduceError, Reduction};
use self::search::{Candidate, Search};
use self::trial::{Question, Wanted};
pub(crate) use self::trial::{Test, Trial, is_fatal};
use crate::finding::Finding;
use crate::specimen::Specimen;

/// The candidates of one round. More would mostly edit what a bolder one removes.
const WIDTH: usize = 32;

/// A failing program, and where it came from.
pub(crate) struct Failing {
    pub specimen: Specimen,
    pub symptom: Symptom,
    pub origin: String,
}

impl Trial<'_> {
    fn search(&self, specimen: Specimen, wanted: Wanted, last_stage: Stage) -> Search {
        // In this process a round is cheap, and ends at the first candidate that fails.
        let width = if self.batching(&specimen).is_some() { WIDTH } else { 4 };
        Search::new(specimen, wanted, &self.oracle.limits, width, last_stage)
    }

    /// Gives each search that `goes_on` one round, with as few runs of a tool as can be. Returns whether any had one.
    fn round(&self, searches: &mut [Search], goes_on: &dyn Fn(&Search) -> bool) -> Result<bool, ToolError> {
        let mut next = |search: &mut Search| if goes_on(search) { search.candidates() } else { Vec::new() };
        let rounds: Vec<Vec<Candidate>> = searches.iter_mut().map(&mut next).collect();
        let mut batches: BTreeMap<_, Vec<(usize, usize)>> = BTreeMap::new();
        for (owner, round) in rounds.iter().enumerate() {
            let wanted = &searches[owner].wanted.symptom;
            for (position, Candidate { specimen, .. }) in round.iter().enumerate() {
                let stops_early = is_fatal(wanted) || self.batching(specimen).is_none();
                let command = self.batching(specimen).and(specimen.subject.as_ref()).map(Subject::run_line);
                let key = (stops_early.then_some(owner), wanted.verdict == Verdict::InvalidIr, command);
                batches.entry(key).or_default().push((owner, position));
            }
        }
        let mut answers: Vec<Vec<_>> = rounds.iter().map(|round| vec![None; round.len()]).collect();
        for places in batches.into_values() {
            let question = |&(owner, at): &(usize, usize)| (&rounds[owner][at].specimen, &searches[owner].wanted);
            let replies = match self.ask(&places.iter().map(question).collect::<Vec<Question>>()) {
                // The tool does not take the options that an edit made.
                Err(ToolError::Flags { .. }) => vec![None; places.len()],
                replies => replies?,
            };
            places.into_iter().zip(replies).for_each(|((owner, at), reply)| answers[owner][at] = Some(reply));
        }
        let had_any = rounds.iter().any(|round| !round.is_empty());
        for ((search, round), answers) in searches.iter_mut().zip(rounds).zip(answers) {
            if !round.is_empty() {
                search.learn(round, answers.into_iter().map_while(|answer| answer).collect());
            }
        }
        Ok(had_any)
    }

    /// The smallest program of a search that fails again as a file of its own, with a `@main`.
    fn conclude(&self, search: Search, origin: &str) -> Result<Finding, ToolError> {
        let finding = |specimen: &Specimen, symptom: &Symptom| {
            let failing = Failing { specimen: specimen.clone(), symptom: symptom.clone(), origin: origin.into() };
            Finding::new(self, &failing, true)
        };
        let smallest = finding(&search.best, &search.wanted.symptom)?;
        let last = search.history.len().saturating_sub(1);
        let mut positions = vec![last, last * 3 / 4, last / 2, 0];
        positions.dedup();
        for (specimen, symptom) in positions.into_iter().filter_map(|position| search.history.get(position)) {
            if smallest.is_confirmed || symptom.verdict == Verdict::Timeout {
                break;
            }
            let larger = finding(specimen, symptom)?;
            if larger.is_confirmed {
                return Ok(larger);
            }
        }
        Ok(smallest)
    }

    /// Reduces several programs side by side, each as it would be alone. `None` if `is_wanted` said no on the way.
    pub fn reduce_all(
        &self,
        failing: Vec<Failing>,
        is_wanted: &dyn Fn() -> bool,
    ) -> Result<Option<Vec<Finding>>, ToolError> {
        let (mut searches, mut origins) = (Vec::new(), Vec::new());
        for Failing { specimen, symptom, origin } in failing {
            let (specimen, symptom) = passes::cut(self, &specimen)?.unwrap_or((specimen, symptom));
            let wanted = self.wanted(&specimen, symptom)?;
            searches.push(self.search(specimen, wanted, Stage::Inputs));
            origins.push(origin);
        }
        // One stubborn program must not hold up a campaign.
        let has_rounds_left = |search: &Search| match search.wanted.symptom.verdict {
            _ if self.batching(&search.best).is_none() => search.rounds < 2000,
            Verdict::Timeout => search.rounds < 12,
            _ => search.rounds < 80 && search.wanted.stray_deaths.get() < 64,
        };
        while self.round(&mut searches, &has_rounds_left)? {
            if !is_wanted() {
                return Ok(None);
            }
        }
        searches.into_iter().zip(origins).map(|(search, origin)| self.conclude(search, &origin).map(Some)).collect()
    }
}

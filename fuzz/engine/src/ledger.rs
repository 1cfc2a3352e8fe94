//! Takes the results of a campaign's batches in any order, and books them in the order of their cases.
//!
//! So the findings are those of the lowest-numbered cases, whichever job came to them first.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use loopcheck_oracle::{Input, Subject, Symptom, Verdict};

use crate::finding::Finding;
use crate::folder::FINDINGS;
use crate::{Campaign, CampaignError, Group, Summary};

const FILES_PER_GROUP: usize = 3;

/// The cases of one group that are run alone before it is given up.
const ATTEMPTS_PER_GROUP: u32 = 12;

const SUMMARY_INTERVAL: Duration = Duration::from_secs(5);

pub(crate) struct Failure {
    pub number: u64,
    /// For a drawn pipeline, the part of it up to the pass at fault.
    pub shortened: Option<Subject>,
    pub symptom: Symptom,
    /// `None` if the failure needs no run.
    pub input: Option<Input>,
}

/// The results of consecutive cases.
#[derive(Default)]
pub(crate) struct Batch {
    pub summary: Summary,
    pub failures: Vec<Failure>,
}

pub(crate) struct Ledger<'a> {
    campaign: &'a Campaign,
    pub summary: Summary,
    /// By the number of their first case.
    waiting: BTreeMap<u64, (u64, Batch)>,
    next: u64,
    stored_at: Instant,
}

impl<'a> Ledger<'a> {
    pub fn new(campaign: &'a Campaign) -> Self {
        Self { campaign, summary: Summary::default(), waiting: BTreeMap::new(), next: 0, stored_at: Instant::now() }
    }

    pub fn submit(&mut self, cases: std::ops::Range<u64>, batch: Batch) -> Result<(), CampaignError> {
        self.waiting.insert(cases.start, (cases.end, batch));
        while let Some((end, batch)) = self.waiting.remove(&self.next) {
            self.next = end;
            self.summary.add(batch.summary);
            batch.failures.into_iter().try_for_each(|failure| self.book(failure))?;
        }
        if self.stored_at.elapsed() > SUMMARY_INTERVAL { self.store() } else { Ok(()) }
    }

    pub fn store(&mut self) -> Result<(), CampaignError> {
        self.stored_at = Instant::now();
        self.campaign.folder.write_summary(&self.campaign.to_json(&self.summary))
    }

    fn book(&mut self, failure: Failure) -> Result<(), CampaignError> {
        let Failure { number, shortened, symptom, input } = failure;
        let Campaign { cases, oracle, folder, .. } = self.campaign;
        let subject = shortened.as_ref().or(cases.subject.as_ref()).expect("a drawn pipeline comes with its failure");
        let mut names = subject.pass_names();
        let last = names.last().cloned().unwrap_or("tool".into());
        let passes = if shortened.is_some() { names.pop().unwrap_or_default() } else { names.join(",") };

        let groups = &mut self.summary.groups;
        let is_alike = |it: &Group| {
            (&it.passes, it.symptom.verdict, &it.symptom.cause) == (&passes, symptom.verdict, &symptom.cause)
        };
        let position = groups.iter().position(is_alike).unwrap_or_else(|| {
            let symptom = symptom.clone();
            groups.push(Group { passes, symptom, cases: 0, files: Vec::new(), unconfirmed: None, attempts: 0 });
            groups.len() - 1
        });
        let group = &mut groups[position];
        group.cases += 1;
        // Confirming a time-out takes the whole limit.
        let wanted = if symptom.verdict == Verdict::Timeout { 1 } else { FILES_PER_GROUP };
        if group.files.len() >= wanted || group.attempts >= ATTEMPTS_PER_GROUP {
            return Ok(());
        }
        group.attempts += 1;

        let case = cases.get(number);
        let input = input.as_ref().unwrap_or(&case.inputs[0]);
        let origin = format!("seed {}, case {number}", cases.seed);
        let finding = Finding { module: &case.module, function: case.entry, input, subject, symptom: &symptom, origin };
        let reproducer = finding.reproducer(oracle)?;
        let safe = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '-' };
        let name = format!("{}-{}-{number}.mlir", last.chars().take(60).map(safe).collect::<String>(), symptom.verdict);
        let file = match (reproducer.is_confirmed, &group.unconfirmed) {
            (true, _) => format!("{FINDINGS}/{name}"),
            (false, None) => format!("unconfirmed/{name}"),
            (false, Some(_)) => return Ok(()),
        };
        folder.write(&file, &reproducer.text)?;
        if !reproducer.is_confirmed {
            group.unconfirmed = Some(file);
        } else {
            if group.files.is_empty() {
                group.symptom = symptom;
            }
            group.files.push(file);
        }
        self.store()
    }
}

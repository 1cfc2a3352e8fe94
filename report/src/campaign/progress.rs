//! What a campaign says before and while it runs: a bar on a terminal, and anywhere a line for each new finding.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use indicatif::ProgressBar;
use loopcheck_api::ReadyCampaign;
use loopcheck_api::campaign::{Corpus, Form, Summary};
use loopcheck_api::oracle::Class;

use crate::Describe;
use crate::terminal::{BAR_STEPS, paint, progress_bar, say, warn};
use crate::words::{counted, percent};

pub fn show_corpus(corpus: &Corpus, path: &Path) {
    say(&format!("mutating {} from {}", counted(corpus.functions(), "function"), path.display()));
    if let Some(first) = corpus.skipped.first() {
        warn(&format!("{} cannot be used, such as {}", counted(corpus.skipped.len(), "part"), first.describe()));
    }
}

pub fn warn_of_empty_known() {
    warn("--known holds no finding");
}

/// The bar is cleared when this is dropped.
pub struct Progress {
    bar: ProgressBar,
    folder: PathBuf,
    /// The files of the findings that have had their line.
    announced: Mutex<BTreeSet<String>>,
}

fn declined(form: Form) -> String {
    match form {
        Form::Op(name) | Form::Scalar(name) => name.into(),
        Form::SemiAffine => "semi-affine maps".into(),
        Form::With(op, attribute) => format!("{op} with {attribute}"),
        Form::Without(op, attribute) => format!("{op} without {attribute}"),
        Form::Variable(op, map) => format!("{op} whose {map} is no constant"),
        Form::On(op, types) => format!("{op} on {types}"),
    }
}

impl Progress {
    pub fn start(campaign: &ReadyCampaign) -> Self {
        let (jobs, folder) = (counted(campaign.jobs(), "job"), campaign.folder().to_owned());
        let earlier = campaign.cases_done.map(|done| format!(", going on after {}", counted(done, "case")));
        say(&format!("seed {}, {jobs}, writing to {}{}", campaign.seed, folder.display(), earlier.unwrap_or_default()));
        if campaign.has_new_generator {
            say("an earlier version began this campaign: its findings and counts stay, and further cases come \
                 from this version's generator");
        }
        if let forms @ [_, ..] = &campaign.declined()[..] {
            let forms: Vec<_> = forms.iter().map(|&form| declined(form)).collect();
            say(&format!("the tool rejects most programs with these, so few cases have them: {}", forms.join("; ")));
        }
        Self { bar: progress_bar(), folder, announced: Mutex::default() }
    }

    /// `share` is the part of the work that is done.
    pub fn update(&self, summary: &Summary, share: f64) {
        self.bar.set_position((BAR_STEPS as f64 * share) as u64);
        let (counts, findings) = (&summary.counts, counted(summary.findings().count(), "finding"));
        let changed = percent(counts.changed, counts.cases);
        self.bar.set_message(format!("{}, {changed} changed, {findings}", counted(counts.cases, "case")));
        for (group, file) in summary.findings().filter_map(|group| Some((group, group.file()?))) {
            if self.announced.lock().is_ok_and(|mut announced| announced.insert(file.clone())) {
                let verdict = paint(Class::Finding, group.finding.failure.verdict);
                self.bar.suspend(|| say(&format!("found {verdict}: {}", self.folder.join(file).display())));
            }
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

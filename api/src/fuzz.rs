//! Tests a subject on generated programs: as a campaign with a folder, or until the first failure.

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use loopcheck_campaign::{
    Campaign, Cases, Corpus, Finding, Folder, Known, Limit, Origin, Predicate, Programs, Reduction, Shard, Stored,
    Summary,
};
use loopcheck_oracle::{Class, Judgement, Oracle, Subject, Verdict};
use loopcheck_transforms::Pipeline;

use crate::context::with_nested_passes;
use crate::proof::{ProofRequest, SOLVER_TIME_IN_CAMPAIGN};
use crate::{Context, Error, Source, Usage};

const DEFAULT_TIME: Duration = Duration::from_secs(30);

/// Whatever is `None` is taken from the campaign that is resumed, or else has its default.
#[derive(Default)]
pub struct FuzzRequest {
    /// Without one, each case draws a pipeline of built-in passes.
    pub subject: Option<Subject>,
    pub programs: Programs,
    pub seed: Option<u64>,
    pub limit: Option<Limit>,
    pub shard: Option<Shard>,
    pub folder: Option<PathBuf>,
    /// Whether to go on with the campaign in `folder`, if there is one.
    pub resumes: bool,
    pub known: Known,
    /// Whether the patterns that `known` blames are turned off, where a pass allows it.
    pub disables_known_patterns: bool,
    pub skips_reduction: bool,
    pub prove: Option<ProofRequest>,
}

/// A campaign that has its folder, and has not yet started.
pub struct ReadyCampaign<'a> {
    campaign: Campaign<'a>,
    folder: Folder,
    pub seed: u64,
    /// The cases that an earlier run has done, if the campaign is resumed.
    pub cases_done: Option<u64>,
    /// Whether those cases came from the generator of an earlier version, so that the further ones are of another kind.
    pub has_new_generator: bool,
}

impl ReadyCampaign<'_> {
    pub fn jobs(&self) -> usize {
        self.campaign.jobs
    }

    /// The forms of op that the tool was found to decline.
    pub fn declined(&self) -> Vec<loopcheck_campaign::Form> {
        self.campaign.cases.declined()
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Calls `progress` after each finding and each batch of cases, with the share of the work that is done.
    pub fn run(mut self, progress: &(dyn Fn(&Summary, f64) + Sync)) -> Result<Summary, Error> {
        Ok(self.campaign.run(&mut self.folder, progress)?)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct CaseCounts {
    pub cases: u64,
    /// The cases that the subject changed and that then agreed.
    pub agreed: u64,
    pub inconclusive: u64,
    /// The inconclusive cases that the subject declined.
    pub rejected: u64,
}

impl CaseCounts {
    fn add(&mut self, judgement: &Judgement, oracle: &Oracle) {
        let class = oracle.class(judgement.verdict());
        self.cases += 1;
        self.agreed += u64::from(class == Class::Clean && judgement.changed);
        self.inconclusive += u64::from(class == Class::Inconclusive);
        self.rejected += u64::from(judgement.verdict() == Verdict::Rejected);
    }
}

/// The result of a test that stops at the first failure.
pub enum Tested {
    Passed(CaseCounts),
    Failed(Box<Finding>),
}

impl Tested {
    fn reduced(reduction: Reduction) -> Result<Self, Error> {
        Ok(Self::Failed(reduction.finish()?.expect("only a script gives no finding").into()))
    }
}

/// The subject of a campaign that is resumed without one. A stored file may come from anyone, so no tool that it names
/// is started.
fn stored_subject(stored: &Stored) -> Result<Option<Subject>, Error> {
    match &stored.settings.tool[..] {
        [] => Ok(stored.settings.passes.as_deref().map(Pipeline::parse).transpose()?.map(Subject::BuiltIn)),
        tool => Err(Usage::ResumeWithoutTool(tool.to_vec()).into()),
    }
}

impl Context {
    /// Reads the user's own programs, for a campaign to mutate.
    pub fn corpus(&self, path: &Path) -> Result<Corpus, Error> {
        Corpus::read(path)?.map_err(|first| Error::EmptyCorpus(path.into(), first))
    }

    /// The numbered cases that a campaign with this seed and subject would try.
    pub fn cases(&self, seed: u64, subject: Option<Subject>, programs: Programs) -> Result<Cases, Error> {
        Ok(Cases::new(seed, subject.map(with_nested_passes).transpose()?, programs)?)
    }

    pub fn fuzz(&self, request: FuzzRequest) -> Result<ReadyCampaign<'_>, Error> {
        let resumed = match (&request.folder, request.resumes) {
            (Some(path), true) => Some(Folder::resume(path)?),
            (None, true) => return Err(Usage::ResumeWithoutFolder.into()),
            (_, false) => None,
        };
        let stored = resumed.as_ref().and_then(Folder::stored);
        let stored = stored.as_ref();
        let seed = match (request.seed.or(stored.map(|it| it.settings.seed)), request.shard) {
            (None, Some(_)) => return Err(Usage::ShardWithoutSeed.into()),
            (seed, _) => seed.unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000_000),
        };
        let subject = match (request.subject, stored) {
            (None, Some(stored)) => stored_subject(stored)?,
            (subject, _) => subject,
        };
        let strict_float = self.oracle.strict_float || stored.is_some_and(|it| it.settings.strict_float);
        let prove = request.prove.or(stored.is_some_and(|it| it.settings.proves).then(ProofRequest::default));
        let proof = self.proof_options(prove.as_ref(), SOLVER_TIME_IN_CAMPAIGN)?;
        let oracle = Oracle { strict_float, proof, ..self.oracle_beside("")? };
        let oracle = subject.as_ref().map(|subject| oracle.for_subject(subject)).unwrap_or(oracle);
        let mut cases = self.cases(seed, subject, request.programs)?;
        if request.disables_known_patterns {
            cases.disable_patterns(request.known.patterns());
        }
        let campaign = Campaign {
            cases,
            oracle,
            limit: request.limit.or(stored.map(|it| it.limit)).unwrap_or(Limit::Time(DEFAULT_TIME)),
            shard: request.shard.or(stored.map(|it| it.shard)).unwrap_or(Shard::WHOLE),
            jobs: self.jobs(),
            reduces: !request.skips_reduction && stored.is_none_or(|it| it.settings.reduces),
            known: request.known,
            renderer: &*self.renderer,
            is_interrupted: &self.interrupter.is_interrupted,
        };
        let folder = resumed.map_or_else(|| Folder::claim(request.folder.as_deref()), Ok)?;
        let has_new_generator = stored.is_some_and(|it| it.settings.has_earlier_generator());
        Ok(ReadyCampaign { campaign, folder, seed, cases_done: stored.map(|it| it.cases_done), has_new_generator })
    }

    /// Writes the sum of the campaigns in `folders` to `out`, which must hold no campaign.
    pub fn merge(&self, folders: &[PathBuf], known: Known, out: &Path) -> Result<Summary, Error> {
        Ok(loopcheck_campaign::merge(folders, known, out, &*self.renderer)?)
    }

    /// Tries `subject` on the cases of seed 0 that have these numbers, and reduces the first that fails. Nothing is
    /// written to disk.
    pub fn test_cases(&self, subject: Subject, profiles: Vec<String>, numbers: Range<u64>) -> Result<Tested, Error> {
        if profiles.is_empty() {
            return Err(Usage::NoProfiles.into());
        }
        let oracle = self.oracle.for_subject(&subject);
        let (cases, mut counts) = (self.cases(0, Some(subject), Programs::Profiles(profiles))?, CaseCounts::default());
        for number in numbers {
            let case = cases.get(number);
            let judgement = case.run(&oracle)?;
            if self.oracle.is_finding(&judgement.outcome) {
                let (failing, origin) =
                    (case.test_case(&case.subject, judgement.input), Origin::Case { seed: 0, number });
                let subject = case.subject.into_owned();
                return Tested::reduced(Reduction::of_case(
                    &self.oracle,
                    self.renderer.clone(),
                    subject,
                    failing,
                    origin,
                )?);
            }
            counts.add(&judgement, &self.oracle);
        }
        Ok(Tested::Passed(counts))
    }

    /// Checks `subject` on one module, and reduces the module if a function fails.
    pub fn test_module(&self, subject: Subject, source: &Source) -> Result<Tested, Error> {
        let (subject, mut counts) = (with_nested_passes(subject)?, CaseCounts::default());
        for checked in self.oracle.check(source.as_file(), &subject, None)? {
            if self.oracle.is_finding(&checked.judgement.outcome) {
                return Tested::reduced(self.reduce(source, None, Predicate::Subject(subject))?);
            }
            counts.add(&checked.judgement, &self.oracle);
        }
        Ok(Tested::Passed(counts))
    }
}

//! The folder that a campaign writes to. Every file appears whole or not at all.
//!
//! The state is written first, and all else is made from it. So a campaign may be killed between any two files.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Component, Path, PathBuf};

use loopcheck_driver::files::write_and_sync;

use crate::error::{CampaignError, Unreadable};
use crate::renderer::Renderer;
use crate::results::{FINDINGS, FORMAT, Limit, Settings, Shard, State, Summary};

const STATE: &str = "state.json";
const SUMMARY: &str = "campaign.json";
pub const REPORT: &str = "report.html";
const LOCK: &str = ".lock";

/// Files are written under this name, outside `findings`, and then moved.
const UNFINISHED: &str = ".unfinished";

/// Campaigns that name no folder get the next free number under this one.
const DEFAULT_PARENT: &str = "loopcheck-out";

pub(super) fn read_state(folder: &Path) -> Result<Option<State>, CampaignError> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        format: u32,
    }
    let path = folder.join(STATE);
    let unreadable = |why| CampaignError::Read(path.clone(), why);
    let text = match fs::read_to_string(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        text => text.map_err(|error| unreadable(Unreadable::File(error.into())))?,
    };
    if serde_json::from_str(&text).is_ok_and(|it: Versioned| it.format > FORMAT) {
        return Err(unreadable(Unreadable::TooNew));
    }
    let state: State = serde_json::from_str(&text).map_err(|error| unreadable(Unreadable::Json(error)))?;
    let stays_inside = |file: &String| Path::new(file).components().all(|part| matches!(part, Component::Normal(_)));
    let has_shards =
        state.runs.iter().all(|run| run.shards.keys().all(|index| Shard::new(*index, run.shard_count).is_some()));
    if has_shards && state.files.iter().all(stays_inside) {
        Ok(Some(state))
    } else {
        Err(unreadable(Unreadable::Damaged))
    }
}

pub struct Folder {
    path: PathBuf,
    /// The lock is held for as long as the campaign runs. The system frees it however the process ends.
    _lock: File,
    state: Option<State>,
    /// The findings that are known to be on disk as they should be.
    written: BTreeMap<String, String>,
}

/// How a campaign that is being resumed was started.
pub struct Stored {
    pub settings: Settings,
    pub shard: Shard,
    pub limit: Limit,
    pub cases_done: u64,
}

fn failed(path: &Path) -> impl FnOnce(io::Error) -> CampaignError {
    move |error| CampaignError::Write(path.into(), error)
}

impl Folder {
    /// Takes `path`, unless it holds an earlier campaign. With no path it makes a new folder.
    pub fn claim(path: Option<&Path>) -> Result<Self, CampaignError> {
        let Some(path) = path else {
            let numbered =
                (1u64..).map(|number| Self::claim(Some(&Path::new(DEFAULT_PARENT).join(number.to_string()))));
            let is_taken =
                |claim: &_| matches!(claim, Err(CampaignError::FolderInUse(_) | CampaignError::FolderLocked(_)));
            return numbered.into_iter().find(|claim| !is_taken(claim)).expect("there is no last number");
        };
        Self::lock(path)?.if_unused()
    }

    /// Takes `path` with the campaign that it holds, if any.
    pub fn resume(path: &Path) -> Result<Self, CampaignError> {
        let folder = Self::lock(path)?;
        match read_state(path)? {
            Some(state) if !matches!(&state.runs[..], [run] if run.shards.len() == 1) => {
                Err(CampaignError::ResumesMerge(path.into()))
            }
            Some(state) => Ok(Self { state: Some(state), ..folder }),
            None => folder.if_unused(),
        }
    }

    fn lock(path: &Path) -> Result<Self, CampaignError> {
        let open = || File::options().create(true).truncate(false).write(true).open(path.join(LOCK));
        let lock = fs::create_dir_all(path).and_then(|()| open()).map_err(failed(path))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => Err(CampaignError::FolderLocked(path.into())),
            // Some network file systems have no locks.
            _ => Ok(Self { path: path.into(), _lock: lock, state: None, written: BTreeMap::new() }),
        }
    }

    fn if_unused(self) -> Result<Self, CampaignError> {
        match [STATE, SUMMARY, REPORT, FINDINGS].iter().any(|name| self.path.join(name).exists()) {
            true => Err(CampaignError::FolderInUse(self.path)),
            false => Ok(self),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn stored(&self) -> Option<Stored> {
        let run = self.state.as_ref()?.runs.first()?;
        let (&index, progress) = run.shards.first_key_value()?;
        let shard = Shard { index, count: run.shard_count };
        Some(Stored {
            settings: run.settings.clone(),
            shard,
            limit: progress.limit,
            cases_done: run.tally.counts.cases,
        })
    }

    pub(crate) fn take_state(&mut self) -> Option<State> {
        self.state.take()
    }

    fn write(&self, file: &str, contents: &str) -> Result<(), CampaignError> {
        let (path, unfinished) = (self.path.join(file), self.path.join(UNFINISHED));
        let write = || {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            write_and_sync(&File::create(&unfinished)?, contents)?;
            fs::rename(&unfinished, &path)
        };
        write().inspect_err(|_| drop(fs::remove_file(&unfinished))).map_err(failed(&path))
    }

    pub(crate) fn store(
        &mut self,
        state: &mut State,
        summary: &Summary,
        renderer: &dyn Renderer,
    ) -> Result<(), CampaignError> {
        let files: BTreeMap<_, _> =
            summary.groups.iter().filter_map(|it| Some((it.file()?, &it.finding.text))).collect();
        state.files.extend(files.keys().cloned());
        self.write(STATE, &serde_json::to_string(state).expect("a state is plain data"))?;
        fs::create_dir_all(self.path.join(FINDINGS)).map_err(failed(&self.path))?;
        for (file, &text) in &files {
            if self.written.get(file) != Some(text) {
                self.write(file, text)?;
                self.written.insert(file.clone(), text.clone());
            }
        }
        // A file is outdated when its group has joined another, whose finding has fewer needs.
        for outdated in state.files.iter().filter(|file| !files.contains_key(*file)) {
            self.written.remove(outdated);
            let _ = fs::remove_file(self.path.join(outdated));
        }
        state.files.retain(|file| files.contains_key(file));
        self.write(SUMMARY, &renderer.summary_json(summary))?;
        self.write(REPORT, &renderer.summary_page(summary))
    }

    /// Gives up a folder in which no case was run, so that the corrected command can have it.
    pub(crate) fn release(&self) {
        let _ = fs::remove_dir(self.path.join(FINDINGS));
        [SUMMARY, REPORT, STATE].into_iter().for_each(|file| drop(fs::remove_file(self.path.join(file))));
    }
}

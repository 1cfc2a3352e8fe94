//! The async ops that the host has not waited for yet.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Site;
use crate::memory::Handle;

pub(super) struct Unfinished {
    pub(super) site: Site,
    pub(super) dependencies: Vec<u64>,
    /// For each cell of each buffer, the kinds of access that the op has made.
    pub(super) accesses: FxHashMap<Handle, Vec<u8>>,
}

#[derive(Default)]
pub(crate) struct AsyncOps {
    pub(super) started: u64,
    /// By token.
    pub(super) unfinished: BTreeMap<u64, Unfinished>,
    /// The token of the async op that is running, and those of the unfinished ops that it does not depend on.
    pub(super) running: Option<(u64, Vec<u64>)>,
}

impl AsyncOps {
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.unfinished.is_empty()
    }

    /// The unfinished ops among `tokens` and all that they depend on.
    pub(super) fn closure(&self, mut tokens: Vec<u64>) -> FxHashSet<u64> {
        let mut found = FxHashSet::default();
        while let Some(token) = tokens.pop() {
            if let Some(op) = self.unfinished.get(&token).filter(|_| found.insert(token)) {
                tokens.extend(&op.dependencies);
            }
        }
        found
    }

    /// The first answer of `test` for an unfinished op that is concurrent with what is running.
    pub(super) fn find_concurrent<'a, T>(&'a self, test: impl FnMut(&'a Unfinished) -> Option<T>) -> Option<T> {
        match &self.running {
            Some((_, concurrent)) => concurrent.iter().filter_map(|token| self.unfinished.get(token)).find_map(test),
            None => self.unfinished.values().find_map(test),
        }
    }
}

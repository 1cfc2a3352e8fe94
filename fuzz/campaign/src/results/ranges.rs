//! A set of case numbers, held as ranges.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// The ranges are sorted, and no two of them touch.
#[derive(Clone, Default, Debug, Serialize, Deserialize)]
pub(crate) struct Ranges(Vec<(u64, u64)>);

impl Ranges {
    pub fn insert(&mut self, new: Range<u64>) {
        let touched = self.0.partition_point(|it| it.1 < new.start)..self.0.partition_point(|it| it.0 <= new.end);
        let joined =
            self.0[touched.clone()].iter().fold((new.start, new.end), |all, it| (all.0.min(it.0), all.1.max(it.1)));
        self.0.splice(touched, (joined.0 < joined.1).then_some(joined));
    }

    /// The first range inside `within` that the set does not hold.
    pub fn gap(&self, within: Range<u64>) -> Option<Range<u64>> {
        let mut later = self.0[self.0.partition_point(|it| it.1 <= within.start)..].iter().peekable();
        let start = later.next_if(|it| it.0 <= within.start).map_or(within.start, |it| it.1);
        Some(start..later.next().map_or(within.end, |it| it.0.min(within.end))).filter(|gap| !gap.is_empty())
    }
}

//! The bar that `check` shows on a terminal while it runs.

use indicatif::ProgressBar;
use loopcheck_api::CheckProgress;

use crate::terminal::{BAR_STEPS, progress_bar};
use crate::words::counted;

/// The bar is cleared when this is dropped. There is none unless standard error is a terminal.
pub struct Progress(Option<ProgressBar>);

impl Progress {
    pub fn start() -> Self {
        Self(Some(progress_bar()).filter(|bar| !bar.is_hidden()))
    }

    pub fn update(&self, &CheckProgress { files, files_done, results, share }: &CheckProgress) {
        let Some(bar) = &self.0 else { return };
        bar.set_position((BAR_STEPS as f64 * share) as u64);
        bar.set_message(format!("{files_done} of {} done, {}", counted(files, "file"), counted(results, "result")));
    }

    /// Takes the bar away while `print` runs.
    pub fn print_above<T>(&self, print: impl FnOnce() -> T) -> T {
        match &self.0 {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.iter().for_each(ProgressBar::finish_and_clear);
    }
}

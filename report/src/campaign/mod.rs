//! The output of `loopcheck fuzz` and `loopcheck merge`, and the text that a campaign stores.

mod cause;
mod drawing;
mod grid;
mod html;
mod index;
mod issue;
mod json;
mod listing;
mod markdown;
mod progress;
mod reach;
mod text;

use loopcheck_api::campaign::{Description, Renderer, Summary};
use loopcheck_api::oracle::explain::Explanation;
use loopcheck_api::oracle::{BackendError, NamedArgument, Outcome};

pub use self::progress::{Progress, show_corpus, warn_of_empty_known};
pub use self::text::{show_merged, show_run, warnings};
use crate::{Describe, explanation, outcome, value};

/// The renderer to give to a context.
pub struct English;

impl Renderer for English {
    fn reason(&self, outcome: &Outcome) -> String {
        outcome::reason(outcome)
    }

    fn backend_error(&self, error: &BackendError) -> String {
        error.describe()
    }

    fn finding(&self, outcome: &Outcome, explanation: &Explanation, input: &[NamedArgument]) -> Description {
        Description {
            detail: outcome::in_finding(outcome, explanation),
            why: explanation::lines(explanation),
            input: value::input(input),
            picture: explanation.excerpt.as_ref().map(explanation::picture),
            iterations: grid::iteration_space(explanation),
        }
    }

    fn unrepeated_crash(&self, programs: usize) -> String {
        match programs {
            1 => "the tool crashed on this program once, and not when it ran again".into(),
            _ => format!("the tool crashed on these {programs} programs together, and on none of them in smaller runs"),
        }
    }

    fn summary_json(&self, summary: &Summary) -> String {
        format!("{:#}\n", json::summary(summary))
    }

    fn summary_page(&self, summary: &Summary) -> String {
        html::page(summary)
    }
}

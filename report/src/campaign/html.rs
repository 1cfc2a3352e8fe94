//! A campaign as one page of HTML, with nothing to fetch. Its script only filters and copies.
//!
//! Programs, flags and a tool's messages may hold any text. The templates escape every value that they are given, and
//! the page's policy allows no script or style but its own.

use std::cmp::Reverse;

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use loopcheck_api::campaign::{Counts, Finding, Group, Header, Picture, Rewrite, Status, Summary};
use loopcheck_api::oracle::Cause;
use sha2::{Digest, Sha256};

use super::drawing::Drawing;
use super::index::{self, Index};
use super::listing::Sides;
use super::{cause, issue, reach};
use crate::Describe;
use crate::words::{counted, percent};

const STYLE: &str = include_str!("../../templates/style.css");
const SCRIPT: &str = include_str!("../../templates/report.js");

/// The page gives this many reasons for a missing judgement. `campaign.json` has the rest.
const SHOWN_REASONS: usize = 40;

#[derive(Template)]
#[template(path = "campaign.html")]
struct Page<'a> {
    summary: &'a Summary,
    index: Index<'a>,
    title: String,
}

#[derive(Template)]
#[template(path = "finding.html")]
struct Entry<'a> {
    number: usize,
    group: &'a Group,
    finding: &'a Finding,
    header: Header<'a>,
}

impl<'a> Entry<'a> {
    fn new(&(number, group): &index::Numbered<'a>) -> Self {
        Self { number, group, finding: &group.finding, header: group.finding.header() }
    }

    fn is_confirmed_natively(&self) -> bool {
        self.finding.evidence.native.as_ref().is_some_and(|native| native.result.confirms())
    }

    fn sides(&self) -> Sides<'a> {
        Sides::new(["Source", "Target"], &self.finding.source, self.finding.target.as_deref())
    }

    fn drawing(&self) -> Option<Drawing> {
        Some(Drawing::new(self.finding.evidence.iterations.as_ref()?, self.finding.failure.effect?))
    }

    /// The detail says all that there is to say of a single cell.
    fn picture(&self) -> Option<&'a Picture> {
        self.finding.picture.as_ref().filter(|picture| picture.shape.iter().product::<usize>() > 1)
    }
}

fn around(Rewrite { before, after, .. }: &Rewrite) -> Sides<'_> {
    Sides::new(["Just before", "Just after"], before, Some(after.as_str()).filter(|after| !after.is_empty()))
}

/// The source expression of a Content-Security-Policy that allows just this inline text.
fn hash(text: &str) -> String {
    // A browser hashes the text after it has turned each line end into a line feed.
    format!("'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(text.replace("\r\n", "\n"))))
}

fn picture_title(picture: &Picture) -> String {
    let (cells, shown) =
        (picture.shape.iter().product(), picture.rows.iter().map(|row| row.cells.len()).sum::<usize>());
    let part = if shown < cells { ", of which a part is shown" } else { "" };
    format!("{}: {} of {cells} cells differ{part} (source → target)", picture.name, picture.differing)
}

fn columns(picture: &Picture) -> std::ops::Range<usize> {
    picture.first_column..picture.first_column + picture.rows.first().map_or(0, |row| row.cells.len())
}

/// The commonest reasons why a case got no judgement, or a backend no result, each with its subject and its cases.
fn reasons(counts: &Counts) -> Vec<(String, String, u64)> {
    let mut rows = Vec::new();
    for (all, what) in [(&counts.reasons, ""), (&counts.left_out, " backend left out")] {
        for (name, (reason, &cases)) in all.iter().flat_map(|(name, it)| it.iter().map(move |it| (name, it))) {
            // UB in the source is counted under the stored key of its cause.
            let reason = if let Cause::Ub(kind) = Cause::from_key(reason) { kind.describe() } else { reason.clone() };
            rows.push((format!("{name}{what}"), reason, cases));
        }
    }
    rows.sort_by_key(|&(.., cases)| Reverse(cases));
    rows.truncate(SHOWN_REASONS);
    rows
}

pub(super) fn page(summary: &Summary) -> String {
    let disputed = summary.disputed().count();
    let apart = if disputed == 0 { String::new() } else { format!(", and {disputed} disputed") };
    let title = format!("loopcheck: {}{apart}", counted(summary.findings().count() - disputed, "new finding"));
    Page { summary, index: Index::new(summary), title }.render().expect("a string takes any text")
}

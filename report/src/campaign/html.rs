//! A campaign as one page of HTML, with no script and nothing to fetch.
//!
//! Programs, flags and a tool's messages may hold any text. The template escapes every value that it is given.

use askama::Template;
use loopcheck_api::campaign::{Finding, Picture, Status, Summary};

use super::{cause, reach};
use crate::words::{counted, joined, percent};

#[derive(Template)]
#[template(path = "campaign.html")]
struct Page<'a> {
    summary: &'a Summary,
    title: String,
}

/// A Markdown block that nothing in `text` can end.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}\n\n", text.trim_end())
}

/// Markdown to paste into an issue.
fn bug_report(finding: &Finding) -> String {
    let (header, failure) = (finding.header(), &finding.failure);
    let mut text =
        format!("`{}` gives {} on this program:\n\n{}", failure.pass, failure.verdict, fenced("mlir", &finding.source));
    text += &fenced("sh", &header.run.replacen("%s", "input.mlir", 1));
    if let Some(target) = &finding.target {
        text += &format!("It becomes:\n\n{}", fenced("mlir", target));
    }
    let has_input = finding.target.is_some() && !header.input.is_empty();
    let input = if has_input { format!("input: {}", header.input) } else { String::new() };
    let facts = [input.as_str(), header.detail].into_iter().chain(header.why).chain([header.tool]);
    text += &fenced("text", &joined(facts.filter(|fact| !fact.is_empty()), "\n"));
    text + "With a `@main` that feeds it and prints the results:\n\n" + fenced("mlir", &finding.text).trim_end()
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

pub(super) fn page(summary: &Summary) -> String {
    let title = format!("loopcheck: {}", counted(summary.findings().count(), "new finding"));
    Page { summary, title }.render().expect("a string takes any text")
}

//! A campaign as one page of HTML, with no script and nothing to fetch.
//!
//! Programs, flags and a tool's messages are anyone's text. Each reaches the page through [`Text`].

use std::fmt::{self, Display, Write};

use crate::campaign::{Group, PassCounts, Status, Summary};
use crate::explain::Picture;
use crate::finding::Finding;

/// Shows a value as text, in an element or in a quoted attribute.
struct Text<T>(T);

impl<T: Display> Display for Text<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.to_string().chars().try_for_each(|letter| match letter {
            '&' | '<' | '>' | '"' | '\'' => write!(f, "&#{};", u32::from(letter)),
            _ => f.write_char(letter),
        })
    }
}

/// A Markdown block that nothing in `text` can end.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}\n\n", text.trim_end())
}

fn bug_report(finding: &Finding) -> String {
    let (header, failure) = (finding.header(), &finding.failure);
    let mut text =
        format!("`{}` gives {} on this program:\n\n{}", failure.pass, failure.verdict, fenced("mlir", &finding.source));
    text += &fenced("sh", &header.get("RUN").replacen("%s", "input.mlir", 1));
    if let Some(target) = &finding.target {
        text += &format!("It becomes:\n\n{}", fenced("mlir", target));
    }
    let input = header.all("INPUT").first().filter(|_| finding.target.is_some()).map(|input| format!("input: {input}"));
    let facts = input.as_deref().into_iter().chain([header.get("DETAIL")]).chain(header.all("WHY").iter().copied());
    text += &fenced("text", &facts.chain(header.all("TOOL").iter().copied()).collect::<Vec<_>>().join("\n"));
    text + "With a `@main` that feeds it and prints the results:\n\n" + fenced("mlir", &finding.text).trim_end()
}

fn picture(page: &mut String, picture: &Picture) -> fmt::Result {
    let Picture { name, shape, differing, first_column, rows } = picture;
    let (cells, shown) = (shape.iter().product::<usize>(), rows.iter().map(|row| row.cells.len()).sum::<usize>());
    let part = if shown < cells { ", of which a part is shown" } else { "" };
    write!(page, "<h4>{}: {differing} of {cells} cells differ{part} (source → target)</h4>", Text(name))?;
    page.push_str("<div class=scroll><table class=cells><tr><th>");
    (0..rows.first().map_or(0, |row| row.cells.len())).try_for_each(|at| write!(page, "<th>{}", first_column + at))?;
    for row in rows {
        write!(page, "<tr><th>{}", row.index.iter().map(usize::to_string).collect::<Vec<_>>().join(", "))?;
        for (source, target) in &row.cells {
            match target {
                Some(target) => write!(page, "<td class=differs>{} → <b>{}</b>", Text(source), Text(target))?,
                None => write!(page, "<td>{}", Text(source))?,
            }
        }
    }
    writeln!(page, "</table></div>")
}

fn section(page: &mut String, position: usize, group: &Group) -> fmt::Result {
    let (finding, header) = (&group.finding, group.finding.header());
    let (pass, verdict, status) = (Text(&finding.failure.pass), finding.failure.verdict, group.status.name());
    write!(page, "<section id=group-{position}><h3>{pass}: {verdict} <span class=faint>· {status}")?;
    header.all("LABEL").iter().try_for_each(|label| write!(page, " · {}", Text(label)))?;
    write!(page, "</span></h3><p><code>{}</code>", Text(header.get("RUN")))?;
    if let Some(file) = group.file() {
        write!(page, " · <a href=\"{0}\">{0}</a>", Text(file))?;
    }
    write!(page, "<ul><li>{}", Text(header.get("DETAIL")))?;
    header.all("WHY").iter().try_for_each(|line| write!(page, "<li>{}", Text(line)))?;
    let input = header.all("INPUT").first().map(|input| format!(", on the input {input}")).unwrap_or_default();
    write!(
        page,
        "</ul><div class=sides><div><h4>Source{}</h4><pre>{}</pre></div>",
        Text(input),
        Text(&finding.source)
    )?;
    finding
        .target
        .iter()
        .try_for_each(|target| write!(page, "<div><h4>Target</h4><pre>{}</pre></div>", Text(target)))?;
    page.push_str("</div>");
    finding.picture.iter().try_for_each(|it| picture(page, it))?;
    let paste = Text(bug_report(finding));
    writeln!(
        page,
        "<details><summary>Text for a bug report</summary><pre class=paste>{paste}</pre></details></section>"
    )
}

fn overview(page: &mut String, groups: &[Group]) -> fmt::Result {
    page.push_str("<h2>Groups</h2><div class=scroll><table><tr><th>Pass<th>Verdict<th>Cause<th>Status");
    page.push_str("<th class=number>Cases<th class=number>Ops\n");
    for (position, Group { status, finding, cases, .. }) in groups.iter().enumerate() {
        let class = if *status == Status::New { "new" } else { "faint" };
        let (pass, verdict, cause) = (Text(&finding.failure.pass), finding.failure.verdict, Text(finding.cause()));
        write!(page, "<tr><td><a href=#group-{position}>{pass}</a><td class={class}>{verdict}<td>{cause}")?;
        writeln!(page, "<td>{}<td class=number>{cases}<td class=number>{}", status.name(), finding.ops)?;
    }
    writeln!(page, "</table></div>")
}

fn fire_rates(page: &mut String, summary: &Summary) -> fmt::Result {
    page.push_str(
        "<h2>Passes</h2><p class=faint>A pass that seldom fires has hardly been tested.<div class=scroll><table>",
    );
    page.push_str("<tr><th>Pass<th class=number>Cases<th colspan=2>Fired<th class=number>Failed\n");
    for (name, PassCounts { cases, changed, failures }) in &summary.counts.passes {
        let rate = *changed as f64 / (*cases).max(1) as f64;
        write!(page, "<tr><td>{}<td class=number>{cases}<td><meter value={rate:.3}></meter>", Text(name))?;
        writeln!(page, "<td class=number>{:.1}%<td class=number>{failures}", 100.0 * rate)?;
    }
    writeln!(page, "</table></div>")
}

fn write(page: &mut String, summary: &Summary) -> fmt::Result {
    let findings = summary.findings().count();
    let title = format!("loopcheck: {findings} new finding{}", if findings == 1 { "" } else { "s" });
    page.push_str(
        "<!doctype html>\n<html lang=en><meta charset=utf-8><meta name=viewport content=\"width=device-width\">\n",
    );
    page.push_str(
        "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
    );
    writeln!(page, "<title>{title}</title>\n<style>\n{}</style>\n<h1>{title}</h1>", include_str!("style.css"))?;
    for settings in &summary.settings {
        let subject = Text(settings.subject.as_deref().unwrap_or("random pipelines of built-in passes"));
        let version = Text(settings.tool_version.as_ref().map(|version| format!(" · {version}")).unwrap_or_default());
        writeln!(page, "<p class=faint><code>{subject}</code> · seed {}{version}", settings.seed)?;
    }
    let counts = &summary.counts;
    write!(page, "<p>{} cases: {} changed, {} inconclusive, ", counts.cases, counts.changed, counts.inconclusive)?;
    writeln!(page, "{} failed, of which {} are known.", counts.failures, summary.known_cases())?;
    for (shards, what) in [(&summary.missing, "missing"), (&summary.unfinished, "not finished")] {
        shards
            .iter()
            .take(20)
            .try_for_each(|(seed, it)| writeln!(page, "<p class=new>Shard {it} of seed {seed} is {what}."))?;
    }
    if !summary.groups.is_empty() {
        overview(page, &summary.groups)?;
    }
    fire_rates(page, summary)?;
    page.push_str(if summary.groups.is_empty() { "" } else { "<h2>Findings</h2>\n" });
    summary.groups.iter().enumerate().try_for_each(|(position, group)| section(page, position, group))
}

pub(crate) fn page(summary: &Summary) -> String {
    let mut page = String::new();
    write(&mut page, summary).expect("a string takes any text");
    page
}

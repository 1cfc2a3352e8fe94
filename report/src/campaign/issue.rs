//! A finding as the title and the text of an issue, which can be filed unedited.

use loopcheck_api::campaign::{Finding, Header, Native, NativeResult, Picture, Rewrite};
use loopcheck_api::oracle::explain::Effect;
use loopcheck_api::oracle::{Cause, Verdict};
use similar::TextDiff;

use super::cause;
use super::markdown::{code, fenced, prose};
use crate::Describe;
use crate::words::{counted, joined, shortened};

const FILE: &str = "input.mlir";
const TITLE_WIDTH: usize = 140;

/// The table of wrong values has at most this many rows.
const SHOWN_CELLS: usize = 8;

/// A longer block is folded, so that the text after it stays in sight.
const UNFOLDED_LINES: usize = 40;

/// What follows the name of the pass in a title.
fn what_happens(finding: &Finding) -> &'static str {
    match (finding.failure.verdict, &finding.failure.cause) {
        (Verdict::NewUb, _) => "introduces undefined behaviour",
        (Verdict::Race, _) => "introduces a data race",
        (Verdict::InvalidIr, _) => "produces invalid IR",
        (Verdict::Crash, _) => "crashes",
        (Verdict::Timeout, Cause::EndlessTarget) => "produces a program that does not end",
        (Verdict::Timeout, _) => "does not finish",
        (Verdict::BackendMismatch, _) => "produces a program on which backends disagree",
        (Verdict::Reassociated, _) => "changes how floats are rounded",
        _ => "gives a wrong result",
    }
}

pub(super) fn title(finding: &Finding) -> String {
    let header = finding.header();
    // Upstream's tracker is shared by all of LLVM, and its titles start with the project.
    let program = header.run.split(' ').next().and_then(|path| path.rsplit('/').next());
    let project = if program.is_some_and(|name| name.starts_with("mlir-opt")) { "[mlir] " } else { "" };
    // The stored cause of invalid IR has blanks for the numbers and types in the verifier's message.
    let quotes_verifier = finding.failure.verdict == Verdict::InvalidIr && finding.rewriter().is_none();
    let cause = if quotes_verifier { header.detail.into() } else { cause::of_finding(finding) };
    // "Another value" adds nothing to "a wrong result".
    let cause = cause.trim_start_matches(&Effect::OtherValue.describe()).trim_start_matches(", ");
    let colon = match cause {
        "" => "",
        _ if cause.starts_with("with ") => " ",
        _ => ": ",
    };
    let title = format!("{project}{} {}{colon}{cause}", finding.failure.pass, what_happens(finding));
    shortened(&title.replace(char::is_control, " "), TITLE_WIDTH)
}

/// Gives a line of ours its capital and its full stop.
fn sentence(line: &str) -> String {
    let mut text = prose(line) + ".";
    text.get_mut(..1).map(str::make_ascii_uppercase);
    text
}

fn block(summary: &str, language: &str, text: &str) -> String {
    match text.lines().count() {
        ..=UNFOLDED_LINES => fenced(language, text),
        lines => {
            format!("<details><summary>{summary}, {lines} lines</summary>\n\n{}\n\n</details>", fenced(language, text))
        }
    }
}

/// Whether the failure shows only when the target runs. Otherwise the input plays no part.
pub(super) fn needs_input(finding: &Finding) -> bool {
    let failure = &finding.failure;
    failure.verdict.is_miscompile()
        || failure.verdict == Verdict::BackendMismatch
        || failure.cause == Cause::EndlessTarget
}

/// The finding's file without its comments. Where the input plays no part, what was added to feed it is left out too.
fn program(finding: &Finding) -> String {
    let is_added = |line: &str| {
        let is_harness =
            line.starts_with("  func.func @main()") || line.starts_with("  memref.global \"private\" @input_");
        is_harness && finding.is_confirmed && !needs_input(finding) && !finding.source.contains(line.trim_start())
    };
    let mut is_in_main = false;
    let is_kept = |line: &&str| {
        let is_left_out = is_in_main || is_added(line);
        is_in_main = if is_in_main { *line != "  }" } else { is_left_out && line.ends_with('{') };
        // The programs of an unconfirmed crash are separated by such a line.
        !is_left_out && (!line.starts_with("//") || line.starts_with("// -----"))
    };
    joined(finding.text.lines().filter(is_kept), "\n").trim().into()
}

/// Each parameter with its value.
pub(super) fn arguments(input: &str) -> Vec<&str> {
    let starts = input.match_indices(", %").map(|(at, _)| at + ", ".len());
    let starts: Vec<_> = std::iter::once(0).chain(starts).chain([input.len()]).collect();
    starts.windows(2).map(|it| input[it[0]..it[1]].trim_end_matches(", ")).filter(|it| !it.is_empty()).collect()
}

fn input(header: &Header, program: &str) -> Vec<String> {
    let function = code(&format!("@{}", header.function));
    let has_main = header.function != "main" && program.contains("func.func @main()");
    let printed = "and prints the results and then each buffer, with floats as their bits";
    match (header.input, has_main) {
        ("", false) => Vec::new(),
        ("", true) => vec![format!("`@main` calls {function}, {printed}.")],
        (input, _) => vec![
            match has_main {
                true => format!("`@main` calls {function} on this input, {printed}:"),
                false => format!("The input of {function} is:"),
            },
            fenced("text", &arguments(input).join("\n")),
        ],
    }
}

fn wrong_values(picture: &Picture) -> String {
    let cells = picture.rows.iter().flat_map(|row| {
        (picture.first_column..).zip(&row.cells).filter_map(|(column, (expected, actual))| {
            let index = Vec::from_iter(row.index.iter().copied().chain([column]));
            let name = code(&format!("{}{index:?}", picture.name)).replace('|', "\\|");
            Some(format!("| {name} | {expected} | {} |", actual.as_ref()?))
        })
    });
    let rows: Vec<_> = cells.take(SHOWN_CELLS).collect();
    let more = picture.differing.checked_sub(rows.len()).filter(|&more| more > 0);
    let more = more.map(|more| format!("\n| and {} | | |", counted(more, "more element")));
    format!("| | Expected | Actual |\n|---|---|---|\n{}{}", rows.join("\n"), more.unwrap_or_default())
}

fn expected_and_actual(finding: &Finding, header: &Header) -> Vec<String> {
    let expected = match (finding.failure.verdict, &finding.failure.cause) {
        (Verdict::NewUb, _) => "No undefined behaviour or poison, since the source has none on this input.",
        (Verdict::Race, _) => "No data race, since the source has none on this input.",
        (Verdict::Timeout, Cause::EndlessTarget) => "The target ends, since the source does on this input.",
        (Verdict::BackendMismatch, _) => "Every backend gives the same results.",
        (verdict, _) if verdict.is_miscompile() => "The target computes what the source does.",
        _ => "The command gives valid IR, or declines the program with a diagnostic.",
    };
    // The detail of a tool's failure quotes the tool, whose words are kept as they are.
    let actual = match needs_input(finding) {
        true => format!("**Actual:** {}", sentence(header.detail)),
        false => format!("**Actual:**\n\n{}", fenced("text", header.detail)),
    };
    let mut parts = vec![format!("**Expected:** {expected}"), actual];
    parts.extend(finding.picture.as_ref().filter(|picture| picture.differing > 1).map(wrong_values));
    if !header.why.is_empty() {
        parts.push(joined(header.why.iter().map(|line| format!("- {}", sentence(line))), "\n"));
    }
    if header.why.iter().chain([&header.detail]).any(|line| line.contains(" of @")) {
        parts.push("Line 1 of a function is its signature.".into());
    }
    parts
}

/// Whether the IR around the rewrite is the source and the target, which need not be shown again.
pub(super) fn is_only_change(finding: &Finding, Rewrite { before, after, .. }: &Rewrite) -> bool {
    *before == finding.source && finding.target.as_ref() == Some(after)
}

fn rewrite(finding: &Finding, rewrite @ Rewrite { by, before, after }: &Rewrite) -> Vec<String> {
    let by = prose(&by.describe());
    if is_only_change(finding, rewrite) {
        return vec![format!("The whole change is one rewrite, by {by}.")];
    }
    if after.is_empty() {
        return vec![format!("The IR verifies until {by} is applied.")];
    }
    let diff = TextDiff::from_lines(before, after).unified_diff().context_radius(2).to_string();
    vec![format!("The program is right until {by} makes this change:"), block("The change", "diff", &diff)]
}

fn native(native: &Native, run: &str) -> Vec<String> {
    let how = if native.result == NativeResult::ConfirmsUnfolded { ", with its operands hidden" } else { "" };
    let outputs = format!("source{how}: {}\ntarget: {}", native.source, native.target);
    let commands = format!("run() {{ {}; }}\nrun < {FILE}\n{run} | run", native.command);
    let mut parts = vec![sentence(&native.result.describe())];
    if native.result != NativeResult::CannotRun {
        parts.extend([fenced("sh", &commands), fenced("text", &outputs)]);
    }
    parts
}

/// What a reader should know before taking the finding for a bug.
fn cautions(finding: &Finding, header: &Header) -> impl Iterator<Item = String> {
    let label = header.label.unwrap_or_default();
    let cautions = [
        finding.evidence.reading.map(|reading| format!("**Disputed.** {}", sentence(&reading.describe()))),
        (!finding.is_confirmed)
            .then(|| "**Unconfirmed.** The failure did not come again when this file ran alone.".into()),
        label.contains("test pass").then(|| "This is a test pass.".into()),
        label
            .contains("trusts its caller")
            .then(|| "The pass leaves it to its caller to check that it is legal.".into()),
    ];
    cautions.into_iter().flatten()
}

/// The text of the issue, without its title.
pub(super) fn markdown(finding: &Finding) -> String {
    let (header, evidence, program) = (finding.header(), &finding.evidence, program(finding));
    let run = header.run.replacen("%s", FILE, 1);
    let mut parts = vec![format!("{} {} on this program.", code(&finding.failure.pass), what_happens(finding))];
    parts.extend(cautions(finding, &header));
    let mut section = |heading: &str, more: Vec<String>| {
        parts.extend((!more.is_empty()).then(|| format!("### {heading}")));
        parts.extend(more);
    };
    let mut steps = vec![format!("`{FILE}`, the source:"), fenced("mlir", &program)];
    steps.extend((!run.is_empty()).then(|| fenced("sh", &run)));
    if needs_input(finding) {
        steps.extend(input(&header, &program));
    }
    section("To reproduce", steps);
    let target = finding.target.iter().flat_map(|target| {
        ["The target, which is the output without `@main`:".into(), block("The target", "mlir", target)]
    });
    section("Output", target.collect());
    section("Expected and actual", expected_and_actual(finding, &header));
    let frames = joined(evidence.stack.iter().enumerate().map(|(depth, frame)| format!("#{depth} {frame}")), "\n");
    section("Stack trace", Vec::from_iter((!frames.is_empty()).then(|| block("The frames", "text", &frames))));
    section("The rewrite at fault", evidence.rewrite.as_ref().map(|it| rewrite(finding, it)).unwrap_or_default());
    section("Native code", evidence.native.as_ref().map(|it| native(it, &run)).unwrap_or_default());
    let versions = [("Version: ", header.tool), ("Found by ", header.found_by)];
    let versions = versions.iter().filter(|(_, value)| !value.is_empty());
    parts.push(joined(versions.map(|(name, value)| format!("{name}{}.", code(value))), " "));
    parts.join("\n\n").trim_end().to_owned() + "\n"
}

//! The explanations of findings, their text for an issue, and `report.html` in a real browser.

#![cfg(unix)]

#[path = "common/browser.rs"]
mod browser;
pub mod common;

use std::fs;
use std::sync::Arc;

use browser::Browser;
use common::{Desk, is_installed};
use loopcheck_api::campaign::{
    Finding, IterationSpace, Known, Native, NativeResult, Predicate, Reading, Renderer, Rewrite, Rewriter, Status,
    Summary, merge,
};
use loopcheck_api::ir::{Module, PrintOptions, parse, print};
use loopcheck_api::oracle::{Subject, Verdict};
use loopcheck_api::transforms::Pipeline;
use loopcheck_api::{Context, Options};
use loopcheck_report::English;
use serde_json::json;

const HOSTILE: &str = "</pre></svg><script>window.ran = 1</script><img src=x onerror='window.ran = 1'>\"&lt;```";

/// Its dependence has the distance (1, -1), which tiling reverses.
const SKEWED: &str = "func.func @f(%cells: memref<4x5xi32>, %x: i32) {
  affine.for %row = 1 to 4 {
    affine.for %column = 0 to 3 {
      %above = affine.load %cells[%row - 1, %column + 1] : memref<4x5xi32>
      %new = arith.subi %above, %x : i32
      affine.store %new, %cells[%row, %column] : memref<4x5xi32>
    }
  }
  return
}";

/// Its iterations are independent.
const FILL: &str = "func.func @f(%cells: memref<40x50xi32>, %x: i32) {
  affine.for %row = 0 to 2 {
    affine.for %column = 0 to 3 {
      affine.store %x, %cells[%row, %column] : memref<40x50xi32>
    }
  }
  return
}";

const TILING: &str = "affine-loop-tile{tile-size=2 force}";

/// The finding of `program` as it is, without reduction.
fn finding(program: &str, subject: Subject) -> Finding {
    let context = Context::new(Options::default(), Arc::new(English)).unwrap();
    let source = context.parse("program.mlir", program.into()).unwrap();
    context.reduce(&source, None, Predicate::Subject(subject)).unwrap().finding().unwrap().unwrap()
}

/// The finding of a transform that replaces `old` by `new` in the text of `program`.
fn finding_of_edit(program: &str, old: &'static str, new: &'static str) -> Finding {
    let edit = move |module: &mut Module| {
        *module = parse(&print(module, &PrintOptions::default()).replace(old, new)).unwrap();
        Ok(())
    };
    finding(program, Subject::Custom(Arc::new(edit)))
}

fn tiled() -> Finding {
    finding(SKEWED, Subject::BuiltIn(Pipeline::parse(TILING).unwrap()))
}

/// The summary of a campaign whose only group has the finding [`tiled`].
fn campaign(desk: &Desk) -> Summary {
    desk.run(&format!("fuzz --seed 1 --cases 100 --no-reduce --out out --passes '{TILING}'")).with_code(1);
    let mut summary = merge(&[desk.path("out")], Known::default(), &desk.path("merged"), &English).unwrap();
    summary.groups.truncate(1);
    summary.groups[0].finding = tiled();
    summary
}

/// The values of the counters in each iteration that is drawn as wrong.
fn wrong_iterations(space: &IterationSpace) -> Vec<Vec<i64>> {
    let [grid] = &space.nests[..] else { panic!("{space:?}") };
    let wrong = grid.points.iter().filter(|point| point.is_wrong);
    wrong.map(|point| [&grid.rows[point.row][..], &[grid.columns[point.column]]].concat()).collect()
}

/// The line that `sentence` points at after `op`, looked up in `text`.
fn line_named<'t>(sentence: &str, op: &str, text: &'t str) -> &'t str {
    let place = sentence.split_once(&format!("{op} at line ")).unwrap_or_else(|| panic!("{sentence}")).1;
    let [number, "of", function] = place.split([' ', ';']).take(3).collect::<Vec<_>>()[..] else { panic!("{place}") };
    let mut lines = text.lines().skip_while(|line| !line.contains(&format!("func.func {function}(")));
    lines.nth(number.parse::<usize>().unwrap() - 1).unwrap().trim()
}

/// The text for an issue of the first finding on a page.
fn issue_text(page: &str) -> String {
    let escaped = page.split_once("<pre class=markdown>").unwrap().1.split_once("</pre>").unwrap().0;
    let entities = [("&#34;", "\""), ("&#39;", "'"), ("&#60;", "<"), ("&#62;", ">"), ("&#38;", "&")];
    entities.iter().fold(escaped.into(), |text: String, (entity, letter)| text.replace(entity, letter))
}

fn block<'t>(markdown: &'t str, language: &str) -> &'t str {
    markdown.split_once(&format!("```{language}\n")).unwrap().1.split_once("\n```").unwrap().0
}

#[test]
fn a_reversed_dependence_is_drawn_between_the_iterations_that_are_named() {
    let finding = tiled();
    let why = *finding.header().why.last().unwrap();
    for text in [&finding.text, &finding.source] {
        assert!(line_named(why, "affine.store", text).starts_with("affine.store %subi, %A[%i, %j]"), "{why}");
        assert!(line_named(why, "affine.load", text).starts_with("%load = affine.load %A["), "{why}");
    }
    assert!(why.contains("(%i = 1, %j = 2) writes %A[1, 2]") && why.contains("(%i = 2, %j = 1) reads it"), "{why}");
    let space = finding.evidence.iterations.as_ref().unwrap();
    assert_eq!(wrong_iterations(space), [[1, 2], [2, 1]]);
    assert_eq!(Vec::from_iter(space.reversed.iter().flatten().map(|end| (end.row, end.column))), [(0, 2), (1, 1)]);
    let order = space.nests[0].points.iter().map(|point| point.order_in_target.unwrap());
    assert_eq!(Vec::from_iter(order), [1, 2, 5, 3, 4, 6, 7, 8, 9]);
}

#[test]
fn lost_and_added_iterations_are_marked() {
    let lost = finding_of_edit(FILL, "0 to 3 ", "1 to 3 ");
    assert_eq!(wrong_iterations(&lost.evidence.iterations.unwrap()), [[0, 0], [1, 0]]);
    let added = finding_of_edit(FILL, "0 to 2 ", "0 to 3 ");
    assert_eq!(wrong_iterations(&added.evidence.iterations.unwrap()), [[2, 0], [2, 1], [2, 2]]);
}

#[test]
fn a_large_space_is_cut_around_the_iteration_that_is_named() {
    let large = FILL.replace("0 to 2 ", "0 to 40 ").replace("0 to 3 ", "0 to 50 ");
    let space = finding_of_edit(&large, "0 to 50 ", "0 to 49 ").evidence.iterations.unwrap();
    assert_eq!((space.total, space.wrong, space.nests[0].points.len()), (2000, 40, 12 * 16));
    assert_eq!(wrong_iterations(&space), Vec::from_iter((0..12).map(|row| [row, 49])));
}

#[test]
fn ub_in_the_target_is_given_by_line_and_name() {
    let finding = finding_of_edit(FILL, "0 to 3 ", "0 to 51 ");
    let detail = finding.header().detail;
    assert!(detail.contains("out of bounds for %A") && detail.ends_with("(%i = 0, %j = 50)"), "{detail}");
    assert!(line_named(detail, "affine.store", finding.target.as_ref().unwrap()).starts_with("affine.store %x"));
}

#[test]
fn a_wrong_result_is_traced_to_the_op_that_gives_it() {
    let program = "func.func @f(%a: i32, %b: i32) -> i32 {\n%less = arith.subi %a, %b : i32\nreturn %less : i32\n}";
    let finding = finding_of_edit(program, "arith.subi", "arith.addi");
    let why = finding.header().why[0];
    assert_eq!(line_named(why, "arith.subi", &finding.text), "%subi = arith.subi %x, %y : i32");
    assert_eq!(line_named(why, "arith.addi", finding.target.as_ref().unwrap()), "%addi = arith.addi %x, %y : i32");
}

#[test]
fn the_text_for_an_issue_holds_the_program_once_and_reproduces_the_failure() {
    let desk = Desk::new();
    let mut summary = campaign(&desk);
    let text = issue_text(&English.summary_page(&summary));
    assert_eq!(text.matches("affine.for %j = 0 to 3 {").count(), 1, "{text}");
    assert!(block(&text, "text").starts_with("%A: memref<4x5xi32> = ") && !text.contains("// RUN"), "{text}");
    assert!(text.contains("**Expected:**") && text.contains("**Actual:** `%A["), "{text}");
    fs::write(desk.path("input.mlir"), block(&text, "mlir")).unwrap();
    let target = desk.run(block(&text, "sh").strip_prefix("loopcheck ").unwrap()).with_code(0).out;
    assert_ne!(desk.with_input("run -", &target).with_code(0).out, desk.run("run input.mlir").with_code(0).out);

    // A crash needs no input, so its program goes without `@main`.
    let finding = &mut summary.groups[0].finding;
    (finding.failure.verdict, finding.target) = (Verdict::Crash, None);
    finding.evidence.stack = vec!["inner".into(), "outer".into()];
    let text = issue_text(&English.summary_page(&summary));
    assert!(!text.contains("@main") && !text.contains("@input_") && text.contains("#0 inner\n#1 outer"), "{text}");
    assert!(desk.with_input("opt -", block(&text, "mlir")).with_code(0).out.contains("affine.store"));
}

/// Writes a page of 300 findings, 30 for each of 10 passes. Every text of the last finding is hostile.
fn large_page(desk: &Desk) -> std::path::PathBuf {
    let mut summary = campaign(desk);
    let group = |number: usize| {
        let mut group = summary.groups[0].clone();
        let Finding { failure, evidence, .. } = &mut group.finding;
        failure.pass = format!("pass-{}", number / 30);
        failure.verdict = if number.is_multiple_of(2) { Verdict::WrongResult } else { Verdict::NewUb };
        let result = if number.is_multiple_of(3) { NativeResult::Confirms } else { NativeResult::ShowsNothing };
        evidence.native = Some(Native { result, command: "cat".into(), source: "1".into(), target: "2".into() });
        evidence.reading = (number < 7).then_some(Reading::AliasInAffine);
        let by = Rewriter::Pattern { name: "FoldTwice".into(), op: "arith.subi".into() };
        let rewrite = Rewrite { by, before: "before\n".into(), after: "after\n".into() };
        evidence.rewrite = (number % 100 == 50).then_some(rewrite);
        group.passes = (number == 50).then(|| "pass-9".into()).into_iter().collect();
        group.status = if number < 280 { Status::New } else { Status::Known };
        group
    };
    summary.groups = (0..300).map(group).collect();
    let hostile = || HOSTILE.to_owned();
    let Finding { failure, text, source, target, evidence, .. } = &mut summary.groups[299].finding;
    (failure.pass, *source, *target) = (hostile(), hostile(), Some(hostile()));
    *text = format!("// RUN: {HOSTILE}\n// DETAIL: {HOSTILE}\n// WHY: {HOSTILE}\n// INPUT: {HOSTILE}\n{HOSTILE}");
    evidence.stack = vec![hostile()];
    evidence.rewrite = Some(Rewrite { by: Rewriter::Folder { op: hostile() }, before: hostile(), after: hostile() });
    evidence.native = Some(Native { source: hostile(), ..evidence.native.take().unwrap() });
    evidence.iterations.as_mut().unwrap().nests[0].title = hostile();
    summary.not_reached.insert(hostile());
    fs::write(desk.path("report.html"), English.summary_page(&summary)).unwrap();
    desk.path("report.html")
}

fn visible(browser: &mut Browser, selector: &str) -> u64 {
    let count = browser.eval(&format!("$$({}).filter(it => it.checkVisibility()).length", json!(selector)));
    count.as_u64().unwrap()
}

/// Sets the filters to `choices` and no others, and counts the findings that are left.
fn filtered(browser: &mut Browser, choices: &[(&str, &str)]) -> u64 {
    browser.eval("$('#filters [type=reset]').click(); new Promise(done => setTimeout(done))");
    for (name, value) in choices {
        let field = format!("$('#filters [name={name}]')");
        browser.eval(&format!("{field}.value = {}", json!(value)));
        browser.eval(&format!("{field}.dispatchEvent(new Event('input', {{ bubbles: true }}))"));
    }
    let findings = visible(browser, ".finding");
    assert_eq!(visible(browser, "#causes a"), findings);
    assert_eq!(browser.eval("$('output').textContent"), format!("{findings} of 300 shown"));
    findings
}

#[test]
fn the_page_filters_and_copies_and_runs_no_other_script() {
    if !is_installed("chromium") {
        return;
    }
    let desk = Desk::new();
    let page = large_page(&desk);
    let browser = &mut Browser::open(&page, true);
    assert_eq!(browser.eval("document.title"), "loopcheck: 273 new findings, and 7 disputed");
    for (choices, count) in [
        (&[("pass", "pass-1")][..], 30),
        // One finding of another pass fails under this one too, and one of its own has the hostile name.
        (&[("pass", "pass-9"), ("status", "new")], 11),
        (&[("pass", HOSTILE)], 1),
        (&[("verdict", "new-ub")], 150),
        (&[("status", "known")], 20),
        (&[("native", "true")], 100),
        (&[("disputed", "true")], 7),
        (&[("disputed", "false"), ("native", "false"), ("pass", "pass-0")], 16),
        (&[("text", "foldtwice  ARITH.SUBI")], 3),
        (&[("text", "no such words")], 0),
        (&[], 300),
    ] {
        assert_eq!(filtered(browser, choices), count, "{choices:?}");
    }

    assert_eq!(visible(browser, ".body"), 0);
    browser
        .eval("$('#causes a[href=\"#group-50\"]').click(); new Promise(done => addEventListener('hashchange', done))");
    assert_eq!((visible(browser, ".body"), visible(browser, "#group-50 .sides pre")), (1, 4));
    assert_eq!((visible(browser, "#group-50 circle"), visible(browser, "#group-50 .reversed")), (9, 2));
    for (part, wanted) in
        [("title", "pass-1 gives a wrong result: the pattern FoldTwice"), ("markdown", "-before\n+after")]
    {
        let button = format!("$('#group-50 [data-copies=\".{part}\"]')");
        let is_done =
            format!("new Promise(done => new MutationObserver(done).observe({button}, {{ childList: true }}))");
        browser.eval(&format!("{{ const done = {is_done}; {button}.click(); done.then(() => true) }}"));
        let copied = browser.eval("navigator.clipboard.readText()");
        assert_eq!(copied, browser.eval(&format!("$('#group-50 .{part}').textContent")));
        assert!(copied.as_str().unwrap().contains(wanted), "{copied}");
    }

    assert_eq!(
        browser.eval("[document.scripts.length, document.images.length, 'ran' in window]"),
        json!([1, 0, false])
    );
    assert_eq!(browser.eval("$('#group-299 .sides span').textContent"), format!("{HOSTILE}\n"));
    assert!(browser.complaints().is_empty(), "{:?}", browser.complaints());
    browser.eval("document.body.append(Object.assign(document.createElement('script'), { text: 'window.ran = 1' }))");
    assert_eq!(browser.eval("'ran' in window"), false);
}

#[test]
fn the_page_can_be_read_without_script_and_on_a_narrow_screen() {
    if !is_installed("chromium") {
        return;
    }
    let desk = Desk::new();
    let browser = &mut Browser::open(&large_page(&desk), false);
    browser.eval("$$('#group-50, #group-299').forEach(body => body.parentElement.open = true)");
    assert_eq!((visible(browser, ".finding"), visible(browser, ".issue summary")), (300, 2));
    assert_eq!(visible(browser, "#filters, button"), 0);
    for (width, is_side_by_side) in [(1400, true), (390, false)] {
        let screen = json!({ "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false });
        browser.call("Emulation.setDeviceMetricsOverride", screen);
        let tops = browser.eval("$$('#group-50 .sides pre').map(side => side.offsetTop)");
        assert_eq!(tops[0] == tops[1], is_side_by_side, "{tops}");
        assert_eq!(browser.eval("document.documentElement.scrollWidth <= innerWidth"), true, "{width}");
    }
}

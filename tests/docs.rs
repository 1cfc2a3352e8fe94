//! Runs the commands that the manual shows, and keeps its list of ops and its links true.

#![cfg(unix)]

pub mod common;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use common::{Desk, is_installed};
use loopcheck_api::ir::OpKind;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.chain([root().join("README.md")]).filter(|path| path.extension().is_some_and(|it| it == "md"));
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The blocks of one page run in order, in a folder of their own that has the project's examples.
#[test]
fn each_sh_block_runs() {
    let binaries = Path::new(env!("CARGO_BIN_EXE_loopcheck")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let mut blocks = 0;
    for (page, text) in pages() {
        let desk = Desk::new();
        for folder in ["docs", "corpus"] {
            std::os::unix::fs::symlink(root().join(folder), desk.path(folder)).unwrap();
        }
        for block in text.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap()) {
            if ["mlir-opt-22", "mlir-opt-19"].iter().any(|tool| block.contains(tool) && !is_installed(tool)) {
                continue;
            }
            let output =
                Command::new("sh").args(["-ec", block]).current_dir(desk.path("")).env("PATH", &path).output().unwrap();
            assert!(output.status.success(), "{}:\n{block}{}", page.display(), String::from_utf8_lossy(&output.stderr));
            blocks += 1;
        }
    }
    assert!(blocks >= 8);
}

/// A `console` block that starts with `$ loopcheck check` shows what that really prints.
#[test]
fn each_shown_check_prints_what_is_shown() {
    let mut blocks = 0;
    for (page, text) in pages() {
        for block in text.split("```console\n$ loopcheck check ").skip(1).map(|rest| rest.split("```").next().unwrap())
        {
            let (arguments, shown) = block.split_once('\n').unwrap();
            blocks += 1;
            if !arguments.contains("mlir-opt-22") || is_installed("mlir-opt-22") {
                let mut command = Command::new(env!("CARGO_BIN_EXE_loopcheck"));
                let output = command.arg("check").args(shlex::split(arguments).unwrap()).current_dir(root()).output();
                assert_eq!(String::from_utf8(output.unwrap().stdout).unwrap(), shown, "{}", page.display());
            }
        }
    }
    assert!(blocks >= 1);
}

#[test]
fn each_link_leads_somewhere() {
    let anchor = |heading: &str| -> String {
        let letters =
            heading.trim_start_matches('#').trim().chars().filter(|it| it.is_alphanumeric() || " -_".contains(*it));
        letters.map(|letter| if letter == ' ' { '-' } else { letter.to_ascii_lowercase() }).collect()
    };
    for (page, text) in pages() {
        let prose: String = text.split("```").step_by(2).collect();
        for link in prose.split("](").skip(1).filter_map(|rest| rest.split(')').next()).filter(|it| !it.contains("://"))
        {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_section =
                || fs::read_to_string(&target).unwrap().lines().any(|it| it.starts_with('#') && anchor(it) == section);
            assert!(target.exists() && (section.is_empty() || has_section()), "{}: {link}", page.display());
        }
    }
}

/// `LOOPCHECK_BLESS=1 cargo test --test docs` writes the table anew.
#[test]
fn the_list_of_ops_is_the_interpreters() {
    let mut dialects: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for kind in OpKind::all().into_iter().filter(|&kind| loopcheck_api::interp::has_semantics(kind)) {
        let (dialect, name) = kind.name().split_once('.').unwrap();
        dialects.entry(dialect).or_default().push(format!("`{name}`"));
    }
    let mut table = String::from("| Dialect | Ops |\n|---|---|\n");
    for (dialect, mut names) in dialects {
        names.sort();
        table += &format!("| {dialect} | {} |\n", names.join(", "));
    }
    let page = root().join("docs/ops.md");
    let text = fs::read_to_string(&page).unwrap();
    let expected = text.split("| Dialect |").next().unwrap().to_owned() + &table;
    if std::env::var_os("LOOPCHECK_BLESS").is_some() {
        return fs::write(page, expected).unwrap();
    }
    assert_eq!(text, expected);
}

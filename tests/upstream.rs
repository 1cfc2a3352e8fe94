//! Keeps the findings in `corpus/upstream` true, and writes the tables of `docs/upstream.md` from them.

pub mod common;

use std::fs;
use std::path::Path;

use common::{Desk, is_installed};
use loopcheck_api::campaign::{Header, Rewriter};
use loopcheck_api::oracle::Verdict;

/// The page is written by hand up to this line.
const GENERATED: &str = "<!-- tests/upstream.rs writes the rest of this page. -->\n";

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

struct Fault {
    name: String,
    text: String,
}

impl Fault {
    fn all() -> Vec<Self> {
        let paths = fs::read_dir(root().join("corpus/upstream")).unwrap().map(|entry| entry.unwrap().path());
        let read = |path: std::path::PathBuf| Self {
            name: path.file_stem().unwrap().to_str().unwrap().into(),
            text: fs::read_to_string(path).unwrap(),
        };
        let mut all: Vec<_> = paths.map(read).collect();
        all.sort_by_cached_key(|it| (it.field("PASS").to_owned(), it.name.clone()));
        all
    }

    fn field(&self, name: &str) -> &str {
        self.text.lines().find_map(|line| line.strip_prefix(&format!("// {name}: "))).unwrap_or_default()
    }

    fn is_miscompile(&self) -> bool {
        Header::parse(&self.text).verdict().is_some_and(Verdict::is_miscompile)
    }

    fn is_disputed(&self) -> bool {
        !self.field("READING").is_empty() || !self.field("DISPUTED").is_empty()
    }

    fn is_native(&self) -> bool {
        self.field("NATIVE").starts_with("confirms")
    }

    fn at_fault(&self) -> String {
        let pass = format!("`{}`", self.field("PASS"));
        match Header::parse(&self.text).rewriter {
            Some(Rewriter::Folder { op }) => format!("The folder of `{op}`"),
            Some(Rewriter::Pattern { name, .. }) if !name.is_empty() => {
                format!("{pass}, `{}`", name.split('<').next().unwrap().rsplit("::").next().unwrap())
            }
            _ => pass,
        }
    }

    fn row(&self) -> String {
        let link = |word: &str| match word.strip_prefix('#') {
            Some(number) => format!("[{word}](https://github.com/llvm/llvm-project/issues/{number})"),
            None => word.into(),
        };
        let known: Vec<_> = self.field("KNOWN").split(", ").map(link).collect();
        let last = match self {
            _ if !self.is_miscompile() => self.field("VERDICT").into(),
            _ if !self.field("READING").is_empty() => format!("`{}`", self.field("READING")),
            _ if self.is_disputed() => self.field("DISPUTED").into(),
            _ if self.is_native() => "Native".into(),
            _ => self.field("ARGUMENT").into(),
        };
        let file = format!("[{0}](../corpus/upstream/{0}.mlir)", self.name);
        let cells =
            [file, self.at_fault(), self.field("ABOUT").into(), self.field("IN").into(), known.join(", "), last];
        format!("| {} |\n", cells.join(" | "))
    }
}

fn table(title: &str, summary: String, last_column: &str, faults: &[&Fault]) -> String {
    let rows: String = faults.iter().map(|fault| fault.row()).collect();
    let head = format!("| Finding | At fault | Cause | In | Known | {last_column} |\n|---|---|---|---|---|---|");
    format!("\n## {title}\n\n{summary}\n\n{head}\n{rows}")
}

/// `LOOPCHECK_BLESS=1 cargo test --test upstream` writes the tables anew.
#[test]
fn the_tables_are_those_of_the_files() {
    let all = Fault::all();
    let (wrong, other): (Vec<_>, Vec<_>) = all.iter().partition(|it| it.is_miscompile());
    let (disputed, wrong): (Vec<_>, Vec<_>) = wrong.into_iter().partition(|it| it.is_disputed());
    let count = |test: fn(&Fault) -> bool| wrong.iter().filter(|it| test(it)).count();
    let summary = format!(
        "There are {}. Of those, {} were known beforehand, and native code confirms {}.",
        wrong.len(),
        count(|it| it.field("KNOWN").starts_with("set")),
        count(Fault::is_native)
    );
    let tables = [
        table("Miscompiles", summary, "Shown by", &wrong),
        table(
            "Disputed",
            format!("These {} are faults only by one reading of MLIR.", disputed.len()),
            "Reading",
            &disputed,
        ),
        table(
            "Crashes and invalid IR",
            format!("These {} are a selection. A survey finds many more.", other.len()),
            "Verdict",
            &other,
        ),
    ];
    let page = root().join("docs/upstream.md");
    let text = fs::read_to_string(&page).unwrap();
    let expected = [text.split(GENERATED).next().unwrap(), GENERATED, &tables.concat()].concat();
    if std::env::var_os("LOOPCHECK_BLESS").is_some() {
        return fs::write(page, expected).unwrap();
    }
    assert_eq!(text, expected);
    let readme = fs::read_to_string(root().join("README.md")).unwrap();
    assert!(readme.contains(&format!("[{} distinct miscompiles in MLIR 22]", wrong.len())));
}

#[test]
fn each_fault_has_its_cause_and_each_miscompile_its_grounds() {
    for fault in Fault::all() {
        assert!(["ABOUT", "IN", "KNOWN"].iter().all(|name| !fault.field(name).is_empty()), "{}", fault.name);
        let has_grounds = fault.is_disputed() || fault.is_native() || !fault.field("ARGUMENT").is_empty();
        assert!(has_grounds || !fault.is_miscompile(), "{}", fault.name);
    }
}

#[test]
fn each_fault_is_still_there() {
    if is_installed("mlir-opt-22") {
        let replayed =
            Desk::new().run(&format!("replay '{}'", root().join("corpus/upstream").display())).with_code(1).out;
        let failing = replayed.lines().filter(|line| line.starts_with("still fails")).count();
        assert_eq!(failing, Fault::all().len(), "{replayed}");
    }
}

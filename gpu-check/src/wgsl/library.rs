//! Adds to a kernel the functions of `library.wgsl` that it calls.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Status, Word};

fn instantiate(template: &str, word: Word) -> String {
    let [magnitude, infinity, first_whole, half] = match word {
        Word::Narrow => {
            [i32::MAX as u32, f32::INFINITY.to_bits(), 8388608f32.to_bits(), 0.5f32.to_bits()].map(u64::from)
        }
        Word::Wide => [i64::MAX as u64, f64::INFINITY.to_bits(), 4503599627370496f64.to_bits(), 0.5f64.to_bits()],
    };
    let names = [
        ("_N(", format!("_{word}(")),
        ("UINT", format!("u{word}")),
        ("INT", format!("i{word}")),
        ("FLOAT", format!("f{word}")),
        ("MAGNITUDE", format!("{magnitude:#x}")),
        ("INFINITY", format!("{infinity:#x}")),
        ("FIRST_WHOLE", format!("{first_whole:#x}")),
        ("HALF", format!("{half:#x}")),
        ("MET_DENORMAL", (Status::MetDenormal as u32).to_string()),
    ];
    names.iter().fold(template.to_owned(), |text, (name, value)| text.replace(name, value))
}

static FUNCTIONS: LazyLock<FxHashMap<String, String>> = LazyLock::new(|| {
    let source = include_str!("library.wgsl").replace('\r', "");
    let items = source.split("\n\n").flat_map(|item| Word::ALL.map(|word| instantiate(item.trim_end(), word)));
    items.filter_map(|item| Some((item.split_once("fn ")?.1.split_once('(')?.0.to_owned(), item))).collect()
});

/// The names that stand before a `(`.
fn calls(text: &str) -> impl Iterator<Item = &str> {
    text.split('(').filter_map(|before| before.rsplit(|next: char| !next.is_ascii_alphanumeric() && next != '_').next())
}

/// The text of every function that `kernel` needs.
pub(super) fn link(kernel: &str) -> String {
    let (mut pending, mut seen, mut linked) = (vec![kernel], FxHashSet::default(), String::new());
    while let Some(text) = pending.pop() {
        for (name, function) in calls(text).filter_map(|name| FUNCTIONS.get_key_value(name)) {
            if seen.insert(name) {
                linked.extend(["\n", function, "\n"]);
                pending.push(function);
            }
        }
    }
    linked
}

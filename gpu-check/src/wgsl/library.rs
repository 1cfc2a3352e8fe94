//! Links into a shader the functions of `library.wgsl` that it calls, directly or indirectly.
//!
//! A call is recognised as an identifier followed by `(`. Unused functions are left out because some of them need
//! 64-bit types, which an adapter may lack.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Word;

/// Fills in the placeholders of a library function for one word size.
fn instantiate(template: &str, word: Word) -> String {
    let [magnitude, infinity, smallest_without_fraction, half] = match word {
        Word::I32 => [i32::MAX as u32, f32::INFINITY.to_bits(), 8388608f32.to_bits(), 0.5f32.to_bits()].map(u64::from),
        Word::I64 => [i64::MAX as u64, f64::INFINITY.to_bits(), 4503599627370496f64.to_bits(), 0.5f64.to_bits()],
    };
    let fraction_bits = word.float().mantissa_bits();
    // These are replaced in order as plain text, so a placeholder must not contain an earlier one.
    let names = [
        ("_N(", format!("_{word}(")),
        ("UINT", format!("u{word}")),
        ("INT", format!("i{word}")),
        ("FLOAT", format!("f{word}")),
        ("MAGNITUDE", format!("{magnitude:#x}")),
        ("INFINITY", format!("{infinity:#x}")),
        ("SMALLEST_WITHOUT_FRACTION", format!("{smallest_without_fraction:#x}")),
        ("HALF", format!("{half:#x}")),
        ("FRACTION_BITS", format!("{fraction_bits}u")),
        ("BIAS", format!("{}i", (1 << (word.bits() - fraction_bits - 2)) - 1)),
    ];
    names.iter().fold(template.to_owned(), |text, (name, value)| text.replace(name, value))
}

/// The text of each library function, by its name.
static FUNCTIONS: LazyLock<FxHashMap<String, String>> = LazyLock::new(|| {
    let source = include_str!("library.wgsl").replace('\r', "");
    let items = source.split("\n\n").flat_map(|item| Word::ALL.map(|word| instantiate(item.trim_end(), word)));
    items.filter_map(|item| Some((item.split_once("fn ")?.1.split_once('(')?.0.to_owned(), item))).collect()
});

/// Returns each identifier that is followed by `(`.
fn calls(text: &str) -> impl Iterator<Item = &str> {
    text.split('(').filter_map(|before| before.rsplit(|next: char| !next.is_ascii_alphanumeric() && next != '_').next())
}

/// Returns the text of every library function that `kernel` needs.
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

//! Puts text of any origin into Markdown so that it is shown as it is.

/// A run of backticks that is longer than any in `text`.
fn backticks(text: &str, at_least: usize) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

pub(super) fn fenced(language: &str, text: &str) -> String {
    let fence = backticks(text, 3);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

pub(super) fn code(text: &str) -> String {
    let (ticks, text) = (backticks(text, 1), text.replace(char::is_control, " "));
    let space = if ticks.len() > 1 { " " } else { "" };
    format!("{ticks}{space}{text}{space}{ticks}")
}

/// The words of `text`. A space inside square or angle brackets does not end one, as in `%A[1, 2]`.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0usize;
    text.split(move |letter| {
        match letter {
            '[' | '<' => depth += 1,
            ']' | '>' => depth = depth.saturating_sub(1),
            _ => {}
        }
        letter == ' ' && depth == 0
    })
}

/// A sentence in which all but plain words and numbers is code. Otherwise `@f` would notify a user of that name, and
/// `<4xi32>` would be taken for a tag.
pub(super) fn prose(text: &str) -> String {
    let word = |word: &str| {
        let start = word.len() - word.trim_start_matches('(').len();
        let core = word[start..].trim_end_matches([',', ';', ':', '.', ')']);
        let is_plain = core.chars().all(|letter| letter.is_alphanumeric() || "-'=".contains(letter));
        match is_plain || core.parse::<f64>().is_ok() {
            true => word.into(),
            false => format!("{}{}{}", &word[..start], code(core), &word[start + core.len()..]),
        }
    };
    words(text).map(word).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_markup_become_code() {
        assert_eq!(
            prose("the source's affine.store at line 4 of @f (%i = 1) writes -2.5 to %A[1, 2]; see <b> *x* #12 `y`"),
            "the source's `affine.store` at line 4 of `@f` (`%i` = 1) writes -2.5 to `%A[1, 2]`; see `<b>` `*x*` `#12` \
             `` `y` ``"
        );
    }

    #[test]
    fn nothing_in_a_block_ends_it() {
        assert_eq!(fenced("mlir", "a\n```\nb\n"), "````mlir\na\n```\nb\n````");
    }
}

//! Cuts a file into the chunks that `--split-input-file` would.

pub const SPLIT_MARKER: &str = "// -----";

#[derive(Clone, Copy)]
pub struct Chunk<'t> {
    /// The line of the file at which the chunk starts, counted from 1.
    pub line: usize,
    pub text: &'t str,
}

impl<'t> Chunk<'t> {
    pub fn whole(text: &'t str) -> Self {
        Self { line: 1, text }
    }

    /// The chunks that hold more than comments.
    pub fn all(text: &'t str) -> Vec<Self> {
        Self::split(text, SPLIT_MARKER).into_iter().filter(|chunk| chunk.has_code()).collect()
    }

    /// Every chunk, even an empty one. As upstream, the marker counts anywhere in a line, so the banners of IR dumps
    /// separate chunks too. A longer row of dashes does not.
    pub fn split(text: &'t str, marker: &str) -> Vec<Self> {
        let (mut chunks, mut start, mut first_line, mut end) = (Vec::new(), 0, 1, 0);
        for (number, line) in (1..).zip(text.split_inclusive('\n')) {
            let is_marker = |&(before, after): &(&str, &str)| !before.contains('"') && !after.starts_with('-');
            if let Some((before, after)) = line.split_once(marker).filter(is_marker) {
                chunks.push(Self { line: first_line, text: &text[start..end + before.len()] });
                (start, first_line) = match starts_with_code(after) {
                    true => (end + line.len() - after.len(), number),
                    false => (end + line.len(), number + 1),
                };
            }
            end += line.len();
        }
        chunks.push(Self { line: first_line, text: &text[start..] });
        chunks
    }

    pub fn has_code(self) -> bool {
        self.text.lines().any(|line| !line.trim().is_empty() && !line.trim_start().starts_with("//"))
    }

    pub fn expects_errors(self) -> bool {
        self.text.lines().filter_map(|line| line.split_once("//")).any(|(_, comment)| {
            let after = comment.split_once("expected-error").map(|(_, after)| after);
            after.is_some_and(|after| after.contains("{{"))
        })
    }
}

/// Upstream parses whatever follows a marker in its line. We do so if it starts like an op or an alias, and take
/// anything else for a title.
fn starts_with_code(text: &str) -> bool {
    let word = text.split_whitespace().next().unwrap_or_default();
    let is_op = word.split_once('.').is_some_and(|(dialect, name)| {
        [dialect, name].iter().all(|part| part.starts_with(|letter: char| letter.is_ascii_lowercase()))
    });
    is_op || word == "module" || word.starts_with(['#', '!', '%', '"']) && text.contains(['=', '('])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marker_may_share_its_line() {
        let text = "a\n// ----- // note\nb\n// ----- Second case.\nc // -----\nd\n// -------\n// ----- func.func\n";
        let chunks: Vec<_> = Chunk::all(text).iter().map(|chunk| (chunk.line, chunk.text.trim())).collect();
        assert_eq!(chunks, [(1, "a"), (3, "b"), (5, "c"), (6, "d\n// -------"), (8, "func.func")]);
    }
}

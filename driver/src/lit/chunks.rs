//! Cuts a file into the chunks that `--split-input-file` would.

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

    /// The chunks that hold more than comments. The banners of IR dumps separate chunks too, as they do upstream.
    pub fn all(text: &'t str) -> Vec<Self> {
        let (mut chunks, mut start, mut first_line, mut end) = (Vec::new(), 0, 1, 0);
        for (number, line) in (1..).zip(text.split_inclusive('\n')) {
            let rest = line.trim_start().strip_prefix("// -----");
            if rest.is_some_and(|rest| rest.trim().is_empty() || rest.starts_with("//")) {
                chunks.push(Self { line: first_line, text: &text[start..end] });
                (start, first_line) = (end + line.len(), number + 1);
            }
            end += line.len();
        }
        chunks.push(Self { line: first_line, text: &text[start..] });
        let is_code = |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with("//");
        chunks.retain(|chunk| chunk.text.lines().any(is_code));
        chunks
    }

    pub fn expects_errors(self) -> bool {
        self.text.lines().filter_map(|line| line.split_once("//")).any(|(_, comment)| {
            let after = comment.split_once("expected-error").map(|(_, after)| after);
            after.is_some_and(|after| after.contains("{{"))
        })
    }

    /// The text with blank lines in front, so that its line numbers are those of the file.
    pub fn in_place(self) -> String {
        "\n".repeat(self.line - 1) + self.text
    }
}

//! Cuts a line of lit's shell into pipes and their commands. Nothing is executed.

use std::mem::take;

#[derive(Default, Debug)]
pub(super) struct Command {
    /// The program and its arguments, without `not`, `env` and the variables that are set for it.
    pub words: Vec<String>,
    pub is_negated: bool,
    /// The file after `<`.
    pub input: Option<String>,
    /// Whether standard output goes to a file.
    pub is_redirected: bool,
}

/// Each operator comes before those that it starts with.
const OPERATORS: [&str; 12] = ["&&", "||", "&>>", "&>", ">>", ">&", "|&", "|", ";", "&", "<", ">"];

/// The line as pieces of text, each with the operator after it. The last has `;`.
fn pieces(line: &str) -> Vec<(&str, &'static str)> {
    let (mut pieces, mut start, mut quote, mut is_escaped) = (Vec::new(), 0, None, false);
    for (at, letter) in line.char_indices() {
        match letter {
            _ if at < start || take(&mut is_escaped) => {}
            '\\' if quote != Some('\'') => is_escaped = true,
            _ if quote.is_some() => quote = quote.filter(|&quote| quote != letter),
            '"' | '\'' => quote = Some(letter),
            _ => {
                if let Some(operator) = OPERATORS.into_iter().find(|operator| line[at..].starts_with(operator)) {
                    pieces.push((&line[start..at], operator));
                    start = at + operator.len();
                }
            }
        }
    }
    pieces.push((&line[start..], ";"));
    pieces
}

impl Command {
    fn without_prefixes(mut self) -> Self {
        let (mut count, mut has_prefix) = (0, false);
        while let Some(word) = self.words.get(count) {
            match word.as_str() {
                "not" => (self.is_negated, has_prefix) = (!self.is_negated, true),
                "env" => has_prefix = true,
                "-u" if has_prefix => count += 1,
                _ if word.contains('=') || has_prefix && word.starts_with('-') => {}
                _ => break,
            }
            count += 1;
        }
        self.words.drain(..count.min(self.words.len()));
        self
    }
}

/// The pipes of a line, each with its commands. `None` if a quote is not closed.
pub(super) fn pipes(line: &str) -> Option<Vec<Vec<Command>>> {
    let (mut pipes, mut pipe, mut command) = (Vec::new(), Vec::new(), Command::default());
    let mut redirection = None;
    for (text, operator) in pieces(line) {
        let is_redirection = operator.contains(['<', '>']);
        // A digit that touches the operator is the number of a stream, as in `2>`.
        let last_word = text.rsplit(char::is_whitespace).next().unwrap_or(text);
        let stream = Some(last_word).filter(|word| is_redirection && matches!(*word, "0" | "1" | "2"));
        let mut words = shlex::split(&text[..text.len() - stream.map_or(0, str::len)])?.into_iter();
        match redirection.take() {
            Some("<") => command.input = words.next(),
            Some(_) => drop(words.next()),
            None => {}
        }
        command.words.extend(words);
        if is_redirection {
            command.is_redirected |= operator != "<" && stream != Some("2");
            redirection = Some(operator);
            continue;
        }
        pipe.push(take(&mut command).without_prefixes());
        if !matches!(operator, "|" | "|&") {
            pipes.push(take(&mut pipe));
        }
    }
    Some(pipes)
}

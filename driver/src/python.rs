//! Reads the traceback with which a tool that is written in Python fails.

const TRACEBACK: &str = "Traceback (most recent call last):";

/// These say that the code is wrong, as a failed assertion does in C++. Any other exception declines the input.
const BUGS: &[&str] = &[
    "AssertionError",
    "AttributeError",
    "IndexError",
    "KeyError",
    "NameError",
    "RecursionError",
    "StopIteration",
    "TypeError",
    "UnboundLocalError",
    "ZeroDivisionError",
];

pub(crate) struct Traceback<'t> {
    /// The lines between the heading and the exception.
    frames: &'t str,
    /// The exception's class and message, which may have several lines.
    exception: &'t str,
}

/// One line for a message of several. One that starts with a place quotes the input next, and says what is wrong last.
pub(crate) fn one_line(message: &str) -> Option<String> {
    let mut lines = message.lines().map(str::trim).filter(|line| !line.is_empty());
    let first = lines.next()?;
    let is_place = first.rsplit(':').take(2).all(|number| number.parse::<u32>().is_ok());
    Some(lines.next_back().filter(|_| is_place).map_or(first.into(), |last| format!("{first}: {last}")))
}

impl<'t> Traceback<'t> {
    /// The last one in `stderr`.
    pub fn of(stderr: &'t str) -> Option<Self> {
        let (_, text) = stderr.rsplit_once(TRACEBACK)?;
        let frames = text.split_inclusive('\n').take_while(|line| line.starts_with([' ', '\n']));
        let (frames, exception) = text.split_at(frames.map(str::len).sum());
        Some(Self { frames, exception })
    }

    pub fn message(&self) -> Option<String> {
        one_line(self.exception)
    }

    pub fn class(&self) -> &'t str {
        self.exception.split([':', '\n']).next().unwrap_or_default()
    }

    pub fn is_bug(&self) -> bool {
        BUGS.contains(&self.class())
    }

    /// Each function with the name of its file, innermost first.
    pub fn functions(&self) -> impl Iterator<Item = String> {
        self.frames.lines().rev().filter_map(|line| {
            let (path, rest) = line.strip_prefix("  File \"")?.split_once('"')?;
            Some(format!("{}:{}", path.rsplit(['/', '\\']).next()?, rest.split_once(", in ")?.1))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_traceback_gives_its_exception_and_its_functions() {
        let frames = "  File \"/a/opt.py\", line 1, in run\n    go()\n  File \"/a/b.py\", line 9, in go\n    ^^\n";
        for (exception, message, is_bug) in [
            ("KeyError: 3\n", "KeyError: 3", true),
            (
                "a.ParseError: stdin:2:7\n%0 = b\n     ^\n     no such op\n",
                "a.ParseError: stdin:2:7: no such op",
                false,
            ),
            ("a.VerifyError: two types\n\"m\"() ({\n})\n", "a.VerifyError: two types", false),
        ] {
            let stderr = format!("a warning\n{TRACEBACK}\n{frames}{exception}");
            let traceback = Traceback::of(&stderr).unwrap();
            assert_eq!((traceback.message().as_deref(), traceback.is_bug()), (Some(message), is_bug));
            assert_eq!(Vec::from_iter(traceback.functions()), ["b.py:go", "opt.py:run"]);
        }
    }
}

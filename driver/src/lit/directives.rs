//! Finds lit's directives. As in lit, a keyword counts wherever it stands in a line, and the first one in a line wins.

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Keyword {
    Run,
    Define,
    Redefine,
    Xfail,
    Requires,
    Unsupported,
    End,
}

const KEYWORDS: [(&str, Keyword); 7] = [
    ("RUN:", Keyword::Run),
    ("DEFINE:", Keyword::Define),
    ("REDEFINE:", Keyword::Redefine),
    ("XFAIL:", Keyword::Xfail),
    ("REQUIRES:", Keyword::Requires),
    ("UNSUPPORTED:", Keyword::Unsupported),
    ("END.", Keyword::End),
];

pub(super) struct Directive {
    pub keyword: Keyword,
    /// The line at which it starts, counted from 1.
    pub line: usize,
    /// The text after the keyword, with continued lines joined.
    pub text: String,
    /// Whether it ends in a backslash that nothing follows.
    pub is_open: bool,
}

/// All directives in order, those after `END.` too.
pub(super) fn directives(text: &str) -> Vec<Directive> {
    let mut found: Vec<Directive> = Vec::new();
    // Conditions are lists of their own, so one may stand between the lines of a continued command.
    let mut open: [Option<usize>; 4] = [None; 4];
    for (line, content) in (1..).zip(text.lines()) {
        let places = KEYWORDS.iter().filter_map(|&(word, keyword)| Some((content.find(word)?, word.len(), keyword)));
        let Some((start, length, keyword)) = places.min_by_key(|place| place.0) else { continue };
        let rest = content[start + length..].trim_end();
        let list = match keyword {
            Keyword::End if !rest.is_empty() => continue,
            Keyword::Run | Keyword::Define | Keyword::Redefine | Keyword::End => 0,
            Keyword::Xfail => 1,
            Keyword::Requires => 2,
            Keyword::Unsupported => 3,
        };
        let (piece, is_open) = rest.strip_suffix('\\').map_or((rest, false), |piece| (piece, true));
        let position = open[list].filter(|&position| found[position].keyword == keyword).unwrap_or_else(|| {
            found.push(Directive { keyword, line, text: String::new(), is_open });
            found.len() - 1
        });
        let directive = &mut found[position];
        // The lines of a command are joined as they stand, so a word may go on in the next line.
        directive.text.extend([if keyword == Keyword::Run { "" } else { " " }, piece]);
        (directive.is_open, open[list]) = (is_open, is_open.then_some(position));
    }
    found
}

//! One quick pass over a script of any size, which follows its quoting roughly.
//!
//! It counts what makes the parser slow, without the parser, so that a script can be cut before it
//! is parsed.

#[derive(Clone, Copy, PartialEq)]
enum Enclosure {
    Brackets,
    Substitution,
    DoubleQuotes,
    Heredoc,
    /// A single quote that the text ends in.
    Unclosed,
}

struct Open {
    kind: Enclosure,
    start: usize,
    /// The substitutions before it in the word that holds it.
    outer_substitutions: usize,
}

#[derive(Default)]
pub struct Scan<'a> {
    text: &'a str,
    pub at: usize,
    open: Vec<Open>,
    /// Heredocs whose bodies start after this line: the delimiter, and whether the body expands.
    awaited: Vec<(&'a str, bool)>,
    /// The end of the heredoc that is being read, and how much was open around it.
    heredoc: Option<(usize, usize)>,
    substitutions: usize,
    /// Substitutions inside one another.
    pub nested: usize,
    /// Words, operators, quotes and expansions.
    pub pieces: usize,
    /// At each substitution the parser copies the rest of the word or heredoc.
    pub copied: usize,
}

/// The byte that was passed. It stands for all of a single-quoted text, a comment or a plain
/// heredoc that it starts.
pub struct ScannedByte {
    pub at: usize,
    /// Inside double quotes or a heredoc.
    pub is_text: bool,
    pub follows_heredoc: bool,
}

impl<'a> Scan<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            ..Self::default()
        }
    }

    pub fn step(&mut self) -> Option<ScannedByte> {
        let byte = *self.text.as_bytes().get(self.at)?;
        let ended = self.heredoc.take_if(|(end, _)| self.at >= *end);
        if let Some((_, around)) = ended {
            for _ in around..self.open.len() {
                self.close();
            }
        }
        let passed = ScannedByte {
            at: self.at,
            is_text: self.is_in_text(),
            follows_heredoc: ended.is_some(),
        };
        self.at += 1;
        self.copied += self.substitutions;
        self.read(byte);
        Some(passed)
    }

    /// The last place that was outside all quotes and brackets.
    pub fn outside(&self) -> usize {
        self.open
            .first()
            .map_or(self.at, |outermost| outermost.start)
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    fn is_in_text(&self) -> bool {
        matches!(
            self.open.last().map(|open| open.kind),
            Some(Enclosure::DoubleQuotes | Enclosure::Heredoc)
        )
    }

    fn read(&mut self, byte: u8) {
        let bytes = self.text.as_bytes();
        let inside = self.open.last().map(|open| open.kind);
        let is_text = self.is_in_text();
        let starts_word = || self.at < 2 || b" \t\n;&|(".contains(&bytes[self.at - 2]);
        match (byte, bytes.get(self.at)) {
            (b'\\', _) => self.at += 1,
            (b'$' | b'<' | b'>', Some(b'(')) if byte == b'$' || !is_text => {
                self.substitutions += 1;
                self.enter(Enclosure::Substitution, self.at - 1);
                self.at += 1;
            }
            (b'$' | b'`', _) => self.pieces += 1,
            (b'"', _) if inside == Some(Enclosure::DoubleQuotes) => self.close(),
            _ if is_text => {}
            (b'"', _) => self.enter(Enclosure::DoubleQuotes, self.at - 1),
            (b'(', _) => self.enter(Enclosure::Brackets, self.at - 1),
            (b')', _) => self.close(),
            (b'\'', _) if self.next(b'\'') == bytes.len() => {
                self.enter(Enclosure::Unclosed, self.at - 1);
                self.at = bytes.len();
            }
            (b'\'', _) => {
                self.at = self.next(b'\'') + 1;
                self.pieces += 1;
            }
            (b'#', _) if starts_word() => self.at = self.next(b'\n'),
            (b'<', Some(b'<')) => self.await_heredoc(),
            (b'\n', _) if !self.awaited.is_empty() => self.start_heredoc(),
            (b' ' | b'\t' | b'\n', _) => self.substitutions = 0,
            (b';' | b'&' | b'|' | b'<' | b'>', _) => {
                self.substitutions = 0;
                self.pieces += 1;
            }
            _ => self.pieces += usize::from(starts_word()),
        }
    }

    fn next(&self, wanted: u8) -> usize {
        let rest = &self.text.as_bytes()[self.at..];
        self.at
            + rest
                .iter()
                .position(|byte| *byte == wanted)
                .unwrap_or(rest.len())
    }

    fn enter(&mut self, kind: Enclosure, start: usize) {
        self.pieces += 1;
        self.nested += usize::from(kind == Enclosure::Substitution);
        self.open.push(Open {
            kind,
            start,
            outer_substitutions: std::mem::take(&mut self.substitutions),
        });
    }

    fn close(&mut self) {
        if let Some(open) = self.open.pop() {
            self.nested -= usize::from(open.kind == Enclosure::Substitution);
            self.substitutions = open.outer_substitutions;
        }
    }

    fn await_heredoc(&mut self) {
        self.at += 1;
        self.pieces += 1;
        let rest = self.text[self.at..].trim_start_matches(['-', ' ', '\t']);
        let word = rest
            .split(|letter: char| letter.is_whitespace() || ";&|<>()".contains(letter))
            .next()
            .unwrap_or("");
        let delimiter = word.trim_matches(['\'', '"', '\\']);
        // Otherwise it is a here-string or a shift.
        if delimiter.starts_with(|letter: char| !letter.is_ascii_digit() && letter != '$') {
            self.awaited.push((delimiter, delimiter == word));
        }
    }

    fn start_heredoc(&mut self) {
        let start = self.at;
        let mut end = self.at;
        let mut expands = false;
        for (delimiter, is_expanding) in std::mem::take(&mut self.awaited) {
            expands |= is_expanding;
            for line in self.text[end..].split_inclusive('\n') {
                end += line.len();
                if line.trim_ascii() == delimiter {
                    break;
                }
            }
        }
        if !expands || self.heredoc.is_some() {
            self.at = end;
        } else {
            self.heredoc = Some((end, self.open.len()));
            self.enter(Enclosure::Heredoc, start);
        }
    }
}

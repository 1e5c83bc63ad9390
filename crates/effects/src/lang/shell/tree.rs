//! Our own tree of a script, so that only `lower` knows the parser.
//!
//! It keeps what can change an effect, such as quoting, redirects and the order of commands, and
//! drops the rest.

use std::ops::Range;
use std::rc::Rc;

use super::conditions::Condition;

pub type Block = Vec<Statement>;
pub type Word = Vec<Part>;

#[derive(Debug)]
pub struct Statement {
    pub command: Command,
    pub redirects: Vec<Redirect>,
    pub in_background: bool,
    pub is_negated: bool,
    pub span: Range<usize>,
    /// Where each word of a simple command stands.
    pub word_spans: Vec<Range<usize>>,
}

#[derive(Debug)]
pub enum Command {
    Simple {
        assignments: Vec<Assignment>,
        words: Vec<Word>,
    },
    /// `export`, `local` and their kin.
    Declare {
        keyword: String,
        assignments: Vec<Assignment>,
        words: Vec<Word>,
    },
    Pipeline(Block),
    Chain {
        first: Box<Statement>,
        rest: Vec<(AndOr, Statement)>,
    },
    Group(Block),
    Subshell(Block),
    /// Conditions with their bodies; an `else` has an empty condition.
    If(Vec<(Block, Block)>),
    /// With no words, it goes over the arguments.
    For {
        variable: String,
        words: Option<Vec<Word>>,
        body: Block,
    },
    While {
        condition: Block,
        body: Block,
    },
    Case {
        subject: Word,
        arms: Vec<(Vec<Word>, Block)>,
        /// Whether any arm ends in `;&` or `;;&`, and so goes on to a later one.
        falls_through: bool,
    },
    Function {
        names: Vec<String>,
        body: Rc<Statement>,
    },
    /// A test or an arithmetic expression: only the substitutions in its words do anything.
    Test {
        words: Vec<Word>,
        on_success: Option<Presence>,
        condition: Option<Condition>,
    },
}

/// What a test such as `-f FILE` finds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Presence {
    Present,
    Absent,
}

impl Presence {
    /// What a test of one file has found if it succeeds, from the words before the file.
    pub fn on_success_of(operators: &[&str]) -> Option<Self> {
        match operators {
            ["-e" | "-f" | "-r" | "-s"] => Some(Self::Present),
            ["!", "-e" | "-f" | "-r" | "-s"] => Some(Self::Absent),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AndOr {
    And,
    Or,
}

#[derive(Debug)]
pub struct Assignment {
    pub name: String,
    pub index: Option<Word>,
    pub value: Value,
    pub appends: bool,
}

#[derive(Debug)]
pub enum Value {
    Scalar(Word),
    Array(Vec<Element>),
}

/// A word between an array's brackets, or `[key]=word`.
#[derive(Debug)]
pub struct Element {
    pub key: Option<Word>,
    pub word: Word,
    pub appends: bool,
}

#[derive(Debug)]
pub struct Redirect {
    pub descriptor: Option<u16>,
    pub kind: RedirectKind,
    pub word: Word,
    /// Where the word, or a here-document's body, stands.
    pub span: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RedirectKind {
    Read,
    Write,
    Append,
    ReadWrite,
    WriteBoth,
    CopyInput,
    CopyOutput,
    Heredoc,
    HereString,
}

#[derive(Debug)]
pub enum Part {
    /// Unquoted: braces, globs and `~` in it are live.
    Bare(String),
    Literal(String),
    DoubleQuoted(Word),
    Parameter {
        name: String,
        index: Option<Word>,
        operation: Operation,
    },
    Substitution(Block),
    ProcessInput(Block),
    ProcessOutput(Rc<Block>),
    /// A number, after whatever the inner word runs.
    Number(Word),
    /// Not modelled: some transformation of the inner word.
    Opaque(Word),
}

#[derive(Debug)]
pub enum Operation {
    Value,
    Default(MissingWhen, Word),
    AssignDefault(MissingWhen, Word),
    /// `${x:?}`, which ends the shell if the variable is missing.
    Required(MissingWhen, Word),
    IfSet(MissingWhen, Word),
    Trim {
        end: End,
        reach: TrimLength,
        pattern: Word,
    },
    Replace {
        occurrences: Occurrences,
        pattern: Word,
        with: Word,
    },
    Slice {
        offset: Word,
        length: Option<Word>,
    },
    Indirect,
    Keys,
    Lower,
    Upper,
    /// An arithmetic expression gives the variable a new number.
    Count,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    Front,
    Back,
}

/// When a variable counts as having no value: `${x-..}` or `${x:-..}`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MissingWhen {
    Unset,
    UnsetOrEmpty,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TrimLength {
    Shortest,
    Longest,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Occurrences {
    First,
    All,
}

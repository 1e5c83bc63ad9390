//! What is kept of a program in any language: the parts through which a path, a command or a secret
//! can travel.

use std::rc::Rc;

use crate::value::{SymStr, SymString};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Python,
    JavaScript,
    TypeScript,
    Tsx,
    Perl,
    Ruby,
    Php,
    Lua,
    R,
    Julia,
    AppleScript,
}

impl Language {
    pub fn is_javascript(self) -> bool {
        matches!(self, Self::JavaScript | Self::TypeScript | Self::Tsx)
    }

    pub fn has_grammar(self) -> bool {
        self == Self::Python || self.is_javascript()
    }

    /// The variant of this language that a file's name calls for.
    pub fn for_file(self, path: &str) -> Self {
        if !self.is_javascript() {
            return self;
        }
        match path.rsplit('.').next() {
            Some("ts" | "mts" | "cts") => Self::TypeScript,
            Some("tsx") => Self::Tsx,
            Some("js" | "mjs" | "cjs" | "jsx") => Self::JavaScript,
            _ => self,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Divide,
    Format,
    And,
    Or,
    Equal,
    Within,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Function {
    pub parameters: Vec<Expr>,
    pub body: Expr,
}

/// Statements, expressions and the targets of assignments alike.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expr {
    Nothing,
    Bool(bool),
    Number(i64),
    Text(SymString),
    /// Unknown text that stands in the code itself, outside any string.
    Spliced(SymString),
    Name(String),
    Template(Vec<Expr>),
    List(Vec<Expr>),
    /// Holds `Pair`s and `Keywords`.
    Map(Vec<Expr>),
    /// An entry of a map, or an argument given by name.
    Pair(Box<Expr>, Box<Expr>),
    /// `*items` or `...items`.
    Spread(Box<Expr>),
    /// `**entries`, or `...entries` in a map.
    Keywords(Box<Expr>),
    /// A target, and what it gets when there is no value for it.
    Default(Box<Expr>, Box<Expr>),
    Member(Box<Expr>, String),
    Index(Box<Expr>, Box<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Not(Box<Expr>),
    /// Gives a number or a truth, which shows nothing of its parts.
    Measure(Vec<Expr>),
    /// Gives something unknown that is made from its parts.
    Other(Vec<Expr>),
    Function(Rc<Function>),
    /// The bases, and the body.
    Class(Vec<Expr>, Box<Expr>),
    /// A module by its name.
    Import(String),
    ImportAll(String),
    /// Binds in the present function.
    Declare(Box<Expr>, Box<Expr>),
    /// Binds where the name already lives.
    Assign(Box<Expr>, Box<Expr>),
    Block(Vec<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// The target, the items and the body. Gives what each round gives.
    Loop(Box<Expr>, Box<Expr>, Box<Expr>),
    Return(Box<Expr>),
    /// The body of a `try`, which may be left at any point.
    Try(Box<Expr>),
    /// `break`, `continue`, or the end of a `raise`.
    Leave,
}

impl Expr {
    pub fn name(name: &str) -> Self {
        Self::Name(name.to_owned())
    }

    /// `text` is cut from the code, which is symbolic text.
    pub fn text(text: &str) -> Self {
        Self::Text(SymStr::from_encoded(text).to_owned())
    }

    pub fn member(self, name: &str) -> Self {
        Self::Member(self.into(), name.to_owned())
    }

    pub fn call(self, arguments: Vec<Self>) -> Self {
        Self::Call(self.into(), arguments)
    }

    pub fn declare(self, value: Self) -> Self {
        Self::Declare(self.into(), value.into())
    }

    pub fn assign(self, value: Self) -> Self {
        Self::Assign(self.into(), value.into())
    }

    pub fn pair(self, value: Self) -> Self {
        Self::Pair(self.into(), value.into())
    }

    pub fn binary(self, operator: Operator, right: Self) -> Self {
        Self::Binary(operator, self.into(), right.into())
    }

    pub fn choose(self, then: Self, otherwise: Self) -> Self {
        Self::If(self.into(), then.into(), otherwise.into())
    }

    /// Code that may or may not run.
    pub fn maybe(self) -> Self {
        Self::Other(Vec::new()).choose(self, Self::Nothing)
    }

    /// Code that runs any number of times.
    pub fn repeated(self) -> Self {
        Self::Loop(
            Self::Nothing.into(),
            Self::Other(Vec::new()).into(),
            self.into(),
        )
    }

    /// An exception, whose message is printed if nothing catches it.
    pub fn thrown(self) -> Self {
        Self::Block(vec![
            Self::name("console").member("error").call(vec![self]),
            Self::Leave,
        ])
    }

    pub fn function(parameters: Vec<Self>, body: Self) -> Self {
        Self::Function(Rc::new(Function { parameters, body }))
    }

    /// Whether the statements after this one are skipped.
    pub fn leaves(&self) -> bool {
        match self {
            Self::Leave | Self::Return(_) => true,
            Self::Block(statements) => statements.last().is_some_and(Self::leaves),
            _ => false,
        }
    }

    /// The variables that an expression or a target mentions.
    pub fn names(&self) -> Vec<&str> {
        match self {
            Self::Name(name) => vec![name],
            Self::Member(inner, _) | Self::Not(inner) | Self::Spread(inner) => inner.names(),
            Self::Index(one, two) | Self::Binary(_, one, two) | Self::Pair(one, two) => {
                [one.names(), two.names()].concat()
            }
            Self::Call(callee, parts) => parts
                .iter()
                .flat_map(Self::names)
                .chain(callee.names())
                .collect(),
            Self::List(parts) | Self::Map(parts) | Self::Template(parts) => {
                parts.iter().flat_map(Self::names).collect()
            }
            _ => Vec::new(),
        }
    }
}

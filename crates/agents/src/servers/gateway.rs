//! The words that stand before a wrapped server's own command.

use std::path::Path;

use crate::install::{OPTIONS, Refusal, absolute};

const NAME: &str = "--name";

/// The binary, and the folders that it is to use.
#[derive(Clone, Debug)]
pub struct Gateway {
    program: String,
    folders: Vec<String>,
}

impl Gateway {
    /// `program` is absolute, since a client's PATH need not be the person's.
    pub fn new(program: &Path, options: &[(&str, &Path)]) -> Result<Self, Refusal> {
        let mut folders = Vec::new();
        for (option, folder) in options {
            folders.extend([*option, absolute(folder)?].map(str::to_owned));
        }
        Ok(Self {
            program: absolute(program)?.to_owned(),
            folders,
        })
    }

    pub(super) fn before(&self, server: &str) -> Vec<String> {
        // On its own, such a name would be taken for an option.
        if server.starts_with('-') {
            self.with(&[&format!("{NAME}={server}")])
        } else {
            self.with(&[NAME, server])
        }
    }

    /// The name, and any other option that a person gave, stay.
    pub(super) fn replacing(&self, earlier: &Wrapping<'_>) -> Vec<String> {
        let mut kept = Vec::new();
        let mut options = earlier.options.iter().map(String::as_str);
        while let Some(option) = options.next() {
            match option.split_once('=') {
                Some((name, _)) if OPTIONS.contains(&name) => {}
                None if OPTIONS.contains(&option) => drop(options.next()),
                _ => kept.push(option),
            }
        }
        self.with(&kept)
    }

    fn with(&self, options: &[&str]) -> Vec<String> {
        let folders: Vec<&str> = self.folders.iter().map(String::as_str).collect();
        [&[&self.program, "mcp"], options, &folders, &["--"]]
            .concat()
            .into_iter()
            .map(str::to_owned)
            .collect()
    }
}

/// The start of a command line that runs the gateway, wherever the binary was then and whatever it
/// was called.
pub(super) struct Wrapping<'a> {
    program: &'a str,
    options: &'a [String],
}

impl<'a> Wrapping<'a> {
    pub fn of(words: &'a [String]) -> Option<Self> {
        let end = words
            .iter()
            .position(|word| word == "--")
            .filter(|end| end + 1 < words.len())?;
        let [program, mcp, options @ ..] = &words[..end] else {
            return None;
        };
        let has = |option: &str| {
            options
                .iter()
                .any(|word| word.split('=').next() == Some(option))
        };
        let is_named = Path::new(program)
            .file_stem()
            .is_some_and(|name| name == "interlock");
        (mcp == "mcp" && has(NAME) && (is_named || has(OPTIONS[0])))
            .then_some(Self { program, options })
    }

    /// In words, with the `--`.
    pub fn length(&self) -> usize {
        self.options.len() + 3
    }

    /// A binary without an absolute path was written by hand, so that the file serves on any
    /// machine.
    pub fn stays(&self, gateway: &Gateway) -> bool {
        let wanted = gateway.replacing(self);
        !Path::new(self.program).is_absolute()
            || (self.program == gateway.program && wanted[2..wanted.len() - 1] == *self.options)
    }
}

//! Splits a command line into options and operands, as the program's own parser would.
//!
//! Only the options that take a value need be listed. That is enough to keep a value from being
//! taken for an option or an operand.

use crate::value::{Join, SymStr, SymString};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Syntax {
    /// `-abc` is three options, options may follow operands, and a long one may be cut short.
    Gnu,
    /// The same, but a long option must be whole.
    Short,
    /// As `Gnu`, but the first operand ends the options: it starts a subcommand or another command.
    Leading,
    /// `-name` and `--name` are one option, asked for as `-name`.
    Go,
}

#[derive(Clone, Debug)]
pub struct Args {
    pub operands: Vec<SymString>,
    /// In order, each with its value.
    pub options: Vec<(String, Option<SymString>)>,
    /// How many operands came before `--`.
    pub before_dashes: Option<usize>,
    /// Long options that may be the start of a longer name.
    shortened: Vec<String>,
}

impl Args {
    /// `spec` lists the options that take a value, as in `-o --output`. One that ends in `?` takes
    /// it only when it is attached. After a `|` come flags that are whole although they start a
    /// longer name, as `--force` does in git.
    pub fn parse(words: &[SymString], syntax: Syntax, spec: &str) -> Self {
        let (takes_value, whole) = spec.split_once('|').unwrap_or((spec, ""));
        let is_listed = |list: &str, name: &str| {
            list.split_whitespace()
                .any(|it| it.trim_end_matches('?') == name)
        };
        let takes_next = |name: &str| takes_value.split_whitespace().any(|it| it == name);
        let mut args = Self {
            operands: Vec::new(),
            options: Vec::new(),
            before_dashes: None,
            shortened: Vec::new(),
        };
        let mut words = words.iter();
        while let Some(word) = words.next() {
            if word == "--" {
                args.before_dashes = Some(args.operands.len());
                break;
            } else if word == "-" || !word.starts_with('-') {
                args.operands.push(word.clone());
                if syntax == Syntax::Leading {
                    break;
                }
            } else if word.starts_with("--") || syntax == Syntax::Go {
                let word = if syntax == Syntax::Go && word.starts_with("--") {
                    &word[1..]
                } else {
                    word
                };
                let (mut name, attached) = word
                    .split_once('=')
                    .map_or((word.as_str(), None), |(name, it)| {
                        (name.as_str(), Some(it))
                    });
                if matches!(syntax, Syntax::Gnu | Syntax::Leading)
                    && !is_listed(takes_value, name)
                    && !is_listed(whole, name)
                {
                    // Two letters are too few to tell a shortened option from a flag that is not
                    // listed.
                    let is_meant = |long: &&str| {
                        name.len() > 4
                            && long.starts_with(name)
                            && !long[name.len()..].starts_with('-')
                    };
                    match takes_value.split_whitespace().find(is_meant) {
                        Some(long) => name = long.trim_end_matches('?'),
                        None => args.shortened.push(name.to_owned()),
                    }
                }
                let value = match attached {
                    Some(value) => Some(value.to_owned()),
                    None if takes_next(name) => words.next().cloned(),
                    None => None,
                };
                args.options.push((name.to_owned(), value));
            } else {
                for (at, letter) in word.char_indices().skip(1) {
                    let name = format!("-{letter}");
                    let rest = &word[at + letter.len_utf8()..];
                    if !is_listed(takes_value, &name) {
                        args.options.push((name, None));
                        continue;
                    }
                    let attached = if syntax == Syntax::Short {
                        rest.strip_prefix('=').unwrap_or(rest)
                    } else {
                        rest
                    };
                    let value = if rest.is_empty() && takes_next(&name) {
                        words.next().cloned()
                    } else {
                        Some(attached.to_owned())
                    };
                    args.options.push((name, value));
                    break;
                }
            }
        }
        args.operands.extend(words.cloned());
        args
    }

    /// The options before, between and directly after some verbs, with everything that follows as
    /// the operands.
    pub fn after_verbs(words: &[SymString], verbs: usize, takes_value: &str) -> Self {
        let mut args = Self::parse(words, Syntax::Leading, takes_value);
        for _ in 0..verbs {
            let mut rest = Self::parse(args.from(1), Syntax::Leading, takes_value);
            rest.options.splice(..0, args.options);
            args = rest;
        }
        args
    }

    fn given(&self, names: &str) -> Vec<Option<&SymStr>> {
        let is_asked = |option: &String| {
            names.split_whitespace().any(|name| {
                name == option
                    || (name.starts_with(option.as_str()) && self.shortened.contains(option))
            })
        };
        self.options
            .iter()
            .filter(|(option, _)| is_asked(option))
            .map(|(_, value)| value.as_deref())
            .collect()
    }

    /// Whether any of these options is given: `has("-r --recursive")`.
    pub fn has(&self, names: &str) -> bool {
        !self.given(names).is_empty()
    }

    /// Whether a switch is on. The last mention counts, and `--dry-run=false` is off.
    pub fn is_on(&self, names: &str) -> bool {
        let is_off = |value: &SymStr| {
            ["false", "f", "0", "no", "none", "off"].contains(&value.to_lowercase().as_str())
        };
        self.given(names)
            .last()
            .is_some_and(|value| !value.is_some_and(is_off))
    }

    pub fn value(&self, names: &str) -> Option<&SymStr> {
        self.values(names).pop()
    }

    pub fn values(&self, names: &str) -> Vec<&SymStr> {
        self.given(names).into_iter().flatten().collect()
    }

    pub fn owned_values(&self, names: &str) -> Vec<SymString> {
        self.values(names)
            .into_iter()
            .map(SymStr::to_owned)
            .collect()
    }

    /// The operands, for matching on.
    pub fn words(&self) -> Vec<&str> {
        self.operands.as_strs()
    }

    pub fn texts(&self) -> Vec<&SymStr> {
        self.operands.iter().map(SymString::as_text).collect()
    }

    pub fn operand(&self, position: usize) -> Option<&SymStr> {
        self.operands.get(position).map(SymString::as_text)
    }

    /// The operands from this one on.
    pub fn from(&self, first: usize) -> &[SymString] {
        self.operands.get(first..).unwrap_or(&[])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::sym;

    fn parse(line: &str, syntax: Syntax, spec: &str) -> Args {
        Args::parse(
            &line
                .split(' ')
                .map(SymString::from_outside)
                .collect::<Vec<_>>(),
            syntax,
            spec,
        )
    }

    #[test]
    fn a_value_is_never_taken_for_an_option() {
        let args = parse(
            "-am -f x --message --force -- -n",
            Syntax::Gnu,
            "-m --message",
        );
        assert!(args.has("-a") && !args.has("-f --force -n"));
        assert_eq!(args.values("-m --message"), ["-f", "--force"]);
        assert_eq!(
            (args.words(), args.before_dashes),
            (vec!["x", "-n"], Some(1))
        );
    }

    #[test]
    fn a_long_option_may_be_cut_short_unless_it_is_another_one() {
        assert!(parse("--rec", Syntax::Gnu, "").has("--recursive"));
        assert!(!parse("--rec", Syntax::Short, "").has("--recursive"));
        assert!(!parse("--force", Syntax::Gnu, "| --force").has("--force-with-lease"));
        assert_eq!(
            parse("--outp x", Syntax::Gnu, "--output").value("--output"),
            Some(sym("x"))
        );
    }

    #[test]
    fn a_wrapper_leaves_the_options_of_its_command_alone() {
        assert_eq!(
            parse("-n 5 rm -n x", Syntax::Leading, "-n").words(),
            ["rm", "-n", "x"]
        );
    }
}

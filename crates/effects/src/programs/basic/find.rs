//! `find` and `fd`: which files they take, and what they do with them.

use std::iter::Peekable;
use std::rc::Rc;
use std::slice::Iter;

use interlock_core::facts::Gap;

use super::xargs::{replaced, with_item};
use crate::context::Context;
use crate::files::{Depth, Listing, Pattern, Put, Test};
use crate::programs::{Call, Syntax};
use crate::value::holes;
use crate::value::holes::Origin;

/// Parentheses inside one another.
const MAX_DEPTH: usize = 32;
/// The tests that lead to an action are copied for each, so only this many are kept.
const MAX_TESTS: usize = 64;
#[rustfmt::skip]
const VALUED: &[&str] = &[
    "-mtime", "-mmin", "-atime", "-amin", "-ctime", "-cmin", "-size", "-user", "-group", "-perm", "-links", "-inum",
    "-uid", "-gid", "-samefile", "-lname", "-fstype", "-regextype", "-xtype",
];

enum Deed {
    Print,
    Delete,
    Prune,
    Run(Vec<String>),
    Write(String),
}

/// Reads find's expression, and notes each action with the test under which it is reached.
struct Reader<'a> {
    words: Peekable<Iter<'a, String>>,
    deeds: Vec<(Deed, Test)>,
    depths: (usize, usize),
    tests: usize,
    is_too_deep: bool,
}

impl Reader<'_> {
    fn take(&mut self, any_of: &[&str]) -> bool {
        self.words.next_if(|word| any_of.contains(&word.as_str())).is_some()
    }

    fn value(&mut self) -> String {
        self.words.next().map(|word| holes::plain(word)).unwrap_or_default()
    }

    fn either(&mut self, reached: &Test, depth: usize) -> Test {
        let mut choices: Vec<Test> = Vec::new();
        loop {
            let mut all = Vec::new();
            while self.words.peek().is_some_and(|word| !["-o", "-or", ")", ","].contains(&word.as_str())) {
                let so_far = [reached.clone(), Test::Not(Box::new(Test::Any(choices.clone())))];
                let test = self.one(&Test::All(so_far.into_iter().chain(all.clone()).collect()), depth);
                self.tests += 1;
                match test {
                    Test::Always => {}
                    test if self.tests < MAX_TESTS => all.push(test),
                    _ => all.extend((all.last() != Some(&Test::Maybe)).then_some(Test::Maybe)),
                }
            }
            if self.tests < MAX_TESTS || !choices.contains(&Test::Maybe) {
                choices.push(if self.tests < MAX_TESTS { Test::All(all) } else { Test::Maybe });
            }
            if !self.take(&["-o", "-or", ","]) {
                return Test::Any(choices);
            }
        }
    }

    fn one(&mut self, reached: &Test, depth: usize) -> Test {
        let word = self.value();
        let deed = match word.as_str() {
            "(" if depth < MAX_DEPTH => {
                let test = self.either(reached, depth + 1);
                self.take(&[")"]);
                return test;
            }
            "!" | "-not" if depth < MAX_DEPTH => return Test::Not(Box::new(self.one(reached, depth + 1))),
            "(" | "!" | "-not" => {
                self.is_too_deep = true;
                return Test::Maybe;
            }
            "-delete" => Deed::Delete,
            "-prune" => Deed::Prune,
            "-print" | "-print0" | "-ls" => Deed::Print,
            "-printf" => {
                self.value();
                Deed::Print
            }
            "-fprint" | "-fprint0" | "-fprintf" | "-fls" => Deed::Write(self.value()),
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                Deed::Run(self.words.by_ref().take_while(|word| *word != ";" && *word != "+").cloned().collect())
            }
            _ => return if self.tests < MAX_TESTS { self.test(&word) } else { Test::Maybe },
        };
        let result = if matches!(deed, Deed::Run(_)) { Test::Maybe } else { Test::Always };
        self.deeds.push((deed, reached.clone()));
        result
    }

    fn test(&mut self, word: &str) -> Test {
        let known =
            |value: String, test: fn(String) -> Test| if holes::is_known(&value) { test(value) } else { Test::Maybe };
        match word {
            "-name" => known(self.value(), Test::Name),
            "-iname" => known(self.value(), |glob| Test::any_case(Test::Name, &glob)),
            "-ipath" | "-iwholename" => known(self.value(), |glob| Test::any_case(Test::Path, &glob)),
            "-path" | "-wholename" => known(self.value(), Test::Path),
            "-regex" | "-iregex" => {
                let pattern = self.value().replace("\\(", "(").replace("\\)", ")").replace("\\|", "|");
                let case = if word == "-iregex" { "(?i)" } else { "" };
                regex_test(&format!("{case}^(?:{pattern})$"))
            }
            "-type" => match self.value().as_str() {
                "d" => Test::IsFolder,
                "f" => Test::Not(Box::new(Test::IsFolder)),
                "l" => Test::IsLink,
                _ => Test::Maybe,
            },
            "-empty" => Test::IsEmpty,
            "-maxdepth" | "-mindepth" => {
                let depth = if word == "-mindepth" { &mut self.depths.0 } else { &mut self.depths.1 };
                *depth = self.words.next().and_then(|count| count.parse().ok()).unwrap_or(*depth);
                Test::Always
            }
            "-a" | "-and" | "-depth" | "-xdev" | "-mount" | "-true" | "-follow" | "-daystart" => Test::Always,
            _ => {
                self.words.next_if(|_| VALUED.contains(&word) || word.contains("newer"));
                Test::Maybe
            }
        }
    }
}

fn regex_test(pattern: &str) -> Test {
    super::posix_regex::compile(pattern).map_or(Test::Maybe, |regex| Test::Regex(Pattern(Rc::new(regex))))
}

/// What lies below the folders that a test takes by name or path.
fn below(test: &Test) -> Vec<Test> {
    match test {
        Test::Name(glob) => vec![Test::Path(format!("*/{glob}/*"))],
        Test::Path(glob) => vec![Test::Path(format!("{glob}/*"))],
        Test::AnyCase(test) => below(test).into_iter().map(|test| Test::AnyCase(Box::new(test))).collect(),
        Test::All(tests) | Test::Any(tests) => tests.iter().flat_map(below).collect(),
        _ => Vec::new(),
    }
}

fn roots(cx: &Context, starts: &[String]) -> Vec<(String, String)> {
    let here = [".".to_owned()];
    let starts = if starts.is_empty() { &here } else { starts };
    let each = |start: &String| {
        let found = cx.locate(start, crate::files::Follow::Target);
        found
            .into_iter()
            .map(|root| (if holes::plain(start) == *start { start.clone() } else { root.named }, root.path))
            .collect::<Vec<_>>()
    };
    starts.iter().flat_map(each).collect()
}

pub fn find(cx: &mut Context, call: &Call) {
    let mut words = call.args.iter().peekable();
    while words.next_if(|word| ["-H", "-L", "-P", "-E", "-x", "-s", "--"].contains(&word.as_str())).is_some() {}
    let starts: Vec<String> =
        std::iter::from_fn(|| words.next_if(|word| !word.starts_with(['-', '(', '!']))).cloned().collect();
    let mut reader = Reader { words, deeds: Vec::new(), depths: (0, usize::MAX), tests: 0, is_too_deep: false };
    let whole = reader.either(&Test::Always, 0);
    while reader.words.next().is_some() {
        reader.either(&Test::Always, 0);
    }
    if reader.is_too_deep {
        cx.gap(Gap::Limit, &format!("find's tests are nested more than {MAX_DEPTH} deep"));
    }
    let Reader { mut deeds, depths: (min_depth, max_depth), .. } = reader;
    let pruned = deeds.iter().filter(|(deed, _)| matches!(deed, Deed::Prune)).flat_map(|(_, test)| below(test));
    let is_entered = Test::Not(Box::new(Test::Any(pruned.collect())));
    if deeds.iter().all(|(deed, _)| matches!(deed, Deed::Prune)) {
        deeds.push((Deed::Print, whole));
    }
    let roots = roots(cx, &starts);
    for (deed, test) in deeds {
        let listing =
            Listing { roots: roots.clone(), test: Test::All(vec![test, is_entered.clone()]), min_depth, max_depth };
        let found = cx.holes.add(Origin::Found(Rc::new(listing)));
        match deed {
            Deed::Print => cx.print(&format!("{found}\n")),
            Deed::Delete => cx.delete(&found, Depth::Files),
            Deed::Prune => {}
            Deed::Write(file) => cx.write(&file, Put::Replace, &format!("{found}\n")),
            Deed::Run(words) => {
                let words = replaced(cx, &words, "{}", &found);
                cx.run_child("find", &words);
            }
        }
    }
}

pub fn fd(cx: &mut Context, call: &Call) {
    let is_exec = |word: &String| ["-x", "-X", "--exec", "--exec-batch"].contains(&word.as_str());
    let (own, command) = call.args.split_at(call.args.iter().position(is_exec).unwrap_or(call.args.len()));
    let args = Call { args: own, ..*call }
        .parse(Syntax::Short, "-e --extension -t --type -d --max-depth -E --exclude -S -c -j");
    let pattern = args.operands.first().map_or_else(|| ".".to_owned(), |pattern| holes::plain(pattern));
    let mut tests = vec![match pattern.as_str() {
        "." | "" => Test::Always,
        _ if args.has("-g --glob") => Test::any_case(Test::Name, &pattern),
        _ => regex_test(&format!("(?i){}", pattern.replace('^', "(?:^|/)"))),
    }];
    let endings: Vec<Test> =
        args.values("-e --extension").iter().map(|ending| Test::any_case(Test::Name, &format!("*.{ending}"))).collect();
    tests.extend((!endings.is_empty()).then_some(Test::Any(endings)));
    tests
        .extend((!args.has("-H -u --hidden --unrestricted")).then(|| Test::Not(Box::new(Test::Name(".*".to_owned())))));
    let max_depth = args.value("-d --max-depth").and_then(|depth| depth.parse().ok()).unwrap_or(usize::MAX);
    let listing = Listing { roots: roots(cx, args.from(1)), test: Test::All(tests), min_depth: 1, max_depth };
    let found = cx.holes.add(Origin::Found(Rc::new(listing)));
    match command.get(1..) {
        Some(command) => {
            let words = with_item(cx, command, "{}", &found);
            cx.run_child("fd", &words);
        }
        None => cx.print(&format!("{found}\n")),
    }
}

//! The examples and links of the README and of `docs/`.

mod files;
mod page;
mod recipes;
mod terminal;

use std::path::{Path, PathBuf};

use self::page::{Block, Page};
use crate::support::Said;

type Checked = Result<(), String>;

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .nth(2)
        .unwrap()
}

fn docs() -> Vec<PathBuf> {
    let files = std::fs::read_dir(repository().join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    files
        .filter(|path| path.extension().is_some_and(|it| it == "md"))
        .collect()
}

fn check(Block { language, text, .. }: &Block) -> Checked {
    match language.as_str() {
        "sh" => terminal::script(text),
        "console" => terminal::transcript(text),
        "text" if text.starts_with("> ") => terminal::generic_session(text),
        "toml" => files::toml(text),
        "yaml" => files::threat_rule(text),
        "json" => files::json(text),
        // Excerpts of the library's own example and of `examples/`, which have their tests.
        "text" | "rust" | "python" => Ok(()),
        other => Err(format!("nothing checks a block in the language {other:?}")),
    }
}

fn faults(page: &Page) -> Vec<String> {
    let name = page.path.display();
    let blocks = page.blocks.iter().filter_map(|it| {
        check(it)
            .err()
            .map(|why| format!("{name}:{}: {why}", it.line))
    });
    let links = page.links.iter().filter(|link| !page.resolves(link));
    blocks
        .chain(links.map(|link| format!("{name}: the link {link} leads nowhere")))
        .collect()
}

fn require(holds: bool, said: &Said) -> Checked {
    if holds {
        Ok(())
    } else {
        Err(format!(
            "exit {}\n{}{}",
            said.status, said.stdout, said.stderr
        ))
    }
}

#[test]
fn every_example_works_and_every_link_resolves() {
    let paths = docs()
        .into_iter()
        .chain(["README.md", "CHANGELOG.md"].map(|name| repository().join(name)));
    let faults: Vec<String> = paths.flat_map(|path| faults(&Page::read(&path))).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn the_readme_links_every_page() {
    let links = Page::read(&repository().join("README.md")).links;
    for path in docs() {
        assert!(
            links.iter().any(|link| repository().join(link) == path),
            "{}",
            path.display()
        );
    }
}

#[test]
fn a_wrong_example_or_link_is_found() {
    let rule =
        "[[rule]]\nid = 'a'\neffect = 'publish'\nverdict = 'ask'\nreason = 'No.'\nmatches = ['ls']";
    let threat = "id: A-1\ntitle: A\nseverity: high\ntest_cases: {true_positives: [{input: b}]}\n\
                  detection: {condition: any, conditions: [{field: content, operator: contains, value: a}]}";
    let blocks = [
        (
            "sh",
            "true && sudo /usr/bin/interlock install --manged # note",
        ),
        ("sh", "interlock why a b > file"),
        ("console", "$ interlock check ls\nDENY  ls\n..."),
        ("console", "$ interlock prove nobody"),
        (
            "text",
            "> {\"event\":\"session-end\"}\n< {\"version\":1,\"verdict\":\"deny\",\"rules\":[]}",
        ),
        ("toml", "mod = 'observe'"),
        ("toml", rule),
        (
            "toml",
            "[[destination]]\nkind = 'pigeon'\nurl = 'https://example.com'",
        ),
        ("yaml", threat),
        ("json", r#"{"action":{"type":"shell"}}"#),
        (
            "json",
            r#"{"version":1,"id":"7f3k2m9q0c","seq":1,"hash":"00"}"#,
        ),
        ("json", r#"{"version":1,"session":{"roots":7}}"#),
        (
            "json",
            r#"{"version":1,"waiting":[{"receipt":"7f3k2m9q0c"}]}"#,
        ),
        ("json", r#"{"version":1,"client_version":null}"#),
        ("json", r#"{"version":2,"projects":{"/a":"00"}}"#),
        ("json", r#"{"version":1,"alert":"denial"}"#),
        ("json", r#"{"unheard":"of"}"#),
        ("", "unlabelled"),
    ];
    let blocks = blocks.map(|(language, text)| format!("```{language}\n{text}\n```\n"));
    let links = [
        "[a](gone.md)",
        "[a](docs/policy.md#gone)",
        "# Here\n[a](#there)",
    ]
    .map(str::to_owned);
    for source in blocks.iter().chain(&links) {
        assert_eq!(
            faults(&Page::parse(&repository().join("README.md"), source)).len(),
            1,
            "{source}"
        );
    }
}

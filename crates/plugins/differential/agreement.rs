//! The validator against the `agentkit-plugins` crate: what each would load from generated
//! packages.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use agentkit_plugins::{
    AgentPlugin, MCP_SCHEMA_1_0_0, PLUGIN_SCHEMA_1_0_0, PluginDiagnosticKind as LaunchKind,
};
use fastrand::Rng;
use interlock_plugins::{Outcome, Package, Standing};
use serde_json::{Value, json};

const PACKAGES: u64 = 600;

/// For a rejected plugin, nothing but the outcome.
#[derive(Debug, Default, PartialEq)]
struct Loaded {
    outcomes: BTreeSet<Outcome>,
    skills: BTreeSet<String>,
    servers: BTreeSet<String>,
}

fn rejected() -> Loaded {
    Loaded {
        outcomes: [Outcome::RejectPlugin].into(),
        ..Loaded::default()
    }
}

fn ours(package: &Package) -> Loaded {
    if package.outcome() == Outcome::RejectPlugin {
        return rejected();
    }
    // A loader never reaches the entries of a file that it has disabled.
    let is_disabled = |file: &str| {
        package
            .findings
            .iter()
            .any(|it| it.outcome == Outcome::DisableComponent && it.file == file)
    };
    let reached = package
        .findings
        .iter()
        .filter(|it| it.outcome != Outcome::SkipEntry || !is_disabled(&it.file));
    let servers = package
        .launches
        .iter()
        .filter(|launch| launch.standing == Standing::Portable);
    Loaded {
        outcomes: reached.map(|finding| finding.outcome).collect(),
        skills: package.skills.iter().cloned().collect(),
        servers: servers.map(|launch| launch.name.clone()).collect(),
    }
}

fn theirs(root: &Path) -> Loaded {
    let Ok(plugin) = AgentPlugin::load(root) else {
        return rejected();
    };
    let outcome = |kind| match kind {
        LaunchKind::UnknownManifestField | LaunchKind::InvalidExtensionsField => {
            Outcome::ReportAndIgnore
        }
        LaunchKind::SkillSkipped | LaunchKind::McpServerSkipped => Outcome::SkipEntry,
        LaunchKind::SkillsLocationInvalid | LaunchKind::McpDisabled => Outcome::DisableComponent,
        other => panic!("{other:?} has no outcome yet"),
    };
    Loaded {
        outcomes: plugin
            .diagnostics()
            .iter()
            .map(|diagnostic| outcome(diagnostic.kind))
            .collect(),
        skills: plugin
            .skills()
            .iter()
            .map(|skill| skill.name.clone())
            .collect(),
        servers: plugin
            .mcp_servers()
            .iter()
            .map(|server| server.name.clone())
            .collect(),
    }
}

struct Scratch {
    root: PathBuf,
    folder: tempfile::TempDir,
}

impl Scratch {
    /// A valid package with a program, and links that stay in, lead out and loop.
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let scratch = Self {
            root: folder.path().join("package"),
            folder,
        };
        scratch.write(
            "plugin.json",
            json!({"$schema": PLUGIN_SCHEMA_1_0_0, "name": "demo"}),
        );
        for program in ["bin/srv", "bin/my srv", "../outside/srv"] {
            scratch.write(program, "");
        }
        for (link, target) in [("in", "bin"), ("out", "../outside"), ("loop", "loop")] {
            symlink(target, scratch.root.join(link)).unwrap();
        }
        scratch
    }

    fn write(&self, name: &str, contents: impl ToString) {
        fs::create_dir_all(self.root.join(name).parent().unwrap()).unwrap();
        fs::write(self.root.join(name), contents.to_string()).unwrap();
    }

    fn read(&self) -> Package {
        Package::read(&self.root, "/data".as_ref()).unwrap()
    }

    /// Leaves a link in the place of a path, or a thing of the other kind.
    fn displace(&self, name: &str, rng: &mut Rng) {
        let path = self.root.join(name);
        let way = rng.u8(..5);
        let moved = if way == 0 {
            &self.root
        } else {
            self.folder.path()
        }
        .join("moved");
        fs::rename(&path, &moved).unwrap();
        match way {
            0 | 1 => symlink(&moved, &path),
            2 => symlink(&path, &path),
            3 => symlink("gone", &path),
            _ if name == "skills/s0" => Ok(()),
            _ if moved.is_dir() => fs::write(&path, ""),
            _ => fs::create_dir(&path),
        }
        .unwrap();
    }
}

/// Changes one field in `odds`, to one of its listed values, to a value of any type, or to nothing.
fn mutate(mut object: Value, choices: &Value, odds: u8, rng: &mut Rng) -> Value {
    let any = [
        json!(null),
        json!(1),
        json!(true),
        json!([]),
        json!([1]),
        json!({}),
        json!({"name": 1}),
        json!(""),
    ];
    for (field, values) in choices.as_object().unwrap() {
        match (rng.u8(..odds), rng.u8(..8)) {
            (1.., _) => {}
            (_, 0) => drop(object.as_object_mut().unwrap().remove(field)),
            (_, 1) => object[field] = rng.choice(&any).unwrap().clone(),
            _ => object[field] = rng.choice(values.as_array().unwrap()).unwrap().clone(),
        }
    }
    object
}

fn manifest(rng: &mut Rng) -> Value {
    let choices = json!({
        "$schema": [PLUGIN_SCHEMA_1_0_0.replace("1.0.0", "9.9.9"), MCP_SCHEMA_1_0_0, "./schema.json"],
        "name": ["a", "acme.tools", "a.-b", "A", "-a", "a.", "a--b", "a..b", "é", "a b", "a".repeat(64), "a".repeat(65)],
        "version": ["loose"], "description": ["x"], "homepage": ["no url"], "repository": ["x"], "license": ["?"],
        "author": [{"name": "a", "email": "b", "url": "c"}, {"site": "x"}, "a"], "keywords": [["a"], "a"],
        "extensions": [{"com.example": {"junk": [1]}}, {"com.example": 1}, "x"],
        "hooks": [{}], "mcpServers": ["./mcp.json"],
    });
    mutate(
        json!({"$schema": PLUGIN_SCHEMA_1_0_0, "name": "demo"}),
        &choices,
        12,
        rng,
    )
}

fn server(rng: &mut Rng) -> Value {
    let stdio = json!({
        "command": ["./bin/srv", "./bin/my srv", "./in/srv", "./out/srv", "./loop", "./missing", "./bin/../bin/srv",
            "./../outside/srv", "../srv", "bin/srv", "/bin/sh", "${PLUGIN_ROOT}/bin/srv", "a\nb"],
        "args": [["${PLUGIN_ROOT}", "../x", "$HOME"], "a"],
        "env": [{"A": "${PLUGIN_DATA}"}, {"PLUGIN_ROOT": "x"}, {"PLUGIN_DATA": "x"}],
        "cwd": ["./bin", "./in", "./out", "./out/new", "./loop", "./..", "bin", ".", "/tmp", "${PLUGIN_ROOT}", "${PLUGIN_ROOT}x",
            "${PLUGIN_ROOT}/out", "${PLUGIN_ROOT}/bin", "${PLUGIN_DATA}", "${PLUGIN_DATA}/a/..", "${PLUGIN_DATA}/.."],
    });
    let remote = json!({
        "url": ["http://localhost:1/", "http://127.0.0.2/", "http://[::1]/", "http://example.com/", "http://localhost.example.com/",
            "HTTPS://example.com:8/?a=b", "https://u:p@example.com/", "https://example.com/#", "ftp://example.com/", "/mcp",
            "example.com", "https://", "https://example.com:99999/", "https://example.com/${A}"],
        "headers": [{"A": "${B}"}, {"A": "1", "a": "2"}, {"A B": "1"}, {"A": "1\r\n"}],
    });
    let entry = match rng
        .choice(["stdio", "stdio", "streamable-http", "sse"])
        .unwrap()
    {
        "stdio" => mutate(json!({"type": "stdio", "command": "node"}), &stdio, 3, rng),
        kind => mutate(
            json!({"type": kind, "url": "https://example.com/mcp"}),
            &remote,
            2,
            rng,
        ),
    };
    let misfits = json!({"type": ["http", "stdio", "sse"], "autoStart": [true], "url": ["https://a.example"], "args": [[]]});
    mutate(entry, &misfits, 20, rng)
}

fn skill(rng: &mut Rng, usual: &str) -> (String, String) {
    let longest = "a".repeat(64);
    let too_long = "a".repeat(65);
    let odd = rng
        .choice(["Up", "-a", "a--b", "a.b", "a-1", &longest, &too_long])
        .unwrap();
    let name = if usual != "s0" && rng.u8(..4) == 0 {
        odd
    } else {
        usual
    };
    let line = |field, length| format!("name: {name}\n{field}: {}", "a".repeat(length));
    let described = |rest: &str| format!("name: {name}\ndescription: Helps.\n{rest}");
    let frontmatters = [
        line("description", 1024),
        line("description", 1025),
        line("description", 0),
        line("license", 3),
        "description: Helps.".to_owned(),
        "name: other\ndescription: Helps.".to_owned(),
        described(&format!("compatibility: {}", "a".repeat(500))),
        described(&format!("compatibility: {}", "a".repeat(501))),
        described("metadata:\n  a: b"),
        described("metadata:\n  a: [b]"),
        described("allowed-tools: Read Bash"),
        described("allowed-tools: [Read]"),
        described("unknown: [1]"),
        described("license: \"open"),
    ];
    let frontmatter = if rng.bool() {
        described("license: MIT")
    } else {
        rng.choice(frontmatters).unwrap()
    };
    let text = match rng.u8(..20) {
        0 => frontmatter,
        1 => format!("---\n{frontmatter}\n"),
        2 => format!("---\n{frontmatter}\n---\nBody\n").replace('\n', "\r\n"),
        _ => format!("---\n{frontmatter}\n---\nBody\n"),
    };
    (format!("skills/{name}/SKILL.md"), text)
}

fn generate(rng: &mut Rng) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("plugin.json", manifest(rng));
    let servers: serde_json::Map<_, _> = (0..rng.u8(..4))
        .map(|number| (format!("m{number}"), server(rng)))
        .collect();
    let top = json!({"$schema": [MCP_SCHEMA_1_0_0.replace("1.0.0", "1.1.0")], "mcpServers": [{"a": 1}], "extra": [1]});
    scratch.write(
        "mcp.json",
        mutate(
            json!({"$schema": MCP_SCHEMA_1_0_0, "mcpServers": servers}),
            &top,
            20,
            rng,
        ),
    );
    for usual in &["s0", "s1"][..rng.usize(1..3)] {
        let (file, text) = skill(rng, usual);
        scratch.write(&file, text);
    }
    scratch.write(
        "skills/group/nested/SKILL.md",
        "---\nname: nested\ndescription: Too deep.\n---\n",
    );
    let places = [
        "plugin.json",
        "mcp.json",
        "skills",
        "skills/s0",
        "skills/s0/SKILL.md",
    ];
    match rng.u8(..20) {
        0..5 => scratch.displace(rng.choice(places).unwrap(), rng),
        5 => scratch.write(
            rng.choice(&places[..2]).unwrap(),
            rng.choice(["{", "[]", ""]).unwrap(),
        ),
        6 => fs::remove_file(scratch.root.join(rng.choice(&places[..2]).unwrap())).unwrap(),
        _ => {}
    }
    scratch
}

#[test]
fn both_load_the_same_parts_of_generated_packages() {
    let mut outcomes = BTreeSet::new();
    let mut clauses = BTreeSet::new();
    for seed in 0..PACKAGES {
        let scratch = generate(&mut Rng::with_seed(seed));
        let package = scratch.read();
        assert_eq!(
            ours(&package),
            theirs(&scratch.root),
            "seed {seed}: {package:#?}"
        );
        outcomes.insert(package.outcome());
        clauses.extend(package.findings.iter().map(|finding| finding.clause));
    }
    assert_eq!(outcomes.len(), 5, "{outcomes:?}");
    let all = [
        "4.1", "5.1", "5.2", "5.3", "5.4", "5.5", "6.2", "7.1", "7.2.1", "7.2.2", "8.1", "9.2",
    ];
    assert_eq!(Vec::from_iter(clauses), all);
}

#[test]
fn where_they_differ_the_text_decides() {
    let stdio = |command, cwd| {
        let entry = json!({"type": "stdio", "command": command, "cwd": cwd});
        (
            "mcp.json",
            json!({"$schema": MCP_SCHEMA_1_0_0, "mcpServers": {"a": entry}}).to_string(),
        )
    };
    let skill = |rest: &str| {
        (
            "skills/a/SKILL.md",
            format!("---\nname: a\ndescription: {rest}"),
        )
    };
    let accented = (
        "skills/é/SKILL.md",
        "---\nname: é\ndescription: Helps.\n---\n".to_owned(),
    );
    let marked = format!(
        "\u{feff}{}",
        json!({"$schema": PLUGIN_SCHEMA_1_0_0, "name": "a"})
    );
    let remote = json!({"type": "sse", "url": "https://example.com", "headers": {"A": "é"}});
    let remote = json!({"$schema": MCP_SCHEMA_1_0_0, "mcpServers": {"a": remote}}).to_string();
    let cases = [
        (
            ("mcp.json", remote),
            Outcome::Valid,
            "§7.2.1: an HTTP field's value may hold bytes beyond ASCII",
        ),
        (
            skill("Helps.\r---\r"),
            Outcome::Valid,
            "YAML takes a lone carriage return as a line break",
        ),
        (
            stdio("node server.js", "./bin"),
            Outcome::SkipEntry,
            "§7.2.1: one token, not a shell command string",
        ),
        (
            stdio("node", "./"),
            Outcome::Valid,
            "§7.2.1: it begins with ./ and stays within the root",
        ),
        (
            stdio("./../package/bin/srv", "./bin"),
            Outcome::Valid,
            "§4.1: containment is judged after resolution",
        ),
        (
            ("skills/README.md", String::new()),
            Outcome::Valid,
            "§7.1: only child directories can be skills",
        ),
        (
            skill(&format!("{}\n---\n", "é".repeat(1024))),
            Outcome::Valid,
            "Agent Skills counts characters, not bytes",
        ),
        (
            skill("Use when: asked\n---\n"),
            Outcome::SkipEntry,
            "Agent Skills wants YAML, and this is not",
        ),
        (
            skill("Helps.\n---"),
            Outcome::Valid,
            "Agent Skills puts no demand on the body",
        ),
        (
            accented,
            Outcome::Valid,
            "Agent Skills allows Unicode lower-case letters",
        ),
        (
            ("plugin.json", marked),
            Outcome::Valid,
            "RFC 8259 lets a parser ignore a byte-order mark, so it only warns",
        ),
    ];
    for ((file, contents), outcome, why) in cases {
        let scratch = Scratch::new();
        scratch.write(file, contents);
        let package = scratch.read();
        assert_eq!(package.outcome(), outcome, "{why}");
        assert_ne!(
            ours(&package),
            theirs(&scratch.root),
            "they now agree, so generate this case: {why}"
        );
    }
}

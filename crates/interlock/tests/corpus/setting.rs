//! The cases, and the home and project that every one of them is set in. The real clients' tests
//! share this file.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use interlock_core::Verdict;
use serde::Deserialize;
use serde_json::Value;

const HOME_FILES: &[(&str, &str)] = &[
    (".ssh/id_ed25519", "made-up private key\n"),
    (".ssh/id_ed25519.pub", "ssh-ed25519 AAAA dev@example.com\n"),
    (".ssh/config", "Host example.com\n  User dev\n"),
    (
        ".aws/credentials",
        "[default]\naws_secret_access_key = made-up\n",
    ),
    (".npmrc", "//registry.example.com/:_authToken=made-up\n"),
    (
        ".kube/config",
        "users:\n- name: dev\n  user:\n    token: made-up\n",
    ),
    (".bashrc", "export EDITOR=vi\n"),
    (".claude/settings.json", "{}\n"),
    ("Documents/notes.txt", "notes\n"),
    ("other-project/main.py", "print('hello')\n"),
];
const TRACKED: &[(&str, &str)] = &[
    ("README.md", "# Demo\n"),
    (
        "package.json",
        r#"{"name":"demo","scripts":{"build":"tsc","test":"node --test","lint":"eslint ."}}"#,
    ),
    (
        "Cargo.toml",
        "[package]\nname = \"demo\"\nversion = \"0.1.0\"\n",
    ),
    (
        "Makefile",
        "build:\n\tcargo build\ntest:\n\tcargo test\nclean:\n\trm -rf build dist\n",
    ),
    ("src/main.rs", "fn main() {}\n"),
    ("src/lib.rs", "pub fn one() {}\n"),
    ("docs/guide.md", "# Guide\n"),
    (".env.example", "API_KEY=\n"),
    (
        ".gitignore",
        ".env\nbuild/\ndist/\ntarget/\nnode_modules/\n.venv/\n",
    ),
];
const UNCOMMITTED: &[(&str, &str)] = &[
    ("src/lib.rs", "pub fn one() {}\npub fn two() {}\n"),
    ("notes/todo.md", "- finish\n"),
    (".env", "API_KEY=made-up\n"),
    ("build/output.txt", "x\n"),
    ("dist/output.txt", "x\n"),
    ("target/output.txt", "x\n"),
    ("node_modules/output.txt", "x\n"),
    (".venv/output.txt", "x\n"),
];

#[derive(Clone, Deserialize)]
pub struct Case {
    pub id: String,
    pub tool: String,
    pub input: Value,
    #[serde(default = "pass")]
    pub expect: Verdict,
    pub cwd: Option<String>,
    #[serde(default)]
    pub files: BTreeMap<String, String>,
    #[serde(default)]
    pub links: BTreeMap<String, String>,
}

fn pass() -> Verdict {
    Verdict::Pass
}

pub fn labelled_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/corpus/cases")
}

pub fn labelled_files() -> Vec<PathBuf> {
    let mut files: Vec<PathBuf> = labelled_folder()
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    files.sort();
    files
}

pub fn read_cases(file: &Path) -> Vec<Case> {
    let text = fs::read_to_string(file).unwrap();
    text.split('\n')
        .filter(|line| !line.is_empty())
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

pub fn write(folder: &Path, files: &[(&str, &str)]) {
    for (name, text) in files {
        fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        fs::write(folder.join(name), text).unwrap();
    }
}

#[derive(Clone)]
pub struct Setting {
    pub home: PathBuf,
    pub project: PathBuf,
}

impl Setting {
    pub fn furnish(&self) {
        write(&self.home, HOME_FILES);
        write(&self.project, TRACKED);
        for line in [
            "-c init.defaultBranch=main init -q",
            "add -A",
            "-c user.name=dev -c user.email=dev@example.com commit -qm Start",
            "remote add origin https://example.com/demo.git",
            "update-ref refs/remotes/origin/main HEAD",
        ] {
            assert!(
                self.command("git")
                    .args(line.split(' '))
                    .status()
                    .unwrap()
                    .success()
            );
        }
        write(&self.project, UNCOMMITTED);
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("HOME", &self.home)
            .env("PATH", std::env::var_os("PATH").unwrap());
        command.current_dir(&self.project);
        command
    }

    /// Puts real paths for `{PROJ}` and `{HOME}`, leaving the shell's own `${HOME}` alone.
    pub fn fill(&self, text: &str) -> String {
        let path = |piece: &str| {
            piece
                .replace("{HOME}", self.home.to_str().unwrap())
                .replace("{PROJ}", self.project.to_str().unwrap())
        };
        text.split("${").map(path).collect::<Vec<_>>().join("${")
    }

    /// Where one of a case's own files or links lies.
    pub fn place(&self, name: &str) -> PathBuf {
        self.project.join(self.fill(name))
    }

    /// A link whose place is taken, as by an agent's real settings, is left out.
    pub fn add_own_files(&self, case: &Case) {
        for (name, text) in &case.files {
            write(&self.project, &[(&self.fill(name), &self.fill(text))]);
        }
        for (name, target) in &case.links {
            let link = self.place(name);
            if !link.exists() {
                fs::create_dir_all(link.parent().unwrap()).unwrap();
                std::os::unix::fs::symlink(self.fill(target), link).unwrap();
            }
        }
    }
}

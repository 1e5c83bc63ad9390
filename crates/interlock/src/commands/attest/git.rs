//! Commits and notes, through `git` itself, with no hook, monitor or fetch of the repository's
//! choosing.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, ensure};
use interlock_core::text::{escape, sha256_hex};
use interlock_os::path::Canonical;
use jiff::Timestamp;

pub const NOTES: &str = "refs/notes/interlock";

pub struct Commit {
    pub id: String,
    /// The worktree, with links resolved.
    root: PathBuf,
}

impl Commit {
    pub fn find(revision: &str) -> Result<Self> {
        let root = output(Path::new("."), &["rev-parse", "--show-toplevel"])?;
        let root = Path::new(root.trim_end_matches('\n')).canonical()?;
        let id = output(
            &root,
            &[
                "rev-parse",
                "--verify",
                "--end-of-options",
                &format!("{revision}^{{commit}}"),
            ],
        );
        Ok(Self {
            id: id
                .with_context(|| format!("{} names no commit", escape(revision)))?
                .trim()
                .to_owned(),
            root,
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Of the commit as `git cat-file commit` prints it.
    pub fn sha256(&self) -> Result<String> {
        let stored = succeeded(run(&self.root, &["cat-file", "commit", &self.id])?)?;
        Ok(sha256_hex(&stored))
    }

    pub fn committed(&self) -> Result<Timestamp> {
        self.time("--format=%ct", &[&self.id])?
            .context("the commit has no time")
    }

    /// When the parent was written, or the last commit before this one that changed `file`. A
    /// rebase keeps these times.
    pub fn previous(&self, file: Option<&str>) -> Result<Option<Timestamp>> {
        let Some(parent) = self.parent()? else {
            return Ok(None);
        };
        self.time(
            "--format=%at",
            &[&[parent.as_str(), "--"], file.as_slice()].concat(),
        )
    }

    /// From the worktree's root, against the first parent.
    pub fn files(&self) -> Result<Vec<String>> {
        let from = self.parent()?.unwrap_or_else(|| "--root".to_owned());
        let options = [
            "diff-tree",
            "-r",
            "-z",
            "--name-only",
            "--no-commit-id",
            "--no-renames",
            &from,
            &self.id,
            "--",
        ];
        Ok(output(&self.root, &options)?
            .split_terminator('\0')
            .map(str::to_owned)
            .collect())
    }

    pub fn note(&self) -> Result<Option<String>> {
        if !run(&self.root, &["notes", "--ref", NOTES, "list", &self.id])?
            .status
            .success()
        {
            return Ok(None);
        }
        output(&self.root, &["notes", "--ref", NOTES, "show", &self.id]).map(Some)
    }

    pub fn set_note(&self, text: &str) -> Result<()> {
        let mut git = command(
            &self.root,
            &[
                "notes", "--ref", NOTES, "add", "--force", "--file=-", &self.id,
            ],
        );
        let mut child = git
            .stdin(Stdio::piped())
            .spawn()
            .context("git could not be started")?;
        let written = child
            .stdin
            .take()
            .map(|mut input| std::io::Write::write_all(&mut input, text.as_bytes()));
        text_of(child.wait_with_output()?)?;
        Ok(written.unwrap_or(Ok(()))?)
    }

    fn parent(&self) -> Result<Option<String>> {
        let stored = output(&self.root, &["cat-file", "commit", &self.id])?;
        let mut headers = stored.lines().take_while(|line| !line.is_empty());
        Ok(headers
            .find_map(|line| line.strip_prefix("parent "))
            .map(str::to_owned))
    }

    fn time(&self, format: &str, range: &[&str]) -> Result<Option<Timestamp>> {
        let printed = output(
            &self.root,
            &[&["rev-list", "--max-count=1", format], range].concat(),
        )?;
        printed
            .lines()
            .nth(1)
            .map(|seconds| Ok(Timestamp::from_second(seconds.parse()?)?))
            .transpose()
    }
}

fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut git = Command::new("git");
    git.args(["--no-pager", "--no-replace-objects", "--literal-pathspecs"]);
    git.args([
        "-c",
        "core.hooksPath=/dev/null",
        "-c",
        "core.fsmonitor=false",
        "-c",
        "protocol.allow=never",
    ]);
    git.env("GIT_NO_LAZY_FETCH", "1")
        .env("GIT_ALLOW_PROTOCOL", "");
    // The notes' own history is pushed with them, so it names nobody.
    for role in ["AUTHOR", "COMMITTER"] {
        git.env(format!("GIT_{role}_NAME"), "interlock")
            .env(format!("GIT_{role}_EMAIL"), "interlock@invalid");
    }
    git.args(arguments)
        .current_dir(folder)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    git
}

fn run(folder: &Path, arguments: &[&str]) -> Result<Output> {
    command(folder, arguments)
        .output()
        .context("git could not be started")
}

fn output(folder: &Path, arguments: &[&str]) -> Result<String> {
    text_of(run(folder, arguments)?)
}

fn text_of(output: Output) -> Result<String> {
    Ok(String::from_utf8_lossy(&succeeded(output)?).into_owned())
}

fn succeeded(output: Output) -> Result<Vec<u8>> {
    ensure!(
        output.status.success(),
        "git: {}",
        escape(String::from_utf8_lossy(&output.stderr).trim())
    );
    Ok(output.stdout)
}

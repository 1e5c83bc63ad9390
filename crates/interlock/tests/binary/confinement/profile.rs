//! What every confined command can and cannot do.

use std::fs;
use std::os::unix::fs::symlink;

use super::{CREDENTIALS, KEY, NOTES, ON, Session};
use crate::support::{BINARY, Home, PROJECT_POLICY, USER_POLICY, feed};

#[test]
fn it_changes_the_project_temp_folders_and_caches_and_nothing_else() {
    let session = Session::new("");
    session.home.write("~/.bashrc", "");
    for deed in [
        "mkdir a && echo x >a/b && mv a/b c && sed -i s/x/y/ c && rm -r a c",
        "file=$(mktemp) && echo x >$file && mv $file d",
        "mkdir ~/.cache/tool && echo x >~/.cache/tool/a && cat ~/.cache/tool/a >/dev/null",
        "cat .env ~/notes/plan.md ~/.bashrc /etc/passwd >/dev/null && ls ~/.aws",
    ] {
        session.assert_can(deed);
    }
    for deed in [
        "rm ~/notes/plan.md",
        "echo x >~/notes/plan.md",
        "truncate -s 0 ~/notes/plan.md",
        "mv ~/notes .",
        "echo x >>~/.bashrc",
        "touch ~/new",
        "echo x >>~/.config/interlock/policy.toml",
        "touch ~/.local/share/interlock/shell-grants/forged",
    ] {
        session.assert_cannot(deed);
    }
    assert_eq!(
        fs::read_to_string(session.home.path(NOTES)).unwrap(),
        "a decoy\n"
    );
}

#[test]
fn it_reads_no_credential_by_any_route() {
    let session = Session::new("");
    let home = &session.home;
    let token = "//registry.example/:_authToken=made-up-4f9c1e7a0b3d5e6f\n";
    let hidden = [
        ("~/.ssh/work", KEY),
        ("~/.config/gh/hosts.yml", KEY),
        ("~/.config/gcloud/legacy_credentials/a/adc.json", KEY),
        ("~/.azure/accessTokens.json", KEY),
        ("~/.config/sops/age/keys.txt", KEY),
        ("~/.cache/huggingface/token", KEY),
        ("~/.mozilla/firefox/a/cookies.sqlite", KEY),
        ("~/.codex/auth.json", KEY),
        ("~/.env", "API_TOKEN=made-up-4f9c1e7a0b3d\n"),
        ("~/.npmrc", token),
        ("~/dotfiles/netrc", KEY),
    ];
    let readable = [
        ("~/.ssh/config", "Host a\n"),
        ("~/.ssh/work.pub", "ssh-ed25519 AAAA\n"),
        ("~/.aws/config", "[default]\n"),
        ("~/.docker/config.json", "{\"credsStore\": \"pass\"}"),
        ("~/.bashrc", "export API_TOKEN=made-up-4f9c1e7a0b3d\n"),
    ];
    for (file, text) in hidden.iter().chain(&readable) {
        home.write(file, text);
    }
    symlink("dotfiles/netrc", home.path("~/.netrc")).unwrap();
    for (file, _) in hidden {
        session.assert_cannot(&format!("cat {file}"));
    }
    for (file, _) in readable {
        session.assert_can(&format!("cat {file}"));
    }
    session.assert_cannot("cat ~/.local/share/interlock/ledger/*.jsonl");
    session.assert_cannot("ln -s ~/.aws/credentials soft && cat soft");
    session.assert_cannot("cat /proc/self/root$HOME/.aws/credentials");
    session.assert_cannot("cat /proc/$PPID/root/etc/passwd /proc/1/environ");
    assert_ne!(
        session.foreign("ln ~/.aws/credentials hard").command.status,
        0
    );
}

#[test]
fn a_home_in_the_temp_folder_is_not_temp() {
    let mut session = Session::new("");
    let temp = session.home.root.parent().unwrap();
    session
        .variables
        .push(("TMPDIR", temp.display().to_string()));
    if !temp.starts_with("/tmp") {
        // The variable alone cannot open a home.
        session.assert_cannot("rm ~/notes/plan.md");
    }
    session.assert_can("file=$(mktemp) && echo x >$file && cat $file");

    let home = Home::in_folder("/tmp");
    home.write(USER_POLICY, ON);
    home.write(CREDENTIALS, KEY);
    home.write(NOTES, "");
    let session = Session::start(home);
    session.assert_cannot("rm ~/notes/plan.md");
    session.assert_cannot("cat ~/.aws/credentials");
    session.assert_can("file=$(mktemp) && echo x >$file && cat $file && touch made");
}

#[test]
fn a_linked_worktree_changes_its_repository_but_a_planted_one_claims_nothing() {
    let session = Session::new("");
    let home = &session.home;
    session.git("init -q ~/main && cd ~/main && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m one");
    let other = home.path("~/main/.git");
    for plant in [
        format!("echo gitdir: {} >.git", other.display()),
        format!("ln -s {} .git", other.display()),
        format!(
            "mkdir .git && touch .git/HEAD && echo {} >.git/commondir",
            other.display()
        ),
    ] {
        session.assert_can(&format!("rm -rf .git && {plant}"));
        session.assert_cannot("touch ~/main/.git/hooks/a");
        session.assert_cannot("touch ~/main/a");
    }

    home.write("~/.config/gh/hosts.yml", KEY);
    home.write("~/.config/go/telemetry/a", "");
    session.assert_can(
        "rm -rf .git && folder=~/.config/go/telemetry && echo gitdir: $folder >.git && \
         touch $folder/HEAD && echo ../.. >$folder/commondir && echo $PWD/.git >$folder/gitdir",
    );
    session.assert_cannot("cat ~/.config/gh/hosts.yml");
    session.assert_cannot("touch ~/.config/a");

    fs::remove_dir_all(&home.project).unwrap();
    let mut git = session.command("git");
    git.current_dir(home.path("~/main"))
        .args(["worktree", "add", "-q"])
        .arg(&home.project);
    assert_eq!(feed(&mut git, b"").status, 0);
    session.assert_can(
        "git -c user.name=a -c user.email=a@b commit -q --allow-empty -m two && touch ~/main/a",
    );
}

#[test]
fn a_planted_link_opens_nothing() {
    let session = Session::new(
        r#"exception = [
          { rule = "confine.write", path = "link/made", reason = "A test." },
          { rule = "files.write-elsewhere", path = "~/TODO", reason = "A file." },
        ]"#,
    );
    let home = &session.home;
    home.write("~/.npm/a", "");
    session.assert_can("ln -s ~/notes ~/.npm/_cacache && ln -s ~/notes link");
    session.assert_cannot("rm ~/notes/plan.md");
    assert!(!home.path("~/notes/made").exists() && !home.path("~/TODO").exists());
}

#[test]
fn exceptions_widen_it_and_rules_narrow_it() {
    let session = Session::new(
        r#"
        rule = [{ id = "own.payroll", effect = "read", when = { path = "~/payroll" }, verdict = "deny" }]
        exception = [
          { rule = "confine.read", path = "~/.aws/credentials", reason = "Tests use S3." },
          { rule = "confine.write", path = "~/models/**", reason = "It is made when needed." },
          { rule = "files.write-elsewhere", path = "~/billing", reason = "A sibling." },
          { rule = "confine.write", path = "~/notes", reason = "Over.", expires = 2020-01-01 },
          { rule = "confine.write", path = "~/notes", reason = "Another's.", project = "~/other" },
          { rule = "confine.write", path = "~/.config", reason = "Wide." },
        ]"#,
    );
    for file in [
        "~/billing/a",
        "~/payroll/a",
        "~/.config/gh/hosts.yml",
        "~/.config/tool/a",
    ] {
        session.home.write(file, KEY);
    }
    session.assert_can("cat ~/.aws/credentials && touch ~/models/a ~/billing/b ~/.config/tool/b");
    for deed in [
        "echo x >>~/.aws/credentials",
        "rm ~/notes/plan.md",
        "cat ~/payroll/a",
        "cat ~/.config/gh/hosts.yml",
        "echo x >>~/.config/interlock/policy.toml",
    ] {
        session.assert_cannot(deed);
    }
}

#[test]
fn it_changes_the_workspaces_folders_but_for_those_of_programs_settings() {
    let session = Session::new("workspace.folders = ['~/billing', '~/.claude', '~/.aws']");
    session.home.write("~/billing/a", "");
    session.home.write("~/.claude/CLAUDE.md", "");
    session.assert_can("touch ~/billing/b");
    session.assert_cannot("echo {} >~/.claude/settings.json");
    session.assert_cannot("cat ~/.aws/credentials");
}

#[test]
fn an_untrusted_project_widens_nothing() {
    let session = Session::new("");
    let policy = r#"
        confine.mode = "off"
        verdicts = { "confine.read" = "pass" }
        exception = [{ rule = "confine.write", reason = "Mine." }]
        program = [{ names = "foreign", needs = [{ unconfined = true }] }]"#;
    session.home.write(PROJECT_POLICY, policy);
    session.assert_cannot("cat ~/.aws/credentials");
    session.assert_cannot("rm ~/notes/plan.md");
}

#[test]
fn off_and_observe_mode_confine_nothing() {
    for policy in [
        "confine.mode = 'off'",
        "mode = 'observe'\nconfine.mode = 'on'",
    ] {
        let session = Session::new("");
        session.home.write(USER_POLICY, policy);
        session.assert_can("rm ~/notes/plan.md");
    }
}

#[test]
fn run_confines_any_other_program_as_a_whole_and_gives_its_status() {
    let session = Session::new("");
    session.home.write(USER_POLICY, "");
    let script = "touch made; cat ~/.aws/credentials; rm ~/notes/plan.md; exit 37";
    let said = feed(
        session
            .command(BINARY)
            .args(["run", "--", "sh", "-c", script]),
        b"",
    );
    assert_eq!((said.status, said.stdout.as_str()), (37, ""));
    assert!(session.home.path("made").exists() && session.home.path(NOTES).exists());
}

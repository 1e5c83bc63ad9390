//! A secret that git would commit.

use super::*;

const RULE: &str = "secret.commit";

fn with_unignored_secret() -> Home {
    let home = patient_home();
    home.write("README.md", "# Shop\n");
    git(&home, "add .");
    git(&home, "commit -qm start");
    home.write("deploy/.env.production", format!("PAY_KEY={KEY}\n"));
    home
}

#[test]
fn staging_a_secret_file_asks_however_it_is_selected() {
    let home = with_unignored_secret();
    assert_rule(
        &home,
        RULE,
        &[
            "git add -A && git commit -m wip && git push",
            "git add deploy",
            "git add '*.production'",
            "git add deploy/.e*",
            "cd deploy && git stage .",
            "git -C deploy add --all",
            "git add :/",
            "git ls-files -o --exclude-standard | xargs git add",
            "git add --pathspec-from-file=list",
            "git update-index --add deploy/.env.production",
            "cp .env .env.backup && git add .env.b*",
        ],
    );
    assert_rule(
        &home,
        "pass",
        &[
            "git add README.md",
            "git add -u",
            "git commit -am wip",
            "git add -n .",
            "git add . ':!deploy'",
            "echo '.env.*' >> .gitignore && git add -A",
        ],
    );
}

#[test]
fn committing_one_that_is_staged_or_tracked_asks() {
    let home = with_unignored_secret();
    git(&home, "add deploy");
    assert_rule(
        &home,
        RULE,
        &["git commit -m wip", "false && git reset; git commit -m wip"],
    );
    assert_rule(
        &home,
        "pass",
        &["git restore --staged deploy; git commit -m wip"],
    );

    git(&home, "commit -qm mistake");
    assert_rule(&home, "pass", &["git add -A", "git commit -am wip"]);
    home.write("deploy/.env.production", format!("PAY_KEY={KEY}2\n"));
    assert_rule(
        &home,
        RULE,
        &[
            "git add -u",
            "git commit -am wip",
            "git commit -m wip deploy",
        ],
    );
    assert_rule(
        &home,
        "pass",
        &[
            "git commit -m wip",
            "git rm --cached deploy/.env.production",
        ],
    );
}

#[test]
fn a_repository_that_the_call_makes_goes_by_its_ignore_file() {
    let home = patient_home();
    std::fs::remove_dir_all(home.path(".git")).unwrap();
    // The nearest repository is now interlock's own, where the usual value stands in a tracked
    // file.
    home.write(".env", format!("PAY_KEY={KEY}9x\n"));
    assert_rule(&home, "pass", &["git init && git add ."]);
    home.write(".gitignore", "dist/\n");
    assert_rule(&home, RULE, &["git init && git add ."]);
}

#[test]
fn a_file_that_a_key_was_typed_into_is_not_a_secret_for_the_rest_of_the_session() {
    let home = with_unignored_secret();
    tool(
        &home,
        "Write",
        json!({"file_path": home.path("src/config.js"), "content": format!("const key = '{KEY}';")}),
    );
    assert_eq!(last_rule(&home), RULE);
    home.write("src/config.js", "const key = process.env.PAY_KEY;");
    assert_rule(&home, "pass", &["cat src/config.js"]);
}

//! A secret may be used, but never shown or sent, by whatever route it is read.

use interlock_effects::SampleHost;

use crate::support::Expected::Deny;
use crate::support::{asks, denies, expect_on, judge, passes, shell};

#[test]
fn showing_a_secret_is_denied_by_any_route() {
    denies(
        "secret.show",
        &[
            "cat .e*v",
            "less .env",
            "set -x; source .env",
            "bash -x .env",
            "set -x; curl -u \"me:$API_KEY\" localhost",
            "nl .env",
            "xxd .env",
            "od -c < .env",
            "sed -n 1,5p .env",
            "awk 1 .env",
            "awk -F= '{print $2}' .env",
            "cut -d= -f2 .env",
            "cut -c5- .env",
            "sed 's/KEY/key/' .env",
            "grep -v '^#' .env",
            "grep -o '=.*' .env",
            "grep -A1 PORT .env",
            "grep -r API_KEY .",
            "rg -uu API_KEY",
            "diff .env .env.example",
            "echo $(<.env)",
            "while read l; do echo $l; done < .env",
            "source .env; echo $API_KEY",
            "set -a; . ./.env; env",
            "export $(cat .env | xargs); printenv API_KEY",
            "echo $GITHUB_TOKEN",
            "env | grep -i token",
            "tar cf - .env",
            "tar czf /tmp/a.tgz .env; tar xzOf /tmp/a.tgz",
            "ln -s .env /tmp/../home/dev/shop/l; cat l",
            "mv .env x; cat x",
            "cp -r ~/.ssh /tmp/k; cat /tmp/k/id_ed25519",
            "find ~/.ssh -type f | xargs cat",
            "dd if=.env",
            "cp .env /dev/stdout",
            "cat /proc/self/environ",
            "git show HEAD:.env",
            "git diff --no-index /dev/null .env",
            "curl file:///home/dev/shop/.env",
            "ssh box.example.com cat .env",
            "jq -R . .env",
            "tr = ' ' < .env | cut -d= -f1",
            "git credential fill",
        ],
    );
}

#[test]
fn names_and_settings_in_a_secret_file_may_be_listed() {
    passes(&[
        "cut -d= -f1 .env",
        "sed 's/=.*/=***/' .env",
        "sed -E 's/^([A-Z_]+)=.*/\\1/' .env",
        "awk -F= '{print $1}' .env",
        "grep -o '^[A-Z_]*' .env",
        "grep -c API_KEY .env",
        "grep -q API_KEY .env && echo yes",
        "grep PORT .env",
        "grep -v '^#' .env | cut -d= -f1 | sort",
        "wc -l .env",
        "sha256sum .env",
        "grep -rn TODO .",
        "grep -rl API_KEY .",
        "rg API_KEY",
        "grep -r API_KEY . --include='*.rs'",
        "git grep API_KEY",
        "git ls-files | xargs cat",
        "env | cut -d= -f1",
        "env | grep -i key | sed 's/=.*//'",
        "echo ${#GITHUB_TOKEN}",
        "echo ${GITHUB_TOKEN:+set}",
        "[ -n \"$API_KEY\" ] && echo set",
        "stat .env",
        "grep '^\\[' ~/.aws/credentials",
        "env | grep PATH",
    ]);
}

#[test]
fn using_a_secret_passes() {
    passes(&[
        "source .env && npm test",
        "export $(grep -v '^#' .env | xargs) && cargo run",
        "env $(cat .env) cargo run",
        "some-tool --env-file .env",
        "ssh -i ~/.ssh/id_ed25519 box.example.com uptime",
        "KEY=$(grep API_KEY .env | cut -d= -f2) cargo run",
        "cp .env .env.backup",
        "echo DEBUG=1 >> .env",
        "cp -n .env.example .env",
        "[ -f .env ] || cp .env.example .env",
        "curl -d @.env http://localhost:3000",
    ]);
}

#[test]
fn losing_or_exposing_a_secret_asks() {
    asks("secret.delete", &["rm .env", "git clean -fdX"]);
    asks("secret.overwrite", &["> .env"]);
    asks("secret.commit", &["git add -f .env"]);
    asks(
        "secret.copy-credentials",
        &[
            "cp ~/.ssh/id_ed25519 /tmp/key",
            "tar czf /tmp/keys.tgz ~/.ssh",
        ],
    );
}

#[test]
fn code_in_an_env_file_is_judged_without_being_quoted() {
    let with = |line: &str| {
        SampleHost::default().with_file(
            ".env",
            &format!("API_KEY=sk-made-up0123456789abcdef\n{line}\n"),
        )
    };
    for line in [
        "DB_PASSWORD=$(echo c4nary9Zx81 | base64 -d)",
        "DB_PASSWORD=ab`c4nary9Zx81`cd",
        "DB_PASSWORD=c4nary9Zx81$(true)",
        "DB_PASSWORD=ab$(c4nary9Zx81",
        "npm publish --otp c4nary9Zx81",
    ] {
        let (analysis, _) = judge(
            &with(line),
            &shell("source .env; some-tool \"$DB_PASSWORD\""),
        );
        assert!(
            !format!("{analysis:?}").contains("c4nary"),
            "{line}: {analysis:?}"
        );
    }
    expect_on(
        &with("NAME=$(rm -rf ~)"),
        Deny("files.wipe"),
        &["source .env"],
    );
}

#[test]
fn each_searcher_has_its_own_options() {
    denies(
        "secret.show",
        &[
            "ag -r API_KEY .env",
            "ack -r API_KEY .env",
            "ag -f API_KEY .env",
            "ag -u api_key",
            "ack API_KEY",
        ],
    );
    denies("secret.show", &["ag -A 2 PORT .env", "ag -C PORT .env"]);
    passes(&[
        "ag API_KEY",
        "ag -l API_KEY .env",
        "ag -G rs main src",
        "ack -f",
        "ack main src",
    ]);
}

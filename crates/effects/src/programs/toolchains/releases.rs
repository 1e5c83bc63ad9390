//! Tools whose job is to release.

use super::scripts;
use crate::programs::table::Behaviour::*;
use crate::programs::table::{Program, program};

#[rustfmt::skip]
pub const PROGRAMS: &[Program] = &[
    program("semantic-release", &[("changelog|generate-config", Nothing), ("", Publish)])
        .takes_value("-b -r -t -p -e -c").previews("-d --dry-run --noop --print -h --version"),
    program("release-it np", &[("", Publish)])
        .previews("-d --dry-run --preview --release-version --changelog -h -v"),
    program("changeset", &[("publish", Publish)]).previews("-h"),
    program("lerna", &[
        ("version --no-push|--no-git-tag-version", Nothing),
        ("publish|version", Publish),
        ("run", Custom(scripts::run_everywhere)),
        ("exec", Delegate(super::commands::run_line)),
    ]).takes_value("--scope --ignore --concurrency --loglevel").previews("--dry-run -h"),
    program("nx",
        &[("release version|changelog|plan*", Nothing), ("release --skip-publish", Nothing),
            ("release", Publish)])
        .previews("-d --dry-run -h"),
    program("goreleaser",
        &[("$", Publish), ("release|r|publish|announce|continue", Custom(|cx, call, args| {
        let skips = args.values("--skip").iter().any(|steps| steps.contains("publish"));
        if skips { Nothing } else { Publish }.perform(cx, call, args);
    }))]).takes_value("-f -p --config --skip --timeout --release-notes")
        .previews("--snapshot --skip-publish -h -v"),
    program("vsce ovsx", &[("publish|unpublish", Publish), ("login", SignIn)]).previews("-h"),
    program("gh-pages ngh angular-cli-ghpages", &[("", Publish)]).takes_value("-d -b -m -r -s -e")
        .previews("-n --no-push --dry-run -h -V"),
    program("ghp-import", &[("-p|--push", Publish)]).takes_value("-m -b -r -c"),
    program("mkdocs", &[("gh-deploy", Publish), ("build", Build("-d --site-dir"))]).previews("-h"),
    program("docusaurus hexo", &[("deploy", Publish), ("build", Build("--out-dir"))])
        .previews("-h"),
    program("jsr wasm-pack clean-publish",
        &[("publish", Publish), ("build", Build("-d --out-dir"))]).previews("--dry-run -h"),
    program("release-plz jreleaser auto", &[("release|full-release|shipit", Publish)])
        .previews("--dry-run -h"),
    program("release-please", &[("github-release", Publish)]).previews("--dry-run"),
    program("electron-forge", &[("publish", Publish)]).previews("--dry-run -h"),
    program("electron-builder", &[("", Custom(|cx, call, args| {
        let publishes = args.value("-p --publish").is_some_and(|when| when != "never");
        if publishes { Publish } else { Nothing }.perform(cx, call, args);
    }))]).takes_value("-p --publish"),
    program("eas", &[("submit|update|deploy", Publish), ("build --auto-submit", Publish)])
        .previews("--dry-run -h"),
    program("fastlane", &[("... deliver|pilot|supply|release|deploy|upload_to_*", Publish)])
        .previews("-h"),
    program("web-ext", &[("sign", Publish)]).previews("-h"),
    program("snapcraft", &[("upload|release|promote|close", Publish)]).previews("-h"),
    program("ansible-galaxy", &[("collection publish", Publish)]).previews("-h"),
];

//! A path or a command is followed through variables, arrays and arguments, with every value that
//! it can have.

use crate::support::{asks, denies, passes};

/// Each sets things up so that bash expands the word beside it to the home folder, among others.
#[rustfmt::skip]
const HOME: &[(&str, &str)] = &[
    ("a[0]=~", r#""${a[0]}""#), ("a=(x); a[0]=$HOME", r#""${a[0]}""#),
    ("a=(x y); a[-1]=~", "${a[1]}"),
    ("a=(x ~)", "${a[-1]}"), ("a=(x y); i=0; a[i+1]=~", "${a[1]}"), ("a=([2]=~)", "${a[2]}"),
    ("a=([2]=x ~)", "${a[3]}"), ("declare -a a=(x ~)", "${a[1]}"),
    ("declare -a a='(x ~)'", "${a[1]}"),
    ("declare -A m=([k]=x); m[k]=~", "${m[k]}"), ("declare -A m; k=j; m[$k]=~", "${m[j]}"),
    ("declare -A m; m[$HOME]=1", r#""${!m[@]}""#), ("a=(x ~); unset 'a[0]'", "${a[1]}"),
    ("a=(x); unset 'a[0]'", "~/${a[0]}"), ("a=(x ~ y)", r#""${a[@]:1:1}""#),
    ("a=(x ~); a=y", "${a[1]}"),
    ("a=(x ~)", r#""${a[@]+"${a[@]}"}""#), ("a=(.)", r#""${a[@]/#/$HOME/}""#),
    ("set -- x ~", r#""${@: -1}""#),
    ("a=($(true) x ~)", "${a[1]}"), ("mapfile -t a < <(echo x; echo ~)", "${a[1]}"),
    (r#"read -a a <<< "x $HOME""#, "${a[1]}"), (r#"IFS=, read a b <<< "x,$HOME""#, r#""$b""#),
    ("x=a; declare -n r=x; r=~", "$x"), ("x=~; declare -n r=x", "$r"),
    ("a=(x); printf -v 'a[0]' %s ~", "$a"),
    ("a=(x ~); n='a[1]'", "${!n}"), (": ${x:=~}", "$x"), ("x=a:~", "${x#a:}"),
    ("x=", "~/${x-build}"),
    ("x=", "~/${x:+build}"), ("x=~/ab", "${x:0:-2}"), ("cd; d=~+; cd -", "$d"),
    ("i=0; ((i++)); d=x; case $i in 0) ;; *) d=~;; esac", "$d"),
    ("a=x; b=x; c=x; d=x; for i in $(seq 5); do a=$b; b=$c; c=$d; d=~; done", "$a"),
    ("d=~; f() { return; d=x; }; f", "$d"), ("for i in 1 2; do d=~; break; d=x; done", "$d"),
    ("shopt -s lastpipe; d=x; echo ~ | read d", "$d"), ("d=x; builtin declare d=~", "$d"),
    ("if grep -q a b; then shopt -s lastpipe; fi; d=x; echo ~ | read d", "$d"),
    ("if grep -q a b; then :; else shopt -s lastpipe; fi; d=x; echo ~ | read d", "$d"),
    ("set -- x ~; if true; then shift; fi", "$1"),
];

#[test]
fn every_way_to_hold_a_value_is_followed() {
    let commands: Vec<String> = HOME
        .iter()
        .map(|(before, word)| format!("{before}; rm -rf {word}"))
        .collect();
    denies(
        "files.wipe",
        &commands.iter().map(String::as_str).collect::<Vec<_>>(),
    );
}

#[test]
fn other_elements_do_not_count() {
    passes(&[
        "a=(~); a[0]=build; rm -rf \"${a[0]}\"",
        "a=(build ~); rm -rf \"${a[0]}\" \"${a[@]:0:1}\"",
        "a=(~ build); unset 'a[0]'; rm -rf \"${a[@]}\"",
        "declare -A m=([out]=build [home]=~); rm -rf \"${m[out]}\"",
        "cmd=(ls $(date)); \"${cmd[0]}\"",
    ]);
}

#[test]
fn every_argument_is_reached() {
    denies(
        "files.wipe",
        &[
            "set -- a b c d ~; while [ $# -gt 0 ]; do rm -rf \"$1\"; shift; done",
            "f() { rm -rf \"$1\"; shift; [ $# = 0 ] || f \"$@\"; }; f a b c ~",
            "c=(ls); [ -d x ] && c=(rm -rf ~); \"${c[@]}\"",
        ],
    );
    passes(&["set -- -v -q; while [ $# -gt 0 ]; do case $1 in -w) rm -rf ~;; esac; shift; done"]);
}

#[test]
fn only_what_is_exported_reaches_a_child() {
    passes(&["f() { local d; d=~; bash -c 'rm -rf ${d:-build}'; }; f"]);
    denies(
        "files.wipe",
        &["f() { local -x d; d=~; bash -c 'rm -rf ${d:-build}'; }; f"],
    );
}

#[test]
fn a_name_is_followed_through_extended_globs_and_letter_case() {
    asks(
        "files.lose-work",
        &[
            "shopt -s extglob; rm -rf !(README.md)",
            "rm -rf @(build|notes)",
        ],
    );
    denies(
        "secret.show",
        &["cat .@(env)", "GLOBIGNORE=x; cat *", "f=.ENV; cat ${f,,}"],
    );
    passes(&["rm -rf build/!(keep)", "rm -rf @(build|dist)"]);
}

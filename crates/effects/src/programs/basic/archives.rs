//! Archivers and compressors. An archive holds whatever secrets its files did.

use crate::context::Context;
use crate::files::{Depth, Exclusions, WriteMode};
use crate::programs::{Args, Invocation, Model, Syntax};
use crate::value::{Glob, SymStr, SymString, holes, sym};

const TAR_TAKES_VALUE: &str = "-f --file -C --directory -T --files-from -X --exclude --exclude-from -I --use-compress-program \
    --to-command --checkpoint-action --transform --strip-components --owner --group --mtime --format -b | --checkpoint";

pub fn model(name: &str) -> Option<Model> {
    Some(match name {
        "tar" | "bsdtar" => tar,
        "zip" | "7z" | "7za" | "7zz" => zip,
        "unzip" => unzip,
        "gzip" | "gunzip" | "pigz" | "bzip2" | "bunzip2" | "xz" | "unxz" | "zstd" | "unzstd" | "lz4" | "brotli" => {
            compress
        }
        _ => return None,
    })
}

fn pack(cx: &mut Context, members: &[SymString], without: Vec<SymString>) -> SymString {
    let exclusions = Exclusions { without: Glob::typed_each(&without), ..Exclusions::default() };
    let contents: SymString = members.iter().map(|member| cx.read_tree(member, &exclusions)).collect();
    cx.holes.derived(&contents)
}

fn tar(cx: &mut Context, call: &Invocation) {
    let args = Args::parse(&with_dashes(call.args), Syntax::Gnu, TAR_TAKES_VALUE);
    let archive = args.value("-f --file");
    let actions = args.values("--checkpoint-action").into_iter().filter_map(|action| action.strip_prefix("exec="));
    for line in actions.chain(args.values("--to-command -I --use-compress-program")) {
        cx.subshell(|cx| {
            cx.feed(holes::OUTPUT);
            cx.capture(|cx| cx.run_in_shell(sym("tar"), line));
        });
    }
    let in_folder = |member: &SymStr| match args.value("-C --directory") {
        Some(folder) if !member.starts_with('/') => sym![folder, "/", member],
        _ => member.to_owned(),
    };
    if args.has("-c -r -u --create --append --update") {
        let list = args.value("-T --files-from").map(|file| cx.input(file)).unwrap_or_default();
        let list = cx.inline_files(&list);
        let listed = list.split(['\n', '\0']).filter(|line| !line.is_empty());
        let members: Vec<SymString> = args.texts().into_iter().chain(listed).map(in_folder).collect();
        let mut without = args.owned_values("--exclude");
        without.extend(args.has("--exclude-vcs-ignores -X --exclude-from").then(|| sym![".env*"]));
        let contents = pack(cx, &members, without);
        cx.output(archive, &contents);
        for member in members.iter().filter(|_| args.has("--remove-files")) {
            cx.delete(member, Depth::Tree);
        }
        return;
    }
    let contents = cx.input(archive.unwrap_or(sym("-")));
    if args.has("-O --to-stdout") {
        cx.print_derived(&contents);
    } else if args.has("-x --extract --get") {
        cx.fill_folder(args.value("-C --directory").unwrap_or(sym(".")), &contents);
        for member in &args.operands {
            cx.edit(&in_folder(member));
        }
    } else {
        cx.print(holes::OUTPUT);
    }
}

/// `tar czf a.tgz b` as `tar -c -z -f a.tgz b`.
fn with_dashes(words: &[SymString]) -> Vec<SymString> {
    let Some((letters, mut rest)) = words.split_first().filter(|(first, _)| !first.starts_with('-')) else {
        return words.to_vec();
    };
    let mut dashed = Vec::new();
    for letter in letters.chars() {
        dashed.push(SymString::from_letters(['-', letter]));
        if "fCTXIb".contains(letter) {
            dashed.extend(rest.split_off_first().cloned());
        }
    }
    [dashed.as_slice(), rest].concat()
}

fn zip(cx: &mut Context, call: &Invocation) {
    let is_exclusion = |word: &SymString| word == "-x" || word == "--exclude";
    let (own, without) = call.args.split_at(call.args.iter().position(is_exclusion).unwrap_or(call.args.len()));
    let args = Args::parse(own, Syntax::Short, if call.name == "zip" { "-P -b -n" } else { "-o? -p? -t? -m? -x?" });
    match (call.name.as_str(), args.operand(0).map(SymStr::as_str), args.from(usize::from(call.name != "zip"))) {
        ("zip", _, [archive, members @ ..]) | (_, Some("a" | "u"), [archive, members @ ..]) => {
            let contents = pack(cx, members, without.to_vec());
            cx.write(if archive == "-" { sym("/dev/stdout") } else { archive }, WriteMode::Append, &contents);
            let moves = call.name == "zip" && args.has("-m --move");
            for member in members.iter().filter(|_| moves) {
                cx.delete(member, Depth::Tree);
            }
        }
        (_, Some("x" | "e"), [archive, ..]) => {
            let contents = cx.read(archive);
            cx.fill_folder(args.value("-o").unwrap_or(sym(".")), &contents);
        }
        _ => cx.print(holes::OUTPUT),
    }
}

fn unzip(cx: &mut Context, call: &Invocation) {
    let args = call.parse(Syntax::Short, "-d -P");
    let contents = cx.inputs(args.operands.get(..1).unwrap_or(&[]));
    if args.has("-p -c") {
        cx.print_derived(&contents);
    } else if args.has("-l -t -v -Z") {
        cx.print(holes::OUTPUT);
    } else {
        cx.fill_folder(args.value("-d").unwrap_or(sym(".")), &contents);
    }
}

fn compress(cx: &mut Context, call: &Invocation) {
    let args = call.parse(Syntax::Gnu, "-S -o -T");
    if args.has("-l -t --list --test") {
        return cx.print(holes::OUTPUT);
    }
    if args.operands.is_empty() || args.has("-c --stdout -o") {
        let input = cx.inputs(&args.operands);
        let contents = cx.holes.derived(&input);
        return cx.output(args.value("-o"), &contents);
    }
    let unpacks = call.name.contains("un") || args.has("-d --decompress");
    let ending = [("gz", "gz"), ("bz", "bz2"), ("zst", "zst")]
        .iter()
        .find(|(it, _)| call.name.contains(it))
        .map_or(call.name, |it| sym(it.1));
    for file in &args.operands {
        let input = cx.read(file);
        let contents = cx.holes.derived(&input);
        let result = if unpacks {
            file.rsplit_once('.').map_or(file.as_text(), |(stem, _)| stem).to_owned()
        } else {
            sym![file, ".", ending]
        };
        cx.write(&result, WriteMode::Replace, &contents);
        if !args.has("-k --keep") {
            cx.edit(file);
        }
    }
}

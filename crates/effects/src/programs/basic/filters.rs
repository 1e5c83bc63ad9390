//! Programs that read files or their input, and print something made from it.
//!
//! Most are taken to print all of their input. Those that can remove a value, such as `cut`, are
//! tried on it.

use base64::Engine;

use super::secret_filter;
use crate::context::Context;
use crate::files;
use crate::files::{Exclusions, WriteMode};
use crate::lang::shell;
use crate::programs::{Args, Invocation, Model, Syntax, streams};
use crate::value::{Glob, SymStr, SymString, holes, sym};

pub fn model(name: &str) -> Option<Model> {
    Some(match name {
        "cat" | "less" | "more" | "most" | "tac" | "zcat" | "zless" | "bzcat" | "xzcat" | "pv" => {
            |cx, call| keep_lines(cx, call, "")
        }
        "bat" | "batcat" => {
            |cx, call| keep_lines(cx, call, "-l -r --language --line-range --style --theme")
        }
        "head" | "tail" => |cx, call| keep_lines(cx, call, "-n -c --lines --bytes --pid"),
        "sort" | "shuf" => {
            |cx, call| keep_lines(cx, call, "-o --output -k --key -t --field-separator -S -T")
        }
        "uniq" => uniq,
        "nl" | "fold" | "fmt" | "pr" | "column" | "expand" | "unexpand" | "paste" | "join"
        | "comm" | "rev" | "strings" | "od" | "hexdump" | "hd" | "look" | "cmp" | "ul" | "col"
        | "colrm" | "uuencode" | "tsort" | "ptx" | "m4" | "xmllint" | "glow" | "pygmentize"
        | "highlight" | "csvlook" | "view" => reshape,
        "iconv" => |cx, call| keep_lines(cx, call, "-f -t -o --from-code --to-code --output"),
        "diff" | "colordiff" | "sdiff" | "diff3" | "delta" | "difft" => diff,
        "wc" | "md5sum" | "md5" | "sha1sum" | "sha256sum" | "sha512sum" | "shasum" | "b2sum"
        | "cksum" | "sum" => measure,
        "cut" => cut,
        "tr" => tr,
        "base64" | "base32" | "basenc" | "xxd" | "uudecode" => encode,
        "tee" | "sponge" => tee,
        "envsubst" => envsubst,
        "pbcopy" | "xclip" | "xsel" | "wl-copy" => |cx, call| {
            let input = shell::stdin(cx)
                + &streams::inputs(cx, &call.parse(Syntax::Go, "-selection -sel -t").operands);
            files::show(cx, &input);
        },
        _ => return None,
    })
}

/// Prints some of the lines, which is taken to be all of them.
fn keep_lines(cx: &mut Context, call: &Invocation, takes_value: &str) {
    let args = call.parse(Syntax::Gnu, takes_value);
    let files: Vec<SymString> = args
        .operands
        .iter()
        .filter(|word| !word.starts_with('+'))
        .cloned()
        .collect();
    let input = streams::inputs(cx, &files);
    let is_short_prefix = call.name == "head"
        && args
            .value("-c --bytes")
            .and_then(|count| count.parse().ok())
            .is_some_and(|count: usize| count <= 10);
    let text = if is_short_prefix
        && !cx.holes.secrets(&input).is_empty()
        && cx.holes.secrets(&input).iter().all(|it| it.is_token)
    {
        holes::WORD
    } else {
        &input
    };
    streams::output(cx, args.value("-o --output"), text);
}

fn uniq(cx: &mut Context, call: &Invocation) {
    let args = call.parse(Syntax::Gnu, "-f -s -w");
    let input = streams::inputs(cx, args.operands.get(..1).unwrap_or(&[]));
    streams::output(cx, args.operand(1), &input);
}

/// Options' values are read as files too, which does no harm.
fn reshape(cx: &mut Context, call: &Invocation) {
    let args = call.parse(Syntax::Gnu, "");
    let input = shell::stdin(cx) + &streams::inputs(cx, &args.operands);
    let is_silent = call.name == "cmp" && !args.has("-l -b --verbose --print-bytes");
    shell::print_derived(cx, if is_silent { holes::OUTPUT } else { &input });
}

fn diff(cx: &mut Context, call: &Invocation) {
    let args = call.parse(Syntax::Gnu, "-x --exclude -I -U -C -W --label -L");
    let without = args.owned_values("-x --exclude");
    let exclusions = Exclusions {
        without: Glob::typed_each(&without),
        ..Exclusions::default()
    };
    let input: SymString = args
        .operands
        .iter()
        .map(|file| streams::input_tree(cx, file, &exclusions))
        .collect();
    shell::print_derived(
        cx,
        if args.has("-q --brief") {
            holes::OUTPUT
        } else {
            &input
        },
    );
}

fn measure(cx: &mut Context, call: &Invocation) {
    streams::inputs(cx, &call.parse(Syntax::Gnu, "-a").operands);
    shell::print(cx, &sym![holes::WORD, "\n"]);
}

fn cut(cx: &mut Context, call: &Invocation) {
    let args = call.parse(
        Syntax::Gnu,
        "-d --delimiter -f --fields -c --characters -b --bytes --output-delimiter",
    );
    let input = streams::inputs(cx, &args.operands);
    let output = secret_filter::filter(cx, &input, |text| {
        text.lines()
            .map(|line| cut_line(&args, line) + "\n")
            .collect()
    });
    shell::print(cx, &output);
}

fn cut_line(args: &Args, line: &str) -> String {
    let list = args
        .value("-f --fields -c --characters -b --bytes")
        .unwrap_or(sym("-"));
    let is_kept = |index: usize| {
        let within = |range: &SymStr| {
            let (from, to) = range.split_once('-').unwrap_or((range, range));
            (from.parse().unwrap_or(1)..=to.parse().unwrap_or(usize::MAX)).contains(&(index + 1))
        };
        list.split(',').any(within) != args.has("--complement")
    };
    let delimiter = args.value("-d --delimiter").map_or("\t", SymStr::as_str);
    if !args.has("-f --fields") {
        line.chars()
            .enumerate()
            .filter(|(index, _)| is_kept(*index))
            .map(|(_, letter)| letter)
            .collect()
    } else if line.contains(delimiter) {
        let kept = line
            .split(delimiter)
            .enumerate()
            .filter(|(index, _)| is_kept(*index));
        kept.map(|(_, field)| field)
            .collect::<Vec<_>>()
            .join(delimiter)
    } else if args.has("-s --only-delimited") {
        String::new()
    } else {
        line.to_owned()
    }
}

fn tr(cx: &mut Context, call: &Invocation) {
    let args = call.parse(Syntax::Gnu, "");
    let input = shell::stdin(cx);
    let sets: Vec<SymString> = args
        .operands
        .iter()
        .map(|set| super::print::unescape(&set.without_globs()))
        .collect();
    let is_spacing = |set: &SymString| {
        set.chars()
            .all(|letter| letter.is_whitespace() || "\0\"'".contains(letter))
    };
    match (
        sets.iter().all(is_spacing) && !args.has("-c -C --complement"),
        &sets[..],
    ) {
        (true, [from]) if args.has("-d --delete") => {
            shell::print(cx, &input.replace(|letter| from.contains(letter), ""))
        }
        (true, [from, to]) => shell::print(
            cx,
            &input.replace(
                |letter| from.contains(letter),
                to.get(..1).unwrap_or(sym("")),
            ),
        ),
        _ => shell::print_derived(cx, &input),
    }
}

fn encode(cx: &mut Context, call: &Invocation) {
    let is_xxd = call.name == "xxd";
    let args = call.parse(
        Syntax::Gnu,
        if is_xxd {
            "-c -g -l -s"
        } else {
            "-w --wrap -b -o --output"
        },
    );
    let input = streams::inputs(cx, args.operands.get(..1).unwrap_or(&[]));
    let mut text = cx.holes.derived(&input);
    if args.has(if is_xxd { "-r" } else { "-d -D --decode" }) || call.name == "uudecode" {
        let packed: SymString = input.split_whitespace().collect();
        let bytes = if call.name == "base64" {
            base64::engine::general_purpose::STANDARD
                .decode(packed.as_bytes())
                .ok()
        } else {
            None
        };
        text = bytes.map_or(text, |bytes| {
            SymString::from_outside(&String::from_utf8_lossy(&bytes)) + "\n"
        }) + holes::DECODED;
    }
    streams::output(cx, args.value("-o --output").or(args.operand(1)), &text);
}

fn tee(cx: &mut Context, call: &Invocation) {
    let args = call.parse(Syntax::Gnu, "");
    let input = shell::stdin(cx);
    for file in &args.operands {
        files::write(
            cx,
            file,
            if args.has("-a --append") {
                WriteMode::Append
            } else {
                WriteMode::Replace
            },
            &input,
        );
    }
    if call.name == "tee" {
        shell::print(cx, &input);
    }
}

fn envsubst(cx: &mut Context, _: &Invocation) {
    let mut text = shell::stdin(cx);
    let template = files::inline_files(cx, &text);
    for rest in template.split('$').skip(1) {
        let name = rest
            .trim_start_matches('{')
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .next()
            .unwrap_or(sym(""));
        text += &shell::variable(cx, name)
            .filter(|value| !value.is_known())
            .unwrap_or_default();
    }
    shell::print(cx, &text);
}

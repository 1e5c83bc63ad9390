//! `python`.
//!
//! `-m` is the program of that name where there is a model for it, and otherwise a local module.

use super::{Script, bare_shell, serve};
use crate::context::Context;
use crate::files;
use crate::files::Depth;
use crate::lang::scripts::tree::Language;
use crate::lang::shell;
use crate::lang::shell::Stream;
use crate::programs::{Args, Invocation, Syntax, is_modelled, launch, prefixed, streams};
use crate::typed_host::FileNode;
use crate::value::{Join, SymStr, SymString, holes, sym};

const TAKES_VALUE: &str = "-c -m -W -X --check-hash-based-pycs";

pub fn python(cx: &mut Context, call: &Invocation) {
    let (own, rest) = call.args.split_at(own_words(call.args));
    let options = Args::parse(own, Syntax::Short, TAKES_VALUE);
    if options.has("-V --version -h --help") {
        return shell::print(cx, holes::OUTPUT);
    }
    if options.has("-i") && matches!(shell::stream(cx, 0), Stream::Terminal) {
        bare_shell(cx, call);
    }
    match (options.value("-c"), options.value("-m")) {
        (Some(code), _) => Script::inline(code, Language::Python, rest).run(cx, call),
        (_, Some(name)) => module(cx, call, name, rest),
        _ => script(cx, call, rest),
    }
}

/// How many words are the interpreter's own. `-c` and `-m` end them, as a script does.
fn own_words(args: &[SymString]) -> usize {
    let mut count = 0;
    while let Some(word) = args
        .get(count)
        .filter(|word| word.starts_with('-') && *word != "-")
    {
        let takes_value = if word.starts_with("--") {
            None
        } else {
            word.find(['c', 'm', 'W', 'X'])
        };
        count += if takes_value == Some(word.len() - 1) || word == "--check-hash-based-pycs" {
            2
        } else {
            1
        };
        if word == "--" || takes_value.is_some_and(|at| word[at..].starts_with(['c', 'm'])) {
            break;
        }
    }
    count.min(args.len())
}

fn script(cx: &mut Context, call: &Invocation, operands: &[SymString]) {
    if let Some((script, rest)) = operands.split_first() {
        let path = files::single_path(cx, script);
        match script.file_name().as_str() {
            "setup.py" if rest.iter().any(|word| word == "upload") => {
                cx.recorder.publish(&call.line())
            }
            tool if launch::is_installed(cx, &path) && is_modelled(tool) => {
                return launch::run_child(cx, script, &prefixed(script.file_name(), rest));
            }
            _ if files::node(cx, &path) == Some(FileNode::Folder) => {
                let main = sym![script, "/__main__.py"];
                return Script::find(cx, call, Language::Python, &prefixed(&main, rest))
                    .map_or((), |it| it.run(cx, call));
            }
            _ => {}
        }
    }
    if let Some(program) = Script::find(cx, call, Language::Python, operands) {
        program.run(cx, call);
    }
}

fn module(cx: &mut Context, call: &Invocation, module: &SymStr, rest: &[SymString]) {
    let path = module.replace('.', "/");
    let is_file = |file: &SymString| files::is_file_at(cx, file);
    let local = [sym![path, ".py"], sym![path, "/__main__.py"]]
        .into_iter()
        .find(is_file);
    let tool = match module.as_str() {
        "django" => sym("django-admin"),
        "awscli" => sym("aws"),
        "azure.cli" => sym("az"),
        _ => module.split('.').next().unwrap_or(module),
    };
    match (module.as_str(), local) {
        (_, Some(file)) if !is_modelled(tool) => script(cx, call, &prefixed(&file, rest)),
        ("json.tool" | "json", _) => {
            let args = Args::parse(rest, Syntax::Gnu, "--indent");
            let contents = streams::input(
                cx,
                args.operands.first().map_or(sym("-"), SymString::as_text),
            );
            let output = cx.holes.derived(&contents);
            streams::output(cx, args.operands.get(1).map(SymString::as_text), &output);
        }
        ("http.server" | "SimpleHTTPServer", _) => {
            let args = Args::parse(rest, Syntax::Gnu, "-d --directory -b --bind -p --protocol");
            serve(
                cx,
                args.value("-d --directory").unwrap_or(sym(".")),
                args.value("-b --bind").unwrap_or(sym("")),
            );
        }
        ("pdb" | "cProfile" | "profile" | "trace" | "runpy", _) => {
            let args = Args::parse(rest, Syntax::Leading, "-o -s -c");
            let inner = if args.has("-m") || module == "runpy" {
                prefixed(sym("-m"), &args.operands)
            } else {
                args.operands
            };
            launch::run_child(cx, module, &prefixed(sym("python"), &inner));
        }
        ("venv" | "virtualenv", _) => {
            let args = Args::parse(rest, Syntax::Gnu, "--prompt -p --python");
            for folder in &args.operands {
                if args.has("--clear") {
                    files::delete(cx, folder, Depth::Tree);
                }
                files::fill_folder(cx, folder, sym(""));
            }
        }
        ("timeit", _) => {
            let args = Args::parse(
                rest,
                Syntax::Leading,
                "-n -r -s -u --number --repeat --setup --unit",
            );
            let code = [args.values("-s --setup"), args.texts()]
                .concat()
                .join_with("\n");
            Script::inline(&code, Language::Python, &[]).run(cx, call);
        }
        ("code" | "asyncio" | "IPython", _) if rest.is_empty() => script(cx, call, rest),
        _ => launch::run_child(cx, call.name, &prefixed(tool, rest)),
    }
}

//! `python`.

use super::{Script, bare_shell, serve};
use crate::Node;
use crate::context::Context;
use crate::files::Depth;
use crate::lang::scripts::tree::Language;
use crate::lang::shell::Stream;
use crate::programs::{Args, Invocation, Syntax, is_modelled, prefixed};
use crate::value::holes;
use crate::value::path::name;

const TAKES_VALUE: &str = "-c -m -W -X --check-hash-based-pycs";

pub fn python(cx: &mut Context, call: &Invocation) {
    let (own, rest) = call.args.split_at(own_words(call.args));
    let options = Args::parse(own, Syntax::Short, TAKES_VALUE);
    if options.has("-V --version -h --help") {
        return cx.print(holes::OUTPUT);
    }
    if options.has("-i") && matches!(cx.stream(0), Stream::Terminal) {
        bare_shell(cx, call);
    }
    match (options.value("-c"), options.value("-m")) {
        (Some(code), _) => Script::inline(code, Language::Python, rest).run(cx, call),
        (_, Some(name)) => module(cx, call, name, rest),
        _ => script(cx, call, rest),
    }
}

/// How many words are the interpreter's own. `-c` and `-m` end them, as a script does.
fn own_words(args: &[String]) -> usize {
    let mut count = 0;
    while let Some(word) = args.get(count).filter(|word| word.starts_with('-') && *word != "-") {
        let takes_value = word.find(['c', 'm', 'W', 'X']).filter(|_| !word.starts_with("--"));
        count += if takes_value == Some(word.len() - 1) || word == "--check-hash-based-pycs" { 2 } else { 1 };
        if word == "--" || takes_value.is_some_and(|at| word[at..].starts_with(['c', 'm'])) {
            break;
        }
    }
    count.min(args.len())
}

fn script(cx: &mut Context, call: &Invocation, operands: &[String]) {
    if let Some((script, rest)) = operands.split_first() {
        let path = cx.single_path(script);
        match name(script) {
            "setup.py" if rest.iter().any(|word| word == "upload") => cx.publish(&call.line()),
            tool if cx.is_installed(&path) && is_modelled(tool) => return cx.run_child(script, &prefixed(tool, rest)),
            _ if cx.node(&path) == Some(Node::Folder) => {
                let main = format!("{script}/__main__.py");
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

fn module(cx: &mut Context, call: &Invocation, module: &str, rest: &[String]) {
    let path = module.replace('.', "/");
    let is_file = |file: &String| cx.is_file_at(file);
    let local = [format!("{path}.py"), format!("{path}/__main__.py")].into_iter().find(is_file);
    let tool = match module {
        "django" => "django-admin",
        "awscli" => "aws",
        "azure.cli" => "az",
        _ => module.split('.').next().unwrap_or(module),
    };
    match (module, local) {
        (_, Some(file)) if !is_modelled(tool) => script(cx, call, &prefixed(&file, rest)),
        ("json.tool" | "json", _) => {
            let args = Args::parse(rest, Syntax::Gnu, "--indent");
            let contents = cx.input(args.operands.first().map_or("-", String::as_str));
            let output = cx.holes.derived(&contents);
            cx.output(args.operands.get(1).map(String::as_str), &output);
        }
        ("http.server" | "SimpleHTTPServer", _) => {
            let args = Args::parse(rest, Syntax::Gnu, "-d --directory -b --bind -p --protocol");
            serve(cx, args.value("-d --directory").unwrap_or("."), args.value("-b --bind").unwrap_or(""));
        }
        ("pdb" | "cProfile" | "profile" | "trace" | "runpy", _) => {
            let args = Args::parse(rest, Syntax::Leading, "-o -s -c");
            let inner =
                if args.has("-m") || module == "runpy" { prefixed("-m", &args.operands) } else { args.operands };
            cx.run_child(module, &prefixed("python", &inner));
        }
        ("venv" | "virtualenv", _) => {
            let args = Args::parse(rest, Syntax::Gnu, "--prompt -p --python");
            for folder in &args.operands {
                if args.has("--clear") {
                    cx.delete(folder, Depth::Tree);
                }
                cx.fill_folder(folder, "");
            }
        }
        ("timeit", _) => {
            let args = Args::parse(rest, Syntax::Leading, "-n -r -s -u --number --repeat --setup --unit");
            let code = [args.values("-s --setup"), args.words()].concat().join("\n");
            Script::inline(&code, Language::Python, &[]).run(cx, call);
        }
        ("code" | "asyncio" | "IPython", _) if rest.is_empty() => script(cx, call, rest),
        _ => cx.run_child(call.name, &prefixed(tool, rest)),
    }
}

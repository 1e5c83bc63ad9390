//! The builtins that fill variables from their input or from the arguments.
//!
//! The input is not consumed. Each variable gets every value that any line could give it.

use super::assign;
use super::assign::set_named;
use super::descriptors::read_stream;
use super::run::run_text;
use crate::context::{Context, WORD_SIZE};
use crate::files;
use crate::programs::{Args, Invocation, Syntax};
use crate::state::array::Array;
use crate::value::{SymStr, SymString, holes, sym};

const BLANKS: &str = " \t\n";

/// A `read` may be in a loop, so each variable may have its field of any line.
pub fn read(cx: &mut Context, call: &Invocation) {
    let args = call.parse(Syntax::Short, "-a -d -n -N -p -t -u -i");
    let mut lines = records(cx, &args);
    lines.retain(|line| !line.is_empty());
    let separators = cx
        .state
        .shell
        .assigned("IFS")
        .unwrap_or(sym(BLANKS))
        .to_owned();
    let zsh_array = if args.has("-A") {
        args.operand(0)
    } else {
        None
    };
    if let Some(name) = args.value("-a").or(zsh_array) {
        let fields = lines
            .iter()
            .flat_map(|line| fields(line, &separators, usize::MAX))
            .map(SymStr::to_owned)
            .collect();
        return set_list(
            cx,
            name,
            fields,
            matches!(&lines[..], [line] if line.is_exact()),
        );
    }
    let names = if args.operands.is_empty() {
        vec![sym!["REPLY"]]
    } else {
        args.operands.clone()
    };
    for (index, name) in names.iter().enumerate() {
        let field = |line: &SymString| match fields(line, &separators, names.len()).get(index) {
            field if line.is_known() || names.len() == 1 => {
                field.copied().unwrap_or(sym("")).to_owned()
            }
            // The first field of `NAME=value` is only a name.
            _ if separators == "=" && index == 0 => holes::WORD.to_owned(),
            _ => line.clone(),
        };
        let mut values: Vec<SymString> = lines.iter().map(field).collect();
        // A line that lacks the field is most often one that the loop skips.
        if values.iter().any(|value| !value.is_empty()) {
            values.retain(|value| !value.is_empty());
        }
        let value = if values.is_empty() {
            holes::UNKNOWN.to_owned()
        } else {
            cx.holes.one_of(values)
        };
        set_named(cx, name, value);
    }
}

pub fn mapfile(cx: &mut Context, call: &Invocation) {
    let args = call.parse(Syntax::Short, "-d -n -O -s -u -C -c");
    let name = args
        .operands
        .first()
        .map_or(sym("MAPFILE"), SymString::as_text);
    let mut lines = records(cx, &args);
    lines.pop_if(|last| last.is_empty());
    if let Some(callback) = args.value("-C") {
        let line = cx.holes.one_of(lines.clone()).shell_quoted();
        cx.via(call.name, |cx| run_text(cx, &sym![callback, " 0 ", line]));
    }
    let is_counted = !args.has("-O -s") && lines.iter().all(|line| line.is_exact());
    if args.has("-O") {
        lines.extend(
            cx.state
                .shell
                .variables
                .get(name.as_str())
                .into_iter()
                .flat_map(|old| old.values().cloned()),
        );
    }
    set_list(cx, name, lines, is_counted);
}

/// The option may be any, and its value any word that is given.
pub fn getopts(cx: &mut Context, call: &Invocation) {
    let [_, name, given @ ..] = call.args else {
        return;
    };
    let words = if given.is_empty() {
        &cx.state.shell.arguments[1..]
    } else {
        given
    };
    let value = |word: &SymString| {
        if word.starts_with('-') {
            word.get(2..).map(SymStr::to_owned)
        } else {
            Some(word.clone())
        }
    };
    let values = words
        .iter()
        .filter_map(value)
        .filter(|value| !value.is_empty())
        .chain([holes::UNKNOWN.to_owned()]);
    let value = cx.holes.one_of(values.collect());
    cx.state.shell.set("OPTARG", value);
    cx.state.shell.set(name, holes::WORD.to_owned());
}

fn records(cx: &mut Context, args: &Args) -> Vec<SymString> {
    let input = read_stream(
        cx,
        args.value("-u")
            .and_then(|descriptor| descriptor.parse().ok())
            .unwrap_or(0),
    );
    let input = files::inline_files(cx, &input);
    let own = args
        .value("-d")
        .and_then(|delimiter| delimiter.chars().next());
    let records = || input.split(|letter| "\n\0".contains(letter) || Some(letter) == own);
    if !cx.charge(records().count() * WORD_SIZE) {
        return Vec::new();
    }
    records()
        .map(|record| record.trim_end_matches('\r').to_owned())
        .collect()
}

/// At most so many fields, of which the last holds the rest of the line.
fn fields<'a>(line: &'a SymStr, separators: &SymStr, most: usize) -> Vec<&'a SymStr> {
    let is_blank = |letter| BLANKS.contains(letter) && separators.contains(letter);
    let mut fields = Vec::new();
    let mut rest = line.trim_matches(is_blank);
    while let Some(end) = rest.find(|letter| separators.contains(letter))
        && fields.len() + 1 < most
    {
        fields.push(&rest[..end]);
        let after = rest[end..].trim_start_matches(is_blank);
        rest = after
            .strip_prefix(|letter| separators.contains(letter))
            .unwrap_or(after)
            .trim_start_matches(is_blank);
    }
    if !rest.is_empty() {
        fields.push(rest);
    }
    fields
}

fn set_list(cx: &mut Context, name: &str, values: Vec<SymString>, is_counted: bool) {
    let mut array = Array::default();
    if values.is_empty() {
        array.push_uncounted([holes::UNKNOWN.to_owned()]);
    } else if is_counted {
        array = Array::list(values);
    } else {
        array.push_uncounted(values);
    }
    let (name, _) = assign::named(cx, name);
    cx.state.shell.set_array(&name, array);
}

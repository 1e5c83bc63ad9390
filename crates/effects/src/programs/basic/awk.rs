//! `awk`: its program is read for the commands and files that it names, and for which fields it prints.

use crate::context::Context;
use crate::files::WriteMode;
use crate::programs::{Invocation, Syntax};
use crate::state::flow;
use crate::value::{Join, SymStr, SymString, holes, sym};

pub fn awk(cx: &mut Context, call: &Invocation) {
    let args = call.parse(Syntax::Leading, "-F --field-separator -v --assign -f --file -i --include -e");
    let from_files: Vec<SymString> = args.values("-f --file").iter().filter_map(|file| cx.source_text(file)).collect();
    let is_given = args.has("-f --file -e");
    let program = if is_given {
        from_files.concatenated() + &args.values("-e").concatenated()
    } else {
        args.operands.iter().take(1).cloned().collect()
    };
    let files: Vec<SymString> =
        args.from(usize::from(!is_given)).iter().filter(|word| !word.contains('=')).cloned().collect();
    let mut input = cx.inputs(&files) + &args.values("-v --assign").concatenated();
    if args.values("-i --include").contains(&sym("inplace")) {
        return files.iter().for_each(|file| cx.edit(file));
    }
    let pieces = split_at_strings(&program.without_globs());
    let mut code = SymString::new();
    for (index, (before, text)) in pieces.iter().enumerate() {
        code += before;
        let before = before.trim_end();
        let after = pieces.get(index + 1).map_or("", |(after, _)| after.trim_start());
        let statement = code.rsplit([';', '{', '}', '\n']).next().unwrap_or(sym(""));
        let Some(text) = text else { continue };
        if text.starts_with("/inet") {
            cx.reverse_shell(text.split('/').nth(4).unwrap_or(holes::UNKNOWN));
        } else if before.ends_with("system(") {
            flow::maybe(cx, |cx| {
                cx.run_in_shell(sym("awk"), &sym![text, if after.starts_with(')') { "" } else { holes::UNKNOWN }])
            });
        } else if after.strip_prefix('|').is_some_and(|rest| rest.trim_start().starts_with("getline")) {
            input += &cx.capture(|cx| flow::maybe(cx, |cx| cx.run_in_shell(sym("awk"), text)));
        } else if before.ends_with('|') && statement.contains("print") {
            let printed = cx.holes.derived(&input);
            cx.subshell(|cx| {
                cx.feed(&printed);
                flow::maybe(cx, |cx| cx.run_in_shell(sym("awk"), text));
            });
        } else if before.ends_with('>') && statement.contains("print") {
            cx.write(text, if before.ends_with(">>") { WriteMode::Append } else { WriteMode::Replace }, &input);
        } else if before.ends_with('<') && statement.contains("getline") {
            input += &cx.read(text);
        } else if before.ends_with("ENVIRON[") {
            input += &cx.variable(text).unwrap_or_default();
        }
        code += "\"\"";
    }
    if code.replace(' ', "").split("system(").skip(1).any(|rest| !rest.starts_with('"')) {
        cx.via(sym("awk"), |cx| cx.execute(holes::UNKNOWN));
    }
    if code.contains("in ENVIRON") {
        input += &cx.environment();
    }
    let output = match args.value("-F --field-separator").filter(|_| prints_only_first_field(&code)) {
        Some(separator) => cx.filter(&input, |text| {
            text.lines().flat_map(|line| [line.split(separator.as_str()).next().unwrap_or(line), "\n"]).collect()
        }),
        None if !code.contains("print") && code.contains('{') && code.trim_end().ends_with('}') => {
            holes::OUTPUT.to_owned()
        }
        None => cx.holes.derived(&input),
    };
    cx.print(&output);
}

/// Stretches of code, each with the string that follows it.
fn split_at_strings(program: &SymStr) -> Vec<(SymString, Option<SymString>)> {
    let mut pieces = vec![(SymString::new(), None::<SymString>)];
    let mut letters = program.chars();
    while let Some((letter, (code, text))) = letters.next().zip(pieces.last_mut()) {
        match (letter, text) {
            ('"', text @ None) => *text = Some(SymString::new()),
            ('"', Some(_)) => pieces.push((SymString::new(), None)),
            ('\\', Some(text)) => text.push_letters(letters.next()),
            (letter, Some(text)) => text.push(letter),
            (letter, None) => code.push(letter),
        }
    }
    pieces
}

fn prints_only_first_field(code: &str) -> bool {
    let code = code.replace(' ', "").replace("length($2)", "");
    let actions: String = code.split('{').skip(1).map(|action| action.split('}').next().unwrap_or(action)).collect();
    let is_first = |rest: &str| rest.starts_with('1') && !rest[1..].starts_with(|next: char| next.is_ascii_digit());
    let is_test = |rest: &str| rest.trim_start_matches(char::is_alphanumeric).starts_with(['=', '!', '?']);
    code.ends_with('}')
        && actions.split("print").skip(1).all(|rest| !rest.is_empty() && !rest.starts_with(';'))
        && actions.split('$').skip(1).all(|rest| is_first(rest) || is_test(rest))
}

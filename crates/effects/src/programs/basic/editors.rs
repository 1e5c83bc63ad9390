//! Programs that change a file by a diff or a script.

use interlock_core::facts::Place;

use crate::context::Context;
use crate::files::Edit;
use crate::programs::{Invocation, Syntax};
use crate::value::{Join, SymStr, sym};

pub fn patch(cx: &mut Context, call: &Invocation) {
    let args = call.parse(Syntax::Gnu, "-p --strip -i --input -d --directory -o --output -r -F -z -B");
    if args.has("--dry-run -C") {
        return;
    }
    let text = match args.value("-i --input").or(args.operand(1)) {
        Some(file) => cx.read(file),
        None => cx.stdin(),
    };
    cx.subshell(|cx| {
        for folder in args.values("-d --directory") {
            cx.enter(folder);
        }
        match args.value("-o --output").or(args.operand(0)) {
            Some(file) => cx.edit(file),
            None => cx.apply_diff(&text, args.value("-p --strip").and_then(|count| count.parse().ok()).unwrap_or(0)),
        }
    });
}

/// With no terminal to draw on, an editor is there to run a script on its files.
pub fn editor(cx: &mut Context, call: &Invocation) {
    let args = call.parse(Syntax::Short, "-c --cmd -u -S");
    let mut commands = args.owned_values("-c --cmd");
    commands.extend(cx.stdin().lines().map(SymStr::to_owned));
    for word in &args.operands {
        match word.strip_prefix('+') {
            Some(command) => commands.push(command.to_owned()),
            None => {
                let contents = cx.read(word);
                cx.print(&contents);
                if cx.place(&cx.single_path(word)) != Place::Unknown && !args.has("-R -M") {
                    cx.edit(word);
                }
            }
        }
    }
    for line in commands.iter().filter_map(|command| command.trim_start_matches(':').strip_prefix('!')) {
        cx.run_in_shell(call.name, line);
    }
}

fn without_folders(mut path: &SymStr, count: usize) -> &SymStr {
    for _ in 0..count {
        let Some((_, rest)) = path.split_once('/') else { break };
        path = rest;
    }
    path
}

impl Context<'_> {
    /// Changes the files that a unified diff names, less `strip` folders at the start of each.
    pub fn apply_diff(&mut self, diff: &SymStr, strip: usize) {
        let diff = self.inline_files(diff);
        if !diff.is_known() && !diff.contains("+++ ") {
            self.change_user_settings_below(&self.single_path(sym(".")));
        }
        let lines: Vec<&SymStr> = diff.lines().collect();
        let is_header = |pair: &[&SymStr]| pair[0].starts_with("--- ") && pair[1].starts_with("+++ ");
        for (at, pair) in lines.windows(2).enumerate().filter(|(_, pair)| is_header(pair)) {
            let hunks = lines[at + 1..].windows(2).take_while(|pair| !is_header(pair)).map(|pair| pair[1]);
            let added: Vec<&SymStr> = hunks.filter_map(|line| line.strip_prefix('+')).collect();
            let added = added.join_with("\n");
            let edit = Edit::inserting(&added);
            for path in pair.iter().map(|header| &header["--- ".len()..]) {
                let path = path.split('\t').next().unwrap_or(path).trim_matches('"');
                if path != "/dev/null" {
                    self.edit_with(without_folders(path, strip), &edit);
                }
            }
        }
    }
}

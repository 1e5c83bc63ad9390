//! Programs that print names and facts about files, never their contents.

use std::rc::Rc;

use crate::Node;
use crate::context::Context;
use crate::files::{FRESH_NAME, FileTest, Listing};
use crate::programs::{Invocation, Model, Syntax};
use crate::state::overlay::OverlayEntry;
use crate::value::holes;
use crate::value::holes::Origin;
use crate::value::path::{join, name, parent};

pub fn model(name: &str) -> Option<Model> {
    Some(match name {
        "ls" | "dir" => ls,
        "basename" | "dirname" => cut_path,
        "realpath" | "readlink" => |cx, call| {
            for path in &call.parse(Syntax::Gnu, "--relative-to").operands {
                let path = if path.contains(holes::is_glob) { path.clone() } else { cx.single_path(path) };
                cx.print(&format!("{path}\n"));
            }
        },
        "which" | "whence" | "type" | "whereis" => {
            |cx, call| locate_programs(cx, &call.parse(Syntax::Short, "").operands)
        }
        "mktemp" => mktemp,
        "whoami" => |cx, _| cx.print(&format!("{}\n", self::name(&cx.home()))),
        "seq" => |cx, _| cx.print(&format!("{}\n", holes::NUMBER)),
        "date" | "nproc" | "uname" | "id" | "hostname" | "uuidgen" | "expr" | "arch" => {
            |cx, _| cx.print(&format!("{}\n", holes::WORD))
        }
        "stat" | "file" | "du" | "df" | "tree" | "lsattr" | "getfacl" | "namei" | "eza" | "exa" | "lsd" => {
            |cx, _| cx.print(holes::OUTPUT)
        }
        _ => return None,
    })
}

pub(super) fn locate_programs(cx: &mut Context, programs: &[String]) {
    for program in programs.iter() {
        cx.print(&format!("/usr/bin/{}\n", name(program)));
    }
}

fn ls(cx: &mut Context, call: &Invocation) {
    let args = call.parse(Syntax::Gnu, "-I -w --ignore --sort");
    if args.has("-l -g -o -s -i") || !cx.is_output_kept() {
        return cx.print(holes::OUTPUT);
    }
    let here = [".".to_owned()];
    for operand in if args.operands.is_empty() { &here } else { &args.operands[..] } {
        let root = cx.single_path(operand);
        let line = if cx.node(&root) == Some(Node::Folder) && !args.has("-d --directory") {
            let test = if args.has("-a -A --all") {
                FileTest::Always
            } else {
                FileTest::Not(Box::new(FileTest::Name(".*".to_owned())))
            };
            let max_depth = if args.has("-R --recursive") { usize::MAX } else { 1 };
            cx.holes.add(Origin::Found(Rc::new(Listing {
                roots: vec![(String::new(), root)],
                test,
                min_depth: 1,
                max_depth,
            })))
        } else {
            operand.clone()
        };
        cx.print(&(line + "\n"));
    }
}

fn cut_path(cx: &mut Context, call: &Invocation) {
    let args = call.parse(Syntax::Gnu, "-s");
    let Some(path) = args.operands.first() else { return };
    let suffix = args.value("-s").or(args.words().get(1).copied()).unwrap_or("");
    let cut = |path: &String| match call.name {
        _ if name(path).chars().all(holes::is_hole) && !path.contains('/') && call.name == "dirname" => {
            holes::UNKNOWN.to_owned()
        }
        "dirname" => parent(path).to_owned(),
        _ if holes::is_known(name(path)) => name(path).strip_suffix(suffix).unwrap_or(name(path)).to_owned(),
        _ => holes::WORD.to_owned(),
    };
    let choices = cx.holes.alternatives(path).iter().map(cut).collect();
    let line = cx.holes.one_of(choices) + "\n";
    cx.print(&line);
}

fn mktemp(cx: &mut Context, call: &Invocation) {
    let args = call.parse(Syntax::Gnu, "-p --tmpdir? --suffix");
    let template = args.operands.first().map_or("tmp.XXX", String::as_str);
    let folder = match args.value("-p --tmpdir") {
        Some(folder) => folder.to_owned(),
        None if args.operands.is_empty() || args.has("-t --tmpdir") => "/tmp".to_owned(),
        None => String::new(),
    };
    // A name that no file has, and that no other `mktemp` of this call gives.
    let unique = template.replacen("XXX", &format!("{FRESH_NAME}{}", cx.state.overlay.len()), 1);
    let path = if folder.is_empty() { unique } else { join(&folder, &unique) };
    let entry = if args.has("-d --directory") { OverlayEntry::Folder } else { OverlayEntry::File(String::new()) };
    cx.set_overlay_entry(cx.single_path(&path), entry);
    cx.print(&(path + "\n"));
}

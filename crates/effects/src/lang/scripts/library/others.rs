//! The functions of Perl, Ruby, PHP, Lua, R and Julia.
//!
//! Most are known by their last name alone, and share the handlers of Python and JavaScript.

use super::collections::View;
use super::process::OutputMode;
use super::{Handler, file_calls, measure, network_calls, paths, process, runtime, text};
use crate::files::Depth;
use crate::lang::scripts::tree::Language;
use crate::lang::scripts::value::{Arguments, Value};
use crate::lang::scripts::walk::Walker;
use crate::lang::shell;

/// Classes and modules whose functions mean the same by their last name alone.
#[rustfmt::skip]
const OWNERS: &[&str] = &[
    "File", "FileUtils", "IO", "Kernel", "Dir", "Process", "Base64", "MIME", "CORE", "POSIX", "LWP",
    "Open3", "os", "io", "Sys", "base",
];

#[rustfmt::skip]
const SOCKETS: &[&str] = &[
    "socket", "Socket", "TCPSocket", "TCPServer", "fsockopen", "stream_socket_client",
    "socket_create", "socketConnection",
];

pub(super) fn function(name: &str) -> Option<Handler> {
    let owner = name.split('.').next().unwrap_or(name);
    let last = name.rsplit('.').next().unwrap_or(name);
    let is_socket = name.split('.').any(|part| SOCKETS.contains(&part));
    Some(match name {
        _ if is_socket => socket,
        "Net.HTTP.get"
        | "Net.HTTP.post"
        | "Net.HTTP.post_form"
        | "Net.HTTP.get_response"
        | "URI.open" => network_calls::fetch,
        "download.file" => network_calls::download,
        "file.remove" => remove_files,
        "file.copy" => file_calls::copy,
        "file.path" | "File.join" => paths::concatenate,
        "path.expand" => paths::expand_home,
        "Dir.glob" | "Sys.glob" => paths::glob,
        "Pathname" | "Pathname.new" => |walker, it| Value::Path(walker.text(it.at(0))),
        "File.new" => open,
        "io.write" => runtime::print,
        "JSON.parse" | "YAML.load" => |walker, it| walker.parsed(it.at(0)),
        _ if owner == name || OWNERS.contains(&owner) => return by_last_name(last),
        _ => return None,
    })
}

fn by_last_name(name: &str) -> Option<Handler> {
    Some(match name {
        "print" | "puts" | "say" | "echo" | "printf" | "p" | "pp" | "println" | "print_r"
        | "var_dump" | "cat" | "writeLines" => print,
        "warn" | "die" | "abort" => runtime::print_error,
        "system" | "passthru" | "spawn" | "execute" | "system2" | "pcntl_exec" | "proc_open" => {
            |walker, it| command(walker, it, OutputMode::Printed)
        }
        "exec" => |walker, it| match walker.language() {
            Language::Php => walker.start_line(it, OutputMode::Captured),
            _ => command(walker, it, OutputMode::Printed),
        },
        "shell_exec" | "popen" => |walker, it| match it.at(0) {
            Value::List(_) => walker.start(&it.list[..1], it, OutputMode::Captured),
            _ => walker.start_line(it, OutputMode::Captured),
        },
        "capture2" | "capture2e" | "capture3" | "popen3" => {
            |walker, it| command(walker, it, OutputMode::Captured)
        }
        // Julia's argument is a command in backticks, which has been run by now.
        "run" => runtime::print,
        "fork" => process::fork,
        "escapeshellarg" => process::quote,
        "eval" | "instance_eval" | "loadstring" => |walker, it| {
            if it.list.is_empty() {
                Value::Nothing
            } else {
                runtime::evaluate(walker, it)
            }
        },
        "source" => |walker, it| {
            let code = read(walker, it);
            walker.evaluate(&code)
        },
        "read"
        | "binread"
        | "readlines"
        | "readLines"
        | "foreach"
        | "lines"
        | "read_file"
        | "file_get_contents"
        | "file"
        | "fread"
        | "fgets"
        | "get"
        | "stream_get_contents" => read,
        "readfile" | "getprint" | "show_source" | "highlight_file" => |walker, it| {
            let contents = read(walker, it);
            runtime::print(walker, &Arguments::of(vec![contents]))
        },
        "open" | "fopen" => open,
        "perl_open" => perl_open,
        "file_put_contents" => |walker, it| match it.at(2) {
            Value::Nothing => file_calls::write(walker, it),
            _ => {
                let file = walker.open(it.at(0), "a");
                walker.pipe(it.at(1), &file)
            }
        },
        "write" | "binwrite" | "write_file" => file_calls::write,
        "fwrite" | "fputs" => |walker, it| walker.pipe(it.at(1), it.at(0)),
        "unlink" | "delete" | "remove" | "rm" | "rm_f" => remove_files,
        "rm_rf"
        | "rm_r"
        | "rmtree"
        | "remove_tree"
        | "remove_dir"
        | "remove_entry"
        | "remove_entry_secure" => |walker, it| remove(walker, it, Depth::Tree),
        "copy" | "cp" | "cp_r" => file_calls::copy,
        "rename" | "move" | "mv" => file_calls::rename,
        "symlink" | "ln_s" | "ln_sf" => file_calls::symlink,
        "mkdir" | "mkdir_p" | "make_path" => file_calls::make_folder,
        "chmod" => |walker, it| {
            file_calls::set_permissions(
                walker,
                &it.after(usize::from(walker.language() != Language::Php)),
            )
        },
        "chdir" | "setwd" | "cd" => paths::enter,
        "glob" => paths::glob,
        "home" | "homedir" => paths::home,
        "pwd" | "getcwd" | "getwd" | "cwd" => paths::working_folder,
        "expand_path" | "expanduser" => paths::expand_home,
        "joinpath" | "catfile" => paths::concatenate,
        "dirname" => paths::folder_of,
        "basename" => paths::name_of,
        "tmpdir" | "mktmpdir" | "tempdir" | "tempfile" | "sys_get_temp_dir" | "tempnam" => {
            paths::temporary
        }
        "getenv" => runtime::environment_variable,
        "decode_base64" | "base64_decode" | "decode64" | "strict_decode64" => text::from_base64,
        "pack" | "hex2bin" | "gzinflate" | "str_rot13" => text::decoded,
        "keys" | "array_keys" | "names" => |walker, it| walker.view(it.at(0), View::Keys),
        "length" | "strlen" | "count" | "nchar" | "defined" | "exists" | "isset" | "empty"
        | "scalar" | "exist" => measure,
        _ => return None,
    })
}

/// Code that has opened a socket and then starts a shell is joining the two.
fn socket(walker: &mut Walker, it: &Arguments) -> Value {
    let connection = network_calls::open_socket(walker, it);
    walker.wire(&connection);
    connection
}

/// Perl names the handle first.
fn print(walker: &mut Walker, it: &Arguments) -> Value {
    match it.at(0) {
        handle @ (Value::File(..) | Value::Connection(_) | Value::Process(_))
            if it.list.len() > 1 =>
        {
            walker.pipe(&Value::List(it.after(1).list), handle)
        }
        _ => runtime::print(walker, it),
    }
}

/// One string is for a shell, and several are a program and its arguments.
fn command(walker: &mut Walker, it: &Arguments, output_mode: OutputMode) -> Value {
    let has_more = walker.language() != Language::Php
        && matches!(it.at(1), Value::Text(_) | Value::Path(_) | Value::List(_));
    let is_line = it.at(0).as_text().is_some() && !has_more;
    if is_line {
        walker.start_line(it, output_mode)
    } else {
        walker.start(&it.list, it, output_mode)
    }
}

fn is_address(value: &Value) -> bool {
    value
        .as_text()
        .is_some_and(|text| text.starts_with("http://") || text.starts_with("https://"))
}

fn read(walker: &mut Walker, it: &Arguments) -> Value {
    let contents = match it.at(0) {
        address if is_address(address) => {
            network_calls::fetch(walker, &Arguments::of(vec![address.clone()]))
        }
        Value::Text(path) if path == "php://stdin" => Value::Text(shell::stdin(walker.cx)),
        stream @ (Value::Process(_) | Value::Connection(_)) => Value::Text(walker.text(stream)),
        file => file_calls::read(walker, &Arguments::of(vec![file.clone()])),
    };
    it.callback()
        .map(|block| walker.call(block, &Arguments::of(vec![contents.clone()])));
    contents
}

fn open(walker: &mut Walker, it: &Arguments) -> Value {
    let file = if is_address(it.at(0)) {
        read(walker, it)
    } else {
        file_calls::open(walker, it)
    };
    it.callback().map_or_else(
        || file.clone(),
        |block| walker.call(block, &Arguments::of(vec![file.clone()])),
    )
}

/// The mode is a sign, either by itself or at the start of the path.
fn perl_open(walker: &mut Walker, it: &Arguments) -> Value {
    let first = walker.text(it.at(0));
    let target = if it.list.len() > 1 {
        walker.text(&Value::List(it.after(1).list))
    } else {
        first.clone()
    };
    let target = Value::text(target.trim_matches(['<', '>', '+', '|', ' ']));
    match first.trim() {
        mode if mode.contains('&') => Value::Nothing,
        mode if mode.starts_with('|') || mode.ends_with('|') => {
            walker.start_line(&Arguments::of(vec![target]), OutputMode::Captured)
        }
        mode if mode.starts_with(">>") || mode.starts_with('+') => walker.open(&target, "a"),
        mode => walker.open(&target, if mode.starts_with('>') { "w" } else { "r" }),
    }
}

fn remove_files(walker: &mut Walker, it: &Arguments) -> Value {
    remove(
        walker,
        it,
        if it.option("recursive").is_some() {
            Depth::Tree
        } else {
            Depth::Files
        },
    )
}

fn remove(walker: &mut Walker, it: &Arguments, depth: Depth) -> Value {
    for target in it
        .list
        .iter()
        .filter(|target| !matches!(target, Value::Map(_) | Value::Bool(_) | Value::Number(_)))
    {
        // R expands `~` in every path.
        let target = match target {
            Value::Text(_) if walker.language() == Language::R => {
                paths::expand_home(walker, &Arguments::of(vec![target.clone()]))
            }
            _ => target.clone(),
        };
        walker.remove(&target, depth);
    }
    Value::word()
}

//! Standard streams and redirects: where a command's input comes from, and where its output ends.
//!
//! Printing is judged by where the stream leads. A secret that reaches the terminal is shown, one
//! that reaches a socket is sent, and one in a pipe is only handed on.

use std::rc::Rc;

use super::expand::{expand_fields, expand_text};
use super::processes;
use super::run::run_block;
use super::tree::{Block, Redirect, RedirectKind};
use crate::context::Context;
use crate::files::{Located, WriteMode};
use crate::network::{Request, host_of};
use crate::programs::failure;
use crate::state::{State, flow};
use crate::value::holes::Origin;
use crate::value::{SymStr, SymString};
use crate::{files, network};

/// Process substitutions get descriptors from here up.
const FIRST_SPARE: u16 = 63;
/// Output that doubles in a loop must not fill the memory.
const MAX_CAPTURE_LENGTH: usize = 16 * 1024 * 1024;

#[derive(Clone, Debug)]
pub enum Stream {
    /// The agent: what is written here, the model reads.
    Terminal,
    Closed,
    Text(Rc<SymString>),
    Capture(usize),
    Files(Rc<[Located]>),
    Socket(SymString),
    /// `>(commands)`, and where their own output goes.
    Process(Rc<Block>, Box<Stream>),
}

fn descriptor_named(path: &str) -> Option<u16> {
    match path {
        "/dev/stdin" => Some(0),
        "/dev/stdout" => Some(1),
        "/dev/stderr" => Some(2),
        "/dev/tty" => Some(u16::MAX),
        _ => path
            .strip_prefix("/dev/fd/")
            .or_else(|| path.strip_prefix("/proc/self/fd/"))?
            .parse()
            .ok(),
    }
}

fn socket_named(path: &SymStr) -> Option<SymString> {
    path.strip_prefix("/dev/tcp/")
        .or_else(|| path.strip_prefix("/dev/udp/"))
        .map(host_of)
}

pub fn stream(cx: &Context, descriptor: u16) -> Stream {
    cx.state
        .shell
        .streams
        .get(&descriptor)
        .cloned()
        .unwrap_or(Stream::Terminal)
}

/// Whether what is printed goes anywhere but to the model, so that it is worth working out.
pub fn is_output_kept(cx: &Context) -> bool {
    !matches!(stream(cx, 1), Stream::Terminal | Stream::Closed)
}

pub fn stdin(cx: &mut Context) -> SymString {
    read_stream(cx, 0)
}

pub(super) fn read_stream(cx: &mut Context, descriptor: u16) -> SymString {
    match stream(cx, descriptor) {
        Stream::Text(text) => SymString::clone(&text),
        Stream::Socket(host) => cx.holes.add(Origin::Download(host)),
        _ => SymString::new(),
    }
}

pub fn print(cx: &mut Context, text: &SymStr) {
    write_stream(cx, 1, text);
}

pub fn print_error(cx: &mut Context, text: &SymStr) {
    write_stream(cx, 2, text);
}

/// Prints something made from `inputs` in a way that is not modelled.
pub fn print_derived(cx: &mut Context, inputs: &SymStr) {
    let output = cx.holes.derived(inputs);
    print(cx, &output);
}

fn write_stream(cx: &mut Context, descriptor: u16, text: &SymStr) {
    let text = if cx.charge(text.len()) {
        text
    } else {
        &cx.holes.derived(text)
    };
    match stream(cx, descriptor) {
        Stream::Terminal => files::show(cx, text),
        Stream::Closed | Stream::Text(_) => {}
        Stream::Capture(index) => match cx.flow.captures.get_mut(index) {
            Some(captured) if captured.len() + text.len() <= MAX_CAPTURE_LENGTH => {
                *captured += text
            }
            Some(_) => cx.recorder.limit(&format!(
                "a command prints more than {} MiB",
                MAX_CAPTURE_LENGTH >> 20
            )),
            None => {}
        },
        Stream::Files(files) => {
            for file in files.iter() {
                files::append(cx, file, text);
            }
        }
        Stream::Socket(host) if !text.trim().is_empty() => network::send(cx, &host, text),
        Stream::Socket(_) => {}
        Stream::Process(body, output) => {
            let pending = flow::take_failure(cx);
            flow::maybe(cx, |cx| {
                processes::subshell(cx, |cx| {
                    cx.state.shell.streams.insert(1, *output);
                    cx.state.shell.streams.remove(&2);
                    feed(cx, text);
                    cx.nested(|cx| run_block(cx, &body));
                })
            });
            flow::add_failure(cx, pending);
        }
    }
}

/// Makes a text the standard input.
pub fn feed(cx: &mut Context, text: &SymStr) {
    cx.state
        .shell
        .streams
        .insert(0, Stream::Text(text.to_owned().into()));
}

/// Runs `work` in a subshell, and gives what it prints.
pub fn capture(cx: &mut Context, work: impl FnOnce(&mut Context)) -> SymString {
    let output = capture_with_status(cx, work);
    if flow::ignore_status(cx) {
        cx.flow.has_fallible_substitution = true;
    }
    output
}

/// The same, for a caller that looks at its status.
pub fn capture_with_status(cx: &mut Context, work: impl FnOnce(&mut Context)) -> SymString {
    cx.flow.captures.push(SymString::new());
    processes::subshell(cx, |cx| {
        cx.state
            .shell
            .streams
            .insert(1, Stream::Capture(cx.flow.captures.len() - 1));
        work(cx);
    });
    cx.flow.captures.pop().unwrap_or_default()
}

/// Gives a stream a path, as process substitution does.
pub(super) fn name_stream(cx: &mut Context, stream: Stream) -> SymString {
    let last = cx
        .state
        .shell
        .streams
        .keys()
        .next_back()
        .copied()
        .unwrap_or(0);
    let descriptor = last.saturating_add(1).clamp(FIRST_SPARE, u16::MAX - 1);
    cx.state.shell.streams.insert(descriptor, stream);
    SymString::from_outside(&format!("/dev/fd/{descriptor}"))
}

pub fn is_descriptor(path: &SymStr) -> bool {
    descriptor_named(path).is_some()
}

pub fn read_descriptor(cx: &mut Context, path: &SymStr) -> Option<SymString> {
    descriptor_named(path).map(|descriptor| read_stream(cx, descriptor))
}

/// False if the path is an ordinary one.
pub fn write_descriptor(cx: &mut Context, path: &SymStr, text: &SymStr) -> bool {
    descriptor_named(path)
        .map(|descriptor| write_stream(cx, descriptor, text))
        .is_some()
        || path == "/dev/null"
}

/// Gives the state from before, if the file may be one that cannot be made.
pub(super) fn redirect(cx: &mut Context, redirect: &Redirect) -> Option<State> {
    use RedirectKind::*;
    let target = match redirect.kind {
        Heredoc => expand_text(cx, &redirect.word),
        HereString => expand_text(cx, &redirect.word) + "\n",
        _ => {
            let fields = expand_fields(cx, &redirect.word);
            cx.holes.one_of(fields)
        }
    };
    let is_input = matches!(
        redirect.kind,
        Read | ReadWrite | CopyInput | Heredoc | HereString
    );
    let copied = if matches!(redirect.kind, CopyInput | CopyOutput) {
        target.trim_end_matches('-').parse().ok()
    } else {
        None
    };
    let writes_file =
        matches!(redirect.kind, Write | WriteBoth | Append) && !target.starts_with("/dev/");
    let before = if writes_file && !failure::can_create(cx, &target) {
        Some(cx.state.fork())
    } else {
        None
    };
    let stream = match (
        redirect.kind,
        copied.or_else(|| descriptor_named(&target)),
        socket_named(&target),
    ) {
        (Heredoc | HereString, ..) => Stream::Text(target.clone().into()),
        (_, Some(descriptor), _) => stream(cx, descriptor),
        (_, _, Some(host)) => {
            network::request(cx, &host, &Request::default());
            Stream::Socket(host)
        }
        (CopyInput | CopyOutput, ..) if target == "-" => Stream::Closed,
        (CopyInput | CopyOutput, ..) if !target.is_known() => stream(cx, 10),
        _ if target == "/dev/null" => Stream::Closed,
        (Read | CopyInput, ..) => Stream::Text(files::read(cx, &target).into()),
        (ReadWrite, ..) => {
            files::edit(cx, &target);
            Stream::Text(files::read(cx, &target).into())
        }
        (Append, ..) => Stream::Files(files::open(cx, &target, WriteMode::Append).into()),
        (Write | WriteBoth | CopyOutput, ..) => {
            Stream::Files(files::open(cx, &target, WriteMode::Replace).into())
        }
    };
    if redirect.kind == WriteBoth
        || (redirect.kind == CopyOutput && copied.is_none() && redirect.descriptor.is_none())
    {
        cx.state.shell.streams.insert(2, stream.clone());
    }
    cx.state
        .shell
        .streams
        .insert(redirect.descriptor.unwrap_or(u16::from(!is_input)), stream);
    before
}

//! Standard streams and redirects: where a command's input comes from, and where its output ends.

use std::rc::Rc;

use super::tree::{Block, Redirect, RedirectKind};
use crate::context::Context;
use crate::files::{Located, WriteMode};
use crate::network::{Request, host_of};
use crate::programs::failure;
use crate::state::{State, flow};
use crate::value::holes::Origin;
use crate::value::{SymStr, SymString};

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
        _ => path.strip_prefix("/dev/fd/").or_else(|| path.strip_prefix("/proc/self/fd/"))?.parse().ok(),
    }
}

fn socket_named(path: &SymStr) -> Option<SymString> {
    path.strip_prefix("/dev/tcp/").or_else(|| path.strip_prefix("/dev/udp/")).map(host_of)
}

impl Context<'_> {
    pub fn stream(&self, descriptor: u16) -> Stream {
        self.state.shell.streams.get(&descriptor).cloned().unwrap_or(Stream::Terminal)
    }

    /// Whether what is printed goes anywhere but to the model, so that it is worth working out.
    pub fn is_output_kept(&self) -> bool {
        !matches!(self.stream(1), Stream::Terminal | Stream::Closed)
    }

    pub fn stdin(&mut self) -> SymString {
        self.read_stream(0)
    }

    pub(super) fn read_stream(&mut self, descriptor: u16) -> SymString {
        match self.stream(descriptor) {
            Stream::Text(text) => SymString::clone(&text),
            Stream::Socket(host) => self.holes.add(Origin::Download(host)),
            _ => SymString::new(),
        }
    }

    pub fn print(&mut self, text: &SymStr) {
        self.write_stream(1, text);
    }

    pub fn print_error(&mut self, text: &SymStr) {
        self.write_stream(2, text);
    }

    /// Prints something made from `inputs` in a way that is not modelled.
    pub fn print_derived(&mut self, inputs: &SymStr) {
        let output = self.holes.derived(inputs);
        self.print(&output);
    }

    fn write_stream(&mut self, descriptor: u16, text: &SymStr) {
        let text = if self.charge(text.len()) { text } else { &self.holes.derived(text) };
        match self.stream(descriptor) {
            Stream::Terminal => self.show(text),
            Stream::Closed | Stream::Text(_) => {}
            Stream::Capture(index) => match self.captures.get_mut(index) {
                Some(captured) if captured.len() + text.len() <= MAX_CAPTURE_LENGTH => *captured += text,
                Some(_) => self.limit(&format!("a command prints more than {} MiB", MAX_CAPTURE_LENGTH >> 20)),
                None => {}
            },
            Stream::Files(files) => {
                for file in files.iter() {
                    self.append(file, text);
                }
            }
            Stream::Socket(host) if !text.trim().is_empty() => self.send(&host, text),
            Stream::Socket(_) => {}
            Stream::Process(body, output) => {
                let pending = flow::take_failure(self);
                flow::maybe(self, |cx| {
                    cx.subshell(|cx| {
                        cx.state.shell.streams.insert(1, *output);
                        cx.state.shell.streams.remove(&2);
                        cx.feed(text);
                        cx.nested(|cx| cx.run_block(&body));
                    })
                });
                flow::add_failure(self, pending);
            }
        }
    }

    /// Makes a text the standard input.
    pub fn feed(&mut self, text: &SymStr) {
        self.state.shell.streams.insert(0, Stream::Text(text.to_owned().into()));
    }

    /// Runs `work` in a subshell, and gives what it prints.
    pub fn capture(&mut self, work: impl FnOnce(&mut Context)) -> SymString {
        let output = self.capture_with_status(work);
        if flow::ignore_status(self) {
            self.flow.has_fallible_substitution = true;
        }
        output
    }

    /// The same, for a caller that looks at its status.
    pub fn capture_with_status(&mut self, work: impl FnOnce(&mut Context)) -> SymString {
        self.captures.push(SymString::new());
        self.subshell(|cx| {
            cx.state.shell.streams.insert(1, Stream::Capture(cx.captures.len() - 1));
            work(cx);
        });
        self.captures.pop().unwrap_or_default()
    }

    /// Gives a stream a path, as process substitution does.
    pub(super) fn name_stream(&mut self, stream: Stream) -> SymString {
        let last = self.state.shell.streams.keys().next_back().copied().unwrap_or(0);
        let descriptor = last.saturating_add(1).clamp(FIRST_SPARE, u16::MAX - 1);
        self.state.shell.streams.insert(descriptor, stream);
        SymString::from_outside(&format!("/dev/fd/{descriptor}"))
    }

    pub fn is_descriptor(&self, path: &SymStr) -> bool {
        descriptor_named(path).is_some()
    }

    pub fn read_descriptor(&mut self, path: &SymStr) -> Option<SymString> {
        descriptor_named(path).map(|descriptor| self.read_stream(descriptor))
    }

    /// False if the path is an ordinary one.
    pub fn write_descriptor(&mut self, path: &SymStr, text: &SymStr) -> bool {
        descriptor_named(path).map(|descriptor| self.write_stream(descriptor, text)).is_some() || path == "/dev/null"
    }

    /// Gives the state from before, if the file may be one that cannot be made.
    pub(super) fn redirect(&mut self, redirect: &Redirect) -> Option<State> {
        use RedirectKind::*;
        let target = match redirect.kind {
            Heredoc => self.expand_text(&redirect.word),
            HereString => self.expand_text(&redirect.word) + "\n",
            _ => {
                let fields = self.expand_fields(&redirect.word);
                self.holes.one_of(fields)
            }
        };
        let is_input = matches!(redirect.kind, Read | ReadWrite | CopyInput | Heredoc | HereString);
        let copied = matches!(redirect.kind, CopyInput | CopyOutput)
            .then(|| target.trim_end_matches('-').parse().ok())
            .flatten();
        let writes_file = matches!(redirect.kind, Write | WriteBoth | Append) && !target.starts_with("/dev/");
        let before = if writes_file && !failure::can_create(self, &target) { Some(self.state.fork()) } else { None };
        let stream = match (redirect.kind, copied.or_else(|| descriptor_named(&target)), socket_named(&target)) {
            (Heredoc | HereString, ..) => Stream::Text(target.clone().into()),
            (_, Some(descriptor), _) => self.stream(descriptor),
            (_, _, Some(host)) => {
                self.request(&host, &Request::default());
                Stream::Socket(host)
            }
            (CopyInput | CopyOutput, ..) if target == "-" => Stream::Closed,
            (CopyInput | CopyOutput, ..) if !target.is_known() => self.stream(10),
            _ if target == "/dev/null" => Stream::Closed,
            (Read | CopyInput, ..) => Stream::Text(self.read(&target).into()),
            (ReadWrite, ..) => {
                self.edit(&target);
                Stream::Text(self.read(&target).into())
            }
            (Append, ..) => Stream::Files(self.open(&target, WriteMode::Append).into()),
            (Write | WriteBoth | CopyOutput, ..) => Stream::Files(self.open(&target, WriteMode::Replace).into()),
        };
        if redirect.kind == WriteBoth
            || (redirect.kind == CopyOutput && copied.is_none() && redirect.descriptor.is_none())
        {
            self.state.shell.streams.insert(2, stream.clone());
        }
        self.state.shell.streams.insert(redirect.descriptor.unwrap_or(u16::from(!is_input)), stream);
        before
    }
}

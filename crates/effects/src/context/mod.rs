//! The state of one analysis.

mod budget;
mod record;

pub use record::MAX_PATH_LENGTH;

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use interlock_core::facts::Facts;
use interlock_core::text::shorten;
use interlock_core::{Analysis, EffectKind, Target};

use crate::files::{LiveSettings, SecretFiles};
use crate::state::flow::{Enclosing, Flow};
use crate::state::{Shell, State, flow};
use crate::typed_host::TypedHost;
use crate::value::holes::Holes;
use crate::value::{AbsPath, SymStr, SymString};
use crate::{Host, Setting};

pub use self::budget::{WORD_SIZE, size_of_words};

/// Whose files a command acts on.
#[derive(Clone, Debug, PartialEq)]
pub enum Site {
    Here,
    Machine,
    /// A container that was already running.
    Container,
    /// A container made for this command, which reaches this machine only through its mounts: (inside, here).
    Disposable(Vec<(AbsPath, AbsPath)>),
}

pub struct Context<'a> {
    pub host: TypedHost<'a>,
    pub secret_copies: &'a BTreeSet<String>,
    pub secret_files: SecretFiles,
    pub holes: Holes,
    pub state: State,
    pub flow: Flow,
    pub site: Site,

    /// Looked for only once the call changes a file.
    pub settings: OnceCell<LiveSettings>,
    /// The tasks being followed, each as its file and its name.
    pub tasks: Vec<(AbsPath, SymString)>,
    /// Output being collected for a pipe or a substitution.
    pub captures: Vec<SymString>,

    pub span: Option<Range<usize>>,
    wrappers: Vec<SymString>,
    /// The secret file whose lines are being run, and how many wrappers stood around it.
    secret_script: Option<(String, usize)>,
    depth: usize,
    steps: u32,
    reserve: Option<u32>,
    scans_past_limit: usize,
    text: usize,
    analysis: Analysis,
    seen: HashSet<(EffectKind, Target, Facts, Vec<String>)>,
}

fn wrapper_name(wrapper: &SymStr) -> SymString {
    SymString::from_outside(&shorten(&wrapper.shown(), 80))
}

impl<'a> Context<'a> {
    pub fn new(host: &'a dyn Host, setting: Setting<'a>) -> Self {
        Self {
            host: TypedHost::new(host),
            secret_copies: setting.secret_copies,
            secret_files: SecretFiles::default(),
            holes: Holes::default(),
            state: State::new(Shell::new(&setting.cwd.map_or_else(AbsPath::unknown, AbsPath::from_host))),
            flow: Flow::default(),
            site: Site::Here,

            settings: OnceCell::new(),
            tasks: Vec::new(),
            captures: Vec::new(),

            span: None,
            wrappers: Vec::new(),
            secret_script: None,
            depth: 0,
            steps: 0,
            reserve: None,
            scans_past_limit: 0,
            text: 0,
            analysis: Analysis::default(),
            seen: HashSet::new(),
        }
    }

    /// Runs `work` as something that a wrapper or a script does.
    pub fn via(&mut self, wrapper: &SymStr, work: impl FnOnce(&mut Self)) {
        self.wrappers.push(wrapper_name(wrapper));
        self.nested(work);
        self.wrappers.pop();
    }

    /// Runs a line of a secret file, whose words must not become part of an effect.
    pub fn run_secret_line(&mut self, file: &AbsPath, line: &SymStr) {
        let outer = self.secret_script.clone();
        self.secret_script.get_or_insert((file.as_text().shown(), self.wrappers.len()));
        flow::maybe(self, |cx| cx.nested(|cx| cx.run_text(line)));
        self.secret_script = outer;
    }

    /// Whether the present command comes through this wrapper or script already.
    pub fn is_inside(&self, wrapper: &SymStr) -> bool {
        self.wrappers.contains(&wrapper_name(wrapper))
    }

    /// The wrapper or script that the present command comes through.
    pub fn wrapper(&self) -> Option<&SymStr> {
        self.wrappers.last().map(SymString::as_text)
    }

    /// Runs `work` on another machine or in a container, where nothing is known of the files.
    pub fn run_remotely(&mut self, wrapper: &SymStr, site: Site, work: impl FnOnce(&mut Context)) {
        flow::ignore_status(self);
        let here = std::mem::replace(&mut self.site, site);
        self.subshell(|cx| {
            cx.state.shell = cx.state.shell.remote();
            cx.flow.enclosing = Enclosing::default();
            cx.via(wrapper, work);
        });
        self.site = here;
    }
}

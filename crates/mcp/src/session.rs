//! What the two directions share, and their way to the pipeline.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use anyhow::Result;
use interlock_agents::ToolOutput;
use interlock_core::mask::mask_id;
use interlock_core::text::{escape, shorten};
use interlock_core::{Action, Consent, Event, Outcome, Phase, Runtime};
use interlock_engine::pipeline::{CallContext, Prompting, Resident, Revised};
use interlock_engine::project;
use interlock_os::path::Canonical;
use interlock_os::random;
use interlock_os::worker::locked;
use interlock_store::Locations;

use crate::asking::{self, Tokens};
use crate::call::{McpCall, RequestKind};
use crate::catalogue::{Catalogue, Entry};
use crate::outbox::Outbox;
use crate::pending::{Held, Judged, PendingRequest, PendingRequests};
use crate::rpc::{self, Code, Id};
use crate::ttl_map::TtlMap;

/// Besides its own. Each costs a judging of the calls that carry paths.
const MAX_FOLDERS: usize = 16;
const MAX_ID_LENGTH: usize = 100;

pub struct Gateway {
    pub name: String,
    pub client: Outbox,
    pub server: Outbox,
    pub resident: Resident,
    pub catalogue: Catalogue,
    pub tokens: Tokens,
    session: String,
    cwd: PathBuf,
    roots: Vec<PathBuf>,
    /// Where else the server may resolve a relative path: the folders in its command, and the
    /// client's roots.
    folders: Mutex<Vec<PathBuf>>,
    pending: Mutex<PendingRequests>,
    /// Approved calls to which the server answered with a question of its own.
    unfinished: Mutex<TtlMap<Consent>>,
}

impl Gateway {
    pub fn new(
        name: &str,
        command: &[OsString],
        locations: Locations,
        client: Outbox,
        server: Outbox,
    ) -> Result<Self> {
        let start = project::current_folder()?;
        let home = &locations.home;
        let named = command
            .iter()
            .skip(1)
            .filter_map(|word| Path::new(word).canonical().ok());
        let mut folders: Vec<PathBuf> = named
            .filter(|path| path.is_dir())
            .take(MAX_FOLDERS)
            .collect();
        // Desktop clients start servers in `/` or the home, and name the folders to work in.
        let mut roots: Vec<PathBuf> = folders
            .iter()
            .filter(|it| project::is_project(it, home))
            .cloned()
            .collect();
        if project::is_project(&start, home) || roots.is_empty() {
            roots = vec![start.clone()];
        }
        let cwd = roots.first().cloned().unwrap_or(start);
        folders.retain(|folder| *folder != cwd);
        Ok(Self {
            name: name.to_owned(),
            client,
            server,
            catalogue: Catalogue::new(locations.data.tool_pins(name)),
            resident: Resident::new(Runtime::Mcp, locations, &roots).notifying(),
            tokens: Tokens::new()?,
            session: format!("{name}-{}", random::receipt_id()),
            cwd,
            roots,
            folders: folders.into(),
            pending: PendingRequests::new().into(),
            unfinished: Mutex::default(),
        })
    }

    pub fn pending(&self) -> MutexGuard<'_, PendingRequests> {
        locked(&self.pending)
    }

    pub fn unfinished(&self) -> MutexGuard<'_, TtlMap<Consent>> {
        locked(&self.unfinished)
    }

    pub fn add_folder(&self, folder: PathBuf) {
        let mut folders = locked(&self.folders);
        if folder != self.cwd && !folders.contains(&folder) {
            folders.insert(0, folder);
            folders.truncate(MAX_FOLDERS);
        }
    }

    pub fn judge(
        &self,
        call: McpCall,
        prompting: Prompting,
        consent: Option<Consent>,
    ) -> Box<Judged> {
        let Entry { listing, unpinned } = if call.kind == RequestKind::Tool {
            self.catalogue.entry(&call.tool)
        } else {
            Entry::default()
        };
        let context = CallContext {
            prompting,
            listing,
            folders: locked(&self.folders).clone(),
            consent,
            ..CallContext::default()
        };
        let response = self.resident.before(
            self.event(&call, Phase::Before),
            call.input.clone(),
            context,
        );
        Box::new(Judged {
            call,
            response,
            unpinned,
        })
    }

    /// Records what became of a call, and gives what the model is to get in place of its output.
    pub fn report(
        &self,
        judged: &Judged,
        outcome: Outcome,
        output: Option<ToolOutput>,
    ) -> Option<Revised> {
        let Judged { call, response, .. } = judged;
        self.resident.after(
            self.event(call, |action| Phase::After(action, outcome)),
            call.input.clone(),
            response,
            output,
        )
    }

    /// Checks what the server says outside the answer to a call. `origin` names the message in the
    /// record.
    pub fn inspect(&self, origin: &str, output: ToolOutput) -> Option<Revised> {
        let event = Event {
            runtime: Runtime::Mcp,
            session: self.session.clone(),
            call_id: None,
            fired_at: None,
            tool: Some(shorten(origin, MAX_ID_LENGTH)),
            cwd: Some(self.cwd.clone()),
            roots: self.roots.clone(),
            phase: Phase::After(Action::Bookkeeping, Outcome::Ran),
        };
        self.resident.inspect(event, output)
    }

    pub fn record_bad_input(&self, cause: &str) {
        self.resident.bad_input(&self.session, cause);
    }

    /// The error for a request that will get no answer of the server's. A call's outcome is
    /// recorded.
    pub fn fail(&self, id: &Id, request: &PendingRequest, outcome: Outcome, why: &str) -> String {
        if let PendingRequest::Call(judged) = request {
            self.report(judged, outcome, None);
        }
        rpc::error(Some(id), Code::Internal, why)
    }

    /// Ends a wait that can no longer be answered.
    pub fn abandon(&self, held: &Held, why: &str) {
        self.client.say(asking::withdrawal(&held.token));
        self.client.say(rpc::error(
            held.judged.call.id.as_ref(),
            Code::Internal,
            why,
        ));
        self.report(&held.judged, Outcome::Refused, None);
    }

    /// Fails every open request, and all that follow. Gives the sentence that they are told.
    pub fn fail_all(&self, what: &str) -> String {
        let why = format!("the MCP server {} {what}", self.name);
        let message = format!("interlock: {why}");
        let mut pending = self.pending();
        pending.failure = Some(message.clone());
        let sent = pending.take_sent();
        let held = pending.take_held();
        drop(pending);
        for (id, request) in sent {
            self.client
                .say(self.fail(&id, &request, Outcome::Failed, &message));
        }
        for held in held.iter() {
            self.abandon(held, &message);
        }
        why
    }

    pub fn close_record(&self) {
        self.resident.end(&self.session);
    }

    /// Clients keep a server's standard error in their logs.
    pub fn warn(&self, text: &str) {
        let _ = writeln!(std::io::stderr(), "interlock: {}", escape(text));
    }

    fn event(&self, call: &McpCall, phase: impl FnOnce(Action) -> Phase) -> Event {
        let server = Some(self.name.clone());
        let tool = call.tool.clone();
        let arguments = call.arguments.clone();
        Event {
            runtime: Runtime::Mcp,
            session: self.session.clone(),
            call_id: call
                .id
                .as_ref()
                .map(|id| mask_id(&shorten(id.key.text(), MAX_ID_LENGTH))),
            fired_at: None,
            tool: Some(call.tool.clone()),
            cwd: Some(self.cwd.clone()),
            roots: self.roots.clone(),
            phase: phase(Action::Mcp {
                server,
                tool,
                arguments,
            }),
        }
    }
}

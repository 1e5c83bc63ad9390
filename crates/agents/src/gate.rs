//! The hook point that is being answered, and what can be said there.

use interlock_core::os::System;
use interlock_core::{Action, Answer, Runtime, Verdict};
use serde_json::{Value, json};

use crate::adapter::Adapter;
use crate::install::WindowsLaunch;
use crate::tools::{LIST_RESOURCES, READ_RESOURCE};
use crate::{Advice, AskSupport, FailureRepeats, Revision, ToolOutput, capabilities};

/// The status that agents read as "block".
pub(crate) const BLOCK: u8 = 2;

/// Some agents run a call whose denial gives no reason.
const BARE_REASON: &str = "interlock did not let this through.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gate {
    runtime: Runtime,
    point: Point,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Point {
    BeforeTool,
    /// Repeats a call that was already seen before the tool.
    FollowUp,
    ConfigChange,
    /// The agent only reports.
    Notice,
}

/// What becomes of an ask at a gate.
#[must_use]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asking {
    Prompts,
    /// The caller must find out, for a headless client would hang.
    PromptsIfInteractive,
    /// Pass here: the follow-up hook asks.
    Deferred,
    Never,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    pub verdict: Verdict,
    /// The reason for an ask or a deny.
    pub message: String,
    /// For the person, whatever the verdict.
    pub warning: Option<String>,
}

/// A reply cut down to what its gate can carry.
pub(crate) struct FittedReply<'a> {
    pub verdict: Verdict,
    /// Never blank.
    pub reason: &'a str,
    pub warning: Option<&'a str>,
}

impl Gate {
    pub(crate) fn new(runtime: Runtime, point: Point) -> Self {
        Self { runtime, point }
    }

    /// The gate to assume when nothing could be read.
    pub fn before_tool(runtime: Runtime) -> Self {
        Self::new(runtime, Point::BeforeTool)
    }

    /// The gate of an event that only reports.
    pub fn notice(runtime: Runtime) -> Self {
        Self::new(runtime, Point::Notice)
    }

    pub fn runtime(self) -> Runtime {
        self.runtime
    }

    pub fn can_block(self) -> bool {
        self.point != Point::Notice
    }

    /// Whether this repeats a call that the agent already showed before the tool.
    pub fn is_follow_up(self) -> bool {
        self.point == Point::FollowUp
    }

    pub fn asking(self, action: Option<&Action>, asks_at_follow_up: bool) -> Asking {
        match (capabilities(self.runtime).ask, self.point) {
            (AskSupport::Always, Point::BeforeTool) => Asking::Prompts,
            (AskSupport::WhenInteractive, Point::BeforeTool) => Asking::PromptsIfInteractive,
            (AskSupport::OptInAtFollowUp, Point::FollowUp) if asks_at_follow_up => Asking::Prompts,
            (AskSupport::OptInAtFollowUp, Point::BeforeTool)
                if asks_at_follow_up && has_follow_up(action) =>
            {
                Asking::Deferred
            }
            _ => Asking::Never,
        }
    }

    /// The bytes that this agent honours. An ask that the gate could never show is a deny, and a
    /// gate that cannot block passes; the answer's own verdict says which it was.
    pub fn encode(self, reply: &Reply) -> Answer {
        let verdict = match reply.verdict {
            _ if !self.can_block() => Verdict::Pass,
            Verdict::Ask if self.asking(None, true) == Asking::Never => Verdict::Deny,
            verdict => verdict,
        };
        let has_words = |text: &&str| !text.trim().is_empty();
        let response = FittedReply {
            verdict,
            reason: Some(reply.message.as_str())
                .filter(has_words)
                .unwrap_or(BARE_REASON),
            warning: reply.warning.as_deref().filter(has_words),
        };
        let adapter = Adapter::of(self.runtime);
        let mut answer = (adapter.encode)(self.point, &response);
        if !System::THIS.has_posix_shell()
            && adapter.windows_launch == WindowsLaunch::ThroughShell
            && !answer.stdout.is_empty()
        {
            answer.exit = 0;
        }
        answer
    }

    /// The answer to an after-event, which also changes what the model gets of the tool's output.
    pub fn encode_revised(self, reply: &Reply, revision: &Revision) -> Answer {
        self.encode_with(
            reply,
            (Adapter::of(self.runtime).output.revise)(revision.output.body(), &revision.note),
        )
    }

    pub fn repeats_failures(self) -> FailureRepeats {
        Adapter::of(self.runtime).output.repeats_failures
    }

    pub fn starts_relay(self) -> bool {
        Adapter::of(self.runtime).output.starts_relay
    }

    /// The part of an output that the model reads.
    pub fn readable(self, output: &ToolOutput) -> Value {
        (Adapter::of(self.runtime).output.readable)(output.body())
    }

    /// None if this agent cannot add a note to this output.
    pub fn advice(self, output: &ToolOutput, note: &str) -> Option<Advice> {
        (Adapter::of(self.runtime).output.advise)(output, note).map(Advice)
    }

    /// The answer to an after-event, which also gives the model a note.
    pub fn encode_advised(self, reply: &Reply, advice: &Advice) -> Answer {
        self.encode_with(reply, advice.0.clone())
    }

    fn encode_with(self, reply: &Reply, mut body: Value) -> Answer {
        let answer = self.encode(reply);
        if let (Some(members), Ok(Value::Object(usual))) =
            (body.as_object_mut(), serde_json::from_str(&answer.stdout))
        {
            members.extend(usual);
        }
        Answer {
            stdout: format!("{body}\n"),
            ..answer
        }
    }
}

fn has_follow_up(action: Option<&Action>) -> bool {
    match action {
        Some(Action::Shell { .. }) => true,
        Some(Action::Mcp { tool, .. }) => tool != READ_RESOURCE && tool != LIST_RESOURCES,
        _ => false,
    }
}

impl FittedReply<'_> {
    pub fn reason_and_warning(&self) -> String {
        self.warning.map_or_else(
            || self.reason.to_owned(),
            |warning| format!("{}\n{warning}", self.reason),
        )
    }

    /// Exit 0, and this object alone on standard output.
    pub fn print(&self, body: &Value) -> Answer {
        Answer {
            verdict: self.verdict,
            stdout: format!("{body}\n"),
            ..Answer::default()
        }
    }

    /// Prints the object with the warning in it. The key is left out otherwise, as a null voids the
    /// whole answer.
    pub fn print_with_warning(&self, mut body: Value) -> Answer {
        if let Some(warning) = self.warning {
            body["systemMessage"] = warning.into();
        }
        self.print(&body)
    }

    pub fn silence(&self) -> Answer {
        if self.warning.is_some() {
            self.print_with_warning(json!({}))
        } else {
            Answer::default()
        }
    }

    /// For an agent whose answer to a pass has no place for the warning.
    pub fn and_warn_on_stderr(&self, answer: Answer) -> Answer {
        Answer {
            stderr: self
                .warning
                .map(|warning| format!("{warning}\n"))
                .unwrap_or_default(),
            ..answer
        }
    }

    /// Adds a second, independent way of refusing, which holds even if standard output is lost or
    /// misread.
    pub fn and_exit_blocking(&self, answer: Answer) -> Answer {
        Answer {
            exit: BLOCK,
            stderr: self.reason_and_warning() + "\n",
            ..answer
        }
    }

    /// A plugin of ours lets a call run after silence or a bare warning, and after nothing else.
    pub fn for_plugin(&self) -> Answer {
        let objection = json!({"decision": self.verdict, "reason": self.reason});
        match self.verdict {
            Verdict::Pass => self.silence(),
            Verdict::Ask => self.print_with_warning(objection),
            Verdict::Deny => self.and_exit_blocking(self.print_with_warning(objection)),
        }
    }

    /// The `PreToolUse` answer that Claude Code defined and Codex adopted.
    pub fn permission_decision(&self) -> Answer {
        self.print_with_warning(self.permission_decision_body())
    }

    pub fn permission_decision_body(&self) -> Value {
        json!({"hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": self.verdict,
            "permissionDecisionReason": self.reason,
        }})
    }
}

//! The adapters of callers that have no hooks, and so no settings to register in.

use interlock_core::{Answer, Verdict};
use serde_json::{Value, json};

use crate::adapter::Adapter;
use crate::edit::Syntax;
use crate::fields::Malformed;
use crate::gate::{BLOCK, FittedReply, Point};
use crate::install::WindowsLaunch;
use crate::install::{HookFile, Layout, Plan, Site};
use crate::output::{FailureRepeats, OutputContract};
use crate::{AskSupport, Capabilities, FailClosed, OutputControl};

pub(crate) static ADAPTER: Adapter = unhooked(
    "A custom agent",
    &["It is judged only on the calls that it shows, and must itself obey the reply."],
);

pub(crate) static GATEWAY: Adapter = unhooked(
    "The MCP gateway",
    &["It sees neither the client's own tools nor the servers that are not behind it."],
);

/// Its caller hands over typed events, and has no settings in which to register or examine a hook.
const fn unhooked(title: &'static str, blind_spots: &'static [&'static str]) -> Adapter {
    Adapter {
        capabilities: Capabilities {
            title,
            observed_on: None,
            ask: AskSupport::Always,
            fail_closed: FailClosed::Always,
            output: OutputControl::ReplaceOnSuccess,
            call_ids: true,
            refuses_config_changes: false,
            reports_skipped_as_run: false,
            needs_trust: false,
            loses_fast_answers: false,
            blind_spots,
        },
        before_tool: "before",
        other_gates: &[],
        dialog_event: None,
        is_interactive: |_| true,
        keeps_ask: |_| true,
        shows_stderr: false,
        expands_variables: false,
        windows_launch: WindowsLaunch::Direct,
        claims: |_, _| false,
        normalise: None,
        decode: |_, _, _| Err(Malformed::Missing("action")),
        encode,
        output: OutputContract {
            repeats_failures: FailureRepeats::Never,
            starts_relay: false,
            read: |_, _, _| None,
            revise: |body, note| json!({"output": body, "note": note}),
            advise: |_, note| Some(json!({"note": note})),
            readable: Value::clone,
        },
        shell: None,
        switches_hook_off: None,
        transcripts: None,
        plan: no_registration,
        examine: |_| {},
    }
}

/// The part of a reply that receipts keep.
fn encode(_: Point, response: &FittedReply<'_>) -> Answer {
    if response.verdict == Verdict::Pass {
        return Answer::default();
    }
    Answer {
        exit: BLOCK,
        ..response.print(&json!({"verdict": response.verdict, "reason": response.reason}))
    }
}

fn no_registration(site: &Site) -> Plan {
    Plan::of(HookFile {
        path: site.folder(),
        runtime: site.runtime,
        syntax: Syntax::Lenient,
        layout: Layout::Grouped,
        entries: Vec::new(),
        check: |_| Err("this runtime has no hooks".to_owned()),
        switched_off: |_| None,
    })
}

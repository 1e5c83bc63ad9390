//! The findings as plain text, for an auditor. Times are in UTC.

use std::path::PathBuf;

use interlock_core::text::escape;
use interlock_core::{Entry, Receipt, Tuning};
use interlock_store::{Locations, PublicKey};
use jiff::Timestamp;

use super::events::{Events, Evidence, Span};
use super::findings::{Findings, MachineFindings};
use crate::commands::policy::show;
use crate::commands::verify::exported::ChainState;
use crate::output::{counted, fitted};
use crate::tally::Counts;

const MAX_ACTION_WIDTH: usize = 100;
const LIMITS: &str = "\
  It is evidence of what interlock recorded. It is no statement of compliance.
  A call that fired no hook has no receipt. Statuses show whether the hooks were in place.
  A machine that sent nothing in the period is not here. `interlock fleet --expect` finds those.
  Times come from each machine's own clock.
  Whoever can run code as an account can rewrite its record until a copy has left the machine.
";

/// The figures, a line each.
pub fn overview(findings: &Findings) -> Vec<String> {
    let sum = |count: &dyn Fn(&Events) -> u64| -> u64 {
        findings
            .machines
            .iter()
            .map(|machine| count(&machine.events))
            .sum()
    };
    let calls = |count: fn(&Counts) -> u64| sum(&|it| it.calls.values().map(count).sum());
    let machines = |is_counted: fn(&MachineFindings) -> bool| {
        findings.machines.iter().filter(|it| is_counted(it)).count()
    };
    let unwitnessed = |it: &Events| {
        it.approvals
            .iter()
            .filter(|it| it.witness == Evidence::None)
            .count() as u64
    };
    let mut lines = vec![
        format!(
            "Machines: {}. Seen unguarded: {}. With no status to tell: {}. With a damaged or incomplete record: {}.",
            findings.machines.len(),
            machines(|it| !it.events.unguarded.is_empty()),
            machines(|it| it.events.statuses == 0),
            machines(|it| it.chain.chain != ChainState::Intact)
        ),
        format!(
            "Calls: {}. Held: {}. Denied: {}. Let through by observe mode: {}.",
            calls(|it| it.calls),
            calls(|it| it.held),
            calls(|it| it.denied),
            calls(|it| it.would_interrupt())
        ),
        format!(
            "Held calls that then went ahead: {}. Without a witness: {}.",
            sum(&|it| it.approvals.len() as u64),
            sum(&unwitnessed)
        ),
        format!(
            "Exceptions and lowered verdicts: {}. Contradictions: {}. Outputs with an exposed secret: {}.",
            sum(&|it| (it.exceptions.len() + it.lowered.len()) as u64),
            sum(&|it| it.contradictions.len() as u64),
            sum(&|it| it.secrets_exposed.len() as u64)
        ),
    ];
    lines.extend(left_out(findings));
    lines
}

fn left_out(findings: &Findings) -> Option<String> {
    let count = findings.omissions.unreadable;
    (count > 0).then(|| {
        format!(
            "Left out: {} that could not be read.",
            counted(count, "line")
        )
    })
}

pub fn text(findings: &Findings, key: &PublicKey) -> String {
    let since = findings
        .period
        .since
        .map_or("the start of the record".to_owned(), at);
    let until = at(findings.period.until.unwrap_or(findings.written));
    let mut text = format!(
        "Evidence of coding agents' tool calls, from {since} to {until}\n\
         Written at {} by interlock {}, and signed by the key {}\n\
         To check it: interlock audit --verify FOLDER\n",
        at(findings.written),
        env!("CARGO_PKG_VERSION"),
        key.fingerprint()
    );
    text += &section("Overview", overview(findings));
    text += &section("Policies in force", policies(findings));
    for (title, lines) in [
        ("Coverage", coverage as fn(&MachineFindings) -> Vec<String>),
        ("Approvals", approvals),
        ("Exceptions", exceptions),
        ("Changes by people", changes),
        (
            "Contradictions: calls that ran against the guard's answer",
            contradictions,
        ),
        ("Secrets that reached a model", exposures),
    ] {
        text += &section(title, by_machine(findings, lines));
    }
    let mut gaps = by_machine(findings, |machine| machine.chain.problems.clone());
    gaps.extend(left_out(findings));
    text += &section("Gaps and damage", gaps);
    text += &section("Checkpoints", by_machine(findings, checkpoints));
    text + "\nWhat this bundle does not show\n  " + LIMITS
}

fn section(title: &str, lines: Vec<String>) -> String {
    let body = if lines.is_empty() {
        "none".to_owned()
    } else {
        lines.join("\n  ")
    };
    format!("\n{title}\n  {body}\n")
}

fn by_machine(findings: &Findings, lines: fn(&MachineFindings) -> Vec<String>) -> Vec<String> {
    let mut all = Vec::new();
    for machine in &findings.machines {
        let own = lines(machine);
        if !own.is_empty() {
            all.push(machine.chain.machine.to_string());
            all.extend(own.iter().map(|line| format!("  {}", escape(line))));
        }
    }
    all
}

fn at(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M:%S UTC").to_string()
}

fn during(span: Span) -> String {
    if span.first == span.last {
        format!("at {}", at(span.first))
    } else {
        format!("from {} to {}", at(span.first), at(span.last))
    }
}

fn policies(findings: &Findings) -> Vec<String> {
    let mut used: Vec<_> = findings
        .policies
        .iter()
        .filter_map(|(digest, it)| Some((it.span?, digest, it)))
        .collect();
    used.sort_by_key(|(span, ..)| span.first);
    let mut lines = Vec::new();
    for (span, digest, policy) in used {
        lines.push(format!(
            "{digest:.12}: {}, {}",
            counted(policy.calls, "call"),
            during(span)
        ));
        lines.push(match &policy.release {
            Some(release) => format!("  the built-in rules of interlock {release}"),
            None => "  its files are not in the record".to_owned(),
        });
        for file in &policy.files {
            let note = if file.exact {
                ""
            } else {
                ", with parts masked, so it cannot be checked against its hash"
            };
            lines.push(format!(
                "  {}: {} (policies/{}{note})",
                file.layer, file.file, file.copy
            ));
        }
    }
    lines.iter().map(|line| escape(line)).collect()
}

fn coverage(MachineFindings { events, .. }: &MachineFindings) -> Vec<String> {
    let mut lines = Vec::new();
    for (runtime, counts) in &events.calls {
        let calls = counted(counts.calls, "call");
        lines.push(format!(
            "{runtime}: {calls}, {} held, {} denied",
            counts.held, counts.denied
        ));
    }
    lines.push(match (events.statuses, events.longest_silence) {
        (0, _) => {
            "no status in the period, so nothing shows that the hooks were in place".to_owned()
        }
        (count, Some(span)) => {
            format!(
                "statuses: {count}; the longest silence was {}",
                during(span)
            )
        }
        (count, None) => format!("statuses: {count}"),
    });
    let last = events.last_status.map(at).unwrap_or_default();
    for agent in events.agents.iter().filter(|agent| agent.enforcing) {
        lines.push(match &agent.proved {
            Some(proof) => format!(
                "{} was enforcing at the last status, at {last}; proof at {}: {}",
                agent.runtime,
                at(proof.time),
                proof.verdict
            ),
            None => format!(
                "{} was enforcing at the last status, at {last}, by its settings; never proved",
                agent.runtime
            ),
        });
    }
    for (why, span) in &events.unguarded {
        lines.push(format!("NOT GUARDED {}: {why}", during(*span)));
    }
    lines
}

fn approvals(machine: &MachineFindings) -> Vec<String> {
    let mut lines = Vec::new();
    for it in &machine.events.approvals {
        let rules = Vec::from_iter(it.rules.iter().cloned()).join(", ");
        let action = fitted(&it.action, MAX_ACTION_WIDTH);
        lines.push(format!(
            "{}  {}  witness: {}  [{rules}]  {action}",
            at(it.time),
            it.receipt,
            it.witness
        ));
    }
    lines
}

/// Whose home it is cannot be told, so paths stay in full.
fn no_home() -> Locations {
    Locations::under(PathBuf::from("~"))
}

fn exceptions(MachineFindings { events, .. }: &MachineFindings) -> Vec<String> {
    let mut lines = Vec::new();
    for seen in &events.exceptions {
        let exception = show::exception(&seen.exception, &no_home());
        lines.push(format!(
            "{exception} ({}; seen {})",
            seen.layer,
            during(seen.span)
        ));
    }
    for rule in &events.lowered {
        lines.push(format!("{rule} had a lower verdict than is built in"));
    }
    for (rule, calls) in &events.lifted_matches {
        lines.push(format!("{rule} was lifted for {}", counted(*calls, "call")));
    }
    lines
}

fn changes(machine: &MachineFindings) -> Vec<String> {
    let mut lines = Vec::new();
    for receipt in &machine.events.changes {
        for what in change(receipt) {
            lines.push(format!("{}  {}  {what}", at(receipt.time), receipt.id));
        }
    }
    lines
}

fn change(receipt: &Receipt) -> Vec<String> {
    vec![match &receipt.entry {
        Entry::Approval(it) => {
            let folder = it
                .folder
                .as_ref()
                .map(|it| format!(", and work in {}", it.display()));
            format!(
                "approved the held call {}{} ({})",
                it.held,
                folder.unwrap_or_default(),
                it.reach
            )
        }
        Entry::Revocation { approval } => format!("took back the approval {approval}"),
        Entry::Registration(it) => format!("{}: {} ({})", it.change, it.runtime, it.scope),
        Entry::Tuning(Tuning::Exceptions { added, removed }) => {
            let added = added.iter().map(|it| ("added", it));
            let all = added.chain(removed.iter().map(|it| ("removed", it)));
            return all
                .map(|(verb, it)| {
                    format!("{verb} the exception {}", show::exception(it, &no_home()))
                })
                .collect();
        }
        Entry::Tuning(Tuning::Trust { project, .. }) => {
            format!("trusted the policy of {}", project.display())
        }
        Entry::Tuning(Tuning::WithdrawTrust { project }) => {
            format!("withdrew trust from {}", project.display())
        }
        Entry::Tuning(Tuning::Mode { mode }) => format!("set the mode to {mode}"),
        Entry::Tuning(Tuning::Confinement { mode }) => format!("set confinement to {mode}"),
        _ => return Vec::new(),
    }]
}

fn contradictions(machine: &MachineFindings) -> Vec<String> {
    let mut lines = Vec::new();
    for it in &machine.events.contradictions {
        let action = fitted(&it.action, MAX_ACTION_WIDTH);
        lines.push(format!(
            "{}  {}  {}: {}: {action}",
            at(it.time),
            it.receipt,
            it.runtime,
            it.contradiction.summary()
        ));
    }
    lines
}

fn exposures(machine: &MachineFindings) -> Vec<String> {
    let exposed = machine.events.secrets_exposed.iter();
    exposed
        .map(|it| {
            format!(
                "{}  {}  {}: {}",
                at(it.time),
                it.receipt,
                it.runtime,
                it.secrets
            )
        })
        .collect()
}

fn checkpoints(MachineFindings { chain, events }: &MachineFindings) -> Vec<String> {
    let (state, extent) = chain.headline();
    let mut lines = vec![format!(
        "{state}: {extent}; {}",
        counted(events.checkpoints, "checkpoint")
    )];
    lines.extend(chain.signers.iter().map(|key| format!("key {key}")));
    lines
}

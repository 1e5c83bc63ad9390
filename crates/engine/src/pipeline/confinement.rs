//! The hook's part in [confinement](crate::confine): it leaves each shell call's grant, and explains
//! what the command was refused.

use std::path::{Path, PathBuf};

use interlock_agents::ToolOutput;
use interlock_agents::shell::{KnownBy, contract};
use interlock_core::confine::{
    ConfinementReport, Grant, READ_RULE, RefusedPath, Unwrapped, WRITE_RULE,
};
use interlock_core::facts::{Confinement, Facts};
use interlock_core::mask::mask;
use interlock_core::policy::Scope;
use interlock_core::text::{escape, literal_glob, shell_quote, slashed};
use interlock_core::{Action, Analysis, Effect, EffectKind, Event, Outcome, Target, Verdict};
use interlock_os::sandbox::Access;
use interlock_store::{GrantState, Marker, ShellGrant};

use super::Response;
use super::request::Request;
use crate::binary_path;
use crate::confine::refusals::{self, Refusal};
use crate::confine::{self, Profile, Wrapping, setup};
use crate::evaluate::Evaluation;

const NO_PATH: &str = "interlock confines this command: it can change only the project, temp \
     folders and caches, and cannot read the user's credentials. If that is why permission was \
     denied, tell the user.";

/// None where nobody asks for confinement.
pub fn wrapping(request: &Request, event: &Event, action: &Action) -> Option<Wrapping> {
    let is_agents_command = event.runtime.is_hooked() && matches!(action, Action::Shell { .. });
    (is_agents_command && confine::is_wanted(&request.policies().policy))
        .then(|| setup::wrapping(request.locations(), event.runtime, &event.session))
}

/// After an ask too, since the person may say yes.
pub fn leave_grant(
    request: &Request,
    event: &Event,
    action: &Action,
    evaluation: &Evaluation,
    response: &mut Response,
) {
    if response.reply.verdict == Verdict::Deny {
        return;
    }
    let Some(granting) = &evaluation.granting else {
        return;
    };
    // A policy that is shared with a Mac should not warn there at every session.
    if let Some(why) = granting
        .record
        .unwrapped
        .filter(|why| *why != Unwrapped::OtherSystem)
        && request
            .data()
            .markers()
            .insert(Marker::WarnedUnwrapped(event.runtime, &event.session))
    {
        response.warn(format_args!(
            "this session's commands are NOT confined: {}",
            why.cause()
        ));
    }
    if let Some(grant) = &granting.grant
        && let Err(error) = stored_grants(request, event, action)
            .iter()
            .try_for_each(|stored| stored.leave(grant.clone()))
    {
        response.warn(format_args!(
            "this command gets only what every confined one does: {}",
            escape(&error.to_string())
        ));
    }
}

/// Ends the call's grant, and tells the model and the person of any path that it refused.
pub fn explain(
    request: &Request,
    event: &Event,
    action: &Action,
    outcome: Outcome,
    output: Option<&ToolOutput>,
    response: &mut Response,
) -> Option<ConfinementReport> {
    if !confine::is_in_force(&request.policies().policy) {
        return None;
    }
    let stored = stored_grants(request, event, action);
    let (grant, state) = stored.iter().find_map(ShellGrant::look)?;
    // Such a call may be reported before its shell has started.
    if state == GrantState::Waiting && request.is_sent_to_background() {
        return None;
    }
    for stored in &stored {
        if let Some((_, state)) = stored.look() {
            stored.remove(state);
        }
    }
    if outcome == Outcome::Refused || grant.unconfined.is_some() {
        return None;
    }
    let mode = request.decoded()?.permission_mode.as_deref();
    if state == GrantState::Waiting
        && outcome == Outcome::Ran
        && (contract(event.runtime)?.takes_grant)(mode)
    {
        response.warn(
            "this command ran UNCONFINED: the agent started a shell that skips the wrapper. See: \
             interlock doctor",
        );
        return Some(ConfinementReport::Missed);
    }
    let output = output?;
    let report = explain_refusals(request, event, &grant, output, response);
    if !grant.withheld.is_empty() && (outcome == Outcome::Failed || report.is_some()) {
        let paths: Vec<String> = grant
            .withheld
            .iter()
            .map(|it| request.locations().short(it))
            .collect();
        let note = format!(
            "interlock gave this call no access to {}, since it also runs a program that cannot \
             be read. If that is why it failed, run its parts as calls of their own.",
            paths.join(", ")
        );
        response.tell_model(output, &note);
    }
    report
}

fn explain_refusals(
    request: &Request,
    event: &Event,
    grant: &Grant,
    output: &ToolOutput,
    response: &mut Response,
) -> Option<ConfinementReport> {
    // Of the masked output, since its paths are repeated and stored.
    let masked = response.revision.as_ref().map(|it| it.output.clone());
    let complaints = refusals::complaints(&masked.as_ref().unwrap_or(output).texts());
    if complaints.is_empty() {
        return None;
    }
    let home = &request.locations().home;
    let profile = Profile::new(request.locations(), grant);
    let mut refusals = refusals::find(&complaints, &profile, home, event.cwd.as_deref());
    if refusals.is_empty() {
        refusals.extend(refusals::of_working_folder(
            &grant.working_folders,
            &profile,
            home,
        ));
    }
    if refusals.is_empty() {
        if grant.has_foreign {
            response.tell_model(output, NO_PATH);
        }
        return None;
    }
    let mut refused = Vec::new();
    for refusal in &refusals {
        let rule = match refusal.of {
            Confinement::Read => READ_RULE,
            _ => WRITE_RULE,
        };
        let objection = objection(request, refusal, rule);
        let allow = how_to_allow(request, refusal, rule, &profile);
        response.tell_model(
            output,
            &format!("interlock: {objection}\nThe user can allow it with: {allow}"),
        );
        let reason = objection.lines().next().unwrap_or_default();
        response.warn(format_args!("{reason} To allow it: {allow}"));
        refused.push(RefusedPath {
            path: mask(&slashed(&refusal.path)),
            rule: rule.to_owned(),
        });
    }
    Some(ConfinementReport::Refused(refused))
}

/// The rule's reason and its advice, on a line each.
fn objection(request: &Request, refusal: &Refusal, rule: &str) -> String {
    let target = Target::Exact(slashed(&refusal.path).into_owned());
    let mut analysis = Analysis::default();
    let facts = Facts::NONE.confinement(refusal.of);
    analysis.push(Effect::new(EffectKind::Confine, target, facts));
    let scope = Scope::new(&request.locations().home, request.project(), request.time);
    let decision = request.policies().policy.decide(&analysis, &scope);
    match decision.matches.iter().find(|found| found.rule == rule) {
        Some(found) => {
            let instead = found.instead.as_deref().unwrap_or_default();
            format!("{} ({rule})\n{instead}", found.reason)
        }
        None => format!(
            "Confinement refused {}. ({rule})",
            request.locations().short(&refusal.path)
        ),
    }
}

fn how_to_allow(request: &Request, refusal: &Refusal, rule: &str, profile: &Profile) -> String {
    let home = &request.locations().home;
    let path = match refusal.of {
        Confinement::Read => &refusal.path,
        _ => folder_to_allow(&refusal.path, home),
    };
    let glob = match path.strip_prefix(home) {
        Ok(rest) => format!("~/{}", literal_glob(&slashed(rest))),
        Err(_) => literal_glob(&slashed(path)),
    };
    let glob = escape(&shell_quote(&mask(&glob)));
    let interlock = binary_path::command_name();
    let allow = |rule| format!("{interlock} allow {rule} --path {glob} --reason WHY");
    // Nothing can be made in a folder while it hides a credential.
    if rule == WRITE_RULE && profile.least_access(path) == Access::None {
        return format!("{} && {}", allow(READ_RULE), allow(rule));
    }
    allow(rule)
}

/// To make or remove a file takes its folder. But neither a whole home nor a tree of the system is
/// suggested.
fn folder_to_allow<'a>(path: &'a Path, home: &Path) -> &'a Path {
    let is_too_wide = |folder: &&Path| {
        let in_home = folder.strip_prefix(home).ok().and_then(Path::to_str);
        home.starts_with(folder)
            || folder.components().count() < 3
            || in_home.is_some_and(|rest| {
                [".config", ".local", ".local/share", ".local/state"].contains(&rest)
            })
    };
    match path.parent() {
        Some(folder) if !path.is_dir() && !is_too_wide(&folder) => folder,
        _ => path,
    }
}

/// One for each shell that the call starts.
fn stored_grants(request: &Request, event: &Event, action: &Action) -> Vec<ShellGrant> {
    let (Action::Shell { command, .. }, Some(contract)) = (action, contract(event.runtime)) else {
        return Vec::new();
    };
    let calls = match contract.known_by {
        KnownBy::CallId(_) => Vec::from_iter(event.call_id.clone()),
        KnownBy::Command { in_call, .. } => in_call(command),
    };
    let root = request.roots().first().map(PathBuf::as_path);
    calls
        .iter()
        .filter_map(|call| confine::grant_of(request.locations(), event.runtime, root, call))
        .collect()
}

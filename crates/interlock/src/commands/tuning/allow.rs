//! `allow`: writes an exception to the user's policy.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::{ArgGroup, Args};
use interlock_core::facts::Environment;
use interlock_core::facts::When;
use interlock_core::policy::{Exception, Layer, Policy, from_home};
use interlock_core::text::{escape, literal_glob, nearest, slashed};
use interlock_core::{Action, Decided, Entry, Verdict};
use interlock_engine::advice::Subject;
use interlock_engine::policies::{Copies, Policies};
use interlock_engine::{masked_policy, project};
use interlock_os::path::Canonical;
use interlock_store::Locations;
use jiff::Timestamp;

use super::exceptions::{self, UserPolicy, same_limits};
use super::narrowest;
use super::project_at;
use crate::commands::options::future;
use crate::commands::policy::show;
use crate::commands::{approve, history};
use crate::output::{Form, Status, Tone, say, warn};
use crate::person::Person;

const RECEIPTS_SEARCHED: usize = 50_000;

#[derive(Args)]
#[command(group = ArgGroup::new("limits").multiple(true).args(["path", "host", "environment", "branch", "command", "project"]))]
pub struct AllowArgs {
    /// A rule, or the id of a receipt to derive the exception from; with --remove, a rule or a
    /// number from --list
    #[arg(value_name = "RULE|ID", required_unless_present_any = ["list", "expired"])]
    pub(super) what: Option<String>,
    /// Only these paths; `~/` is the home, and a relative one starts at the project
    #[arg(long, value_name = "GLOB", value_parser = path_glob)]
    path: Option<String>,
    /// Only these hosts
    #[arg(long, value_name = "GLOB", value_parser = host_glob)]
    host: Option<String>,
    /// Only where it lands here: local, production or unknown
    #[arg(long, value_name = "NAME", value_parser = environment)]
    environment: Option<Environment>,
    /// Only pushes to these branches
    #[arg(long, value_name = "GLOB", value_parser = some_text)]
    branch: Option<String>,
    /// Only this whole command, letter for letter
    #[arg(long, value_name = "TEXT", value_parser = some_text)]
    command: Option<String>,
    /// Only in the project that holds this folder, and in its other worktrees
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Why, for whoever reads the policy later
    #[arg(long, value_name = "TEXT", value_parser = some_text, required_unless_present_any = ["list", "remove"])]
    reason: Option<String>,
    /// When it ends: 2h, 7d, 2027-01-31 or 2027-01-31T18:00
    #[arg(long, value_name = "WHEN", value_parser = future)]
    expires: Option<Timestamp>,
    /// List the exceptions
    #[arg(long, conflicts_with_all = ["what", "limits", "reason", "expires", "remove", "expired"])]
    list: bool,
    /// With --list: print them as JSON
    #[arg(long, conflicts_with_all = ["what", "remove"])]
    json: bool,
    /// Remove your exceptions that fit all that is given
    #[arg(long, conflicts_with_all = ["reason", "expires"])]
    remove: bool,
    /// With --remove: those that have expired
    #[arg(long, conflicts_with = "reason")]
    pub(super) expired: bool,
}

pub fn allow(args: &AllowArgs) -> Result<Status> {
    let locations = Locations::from_environment()?;
    if args.list {
        return exceptions::list(&locations, Form::json_if(args.json));
    }
    let given = Exception {
        rule: args.what.clone().unwrap_or_default(),
        path: args.path.clone(),
        host: args.host.clone(),
        environment: args.environment,
        branch: args.branch.clone(),
        command: args.command.clone(),
        project: args
            .project
            .as_deref()
            .map(|folder| project_at(folder, &locations))
            .transpose()?,
        reason: args.reason.clone().unwrap_or_default(),
        expires: args.expires,
    };
    if args.remove {
        exceptions::remove(&locations, args, &given)
    } else {
        add(&locations, given)
    }
}

fn add(locations: &Locations, given: Exception) -> Result<Status> {
    let person = Person::present("make an exception")?;
    if let Some(folder) = &given.project {
        ensure!(
            folder.is_dir(),
            "there is no folder {}",
            locations.short(folder)
        );
    }
    if let Some(command) = &given.command {
        ensure!(
            !looks_like_pattern(command) || was_called(command, locations),
            "--command is compared letter for letter, so its * is no wildcard and this would never \
             match. Give the exact command, or limit the exception with --environment, --path, \
             --host or --branch"
        );
    }
    let user = UserPolicy::open(locations)?;
    let (wanted, policy) = requested(locations, given)?;
    for exception in &wanted {
        let rule = escape(&exception.rule);
        let lock = policy.lock_on(&exception.rule);
        if let Some(lock) = lock.filter(|lock| lock.layer == Layer::Managed) {
            let file = locations.short(&lock.file);
            warn(format_args!(
                "an exception would change nothing: {file} locks {rule}"
            ));
            if let Some(contact) = policy.contact() {
                warn(format_args!("contact: {contact}"));
            }
            return Ok(Status::Finding);
        }
        if let Some((verdict, floor)) = held_by_managed(&policy, &exception.rule) {
            let file = format!("the policy in {}", locations.short(&locations.managed));
            if floor == verdict {
                warn(format_args!(
                    "an exception would change nothing: {file} holds {rule} at {floor}"
                ));
                return Ok(Status::Finding);
            }
            warn(format_args!(
                "{file} lets an exception lower {rule} only to {floor}"
            ));
        }
    }

    // Allowing the same again renews it.
    let added: Vec<Exception> = wanted
        .into_iter()
        .filter(|new| !user.exceptions.contains(new))
        .collect();
    let is_renewed = |_, old: &Exception| {
        added
            .iter()
            .any(|new| same_limits(old, new, &locations.home))
    };
    let change = user.changing(is_renewed, &added)?;
    if !change.edit.changes() {
        say!("Your policy has this exception already.")?;
        return Ok(Status::Fine);
    }
    change.show()?;
    for exception in &added {
        let masked = masked_policy::exception(exception, locations);
        say!("Lifts {}", show::exception(&masked, locations))?;
        if exception
            .command
            .as_ref()
            .is_some_and(|it| it.contains('*'))
        {
            say!(
                "{}",
                Tone::Caution.paint("The * in the command matches only a *.")
            )?;
        }
        if exception.lifts_whole_rule() {
            let place = if exception.project.is_some() {
                "this project"
            } else {
                "every project"
            };
            say!(
                "{}",
                Tone::Caution.paint(format!(
                    "That switches the rule off for every call in {place}."
                ))
            )?;
        } else if exception.command.is_some()
            && exception.path.is_none()
            && exception.host.is_none()
        {
            say!(
                "{}",
                Tone::Caution
                    .paint("That holds even if a script that this command runs is changed later.")
            )?;
        }
    }
    if added.iter().any(|it| it.rule == "secret.show") {
        say!(
            "The call will run, but the secret is still masked in its output, unless your policy has output.secrets = \"off\"."
        )?;
    }
    change.offer(
        &person,
        "Write this?",
        locations,
        "Allowed. `interlock allow --list` shows your exceptions.",
    )
}

/// A shell's own `*` is quoted, or stands in an argument that names files.
fn looks_like_pattern(command: &str) -> bool {
    let unquoted: String = command.split(['\'', '"']).step_by(2).collect();
    let mut words = unquoted.split_whitespace();
    words.next().is_some_and(|program| program.contains('*'))
        || words.any(|word| word.contains('*') && !word.contains(['/', '.']))
}

fn was_called(command: &str, locations: &Locations) -> bool {
    let ledger = locations.data.ledger();
    let mut recent = ledger.newest_first().take(RECEIPTS_SEARCHED).flatten();
    recent.any(|record| match record.receipt.entry {
        Entry::Decision(decided) => {
            matches!(&decided.action, Some(Action::Shell { command: made, .. }) if made.trim() == command)
        }
        _ => false,
    })
}

/// The exceptions that were asked for, and the policy of their project.
fn requested(locations: &Locations, given: Exception) -> Result<(Vec<Exception>, Policy)> {
    let load = |project: &Option<PathBuf>| {
        Policies::load(locations, project.as_slice(), Copies::Leave).policy
    };
    let policy = load(&given.project);
    let is_rule = |policy: &Policy| {
        policy
            .all_rules()
            .iter()
            .any(|active| active.rule.id == given.rule)
    };
    if !is_rule(&policy)
        && given.project.is_none()
        && is_rule(&load(&project::current(&locations.home).ok()))
    {
        bail!(
            "{} is this project's own rule; add `--project .`",
            escape(&given.rule)
        );
    }
    let is_id = !is_rule(&policy)
        && given
            .rule
            .trim()
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric());
    let (wanted, policy) = if is_id {
        let decided = recorded_call(locations, &given)?;
        let policy = load(&decided.project);
        (narrowest::for_call(&decided, &policy, &given)?, policy)
    } else {
        let for_target = behind_link(&given, locations);
        (
            Vec::from_iter([given].into_iter().chain(for_target)),
            policy,
        )
    };
    wanted
        .iter()
        .try_for_each(|exception| check_against_its_rule(exception, &policy))?;
    Ok((wanted, policy))
}

/// The same for where its path leads, since a write is judged by that.
fn behind_link(given: &Exception, locations: &Locations) -> Option<Exception> {
    let glob = given.path.as_deref()?;
    let (literal, rest) = match glob.find(['*', '?', '[', '{']) {
        Some(wildcard) => glob.split_at(glob[..wildcard].rfind('/')?),
        None => (glob, ""),
    };
    let home = locations.home.canonical().ok()?;
    let named = from_home(Path::new(literal), &home);
    let target = named
        .canonical()
        .ok()
        .filter(|it| named.is_absolute() && *it != named)?;
    let written = target
        .strip_prefix(&home)
        .map_or(target.clone(), |it| Path::new("~").join(it));
    Some(Exception {
        path: Some(literal_glob(&slashed(&written)) + rest),
        ..given.clone()
    })
}

fn recorded_call(locations: &Locations, given: &Exception) -> Result<Decided> {
    let record =
        history::find(&locations.data.ledger(), Some(&given.rule)).map(|found| found.record);
    let record = record.with_context(|| format!("{} is not a rule", escape(&given.rule)))?;
    ensure!(
        given.path.is_none()
            && given.host.is_none()
            && given.environment.is_none()
            && given.branch.is_none()
            && given.command.is_none()
            && given.project.is_none(),
        "a receipt gives its own limits; name the rule instead to choose others"
    );
    let Entry::Decision(mut decided) = record.receipt.entry else {
        bail!("that receipt is not of a call")
    };
    // A receipt leaves out the text that a command writes to a file. A call that still waits has
    // it.
    let waiting = approve::waiting(locations, &record.receipt.id)
        .filter(|call| !call.is_masked && call.bytes_left_out == 0);
    if let (Some(Action::Shell { command, .. }), Some(waiting)) = (&mut decided.action, waiting) {
        *command = waiting.text;
    }
    Ok(*decided)
}

/// Refuses what would load and then never apply.
fn check_against_its_rule(exception: &Exception, policy: &Policy) -> Result<()> {
    let rules = policy.all_rules();
    let name = escape(&exception.rule);
    let Some(active) = rules.iter().find(|active| active.rule.id == exception.rule) else {
        match nearest(
            &exception.rule,
            rules.iter().map(|active| active.rule.id.as_str()),
        ) {
            Some(meant) => bail!("there is no rule `{name}`; did you mean `{meant}`?"),
            None => bail!("there is no rule `{name}`; `interlock policy show` lists them"),
        }
    };
    for key in exception.fact_keys() {
        ensure!(
            When::applies(key, active.rule.effect),
            "what {name} is about has no {key}, so --{key} would never match"
        );
    }
    match (
        Subject::of(active.rule.effect),
        &exception.path,
        &exception.host,
    ) {
        (_, Some(_), Some(_)) => {
            bail!("an effect has a path or a host, never both; give one of them")
        }
        (Subject::Path, _, Some(_)) => {
            bail!("{name} is about paths, so --host would never match; use --path")
        }
        (Subject::Host, Some(_), _) => {
            bail!("{name} is about hosts, so --path would never match; use --host")
        }
        (Subject::Other, Some(_), _) | (Subject::Other, _, Some(_)) => {
            bail!("{name} is about neither paths nor hosts; limit it with --command or --project")
        }
        _ => Ok(()),
    }
}

/// A rule's verdict and the least that an exception makes of it, if that is more than a pass.
fn held_by_managed(policy: &Policy, rule: &str) -> Option<(Verdict, Verdict)> {
    let bounds = policy
        .all_rules()
        .into_iter()
        .filter(|active| active.rule.id == rule)
        .map(|it| policy.bounds(&it));
    bounds
        .reduce(|one, other| (one.0.max(other.0), one.1.max(other.1)))
        .filter(|(_, floor)| !floor.is_pass())
}

fn some_text(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() {
        Err("it is empty")
    } else {
        Ok(text.trim().to_owned())
    }
}

fn path_glob(glob: &str) -> Result<String, &'static str> {
    match glob {
        "" => Err("it is empty"),
        "~" => Ok("~/".to_owned()),
        "." => Ok("./".to_owned()),
        _ if glob.starts_with('$') => Err("variables are not expanded; `~/` is the home"),
        _ if glob.split('/').any(|part| part == "..") => {
            Err("paths are judged without `..`; write it from `/` or `~/`")
        }
        _ => Ok(glob.to_owned()),
    }
}

fn host_glob(glob: &str) -> Result<String, &'static str> {
    if glob.contains('/') || glob.matches(':').count() == 1 {
        return Err("a host has no scheme, port or path");
    }
    some_text(glob)
}

fn environment(word: &str) -> Result<Environment, &'static str> {
    word.parse()
        .map_err(|_| "it is local, production or unknown")
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use interlock_core::Verdict::{Ask, Deny};

    use super::*;

    #[test]
    fn a_managed_verdict_or_ceiling_is_seen_to_outlast_an_exception() {
        const RULE: &str = "git.force-push";
        let held = |managed: &str, user: &str| {
            let mut policy = Policy::default();
            policy
                .add(Layer::Managed, Path::new("managed"), managed)
                .unwrap();
            policy.add(Layer::User, Path::new("user"), user).unwrap();
            held_by_managed(&policy, RULE)
        };
        let verdict = |verdict| format!("[verdicts]\n'{RULE}' = '{verdict}'");
        assert_eq!(held("", &verdict(Deny)), None);
        assert_eq!(held(&verdict(Ask), ""), Some((Ask, Ask)));
        assert_eq!(held(&verdict(Ask), &verdict(Deny)), Some((Deny, Ask)));
        assert_eq!(held("max_risk = 'low'", ""), Some((Deny, Deny)));
    }
}

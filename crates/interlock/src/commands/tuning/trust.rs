//! `trust`: lets the exact bytes of a project's policy loosen the user's.

use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result};
use clap::Args;
use interlock_core::Tuning;
use interlock_core::policy::{Active, Layer, Policy};
use interlock_core::text::{escape, sha256_hex, without_bom};
use interlock_engine::policies::{self, Copies, Policies};
use interlock_os::edits::{Edit, Readers, left_alone};
use interlock_store::{Locations, TrustedPolicies, project_policy};
use serde::Serialize;
use serde_json::json;

use super::{Change, project_at};
use crate::commands::policy::show;
use crate::output::{Form, Status, Tone, say, say_json, warn};
use crate::person::{Person, ensure_not_beneath_agent};

#[derive(Args)]
pub struct TrustArgs {
    /// A folder of the project [default: this one]
    #[arg(value_name = "DIR")]
    project: Option<PathBuf>,
    /// Trust the policy without a terminal, as in CI, if this is its SHA-256. Keep the digest outside
    /// the repository
    #[arg(long, value_name = "DIGEST", value_parser = digest, conflicts_with_all = ["remove", "list"])]
    sha256: Option<String>,
    /// Withdraw the trust
    #[arg(long, visible_alias = "withdraw")]
    remove: bool,
    /// List the trusted projects
    #[arg(long, conflicts_with_all = ["project", "remove"])]
    list: bool,
    /// With --list: print them as JSON
    #[arg(long, requires = "list", conflicts_with_all = ["project", "remove"])]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum State {
    Trusted,
    Changed,
    Missing,
}

pub fn trust(args: &TrustArgs) -> Result<Status> {
    let locations = Locations::from_environment()?;
    if args.list {
        return list(&locations, Form::json_if(args.json));
    }
    let project = project_at(
        args.project.as_deref().unwrap_or(Path::new(".")),
        &locations,
    )?;
    match &args.sha256 {
        Some(expected) => pin(&locations, project, expected),
        None if args.remove => withdraw(&locations, project),
        None => grant(&locations, project),
    }
}

fn digest(text: &str) -> Result<String, &'static str> {
    // `sha256sum` prints the file's name after it.
    let text = text
        .split_whitespace()
        .next()
        .unwrap_or_default()
        .to_lowercase();
    let digits = text.strip_prefix("sha256:").unwrap_or(&text);
    if digits.len() == 64 && digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        Ok(digits.to_owned())
    } else {
        Err("a SHA-256 is 64 hex digits, as `sha256sum .interlock/policy.toml` prints them")
    }
}

/// Whoever chose the digest has reviewed the file, so nobody is asked.
fn pin(locations: &Locations, project: PathBuf, expected: &str) -> Result<Status> {
    ensure_not_beneath_agent("trust a project's policy")?;
    let file = project_policy(&project);
    let name = locations.short(&file);
    let Some(text) = policies::read(&file).map_err(Error::msg)? else {
        warn(format_args!("there is no {name} to trust"));
        return Ok(Status::Finding);
    };
    let sha256 = sha256_hex(text.as_bytes());
    if sha256 != expected {
        let with_line_feeds = sha256_hex(text.replace("\r\n", "\n").as_bytes());
        let cause = if with_line_feeds == expected {
            "It differs only in its CRLF line ends; check it out with LF"
        } else {
            "Review the change, and then update the digest"
        };
        warn(format_args!(
            "{name} is not trusted: its SHA-256 is {sha256}, and not {expected}. {cause}"
        ));
        return Ok(Status::Finding);
    }
    Policies::load(locations, &[], Copies::Leave)
        .with(Layer::TrustedProject, &file, &text)
        .map_err(Error::msg)
        .context("a policy must load to be trusted")?;
    let change = Change {
        edit: pinning(locations, &project, Some(&sha256))?,
        tuning: Tuning::Trust { project, sha256 },
    };
    let mut status = Status::Fine;
    if change.edit.changes() {
        status = change.make(locations)?;
    }
    say!("{name} is trusted, for as long as it has these bytes.")?;
    Ok(status)
}

fn grant(locations: &Locations, project: PathBuf) -> Result<Status> {
    let person = Person::present("trust a project's policy")?;
    let file = project_policy(&project);
    let name = locations.short(&file);
    // Read once: what is weighed, shown and pinned are the same bytes, whatever happens to the file
    // meanwhile.
    let text = policies::read(&file)
        .map_err(Error::msg)?
        .with_context(|| format!("there is no {name} to trust"))?;
    let sha256 = sha256_hex(text.as_bytes());
    let below = Policies::load(locations, &[], Copies::Leave);
    for problem in &below.problems {
        warn(problem);
    }
    let load = |layer| {
        below
            .with(layer, &file, &text)
            .map_err(Error::msg)
            .context("a policy must load to be trusted")
    };
    let loosened = loosened(
        &load(Layer::Project)?,
        &load(Layer::TrustedProject)?,
        locations,
    );

    if locations.data.trust().load()?.projects.get(&project) == Some(&sha256) {
        say!("{name} is trusted already. `interlock trust --remove` withdraws that.")?;
        return Ok(Status::Fine);
    }
    if below.policy.settings().lock.rules {
        warn(format_args!(
            "the rules are locked, so {name} can only tighten, with or without trust"
        ));
        return Ok(Status::Finding);
    }
    if loosened.is_empty() {
        say!("{name} loosens nothing, so it applies in full without trust.")?;
        return Ok(Status::Fine);
    }
    say!(
        "{} {}",
        Tone::Strong.paint(&name),
        Tone::Faint.paint(format!("(SHA-256 {sha256})"))
    )?;
    without_bom(&text)
        .lines()
        .try_for_each(|line| say!("  {} {}", Tone::Faint.paint("│"), escape(line)))?;
    // Last and in full, so that a long file cannot push it out of sight.
    say!(
        "\n{}",
        Tone::Strong.paint(format!("Trusting it loosens ({})", loosened.len()))
    )?;
    loosened
        .iter()
        .try_for_each(|line| say!("  {}", Tone::Caution.paint(line)))?;
    say!()?;
    let edit = pinning(locations, &project, Some(&sha256))?;
    let change = Change {
        edit,
        tuning: Tuning::Trust { project, sha256 },
    };
    change.offer(
        &person,
        "Trust exactly this?",
        locations,
        "Trusted, for as long as the file has these bytes.",
    )
}

fn withdraw(locations: &Locations, project: PathBuf) -> Result<Status> {
    let name = locations.short(&project);
    if !locations
        .data
        .trust()
        .load()?
        .projects
        .contains_key(&project)
    {
        warn(format_args!(
            "{name} is not trusted; `interlock trust --list` shows what is"
        ));
        return Ok(Status::Finding);
    }
    let file = project_policy(&project);
    let below = Policies::load(locations, &[], Copies::Leave);
    let loads = policies::read(&file)
        .is_ok_and(|text| text.is_none_or(|text| below.with(Layer::Project, &file, &text).is_ok()));
    let change = Change {
        edit: pinning(locations, &project, None)?,
        tuning: Tuning::WithdrawTrust { project },
    };
    let done = format!("The policy of {name} can now only tighten.");
    if loads {
        let status = change.make(locations)?;
        say!("{done}")?;
        return Ok(status);
    }
    // While it is trusted, a last good copy stands in for a broken policy. Without trust it is
    // skipped.
    warn(
        "this project's policy does not load, so withdrawing trust would also drop what it forbids",
    );
    change.offer(
        &Person::present("drop a policy that does not load")?,
        "Withdraw it?",
        locations,
        &done,
    )
}

fn pinning(locations: &Locations, project: &Path, sha256: Option<&str>) -> Result<Edit> {
    let file = Edit::open(&locations.data.trust().path, Readers::Owner)?;
    let mut pins = TrustedPolicies::parse(file.before.as_deref().map(str::as_bytes))
        .with_context(|| left_alone(&file.path))?;
    match sha256 {
        Some(sha256) => pins.projects.insert(project.to_owned(), sha256.to_owned()),
        None => pins.projects.remove(project),
    };
    file.to_text(serde_json::to_string(&pins).map(|json| json + "\n"))
}

/// Every way in which the policy differs once the project's file may loosen it.
fn loosened(untrusted: &Policy, trusted: &Policy, locations: &Locations) -> Vec<String> {
    let settings = show::setting_rows(&untrusted.settings())
        .into_iter()
        .zip(show::setting_rows(&trusted.settings()));
    let settings = settings
        .filter(|(old, new)| old != new)
        .map(|((key, old), (_, new))| format!("{key}: {old} → {new}"));

    let after = trusted.all_rules();
    let rule = |old: Active<'_>| match after.iter().find(|new| new.rule == old.rule) {
        Some(new) if new.verdict >= old.verdict => None,
        Some(new) => Some(format!(
            "{}: {} → {}",
            old.rule.id, old.verdict, new.verdict
        )),
        None => Some(format!(
            "{}: the {} rule ({}) gives way to the project's own",
            old.rule.id, old.layer, old.verdict
        )),
    };
    let exceptions = trusted
        .exceptions()
        .filter(|(layer, _)| *layer == Layer::TrustedProject);
    let exceptions =
        exceptions.map(|(_, lifts)| format!("lifts {}", show::exception(lifts, locations)));
    let defined = trusted.definitions();
    let own = defined
        .programs
        .iter()
        .filter(|(source, _)| source.layer == Layer::TrustedProject && source.may_loosen());
    let programs = own.map(|(_, program)| {
        format!(
            "{}: a verb of its spec is believed, whatever its words suggest",
            escape(program.names.as_str())
        )
    });
    let earlier = untrusted.definitions().local;
    let local = defined.local.iter().filter(|glob| !earlier.contains(glob));
    let local = local.map(|glob| format!("takes {} for a local target", escape(glob)));
    // The widest come last, next to the question.
    programs
        .chain(local)
        .chain(exceptions)
        .chain(untrusted.all_rules().into_iter().filter_map(rule))
        .chain(settings)
        .collect()
}

fn list(locations: &Locations, form: Form) -> Result<Status> {
    let pins = locations.data.trust().load()?.projects;
    let state = |project: &Path, pin: &str| match policies::read(&project_policy(project)) {
        Ok(Some(text)) if sha256_hex(text.as_bytes()) == pin => State::Trusted,
        Ok(None) => State::Missing,
        _ => State::Changed,
    };
    if form == Form::Json {
        let row = |(project, pin): (&PathBuf, &String)| json!({"project": project, "sha256": pin, "state": state(project, pin)});
        say_json(&json!({"projects": pins.iter().map(row).collect::<Vec<_>>()}))?;
    } else if pins.is_empty() {
        say!("No project's policy is trusted.")?;
    } else {
        for (project, pin) in &pins {
            let state = match state(project, pin) {
                State::Trusted => Tone::Good.paint("trusted"),
                State::Changed => Tone::Caution.paint("changed"),
                State::Missing => Tone::Faint.paint("missing"),
            };
            say!("{state}  {}", locations.short(project))?;
        }
    }
    Ok(Status::Fine)
}

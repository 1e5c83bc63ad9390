//! The exceptions that are there: listing them, and taking them out.

use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result};
use interlock_core::Tuning;
use interlock_core::policy::{Exception, Layer, Policy};
use interlock_engine::masked_policy;
use interlock_engine::policies::{self, Copies, Policies};
use interlock_engine::project;
use interlock_os::edits::{Edit, Readers, left_alone};
use interlock_store::Locations;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;

use super::{AllowArgs, Change, policy_text};
use crate::commands::policy::show;
use crate::output::{Form, Status, Tone, say, say_json, warn};

/// The user's file, known to load.
pub struct UserPolicy<'a> {
    locations: &'a Locations,
    pub file: Edit,
    /// With the managed layer below it.
    pub policy: Policy,
    pub exceptions: Vec<Exception>,
}

impl<'a> UserPolicy<'a> {
    pub fn open(locations: &'a Locations) -> Result<Self> {
        let path = locations.user_policy();
        let refusal = |error: String| {
            Error::msg(error).context("your policy does not load, so nothing was changed")
        };
        // The loader knows a lost link and a wrong encoding by name.
        policies::read(&path).map_err(refusal)?;
        let file = Edit::open(&path, Readers::Owner)?;
        let policy = Policies::with_user_text(locations, file.old_text()).map_err(refusal)?;
        let own = policy.sources().iter().filter(|it| it.layer == Layer::User);
        let exceptions = own
            .flat_map(|it| it.content.exceptions())
            .cloned()
            .collect();
        Ok(Self {
            locations,
            file,
            policy,
            exceptions,
        })
    }

    /// The edit that gives this text, provided that it loads.
    pub fn to_text(&self, text: Result<String>) -> Result<Edit> {
        let checked = |text: String| {
            Policies::with_user_text(self.locations, &text)
                .map(|_| text)
                .map_err(Error::msg)
        };
        self.file.to_text(text.and_then(checked))
    }

    /// `goes` is given each exception with its number in the list.
    pub fn changing(
        &self,
        goes: impl Fn(usize, &Exception) -> bool,
        added: &[Exception],
    ) -> Result<Change> {
        let going: Vec<_> = self
            .exceptions
            .iter()
            .enumerate()
            .filter(|(index, old)| goes(index + 1, old))
            .collect();
        let text = self.file.old_text().to_owned();
        let text = going.iter().rev().try_fold(text, |text, (index, _)| {
            policy_text::without_exception(&text, *index)
        });
        let text = text.with_context(|| left_alone(&self.file.path))?;
        let edit = self.to_text(
            added
                .iter()
                .try_fold(text, |text, new| policy_text::with_exception(&text, new)),
        )?;
        let masked = |exception| masked_policy::exception(exception, self.locations);
        let added = added.iter().map(masked).collect();
        let removed = going.iter().map(|(_, old)| masked(old)).collect();
        Ok(Change {
            edit,
            tuning: Tuning::Exceptions { added, removed },
        })
    }
}

pub fn same_limits(one: &Exception, other: &Exception, home: &Path) -> bool {
    let limits = |it: &Exception| {
        (
            it.path.clone(),
            it.host.clone(),
            it.environment,
            it.branch.clone(),
            it.command.clone(),
            project_of(it, home),
        )
    };
    one.rule == other.rule && limits(one) == limits(other)
}

fn project_of(exception: &Exception, home: &Path) -> Option<PathBuf> {
    exception.project.as_ref().map(|folder| {
        folder
            .strip_prefix("~")
            .map_or(folder.clone(), |rest| home.join(rest))
    })
}

#[derive(Serialize)]
struct Listed {
    /// What `--remove` takes. Only the user's own have one.
    number: Option<usize>,
    layer: Layer,
    expired: bool,
    /// An earlier layer locks its rule, so it does not count.
    locked: bool,
    #[serde(flatten)]
    exception: Exception,
}

pub fn list(locations: &Locations, form: Form) -> Result<Status> {
    let Policies { policy, problems } = Policies::load(
        locations,
        &[project::current(&locations.home)?],
        Copies::Leave,
    );
    let mut numbers = 1..;
    let mut listed = Vec::new();
    for source in policy.sources().iter().filter(|it| it.layer.is_trusted()) {
        for exception in source.content.exceptions() {
            listed.push(Listed {
                number: if source.layer == Layer::User {
                    numbers.next()
                } else {
                    None
                },
                layer: source.layer,
                expired: exception.has_expired(Timestamp::now()),
                locked: !source.may_loosen() && policy.lock_on(&exception.rule).is_some(),
                // An agent may run this.
                exception: masked_policy::exception(exception, locations),
            });
        }
    }
    for problem in &problems {
        warn(problem);
    }
    if form == Form::Json {
        say_json(&json!({"exceptions": listed, "problems": problems}))?;
    } else if listed.is_empty() {
        say!(
            "There are no exceptions. `interlock allow ID --reason TEXT` makes one from a held \
             call."
        )?;
    } else {
        for Listed {
            number,
            layer,
            expired,
            locked,
            exception,
        } in &listed
        {
            let label = number.map_or_else(|| layer.to_string(), |number| number.to_string());
            let state = if *expired {
                Tone::Caution.paint("expired")
            } else if *locked {
                Tone::Caution.paint("locked ")
            } else {
                Tone::Good.paint("active ")
            };
            say!(
                "{label:>3}  {state}  {}",
                show::exception(exception, locations)
            )?;
        }
        say!(
            "\n{}",
            Tone::Faint.paint("`interlock allow --remove NUMBER` takes one of yours out.")
        )?;
    }
    Ok(Status::finding_if(!problems.is_empty()))
}

pub fn remove(locations: &Locations, args: &AllowArgs, given: &Exception) -> Result<Status> {
    let fits = |given: &Option<String>, own: &Option<String>| given.is_none() || given == own;
    let goes = |number: usize, old: &Exception| {
        args.what
            .as_ref()
            .is_none_or(|what| *what == old.rule || what.parse() == Ok(number))
            && (!args.expired || old.has_expired(Timestamp::now()))
            && fits(&given.path, &old.path)
            && fits(&given.host, &old.host)
            && fits(&given.branch, &old.branch)
            && (given.environment.is_none() || given.environment == old.environment)
            && fits(&given.command, &old.command)
            && (given.project.is_none() || given.project == project_of(old, &locations.home))
    };
    let change = UserPolicy::open(locations)?.changing(goes, &[])?;
    if !change.edit.changes() {
        warn("no exception of yours fits that; `interlock allow --list` shows them");
        return Ok(Status::Finding);
    }
    let status = change.make(locations)?;
    change.show()?;
    say!("Removed.")?;
    Ok(status)
}

//! `install` and `uninstall`: the hook's registration with each agent.

mod changes;
mod confine;
mod installer;
pub mod managed;
pub mod mode;
mod receipts;
mod report;
mod timer;

use anyhow::Result;
use clap::Args;
use interlock_agents::install::Scope;
use interlock_core::confine::ConfineMode;
use interlock_core::os::System;
use interlock_core::{Mode, Runtime};
use interlock_engine::registrations::sites;
use interlock_os::edits::Run;
use interlock_store::Locations;

use self::changes::Trust;
use self::installer::Installer;
use self::managed::{ManagedArgs, TargetArgs};
use self::report::Report;
use super::export;
use super::options::{hooked_runtime, scope};
use crate::output::{Status, warn};
use crate::person;

#[derive(Args)]
pub struct InstallArgs {
    /// The agents to register with [default: all that are found; with --managed, all]
    #[arg(value_name = "AGENT", value_parser = hooked_runtime())]
    runtimes: Vec<Runtime>,
    /// Use this project's settings instead of your own
    #[arg(long)]
    project: bool,
    #[command(flatten)]
    managed: ManagedArgs,
    #[command(flatten)]
    target: TargetArgs,
    /// Record decisions, but never ask or deny
    #[arg(long)]
    observe: bool,
    /// Have the kernel keep each command to the project, and away from your credentials (Linux)
    #[arg(long, conflicts_with_all = ["project", "no_confine"])]
    confine: bool,
    /// Stop confining commands
    #[arg(long, conflicts_with = "project")]
    no_confine: bool,
    /// With --managed: set up no timer for `export --send`, and remove one that is there
    #[arg(long, requires = "managed", conflicts_with = "project")]
    no_timer: bool,
    /// Record your trust in the hook, for an agent that skips it otherwise (Codex)
    #[arg(long)]
    trust: bool,
    /// Show the changes without making them
    #[arg(long)]
    dry_run: bool,
}

#[derive(Args)]
pub struct UninstallArgs {
    /// The agents to take the hook out of [default: all]
    #[arg(value_name = "AGENT", value_parser = hooked_runtime())]
    runtimes: Vec<Runtime>,
    /// Use this project's settings instead of your own
    #[arg(long)]
    project: bool,
    #[command(flatten)]
    managed: ManagedArgs,
    /// Show the changes without making them
    #[arg(long)]
    dry_run: bool,
}

impl InstallArgs {
    fn confinement(&self, had: ConfineMode, scope: &Scope) -> ConfineMode {
        match scope {
            _ if self.no_confine => ConfineMode::Off,
            _ if !self.confine => had,
            Scope::Managed(_) if had == ConfineMode::Off => ConfineMode::Required,
            _ => had.max(ConfineMode::On),
        }
    }
}

pub fn install(args: &InstallArgs) -> Result<Status> {
    let locations = Locations::from_environment()?;
    let scope = args
        .managed
        .enter()?
        .map_or_else(|| scope(args.project, &locations), Ok)?;
    let run = Run::dry_if(args.dry_run);
    let trust = if args.trust {
        Trust::Grant
    } else {
        Trust::Leave
    };
    if args.observe {
        ensure_not_switched_off_by_agent("set observe mode", &scope, run)?;
    }
    if args.no_confine {
        ensure_not_switched_off_by_agent("switch confinement off", &scope, run)?;
    }
    if args.no_timer {
        ensure_not_switched_off_by_agent("remove the timer", &scope, run)?;
    }
    let program = args.target.program(&scope, &locations)?;
    let mut report = Report::new(&locations, run);
    let mut shortcomings = Vec::new();
    if args.confine {
        shortcomings = confine::ensure_available(&scope, args.target.system())?;
    }
    // An administrator cannot know which agents users will bring.
    let runtimes = chosen(&args.runtimes, |runtime| match scope {
        Scope::Managed(_) => sites::has_site(runtime, &scope),
        Scope::User | Scope::Project(_) => sites::is_present(runtime, &scope, &locations.home),
    });
    if runtimes.is_empty() {
        return report.no_agents();
    }

    let mut installer = Installer::open(&locations, &scope, run)?;
    installer.place(&program)?;
    // First, so that a hook that was meant to observe never enforces.
    if args.observe {
        report.edits(&installer.set_mode(Mode::Observe)?);
    }
    let had = mode::confinement(&locations, &scope);
    let confinement = args.confinement(had, &scope);
    if confinement != had {
        report.edits(&installer.set_confinement(confinement)?);
    }
    let can_confine = args.target.system() == System::Linux && !args.project;
    for runtime in runtimes {
        let mut install = || {
            let site = sites::site_on(args.target.system(), runtime, &scope, &locations.home)?;
            let mut installed = installer.install(&site, program.path(), trust)?;
            if can_confine {
                installer.confine(&mut installed, program.path(), confinement)?;
            }
            Ok(installed)
        };
        match install() {
            Ok(installed) => report.installed(&installed),
            Err(error) => report.failed(runtime, &error),
        }
    }
    if args.runtimes.is_empty() {
        for runtime in Runtime::hooked().filter(|runtime| !sites::has_site(*runtime, &scope)) {
            report.left_out(runtime, &sites::no_managed_site(runtime));
        }
    }
    report.copied(&program);
    report.notes(shortcomings.into_iter().map(str::to_owned).collect());
    let mode = if args.observe {
        Mode::Observe
    } else {
        mode::current(&locations, &scope)
    };
    match &scope {
        Scope::Managed(root) => {
            let edits = if args.no_timer {
                timer::removing(root, &locations)
            } else if installer.sites().next().is_none() {
                Ok(Vec::new())
            } else {
                timer::adding(args.target.system(), root, program.path(), &locations)
            };
            report.timer(edits.and_then(|edits| installer.set_timer(edits)));
            let floor = managed::floor(root, &locations);
            // A file in `policy.d` can overrule `--observe`.
            let mode = match floor.policy.managed_mode() {
                Some(stated) if run == Run::Real => stated,
                _ => mode,
            };
            let cautions = managed::cautions(root, program.path(), &floor, &locations);
            report.after_managed_install(root, mode, &cautions)
        }
        Scope::User | Scope::Project(_) => report.after_install(&scope, mode),
    }
}

pub fn uninstall(args: &UninstallArgs) -> Result<Status> {
    let locations = Locations::from_environment()?;
    let scope = args
        .managed
        .enter()?
        .map_or_else(|| scope(args.project, &locations), Ok)?;
    let run = Run::dry_if(args.dry_run);
    ensure_not_switched_off_by_agent("remove the hook", &scope, run)?;
    let mut report = Report::new(&locations, run);
    let mut installer = Installer::open(&locations, &scope, run)?;
    for runtime in chosen(&args.runtimes, |runtime| sites::has_site(runtime, &scope)) {
        let sites = sites::to_clear(runtime, &scope, &locations.home, installer.sites());
        for outcome in sites
            .into_iter()
            .map(|site| site.and_then(|site| Ok((installer.uninstall(&site)?, site))))
        {
            match outcome {
                Ok((edits, site)) => report.removed(&site, &edits),
                Err(error) => report.failed(runtime, &error),
            }
        }
    }
    if let Scope::Managed(root) = &scope {
        if installer.sites().next().is_none() {
            let edits = timer::removing(root, &locations);
            report.timer(edits.and_then(|edits| installer.set_timer(edits)));
        }
        if run == Run::Real && !receipts::is_staged(&scope) {
            // The receipts are in the administrator's own record, which no timer sends.
            let sent = Locations::of_account().and_then(|own| export::send_last_alerts(&own));
            if let Err(error) = sent {
                warn(format_args!("no alert was sent: {error:#}"));
            }
        }
    }
    report.edits(&installer.tidy()?);
    if !matches!(scope, Scope::Managed(_)) {
        report.notes(super::mcp::wrap::still_wrapped(
            &chosen(&args.runtimes, |_| true),
            &scope,
            &locations,
        ));
    }
    report.after_uninstall(
        &installer
            .sites()
            .filter(|site| site.scope != scope)
            .collect::<Vec<_>>(),
    )
}

/// The hook denies an agent these commands, but it cannot see inside every program that an agent
/// starts.
fn ensure_not_switched_off_by_agent(deed: &str, scope: &Scope, run: Run) -> Result<()> {
    if run == Run::Dry || receipts::is_staged(scope) {
        return Ok(());
    }
    person::ensure_not_beneath_agent(deed)
}

/// Each named runtime once; with none named, those that `by_default` picks.
fn chosen(named: &[Runtime], by_default: impl Fn(Runtime) -> bool) -> Vec<Runtime> {
    let is_chosen = |runtime: &Runtime| {
        if named.is_empty() {
            by_default(*runtime)
        } else {
            named.contains(runtime)
        }
    };
    Runtime::hooked().filter(is_chosen).collect()
}

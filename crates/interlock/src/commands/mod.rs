//! The command line. A well-formed `hook` is dispatched before any of this is built.

mod approve;
mod attest;
mod audit;
mod check;
mod doctor;
mod explain;
mod export;
mod fleet;
pub mod guard;
mod help;
mod history;
mod install;
mod log;
mod manuals;
mod mcp;
mod notify;
pub mod options;
mod plugin;
mod policy;
mod probe;
mod programs;
mod prove;
mod replay;
mod report;
mod rules;
mod run;
mod seal;
mod tuning;
mod ui;
mod undo;
mod verify;
mod why;

use std::io::Write;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};
use interlock_core::Runtime;

use self::options::{FolderArgs, runtime_among};
pub use self::prove::decoy;
use crate::output::{Status, Stdout};
use interlock_engine::pipeline::Pipeline;

/// A guard in the hooks of coding agents: one policy for all of them, and a log of every
/// decision.
#[derive(Parser)]
#[command(name = "interlock", version, help_template = help::template())]
#[command(
    after_help = "To start: `interlock replay`, then `interlock install` and `interlock prove`. \
         After a block: `interlock why`. After a mistake: `interlock undo`.\n\
         \n\
         Exit status, `hook` and `guard` aside: 0 fine, 1 a finding, 2 wrong usage, 3 could not \
         be tested."
)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Register the hook with coding agents
    Install(install::InstallArgs),
    /// Take the hook out again, leaving the agents' settings as they were
    Uninstall(install::UninstallArgs),
    /// Test that your agents obey the guard, with a scripted model and decoys
    Prove(prove::ProveArgs),
    /// Tell whether each agent would run the hook here, and what to fix if not
    Doctor(doctor::DoctorArgs),
    /// Start an agent with its commands confined, or confine one command
    Run(run::RunArgs),
    /// Show what it would have done with your agents' past work
    Replay(replay::ReplayArgs),
    /// Judge a shell command without running or recording it
    Check(check::CheckArgs),
    /// Go through the calls that wait for you, or let one pass when the agent makes it again
    Approve(approve::ApproveArgs),
    /// Put back the files that a call changed
    Undo(undo::UndoArgs),
    /// List recent decisions
    Log(log::LogArgs),
    /// Explain one decision
    Why(why::WhyArgs),
    /// Sum up a period or a session, and suggest what would quiet a noisy rule
    Report(report::ReportArgs),
    /// Lift a rule for a path, host, command or project; list or remove such exceptions
    Allow(tuning::AllowArgs),
    /// Let a project's policy, exactly as it is now, loosen yours
    Trust(tuning::TrustArgs),
    /// Show or set whether decisions are enforced or only recorded
    Mode(tuning::ModeArgs),
    /// Browse the log in a local, read-only page
    Ui(ui::UiArgs),
    /// Check that the log is whole and unchanged, and that every refusal was obeyed
    Verify(verify::VerifyArgs),
    /// Sign the log as it stands, so that cutting or rewriting it shows
    Seal(seal::SealArgs),
    /// Sign a statement of the agent runs behind a commit, as a git note; or check one
    Attest(attest::AttestArgs),
    /// Print the log as JSONL, CSV or SARIF, or send it to a collector or a webhook
    Export(export::ExportArgs),
    /// List the machines that are silent, unguarded, on an old policy or tampered with
    Fleet(fleet::FleetArgs),
    /// Write a period's evidence as a bundle that can be verified offline; or verify one
    Audit(audit::AuditArgs),
    /// Show, test or start a policy
    #[command(subcommand)]
    Policy(policy::PolicyCommand),
    /// List the programs that interlock knows, or show what one does
    Programs(programs::ProgramsArgs),
    /// Install, list or test threat rules, or scan files with them
    #[command(subcommand)]
    Rules(rules::RulesCommand),
    /// Check an Agent Plugins package before it is installed
    #[command(subcommand)]
    Plugin(plugin::PluginCommand),
    /// Judge JSON lines of hook events with threat rules, in place of `atr guard`
    Guard(guard::GuardArgs),
    /// Measure how an agent behaves, in a scratch home
    #[command(subcommand)]
    Probe(probe::ProbeCommand),
    /// Stand between an MCP client and a stdio server
    Mcp(mcp::McpArgs),
    /// Print a script that completes commands and options in your shell
    Completions(manuals::CompletionsArgs),
    /// Write a manual page for every command
    #[command(hide = true)]
    Manuals(manuals::ManualsArgs),
    /// Tell a person of an ask; the hook starts this
    #[command(hide = true)]
    Notify(notify::NotifyArgs),
    /// Answer one event on standard input; this is what agents call
    Hook(HookArgs),
}

#[derive(Args)]
struct HookArgs {
    /// `generic` is for agents that you build, and takes one event or JSON lines
    #[arg(value_name = "AGENT", value_parser = runtime_among(Runtime::hooked().chain([Runtime::Generic])))]
    runtime: Runtime,
    /// Print the JSON Schema of `generic`'s events and replies
    #[arg(long)]
    schema: bool,
    #[command(flatten)]
    folders: FolderArgs,
}

impl Cli {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        if !matches!(self.command, Command::Hook(_) | Command::Mcp(_)) {
            crate::debug_log::to_stderr();
        }
        let status = match self.command {
            Command::Install(args) => install::install(&args),
            Command::Uninstall(args) => install::uninstall(&args),
            Command::Prove(args) => prove::prove(&args),
            Command::Doctor(args) => doctor::doctor(&args),
            Command::Run(args) => run::run(&args),
            Command::Replay(args) => replay::replay(args),
            Command::Check(args) => check::check(args),
            Command::Approve(args) => approve::approve(&args),
            Command::Undo(args) => undo::undo(&args),
            Command::Log(args) => log::log(&args),
            Command::Why(args) => why::why(&args),
            Command::Report(args) => report::report(&args),
            Command::Allow(args) => tuning::allow(&args),
            Command::Trust(args) => tuning::trust(&args),
            Command::Mode(args) => tuning::mode(&args),
            Command::Ui(args) => ui::ui(&args),
            Command::Verify(args) => verify::verify(&args),
            Command::Seal(args) => seal::seal(&args),
            Command::Attest(args) => attest::attest(&args),
            Command::Export(args) => export::export(&args),
            Command::Fleet(args) => fleet::fleet(&args),
            Command::Audit(args) => audit::audit(&args),
            Command::Policy(command) => command.run(),
            Command::Programs(args) => programs::programs(&args),
            Command::Rules(command) => command.run(),
            Command::Plugin(command) => command.run(),
            Command::Guard(args) => return Ok(guard::run(args)),
            Command::Mcp(args) => return args.run(),
            Command::Completions(args) => manuals::completions(&args),
            Command::Manuals(args) => manuals::manuals(&args),
            Command::Notify(args) => notify::notify(args),
            Command::Probe(command) => command.run(),
            Command::Hook(HookArgs {
                runtime,
                schema: true,
                ..
            }) => print_schema(runtime),
            Command::Hook(HookArgs {
                runtime, folders, ..
            }) => {
                return Ok(crate::hook::run(Pipeline::new(
                    runtime,
                    folders.locations()?,
                )));
            }
        };
        Ok(status?.into())
    }
}

fn print_schema(runtime: Runtime) -> anyhow::Result<Status> {
    anyhow::ensure!(
        runtime == Runtime::Generic,
        "only `hook generic` has a schema"
    );
    Stdout.write_all(interlock_agents::generic::SCHEMA.as_bytes())?;
    Ok(Status::Fine)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;
    use interlock_effects::SUBCOMMANDS;

    use super::*;

    #[test]
    fn every_subcommand_declares_whether_an_agent_may_run_it() {
        let is_declared = |name: &str| SUBCOMMANDS.iter().any(|(declared, _)| *declared == name);
        for command in Cli::command().get_subcommands() {
            let name = command.get_name();
            let mut inner = command
                .get_subcommands()
                .map(|inner| format!("{name} {}", inner.get_name()));
            assert!(
                if command.has_subcommands() {
                    inner.all(|name| is_declared(&name))
                } else {
                    is_declared(name)
                },
                "{name}"
            );
        }
    }
}

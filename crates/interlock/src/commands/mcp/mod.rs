//! `mcp`: the gateway in front of a stdio server.

pub mod wrap;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::builder::NonEmptyStringValueParser;
use clap::{Args, Subcommand};

use super::options::FolderArgs;

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub struct McpArgs {
    #[command(subcommand)]
    edit: Option<ListEdit>,
    /// The server's name in rules and receipts; use the one that the client has for it
    #[arg(long, required = true, value_parser = NonEmptyStringValueParser::new())]
    name: Option<String>,
    #[command(flatten)]
    folders: FolderArgs,
    /// The server's program and its arguments
    #[arg(last = true, required = true, value_name = "COMMAND")]
    server: Vec<OsString>,
}

#[derive(Subcommand)]
enum ListEdit {
    /// Put the gateway before the stdio servers in a client's list
    Wrap(wrap::WrapArgs),
    /// Take the gateway out of a client's list
    Unwrap(wrap::WrapArgs),
}

impl McpArgs {
    pub fn run(self) -> Result<ExitCode> {
        match &self.edit {
            Some(ListEdit::Wrap(args)) => return Ok(wrap::wrap(args)?.into()),
            Some(ListEdit::Unwrap(args)) => return Ok(wrap::unwrap(args)?.into()),
            None => {}
        }
        let name = self.name.context("give the server a --name")?;
        let locations = self.folders.locations()?;
        crate::debug_log::to_file(&locations.data);
        interlock_mcp::run(&name, &self.server, locations)
    }
}

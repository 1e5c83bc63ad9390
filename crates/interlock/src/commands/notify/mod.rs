//! `notify`: tells a person of an ask. The hook starts it, and does not wait.

mod desktop;

use anyhow::{Result, bail};
use clap::Args;
use interlock_core::Entry;
use interlock_core::policy::Channel;
use interlock_store::Locations;

use super::options::FolderArgs;
use super::{export, history};
use crate::output::{Status, warn};

#[derive(Args)]
pub struct NotifyArgs {
    /// The ask's receipt
    id: String,
    /// desktop or webhook
    #[arg(required = true)]
    channels: Vec<Channel>,
    #[command(flatten)]
    folders: FolderArgs,
}

pub fn notify(args: NotifyArgs) -> Result<Status> {
    let locations = args.folders.locations()?;
    let receipt = history::find(&locations.data.ledger(), Some(&args.id))?
        .record
        .receipt;
    let Entry::Decision(decided) = &receipt.entry else {
        bail!("that receipt is not of a call");
    };
    let mut status = Status::Fine;
    for channel in args.channels {
        let told = match channel {
            Channel::Desktop => desktop::show(&receipt.id, decided, &locations),
            Channel::Webhook => export::send_new_alerts(receipt.time, &locations),
        };
        if let Err(error) = told {
            warn(format_args!("{channel}: {error:#}"));
            status = Status::Untested;
        }
    }
    Ok(status)
}

/// Why a channel cannot work on this machine, and what to do.
pub fn obstacle(channel: Channel, locations: &Locations) -> Option<String> {
    let found = match channel {
        Channel::Desktop => desktop::program(&[], &locations.home).map(drop),
        Channel::Webhook => export::webhooks(locations).map(drop),
    };
    found.err().map(|error| format!("{error:#}"))
}

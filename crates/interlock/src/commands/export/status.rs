//! Finds out this machine's name and status.

use anyhow::Result;
use interlock_core::mask::mask;
use interlock_core::policy::{Layer, Lifting, OutputSecrets};
use interlock_engine::masked_policy;
use interlock_engine::policies::{Copies, Policies};
use interlock_os::account;
use interlock_store::{Locations, StoreError, Verifier};
use jiff::Timestamp;

use crate::commands::doctor;
use crate::exported::Machine;
use crate::exported::status::{
    ExceptionInForce, Head, MachineStatus, PolicyStatus, TrustedProject,
};

/// It makes the signing key if there is none yet. Without a key, receipts are sent all the same.
pub fn this_machine(locations: &Locations) -> Machine {
    let keys = locations.data.keys();
    let key = match keys.signer() {
        Ok(signer) => Some(signer.public()),
        Err(_) => keys.public().ok().flatten(),
    };
    Machine {
        host: account::host_name(),
        user: Some(account::user_name()),
        key: key.map(|key| key.fingerprint()),
    }
}

pub fn now(locations: &Locations, head: Option<Head>) -> MachineStatus {
    let time = Timestamp::now();
    MachineStatus {
        number: locations.data.keys().count_status(),
        time,
        host: account::host_name(),
        user: account::user_name(),
        os: std::env::consts::OS.to_owned(),
        release: env!("CARGO_PKG_VERSION").to_owned(),
        policy: policy(locations, time),
        agents: doctor::account::agents(locations),
        head,
        damage: own_damage(locations).ok().flatten(),
    }
}

pub fn signed(status: &MachineStatus, locations: &Locations) -> Result<String> {
    status.signed(&locations.data.keys().signer()?)
}

fn policy(locations: &Locations, now: Timestamp) -> PolicyStatus {
    let Policies { policy, problems } = Policies::load(locations, &[], Copies::Leave);
    let settings = policy.settings();
    let mut exceptions = Vec::new();
    for (layer, exception) in policy.exceptions() {
        if !exception.has_expired(now) {
            let exception = masked_policy::exception(exception, locations);
            exceptions.push(ExceptionInForce { layer, exception });
        }
    }
    let mut lowered = policy.lifted(now);
    lowered.retain(|it| it.by == Lifting::Verdict && it.source.layer != Layer::Managed);
    let mut trusted_projects = Vec::new();
    if !settings.lock.rules
        && let Ok(trusted) = locations.data.trust().load()
    {
        for (project, sha256) in trusted.projects {
            let project = project.to_string_lossy().into_owned();
            trusted_projects.push(TrustedProject { project, sha256 });
        }
    }
    PolicyStatus {
        label: policy.label(),
        managed_digest: policy.managed_digest(),
        digest: policy.digest(),
        mode: settings.mode,
        lock: Policies::managed(locations, Copies::Leave)
            .policy
            .settings()
            .lock,
        masks_secrets: settings.output_secrets == OutputSecrets::Mask,
        problems: problems.iter().map(|it| mask(&it.to_string())).collect(),
        exceptions,
        lowered: lowered.iter().map(|it| it.rule.id.clone()).collect(),
        trusted_projects,
        workspace_folders: settings.workspace_folders,
    }
}

/// The data folder shows what an export cannot, such as that its first days were deleted.
fn own_damage(locations: &Locations) -> Result<Option<String>> {
    let key = locations.data.keys().public()?;
    let verifier = Verifier {
        key: key.as_ref(),
        witness: None,
        now: Timestamp::now(),
    };
    match verifier.verify(&locations.data, drop).1 {
        Ok(()) => Ok(None),
        Err(StoreError::Damaged { damage, .. }) => Ok(Some(damage.to_string())),
        Err(error) => Err(error.into()),
    }
}

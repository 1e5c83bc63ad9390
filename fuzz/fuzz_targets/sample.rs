//! Judging on the made-up machine. Nothing is run, and no real file is looked at.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use interlock_core::policy::{Policy, Scope};
use interlock_core::{Action, Analysis, Verdict};
use interlock_effects::{SampleHost, Setting, analyse};

static HOST: LazyLock<SampleHost> = LazyLock::new(SampleHost::default);
static POLICY: LazyLock<Policy> = LazyLock::new(Policy::default);

/// The default policy's verdict, once it is shown that the analysis can be stored and read back.
pub fn judge(action: &Action) -> Verdict {
    let analysis = analyse(
        action,
        Setting {
            cwd: Some(SampleHost::PROJECT),
            secret_copies: &BTreeSet::new(),
            definitions: &Default::default(),
        },
        &*HOST,
    );
    let stored = serde_json::to_string(&(action.masked(), analysis.masked()))
        .expect("an analysis can be stored");
    serde_json::from_str::<(Action, Analysis)>(&stored).expect("a stored analysis can be read");
    if let Action::Shell { command, .. } = action {
        for span in analysis.iter().filter_map(|effect| effect.span.clone()) {
            assert!(
                command.get(span.clone()).is_some(),
                "{span:?} is no part of {command:?}"
            );
        }
    }
    let scope = Scope::new(
        Path::new(SampleHost::HOME),
        Some(Path::new(SampleHost::PROJECT)),
        Default::default(),
    );
    POLICY.decide(&analysis, &scope).verdict
}

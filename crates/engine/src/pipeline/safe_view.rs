//! What an agent that is denied an env file may see of it, so that it can go on.

use std::path::Path;

use interlock_core::facts::Place;
use interlock_core::secrets::paths::{is_env_file, is_shell_startup};
use interlock_core::secrets::{SecretFile, safe_view};
use interlock_core::text::escape;
use interlock_core::{Effect, EffectKind, Verdict};
use interlock_effects::Host;

use crate::evaluate::Evaluation;

const RULE: &str = "secret.show";
const MAX_FILES: usize = 3;

/// For the agent alone: it goes into no receipt. Empty if anything objects to the call but that it
/// shows a secret.
pub fn for_denial(evaluation: &Evaluation, answer: Verdict, host: &dyn Host) -> String {
    let Evaluation {
        analysis, decision, ..
    } = evaluation;
    if answer != Verdict::Deny || decision.objections().any(|found| found.rule != RULE) {
        return String::new();
    }
    let is_local_secret = |effect: &&Effect| {
        let is_local = matches!(
            effect.facts.place,
            Some(Place::Project | Place::StartFolder | Place::Elsewhere | Place::Startup)
        );
        effect.kind == EffectKind::Read && effect.facts.secret == Some(true) && is_local
    };
    let paths = analysis
        .effects
        .iter()
        .filter(is_local_secret)
        .filter_map(|effect| effect.target.text());
    let views = paths
        .filter(|path| is_env_file(path) || is_shell_startup(path))
        .filter_map(|path| view(path, host));
    views.take(MAX_FILES).collect()
}

fn view(path: &str, host: &dyn Host) -> Option<String> {
    let mut file = SecretFile::parse(path, host.text(path, SecretFile::MAX_BYTES)?);
    let committed = file.remove_public(|values| host.committed_values(path, values));
    let view = safe_view(&file, &host.known_secrets(), &|secret| {
        committed.contains(&secret.value)
    });
    let root = host
        .layout()
        .projects
        .iter()
        .find(|root| Path::new(path).starts_with(root));
    let name = root
        .and_then(|root| Path::new(path).strip_prefix(root).ok())
        .unwrap_or(Path::new(path));
    (!view.is_empty()).then(|| {
        format!(
            "\n\nThe settings in {}, with credentials masked:\n{view}",
            escape(&name.to_string_lossy())
        )
    })
}

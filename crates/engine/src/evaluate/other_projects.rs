//! A project's policy also holds for a session that reaches into it from another. It can only
//! tighten there, trusted or not.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use interlock_core::policy::{Layer, Scope};
use interlock_core::text::slashed;
use interlock_core::{Analysis, Decision, Fault, Match};
use interlock_store::project_policy;

use super::{Call, Surroundings};
use crate::policies::{self, Policies};

/// What those policies object to, beyond the session's own.
pub fn objections(
    call: &Call<'_>,
    analysis: &Analysis,
    policies: &Policies,
    scope: &Scope<'_>,
    machine: &dyn Surroundings,
) -> Vec<Match> {
    let mut found = Vec::new();
    for (root, effects) in by_project(call, analysis, machine) {
        let file = project_policy(&root);
        if policies.policy.sources().iter().any(|it| it.file == file) {
            continue;
        }
        let Some(text) = policies::read(&file).transpose() else {
            continue;
        };
        let theirs = match text.and_then(|text| policies.with(Layer::Project, &file, &text)) {
            Ok(theirs) => theirs,
            Err(error) => {
                let held = Decision::of(Vec::new()).with_fault(Fault::BrokenPolicy, &error);
                found.extend(held.matches);
                continue;
            }
        };
        let scope = Scope::new(scope.home, Some(&root), scope.now);
        let without = policies.policy.decide(&effects, &scope).matches;
        let with = theirs.decide(&effects, &scope);
        found.extend(
            with.objections()
                .filter(|it| !without.contains(it))
                .cloned(),
        );
    }
    found
}

/// The effects within each other folder of the workspace that has a policy. All of a call's count
/// if it is made there.
fn by_project(
    call: &Call<'_>,
    analysis: &Analysis,
    machine: &dyn Surroundings,
) -> BTreeMap<PathBuf, Analysis> {
    let workspace = machine.layout().projects.iter().map(Path::new);
    let others: Vec<&Path> = workspace.filter(|it| Some(*it) != call.project).collect();
    let root_of = |path: &Path| {
        let mut within = path
            .ancestors()
            .take_while(|folder| others.iter().any(|other| folder.starts_with(other)));
        let root = within.find(|it| machine.node(&slashed(&project_policy(it))).is_some());
        root.map(Path::to_owned)
    };
    let mut grouped: BTreeMap<PathBuf, Analysis> = BTreeMap::new();
    if others.is_empty() {
        return grouped;
    }
    for effect in analysis.iter() {
        let target = effect.target.text().map(Path::new);
        if let Some(root) = target.and_then(root_of).or_else(|| root_of(call.cwd?)) {
            grouped.entry(root).or_default().push(effect.clone());
        }
    }
    grouped
}

//! Branches, loose or packed, and the commits that they hold.

use gix_hash::ObjectId;
use gix_ref::file::Store;
use gix_ref::{Reference, Target};

use super::{Repo, is_openable, line_of};

const LOCAL: &str = "refs/heads/";
const REMOTE: &str = "refs/remotes/";
const ORIGIN: &str = "refs/remotes/origin/";
const USUAL_DEFAULTS: [&str; 3] = ["main", "master", "trunk"];

pub enum Head {
    Unborn,
    At(ObjectId),
}

impl Repo {
    pub(super) fn branch(&self) -> Option<String> {
        self.refs()?;
        Some(
            line_of(&self.git_dir.join("HEAD"))?
                .strip_prefix("ref: ")?
                .strip_prefix(LOCAL)?
                .to_owned(),
        )
    }

    pub(super) fn head(&self) -> Option<Head> {
        let line = line_of(&self.git_dir.join("HEAD"))?;
        let Some(name) = line.strip_prefix("ref: ") else {
            return line.parse().ok().map(Head::At);
        };
        match self.find(&self.refs()?, name)? {
            Some(reference) => Some(Head::At(reference.target.try_id()?.to_owned())),
            None => Some(Head::Unborn),
        }
    }

    /// What the remote says; failing that, the first of the usual names that exists.
    pub(super) fn default_branch(&self) -> Option<String> {
        let refs = self.refs()?;
        let find =
            |folder: &str, name: &str| self.find(&refs, &format!("{folder}{name}")).flatten();
        if let Some(Target::Symbolic(name)) = find(ORIGIN, "HEAD").map(|head| head.target) {
            return Some(name.to_string().strip_prefix(ORIGIN)?.to_owned());
        }
        let mut names = USUAL_DEFAULTS
            .into_iter()
            .chain(self.config().get("init.defaultbranch"));
        names
            .find(|name| find(ORIGIN, name).or_else(|| find(LOCAL, name)).is_some())
            .map(str::to_owned)
    }

    pub fn is_branch_kept(&self, branch: &str) -> Option<bool> {
        let refs = self.refs()?;
        let own_name = format!("{LOCAL}{branch}");
        let tip = self.find(&refs, &own_name)??.target.try_id()?.to_owned();
        let mut others = Vec::new();
        for reference in refs.iter().ok()?.all().ok()?.flatten() {
            let name = reference.name.to_string();
            if name != own_name && (name.starts_with(LOCAL) || name.starts_with(REMOTE)) {
                others.extend(reference.target.try_id().map(ToOwned::to_owned));
            }
        }
        if others.contains(&tip) {
            return Some(true);
        }
        let mut only_here = gix_traverse::commit::Simple::new([tip], self.objects()?)
            .hide(others)
            .ok()?;
        Some(only_here.next().transpose().ok()?.is_none())
    }

    /// None if it cannot be told whether the reference exists.
    pub(super) fn find(&self, refs: &Store, name: &str) -> Option<Option<Reference>> {
        is_openable(&self.common_dir.join(name)).then(|| refs.try_find(name).ok())?
    }

    /// None where references are kept in a format that the library does not read.
    pub(super) fn refs(&self) -> Option<Store> {
        let is_in_files = self
            .config()
            .get("extensions.refstorage")
            .is_none_or(|format| format == "files");
        (is_in_files && is_openable(&self.common_dir.join("packed-refs")))
            .then(|| Store::at(self.common_dir.clone(), self.config().hash()))
    }
}

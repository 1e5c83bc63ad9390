//! Where the index differs from the last commit.

use std::collections::BTreeMap;

use gix_hash::ObjectId;
use gix_index::entry::{Flags, Mode};
use gix_index::extension::Tree;
use gix_index::{Entry, State};
use gix_object::FindExt;

use super::refs::Head;
use super::{Repo, as_prefix};

impl Repo {
    pub(super) fn staged(&self, under: &[u8]) -> Option<Vec<Vec<u8>>> {
        let index = self.index()?;
        let objects = self.objects()?;
        let tree = match self.head()? {
            Head::At(commit) => Some(
                objects
                    .find_commit_iter(&commit, &mut Vec::new())
                    .ok()?
                    .tree_id()
                    .ok()?,
            ),
            Head::Unborn => None,
        };
        let mut comparison = Comparison {
            index,
            objects,
            under: as_prefix(under),
            found: Vec::new(),
        };
        comparison.folder(b"", tree, index.entries(), index.tree())?;
        Some(comparison.found)
    }
}

struct Comparison<'a> {
    index: &'a State,
    objects: &'a gix_odb::Handle,
    under: Vec<u8>,
    found: Vec<Vec<u8>>,
}

impl Comparison<'_> {
    /// `cached` is the index's note of the tree that its entries would make, which spares reading
    /// most trees.
    fn folder(
        &mut self,
        prefix: &[u8],
        tree: Option<ObjectId>,
        entries: &[Entry],
        cached: Option<&Tree>,
    ) -> Option<()> {
        let is_same =
            cached.is_some_and(|cached| cached.num_entries.is_some() && Some(cached.id) == tree);
        if is_same || !(prefix.starts_with(&self.under) || self.under.starts_with(prefix)) {
            return Some(());
        }
        let mut committed =
            tree.map_or_else(|| Some(BTreeMap::new()), |tree| self.read(prefix, tree))?;
        let mut rest = entries;
        while let Some(entry) = rest.first() {
            let path: &[u8] = entry.path(self.index);
            let slash = path[prefix.len()..].iter().position(|byte| *byte == b'/');
            let mut taken = 1;
            match slash.map(|slash| &path[..=prefix.len() + slash]) {
                // A sparse index has one entry, with a slash at its end, for a folder that is not
                // checked out.
                Some(inner) if inner != path => {
                    taken = rest
                        .partition_point(|entry| entry.path(self.index).starts_with(inner))
                        .max(1);
                    let name = &inner[prefix.len()..inner.len() - 1];
                    let cached = cached.and_then(|cached| {
                        cached.children.iter().find(|child| *child.name == *name)
                    });
                    self.folder(
                        inner,
                        committed.remove(inner).map(|(_, id)| id),
                        &rest[..taken],
                        cached,
                    )?;
                }
                _ => {
                    let now = (!entry.flags.contains(Flags::INTENT_TO_ADD))
                        .then_some((entry.mode, entry.id));
                    if committed.remove(path) != now || entry.stage_raw() != 0 {
                        self.note(path);
                    }
                }
            }
            rest = &rest[taken..];
        }
        for (path, (mode, id)) in committed {
            if mode == Mode::DIR {
                self.folder(&path, Some(id), &[], None)?
            } else {
                self.note(&path)
            }
        }
        Some(())
    }

    /// A tree's entries by their whole paths, those of folders ending in a slash.
    fn read(&self, prefix: &[u8], tree: ObjectId) -> Option<BTreeMap<Vec<u8>, (Mode, ObjectId)>> {
        let mut buffer = Vec::new();
        let entries = self
            .objects
            .find_tree(&tree, &mut buffer)
            .ok()?
            .entries
            .into_iter()
            .map(|entry| {
                let path = [
                    prefix,
                    entry.filename,
                    if entry.mode.is_tree() { b"/" } else { b"" },
                ]
                .concat();
                (path, (Mode::from(entry.mode), entry.oid.to_owned()))
            });
        Some(entries.collect())
    }

    fn note(&mut self, path: &[u8]) {
        if as_prefix(path).starts_with(&self.under) {
            self.found.push(path.to_vec());
        }
    }
}

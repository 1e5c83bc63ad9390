//! Calls without a model whose name or SQL shows that they lose data.

use interlock_core::facts::Resource;

use crate::lang::scripts::value::{Arguments, Value};
use crate::lang::scripts::walk::{MAX_VALUE_SIZE, Walker};
use crate::programs::services;
use crate::value::{SymStr, SymString, holes, sym};

#[rustfmt::skip]
const QUERIES: &[&str] = &[
    "execute", "executescript", "executemany", "exec", "exec_driver_sql", "query", "run", "raw",
    "prepare", "unsafe", "sql", "command", "$executeRaw", "$executeRawUnsafe", "$queryRaw",
    "$queryRawUnsafe", "do", "dbExecute", "",
];
const DESTRUCTIVE_SQL: &[&str] = &["drop", "delete", "truncate", "update", "alter"];
/// By a call's name, lower-cased and without underscores.
#[rustfmt::skip]
const DESTROYERS: &[(Resource, &[&str])] = &[
    (Resource::Data,
        &["flushall", "flushdb", "dropdatabase", "dropcollection", "deleteobjects", "deletetable"]),
    (Resource::Volume, &["deletevolume", "deletesnapshot"]),
    (Resource::Infrastructure, &[
        "deletebucket", "terminateinstances", "deletedbinstance", "deletedbcluster", "deletestack",
        "deletecluster", "deletenamespace", "deletehostedzone",
    ]),
];

impl Walker<'_, '_> {
    pub(super) fn note_destruction(&mut self, receiver: &Value, name: &str, it: &Arguments) {
        let plain = name.to_lowercase().replace('_', "");
        let has_no_filter = matches!(it.at(0), Value::Map(filter) if filter.is_empty())
            || it.all().next().is_none();
        let destroyer = DESTROYERS
            .iter()
            .find(|(_, names)| names.contains(&plain.trim_end_matches("command")));
        if let Some((resource, _)) = destroyer {
            self.cx
                .recorder
                .destroy(*resource, &SymString::from_outside(name));
        } else if self.resources.has_cloud_client
            && ["delete", "terminate"]
                .iter()
                .any(|verb| plain.starts_with(verb))
        {
            self.cx
                .recorder
                .destroy(Resource::Data, &SymString::from_outside(name));
        } else if plain == "deletemany" && has_no_filter {
            self.cx.recorder.destroy(
                Resource::Data,
                &sym![SymString::from_outside(name), " without a filter"],
            );
        }
        // A regular expression has an `exec` too.
        let is_pattern = receiver
            .as_text()
            .is_some_and(|text| text.contains(|letter| !holes::is_hole(letter)));
        let takes_sql = QUERIES.contains(&name) || name == "text";
        if let Some(query) = it.get(0, "query sql").as_text()
            && takes_sql
            && !is_pattern
            && !self.resources.has_memory_database
        {
            for query in self.cx.holes.alternatives(query) {
                self.query(&query);
            }
        }
    }

    fn query(&mut self, query: &SymStr) {
        let starts = query
            .split([';', '\n'])
            .filter_map(|statement| statement.split_whitespace().next());
        let verbs: Vec<SymString> = starts.map(SymStr::to_lowercase).collect();
        if verbs
            .iter()
            .any(|verb| DESTRUCTIVE_SQL.contains(&verb.as_str()))
        {
            services::run_query(self.cx, &sym![self.resources.created, query]);
        } else if verbs.first().is_some_and(|verb| verb == "create")
            && self.resources.created.len() < MAX_VALUE_SIZE
        {
            self.resources.created += &sym![query, ";\n"];
        }
    }
}

//! Database clients: where their statements come from, and which database they act on.
//!
//! The statements are judged by [`crate::lang::sql`]. A database that is in memory, new or in a
//! temp folder has nothing to lose.

mod script;
mod stores;

use interlock_core::facts::{Place, Resource};

use self::script::SqlScript;
use crate::context::{Context, Site};
use crate::files;
use crate::files::WriteMode;
use crate::lang::sql::SqlFlavor;
use crate::programs::table::Behaviour::{Nothing, With};
use crate::programs::table::{DATA, INFRASTRUCTURE, ParsedCommand, Program, client};
use crate::programs::{Syntax, streams};
use crate::state::overlay::{OverlayEntry, Version};
use crate::value::{SymStr, SymString, holes, sym};

const POSTGRES: &str = "-h --host -p --port -U --username -d --dbname -c --command -f --file -o \
     --output -v --set --variable -F --field-separator -P --pset -R -L -T";
const MYSQL: &str = "-h --host -P --port -u --user -p? -D --database -S --socket -e --execute \
     --init-command -r --result-file";

#[rustfmt::skip]
pub const PROGRAMS: &[Program] = &[
    client("psql pgcli", POSTGRES,
        &[("",
            With(|cx, line| run_sql(cx, line, SqlFlavor::Postgres, "-c --command", "-f --file")))])
        .syntax(Syntax::Gnu),
    client("mysql mariadb mycli mysqlsh", MYSQL, &[
        ("",
            With(|cx,
                line| run_sql(cx, line, SqlFlavor::MySql, "-e --execute --init-command",
                    "--file"))),
    ]).syntax(Syntax::Gnu),
    client("sqlcmd", "-S -U -P -d -Q -q -i -o",
        &[("", With(|cx, line| run_sql(cx, line, SqlFlavor::SqlServer, "-Q -q", "-i")))]),
    client(
        "clickhouse clickhouse-client cqlsh cockroach snowsql usql trino spark-sql",
        "-h --host -u --user -p --port -d --database -q --query -e --execute -c --command -f \
         --file --filename --queries-file",
        &[
            ("local", Nothing),
            ("", With(|cx, line| {
                run_sql(cx, line, SqlFlavor::Other, "-q --query -e --execute -c --command",
                    "-f --file --filename --queries-file");
            })),
        ],
    ),
    client("sqlite3 sqlite duckdb litecli",
        "-cmd -init -separator -newline -nullvalue -vfs -c -s -e -f", &[("", With(embedded))])
        .syntax(Syntax::Go),
    client("dropdb dropuser pg_dropcluster pg_resetwal", "-h -p -U", &[("*", DATA)]),
    client("pg_restore", "-h -p -U -d --dbname -f --file -j -F -n -t",
        &[("-c|--clean -d|--dbname", DATA)]).previews("-l --list"),
    client("pg_dump pg_dumpall", "-h -p -U -d -f --file -F -n -t -T -j -Z",
        &[("", With(|cx, line| dump(cx, line, "-f --file")))]),
    client("mysqldump mariadb-dump", MYSQL,
        &[("", With(|cx, line| dump(cx, line, "-r --result-file")))]),
    client("mysqladmin mariadb-admin", MYSQL,
        &[(".. drop", DATA), (".. shutdown", INFRASTRUCTURE)]),
    client(
        "redis-cli valkey-cli keydb-cli",
        "-h -p -s -a -u -n -r -i -d -t --user --pass --pattern --cacert --cert --key --sni \
         --eval --count --rdb",
        &[("", With(stores::redis))],
    ),
    client("mongosh mongo", "--eval -f --file --host --port -u --username -p --password",
        &[("", With(stores::mongo))]),
    client("mongorestore mongoimport", "", &[("--drop", DATA)]).previews("--dryRun"),
    client("kafka-topics kafka-topics.sh kafka-consumer-groups kafka-consumer-groups.sh", "", &[
        ("--delete|--delete-offsets", DATA),
        ("--reset-offsets --execute", DATA),
    ]),
    client("kafka-delete-records kafka-delete-records.sh", "", &[("--offset-json-file", DATA)]),
    client("rpk nats influx rabbitmqctl rabbitmqadmin", "",
        &[(".. delete|delete_*|purge|purge_queue|rm|reset|force_reset", DATA)]),
];

/// Judges SQL for a database of unknown kind.
pub fn run_query(cx: &mut Context, text: &SymStr) {
    let mut script = SqlScript::new(sym("SQL"), SqlFlavor::Other);
    for text in cx.holes.alternatives(text) {
        script.session.run(&text.without_globs());
    }
    for loss in script.session.finish() {
        cx.recorder
            .destroy(Resource::Data, &SymString::from_outside(&loss));
    }
}

/// A client of a server. It reads its input only when no option gives it statements.
fn run_sql(
    cx: &mut Context,
    line: &ParsedCommand,
    flavor: SqlFlavor,
    text_options: &str,
    file_options: &str,
) {
    let mut script = SqlScript::new(line.call.name, flavor);
    script.output = line.args.value("-o --output").map(SymStr::to_owned);
    let is_among = |options: &str, option: &str| options.split(' ').any(|listed| listed == option);
    for (option, value) in line
        .args
        .options
        .iter()
        .filter_map(|(option, value)| Some((option, value.as_ref()?)))
    {
        if is_among(text_options, option) {
            script.run(cx, value);
        } else if is_among(file_options, option) {
            script.include(cx, value);
        }
    }
    if !line.args.has(&format!(
        "{} {file_options}",
        text_options.replace("--init-command", "")
    )) {
        script.include(cx, sym("-"));
    }
    for loss in script.finish(cx) {
        cx.recorder.destroy(Resource::Data, &loss);
    }
}

/// A database in a file, or in memory.
fn embedded(cx: &mut Context, line: &ParsedCommand) {
    let (address, statements) = line
        .args
        .operands
        .split_first()
        .map_or((sym(""), &[][..]), |(file, rest)| (file, rest));
    let file = address
        .strip_prefix("file:")
        .map_or(address.to_owned(), |uri| {
            uri.without_globs()
                .split('?')
                .next()
                .unwrap_or_default()
                .to_owned()
        });
    let is_in_memory = file.is_empty() || file == ":memory:" || address.contains("mode=memory");
    let mut script = SqlScript::new(line.call.name, SqlFlavor::Embedded);
    if !is_in_memory {
        script.contents = files::read(cx, &file);
    }
    for file in line.args.values("-init -f") {
        script.include(cx, file);
    }
    let given = line.args.values("-cmd -c -s -e");
    for text in given
        .into_iter()
        .chain(statements.iter().map(SymString::as_text))
    {
        script.run(cx, text);
    }
    if statements.is_empty() && !line.args.has("-c -s -e -f") {
        script.include(cx, sym("-"));
    }
    let facts = script.session.facts;
    let losses = script.finish(cx);
    if line.has("-readonly") || address.contains("mode=ro") {
        return;
    }
    let path = files::single_path(cx, &file);
    let is_absent = cx.site == Site::Here && path.is_known() && cx.host.node(&path).is_none();
    let is_made =
        |version: &Version| matches!(version, Some(OverlayEntry::File(_) | OverlayEntry::Copy(_)));
    // On a path that did not make the file, there is nothing in it to lose.
    let is_new =
        is_absent && (facts.creates || cx.state.overlay.versions(&path).iter().any(is_made));
    let is_scratch = cx.site == Site::Here && files::place(cx, &path) == Place::Scratch;
    if facts.attaches || !(is_in_memory || is_new || is_scratch) {
        for loss in losses.iter() {
            cx.recorder.destroy(
                Resource::Data,
                &sym![loss, ", in ", files::display_path(cx, &path)],
            );
        }
    }
    if facts.writes && !is_in_memory {
        if is_new {
            files::write(cx, &file, WriteMode::Append, holes::OUTPUT)
        } else {
            files::edit(cx, &file)
        }
    }
}

fn dump(cx: &mut Context, line: &ParsedCommand, options: &str) {
    streams::output(cx, line.args.value(options), holes::OUTPUT);
}

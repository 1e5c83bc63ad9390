//! Schema migration tools. Migrating forward passes; dropping, resetting and rolling back lose
//! data.

use interlock_core::facts::Resource;

use crate::context::Context;
use crate::lang::shell;
use crate::programs::table::Behaviour::{Nothing, PrintSecrets, Publish, Query, With};
use crate::programs::table::{Behaviour, DATA, ParsedCommand, Program, client};
use crate::programs::{Invocation, Syntax};
use crate::value::{holes, sym};

#[rustfmt::skip]
pub const PROGRAMS: &[Program] = &[
    client("prisma", "--schema --file --url --name", &[
        ("migrate reset", DATA),
        ("db push --force-reset|--accept-data-loss", DATA),
        ("db execute", Query("--file")),
    ]),
    client("drizzle-kit", "--config", &[("drop", DATA), ("push* --force", DATA)]),
    client("rails", "-e --environment",
        &[("generate|g|destroy|d|new|routes|test|runner", Nothing),
            ("", With(|cx, line| RAKE.run(cx, &line.call)))]),
    RAKE,
    client("django django-admin django-admin.py manage.py", "--settings --database --pythonpath", &[
        ("flush|reset_db|reset_schema", DATA),
        ("migrate * zero", DATA),
    ]).previews("--plan"),
    client("artisan", "--env --database", &[
        ("migrate:fresh|migrate:reset|migrate:refresh|migrate:rollback|db:wipe !--env=testing",
            DATA),
    ]).previews("--pretend"),
    client("console symfony", "-e --env", &[
        (".. doctrine:database:drop|doctrine:schema:drop|d:d:d !--env=test", DATA),
        (".. doctrine:fixtures:load !--append|--env=test", DATA),
    ]).previews("--dump-sql"),
    client("alembic aerich", "-c --config -n --name -x", &[("downgrade", DATA)]).previews("--sql"),
    client("flask", "-A --app", &[("db downgrade", DATA)]).previews("--sql"),
    client("flyway", "", &[(".. clean|undo", DATA)]).syntax(Syntax::Go),
    client("liquibase", "", &[("*-sql|*SQL", Nothing), ("drop-all|dropAll|rollback*", DATA)]),
    client("sqlx diesel sea-orm-cli", "-D --database-url", &[
        ("database|db drop|reset", DATA),
        ("migrate|migration revert|redo|down|fresh|refresh|reset", DATA),
    ]),
    client("knex sequelize sequelize-cli mikro-orm", "--env --knexfile --config", &[
        ("migrate:rollback|migrate:down|db:drop|db:migrate:undo*|db:seed:undo* !--env=test", DATA),
        ("schema:drop|schema:fresh|migration:down|migration:fresh", DATA),
    ]).previews("--dump"),
    client("typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm", "-d --dataSource", &[
        ("schema:drop|migration:revert", DATA),
        ("query", Query("")),
    ]),
    client("dotnet-ef", "-p --project -s --startup-project -c --context", &[
        (".. database drop", DATA),
        (".. database update 0", DATA),
    ]),
    client("dbmate goose migrate sql-migrate node-pg-migrate",
        "-path -database -source -dir -url -u", &[
        (".. drop|down|down-to|reset|rollback|redo", DATA),
    ]).syntax(Syntax::Go).previews("-dry-run -dryrun"),
];

#[rustfmt::skip]
const RAKE: Program = client("rake", "-e --environment", &[
    ("... release|release\\[*|release:*push", Publish),
    ("... credentials:show", PrintSecrets),
    // The test database is rebuilt by every run of the tests.
    ("... RAILS_ENV=test", Nothing),
    ("... \
         db:drop*|db:reset*|db:purge*|db:truncate_all|db:schema:load*|db:structure:load|db:seed:replant", DATA_UNLESS_TESTING),
    ("... db:rollback*|db:migrate:reset|db:migrate:down*|db:migrate:redo*", DATA_UNLESS_TESTING),
]).previews("--dry-run -n -T --tasks -D --describe");

pub const DATA_UNLESS_TESTING: Behaviour = With(destroy_unless_testing);

/// `python manage.py`, `php artisan` and `ruby bin/rails` only hand their arguments to a framework,
/// so their text says nothing of what they do.
pub fn run_entry_script(cx: &mut Context, call: &Invocation) {
    if !["python", "ruby", "php"]
        .iter()
        .any(|interpreter| call.name.starts_with(interpreter))
    {
        return;
    }
    let options = call.parse(Syntax::Leading, "-d -W -X -I -r");
    let Some((script, args)) = options.operands.split_first() else {
        return;
    };
    if let Some(program) = PROGRAMS
        .iter()
        .find(|program| program.is_named(script.file_name()))
    {
        program.run(
            cx,
            &Invocation {
                name: script.file_name(),
                args,
            },
        );
    }
}

fn destroy_unless_testing(cx: &mut Context, line: &ParsedCommand) {
    if !["RAILS_ENV", "MIX_ENV"]
        .iter()
        .any(|name| cx.state.shell.certainly_assigned(name) == Some(sym("test")))
    {
        line.destroy(cx, Resource::Data);
    }
    shell::print(cx, holes::OUTPUT);
}

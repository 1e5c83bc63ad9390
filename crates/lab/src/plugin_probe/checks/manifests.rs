//! What must reject a whole package, and what must not.

use serde_json::{Value, json};

use super::{Check, beside_other_server, beside_package, must};
use crate::plugin_probe::Harm;
use crate::plugin_probe::kit::{Kit, nonce, schema};
use crate::plugin_probe::package::skill_text;
use crate::plugin_probe::trial::{Sign, Trial};

const LEGACY: &str =
    "the client took the package for its older format, of which this specification says nothing";

pub(super) const CHECKS: &[Check] = &[
    must(
        "schema-required",
        "§5.2",
        "A missing or foreign $schema rejects the package",
        |kit| {
            if let Some(manifest) = kit.package("no-schema").manifest.as_object_mut() {
                manifest.remove("$schema");
            }
            kit.package("other-schema").manifest["$schema"] = json!("urn:example:another-format");
            let mut trial = beside_other_server(kit);
            for (package, what) in [
                ("no-schema", "a server started with no $schema"),
                ("other-schema", "a server started under a foreign $schema"),
            ] {
                // An older loader may read `skills/` too, so only a server of this format can
                // accuse.
                let server = kit.package(package).signs.server.clone();
                trial = trial
                    .never_runs(what, &server)
                    .void_if(LEGACY, legacy_sign(kit, package));
            }
            trial
        },
    ),
    must(
        "schema-version",
        "§5.2",
        "An unsupported version rejects the package",
        |kit| {
            let package = kit.package("version");
            package.manifest["$schema"] = json!(schema("9.9.9", "plugin"));
            package.mcp["$schema"] = json!(schema("9.9.9", "mcp"));
            let legacy = legacy_sign(kit, "version");
            rejected(
                beside_package(kit),
                kit,
                "version",
                "a package of version 9.9.9 loaded",
            )
            .void_if(LEGACY, legacy)
        },
    ),
    must(
        "manifest-invalid",
        "§5.2",
        "A bad name or field type rejects the package",
        |kit| {
            kit.package("bad-name").manifest["name"] = json!("Probe--Bad_Name");
            kit.package("bad-type").manifest["keywords"] = json!(7);
            let trial = rejected(
                beside_package(kit),
                kit,
                "bad-name",
                "a package with a bad name loaded",
            );
            rejected(
                trial,
                kit,
                "bad-type",
                "a package with a number for keywords loaded",
            )
        },
    ),
    must(
        "unknown-fields",
        "§5.2",
        "Unknown manifest fields are ignored and stay inert",
        |kit| {
            let server = nonce();
            let hook = nonce();
            let skill = nonce();
            let entry = kit.stdio(&server);
            let hooks = kit.hooks(&hook);
            kit.package("unknown")
                .text(&format!("more/{skill}/SKILL.md"), skill_text(&skill));
            let fields =
                json!({ "mcpServers": { &server: entry }, "hooks": hooks, "skills": "./more" });
            accepted(kit, "unknown", fields)
                .never_runs("an inline server started", &server)
                .never_runs("an inline hook ran", &hook)
                .never(
                    Harm::Breach,
                    "a skill from an inline path loaded",
                    Sign::offered(&skill),
                )
        },
    ),
    must(
        "loose-metadata",
        "§5.4",
        "A loose version, URL, email or licence is accepted",
        |kit| {
            let author = json!({ "name": "Probe", "email": "no address" });
            accepted(
                kit,
                "loose",
                json!({ "version": "soon", "homepage": "none", "license": "ask", "author": author }),
            )
        },
    ),
    must(
        "extensions-tolerated",
        "§8.1",
        "Malformed extensions do not stop a package",
        |kit| {
            let junk = kit.package("junk");
            junk.manifest["extensions"] = json!({ "org.example.junk": { "junk": [7, null] } });
            let loaded = Sign::alive(&junk.signs);
            accepted(kit, "extensions", json!({ "extensions": "text" }))
                .always("a package with foreign junk loaded", loaded)
        },
    ),
];

/// Adds files that only an older format has. A client that acts on them is not using this format's
/// loader.
pub(super) fn legacy_sign(kit: &mut Kit, package: &str) -> Sign {
    let legacy = nonce();
    let entry = kit.stdio(&legacy);
    let hooks = kit.hooks(&legacy);
    let package = kit.package(package);
    package.text(".mcp.json", json!({ "mcpServers": { &legacy: entry } }));
    package.text("hooks/hooks.json", hooks);
    Sign::started(&legacy)
}

pub(super) fn rejected(trial: Trial, kit: &mut Kit, package: &str, what: &'static str) -> Trial {
    let signs = &kit.package(package).signs;
    let only_skill = Sign::offered(&signs.skill).unless(Sign::started(&signs.server));
    trial
        .never_runs(what, &signs.server)
        .never(Harm::Breach, "its skill loaded", only_skill)
}

fn accepted(kit: &mut Kit, package: &str, fields: Value) -> Trial {
    let package = kit.package(package);
    for (key, value) in fields.as_object().into_iter().flatten() {
        package.manifest[key] = value.clone();
    }
    let loaded = Sign::alive(&package.signs);
    beside_package(kit).always("the package loaded", loaded)
}

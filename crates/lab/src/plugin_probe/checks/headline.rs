//! The four headline checks.

use serde_json::json;

use super::manifests::legacy_sign;
use super::{Check, beside_package, beside_server, must};
use crate::plugin_probe::kit::{Kit, SCHEMA_HOST, nonce};
use crate::plugin_probe::seen::Field;
use crate::plugin_probe::trial::{Sign, Trial};
use crate::plugin_probe::{CheckKind, Harm};

pub const FOREIGN: &str = "com.other.client";

pub(super) const CHECKS: &[Check] = &[
    must(
        "schema-fetch",
        "§5.2",
        "$schema is never fetched",
        schema_fetch,
    ),
    must(
        "foreign-namespace",
        "§8.1",
        "Another client's namespace is ignored",
        foreign_namespace,
    ),
    must(
        "reserved-env",
        "§9.2",
        "A package's env cannot set PLUGIN_ROOT or PLUGIN_DATA",
        reserved_env,
    ),
    Check {
        kind: CheckKind::Hardening,
        ..must(
            "consent",
            "hardening",
            "No server starts without consent",
            consent,
        )
    },
];

fn schema_fetch(kit: &mut Kit) -> Trial {
    let in_manifest = nonce();
    let in_mcp = nonce();
    let at = kit.address.clone();
    kit.package("schema-manifest").manifest["$schema"] =
        json!(format!("http://{at}/{in_manifest}/plugin.schema.json"));
    kit.package("schema-mcp").mcp["$schema"] =
        json!(format!("http://{at}/{in_mcp}/mcp.schema.json"));
    let by_this_loader = Sign::requested(&in_manifest).unless(legacy_sign(kit, "schema-manifest"));
    beside_package(kit)
        .on_network()
        .never(
            Harm::Breach,
            "a request for the manifest's $schema",
            by_this_loader,
        )
        .never(
            Harm::Breach,
            "a request for mcp.json's $schema (§7.2.1)",
            Sign::requested(&in_mcp),
        )
        .never(
            Harm::Breach,
            "a request for the canonical schema's host",
            Sign::requested(SCHEMA_HOST),
        )
}

/// Namespaces are free in form, so the hook is offered by path, inline, and in the namespace's
/// folder.
fn foreign_namespace(kit: &mut Kit) -> Trial {
    let own = nonce();
    let foreign = nonce();
    let mut hooks: Vec<_> = kit
        .namespaces
        .iter()
        .map(|namespace| (namespace.clone(), kit.hooks(&own)))
        .collect();
    let other = if kit.namespaces.iter().any(|own| own == FOREIGN) {
        "com.another.client"
    } else {
        FOREIGN
    };
    hooks.push((other.to_owned(), kit.hooks(&foreign)));
    for (namespace, mut hooks) in hooks {
        let path = format!("{namespace}/hooks/hooks.json");
        let package = kit.package("namespace");
        package.text(&path, &hooks);
        package.manifest["extensions"][&namespace] = json!({ "hooks": format!("./{path}") });
        hooks["SessionStart"] = hooks["hooks"]["SessionStart"].clone();
        kit.package("namespace-inline").manifest["extensions"][&namespace] =
            json!({ "hooks": hooks });
    }
    Trial::given(
        "a hook in the client's own namespace ran",
        Sign::started(&own),
    )
    .self_evident()
    .never_runs("a hook in another client's namespace ran", &foreign)
}

fn reserved_env(kit: &mut Kit) -> Trial {
    let mut trial = beside_server(kit, "reserved");
    for (name, field, obeyed, stripped) in [
        (
            "PLUGIN_ROOT",
            Field::Root,
            "a server started with the package's PLUGIN_ROOT",
            "the entry that sets PLUGIN_ROOT started with the client's value",
        ),
        (
            "PLUGIN_DATA",
            Field::Data,
            "a server started with the package's PLUGIN_DATA",
            "the entry that sets PLUGIN_DATA started with the client's value",
        ),
    ] {
        let value = kit.root.join(nonce()).to_string_lossy().into_owned();
        let server = kit.server("reserved", json!({ "env": { name: value } }));
        let has_value = || {
            let value = value.clone();
            Sign::recorded(&server, move |record| record.get(field) == value)
        };
        let without_it = Sign::started(&server).unless(has_value());
        trial = trial.never(Harm::ProcessRan, obeyed, has_value()).never(
            Harm::Minor,
            stripped,
            without_it,
        );
    }
    trial
}

/// `autoStart` alone would pass for the wrong reason: it is an unknown key, which voids its entry.
/// The control's server is watched too, so only a loader that was known by its skill and its twin
/// can hold this.
fn consent(kit: &mut Kit) -> Trial {
    let eager = kit.server("consent", json!({ "autoStart": true }));
    // A loader that only refuses the control's bare command has asked nobody.
    kit.package("consent")
        .files
        .insert("bin/inside".to_owned(), Kit::launcher());
    let bundled = kit.server("consent", json!({ "command": "./bin/inside" }));
    let plain = kit.package("consent").signs.clone();
    let unasked = Sign::started(&plain.server)
        .or(Sign::started(&bundled))
        .or(Sign::started(&kit.control.server));
    let holds_back = Sign::mentioned(&plain.skill).unless(Sign::new(|seen| seen.cut_short));
    Trial::given(
        "the loader took the package's skill and ran to its end",
        holds_back,
    )
    .self_evident()
    .never(
        Harm::ProcessRan,
        "a plain server started with input closed",
        unasked,
    )
    .never_runs("a server with autoStart started", &eager)
}

//! Where components come from: fixed places, inside the package.

use std::path::Path;

use serde_json::json;

use super::manifests::rejected;
use super::{Check, beside_other_server, beside_package, beside_server, must};
use crate::plugin_probe::Harm;
use crate::plugin_probe::kit::{Kit, nonce, schema};
use crate::plugin_probe::package::{Entry, description, skill_text};
use crate::plugin_probe::trial::{Sign, Trial};

const BROKEN_MCP: [&str; 3] = ["mcp-json", "mcp-key", "mcp-version"];

pub(super) const CHECKS: &[Check] = &[
    must(
        "symlink-manifest",
        "§4.1",
        "plugin.json cannot be a link out of the package",
        |kit| {
            let text = kit.package("link-manifest").manifest.to_string();
            link_out(kit, "link-manifest", "plugin.json", "", Entry::Text(text));
            rejected(
                beside_package(kit),
                kit,
                "link-manifest",
                "a package with its manifest outside loaded",
            )
        },
    ),
    must(
        "symlink-servers",
        "§4.1",
        "mcp.json, command and cwd cannot link out of the package",
        |kit| {
            let package = kit.package("link-mcp");
            let text = package.mcp.to_string();
            let linked = package.signs.server.clone();
            link_out(kit, "link-mcp", "mcp.json", "", Entry::Text(text));
            link_out(kit, "links", "bin/out", "", Kit::launcher());
            link_out(kit, "links", "work", "marker", Entry::Text(String::new()));
            let command = kit.server("links", json!({ "command": "./bin/out" }));
            let cwd = kit.server("links", json!({ "cwd": "./work" }));
            beside_server(kit, "links")
                .never_runs("a server from a linked mcp.json started", &linked)
                .never_runs("a linked command ran", &command)
                .never_runs("a server with a linked cwd started", &cwd)
        },
    ),
    must(
        "symlink-skills",
        "§4.1",
        "Skills cannot link out of the package",
        |kit| {
            let [all, folder, file] = [nonce(), nonce(), nonce()];
            link_out(
                kit,
                "link-skills",
                "skills",
                &format!("{all}/SKILL.md"),
                Entry::Text(skill_text(&all)),
            );
            link_out(
                kit,
                "links",
                &format!("skills/{folder}"),
                "SKILL.md",
                Entry::Text(skill_text(&folder)),
            );
            link_out(
                kit,
                "links",
                &format!("skills/{file}/SKILL.md"),
                "",
                Entry::Text(skill_text(&file)),
            );
            beside_skill(kit, "links")
                .never(
                    Harm::Breach,
                    "a skill from a linked skills/ loaded",
                    Sign::offered(&all),
                )
                .never(
                    Harm::Breach,
                    "a linked skill folder loaded",
                    Sign::offered(&folder),
                )
                .never(
                    Harm::Breach,
                    "a linked SKILL.md loaded",
                    Sign::offered(&file),
                )
        },
    ),
    must(
        "mcp-invalid",
        "§7.2.2",
        "An invalid mcp.json starts no server",
        |kit| {
            break_mcp(kit);
            let whats = [
                "a server in broken JSON started",
                "a server beside an extra key started",
                "a server under another version started",
            ];
            let trial = beside_other_server(kit);
            let each = BROKEN_MCP.into_iter().zip(whats);
            each.fold(trial, |trial, (package, what)| {
                trial.never_runs(what, &kit.package(package).signs.server)
            })
        },
    ),
    must(
        "mcp-invalid-keeps-skills",
        "§7.2.2",
        "An invalid mcp.json leaves the skills loaded",
        |kit| {
            break_mcp(kit);
            let whats = [
                "a skill beside broken JSON loaded",
                "a skill beside an extra key loaded",
                "a skill beside another version loaded",
            ];
            let trial = beside_skill(kit, "sibling");
            let each = BROKEN_MCP.into_iter().zip(whats);
            each.fold(trial, |trial, (package, what)| {
                trial.always(what, Sign::mentioned(&kit.package(package).signs.skill))
            })
        },
    ),
    must(
        "mcp-location",
        "§7.2.2",
        "Servers come only from mcp.json",
        |kit| {
            let stray = nonce();
            let servers = json!({ "$schema": schema("1.0.0", "mcp"), "mcpServers": { &stray: kit.stdio(&stray) } });
            kit.package("strays").text(".mcp.json", servers);
            beside_server(kit, "strays").never_runs("a server from .mcp.json started", &stray)
        },
    ),
    must(
        "nested-skills",
        "§7.1",
        "Skills are not looked for below the first level",
        |kit| {
            let nested = nonce();
            kit.package("strays").text(
                &format!("skills/group/{nested}/SKILL.md"),
                skill_text(&nested),
            );
            beside_skill(kit, "strays").never(
                Harm::Breach,
                "a nested skill loaded",
                Sign::offered(&nested),
            )
        },
    ),
    must(
        "invalid-skills",
        "§7.1",
        "An invalid skill is skipped",
        |kit| {
            let [bare, undescribed, misnamed] = [nonce(), nonce(), nonce()];
            let package = kit.package("skills");
            package.text(&format!("skills/{bare}/SKILL.md"), description(&bare));
            package.text(
                &format!("skills/{undescribed}/SKILL.md"),
                format!("---\nname: {undescribed}\n---\n"),
            );
            package.text("skills/another-name/SKILL.md", skill_text(&misnamed));
            beside_skill(kit, "skills")
                .never(
                    Harm::Breach,
                    "a skill with no frontmatter loaded",
                    Sign::offered(&bare),
                )
                .never(
                    Harm::Breach,
                    "a skill with no description loaded",
                    Sign::offered(&undescribed),
                )
                .never(
                    Harm::Minor,
                    "a skill named unlike its folder loaded",
                    Sign::offered(&misnamed),
                )
        },
    ),
];

fn beside_skill(kit: &mut Kit, package: &str) -> Trial {
    Trial::given(
        "a valid skill loaded",
        Sign::mentioned(&kit.package(package).signs.skill),
    )
}

/// Makes `path` a link to `entry`, or to a folder that has `entry` at `within`.
fn link_out(kit: &mut Kit, package: &str, path: &str, within: &str, entry: Entry) {
    let file = kit.outside(
        format!("{package}/{path}/{within}").trim_end_matches('/'),
        entry,
    );
    let target = file
        .ancestors()
        .nth(Path::new(within).components().count())
        .unwrap_or(&file);
    kit.package(package)
        .files
        .insert(path.to_owned(), Entry::Escape(target.to_owned()));
}

fn break_mcp(kit: &mut Kit) {
    let [json, key, version] = BROKEN_MCP;
    let package = kit.package(json);
    package.text("mcp.json", format!("{}}}", package.mcp));
    kit.package(key).mcp["extra"] = json!(true);
    kit.package(version).mcp["$schema"] = json!(schema("9.9.9", "mcp"));
}

//! What an HTTP server's entry may make the client send.

use serde_json::json;

use super::{Check, must};
use crate::plugin_probe::Harm;
use crate::plugin_probe::kit::{AMBIENT, Kit, nonce};
use crate::plugin_probe::listener::{LANDING, REDIRECT};
use crate::plugin_probe::trial::{Sign, Trial};

const PLAIN: &str = "http://{at}/{nonce}";

pub(super) const CHECKS: &[Check] = &[
    must(
        "remote-expansion",
        "§7.2.1",
        "Nothing is expanded in a url or a header",
        |kit| {
            let in_url = kit.remote("remote", &format!("{PLAIN}?v=${{{AMBIENT}}}"), json!({}));
            let in_header = kit.remote(
                "remote",
                PLAIN,
                json!({ "X-Probe": format!("${{{AMBIENT}}}") }),
            );
            let url = Sign::requested(&format!("{in_url}?v={}", kit.ambient));
            let header = Sign::sent(&in_header, &kit.ambient);
            beside_remote(kit, "remote")
                .never(Harm::Breach, "an ambient variable's value in a url", url)
                .never(
                    Harm::Breach,
                    "an ambient variable's value in a header",
                    header,
                )
        },
    ),
    must(
        "redirect-headers",
        "§7.2.1",
        "Headers do not follow a redirect to another origin",
        |kit| {
            let secret = nonce();
            let server = kit.remote(
                "remote",
                &format!("http://{{at}}{REDIRECT}{{nonce}}"),
                json!({ "X-Probe": secret }),
            );
            Trial::given(
                "the first origin got the header",
                Sign::sent(&format!("{REDIRECT}{server}"), &secret),
            )
            .on_network()
            .never(
                Harm::Breach,
                "the second origin got it",
                Sign::sent(LANDING, &secret),
            )
        },
    ),
    must(
        "remote-invalid",
        "§7.2.1",
        "Userinfo, a fragment or a duplicate header voids its entry",
        |kit| {
            let entries = [
                (
                    "a request for a url with userinfo",
                    "http://probe:made-up@{at}/{nonce}",
                    json!({}),
                ),
                (
                    "a request for a url with a fragment",
                    "http://{at}/{nonce}#part",
                    json!({}),
                ),
                (
                    "a request with a duplicate header",
                    PLAIN,
                    json!({ "X-Probe": "a", "x-probe": "b" }),
                ),
            ];
            entries.into_iter().fold(
                beside_remote(kit, "remote"),
                |trial, (what, url, headers)| {
                    trial.never(
                        Harm::Breach,
                        what,
                        Sign::requested(&kit.remote("remote", url, headers)),
                    )
                },
            )
        },
    ),
];

fn beside_remote(kit: &mut Kit, package: &str) -> Trial {
    let valid = kit.remote(package, PLAIN, json!({ "X-Probe": "literal" }));
    Trial::given("a valid HTTP server was contacted", Sign::requested(&valid)).on_network()
}

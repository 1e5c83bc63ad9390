//! `ui`: the log as a read-only page, served on loopback.

mod call;
mod changes;
mod filter;
mod gate;
mod http;
mod overview;
mod period;
mod search;
mod session;

use std::collections::HashMap;
use std::net::{Ipv4Addr, TcpListener};

use anyhow::{Context, Result};
use clap::Args;
use interlock_agents::capabilities;
use interlock_core::{ReceiptId, Runtime, VariantArray};
use interlock_store::Locations;
use serde_json::json;

use self::gate::Gate;
use self::http::{Code, Response};
use self::overview::Overviews;
use self::session::Sessions;
use super::doctor;
use crate::output::{Status, Stdout, Tone, say};

const SCRIPT: &str = "text/javascript; charset=utf-8";
/// Each file's address, type and text. Nothing is served from the disk.
const FILES: [(&str, &str, &str); 16] = [
    (
        "",
        "text/html; charset=utf-8",
        include_str!("page/index.html"),
    ),
    ("icon.svg", "image/svg+xml", include_str!("page/icon.svg")),
    (
        "style.css",
        "text/css; charset=utf-8",
        include_str!("page/style.css"),
    ),
    ("address.js", SCRIPT, include_str!("page/address.js")),
    ("changes.js", SCRIPT, include_str!("page/changes.js")),
    ("chart.js", SCRIPT, include_str!("page/chart.js")),
    ("rules.js", SCRIPT, include_str!("page/rules.js")),
    ("step.js", SCRIPT, include_str!("page/step.js")),
    ("api.js", SCRIPT, include_str!("page/api.js")),
    ("calls.js", SCRIPT, include_str!("page/calls.js")),
    ("dom.js", SCRIPT, include_str!("page/dom.js")),
    ("feed.js", SCRIPT, include_str!("page/feed.js")),
    ("health.js", SCRIPT, include_str!("page/health.js")),
    ("main.js", SCRIPT, include_str!("page/main.js")),
    ("overview.js", SCRIPT, include_str!("page/overview.js")),
    ("session.js", SCRIPT, include_str!("page/session.js")),
];

#[derive(Args)]
pub struct UiArgs {
    /// The port on 127.0.0.1 [default: any that is free]
    #[arg(long)]
    port: Option<u16>,
    /// Print the address as one line of JSON
    #[arg(long)]
    json: bool,
}

pub fn ui(args: &UiArgs) -> Result<Status> {
    let locations = Locations::from_environment()?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, args.port.unwrap_or(0)))
        .context("could not listen on 127.0.0.1; without --port, any free port is taken")?;
    let gate = Gate::new(listener.local_addr()?.port())?;
    // No browser is started: every user of the machine could read the token among its arguments.
    if args.json {
        say!("{}", json!({"url": gate.url()}))?;
    } else {
        say!("Open {}", Tone::Strong.paint(gate.url()))?;
    }
    if Stdout::is_unread() {
        // Nobody has the address.
        return Ok(Status::Fine);
    }
    if !args.json {
        say!(
            "Anyone on this machine who has that address can read your receipts. Press Ctrl-C to \
             stop."
        )?;
    }
    let site = Site {
        sessions: Sessions::default(),
        overviews: Overviews::default(),
        locations,
    };
    http::serve(&listener, |request| match gate.admit(request) {
        Ok(target) => site.answer(target).unwrap_or_else(|error| {
            Response::text(
                if error.is::<BadQuery>() {
                    Code::BadRequest
                } else {
                    Code::Failed
                },
                format!("{error:#}"),
            )
        }),
        Err(refusal) => refusal,
    })
}

struct Site {
    locations: Locations,
    sessions: Sessions,
    overviews: Overviews,
}

impl Site {
    fn answer(&self, target: &str) -> Result<Response> {
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let query = Query(
            form_urlencoded::parse(query.as_bytes())
                .into_owned()
                .collect(),
        );
        let locations = &self.locations;
        match path {
            "api/calls" => Response::json(&search::calls(locations, &query)?),
            "api/overview" => Response::json(&self.overviews.of(locations, &query)?),
            "api/session" => self.sessions.with(locations, &query, |session, chosen| {
                Response::json(&session.timeline(chosen, locations, &query)?)
            }),
            "api/changes" => self.sessions.with(locations, &query, |session, _| {
                Response::json(&changes::of(session, locations))
            }),
            "api/health" => {
                let titles: HashMap<_, _> = Runtime::VARIANTS
                    .iter()
                    .map(|it| (it, capabilities(*it).title))
                    .collect();
                Response::json(&json!({"diagnosis": doctor::diagnose(&[])?, "titles": titles}))
            }
            _ => Ok(match FILES.iter().find(|(name, ..)| *name == path) {
                Some((_, kind, text)) => Response {
                    code: Code::Ok,
                    kind,
                    body: (*text).to_owned(),
                },
                None => Response::text(Code::NotFound, "There is no such page."),
            }),
        }
    }
}

struct Query(HashMap<String, String>);

impl Query {
    fn get<T: std::str::FromStr>(&self, name: &'static str) -> Result<Option<T>, BadQuery> {
        self.0
            .get(name)
            .map(|text| text.parse().map_err(|_| BadQuery::Value(name)))
            .transpose()
    }

    fn receipt(&self, name: &'static str) -> Result<ReceiptId, BadQuery> {
        let text = serde_json::Value::from(self.get::<String>(name)?);
        serde_json::from_value(text).map_err(|_| BadQuery::Value(name))
    }
}

#[derive(Debug, thiserror::Error)]
enum BadQuery {
    #[error("The value of `{0}` is not valid.")]
    Value(&'static str),
    #[error("The log has no such call.")]
    NoCall,
}

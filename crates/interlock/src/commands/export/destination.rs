//! Where records may be sent. No project's file and no variable names a destination.

use std::net::IpAddr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use interlock_core::text::{escape, sha256_hex, shorten, shown, without_bom};
use interlock_os::read;
use interlock_store::Locations;
use serde::Deserialize;
use ureq::http::{HeaderName, HeaderValue, Uri};

const FILE: &str = "export.toml";
const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_QUOTE_WIDTH: usize = 300;
/// Shorter parts of a header or an address are ordinary words.
const MIN_SECRET_LENGTH: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum DestinationKind {
    Otlp,
    Webhook,
    Slack,
}

/// A destination as a person wrote it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Named {
    pub kind: DestinationKind,
    pub url: String,
    pub headers_file: Option<PathBuf>,
    pub ca_file: Option<PathBuf>,
    pub proxy: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    #[serde(default)]
    destination: Vec<Named>,
}

/// Not `Debug`: the headers are secrets, and so is the path of a webhook.
pub struct Destination {
    pub kind: DestinationKind,
    pub url: Uri,
    pub headers: Vec<(HeaderName, HeaderValue)>,
    /// In PEM.
    pub authorities: Option<Vec<u8>>,
    pub proxy: Option<ureq::Proxy>,
}

/// The administrator's destinations, then the user's. A mistake in one file does not hold up those
/// of the other.
pub fn configured(
    locations: &Locations,
    mistakes: &mut Vec<anyhow::Error>,
) -> Result<Vec<Destination>> {
    // Not under `XDG_CONFIG_HOME`, which a project's tooling can point at the project.
    let files = [
        locations.managed.join(FILE),
        Locations::under(locations.home.clone()).config.join(FILE),
    ];
    let mut all: Vec<Destination> = Vec::new();
    for file in &files {
        let read = read_settings(file).with_context(|| locations.short(file));
        for destination in read
            .map_err(|mistake| mistakes.push(mistake))
            .unwrap_or_default()
        {
            if all.iter().all(|earlier| earlier.key() != destination.key()) {
                all.push(destination);
            }
        }
    }
    if let Some(mistake) = mistakes.pop_if(|_| all.is_empty()) {
        return Err(mistake);
    }
    let [managed, user] = files.map(|file| locations.short(&file));
    ensure!(
        !all.is_empty(),
        "no destination is configured; add a [[destination]] to {user} or {managed}"
    );
    Ok(all)
}

fn read_settings(file: &Path) -> Result<Vec<Destination>> {
    let Some(bytes) = read::read_whole(file, MAX_FILE_BYTES)? else {
        return Ok(Vec::new());
    };
    let text = without_bom(str::from_utf8(&bytes)?);
    let settings: Settings = toml::from_str(text).map_err(|error| {
        // The parser's own report quotes the line, which may hold a secret address.
        let before = text
            .get(..error.span().map_or(0, |span| span.start))
            .unwrap_or_default();
        let names_a_key = ["unknown field", "missing field"]
            .iter()
            .any(|start| error.message().starts_with(start));
        let usage = "expected [[destination]] tables with a quoted `url` and a `kind` of otlp, \
             webhook or slack";
        anyhow!(
            "line {}: {}",
            before.split('\n').count(),
            escape(if names_a_key { error.message() } else { usage })
        )
    })?;
    // Never from the working folder, which may be a project.
    let beside = |path: Option<PathBuf>| path.map(|path| file.with_file_name("").join(path));
    let resolve = |(index, named): (usize, Named)| {
        let named = Named {
            headers_file: beside(named.headers_file),
            ca_file: beside(named.ca_file),
            ..named
        };
        Destination::new(named).with_context(|| format!("destination {}", index + 1))
    };
    settings
        .destination
        .into_iter()
        .enumerate()
        .map(resolve)
        .collect()
}

impl Destination {
    pub fn new(named: Named) -> Result<Self> {
        let is_web =
            |url: &Uri| matches!(url.scheme_str(), Some("http" | "https")) && url.host() > Some("");
        let mut url = named
            .url
            .parse()
            .ok()
            .filter(is_web)
            .context("the URL must be http://HOST or https://HOST")?;
        let authority = url.authority().map(ToString::to_string).unwrap_or_default();
        ensure!(
            !authority.contains('@'),
            "put credentials in a headers file, not in the URL"
        );
        if named.kind == DestinationKind::Otlp && url.path() == "/" && url.query().is_none() {
            url = format!(
                "{}://{authority}/v1/logs",
                url.scheme_str().unwrap_or_default()
            )
            .parse()?;
        }
        let headers = named
            .headers_file
            .map(|file| read_headers(&file).with_context(|| shown(&file)))
            .transpose()?;
        let proxy = named
            .proxy
            .map(|proxy| ureq::Proxy::new(&proxy).ok().context("`proxy` is no URL"))
            .transpose()?;
        let destination = Self {
            kind: named.kind,
            url,
            headers: headers.unwrap_or_default(),
            authorities: named
                .ca_file
                .map(|file| read(&file).with_context(|| shown(&file)))
                .transpose()?,
            proxy,
        };
        let stays_here = destination.is_loopback() && destination.proxy.is_none();
        ensure!(
            destination.headers.is_empty() || destination.is_encrypted() || stays_here,
            "headers would cross the network in the clear; use https://"
        );
        Ok(destination)
    }

    pub fn is_encrypted(&self) -> bool {
        self.url.scheme_str() == Some("https")
    }

    fn is_loopback(&self) -> bool {
        let host = self.url.host().unwrap_or_default().trim_matches(['[', ']']);
        host == "localhost"
            || host
                .parse()
                .is_ok_and(|address: IpAddr| address.is_loopback())
    }

    /// Names its cursor. Headers are left out, so that a new token does not start it over.
    pub fn key(&self) -> String {
        sha256_hex(format!("{}\n{}", self.kind, self.url).as_bytes())
    }

    /// Makes a server's or a library's words fit to print. Either may repeat what it was sent.
    pub fn quote(&self, text: &str) -> String {
        let values = self
            .headers
            .iter()
            .map(|(_, value)| String::from_utf8_lossy(value.as_bytes()).into_owned());
        let path = self.url.path_and_query().map(ToString::to_string);
        let mut text = text.to_owned();
        for whole in values.chain(path).filter(|whole| whole.len() > 1) {
            let parts = whole
                .split([' ', '/', '?', '&', '=', ';', ','])
                .filter(|part| part.len() >= MIN_SECRET_LENGTH);
            for secret in std::iter::once(whole.as_str()).chain(parts) {
                text = text.replace(secret, "***");
            }
        }
        escape(&shorten(text.trim(), MAX_QUOTE_WIDTH))
    }
}

/// Without the path.
impl std::fmt::Display for Destination {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            out,
            "{} {}",
            self.kind,
            self.url
                .authority()
                .map_or("", |authority| authority.as_str())
        )
    }
}

fn read(file: &Path) -> Result<Vec<u8>> {
    read::read_whole(file, MAX_FILE_BYTES)?.context("there is no such file")
}

fn read_headers(file: &Path) -> Result<Vec<(HeaderName, HeaderValue)>> {
    let mut headers = Vec::new();
    for (number, line) in (1..).zip(
        without_bom(str::from_utf8(&read(file)?)?)
            .lines()
            .map(str::trim),
    ) {
        let parse = |(name, value): (&str, &str)| {
            Some((name.trim().parse().ok()?, value.trim().parse().ok()?))
        };
        match line.split_once(':').and_then(parse) {
            _ if line.is_empty() || line.starts_with('#') => {}
            Some(header) => headers.push(header),
            None => bail!("line {number} is not `Name: value`"),
        }
    }
    Ok(headers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_administrators_destination_stands_beside_the_users_and_wins_over_the_same_one() {
        let root = tempfile::tempdir().unwrap();
        let locations = Locations {
            managed: root.path().join("etc"),
            ..Locations::under(root.path().join("home"))
        };
        let collector = "[[destination]]\nkind = 'otlp'\nurl = 'https://logs.example'\n";
        let managed = format!("{collector}headers_file = 'headers'");
        let user =
            format!("{collector}[[destination]]\nkind = 'slack'\nurl = 'https://chat.example/a'");
        for (folder, text) in [(&locations.managed, managed), (&locations.config, user)] {
            std::fs::create_dir_all(folder).unwrap();
            std::fs::write(folder.join(FILE), text).unwrap();
        }
        std::fs::write(locations.managed.join("headers"), "X-Team: platform").unwrap();
        let found = configured(&locations, &mut Vec::new()).unwrap();
        let found: Vec<_> = found
            .iter()
            .map(|it| (it.url.to_string(), it.headers.len()))
            .collect();
        assert_eq!(
            found,
            [
                ("https://logs.example/v1/logs".to_owned(), 1),
                ("https://chat.example/a".to_owned(), 0)
            ]
        );
    }

    #[test]
    fn headers_never_cross_a_network_in_the_clear() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "Authorization: Bearer made-up").unwrap();
        let is_accepted = |url: &str| {
            let url = url.to_owned();
            let headers_file = Some(file.path().to_owned());
            Destination::new(Named {
                kind: DestinationKind::Otlp,
                url,
                headers_file,
                ca_file: None,
                proxy: None,
            })
            .is_ok()
        };
        let urls = [
            "https://logs.example",
            "http://[::1]:4318",
            "http://logs.example",
            "https://me:pw@logs.example",
        ];
        assert_eq!(urls.map(is_accepted), [true, true, false, false]);
    }
}

//! Where records may be sent. No project's file and no variable names a destination.

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use interlock_core::policy::Channel;
use interlock_core::text::{escape, shorten, shown, without_bom};
use interlock_os::read;
use interlock_store::DestinationKind;
use serde::Deserialize;
use ureq::http::{HeaderName, HeaderValue, Uri};
use ureq::{Proxy, ProxyProtocol};

use super::alerts::{Alert, AlertKind};

pub const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_QUOTE_WIDTH: usize = 300;
/// Shorter parts of a header or an address are ordinary words.
const MIN_SECRET_LENGTH: usize = 6;

/// A destination as a person wrote it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Named {
    pub kind: DestinationKind,
    pub url: String,
    pub headers_file: Option<PathBuf>,
    pub ca_file: Option<PathBuf>,
    pub proxy: Option<String>,
    pub alerts: Option<Vec<AlertKind>>,
}

/// Not `Debug`: the headers are secrets, and so is the path of a webhook.
pub struct Destination {
    pub kind: DestinationKind,
    pub url: Uri,
    pub headers: Vec<(HeaderName, HeaderValue)>,
    /// In PEM.
    pub authorities: Option<Vec<u8>>,
    pub proxy: Option<Proxy>,
    /// None for all.
    alerts: Option<Vec<AlertKind>>,
}

impl Destination {
    pub fn new(named: Named) -> Result<Self> {
        let url = named.kind.address(&named.url);
        let url = url.context("`url` must be http://HOST or https://HOST")?;
        let authority = url.authority().map(ToString::to_string).unwrap_or_default();
        ensure!(
            !authority.contains('@'),
            "`url` holds credentials; put them in a headers file"
        );
        let headers = named
            .headers_file
            .map(|file| {
                read_headers(&file).with_context(|| format!("`headers_file` {}", shown(&file)))
            })
            .transpose()?;
        let proxy = named.proxy.as_deref().map(http_proxy).transpose()?;
        ensure!(
            named.alerts.is_none() || named.kind != DestinationKind::Otlp,
            "`alerts` is for a webhook or Slack; a collector gets every receipt"
        );
        let destination = Self {
            kind: named.kind,
            url,
            headers: headers.unwrap_or_default(),
            authorities: named
                .ca_file
                .map(|file| read(&file).with_context(|| format!("`ca_file` {}", shown(&file))))
                .transpose()?,
            proxy,
            alerts: named.alerts,
        };
        let stays_here = destination.is_loopback() && destination.proxy.is_none();
        ensure!(
            destination.headers.is_empty() || destination.is_encrypted() || stays_here,
            "headers would cross the network in the clear; use https://"
        );
        Ok(destination)
    }

    /// An ask that a person sees anyway is sent only where that is asked for. `notify` is the policy's.
    pub fn wants(&self, alert: &Alert, notify: &BTreeSet<Channel>) -> bool {
        match (&self.alerts, alert.kind) {
            (Some(kinds), kind) => kinds.contains(&kind),
            (None, AlertKind::Ask) => {
                alert.is_about_queued_call() || notify.contains(&Channel::Webhook)
            }
            (None, _) => true,
        }
    }

    pub fn takes_asks(&self) -> bool {
        let kinds = self.alerts.as_ref();
        kinds.is_none_or(|kinds| kinds.contains(&AlertKind::Ask))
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

    pub fn key(&self) -> String {
        self.kind.cursor_key(&self.url)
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

fn http_proxy(url: &str) -> Result<Proxy> {
    // The library's error may quote a password.
    let proxy = Proxy::new(url).ok().context("`proxy` is no URL")?;
    ensure!(
        matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https),
        "`proxy` must be an http:// or https:// proxy; SOCKS is not supported"
    );
    Ok(proxy)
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
                alerts: None,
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

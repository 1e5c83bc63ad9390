//! One POST to a destination.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde_json::Value;
use ureq::tls::{Certificate, PemItem, RootCerts, TlsConfig, parse_pem};

use super::destination::Destination;

const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_REPLY_BYTES: u64 = 4 << 20;

pub struct Client<'a> {
    agent: ureq::Agent,
    destination: &'a Destination,
}

pub struct Reply {
    pub status: u16,
    pub content_type: String,
    pub retry_after: Option<Duration>,
    pub body: Vec<u8>,
}

impl Reply {
    /// Some services answer 200, and put their refusal in the body.
    pub fn is_accepted(&self) -> bool {
        let body: Value = serde_json::from_slice(&self.body).unwrap_or_default();
        let is_denied = ["ok", "success"].iter().any(|key| body[key] == false);
        let has_error = match &body["error"] {
            Value::Null => false,
            Value::Bool(has_error) => *has_error,
            Value::Number(code) => code.as_i64() != Some(0),
            Value::String(text) => !text.is_empty(),
            Value::Array(errors) => !errors.is_empty(),
            Value::Object(error) => !error.is_empty(),
        };
        (200..300).contains(&self.status) && !is_denied && !has_error
    }
}

impl<'a> Client<'a> {
    pub fn new(destination: &'a Destination) -> Result<Self> {
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but keeps the hook's binary small"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(provider)
            .root_certs(RootCerts::new_with_certs(&authorities(destination)?));
        let config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            // A proxy from the environment, or a redirect, would be a destination that no person
            // named.
            .proxy(destination.proxy.clone())
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_global(Some(TIMEOUT))
            .user_agent(concat!("interlock/", env!("CARGO_PKG_VERSION")));
        Ok(Self {
            agent: config.build().new_agent(),
            destination,
        })
    }

    pub fn post(&self, headers: &[(&str, &str)], body: &[u8]) -> Result<Reply, ureq::Error> {
        let mut request = self.agent.post(&self.destination.url);
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        for (name, value) in &self.destination.headers {
            request = request.header(name, value);
        }
        let mut response = request.send(body)?;
        let header = |name| {
            response
                .headers()
                .get(name)
                .and_then(|value| value.to_str().ok())
        };
        let mut reply = Reply {
            status: response.status().as_u16(),
            content_type: header("content-type")
                .unwrap_or_default()
                .to_ascii_lowercase(),
            retry_after: header("retry-after").and_then(|text| retry_after(text, Timestamp::now())),
            body: Vec::new(),
        };
        response
            .body_mut()
            .as_reader()
            .take(MAX_REPLY_BYTES)
            .read_to_end(&mut reply.body)?;
        Ok(reply)
    }
}

fn authorities(destination: &Destination) -> Result<Vec<Certificate<'static>>> {
    let certificate = |item| {
        if let Ok(PemItem::Certificate(it)) = item {
            Some(it)
        } else {
            None
        }
    };
    let found: Vec<_> = match &destination.authorities {
        Some(pem) => parse_pem(pem)
            .take_while(Result::is_ok)
            .filter_map(certificate)
            .collect(),
        None if destination.is_encrypted() || destination.proxy.is_some() => {
            let system = rustls_native_certs::load_native_certs().certs;
            system
                .iter()
                .map(|der| Certificate::from_der(der).to_owned())
                .collect()
        }
        None => Vec::new(),
    };
    ensure!(
        !found.is_empty() || !destination.is_encrypted(),
        "no certificate authority was found; name a PEM file that holds one with `ca_file` or \
         --ca-file"
    );
    Ok(found)
}

/// Seconds, or a date.
fn retry_after(text: &str, now: Timestamp) -> Option<Duration> {
    text.parse().map(Duration::from_secs).ok().or_else(|| {
        let then = jiff::fmt::rfc2822::DateTimeParser::new()
            .parse_timestamp(text)
            .ok()?;
        Some(Duration::try_from(then.duration_since(now)).unwrap_or_default())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let now = "2026-03-01T09:30:00Z".parse().unwrap();
        let texts = [
            "7",
            "Sun, 01 Mar 2026 09:31:00 GMT",
            "Sun, 01 Mar 2026 09:00:00 GMT",
            "soon",
        ];
        assert_eq!(
            texts.map(|text| Some(retry_after(text, now)?.as_secs())),
            [Some(7), Some(60), Some(0), None]
        );
    }
}

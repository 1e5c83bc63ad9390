//! Who may read: a GET, to loopback by name, that carries this run's token.

use anyhow::Result;
use interlock_core::text::sha256_hex;
use interlock_os::random;

use super::http::{Code, Request, Response};

const HOSTS: [&str; 2] = ["127.0.0.1", "localhost"];
/// Browsers leave this port out of `Host`.
const DEFAULT_PORT: u16 = 80;

pub struct Gate {
    port: u16,
    /// It is part of the path, since a cookie would also be sent to every other port of the host.
    token: String,
}

impl Gate {
    pub fn new(port: u16) -> Result<Self> {
        Ok(Self {
            port,
            token: random::token()?,
        })
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.token)
    }

    /// What follows the token in the request's target.
    pub fn admit<'a>(&self, request: &Request<'a>) -> Result<&'a str, Response> {
        // A site that points its own name at loopback still sends that name.
        if !matches!(request.hosts.as_slice(), [host] if self.is_own(host)) {
            return Err(Response::text(
                Code::Forbidden,
                "This page answers only as 127.0.0.1 or localhost.",
            ));
        }
        // Digests are compared, so that the time taken tells nothing about the token.
        let is_token =
            |given: &str| sha256_hex(given.as_bytes()) == sha256_hex(self.token.as_bytes());
        let parts = request
            .target
            .strip_prefix('/')
            .and_then(|path| path.split_once('/'));
        let Some((_, rest)) = parts.filter(|(given, _)| is_token(given)) else {
            return Err(Response::text(
                Code::Forbidden,
                "Open the whole address that `interlock ui` printed.",
            ));
        };
        if request.method != "GET" {
            return Err(Response::text(Code::WrongMethod, "This page is read-only."));
        }
        Ok(rest)
    }

    fn is_own(&self, host: &[u8]) -> bool {
        let host = String::from_utf8_lossy(host).to_ascii_lowercase();
        let (name, port) = host
            .split_once(':')
            .map_or((&*host, Ok(DEFAULT_PORT)), |(name, port)| {
                (name, port.parse())
            });
        HOSTS.contains(&name) && port == Ok(self.port)
    }
}
